/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_ACC_H
#define PMU_ACC_H

/*
 * An accumulator is where one lcore adds up the calls of one region.
 *
 * It has two banks, and `bank` names the one to use. The lcore adds a call to it with plain stores,
 * between a step of the bank's `begun` and the same step of its `done`. A collector points `bank`
 * at the other, empty one. A busy lcore soon takes a step there, and the first bank is then the
 * collector's. A quiet lcore leaves the first bank still for long enough to be copied, though it
 * may already have loaded the old pointer, and so may add one late call to it. Either way a
 * collector neither starves nor waits for a call, and the lcore needs no lock and no full barrier.
 */

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/atomic.h"
#include "group/group.h"
#include "stats/call.h"
#include "stats/row.h"
#include "stats/turn.h"

/*
 * The fast path takes only values below 2^22, whose buckets have 32 bits. Larger ones need a
 * millisecond or so each, so 16 bits are enough for them between two collections.
 */
#define PMU_LOW_BITS 22
#define PMU_LOW_MAX ((UINT64_C(1) << PMU_LOW_BITS) - 1)
#define PMU_LOW_BUCKETS PMU_BUCKET_OF_POWER(PMU_LOW_BITS)

/*
 * An lcore keeps its values in lanes, so that those which the fast path reads lie side by side.
 * Lane 0 is time, the events with a register come next, and then the rest. Lanes become columns
 * when they leave this folder. The masks are of lanes.
 */
struct pmu_layout {
	unsigned int width;
	unsigned int nb_direct;
	uint32_t page_mask; /* These change only when the lcore loses its CPU. */
	uint32_t syscall_mask; /* These need a system call, or their register traps. */
	uint32_t absent_mask; /* These did not open on this lcore. */
	uint32_t turn_mask; /* These are the turn's places. They are in the masks above too. */
	struct pmu_turn turn;
	uint8_t column[PMU_COLUMNS];
	bool ordered; /* Readings are taken between fences. */
};

static_assert(PMU_COLUMNS <= 32, "Sets of lanes and of columns are 32-bit masks.");

/* The lanes that a call on the fast path has values for. */
static inline uint32_t
pmu_layout_fast_mask(const struct pmu_layout *layout)
{
	return PMU_FIRST(1 + layout->nb_direct) | layout->page_mask;
}

/* Whether a call lacks a pinned event. To lack a turn's is only to lie across a change of turn. */
static inline bool
pmu_layout_lacks(const struct pmu_layout *layout, uint32_t lanes)
{
	return (lanes | layout->turn_mask) != PMU_FIRST(layout->width);
}

struct pmu_lane {
	uint64_t spans[PMU_SPANS]; /* The totals of laps, which are not in the bank's `busy`. */
	uint64_t max;
	uint64_t inner;
	uint64_t inner_unknown;
	/* Of the calls on the slow path. The fast path's follow from the layout. */
	uint64_t calls;
	uint64_t skipped;
	uint64_t items;
	uint64_t idle_calls;
	uint64_t idle_skipped;
	uint32_t hist[PMU_LOW_BUCKETS];
	uint16_t high_hist[PMU_STORED_BUCKETS - PMU_LOW_BUCKETS];
};

struct pmu_bank {
	RTE_ATOMIC(uint64_t) done; /* One step for each call, so it counts them too. */
	RTE_ATOMIC(uint64_t) begun;
	uint64_t slow_limit; /* A longer call has a place among the slow calls. */
	uint64_t idle_calls;
	struct {
		uint64_t limit; /* A larger value needs the slow path. At most PMU_LOW_MAX. */
		uint64_t total;
	} busy[PMU_COLUMNS];
	uint64_t idle_total[PMU_COLUMNS];
	uint32_t bursts[PMU_BIG_BURST + 1]; /* The items are worked out from these. */
	uint64_t big_items;
	uint64_t slow_path_calls;
	uint64_t slow_path_idle_calls;
	uint64_t slow_path_items;
	uint64_t unread_calls;
	uint64_t preempted_calls;
	uint64_t stalls;
	unsigned int lap;
	unsigned int nb_slow;
	unsigned int nb_sleeps;
	struct pmu_lane lanes[]; /* The slow calls follow, slowest first. */
};

/* Picks one call in each run of n, for sparse measuring. A zeroed one starts afresh. */
struct pmu_picker {
	uint32_t countdown; /* To the next call that is picked. */
	uint32_t remainder; /* The calls that follow that one in its run. */
};

struct pmu_acc {
	RTE_ATOMIC(struct pmu_bank *) bank;
	struct pmu_picker picker;
	struct pmu_layout layout;
	unsigned int nb_lanes; /* None for gaps, which have only slow calls. */
	RTE_ATOMIC(uint64_t) overhead[PMU_COLUMNS];
	size_t bank_size;
	struct pmu_acc *older; /* The region's, with another layout. */

	/* The collector's. */
	unsigned int earlier; /* Which bank has the earlier calls. */
	struct pmu_row copied; /* The sums that a copy of that bank has given already. */
	uint64_t copied_steps;
	uint64_t copied_end; /* The latest end among that copy's slow calls. */
} __rte_cache_aligned;

static inline struct pmu_bank *
pmu_acc_bank_at(struct pmu_acc *acc, unsigned int which)
{
	return RTE_PTR_ADD(acc + 1, which * acc->bank_size);
}

/* The bank for the lcore's next call. */
static __rte_always_inline struct pmu_bank *
pmu_acc_bank(struct pmu_acc *acc)
{
	/* Acquire: pairs with the store in collect_acc(), which has emptied the bank before it. */
	return rte_atomic_load_explicit(&acc->bank, rte_memory_order_acquire);
}

/* Start adding a call. Returns the step, for pmu_bank_leave(). */
static __rte_always_inline uint64_t
pmu_bank_enter(struct pmu_bank *bank)
{
	uint64_t step = rte_atomic_load_explicit(&bank->done, rte_memory_order_relaxed) + 1;

	rte_atomic_store_explicit(&bank->begun, step, rte_memory_order_relaxed);
	/*
	 * Pairs with the fence in copy_if_still(): a copy with any of this call also sees the step.
	 */
	rte_atomic_thread_fence(rte_memory_order_release);
	return step;
}

static __rte_always_inline void
pmu_bank_leave(struct pmu_bank *bank, uint64_t step)
{
	/*
	 * Release: pairs with the acquire in copy_if_still(), which may then read the whole call,
	 * and with that in has_moved_on(), which may then empty the other bank.
	 */
	rte_atomic_store_explicit(&bank->done, step, rte_memory_order_release);
}

/* A call's cost in each lane, by kind of span. */
struct pmu_spans {
	uint64_t costs[PMU_SPANS][PMU_COLUMNS];
};

/* What the slow path knows of a call besides its values. */
struct pmu_call_detail {
	uint32_t skipped; /* The lanes that sparse measuring left out. */
	uint32_t inner_unknown; /* Those that a nested region did not read. */
	const uint64_t *inner; /* What nested regions took in each lane, or NULL. */
	const struct pmu_spans *spans; /* NULL for a call that is no lap. */
	unsigned int lap; /* Its handle. */
};

/* acc.c: for the lcore. These are safe in a signal handler. */

struct pmu_acc *pmu_acc_create(const struct pmu_layout *layout, bool gaps);

/* With all the older ones. */
void pmu_acc_free(struct pmu_acc *acc);

/* Add any call, whose values are by lane. A gap is only ever kept as a slow call. */
void pmu_acc_add(struct pmu_acc *acc, struct pmu_call *call, const struct pmu_call_detail *detail);

/* bank.c: for collectors, from a bank that nothing is writing to. */

/* Fill an empty row. 0, -ENOMEM, or -EOVERFLOW if counts wrapped and its calls are all unread. */
int pmu_bank_to_row(const struct pmu_acc *acc, const struct pmu_bank *bank, struct pmu_row *row);

/* One of its slow calls, with its values by column. */
struct pmu_call pmu_bank_slow_call(const struct pmu_acc *acc, const struct pmu_bank *bank,
				   unsigned int rank);

/* A call with its pinned values by column, from one that has them by lane. */
struct pmu_call pmu_call_by_column(const struct pmu_layout *layout, const struct pmu_call *call);

static inline size_t
pmu_acc_call_size(const struct pmu_layout *layout)
{
	return offsetof(struct pmu_call, values) + layout->width * sizeof(uint64_t);
}

#endif /* PMU_ACC_H */
