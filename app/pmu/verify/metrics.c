/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Whether each metric of @topdown2 follows a load that is made for it, and the frequency is true.
 */

#include <math.h>
#include <string.h>

#include <rte_common.h>

#include "bench.h"

/* Runs among which to find one that was not preempted. */
#define CLOCK_TRIES 12

static const struct bench_load loop = { "loop", LOAD_LOOP, BENCH_ROUNDS };
static const struct bench_load guessing = { "random branches", LOAD_RANDOM_BRANCH, BENCH_ROUNDS };
static const struct bench_load cold = { "cold lines", LOAD_COLD_LINE, LOAD_PLACES };
static const struct bench_load products = { "products", LOAD_PRODUCTS, BENCH_ROUNDS };
static const struct bench_load near_jumps = { "near jumps", LOAD_NEAR_JUMPS, BENCH_ROUNDS };
static const struct bench_load far_jumps = { "far jumps", LOAD_FAR_JUMPS, 1000 };
static const struct bench_load microcode = { "microcode", LOAD_MICROCODE, BENCH_ROUNDS / 2 };
static const struct bench_load rewriting = { "self-writing code", LOAD_SELF_WRITING, 4000 };

/* A share that must be higher under one load than under another, by at least so much. */
static const struct rise {
	const char *name, *set;
	const struct bench_load *more, *less;
	double by;
	const char *metric, *on_arm; /* The second is its name there, if that differs. */
} rises[] = {
	{ "topdown1-frontend-rises", "@topdown1", &far_jumps, &products, 0.1, "frontend_bound" },
	{ "topdown1-backend-rises", "@topdown1", &cold, &guessing, 0.1, "backend_bound" },
	{ "topdown1-speculation-rises", "@topdown1", &guessing, &loop, 0.05, "bad_speculation" },
	{ "topdown1-retiring-rises", "@topdown1", &loop, &cold, 0.1, "retiring" },
	{ "fetch-latency-rises", "@frontend", &far_jumps, &products, 0.1, "fetch_latency",
	  "fetch_memory" },
	{ "fetch-bandwidth-rises", "@frontend", &near_jumps, &products, 0.05, "fetch_bandwidth",
	  "fetch_core" },
	{ "memory-bound-rises", "@backend", &cold, &products, 0.2, "memory_bound" },
	{ "core-bound-rises", "@backend", &products, &cold, 0.2, "core_bound" },
	{ "mispredicts-rise", "@speculation", &guessing, &loop, 0.05, "branch_mispredicts" },
	{ "machine-clears-rise", "@speculation", &rewriting, &loop, 0.01, "machine_clears" },
	{ "heavy-operations-rise", "@retiring", &microcode, &loop, 0.05, "heavy_operations" },
	{ "light-operations-rise", "@retiring", &loop, &microcode, 0.1, "light_operations" },
};

struct search {
	const char *name, *other_name;
	double value;
};

static void
find_metric(const struct rte_pmu_metric *metric, void *arg)
{
	struct search *search = arg;

	if (strcmp(metric->name, search->name) == 0 ||
	    strcmp(metric->name, search->other_name ?: "") == 0)
		search->value = metric->value;
}

static double
share_under(struct bench *bench, const struct rise *rise, const struct bench_load *load)
{
	struct search search = { rise->metric, rise->on_arm, NAN };

	bench_metrics(bench, load, BENCH_TRIES, find_metric, &search);
	if (!isnan(search.value))
		bench_keep(bench, search.value, "%s: the share", load->name);
	return search.value;
}

void
verify_level2(struct bench *bench)
{
	for (const struct rise *rise = rises; rise < rises + RTE_DIM(rises); rise++) {
		double more, less;

		bench_open(bench, rise->name, rise->set, NULL);
		more = share_under(bench, rise, rise->more);
		less = share_under(bench, rise, rise->less);
		/* A share has no value where its parent's stalls were none. */
		bench_judge(bench, more - (isnan(less) ? 0 : less), NAN, rise->by, 1.2);
	}
}

static double
latest(const struct bench *bench, const char *name)
{
	for (unsigned int i = bench->result.nb_readings; i-- > 0;)
		if (strcmp(strrchr(bench->readings[i].name, ' ') + 1, name) == 0)
			return bench->readings[i].value;
	return NAN;
}

/* x86's time stamp counter runs at the nominal rate, so time gives the same ratio. */
void
verify_frequency(struct bench *bench)
{
	double best = NAN, truth = NAN;

	bench_open(bench, "frequency", "@frequency", NULL);
	for (unsigned int i = 0; i < CLOCK_TRIES && bench->note[0] == '\0'; i++) {
		struct search search = { "frequency_ratio", NULL, NAN };
		char name[16];
		double by_time;

		snprintf(name, sizeof(name), "try %u", i + 1);
		bench_metrics(bench, &(struct bench_load){ name, LOAD_PRODUCTS, BENCH_ROUNDS }, 1,
			      find_metric, &search);
		by_time = latest(bench, "cycles") / latest(bench, "tsc");
		/* Whatever else runs meanwhile only adds time. */
		if (!(by_time <= truth)) {
			truth = by_time;
			best = search.value;
		}
	}
	/* Cycles that stay at 0 would agree with each other. */
	bench_judge(bench, best > 0 ? best : NAN, truth, 0.9 * truth, 1.1 * truth);
}
