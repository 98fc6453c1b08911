/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <string.h>

#include <rte_common.h>

#include "observe/timeline.h"

/*
 * The way into the kernel and back lies outside the two records of a fault, a call or an interrupt,
 * so each is given up to so much of the time before it. Most of that is the hardware's, and the
 * figures are those of a virtual machine with the usual mitigations.
 */
static const unsigned int unrecorded_ns[SUSPECTS] = {
	[PMU_CAUSE_PAGE_FAULTS] = 1500,
	[PMU_CAUSE_INTERRUPTS] = 3000,
	[PMU_CAUSE_KERNEL] = 500,
};

/* Where the timer's interrupts are not recorded, so long without a record is a silence. */
#define SILENCE_NS 2000000

static struct span *
last_span(struct timeline *timeline)
{
	return timeline->nb_spans > 0 ? timeline_span(timeline, timeline->nb_spans - 1) : NULL;
}

static uint64_t
last_end(struct timeline *timeline)
{
	return timeline->nb_spans > 0 ? last_span(timeline)->end : timeline->began;
}

static bool
continues(const struct span *last, const struct span *next)
{
	return last != NULL && last->end == next->start && last->cause == next->cause &&
	       last->culprit == next->culprit && last->ip == next->ip && !last->is_taken &&
	       !(last->is_off || next->is_off || last->is_silent || next->is_silent);
}

static void
append(struct timeline *timeline, struct span span, uint64_t start, uint64_t end)
{
	struct span *last = last_span(timeline);

	span.start = start;
	span.end = end;
	span.cpu = span.is_off ? span.cpu : timeline->cpu;
	if (continues(last, &span)) {
		last->end = end;
		last->count += span.count;
		return;
	}
	if (timeline->nb_spans >= TIMELINE_SPANS)
		timeline->began = timeline_span(timeline, timeline->nb_spans)->end;
	*timeline_span(timeline, timeline->nb_spans++) = span;
}

/* Give the time since the latest record to what the thread was doing. Returns the record's time. */
static uint64_t
advance(struct timeline *timeline, uint64_t tsc)
{
	uint64_t from = timeline->latest, tick = timeline->tick;
	uint64_t silence =
		tick != 0 ? tick + tick / 4 : (uint64_t)(SILENCE_NS * timeline->ticks_per_ns);
	struct span *now = timeline_now(timeline);

	/* A record can be overtaken by that of an interrupt, and clocks are compared afresh. */
	tsc = RTE_MAX(tsc, from);
	if (now != NULL) {
		now->is_silent = !now->is_off && tsc - from > silence;
		append(timeline, *now, now->count > 0 ? RTE_MIN(now->start, from) : from, tsc);
		now->count = 0;
		timeline->depth -= now->cause == SUSPECT_UNSEEN;
	} else if (tick != 0 && tsc - from > silence) {
		/* User code cannot hold up the timer, so by then the CPU was not being run. */
		append(timeline, (struct span){ .cause = PMU_CAUSE_HOST, .count = 1 }, from + tick,
		       tsc);
	}
	timeline->latest = tsc;
	return tsc;
}

uint64_t
timeline_find(struct timeline *timeline, uint64_t tsc)
{
	uint64_t low = timeline_oldest(timeline), high = timeline->nb_spans;

	while (low < high) {
		uint64_t middle = low + (high - low) / 2;

		if (timeline_span(timeline, middle)->end > tsc)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

const struct span *
timeline_beneath(struct timeline *timeline, uint64_t tsc)
{
	uint64_t number = timeline_find(timeline, tsc);
	const struct span *span = timeline_span(timeline, number);

	if (number == timeline->nb_spans)
		return timeline->depth > 0 ? timeline->open : NULL;
	if (span->start > tsc)
		return NULL;
	if (span->cause != PMU_CAUSE_INTERRUPTS)
		return span;
	/* That is the timer's own interrupt. */
	return number > timeline_oldest(timeline) &&
			       timeline_span(timeline, number - 1)->end == span->start ?
		       timeline_span(timeline, number - 1) :
		       NULL;
}

void
timeline_forget(struct timeline *timeline, enum pmu_cause cause)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < timeline->depth; i++)
		if (timeline->open[i].cause != cause || timeline->open[i].is_off)
			timeline->open[kept++] = timeline->open[i];
	timeline->depth = kept;
}

void
timeline_in_user_mode(struct timeline *timeline, uint64_t tsc)
{
	const struct span *fault = &timeline->open[0];

	if (timeline->depth == 0 || fault->cause != PMU_CAUSE_PAGE_FAULTS || fault->start > tsc)
		return;
	for (uint64_t i = timeline_find(timeline, fault->start); i < timeline->nb_spans; i++) {
		struct span *span = timeline_span(timeline, i);

		if (span->cause != PMU_CAUSE_PAGE_FAULTS)
			continue;
		if (span->start < fault->start) {
			span->end = fault->start;
		} else if (span->is_off) {
			span->cause = SUSPECT_ASLEEP;
		} else {
			span->start = span->end;
			span->is_taken = true;
		}
	}
	if (timeline_is_off(timeline) && timeline_now(timeline)->cause == PMU_CAUSE_PAGE_FAULTS)
		timeline_now(timeline)->cause = SUSPECT_ASLEEP;
	timeline_forget(timeline, PMU_CAUSE_PAGE_FAULTS);
}

/* Any record but that of leaving the CPU shows that the thread has it. */
static uint64_t
advance_on_cpu(struct timeline *timeline, uint64_t tsc)
{
	bool was_off = timeline_is_off(timeline);

	tsc = advance(timeline, tsc);
	timeline->depth -= was_off;
	return tsc;
}

void
timeline_switch_in(struct timeline *timeline, uint64_t tsc)
{
	advance_on_cpu(timeline, tsc);
}

void
timeline_enter(struct timeline *timeline, uint64_t tsc, const struct span *what)
{
	uint64_t lead = what->is_off ? 0 : unrecorded_ns[what->cause] * timeline->ticks_per_ns;

	if (!what->is_off && what->cause != PMU_CAUSE_INTERRUPTS) {
		/* Calls and faults are recorded only as they come from user mode. */
		timeline_in_user_mode(timeline, tsc);
		timeline_forget(timeline, PMU_CAUSE_KERNEL);
	}
	if (what->is_off || what->cause != PMU_CAUSE_INTERRUPTS)
		timeline_forget(timeline, PMU_CAUSE_INTERRUPTS);
	tsc = advance_on_cpu(timeline, tsc);
	if (timeline->depth == TIMELINE_DEPTH)
		timeline->depth--;
	timeline->open[timeline->depth++] =
		(struct span){ .start = tsc - RTE_MIN(lead, tsc - last_end(timeline)),
			       .culprit = what->culprit,
			       .ip = what->ip,
			       .count = 1,
			       .cpu = timeline->cpu,
			       .cause = what->cause,
			       .is_off = what->is_off };
}

void
timeline_leave(struct timeline *timeline, uint64_t tsc, enum pmu_cause cause)
{
	const struct span *now;
	bool is_whole;

	if (cause != PMU_CAUSE_INTERRUPTS)
		timeline_forget(timeline, PMU_CAUSE_INTERRUPTS);
	is_whole = timeline->depth > 0 && timeline_now(timeline)->count > 0;
	tsc = advance_on_cpu(timeline, tsc);
	now = timeline_now(timeline);
	if (now == NULL || now->cause != cause)
		return;
	timeline->depth--;
	if (cause == PMU_CAUSE_PAGE_FAULTS && is_whole) {
		/* One long fault must not make the many that follow seem long. */
		uint64_t mean = timeline->fault_ticks, ticks = tsc - now->start;

		timeline->fault_ticks =
			mean == 0 ? ticks : (7 * mean + RTE_MIN(ticks, 2 * mean)) / 8;
	}
}

void
timeline_insert(struct timeline *timeline, uint64_t tsc, uint64_t ticks, const struct span *what)
{
	uint64_t start;

	tsc = RTE_MAX(tsc, timeline->latest);
	start = tsc - RTE_MIN(ticks, tsc - timeline->latest);
	advance_on_cpu(timeline, start);
	append(timeline, *what, start, tsc);
	timeline->latest = tsc;
}

void
timeline_lose(struct timeline *timeline)
{
	timeline->open[0] = (struct span){ .start = timeline->latest, .cause = SUSPECT_UNSEEN };
	timeline->depth = 1;
}
