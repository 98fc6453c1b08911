/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The order of a list decides which event leads the group, and when the kernel moves it. */

#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "test_pmu_common.h"

#define FAULTS 50
#define SLEEPS 5
#define CALLS 30
#define SPIN 1000000

/* What the work must give. More than the least is the library's or the kernel's own. */
struct truth {
	const char *name;
	uint64_t least, most;
};

static void
work(void)
{
	pmu_test_touch(FAULTS);
	for (unsigned int i = 0; i < SLEEPS; i++)
		usleep(100);
	for (unsigned int i = 0; i < CALLS; i++)
		syscall(SYS_getppid);
	pmu_test_spin(SPIN);
}

static int
counts_are_true(const struct truth *truths, unsigned int count)
{
	uint64_t before[RTE_MAX_NUM_GROUP_EVENTS], after[RTE_MAX_NUM_GROUP_EVENTS];

	for (unsigned int i = 0; i < count; i++)
		PMU_TEST_OK(rte_pmu_add_event(truths[i].name));
	PMU_TEST_OK(rte_pmu_read_group(before, count));
	work();
	PMU_TEST_OK(rte_pmu_read_group(after, count));
	for (unsigned int i = 0; i < count; i++)
		TEST_ASSERT(after[i] - before[i] >= truths[i].least &&
				    after[i] - before[i] <= truths[i].most,
			    "%s counted %" PRIu64 " at place %u, in a group led by %s",
			    truths[i].name, after[i] - before[i], i, truths[0].name);
	return TEST_SUCCESS;
}

/* Put each of the rest in turn at this place. */
static int
every_order_from(struct truth *truths, unsigned int count, unsigned int place)
{
	int result = TEST_SUCCESS;

	if (place == count) {
		PMU_TEST_OK(rte_pmu_init());
		/* The events then join a running group one by one. */
		PMU_TEST_OK(rte_pmu_lcore_enable());
		result = counts_are_true(truths, count);
		rte_pmu_fini();
	}
	for (unsigned int i = place; result == TEST_SUCCESS && i < count; i++) {
		RTE_SWAP(truths[place], truths[i]);
		result = every_order_from(truths, count, place + 1);
		RTE_SWAP(truths[place], truths[i]);
	}
	return result;
}

static int
every_order_of_software_tracepoint_and_hardware_events_counts_the_same(void)
{
	struct truth truths[] = {
		{ "page-faults", FAULTS, FAULTS + 2 },
		{ "context-switches", SLEEPS, SLEEPS + 5 },
		{ "syscalls:sys_enter_getppid", CALLS, CALLS },
		/* On riscv64 and POWER, QEMU counts the kernel's instructions too. */
		{ "instructions", SPIN, 3 * SPIN },
		{ "task-clock", SPIN, 3 * SPIN },
	};

	PMU_TEST_NEEDS_PMU();
	PMU_TEST_SKIP_UNLESS(pmu_test_in_guest(), "it mounts tracefs, so it runs only in a guest");
	mount("nodev", "/sys/kernel/tracing", "tracefs", 0, NULL);
	work();
	return every_order_from(truths, RTE_DIM(truths), 0);
}

static struct unit_test_suite suite = {
	.suite_name = "orders of events",
	.unit_test_cases = {
		TEST_CASE(every_order_of_software_tracepoint_and_hardware_events_counts_the_same),
		TEST_CASES_END(),
	},
};

static int
test_pmu_order(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(pmu_order_autotest, test_pmu_order)
