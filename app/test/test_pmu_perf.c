/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* What a read costs on this machine. It prints figures, and sets no target for them. */

#include <rte_cycles.h>

#include "test_pmu_common.h"

#define READS 2000
#define ROUNDS 10

static int
print_cost(const char *list)
{
	uint64_t values[RTE_MAX_NUM_GROUP_EVENTS], least = UINT64_MAX;
	int count = rte_pmu_add_events(list), failed = 0;

	PMU_TEST_SKIP_UNLESS(count != -ENODEV && count != -EACCES, rte_pmu_last_error());
	PMU_TEST_OK(count);
	PMU_TEST_OK(rte_pmu_lcore_enable());
	for (unsigned int round = 0; round < ROUNDS; round++) {
		uint64_t start = rte_rdtsc_precise();

		for (unsigned int i = 0; count == 1 && i < READS; i++)
			failed |= rte_pmu_try_read(0, values);
		for (unsigned int i = 0; count > 1 && i < READS; i++)
			failed |= rte_pmu_read_group(values, count);
		least = RTE_MIN(least, rte_rdtsc_precise() - start);
	}
	TEST_ASSERT_SUCCESS(failed, "%s", rte_pmu_last_error());
	printf("%-48s %8.1f ns a read\n", list, 1e9 * least / rte_get_tsc_hz() / READS);
	return TEST_SUCCESS;
}

static int
cost_of_one_hardware_event(void)
{
	return print_cost("instructions");
}

static int
cost_of_two_hardware_events(void)
{
	return print_cost("instructions,cycles");
}

static int
cost_of_the_cycle_counter(void)
{
	return print_cost("tsc");
}

static int
cost_of_context_switches(void)
{
	return print_cost("context-switches");
}

static int
cost_of_one_software_event(void)
{
	return print_cost("page-faults");
}

static int
cost_of_four_software_events(void)
{
	return print_cost("page-faults,minor-faults,major-faults,task-clock");
}

static struct unit_test_suite suite = {
	.suite_name = "PMU read cost",
	.unit_test_cases = {
		PMU_TEST_CASE(cost_of_one_hardware_event),
		PMU_TEST_CASE(cost_of_two_hardware_events),
		PMU_TEST_CASE(cost_of_the_cycle_counter),
		PMU_TEST_CASE(cost_of_context_switches),
		PMU_TEST_CASE(cost_of_one_software_event),
		PMU_TEST_CASE(cost_of_four_software_events),
		TEST_CASES_END(),
	},
};

static int
test_pmu_perf(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(pmu_perf_autotest, test_pmu_perf);
