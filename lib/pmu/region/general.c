/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Any call of a region: the first, a slow or preempted one, a mistaken one, or a costly one. */

#include <sched.h>
#include <string.h>

#include <rte_cycles.h>

#include "region/general.h"
#include "region/names.h"

#define CALIBRATION_ROUNDS 32

static void
draw_turn(struct pmu_meter *meter, uint32_t *countdown, uint32_t *remainder, unsigned int n)
{
	uint32_t place;

	meter->random = meter->random * UINT64_C(6364136223846793005) + 1;
	place = (meter->random >> 32) * n >> 32;
	*countdown = *remainder + place + 1;
	*remainder = n - 1 - place;
}

bool
pmu_is_turn(struct pmu_meter *meter, uint32_t *countdown, uint32_t *remainder, unsigned int n)
{
	if (*countdown == 0) {
		*remainder = 0;
		draw_turn(meter, countdown, remainder, n);
	}
	if (--*countdown > 0)
		return false;
	draw_turn(meter, countdown, remainder, n);
	return true;
}

void
pmu_frame_start(struct pmu_meter *meter, struct pmu_frame *frame, unsigned int id,
		const struct pmu_reading *now)
{
	frame->tag = id | PMU_TAG_FULL | PMU_TAG_NESTED;
	frame->valid = now->valid;
	frame->skipped = now->skipped;
	frame->breaks = meter->breaks;
	frame->preempted = false;
	frame->inner_unknown = 0;
	for (unsigned int c = 0; c < meter->layout.width; c++) {
		frame->start[c] = now->values[c];
		frame->inner[c] = 0;
	}
}

void
pmu_frame_cost(const struct pmu_meter *meter, const struct pmu_frame *frame,
	       const struct pmu_reading *now, struct pmu_reading *cost)
{
	cost->valid = frame->breaks == meter->breaks ? frame->valid & now->valid : PMU_BIT(0);
	cost->skipped = frame->skipped;
	for (unsigned int c = 0; c < meter->layout.width; c++)
		cost->values[c] = cost->valid & PMU_BIT(c) ? now->values[c] - frame->start[c] : 0;
	/* The clocks of two CPUs may be a little apart. */
	if ((int64_t)cost->values[0] < 0)
		cost->values[0] = 0;
}

static void
add_idle(struct pmu_bank *bank, const struct pmu_reading *cost)
{
	bank->idle_calls++;
	bank->general_idle_calls++;
	PMU_FOREACH(c, cost->valid) {
		bank->columns[c].idle_calls++;
		bank->idle_total[c] += cost->values[c];
	}
	PMU_FOREACH(c, cost->skipped)
		bank->columns[c].idle_skipped++;
}

static void
add_to_hist(struct pmu_column *column, uint64_t value)
{
	uint64_t bucket = pmu_bucket(RTE_MIN(value, PMU_HIST_MAX));

	if (bucket < PMU_LOW_BUCKETS) {
		column->hist[bucket]++;
		return;
	}
	/* If the readers have been held up for minutes, the next bucket is the nearest truth. */
	while (column->high_hist[bucket - PMU_LOW_BUCKETS] == UINT16_MAX &&
	       bucket < PMU_BUCKETS - 1)
		bucket++;
	column->high_hist[bucket - PMU_LOW_BUCKETS]++;
}

static void
add_busy(const struct pmu_block *block, struct pmu_bank *bank, const struct pmu_frame *frame,
	 const struct pmu_slow_call *call, const struct pmu_reading *cost,
	 const struct pmu_spans *spans)
{
	bank->bursts[RTE_MIN(call->items, (uint32_t)PMU_BIG_BURST)]++;
	bank->big_items += call->items >= PMU_BIG_BURST ? call->items : 0;
	bank->general_calls++;
	bank->general_items += call->items;
	bank->unread_calls += (cost->valid | cost->skipped) != PMU_FIRST(block->layout.width);
	PMU_FOREACH(c, cost->valid) {
		struct pmu_column *column = &bank->columns[c];
		uint64_t value = cost->values[c];

		bank->busy[c].total += spans != NULL ? spans->costs[0][c] : value;
		for (unsigned int span = 1; spans != NULL && span < PMU_SPANS; span++)
			column->spans[span] += spans->costs[span][c];
		column->calls++;
		column->items += call->items;
		add_to_hist(column, value);
		column->max = RTE_MAX(column->max, value);
		column->inner += RTE_MIN(frame->inner[c], value);
		column->inner_unknown += !!(frame->inner_unknown & PMU_BIT(c));
		bank->busy[c].limit = RTE_MIN(column->max, PMU_LOW_MAX);
	}
	PMU_FOREACH(c, cost->skipped) {
		bank->columns[c].skipped++;
		bank->columns[c].items += call->items;
	}
}

/* The call's items, span and idleness are set. A gap has no columns, and is only ever slow. */
static void
account(struct pmu_block *block, const struct pmu_frame *frame, struct pmu_slow_call *call,
	const struct pmu_reading *cost, const struct pmu_spans *spans)
{
	struct pmu_bank *bank = __atomic_load_n(&block->bank, __ATOMIC_ACQUIRE);
	uint64_t step = bank->done + 1;

	call->valid = cost->valid;
	call->preempted = frame->preempted;
	pmu_bank_enter(bank, step);
	bank->preempted_calls += frame->preempted;
	if (cost->values[0] > bank->slow_limit) {
		call->cpu = sched_getcpu();
		pmu_bank_keep_slow(block, bank, call, cost->values);
	}
	if (block->nb_columns > 0) {
		if (call->idle)
			add_idle(bank, cost);
		else
			add_busy(block, bank, frame, call, cost, spans);
		bank->busy[0].limit = RTE_MIN(bank->columns[0].max, bank->slow_limit);
	}
	pmu_bank_leave(bank, step);
}

bool
pmu_frame_reads_costly(const struct pmu_meter *meter, const struct pmu_frame *frame)
{
	return (frame->valid & meter->layout.costly) != 0;
}

static void
end_gap(struct pmu_meter *meter, const struct pmu_reading *now)
{
	const struct pmu_frame *gap = meter->frames;
	struct pmu_slow_call call = { .end = now->values[0], .after = gap->tag & PMU_TAG_ID };
	struct pmu_reading cost;

	if (gap->valid == 0 || call.after == PMU_CALIBRATION)
		return;
	pmu_frame_cost(meter, gap, now, &cost);
	if (gap->preempted ||
	    cost.values[0] > __atomic_load_n(&meter->gaps->bank, __ATOMIC_ACQUIRE)->slow_limit)
		account(meter->gaps, gap, &call, &cost, NULL);
}

static void
calibrate_one_way(struct pmu_meter *meter, struct pmu_block *block, bool costly)
{
	uint64_t *least = meter->overhead[costly], pair = UINT64_MAX;

	memset(least, 0xff, sizeof(meter->overhead[0]));
	for (unsigned int round = 0; round < CALIBRATION_ROUNDS && meter->gaps == block; round++) {
		uint64_t start;

		block->countdown = costly ? 1 : UINT32_MAX;
		start = rte_get_tsc_cycles();
		rte_pmu_region_begin(PMU_CALIBRATION);
		rte_pmu_region_end(PMU_CALIBRATION, 1);
		pair = RTE_MIN(pair, rte_get_tsc_cycles() - start);
		for (unsigned int c = 0; c < meter->layout.width; c++)
			least[c] = RTE_MIN(least[c],
					   meter->frames[0].start[c] - meter->frames[1].start[c]);
	}
	PMU_FOREACH(c, meter->layout.quiet | meter->layout.absent |
			       (costly ? 0 : meter->layout.costly))
		least[c] = 0;
	meter->pair_cost[costly] = pair;
}

/* Measure empty calls, made just as the application makes them. No region may be open. */
static void
calibrate(struct pmu_meter *meter)
{
	struct pmu_block *block = pmu_block_create(&meter->layout, false), *gaps = meter->gaps;
	struct pmu_frame gap = meter->frames[0];
	uint64_t seq = meter->watch_seq;

	if (block == NULL)
		return;
	meter->gaps = meter->blocks[PMU_CALIBRATION] = block;
	block->bank->slow_limit = pmu_stall_ticks();
	meter->calibrating = true;
	meter->pair_cost[1] = 0;
	calibrate_one_way(meter, block, false);
	if (meter->layout.costly != 0)
		calibrate_one_way(meter, block, true);
	/* An event that was added meanwhile has brought a new layout, and new gaps. */
	meter->calibrated = meter->gaps == block;
	if (meter->calibrated) {
		meter->gaps = gaps;
		meter->frames[0] = gap;
		meter->frames[0].preempted |= meter->watch_seq != seq;
	}
	pmu_meter_refresh(meter);
	meter->calibrating = false;
	pmu_block_free(block);
}

struct pmu_meter *
pmu_meter_enter_calibrated(void)
{
	struct pmu_meter *meter = pmu_meter_enter();

	if (meter != NULL && !meter->calibrated && !meter->calibrating &&
	    meter->top == meter->frames) {
		calibrate(meter);
		meter = pmu_meter_enter();
	}
	return meter;
}

void
pmu_general_begin(int id, struct pmu_meter *meter)
{
	struct pmu_reading now;
	struct pmu_block *block;
	struct pmu_frame *outer;
	bool costly;

	meter = pmu_meter_enter_calibrated();
	block = meter != NULL ? pmu_meter_block(meter, id) : NULL;
	if (block == NULL)
		return;
	outer = meter->top;
	if (outer == &meter->frames[RTE_PMU_REGION_MAX_DEPTH]) {
		meter->excess++;
		pmu_meter_mistake(meter, PMU_TOO_DEEP);
		return;
	}
	costly = pmu_is_turn(meter, &block->countdown, &block->remainder,
			     id == PMU_CALIBRATION ? 1 : pmu_region_sparse(id));
	/* A call that was picked from among many needs the nested ones for its self cost. */
	if (outer != meter->frames && pmu_frame_reads_costly(meter, outer) &&
	    pmu_region_sparse((int)(outer->tag & PMU_TAG_ID)) > 1)
		costly = true;
	pmu_meter_leave(meter);

	pmu_meter_read(meter, costly ? PMU_COSTLY_FIRST : PMU_COSTLY_SKIP, &now);
	if (outer == meter->frames)
		end_gap(meter, &now);
	meter->top++;
	meter->top->block = block;
	pmu_frame_start(meter, meter->top, id, &now);
	/* A frame that the fast path could have begun, it can also end. */
	if (now.valid == pmu_layout_fast(&meter->layout))
		meter->top->tag = id;
	pmu_fast_restart(meter);
}

/* The frame that an end is for. Regions that were left open inside it are dropped. */
static struct pmu_frame *
find_frame(struct pmu_meter *meter, int id)
{
	struct pmu_frame *frame = meter->top;

	if (!meter->calibrating && (id < 0 || (unsigned int)id >= pmu_nb_regions())) {
		pmu_meter_mistake(meter, PMU_BAD_ID);
		return NULL;
	}
	if (meter->excess > 0) {
		meter->excess--;
		return NULL;
	}
	while (frame != meter->frames && (frame->tag & PMU_TAG_ID) != (unsigned int)id)
		frame--;
	if (frame == meter->frames) {
		/* An event that is added in mid-calibration drops the rest of its begins. */
		if (!meter->calibrating)
			pmu_meter_mistake(meter, PMU_UNMATCHED);
		return NULL;
	}
	for (; meter->top != frame; meter->top--)
		pmu_meter_mistake(meter, PMU_UNMATCHED);
	return frame;
}

void
pmu_call_finish(struct pmu_meter *meter, int id, const struct pmu_frame *frame,
		struct pmu_slow_call *call, const struct pmu_reading *cost,
		const struct pmu_spans *spans)
{
	struct pmu_block *block = pmu_meter_block(meter, id);

	if (block == NULL)
		return;
	account(block, frame, call, cost, spans);
	if (pmu_region_is_traced() && id != PMU_CALIBRATION)
		pmu_region_emit(meter, id, call, cost, frame->inner[0]);
}

/* Go back to the fast path's reading, unless the lcore has lost its CPU since. */
static void
read_at_end(struct pmu_meter *meter, const struct pmu_frame *frame, bool early,
	    struct pmu_reading *now)
{
	uint64_t seq = meter->watch_seq;

	pmu_meter_read(meter,
		       pmu_frame_reads_costly(meter, frame) ? PMU_COSTLY_LAST : PMU_COSTLY_SKIP,
		       now);
	if (early && meter->watch_seq == seq)
		memcpy(now->values, meter->early, (1 + meter->layout.nb_direct) * sizeof(uint64_t));
}

void
pmu_general_end(int id, unsigned int items, struct pmu_meter *meter)
{
	struct pmu_slow_call call = { .items = items, .idle = items == 0 };
	struct pmu_reading now, cost;
	struct pmu_frame *frame, *outer;
	bool early;

	meter = pmu_meter_enter();
	if (meter == NULL)
		return;
	early = meter->has_early;
	meter->has_early = false;
	frame = find_frame(meter, id);
	if (frame == NULL)
		return;
	read_at_end(meter, frame, early, &now);
	pmu_frame_cost(meter, frame, &now, &cost);
	call.end = now.values[0];
	pmu_call_finish(meter, id, frame, &call, &cost, NULL);

	outer = meter->top = frame - 1;
	if (outer == meter->frames) {
		pmu_frame_start(meter, outer, id, &now);
	} else {
		for (unsigned int c = 0; c < meter->layout.width; c++)
			outer->inner[c] += cost.values[c];
		outer->inner_unknown |= ~cost.valid;
	}
	pmu_meter_leave(meter);
}
