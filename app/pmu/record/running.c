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

static void
record_intervals(struct attachment *attachment, struct keeper *keeper,
		 const struct running_request *request, const sigset_t *signals)
{
	uint64_t interval = request->settings.interval_ns, due = now_ns() + interval;
	uint64_t end = request->duration_ns > 0 ? now_ns() + request->duration_ns : UINT64_MAX;
	bool is_last = false, is_untidy = false;

	while (!is_last) {
		uint64_t until = RTE_MIN(due, now_ns() + (is_untidy ? 0 : ATTACH_SURVEY_NS));
		json_t *lines;

		is_last = is_interrupted(signals, RTE_MIN(until, end));
		is_last |= !attach_survey(attachment) || now_ns() >= end;
		/* No sliver of an interval is left for the end. */
		if (is_last || (now_ns() >= due && due + interval / 2 <= end)) {
			lines = attach_interval(attachment, is_last);
			keeper_add(keeper, lines);
			json_decref(lines);
		}
		if (now_ns() >= due)
			due = RTE_MAX(due + interval, now_ns() + interval / 2);
		is_untidy = pmu_store_tidy(keeper->store) > 0;
	}
}

bool
running_record(const struct running_request *request, const char *folder)
{
	char *name = application_name(&request->application);
	struct attachment *attachment;
	struct keeper keeper = { 0 };
	struct endings endings;
	json_t *lines;
	bool is_whole;

	endings_block(&endings);
	attachment = attach_open(&request->application, &request->settings, &lines);
	keeper_open(&keeper, folder, lines, &request->limits);
	json_decref(lines);
	cli_note("observing %s from outside. Ctrl-C ends that, and it runs on.%s", name,
		 request->settings.observer.sample == NULL ?
			 " --stacks would add its hottest functions." :
			 "");
	record_intervals(attachment, &keeper, request, &endings.signals);
	is_whole = keeper_close(&keeper);
	attach_close(attachment);
	endings_unblock(&endings);
	free(name);
	return is_whole;
}
