/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_BLOCK_H
#define PMU_BLOCK_H

/*
 * Where one lcore adds up one region, and how the figures reach other threads.
 *
 * A block has two banks. The lcore writes to the one that `bank` names, between a step of its
 * `begun` and of its `done`. A reader points `bank` at the other, empty one. If the lcore is busy,
 * that soon shows a step, and the first bank is then the reader's. If it is not, the first bank
 * holds still for long enough to be copied. So a reader neither starves nor waits for a call, and
 * the lcore needs no atomic operation and no full barrier.
 */

#include <stdbool.h>
#include <stddef.h>

#include <rte_atomic.h>

#include "group/group.h"
#include "region/hist.h"
#include "rte_pmu_region.h"

/* Time and the events. Time is column 0, and the direct events come next. */
#define PMU_COLUMNS (1 + PMU_MAX_EVENTS)
#define PMU_SPANS (1 + RTE_PMU_REGION_MAX_SPANS)
#define PMU_BIG_BURST 257

/* The worst few calls of an interval are always kept, and more of them if they are stalls. */
#define PMU_SLOW_ALWAYS 4
#define PMU_SLOW_MAX 64
#define PMU_STALL_US 100

/* Larger values take a while to count up, so that narrow counters last between collections. */
#define PMU_LOW_MAX ((UINT64_C(1) << 22) - 1)
#define PMU_LOW_BUCKETS 576

/* Two regions beyond the users'. */
#define PMU_GAPS RTE_PMU_REGION_MAX
#define PMU_CALIBRATION (RTE_PMU_REGION_MAX + 1)
#define PMU_REGION_SLOTS (RTE_PMU_REGION_MAX + 2)

/* Which event is in each column. The masks are of columns. */
struct pmu_layout {
	unsigned int width;
	unsigned int nb_direct;
	uint32_t quiet; /* These change only when the lcore loses its CPU. */
	uint32_t costly; /* These need a system call. */
	uint32_t absent; /* These did not open on this lcore. */
	uint8_t event[PMU_COLUMNS];
};

/* The columns that the fast path measures. */
static inline uint32_t
pmu_layout_fast(const struct pmu_layout *layout)
{
	return PMU_FIRST(1 + layout->nb_direct) | layout->quiet;
}

struct pmu_slow_call {
	uint64_t end; /* The tsc. */
	uint32_t items;
	uint32_t valid; /* The values that were read. */
	uint16_t cpu;
	uint16_t after; /* For a gap, the region that it followed. */
	uint8_t span;
	bool idle;
	bool preempted;
	uint64_t values[];
};

struct pmu_column {
	uint64_t spans[PMU_SPANS]; /* Totals of laps, which are not in the bank's totals. */
	uint64_t max;
	uint64_t inner; /* The total of nested regions. */
	uint64_t inner_unknown; /* Calls in which a nested region did not read this event. */
	/* Of the calls on the general path. The fast path's follow from the layout. */
	uint64_t calls;
	uint64_t skipped;
	uint64_t items;
	uint64_t idle_calls;
	uint64_t idle_skipped;
	uint32_t hist[PMU_LOW_BUCKETS];
	uint16_t high_hist[PMU_BUCKETS - PMU_LOW_BUCKETS];
};

struct pmu_bank {
	uint64_t begun;
	uint64_t done;
	uint64_t slow_limit; /* A longer call is a slow one. */
	uint64_t idle_calls;
	struct {
		uint64_t limit; /* A larger value is a new maximum, or is slow. */
		uint64_t total;
	} busy[PMU_COLUMNS];
	uint64_t idle_total[PMU_COLUMNS];
	uint32_t bursts[PMU_BIG_BURST + 1]; /* The calls and items are worked out from these. */
	uint64_t big_items;
	uint64_t general_calls;
	uint64_t general_idle_calls;
	uint64_t general_items;
	uint64_t unread_calls;
	uint64_t preempted_calls;
	uint64_t stalls;
	uint64_t nb_slow;
	struct pmu_column columns[]; /* The slow calls follow, slowest first. */
};

struct pmu_block {
	struct pmu_bank *bank;
	uint32_t countdown; /* To the next call that measures the costly events. */
	uint32_t remainder; /* The calls that follow that one in its run of n. */
	struct pmu_layout layout;
	unsigned int nb_columns; /* None for gaps, which have only slow calls. */
	uint64_t overhead[PMU_COLUMNS];
	size_t bank_size;
	struct pmu_block *older; /* With an earlier layout. The lcore has left it for good. */
	/* The reader's. */
	unsigned int reading; /* The bank whose calls come first. */
	struct pmu_tally *taken; /* What has been had from that bank already. */
	uint64_t taken_steps;
} __rte_cache_aligned;

static inline struct pmu_bank *
pmu_block_bank(struct pmu_block *block, unsigned int which)
{
	return RTE_PTR_ADD(block + 1, which * block->bank_size);
}

static inline size_t
pmu_slow_call_size(unsigned int width)
{
	return sizeof(struct pmu_slow_call) + width * sizeof(uint64_t);
}

static inline struct pmu_slow_call *
pmu_bank_slow_call(const struct pmu_block *block, const struct pmu_bank *bank, size_t rank)
{
	return RTE_PTR_ADD(&bank->columns[block->nb_columns],
			   rank * pmu_slow_call_size(block->layout.width));
}

static __rte_always_inline void
pmu_bank_enter(struct pmu_bank *bank, uint64_t step)
{
	/* A reader that sees this step takes the other bank for finished. */
	__atomic_store_n(&bank->begun, step, __ATOMIC_RELEASE);
	rte_smp_wmb();
}

static __rte_always_inline void
pmu_bank_leave(struct pmu_bank *bank, uint64_t step)
{
	__atomic_store_n(&bank->done, step, __ATOMIC_RELEASE);
}

/* On the lcore that will use it. */
struct pmu_block *pmu_block_create(const struct pmu_layout *layout, bool gaps);
void pmu_block_free(struct pmu_block *block);

/* The ticks that make a call a stall. */
uint64_t pmu_stall_ticks(void);

/* Put a call that is longer than slow_limit in its place. */
void pmu_bank_keep_slow(const struct pmu_block *block, struct pmu_bank *bank,
			const struct pmu_slow_call *call, const uint64_t *values);

#endif /* PMU_BLOCK_H */
