/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Starting and ending a recording, and putting its intervals together. */

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "keeper.h"
#include "record/record.h"
#include "record/sampler.h"
#include "region/names.h"
#include "region/store.h"
#include "rte_pmu_record.h"

#define NS_PER_MS UINT64_C(1000000)
#define INTERVAL_DEFAULT_MS 1000
#define INTERVAL_MIN_MS 10
#define INTERVAL_MAX_MS 3600000
#define EXIT_PATIENCE_NS (20 * PMU_NS_PER_S)
#define MAX_SOURCES 8

/* Taken after the library's lock, and before the store's. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct recording {
	bool on;
	struct pmu_journal journal;
	struct pmu_named named;
	struct pmu_modules modules;
	uint64_t interval_ns;
	uint64_t due; /* By CLOCK_MONOTONIC. */
	uint64_t start_ns; /* Of the interval, by CLOCK_REALTIME. */
	uint64_t foreign_calls;
	unsigned int lost; /* Intervals of which some or all is missing. */
	int lost_error;
	const char *bad_source;
} recording;

static struct source {
	const char *name;
	rte_pmu_record_source_cb cb;
	void *arg;
} sources[MAX_SOURCES];
static unsigned int nb_sources;

static int
add_sources(json_t *lines)
{
	int failed = 0;

	for (unsigned int i = 0; i < __atomic_load_n(&nb_sources, __ATOMIC_ACQUIRE); i++) {
		char *text = sources[i].cb(sources[i].arg);
		json_t *data;

		if (text == NULL)
			continue;
		errno = 0;
		data = json_loads(text, JSON_DECODE_ANY, NULL);
		if (data == NULL && errno != ENOMEM)
			recording.bad_source = sources[i].name;
		failed |= json_array_append_new(lines,
						json_pack("{ss ss so}", "type", "source", "name",
							  sources[i].name, "data", data));
		free(text);
	}
	return failed;
}

static void
write_interval(bool last)
{
	uint64_t end_ns = pmu_now_ns(CLOCK_REALTIME);
	uint64_t foreign = __atomic_load_n(&pmu_foreign_calls, __ATOMIC_RELAXED);
	json_t *lines = json_array(), *body = json_array();
	struct pmu_modules modules = recording.modules;
	struct pmu_named named = recording.named;
	int partial = pmu_lines_figures(body, last), ret;

	partial |= pmu_sampler_lines(body, last);
	partial |= add_sources(body);
	/* After the figures, so that every name that they use is there to be had. */
	ret = pmu_lines_names(lines, &named);
	ret |= pmu_modules_lines(lines, &modules);
	ret |= json_array_append_new(
		lines,
		json_pack("{ss sI sI si si sI}", "type", "interval", "start_ns",
			  (json_int_t)recording.start_ns, "end_ns", (json_int_t)end_ns, "lines",
			  (int)json_array_size(body), "lost", recording.lost + (partial != 0),
			  "not_an_lcore", (json_int_t)(foreign - recording.foreign_calls)));
	ret |= json_array_extend(lines, body);
	if (last)
		ret |= json_array_append_new(lines, json_pack("{ss}", "type", "end"));
	ret = ret != 0 ? -ENOMEM : pmu_journal_add(&recording.journal, lines);
	if (ret == 0) {
		recording.named = named;
		recording.modules = modules;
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

/* Not at the interval's end: dpdk-pmu record takes this line for the start of measuring. */
static bool
name_first_region(void)
{
	struct pmu_named named = recording.named;
	json_t *lines = json_array();

	if (pmu_lines_names(lines, &named) == 0 && pmu_journal_add(&recording.journal, lines) == 0)
		recording.named = named;
	json_decref(lines);
	return recording.named.regions > 0;
}

uint64_t
pmu_record_work(void)
{
	uint64_t next = UINT64_MAX, now;

	pthread_mutex_lock(&lock);
	now = pmu_now_ns(CLOCK_MONOTONIC);
	if (recording.on && now >= recording.due) {
		write_interval(false);
		recording.due = RTE_MAX(recording.due + recording.interval_ns,
					now + recording.interval_ns / 2);
	}
	if (recording.on) {
		bool retry = recording.named.regions == 0 && pmu_nb_regions() > 0 &&
			     !name_first_region();

		next = recording.due;
		if (pmu_sampler_drain() || retry)
			next = RTE_MIN(next, now + PMU_DRAIN_NS);
	}
	pthread_mutex_unlock(&lock);
	return next;
}

static void
listen_to_lcores(bool on)
{
	pmu_store_lock();
	pmu_store_restart(PMU_RECORDING, on);
	pmu_store_unlock();
	pmu_sampler_restart();
}

int
rte_pmu_record_stop(void)
{
	int ret;

	pthread_mutex_lock(&lock);
	if (!recording.on) {
		pthread_mutex_unlock(&lock);
		return pmu_fail(-ENOENT, "there is no recording to stop.");
	}
	write_interval(true);
	listen_to_lcores(false);
	ret = recording.journal.error < 0 ? recording.journal.error : recording.lost_error;
	if (ret == -ENOMEM && recording.bad_source != NULL)
		ret = pmu_fail(-EBADMSG,
			       "part of the recording %s is lost: "
			       "the source %s gave text that is not JSON.",
			       recording.journal.path, recording.bad_source);
	else if (ret < 0)
		pmu_error_set("part of the recording %s is lost: %s.", recording.journal.path,
			      strerror(-ret));
	if (ret < 0)
		PMU_LOG(ERR, "%s", rte_pmu_last_error());
	pmu_journal_close(&recording.journal);
	__atomic_store_n(&recording.on, false, __ATOMIC_RELAXED);
	pthread_mutex_unlock(&lock);
	return ret;
}

static void
stop(void)
{
	if (__atomic_load_n(&recording.on, __ATOMIC_RELAXED))
		rte_pmu_record_stop();
}

/* exit() may come from a signal handler, over a call that holds one of our locks or malloc's. */
static void
stop_at_exit(void)
{
	if (__atomic_load_n(&recording.on, __ATOMIC_RELAXED))
		pmu_keeper_run(stop, EXIT_PATIENCE_NS);
}

/* "250ms", "2s" or "0.5s". A bare number could be either. */
static int
interval_from_setting(unsigned int *interval_ms)
{
	const char *text = pmu_setting("RTE_PMU_INTERVAL"), *at;
	uint64_t whole = 0, thousandths = 0, scale;

	*interval_ms = INTERVAL_DEFAULT_MS;
	if (text == NULL)
		return 0;
	at = text + strspn(text, " \t");
	at = *at == '.' ? at : pmu_parse_number(at, &whole);
	if (at != NULL && *at == '.')
		for (scale = 100, at++; *at >= '0' && *at <= '9'; at++, scale /= 10)
			thousandths += (*at - '0') * scale;
	if (at != NULL && whole <= INTERVAL_MAX_MS) {
		char unit[8] = "", more;

		if (sscanf(at, "%7s %c", unit, &more) != 1)
			unit[0] = '\0';
		scale = pmu_name_equal(unit, "ms") ? 1 : pmu_name_equal(unit, "s") ? 1000 : 0;
		*interval_ms =
			RTE_MIN((whole * 1000 + thousandths) * scale / 1000, (uint64_t)UINT32_MAX);
		if (scale != 0)
			return 0;
	}
	return pmu_fail(-EINVAL,
			"RTE_PMU_INTERVAL=%s: write a time with its unit, such as 250ms or 2s.",
			text);
}

static int
begin(const char *dir, unsigned int interval_ms)
{
	static bool at_exit;
	json_t *lines;
	int ret;

	if (recording.on)
		return pmu_fail(-EALREADY, "%s is already being recorded.", recording.journal.path);
	if (!at_exit && atexit(stop_at_exit) != 0)
		return pmu_fail_nomem();
	at_exit = true;
	recording = (struct recording){ .interval_ns = interval_ms * NS_PER_MS };
	ret = pmu_journal_open(&recording.journal, dir);
	if (ret < 0)
		return ret;
	lines = json_array();
	if (pmu_lines_header(lines, interval_ms) != 0 ||
	    pmu_lines_names(lines, &recording.named) != 0)
		ret = -ENOMEM;
	else
		ret = pmu_journal_add(&recording.journal, lines);
	json_decref(lines);
	ret = ret < 0 ? ret : recording.journal.error;
	if (ret < 0) {
		pmu_error_set("cannot write %s: %s.", recording.journal.path, strerror(-ret));
		unlink(recording.journal.path);
		pmu_journal_close(&recording.journal);
		return ret;
	}
	listen_to_lcores(true);
	recording.foreign_calls = __atomic_load_n(&pmu_foreign_calls, __ATOMIC_RELAXED);
	recording.start_ns = pmu_now_ns(CLOCK_REALTIME);
	recording.due = pmu_now_ns(CLOCK_MONOTONIC) + recording.interval_ns;
	__atomic_store_n(&recording.on, true, __ATOMIC_RELAXED);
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
	if (ret == 0 && (interval_ms < INTERVAL_MIN_MS || interval_ms > INTERVAL_MAX_MS))
		ret = pmu_fail(-EINVAL, "a recording's interval must be from 10 ms to an hour.");
	if (ret == 0) {
		/* The keeper waits for this lock, and so sees the recording. */
		pthread_mutex_lock(&lock);
		ret = pmu_keeper_start();
		if (ret == 0)
			ret = begin(dir, interval_ms);
		pthread_mutex_unlock(&lock);
	}
	pmu_unlock();
	return ret;
}

int
rte_pmu_record_add_source(const char *name, rte_pmu_record_source_cb cb, void *arg)
{
	int ret = 0;

	if (name == NULL || cb == NULL || !pmu_is_utf8(name))
		return pmu_fail(-EINVAL, "a source needs a name and a callback.");
	pmu_lock();
	if (nb_sources == MAX_SOURCES) {
		ret = pmu_fail(-ENOSPC, "%s: a recording can have %u sources.", name, MAX_SOURCES);
	} else {
		sources[nb_sources] = (struct source){ name, cb, arg };
		__atomic_fetch_add(&nb_sources, 1, __ATOMIC_RELEASE);
	}
	pmu_unlock();
	return ret;
}

static bool
configure(void)
{
	const char *dir = pmu_setting("RTE_PMU_RECORD");
	unsigned int interval_ms;

	if (dir == NULL)
		return false;
	/* A mistaken interval is no reason to lose the run. */
	if (interval_from_setting(&interval_ms) < 0 || interval_ms < INTERVAL_MIN_MS ||
	    interval_ms > INTERVAL_MAX_MS) {
		PMU_LOG(ERR, "RTE_PMU_INTERVAL takes a time from 10ms to 3600s, with its unit. "
			     "Using 1s.");
		interval_ms = INTERVAL_DEFAULT_MS;
	}
	if (rte_pmu_record_start(dir, interval_ms) < 0)
		PMU_LOG(ERR, "RTE_PMU_RECORD: %s", rte_pmu_last_error());
	return true;
}

/* The file is the parent's. What the parent's keeper was in the middle of is left alone. */
static void
forked(void)
{
	lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	if (recording.on)
		close(recording.journal.fd);
	recording.on = false;
}

const struct pmu_stage pmu_record_stage = {
	.configure = configure,
	.stop = stop,
	.forked = forked,
};
