/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Without privilege, a sleep that no look has caught could be a call that blocked or a stop. But a
 * stop wakes every thread of the process, also those that have nothing else to wake for. A
 * freezer may leave most as they are, but wakes one that is in epoll, as EAL's for interrupts is.
 */

#include <dirent.h>
#include <stdlib.h>

#include "observe/watched.h"

/* Of a process's threads, the oldest are EAL's, which suit best. */
#define MAX_CANDIDATES 256

static bool
is_watched(const struct watch *watch, pid_t tid)
{
	for (unsigned int i = 0; i < watch->nb_threads; i++)
		if (watch->threads[i]->thread.tid == tid)
			return true;
	return false;
}

/* Those that have had the fewest turns. The first thread takes the signals, so it is not one. */
static void
choose(struct watch *watch)
{
	const struct dirent *entry;
	char path[32];
	DIR *tasks;

	snprintf(path, sizeof(path), "/proc/%d/task", watch->pid);
	tasks = opendir(path);
	watch->nb_witnesses = 0;
	for (unsigned int i = 0; tasks != NULL && i < MAX_CANDIDATES && (entry = readdir(tasks));
	     i++) {
		struct task task = { watch->pid, (pid_t)strtol(entry->d_name, NULL, 10) };
		struct witness next = { task.tid };

		if (task.tid <= 0 || task.tid == task.pid || is_watched(watch, task.tid) ||
		    task_status(task).state != 'S')
			continue;
		next.turns = task_schedule(task).turns;
		next.is_in_epoll = task_is_in_epoll(task);
		for (unsigned int at = 0; at < watch->nb_witnesses; at++)
			if (next.turns < watch->witnesses[at].turns) {
				struct witness busier = watch->witnesses[at];

				watch->witnesses[at] = next;
				next = busier;
			}
		if (watch->nb_witnesses < MAX_WITNESSES)
			watch->witnesses[watch->nb_witnesses++] = next;
	}
	if (tasks != NULL)
		closedir(tasks);
}

/* One that has been woken, and has not run yet, is told of once. */
static bool
has_stirred(const struct watch *watch, struct witness *witness)
{
	struct task task = { watch->pid, witness->tid };
	char state = task_status(task).state;
	uint64_t turns = task_schedule(task).turns;
	bool stirred = state != 'S' || turns > witness->turns;

	witness->turns = turns + (state == 'R');
	return stirred;
}

void
witnesses_update(struct watch *watch, bool chooses)
{
	if (chooses)
		choose(watch);
	for (unsigned int i = 0; !chooses && i < watch->nb_witnesses; i++)
		watch->witnesses[i].is_restless = has_stirred(watch, &watch->witnesses[i]);
}

enum pmu_cause
witnesses_ask(struct watch *watch, const struct watched *watched)
{
	unsigned int stirred = 0;
	bool may_be_frozen = false;

	for (unsigned int i = 0; i < watch->nb_witnesses; i++) {
		struct witness *witness = &watch->witnesses[i];

		if (!has_stirred(watch, witness))
			continue;
		stirred++;
		may_be_frozen |= witness->is_in_epoll && !witness->is_restless;
	}
	if (stirred == watch->nb_witnesses && stirred > 1)
		return PMU_CAUSE_STOPPED;
	/* One may have had work of its own. A debugger can stop a single thread. */
	if (2 * stirred > watch->nb_witnesses || may_be_frozen ||
	    task_is_traced(watched->probes.task))
		return PMU_CAUSE_UNKNOWN;
	return PMU_CAUSE_BLOCKED;
}
