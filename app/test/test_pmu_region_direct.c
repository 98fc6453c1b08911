/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Regions on the direct path: known loops on a hardware PMU, and no system call. */

#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "test_pmu_region_common.h"

#define BURST 32

static bool
has_direct_reads(void)
{
	return pmu_test_has_pmu() && pmu_test_sysctl("perf_user_access") != 0;
}

static int
case_setup(void)
{
	PMU_TEST_NEEDS_PMU();
	PMU_TEST_SKIP_UNLESS(has_direct_reads(), "kernel.perf_user_access is 0");
	PMU_TEST_OK(rte_pmu_init());
	PMU_TEST_OK(rte_pmu_add_events("instructions,cycles"));
	return TEST_SUCCESS;
}

static __rte_noinline void
stage(int id, uint64_t instructions, unsigned int items)
{
	rte_pmu_region_begin(id);
	pmu_test_spin(instructions);
	rte_pmu_region_end(id, items);
}

static int
stages_read_within_2_percent_however_many_polls_are_idle(void)
{
	static const uint64_t per_packet[] = { 100, 300, 1000 };
	static const char *const names[] = { "parse", "look up", "encrypt" };

#if defined(__riscv) || defined(__powerpc64__)
	PMU_TEST_SKIP_UNLESS(!pmu_test_in_guest(), "QEMU counts the kernel's timer ticks here");
#endif
	for (unsigned int idle = 0; idle <= 99; idle += 99) {
		PMU_TEST_OK(rte_pmu_region_reset());
		for (size_t i = 0; i < RTE_DIM(per_packet); i++) {
			int id = rte_pmu_region_register(names[i]);
			uint64_t truth = 200 * BURST * per_packet[i];
			const struct rte_pmu_figure *figure;

			for (unsigned int call = 0; call < 200; call++) {
				for (unsigned int poll = 0; poll < idle; poll++)
					stage(id, 20, 0);
				stage(id, BURST * per_packet[i], BURST);
			}
			PMU_TEST_IS(stats_of(id)->idle_calls, 200 * idle);
			figure = stats_of(id)->figures[1];
			printf("%" PRIu64 " a packet, %u%% idle: %.2f, overhead %" PRIu64 "\n",
			       per_packet[i], idle, figure->per_item, figure->overhead);
			PMU_TEST_WITHIN(figure->total, truth, truth + truth / 50);
			/* The overhead accounts for the rest. */
			PMU_TEST_WITHIN(figure->total - 200 * figure->overhead, truth - truth / 200,
					truth + truth / 200);
		}
	}
	return TEST_SUCCESS;
}

static int
one_long_call_in_500_shows_in_p999(void)
{
	int id = rte_pmu_region_register("tail");
	const struct rte_pmu_figure *figure;
	uint64_t usual, tail;

	for (unsigned int call = 1; call <= 3000; call++)
		stage(id, call % 500 == 0 ? 32000 : 3200, BURST);
	figure = stats_of(id)->figures[1];
	usual = 3200 + figure->overhead;
	tail = 32000 + figure->overhead;
	PMU_TEST_WITHIN(rte_pmu_figure_percentile(figure, 50), usual * 97 / 100, usual * 103 / 100);
	PMU_TEST_WITHIN(rte_pmu_figure_percentile(figure, 99.9), tail * 97 / 100, UINT64_MAX);
#if defined(__aarch64__) || defined(__x86_64__)
	PMU_TEST_WITHIN(rte_pmu_figure_percentile(figure, 99), usual * 97 / 100, usual * 103 / 100);
	PMU_TEST_WITHIN(rte_pmu_figure_percentile(figure, 99.9), 0, tail * 103 / 100);
#endif
	return TEST_SUCCESS;
}

/* A pinned event of the whole CPU outranks a thread's. */
static int
hog_open(void)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .pinned = 1, .exclusive = 1 };

	return (int)syscall(SYS_perf_event_open, &attr, -1, sched_getcpu(), -1, 0);
}

static int
calls_off_the_pmu_are_unread_and_stay_out_of_the_totals(void)
{
	int id = rte_pmu_region_register("shared"), hog;
	const struct rte_pmu_region_stats *stats;
	uint64_t value;
	bool evicted;

	PMU_TEST_SKIP_UNLESS(pmu_test_in_guest(), "it takes every counter, so only in a guest");
	for (unsigned int call = 0; call < 20; call++)
		stage(id, 100000, 1);
	rte_pmu_region_begin(id);
	hog = hog_open();
	usleep(1000);
	evicted = rte_pmu_try_read(0, &value) == -EBUSY;
	rte_pmu_region_end(id, 1000);
	for (unsigned int call = 0; call < 4; call++)
		stage(id, 2000000, 1000);
	/* This one begins off the PMU, and ends on it. */
	rte_pmu_region_begin(id);
	close(hog);
	rte_pmu_region_end(id, 1000);
	for (unsigned int call = 0; call < 20; call++)
		stage(id, 100000, 1);
	TEST_ASSERT(evicted, "the group stayed on the PMU");

	stats = stats_of(id);
	PMU_TEST_IS(stats->calls, 46);
	PMU_TEST_IS(stats->figures[0]->calls, 46);
	PMU_TEST_IS(stats->unread_calls, 6);
	PMU_TEST_IS(stats->figures[1]->calls, 40);
	PMU_TEST_WITHIN(stats->figures[1]->per_item, 100000, 110000);
	return TEST_SUCCESS;
}

/* Each snapshot sends the lcore's next calls down the general path. */
static void *
read_often(void *id)
{
	for (;;) {
		stats_of(*(int *)id);
		usleep(1000);
	}
	return NULL;
}

static int
measure_with_system_calls_forbidden(void)
{
	struct sock_filter only_exit[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
	};
	const struct sock_fprog program = { RTE_DIM(only_exit), only_exit };
	static int outer, inner;
	pthread_t reader;

	PMU_TEST_OK(rte_pmu_init());
	if (has_direct_reads())
		PMU_TEST_OK(rte_pmu_add_events("instructions,cycles"));
	/* It comes from the page, for those who may count it. */
	rte_pmu_add_event("context-switches");
	PMU_TEST_OK(outer = rte_pmu_region_register("outer"));
	PMU_TEST_OK(inner = rte_pmu_region_register("inner"));
	TEST_ASSERT_SUCCESS(pthread_create(&reader, NULL, read_often, &outer), "no thread");
	for (unsigned int call = 0, calls = pmu_test_in_guest() ? 5000 : 500000; call < calls;
	     call++) {
		rte_pmu_region_begin(outer);
		stage(inner, 2 + call % 1000 * 2, call % 300);
		rte_pmu_region_end(outer, 1);
		if (call == 0)
			PMU_TEST_SKIP_UNLESS(
				prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
					prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0,
				"there is no seccomp");
	}
	return (int)syscall(SYS_exit_group, TEST_SUCCESS);
}

static int
after_its_first_call_a_region_makes_no_system_call(void)
{
	PMU_TEST_SKIP_UNLESS(!PMU_TEST_SCRIPTED, "a scripted rdpmc ends with a system call");
	return pmu_test_in_child(measure_with_system_calls_forbidden);
}

#define DIRECT_CASE(fn) TEST_CASE_ST(case_setup, rte_pmu_fini, fn)

static struct unit_test_suite suite = {
	.suite_name = "regions on the direct path",
	.unit_test_cases = {
		DIRECT_CASE(stages_read_within_2_percent_however_many_polls_are_idle),
		DIRECT_CASE(one_long_call_in_500_shows_in_p999),
		DIRECT_CASE(calls_off_the_pmu_are_unread_and_stay_out_of_the_totals),
		TEST_CASE(after_its_first_call_a_region_makes_no_system_call),
		TEST_CASES_END(),
	},
};

static int
test_pmu_region_direct(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(pmu_region_direct_autotest, test_pmu_region_direct)
