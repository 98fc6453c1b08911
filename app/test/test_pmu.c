/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Reads of software events, which every machine has, and known loads for what else it has. */

#include <pthread.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include <rte_cycles.h>
#include <rte_lcore.h>

#include "base/atomic.h"
#include "test_pmu_common.h"
#include "verify/load.h"
#include "verify/verify.h"

#define NS_PER_MS 1000000

static int
fresh_pages_are_counted_as_faults(void)
{
	uint64_t before = 0;

	PMU_TEST_NEEDS_PERF();
	TEST_ASSERT_EQUAL(rte_pmu_add_event("page-faults"), 0, "%s", rte_pmu_last_error());
	PMU_TEST_OK(rte_pmu_try_read(0, &before));
	pmu_test_touch(1000);
	PMU_TEST_WITHIN(rte_pmu_read(0) - before, 1000, 1010);
	return TEST_SUCCESS;
}

static int
an_ordinary_user_counts_faults_too(void)
{
	return pmu_test_as_user(fresh_pages_are_counted_as_faults);
}

static int
touch_and_count(void *pages)
{
	uint64_t before = 0;

	PMU_TEST_OK(rte_pmu_try_read(0, &before));
	pmu_test_touch((uintptr_t)pages);
	PMU_TEST_WITHIN(rte_pmu_read(0) - before, (uintptr_t)pages, (uintptr_t)pages + 10);
	return TEST_SUCCESS;
}

static int
each_lcore_has_its_own_count(void)
{
	uint64_t before = 0;

	PMU_TEST_OK(rte_pmu_add_event("page-faults"));
	PMU_TEST_OK(rte_pmu_try_read(0, &before));
	PMU_TEST_STEP(pmu_test_on_lcore(touch_and_count, (void *)2000));
	pmu_test_touch(300);
	PMU_TEST_WITHIN(rte_pmu_read(0) - before, 300, 400);
	return TEST_SUCCESS;
}

static int
the_same_event_keeps_its_index(void)
{
	static const struct {
		const char *name;
		int index;
	} adds[] = { { "page-faults", 0 }, { "task-clock", 1 }, { "page-faults", 0 },
		     { "faults", 0 },	   { "tsc", 2 },	{ "task-clock", 1 } };

	for (size_t i = 0; i < RTE_DIM(adds); i++)
		TEST_ASSERT_EQUAL(rte_pmu_add_event(adds[i].name), adds[i].index, "%s",
				  adds[i].name);
	return TEST_SUCCESS;
}

static int
a_group_is_read_with_one_system_call(void)
{
	uint64_t before[4], after[4], tsc;
	long calls;

	PMU_TEST_OK(rte_pmu_add_events("major-faults,tsc,page-faults,minor-faults"));
	PMU_TEST_OK(rte_pmu_read_group(before, 4));
	pmu_test_touch(500);
	calls = pmu_test_read_calls();
	tsc = rte_get_tsc_cycles();
	PMU_TEST_OK(rte_pmu_read_group(after, 4));
	PMU_TEST_WITHIN(after[1], tsc, rte_get_tsc_cycles());
	PMU_TEST_WITHIN(after[0] - before[0], 0, 10);
	PMU_TEST_WITHIN(after[2] - before[2], 500, 530);
	PMU_TEST_WITHIN(after[3] - before[3], 500, 530);
	PMU_TEST_SKIP_UNLESS(calls >= 0, "the kernel does not count system calls");
	PMU_TEST_WITHIN(pmu_test_read_calls() - calls, 1, 1);
	return TEST_SUCCESS;
}

static long
sleeps(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw;
}

static int
sleep_and_count_switches(void)
{
	uint64_t before = 0, after = 0;
	long calls;

	PMU_TEST_OK(rte_pmu_try_read(0, &before));
	calls = pmu_test_read_calls();
	/* On a busy host a sleep can be over before it has begun, and then it is no switch. */
	for (long start = sleeps(); sleeps() - start < 10;)
		usleep(1000);
	PMU_TEST_OK(rte_pmu_try_read(0, &after));
	PMU_TEST_WITHIN(after - before, 10, 1000);
	PMU_TEST_SKIP_UNLESS(calls >= 0, "the kernel does not count system calls");
	PMU_TEST_WITHIN(pmu_test_read_calls() - calls, 0, 0);
	return TEST_SUCCESS;
}

static int
context_switches_need_no_system_call(void)
{
	int index = rte_pmu_add_event("context-switches");

	PMU_TEST_SKIP_UNLESS(index != -EACCES, rte_pmu_last_error());
	return sleep_and_count_switches();
}

static int
switches_are_counted_or_refused(void)
{
	int index = rte_pmu_add_event("context-switches");

	PMU_TEST_FAILS(rte_pmu_add_event("context-switches:u"), -EINVAL, "always count 0");
	if (index == 0)
		return sleep_and_count_switches();
	PMU_TEST_FAILS(rte_pmu_add_event("context-switches"), -EACCES, "perf_event_paranoid");
	return TEST_SUCCESS;
}

static int
context_switches_never_read_a_false_zero(void)
{
	return pmu_test_as_user(switches_are_counted_or_refused);
}

static uint64_t
thread_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static int
a_late_event_counts_at_once_and_the_leader_carries_on(void)
{
	uint64_t before[2], after[2], start;

	PMU_TEST_OK(rte_pmu_add_event("page-faults"));
	PMU_TEST_OK(rte_pmu_lcore_enable());
	pmu_test_touch(1000);
	PMU_TEST_OK(rte_pmu_add_event("task-clock"));
	PMU_TEST_OK(rte_pmu_read_group(before, 2));
	for (start = thread_ns(); thread_ns() - start < NS_PER_MS;)
		;
	pmu_test_touch(100);
	PMU_TEST_OK(rte_pmu_read_group(after, 2));
	PMU_TEST_WITHIN(before[0], 1000, 1200);
	PMU_TEST_WITHIN(after[0] - before[0], 100, 110);
	PMU_TEST_WITHIN(after[1] - before[1], NS_PER_MS * 9 / 10, UINT64_C(10000) * NS_PER_MS);
	return TEST_SUCCESS;
}

static RTE_ATOMIC(unsigned int) nb_added, nb_taken;

static int
read_while_events_are_added(void *arg __rte_unused)
{
	uint64_t last[RTE_MAX_NUM_GROUP_EVENTS], now[RTE_MAX_NUM_GROUP_EVENTS] = { 0 };

	for (unsigned int count = 0; count < RTE_MAX_NUM_GROUP_EVENTS; usleep(10)) {
		count = rte_atomic_load_explicit(&nb_added, rte_memory_order_acquire);
		PMU_TEST_OK(rte_pmu_read_group(last, count));
		TEST_ASSERT(last[0] >= now[0], "the leader went back");
		pmu_test_touch(5);
		PMU_TEST_OK(rte_pmu_read_group(now, count));
		for (unsigned int i = 0; i < count; i++)
			PMU_TEST_WITHIN(now[i] - last[i], 5, 200);
		rte_atomic_store_explicit(&nb_taken, count, rte_memory_order_release);
	}
	return TEST_SUCCESS;
}

static int
add_labelled_faults(unsigned int label)
{
	char name[64];

	snprintf(name, sizeof(name), "software/config=2,name=faults%u/u", label);
	return rte_pmu_add_event(name);
}

static int
reader_runs(void *arg)
{
	int result = read_while_events_are_added(arg);

	rte_atomic_store_explicit(&nb_taken, RTE_MAX_NUM_GROUP_EVENTS, rte_memory_order_release);
	return result;
}

static void *
adder_runs(void *result)
{
	for (unsigned int i = 1; i < RTE_MAX_NUM_GROUP_EVENTS; i++) {
		while (rte_atomic_load_explicit(&nb_taken, rte_memory_order_acquire) < i)
			usleep(100);
		if (add_labelled_faults(i) != (int)i)
			*(int *)result = TEST_FAILED;
		rte_atomic_store_explicit(&nb_added, i + 1, rte_memory_order_release);
	}
	return NULL;
}

static int
events_can_be_added_while_an_lcore_reads(void)
{
	int added = TEST_SUCCESS, read;
	pthread_t adder;

	PMU_TEST_OK(add_labelled_faults(0));
	nb_added = 1;
	nb_taken = 0;
	TEST_ASSERT_SUCCESS(pthread_create(&adder, NULL, adder_runs, &added), "no thread");
	read = pmu_test_on_lcore(reader_runs, NULL);
	pthread_join(adder, NULL);
	TEST_ASSERT(added == TEST_SUCCESS && read == TEST_SUCCESS, "see above");
	PMU_TEST_FAILS(rte_pmu_add_event("task-clock"), -ENOSPC, "full");
	TEST_ASSERT_EQUAL(add_labelled_faults(7), 7, "a full group still knows its events");
	return TEST_SUCCESS;
}

static int
without_a_pmu_hardware_is_refused_and_the_rest_works(void)
{
	PMU_TEST_SKIP_UNLESS(!pmu_test_has_pmu(), "this machine has a PMU");
	PMU_TEST_FAILS(rte_pmu_add_event("cycles"), -ENODEV, "no hardware PMU");
	PMU_TEST_FAILS(rte_pmu_add_event("r412e"), -ENODEV, "no hardware PMU");
	PMU_TEST_STEP(fresh_pages_are_counted_as_faults());
	PMU_TEST_FAILS(rte_pmu_add_event("instructions"), -ENODEV, "no hardware PMU");
	return touch_and_count((void *)100);
}

static int
a_sockets_set_is_refused_for_the_lcores(void)
{
	PMU_TEST_FAILS(rte_pmu_add_events("tsc,@Memory"), -EINVAL, "Name it in RTE_PMU_EVENTS");
	PMU_TEST_FAILS(rte_pmu_add_event("memory"), -ENODEV, "@memory");
	return TEST_SUCCESS;
}

static int
the_dump_says_how_each_event_is_read(void)
{
	PMU_TEST_OK(rte_pmu_add_events("page-faults,tsc"));
	PMU_TEST_OK(rte_pmu_lcore_enable());
	TEST_ASSERT(pmu_test_dump_has(" 0  page-faults") && pmu_test_dump_has(" 0  read(2)") &&
			    pmu_test_dump_has(" 1  direct"),
		    "%d", rte_pmu_dump(stdout));
	return TEST_SUCCESS;
}

static void
tally(const struct verify_result *result, void *arg)
{
	unsigned int *totals = arg;

	totals[result->verdict]++;
	if (result->verdict == VERIFY_NOT_COUNTED)
		printf("%s: not counted: %s\n", result->name, result->note);
	else
		printf("%s: %.10g, where %.10g to %.10g is right\n", result->name, result->seen,
		       result->low, result->high);
}

/* The checks of "dpdk-pmu check --verify". To migrate, it borrows a CPU of our parent's. */
static int
known_loads_verify(enum verify_topic topic)
{
	unsigned int totals[VERIFY_NB_VERDICTS] = { 0 };
	cpu_set_t spare;

	if (sched_getaffinity(getppid(), sizeof(spare), &spare) < 0)
		CPU_ZERO(&spare);
	TEST_ASSERT_SUCCESS(verify_run(topic, sched_getcpu(), &spare, tally, totals), "no CPU");
	TEST_ASSERT_EQUAL(totals[VERIFY_WRONG], 0, "a count is wrong");
	PMU_TEST_SKIP_UNLESS(totals[VERIFY_RIGHT] > 0, "this machine counts none of it");
	return TEST_SUCCESS;
}

#define VERIFY_CASE(name, topic) \
	static int name(void) \
	{ \
		return known_loads_verify(topic); \
	}

VERIFY_CASE(known_instructions_and_cycles_are_counted, VERIFY_INSTRUCTIONS)
VERIFY_CASE(known_branches_and_their_misses_are_counted, VERIFY_BRANCHES)
VERIFY_CASE(known_cache_misses_are_counted, VERIFY_CACHES)
VERIFY_CASE(known_tlb_misses_are_counted, VERIFY_TLB)
VERIFY_CASE(known_faults_and_switches_are_counted, VERIFY_SOFTWARE)
VERIFY_CASE(direct_reads_fall_between_the_kernels, VERIFY_REGISTERS)
VERIFY_CASE(counts_last_across_sleeps, VERIFY_SLEEP)
VERIFY_CASE(counts_last_across_migrations, VERIFY_MIGRATION)
VERIFY_CASE(counts_last_across_a_wrap, VERIFY_WRAP)
VERIFY_CASE(topdown_shares_add_up_and_follow_the_load, VERIFY_TOPDOWN)
VERIFY_CASE(each_part_of_topdown_follows_its_load, VERIFY_LEVEL2)
VERIFY_CASE(the_frequency_agrees_with_time, VERIFY_FREQUENCY)
VERIFY_CASE(sockets_follow_a_stream_through_memory, VERIFY_SOCKETS)

/* The least of many runs, which are short enough for some to escape a busy machine. */
static double
ticks_of(enum load_kind kind)
{
	struct load load = { 0 };
	uint64_t least = UINT64_MAX;

	for (unsigned int i = 0; i < 30 && load_prepare(&load, kind) == NULL; i++) {
		uint64_t start = rte_rdtsc_precise(), ticks;

		load_run(&load, kind, LOAD_PLACES);
		ticks = rte_rdtsc_precise() - start;
		least = RTE_MIN(least, ticks);
	}
	load_free(&load);
	printf("load %d: %.1f ticks a round\n", kind, (double)least / LOAD_PLACES);
	return (double)least;
}

/* Time needs no PMU, and shows that no predictor, prefetcher or huge page defeats the loads. */
static int
loads_that_should_miss_are_slow_on_a_real_core(void)
{
	double warm;

	PMU_TEST_NEEDS_PLAIN_CODE();
	PMU_TEST_SKIP_UNLESS(!pmu_test_in_guest() && ISA_FLUSH[0] != '\0',
			     "it needs a real core, and a way to flush a line");
	warm = ticks_of(LOAD_WARM_LINE);
	TEST_ASSERT(ticks_of(LOAD_COLD_LINE) > 5 * warm, "the lines were in a cache");
	TEST_ASSERT(ticks_of(LOAD_COLD_PAGE) > 1.5 * warm, "the pages were in a TLB");
	TEST_ASSERT(ticks_of(LOAD_RANDOM_BRANCH) > 1.3 * ticks_of(LOAD_STEADY_BRANCH),
		    "the branches were predicted");
	TEST_ASSERT(ticks_of(LOAD_CHAIN) > 1.3 * ticks_of(LOAD_LOOP), "the chain did not wait");
	TEST_ASSERT(ticks_of(LOAD_PRODUCTS) > 1.3 * ticks_of(LOAD_LOOP), "products did not wait");
	/* There are six times as many far jumps in a round. */
	TEST_ASSERT(sizeof(ISA_JUMP) == 1 ||
			    ticks_of(LOAD_FAR_JUMPS) > 1.3 * 6 * ticks_of(LOAD_NEAR_JUMPS),
		    "the far jumps' code was at hand");
	TEST_ASSERT(sizeof(ISA_MICROCODE) == 1 ||
			    ticks_of(LOAD_MICROCODE) > 2 * ticks_of(LOAD_LOOP),
		    "the instructions were simple ones");
	TEST_ASSERT(sizeof(ISA_SELF_WRITING) == 1 ||
			    ticks_of(LOAD_SELF_WRITING) > 5 * ticks_of(LOAD_STEADY_BRANCH),
		    "the pipeline was not cleared");
	return TEST_SUCCESS;
}

static struct unit_test_suite suite = {
	.suite_name = "PMU reads",
	.setup = pmu_test_needs_perf,
	.unit_test_cases = {
		PMU_TEST_CASE(fresh_pages_are_counted_as_faults),
		TEST_CASE(an_ordinary_user_counts_faults_too),
		PMU_TEST_CASE(each_lcore_has_its_own_count),
		PMU_TEST_CASE(the_same_event_keeps_its_index),
		PMU_TEST_CASE(a_group_is_read_with_one_system_call),
		PMU_TEST_CASE(context_switches_need_no_system_call),
		TEST_CASE(context_switches_never_read_a_false_zero),
		PMU_TEST_CASE(a_late_event_counts_at_once_and_the_leader_carries_on),
		PMU_TEST_CASE(events_can_be_added_while_an_lcore_reads),
		PMU_TEST_CASE(without_a_pmu_hardware_is_refused_and_the_rest_works),
		PMU_TEST_CASE(a_sockets_set_is_refused_for_the_lcores),
		PMU_TEST_CASE(the_dump_says_how_each_event_is_read),
		TEST_CASE(known_instructions_and_cycles_are_counted),
		TEST_CASE(known_branches_and_their_misses_are_counted),
		TEST_CASE(known_cache_misses_are_counted),
		TEST_CASE(known_tlb_misses_are_counted),
		TEST_CASE(known_faults_and_switches_are_counted),
		TEST_CASE(direct_reads_fall_between_the_kernels),
		TEST_CASE(counts_last_across_sleeps),
		TEST_CASE(counts_last_across_migrations),
		TEST_CASE(counts_last_across_a_wrap),
		TEST_CASE(topdown_shares_add_up_and_follow_the_load),
		TEST_CASE(each_part_of_topdown_follows_its_load),
		TEST_CASE(the_frequency_agrees_with_time),
		TEST_CASE(sockets_follow_a_stream_through_memory),
		TEST_CASE(loads_that_should_miss_are_slow_on_a_real_core),
		TEST_CASES_END(),
	},
};

static int
test_pmu(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(pmu_autotest, test_pmu);
