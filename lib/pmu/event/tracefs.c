/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The kernel's tracepoints, by name. */

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include <rte_string_fns.h>

#include "base/error.h"
#include "event/event.h"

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
	ret = pmu_dir_list(&dir, path);
	found = pmu_dir_find(&dir, name);
	if (found != NULL)
		snprintf(path + len, size - len, "/%s", (char *)memcpy(name, found, strlen(name)));
	else if (ret == 0)
		ret = -ENOENT;
	pmu_dir_free(&dir);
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
	if (pmu_file_read(&file) == 0)
		return pmu_file_number(&file, id);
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
		ret = pmu_file_read(&file);
	if (ret == -EACCES)
		return tracefs_forbidden(root);
	return ret < 0 ? ret : pmu_file_number(&file, id);
}

/* What this user may not see is left out, but a shortage must not cut a listing short unsaid. */
static int
tracefs_list(struct pmu_dir *dir, const char *path)
{
	int ret = pmu_dir_list(dir, path);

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
		pmu_dir_free(&points);
	}
	pmu_dir_free(&systems);
	return ret;
}
