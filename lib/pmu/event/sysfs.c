/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rte_string_fns.h>

#include "base/error.h"
#include "base/library.h"
#include "event/name.h"
#include "event/parse.h"
#include "event/sysfs.h"
#include "rte_pmu_event.h"

#define DEFAULT_ROOT "/sys/bus/event_source/devices"

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static unsigned int lock_depth;

static struct {
	char root[768];
	bool expired;
	struct pmu_dir dir;
	struct pmu_desc *pmus;
} tree;

const char *
pmu_sysfs_root(void)
{
	const char *root = secure_getenv("RTE_PMU_SYSFS");

	return root != NULL && *root != '\0' ? root : DEFAULT_ROOT;
}

bool
pmu_sysfs_is_foreign(void)
{
	return strcmp(pmu_sysfs_root(), DEFAULT_ROOT) != 0;
}

static void
tree_free(void)
{
	for (int i = 0; tree.pmus != NULL && i < tree.dir.count; i++) {
		pmu_dir_free(&tree.pmus[i].dirs[PMU_EVENTS]);
		pmu_dir_free(&tree.pmus[i].dirs[PMU_FORMAT]);
	}
	free(tree.pmus);
	pmu_dir_free(&tree.dir);
	memset(&tree, 0, sizeof(tree));
}

void
pmu_sysfs_lock(void)
{
	pthread_mutex_lock(&lock);
	if (lock_depth++ == 0 && (tree.expired || strcmp(tree.root, pmu_sysfs_root()) != 0))
		tree_free();
}

void
pmu_sysfs_unlock(void)
{
	lock_depth--;
	pthread_mutex_unlock(&lock);
}

static void
forked(void)
{
	/* A thread that the child does not have may have been part of the way through the tree. */
	if (lock_depth > 0)
		memset(&tree, 0, sizeof(tree));
	lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
	lock_depth = 0;
}

PMU_MODULE(sysfs, .layer = PMU_LAYER_EVENT, .forked = forked)

void
pmu_sysfs_expire(void)
{
	tree.expired = true;
}

/* 1, 0 or a negative errno. */
static int
is_core(const char *name)
{
	char path[1100];

	/* Other PMUs name their CPUs in "cpumask". */
	snprintf(path, sizeof(path), "%s/%s/cpus", tree.root, name);
	if (strcmp(name, "cpu") == 0 || strncmp(name, "armv", 4) == 0 || access(path, F_OK) == 0)
		return 1;
	return errno == ENOMEM || errno == EIO ? pmu_file_unreadable(path, errno) : 0;
}

int
pmu_sysfs_pmus(struct pmu_desc **pmus)
{
	const char *root = pmu_sysfs_root();
	int ret;

	if (tree.pmus == NULL) {
		if (rte_strscpy(tree.root, root, sizeof(tree.root)) < 0)
			return pmu_fail(-EIO, "RTE_PMU_SYSFS is too long a path.");
		ret = pmu_dir_list(&tree.dir, root);
		if (ret < 0)
			return ret;
		if (tree.dir.count == 0 && pmu_sysfs_is_foreign())
			ret = pmu_fail(-EIO, "RTE_PMU_SYSFS=%s is no folder of PMUs like %s.", root,
				       DEFAULT_ROOT);
		else if ((tree.pmus = calloc(tree.dir.count + 1, sizeof(*tree.pmus))) == NULL)
			ret = pmu_fail_nomem();
		for (int i = 0; tree.pmus != NULL && ret >= 0 && i < tree.dir.count; i++) {
			tree.pmus[i].name = tree.dir.entries[i]->d_name;
			ret = is_core(tree.pmus[i].name);
			tree.pmus[i].core = ret > 0;
		}
		if (ret < 0) {
			tree_free();
			return ret;
		}
	}
	*pmus = tree.pmus;
	return tree.dir.count;
}

int
pmu_sysfs_nb_cores(void)
{
	struct pmu_desc *pmus;
	int count = pmu_sysfs_pmus(&pmus), cores = 0;

	for (int i = 0; i < count; i++)
		cores += pmus[i].core;
	return count < 0 ? count : cores;
}

int
pmu_sysfs_core(int cpu, struct pmu_desc **core)
{
	int cores = pmu_sysfs_nb_cores(), lowest = CPU_SETSIZE;

	*core = NULL;
	for (int i = 0; cores > 0 && i < tree.dir.count; i++) {
		struct pmu_desc *pmu = &tree.pmus[i];
		cpu_set_t cpus;
		int ret;

		if (!pmu->core)
			continue;
		if (cores == 1) {
			*core = pmu;
			break;
		}
		ret = pmu_sysfs_cpus(pmu->name, "cpus", &cpus);
		if (ret < 0)
			return ret == -ENOENT ? -EIO : ret;
		for (int c = 0; c < lowest; c++) {
			if (CPU_ISSET(c, &cpus) && (cpu == RTE_PMU_CPU_ANY || c == cpu)) {
				*core = pmu;
				lowest = c;
			}
		}
	}
	if (cores > 0 && *core == NULL)
		return pmu_fail(-ENODEV, "no core PMU under %s lists CPU %d.", tree.root, cpu);
	return RTE_MIN(cores, 0);
}

int
pmu_sysfs_list(struct pmu_desc *pmu, enum pmu_subdir subdir, const struct pmu_dir **dir)
{
	char path[1100];

	*dir = &pmu->dirs[subdir];
	if (pmu->dirs[subdir].listed)
		return 0;
	snprintf(path, sizeof(path), "%s/%s/%s", tree.root, pmu->name,
		 subdir == PMU_EVENTS ? "events" : "format");
	return pmu_dir_list(&pmu->dirs[subdir], path);
}

int
pmu_sysfs_find(struct pmu_desc *pmu, enum pmu_subdir subdir, const char *name, const char **found)
{
	const struct pmu_dir *dir;
	int ret = pmu_sysfs_list(pmu, subdir, &dir);

	*found = ret == 0 ? pmu_dir_find(dir, name) : NULL;
	return ret;
}

bool
pmu_sysfs_has(struct pmu_desc *pmu, enum pmu_subdir subdir, const char *name)
{
	const char *found;

	return pmu_sysfs_find(pmu, subdir, name, &found) == 0 && found != NULL;
}

int
pmu_sysfs_read(struct pmu_file *file, const char *pmu, const char *fmt, ...)
{
	size_t len = snprintf(file->path, sizeof(file->path), "%s/%s/", pmu_sysfs_root(), pmu);
	va_list args;

	if (len < sizeof(file->path)) {
		va_start(args, fmt);
		len += vsnprintf(file->path + len, sizeof(file->path) - len, fmt, args);
		va_end(args);
	}
	return len < sizeof(file->path) ? pmu_file_read(file) :
					  pmu_file_unreadable(file->path, ENAMETOOLONG);
}

int
pmu_sysfs_number(const char *pmu, const char *name, uint64_t *value)
{
	struct pmu_file file;
	int ret = pmu_sysfs_read(&file, pmu, "%s", name);

	return ret < 0 ? ret : pmu_file_number(&file, value);
}

int
pmu_sysfs_cpus(const char *pmu, const char *name, cpu_set_t *cpus)
{
	struct pmu_file file;
	int ret = pmu_sysfs_read(&file, pmu, "%s", name);

	CPU_ZERO(cpus);
	return ret < 0 ? ret : pmu_file_cpus(&file, cpus);
}

int
pmu_sysfs_cpu_number(int cpu, const char *name, uint64_t *value)
{
	struct pmu_file file;
	int ret;

	snprintf(file.path, sizeof(file.path), "/sys/devices/system/cpu/cpu%d/%s", cpu, name);
	ret = pmu_file_read(&file);
	return ret < 0 ? ret : pmu_file_number(&file, value);
}
