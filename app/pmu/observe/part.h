/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef OBSERVE_PART_H
#define OBSERVE_PART_H

/*
 * A part is one of an observer's jobs, and a row of the table in observer.c. All its functions are
 * called on the observer's thread, which alone may use the symbols and the sink.
 */

#include "observe/observer.h"
#include "symbols/symbols.h"

/* How often the parts drain, unless one of them has been slow. */
#define PART_DRAIN_NS 10000000

/* What the parts of one observer share. */
struct scene {
	struct observatory *observatory;
	const struct observer_settings *settings;
	struct observer_target target;
	struct symbols *symbols;
	struct space *space; /* Brought up to date before each drain. */
	double ticks_per_ns; /* Of the tsc. */
	uint64_t stall_ticks;
	uint64_t lines_dropped;
};

struct part {
	/* Returns the part's state, or NULL if the settings do not ask for it. */
	void *(*open)(struct scene *scene);
	void (*start)(void *state, const struct observer_thread *thread);
	void (*drain)(void *state);
	/* Say the sums since the last call. At the last, which follows a drain, say all that is
	 * owed. */
	void (*interval)(void *state, bool is_last);
	/* The thread has left its lcore, or the observer is stopping. An interval follows. */
	void (*stop)(void *state, const struct observer_thread *thread);
	void (*close)(void *state);
};

/* Give the sink a line, and free it. */
void scene_say(struct scene *scene, json_t *line);

/* A sentence for the report's warnings, which show only the first with each id. */
void scene_note(struct scene *scene, const char *id, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

#endif /* OBSERVE_PART_H */
