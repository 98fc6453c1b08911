/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* One look at a process's lcores: the order of the watcher's work. */

#include <stdlib.h>
#include <string.h>

#include <rte_cycles.h>

#include "cli.h"
#include "observe/names.h"
#include "observe/observatory.h"
#include "observe/watched.h"

/* Between two readings of the sums that a verdict may need to have from before its stall. */
#define ROUND_NS 250000000

/* A thread's records are taken at least so often. */
#define GATHER_NS 50000000

/* A stall is told of while it lasts from this age on, and then this often. */
#define HUNG_NS 500000000

/* A span becomes noise at this age, when any stall that has it would have been posted. */
#define NOISE_AGE_NS 100000000

/* An lcore that need not beat, and has not for so long, has other things to do. */
#define FOLLOWED_NS 1000000000

/* With no board, spans that are less far apart are one stall. */
#define RUN_GAP_NS 10000

#define MAX_WAITING_FINDINGS 512

/* A stall's line is about so many times as long with a stack. */
#define STACK_WEIGHT 4

static bool
has_room_for(struct watch *watch, const struct finding *finding, uint64_t now)
{
	uint64_t ticks = finding->stall.end - finding->stall.start;
	struct allowance *findings = &watch->findings[finding->cause.cause];
	uint64_t *bar = &watch->bars[finding->cause.cause];
	double left = allowance_left(findings, now);

	if (watch->nb_waiting >= MAX_WAITING_FINDINGS)
		return false;
	if (finding->is_ongoing)
		return true;
	/* The last half is kept for the longest. */
	if (left < findings->most / 2) {
		if (left < 1 || ticks <= *bar)
			return false;
		*bar = ticks + ticks / 4;
	}
	return true;
}

/* An idle lcore may sleep on purpose. One that waits for a lock or a disk is stalled all the same.
 */
static bool
is_rest(const struct share *cause)
{
	static const char *const rests[] = { "sleep", "poll",  "select", "read",
					     "recv",  "pause", "sig",	 "io_uring" };

	if (cause->cause != PMU_CAUSE_BLOCKED || cause->culprit == NULL)
		return cause->cause != PMU_CAUSE_STOPPED;
	for (size_t i = 0; i < RTE_DIM(rests); i++)
		if (strstr(cause->culprit, rests[i]) != NULL)
			return true;
	return false;
}

static void
judge(struct watch *watch, struct watched *watched, struct finding finding, uint64_t now)
{
	struct stretch stall = { finding.stall.start, finding.stall.end },
		       had = { stall.end, stall.end };
	struct tally tally;

	tally.shares.count = tally.off_cpu = tally.unconfirmed = 0;
	/* Its first moments may be of the last poll before, by either's count. */
	if (watched->ongoing_until > stall.start && watched->ongoing_until <= stall.end &&
	    watched->ongoing.covers.start + watch->stall_ticks >= stall.start) {
		tally = watched->ongoing;
		had = (struct stretch){ tally.covers.start, watched->ongoing_until };
	}
	tally.covers = stall;
	tally.has_ended = !finding.is_ongoing;
	tally_add(watch, watched, &tally, (struct stretch){ stall.start, had.start });
	tally_add(watch, watched, &tally, (struct stretch){ had.end, stall.end });
	tally.off_cpu = RTE_MIN(tally.off_cpu, stall.end - stall.start);
	watched->steal.lost[0] += finding.is_ongoing ? 0 : stall.end - stall.start;
	finding.lcore = watched->thread.lcore;
	verdict_reach(watch, watched, &tally, &finding);
	if ((finding.stall.flags & PMU_STALL_SLEPT) && is_rest(&finding.cause))
		return;
	if (!has_room_for(watch, &finding, now)) {
		struct share sum = { finding.cause.cause,
				     finding.cause.culprit,
				     .ip = finding.cause.ip,
				     .count = 1,
				     .ticks = stall.end - stall.start,
				     .longest = stall.end - stall.start };

		if (!finding.is_ongoing)
			shares_add(&watched->sums.stalls, &sum);
		return;
	}
	verdict_add_stacks(watch, watched, &finding);
	if (!finding.is_ongoing)
		watch->findings[finding.cause.cause].left -=
			finding.nb_copies > 0 ? STACK_WEIGHT : 1;
	*watch->last = memcpy(cli_need(malloc(sizeof(finding))), &finding, sizeof(finding));
	watch->last = &(*watch->last)->next;
	watch->nb_waiting++;
}

/* With no board, a stall is a run of spans. Returns when the one that is under way began. */
static uint64_t
judge_runs(struct watch *watch, struct watched *watched, uint64_t now)
{
	struct timeline *timeline = &watched->probes.timeline;
	uint64_t gap = watch_ticks(watch, RUN_GAP_NS);
	struct stretch *run = &watched->run;

	/* The last span may have grown. */
	for (uint64_t i = timeline_find(timeline, run->end);; i++) {
		const struct span *span = i < timeline->nb_spans ? timeline_span(timeline, i) :
								   timeline_now(timeline);
		bool is_open = i >= timeline->nb_spans;
		uint64_t start = span == NULL ? now : is_open ? timeline->latest : span->start;

		if (start > run->end + gap || (span != NULL && span->cause == SUSPECT_UNSEEN)) {
			if (run->end - run->start >= watch->stall_ticks)
				judge(watch, watched,
				      (struct finding){ .stall = { run->start, run->end,
								   .cpu = timeline->cpu } },
				      now);
			run->start = run->end = span != NULL ? start : run->end;
		}
		if (is_open)
			return span != NULL && span->cause == SUSPECT_UNSEEN ? now :
			       span != NULL || run->start < run->end	     ? run->start :
									       now;
		run->end = span->end;
		if (span->cause == SUSPECT_UNSEEN)
			run->start = run->end;
	}
}

/* A long stall can outlast the timeline, so its older part is added up as it goes. */
static void
follow_ongoing(struct watch *watch, struct watched *watched, uint64_t now)
{
	struct timeline *timeline = &watched->probes.timeline;
	uint64_t until =
		now - RTE_MIN(now, watch_ticks(watch, NOISE_AGE_NS) + (now - watched->beat) / 4);
	uint64_t from = watched->ongoing.covers.start == watched->beat ? watched->ongoing_until :
									 watched->beat;

	if (timeline->nb_spans > TIMELINE_SPANS / 4)
		until = RTE_MAX(
			until,
			timeline_span(timeline, timeline->nb_spans - TIMELINE_SPANS / 4)->start);
	/* What it is in the middle of is known better at its end. */
	if (timeline->depth > 0)
		until = RTE_MIN(until, timeline->latest);
	if (until <= from)
		return;
	if (from == watched->beat)
		watched->ongoing = (struct tally){ .covers.start = from };
	watched->ongoing.covers.end = now;
	tally_add(watch, watched, &watched->ongoing, (struct stretch){ from, until });
	watched->ongoing_until = until;
}

static void
tell_ongoing(struct watch *watch, struct watched *watched, uint64_t now)
{
	struct finding finding = { .is_ongoing = true,
				   .stall = { watched->beat, now,
					      .cpu = watched->probes.timeline.cpu } };
	struct cpu_times before = watched->cpu_times;

	if (watched->slot != NULL) {
		uint64_t place = rte_atomic_load_explicit(&watched->slot->heart.place,
							  rte_memory_order_relaxed);

		finding.is_in_region = !(place & PMU_PLACE_GAP);
		finding.stall.region = PMU_PLACE_REGION(place);
	}
	watched->told_ongoing = now;
	judge(watch, watched, finding, now);
	watched->cpu_times = before;
}

static void
add_noise(struct watch *watch, struct watched *watched, uint64_t before)
{
	struct timeline *timeline = &watched->probes.timeline;
	uint64_t until = RTE_MAX(watched->next_noise, timeline_oldest(timeline));

	while (until < timeline->nb_spans && (timeline_span(timeline, until)->end < before ||
					      timeline->nb_spans - until > TIMELINE_SPANS / 2))
		until++;
	if (watched->is_followed && until > watched->next_noise)
		tally_noise(watch, watched, until);
	watched->next_noise = watched->is_followed ? until : timeline->nb_spans;
}

static void
back_off(struct watch *watch, struct watched *watched, uint64_t now)
{
	uint32_t paused = probes_back_off(&watched->probes, now);

	if (watched->is_followed)
		watched->sums.storms |= paused;
	if ((paused & (1u << PROBE_CALLS)) && !watched->is_in_storm) {
		watched->is_in_storm = true;
		rte_atomic_fetch_add_explicit(&watch->observatory->nb_call_storms, 1,
					      rte_memory_order_relaxed);
	}
}

void
look_end_storm(struct watch *watch, struct watched *watched)
{
	if (watched->is_in_storm)
		rte_atomic_fetch_sub_explicit(&watch->observatory->nb_call_storms, 1,
					      rte_memory_order_relaxed);
	watched->is_in_storm = false;
}

static void
gather(struct watch *watch, struct watched *watched, uint64_t now)
{
	struct pmu_ring_record record;
	struct traced traced;

	/* The signal that stops all of a process's threads is most often taken by the first. */
	while (watch->leader_signals.page != NULL && pmu_ring_next(&watch->leader_signals, &record))
		if (tracepoints_read(watch->kit.points, &record, &traced) &&
		    name_of_stop(traced.number) != NULL)
			watch->kit.stop =
				(struct stop_signal){ record.tsc, name_of_stop(traced.number) };
	evidence_gather(watch, watched, now);
}

static void
drain_turns(struct watch *watch, uint64_t now, bool is_needed)
{
	for (unsigned int i = 0; i < watch->nb_turn_cpus; i++)
		turns_drain(watch->turns[watch->turn_cpus[i]], now, is_needed);
}

/* The stalls are taken before the records, so that all the records of each are there. */
void
look_at(struct watch *watch, struct watched *watched, bool is_last)
{
	struct pmu_stall stalls[PMU_BOARD_STALLS];
	uint64_t now = rte_rdtsc(), age;
	bool must_beat = true;
	unsigned int count = 0;

	if (watched->slot != NULL) {
		watched->beat = rte_atomic_load_explicit(&watched->slot->heart.beat,
							 rte_memory_order_relaxed);
		must_beat = pmu_board_expects_beats(watched->slot);
		while (count < RTE_DIM(stalls) &&
		       pmu_board_take_stall(watched->slot, &watched->next_stall, &stalls[count],
					    &watched->sums.nb_lost))
			count += stalls[count].end <= rte_rdtsc();
	}
	age = watched->beat != 0 ? now - RTE_MIN(now, watched->beat) : 0;
	/* Most looks find a healthy lcore, whose few records can wait. */
	if (watched->slot != NULL && count == 0 && !is_last && watched->poke.sent == 0 &&
	    (age < watch->stall_ticks || !(must_beat || watched->is_followed)) &&
	    now - watched->gathered < watch_ticks(watch, GATHER_NS) &&
	    !probes_are_filling(&watched->probes))
		return;
	watched->gathered = now;
	gather(watch, watched, now);
	drain_turns(watch, now, true);
	for (unsigned int i = 0; i < count; i++)
		judge(watch, watched, (struct finding){ .stall = stalls[i] }, now);
	if (watched->slot == NULL) {
		watched->beat = judge_runs(watch, watched, now);
		age = now - RTE_MIN(now, watched->beat);
	}
	watched->is_followed =
		watched->beat != 0 && (must_beat || age < watch_ticks(watch, FOLLOWED_NS));
	back_off(watch, watched, now);
	if (age >= watch->stall_ticks && watched->beat != 0) {
		/* To judge may have taken a while, and a healthy lcore must not be disturbed. */
		if (watched->is_followed && !is_last &&
		    (watched->slot != NULL ?
			     rte_atomic_load_explicit(&watched->slot->heart.beat,
						      rte_memory_order_relaxed) == watched->beat :
			     timeline_is_off(&watched->probes.timeline)))
			evidence_glance(watch, watched, rte_rdtsc(), age);
		follow_ongoing(watch, watched, now);
		if (must_beat && age >= watch_ticks(watch, is_last ? NOISE_AGE_NS : HUNG_NS) &&
		    (is_last || now - watched->told_ongoing >= watch_ticks(watch, HUNG_NS)))
			tell_ongoing(watch, watched, now);
	}
	add_noise(watch, watched,
		  RTE_MIN(age >= watch->stall_ticks ? watched->beat : now,
			  is_last ? now : now - RTE_MIN(now, watch_ticks(watch, NOISE_AGE_NS))));
}

/* Nothing of a stall that is under way may get into the sums that are from before it. */
static void
do_round(struct watch *watch, uint64_t now)
{
	bool is_any_asleep = false;
	const char *cgroup;

	cpu_times_read(watch->cpu_times);
	for (unsigned int i = 0; i < watch->nb_threads; i++) {
		struct watched *watched = watch->threads[i];
		struct probes *probes = &watched->probes;
		bool is_stalled = watched->is_followed &&
				  watched->beat + watch->stall_ticks < now &&
				  watched->cpu_of_times == probes->timeline.cpu;

		tally_steal(watch, watched, watched->is_followed && !is_stalled);
		if (!is_stalled) {
			watched->faults = task_status(probes->task).faults;
			watched->cpu_of_times = probes->timeline.cpu;
			watched->cpu_times = watch->cpu_times[watched->cpu_of_times];
		}
		if (watched->quota.has_held && !is_stalled)
			quota_held_ns(&watched->quota, &cgroup);
		is_any_asleep |= is_stalled;
		if (watched->is_in_storm) {
			uint64_t kernel_ns = task_status(probes->task).kernel_ns;

			/* To find out by tracing them again would slow a storm that goes on. */
			if (kernel_ns - watched->kernel_ns <= ROUND_NS / 20 &&
			    !allowance_pauses(&probes->at[PROBE_CALLS].allowance, now, true))
				look_end_storm(watch, watched);
			watched->kernel_ns = kernel_ns;
		}
	}
	if (!is_any_asleep || watch->has_new_threads)
		witnesses_update(watch, watch->has_new_threads);
	watch->has_new_threads = false;
	memset(watch->bars, 0, sizeof(watch->bars));
	watch->round = now;
}

void
look_at_all(struct watch *watch, bool is_last)
{
	uint64_t now = rte_rdtsc();

	drain_turns(watch, now, false);
	for (unsigned int i = 0; i < watch->nb_threads; i++)
		look_at(watch, watch->threads[i], is_last);
	if (watch->has_new_threads || now - watch->round >= watch_ticks(watch, ROUND_NS))
		do_round(watch, now);
}
