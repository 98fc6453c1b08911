/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * The slow path's laps and splits. A split only leaves a mark with its reading. The next lap goes
 * through the marks, and makes a call of each run of spans that belong to one region.
 */

#include "region/names.h"
#include "region/slow.h"

/* A call while its spans are being added up. */
struct open_call {
	bool is_open;
	int id;
	struct pmu_call call;
	struct pmu_call_detail detail;
	struct pmu_spans spans;
};

static void
call_close(struct pmu_region_lcore *self, struct open_call *open)
{
	struct pmu_call *call = &open->call;

	if (!open->is_open)
		return;
	for (unsigned int l = 0; l < self->layout.width; l++)
		call->values[l] *= call->valid >> l & 1;
	call->idle = call->span == RTE_PMU_SPAN_IDLE && call->items == 0;
	pmu_call_finish(self, open->id, call, &open->detail);
	open->is_open = false;
}

/* Add the span that ends at a mark. An idle one is a call by itself. */
static void
call_add(struct pmu_region_lcore *self, const struct pmu_cursor *cursor, struct open_call *open,
	 const struct pmu_reading *from, const struct pmu_mark *to)
{
	bool bad = to->span >= PMU_SPANS || to->id >= RTE_PMU_REGION_MAX;
	struct pmu_call *call = &open->call, part;

	if (open->is_open && (bad || to->id != open->id || to->span == RTE_PMU_SPAN_IDLE))
		call_close(self, open);
	if (bad)
		pmu_stats_mistake(pmu_stats_of(self), PMU_BAD_ID);
	if (bad || to->id < 0 || from->valid == 0)
		return;
	pmu_call_between(self, from, &to->at, &part);
	if (!open->is_open)
		*open = (struct open_call){
			.is_open = true,
			.id = to->id,
			.call = { .valid = part.valid, .span = to->span },
			.detail = { .skipped = from->skipped,
				    .spans = &open->spans,
				    .lap = cursor->handle },
		};
	call->preempted |= part.preempted;
	call->valid &= part.valid;
	for (unsigned int l = 0; l < self->layout.width; l++) {
		call->values[l] += part.values[l];
		open->spans.costs[to->span][l] += part.values[l];
	}
	/* A slow call is named for the kind of span that took most of its time. */
	if (open->spans.costs[to->span][0] > open->spans.costs[call->span][0])
		call->span = to->span;
	call->items += RTE_MIN(to->items, UINT32_MAX - call->items);
	call->end = part.end;
	if (to->span == RTE_PMU_SPAN_IDLE)
		call_close(self, open);
}

/* Charge the marks up to a new one, which then starts the next call. */
static void
lap(struct pmu_region_lcore *self, struct pmu_cursor *cursor, const struct pmu_mark *now,
    bool picked)
{
	const struct pmu_mark *last = &cursor->marks[PMU_NB_SPLITS(pmu_cursor_position(cursor))];
	struct pmu_reading *start = &cursor->marks[0].at;
	struct open_call open;

	open.is_open = false;
	pmu_cursor_move(cursor, PMU_POSITION(0, 1));
	for (const struct pmu_mark *from = cursor->marks; from <= last; from++)
		call_add(self, cursor, &open, &from->at, from < last ? from + 1 : now);
	call_close(self, &open);

	*start = now->at;
	if (!picked) {
		start->valid &= ~self->layout.syscall_mask;
		start->skipped = self->layout.syscall_mask;
	}
	if (pmu_reading_lighten(self, start))
		pmu_cursor_move(cursor, PMU_POSITION(0, 0));
}

uint64_t
pmu_slow_lap(struct pmu_region_lcore *self, struct pmu_cursor *cursor, int id, unsigned int span,
	     unsigned int items, bool splits)
{
	struct pmu_mark now = { .span = span, .id = id, .items = items };
	unsigned int nb_splits = PMU_NB_SPLITS(pmu_cursor_position(cursor));
	struct pmu_mark *last = &cursor->marks[nb_splits];
	bool picked;

	pmu_cursor_complete(self, cursor);
	splits &= nb_splits < RTE_PMU_REGION_MAX_SPLITS && last->at.valid != 0;
	picked = !splits &&
		 pmu_state_pick(self, &cursor->picker, pmu_region_sparse(RTE_PMU_REGION_ALL));
	pmu_reading_take(self,
			 picked || pmu_reading_has_syscall(self, &last->at) ? PMU_SYSCALL_LAST :
									      PMU_SYSCALL_SKIP,
			 &now.at);
	if (splits) {
		last[1] = now;
		pmu_cursor_move(cursor, PMU_POSITION(nb_splits + 1, nb_splits + 2));
	} else {
		lap(self, cursor, &now, picked);
	}
	pmu_state_allow_fast(self);
	return now.at.values[0];
}
