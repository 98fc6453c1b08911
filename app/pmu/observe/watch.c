/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The watcher's thread, and the order of its work. */

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <rte_cycles.h>

#include "base/clock.h"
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

/* Later than so much for a look, the watcher may have been paused along with the lcores. */
#define ABSENCE_NS 200000
#define KEPT_SLEEPS 32
#define RARE_SLEEPS 3

/* So many stalls are findings at once, and then in each second. Long ones may overdraw that. */
#define FINDINGS_AT_ONCE 2000
#define FINDINGS_PER_SECOND 100
#define MAX_WAITING_FINDINGS 512

/* An lcore that is always stalled is disturbed at one look in two, after so many. */
#define GLANCES_AT_ONCE 1000

/* On an lcore's own CPU, each look is paid for by that lcore. */
#define SHARED_CPU_SLOWING 2

/* An lcore that may run on more CPUs has each one followed only when it has been seen there. */
#define MAX_CPUS_AHEAD 4

#define LEAST_REAL_TIME_LOOK_NS 250000
#define SIGNAL_RING_BYTES 4096

struct watcher {
	struct watch watch;
	uint64_t look_ns;
	pthread_t thread;
	pthread_mutex_t lock; /* For all the rest, and for the watch. */
	bool is_stopping;
	uint64_t round; /* When the latest was. */
	bool has_new_threads;
	uint64_t next_stalls[RTE_MAX_LCORE]; /* Where an earlier thread of each lcore left off. */
	struct allowance findings;
	uint64_t bar; /* The longest stall of this round that was past the allowance. */
	unsigned int nb_waiting;
	struct finding *waiting, **last;
};

void
finding_free(struct finding *finding)
{
	for (unsigned int i = 0; i < finding->nb_copies; i++)
		free(finding->copies[i]);
	free(finding);
}

static bool
has_room_for(struct watcher *watcher, const struct finding *finding, uint64_t now)
{
	uint64_t ticks = finding->stall.end - finding->stall.start;
	double left = allowance_left(&watcher->findings, now);

	if (watcher->nb_waiting >= MAX_WAITING_FINDINGS)
		return false;
	if (finding->is_ongoing)
		return true;
	/* The last half is kept for the longest. */
	if (left < FINDINGS_AT_ONCE / 2) {
		if (left < 1 || ticks <= watcher->bar)
			return false;
		watcher->bar = ticks + ticks / 4;
	}
	watcher->findings.left--;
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
judge(struct watcher *watcher, struct watched *watched, struct finding finding, uint64_t now)
{
	struct watch *watch = &watcher->watch;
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
	tally_add(watch, watched, &tally, (struct stretch){ stall.start, had.start });
	tally_add(watch, watched, &tally, (struct stretch){ had.end, stall.end });
	tally.off_cpu = RTE_MIN(tally.off_cpu, stall.end - stall.start);
	finding.lcore = watched->thread.lcore;
	verdict_reach(watch, watched, &tally, &finding);
	if ((finding.stall.flags & PMU_STALL_SLEPT) && is_rest(&finding.cause))
		return;
	if (!has_room_for(watcher, &finding, now)) {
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
	*watcher->last = memcpy(cli_need(malloc(sizeof(finding))), &finding, sizeof(finding));
	watcher->last = &(*watcher->last)->next;
	watcher->nb_waiting++;
}

/* With no board, a stall is a run of spans. Returns when the one that is under way began. */
static uint64_t
judge_runs(struct watcher *watcher, struct watched *watched, uint64_t now)
{
	struct timeline *timeline = &watched->probes.timeline;
	uint64_t gap = watch_ticks(&watcher->watch, RUN_GAP_NS);
	struct stretch *run = &watched->run;

	/* The last span may have grown. */
	for (uint64_t i = timeline_find(timeline, run->end);; i++) {
		const struct span *span = i < timeline->nb_spans ? timeline_span(timeline, i) :
								   timeline_now(timeline);
		bool is_open = i >= timeline->nb_spans;
		uint64_t start = span == NULL ? now : is_open ? timeline->latest : span->start;

		if (start > run->end + gap || (span != NULL && span->cause == SUSPECT_UNSEEN)) {
			if (run->end - run->start >= watcher->watch.stall_ticks)
				judge(watcher, watched,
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
tell_ongoing(struct watcher *watcher, struct watched *watched, uint64_t now)
{
	struct finding finding = { .is_ongoing = true,
				   .stall = { watched->beat, now, .region = UINT16_MAX,
					      .cpu = watched->probes.timeline.cpu } };
	struct cpu_times before = watched->cpu_times;

	watched->told_ongoing = now;
	judge(watcher, watched, finding, now);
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

static void
end_storm(struct watch *watch, struct watched *watched)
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
static void
look_at(struct watcher *watcher, struct watched *watched, bool is_last)
{
	struct watch *watch = &watcher->watch;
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
		judge(watcher, watched, (struct finding){ .stall = stalls[i] }, now);
	if (watched->slot == NULL) {
		watched->beat = judge_runs(watcher, watched, now);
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
			tell_ongoing(watcher, watched, now);
	}
	add_noise(watch, watched,
		  RTE_MIN(age >= watch->stall_ticks ? watched->beat : now,
			  is_last ? now : now - RTE_MIN(now, watch_ticks(watch, NOISE_AGE_NS))));
}

/* Nothing of a stall that is under way may get into the sums that are from before it. */
static void
do_round(struct watcher *watcher, uint64_t now)
{
	struct watch *watch = &watcher->watch;
	bool is_any_asleep = false;
	const char *cgroup;

	cpu_times_read(watch->cpu_times);
	for (unsigned int i = 0; i < watch->nb_threads; i++) {
		struct watched *watched = watch->threads[i];
		struct probes *probes = &watched->probes;
		bool is_stalled = watched->is_followed &&
				  watched->beat + watch->stall_ticks < now &&
				  watched->cpu_of_times == probes->timeline.cpu;

		if (!is_stalled) {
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
				end_storm(watch, watched);
			watched->kernel_ns = kernel_ns;
		}
	}
	if (!is_any_asleep || watcher->has_new_threads)
		witnesses_update(watch, watcher->has_new_threads);
	watcher->has_new_threads = false;
	watcher->bar = 0;
	watcher->round = now;
}

static void
look(struct watcher *watcher, bool is_last)
{
	struct watch *watch = &watcher->watch;
	uint64_t now = rte_rdtsc();

	drain_turns(watch, now, false);
	for (unsigned int i = 0; i < watch->nb_threads; i++)
		look_at(watcher, watch->threads[i], is_last);
	if (watcher->has_new_threads || now - watcher->round >= watch_ticks(watch, ROUND_NS))
		do_round(watcher, now);
}

/* A look that comes late misses its stall. One that comes very often must not starve others. */
static void
ask_to_be_punctual(uint64_t look_ns)
{
	/* struct sched_attr. Since Linux 6.12, a short slice lets a task go first when it wakes. */
	struct {
		uint32_t size, policy;
		uint64_t flags;
		int32_t nice;
		uint32_t priority;
		uint64_t slice_ns, deadline_ns, period_ns;
	} attr = { sizeof(attr), SCHED_OTHER, .nice = nice(0), .slice_ns = 100000 };

	prctl(PR_SET_TIMERSLACK, 1);
	if (look_ns < LEAST_REAL_TIME_LOOK_NS ||
	    sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }) < 0)
		syscall(SYS_sched_setattr, 0, &attr, 0);
}

/*
 * On a busy CPU the looks are often late, and each then stands for a longer time. A pause of the
 * machine makes only one late, so the few longest are left out.
 */
static uint64_t
usual_sleep(const uint64_t sleeps[KEPT_SLEEPS])
{
	uint64_t longest[RARE_SLEEPS + 1] = { 0 };

	for (unsigned int i = 0; i < KEPT_SLEEPS; i++) {
		uint64_t next = sleeps[i];

		for (unsigned int at = 0; at <= RARE_SLEEPS; at++)
			if (next > longest[at])
				RTE_SWAP(next, longest[at]);
	}
	return longest[RARE_SLEEPS];
}

static void *
run(void *arg)
{
	struct watcher *watcher = arg;
	struct watch *watch = &watcher->watch;
	uint64_t sleeps[KEPT_SLEEPS] = { 0 };

	ask_to_be_punctual(watcher->look_ns);
	pthread_mutex_lock(&watcher->lock);
	for (unsigned int count = 0; !watcher->is_stopping; count++) {
		bool shares = rte_atomic_load_explicit(&watch->observatory->shares_cpu,
						       rte_memory_order_relaxed);
		uint64_t ns = watcher->look_ns * (shares ? SHARED_CPU_SLOWING : 1), began, now;

		watch->look_ticks = RTE_MAX(watch_ticks(watch, ns), usual_sleep(sleeps));
		look(watcher, false);
		pthread_mutex_unlock(&watcher->lock);
		began = rte_rdtsc();
		nanosleep(&(struct timespec){ 0, ns }, NULL);
		pthread_mutex_lock(&watcher->lock);
		now = rte_rdtsc();
		sleeps[count % KEPT_SLEEPS] = now - began;
		if (now - began > watch->look_ticks * 5 / 4 + watch_ticks(watch, ABSENCE_NS)) {
			watch->absences[watch->nb_absences++ % KEPT_ABSENCES] =
				(struct stretch){ began + watch_ticks(watch, ns), now };
			watch->came_back = now;
		}
	}
	pthread_mutex_unlock(&watcher->lock);
	return NULL;
}

struct watcher *
watcher_start(const struct scene *scene)
{
	struct watcher *watcher = cli_need(calloc(1, sizeof(*watcher)));
	struct watch *watch = &watcher->watch;
	pthread_mutexattr_t attributes;
	struct timespec tick;

	watch->observatory = scene->observatory;
	watch->pid = scene->target.pid;
	watch->board = scene->target.board;
	watch->kit.points = scene->observatory->points;
	watch->kit.names = cli_need(json_object());
	watch->kit.ticks_per_ns = scene->ticks_per_ns;
	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	watch->kit.tick = watch_ticks(watch, tick.tv_nsec);
	cpus_without_tick(&watch->kit.tickless);
	watch->stall_ticks = scene->stall_ticks;
	tracepoints_ring(watch->kit.points, HAPPENS_SIGNAL, &watch->leader_signals, watch->pid, -1,
			 SIGNAL_RING_BYTES);
	watcher->look_ns = scene->settings->look_ns;
	watcher->findings =
		allowance_of(FINDINGS_AT_ONCE, FINDINGS_PER_SECOND, scene->ticks_per_ns);
	watcher->last = &watcher->waiting;
	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(&watcher->lock, &attributes);
	pthread_mutexattr_destroy(&attributes);
	watcher->thread = observatory_thread("dpdk-pmu-watch", run, watcher);
	return watcher;
}

void
watcher_stop(struct watcher *watcher)
{
	struct watch *watch = &watcher->watch;

	pthread_mutex_lock(&watcher->lock);
	watcher->is_stopping = true;
	pthread_mutex_unlock(&watcher->lock);
	pthread_join(watcher->thread, NULL);
	pthread_mutex_destroy(&watcher->lock);
	for (unsigned int i = 0; i < watch->nb_turn_cpus; i++)
		turns_close(watch->turns[watch->turn_cpus[i]]);
	tap_close(&watch->leader_signals);
	json_decref(watch->kit.names);
	free(watcher);
}

struct watch_reach
watcher_add(struct watcher *watcher, const struct observer_thread *thread)
{
	struct watched *watched = cli_need(calloc(1, sizeof(*watched)));
	struct watch *watch = &watcher->watch;
	struct task task = { watch->pid, thread->tid };
	struct probes *probes = &watched->probes;
	struct watch_reach reach;
	cpu_set_t cpus;

	watched->thread = *thread;
	watched->slot = watch->board != NULL ? &watch->board->lcores[thread->lcore] : NULL;
	watched->glances =
		allowance_of(GLANCES_AT_ONCE, 0.5e9 / watcher->look_ns, watch->kit.ticks_per_ns);
	watched->cpu_of_times = CPU_SETSIZE;
	watched->waited_ns = task_schedule(task).waited_ns;
	probes_open(probes, &watch->kit, task, watcher->look_ns);
	pthread_mutex_lock(&watcher->lock);
	watched->next_stall = watcher->next_stalls[thread->lcore];
	quota_follow(&watched->quota, task, watch->kit.names);
	evidence_follow_cpu(watch, probes->timeline.cpu);
	if (sched_getaffinity(thread->tid, sizeof(cpus), &cpus) == 0 &&
	    CPU_COUNT(&cpus) <= MAX_CPUS_AHEAD)
		for (unsigned int cpu = 0; cpu < CPU_SETSIZE; cpu++)
			if (CPU_ISSET(cpu, &cpus))
				evidence_follow_cpu(watch, cpu);
	watch->threads[watch->nb_threads++] = watched;
	watcher->has_new_threads = true;
	reach = (struct watch_reach){ probes->error, probes->sees_kernel,
				      probes->at[PROBE_SWITCHES].nb_fds > 0,
				      watch->nb_turn_cpus > 0 };
	pthread_mutex_unlock(&watcher->lock);
	return reach;
}

static unsigned int
place_of(const struct watch *watch, unsigned int lcore)
{
	unsigned int i = 0;

	while (watch->threads[i]->thread.lcore != lcore)
		i++;
	return i;
}

void
watcher_remove(struct watcher *watcher, unsigned int lcore, struct watch_sums *sums)
{
	struct watch *watch = &watcher->watch;
	struct watched *watched;
	unsigned int place;

	pthread_mutex_lock(&watcher->lock);
	place = place_of(watch, lcore);
	watched = watch->threads[place];
	look_at(watcher, watched, true);
	end_storm(watch, watched);
	watcher->next_stalls[lcore] = watched->next_stall;
	watch->threads[place] = watch->threads[--watch->nb_threads];
	pthread_mutex_unlock(&watcher->lock);
	*sums = watched->sums;
	probes_close(&watched->probes);
	quota_close(&watched->quota);
	free(watched);
}

/*
 * While a tracepoint of system calls is open, even disabled, each call of every task takes the
 * kernel's slow way. So a storm closes them, which takes too long for the watcher's thread. Only
 * the caller changes the list of threads, or these descriptors.
 */
void
watcher_serve(struct watcher *watcher)
{
	struct watch *watch = &watcher->watch;
	bool is_calm = rte_atomic_load_explicit(&watch->observatory->nb_call_storms,
						rte_memory_order_relaxed) == 0;

	for (unsigned int i = 0; watch->kit.points != NULL && i < watch->nb_threads; i++) {
		struct probes *probes = &watch->threads[i]->probes;
		struct probe_events *calls = &probes->at[PROBE_CALLS];
		int fds[MAX_TRACEPOINTS];
		unsigned int count = calls->nb_fds;

		if (is_calm == (count > 0) || probes->at[PROBE_SWITCHES].nb_fds == 0)
			continue;
		if (is_calm)
			count = tracepoints_add(watch->kit.points, HAPPENINGS_OF_CALLS,
						probes->task.tid, &probes->ring, fds);
		pthread_mutex_lock(&watcher->lock);
		memcpy(is_calm ? calls->fds : fds, is_calm ? fds : calls->fds, count * sizeof(int));
		calls->nb_fds = is_calm ? count : 0;
		probe_pause(probes, PROBE_CALLS, !is_calm);
		pthread_mutex_unlock(&watcher->lock);
		while (!is_calm && count > 0)
			tap_drop(fds[--count]);
	}
}

void
watcher_flush(struct watcher *watcher)
{
	pthread_mutex_lock(&watcher->lock);
	look(watcher, true);
	pthread_mutex_unlock(&watcher->lock);
}

struct finding *
watcher_take_findings(struct watcher *watcher)
{
	struct finding *first;

	pthread_mutex_lock(&watcher->lock);
	first = watcher->waiting;
	watcher->waiting = NULL;
	watcher->last = &watcher->waiting;
	watcher->nb_waiting = 0;
	pthread_mutex_unlock(&watcher->lock);
	return first;
}

void
watcher_take_sums(struct watcher *watcher, unsigned int lcore, struct watch_sums *sums)
{
	struct watch_sums *kept;

	pthread_mutex_lock(&watcher->lock);
	kept = &watcher->watch.threads[place_of(&watcher->watch, lcore)]->sums;
	*sums = *kept;
	*kept = (struct watch_sums){ 0 };
	pthread_mutex_unlock(&watcher->lock);
}
