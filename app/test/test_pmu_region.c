/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* What regions count, with software events, and what they make of mistakes. */

#include <limits.h>
#include <math.h>
#include <unistd.h>

#include <rte_cycles.h>

#include "test_pmu_region_common.h"

/* The library's own code may be paged in during a call. */
#define FAULTS(value, expected) PMU_TEST_WITHIN(value, expected, (expected) + 4)

static void
touch_in(int id, unsigned int pages, unsigned int items)
{
	rte_pmu_region_begin(id);
	if (pages > 0)
		pmu_test_touch(pages);
	rte_pmu_region_end(id, items);
}

/* Add the events, and take the faults of first calls before anything is counted. */
static int
start(const char *events, int *outer, int *inner)
{
	PMU_TEST_NEEDS_PERF();
	PMU_TEST_OK(rte_pmu_add_events(events));
	PMU_TEST_OK(*outer = rte_pmu_region_register("outer"));
	PMU_TEST_OK(*inner = rte_pmu_region_register("inner"));
	rte_pmu_region_begin(*outer);
	touch_in(*inner, 1, 1);
	rte_pmu_region_end(*outer, 1);
	return rte_pmu_region_reset();
}

static int
calls_items_and_bursts_are_exact_with_idle_polls_apart(void)
{
	static const unsigned int sizes[] = { 1, 32, 256, 257, UINT_MAX };
	int id = rte_pmu_region_register("rx");
	const struct rte_pmu_region_stats *stats;
	uint64_t items = 0;

	for (size_t i = 0; i < RTE_DIM(sizes); i++) {
		empty_calls(id, 1000, sizes[i]);
		empty_calls(id, 300, 0);
		items += UINT64_C(1000) * sizes[i];
		PMU_TEST_IS(stats_of(id)->items, items);
	}
	stats = stats_of(id);
	PMU_TEST_IS(stats->calls, 5000);
	PMU_TEST_IS(stats->idle_calls, 1500);
	PMU_TEST_IS(stats->figures[0]->calls, 5000);
	PMU_TEST_IS(rte_pmu_region_bursts(stats, 31), 0);
	PMU_TEST_IS(rte_pmu_region_bursts(stats, 32), 1000);
	PMU_TEST_IS(rte_pmu_region_bursts(stats, 256), 1000);
	PMU_TEST_IS(rte_pmu_region_bursts(stats, 257), 2000);
	TEST_ASSERT(pmu_test_dump_has("5000 calls, 1500 idle"), "the dump differs");
	return TEST_SUCCESS;
}

static int
nested_regions_have_inclusive_and_self_cost(void)
{
	const struct rte_pmu_figure *faults;
	int outer, inner;

	PMU_TEST_STEP(start("tsc,page-faults", &outer, &inner));
	for (unsigned int i = 0; i < 20; i++) {
		rte_pmu_region_begin(outer);
		pmu_test_touch(10);
		touch_in(inner, 30, 3);
		touch_in(inner, 5, 0);
		rte_pmu_region_end(outer, 9);
		pmu_test_touch(7);
	}
	PMU_TEST_IS(stats_of(outer)->nb_figures, 2 + pmu_test_added_counters);
	faults = stats_of(outer)->figures[1];
	FAULTS(faults->total, 900);
	FAULTS(faults->self, 200);
	FAULTS(faults->max, 45);
	PMU_TEST_IS(faults->per_item, 5);
	faults = stats_of(inner)->figures[1];
	FAULTS(faults->total, 600);
	FAULTS(faults->self, 600);
	FAULTS(faults->idle_total, 100);
	PMU_TEST_IS(rte_pmu_figure_percentile(faults, 50), 30);
	TEST_ASSERT(!faults->is_estimate, "every call was measured");
	return TEST_SUCCESS;
}

static int
self_time_is_the_rest_to_the_tick(void)
{
	int outer = rte_pmu_region_register("outer"), inner = rte_pmu_region_register("inner");
	const struct rte_pmu_figure *time;
	uint64_t nested;

	for (unsigned int i = 0; i < 5000; i++) {
		rte_pmu_region_begin(outer);
		empty_calls(inner, i % 3, i % 2);
		rte_pmu_region_end(outer, 1);
	}
	time = stats_of(inner)->figures[0];
	nested = time->total + time->idle_total;
	time = stats_of(outer)->figures[0];
	PMU_TEST_IS(time->self, time->total - nested);
	return TEST_SUCCESS;
}

/* Measuring every tenth call would see only the dear calls, or none of them. */
static int
sparse_figures_are_estimates_that_no_pattern_misleads(void)
{
	const struct rte_pmu_region_stats *stats;
	int id, other;
	long reads;

	PMU_TEST_STEP(start("page-faults", &id, &other));
	PMU_TEST_OK(rte_pmu_region_set_sparse(id, 10));
	reads = pmu_test_read_calls();
	for (unsigned int i = 0; i < 20000; i++)
		touch_in(id, i % 10 == 0, 2);
	if (reads != -1)
		PMU_TEST_IS(pmu_test_read_calls() - reads, 2 * 2000);
	stats = stats_of(id);
	PMU_TEST_IS(stats->calls, 20000);
	PMU_TEST_IS(stats->unread_calls, 0);
	PMU_TEST_IS(stats->figures[0]->calls, 20000);
	PMU_TEST_IS(stats->figures[1]->calls, 2000);
	/* Six standard deviations. */
	PMU_TEST_WITHIN(stats->figures[1]->total, 2000 - 805, 2000 + 805);
	TEST_ASSERT(stats->figures[1]->is_estimate && !stats->figures[0]->is_estimate &&
			    pmu_test_dump_has("(estimate)"),
		    "only the faults are an estimate");
	return TEST_SUCCESS;
}

static int
a_sparse_setting_holds_from_the_next_call(void)
{
	int id, other;

	PMU_TEST_STEP(start("page-faults", &id, &other));
	PMU_TEST_FAILS(rte_pmu_region_set_sparse(id, 0), -EINVAL, "from 1 to 2^30");
	PMU_TEST_FAILS(rte_pmu_region_set_sparse(2, 1), -EINVAL, "no region 2");
	PMU_TEST_OK(rte_pmu_region_set_sparse(RTE_PMU_REGION_ALL, 1 << 30));
	empty_calls(id, 10, 1);
	PMU_TEST_IS(stats_of(id)->figures[1]->calls, 0);
	TEST_ASSERT(isnan(stats_of(id)->figures[1]->per_item), "nothing was measured");
	PMU_TEST_OK(rte_pmu_region_set_sparse(id, 1));
	empty_calls(other, 10, 1);
	empty_calls(id, 10, 1);
	PMU_TEST_IS(stats_of(id)->figures[1]->calls, 10);
	PMU_TEST_IS(stats_of(other)->figures[1]->calls, 0);
	return TEST_SUCCESS;
}

static int
self_cost_is_unknown_round_a_sparser_region(void)
{
	int outer, inner;

	PMU_TEST_STEP(start("page-faults", &outer, &inner));
	PMU_TEST_OK(rte_pmu_region_set_sparse(inner, 4));
	for (unsigned int sparse = 1; sparse <= 2; sparse++) {
		PMU_TEST_OK(rte_pmu_region_set_sparse(outer, sparse));
		PMU_TEST_OK(rte_pmu_region_reset());
		for (unsigned int i = 0; i < 40; i++) {
			rte_pmu_region_begin(outer);
			pmu_test_touch(1);
			touch_in(inner, 3, 1);
			rte_pmu_region_end(outer, 1);
		}
		FAULTS(stats_of(outer)->figures[1]->total, 160);
		/* A sparse outer region takes the nested one along on its turns. */
		if (sparse == 1)
			TEST_ASSERT(isnan(stats_of(outer)->figures[1]->self), "it cannot be known");
		else
			FAULTS(stats_of(outer)->figures[1]->self, 40);
	}
	return TEST_SUCCESS;
}

/* In nanoseconds, 1 ms and 8 ms are on either side of where the lcore's counters narrow. */
static int
long_calls_have_true_percentiles_too(void)
{
	const struct rte_pmu_figure *clock;
	uint64_t least[2] = { UINT64_MAX, UINT64_MAX }, most[2] = { 0 };
	int id, other;

	PMU_TEST_STEP(start("task-clock", &id, &other));
	for (unsigned int i = 0; i < 6; i++) {
		uint64_t before = rte_pmu_read(0), from, span;

		rte_pmu_region_begin(id);
		from = rte_pmu_read(0);
		do
			span = rte_pmu_read(0) - from;
		while (span < (i % 2 ? 8000000 : 1000000));
		rte_pmu_region_end(id, 1);
		least[i % 2] = RTE_MIN(least[i % 2], span);
		most[i % 2] = RTE_MAX(most[i % 2], rte_pmu_read(0) - before);
	}
	clock = stats_of(id)->figures[1];
	PMU_TEST_WITHIN(rte_pmu_figure_percentile(clock, 1), least[0] * 0.98, most[0] * 1.02);
	PMU_TEST_WITHIN(rte_pmu_figure_percentile(clock, 60), least[1] * 0.98,
			RTE_MAX(most[0], most[1]) * 1.02);
	return TEST_SUCCESS;
}

static int
sleep_in_calls(void)
{
	int id = rte_pmu_region_register("sleep");

	for (unsigned int i = 0; i < 10; i++) {
		rte_pmu_region_begin(id);
		usleep(1000);
		rte_pmu_region_end(id, i % 2);
	}
	PMU_TEST_IS(stats_of(id)->preempted_calls, 10);
	/* Sleep in the gaps is not the calls'. One may lose its CPU for another reason. */
	for (unsigned int i = 0; i < 20; i++) {
		usleep(1000);
		empty_calls(id, 1, 1);
	}
	PMU_TEST_WITHIN(stats_of(id)->preempted_calls, 10, 19);
	return TEST_SUCCESS;
}

static int
a_call_that_sleeps_is_marked_with_no_privilege(void)
{
	PMU_TEST_NEEDS_PERF();
	return pmu_test_as_user(sleep_in_calls);
}

static int
mistakes_are_counted_and_corrupt_nothing(void)
{
	static const int bad[] = { -1, INT_MIN, 2, 1024, 1025, 0x10000, 0x20000, 0x30000, INT_MAX };
	int id = rte_pmu_region_register("good"), other = rte_pmu_region_register("other");
	uint64_t mistakes = 0;

	empty_calls(id, 100, 1);
	rte_pmu_region_end(id, 1000);
	PMU_TEST_IS(stats_of(id)->mistakes, ++mistakes);
	empty_calls(id, 100, 1);
	rte_pmu_region_begin(id);
	for (size_t i = 0; i < RTE_DIM(bad); i++)
		empty_calls(bad[i], 1, 1000);
	rte_pmu_region_end(other, 1000);
	rte_pmu_region_lap(id, RTE_PMU_REGION_MAX_SPANS + 1, 1000);
	rte_pmu_region_lap(2, 1, 1000);
	/* This one is left open, and dropped. */
	rte_pmu_region_begin(other);
	rte_pmu_region_end(id, 1);
	mistakes += 2 * RTE_DIM(bad) + 4;
	empty_calls(id, 100, 1);
	PMU_TEST_IS(stats_of(id)->mistakes, mistakes);
	PMU_TEST_IS(stats_of(id)->items, 301);
	PMU_TEST_IS(stats_of(other)->calls, 0);
	TEST_ASSERT(pmu_test_dump_has("bad_ids 20") && pmu_test_dump_has("unmatched 3"),
		    "the dump does not tell of them");
	return TEST_SUCCESS;
}

static int
nesting_past_the_limit_is_counted_and_the_rest_measured(void)
{
	int id = rte_pmu_region_register("recursive");

	for (unsigned int round = 0; round < 10; round++) {
		for (unsigned int depth = 0; depth < RTE_PMU_REGION_MAX_DEPTH + 3; depth++)
			rte_pmu_region_begin(id);
		for (unsigned int depth = RTE_PMU_REGION_MAX_DEPTH + 3; depth > 0; depth--)
			rte_pmu_region_end(id, depth > RTE_PMU_REGION_MAX_DEPTH ? 100 : 1);
	}
	PMU_TEST_IS(stats_of(id)->items, 10 * RTE_PMU_REGION_MAX_DEPTH);
	PMU_TEST_IS(stats_of(id)->mistakes, 30);
	return TEST_SUCCESS;
}

static int
names_past_the_limits_are_refused(void)
{
	char name[RTE_PMU_REGION_NAME_MAX + 2] = "";

	PMU_TEST_FAILS(rte_pmu_region_register(NULL), -EINVAL, "from 1 to 127 bytes");
	PMU_TEST_FAILS(rte_pmu_region_register(""), -EINVAL, "from 1 to 127 bytes");
	PMU_TEST_FAILS(rte_pmu_region_register("\xff"), -EINVAL, "UTF-8");
	PMU_TEST_FAILS(rte_pmu_region_register(memset(name, 'x', sizeof(name) - 1)), -EINVAL,
		       "127");
	for (unsigned int i = 0; i < RTE_PMU_REGION_MAX; i++) {
		snprintf(name, sizeof(name), "\033%u", i);
		PMU_TEST_IS(rte_pmu_region_register(name), i);
		if (i < RTE_PMU_REGION_MAX_SPANS)
			PMU_TEST_IS(rte_pmu_region_register_span(0, name), i + 1);
	}
	PMU_TEST_FAILS(rte_pmu_region_register("more"), -ENOSPC, "1024 regions");
	PMU_TEST_FAILS(rte_pmu_region_register_span(0, "more"), -ENOSPC, "7 kinds");
	PMU_TEST_IS(rte_pmu_region_register(name), RTE_PMU_REGION_MAX - 1);
	empty_calls(RTE_PMU_REGION_MAX - 1, 5, 1);
	PMU_TEST_IS(stats_of(RTE_PMU_REGION_MAX - 1)->calls, 5);
	TEST_ASSERT(pmu_test_dump_has("region \\x1b1023 "), "the name is not escaped");
	return TEST_SUCCESS;
}

static int
add_minor_faults(void *arg __rte_unused)
{
	PMU_TEST_OK(rte_pmu_add_event("minor-faults"));
	return TEST_SUCCESS;
}

static int
an_event_added_inside_a_region_leaves_that_call_unread(void)
{
	const struct rte_pmu_region_stats *stats;
	const struct rte_pmu_figure *const *added;
	int id = rte_pmu_region_register("open");

	PMU_TEST_NEEDS_PERF();
	empty_calls(id, 100, 1);
	rte_pmu_region_begin(id);
	PMU_TEST_OK(rte_pmu_add_event("page-faults"));
	touch_in(id, 20, 1);
	rte_pmu_region_end(id, 1);
	rte_pmu_region_begin(id);
	PMU_TEST_STEP(pmu_test_on_thread(add_minor_faults, NULL));
	rte_pmu_region_end(id, 1);
	touch_in(id, 10, 2);

	stats = stats_of(id);
	PMU_TEST_IS(stats->calls, 104);
	PMU_TEST_IS(stats->unread_calls, 2);
	PMU_TEST_IS(stats->figures[0]->calls, 104);
	added = &stats->figures[1 + pmu_test_added_counters];
	PMU_TEST_IS(added[0]->calls, 3);
	PMU_TEST_IS(added[1]->calls, 1);
	FAULTS(added[1]->total, 10);
	TEST_ASSERT_EQUAL(added[1]->per_item, (double)added[1]->total / 2,
			  "it covers only the calls that read it");
	TEST_ASSERT(stats->figures[0]->overhead > 0 || rte_get_tsc_hz() < 1000000000,
		    "the new layout was never calibrated");
	return TEST_SUCCESS;
}

static int
regions_do_nothing_while_the_library_is_out_of_use(void)
{
	struct rte_pmu_snapshot *snapshot;
	int id;

	PMU_TEST_OK(rte_pmu_init());
	id = rte_pmu_region_register("gone");
	empty_calls(id, 100, 1);
	PMU_TEST_IS(rte_pmu_snapshot_take(&snapshot), 1);
	rte_pmu_region_begin(id);
	rte_pmu_fini();
	rte_pmu_region_end(id, 1);
	empty_calls(id, 100, 1);
	TEST_ASSERT_SUCCESS(strcmp(rte_pmu_snapshot_get(snapshot, 0)->name, "gone"), "it outlasts");
	rte_pmu_snapshot_free(snapshot);
	PMU_TEST_FAILS(rte_pmu_region_register("gone"), -ENODEV, "not in use");
	PMU_TEST_FAILS(rte_pmu_snapshot_take(&snapshot), -ENODEV, "not in use");
	PMU_TEST_FAILS(rte_pmu_region_reset(), -ENODEV, "not in use");
	PMU_TEST_OK(rte_pmu_init());
	empty_calls(id = rte_pmu_region_register("new"), 3, 1);
	PMU_TEST_IS(stats_of(id)->calls, 3);
	rte_pmu_fini();
	return TEST_SUCCESS;
}

static struct unit_test_suite suite = {
	.suite_name = "regions",
	.unit_test_cases = {
		PMU_TEST_CASE(calls_items_and_bursts_are_exact_with_idle_polls_apart),
		PMU_TEST_CASE(nested_regions_have_inclusive_and_self_cost),
		PMU_TEST_CASE(self_time_is_the_rest_to_the_tick),
		PMU_TEST_CASE(sparse_figures_are_estimates_that_no_pattern_misleads),
		PMU_TEST_CASE(a_sparse_setting_holds_from_the_next_call),
		PMU_TEST_CASE(self_cost_is_unknown_round_a_sparser_region),
		PMU_TEST_CASE(long_calls_have_true_percentiles_too),
		PMU_TEST_CASE(a_call_that_sleeps_is_marked_with_no_privilege),
		PMU_TEST_CASE(mistakes_are_counted_and_corrupt_nothing),
		PMU_TEST_CASE(nesting_past_the_limit_is_counted_and_the_rest_measured),
		PMU_TEST_CASE(names_past_the_limits_are_refused),
		PMU_TEST_CASE(an_event_added_inside_a_region_leaves_that_call_unread),
		TEST_CASE(regions_do_nothing_while_the_library_is_out_of_use),
		TEST_CASES_END(),
	},
};

static int
test_pmu_region(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(pmu_region_autotest, test_pmu_region)
