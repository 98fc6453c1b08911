/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include <rte_pmu.h>

#include "test.h"

static int
fresh_pages_are_counted_as_faults(void)
{
	size_t page = getpagesize(), pages = 1000;
	int index = rte_pmu_add_event("page-faults");
	uint64_t before, after;
	char *memory;

	TEST_ASSERT(index >= 0, "%s", rte_pmu_last_error());
	memory = mmap(NULL, pages * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	TEST_ASSERT(memory != MAP_FAILED, "no memory");
	madvise(memory, pages * page, MADV_NOHUGEPAGE);
	TEST_ASSERT_SUCCESS(rte_pmu_try_read(index, &before), "%s", rte_pmu_last_error());
	for (size_t i = 0; i < pages; i++)
		((volatile char *)memory)[i * page] = 1;
	TEST_ASSERT_SUCCESS(rte_pmu_try_read(index, &after), "%s", rte_pmu_last_error());
	munmap(memory, pages * page);
	TEST_ASSERT(after - before >= 1000 && after - before <= 1010, "%" PRIu64, after - before);
	return TEST_SUCCESS;
}

static struct unit_test_suite suite = {
	.suite_name = "PMU reads",
	.unit_test_cases = {
		TEST_CASE_ST(rte_pmu_init, rte_pmu_fini, fresh_pages_are_counted_as_faults),
		TEST_CASES_END(),
	},
};

static int
test_pmu(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(pmu_autotest, test_pmu);
