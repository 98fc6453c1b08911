/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_TUNING_H
#define PMU_TUNING_H

/* How the machine is set up for lcores, as a recording's first line has it. */

#include <sched.h>
#include <stdbool.h>
#include <sys/types.h>

#include <jansson.h>

/* With that process's CPU quota. What cannot be read is left out. NULL if memory ran out. */
json_t *pmu_tuning_json(pid_t pid);

/* From a list such as "0-3,8", as far as it is one. False if not all of it is. */
bool pmu_cpus_from_list(const char *list, cpu_set_t *cpus);

/* The same list as a JSON string, or NULL. */
json_t *pmu_cpus_to_list(const cpu_set_t *cpus);

/* Whether a list of cgroup controllers, with commas, has "cpu". */
bool pmu_lists_cpu_controller(const char *list);

/*
 * The cgroup that has a thread's CPU quota, or "". It is cut out of the text of the thread's cgroup
 * file, whose lines are ID:CONTROLLERS:PATH.
 */
char *pmu_cpu_cgroup(char *text, bool *is_v1);

#endif /* PMU_TUNING_H */
