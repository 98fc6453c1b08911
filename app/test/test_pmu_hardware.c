/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Reads of the core's counters, in a guest or on a machine that has a PMU. */

#include <linux/perf_event.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <rte_lcore.h>

#include "test_pmu_common.h"

#define LOOP 100000
#define TRIES 10

/* The sysctls that cases change, and what they were. */
static struct {
	const char *name;
	int value;
} sysctls[] = { { "perf_user_access" }, { "perf_event_mlock_kb" } };

static int hog = -1;

static bool
has_user_access_switch(void)
{
	return pmu_test_sysctl("perf_user_access") != -ENOENT;
}

static void
hog_release(void)
{
	if (hog >= 0)
		close(hog);
	hog = -1;
}

static int
case_setup(void)
{
	PMU_TEST_NEEDS_PMU();
	for (size_t i = 0; i < RTE_DIM(sysctls); i++)
		sysctls[i].value = pmu_test_sysctl(sysctls[i].name);
	return rte_pmu_init();
}

static void
case_teardown(void)
{
	rte_pmu_fini();
	hog_release();
	for (size_t i = 0; i < RTE_DIM(sysctls); i++)
		if (pmu_test_in_guest() && pmu_test_sysctl(sysctls[i].name) != sysctls[i].value)
			pmu_test_sysctl_set(sysctls[i].name, sysctls[i].value);
}

/* The least of a few, since some PMUs count the kernel's timer tick too. */
static uint64_t
measure(unsigned int index, uint64_t instructions)
{
	uint64_t least = UINT64_MAX;

	for (unsigned int i = 0; i < TRIES; i++) {
		uint64_t before = rte_pmu_read(index), after;

		pmu_test_spin(instructions);
		after = rte_pmu_read(index);
		least = RTE_MIN(least, after - before);
	}
	return least;
}

/* QEMU's riscv64 and POWER count the kernel's side of a read(2), whatever they are told. */
static uint64_t
slack(bool direct)
{
#if defined(__riscv) || defined(__powerpc64__)
	if (!direct)
		return LOOP / 10;
#endif
	RTE_SET_USED(direct);
	return LOOP / 500;
}

static bool
access_is_on(void)
{
	return pmu_test_sysctl("perf_user_access") != 0;
}

static int
loop_is_counted(unsigned int index, bool direct)
{
	long calls;

	PMU_TEST_OK(rte_pmu_lcore_enable());
	calls = pmu_test_read_calls();
	PMU_TEST_WITHIN(measure(index, LOOP), LOOP, LOOP + slack(direct));
	PMU_TEST_SKIP_UNLESS(calls >= 0, "the kernel does not count system calls");
	PMU_TEST_WITHIN(pmu_test_read_calls() - calls, direct ? 0 : 2 * TRIES,
			direct ? 0 : 2 * TRIES);
	return TEST_SUCCESS;
}

static int
a_known_loop_is_counted_with_no_system_call(void)
{
	PMU_TEST_SKIP_UNLESS(access_is_on(), "kernel.perf_user_access is 0");
	PMU_TEST_OK(rte_pmu_add_event("instructions"));
	PMU_TEST_STEP(loop_is_counted(0, true));
	printf("a loop of %u instructions reads %" PRIu64 "\n", LOOP, measure(0, LOOP));
	return TEST_SUCCESS;
}

static int
with_user_access_off_the_loop_reads_the_same(void)
{
	PMU_TEST_SKIP_UNLESS(has_user_access_switch(), "there is no kernel.perf_user_access");
	if (access_is_on()) {
		PMU_TEST_NEEDS_GUEST();
		pmu_test_sysctl_set("perf_user_access", 0);
	}
	PMU_TEST_OK(rte_pmu_add_event("instructions"));
	PMU_TEST_STEP(loop_is_counted(0, false));
	printf("a loop of %u instructions reads %" PRIu64 "\n", LOOP, measure(0, LOOP));
	return TEST_SUCCESS;
}

/* A software event in the set makes the whole read a read(2). */
static int
registers_agree_with_the_kernel(void)
{
	uint64_t before[3], direct[2], after[3];

	PMU_TEST_OK(rte_pmu_add_events("instructions,cycles,page-faults"));
	for (unsigned int round = 0; round < 100; round++) {
		PMU_TEST_OK(rte_pmu_read_group(before, 3));
		pmu_test_spin(LOOP);
		if (round % 3 == 0)
			usleep(100);
		if (round % 2 == 0)
			PMU_TEST_OK(rte_pmu_read_group(direct, 2));
		for (unsigned int i = 0; round % 2 != 0 && i < 2; i++)
			PMU_TEST_OK(rte_pmu_try_read(i, &direct[i]));
		pmu_test_spin(LOOP);
		PMU_TEST_OK(rte_pmu_read_group(after, 3));
		PMU_TEST_WITHIN(direct[0], before[0] + LOOP, after[0] - LOOP);
		PMU_TEST_WITHIN(direct[1], before[1] + 1, after[1] - 1);
	}
	return TEST_SUCCESS;
}

static int
spin_long(void *arg __rte_unused)
{
	PMU_TEST_OK(rte_pmu_lcore_enable());
	PMU_TEST_WITHIN(measure(0, 10 * LOOP), 10 * LOOP, 10 * LOOP + slack(access_is_on()));
	return TEST_SUCCESS;
}

static int
two_lcores_count_their_own_work(void)
{
	PMU_TEST_OK(rte_pmu_add_event("instructions"));
	PMU_TEST_OK(rte_pmu_lcore_enable());
	PMU_TEST_STEP(pmu_test_on_lcore(spin_long, NULL));
	return loop_is_counted(0, access_is_on());
}

static int
spin_registered(void *arg)
{
	int result;

	TEST_ASSERT_SUCCESS(rte_thread_register(), "no lcore id");
	result = spin_long(arg);
	rte_thread_unregister();
	return result;
}

static int
a_sleeping_lcore_is_not_charged_for_another(void)
{
	uint64_t before = 0;

	PMU_TEST_OK(rte_pmu_add_event("instructions"));
	PMU_TEST_OK(rte_pmu_try_read(0, &before));
	PMU_TEST_STEP(pmu_test_on_thread(spin_registered, NULL));
	PMU_TEST_WITHIN(rte_pmu_read(0) - before, 1, 10 * LOOP);
	return TEST_SUCCESS;
}

/* Copies of one event, each with a counter of its own. */
static int
add_copy(unsigned int label)
{
	char name[64];

	snprintf(name, sizeof(name), "cpu/instructions,name=copy%u/", label);
	return rte_pmu_add_event(name);
}

static int
an_event_too_many_is_refused_and_the_others_count_on(void)
{
	uint64_t before = 0, values[RTE_MAX_NUM_GROUP_EVENTS];
	unsigned int count = 1;

	PMU_TEST_OK(add_copy(0));
	PMU_TEST_OK(rte_pmu_try_read(0, &before));
	while (count < RTE_MAX_NUM_GROUP_EVENTS && add_copy(count) >= 0)
		count++;
	PMU_TEST_FAILS(add_copy(count), -ENOSPC, "");
	PMU_TEST_OK(rte_pmu_read_group(values, count));
	PMU_TEST_WITHIN(values[0], before, before + 1000 * LOOP);
	printf("%u counters\n", count);
#ifdef __riscv
	/* QEMU gives an event to one counter at a time. */
	count = pmu_test_in_guest() ? 1 : count;
#endif
	for (unsigned int i = 0; i < count; i++)
		PMU_TEST_STEP(loop_is_counted(i, access_is_on()));
	return TEST_SUCCESS;
}

/* An event pinned to a CPU outranks those pinned to a thread, and this one shares with none. */
static int
hog_take_the_pmu(void)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .pinned = 1, .exclusive = 1 };

	hog = syscall(SYS_perf_event_open, &attr, -1, sched_getcpu(), -1, 0);
	TEST_ASSERT(hog >= 0, "%s", strerror(errno));
	return TEST_SUCCESS;
}

static int
a_group_that_loses_the_pmu_fails_and_recovers(void)
{
	uint64_t before[3], after[3];

	PMU_TEST_SKIP_UNLESS(pmu_test_in_guest(), "it takes every counter, so only in a guest");
	PMU_TEST_OK(rte_pmu_add_events("page-faults,instructions,context-switches"));
	PMU_TEST_OK(rte_pmu_read_group(before, 3));
	PMU_TEST_OK(rte_pmu_try_read(1, &before[1]));
	PMU_TEST_STEP(hog_take_the_pmu());
	for (unsigned int i = 0; i < 6; i++)
		PMU_TEST_FAILS(rte_pmu_try_read(2 - i % 3, after), -EBUSY, "off the PMU");
	PMU_TEST_FAILS(rte_pmu_read_group(after, 3), -EBUSY, "off the PMU");
	PMU_TEST_FAILS(rte_pmu_lcore_enable(), -EBUSY, "off the PMU");
	hog_release();
	PMU_TEST_OK(rte_pmu_read_group(after, 3));
	for (unsigned int i = 0; i < 3; i++)
		PMU_TEST_WITHIN(after[i], before[i], before[i] + 1000 * LOOP);
	return loop_is_counted(1, access_is_on());
}

static int
count_with_no_locked_memory(void)
{
	TEST_ASSERT_SUCCESS(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 0, 0 }), "no limit");
	PMU_TEST_OK(rte_pmu_add_event("instructions"));
	PMU_TEST_STEP(loop_is_counted(0, false));
	PMU_TEST_WITHIN(pmu_test_perf_mappings(), 0, 0);
	return TEST_SUCCESS;
}

static int
without_locked_memory_counts_stay_true(void)
{
	PMU_TEST_NEEDS_GUEST();
	pmu_test_sysctl_set("perf_event_mlock_kb", 0);
	return pmu_test_as_user(count_with_no_locked_memory);
}

static int
an_ordinary_user_reads_registers_too(void)
{
	PMU_TEST_SKIP_UNLESS(pmu_test_sysctl("perf_event_paranoid") <= 2,
			     "ordinary users may not open perf events");
	return pmu_test_as_user(a_known_loop_is_counted_with_no_system_call);
}

static bool
counters_have_32_bits(void)
{
#ifdef __aarch64__
	/* The kernel refuses "long" with "rdpmc" there. */
	struct perf_event_attr attr = { .size = sizeof(attr),
					.config = PERF_COUNT_HW_INSTRUCTIONS,
					.config1 = 3,
					.exclude_kernel = 1 };
	int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);

	return fd < 0 || close(fd) < 0;
#else
	return false;
#endif
}

static int
a_32_bit_counter_is_read_across_its_wrap(void)
{
	const uint64_t step = 10 * LOOP;
	uint64_t first = 0, last, now;
	long calls;

	PMU_TEST_SKIP_UNLESS(counters_have_32_bits() && access_is_on(),
			     "there are no 32-bit counters to read directly");
	PMU_TEST_OK(rte_pmu_add_event("inst_retired"));
	PMU_TEST_OK(rte_pmu_try_read(0, &first));
	calls = pmu_test_read_calls();
	for (last = first; last - first < (UINT64_C(1) << 32) + step; last = now) {
		pmu_test_spin(step);
		now = rte_pmu_read(0);
		PMU_TEST_WITHIN(now - last, step, step + LOOP);
	}
	PMU_TEST_WITHIN(pmu_test_read_calls() - calls, 0, 0);
	return TEST_SUCCESS;
}

#define HARDWARE_CASE(fn) TEST_CASE_ST(case_setup, case_teardown, fn)

/* On cores with one 64-bit counter, the second cycles event opens only at its second try. */
static int
an_event_that_falls_back_to_a_short_counter_has_its_own_count(void)
{
	uint64_t before[3], after[3];

#ifdef __riscv
	PMU_TEST_SKIP_UNLESS(!pmu_test_in_guest(), "QEMU drives one counter for each event");
#endif
	PMU_TEST_OK(rte_pmu_add_events("page-faults,cycles"));
	PMU_TEST_OK(rte_pmu_lcore_enable());
	PMU_TEST_SKIP_UNLESS(rte_pmu_add_event("cpu/cycles,name=again/") == 2,
			     "this PMU cannot count cycles twice");
	PMU_TEST_OK(rte_pmu_read_group(before, 3));
	pmu_test_spin(10000000);
	PMU_TEST_OK(rte_pmu_read_group(after, 3));
	PMU_TEST_WITHIN(after[2] - before[2], (after[1] - before[1]) / 10 * 9,
			(after[1] - before[1]) / 10 * 11);
	return TEST_SUCCESS;
}

static struct unit_test_suite suite = {
	.suite_name = "PMU hardware",
	.unit_test_cases = {
		HARDWARE_CASE(a_known_loop_is_counted_with_no_system_call),
		HARDWARE_CASE(with_user_access_off_the_loop_reads_the_same),
		HARDWARE_CASE(registers_agree_with_the_kernel),
		HARDWARE_CASE(two_lcores_count_their_own_work),
		HARDWARE_CASE(a_sleeping_lcore_is_not_charged_for_another),
		HARDWARE_CASE(an_event_too_many_is_refused_and_the_others_count_on),
		HARDWARE_CASE(an_event_that_falls_back_to_a_short_counter_has_its_own_count),
		HARDWARE_CASE(a_group_that_loses_the_pmu_fails_and_recovers),
		HARDWARE_CASE(without_locked_memory_counts_stay_true),
		HARDWARE_CASE(an_ordinary_user_reads_registers_too),
		HARDWARE_CASE(a_32_bit_counter_is_read_across_its_wrap),
		TEST_CASES_END(),
	},
};

static int
test_pmu_hardware(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(pmu_hardware_autotest, test_pmu_hardware);
