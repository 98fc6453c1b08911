/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Whether top-down's shares are shares, and follow the load; and whether Intel's slots add up. */

#include <math.h>
#include <string.h>

#include <rte_common.h>

#include "bench.h"

#define SET "@topdown"
#define SLEEPS 7

enum {
	BUSY,
	GUESSING,
	WAITING,
	NB_LOADS
};

static const struct bench_load loads[NB_LOADS] = {
	[BUSY] = { "loop", LOAD_LOOP, 4 * BENCH_ROUNDS },
	[GUESSING] = { "random branches", LOAD_RANDOM_BRANCH, 4 * BENCH_ROUNDS },
	[WAITING] = { "cold lines", LOAD_COLD_LINE, LOAD_PLACES },
};

/* A share that must be higher under one load than under another, by at least so much. */
static const struct {
	const char *name, *metric;
	unsigned int more, less;
	double by;
} moves[] = {
	{ "topdown-retiring-rises", "retiring", BUSY, WAITING, 0.1 },
	{ "topdown-speculation-rises", "bad_speculation", GUESSING, BUSY, 0.05 },
	{ "topdown-backend-rises", "backend_bound", WAITING, GUESSING, 0.1 },
};

/* Of one load. */
struct shares {
	struct bench *bench;
	const char *load;
	double sum, furthest; /* From one half. */
	double moving[RTE_DIM(moves)];
};

static void
add_share(const struct rte_pmu_metric *metric, void *arg)
{
	struct shares *shares = arg;

	if (strcmp(metric->set, SET) != 0 || !metric->is_share)
		return;
	bench_keep(shares->bench, metric->value, "%s: %s", shares->load, metric->name);
	shares->sum += metric->value;
	shares->furthest = bench_worse(shares->furthest, metric->value, 0.5);
	for (size_t i = 0; i < RTE_DIM(moves); i++)
		if (strcmp(metric->name, moves[i].metric) == 0)
			shares->moving[i] = metric->value;
}

static void
check_shares(struct bench *bench)
{
	struct shares shares[NB_LOADS];
	double sum = NAN, furthest = NAN;

	bench_open(bench, "topdown-sum", SET, NULL);
	for (unsigned int i = 0; i < NB_LOADS; i++) {
		shares[i] = (struct shares){ bench, loads[i].name, 0, NAN, { NAN, NAN, NAN } };
		bench_metrics(bench, &loads[i], BENCH_TRIES, add_share, &shares[i]);
		sum = bench_worse(sum, shares[i].sum, 1);
		furthest = bench_worse(furthest, shares[i].furthest, 0.5);
	}
	bench_judge(bench, sum, 1, 0.9, 1.1);

	/* The numbers are reported once. Where one share is the rest, only this can fail. */
	bench->result.nb_readings = 0;
	bench->result.name = "topdown-range";
	bench_judge(bench, furthest, NAN, -0.25, 1.1);
	for (size_t i = 0; i < RTE_DIM(moves); i++) {
		bench->result.name = moves[i].name;
		bench_judge(bench,
			    shares[moves[i].more].moving[i] - shares[moves[i].less].moving[i], NAN,
			    moves[i].by, 1.2);
	}
}

/* With no read between the sleeps: a read makes the kernel add up what a switch may lose. */
static double
slots_per_cycle(struct bench *bench, int cycles, bool sleeps)
{
	uint64_t before[RTE_MAX_NUM_GROUP_EVENTS], after[RTE_MAX_NUM_GROUP_EVENTS];
	unsigned int count = RTE_MAX(bench->index, cycles) + 1;
	double ratio;

	if (!bench_call(bench, rte_pmu_read_group(before, count)))
		return NAN;
	for (unsigned int i = 0; i <= SLEEPS; i++) {
		if (sleeps && i > 0)
			load_run(&bench->load, LOAD_SLEEP, 1);
		load_run(&bench->load, LOAD_CHAIN, BENCH_ROUNDS / 4);
	}
	if (!bench_call(bench, rte_pmu_read_group(after, count)))
		return NAN;
	ratio = (double)(int64_t)(after[bench->index] - before[bench->index]) /
		(double)(int64_t)(after[cycles] - before[cycles]);
	bench_keep(bench, ratio, "slots a cycle %s, try %u", sleeps ? "across sleeps" : "awake",
		   bench->result.nb_readings / 2 + 1);
	return ratio;
}

/*
 * A thread has the core's width in slots each cycle, or half while its sibling runs. So the width
 * is measured just before each run with sleeps, and the pair that agrees best is the one in which
 * the sibling did not change.
 */
static void
check_slots(struct bench *bench)
{
	double width = NAN, across = NAN;
	int cycles = -1;

	if (bench_open(bench, "slots-per-cycle", SET ",cycles", "slots"))
		cycles = rte_pmu_add_event("cycles");
	for (unsigned int i = 0;
	     i < BENCH_TRIES && bench_prepare(bench, LOAD_CHAIN) && bench_call(bench, cycles);
	     i++) {
		double awake = slots_per_cycle(bench, cycles, false);
		double asleep = slots_per_cycle(bench, cycles, true);

		if (i == 0 || fabs(asleep / awake - 1) < fabs(across / width - 1)) {
			width = awake;
			across = asleep;
		}
	}
	bench_judge(bench, width, NAN, 1.9, 8.5);
	bench->result.nb_readings = 0;
	bench->result.name = "slots-across-sleeps";
	if (bench->result.verdict == VERIFY_WRONG)
		bench_give_up(bench, "the slots of a cycle are wrong even with no sleep");
	bench_judge(bench, across, width, 0.9 * width, 1.1 * width);
}

void
verify_topdown(struct bench *bench)
{
	check_shares(bench);
	check_slots(bench);
}
