/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Starting and ending a recording, and putting its intervals together. */

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include <rte_string_fns.h>

#include "base/ctrl.h"
#include "base/error.h"
#include "base/json.h"
#include "base/library.h"
#include "base/loan.h"
#include "base/tell.h"
#include "counter/sockets.h"
#include "record/record.h"
#include "region/collect.h"
#include "rte_pmu_plugin.h"
#include "rte_pmu_record.h"
#include "store/store.h"

#define NS_PER_MS UINT64_C(1000000)
#define INTERVAL_DEFAULT_MS 1000
#define EXIT_TIMEOUT_NS (20 * PMU_NS_PER_S)
#define EXIT_LOOK_NS (100 * NS_PER_MS)

/* Regions and their spans are registered together, so wait for the rest before naming them. */
#define NAMES_DELAY_NS (10 * NS_PER_MS)

/* The plugin takes one for each kind of device, and one for its host. */
#define MAX_SOURCES 32

/* It is held while the disk and the sources are waited for. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct recording {
	struct pmu_store *store; /* NULL under a loan, whose holder takes the lines. */
	struct pmu_named named;
	unsigned long long loads; /* The loader's count, when the objects were last listed. */
	uint64_t interval_ns;
	uint64_t due; /* These two are by CLOCK_MONOTONIC. */
	uint64_t names_due;
	uint64_t start_ns; /* Of the interval, by CLOCK_REALTIME. */
	uint64_t foreign_calls;
	unsigned int lost; /* Intervals of which some or all is missing. */
	int lost_error;
	int logged_error; /* The store's latest, which need not be logged again. */
	const char *bad_source;
} recording;

static char latest_path[PATH_MAX]; /* Under the library's lock. */

/* Whoever acts on one of these takes the lock first, so they need no order of their own. */
static RTE_ATOMIC(bool) on;
static RTE_ATOMIC(bool) has_new_names;
static RTE_ATOMIC(bool) exiting;

static struct source {
	const char *name;
	rte_pmu_record_source_cb cb;
	void *arg;
} sources[MAX_SOURCES];
static RTE_ATOMIC(unsigned int) nb_sources;

static bool
is_on(void)
{
	return rte_atomic_load_explicit(&on, rte_memory_order_relaxed);
}

/* Text that is not JSON gives the reason as its value, so that the report shows it. */
static json_t *
source_data(const struct source *source, const char *text)
{
	json_error_t error;
	json_t *data;

	errno = 0;
	data = json_loads(text, JSON_DECODE_ANY, &error);
	/* jansson's integers are signed, and a uint64_t may be beyond them. */
	if (data == NULL && json_error_code(&error) == json_error_numeric_overflow)
		data = json_loads(text, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, &error);
	if (data != NULL || errno == ENOMEM)
		return data;
	recording.bad_source = source->name;
	return json_pack("{so}", "not_json", pmu_json_text(error.text));
}

static int
add_sources(json_t *lines)
{
	int failed = 0;

	/* Acquire: pairs with the release in source_add(), which wrote the entry. */
	for (unsigned int i = 0;
	     i < rte_atomic_load_explicit(&nb_sources, rte_memory_order_acquire); i++) {
		char *text = sources[i].cb(sources[i].arg);
		json_t *line;

		if (text == NULL)
			continue;
		if (sources[i].name == NULL)
			line = json_string_nocheck(text);
		else
			line = json_pack("{ss ss so}", "type", "source", "name", sources[i].name,
					 "data", source_data(&sources[i], text));
		failed |= json_array_append_new(lines, line);
		free(text);
	}
	return failed;
}

static void
log_once(int error, const char *deed, const char *outcome)
{
	if (error != recording.logged_error)
		PMU_LOG(ERR, "cannot %s %s: %s. %s", deed, pmu_store_path(recording.store),
			pmu_store_strerror(error), outcome);
	recording.logged_error = error;
}

static int
store_lines(const json_t *lines)
{
	bool was_behind = pmu_store_error(recording.store) < 0;
	int ret = pmu_store_add(recording.store, lines), error = pmu_store_error(recording.store);

	if (error < 0 || (ret < 0 && ret != -ENOMEM))
		log_once(error ?: ret, "write",
			 error < 0 ? "The recording will catch up if that is mended." :
				     "The interval is lost.");
	else if (was_behind)
		recording.logged_error = 0;
	return ret;
}

static int
add_lines(const json_t *lines)
{
	return recording.store != NULL ? store_lines(lines) : pmu_library_loan()->add_lines(lines);
}

static void
write_interval(bool last)
{
	uint64_t end_ns = pmu_now_ns(CLOCK_REALTIME);
	uint64_t foreign = rte_atomic_load_explicit(&pmu_foreign_calls, rte_memory_order_relaxed);
	json_t *lines = json_array(), *body = json_array();
	unsigned long long loads = recording.loads;
	struct pmu_named named = recording.named;
	int partial = pmu_lines_figures(body, last), ret;
	bool has_all_samples = true;
	struct pmu_samples *samples = pmu_sampler_take(last, &has_all_samples);

	partial |= pmu_lines_samples(body, samples) | !has_all_samples;
	pmu_samples_free(samples);
	partial |= pmu_own_sockets_take(body);
	partial |= add_sources(body);
	partial |= pmu_board_take_lines(body);
	/* After the figures, so that every name that they use is there to be had. */
	ret = pmu_lines_names(lines, &named);
	ret |= pmu_sampler_has_begun() ? pmu_lines_modules(lines, &loads) : 0;
	ret |= json_array_append_new(
		lines,
		json_pack("{ss sI sI si si sI}", "type", "interval", "start_ns",
			  (json_int_t)recording.start_ns, "end_ns", (json_int_t)end_ns, "lines",
			  (int)json_array_size(body), "lost", recording.lost + (partial != 0),
			  "not_an_lcore", (json_int_t)(foreign - recording.foreign_calls)));
	ret |= json_array_extend(lines, body);
	if (last)
		ret |= json_array_append_new(lines, json_pack("{ss}", "type", "end"));
	ret = ret != 0 ? -ENOMEM : add_lines(lines);
	if (ret == 0) {
		recording.named = named;
		recording.loads = loads;
		recording.foreign_calls = foreign;
	}
	if (ret < 0 || partial != 0) {
		recording.lost++;
		recording.lost_error = ret < 0 ? ret : -ENOMEM;
	}
	recording.start_ns = end_ns;
	json_decref(lines);
	json_decref(body);
}

/*
 * So that whoever follows the recording need not wait an interval to see that measuring has begun.
 */
static bool
write_names(void)
{
	struct pmu_named named = recording.named;
	json_t *lines = json_array();
	bool done = pmu_lines_names(lines, &named) == 0 &&
		    (json_array_size(lines) == 0 || add_lines(lines) == 0);

	if (done)
		recording.named = named;
	json_decref(lines);
	return done;
}

/* Returns when there is next something to write. */
static uint64_t
write_what_is_due(uint64_t now)
{
	int tidied;

	if (now >= recording.due) {
		write_interval(false);
		recording.due = RTE_MAX(recording.due + recording.interval_ns,
					now + recording.interval_ns / 2);
	}
	if (recording.names_due == PMU_JOB_NEVER &&
	    rte_atomic_exchange_explicit(&has_new_names, false, rte_memory_order_relaxed))
		recording.names_due = now + NAMES_DELAY_NS;
	if (now >= recording.names_due)
		recording.names_due = write_names() ? PMU_JOB_NEVER : now + NAMES_DELAY_NS;
	tidied = recording.store != NULL ? pmu_store_tidy(recording.store) : 0;
	if (tidied < 0 && pmu_store_error(recording.store) == 0)
		log_once(tidied, "tidy the folder of", "It will be tried again.");
	/* The pause lets a thread that is ending the recording have the lock. */
	if (tidied > 0)
		return pmu_now_ns(CLOCK_MONOTONIC) + NS_PER_MS;
	return RTE_MIN(recording.due, recording.names_due);
}

static void
listen_to_lcores(bool listens)
{
	pmu_stats_lock();
	pmu_stats_restart(PMU_RECORDING, listens);
	pmu_stats_unlock();
	pmu_sampler_restart(listens);
	pmu_board_set_interval(listens ? recording.interval_ns / NS_PER_MS : 0);
}

static int
close_store(void)
{
	int ret = pmu_store_flush(recording.store) ?: recording.lost_error;

	if (ret < 0) {
		pmu_error_set("part of the recording %s is lost: %s.",
			      pmu_store_path(recording.store), pmu_store_strerror(ret));
		pmu_tell_loss(rte_pmu_last_error());
	} else if (recording.bad_source != NULL) {
		ret = pmu_fail(-EBADMSG,
			       "part of the recording %s is lost: "
			       "the source %s gave text that is not JSON.",
			       pmu_store_path(recording.store), recording.bad_source);
	}
	if (ret < 0)
		PMU_LOG(ERR, "%s", rte_pmu_last_error());
	pmu_store_close(recording.store);
	recording.store = NULL;
	return ret;
}

int
rte_pmu_record_stop(void)
{
	int ret;

	pthread_mutex_lock(&lock);
	if (!is_on()) {
		pthread_mutex_unlock(&lock);
		return pmu_fail(-ENOENT, "there is no recording to stop.");
	}
	pmu_board_flush();
	write_interval(true);
	listen_to_lcores(false);
	ret = recording.store != NULL ? close_store() : recording.lost_error;
	rte_atomic_store_explicit(&on, false, rte_memory_order_relaxed);
	pthread_mutex_unlock(&lock);
	return ret;
}

static void
finish(void)
{
	if (is_on())
		rte_pmu_record_stop();
}

static uint64_t
run_job(uint64_t now)
{
	uint64_t next;

	if (rte_atomic_load_explicit(&exiting, rte_memory_order_relaxed))
		finish();
	pthread_mutex_lock(&lock);
	next = is_on() ? write_what_is_due(now) : PMU_JOB_NEVER;
	pthread_mutex_unlock(&lock);
	return next;
}

static struct pmu_job job = { .run = run_job, .may_block = true };

RTE_INIT(recording_job_register)
{
	pmu_job_register(&job);
}

/* exit() may come from a signal handler, over a call that holds one of our locks or malloc's. */
static void
finish_at_exit(void)
{
	uint64_t deadline = pmu_now_ns(CLOCK_MONOTONIC) + EXIT_TIMEOUT_NS;

	rte_atomic_store_explicit(&exiting, true, rte_memory_order_relaxed);
	while (is_on() && !pmu_store_is_hung() && pmu_now_ns(CLOCK_MONOTONIC) < deadline)
		pmu_job_await(&job, EXIT_LOOK_NS);
	rte_atomic_store_explicit(&exiting, false, rte_memory_order_relaxed);
}

static void
names_changed(void)
{
	if (!rte_atomic_exchange_explicit(&has_new_names, true, rte_memory_order_relaxed))
		pmu_job_wake(&job);
}

/* It needs its unit, since a bare number could be seconds or milliseconds. */
static int
interval_from_setting(unsigned int *interval_ms)
{
	const char *text = pmu_setting("RTE_PMU_INTERVAL");
	int64_t ns = INTERVAL_DEFAULT_MS * NS_PER_MS;

	if (text != NULL && !pmu_parse_duration(text, 0, &ns))
		return pmu_fail(
			-EINVAL,
			"RTE_PMU_INTERVAL=%s: write a time with its unit, such as 250ms or 2s.",
			text);
	*interval_ms = RTE_MIN(ns / NS_PER_MS, (uint64_t)UINT32_MAX);
	return 0;
}

/* To record with no limit in place of a mistaken one could fill the disk. */
static int
limits_from_settings(struct pmu_limits *limits)
{
	const char *size = pmu_setting("RTE_PMU_MAX_SIZE"), *age = pmu_setting("RTE_PMU_MAX_AGE");
	const char *wanted;

	*limits = (struct pmu_limits){ 0 };
	if (size != NULL && (wanted = pmu_limits_set_size(limits, size)) != NULL)
		return pmu_fail(-EINVAL, "RTE_PMU_MAX_SIZE=%s: write %s.", size, wanted);
	if (age != NULL && (wanted = pmu_limits_set_age(limits, age)) != NULL)
		return pmu_fail(-EINVAL, "RTE_PMU_MAX_AGE=%s: write %s.", age, wanted);
	return 0;
}

static int
begin(const char *dir, unsigned int interval_ms)
{
	static bool at_exit;
	struct pmu_limits limits;
	json_t *lines;
	int ret = limits_from_settings(&limits);

	if (ret < 0)
		return ret;
	if (!at_exit && atexit(finish_at_exit) != 0)
		return pmu_fail_nomem();
	at_exit = true;
	recording = (struct recording){ .interval_ns = interval_ms * NS_PER_MS,
					.names_due = PMU_JOB_NEVER };
	lines = json_array();
	if (pmu_lines_header(lines, interval_ms) != 0 ||
	    pmu_lines_names(lines, &recording.named) != 0)
		ret = -ENOMEM;
	else if (pmu_library_loan() != NULL)
		ret = add_lines(lines);
	else
		ret = pmu_store_open(&recording.store, dir, lines, &limits);
	json_decref(lines);
	if (ret < 0)
		return pmu_fail(ret, "cannot make a recording in %s: %s.", dir,
				pmu_store_strerror(ret));
	if (recording.store != NULL)
		rte_strscpy(latest_path, pmu_store_path(recording.store), sizeof(latest_path));
	listen_to_lcores(true);
	/* What the sockets have counted so far is not this recording's. */
	pmu_own_sockets_take(NULL);
	recording.foreign_calls =
		rte_atomic_load_explicit(&pmu_foreign_calls, rte_memory_order_relaxed);
	recording.start_ns = pmu_now_ns(CLOCK_REALTIME);
	recording.due = pmu_now_ns(CLOCK_MONOTONIC) + recording.interval_ns;
	rte_atomic_store_explicit(&on, true, rte_memory_order_relaxed);
	pmu_job_wake(&job);
	return 0;
}

int
rte_pmu_record_start(const char *dir, unsigned int interval_ms)
{
	int ret = pmu_library_lock();

	if (ret < 0)
		return ret;
	if (dir == NULL || *dir == '\0')
		ret = pmu_fail(-EINVAL, "a recording needs a folder.");
	else if (interval_ms == 0)
		ret = interval_from_setting(&interval_ms);
	if (ret == 0 && (interval_ms < PMU_INTERVAL_MIN_MS || interval_ms > PMU_INTERVAL_MAX_MS))
		ret = pmu_fail(-EINVAL, "a recording's interval must be from 10 ms to an hour.");
	/* Not under the recording's lock: a source may hold that while it waits for our caller. */
	if (ret == 0 && is_on())
		ret = pmu_fail(-EALREADY, "%s is already being recorded.", latest_path);
	if (ret == 0)
		ret = pmu_ctrl_start();
	if (ret == 0) {
		pthread_mutex_lock(&lock);
		ret = begin(dir, interval_ms);
		pthread_mutex_unlock(&lock);
	}
	pmu_unlock();
	return ret;
}

/* One with no name gives whole lines. */
static int
source_add(const char *name, rte_pmu_record_source_cb cb, void *arg)
{
	int ret = 0;

	pmu_lock();
	if (nb_sources == MAX_SOURCES) {
		ret = pmu_fail(-ENOSPC, "%s: a recording can have %u sources.",
			       name != NULL ? name : "the plugin", MAX_SOURCES);
	} else {
		sources[nb_sources] = (struct source){ name, cb, arg };
		rte_atomic_fetch_add_explicit(&nb_sources, 1, rte_memory_order_release);
	}
	pmu_unlock();
	return ret;
}

int
rte_pmu_record_add_source(const char *name, rte_pmu_record_source_cb cb, void *arg)
{
	if (name == NULL || cb == NULL || !pmu_is_utf8(name))
		return pmu_fail(-EINVAL, "a source needs a name and a callback.");
	return source_add(name, cb, arg);
}

int
rte_pmu_feed_add_lines(char *(*cb)(void *arg), void *arg)
{
	return source_add(NULL, cb, arg);
}

static bool
configure(void)
{
	const char *dir =
		pmu_library_loan() != NULL ? "the command's folder" : pmu_setting("RTE_PMU_RECORD");
	unsigned int interval_ms = 0;
	bool samples;

	/* A mistaken interval is no reason to lose the run. */
	if (dir != NULL &&
	    (interval_from_setting(&interval_ms) < 0 || interval_ms < PMU_INTERVAL_MIN_MS ||
	     interval_ms > PMU_INTERVAL_MAX_MS)) {
		PMU_LOG(ERR, "RTE_PMU_INTERVAL takes a time from 10ms to 3600s, with its unit. "
			     "Using 1s.");
		interval_ms = INTERVAL_DEFAULT_MS;
	}
	if (dir != NULL && rte_pmu_record_start(dir, interval_ms) < 0) {
		PMU_LOG(ERR, "RTE_PMU_RECORD: %s", rte_pmu_last_error());
		pmu_tell_loss(rte_pmu_last_error());
	}
	samples = pmu_sampler_configure();
	/* Or the first packets would have no samples, and their stalls no culprits. */
	if (pmu_library_loan() == NULL || pmu_setting(PMU_SAMPLE_OBSERVED_SETTING) != NULL)
		pmu_board_await_observer();
	return samples || dir != NULL;
}

static void
stop(void)
{
	finish();
	pmu_sampler_stop();
}

/* The file is the parent's. What the parent's control thread was in the middle of is left alone. */
static void
forked(void)
{
	lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	if (is_on() && recording.store != NULL)
		pmu_store_let_go(recording.store);
	on = false;
	pmu_sampler_forked();
}

PMU_MODULE(recording, .layer = PMU_LAYER_OUTPUT, .configure = configure, .stop = stop,
	   .forked = forked, .names_changed = names_changed)
