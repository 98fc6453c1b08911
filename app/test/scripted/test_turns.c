/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Sets that take turns on four counters. The raw event rN counts N for each unit of work. */

#include <math.h>
#include <pthread.h>

#include <rte_cycles.h>
#include <rte_pmu_metric.h>

#include "machine.h"
#include "region/slow.h"
#include "test_pmu_region_common.h"

#define SETS "{r1,r2,r3},{r1,r4,r5},{r1,r6,r7},{r1,r8,r9}"
#define NB_SETS 4
#define UNITS_PER_ITEM 5

static struct pmu_rota *
rota(void)
{
	return &pmu_lcore_self()->rota;
}

/* As time would. */
static void
end_turn(void)
{
	rota()->ends = rte_get_tsc_cycles();
	pmu_state_force_slow(pmu_state_at(rte_lcore_id()));
}

static void
call(int id, unsigned int items, unsigned int units_per_item)
{
	kernel_work(3);
	rte_pmu_region_begin(id);
	kernel_work((uint64_t)items * units_per_item);
	rte_pmu_region_end(id, items);
}

/* Each event of so many sets has the true cost for each item, and they have shared the items. */
static int
check_sets(int id, unsigned int nb_sets, double units_per_item, double least_seen)
{
	const struct rte_pmu_region_stats *stats = stats_of(id);
	unsigned int counted = 0;
	double seen = 0;

	for (unsigned int i = 0; i < stats->nb_set_figures; i++) {
		const struct rte_pmu_figure *figure = stats->set_figures[i];
		double truth = units_per_item * (double)strtoul(figure->name + 1, NULL, 16);

		if (figure->calls == 0)
			continue;
		TEST_ASSERT(fabs(figure->per_item - truth) < 1e-9, "%s in %s is %g, not %g",
			    figure->name, figure->set, figure->per_item, truth);
		counted++;
		seen += figure->coverage / 3;
	}
	PMU_TEST_IS(counted, 3 * nb_sets);
	PMU_TEST_IS(stats->unread_calls, 0);
	TEST_ASSERT(seen > least_seen - 1e-9 && seen < 1 + 1e-9, "they saw %g of the items", seen);
	return TEST_SUCCESS;
}

static int
each_set_is_divided_by_its_own_items_when_the_load_changes_with_the_turns(void)
{
	int id = rte_pmu_region_register("stage");

	PMU_TEST_IS(rte_pmu_add_turns(SETS), 0);
	call(id, 1, UNITS_PER_ITEM);
	for (unsigned int turn = 0; turn < 40; turn++) {
		/* One set gets 256 times as many items in its turns as another. */
		for (unsigned int i = 0; i < 1u << 2 * rota()->turn.set; i += 4)
			call(id, rota()->turn.set, UNITS_PER_ITEM);
		end_turn();
		call(id, 0, 0);
	}
	return check_sets(id, NB_SETS, UNITS_PER_ITEM, 1);
}

static int
turns_change_by_themselves_and_seldom(void)
{
	uint64_t hz = rte_get_tsc_hz(), start, began = 0, turns = 0;
	int id = rte_pmu_region_register("stage");

	PMU_TEST_IS(rte_pmu_add_turns(SETS), 0);
	start = rte_get_tsc_cycles();
	while (turns < 3 * NB_SETS && rte_get_tsc_cycles() < start + 60 * hz) {
		call(id, 32, UNITS_PER_ITEM);
		turns += rota()->began != began;
		began = rota()->began;
	}
	PMU_TEST_IS(turns, 3 * NB_SETS);
	TEST_ASSERT(rte_get_tsc_cycles() - start > (turns - 2) * hz / 200, "they were too short");
	return check_sets(id, NB_SETS, UNITS_PER_ITEM, 1);
}

/* The load's cost has the period of a round, so a fixed order would give each set one phase. */
static int
no_set_keeps_step_with_a_periodic_load(void)
{
	int id = rte_pmu_region_register("stage");
	const struct rte_pmu_region_stats *stats;

	PMU_TEST_IS(rte_pmu_add_turns(SETS), 0);
	call(id, 0, 0);
	for (unsigned int turn = 0; turn < 200 * NB_SETS; turn++) {
		end_turn();
		call(id, 1, 1 + turn % NB_SETS);
	}
	stats = stats_of(id);
	for (unsigned int i = 0; i < stats->nb_set_figures; i += 3)
		TEST_ASSERT(fabs(stats->set_figures[i]->per_item - 2.5) < 0.45, "%s: %g",
			    stats->set_figures[i]->set, stats->set_figures[i]->per_item);
	return TEST_SUCCESS;
}

static int
a_pinned_event_stays_exact_and_serves_the_sets_that_have_it(void)
{
	int id = rte_pmu_region_register("stage");
	uint64_t before;

	/* With r1 counted once, each set needs two more counters, and there are two. */
	PMU_TEST_IS(rte_pmu_add_turns("r1,ra," SETS), 2);
	call(id, 0, 0);
	before = rte_pmu_read(1);
	for (unsigned int turn = 0; turn < 20; turn++) {
		end_turn();
		call(id, 4, UNITS_PER_ITEM);
		call(id, 4, UNITS_PER_ITEM);
	}
	READS(1, before + UINT64_C(10) * 40 * (3 + 4 * UNITS_PER_ITEM));
	PMU_TEST_IS(stats_of(id)->figures[2]->total, 10 * 40 * 4 * UNITS_PER_ITEM);
	TEST_ASSERT(!stats_of(id)->figures[2]->is_estimate, "it is an estimate");
	PMU_TEST_IS(rte_pmu_try_read(2, &before), -EINVAL);
	return check_sets(id, NB_SETS, UNITS_PER_ITEM, 1);
}

static int
an_event_that_is_pinned_later_comes_first_and_the_set_that_it_crowds_out_is_named(void)
{
	int id = rte_pmu_region_register("stage");

	PMU_TEST_IS(rte_pmu_add_turns("{r1,r2,r3},{r4,r5,r6,r7},{r1,r8,r9}"), 0);
	call(id, 0, 0);
	PMU_TEST_IS(rte_pmu_add_event("rb"), 0);
	for (unsigned int turn = 0; turn < 20; turn++) {
		call(id, 4, UNITS_PER_ITEM);
		end_turn();
	}
	PMU_TEST_IS(stats_of(id)->figures[1]->total, 11 * 20 * 4 * UNITS_PER_ITEM);
	PMU_TEST_IS(machine_log_count("{r4,r5,r6,r7} needs r7"), 1);
	return check_sets(id, 2, UNITS_PER_ITEM, 1);
}

static int
a_turn_waits_for_the_calls_that_began_in_it_but_not_for_older_ones(void)
{
	int outer = rte_pmu_region_register("outer"), inner = rte_pmu_region_register("inner");
	uint64_t began;

	PMU_TEST_IS(rte_pmu_add_turns(SETS), 0);
	for (unsigned int turn = 0; turn < 8 * NB_SETS; turn++) {
		rte_pmu_region_begin(outer);
		began = rota()->began;
		end_turn();
		for (unsigned int i = 0; i < 3; i++)
			call(inner, 1, 2);
		PMU_TEST_IS(rota()->began, began);
		rte_pmu_region_end(outer, 3);
		TEST_ASSERT(rota()->began != began, "the turn has not changed");
	}
	PMU_TEST_STEP(check_sets(outer, NB_SETS, UNITS_PER_ITEM, 1));

	rte_pmu_region_reset();
	rte_pmu_region_begin(outer);
	end_turn();
	rota()->ends -= rte_get_tsc_hz();
	for (unsigned int turn = 0; turn < 8 * NB_SETS; turn++) {
		call(inner, 1, 2);
		end_turn();
	}
	rte_pmu_region_end(outer, 1);
	PMU_TEST_STEP(check_sets(inner, NB_SETS, 2, 1));
	return check_sets(outer, 0, 0, 0);
}

static int
laps_lose_nothing_to_a_change(void)
{
	int id = rte_pmu_region_register("loop"), span = rte_pmu_region_register_span(id, "work");

	PMU_TEST_IS(rte_pmu_add_turns(SETS), 0);
	rte_pmu_region_lap(id, RTE_PMU_SPAN_IDLE, 0);
	for (unsigned int lap = 0; lap < 100; lap++) {
		if (lap % 5 == 0)
			end_turn();
		kernel_work(UNITS_PER_ITEM);
		rte_pmu_region_split(id, span, 1);
		kernel_work(UINT64_C(2) * UNITS_PER_ITEM);
		rte_pmu_region_lap(id, span, 2);
	}
	PMU_TEST_IS(stats_of(id)->items, 300);
	return check_sets(id, NB_SETS, UNITS_PER_ITEM, 1);
}

static int
a_set_that_is_pushed_off_has_only_true_figures_and_spoils_no_pinned_one(void)
{
	int id = rte_pmu_region_register("stage");

	PMU_TEST_IS(rte_pmu_add_turns("r1," SETS), 1);
	for (unsigned int turn = 0; turn < 30; turn++) {
		rte_pmu_region_begin(id);
		kernel_work(2);
		kernel.taken = turn % 10 >= 8 ? 2 : 0;
		kernel_switch();
		kernel_work(UNITS_PER_ITEM - 2);
		rte_pmu_region_end(id, 1);
		end_turn();
	}
	PMU_TEST_IS(stats_of(id)->figures[1]->total, 30 * UNITS_PER_ITEM);
	return check_sets(id, NB_SETS, UNITS_PER_ITEM, 0.5);
}

static void *
add_faults(void *arg __rte_unused)
{
	return (void *)(intptr_t)rte_pmu_add_event("page-faults");
}

static int
an_event_that_waits_for_the_group_to_come_back_leaves_the_sets_open(void)
{
	int id = rte_pmu_region_register("stage");
	pthread_t thread;
	void *index;

	PMU_TEST_IS(rte_pmu_add_turns("r1," SETS), 1);
	call(id, 0, 0);
	PMU_TEST_IS(pthread_create(&thread, NULL, add_faults, NULL), 0);
	PMU_TEST_IS(pthread_join(thread, &index), 0);
	PMU_TEST_IS((intptr_t)index, 1);
	kernel.taken = kernel.counters;
	kernel_switch();
	kernel.opens = 0;
	for (unsigned int i = 0; i < 10; i++)
		call(id, 1, UNITS_PER_ITEM);
	PMU_TEST_IS(kernel.opens, 0);

	kernel.taken = 0;
	call(id, 0, 0);
	rte_pmu_region_reset();
	for (unsigned int turn = 0; turn < 20; turn++) {
		call(id, 4, UNITS_PER_ITEM);
		end_turn();
	}
	PMU_TEST_IS(stats_of(id)->figures[2]->calls, 20);
	return check_sets(id, NB_SETS, UNITS_PER_ITEM, 1);
}

static void
count_trial(const struct rte_pmu_trial *trial, void *counts)
{
	((unsigned int *)counts)[trial->status < 0]++;
	if (trial->status < 0 &&
	    (trial->set == NULL || strcmp(trial->name, "{r1,r2,r3,r4,r5}") != 0))
		abort();
}

static int
a_trial_names_the_set_that_cannot_fit_and_goes_on(void)
{
	unsigned int counts[2] = { 0 };

	PMU_TEST_OK(rte_pmu_event_try_turns("{r1,r2,r3,r4,r5}," SETS, count_trial, counts));
	PMU_TEST_IS(counts[0], 3 * NB_SETS);
	PMU_TEST_IS(counts[1], 1);
	PMU_TEST_IS(rte_pmu_event_try(SETS, NULL, NULL), -ENOSPC);
	PMU_TEST_IS(rte_pmu_event_try_turns("{r1,nothing}", NULL, NULL), -ENODEV);
	return TEST_SUCCESS;
}

static int
sets_past_the_limit_are_named(void)
{
	char list[32];

	for (unsigned int i = 1; i <= PMU_MAX_SETS + 1; i++) {
		snprintf(list, sizeof(list), "{r%x}", 0x20 + i);
		PMU_TEST_IS(rte_pmu_add_turns(list), 0);
	}
	PMU_TEST_IS(machine_log_count("{r31}: no more than 16 sets"), 1);
	return TEST_SUCCESS;
}

static void
keep_metric(const struct rte_pmu_metric *metric, void *text)
{
	sprintf(strchr(text, '\0'), "%s=%g in %s;", metric->name, metric->value,
		metric->turn ?: "all");
}

static int
a_formula_never_mixes_two_sets(void)
{
	static const char *const names[] = { "cycles",	     "instructions", "instructions",
					     "cycles",	     "cache-misses", "instructions",
					     "branch-misses" };
	static const char *const sets[] = {
		"{}", "{}", "@basic", "@basic", "@cache", "@cache", NULL
	};
	static const double values[] = { 1, 7, 6, 3, 2, 4000, 5 };
	char text[256] = "";

	rte_pmu_metric_compute_turns("", names, values, sets, RTE_DIM(names), keep_metric, text);
	TEST_ASSERT(strcmp(text, "ipc=2 in @basic;cache_mpki=0.5 in @cache;") == 0, "%s", text);
	return TEST_SUCCESS;
}

static struct unit_test_suite suite = {
	.suite_name = "turns, scripted",
	.unit_test_cases = {
		ICELAKE_CASE(each_set_is_divided_by_its_own_items_when_the_load_changes_with_the_turns),
		ICELAKE_CASE(turns_change_by_themselves_and_seldom),
		ICELAKE_CASE(no_set_keeps_step_with_a_periodic_load),
		ICELAKE_CASE(a_pinned_event_stays_exact_and_serves_the_sets_that_have_it),
		ICELAKE_CASE(an_event_that_is_pinned_later_comes_first_and_the_set_that_it_crowds_out_is_named),
		ICELAKE_CASE(a_turn_waits_for_the_calls_that_began_in_it_but_not_for_older_ones),
		ICELAKE_CASE(laps_lose_nothing_to_a_change),
		ICELAKE_CASE(a_set_that_is_pushed_off_has_only_true_figures_and_spoils_no_pinned_one),
		ICELAKE_CASE(an_event_that_waits_for_the_group_to_come_back_leaves_the_sets_open),
		ICELAKE_CASE(a_trial_names_the_set_that_cannot_fit_and_goes_on),
		ICELAKE_CASE(sets_past_the_limit_are_named),
		TEST_CASE(a_formula_never_mixes_two_sets),
		TEST_CASES_END(),
	},
};

static int
test_turns(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(pmu_scripted_turns_autotest, test_turns);
