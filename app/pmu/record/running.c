/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Recording a process that is already running, until it ends or the user has had enough. */

#include <signal.h>

#include "base/clock.h"
#include "record/record.h"
#include "store/store.h"

static uint64_t
now_ns(void)
{
	return pmu_now_ns(CLOCK_MONOTONIC);
}

/* Whether one of the signals came before that time. */
static bool
is_interrupted(const sigset_t *signals, uint64_t until)
{
	uint64_t now = now_ns(), ns = until - RTE_MIN(until, now);

	return sigtimedwait(signals, NULL,
			    &(struct timespec){ ns / PMU_NS_PER_S, ns % PMU_NS_PER_S }) > 0;
}

void
endings_block(struct endings *endings)
{
	sigemptyset(&endings->signals);
	sigaddset(&endings->signals, SIGINT);
	sigaddset(&endings->signals, SIGTERM);
	/* Under nohup it is ignored, which to block it would undo. */
	if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
		sigaddset(&endings->signals, SIGHUP);
	sigprocmask(SIG_BLOCK, &endings->signals, &endings->before);
}

void
endings_unblock(const struct endings *endings)
{
	/* A second Ctrl-C meanwhile must not end the report. */
	while (is_interrupted(&endings->signals, 0))
		continue;
	if (sigismember(&endings->signals, SIGHUP))
		signal(SIGHUP, SIG_DFL);
	sigprocmask(SIG_SETMASK, &endings->before, NULL);
}

/* Returns the first error, with which the recording is not whole. */
static int
record_intervals(struct attachment *attachment, struct pmu_store *store,
		 const struct running_request *request, const sigset_t *signals)
{
	uint64_t interval = request->settings.interval_ns, due = now_ns() + interval;
	uint64_t end = request->duration_ns > 0 ? now_ns() + request->duration_ns : UINT64_MAX;
	bool is_last = false, is_untidy = false;
	json_int_t lost = 0;
	int error = 0;

	while (!is_last) {
		uint64_t until = RTE_MIN(due, now_ns() + (is_untidy ? 0 : ATTACH_SURVEY_NS));
		json_t *lines;
		int ret;

		is_last = is_interrupted(signals, RTE_MIN(until, end));
		is_last |= !attach_survey(attachment) || now_ns() >= end;
		/* No sliver of an interval is left for the end. */
		if (is_last || (now_ns() >= due && due + interval / 2 <= end)) {
			lines = attach_interval(attachment, is_last);
			pmu_json_put(json_array_get(lines, 0), "lost", lost);
			ret = pmu_store_add(store, lines);
			lost += ret < 0;
			error = error ?: ret;
			json_decref(lines);
		}
		if (now_ns() >= due)
			due = RTE_MAX(due + interval, now_ns() + interval / 2);
		is_untidy = pmu_store_tidy(store) > 0;
	}
	while (pmu_store_tidy(store) > 0)
		continue;
	return pmu_store_error(store) ?: error;
}

bool
running_record(const struct running_request *request, const char *folder)
{
	char *name = application_name(&request->application);
	struct attachment *attachment;
	struct pmu_store *store;
	struct endings endings;
	json_t *lines;
	int ret;

	endings_block(&endings);
	attachment = attach_open(&request->application, &request->settings, &lines);
	ret = pmu_store_open(&store, folder, lines, &request->limits);
	json_decref(lines);
	if (ret < 0)
		cli_fail("cannot make a recording in %s: %s.", folder, pmu_store_strerror(ret));
	cli_note("observing %s from outside. Ctrl-C ends that, and it runs on.%s", name,
		 request->settings.observer.sample == NULL ?
			 " --stacks would add its hottest functions." :
			 "");
	ret = record_intervals(attachment, store, request, &endings.signals);
	if (ret < 0)
		cli_note("part of the recording %s is lost: %s.", pmu_store_path(store),
			 pmu_store_strerror(ret));
	pmu_store_close(store);
	attach_close(attachment);
	endings_unblock(&endings);
	free(name);
	return ret == 0;
}
