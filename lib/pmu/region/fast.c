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
/* Stands for "as many as the layout has, and perhaps costly ones". */
#define ANY UINT32_MAX

const struct pmu_meter pmu_no_meter = {
	.paths = { pmu_general_begin, pmu_general_end, pmu_general_lap },
};

__thread struct pmu_meter *pmu_meter_self = (struct pmu_meter *)(uintptr_t)&pmu_no_meter;

static __rte_always_inline unsigned int
nb_direct(const struct pmu_meter *meter, unsigned int kind)
{
	return kind == ANY ? meter->layout.nb_direct : kind;
}

/* The group leaves the PMU as a whole, so only the first slot need hold before the reads. */
static __rte_always_inline bool
read_events(const struct pmu_meter *meter, unsigned int n, uint64_t *values)
{
	UNROLLED
	for (unsigned int i = 0; i < n; i++) {
		const struct __rte_pmu_slot slot = meter->slots[i];

		if (i == 0 && !__rte_pmu_slot_holds(&slot, slot.tag))
			return false;
		values[1 + i] = __rte_pmu_slot_count(&slot, slot.tag);
		if (!__rte_pmu_slot_holds(&slot, slot.tag))
			return false;
	}
	return true;
}

static __rte_always_inline bool
read_time(const struct pmu_meter *meter, uint64_t *values)
{
	values[0] = rte_get_tsc_cycles();
	return likely(*meter->watch == meter->watch_seq);
}

static __rte_always_inline void
keep(struct pmu_frame *frame, unsigned int n, const uint64_t *values)
{
	UNROLLED
	for (unsigned int c = 0; c <= n; c++)
		frame->start[c] = values[c];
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

/* The span is 0 for a call that is no lap. inner is NULL unless regions were nested in it. */
static __rte_always_inline bool
add_busy(struct pmu_bank *bank, unsigned int n, const uint64_t *cost, unsigned int items,
	 bool is_lap, unsigned int span, const uint64_t *inner)
{
	uint64_t step = bank->done + 1;

	UNROLLED
	for (unsigned int c = 0; c <= n; c++)
		if (unlikely(cost[c] > bank->busy[c].limit))
			return false;
	pmu_bank_enter(bank, step);
	bank->bursts[items]++;
	UNROLLED
	for (unsigned int c = 0; c <= n; c++) {
		*(is_lap ? &bank->columns[c].spans[span] : &bank->busy[c].total) += cost[c];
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
	const bool sparse = kind == ANY && meter->layout.costly != 0;
	struct pmu_frame *outer = meter->top, *frame = outer + 1;
	uint64_t values[PMU_COLUMNS];
	struct pmu_block *block;

	if (unlikely(id >= PMU_REGION_SLOTS || (block = meter->blocks[id]) == NULL))
		return false;
	if (sparse && unlikely(block->countdown <= 1))
		return false;
	if (unlikely(outer != meter->frames) &&
	    (outer == &meter->frames[RTE_PMU_REGION_MAX_DEPTH] ||
	     (sparse && (outer->tag & PMU_TAG_FULL) && (outer->valid & meter->layout.costly))))
		return false;
	if (!read_events(meter, n, values) || !read_time(meter, values))
		return false;
	if (likely(outer == meter->frames) &&
	    unlikely(values[0] - outer->start[0] > bank_of(meter->gaps)->slow_limit))
		return false;
	if (sparse)
		block->countdown--;
	frame->tag = id;
	frame->block = block;
	keep(frame, n, values);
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
try_end(struct pmu_meter *meter, unsigned int kind, unsigned int id, unsigned int items)
{
	const unsigned int n = nb_direct(meter, kind);
	uint64_t values[PMU_COLUMNS], cost[PMU_COLUMNS];
	struct pmu_frame *frame;
	struct pmu_bank *bank;
	bool added;

	if (!read_events(meter, n, values) || !read_time(meter, values))
		return false;
	frame = meter->top;
	if (unlikely(frame == meter->frames || (frame->tag & ~PMU_TAG_NESTED) != id ||
		     pmu_region_is_traced()))
		return false;
	UNROLLED
	for (unsigned int c = 0; c <= n; c++)
		cost[c] = values[c] - frame->start[c];
	bank = bank_of(frame->block);
	if (unlikely(items - 1 >= PMU_BIG_BURST - 1))
		added = items == 0 && add_idle(bank, n, cost);
	else if (likely(frame->tag == id))
		added = add_busy(bank, n, cost, items, false, 0, NULL);
	else
		added = add_busy(bank, n, cost, items, false, 0, frame->inner);
	if (unlikely(!added))
		return false;

	meter->top = --frame;
	if (likely(frame == meter->frames)) {
		frame->tag = id;
		keep(frame, n, values);
	} else {
		add_to_outer(meter, frame, n, cost);
	}
	return true;
}

static __rte_always_inline bool
try_lap(struct pmu_meter *meter, unsigned int kind, unsigned int id, unsigned int span,
	unsigned int items)
{
	const unsigned int n = nb_direct(meter, kind);
	const bool sparse = kind == ANY && meter->layout.costly != 0;
	uint64_t values[PMU_COLUMNS], cost[PMU_COLUMNS];
	struct pmu_block *block;

	if (unlikely(id >= RTE_PMU_REGION_MAX || (block = meter->blocks[id]) == NULL ||
		     span >= PMU_SPANS || items >= PMU_BIG_BURST || meter->lap.tag != 0 ||
		     (sparse && meter->lap_countdown <= 1) || pmu_region_is_traced()))
		return false;
	if (!read_events(meter, n, values) || !read_time(meter, values))
		return false;
	UNROLLED
	for (unsigned int c = 0; c <= n; c++)
		cost[c] = values[c] - meter->lap.start[c];
	if (span == RTE_PMU_SPAN_IDLE ? items != 0 || !add_idle(bank_of(block), n, cost) :
					!add_busy(bank_of(block), n, cost, items, true, span, NULL))
		return false;
	if (sparse)
		meter->lap_countdown--;
	keep(&meter->lap, n, values);
	return true;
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
	static uint64_t lap_##name(int id, unsigned int span, unsigned int items, \
				   struct pmu_meter *meter) \
	{ \
		if (unlikely(!try_lap(meter, kind, id, span, items))) \
			return pmu_general_lap(id, span, items, meter); \
		return meter->lap.start[0]; \
	}

DEFINE_PATHS(0, 0)
DEFINE_PATHS(1, 1)
DEFINE_PATHS(2, 2)
DEFINE_PATHS(3, 3)
DEFINE_PATHS(4, 4)
DEFINE_PATHS(any, ANY)

const struct pmu_paths *
pmu_fast_paths(const struct pmu_layout *layout)
{
	static const struct pmu_paths paths[] = {
		{ begin_0, end_0, lap_0 }, { begin_1, end_1, lap_1 },
		{ begin_2, end_2, lap_2 }, { begin_3, end_3, lap_3 },
		{ begin_4, end_4, lap_4 }, { begin_any, end_any, lap_any },
	};
	const size_t any = RTE_DIM(paths) - 1;

	return &paths[layout->costly == 0 ? RTE_MIN((size_t)layout->nb_direct, any) : any];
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
