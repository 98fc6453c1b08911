/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Counters on PMUs that no guest has, and estimates to the last digit. */

#include <math.h>
#include <sched.h>
#include <sys/mount.h>

#include "machine.h"
#include "test_pmu_counter.h"

#define RATE KERNEL_SYSTEM_RATE

static int
a_socket_counter_covers_each_instance_on_its_cpu_with_scale_and_unit(void)
{
	static const struct {
		const char *event;
		int socket;
		uint64_t rate;
		double scale;
		const char *unit;
	} rows[] = {
		{ "uncore_imc/cas_count_read/", 0, RATE(20, 0) + RATE(21, 0) + RATE(22, 0), 0x1p-14,
		  "MiB" },
		{ "uncore_imc/cas_count_read/", 1, RATE(20, 28) + RATE(21, 28) + RATE(22, 28),
		  0x1p-14, "MiB" },
		{ "uncore_imc_1/cas_count_read/", 1, RATE(21, 28), 0x1p-14, "MiB" },
		{ "uncore_imc_1/event=2/", 0, RATE(21, 0), 1, "" },
		{ "power/energy-pkg/", 1, RATE(40, 28), 0x1p-32, "Joules" },
	};

	for (size_t i = 0; i < RTE_DIM(rows); i++) {
		struct rte_pmu_counter *counter;
		struct rte_pmu_count count;

		PMU_TEST_START(&counter, rows[i].event, .target = RTE_PMU_TARGET_SOCKET,
			       .id = rows[i].socket);
		kernel_work(7);
		PMU_TEST_OK(rte_pmu_counter_reset(counter));
		kernel_work(10);
		PMU_TEST_READ(counter, &count, RTE_PMU_COUNTER_RUNNING);
		PMU_TEST_WITHIN(count.count, 10 * rows[i].rate, 10 * rows[i].rate);
		TEST_ASSERT(
			count.value == count.count * rows[i].scale && !count.is_estimate &&
				strcmp(rte_pmu_counter_get_event(counter)->unit, rows[i].unit) == 0,
			"%s is %g", rows[i].event, count.value);
		rte_pmu_counter_close(counter);
	}
	return TEST_SUCCESS;
}

/* This thread gets a mount namespace, in which it sees CPU 1 on a socket of its own. */
static int
a_sum_is_refused_where_the_kernel_hides_which_of_two_sockets_each_part_is_on(void)
{
	static const char topology[] = "/sys/devices/system/cpu/cpu1/topology";
	struct rte_pmu_counter *counter;
	char path[128];
	FILE *f;

	PMU_TEST_SKIP_UNLESS(unshare(CLONE_NEWNS) == 0 &&
				     mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0 &&
				     mount("none", topology, "tmpfs", 0, NULL) == 0,
			     "it needs two CPUs and the right to mount");
	snprintf(path, sizeof(path), "%s/physical_package_id", topology);
	f = fopen(path, "w");
	TEST_ASSERT(f != NULL && fputs("999", f) >= 0 && fclose(f) == 0, "%s", path);
	PMU_TEST_REFUSED(-ENOTSUP, "which socket", "arm_dmc620/clk/",
			 .target = RTE_PMU_TARGET_SOCKET);
	PMU_TEST_START(&counter, "arm_dmc620_8c400/clk/", .target = RTE_PMU_TARGET_SOCKET);
	rte_pmu_counter_close(counter);
	return umount(topology);
}

static int
what_a_socket_pmu_cannot_do_is_refused(void)
{
	const char *imc = "uncore_imc/cas_count_read/";

	PMU_TEST_REFUSED(-EINVAL, "RTE_PMU_TARGET_SOCKET", imc, .target = RTE_PMU_TARGET_SELF);
	PMU_TEST_REFUSED(-ENODEV, "socket 2", imc, .target = RTE_PMU_TARGET_SOCKET, .id = 2);
	PMU_TEST_REFUSED(-ENODEV, "socket -1", imc, .target = RTE_PMU_TARGET_SOCKET, .id = -1);
	PMU_TEST_REFUSED(-ENOTSUP, "cannot interrupt", imc, .target = RTE_PMU_TARGET_SOCKET,
			 .notify = RTE_PMU_NOTIFY_FD, .period = 100);
	/* Some of the instances are no use, and the tear-down looks for their descriptors. */
	kernel.max_descriptors = 2;
	PMU_TEST_REFUSED(-EMFILE, "ulimit -n", imc, .target = RTE_PMU_TARGET_SOCKET);
	return TEST_SUCCESS;
}

static int
a_core_pmu_with_no_interrupt_refuses_a_period(void)
{
	PMU_TEST_REFUSED(-ENOTSUP, "cpu cannot interrupt", "cycles", .notify = RTE_PMU_NOTIFY_FD,
			 .period = 100000);
	return TEST_SUCCESS;
}

static void
run_with_free_counters(unsigned int free_counters, uint64_t units)
{
	kernel.taken = kernel.counters - free_counters;
	kernel_switch();
	kernel_work(units);
}

static int
a_third_of_the_time_gives_the_raw_count_and_three_times_it_as_an_estimate(void)
{
	struct rte_pmu_counter *counter;
	struct rte_pmu_count count;

	PMU_TEST_START(&counter, "cpu/event=10/", .target = RTE_PMU_TARGET_SELF);
	run_with_free_counters(0, 200);
	PMU_TEST_READ(counter, &count, RTE_PMU_COUNTER_PUSHED_OFF);
	TEST_ASSERT(count.is_estimate && isnan(count.value), "it is %g", count.value);
	run_with_free_counters(1, 100);
	PMU_TEST_READ(counter, &count, RTE_PMU_COUNTER_MULTIPLEXED);
	TEST_ASSERT(count.count == 1000 && count.enabled_ns == 300000 &&
			    count.running_ns == 100000 && count.is_estimate && count.value == 3000,
		    "%" PRIu64 " and %g", count.count, count.value);

	/* A short wait is only its turn, and a long one is not. */
	run_with_free_counters(0, 10000);
	PMU_TEST_READ(counter, &count, RTE_PMU_COUNTER_MULTIPLEXED);
	run_with_free_counters(0, 40000);
	PMU_TEST_READ(counter, &count, RTE_PMU_COUNTER_PUSHED_OFF);
	run_with_free_counters(1, 0);
	PMU_TEST_OK(rte_pmu_counter_reset(counter));
	kernel_work(5);
	PMU_TEST_READ(counter, &count, RTE_PMU_COUNTER_RUNNING);
	TEST_ASSERT(count.value == 50 && !count.is_estimate, "it is %g", count.value);
	rte_pmu_counter_close(counter);
	return TEST_SUCCESS;
}

static int
a_thread_is_counted_on_both_kinds_of_core(void)
{
	uint64_t expected = 30 * kernel_rate(1, false) + 70 * kernel_rate(1, true);
	struct rte_pmu_counter *counter;
	struct rte_pmu_count count;

	kernel_set_cpus(0, 23);
	PMU_TEST_REFUSED(-EXDEV, "both", "instructions", .notify = RTE_PMU_NOTIFY_FD,
			 .period = 100);
	PMU_TEST_START(&counter, "instructions", .target = RTE_PMU_TARGET_SELF);
	kernel_work(30);
	kernel_set_cpus(20, 20);
	kernel_work(70);
	PMU_TEST_READ(counter, &count, RTE_PMU_COUNTER_RUNNING);
	TEST_ASSERT(count.count == expected && count.value == expected &&
			    count.enabled_ns == 100000,
		    "it is %g", count.value);
	rte_pmu_counter_close(counter);
	return TEST_SUCCESS;
}

static struct unit_test_suite suite = {
	.suite_name = "counters over a scripted kernel",
	.unit_test_cases = {
		SERVER_CASE(a_socket_counter_covers_each_instance_on_its_cpu_with_scale_and_unit),
		SERVER_CASE(a_sum_is_refused_where_the_kernel_hides_which_of_two_sockets_each_part_is_on),
		SERVER_CASE(what_a_socket_pmu_cannot_do_is_refused),
		SERVER_CASE(a_core_pmu_with_no_interrupt_refuses_a_period),
		SERVER_CASE(a_third_of_the_time_gives_the_raw_count_and_three_times_it_as_an_estimate),
		HYBRID_CASE(a_thread_is_counted_on_both_kinds_of_core),
		TEST_CASES_END(),
	},
};

static int
run(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(pmu_scripted_counter_autotest, run)
