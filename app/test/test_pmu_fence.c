/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Work that the CPU is still doing when a stretch of code ends belongs to that stretch. */

#include <stdlib.h>
#include <unistd.h>

#include <rte_cycles.h>
#include <rte_random.h>

#include "test_pmu_region_common.h"

#define ROUNDS 2001
#define LINES 4096
#define LINE_BYTES 4160 /* Not a pattern that a prefetcher follows, nor all in one cache set. */

static char memory[LINES * LINE_BYTES];

/* A line that is in no cache, where user space can see to that. */
static const volatile char *
flushed_line(void)
{
	char *line = &memory[rte_rand_max(LINES) * LINE_BYTES];

	*line = 1;
#if defined(__x86_64__)
	__asm__ volatile("mfence\n clflush (%0)\n mfence\n lfence" : : "r"(line) : "memory");
#elif defined(__aarch64__)
	__asm__ volatile("dc civac, %0\n dsb sy\n isb" : : "r"(line) : "memory");
#elif defined(__powerpc64__)
	__asm__ volatile("dcbf 0, %0\n sync\n isync" : : "r"(line) : "memory");
#endif
	return line;
}

static int
compare(const void *a, const void *b)
{
	return (*(const int64_t *)a > *(const int64_t *)b) -
	       (*(const int64_t *)a < *(const int64_t *)b);
}

static int64_t
median(int64_t *values)
{
	qsort(values, ROUNDS, sizeof(*values), compare);
	return values[ROUNDS / 2];
}

/* By DPDK's own precise clock, and with a branch that must wait for the loaded value. */
static int64_t
time_load(const volatile char *line)
{
	uint64_t start = rte_rdtsc_precise();

	if (*line != 1)
		abort();
	return (int64_t)(rte_rdtsc_precise() - start);
}

/* The ticks that a flushed load takes more than a cached one, or 0 if that is too few to tell. */
static uint64_t
miss_ticks(void)
{
	static int64_t extra[ROUNDS];

	for (unsigned int i = 0; i < ROUNDS; i++) {
		const volatile char *line = flushed_line();

		extra[i] = time_load(line);
		extra[i] -= time_load(line);
	}
	return median(extra) >= 64 ? median(extra) : 0;
}

#define NEEDS_MISS(miss) \
	PMU_TEST_SKIP_UNLESS(!pmu_test_in_guest() && ((miss) = miss_ticks()) > 0, \
			     "the clock cannot tell a cache miss from a hit here")

static int64_t
p50(int id)
{
	return (int64_t)rte_pmu_figure_percentile(stats_of(id)->figures[0], 50);
}

/* Regions "load" and "next" are ids 0 and 1, and "control", which follows no load, is 2. */
static int
judge(uint64_t miss)
{
	printf("a miss takes %" PRIu64 " ticks: load %" PRId64 ", next %" PRId64
	       ", control %" PRId64 "\n",
	       miss, p50(0), p50(1), p50(2));
	TEST_ASSERT(p50(0) - p50(2) > (int64_t)miss / 2, "the load's region lacks its time");
	TEST_ASSERT(p50(1) - p50(2) < (int64_t)miss / 4, "the next region has the load's time");
	return TEST_SUCCESS;
}

static void
register_regions(void)
{
	static const char *const names[] = { "load", "next", "control" };

	for (size_t i = 0; i < RTE_DIM(names); i++)
		rte_pmu_region_register_span(rte_pmu_region_register(names[i]), "work");
}

static int
a_flushed_load_is_charged_to_its_own_region(void)
{
	uint64_t miss;

	PMU_TEST_NEEDS_PLAIN_CODE();
	NEEDS_MISS(miss);
	register_regions();
	for (unsigned int i = 0; i < ROUNDS; i++) {
		const volatile char *line = flushed_line();

		empty_calls(2, 1, 1);
		rte_pmu_region_begin(0);
		(void)*line;
		rte_pmu_region_end(0, 1);
		empty_calls(1, 1, 1);
	}
	return judge(miss);
}

static int
a_flushed_load_is_charged_to_its_own_lap(void)
{
	uint64_t miss;

	PMU_TEST_NEEDS_PLAIN_CODE();
	NEEDS_MISS(miss);
	register_regions();
	for (unsigned int i = 0; i < ROUNDS; i++) {
		const volatile char *line = flushed_line();

		rte_pmu_region_lap(2, RTE_PMU_SPAN_IDLE, 0);
		rte_pmu_region_lap(2, 1, 1);
		(void)*line;
		rte_pmu_region_lap(0, 1, 1);
		rte_pmu_region_lap(1, 1, 1);
	}
	return judge(miss);
}

static int
ordered_reads_have_a_flushed_load_between_them(void)
{
	static int64_t with[ROUNDS], without[ROUNDS];
	uint64_t miss, count;

	NEEDS_MISS(miss);
	PMU_TEST_OK(rte_pmu_add_event("tsc"));
	PMU_TEST_FAILS(rte_pmu_try_read_ordered(1, &count), -EINVAL, "no event");
	for (unsigned int i = 0; i < ROUNDS; i++) {
		const volatile char *line = flushed_line();
		uint64_t first = rte_pmu_read_ordered(0), second = rte_pmu_read_ordered(0);

		(void)*line;
		with[i] = (int64_t)(rte_pmu_read_ordered(0) - second);
		without[i] = (int64_t)(second - first);
	}
	TEST_ASSERT(median(with) - median(without) > (int64_t)miss / 2,
		    "%" PRId64 " with the load, %" PRId64 " without", median(with),
		    median(without));
	return TEST_SUCCESS;
}

static int
changing_the_setting_in_mid_call_loses_nothing(void)
{
	int id = rte_pmu_region_register("work"), outer = rte_pmu_region_register("outer");

	rte_pmu_region_begin(outer);
	for (int round = 0; round < 6; round++) {
		PMU_TEST_OK(rte_pmu_region_set_ordered(round % 2));
		empty_calls(id, 100, 3);
	}
	rte_pmu_region_end(outer, 1);
	PMU_TEST_IS(stats_of(id)->items, 1800);
	PMU_TEST_IS(stats_of(outer)->calls, 1);
	PMU_TEST_IS(stats_of(id)->mistakes + stats_of(id)->unread_calls, 0);
	return TEST_SUCCESS;
}

static uint64_t
instructions_inside_an_empty_call(int id)
{
	empty_calls(id, 10, 1);
	rte_pmu_region_reset();
	empty_calls(id, 100, 1);
	return rte_pmu_figure_percentile(stats_of(id)->figures[1], 50);
}

static int
unordered_readings_take_fewer_instructions(void)
{
	int id = rte_pmu_region_register("work");
	uint64_t ordered;

	PMU_TEST_NEEDS_PMU();
	PMU_TEST_OK(rte_pmu_add_event("instructions"));
	ordered = instructions_inside_an_empty_call(id);
	PMU_TEST_SKIP_UNLESS(pmu_test_dump_has("direct") && ordered < 128,
			     "a histogram cannot tell this many instructions from two fewer");
	PMU_TEST_OK(rte_pmu_region_set_ordered(0));
	PMU_TEST_WITHIN(instructions_inside_an_empty_call(id), 1, ordered - 1);
	return TEST_SUCCESS;
}

static struct unit_test_suite suite = {
	.suite_name = "ordered readings",
	.unit_test_cases = {
		PMU_TEST_CASE(a_flushed_load_is_charged_to_its_own_region),
		PMU_TEST_CASE(a_flushed_load_is_charged_to_its_own_lap),
		PMU_TEST_CASE(ordered_reads_have_a_flushed_load_between_them),
		PMU_TEST_CASE(changing_the_setting_in_mid_call_loses_nothing),
		PMU_TEST_CASE(unordered_readings_take_fewer_instructions),
		TEST_CASES_END(),
	},
};

static int
test_pmu_fence(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(pmu_fence_autotest, test_pmu_fence)
