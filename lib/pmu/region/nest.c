/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The slow path's begin and end. */

#include <string.h>

#include "compat/point_handles.h"
#include "region/names.h"
#include "region/slow.h"

static pmu_tracer_t tracer;

void
pmu_tracer_register(pmu_tracer_t callback)
{
	tracer = callback;
}

void
pmu_call_trace(struct pmu_region_lcore *self, const struct pmu_traced_call *call)
{
	if (tracer != NULL)
		tracer(self->lcore, call);
}

static void
trace(struct pmu_region_lcore *self, unsigned int id, const struct pmu_call *call,
      const struct pmu_call_detail *detail)
{
	bool unread = pmu_layout_lacks(&self->layout, call->valid | detail->skipped);
	uint64_t inner = detail->inner != NULL ? detail->inner[0] : 0;
	struct pmu_traced_call traced = {
		.id = id,
		.flags = (call->idle ? PMU_CALL_IDLE : 0) |
			 (call->preempted ? PMU_CALL_PREEMPTED : 0) |
			 (unread ? PMU_CALL_UNREAD : 0) |
			 (detail->skipped & ~self->layout.turn_mask ? PMU_CALL_SPARSE : 0) |
			 (pmu_state_is_watched(self) ? 0 : PMU_CALL_UNWATCHED),
		.self_ticks = call->values[0] - RTE_MIN(inner, call->values[0]),
		.call = pmu_call_by_column(&self->layout, call),
	};

	pmu_call_trace(self, &traced);
}

void
pmu_call_finish(struct pmu_region_lcore *self, int id, struct pmu_call *call,
		const struct pmu_call_detail *detail)
{
	struct pmu_acc *acc = pmu_state_acc(self, id);

	if (acc == NULL)
		return;
	/* An idle lap is the whole turn of a loop, with any sleep in it. An idle call is the poll.
	 */
	if (call->values[0] >= pmu_stall_ticks() && id != PMU_CALIBRATION)
		pmu_stall_note(self, id, call, 0, call->idle && detail->spans != NULL);
	pmu_acc_add(acc, call, detail);
	if (pmu_region_is_traced() && id != PMU_CALIBRATION)
		trace(self, id, call, detail);
}

static void
frame_start(const struct pmu_region_lcore *self, struct pmu_frame *frame, uint64_t tag,
	    const struct pmu_reading *now)
{
	frame->tag = tag | PMU_TAG_COMPLETE | PMU_TAG_NESTED;
	frame->start = *now;
	memset(frame->inner, 0, self->layout.width * sizeof(frame->inner[0]));
	frame->inner_unknown = 0;
}

/* Move the start of a call that has just begun to now, so that the slow path is not in its cost. */
static void
frame_restart(const struct pmu_region_lcore *self, struct pmu_frame *frame)
{
	bool stays_complete = frame->start.valid != pmu_layout_fast_mask(&self->layout);
	uint64_t stall = frame->start.values[0] + pmu_stall_ticks();
	struct pmu_reading now;

	/*
	 * A stall since the first reading would be in no call and no gap, so leave it in this call.
	 */
	if (!pmu_fast_read(self, now.values) || now.values[0] >= stall)
		return;
	if (stays_complete)
		pmu_reading_complete(self, &now);
	else
		frame->tag &= PMU_TAG_ID;
	for (unsigned int l = 0; l <= self->layout.nb_direct; l++)
		frame->start.values[l] = now.values[l];
}

static bool
frame_has_syscall(const struct pmu_region_lcore *self, const struct pmu_frame *frame)
{
	return (frame->tag & PMU_TAG_COMPLETE) && pmu_reading_has_syscall(self, &frame->start);
}

static void
end_gap(struct pmu_region_lcore *self, const struct pmu_reading *now)
{
	struct pmu_frame *gap = self->frames;
	struct pmu_call call = { .after = gap->tag & PMU_TAG_ID };

	pmu_frame_complete(self, gap);
	if (gap->start.valid == 0 || call.after == PMU_CALIBRATION)
		return;
	pmu_call_between(self, &gap->start, now, &call);
	if (call.values[0] >= pmu_stall_ticks())
		pmu_stall_note(self, call.after, &call, PMU_STALL_GAP,
			       gap->start.values[0] == self->idle_end);
	if (call.preempted || call.values[0] > pmu_acc_bank(self->gaps)->slow_limit)
		pmu_acc_add(self->gaps, &call, &(struct pmu_call_detail){ 0 });
}

void
pmu_slow_begin(struct pmu_region_lcore *self, int id)
{
	struct pmu_acc *acc = pmu_state_acc(self, id);
	struct pmu_frame *outer = self->top;
	struct pmu_reading now;
	bool picked;

	if (acc == NULL)
		return;
	if (outer == &self->frames[RTE_PMU_REGION_MAX_DEPTH]) {
		/* Its end must come this way too, and not be taken for that of the open call. */
		pmu_frame_complete(self, outer);
		self->excess++;
		pmu_stats_mistake(pmu_stats_of(self), PMU_TOO_DEEP);
		return;
	}
	picked = pmu_state_pick(self, &acc->picker,
				id == PMU_CALIBRATION ? 1 : pmu_region_sparse(id));
	/* A call that was picked from among many needs the nested ones for its self cost. */
	if (outer != self->frames && frame_has_syscall(self, outer) &&
	    pmu_region_sparse((int)(outer->tag & PMU_TAG_ID)) > 1)
		picked = true;
	pmu_reading_take(self, picked ? PMU_SYSCALL_FIRST : PMU_SYSCALL_SKIP, &now);
	if (outer == self->frames)
		end_gap(self, &now);
	self->top++;
	self->top->acc = acc;
	frame_start(self, self->top, (unsigned int)id, &now);
	pmu_state_allow_fast(self);
	frame_restart(self, self->top);
}

/* The frame that an end is for. Regions that were left open inside it are dropped. */
static struct pmu_frame *
find_frame(struct pmu_region_lcore *self, int id)
{
	struct pmu_frame *frame = self->top;

	if (!self->calibrating && (id < 0 || (unsigned int)id >= pmu_nb_regions())) {
		pmu_stats_mistake(pmu_stats_of(self), PMU_BAD_ID);
		return NULL;
	}
	if (self->excess > 0) {
		self->excess--;
		return NULL;
	}
	while (frame != self->frames && (frame->tag & PMU_TAG_ID) != (unsigned int)id)
		frame--;
	if (frame == self->frames) {
		/* An event that is added in mid-calibration drops the rest of its begins. */
		if (!self->calibrating)
			pmu_stats_mistake(pmu_stats_of(self), PMU_UNMATCHED);
		return NULL;
	}
	for (; self->top != frame; self->top--)
		pmu_stats_mistake(pmu_stats_of(self), PMU_UNMATCHED);
	return frame;
}

void
pmu_slow_end(struct pmu_region_lcore *self, int id, unsigned int items)
{
	struct pmu_call call = { .items = items, .idle = items == 0 };
	struct pmu_frame *frame = find_frame(self, id), *outer;
	struct pmu_reading now;

	if (frame == NULL) {
		self->early_for = NULL;
		return;
	}
	pmu_reading_take(self, frame_has_syscall(self, frame) ? PMU_SYSCALL_LAST : PMU_SYSCALL_SKIP,
			 &now);
	/* The fast path's reading is nearer to the call's end. A new context has withdrawn it. */
	if (self->early_for == frame) {
		pmu_reading_complete(self, &self->early);
		memcpy(now.values, self->early.values,
		       (1 + self->layout.nb_direct) * sizeof(now.values[0]));
	}
	self->early_for = NULL;
	pmu_frame_complete(self, frame);
	pmu_call_between(self, &frame->start, &now, &call);
	self->idle_end = call.idle ? call.end : 0;
	pmu_call_finish(self, id, &call,
			&(struct pmu_call_detail){ .skipped = frame->start.skipped,
						   .inner = frame->inner,
						   .inner_unknown = frame->inner_unknown });

	outer = self->top = frame - 1;
	if (outer->tag & PMU_TAG_GAP) {
		frame_start(self, outer, (unsigned int)id | PMU_TAG_GAP, &now);
	} else {
		pmu_frame_complete(self, outer);
		for (unsigned int l = 0; l < self->layout.width; l++)
			outer->inner[l] += call.values[l];
		outer->inner_unknown |= ~call.valid;
	}
	pmu_state_allow_fast(self);
}
