/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Dividing a thread's time among causes. What nothing vouches for is left unknown. */

#include <math.h>
#include <sched.h>

#include "observe/watched.h"

/* A CPU with no tick may count stolen time a second late. */
#define ROUNDS_TO_COUNT_STEAL 8

/* A sample holds its thread up for so long, even if the stall was over as it was taken. */
#define SAMPLE_NS 50000

struct division {
	struct watch *watch;
	struct watched *watched;
	struct tally *tally;
	struct stretch whole;
	uint64_t next_glimpse;
};

static void
give(struct division *division, struct share share, struct stretch piece)
{
	share.ticks = share.longest = piece.end - RTE_MIN(piece.start, piece.end);
	share.longest_start = piece.start;
	shares_add(&division->tally->shares, &share);
}

static bool
is_real_time(pid_t tid)
{
	int policy = sched_getscheduler(tid) & ~SCHED_RESET_ON_FORK;

	return policy == SCHED_FIFO || policy == SCHED_RR;
}

/* It wanted its CPU. If no task had that either, it was not preempted. */
static void
divide_wait(struct division *division, unsigned int cpu, struct stretch piece)
{
	for (uint64_t at = piece.start, end; at < piece.end; at = end) {
		struct turn turn = turns_at(division->watch->turns[cpu], at);
		struct share share = { PMU_CAUSE_PREEMPTED, turn.name, turn.pid, .count = 1 };

		end = RTE_MIN(turn.end, piece.end);
		if (turn.is_idle && end - at >= division->watch->stall_ticks &&
		    is_real_time(division->watched->thread.tid))
			share = (struct share){ PMU_CAUSE_THROTTLED, "sched_rt_runtime_us",
						.count = 1 };
		/* Its own switches are recorded a moment apart in the two rings. */
		else if (turn.is_idle || turn.tid == division->watched->thread.tid)
			share = (struct share){ PMU_CAUSE_UNKNOWN };
		give(division, share, (struct stretch){ at, end });
	}
}

static struct stretch
clip(struct stretch piece, struct stretch whole)
{
	return (struct stretch){ RTE_MAX(piece.start, whole.start), RTE_MIN(piece.end, whole.end) };
}

static void
divide_off(struct division *division, const struct span *span)
{
	uint64_t woken = span->end - span->waited, freed = woken + span->throttled;
	struct share own = { span->cause, span->culprit, .ip = span->ip,
			     .count = span->cause != PMU_CAUSE_PAGE_FAULTS };
	struct share held = { span->cgroup != NULL ? PMU_CAUSE_THROTTLED : PMU_CAUSE_UNKNOWN,
			      span->cgroup, .count = 1 };

	give(division, own, clip((struct stretch){ span->start, woken }, division->whole));
	give(division, held, clip((struct stretch){ woken, freed }, division->whole));
	divide_wait(division, span->cpu,
		    clip((struct stretch){ freed, span->end }, division->whole));
}

static uint64_t
oldest_glimpse(const struct watched *watched)
{
	return watched->nb_glimpses > KEPT_GLIMPSES ? watched->nb_glimpses - KEPT_GLIMPSES : 0;
}

/* How much of a stretch the watcher missed, or spent waiting for the thread's CPU to answer. */
static uint64_t
time_in_doubt(const struct division *division, struct stretch piece, bool counts_pokes)
{
	const struct watched *watched = division->watched;
	uint64_t ticks = 0;

	for (unsigned int i = 0; i < KEPT_ABSENCES; i++)
		ticks += overlap_of(piece, division->watch->absences[i]);
	for (uint64_t i = oldest_glimpse(watched); counts_pokes && i < watched->nb_glimpses; i++) {
		const struct glimpse *glimpse = &watched->glimpses[i % KEPT_GLIMPSES];

		if (glimpse->cause == SUSPECT_SILENT)
			ticks += overlap_of(piece,
					    (struct stretch){ glimpse->from, glimpse->until });
	}
	return ticks;
}

/* A pause of the machine makes whatever it falls in look long. */
static void
divide_on(struct division *division, const struct span *span)
{
	struct stretch piece = clip((struct stretch){ span->start, span->end }, division->whole);
	struct share share = { span->cause, span->culprit, .ip = span->ip, .count = span->count };
	bool is_interrupt = span->cause == PMU_CAUSE_INTERRUPTS;
	uint64_t ticks = piece.end - piece.start;

	if (span->count > 1)
		share.count = llround(span->count * (double)ticks / (span->end - span->start));
	if (span->is_silent && ((!is_interrupt && division->watched->probes.timeline.tick != 0) ||
				2 * time_in_doubt(division, piece, !is_interrupt) > ticks))
		share = (struct share){ SUSPECT_SILENT };
	else if (span->is_silent && is_interrupt)
		division->tally->unconfirmed += ticks;
	give(division, share, piece);
}

/*
 * A sample that is nearly the stall's last moment may be of the code that came after its cause. One
 * that was asked for before the stall had grown old enough was meant for an earlier one. It fell on
 * healthy code, and may itself be all of this stall.
 */
static bool
vouches(const struct division *division, const struct glimpse *glimpse)
{
	uint64_t half = division->watch->stall_ticks / 2;
	uint64_t margin = glimpse->cause == PMU_CAUSE_CODE ?
				  RTE_MAX(half, watch_ticks(division->watch, SAMPLE_NS)) :
				  0;
	struct stretch stall = division->tally->covers;

	if (glimpse->poked != 0 && glimpse->poked < stall.start + half)
		return false;
	return glimpse->tsc >= stall.start && glimpse->tsc + margin <= stall.end;
}

/* Time that no record accounts for goes to what the looks found. */
static void
divide_rest(struct division *division, struct stretch piece, unsigned int otherwise)
{
	const struct watched *watched = division->watched;

	for (; piece.start < piece.end && division->next_glimpse < watched->nb_glimpses;
	     division->next_glimpse++) {
		const struct glimpse *glimpse =
			&watched->glimpses[division->next_glimpse % KEPT_GLIMPSES];
		struct stretch seen =
			clip((struct stretch){ glimpse->from, glimpse->until }, piece);
		struct share share = { glimpse->cause, glimpse->culprit };

		if (glimpse->until <= piece.start || !vouches(division, glimpse))
			continue;
		if (glimpse->from >= piece.end)
			break;
		give(division, (struct share){ otherwise },
		     (struct stretch){ piece.start, seen.start });
		give(division, share, seen);
		piece.start = seen.end;
		if (glimpse->until > piece.end)
			break;
	}
	give(division, (struct share){ otherwise }, piece);
}

static void
divide_span(struct division *division, const struct span *span)
{
	struct stretch piece = clip((struct stretch){ span->start, span->end }, division->whole);

	if (piece.start >= piece.end)
		return;
	if (span->is_off) {
		division->tally->off_cpu += piece.end - piece.start;
		divide_off(division, span);
	} else if (span->cause == SUSPECT_UNSEEN) {
		divide_rest(division, piece, SUSPECT_UNSEEN);
	} else {
		divide_on(division, span);
	}
}

void
tally_add(struct watch *watch, struct watched *watched, struct tally *tally, struct stretch stretch)
{
	struct division division = { watch, watched, tally, stretch, oldest_glimpse(watched) };
	struct timeline *timeline = &watched->probes.timeline;
	uint64_t at = RTE_MIN(RTE_MAX(stretch.start, timeline->began), stretch.end);
	struct span last;

	if (stretch.start >= stretch.end)
		return;
	if (tally->has_ended)
		timeline_in_user_mode(timeline, tally->covers.end);
	divide_rest(&division, (struct stretch){ stretch.start, at }, SUSPECT_UNSEEN);
	for (uint64_t i = timeline_find(timeline, at); i < timeline->nb_spans; i++) {
		struct span *span = timeline_span(timeline, i);

		if (span->start >= stretch.end)
			break;
		divide_rest(&division, (struct stretch){ at, span->start }, PMU_CAUSE_UNKNOWN);
		divide_span(&division, span);
		span->is_taken = true;
		at = RTE_MAX(at, span->end);
	}
	if (at < stretch.end && timeline->depth > 0 && timeline->latest < stretch.end) {
		last = *timeline_now(timeline);
		last.start = RTE_MAX(at, timeline->latest);
		last.end = stretch.end;
		last.waited = last.cause == PMU_CAUSE_PREEMPTED ? last.end - last.start : 0;
		divide_rest(&division, (struct stretch){ at, last.start }, PMU_CAUSE_UNKNOWN);
		divide_span(&division, &last);
		at = stretch.end;
	}
	divide_rest(&division, (struct stretch){ at, stretch.end }, PMU_CAUSE_UNKNOWN);
}

void
tally_noise(struct watch *watch, struct watched *watched, uint64_t until_span)
{
	struct timeline *timeline = &watched->probes.timeline;
	struct tally tally;
	struct division division = { watch, watched, &tally, { 0, UINT64_MAX }, UINT64_MAX };

	tally.shares.count = tally.off_cpu = tally.unconfirmed = 0;
	watched->next_noise = RTE_MAX(watched->next_noise, timeline_oldest(timeline));
	for (; watched->next_noise < until_span; watched->next_noise++) {
		struct span *span = timeline_span(timeline, watched->next_noise);

		/* One that long, in no stall, was at a time when nobody followed the thread. */
		if (!span->is_taken &&
		    (span->end - span->start < watch->stall_ticks || span->count > 1))
			divide_span(&division, span);
		span->is_taken = true;
	}
	watched->steal.lost[0] += tally.off_cpu;
	for (unsigned int i = 0; i < tally.shares.count; i++) {
		struct share *share = &tally.shares.at[i];

		/* A stop is never so short. */
		if (share->cause == SUSPECT_ASLEEP)
			share->cause = PMU_CAUSE_BLOCKED;
		if (share->cause != PMU_CAUSE_UNKNOWN && share->cause < PMU_CAUSES)
			shares_add(&watched->sums.noise, share);
	}
}

/*
 * The kernel gives only the CPU's sum. Any of that may have fallen in a stall, or while the thread
 * was off the CPU, so just what is more than those is surely noise.
 */
void
tally_steal(struct watch *watch, struct watched *watched, bool is_polling)
{
	unsigned int cpu = watched->probes.timeline.cpu;
	struct steal *steal = &watched->steal;
	uint64_t ns = watch->cpu_times[cpu].stolen_ns, ticks = 0;

	if (is_polling && steal->rounds > 0 && cpu == steal->cpu)
		ticks = watch_ticks(watch, ns - RTE_MIN(ns, steal->ns));
	for (size_t i = RTE_DIM(steal->lost); i-- > 0;) {
		uint64_t held = RTE_MIN(ticks, steal->lost[i]);

		steal->lost[i] -= held;
		ticks -= held;
	}
	shares_add(&watched->sums.noise,
		   &(struct share){ PMU_CAUSE_HOST, "stolen time", .ticks = ticks });
	steal->cpu = cpu;
	steal->ns = ns;
	steal->rounds = is_polling ? steal->rounds + 1 : 0;
	if (steal->rounds % ROUNDS_TO_COUNT_STEAL == 1) {
		steal->lost[1] = steal->lost[0];
		steal->lost[0] = 0;
	}
}
