/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Runs suites that were written for the real kernel over the scripted one. The linker sends their
 * workloads here, and each case gets DPDK_TEST_COUNTERS hardware events, its own included.
 */

#include <stdlib.h>
#include <unistd.h>

#include <rte_pmu_region.h>

#include "group/lcore.h"
#include "machine.h"

#define READ_NS 1000

int __real_rte_pmu_lib_init(void), __wrap_rte_pmu_lib_init(void); /* rte_pmu_init() */
KERNEL_WRAPPED(rte_pmu_region_register);
KERNEL_WRAPPED(usleep);
KERNEL_WRAPPED(pmu_test_touch);
KERNEL_WRAPPED(pmu_test_read_calls);
KERNEL_WRAPPED(pmu_test_has_pmu);
KERNEL_WRAPPED(pmu_test_has_perf);

unsigned int pmu_test_added_counters;

static void
pass_time(void)
{
	kernel_raise(PERF_COUNT_SW_TASK_CLOCK, READ_NS);
}

int
__wrap_rte_pmu_lib_init(void)
{
	static bool started;

	pmu_test_added_counters = 0;
	if (started)
		return __real_rte_pmu_lib_init();
	started = true;
	if (machine_icelake() == TEST_SKIPPED)
		exit(TEST_SKIPPED);
	atexit(machine_remove);
	kernel.counters = 8;
	kernel.raised_only = true;
	kernel.before_read = pass_time;
	return TEST_SUCCESS;
}

/* A case names its regions after its events, so those keep their indexes. */
int
__wrap_rte_pmu_region_register(const char *name)
{
	unsigned int wanted = atoi(getenv("DPDK_TEST_COUNTERS") ?: "1"), counters = 0;
	int id = __real_rte_pmu_region_register(name);

	for (unsigned int i = 0; i < pmu_nb_events(); i++)
		counters += !!(pmu_events[i]->event->pub.flags & RTE_PMU_EVENT_F_CORE);
	for (; id >= 0 && counters < wanted; counters++, pmu_test_added_counters++)
		if (rte_pmu_add_event((char[]){ 'r', '1', (char)('0' + counters), '\0' }) < 0)
			abort();
	return id;
}

int
__wrap_usleep(useconds_t us)
{
	kernel_switch();
	return __real_usleep(us);
}

void
__wrap_pmu_test_touch(unsigned int pages)
{
	kernel_work(pages);
	kernel_raise(PERF_COUNT_SW_PAGE_FAULTS, pages);
	kernel_raise(PERF_COUNT_SW_PAGE_FAULTS_MIN, pages);
}

long
__wrap_pmu_test_read_calls(void)
{
	return kernel.reads;
}

bool
__wrap_pmu_test_has_pmu(void)
{
	return true;
}

bool
__wrap_pmu_test_has_perf(void)
{
	return true;
}
