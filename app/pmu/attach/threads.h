/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef ATTACH_THREADS_H
#define ATTACH_THREADS_H

/* Which of a process's threads are lcores, and which of those are at work, as /proc shows it. */

#include "observe/task.h"
#include "table.h"

enum thread_role {
	THREAD_OTHER, /* Not an lcore, so far. */
	THREAD_MAIN,
	THREAD_WORKER, /* By the name that EAL gave it. */
	THREAD_PMD, /* By the name that Open vSwitch gave it. */
	THREAD_POLLER, /* By what it does. */
	THREAD_ROLES
};

extern const char *const thread_roles[THREAD_ROLES];

struct thread {
	struct task task;
	enum thread_role role;
	int named_id; /* The lcore in a worker's name, or -1. */
	bool works; /* It has a loop to run, so that to sleep is to stall. */
	bool is_parked; /* A worker that waits for EAL to launch a function on it. */
	bool has_gone;
	struct task_status status;
	struct task_schedule schedule;
	uint64_t sleeps;
	uint64_t ran_before[2]; /* Its ran_ns one and two surveys ago, or 0 if it was not there. */
	unsigned int quiet_surveys; /* In a row, in which it woke and hardly ran. */
	void *user;
};

/* Start with the pid and zeros. */
struct threads {
	pid_t pid;
	uint64_t surveyed; /* By CLOCK_MONOTONIC. */
	LIST(struct thread) all; /* The oldest first. */
};

/* A thread that has gone stays, marked, until the next survey. It takes two to find a poller. */
void threads_survey(struct threads *threads);

#endif /* ATTACH_THREADS_H */
