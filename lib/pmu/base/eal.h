/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_EAL_H
#define PMU_EAL_H

#include <stdbool.h>
#include <stdint.h>

/* Whether rte_eal_init() has got far enough for this library, and rte_eal_cleanup() has not run. */
bool pmu_eal_is_running(void);

/* 0 while EAL is running, or -ENODEV with the reason. */
int pmu_eal_check(void);

/* rte_eal_cleanup() takes longer than this many TSC cycles, so a check holds for that long. */
uint64_t pmu_eal_patience(void);

#endif /* PMU_EAL_H */
