/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The application's process. It stays in our process group, and so keeps the terminal. */

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "read/input.h"
#include "record/record.h"

/* For an application to tidy up, before it is asked less politely. */
#define GRACE_NS (10 * NS_PER_SECOND)
/* For it to start measuring, when its run is to be shorter than this. */
#define START_UP_NS (20 * NS_PER_SECOND)
#define LOOK_NS (NS_PER_SECOND / 10)
#define MAX_ANCESTORS 64
#define MAX_ALIASES 1024

/* The last number on a line of a process's status, or 0. */
static pid_t
status_pid(pid_t pid, const char *key)
{
	char line[512];
	const char *last = NULL;
	FILE *f;

	snprintf(line, sizeof(line), "/proc/%d/status", pid);
	f = fopen(line, "re");
	while (f != NULL && last == NULL && fgets(line, sizeof(line), f) != NULL)
		last = strncmp(line, key, strlen(key)) == 0 ? strrchr(line, '\t') : NULL;
	if (f != NULL)
		fclose(f);
	return last != NULL ? (pid_t)strtol(last, NULL, 10) : 0;
}

bool
is_descendant(pid_t pid)
{
	for (unsigned int i = 0; i < MAX_ANCESTORS && pid > 1; i++) {
		pid = status_pid(pid, "PPid:");
		if (pid == getpid())
			return true;
	}
	return false;
}

static bool
is_in_other_namespace(pid_t pid)
{
	struct stat ours, theirs;
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/ns/pid", pid);
	return stat(path, &theirs) == 0 && stat("/proc/self/ns/pid", &ours) == 0 &&
	       theirs.st_ino != ours.st_ino;
}

/* Our descendants that are in PID namespaces of their own, where they go by other numbers. */
struct aliases {
	unsigned int count;
	struct {
		pid_t inner, outer;
	} at[MAX_ALIASES];
};

static void
find_aliases(struct aliases *aliases)
{
	DIR *all = opendir("/proc");
	const struct dirent *entry;

	aliases->count = 0;
	while (all != NULL && aliases->count < MAX_ALIASES && (entry = readdir(all)) != NULL) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (pid > 0 && is_in_other_namespace(pid) && is_descendant(pid)) {
			aliases->at[aliases->count].inner = status_pid(pid, "NSpid:");
			aliases->at[aliases->count++].outer = pid;
		}
	}
	if (all != NULL)
		closedir(all);
}

/* The process that a file named pmu-TIME-PID-N.jsonl is from, if it is our descendant, or 0. */
static pid_t
recorder_of(const char *name, const struct aliases *aliases)
{
	const char *number = strncmp(name, "pmu-", 4) == 0 ? strchr(name + 4, '-') : NULL;
	/* One that is recording has a file that is not packed, and there may be thousands that are.
	 */
	pid_t pid = number != NULL && strstr(name, ".gz") == NULL ?
			    (pid_t)strtol(number + 1, NULL, 10) :
			    0;

	for (unsigned int i = 0; pid != 0 && i < aliases->count; i++)
		if (aliases->at[i].inner == pid)
			return aliases->at[i].outer;
	return is_descendant(pid) ? pid : 0;
}

/* Count our descendants that record into the folder, and send them the signal unless it is 0. */
static unsigned int
signal_recorders(const char *folder, pid_t except, int signal)
{
	DIR *dir = opendir(folder);
	const struct dirent *entry;
	unsigned int count = 0;
	json_t *told = cli_need(json_object());
	struct aliases aliases;

	find_aliases(&aliases);
	while (dir != NULL && (entry = readdir(dir)) != NULL) {
		pid_t pid = recorder_of(entry->d_name, &aliases);
		char key[16];

		/* It may have several files, and may take a second signal as an order to hurry. */
		snprintf(key, sizeof(key), "%d", pid);
		if (pid != 0 && pid != except && json_object_get(told, key) == NULL)
			count += kill(pid, signal) == 0;
		json_object_set_new(told, key, json_true());
	}
	json_decref(told);
	if (dir != NULL)
		closedir(dir);
	return count;
}

static bool
names_a_region(const char *folder, const char *name)
{
	char *path = cli_format("%s/%s", folder, name);
	struct run *run = recording_survey(path);
	bool found = run != NULL && run->regions.count > 0;

	run_free(run);
	free(path);
	return found;
}

/* A recording begins with EAL, which can be long before the first queue or region. */
static bool
is_measuring(const char *folder)
{
	DIR *dir = opendir(folder);
	const struct dirent *entry;
	struct aliases aliases;
	bool found = false;

	find_aliases(&aliases);
	while (dir != NULL && !found && (entry = readdir(dir)) != NULL)
		found = recorder_of(entry->d_name, &aliases) != 0 &&
			names_a_region(folder, entry->d_name);
	if (dir != NULL)
		closedir(dir);
	return found;
}

struct child {
	const char *folder;
	pid_t pid; /* 0 once it has ended. */
	int status;
	sigset_t wished; /* The signals with which it was asked to end. */
};

/* A script round the application does not pass signals on. */
static void
ask_to_end(struct child *child, int signal)
{
	sigaddset(&child->wished, signal);
	signal_recorders(child->folder, child->pid, signal);
	if (child->pid != 0)
		kill(child->pid, signal);
}

static void
reap(struct child *child)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		if (pid == child->pid) {
			child->status = status;
			child->pid = 0;
		}
	}
}

static void
wait_for(struct child *child, const sigset_t *signals, int64_t duration)
{
	static const int steps[] = { SIGTERM, SIGINT, SIGKILL };
	int64_t deadline = duration > 0 ?
				   clock_ns(CLOCK_MONOTONIC) + RTE_MAX(duration, START_UP_NS) :
				   TIME_MAX;
	bool starting = duration > 0;
	unsigned int step = 0;

	while (child->pid != 0 || signal_recorders(child->folder, 0, 0) > 0) {
		int64_t look = starting || child->pid == 0 ? LOOK_NS : 60 * NS_PER_SECOND;
		int64_t left =
			RTE_MAX(RTE_MIN(deadline - clock_ns(CLOCK_MONOTONIC), look), (int64_t)0);
		siginfo_t info;
		int signal = sigtimedwait(
			signals, &info,
			&(struct timespec){ left / NS_PER_SECOND, left % NS_PER_SECOND });

		/* The terminal's signals reach the application too, unless it is a daemon. */
		if (signal > 0 && signal != SIGCHLD && info.si_code == SI_KERNEL && child->pid != 0)
			sigaddset(&child->wished, signal);
		else if (signal > 0 && signal != SIGCHLD)
			ask_to_end(child, signal);
		if (starting && is_measuring(child->folder)) {
			starting = false;
			deadline = clock_ns(CLOCK_MONOTONIC) + duration;
		}
		if (clock_ns(CLOCK_MONOTONIC) >= deadline) {
			if (starting)
				cli_note("the application has not started a queue or a region. "
					 "Ending it.");
			starting = false;
			if (step > 0)
				cli_note("the application has not ended. Sending SIG%s.",
					 sigabbrev_np(steps[step]));
			ask_to_end(child, steps[step]);
			step += step + 1 < RTE_DIM(steps);
			deadline = clock_ns(CLOCK_MONOTONIC) + GRACE_NS;
		}
		reap(child);
	}
}

int
launch(char **argv, const char *folder, int64_t duration_ns, bool diverts)
{
	struct child child = { .folder = folder };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t signals, before;
	int ret, number;

	sigemptyset(&child.wished);
	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGHUP);
	sigaddset(&signals, SIGQUIT);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &signals, &before);
	/* A daemon's process then stays ours when its parent ends. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &before);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawn_file_actions_init(&actions);
	if (diverts)
		posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
	ret = posix_spawnp(&child.pid, argv[0], &actions, &attributes, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	if (ret != 0)
		cli_fail("cannot run %s: %s.", argv[0], strerror(ret));
	wait_for(&child, &signals, duration_ns);
	/* The signal that ended the application must not end the report too. */
	while ((number = sigtimedwait(&signals, NULL, &(struct timespec){ 0 })) > 0)
		sigaddset(&child.wished, number);
	sigprocmask(SIG_SETMASK, &before, NULL);

	number = WIFSIGNALED(child.status) ? WTERMSIG(child.status) :
					     WEXITSTATUS(child.status) - 128;
	if (number > 0 && number != SIGKILL && number != SIGCHLD &&
	    sigismember(&child.wished, number) == 1)
		return 0;
	if (!WIFSIGNALED(child.status))
		return WEXITSTATUS(child.status);
	cli_note("the application was ended by a signal: %s.", strsignal(number));
	return 128 + number;
}
