/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Counts that a load is known to cause. doc/check.md gives the reasons for the ranges. */

#include <assert.h>
#include <math.h>
#include <sys/resource.h>

#include <rte_common.h>

#include "bench.h"

#define PARTS 5 /* Of a load that is broken by sleeps or by moves. */
#define BRANCHES 100000
#define FAULTS 256
#define SLEEPS 20

enum way {
	INLINE_READS,
	IN_A_REGION,
	WITH_SLEEPS,
	WITH_MOVES
};

struct range {
	double expected, low, high;
};

/* clang-format off */
#define EXACTLY(count) { count, count, count }
#define ABOUT(count, low, high) { count, (count) * (low), (count) * (high) }
/* Shows that the row above it counted the right thing, and not every branch or read. */
#define HARDLY_ANY(rounds) { 0, 0, (rounds) * 0.05 }
#define LOOP(parts, high) \
	LOAD_LOOP, BENCH_ROUNDS, ABOUT((parts) * BENCH_ROUNDS * LOAD_INSTRUCTIONS, 0.999, high)

static const struct row {
	enum verify_topic topic;
	const char *name, *event;
	enum load_kind load;
	unsigned long rounds;
	struct range range;
	enum way way;
	const char *group; /* NULL if the event is alone. */
} rows[] = {
	{ VERIFY_INSTRUCTIONS, "instructions", "instructions", LOOP(1, 1.01) },
	{ VERIFY_INSTRUCTIONS, "instructions-in-region", "instructions", LOOP(1, 1.01),
		IN_A_REGION, "cycles,instructions" },
	{ VERIFY_INSTRUCTIONS, "cycles", "cycles", LOAD_CHAIN, BENCH_ROUNDS,
		ABOUT(BENCH_ROUNDS * LOAD_ADDS, 0.95, ISA_ADD_CYCLES_MAX) },
	{ VERIFY_BRANCHES, "branches", "branches", LOAD_LOOP, BENCH_ROUNDS,
		ABOUT(BENCH_ROUNDS, 0.99, 1.05) },
	{ VERIFY_BRANCHES, "branch-misses", "branch-misses", LOAD_RANDOM_BRANCH, BRANCHES,
		ABOUT(0.5 * BRANCHES, 0.8, 1.7) },
	{ VERIFY_BRANCHES, "branch-hits", "branch-misses", LOAD_STEADY_BRANCH, BRANCHES,
		HARDLY_ANY(BRANCHES) },
	{ VERIFY_CACHES, "cache-misses", "cache-misses", LOAD_COLD_LINE, LOAD_PLACES,
		ABOUT(LOAD_PLACES, 0.6, 8) },
	{ VERIFY_CACHES, "cache-hits", "cache-misses", LOAD_WARM_LINE, LOAD_PLACES,
		HARDLY_ANY(LOAD_PLACES) },
	{ VERIFY_CACHES, "l1-misses", "L1-dcache-load-misses", LOAD_COLD_LINE, LOAD_PLACES,
		ABOUT(LOAD_PLACES, 0.6, 8) },
	{ VERIFY_CACHES, "l1-hits", "L1-dcache-load-misses", LOAD_WARM_LINE, LOAD_PLACES,
		HARDLY_ANY(LOAD_PLACES) },
	{ VERIFY_TLB, "tlb-misses", "dTLB-load-misses", LOAD_COLD_PAGE, LOAD_PLACES,
		ABOUT(LOAD_PLACES, 0.6, 4) },
	{ VERIFY_TLB, "tlb-hits", "dTLB-load-misses", LOAD_WARM_LINE, LOAD_PLACES,
		HARDLY_ANY(LOAD_PLACES) },
	{ VERIFY_SOFTWARE, "faults", "page-faults", LOAD_FRESH_PAGE, FAULTS, EXACTLY(FAULTS) },
	{ VERIFY_SOFTWARE, "faults-in-region", "page-faults", LOAD_FRESH_PAGE, FAULTS,
		EXACTLY(FAULTS), IN_A_REGION },
	/* The kernel moves a group of software events when a hardware event joins it. */
	{ VERIFY_SOFTWARE, "faults-beside-hardware", "page-faults", LOAD_FRESH_PAGE, FAULTS,
		EXACTLY(FAULTS), INLINE_READS, "task-clock,page-faults,instructions" },
	{ VERIFY_SOFTWARE, "migrations", "cpu-migrations", LOAD_LOOP, 1, EXACTLY(PARTS - 1),
		WITH_MOVES },
	{ VERIFY_SLEEP, "instructions-across-sleeps", "instructions", LOOP(PARTS, 1.02),
		WITH_SLEEPS },
	{ VERIFY_MIGRATION, "instructions-across-moves", "instructions", LOOP(PARTS, 1.02),
		WITH_MOVES },
};
/* clang-format on */

static_assert(PARTS % 2 == 1, "An even number of moves ends on the CPU where they began.");

static double
count_in_region(struct bench *bench, const struct row *row)
{
	struct rte_pmu_snapshot *snapshot;
	const struct rte_pmu_region_stats *stats =
		bench_region(bench, row->load, row->rounds, &snapshot);
	double count = NAN;

	for (unsigned int i = 0; stats != NULL && i < stats->nb_figures; i++)
		if (stats->figures[i]->event == bench->index)
			count = (double)stats->figures[i]->total;
	rte_pmu_snapshot_free(snapshot);
	return count;
}

static double
count_inline(struct bench *bench, const struct row *row)
{
	uint64_t before = 0, after = 0;

	if (!bench_prepare(bench, row->load) ||
	    !bench_call(bench, rte_pmu_try_read_ordered(bench->index, &before)))
		return NAN;
	load_run(&bench->load, row->load, row->rounds);
	for (unsigned int part = 1; row->way != INLINE_READS && part < PARTS; part++) {
		if (row->way == WITH_SLEEPS)
			load_run(&bench->load, LOAD_SLEEP, 1);
		else
			bench_move(bench, part % 2 != 0 ? bench->other_cpu : bench->cpu);
		load_run(&bench->load, row->load, row->rounds);
	}
	bench_call(bench, rte_pmu_try_read_ordered(bench->index, &after));
	return (double)(int64_t)(after - before);
}

/*
 * An emulator takes one cycle for each instruction, even for a branch that no core could predict.
 * It lets events open that it does not model, and its 0 for them is not the fault of a counter.
 */
static bool
is_emulated(const struct bench *outer)
{
	struct bench bench = { .load.random = outer->load.random };
	uint64_t before[2], after[2];
	bool emulated = false;

	bench_open(&bench, "", "cycles,instructions", NULL);
	for (unsigned int i = 0; i < BENCH_TRIES && bench_prepare(&bench, LOAD_RANDOM_BRANCH) &&
				 bench_call(&bench, rte_pmu_read_group(before, 2));
	     i++) {
		load_run(&bench.load, LOAD_RANDOM_BRANCH, BRANCHES);
		if (bench_call(&bench, rte_pmu_read_group(after, 2)))
			emulated |= fabs((double)(after[0] - before[0]) /
						 (double)(after[1] - before[1]) -
					 1) < 0.001;
	}
	bench_close(&bench);
	return emulated;
}

/* Whatever disturbs a run adds to its count, so the least is the nearest to the truth. */
static void
check_row(struct bench *bench, const struct row *row)
{
	bool above_counted = bench->result.seen > 0;
	double least = NAN;

	bench_open(bench, row->name, row->group != NULL ? row->group : row->event, row->event);
	if (row->range.expected == 0 && !above_counted)
		bench_give_up(bench, "the event counted no misses, so its 0 here proves nothing");
	for (unsigned int i = 0; i < BENCH_TRIES && bench->note[0] == '\0'; i++) {
		double count =
			(row->way == IN_A_REGION ? count_in_region : count_inline)(bench, row);

		bench_keep(bench, count, "try %u", i + 1);
		least = least <= count ? least : count;
	}
	bench_close(bench);
	if (least == 0 && row->range.expected != 0) {
		bench->result.note = "the event opens, but stays at 0";
		if (row->topic >= VERIFY_BRANCHES && row->topic <= VERIFY_TLB && is_emulated(bench))
			bench_give_up(bench,
				      "the event opens, but this emulator does not model it");
	}
	bench_judge(bench, least, row->range.expected, row->range.low, row->range.high);
}

void
verify_counts(struct bench *bench, enum verify_topic topic)
{
	for (size_t i = 0; i < RTE_DIM(rows); i++)
		if (rows[i].topic == topic)
			check_row(bench, &rows[i]);
}

static double
switches_so_far(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return (double)(usage.ru_nvcsw + usage.ru_nivcsw);
}

/* Other tasks add switches, so the truth is the scheduler's own, inside and outside the reads. */
void
verify_switches(struct bench *bench)
{
	double inside = SLEEPS, outside = SLEEPS;
	uint64_t before = 0, after = 0;

	if (bench_open(bench, "switches", "context-switches", "context-switches")) {
		outside = switches_so_far();
		bench_call(bench, rte_pmu_try_read(bench->index, &before));
		inside = switches_so_far();
		load_run(&bench->load, LOAD_SLEEP, SLEEPS);
		inside = switches_so_far() - inside;
		bench_call(bench, rte_pmu_try_read(bench->index, &after));
		outside = switches_so_far() - outside;
	}
	bench_judge(bench, (double)(int64_t)(after - before), inside, inside, outside);
}
