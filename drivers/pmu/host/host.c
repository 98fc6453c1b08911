/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The plugin's life in the process: starting its sources and its thread, and calling them. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rte_errno.h>

#include "base/atomic.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/thread.h"
#include "channel.h"
#include "parts.h"
#include "region/feed.h"
#include "tell.h"

#define NS_PER_MS UINT64_C(1000000)

static const char *problem; /* Why there is no library. */
static bool sees_calls;
static struct host_jump *jumps;
static sem_t wake;

void
host_misses_call(const char *source)
{
	host_source_named(source)->misses_calls = true;
}

bool
host_sees_all_calls(const char *source)
{
	return sees_calls && !host_source_named(source)->misses_calls;
}

void *
host_jump_to(const char *name, void *function)
{
	struct host_jump *jump = jumps;
	void *real;

	while (jump != NULL && strcmp(jump->name, name) != 0)
		jump = jump->next;
	real = jump != NULL ? jump->real() : NULL;
	if (real != NULL)
		*jump->to = function != NULL ? function : real;
	return real;
}

static char *
line_of(const char *name, json_t *data)
{
	json_t *line = json_pack("{ss ss so}", "type", "source", "name", name, "data", data);
	char *text = line != NULL ? json_dumps(line, JSON_COMPACT) : NULL;

	json_decref(line);
	return text;
}

static char *
source_text(void *arg)
{
	const struct host_source *source = arg;
	json_t *data = source->interval();

	/* An application's source may have the same name. */
	json_object_set_new(data, "plugin", json_true());
	return line_of(source->name, data);
}

static char *
totals_text(void)
{
	json_t *all = json_object();
	int failed = 0;
	char *text;

	FOREACH_SOURCE(source, interval) {
		json_t *data = source->totals != NULL ? source->totals() : json_object();

		failed |= json_object_set_new(data, "queues", source->queue_totals(source));
		failed |= json_object_set_new(data, "plugin", json_true());
		failed |= json_object_set_new(all, source->name, data);
	}
	text = failed == 0 ? json_dumps(all, JSON_COMPACT | JSON_ENSURE_ASCII) : NULL;
	json_decref(all);
	return text;
}

static char *
notes_text(void *arg __rte_unused)
{
	return line_of("host", host_notes_json());
}

/* The application sees errno and rte_errno as DPDK left them. */
static void
call_source(struct host_call *call, bool is_after)
{
	int saved = errno, saved_rte = rte_errno;

	FOREACH_SOURCE(source, before)
		if (strcmp(source->name, call->source) == 0)
			(is_after ? source->after : source->before)(call);
	errno = saved;
	rte_errno = saved_rte;
}

static bool
before(struct host_call *call)
{
	if (!host_is_running())
		return false;
	call_source(call, false);
	return true;
}

static void
after(struct host_call *call)
{
	if (host_is_running())
		call_source(call, true);
}

static pmu_thread_result_t
run_thread(void *started)
{
	/* It traces nothing, so give back the trace buffer that EAL has made for it. */
	rte_thread_unregister();
	host_threads_start();
	sem_post(started);
	if (host_is_dormant())
		host_sessions_serve();
	while (!host_signal_is_pending()) {
		uint64_t next = host_poll() * NS_PER_MS + pmu_now_ns(CLOCK_MONOTONIC);

		sem_clockwait(&wake, CLOCK_MONOTONIC,
			      &(struct timespec){ (time_t)(next / PMU_NS_PER_S),
						  (long)(next % PMU_NS_PER_S) });
	}
	host_pmu.record_stop();
	host_other_copy_stop();
	host_signal_release();
	return 0;
}

static void
start_thread(void)
{
	const char *flush = secure_getenv("RTE_PMU_FLUSH_ON_SIGNAL");
	static sem_t started;

	sem_init(&wake, 0, 0);
	sem_init(&started, 0, 0);
	if (pmu_control_thread_create(&(pthread_t){ 0 }, "dpdk-pmu-host", run_thread, &started)) {
		host_note("The plugin could not start its thread, and may miss devices that start "
			  "later.");
		return;
	}
	/* After this it needs no more of EAL's memory, which the application may then free. */
	while (sem_wait(&started) < 0)
		continue;
	if (flush != NULL && strcmp(flush, "1") == 0 && !host_is_dormant())
		host_signals_catch(&wake);
}

/*
 * Neither the lcores nor the library's threads are in the child, and the counters are the parent's.
 */
static void
has_forked(void)
{
	static RTE_ATOMIC(bool) told;

	if (host_is_running() && !host_is_dormant() &&
	    !rte_atomic_exchange_explicit(&told, true, rte_memory_order_relaxed))
		host_tell("%s forked after rte_eal_init(), and its child is not measured. If it is "
			  "a daemon, keep it in the foreground.",
			  program_invocation_short_name);
}

static void
forked(void)
{
	host_notes_forked();
	host_channel_forked();
	if (!host_set_running(false))
		return;
	FOREACH_SOURCE(source, forked)
		source->forked();
}

static void
load(void)
{
	static bool tried;

	if (tried)
		return;
	tried = true;
	host_mode_read();
	problem = host_bind(host_is_dormant());
	if (host_is_dormant() && problem == NULL)
		host_sessions_prepare();
}

/* The library has only logged why it has no recording, and a daemon's log may go nowhere. */
static void
check_recording(void)
{
	const char *folder = secure_getenv("RTE_PMU_RECORD");
	int ret = folder != NULL && folder[strspn(folder, PMU_BLANKS)] != '\0' ?
			  host_pmu.record_start(folder, 0) :
			  0;

	if (ret == -EACCES)
		host_tell("%s is not measured: %s It runs as user %u. Record into a folder that "
			  "this user can reach and write to.",
			  program_invocation_short_name, host_pmu.last_error(), geteuid());
	else if (ret < 0 && ret != -EALREADY && ret != -EINVAL)
		host_tell("%s is not measured: %s", program_invocation_short_name,
			  host_pmu.last_error());
}

static void
start(bool sees, struct host_jump *all_jumps)
{
	static bool tried;

	if (tried)
		return;
	tried = true;
	sees_calls = sees;
	jumps = all_jumps;
	load();
	if (problem == NULL && host_is_dormant())
		problem = host_channel_open();
	else if (problem == NULL && host_pmu.init() < 0)
		problem = host_pmu.last_error();
	if (problem != NULL) {
		host_tell("%s is not measured: %s", program_invocation_short_name, problem);
		return;
	}
	check_recording();
	host_other_copy_start();
	for (struct host_source *source = host_sources; source != NULL; source = source->next)
		source->started = source->start == NULL || source->start(sees_calls);
	FOREACH_SOURCE(source, interval)
		if (host_pmu.feed_add_lines(source_text, source) < 0)
			host_tell("%s", host_pmu.last_error());
	/* Last, so that an interval has the notes that the sources made while writing it. */
	if (host_pmu.feed_add_lines(notes_text, NULL) < 0)
		host_tell("%s", host_pmu.last_error());
	host_pmu.feed_ops_get(PMU_FEED_VERSION)->set_totals(totals_text);
	pthread_atfork(NULL, has_forked, forked);
	host_set_running(true);
	start_thread();
}

const struct host_hooks dpdk_pmu_ethdev_hooks = {
	.load = load,
	.start = start,
	.finish = host_finish,
	.before = before,
	.after = after,
	.signalling = host_signalling,
	.signalled = host_signalled,
	.disguise = host_signal_disguise,
};
