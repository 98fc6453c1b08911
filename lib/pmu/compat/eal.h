/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_EAL_H
#define PMU_EAL_H

/* What the library must know of EAL, and EAL has no call for. */

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include <rte_config.h>

/*
 * Whether rte_eal_init() has got far enough for this library, and rte_eal_cleanup() has not run.
 * It goes through stdio, so it is no call for a read, a region or a signal handler.
 */
bool pmu_eal_is_running(void);

/* rte_eal_cleanup() takes longer than this many TSC cycles, so that answer holds for as long. */
uint64_t pmu_eal_check_lifetime(void);

/* Call back with the value of each --trace that EAL was given. The callback may write to it. */
void pmu_eal_each_trace_option(void (*cb)(char *value, void *arg), void *arg);

/*
 * Fill in the thread ids of EAL's own lcores, by lcore id, as far as they can be found.
 * 0, or a negative errno with the error set.
 */
int pmu_eal_find_threads(pid_t tids[RTE_MAX_LCORE]);

#endif /* PMU_EAL_H */
