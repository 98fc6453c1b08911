/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* References, threads that come and go, fork, and calls that are out of place. */

#include <limits.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include <rte_lcore.h>

#include "test_pmu_common.h"

#define UNTOUCHED UINT64_C(0x5a5a5a5a)

static int
every_read_fails(int error, const char *words)
{
	uint64_t value = UNTOUCHED;

	PMU_TEST_FAILS(rte_pmu_try_read(0, &value), error, words);
	TEST_ASSERT(value == UNTOUCHED && rte_pmu_read(0) == 0, "a failed read gave a value");
	PMU_TEST_FAILS(rte_pmu_read_group(&value, 1), error, words);
	PMU_TEST_FAILS(rte_pmu_lcore_enable(), error, words);
	return TEST_SUCCESS;
}

static int
is_out_of_use(void)
{
	PMU_TEST_FAILS(rte_pmu_add_event("page-faults"), -ENODEV, "rte_pmu_init()");
	PMU_TEST_FAILS(rte_pmu_dump(stdout), -ENODEV, "rte_pmu_init()");
	return every_read_fails(-ENODEV, "rte_pmu_init()");
}

static int
reads_fail_here(void *arg __rte_unused)
{
	return is_out_of_use();
}

static int
read_once(void *arg __rte_unused)
{
	uint64_t value;

	PMU_TEST_OK(rte_pmu_try_read(0, &value));
	return TEST_SUCCESS;
}

/* Hardware where there is some, so that registers and mappings play their part. */
static int
add_events(void)
{
	if (pmu_test_has_pmu())
		PMU_TEST_OK(rte_pmu_add_event("instructions"));
	PMU_TEST_OK(rte_pmu_add_event("page-faults"));
	/* It has a mapping, but not every user may count it. */
	rte_pmu_add_event("context-switches");
	return TEST_SUCCESS;
}

static int
only_the_last_fini_ends_the_use(void)
{
	rte_pmu_fini();
	PMU_TEST_STEP(is_out_of_use());
	PMU_TEST_OK(rte_pmu_init());
	PMU_TEST_OK(rte_pmu_init());
	PMU_TEST_STEP(add_events());
	rte_pmu_fini();
	PMU_TEST_STEP(read_once(NULL));
	PMU_TEST_STEP(pmu_test_on_lcore(read_once, NULL));
	rte_pmu_fini();
	PMU_TEST_STEP(is_out_of_use());
	return pmu_test_on_lcore(reads_fail_here, NULL);
}

static int
bad_arguments_are_refused(void)
{
	static const unsigned int indexes[] = { 1, 15, 16, 17, 31, 32, 33, 1u << 27, UINT_MAX };
	uint64_t values[RTE_MAX_NUM_GROUP_EVENTS];

	PMU_TEST_FAILS(rte_pmu_try_read(0, values), -EINVAL, "no event at index 0");
	PMU_TEST_OK(rte_pmu_add_event(pmu_test_has_pmu() ? "instructions" : "page-faults"));
	PMU_TEST_OK(rte_pmu_read_group(values, 1));
	for (size_t i = 0; i < RTE_DIM(indexes); i++) {
		PMU_TEST_FAILS(rte_pmu_try_read(indexes[i], values), -EINVAL, "no event");
		PMU_TEST_FAILS(rte_pmu_read_group(values, RTE_MAX(indexes[i], 2u)), -EINVAL,
			       "no event");
	}
	PMU_TEST_FAILS(rte_pmu_read_group(NULL, 1), -EINVAL, "room");
	PMU_TEST_FAILS(rte_pmu_read_group(values, 0), -EINVAL, "room");
	PMU_TEST_FAILS(rte_pmu_add_event(NULL), -EINVAL, "");
	PMU_TEST_FAILS(rte_pmu_add_event(""), -EINVAL, "");
	PMU_TEST_FAILS(rte_pmu_add_events(NULL), -EINVAL, "");
	PMU_TEST_FAILS(rte_pmu_dump(NULL), -EINVAL, "stream");
	return read_once(NULL);
}

static int
register_leave_and_register(void *arg __rte_unused)
{
	unsigned int descriptors = pmu_test_descriptors(), first_id = LCORE_ID_ANY;
	uint64_t count = 0;

	for (unsigned int round = 0; round < 3; round++) {
		PMU_TEST_STEP(every_read_fails(-EINVAL, "rte_thread_register()"));
		TEST_ASSERT_SUCCESS(rte_thread_register(), "no lcore id");
		first_id = round == 0 ? rte_lcore_id() : first_id;
		TEST_ASSERT_EQUAL(rte_lcore_id(), first_id, "the id was not reused");
		PMU_TEST_OK(rte_pmu_try_read(0, &count));
		PMU_TEST_WITHIN(count, 0, 100);
		pmu_test_touch(500);
		PMU_TEST_WITHIN(rte_pmu_read(0) - count, 500, 510);
		rte_thread_unregister();
		PMU_TEST_WITHIN(pmu_test_descriptors(), descriptors, descriptors);
	}
	return TEST_SUCCESS;
}

static int
a_registered_thread_gets_a_fresh_group_and_gives_it_back(void)
{
#ifdef __SANITIZE_THREAD__
	PMU_TEST_SKIP_UNLESS(false, "TSan takes page faults of its own on a new thread");
#endif
	PMU_TEST_OK(rte_pmu_add_event("page-faults"));
	PMU_TEST_STEP(pmu_test_on_thread(register_leave_and_register, NULL));
	return pmu_test_on_thread(register_leave_and_register, NULL);
}

static int
register_and_read(void *arg)
{
	TEST_ASSERT_SUCCESS(rte_thread_register(), "no lcore id");
	return read_once(arg);
}

static int
exit_without_leaving(void)
{
	unsigned int descriptors = pmu_test_descriptors();

	PMU_TEST_OK(rte_pmu_init());
	PMU_TEST_STEP(add_events());
	PMU_TEST_STEP(pmu_test_on_thread(register_and_read, NULL));
	PMU_TEST_WITHIN(pmu_test_descriptors(), descriptors, descriptors);
	rte_pmu_fini();
	return TEST_SUCCESS;
}

/* In a child, because EAL never gets the lcore id back. */
static int
a_thread_that_just_exits_leaves_nothing_open(void)
{
	return pmu_test_in_child(exit_without_leaving);
}

static int
rounds(unsigned int count)
{
	while (count-- > 0) {
		PMU_TEST_OK(rte_pmu_init());
		PMU_TEST_STEP(add_events());
		PMU_TEST_STEP(read_once(NULL));
		if (count % 10 == 0)
			PMU_TEST_STEP(pmu_test_on_lcore(read_once, NULL));
		rte_pmu_fini();
	}
	return TEST_SUCCESS;
}

static unsigned long
mapped_pages(void)
{
	FILE *f = fopen("/proc/self/statm", "r");
	unsigned long pages;

	if (f == NULL || fscanf(f, "%lu", &pages) != 1)
		abort();
	fclose(f);
	return pages;
}

static int
a_thousand_rounds_leak_nothing(void)
{
	unsigned int descriptors = pmu_test_descriptors();
	unsigned long pages;
	size_t heap;

	/* Caches fill first. They vary by far less than a leak of one small block a round. */
	PMU_TEST_STEP(rounds(20));
	pages = mapped_pages();
	heap = mallinfo2().uordblks;
	PMU_TEST_STEP(rounds(1000));
	PMU_TEST_WITHIN(pmu_test_descriptors(), descriptors, descriptors);
	PMU_TEST_WITHIN(pmu_test_perf_mappings(), 0, 0);
#ifndef __SANITIZE_ADDRESS__ /* It keeps freed memory back, and looks for leaks itself. */
	PMU_TEST_WITHIN(mallinfo2().uordblks, 0, heap + 2048);
	PMU_TEST_WITHIN(mapped_pages(), 0, pages + 64);
#endif
	RTE_SET_USED(pages + heap);
	return TEST_SUCCESS;
}

static unsigned int descriptors_when_idle;

static int
start_anew(void)
{
	uint64_t before = 0;

	PMU_TEST_STEP(is_out_of_use());
	PMU_TEST_WITHIN(pmu_test_descriptors(), descriptors_when_idle, descriptors_when_idle);
	rte_pmu_fini();
	PMU_TEST_OK(rte_pmu_init());
	TEST_ASSERT_EQUAL(rte_pmu_add_event("minor-faults"), 0, "%s", rte_pmu_last_error());
	PMU_TEST_OK(rte_pmu_try_read(0, &before));
	pmu_test_touch(3000);
	PMU_TEST_WITHIN(rte_pmu_read(0) - before, 3000, 3030);
	rte_pmu_fini();
	return TEST_SUCCESS;
}

static int
a_forked_child_neither_faults_nor_disturbs_its_parent(void)
{
	uint64_t before = 0, after = 0;
	int faults;

	descriptors_when_idle = pmu_test_descriptors();
	PMU_TEST_STEP(add_events());
	faults = rte_pmu_add_event("page-faults");
	PMU_TEST_STEP(pmu_test_on_lcore(read_once, NULL));
	PMU_TEST_STEP(read_once(NULL));
	PMU_TEST_OK(rte_pmu_try_read(faults, &before));
	PMU_TEST_STEP(pmu_test_in_child(start_anew));
	pmu_test_touch(1000);
	PMU_TEST_OK(rte_pmu_try_read(faults, &after));
	PMU_TEST_WITHIN(after - before, 1000, 1500);
	return read_once(NULL);
}

static int
is_refused_the_first_event(void *arg __rte_unused)
{
	TEST_ASSERT_SUCCESS(rte_thread_register(), "no lcore id");
	return every_read_fails(-EACCES, "perf_event_paranoid");
}

static int
open_and_drop_privileges(void)
{
	uint64_t before = 0;

	PMU_TEST_OK(rte_pmu_init());
	PMU_TEST_OK(rte_pmu_add_event("page-faults:uk"));
	PMU_TEST_OK(rte_pmu_lcore_enable());
	PMU_TEST_STEP(pmu_test_drop_privileges());
	PMU_TEST_FAILS(rte_pmu_add_event("context-switches"), -EACCES, "perf_event_paranoid");
	PMU_TEST_STEP(pmu_test_on_thread(is_refused_the_first_event, NULL));
	PMU_TEST_OK(rte_pmu_try_read(0, &before));
	pmu_test_touch(200);
	PMU_TEST_WITHIN(rte_pmu_read(0) - before, 200, 210);
	return TEST_SUCCESS;
}

static int
open_groups_outlive_a_drop_of_privileges_and_new_ones_are_refused(void)
{
	PMU_TEST_SKIP_UNLESS(geteuid() == 0, "only root has privileges to drop");
	PMU_TEST_SKIP_UNLESS(pmu_test_sysctl("perf_event_paranoid") >= 2,
			     "every user may count in the kernel here");
	return pmu_test_in_child(open_and_drop_privileges);
}

static int
open_with_too_few_descriptors(void)
{
	unsigned int descriptors = pmu_test_descriptors();
	struct rlimit usual, tight;
	int spare[2], failed;
	uint64_t values[4];

	PMU_TEST_OK(rte_pmu_init());
	PMU_TEST_OK(rte_pmu_add_events("page-faults,task-clock,minor-faults,major-faults"));
	TEST_ASSERT(pipe(spare) == 0 && getrlimit(RLIMIT_NOFILE, &usual) == 0, "no pipe");
	tight = (struct rlimit){ spare[1] + 1, usual.rlim_max };
	close(spare[0]);
	close(spare[1]);
	setrlimit(RLIMIT_NOFILE, &tight);
	PMU_TEST_FAILS(rte_pmu_add_event("cpu-clock"), -EMFILE, "RLIMIT_NOFILE");
	failed = every_read_fails(-EMFILE, "RLIMIT_NOFILE");
	setrlimit(RLIMIT_NOFILE, &usual);
	PMU_TEST_STEP(failed);
	PMU_TEST_WITHIN(pmu_test_descriptors(), descriptors, descriptors);

	/* A read does not try again, though that would now succeed. */
	PMU_TEST_FAILS(rte_pmu_try_read(3, values), -EMFILE, "ulimit -n");
	PMU_TEST_OK(rte_pmu_lcore_enable());
	PMU_TEST_OK(rte_pmu_read_group(values, 4));
	TEST_ASSERT(!pmu_test_dump_has("ulimit"), "the failure is still shown");
	return TEST_SUCCESS;
}

static int
a_lack_of_descriptors_is_named_remembered_and_leaks_nothing(void)
{
	return pmu_test_in_child(open_with_too_few_descriptors);
}

static struct unit_test_suite suite = {
	.suite_name = "PMU life cycle",
	.setup = pmu_test_needs_perf,
	.unit_test_cases = {
		TEST_CASE(only_the_last_fini_ends_the_use),
		PMU_TEST_CASE(bad_arguments_are_refused),
		PMU_TEST_CASE(a_registered_thread_gets_a_fresh_group_and_gives_it_back),
		TEST_CASE(a_thread_that_just_exits_leaves_nothing_open),
		TEST_CASE(a_thousand_rounds_leak_nothing),
		PMU_TEST_CASE(a_forked_child_neither_faults_nor_disturbs_its_parent),
		TEST_CASE(open_groups_outlive_a_drop_of_privileges_and_new_ones_are_refused),
		TEST_CASE(a_lack_of_descriptors_is_named_remembered_and_leaks_nothing),
		TEST_CASES_END(),
	},
};

static int
test_pmu_lifecycle(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(pmu_lifecycle_autotest, test_pmu_lifecycle);
