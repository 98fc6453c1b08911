/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The slow path's readings, and the context that it keeps for the fast path's. */

#include <string.h>

#include <rte_cycles.h>

#include "region/slow.h"

#define READ_TRIES 4

static uint64_t
count_of(const struct __rte_pmu_slot *slot, uint64_t raw)
{
	uint32_t shift = (uint32_t)slot->tag;

	return slot->offset + (uint64_t)((int64_t)(raw << shift) >> shift);
}

void
pmu_reading_complete(const struct pmu_region_lcore *self, struct pmu_reading *reading)
{
	const struct pmu_context *context = &self->context;

	for (unsigned int l = 1; l <= self->layout.nb_direct; l++)
		reading->values[l] = count_of(&context->slots[l - 1], reading->values[l]);
	PMU_FOREACH(l, self->layout.page_mask)
		reading->values[l] = context->page_values[l];
	reading->valid = pmu_layout_fast_mask(&self->layout);
	reading->skipped = self->layout.syscall_mask;
	reading->breaks = context->breaks;
	reading->switches = context->switches;
}

bool
pmu_reading_lighten(const struct pmu_region_lcore *self, struct pmu_reading *reading)
{
	uint64_t raw[PMU_COLUMNS];

	if (reading->valid != pmu_layout_fast_mask(&self->layout) || !pmu_fast_read(self, raw))
		return false;
	/*
	 * A count does not tell the bits above a register's width, so go back from a fresh value.
	 */
	for (unsigned int l = 1; l <= self->layout.nb_direct; l++)
		reading->values[l] += raw[l] - count_of(&self->context.slots[l - 1], raw[l]);
	return true;
}

void
pmu_frame_complete(const struct pmu_region_lcore *self, struct pmu_frame *frame)
{
	unsigned int known = frame->tag & PMU_TAG_NESTED ? 1 + self->layout.nb_direct : 0;

	if (frame->tag & PMU_TAG_COMPLETE)
		return;
	pmu_reading_complete(self, &frame->start);
	for (unsigned int l = known; l < self->layout.width; l++)
		frame->inner[l] = 0;
	frame->inner_unknown = 0;
	frame->tag |= PMU_TAG_COMPLETE | PMU_TAG_NESTED;
}

void
pmu_cursor_complete(const struct pmu_region_lcore *self, struct pmu_cursor *cursor)
{
	uint64_t position = pmu_cursor_position(cursor);
	unsigned int nb_splits = PMU_NB_SPLITS(position);

	for (unsigned int i = PMU_NB_COMPLETE(position); i <= nb_splits; i++)
		pmu_reading_complete(self, &cursor->marks[i].at);
	pmu_cursor_move(cursor, PMU_POSITION(nb_splits, 1 + nb_splits));
}

/* Complete every reading, and keep the fast path out until the next one is taken. */
static void
context_drop(struct pmu_region_lcore *self)
{
	for (struct pmu_frame *frame = self->frames; frame <= self->top; frame++)
		pmu_frame_complete(self, frame);
	for (unsigned int handle = 0; handle < RTE_PMU_LAP_MAX; handle++)
		if (self->cursors[handle] != NULL)
			pmu_cursor_complete(self, self->cursors[handle]);
	self->early_for = NULL;
	self->has_context = false;
}

/* Move pinned values, and two masks of them, from the lanes of one layout to those of another. */
static void
move_lanes(const struct pmu_layout *from, const struct pmu_layout *to, uint64_t *values,
	   uint32_t *first_mask, uint32_t *second_mask)
{
	uint32_t first = *first_mask, second = *second_mask;
	uint64_t old[PMU_COLUMNS];

	memcpy(old, values, sizeof(old));
	*first_mask &= PMU_BIT(0);
	*second_mask &= PMU_BIT(0);
	for (unsigned int l = 1; l < to->width; l++) {
		values[l] = 0;
		for (unsigned int was = 1; was < from->width; was++) {
			if (from->column[was] != to->column[l] || (from->turn_mask & PMU_BIT(was)))
				continue;
			values[l] = old[was];
			*first_mask |= (first >> was & 1) << l;
			*second_mask |= (second >> was & 1) << l;
		}
	}
}

void
pmu_layout_change(struct pmu_region_lcore *self, const struct pmu_layout *layout)
{
	const struct pmu_layout *old = &self->layout;

	context_drop(self);
	for (struct pmu_frame *frame = self->frames; frame <= self->top; frame++) {
		move_lanes(old, layout, frame->start.values, &frame->start.valid,
			   &frame->start.skipped);
		move_lanes(old, layout, frame->inner, &frame->inner_unknown, &(uint32_t){ 0 });
	}
	for (unsigned int handle = 0; handle < RTE_PMU_LAP_MAX; handle++) {
		struct pmu_cursor *cursor = self->cursors[handle];

		for (unsigned int i = 0; cursor != NULL && i <= PMU_NB_SPLITS(cursor->position);
		     i++) {
			struct pmu_reading *at = &cursor->marks[i].at;

			move_lanes(old, layout, at->values, &at->valid, &at->skipped);
		}
	}
	self->feed_columns &= ~(old->turn.places | layout->turn.places);
	self->nb_layouts++;
	/* With its padding, since layouts are compared as bytes. */
	memcpy(&self->layout, layout, sizeof(*layout));
	memcpy(self->event_slots, pmu_no_lcore.slots, sizeof(self->event_slots));
	/* Enabling events has moved the page too, and that was no loss of the CPU. */
	self->context.switch_seq.value = *self->context.switch_seq.lock;
}

static uint32_t
events_of(const struct pmu_layout *layout, uint32_t lanes)
{
	uint32_t events = 0;

	PMU_FOREACH(l, lanes)
		events |= PMU_BIT(PMU_EVENT_OF(layout->column[l]));
	return events;
}

/* False if the pinned group fails. A set that fails leaves only its own lanes unread. */
static bool
read_lanes(struct pmu_region_lcore *self, uint32_t lanes, struct pmu_reading *reading)
{
	const struct pmu_layout *layout = &self->layout;
	uint32_t pinned = lanes & ~layout->turn_mask;
	uint64_t values[PMU_MAX_EVENTS];

	if (pinned != 0 && pmu_group_read(&self->lcore->group, events_of(layout, pinned), values,
					  self->event_slots) < 0)
		return false;
	if (lanes != pinned &&
	    !pmu_rota_read(&self->lcore->rota, events_of(layout, lanes & ~pinned), values,
			   self->event_slots))
		lanes = pinned;
	PMU_FOREACH(l, lanes)
		reading->values[l] = values[PMU_EVENT_OF(layout->column[l])];
	reading->valid |= lanes;
	return true;
}

/* All without losing the CPU, so that a call's time, its switches and its mark agree. */
static bool
read_without_syscall(struct pmu_region_lcore *self, struct pmu_reading *reading, uint32_t *seq)
{
	uint32_t lanes = pmu_layout_fast_mask(&self->layout) & ~PMU_BIT(0);
	bool good = true;

	/* A read that has come to need a system call loses the CPU each time under a debugger. */
	for (unsigned int tries = 0; tries < READ_TRIES; tries++) {
		uint32_t before = *self->context.switch_seq.lock;

		/* Whatever the setting is, as they are little beside the rest of this path. */
		__rte_pmu_fence_before();
		good &= read_lanes(self, lanes, reading);
		reading->values[0] = rte_get_tsc_cycles();
		__rte_pmu_fence_after();
		*seq = *self->context.switch_seq.lock;
		if (*seq == before)
			break;
	}
	return good;
}

static const struct __rte_pmu_slot *
slot_of_lane(const struct pmu_region_lcore *self, unsigned int l)
{
	return &self->event_slots[PMU_EVENT_OF(self->layout.column[l])];
}

static bool
is_same_context(const struct pmu_region_lcore *self, const struct pmu_reading *now, uint32_t seq)
{
	const struct pmu_context *context = &self->context;
	bool same = self->has_context && seq == context->switch_seq.value &&
		    now->breaks == context->breaks;

	for (unsigned int l = 1; l <= self->layout.nb_direct; l++)
		same &= slot_of_lane(self, l)->tag == context->slots[l - 1].tag;
	PMU_FOREACH(l, self->layout.page_mask)
		same &= now->values[l] == context->page_values[l];
	return same;
}

static void
context_renew(struct pmu_region_lcore *self, const struct pmu_reading *now, uint32_t seq, bool good)
{
	struct pmu_context *context = &self->context;
	bool all_hold = true;

	context_drop(self);
	if (seq != context->switch_seq.value)
		pmu_stats_locate(pmu_stats_of(self), false);
	context->switches += seq != context->switch_seq.value;
	context->switch_seq.value = seq;
	context->breaks = now->breaks;
	PMU_FOREACH(l, self->layout.page_mask)
		context->page_values[l] = now->values[l];
	for (unsigned int l = 1; l <= self->layout.nb_direct; l++) {
		const struct __rte_pmu_slot *slot = slot_of_lane(self, l);

		context->slots[l - 1] = *slot;
		context->registers[l - 1] =
			(struct pmu_register){ { slot->lock, slot->tag >> 32 }, slot->pmc };
		all_hold &= __rte_pmu_slot_holds(slot, slot->tag);
	}
	/*
	 * The fast path trusts every register while the first slot holds, and takes that to mean
	 * that the lcore has kept its CPU since this reading.
	 */
	self->has_context = good && all_hold && *self->context.switch_seq.lock == seq;
}

void
pmu_reading_take(struct pmu_region_lcore *self, enum pmu_syscall syscall, struct pmu_reading *now)
{
	const struct pmu_layout *layout = &self->layout;
	bool good = true;
	uint32_t seq;

	memset(now->values, 0, layout->width * sizeof(now->values[0]));
	now->valid = PMU_BIT(0);
	now->skipped = syscall == PMU_SYSCALL_SKIP ? layout->syscall_mask : 0;
	if (syscall == PMU_SYSCALL_FIRST)
		good = read_lanes(self, layout->syscall_mask, now);
	good &= read_without_syscall(self, now, &seq);
	if (syscall == PMU_SYSCALL_LAST)
		good &= read_lanes(self, layout->syscall_mask, now);
	if (!good)
		now->valid = PMU_BIT(0);
	if (unlikely(self->lcore->rota.is_spoilt)) {
		now->valid &= ~layout->turn_mask;
		good = false;
	}
	now->breaks = self->lcore->group.breaks;
	if (!good || !is_same_context(self, now, seq))
		context_renew(self, now, seq, good);
	now->switches = self->context.switches;
}

void
pmu_call_between(const struct pmu_region_lcore *self, const struct pmu_reading *start,
		 const struct pmu_reading *end, struct pmu_call *call)
{
	call->end = end->values[0];
	call->preempted = start->switches != end->switches;
	call->valid = start->breaks == end->breaks ? start->valid & end->valid : PMU_BIT(0);
	for (unsigned int l = 0; l < self->layout.width; l++)
		call->values[l] = call->valid & PMU_BIT(l) ? end->values[l] - start->values[l] : 0;
	/* The clocks of two CPUs may be a little apart. */
	if ((int64_t)call->values[0] < 0)
		call->values[0] = 0;
}
