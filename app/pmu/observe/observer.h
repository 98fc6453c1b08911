/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef OBSERVE_OBSERVER_H
#define OBSERVE_OBSERVER_H

/*
 * An observer watches the threads of one other process, and says what it finds as lines of a
 * recording. It works on threads of its own, which take no signals.
 */

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include <jansson.h>

/* To wake a thread can cost a virtual machine 30 us, so this is the least that takes under 3%. */
#define OBSERVER_LOOK_NS 1500000
#define OBSERVER_MIN_LOOK_NS 20000
#define OBSERVER_MAX_LOOK_NS 10000000

struct pmu_board;

/* What the observers of one run share. */
struct observatory;

struct observer_settings {
	bool causes; /* Of stalls. */
	uint64_t look_ns; /* Between two looks at the lcores. */
	const char *sample; /* EVENT/PERIOD for sampled stacks, or NULL. */
	const char *slow_events; /* A warning of their cost, for the report to repeat, or NULL. */
	uint64_t stall_ns; /* A board has its own word on this. */
};

/* What --stacks samples. */
const char *observer_default_sample(void);

struct observer_thread {
	pid_t tid; /* In our PID namespace. */
	unsigned int lcore; /* Below RTE_MAX_LCORE, and no other thread's. */
};

/* Take a line, on the observer's thread. It stays the observer's. False if it had to be dropped. */
typedef bool (*observer_sink)(void *arg, const json_t *line);

struct observer_target {
	pid_t pid;
	/* With a board, its lcores are the threads, as they come and go. The observer releases it.
	 */
	struct pmu_board *board;
	observer_sink sink; /* NULL sends the lines back over the board. */
	void *arg;
};

/*
 * Open it before the application starts, where that can be: the first use of a tracepoint
 * interrupts every CPU. The settings' text must outlast it. Stop its observers before closing it.
 */
struct observatory *observatory_open(const struct observer_settings *settings);
void observatory_close(struct observatory *observatory);

/* It does what its privileges allow, and says in a note what they do not. */
struct observer *observer_start(struct observatory *observatory,
				const struct observer_target *target);

/*
 * With no board, the caller says which threads are the lcores (RTE_MAX_LCORE ids, with 0 for none)
 * and when an interval ends. Each returns once that is done, or the process has gone.
 */
void observer_set_threads(struct observer *observer, const pid_t *tids);
void observer_end_interval(struct observer *observer);

/* Whether the process has gone. */
bool observer_has_ended(const struct observer *observer);

/* Give the sink all that is still owed, and free the observer. */
void observer_stop(struct observer *observer);

#endif /* OBSERVE_OBSERVER_H */
