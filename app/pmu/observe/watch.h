/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef OBSERVE_WATCH_H
#define OBSERVE_WATCH_H

/* The watcher of one process, which finds the causes of its stalls. For one other thread's use. */

#include "observe/part.h"
#include "observe/probes.h"
#include "observe/shares.h"
#include "stats/board.h"

struct watcher;

/* One stall, and why. */
struct finding {
	struct finding *next;
	unsigned int lcore;
	struct pmu_stall stall;
	bool is_ongoing, knows_off_cpu;
	bool is_in_region; /* Of one that is ongoing: a call of the stall's region is open. */
	struct share cause;
	uint32_t ruled_out;
	unsigned int nb_copies;
	struct copy *copies[KEPT_COPIES];
};

/* Of one thread, since they were last taken. */
struct watch_sums {
	struct shares noise;
	struct shares stalls; /* Those that were too many to be findings. */
	uint64_t nb_lost; /* On the board, before they could be read. */
	uint32_t storms; /* A bit for each probe that has been paused. */
};

/* What this user has been allowed on a thread. */
struct watch_reach {
	int error; /* Why perf gave nothing, or 0. */
	bool sees_kernel, has_tracepoints, has_turns;
};

struct watcher *watcher_start(const struct scene *scene);
void watcher_stop(struct watcher *watcher);

struct watch_reach watcher_add(struct watcher *watcher, const struct observer_thread *thread);

/* Its last findings can still be taken. */
void watcher_remove(struct watcher *watcher, unsigned int lcore, struct watch_sums *sums);

/* Do what the watcher's own thread has no time for. */
void watcher_serve(struct watcher *watcher);

/* Judge all that there is, stalls that have not ended too, without waiting for the next look. */
void watcher_flush(struct watcher *watcher);

/* A list, oldest first, which is the caller's. */
struct finding *watcher_take_findings(struct watcher *watcher);
void finding_free(struct finding *finding);

void watcher_take_sums(struct watcher *watcher, unsigned int lcore, struct watch_sums *sums);

#endif /* OBSERVE_WATCH_H */
