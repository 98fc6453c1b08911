/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/tuning.h"
#include "cli.h"
#include "observe/names.h"
#include "observe/quota.h"

/* The cgroup and those above it, as far as the mount shows them. Its root is the topmost's path. */
static void
open_levels(struct quota *quota, json_t *names, const char *root, const char *place)
{
	size_t hidden = strcmp(root, "/") == 0 ? 0 : strlen(root), length = strlen(quota->cgroup);

	if (strncmp(quota->cgroup, root, hidden) != 0)
		return;
	length -= length == 1;
	while (quota->nb_levels < QUOTA_LEVELS) {
		char *name = cli_format("%.*s", (int)length, quota->cgroup);
		char *path = cli_format("%s%s/cpu.stat", place, name + hidden);
		int fd = open(path, O_RDONLY | O_CLOEXEC);

		if (fd >= 0)
			quota->levels[quota->nb_levels++] =
				(struct quota_level){ fd,
						      name_keep(names, length > 0 ? name : "/") };
		free(path);
		free(name);
		if (length <= hidden)
			return;
		while (length > hidden && quota->cgroup[--length] != '/')
			;
	}
}

static void
open_cgroup(struct quota *quota, json_t *names, bool is_v1)
{
	FILE *mounts = fopen("/proc/self/mountinfo", "re");
	char *line = NULL, root[1024], place[1024], type[16], options[256];
	size_t size = 0;

	while (mounts != NULL && quota->nb_levels == 0 && getline(&line, &size, mounts) > 0) {
		const char *rest = strstr(line, " - ");

		if (rest != NULL && sscanf(line, "%*s %*s %*s %1023s %1023s", root, place) == 2 &&
		    sscanf(rest, " - %15s %*s %255s", type, options) == 2 &&
		    (is_v1 ? strcmp(type, "cgroup") == 0 && pmu_lists_cpu_controller(options) :
			     strcmp(type, "cgroup2") == 0))
			open_levels(quota, names, root, place);
	}
	free(line);
	if (mounts != NULL)
		fclose(mounts);
}

static uint64_t
throttled_ns(int fd)
{
	static const struct {
		const char *key;
		unsigned int ns;
	} keys[] = { { "\nthrottled_time ", 1 }, { "\nthrottled_usec ", 1000 } };
	char text[1024];
	ssize_t length = pread(fd, text, sizeof(text) - 1, 0);

	text[length < 0 ? 0 : length] = '\0';
	for (size_t i = 0; i < RTE_DIM(keys); i++) {
		const char *line = strstr(text, keys[i].key);

		if (line != NULL)
			return strtoull(line + strlen(keys[i].key), NULL, 10) * keys[i].ns;
	}
	return 0;
}

uint64_t
quota_held_ns(struct quota *quota, const char **name)
{
	uint64_t most = 0;

	*name = NULL;
	for (unsigned int i = 0; i < quota->nb_levels; i++) {
		struct quota_level *level = &quota->levels[i];
		uint64_t now = throttled_ns(level->fd);

		if (now > level->throttled_ns + most) {
			most = now - level->throttled_ns;
			*name = level->name;
			quota->has_held = true;
		}
		level->throttled_ns = now;
	}
	return most;
}

static void
forget_cgroup(struct quota *quota)
{
	for (unsigned int i = 0; i < quota->nb_levels; i++)
		close(quota->levels[i].fd);
	free(quota->cgroup);
	*quota = (struct quota){ .list_fd = quota->list_fd };
}

bool
quota_follow(struct quota *quota, struct task task, json_t *names)
{
	char text[4096];
	bool is_v1;
	const char *cgroup = pmu_cpu_cgroup(
		task_file_again(task, "cgroup", &quota->list_fd, text, sizeof(text)), &is_v1);

	if (cgroup[0] == '\0' || (quota->cgroup != NULL && strcmp(cgroup, quota->cgroup) == 0))
		return false;
	forget_cgroup(quota);
	quota->cgroup = cli_format("%s", cgroup);
	open_cgroup(quota, names, is_v1);
	quota_held_ns(quota, &cgroup);
	return true;
}

void
quota_close(struct quota *quota)
{
	forget_cgroup(quota);
	if (quota->list_fd > 0)
		close(quota->list_fd);
	quota->list_fd = 0;
}
