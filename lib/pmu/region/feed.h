/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_FEED_H
#define PMU_FEED_H

/*
 * A feed is a plugin's way to keep the figures of some regions itself, and to hand them to the
 * library's consumers as rows. The plugin then decides which calls to measure, and the library only
 * reads the counters for it. This is between a plugin and a library of one release, and no more.
 */

#include "base/atomic.h"
#include "base/loan.h"
#include "rte_pmu_plugin.h"
#include "stats/call.h"
#include "stats/lcore.h"
#include "stats/row.h"
#include "stats/turn.h"

/* It goes up with any change to this file, or to a structure that is used here. */
#define PMU_FEED_VERSION 7

/*
 * One lcore's feed. Collectors call these one at a time, under a lock, from any thread and while
 * the lcore runs. They must not block, nor call the library.
 */
struct pmu_feed {
	/* Fill an empty row with what is new. 0, -ENOMEM, or -ENOENT if nothing is. */
	int (*take_row)(struct pmu_feed *feed, unsigned int id, struct pmu_row *row);
	/* The slow calls that are new, each with its region in `after`. Returns how many. */
	unsigned int (*take_slow)(struct pmu_feed *feed, const struct pmu_call **calls);
	/* Set the state, the hang, the pair's cost, the CPU, and the sums from the start. */
	void (*describe)(struct pmu_feed *feed, struct pmu_lcore_figures *figures);
};

/* How the calling lcore measures at present. The masks are of columns. */
struct pmu_feed_setup {
	uint32_t direct_mask;
	uint32_t page_mask; /* These change only when the lcore loses its CPU. */
	uint32_t syscall_mask;
	uint32_t absent_mask;
	/* Readings have its places only for as long as it lasts. */
	struct pmu_turn turn;
	uint64_t turn_ends; /* By the tsc. */
	uint32_t sets; /* Those that take turns, as bits from 1. */
	uint32_t serial; /* It differs between two turns. */
	unsigned int sparse;
	bool watched; /* Or else a reading's switches never change. */
	bool ordered;
	bool traced;
	/* Whether the application has regions of its own, which it may begin to at any time. */
	const RTE_ATOMIC(bool) * has_regions;
	RTE_ATOMIC(uint64_t) * beat; /* On the board, or NULL. It stays writable for good. */
};

/* By column. */
struct pmu_feed_reading {
	uint64_t values[PMU_COLUMNS];
	uint32_t valid;
	uint32_t switches; /* It changes whenever the lcore has lost its CPU. */
	uint32_t breaks; /* Counts from two readings can be compared only if this is the same. */
};

/* What the application's own regions have taken on the calling lcore. */
struct pmu_feed_nesting {
	uint64_t inner[PMU_COLUMNS]; /* A running total for each column, which means nothing alone.
				      */
	/*
	 * When the innermost open call that began before `since` did. Compare totals only if equal.
	 */
	uint64_t outer;
};

/*
 * Whether to make the system call, and on which side of the rest, so that it is outside the call.
 */
enum pmu_syscall {
	PMU_SYSCALL_SKIP,
	PMU_SYSCALL_FIRST,
	PMU_SYSCALL_LAST
};

/* All that a plugin's sources have counted, as ASCII JSON from malloc(), or NULL. Any thread. */
typedef char *(*pmu_feed_totals_t)(void);

/* The one that the plugin has given, or NULL. */
pmu_feed_totals_t pmu_feed_totals(void);

struct rte_pmu_feed_ops {
	/* As rte_pmu_region_register(), with its kinds of span, and past RTE_PMU_REGION_MAX. */
	int (*region_register)(const char *name, const char *const *spans, unsigned int nb_spans);

	/* Whether the application measures a region itself. */
	bool (*region_is_own)(unsigned int id);

	uint64_t (*stall_ticks)(void);

	/* As pmu_library_lend() and pmu_library_take_back(). */
	int (*lend)(const struct pmu_loan *loan);
	void (*take_back)(void);

	/* For telemetry. */
	void (*set_totals)(pmu_feed_totals_t totals);

	/* Tell the observer whether an lcore's silence is a stall. It is for one thread. */
	void (*set_polling)(unsigned int lcore, bool is_polling);

	/* The rest are for the lcore's own thread. */

	/* The feed must last for good. False if the lcore cannot measure. */
	bool (*attach)(struct pmu_feed *feed);
	bool (*setup)(struct pmu_feed_setup *setup);
	/* Give the next set its turn if this one is over, or with at_once anyway. A setup follows.
	 */
	void (*turn)(bool at_once);
	void (*read)(enum pmu_syscall syscall, struct pmu_feed_reading *reading);

	/* Regions add to the running totals only between these two, and have no gaps there. */
	void (*nesting_begin)(void);
	void (*nesting_end)(void);
	void (*nesting_read)(uint64_t since, struct pmu_feed_nesting *nesting);

	/* Put a call into DPDK's trace. */
	void (*trace)(const struct pmu_traced_call *call);

	/* Give a call that is as long as a stall its verdict, and tell the board and the trace. */
	void (*stall)(unsigned int id, struct pmu_call *call);
};

#endif /* PMU_FEED_H */
