/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* An observer's own thread: it follows the process's lcores, and runs the parts. */

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli.h"
#include "observe/causes.h"
#include "observe/observatory.h"
#include "observe/sampling.h"
#include "observe/task.h"
#include "stats/board.h"

static const struct part *const parts[] = { &causes_part, &sampling_part };

/* Between two looks at where the lcores are, and at whether the process is still there. */
#define SURVEY_NS 200000000

/* Lines are in the recording sooner than its next interval, in case the process is killed. */
#define MAX_INTERVAL_NS UINT64_C(1000000000)

#define MIN_STALL_NS 1000
#define MAX_STALL_NS UINT64_C(60000000000)

enum request {
	NO_REQUEST,
	SET_THREADS,
	END_INTERVAL
};

struct observer {
	struct scene scene;
	pthread_t thread;
	RTE_ATOMIC(bool) is_stopping, has_ended;
	RTE_ATOMIC(unsigned int) request;
	pid_t tids[RTE_MAX_LCORE]; /* The caller's, which it leaves alone during a request. */
	void *states[RTE_DIM(parts)];
	uint32_t changes;
	struct lcore {
		struct observer_thread thread; /* With a tid of 0 while there is none. */
		int32_t posted_tid;
		uint64_t beat;
	} lcores[RTE_MAX_LCORE];
	uint64_t dropped_by_then;
	bool has_had_interval;
};

#define EACH_PART(observer, call, ...) \
	for (size_t i_ = 0; i_ < RTE_DIM(parts); i_++) \
		if ((observer)->states[i_] != NULL) \
	parts[i_]->call((observer)->states[i_], ##__VA_ARGS__)

/* Our threads keep off the CPUs of lcores, and first of all off those of the ones at work. */
static void
make_way(struct observer *observer)
{
	const struct observer_target *target = &observer->scene.target;
	cpu_set_t all, busy, own;

	CPU_ZERO(&all);
	CPU_ZERO(&busy);
	for (unsigned int i = 0; i < RTE_MAX_LCORE; i++) {
		struct lcore *lcore = &observer->lcores[i];
		uint64_t beat = lcore->beat;
		bool works;

		if (lcore->thread.tid <= 0)
			continue;
		if (target->board != NULL)
			lcore->beat = rte_atomic_load_explicit(&target->board->lcores[i].heart.beat,
							       rte_memory_order_relaxed);
		if (sched_getaffinity(lcore->thread.tid, sizeof(own), &own) < 0)
			continue;
		works = lcore->beat != beat;
		if (!works || CPU_COUNT(&own) > 1) {
			struct task_status status =
				task_status((struct task){ target->pid, lcore->thread.tid });

			works |= status.state == 'R' && (target->board == NULL || beat != 0);
			CPU_ZERO(&own);
			CPU_SET(status.cpu, &own);
		}
		CPU_OR(&all, &all, &own);
		if (works)
			CPU_OR(&busy, &busy, &own);
	}
	observatory_make_way(observer->scene.observatory, &all, &busy);
}

static void
set_thread(struct observer *observer, unsigned int lcore, pid_t tid)
{
	struct observer_thread *thread = &observer->lcores[lcore].thread;

	if (thread->tid > 0)
		EACH_PART(observer, stop, thread);
	*thread = (struct observer_thread){ tid, lcore };
	if (thread->tid > 0)
		EACH_PART(observer, start, thread);
}

/* Returns whether any lcore has changed its thread. */
static bool
follow_board(struct observer *observer, const struct pmu_board *board)
{
	bool has_changed = false;

	for (unsigned int i = 0; i < RTE_MAX_LCORE; i++) {
		int32_t tid =
			rte_atomic_load_explicit(&board->lcores[i].tid, rte_memory_order_relaxed);

		if (tid == observer->lcores[i].posted_tid)
			continue;
		observer->lcores[i].posted_tid = tid;
		set_thread(observer, i, pmu_board_true_tid(observer->scene.target.pid, tid));
		has_changed = true;
	}
	return has_changed;
}

static bool
has_new_threads(struct observer *observer)
{
	const struct pmu_board *board = observer->scene.target.board;
	uint32_t before = observer->changes;

	if (board == NULL)
		return false;
	/* Acquire: pairs with the release with which the library moves it, after a tid. */
	observer->changes = rte_atomic_load_explicit(&board->changes, rte_memory_order_acquire);
	return observer->changes != before && follow_board(observer, board);
}

static bool
has_new_work(const struct observer *observer)
{
	const struct pmu_board *board = observer->scene.target.board;

	for (unsigned int i = 0; board != NULL && i < RTE_MAX_LCORE; i++)
		if (observer->lcores[i].thread.tid > 0 && observer->lcores[i].beat == 0 &&
		    rte_atomic_load_explicit(&board->lcores[i].heart.beat,
					     rte_memory_order_relaxed) != 0)
			return true;
	return false;
}

static uint64_t
interval_ns(const struct pmu_board *board)
{
	uint64_t ns = rte_atomic_load_explicit(&board->interval_ms, rte_memory_order_relaxed) *
		      UINT64_C(1000000);

	return ns != 0 && ns < MAX_INTERVAL_NS ? ns : MAX_INTERVAL_NS;
}

static void
end_interval(struct observer *observer, bool is_last)
{
	struct scene *scene = &observer->scene;

	/* Not at the start, since the library discards what comes before its recording has begun.
	 */
	if (!observer->has_had_interval && scene->settings->slow_events != NULL)
		scene_note(scene, "slow-events", "%s", scene->settings->slow_events);
	observer->has_had_interval = true;
	EACH_PART(observer, interval, is_last);
	if (scene->lines_dropped > observer->dropped_by_then) {
		observer->dropped_by_then = scene->lines_dropped;
		scene_note(scene, "lines-dropped",
			   "The observer had more to say than the recording could take in time, so "
			   "some causes or stacks are missing. A shorter --interval would help.");
	}
}

static void
serve_request(struct observer *observer)
{
	/* Acquire: pairs with the release in ask(), after which the tids may be read. */
	unsigned int request =
		rte_atomic_load_explicit(&observer->request, rte_memory_order_acquire);

	if (request == NO_REQUEST)
		return;
	if (request == END_INTERVAL)
		end_interval(observer, false);
	for (unsigned int i = 0; request == SET_THREADS && i < RTE_MAX_LCORE; i++)
		if (observer->tids[i] != observer->lcores[i].thread.tid)
			set_thread(observer, i, observer->tids[i]);
	if (request == SET_THREADS)
		make_way(observer);
	/* Release: pairs with the acquire in ask(), whose caller may then change the tids. */
	rte_atomic_store_explicit(&observer->request, NO_REQUEST, rte_memory_order_release);
}

/* A process whose first thread has ended is a zombie while the others go on. */
static bool
is_alive(const struct observer *observer)
{
	pid_t pid = observer->scene.target.pid;
	char state = task_status((struct task){ pid, pid }).state;

	for (unsigned int i = 0; state == 'Z' && i < RTE_MAX_LCORE; i++)
		if (observer->lcores[i].thread.tid > 0)
			state = task_status((struct task){ pid, observer->lcores[i].thread.tid }).state ?:
					'Z';
	return state != 0 && state != 'Z';
}

static uint32_t
starts_asked(const struct pmu_board *board)
{
	/* Acquire: pairs with the release in pmu_board_await_observer(), after the threads' ids. */
	return board != NULL ?
		       rte_atomic_load_explicit(&board->starts_asked, rte_memory_order_acquire) :
		       0;
}

static void
observe(struct observer *observer)
{
	struct scene *scene = &observer->scene;
	struct pmu_board *board = scene->target.board;
	uint64_t surveyed = 0, said = pmu_now_ns(CLOCK_MONOTONIC);

	while (!rte_atomic_load_explicit(&observer->is_stopping, rte_memory_order_relaxed)) {
		uint64_t now = pmu_now_ns(CLOCK_MONOTONIC);
		uint32_t ticket, starts = starts_asked(board);
		bool flushes = board != NULL && pmu_board_wants_flush(board, &ticket);

		if (has_new_threads(observer) || has_new_work(observer) ||
		    now - surveyed >= SURVEY_NS) {
			if (!is_alive(observer))
				return;
			make_way(observer);
			surveyed = now;
		}
		space_update(scene->space);
		EACH_PART(observer, drain);
		if (board != NULL)
			rte_atomic_store_explicit(&board->starts_done, starts,
						  rte_memory_order_relaxed);
		serve_request(observer);
		if (flushes || (board != NULL && now - said >= interval_ns(board))) {
			end_interval(observer, flushes);
			said = now;
		}
		if (flushes)
			pmu_board_flushed(board, ticket);
		usleep(PART_DRAIN_NS / 1000);
	}
}

static void *
run(void *arg)
{
	struct observer *observer = arg;
	struct scene *scene = &observer->scene;
	const struct pmu_board *board = scene->target.board;
	double per_ns = scene->ticks_per_ns = observatory_ticks_per_ns(scene->observatory);

	scene->stall_ticks =
		board != NULL ? board->stall_ticks : scene->settings->stall_ns * per_ns;
	scene->stall_ticks = RTE_MIN(RTE_MAX(scene->stall_ticks, (uint64_t)(MIN_STALL_NS * per_ns)),
				     (uint64_t)(MAX_STALL_NS * per_ns));
	scene->symbols = symbols_create(NULL);
	scene->space = space_open(scene->symbols, scene->target.pid);
	for (size_t i = 0; i < RTE_DIM(parts); i++)
		observer->states[i] = parts[i]->open(scene);
	if (board != NULL)
		follow_board(observer, board);
	/* Its timer then goes off with the watcher's, which has woken the CPU anyway. */
	prctl(PR_SET_TIMERSLACK, OBSERVER_LOOK_NS);
	observe(observer);
	EACH_PART(observer, drain);
	for (unsigned int i = 0; i < RTE_MAX_LCORE; i++)
		set_thread(observer, i, 0);
	end_interval(observer, true);
	EACH_PART(observer, close);
	space_close(scene->space);
	symbols_free(scene->symbols);
	if (board != NULL)
		pmu_board_release(scene->target.board);
	rte_atomic_store_explicit(&observer->has_ended, true, rte_memory_order_relaxed);
	return NULL;
}

struct observer *
observer_start(struct observatory *observatory, const struct observer_target *target)
{
	struct observer *observer = cli_need(calloc(1, sizeof(*observer)));
	struct rlimit files;

	/* Each lcore takes some thirty descriptors. An application that we ran has its limit by
	 * now. */
	if (getrlimit(RLIMIT_NOFILE, &files) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
	observer->scene = (struct scene){ observatory, &observatory->settings, *target };
	observer->thread = observatory_thread("dpdk-pmu-obs", run, observer);
	return observer;
}

static void
ask(struct observer *observer, enum request request)
{
	/* Release and acquire: they pair with the two in serve_request(). */
	rte_atomic_store_explicit(&observer->request, request, rte_memory_order_release);
	while (rte_atomic_load_explicit(&observer->request, rte_memory_order_acquire) !=
		       NO_REQUEST &&
	       !observer_has_ended(observer))
		usleep(PART_DRAIN_NS / 4000);
}

void
observer_set_threads(struct observer *observer, const pid_t *tids)
{
	if (memcmp(observer->tids, tids, sizeof(observer->tids)) == 0)
		return;
	memcpy(observer->tids, tids, sizeof(observer->tids));
	ask(observer, SET_THREADS);
}

void
observer_end_interval(struct observer *observer)
{
	ask(observer, END_INTERVAL);
}

bool
observer_has_ended(const struct observer *observer)
{
	return rte_atomic_load_explicit(&observer->has_ended, rte_memory_order_relaxed);
}

void
observer_stop(struct observer *observer)
{
	rte_atomic_store_explicit(&observer->is_stopping, true, rte_memory_order_relaxed);
	pthread_join(observer->thread, NULL);
	free(observer);
}
