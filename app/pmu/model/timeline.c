/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Timelines have a fixed number of windows, which widen as the run turns out to be longer. */

#include "model/model.h"

enum joining {
	SUM,
	LARGEST
};

static void
each_timeline(struct lcore *lcore, void (*visit)(double *timeline, enum joining joining))
{
	visit(lcore->longest, LARGEST);
	for (unsigned int i = 0; i < PROCESS_MAX_RECORDINGS; i++) {
		visit(lcore->accounts[i].measured, SUM);
		for (unsigned int stopwatch = 0; stopwatch < STOPWATCHES; stopwatch++)
			visit(lcore->accounts[i].busy[stopwatch], SUM);
	}
	for (unsigned int event = 0; event < RUN_MAX_EVENTS; event++) {
		if (lcore->counters[event] == NULL)
			continue;
		visit(lcore->counters[event]->change, SUM);
		visit(lcore->counters[event]->change_ns, SUM);
	}
}

static void
join_pairs(double *timeline, enum joining joining)
{
	for (size_t i = 1; timeline != NULL && i < RUN_WINDOWS; i++) {
		double *to = &timeline[i / 2];

		*to = joining == SUM ? *to + timeline[i] : RTE_MAX(*to, timeline[i]);
		timeline[i] = 0;
	}
}

void
run_widen_windows(struct run *run)
{
	for (size_t p = 0; p < run->processes.count; p++)
		for (size_t l = 0; l < run->processes.at[p]->lcores.count; l++)
			each_timeline(run->processes.at[p]->lcores.at[l], join_pairs);
	run->window_shift++;
}

static void
free_timeline(double *timeline, enum joining joining __rte_unused)
{
	free(timeline);
}

void
lcore_free_timelines(struct lcore *lcore)
{
	each_timeline(lcore, free_timeline);
}

void
timeline_share_out(struct run *run, double **timeline, int64_t start, int64_t end, double amount)
{
	/* The later time first, since it may widen the windows. */
	double *last = timeline_at(run, timeline, RTE_MIN(end, run->to) - 1);
	double *at = timeline_at(run, timeline, RTE_MIN(start, RTE_MIN(end, run->to) - 1));
	int64_t origin = RTE_MAX(run->start, run->from);
	double given = 0;

	/* The first and the last also take what is outside the timeline, so that the sums hold. */
	for (; at <= last; at++) {
		int64_t edge = (int64_t)(at - *timeline + 1) << run->window_shift;
		double share =
			(at == last ? 1 : (double)(origin - start + edge) / (double)(end - start)) -
			given;

		*at += share * amount;
		given += share;
	}
}

static double
sum_of(const double *timeline, unsigned int first, unsigned int end)
{
	double sum = 0;

	for (unsigned int i = first; timeline != NULL && i < end; i++)
		sum += timeline[i];
	return sum;
}

double
timeline_busy_share(const struct lcore *lcore, unsigned int first, unsigned int end)
{
	double measured = 0, busy = 0;

	for (unsigned int i = 0; i < PROCESS_MAX_RECORDINGS; i++) {
		const struct account *account = &lcore->accounts[i];

		measured = fmax(measured, sum_of(account->measured, first, end));
		for (unsigned int stopwatch = 0; stopwatch < STOPWATCHES; stopwatch++)
			busy = fmax(busy, sum_of(account->busy[stopwatch], first, end));
	}
	/* A call is charged where it ends, so one that began earlier can overfill a window. */
	return measured > 0 ? fmin(1, busy / measured) : NAN;
}
