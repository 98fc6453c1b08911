/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef OBSERVE_OBSERVATORY_H
#define OBSERVE_OBSERVATORY_H

/* What the observers of one run share: the tracepoints, and the choice of CPUs for our threads. */

#include <pthread.h>
#include <sched.h>

#include "base/atomic.h"
#include "observe/observer.h"
#include "sample/timebase.h"

struct observatory {
	struct observer_settings settings;
	struct tracepoints *points; /* Or NULL. */
	struct pmu_timebase timebase; /* From its opening. */
	/* Threads in a storm of system calls. While there is one, nobody traces any. */
	RTE_ATOMIC(unsigned int) nb_call_storms;
	RTE_ATOMIC(bool) shares_cpu; /* With an lcore that is at work. */

	pthread_mutex_t lock; /* For the rest. */
	cpu_set_t allowed, chosen;
	uint64_t lcore_ns[CPU_SETSIZE], busy_ns[CPU_SETSIZE]; /* When one was last seen there. */
};

double observatory_ticks_per_ns(const struct observatory *observatory);

/* Say where one process's lcores are, and which work, and move all our threads out of their way. */
void observatory_make_way(struct observatory *observatory, const cpu_set_t *lcores,
			  const cpu_set_t *busy);

/* Start a thread that takes no signals. */
pthread_t observatory_thread(const char *name, void *(*run)(void *arg), void *arg);

#endif /* OBSERVE_OBSERVATORY_H */
