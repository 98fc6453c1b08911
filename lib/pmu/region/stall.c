/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <sched.h>
#include <string.h>

#include <rte_cycles.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/library.h"
#include "base/text.h"
#include "compat/point_handles.h"
#include "region/slow.h"

/* To note a stall takes longer than this only if that is itself held up. */
#define LONGEST_NOTING_NS 50000

#define HABIT_SLEEPS 16

static RTE_ATOMIC(uint64_t) stall_ns = PMU_STALL_DEFAULT_NS;
static pmu_stall_tracer_t tracer;

static_assert(sizeof(struct pmu_verdict) == sizeof(uint64_t), "A verdict is stored as one word.");

void
pmu_stalls_configure(void)
{
	const char *text = pmu_setting("RTE_PMU_STALL");
	int64_t ns = PMU_STALL_DEFAULT_NS;

	if (text != NULL && !pmu_parse_stall(text, &ns)) {
		PMU_LOG(ERR, "RTE_PMU_STALL takes " PMU_STALL_RANGE ". Using 100us.");
		ns = PMU_STALL_DEFAULT_NS;
	}
	rte_atomic_store_explicit(&stall_ns, ns, rte_memory_order_relaxed);
}

uint64_t
pmu_stall_ns(void)
{
	return rte_atomic_load_explicit(&stall_ns, rte_memory_order_relaxed);
}

uint64_t
pmu_stall_ticks(void)
{
	return rte_get_tsc_hz() * pmu_stall_ns() / PMU_NS_PER_S;
}

void
pmu_stall_tracer_register(pmu_stall_tracer_t callback)
{
	tracer = callback;
}

/*
 * A region makes no system call after its first, and an application may hold it to that with
 * seccomp. So where a verdict needs one, it is made only for somebody who has asked for stalls.
 */
static bool
may_call(struct pmu_region_lcore *self)
{
	return pmu_board_is_wanted() || pmu_stall_is_traced() ||
	       pmu_stats_feed(pmu_stats_of(self)) != NULL;
}

static void
store(RTE_ATOMIC(uint64_t) * at, uint64_t value)
{
	rte_atomic_store_explicit(at, value, rte_memory_order_relaxed);
}

static uint64_t
load(const RTE_ATOMIC(uint64_t) * at)
{
	return rte_atomic_load_explicit(at, rte_memory_order_relaxed);
}

static void
count(struct pmu_stalls *stalls, const struct pmu_stall *stall)
{
	unsigned int cause = stall->verdict.cause;
	uint64_t verdict;

	memcpy(&verdict, &stall->verdict, sizeof(verdict));
	store(&stalls->counts[cause], load(&stalls->counts[cause]) + 1);
	store(&stalls->ticks[cause], load(&stalls->ticks[cause]) + stall->end - stall->start);
	store(&stalls->latest_end, stall->end);
	store(&stalls->latest_ticks, stall->end - stall->start);
	store(&stalls->latest_verdict, verdict);
}

static void
tell(struct pmu_region_lcore *self, const struct pmu_stall *stall)
{
	pmu_board_post(&self->stalls, stall);
	if (stall->flags & PMU_STALL_SLEPT)
		return;
	count(&self->stalls, stall);
	if (pmu_stall_is_traced() && tracer != NULL)
		tracer(self->lcore, stall);
}

/* The part of an outer call between two stalls inside it is a stall only if it is as long as one.
 */
static void
tell_part(struct pmu_region_lcore *self, struct pmu_call *call, struct pmu_stall stall,
	  uint64_t start, uint64_t end)
{
	struct pmu_call part = { .end = end, .values = { end - start } };

	if (end <= start || end - start < pmu_stall_ticks())
		return;
	pmu_witness_judge_part(&self->stalls.witness, &part, may_call(self));
	stall.start = start;
	stall.end = end;
	stall.off_cpu = part.off_cpu;
	stall.verdict = part.verdict;
	tell(self, &stall);
	if (end - start > call->stall.end - call->stall.start) {
		call->stall = (struct pmu_stretch){ start, end };
		call->verdict = part.verdict;
	}
}

static void
remember(struct pmu_stalls *stalls, struct pmu_stretch stretch)
{
	struct pmu_stretch *recent = stalls->recent;

	if (stalls->nb_recent == PMU_RECENT_STALLS) {
		recent[1].start = recent[0].start;
		memmove(recent, recent + 1, --stalls->nb_recent * sizeof(*recent));
	}
	recent[stalls->nb_recent++] = stretch;
}

/* One block when idle may be a lock or a write. So many, with no second between, are by design. */
static bool
is_habit(struct pmu_stalls *stalls, struct pmu_stretch sleep)
{
	if (sleep.start > stalls->woke_at + rte_get_tsc_hz())
		stalls->nb_sleeps = 0;
	stalls->woke_at = sleep.end;
	if (stalls->nb_sleeps == HABIT_SLEEPS)
		return true;
	stalls->nb_sleeps++;
	return false;
}

void
pmu_stall_note(struct pmu_region_lcore *self, unsigned int id, struct pmu_call *call,
	       uint32_t flags, bool may_sleep)
{
	struct pmu_stalls *stalls = &self->stalls;
	uint64_t start = call->end - RTE_MIN(call->values[PMU_COLUMN_TIME], call->end);
	struct pmu_stretch whole = { start, call->end };
	unsigned int first = stalls->nb_recent;
	uint64_t began = rte_get_tsc_cycles();
	int saved_errno = errno;
	struct pmu_stall stall;

	/* Or with a low threshold, to note one stall would make the next, for ever. */
	if (start <= stalls->witness.judged_end &&
	    call->end - start < pmu_stall_ticks() + stalls->noting_ticks)
		return;
	pmu_witness_judge(&stalls->witness, call, pmu_stall_ticks(), may_call(self));
	call->is_judged = true;
	call->slept |=
		may_sleep && call->verdict.cause == PMU_CAUSE_BLOCKED && is_habit(stalls, whole);
	stall = (struct pmu_stall){
		.start = start,
		.end = call->end,
		.off_cpu = RTE_MIN(call->off_cpu, call->end - start),
		.verdict = call->verdict,
		.region = id,
		.cpu = sched_getcpu(),
		.flags = flags | (call->idle || may_sleep ? PMU_STALL_IDLE : 0) |
			 (call->slept ? PMU_STALL_SLEPT : 0),
	};
	while (first > 0 && stalls->recent[first - 1].end > start)
		first--;
	if (first == stalls->nb_recent) {
		call->stall = whole;
		tell(self, &stall);
	} else {
		for (unsigned int i = first; i < stalls->nb_recent; i++) {
			tell_part(self, call, stall, start,
				  RTE_MIN(stalls->recent[i].start, call->end));
			start = stalls->recent[i].end;
		}
		tell_part(self, call, stall, start, call->end);
		whole.start = RTE_MIN(whole.start, stalls->recent[first].start);
		whole.end = RTE_MAX(whole.end, start);
		stalls->nb_recent = first;
	}
	remember(stalls, whole);
	stalls->noting_ticks = RTE_MIN(rte_get_tsc_cycles() - began,
				       rte_get_tsc_hz() * LONGEST_NOTING_NS / PMU_NS_PER_S);
	errno = saved_errno;
}

void
pmu_stall_sums(unsigned int lcore, const struct pmu_stalls *stalls, struct pmu_cause_sums *sums)
{
	double ns_per_tick = (double)PMU_NS_PER_S / (double)rte_get_tsc_hz();
	uint64_t word = load(&stalls->latest_verdict), ticks = load(&stalls->latest_ticks);
	uint64_t start = load(&stalls->latest_end) - ticks;
	struct pmu_verdict verdict;
	json_t *latest;

	if (pmu_board_take_sums(lcore, sums))
		return;
	*sums = (struct pmu_cause_sums){ .latest_ns = (uint64_t)((double)ticks * ns_per_tick) };
	for (unsigned int cause = 0; cause < PMU_CAUSES; cause++) {
		sums->stalls[cause] = load(&stalls->counts[cause]);
		sums->ns[cause] = (uint64_t)((double)load(&stalls->ticks[cause]) * ns_per_tick);
	}
	if (ticks == 0)
		return;
	sums->latest_time_ns = pmu_now_ns(CLOCK_REALTIME) -
			       (uint64_t)((double)(rte_get_tsc_cycles() - start) * ns_per_tick);
	memcpy(&verdict, &word, sizeof(verdict));
	latest = json_object();
	if (pmu_verdict_to_json(&verdict, latest) == 0)
		pmu_cause_words(latest, sums->latest);
	json_decref(latest);
}
