/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The watcher's thread, and the lock under which the observer's reaches its state. */

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <rte_cycles.h>

#include "cli.h"
#include "observe/observatory.h"
#include "observe/watched.h"

/* Later than so much for a look, the watcher may have been paused along with the lcores. */
#define ABSENCE_NS 200000
#define KEPT_SLEEPS 32
#define RARE_SLEEPS 3
#define LOOKS_PER_SCHEDULE 32

/* While all is calm, a look is at the heartbeats alone for so long, and the rings can wait. */
#define CALM_NS 6000000

/* So many stalls of a cause are findings at once, and then in each second. */
#define FINDINGS_AT_ONCE 2000
#define FINDINGS_PER_SECOND 100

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
	uint64_t waited_ns; /* By its thread, for a CPU. */
	int schedule_fd;
	uint64_t next_stalls[RTE_MAX_LCORE]; /* Where an earlier thread of each lcore left off. */
};

/*
 * All that the watcher's thread needs between two whole looks, with no lock. After a sleep each
 * page that it touches costs a virtual machine about a microsecond, and a whole look has dozens.
 */
struct vigil {
	uint64_t until, stall_ticks;
	unsigned int nb_sleeps, count;
	uint64_t sleeps[KEPT_SLEEPS];
	struct pulse {
		const struct pmu_board_lcore *slot;
		uint64_t next_stall;
		bool is_followed;
	} at[RTE_MAX_LCORE];
};

void
finding_free(struct finding *finding)
{
	for (unsigned int i = 0; i < finding->nb_copies; i++)
		free(finding->copies[i]);
	free(finding);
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

/* How long this thread has waited for a CPU since the last call. */
static uint64_t
waited_since(struct watcher *watcher)
{
	uint64_t before = watcher->waited_ns;

	watcher->waited_ns =
		task_waited_ns((struct task){ getpid(), gettid() }, &watcher->schedule_fd);
	return watch_ticks(&watcher->watch,
			   watcher->waited_ns - RTE_MIN(before, watcher->waited_ns));
}

/* From when it had been woken, and only waited for its CPU, the machine was running. */
static void
note_absence(struct watcher *watcher, struct stretch late)
{
	struct watch *watch = &watcher->watch;
	uint64_t waited = waited_since(watcher);

	watch->came_back = late.end;
	if (waited < late.end - late.start)
		watch->absences[watch->nb_absences++ % KEPT_ABSENCES] =
			(struct stretch){ late.start, late.end - waited };
}

/* A look that has had to gather a thread's records is followed by another whole one. */
static void
vigil_begin(struct vigil *vigil, const struct watch *watch)
{
	vigil->until = watch->board != NULL ? watch->woke + watch_ticks(watch, CALM_NS) : 0;
	vigil->stall_ticks = watch->stall_ticks;
	vigil->count = watch->nb_threads;
	for (unsigned int i = 0; i < vigil->count; i++) {
		const struct watched *watched = watch->threads[i];

		vigil->at[i] =
			(struct pulse){ watched->slot, watched->next_stall, watched->is_followed };
		if (watched->gathered >= watch->woke)
			vigil->until = 0;
	}
}

static bool
vigil_is_calm(const struct vigil *vigil, uint64_t now)
{
	if (now >= vigil->until)
		return false;
	for (const struct pulse *at = vigil->at; at < vigil->at + vigil->count; at++) {
		uint64_t beat =
			rte_atomic_load_explicit(&at->slot->heart.beat, rte_memory_order_relaxed);

		if (rte_atomic_load_explicit(&at->slot->nb_stalls, rte_memory_order_relaxed) !=
			    at->next_stall ||
		    (beat != 0 && now - RTE_MIN(now, beat) >= vigil->stall_ticks &&
		     (at->is_followed || pmu_board_expects_beats(at->slot))))
			return false;
	}
	return true;
}

/* Sleep until there is reason for a whole look. Returns the last sleep. */
static struct stretch
vigil_keep(struct vigil *vigil, uint64_t ns, uint64_t late_ticks)
{
	struct stretch sleep;

	do {
		sleep.start = rte_rdtsc();
		syscall(SYS_nanosleep, &(struct timespec){ 0, ns }, NULL);
		sleep.end = rte_rdtsc();
		vigil->sleeps[vigil->nb_sleeps++ % KEPT_SLEEPS] = sleep.end - sleep.start;
	} while (sleep.end - sleep.start <= late_ticks && vigil_is_calm(vigil, sleep.end));
	return sleep;
}

static void *
run(void *arg)
{
	struct watcher *watcher = arg;
	struct watch *watch = &watcher->watch;
	struct vigil vigil = { 0 };

	ask_to_be_punctual(watcher->look_ns);
	pthread_mutex_lock(&watcher->lock);
	for (unsigned int count = 0; !watcher->is_stopping; count++) {
		bool shares = rte_atomic_load_explicit(&watch->observatory->shares_cpu,
						       rte_memory_order_relaxed);
		uint64_t ns = watcher->look_ns * (shares ? SHARED_CPU_SLOWING : 1), late_ticks;
		struct stretch sleep;

		watch->look_ticks = RTE_MAX(watch_ticks(watch, ns), usual_sleep(vigil.sleeps));
		late_ticks = watch->look_ticks * 5 / 4 + watch_ticks(watch, ABSENCE_NS);
		look_at_all(watch, false);
		vigil_begin(&vigil, watch);
		pthread_mutex_unlock(&watcher->lock);
		sleep = vigil_keep(&vigil, ns, late_ticks);
		pthread_mutex_lock(&watcher->lock);
		watch->woke = rte_rdtsc();
		if (watch->woke - sleep.start > late_ticks)
			note_absence(watcher,
				     (struct stretch){ sleep.start + watch_ticks(watch, ns),
						       watch->woke });
		else if (count % LOOKS_PER_SCHEDULE == 0)
			waited_since(watcher);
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
	for (unsigned int cause = 0; cause < PMU_CAUSES; cause++)
		watcher->watch.findings[cause] =
			allowance_of(FINDINGS_AT_ONCE, FINDINGS_PER_SECOND, scene->ticks_per_ns);
	watcher->watch.last = &watcher->watch.waiting;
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
	if (watcher->schedule_fd > 0)
		close(watcher->schedule_fd);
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
	watched->waited_ns = task_waited_ns(task, &watched->schedule_fd);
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
	watcher->watch.has_new_threads = true;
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
	look_at(watch, watched, true);
	look_end_storm(watch, watched);
	watcher->next_stalls[lcore] = watched->next_stall;
	watch->threads[place] = watch->threads[--watch->nb_threads];
	pthread_mutex_unlock(&watcher->lock);
	*sums = watched->sums;
	probes_close(&watched->probes);
	close(watched->schedule_fd);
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
		bool is_running;

		pthread_mutex_lock(&watcher->lock);
		is_running = count > 0 && !calls->is_paused;
		pthread_mutex_unlock(&watcher->lock);
		if ((is_calm ? is_running : count == 0) || probes->at[PROBE_SWITCHES].nb_fds == 0)
			continue;
		memcpy(fds, calls->fds, sizeof(fds));
		if (is_calm && count == 0)
			count = tracepoints_add(watch->kit.points, HAPPENINGS_OF_CALLS,
						probes->task.tid, &probes->ring, fds);
		pthread_mutex_lock(&watcher->lock);
		memcpy(calls->fds, fds, sizeof(fds));
		calls->nb_fds = is_calm ? count : 0;
		probe_pause(probes, PROBE_CALLS, !is_calm || watch->threads[i]->is_in_storm);
		pthread_mutex_unlock(&watcher->lock);
		while (!is_calm && count > 0)
			tap_drop(fds[--count]);
	}
}

void
watcher_flush(struct watcher *watcher)
{
	pthread_mutex_lock(&watcher->lock);
	look_at_all(&watcher->watch, true);
	pthread_mutex_unlock(&watcher->lock);
}

struct finding *
watcher_take_findings(struct watcher *watcher)
{
	struct finding *first;

	pthread_mutex_lock(&watcher->lock);
	first = watcher->watch.waiting;
	watcher->watch.waiting = NULL;
	watcher->watch.last = &watcher->watch.waiting;
	watcher->watch.nb_waiting = 0;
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
