/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_COUNTER_H
#define PMU_COUNTER_H

#include <signal.h>

#include <rte_spinlock.h>

#include "event/event.h"
#include "rte_pmu_counter.h"

struct pmu_totals {
	uint64_t count;
	uint64_t enabled;
	uint64_t running;
};

/* One descriptor: for a thread, an uncore instance, or one kind of core. */
struct pmu_part {
	int fd;
	int cpu; /* Or -1 for a thread's. */
	bool same_target; /* As the part before, but on another kind of core. */
	struct pmu_totals base; /* At the last reset. */
	struct pmu_totals now;
};

struct rte_pmu_counter {
	struct pmu_event event;
	struct rte_pmu_counter_conf conf;
	rte_spinlock_t lock;
	pid_t opener; /* The process. A child of a fork may only close the counter. */
	pid_t tid; /* The thread that it signals. */
	int stat_fd; /* The target's /proc/ID/stat, or -1. */
	bool enabled;
	unsigned int nb_parts;
	struct pmu_part *parts;

	/* The last judgement of whether it is pushed off, and the times when that was made. */
	bool pushed_off;
	struct pmu_totals judged;

	/* Overflows are worked out from the count, so notices that merge or stray do no harm. */
	uint64_t origin; /* The count at which the present period began. */
	uint64_t pending;
	uint64_t limit; /* What is left of a refresh, or 0. */
	struct perf_event_mmap_page *ring;
	void (*overflowed)(struct rte_pmu_counter *counter); /* For the handlers to call. */

	/* What an EBB or tsc counter has counted, for which the kernel has no figure. */
	struct pmu_totals own;
	struct pmu_totals own_start;
	unsigned int pmc;
	bool armed;
};

/* counter.c */

/* Call back with any overflows that are due. For the handlers, on the counter's thread. */
void pmu_counter_notify(struct rte_pmu_counter *counter);

/* sum.c: from parts that are up to date. */
void pmu_counter_sum_parts(struct rte_pmu_counter *counter, bool gone, struct rte_pmu_count *count);

/* target.c: open and close the parts, and tell whether the target has ended. */
int pmu_target_open(struct rte_pmu_counter *counter, const char *item);
void pmu_target_close(struct rte_pmu_counter *counter);
bool pmu_target_is_gone(const struct rte_pmu_counter *counter);

/* The least socket above one, which may be -1, that an event counts for. -ENOENT if none. */
int pmu_target_next_socket(const struct pmu_event *event, int after);

/* signal.c */
int pmu_signal_attach(struct rte_pmu_counter *counter);
void pmu_signal_send(const struct rte_pmu_counter *counter);
void pmu_signal_detach(const struct rte_pmu_counter *counter);

/*
 * counter/ebb_ppc64.c, or counter/ebb_none.c. All but the first are for the counter's own thread.
 */

/* Make an attribute ask for event-based branches, or fail with the reason. */
int pmu_ebb_prepare(struct rte_pmu_counter *counter, union pmu_attr *attr);
void pmu_ebb_release(const struct rte_pmu_counter *counter);
bool pmu_ebb_is_mine(const struct rte_pmu_counter *counter);

/* With the event on the PMU: branch at the end of the present period. */
void pmu_ebb_arm(struct rte_pmu_counter *counter);

/* Bring own.count up to date. */
void pmu_ebb_update(struct rte_pmu_counter *counter);

/* Keep branches back, and let them come again if the counter is armed. */
void pmu_ebb_hold(void);
void pmu_ebb_resume(const struct rte_pmu_counter *counter);

#endif /* PMU_COUNTER_H */
