/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Any lap or split. A split only leaves a frame with its reading. The next lap goes through the
 * frames, and makes a call of each run of spans that belong to one region.
 */

#include <string.h>

#include <rte_cycles.h>

#include "region/general.h"
#include "region/names.h"

struct call {
	int id;
	struct pmu_frame *first; /* NULL until it has a span. */
	unsigned int span;
	unsigned int items;
	uint64_t end;
	struct pmu_reading cost;
	struct pmu_spans spans;
};

static void
call_finish(struct pmu_meter *meter, struct call *call)
{
	struct pmu_slow_call about;

	if (call->first == NULL)
		return;
	for (unsigned int c = 0; c < meter->layout.width; c++)
		call->cost.values[c] *= call->cost.valid >> c & 1;
	about = (struct pmu_slow_call){ .end = call->end,
					.items = call->items,
					.span = call->span,
					.idle = call->span == RTE_PMU_SPAN_IDLE &&
						call->items == 0 };
	pmu_call_finish(meter, call->id, call->first, &about, &call->cost, &call->spans);
	call->first = NULL;
}

/* Add the span from a frame to a later reading. An idle one is a call by itself. */
static void
call_add(struct pmu_meter *meter, struct call *call, struct pmu_frame *from,
	 const struct pmu_reading *to, int id, unsigned int span, unsigned int items)
{
	bool bad = span >= PMU_SPANS || id >= RTE_PMU_REGION_MAX;
	struct pmu_reading cost;

	if (call->first != NULL && (bad || id != call->id || span == RTE_PMU_SPAN_IDLE))
		call_finish(meter, call);
	if (bad)
		pmu_meter_mistake(meter, PMU_BAD_ID);
	if (bad || id < 0 || from->valid == 0)
		return;
	pmu_frame_cost(meter, from, to, &cost);
	if (call->first == NULL)
		*call = (struct call){ .id = id,
				       .first = from,
				       .span = span,
				       .cost = { .valid = cost.valid, .skipped = cost.skipped } };
	call->first->preempted |= from->preempted;
	call->cost.valid &= cost.valid;
	for (unsigned int c = 0; c < meter->layout.width; c++) {
		call->cost.values[c] += cost.values[c];
		call->spans.costs[span][c] += cost.values[c];
	}
	/* A slow call is named for the kind of span that took most of its time. */
	if (call->spans.costs[span][0] > call->spans.costs[call->span][0])
		call->span = span;
	call->items += RTE_MIN(items, UINT32_MAX - call->items);
	call->end = to->values[0];
	if (span == RTE_PMU_SPAN_IDLE)
		call_finish(meter, call);
}

uint64_t
pmu_general_lap(int id, unsigned int span, unsigned int items, struct pmu_meter *meter)
{
	struct pmu_reading now, then;
	struct pmu_frame *last;
	struct call call;
	bool costly;

	meter = pmu_meter_enter_calibrated();
	if (meter == NULL)
		return rte_get_tsc_cycles();
	last = meter->split;
	costly = pmu_is_turn(meter, &meter->lap_countdown, &meter->lap_remainder,
			     pmu_region_sparse(RTE_PMU_REGION_ALL));
	pmu_meter_read(meter,
		       costly || pmu_frame_reads_costly(meter, last) ? PMU_COSTLY_LAST :
								       PMU_COSTLY_SKIP,
		       &now);

	__atomic_store_n(&meter->split, meter->laps, __ATOMIC_RELAXED);
	call.first = NULL;
	for (struct pmu_frame *from = meter->laps, *to = from + 1; from != last; from++, to++) {
		memcpy(then.values, to->start, sizeof(then.values));
		then.valid = to->valid;
		call_add(meter, &call, from, &then, to->id, to->tag & PMU_TAG_ID, to->items);
	}
	call_add(meter, &call, last, &now, id, span, items);
	call_finish(meter, &call);

	if (!costly) {
		now.valid &= ~meter->layout.costly;
		now.skipped = meter->layout.costly;
	}
	pmu_frame_start(meter, meter->laps, 0, &now);
	if (now.valid == pmu_layout_fast(&meter->layout))
		meter->laps[0].tag = 0;
	pmu_meter_leave(meter);
	return now.values[0];
}

uint64_t
pmu_general_split(int id, unsigned int span, unsigned int items, struct pmu_meter *meter)
{
	struct pmu_reading now;
	struct pmu_frame *frame;

	meter = pmu_meter_enter_calibrated();
	if (meter == NULL)
		return rte_get_tsc_cycles();
	if (meter->split == &meter->laps[RTE_PMU_REGION_MAX_SPLITS] || meter->split->valid == 0)
		return pmu_general_lap(id, span, items, meter);
	pmu_meter_read(meter,
		       pmu_frame_reads_costly(meter, meter->split) ? PMU_COSTLY_LAST :
								     PMU_COSTLY_SKIP,
		       &now);
	frame = meter->split + 1;
	pmu_frame_start(meter, frame, span, &now);
	frame->id = id;
	frame->items = items;
	__atomic_store_n(&meter->split, frame, __ATOMIC_RELEASE);
	pmu_meter_leave(meter);
	return now.values[0];
}

/*
 * A lap takes its splits away before it adds their call to a bank, so none is counted twice. If
 * the lcore is running, these may be of a later call than the next, which does no harm.
 */
__attribute__((no_sanitize("thread"))) int
pmu_splits_deliver(struct pmu_store *store, enum pmu_audience audience)
{
	const struct pmu_meter *meter = pmu_meter_of(store);
	const volatile struct pmu_frame *frame = __atomic_load_n(&meter->split, __ATOMIC_ACQUIRE);
	int ret = 0;

	for (; frame != NULL && frame != meter->laps; frame--) {
		unsigned int id = frame->id;

		if (id < pmu_nb_regions() && frame->start[0] >= store->restarted_at[audience])
			ret |= pmu_store_add_items(&store->entries[id], audience, frame->items);
	}
	return ret;
}
