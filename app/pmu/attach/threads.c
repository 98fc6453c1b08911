/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <dirent.h>
#include <string.h>
#include <sys/syscall.h>

#include "attach/threads.h"
#include "base/clock.h"
#include "base/text.h"

/* A thread that was taken for a poller is at work no more after so many quiet surveys. */
#define QUIET_SURVEYS 3

const char *const thread_roles[THREAD_ROLES] = { "other", "main", "worker", "pmd", "poller" };

/* Up to DPDK 20.08, 22.07, 23.07 and since. */
static const char *const worker_names[] = { "lcore-slave-", "lcore-worker-", "rte-worker-",
					    "dpdk-worker" };

static int
id_in_name(const char *name)
{
	for (size_t i = 0; i < RTE_DIM(worker_names); i++) {
		size_t length = strlen(worker_names[i]);
		const char *rest;
		uint64_t id;

		if (strncmp(name, worker_names[i], length) == 0 &&
		    (rest = pmu_parse_number(name + length, &id)) != NULL && *rest == '\0')
			return (int)id;
	}
	return -1;
}

/* A thread that an lcore starts has the same name, until it sets its own. */
static bool
has_elder_namesake(const struct threads *threads, const struct thread *thread)
{
	for (size_t i = 0; threads->all.at[i] != thread; i++)
		if (!threads->all.at[i]->has_gone &&
		    strcmp(threads->all.at[i]->status.name, thread->status.name) == 0)
			return true;
	return false;
}

static enum thread_role
role_by_name(const struct threads *threads, struct thread *thread)
{
	const char *name = thread->status.name;

	if (thread->task.tid == threads->pid)
		return THREAD_MAIN;
	/* "pmd-c03/id:9", or "pmd9" before Open vSwitch 2.13. */
	if (strncmp(name, "pmd-c", 5) == 0 ||
	    (strncmp(name, "pmd", 3) == 0 && name[3] >= '0' && name[3] <= '9'))
		return has_elder_namesake(threads, thread) ? THREAD_OTHER : THREAD_PMD;
	if (id_in_name(name) < 0 || has_elder_namesake(threads, thread))
		return THREAD_OTHER;
	thread->named_id = id_in_name(name);
	return THREAD_WORKER;
}

/*
 * EAL's workers wait by reading one byte from a pipe. Yama may hide the call even from the
 * process's own user, who can still see where in the kernel it sleeps.
 */
static bool
is_parked(struct task task)
{
	char text[256], *at;

	if (task_file(task, "syscall", text, sizeof(text))[0] == '\0')
		return strstr(task_file(task, "wchan", text, sizeof(text)), "pipe_read") != NULL;
	if (strtol(text, &at, 10) != SYS_read || at == text)
		return false;
	strtoull(at, &at, 0);
	strtoull(at, &at, 0);
	return strtoull(at, NULL, 0) == 1;
}

static uint64_t
count_sleeps(struct task task)
{
	static const char key[] = "\nvoluntary_ctxt_switches:";
	char text[8192];
	const char *line = strstr(task_file(task, "status", text, sizeof(text)), key);

	return line != NULL ? strtoull(line + strlen(key), NULL, 10) : 0;
}

/* One that is short of CPU polls all the same, so its wait for one counts as running. */
static void
judge_by_deeds(struct thread *thread, const struct thread *before, uint64_t span)
{
	uint64_t ran = thread->schedule.ran_ns - before->schedule.ran_ns;
	uint64_t wanted = ran + thread->schedule.waited_ns - before->schedule.waited_ns;
	bool has_slept = thread->sleeps != before->sleeps;
	bool never_sleeps =
		!has_slept && thread->status.state == 'R' && before->status.state == 'R';

	if (ran >= span / 10 * 9 || (never_sleeps && ran >= span / 50)) {
		thread->works = true;
		thread->role = thread->role != THREAD_OTHER ? thread->role : THREAD_POLLER;
	}
	/* One that does not wake at all may be hung. */
	if (wanted >= span / 10)
		thread->quiet_surveys = 0;
	else if (has_slept && ++thread->quiet_surveys >= QUIET_SURVEYS)
		thread->works = false;
}

static void
look_at(const struct threads *threads, struct thread *thread, uint64_t span)
{
	struct task_status status = task_status(thread->task);
	struct thread before = *thread;

	thread->has_gone = status.state == 0 || status.state == 'Z' || status.state == 'X';
	if (thread->has_gone) {
		thread->works = false;
		return;
	}
	thread->status = status;
	thread->schedule = task_schedule(thread->task);
	thread->ran_before[1] = before.ran_before[0];
	thread->ran_before[0] = before.schedule.ran_ns;
	if (thread->role == THREAD_OTHER)
		thread->role = role_by_name(threads, thread);
	/* A signal that stops a worker takes it out of its call. */
	if (thread->role != THREAD_OTHER && thread->role != THREAD_MAIN && status.state != 'T' &&
	    status.state != 't')
		thread->is_parked = status.state == 'S' && is_parked(thread->task);
	if (thread->role == THREAD_WORKER || thread->role == THREAD_PMD) {
		thread->works = true;
	} else {
		thread->sleeps = count_sleeps(thread->task);
		if (before.status.state != 0)
			judge_by_deeds(thread, &before, span);
	}
	thread->works &= !thread->is_parked;
}

static void
add_new(struct threads *threads)
{
	char *path = cli_format("/proc/%d/task", threads->pid);
	DIR *folder = opendir(path);
	const struct dirent *entry;
	size_t next = 0;

	while (folder != NULL && (entry = readdir(folder)) != NULL) {
		pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
		size_t at = next;

		/* The kernel lists them in our order, the oldest first. */
		while (at < threads->all.count && threads->all.at[at]->task.tid != tid)
			at++;
		if (at < threads->all.count)
			next = at + 1;
		else if (tid > 0)
			*(LIST_NEW(threads->all)) =
				(struct thread){ { threads->pid, tid }, .named_id = -1 };
	}
	if (folder != NULL)
		closedir(folder);
	free(path);
}

void
threads_survey(struct threads *threads)
{
	uint64_t now = pmu_now_ns(CLOCK_MONOTONIC);
	size_t kept = 0;

	for (size_t i = 0; i < threads->all.count; i++) {
		/* A main thread that has left stays in the folder for as long as the others run. */
		if (threads->all.at[i]->has_gone && threads->all.at[i]->task.tid != threads->pid)
			free(threads->all.at[i]);
		else
			threads->all.at[kept++] = threads->all.at[i];
	}
	threads->all.count = kept;
	add_new(threads);
	for (size_t i = 0; i < threads->all.count; i++)
		look_at(threads, threads->all.at[i], now - threads->surveyed);
	threads->surveyed = now;
}
