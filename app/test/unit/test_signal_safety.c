/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The linker puts these wrappers in front of what a signal handler must not call. */

#include <pthread.h>
#include <stdarg.h>
#include <unistd.h>

#include <rte_log.h>

#include "test_pmu_region_common.h"

/* The compiler takes malloc() for a call that cannot change these. */
static __thread volatile bool watching;
static const char *volatile offender;

#define WRAP(type, name, parameters, ...) \
	type __real_##name parameters; \
	type __wrap_##name parameters; \
	type __wrap_##name parameters \
	{ \
		if (watching) \
			offender = #name; \
		return __real_##name(__VA_ARGS__); \
	}

WRAP(void *, malloc, (size_t size), size)
WRAP(void *, calloc, (size_t count, size_t size), count, size)
WRAP(void *, realloc, (void *old, size_t size), old, size)
WRAP(void, free, (void *old), old)
WRAP(int, pthread_mutex_lock, (pthread_mutex_t * mutex), mutex)
WRAP(int, rte_trace_metadata_dump, (FILE * f), f)
WRAP(int, vsnprintf, (char *to, size_t size, const char *fmt, va_list args), to, size, fmt, args)

int __wrap_rte_log(uint32_t level, uint32_t type, const char *fmt, ...) __rte_format_printf(3, 4);

int
__wrap_rte_log(uint32_t level, uint32_t type, const char *fmt, ...)
{
	va_list args;
	int ret;

	if (watching)
		offender = "rte_log";
	va_start(args, fmt);
	ret = rte_vlog(level, type, fmt, args);
	va_end(args);
	return ret;
}

static int
read_as_no_lcore(void *arg __rte_unused)
{
	watching = true;
	rte_pmu_read(0);
	empty_calls(0, 1, 1);
	watching = false;
	return TEST_SUCCESS;
}

static int
no_read_or_region_calls_anything_unsafe(void)
{
	int id = rte_pmu_region_register("work"), lap = rte_pmu_lap_register("test");
	uint64_t values[2];

	PMU_TEST_NEEDS_PERF();
	PMU_TEST_OK(rte_pmu_add_events("page-faults,tsc"));
	PMU_TEST_OK(rte_pmu_region_register_span(id, "span"));
	PMU_TEST_OK(rte_pmu_region_set_sparse(RTE_PMU_REGION_ALL, 3));
	PMU_TEST_OK(rte_pmu_lcore_enable());
	/* First calls, mistakes, preempted calls and calls after a pause are all in here. */
	watching = true;
	for (unsigned int round = 0; round < 20; round++) {
		rte_pmu_read(round % 3);
		rte_pmu_read_group(values, RTE_DIM(values));
		empty_calls(id, 10, round);
		rte_pmu_region_end(id, 1);
		rte_pmu_region_begin(id + 1);
		rte_pmu_region_lap(id, 1, 1);
		rte_pmu_lap_split(lap, id, 1, 1);
		usleep(200);
		rte_pmu_lap_end(lap, id, 1, 1);
	}
	watching = false;
	PMU_TEST_STEP(pmu_test_on_thread(read_as_no_lcore, NULL));
	TEST_ASSERT(offender == NULL, "%s was called", offender);
	PMU_TEST_IS(stats_of(id)->mistakes, 40);

	watching = true;
	stats_of(id);
	watching = false;
	TEST_ASSERT(offender != NULL, "the wrappers see nothing");
	return TEST_SUCCESS;
}

static struct unit_test_suite suite = {
	.suite_name = "what reads and regions call",
	.unit_test_cases = {
		PMU_TEST_CASE(no_read_or_region_calls_anything_unsafe),
		TEST_CASES_END(),
	},
};

static int
test_signal_safety(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(signal_safety_autotest, test_signal_safety)
