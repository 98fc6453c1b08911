/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* dpdk-test-trace EAL-OPTIONS -- STEP[=ARGUMENT]...: calls the trace hook as it is told. */

#include <stdlib.h>

#include <rte_eal.h>
#include <rte_lcore.h>
#include <rte_trace.h>

#include <rte_pmu_trace.h>

#include "test_pmu_common.h"

#define EXIT_USAGE 2

static bool cleaned_up;

static int steps_run(void *steps);

static int
visit(void *steps)
{
	for (unsigned int round = 0; round < 3; round++) {
		TEST_ASSERT_SUCCESS(rte_thread_register(), "no lcore id");
		PMU_TEST_STEP(steps_run(steps));
		rte_thread_unregister();
	}
	return TEST_SUCCESS;
}

static void
print_results(void)
{
	uint64_t value;

	printf("read %d\n", rte_pmu_try_read(0, &value));
	printf("read_group %d\n", rte_pmu_read_group(&value, 1));
	printf("lcore_enable %d\n", rte_pmu_lcore_enable());
	printf("add_event %d\n", rte_pmu_add_event("page-faults"));
	printf("dump %d\n", rte_pmu_dump(stderr));
	printf("init %d\n", rte_pmu_init());
	printf("error %s\n", rte_pmu_last_error());
}

static int
step_run(const char *step)
{
	const char *text = strchr(step, '=') != NULL ? strchr(step, '=') + 1 : "";
	unsigned long number = strtoul(text, NULL, 10);

	if (is_step(step, "read"))
		rte_pmu_trace_read(number);
	else if (is_step(step, "group"))
		rte_pmu_trace_group();
	else if (is_step(step, "flood"))
		while (number-- > 0)
			rte_pmu_trace_read(0);
	else if (is_step(step, "touch"))
		pmu_test_touch(number);
	else if (is_step(step, "spin"))
		pmu_test_spin(number);
	else if (is_step(step, "init"))
		PMU_TEST_OK(rte_pmu_init());
	else if (is_step(step, "add"))
		PMU_TEST_OK(rte_pmu_add_events(text));
	else if (is_step(step, "fini"))
		rte_pmu_fini();
	else if (is_step(step, "on") || is_step(step, "off"))
		PMU_TEST_OK(rte_trace_pattern("lib.pmu.read", is_step(step, "on")));
	else if (is_step(step, "syscalls"))
		printf("syscalls %ld\n", pmu_test_read_calls());
	else if (is_step(step, "results"))
		print_results();
	else if (is_step(step, "cleanup"))
		cleaned_up = rte_eal_cleanup() == 0;
	else
		exit(EXIT_USAGE);
	return TEST_SUCCESS;
}

/* Up to "end", steps run on another lcore for "worker", none for "thread", or as a "visitor". */
static int
steps_run(void *steps)
{
	for (char **step = steps; *step != NULL && !is_step(*step, "end"); step++) {
		if (is_step(*step, "worker")) {
			PMU_TEST_STEP(pmu_test_on_lcore(steps_run, step + 1));
		} else if (is_step(*step, "thread") || is_step(*step, "visitor")) {
			PMU_TEST_STEP(pmu_test_on_thread(
				is_step(*step, "thread") ? steps_run : visit, step + 1));
		} else {
			PMU_TEST_STEP(step_run(*step));
			continue;
		}
		while (step[1] != NULL && !is_step(*step, "end"))
			step++;
	}
	return TEST_SUCCESS;
}

int
main(int argc, char **argv)
{
	int used, result;

	/* A step cannot say this, as steps follow EAL's start. */
	if (getenv("CALL_BEFORE_EAL") != NULL) {
		rte_pmu_trace_read(0);
		print_results();
	}
	used = rte_eal_init(argc, argv);
	if (used < 0)
		return EXIT_USAGE;
	result = steps_run(argv + used + 1);
	if (!cleaned_up)
		rte_eal_cleanup();
	return result == TEST_SUCCESS ? EXIT_SUCCESS : EXIT_FAILURE;
}
