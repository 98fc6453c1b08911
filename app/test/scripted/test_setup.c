/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The sparse measuring that "dpdk-pmu record" chooses before it launches anything. */

#include <stdlib.h>

#include "machine.h"
#include "record/record.h"

static int
record_is_sparse_by_default_where_a_hardware_event_is_costly(void)
{
	static const struct {
		const char *events;
		unsigned int rdpmc_ns, option;
		const char *inherited, *expected;
	} cases[] = {
		{ NULL, 20, 0, "", "" },
		{ NULL, 1000, 0, "", "1024" },
		{ "r1", 1000, 0, "", "1024" },
		{ "r1,topdown-retiring", 20, 0, "", "1024" },
		{ "r1,page-faults", 20, 0, "", "" },
		{ "{r1,r2,r3},{r4,r5,r6}", 20, 0, "", "" },
		{ "{r1,r2,r3},{r4,r5,r6},@os", 20, 0, "", "1024" },
		{ NULL, 1000, 1, "", "1" },
		{ NULL, 1000, 0, "7", "7" },
	};

	for (size_t i = 0; i < RTE_DIM(cases); i++) {
		char chosen[16];

		kernel.rdpmc_ns = cases[i].rdpmc_ns;
		setenv("RTE_PMU_SPARSE", cases[i].inherited, 1);
		setup_events(cases[i].events, cases[i].option);
		snprintf(chosen, sizeof(chosen), "%s", getenv("RTE_PMU_SPARSE"));
		unsetenv("RTE_PMU_SPARSE");
		unsetenv("RTE_PMU_EVENTS");
		unsetenv("RTE_PMU_TURNS");
		TEST_ASSERT(strcmp(chosen, cases[i].expected) == 0, "case %zu: \"%s\"", i, chosen);
	}
	return TEST_SUCCESS;
}

static struct unit_test_suite suite = {
	.suite_name = "record's set-up, scripted",
	.unit_test_cases = {
		ICELAKE_CASE(record_is_sparse_by_default_where_a_hardware_event_is_costly),
		TEST_CASES_END(),
	},
};

static int
test_setup(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(pmu_scripted_setup_autotest, test_setup);
