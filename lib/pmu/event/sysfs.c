/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rte_string_fns.h>

#include "base/error.h"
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

static int
cannot_read(const char *path, int err)
{
	if (err == ENOMEM)
		return pmu_fail_nomem();
	if (err == EMFILE || err == ENFILE)
		return pmu_fail(-EMFILE,
				"cannot read %s: out of file descriptors (RLIMIT_NOFILE). "
				"Raise the limit with \"ulimit -n\".",
				path);
	return pmu_fail(err == EACCES ? -EACCES : -EIO, "cannot read %s: %s.", path, strerror(err));
}

static int
is_name(const struct dirent *entry)
{
	static const char *const attributes[] = { ".scale", ".unit", ".snapshot", ".per-pkg" };
	const char *dot = strrchr(entry->d_name, '.');

	for (size_t i = 0; dot != NULL && i < RTE_DIM(attributes); i++)
		if (strcmp(dot, attributes[i]) == 0)
			return 0;
	return entry->d_name[0] != '.';
}

static void
dir_free(struct pmu_dir *dir)
{
	for (int i = 0; i < dir->count; i++)
		free(dir->entries[i]);
	free(dir->entries);
	*dir = (struct pmu_dir){ 0 };
}

/* A directory that is not there is an empty one. */
static int
dir_list(struct pmu_dir *dir, const char *path)
{
	int count = scandir(path, &dir->entries, is_name, versionsort);

	if (count < 0 && errno != ENOENT && errno != ENOTDIR)
		return cannot_read(path, errno);
	dir->count = RTE_MAX(count, 0);
	dir->listed = true;
	return 0;
}

static const char *
dir_find(const struct pmu_dir *dir, const char *name)
{
	const char *found = NULL;

	for (int i = 0; i < dir->count; i++) {
		const char *entry = dir->entries[i]->d_name;

		if (strcmp(entry, name) == 0 || (found == NULL && pmu_name_equal(entry, name)))
			found = entry;
	}
	return found;
}

static void
tree_free(void)
{
	for (int i = 0; tree.pmus != NULL && i < tree.dir.count; i++) {
		dir_free(&tree.pmus[i].dirs[PMU_EVENTS]);
		dir_free(&tree.pmus[i].dirs[PMU_FORMAT]);
	}
	free(tree.pmus);
	dir_free(&tree.dir);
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

void
pmu_sysfs_after_fork(void)
{
	/* A thread that the child does not have may have been part of the way through the tree. */
	if (lock_depth > 0)
		memset(&tree, 0, sizeof(tree));
	lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
	lock_depth = 0;
}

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
	return errno == ENOMEM || errno == EIO ? cannot_read(path, errno) : 0;
}

int
pmu_sysfs_pmus(struct pmu_desc **pmus)
{
	const char *root = pmu_sysfs_root();
	int ret;

	if (tree.pmus == NULL) {
		if (rte_strscpy(tree.root, root, sizeof(tree.root)) < 0)
			return pmu_fail(-EIO, "RTE_PMU_SYSFS is too long a path.");
		ret = dir_list(&tree.dir, root);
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
	return dir_list(&pmu->dirs[subdir], path);
}

int
pmu_sysfs_find(struct pmu_desc *pmu, enum pmu_subdir subdir, const char *name, const char **found)
{
	const struct pmu_dir *dir;
	int ret = pmu_sysfs_list(pmu, subdir, &dir);

	*found = ret == 0 ? dir_find(dir, name) : NULL;
	return ret;
}

int
pmu_sysfs_damaged(const struct pmu_file *file, const char *expected)
{
	return pmu_fail(-EIO, "%s is damaged: expected %s, found \"%.60s\".", file->path, expected,
			file->text);
}

static int
file_read(struct pmu_file *file)
{
	/* O_NONBLOCK, in case a copied tree has a pipe where a file should be. */
	int fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	ssize_t len = fd < 0 ? -1 : read(fd, file->text, sizeof(file->text));
	int err = errno;

	if (fd >= 0)
		close(fd);
	if (len < 0) {
		int ret = cannot_read(file->path, err);

		return err == ENOENT || err == ENOTDIR ? -ENOENT : ret;
	}
	file->text[RTE_MIN((size_t)len, sizeof(file->text) - 1)] = '\0';
	if (strlen(file->text) != (size_t)len)
		return pmu_sysfs_damaged(file, "a line of text");
	while (len > 0 && strchr(" \t\r\n", file->text[len - 1]) != NULL)
		file->text[--len] = '\0';
	return 0;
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
	return len < sizeof(file->path) ? file_read(file) : cannot_read(file->path, ENAMETOOLONG);
}

static int
file_number(const struct pmu_file *file, uint64_t *value)
{
	const char *end = pmu_parse_number(file->text, value);

	return end != NULL && *end == '\0' ? 0 : pmu_sysfs_damaged(file, "a number");
}

int
pmu_sysfs_number(const char *pmu, const char *name, uint64_t *value)
{
	struct pmu_file file;
	int ret = pmu_sysfs_read(&file, pmu, "%s", name);

	return ret < 0 ? ret : file_number(&file, value);
}

int
pmu_sysfs_cpus(const char *pmu, const char *name, cpu_set_t *cpus)
{
	struct pmu_file file;
	int ret = pmu_sysfs_read(&file, pmu, "%s", name);
	const char *at = file.text;
	uint64_t first, last;

	CPU_ZERO(cpus);
	while (ret == 0 && *at != '\0') {
		at = pmu_parse_range(at, &first, &last);
		if (at == NULL)
			return pmu_sysfs_damaged(&file, "a list of CPUs such as 0-3,8");
		for (; first <= last && first < CPU_SETSIZE; first++)
			CPU_SET(first, cpus);
	}
	return ret;
}

int
pmu_sysfs_cpu_number(int cpu, const char *name, uint64_t *value)
{
	struct pmu_file file;
	int ret;

	snprintf(file.path, sizeof(file.path), "/sys/devices/system/cpu/cpu%d/%s", cpu, name);
	ret = file_read(&file);
	return ret < 0 ? ret : file_number(&file, value);
}

const char *
pmu_proc_field(const char *path, const char *key, char *value, size_t size)
{
	FILE *f = fopen(path, "re");
	size_t len = strlen(key), room = 0;
	char *line = NULL;

	*value = '\0';
	while (f != NULL && getline(&line, &room, f) > 0) {
		const char *at = line + len;

		if (strncmp(line, key, len) != 0 || at[strspn(at, " \t")] != ':')
			continue;
		at += strspn(at, " \t:");
		snprintf(value, size, "%.*s", (int)strcspn(at, "\n"), at);
		break;
	}
	free(line);
	if (f != NULL)
		fclose(f);
	return value;
}

static const char *const tracefs_roots[] = { "/sys/kernel/tracing/events",
					     "/sys/kernel/debug/tracing/events" };

static int
tracefs_forbidden(const char *root)
{
	return pmu_fail(-EACCES,
			"this user may not read %s. As root, run \"chmod o+rx %.*s\" and "
			"\"chmod -R o+rX %s\".",
			root, (int)(strrchr(root, '/') - root), root, root);
}

static int
tracefs_root(const char **root)
{
	for (size_t i = 0; i < RTE_DIM(tracefs_roots); i++) {
		*root = tracefs_roots[i];
		if (faccessat(AT_FDCWD, *root, R_OK, AT_EACCESS) == 0)
			return 0;
		if (errno == ENOMEM)
			return pmu_fail_nomem();
		if (errno == EACCES && i == 0)
			return tracefs_forbidden(*root);
	}
	return pmu_fail(-ENODEV, "tracefs is not mounted. As root, run "
				 "\"mount -t tracefs nodev /sys/kernel/tracing\".");
}

/* Append a name to a path. Its spelling is put right in place, which keeps its length. */
static int
path_descend(char *path, size_t size, char *name)
{
	size_t len = strlen(path);
	struct pmu_dir dir = { 0 };
	const char *found;
	int ret;

	if ((size_t)snprintf(path + len, size - len, "/%s", name) >= size - len)
		return -ENOENT;
	if (faccessat(AT_FDCWD, path, F_OK, AT_EACCESS) == 0)
		return 0;
	path[len] = '\0';
	ret = dir_list(&dir, path);
	found = dir_find(&dir, name);
	if (found != NULL)
		snprintf(path + len, size - len, "/%s", (char *)memcpy(name, found, strlen(name)));
	else if (ret == 0)
		ret = -ENOENT;
	dir_free(&dir);
	return ret;
}

int
pmu_tracefs_id(char *name, uint64_t *id)
{
	char *colon = strchr(name, ':'), leaf[] = "id";
	struct pmu_file file;
	const char *root;
	int ret;

	/* A name that is spelt right needs no search, and a listing has thousands. */
	snprintf(file.path, sizeof(file.path), "%s/%.*s/%s/id", tracefs_roots[0],
		 (int)(colon - name), name, colon + 1);
	if (file_read(&file) == 0)
		return file_number(&file, id);
	ret = tracefs_root(&root);
	if (ret < 0)
		return ret;
	rte_strscpy(file.path, root, sizeof(file.path));
	*colon = '\0';
	ret = path_descend(file.path, sizeof(file.path), name);
	*colon = ':';
	if (ret == 0)
		ret = path_descend(file.path, sizeof(file.path), colon + 1);
	if (ret == 0)
		ret = path_descend(file.path, sizeof(file.path), leaf);
	if (ret == 0)
		ret = file_read(&file);
	if (ret == -EACCES)
		return tracefs_forbidden(root);
	return ret < 0 ? ret : file_number(&file, id);
}

/* What this user may not see is left out, but a shortage must not cut a listing short unsaid. */
static int
tracefs_list(struct pmu_dir *dir, const char *path)
{
	int ret = dir_list(dir, path);

	return ret == -ENOMEM || ret == -EMFILE ? ret : 0;
}

int
pmu_tracefs_names(pmu_name_cb cb, void *arg)
{
	struct pmu_dir systems = { 0 };
	const char *root;
	int ret;

	ret = tracefs_root(&root);
	if (ret < 0)
		return ret == -ENOMEM ? ret : 0;
	ret = tracefs_list(&systems, root);
	for (int i = 0; ret == 0 && i < systems.count; i++) {
		const char *system = systems.entries[i]->d_name;
		struct pmu_dir points = { 0 };
		char text[2 * PMU_NAME_MAX + 64];

		snprintf(text, sizeof(text), "%s/%s", root, system);
		/* The tracer's own record types are not events that can be counted. */
		if (strcmp(system, "ftrace") == 0)
			continue;
		ret = tracefs_list(&points, text);
		for (int j = 0; ret == 0 && j < points.count; j++) {
			snprintf(text, sizeof(text), "%s:%s", system, points.entries[j]->d_name);
			if (points.entries[j]->d_type == DT_DIR)
				ret = cb(text, arg);
		}
		dir_free(&points);
	}
	dir_free(&systems);
	return ret;
}
