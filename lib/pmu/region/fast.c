/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * The usual call of a region: no preemption, no new maximum and no system call. There is a copy
 * for each small number of direct events, so that their loops unroll into registers.
 */

#include <rte_branch_prediction.h>
#include <rte_cycles.h>

#include "region/meter.h"

#define UNROLLED _Pragma("GCC unroll 8")
/* A kind of path is its number of direct events, or one of these, which allow costly events. */
#define NONE_DIRECT (UINT32_MAX - 1)
#define ANY UINT32_MAX

/* Vectors cost more in moves than they save on so few values. */
#ifndef __clang__
#pragma GCC optimize("no-tree-vectorize", "no-tree-slp-vectorize")
#endif

const struct pmu_meter pmu_no_meter = {
	.paths = { pmu_general_begin, pmu_general_end, pmu_general_lap, pmu_general_split },
};

PMU_TLS struct pmu_meter *pmu_meter_self = (struct pmu_meter *)(uintptr_t)&pmu_no_meter;

static __rte_always_inline unsigned int
nb_direct(const struct pmu_meter *meter, unsigned int kind)
{
	return kind == ANY ? meter->layout.nb_direct : kind == NONE_DIRECT ? 0 : kind;
}

static __rte_always_inline bool
is_sparse(const struct pmu_meter *meter, unsigned int kind)
{
	return kind == NONE_DIRECT || (kind == ANY && meter->layout.costly != 0);
}

static __rte_always_inline bool
holds(const struct __rte_pmu_slot *slot)
{
	return likely(*slot->lock == slot->tag >> 32);
}

/*
 * The group leaves the PMU as a whole, so only the first slot need hold before the reads.
 * No slot outlasts a loss of the CPU, so the last one's check serves for the time too.
 */
static __rte_always_inline bool
read_all(const struct pmu_meter *meter, unsigned int n, uint64_t *values)
{
	if (n == 0) {
		values[0] = rte_get_tsc_cycles();
		return likely(*meter->watch == meter->watch_seq);
	}
	UNROLLED
	for (unsigned int i = 0; i < n; i++) {
		const struct __rte_pmu_slot slot = meter->slots[i];

		if (i == 0 && !holds(&slot))
			return false;
		values[1 + i] = __rte_pmu_slot_count(&slot, slot.tag);
		if (i == n - 1)
			values[0] = rte_get_tsc_cycles();
		if (!holds(&slot))
			return false;
	}
	return true;
}

static __rte_always_inline void
keep(uint64_t *to, unsigned int n, const uint64_t *values)
{
	UNROLLED
	for (unsigned int c = 0; c <= n; c++)
		to[c] = values[c];
}

static __rte_always_inline struct pmu_bank *
bank_of(const struct pmu_block *block)
{
	return __atomic_load_n(&block->bank, __ATOMIC_ACQUIRE);
}

static __rte_always_inline bool
add_idle(struct pmu_bank *bank, unsigned int n, const uint64_t *cost)
{
	uint64_t step = bank->done + 1;

	if (unlikely(cost[0] > bank->slow_limit))
		return false;
	pmu_bank_enter(bank, step);
	bank->idle_calls++;
	UNROLLED
	for (unsigned int c = 0; c <= n; c++)
		bank->idle_total[c] += cost[c];
	pmu_bank_leave(bank, step);
	return true;
}

/* inner is NULL unless regions were nested in the call. */
static __rte_always_inline bool
add_busy(struct pmu_bank *bank, unsigned int n, const uint64_t *cost, unsigned int items,
	 const uint64_t *inner)
{
	uint64_t step = bank->done + 1, totals[PMU_COLUMNS];

	UNROLLED
	for (unsigned int c = 0; c <= n; c++) {
		uint64_t limit = bank->busy[c].limit;

		/* Before the test, so that the two load as a pair. */
		totals[c] = bank->busy[c].total;
		__asm__("" : "+r"(limit), "+r"(totals[c]));
		if (unlikely(cost[c] > limit))
			return false;
	}
	pmu_bank_enter(bank, step);
	bank->bursts[items]++;
	UNROLLED
	for (unsigned int c = 0; c <= n; c++) {
		bank->busy[c].total = totals[c] + cost[c];
		bank->columns[c].hist[pmu_bucket(cost[c])]++;
		if (inner != NULL)
			bank->columns[c].inner += inner[c];
	}
	pmu_bank_leave(bank, step);
	return true;
}

static __rte_always_inline bool
try_begin(struct pmu_meter *meter, unsigned int kind, unsigned int id)
{
	const unsigned int n = nb_direct(meter, kind);
	const bool sparse = is_sparse(meter, kind);
	struct pmu_frame *outer = meter->top, *frame = outer + 1;
	uint64_t values[PMU_COLUMNS], slow = UINT64_MAX;
	struct pmu_block *block;

	if (unlikely(id >= PMU_REGION_SLOTS || (block = meter->blocks[id]) == NULL))
		return false;
	if (sparse && unlikely(block->countdown <= 1))
		return false;
	if (likely(outer == meter->frames))
		slow = outer->start[0] + bank_of(meter->gaps)->slow_limit;
	else if (outer == &meter->frames[RTE_PMU_REGION_MAX_DEPTH] ||
		 (sparse && (outer->tag & PMU_TAG_FULL) && (outer->valid & meter->layout.costly)))
		return false;
	/* All that can be done before the reads is, since what follows them is measured. */
	frame->tag = id;
	frame->block = block;
	if (!read_all(meter, n, values) || unlikely(values[0] > slow))
		return false;
	if (sparse)
		block->countdown--;
	keep(frame->start, n, values);
	meter->top = frame;
	return true;
}

static __rte_always_inline void
add_to_outer(struct pmu_meter *meter, struct pmu_frame *outer, unsigned int n, const uint64_t *cost)
{
	bool first = !(outer->tag & PMU_TAG_NESTED);

	UNROLLED
	for (unsigned int c = 0; c <= n; c++)
		outer->inner[c] = cost[c] + (first ? 0 : outer->inner[c]);
	/* A full frame has its inner[] in use from the start. */
	if (outer->tag & PMU_TAG_FULL)
		outer->inner_unknown |= meter->layout.costly;
	outer->tag |= PMU_TAG_NESTED;
}

static __rte_always_inline bool
add_call(const struct pmu_frame *frame, unsigned int n, const uint64_t *cost, uint64_t id,
	 unsigned int items)
{
	bool plain = frame->tag == id;

	if (unlikely((!plain && frame->tag != (id | PMU_TAG_NESTED)) || pmu_region_is_traced()))
		return false;
	if (unlikely(items - 1 >= PMU_BIG_BURST - 1))
		return items == 0 && add_idle(bank_of(frame->block), n, cost);
	if (likely(plain))
		return add_busy(bank_of(frame->block), n, cost, items, NULL);
	return add_busy(bank_of(frame->block), n, cost, items, frame->inner);
}

static __rte_always_inline bool
try_end(struct pmu_meter *meter, unsigned int kind, unsigned int id, unsigned int items)
{
	const unsigned int n = nb_direct(meter, kind);
	uint64_t values[PMU_COLUMNS], cost[PMU_COLUMNS];
	struct pmu_frame *frame;

	if (!read_all(meter, n, values))
		return false;
	frame = meter->top;
	UNROLLED
	for (unsigned int c = 0; c <= n; c++)
		cost[c] = values[c] - frame->start[c];
	if (unlikely(!add_call(frame, n, cost, id, items))) {
		/* Or every new maximum would have the way to the general path in it. */
		keep(meter->early, n, values);
		meter->has_early = true;
		return false;
	}

	meter->top = --frame;
	if (likely(frame == meter->frames)) {
		frame->tag = id | PMU_TAG_GAP;
		keep(frame->start, n, values);
	} else {
		add_to_outer(meter, frame, n, cost);
	}
	return true;
}

static __rte_always_inline bool
try_split(struct pmu_meter *meter, unsigned int kind, int id, unsigned int span, unsigned int items,
	  uint64_t *now)
{
	const unsigned int n = nb_direct(meter, kind);
	struct pmu_frame *frame = meter->split + 1;
	uint64_t values[PMU_COLUMNS];

	if (unlikely(frame == meter->laps + RTE_DIM(meter->laps) || span - 1 >= PMU_SPANS - 1 ||
		     (is_sparse(meter, kind) && meter->laps[0].tag != 0)))
		return false;
	frame->tag = span;
	frame->id = id;
	frame->items = items;
	if (!read_all(meter, n, values))
		return false;
	keep(frame->start, n, values);
	__atomic_store_n(&meter->split, frame, __ATOMIC_RELEASE);
	*now = values[0];
	return true;
}

static __rte_always_inline bool
try_busy_lap(struct pmu_meter *meter, unsigned int n, struct pmu_block *block, int id,
	     unsigned int span, uint64_t items, size_t splits, uint64_t *values)
{
	const struct pmu_frame *laps = meter->laps;
	uint64_t cost[PMU_COLUMNS], step;
	struct pmu_bank *bank;

	for (size_t i = 1; i <= splits; i++) {
		if (unlikely(laps[i].id != id))
			return false;
		items += laps[i].items;
	}
	if (unlikely(span >= PMU_SPANS || items >= PMU_BIG_BURST) || !read_all(meter, n, values))
		return false;
	bank = bank_of(block);
	UNROLLED
	for (unsigned int c = 0; c <= n; c++) {
		cost[c] = values[c] - laps[0].start[c];
		if (unlikely(cost[c] > bank->busy[c].limit))
			return false;
	}
	if (splits > 0)
		__atomic_store_n(&meter->split, meter->laps, __ATOMIC_RELAXED);
	step = bank->done + 1;
	pmu_bank_enter(bank, step);
	bank->bursts[items]++;
	UNROLLED
	for (unsigned int c = 0; c <= n; c++)
		bank->columns[c].hist[pmu_bucket(cost[c])]++;
	/* Each split's span is taken off, which leaves the last. */
	for (size_t i = 1; i <= splits; i++) {
		uint64_t kind = laps[i].tag;

		UNROLLED
		for (unsigned int c = 0; c <= n; c++) {
			uint64_t part = laps[i].start[c] - laps[i - 1].start[c];

			bank->columns[c].spans[kind] += part;
			cost[c] -= part;
		}
	}
	UNROLLED
	for (unsigned int c = 0; c <= n; c++)
		bank->columns[c].spans[span] += cost[c];
	pmu_bank_leave(bank, step);
	return true;
}

static __rte_always_inline bool
try_idle_lap(struct pmu_meter *meter, unsigned int n, struct pmu_block *block, uint64_t *values)
{
	uint64_t cost[PMU_COLUMNS];

	if (!read_all(meter, n, values))
		return false;
	UNROLLED
	for (unsigned int c = 0; c <= n; c++)
		cost[c] = values[c] - meter->laps[0].start[c];
	return add_idle(bank_of(block), n, cost);
}

static __rte_always_inline bool
try_lap(struct pmu_meter *meter, unsigned int kind, int id, unsigned int span, unsigned int items,
	uint64_t *now)
{
	const unsigned int n = nb_direct(meter, kind);
	const bool sparse = is_sparse(meter, kind);
	const struct pmu_frame *last = meter->split;
	uint64_t values[PMU_COLUMNS];
	struct pmu_block *block;
	bool done;

	if (unlikely((unsigned int)id >= RTE_PMU_REGION_MAX ||
		     (block = meter->blocks[(unsigned int)id]) == NULL || meter->laps[0].tag != 0 ||
		     (sparse && meter->lap_countdown <= 1) || pmu_region_is_traced()))
		return false;
	/* The usual numbers of splits have copies with no loops. */
	if (span == RTE_PMU_SPAN_IDLE)
		done = items == 0 && last == meter->laps && try_idle_lap(meter, n, block, values);
	else if (last == meter->laps + 1)
		done = try_busy_lap(meter, n, block, id, span, items, 1, values);
	else if (last == meter->laps)
		done = try_busy_lap(meter, n, block, id, span, items, 0, values);
	else
		done = try_busy_lap(meter, n, block, id, span, items, last - meter->laps, values);
	if (unlikely(!done))
		return false;
	if (sparse)
		meter->lap_countdown--;
	keep(meter->laps[0].start, n, values);
	*now = values[0];
	return true;
}

void
pmu_fast_restart(struct pmu_meter *meter)
{
	uint64_t values[PMU_COLUMNS], *start = meter->top->start, stall = pmu_stall_ticks();

	/* A stall must stay in sight. */
	if (read_all(meter, meter->layout.nb_direct, values) && values[0] - start[0] < stall)
		keep(start, meter->layout.nb_direct, values);
}

#define DEFINE_LAP(what, name, kind) \
	static uint64_t what##_##name(int id, unsigned int span, unsigned int items, \
				      struct pmu_meter *meter) \
	{ \
		uint64_t now; \
\
		if (unlikely(!try_##what(meter, kind, id, span, items, &now))) \
			return pmu_general_##what(id, span, items, meter); \
		return now; \
	}

#define DEFINE_PATHS(name, kind) \
	static void begin_##name(int id, struct pmu_meter *meter) \
	{ \
		if (unlikely(!try_begin(meter, kind, id))) \
			pmu_general_begin(id, meter); \
	} \
	static void end_##name(int id, unsigned int items, struct pmu_meter *meter) \
	{ \
		if (unlikely(!try_end(meter, kind, id, items))) \
			pmu_general_end(id, items, meter); \
	} \
	DEFINE_LAP(lap, name, kind) \
	DEFINE_LAP(split, name, kind) \
	static const struct pmu_paths paths_##name = { begin_##name, end_##name, lap_##name, \
						       split_##name };

DEFINE_PATHS(0, 0)
DEFINE_PATHS(1, 1)
DEFINE_PATHS(2, 2)
DEFINE_PATHS(3, 3)
DEFINE_PATHS(4, 4)
DEFINE_PATHS(none, NONE_DIRECT)
DEFINE_PATHS(any, ANY)

const struct pmu_paths *
pmu_fast_paths(const struct pmu_layout *layout)
{
	static const struct pmu_paths *const paths[] = { &paths_0, &paths_1, &paths_2, &paths_3,
							 &paths_4 };

	if (layout->costly != 0)
		return layout->nb_direct == 0 ? &paths_none : &paths_any;
	return layout->nb_direct < RTE_DIM(paths) ? paths[layout->nb_direct] : &paths_any;
}

void
rte_pmu_region_begin(int id)
{
	struct pmu_meter *meter = pmu_meter_self;

	__atomic_load_n(&meter->paths.begin, __ATOMIC_RELAXED)(id, meter);
}

void
rte_pmu_region_end(int id, unsigned int items)
{
	struct pmu_meter *meter = pmu_meter_self;

	__atomic_load_n(&meter->paths.end, __ATOMIC_RELAXED)(id, items, meter);
}

uint64_t
rte_pmu_region_lap(int id, unsigned int span, unsigned int items)
{
	struct pmu_meter *meter = pmu_meter_self;

	return __atomic_load_n(&meter->paths.lap, __ATOMIC_RELAXED)(id, span, items, meter);
}

uint64_t
rte_pmu_region_split(int id, unsigned int span, unsigned int items)
{
	struct pmu_meter *meter = pmu_meter_self;

	return __atomic_load_n(&meter->paths.split, __ATOMIC_RELAXED)(id, span, items, meter);
}
