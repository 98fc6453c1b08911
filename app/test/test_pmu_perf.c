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

	if (count == -ENODEV || count == -EACCES) {
		printf("%-48s skipped: %s\n", list, rte_pmu_last_error());
		return TEST_SUCCESS;
	}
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
test_pmu_perf(void)
{
	static const char *const lists[] = {
		"instructions", "instructions,cycles",
		"tsc",		"context-switches",
		"page-faults",	"page-faults,minor-faults,major-faults,task-clock",
	};
	int result = TEST_SUCCESS;

	for (size_t i = 0; result == TEST_SUCCESS && i < RTE_DIM(lists); i++) {
		PMU_TEST_OK(rte_pmu_init());
		result = print_cost(lists[i]);
		rte_pmu_fini();
	}
	return result;
}

REGISTER_TEST_COMMAND(pmu_perf_autotest, test_pmu_perf);
