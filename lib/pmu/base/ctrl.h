/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_CTRL_H
#define PMU_CTRL_H

/*
 * Work that is done off the lcores, as registered jobs. There are two control threads. Jobs that
 * may wait for the disk, the log or the application's callbacks have one to themselves, so that
 * nothing holds up the jobs that empty the lcores' counters and the kernel's rings.
 */

#include <stdbool.h>
#include <stdint.h>

#include "base/atomic.h"

#define PMU_JOB_NEVER UINT64_MAX

struct pmu_job {
	/*
	 * Do what there is to do, and return when to be run again, by CLOCK_MONOTONIC. It must not
	 * take the library's lock, under which its thread is started and joined.
	 */
	uint64_t (*run)(uint64_t now);
	bool may_block;

	/* The control thread's. */
	uint64_t due;
	RTE_ATOMIC(uint32_t) requests; /* Calls of pmu_job_wake(). */
	RTE_ATOMIC(uint32_t) served; /* Those that came before its latest finished run began. */
	struct pmu_job *next;
};

/* From a constructor. The job first runs when the threads start. */
void pmu_job_register(struct pmu_job *job);

/* Have it run soon. This is safe in a signal handler. */
void pmu_job_wake(struct pmu_job *job);

/* The same, and wait until it has run, but not for longer than the timeout. */
void pmu_job_await(struct pmu_job *job, uint64_t timeout_ns);

/*
 * Start the threads, unless they are running. They end at the last rte_pmu_fini(). Needs the lock.
 */
int pmu_ctrl_start(void);

#endif /* PMU_CTRL_H */
