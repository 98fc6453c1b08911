/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Timelines have a fixed number of windows, which widen as the run turns out to be longer. */

#include "model/model.h"

static void
each_timeline(struct lcore *lcore, void (*visit)(double *timeline))
{
	for (unsigned int i = 0; i < PROCESS_MAX_RECORDINGS; i++) {
		visit(lcore->accounts[i].measured);
		for (unsigned int stopwatch = 0; stopwatch < STOPWATCHES; stopwatch++)
			visit(lcore->accounts[i].busy[stopwatch]);
	}
	for (unsigned int event = 0; event < RUN_MAX_EVENTS; event++) {
		if (lcore->counters[event] == NULL)
			continue;
		visit(lcore->counters[event]->change);
		visit(lcore->counters[event]->change_ns);
	}
}

void
timeline_join_pairs(double *timeline)
{
	for (size_t i = 1; timeline != NULL && i < RUN_WINDOWS; i++) {
		timeline[i / 2] += timeline[i];
		timeline[i] = 0;
	}
}

void
run_widen_windows(struct run *run)
{
	for (size_t p = 0; p < run->processes.count; p++)
		for (size_t l = 0; l < run->processes.at[p]->lcores.count; l++)
			each_timeline(run->processes.at[p]->lcores.at[l], timeline_join_pairs);
	if (run->tracker != NULL)
		run->tracker->widen(run);
	run->window_shift++;
}

static void
free_timeline(double *timeline)
{
	free(timeline);
}

void
lcore_free_timelines(struct lcore *lcore)
{
	each_timeline(lcore, free_timeline);
}

static double
sum_of(const double *timeline)
{
	double sum = 0;

	for (unsigned int i = 0; timeline != NULL && i < RUN_WINDOWS; i++)
		sum += timeline[i];
	return sum;
}

double
timeline_busy_share(const struct lcore *lcore)
{
	double measured = 0, busy = 0;

	for (unsigned int i = 0; i < PROCESS_MAX_RECORDINGS; i++) {
		const struct account *account = &lcore->accounts[i];

		measured = fmax(measured, sum_of(account->measured));
		for (unsigned int stopwatch = 0; stopwatch < STOPWATCHES; stopwatch++)
			busy = fmax(busy, sum_of(account->busy[stopwatch]));
	}
	/* A call is charged where it ends, so one that began earlier can overfill the time. */
	return measured > 0 ? fmin(1, busy / measured) : NAN;
}
