/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Laps and splits. Regions 0 and 1 each have the spans WORK and MORE. */

#include <unistd.h>

#include <rte_random.h>

#include "test_pmu_region_common.h"

#define IDLE RTE_PMU_SPAN_IDLE
#define WORK 1
#define MORE 2
#define SPIN 20000

/* Take the faults of first calls before anything is counted. */
static int
start(const char *events)
{
	PMU_TEST_NEEDS_PERF();
	PMU_TEST_OK(rte_pmu_add_events(events));
	for (int id = 0; id < 2; id++) {
		PMU_TEST_IS(rte_pmu_region_register(id == 0 ? "one" : "other"), id);
		PMU_TEST_IS(rte_pmu_region_register_span(id, "work"), WORK);
		PMU_TEST_IS(rte_pmu_region_register_span(id, "more"), MORE);
		pmu_test_touch(1);
		rte_pmu_region_lap(-1, IDLE, 0);
		rte_pmu_region_split(id, WORK, 1);
		rte_pmu_region_lap(id, MORE, 1);
	}
	return rte_pmu_region_reset();
}

static int
laps_share_out_every_tick_and_event(void)
{
	const struct rte_pmu_region_stats *stats;
	uint64_t first, last = 0;

	PMU_TEST_STEP(start("page-faults"));
	PMU_TEST_IS(rte_pmu_region_register_span(0, "work"), WORK);
	pmu_test_touch(50);
	first = rte_pmu_region_lap(-1, IDLE, 0);
	for (unsigned int i = 0; i < 3000; i++) {
		if (i == 100)
			PMU_TEST_OK(rte_pmu_region_set_sparse(RTE_PMU_REGION_ALL, 5));
		pmu_test_touch(1);
		rte_pmu_region_lap(0, IDLE, 0);
		pmu_test_touch(2);
		last = rte_pmu_region_lap(0, WORK, i % 2 * 8);
	}
	stats = stats_of(0);
	PMU_TEST_IS(stats->calls, 3000);
	PMU_TEST_IS(stats->idle_calls, 3000);
	PMU_TEST_IS(stats->items, 12000);
	PMU_TEST_IS(stats->figures[0]->total + stats->figures[0]->idle_total, last - first);
	PMU_TEST_WITHIN(stats->figures[1]->total, 6000, 6030);
	PMU_TEST_WITHIN(stats->figures[1]->idle_total, 3000, 3030);
	return TEST_SUCCESS;
}

struct expected {
	uint64_t calls, idle_calls, items, ticks, idle_ticks, max, spans;
};

/* Most steps make the usual call, of a split and a lap. Now and then there are too many splits. */
static void
walk_at_random(struct expected *regions, void (*work)(void))
{
	uint64_t last = rte_pmu_region_lap(-1, IDLE, 0), call = 0;
	unsigned int splits = 0;
	int open = -1, id = 0;

	rte_srand(7);
	for (unsigned int step = 1; step <= 4000; step++) {
		unsigned int span = rte_rand_max(8) == 0 ? IDLE : WORK + rte_rand_max(2);
		unsigned int items = span == IDLE ? 0 : rte_rand_max(100);
		bool is_split = step % 200 >= 160 || (step % 200 != 0 && rte_rand_max(2) == 0);
		uint64_t now;

		id ^= rte_rand_max(8) == 0;
		work();
		if (step % 97 == 0)
			usleep(1);
		now = (is_split ? rte_pmu_region_split : rte_pmu_region_lap)(id, span, items);
		splits = is_split && splits < RTE_PMU_REGION_MAX_SPLITS ? splits + 1 : 0;
		if (span == IDLE) {
			regions[id].idle_calls++;
			regions[id].idle_ticks += now - last;
		} else {
			call = (open == id ? call : 0) + now - last;
			regions[id].calls += open != id;
			regions[id].items += items;
			regions[id].ticks += now - last;
			regions[id].max = RTE_MAX(regions[id].max, call);
			regions[id].spans++;
		}
		open = splits > 0 && span != IDLE ? id : -1;
		last = now;
	}
}

/* Each span does work that the first event counts as from least to most. */
static int
agrees_with_a_model(const char *events, void (*work)(void), uint64_t least, uint64_t most)
{
	struct expected regions[2] = { 0 };

	PMU_TEST_STEP(start(events));
	walk_at_random(regions, work);
	for (int id = 0; id < 2; id++) {
		const struct rte_pmu_region_stats *stats = stats_of(id);

		PMU_TEST_IS(stats->calls, regions[id].calls);
		PMU_TEST_IS(stats->idle_calls, regions[id].idle_calls);
		PMU_TEST_IS(stats->items, regions[id].items);
		PMU_TEST_IS(stats->unread_calls + stats->mistakes, 0);
		PMU_TEST_IS(stats->figures[0]->total, regions[id].ticks);
		PMU_TEST_IS(stats->figures[0]->idle_total, regions[id].idle_ticks);
		PMU_TEST_IS(stats->figures[0]->max, regions[id].max);
		PMU_TEST_WITHIN(stats->figures[1]->total, least * regions[id].spans,
				most * regions[id].spans + 20);
	}
	return TEST_SUCCESS;
}

static void
touch(void)
{
	pmu_test_touch(1);
}

static void
spin(void)
{
	pmu_test_spin(SPIN);
}

static int
splits_join_the_busy_spans_of_one_region(void)
{
	PMU_TEST_NEEDS_PERF();
	PMU_TEST_SKIP_UNLESS(rte_pmu_add_event("context-switches") == 0, rte_pmu_last_error());
	return agrees_with_a_model("context-switches", spin, 0, 1);
}

static int
splits_share_out_an_event_that_needs_a_system_call(void)
{
	return agrees_with_a_model("page-faults", touch, 1, 1);
}

static int
splits_share_out_a_hardware_event(void)
{
	PMU_TEST_NEEDS_PMU();
	return agrees_with_a_model("instructions", spin, SPIN, 2 * SPIN);
}

static int
a_sparse_event_is_read_for_whole_calls(void)
{
	const struct rte_pmu_figure *faults;

	PMU_TEST_STEP(start("page-faults"));
	PMU_TEST_OK(rte_pmu_region_set_sparse(RTE_PMU_REGION_ALL, 10));
	rte_pmu_region_lap(-1, IDLE, 0);
	for (unsigned int i = 0; i < 1000; i++) {
		pmu_test_touch(1);
		rte_pmu_region_split(0, WORK, 1);
		pmu_test_touch(2);
		rte_pmu_region_lap(0, MORE, 0);
	}
	PMU_TEST_IS(stats_of(0)->unread_calls, 0);
	faults = stats_of(0)->figures[1];
	PMU_TEST_IS(faults->calls, 100);
	PMU_TEST_IS(rte_pmu_figure_percentile(faults, 0), 3);
	PMU_TEST_WITHIN(faults->total, 3000, 3040);
	return TEST_SUCCESS;
}

static int
trouble_in_any_span_marks_the_whole_call(void)
{
	const struct rte_pmu_region_stats *stats;

	PMU_TEST_STEP(start("tsc"));
	for (unsigned int place = 0; place < 4; place++) {
		rte_pmu_region_lap(-1, IDLE, 0);
		for (unsigned int span = 0; span < 3; span++) {
			if (span == place)
				usleep(1000);
			if (span == 1 && place == 3)
				PMU_TEST_OK(rte_pmu_add_event("page-faults"));
			(span < 2 ? rte_pmu_region_split : rte_pmu_region_lap)(0, WORK, 1);
		}
	}
	rte_pmu_region_split(0, RTE_PMU_REGION_MAX_SPANS + 1, 100);
	rte_pmu_region_split(2, WORK, 100);
	rte_pmu_region_lap(-1, IDLE, 0);
	stats = stats_of(0);
	PMU_TEST_IS(stats->calls, 4);
	PMU_TEST_IS(stats->items, 12);
	PMU_TEST_WITHIN(stats->preempted_calls, 3, 4);
	PMU_TEST_IS(stats->unread_calls, 1);
	PMU_TEST_IS(stats->figures[1 + pmu_test_added_counters]->calls, 0);
	PMU_TEST_IS(stats->mistakes, 2);
	return TEST_SUCCESS;
}

static int
leave_in_mid_call(void *resets)
{
	TEST_ASSERT_SUCCESS(rte_thread_register(), "no lcore id");
	rte_pmu_region_lap(-1, IDLE, 0);
	rte_pmu_region_lap(0, WORK, 10);
	rte_pmu_region_split(0, WORK, 3);
	if (resets != NULL)
		PMU_TEST_OK(rte_pmu_region_reset());
	rte_pmu_region_split(0, MORE, 4);
	rte_thread_unregister();
	return TEST_SUCCESS;
}

static int
a_thread_that_leaves_in_mid_call_has_its_items_counted_but_not_costed(void)
{
	const struct rte_pmu_region_stats *stats;

	PMU_TEST_IS(rte_pmu_region_register("one"), 0);
	for (unsigned int thread = 0; thread < 2; thread++)
		PMU_TEST_STEP(pmu_test_on_thread(leave_in_mid_call, NULL));
	stats = stats_of(0);
	PMU_TEST_IS(stats->items, 34);
	PMU_TEST_IS(stats->calls, 2);
	TEST_ASSERT(stats->figures[0]->per_item == (double)stats->figures[0]->total / 20,
		    "the cost is shared among items that have none");
	return TEST_SUCCESS;
}

/* Or a stopped lcore's last burst would be in every later recording. */
static int
figures_that_start_afresh_leave_out_earlier_splits(void)
{
	PMU_TEST_IS(rte_pmu_region_register("one"), 0);
	PMU_TEST_STEP(pmu_test_on_thread(leave_in_mid_call, &(bool){ true }));
	PMU_TEST_IS(stats_of(0)->items, 4);
	return TEST_SUCCESS;
}

static struct unit_test_suite suite = {
	.suite_name = "laps",
	.unit_test_cases = {
		PMU_TEST_CASE(laps_share_out_every_tick_and_event),
		PMU_TEST_CASE(splits_join_the_busy_spans_of_one_region),
		PMU_TEST_CASE(splits_share_out_an_event_that_needs_a_system_call),
		PMU_TEST_CASE(splits_share_out_a_hardware_event),
		PMU_TEST_CASE(a_sparse_event_is_read_for_whole_calls),
		PMU_TEST_CASE(trouble_in_any_span_marks_the_whole_call),
		PMU_TEST_CASE(a_thread_that_leaves_in_mid_call_has_its_items_counted_but_not_costed),
		PMU_TEST_CASE(figures_that_start_afresh_leave_out_earlier_splits),
		TEST_CASES_END(),
	},
};

static int
test_pmu_lap(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(pmu_lap_autotest, test_pmu_lap)
