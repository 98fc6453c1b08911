/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Which events fit the PMU, on which CPU, and what is blamed when one does not. */

#include <fcntl.h>
#include <unistd.h>

#include "event/sysfs.h"
#include "machine.h"
#include "rte_pmu_counter.h"
#include "rte_pmu_event.h"

#define FOUR "r1,r2,r3,r4"

static int
an_event_that_the_watchdog_leaves_no_room_for_names_it(void)
{
	kernel.watchdog = true;
	PMU_TEST_FAILS(rte_pmu_add_events("r1,r2,r3,r4,r5"), -ENOSPC, "nmi_watchdog=0");
	PMU_TEST_OK(rte_pmu_lcore_enable());
	kernel_work(10);
	/* The same from a running group. */
	PMU_TEST_FAILS(rte_pmu_add_event("r4"), -ENOSPC, "nmi_watchdog=0");
	kernel_work(10);
	READS(2, 60);
	kernel.watchdog = false;
	TEST_ASSERT_EQUAL(rte_pmu_add_event("r4"), 3, "%s", rte_pmu_last_error());
	PMU_TEST_FAILS(rte_pmu_add_event("r5"), -ENOSPC, "4 hardware events");
	TEST_ASSERT_NULL(strstr(rte_pmu_last_error(), "watchdog"), "it is off");
	return TEST_SUCCESS;
}

static int
an_event_that_fits_only_some_counters_does_not_blame_the_watchdog(void)
{
	kernel.counters = 8;
	kernel.watchdog = true;
	PMU_TEST_FAILS(rte_pmu_add_events("rd0,rd1,rd2,rd3,rd4"), -ENOSPC, "only some of the");
	TEST_ASSERT_NULL(strstr(rte_pmu_last_error(), "watchdog"), "%s", rte_pmu_last_error());
	PMU_TEST_OK(rte_pmu_add_events("r1,r2,r3"));
	return TEST_SUCCESS;
}

static void
note_cpus(const struct rte_pmu_trial *trial __rte_unused, void *cpus)
{
	sched_getaffinity(0, sizeof(cpu_set_t), cpus);
}

static int
trials_from_a_shell(void *arg __rte_unused)
{
	cpu_set_t cpus;

	kernel_set_cpus(0, 1);
	/* Lcores of a running application have CPUs 2 to 9. */
	kernel.busy_cpus = 0x3fc;
	PMU_TEST_OK(rte_pmu_event_try(FOUR, note_cpus, &cpus));
	TEST_ASSERT(CPU_ISSET(10, &cpus) && CPU_COUNT(&cpus) == KERNEL_CPUS - 10, "not those idle");
	PMU_TEST_WITHIN(rte_pmu_counter_count_avail(), 4, 4);
	note_cpus(NULL, &cpus);
	TEST_ASSERT(CPU_ISSET(0, &cpus) && CPU_COUNT(&cpus) == 2, "the CPUs were not given back");

	/* With none idle it stays. So does a thread that was given one CPU on purpose. */
	kernel.busy_cpus = UINT32_MAX;
	PMU_TEST_FAILS(rte_pmu_event_try(FOUR, NULL, NULL), -ENOSPC, "kernel.watchdog_cpumask");
	kernel.busy_cpus = 0;
	kernel_set_cpus(1, 1);
	PMU_TEST_WITHIN(rte_pmu_counter_count_avail(), 3, 3);

	kernel_set_cpus(5, 5);
	kernel.taken = 1;
	PMU_TEST_FAILS(rte_pmu_event_try(FOUR, NULL, NULL), -ENOSPC, "3 hardware events");
	TEST_ASSERT_NULL(strstr(rte_pmu_last_error(), "watchdog"), "it is not on this CPU");
	return TEST_SUCCESS;
}

static int
a_trial_moves_to_an_idle_cpu_that_has_no_watchdog(void)
{
	kernel.watchdog = true;
	kernel.first_tickless = 2;
	return pmu_test_on_thread(trials_from_a_shell, NULL);
}

static int
count_four_on_cpu_2(void *arg __rte_unused)
{
	kernel_set_cpus(2, 2);
	PMU_TEST_OK(rte_pmu_lcore_enable());
	kernel_work(10);
	READS(3, 40);
	return TEST_SUCCESS;
}

static int
the_main_lcores_watchdog_keeps_no_event_from_the_workers(void)
{
	uint64_t value;

	kernel.watchdog = true;
	kernel.first_tickless = 2;
	for (unsigned int has_group = 0; has_group < 2; has_group++) {
		rte_pmu_fini();
		PMU_TEST_OK(rte_pmu_init());
		if (has_group)
			PMU_TEST_OK(rte_pmu_lcore_enable());
		PMU_TEST_FAILS(rte_pmu_add_events(FOUR ",r5"), -ENOSPC, "r5: no counter");
		PMU_TEST_STEP(pmu_test_on_lcore(count_four_on_cpu_2, NULL));
		PMU_TEST_FAILS(rte_pmu_try_read(3, &value), -ENOSPC, "nmi_watchdog=0");
	}
	return TEST_SUCCESS;
}

static int
arm_events_are_long_only_where_that_chains_no_counters(void)
{
	int root = open(pmu_sysfs_root(), O_PATH | O_DIRECTORY);

	PMU_TEST_OK(rte_pmu_event_try(FOUR, NULL, NULL));
	PMU_TEST_WITHIN(rte_pmu_counter_count_avail(), 4, 4);
	/* This kernel still chains, which shows that they are long once it has the format. */
	linkat(root, "armv8_pmuv3_0/format/long", root, "armv8_pmuv3_0/format/rdpmc", 0);
	close(root);
	PMU_TEST_WITHIN(rte_pmu_counter_count_avail(), 2, 2);
	return TEST_SUCCESS;
}

static int
a_watchdog_that_takes_no_counter_is_not_blamed(void)
{
	/* Another program has the counter, since this kernel was not started with pseudo-NMIs. */
	kernel.watchdog = true;
	PMU_TEST_FAILS(rte_pmu_event_try(FOUR, NULL, NULL), -ENOSPC, "any other program");
	TEST_ASSERT_NULL(strstr(rte_pmu_last_error(), "watchdog"), "%s", rte_pmu_last_error());
	return TEST_SUCCESS;
}

static struct unit_test_suite suite = {
	.suite_name = "room on the PMU, scripted",
	.unit_test_cases = {
		ICELAKE_CASE(an_event_that_the_watchdog_leaves_no_room_for_names_it),
		ICELAKE_CASE(an_event_that_fits_only_some_counters_does_not_blame_the_watchdog),
		ICELAKE_CASE(a_trial_moves_to_an_idle_cpu_that_has_no_watchdog),
		ICELAKE_CASE(the_main_lcores_watchdog_keeps_no_event_from_the_workers),
		TEST_CASE_ST(machine_old_arm, machine_stop,
			     arm_events_are_long_only_where_that_chains_no_counters),
		TEST_CASE_ST(machine_old_arm, machine_stop,
			     a_watchdog_that_takes_no_counter_is_not_blamed),
		TEST_CASES_END(),
	},
};

static int
test_room(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(pmu_scripted_room_autotest, test_room);
