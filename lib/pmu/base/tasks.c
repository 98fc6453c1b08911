/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/tasks.h"

/* It leaves the id 0 if the thread has ended. */
static int
read_task(const char *entry, struct pmu_task *task)
{
	char line[512];
	FILE *f;

	*task = (struct pmu_task){ 0 };
	snprintf(line, sizeof(line), "/proc/self/task/%s/status", entry);
	f = fopen(line, "re");
	if (f == NULL)
		return errno == ENOENT || errno == ESRCH ? 0 : -errno;
	while (fgets(line, sizeof(line), f) != NULL) {
		const char *last = strrchr(line, '\t');

		sscanf(line, "Name: %15[^\n]", task->name);
		sscanf(line, "State: %c", &task->state);
		/*
		 * The second, where the kernel has it, ends with the id in the innermost namespace.
		 */
		if (strncmp(line, "Pid:\t", 5) == 0 || strncmp(line, "NSpid:\t", 7) == 0)
			task->tid = (pid_t)strtol(last, NULL, 10);
		if (strncmp(line, "Seccomp:\t", 9) == 0 ||
		    strncmp(line, "Seccomp_filters:\t", 17) == 0)
			task->filters = (unsigned int)strtoul(last, NULL, 10);
	}
	fclose(f);
	return 0;
}

int
pmu_tasks_each(void (*cb)(const struct pmu_task *task, void *arg), void *arg)
{
	DIR *dir = opendir("/proc/self/task");
	const struct dirent *entry;
	struct pmu_task task;
	int ret = 0;

	if (dir == NULL)
		return errno == ENOENT ? 0 : -errno;
	while (ret == 0 && (entry = readdir(dir)) != NULL) {
		if (entry->d_name[0] == '.')
			continue;
		ret = read_task(entry->d_name, &task);
		if (task.tid != 0)
			cb(&task, arg);
	}
	closedir(dir);
	return ret;
}
