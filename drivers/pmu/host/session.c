/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * A dormant plugin's sessions. Each is one whole use of the plugin's own copy of the library, which
 * is set up as the environment would set it up for `record`. Between two, the library has no
 * thread, descriptor or counter, and the host's thread sleeps.
 */

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/dormant.h"
#include "base/tasks.h"
#include "channel.h"
#include "engine/engine.h"
#include "parts.h"
#include "region/feed.h"

#define NS_PER_MS UINT64_C(1000000)
#define PATIENCE_NS (PMU_DORMANT_PATIENCE_S * PMU_NS_PER_S)
#define LOOK_MS 100

static bool forbids_perf;
static unsigned int tried_filters; /* How many seccomp filters that was found under. */
static RTE_ATOMIC(bool) has_recording;

static void
keep_most_filters(const struct pmu_task *task, void *arg)
{
	unsigned int *most = arg;

	*most = RTE_MAX(*most, task->filters);
}

static unsigned int
count_filters(void)
{
	unsigned int most = 0;

	pmu_tasks_each(keep_most_filters, &most);
	return most;
}

/*
 * A seccomp filter may kill for a call that it does not list, as systemd's does, and nothing tells
 * that but to try. So a child tries, while the process is small. It runs no handler of a fork's,
 * and raises no SIGCHLD.
 */
void
host_sessions_prepare(void)
{
	int status = 0;
	long child;

	if (prctl(PR_GET_SECCOMP) <= 0)
		return;
	tried_filters = count_filters();
	child = syscall(SYS_clone, 0, 0, 0, 0, 0);
	if (child == 0) {
		sigset_t all;

		sigfillset(&all);
		sigprocmask(SIG_SETMASK, &all, NULL);
		prctl(PR_SET_DUMPABLE, 0);
		syscall(SYS_perf_event_open, NULL, 0, -1, -1, 0);
		syscall(SYS_exit_group, 0);
	}
	while (child > 0 && waitpid((pid_t)child, &status, __WCLONE) < 0 && errno == EINTR)
		continue;
	forbids_perf = child < 0 || status != 0;
}

/* NULL, after a refusal, if it is none. */
static json_t *
receive_request(void)
{
	uint64_t deadline = pmu_now_ns(CLOCK_MONOTONIC) + PATIENCE_NS;
	static char text[PMU_DORMANT_REQUEST_MAX];
	const char *end = NULL, *problem = NULL;
	json_t *request;
	int size = 0, more = 0;

	while (end == NULL && more >= 0 && size < (int)sizeof(text) &&
	       pmu_now_ns(CLOCK_MONOTONIC) < deadline) {
		more = host_channel_receive(text + size, sizeof(text) - size, LOOK_MS);
		size += RTE_MAX(more, 0);
		end = memchr(text, '\n', size);
	}
	request = end != NULL ? json_loadb(text, end - text, 0, NULL) : NULL;
	if (end == NULL && more >= 0 && size < (int)sizeof(text))
		problem = "no whole request came in " RTE_STR(PMU_DORMANT_PATIENCE_S) " s.";
	else if (!json_is_integer(json_object_get(request, "version")) ||
		 !json_is_object(json_object_get(request, "settings")))
		problem = "that is not a request.";
	else if (json_integer_value(json_object_get(request, "version")) != PMU_DORMANT_VERSION)
		problem = "it is of another release of dpdk-pmu. Use that release's command.";
	else if (count_filters() > tried_filters)
		problem = "the process has put up a seccomp filter since EAL started, which might "
			  "kill it for the plugin's system calls.";
	if (problem == NULL)
		return request;
	host_channel_refuse(problem);
	json_decref(request);
	return NULL;
}

static int
add_lines(const json_t *lines)
{
	rte_atomic_store_explicit(&has_recording, true, rte_memory_order_relaxed);
	return host_channel_send(lines);
}

/* Until the client has had enough, or has gone, or has fallen silent. */
static void
measure(void)
{
	uint64_t due = 0, silence = 0;
	char text[256];
	int size;

	do {
		uint64_t now = pmu_now_ns(CLOCK_MONOTONIC);

		if (now >= due)
			due = now + host_poll() * NS_PER_MS;
		size = host_channel_receive(text, sizeof(text), (due - now) / NS_PER_MS + 1);
		/* Time in which this thread was held up too, as the machine may be, is no fault. */
		silence += RTE_MIN(pmu_now_ns(CLOCK_MONOTONIC) - now, LOOK_MS * NS_PER_MS);
		silence = size > 0 ? 0 : silence;
		for (int i = 0; i < size; i++)
			size = text[i] == '\n' ? size : -1;
	} while (size >= 0 && silence < PATIENCE_NS);
	if (size >= 0)
		host_note(
			"The plugin switched itself off, since \"record\" had been stopped or held "
			"up for %d s.",
			PMU_DORMANT_PATIENCE_S);
}

/*
 * The wrappers go in before the engine counts, and come out after it has stopped. So all queues
 * have one window, and the last interval finds each lcore as it was.
 */
static void
run_session(const struct pmu_loan *loan)
{
	host_notes_restart();
	rte_atomic_store_explicit(&has_recording, false, rte_memory_order_relaxed);
	if (host_pmu.feed_ops_get(PMU_FEED_VERSION)->lend(loan) < 0 ||
	    !rte_atomic_load_explicit(&has_recording, rte_memory_order_relaxed)) {
		host_channel_refuse(host_pmu.last_error());
		engine_release_library();
		return;
	}
	if (forbids_perf)
		host_note("No events are counted: the process's seccomp filter would kill it for "
			  "perf_event_open(). In a systemd unit, add "
			  "SystemCallFilter=perf_event_open.");
	host_threads_restart();
	host_switch(loan->settings);
	if (engine_switch_on())
		measure();
	else
		host_note("Queues are not measured: %s", host_pmu.last_error());
	engine_switch_off();
	host_pmu.record_stop();
	host_switch(NULL);
	engine_release_library();
}

void
host_sessions_serve(void)
{
	for (;;) {
		int socket = host_channel_accept();
		json_t *request = receive_request();

		if (request != NULL)
			run_session(&(struct pmu_loan){ json_object_get(request, "settings"),
							socket, forbids_perf, add_lines });
		json_decref(request);
		host_channel_hang_up();
	}
}
