/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Each copy of the regions' fast path, against a model that adds up units of work. The raw event
 * rN counts N for each unit, so every figure is exact.
 */

#include <rte_random.h>

#include "machine.h"
#include "region/slow.h"
#include "step.h"
#include "test_pmu_region_common.h"

#define MAX_COUNTERS 5
#define ROUNDS 600
#define MAX_STEPS 110 /* Past the last read of a fast path. */
#define WORK 1
#define MORE 2

enum region {
	OUTER,
	INNER,
	OWN_LAPS,
	OTHER_LAPS,
	REGIONS
};

enum call {
	BEGIN,
	END,
	LAP,
	SPLIT,
	CALLS
};

/* What has happened to the thread so far. */
struct moment {
	uint64_t units, switches;
};

static struct {
	struct moment now, lap_start[REGIONS];
	unsigned int counters;
	void (*trouble)(void);
	unsigned int calls[CALLS], slow_calls[CALLS];
	struct expected {
		uint64_t calls, idle_calls, preempted, items;
		uint64_t units, idle_units, inner_units, max_units, switches;
	} regions[REGIONS];
} model;

/* The linker sends the slow path's calls through these, so a call that is not seen was fast. */
KERNEL_WRAPPED(pmu_slow_begin);
KERNEL_WRAPPED(pmu_slow_end);
KERNEL_WRAPPED(pmu_slow_lap);

void
__wrap_pmu_slow_begin(struct pmu_region_lcore *self, int id)
{
	model.slow_calls[BEGIN] += id != PMU_CALIBRATION;
	__real_pmu_slow_begin(self, id);
}

void
__wrap_pmu_slow_end(struct pmu_region_lcore *self, int id, unsigned int items)
{
	model.slow_calls[END] += id != PMU_CALIBRATION;
	__real_pmu_slow_end(self, id, items);
}

uint64_t
__wrap_pmu_slow_lap(struct pmu_region_lcore *self, struct pmu_cursor *cursor, int id,
		    unsigned int span, unsigned int items, bool splits)
{
	model.slow_calls[splits ? SPLIT : LAP]++;
	return __real_pmu_slow_lap(self, cursor, id, span, items, splits);
}

/* What comes before each measuring call. */
static void
work(enum call next)
{
	uint64_t units = 1 + rte_rand_max(20);

	kernel_work(units);
	model.now.units += units;
	if (model.trouble != NULL && rte_rand_max(60) == 0)
		model.trouble();
	model.calls[next]++;
}

/* A call has just ended. Returns its units. */
static uint64_t
expect(enum region id, struct moment start, unsigned int items, uint64_t inner_units)
{
	struct expected *region = &model.regions[id];
	uint64_t units = model.now.units - start.units;

	region->preempted += model.now.switches != start.switches;
	if (items == 0) {
		region->idle_calls++;
		region->idle_units += units;
		return units;
	}
	region->calls++;
	region->items += items;
	region->units += units;
	region->inner_units += inner_units;
	region->max_units = RTE_MAX(region->max_units, units);
	region->switches += model.now.switches - start.switches;
	return units;
}

static uint64_t
call_region(enum region id)
{
	unsigned int items = rte_rand_max(4) * 8;
	uint64_t inner_units = 0;
	struct moment start;

	work(BEGIN);
	start = model.now;
	rte_pmu_region_begin(id);
	for (unsigned int nested = id == OUTER ? rte_rand_max(3) : 0; nested > 0; nested--)
		inner_units += call_region(INNER);
	work(END);
	rte_pmu_region_end(id, items);
	return expect(id, start, items, inner_units);
}

/* An idle call, or a busy one with up to two splits. The other handle's call falls inside it. */
static void
call_laps(enum region id, int handle)
{
	bool idle = rte_rand_max(4) == 0;
	unsigned int splits = idle ? 0 : rte_rand_max(3);

	for (unsigned int i = 0; i < splits; i++) {
		work(SPLIT);
		rte_pmu_lap_split(handle, id, WORK, 2);
	}
	if (id == OTHER_LAPS)
		call_laps(OWN_LAPS, 0);
	work(LAP);
	rte_pmu_lap_end(handle, id, idle ? RTE_PMU_SPAN_IDLE : MORE, !idle);
	expect(id, model.lap_start[id], 2 * splits + !idle, 0);
	model.lap_start[id] = model.now;
}

static int
region_agrees(enum region id, bool with_switches)
{
	const struct rte_pmu_region_stats *stats = stats_of(id);
	const struct expected *region = &model.regions[id];

	PMU_TEST_IS(stats->calls, region->calls);
	PMU_TEST_IS(stats->idle_calls, region->idle_calls);
	PMU_TEST_IS(stats->preempted_calls, region->preempted);
	PMU_TEST_IS(stats->items, region->items);
	PMU_TEST_IS(stats->unread_calls + stats->mistakes, 0);
	for (unsigned int rate = 1; rate <= model.counters; rate++) {
		const struct rte_pmu_figure *figure = stats->figures[rate];

		PMU_TEST_IS(figure->calls, region->calls);
		PMU_TEST_IS(figure->total, rate * region->units);
		PMU_TEST_IS(figure->idle_total, rate * region->idle_units);
		PMU_TEST_IS(figure->self, rate * (region->units - region->inner_units));
		PMU_TEST_IS(figure->max, rate * region->max_units);
	}
	if (with_switches)
		PMU_TEST_IS(stats->figures[1 + model.counters]->total, region->switches);
	return TEST_SUCCESS;
}

static int
start(unsigned int counters, const char *other, bool ordered)
{
	static const char *const names[REGIONS] = { "outer", "inner", "own", "other" };

	rte_pmu_fini();
	PMU_TEST_OK(rte_pmu_init());
	for (char name[] = "r1"; name[1] < '1' + (int)counters; name[1]++)
		PMU_TEST_OK(rte_pmu_add_event(name));
	PMU_TEST_OK(rte_pmu_add_event(other));
	PMU_TEST_OK(rte_pmu_region_set_sparse(RTE_PMU_REGION_ALL, 50));
	PMU_TEST_OK(rte_pmu_region_set_ordered(ordered));
	for (int id = 0; id < REGIONS; id++)
		PMU_TEST_IS(rte_pmu_region_register(names[id]), id);
	rte_pmu_region_lap(-1, RTE_PMU_SPAN_IDLE, 0);
	return TEST_SUCCESS;
}

static int
agrees_with_the_model(unsigned int counters, const char *other, bool ordered, void (*trouble)(void))
{
	int handle;

	PMU_TEST_STEP(start(counters, other, ordered));
	PMU_TEST_OK(handle = rte_pmu_lap_register("other"));
	rte_pmu_lap_end(handle, -1, RTE_PMU_SPAN_IDLE, 0);

	model = (typeof(model)){ .counters = counters, .trouble = trouble };
	rte_srand(counters);
	for (unsigned int round = 0; round < ROUNDS; round++) {
		call_region(OUTER);
		call_laps(OTHER_LAPS, handle);
	}
	for (int id = 0; id < REGIONS; id++)
		PMU_TEST_STEP(region_agrees(id, strcmp(other, "context-switches") == 0));
	/* Three in four or more are fast. Time is real here, so a busy machine adds slow ones. */
	for (int call = 0; call < CALLS; call++)
		PMU_TEST_WITHIN(model.slow_calls[call], 0, model.calls[call] / 2);
	return TEST_SUCCESS;
}

/* Beside the counters there is no event, one that comes from a page, or one that needs read(2). */
static int
every_path_agrees(void (*trouble)(void))
{
	static const char *const others[] = { "tsc", "context-switches", "page-faults" };

	kernel.counters = MAX_COUNTERS;
	for (unsigned int counters = 0; counters <= MAX_COUNTERS; counters++)
		for (size_t i = 0; i < 2 * RTE_DIM(others); i++)
			TEST_ASSERT_SUCCESS(
				agrees_with_the_model(counters, others[i / 2], i % 2, trouble),
				"with %u counters and %s, %s fences", counters, others[i / 2],
				i % 2 ? "with" : "without");
	return TEST_SUCCESS;
}

static int
nested_calls_and_two_handles_of_laps_are_exact(void)
{
	return every_path_agrees(NULL);
}

static void
lose_the_cpu(void)
{
	kernel_switch();
	model.now.switches++;
}

static int
a_switch_moves_the_counters_and_marks_the_open_calls(void)
{
	return every_path_agrees(lose_the_cpu);
}

static void
overflow_one(void)
{
	kernel_overflow(1 + rte_rand_max(RTE_MAX(model.counters, 1u)));
}

static int
an_overflow_that_rewrites_one_page_loses_nothing(void)
{
	return every_path_agrees(overflow_one);
}

/* The register then passes 0 a few calls later, with no change to its page. */
static void
come_near_the_wrap(void)
{
	kernel.reload = -1 - (int64_t)rte_rand_max(300);
	overflow_one();
}

static int
a_register_that_wraps_between_two_readings_loses_nothing(void)
{
	return every_path_agrees(come_near_the_wrap);
}

static int
nor_does_one_of_32_bits_with_a_dirty_upper_half(void)
{
	kernel.width = 32;
	return every_path_agrees(come_near_the_wrap);
}

static void
overflow_last(void)
{
	kernel_overflow(model.counters);
}

static void
measure(enum call call)
{
	if (call == BEGIN)
		rte_pmu_region_begin(OUTER);
	else if (call == END)
		rte_pmu_region_end(OUTER, 1);
	else
		(call == LAP ? rte_pmu_region_lap : rte_pmu_region_split)(INNER, WORK, 1);
}

/*
 * Interrupt each kind of call at each instruction. The last comes first: single steps take time,
 * and a call that is among the slowest so far would leave the fast path.
 */
static int
survives_everywhere(unsigned int counters, void (*trouble)(void))
{
	static const enum call order[CALLS] = { BEGIN, SPLIT, END, LAP };
	const int rounds = 2 * MAX_STEPS * CALLS;

	PMU_TEST_STEP(start(counters, "tsc", true));
	model.counters = counters;
	/* Every other round is quiet, so that the next starts on the fast path. */
	for (int round = 0; round < rounds; round++) {
		for (int i = 0; i < CALLS; i++) {
			kernel_work(1);
			if (round % 2 == 1 && i == round / 2 % CALLS)
				step_begin(MAX_STEPS - round / 2 / CALLS, trouble);
			measure(order[i]);
			step_end();
		}
	}
	for (unsigned int rate = 1; rate <= counters; rate++) {
		PMU_TEST_IS(stats_of(OUTER)->figures[rate]->total, rate * 2 * rounds);
		PMU_TEST_IS(stats_of(INNER)->figures[rate]->total, rate * 4 * rounds);
		/* One lap's error would cancel the next one's in the total. */
		PMU_TEST_IS(stats_of(INNER)->figures[rate]->max, rate * 4);
	}
	return TEST_SUCCESS;
}

static int
a_switch_or_an_overflow_at_any_instruction_loses_nothing(void)
{
	kernel.counters = MAX_COUNTERS;
	for (unsigned int counters = 2; counters <= MAX_COUNTERS; counters += 3) {
		PMU_TEST_STEP(survives_everywhere(counters, kernel_switch));
		PMU_TEST_STEP(survives_everywhere(counters, overflow_last));
	}
	return TEST_SUCCESS;
}

static int
calls_off_the_pmu_are_unread_and_stay_out_of_the_totals(void)
{
	int id = rte_pmu_region_register("shared");

	PMU_TEST_OK(rte_pmu_add_events("r1,r2"));
	for (unsigned int call = 0; call < 50; call++) {
		rte_pmu_region_begin(id);
		kernel_work(10);
		if (call == 20 || call == 24) {
			kernel.taken = call == 20 ? kernel.counters : 0;
			kernel_switch();
		}
		rte_pmu_region_end(id, 1);
	}
	PMU_TEST_IS(stats_of(id)->calls, 50);
	PMU_TEST_IS(stats_of(id)->unread_calls, 5);
	PMU_TEST_IS(stats_of(id)->figures[2]->total, 45 * 20);
	return TEST_SUCCESS;
}

/* Make 1,000 calls with one in 100 picked. The figure must be true, however many were read. */
static int
reads_in_so_many_calls(const char *events, unsigned int calls)
{
	const struct rte_pmu_figure *figure;
	int id;

	rte_pmu_fini();
	PMU_TEST_OK(rte_pmu_init());
	PMU_TEST_OK(rte_pmu_lcore_enable());
	PMU_TEST_OK(rte_pmu_add_events(events));
	PMU_TEST_OK(rte_pmu_region_set_sparse(RTE_PMU_REGION_ALL, 100));
	empty_calls(rte_pmu_region_register("calibrated"), 1, 1);
	id = rte_pmu_region_register("sparse");
	kernel.rdpmcs = 0;
	for (unsigned int call = 0; call < 1000; call++) {
		rte_pmu_region_begin(id);
		kernel_work(10);
		rte_pmu_region_end(id, 1);
	}
	figure = stats_of(id)->figures[1];
	PMU_TEST_IS(figure->calls, calls);
	PMU_TEST_IS(figure->total, 10000);
	PMU_TEST_IS(figure->is_estimate, calls < 1000);
	PMU_TEST_WITHIN(kernel.rdpmcs, 2 * calls, 3 * calls);
	return TEST_SUCCESS;
}

static void
note_cost(const struct rte_pmu_trial *trial, void *is_costly)
{
	*(bool *)is_costly = trial->path == RTE_PMU_PATH_DIRECT && trial->is_costly;
}

static int
a_register_that_traps_is_measured_sparsely(void)
{
	bool is_costly;

	kernel.rdpmc_ns = 600;
	PMU_TEST_OK(rte_pmu_event_try("r1", note_cost, &is_costly));
	TEST_ASSERT(is_costly, "the trial does not say so");
	return reads_in_so_many_calls("r1", 10);
}

static int
a_busy_machine_does_not_make_a_register_costly(void)
{
	kernel.rdpmc_ns = 60;
	kernel.noisy_clocks = 18;
	return reads_in_so_many_calls("r1", 1000);
}

static int
plain_events_stay_exact_beside_sparse_top_down_ones(void)
{
	return reads_in_so_many_calls("r1,topdown-retiring", 1000);
}

static struct unit_test_suite suite = {
	.suite_name = "regions, scripted",
	.unit_test_cases = {
		ICELAKE_CASE(nested_calls_and_two_handles_of_laps_are_exact),
		ICELAKE_CASE(a_switch_moves_the_counters_and_marks_the_open_calls),
		ICELAKE_CASE(an_overflow_that_rewrites_one_page_loses_nothing),
		ICELAKE_CASE(a_register_that_wraps_between_two_readings_loses_nothing),
		ICELAKE_CASE(nor_does_one_of_32_bits_with_a_dirty_upper_half),
		ICELAKE_CASE(a_switch_or_an_overflow_at_any_instruction_loses_nothing),
		ICELAKE_CASE(calls_off_the_pmu_are_unread_and_stay_out_of_the_totals),
		ICELAKE_CASE(a_register_that_traps_is_measured_sparsely),
		ICELAKE_CASE(a_busy_machine_does_not_make_a_register_costly),
		ICELAKE_CASE(plain_events_stay_exact_beside_sparse_top_down_ones),
		TEST_CASES_END(),
	},
};

static int
test_region(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(pmu_scripted_region_autotest, test_region);
