/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_TASKS_H
#define PMU_TASKS_H

/* The process's own threads, as /proc has them. */

#include <sys/types.h>

struct pmu_task {
	pid_t tid; /* As the process knows it, also where /proc is of an outer PID namespace. */
	char name[16];
	char state; /* R if it is running or wants to. */
	unsigned int filters; /* Of seccomp. Before Linux 5.9, only whether it has any. */
};

/* Call back for each, oldest first. Returns 0 or a negative errno. */
int pmu_tasks_each(void (*cb)(const struct pmu_task *task, void *arg), void *arg);

#endif /* PMU_TASKS_H */
