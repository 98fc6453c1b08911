/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_ISOLATION_H
#define PMU_ISOLATION_H

/* How the kernel treats the CPUs that are set aside for lcores, and the others. */

#include <sched.h>
#include <stdbool.h>
#include <sys/types.h>

enum pmu_watchdog {
	PMU_WATCHDOG_NOT_HERE,
	PMU_WATCHDOG_NOT_EVERYWHERE, /* Here, but some CPUs are spared, as nohz_full ones are. */
	PMU_WATCHDOG_EVERYWHERE,
};

/* Whether the NMI watchdog holds a counter on any CPU that the calling thread may run on. */
enum pmu_watchdog pmu_watchdog(void);

/*
 * The CPUs to try events on, where the calling thread's own would show one counter fewer than an
 * lcore will have. False if it should stay. It may sleep for a moment, to see which are idle.
 */
bool pmu_cpus_for_trial(cpu_set_t *cpus);

/* Whether a thread may run on a nohz_full CPU. */
bool pmu_thread_is_tickless(pid_t tid);

#endif /* PMU_ISOLATION_H */
