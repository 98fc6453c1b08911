/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The x86 register path. The raw event rN counts N for each unit of work. */

#include "machine.h"
#include "step.h"

static int
a_negative_register_is_sign_extended(void)
{
	unsigned int reads;

	PMU_TEST_OK(rte_pmu_add_event("r1"));
	PMU_TEST_OK(rte_pmu_lcore_enable());
	kernel_work(1000);
	kernel_switch();
	kernel_work(16);
	reads = kernel.reads;
	READS(0, 1016);
	TEST_ASSERT(kernel.last_register == 0xffff80000010 && kernel.reads == reads, "not direct");
	return TEST_SUCCESS;
}

static int
every_width_and_register_is_read_across_the_wrap(void)
{
	static const unsigned int widths[] = { 32, 40, 48, 63, 64 };
	static const uint32_t first_registers[] = { 0, 1u << 30 };
	uint64_t values[4], total = 0;

	PMU_TEST_OK(rte_pmu_add_events("r1,r2,r3,r4"));
	PMU_TEST_OK(rte_pmu_lcore_enable());
	kernel.reads = 0;
	for (size_t i = 0; i < RTE_DIM(widths) * RTE_DIM(first_registers); i++) {
		kernel.width = widths[i % RTE_DIM(widths)];
		kernel.first_register = first_registers[i / RTE_DIM(widths)];
		kernel.reload = -1000;
		kernel_switch();
		for (unsigned int step = 0; step < 5; step++) {
			kernel_work(333);
			total += 333;
			PMU_TEST_OK(rte_pmu_read_group(values, 4));
			for (unsigned int event = 0; event < 4; event++) {
				READS(event, total * (event + 1));
				TEST_ASSERT_EQUAL(values[event], total * (event + 1), "width %u",
						  kernel.width);
			}
		}
	}
	PMU_TEST_WITHIN(kernel.reads, 0, 0);
	return TEST_SUCCESS;
}

static int
when_the_index_goes_to_zero_the_kernel_is_asked(void)
{
	uint64_t values[2];

	PMU_TEST_OK(rte_pmu_add_events("r1,r2"));
	PMU_TEST_OK(rte_pmu_lcore_enable());
	for (unsigned int round = 1; round <= 5; round++) {
		kernel.hide_index = round % 2 == 0;
		kernel_switch();
		kernel_work(100);
		kernel.reads = kernel.rdpmcs = 0;
		READS(0, 100 * round);
		PMU_TEST_OK(rte_pmu_read_group(values, 2));
		TEST_ASSERT(values[0] == 100 * round && values[1] == 200 * round, "stale");
		TEST_ASSERT(kernel.hide_index ? kernel.reads == 2 && kernel.rdpmcs == 0 :
						kernel.reads == 0,
			    "%u system calls, %u rdpmc", kernel.reads, kernel.rdpmcs);
	}
	return TEST_SUCCESS;
}

static int
counts_by_system_call(void)
{
	PMU_TEST_OK(rte_pmu_init());
	PMU_TEST_OK(rte_pmu_add_events("r1,r2,context-switches"));
	PMU_TEST_OK(rte_pmu_lcore_enable());
	for (unsigned int round = 1; round <= 3; round++) {
		kernel_work(100);
		kernel_switch();
		READS(2, round);
		READS(1, 200 * round);
	}
	TEST_ASSERT(kernel.rdpmcs == 0 && pmu_test_dump_has(" 1  read(2)"), "not by read(2)");
	return TEST_SUCCESS;
}

static int
with_rdpmc_off(void)
{
	kernel.no_rdpmc = true;
	PMU_TEST_STEP(counts_by_system_call());
	PMU_TEST_WITHIN(machine_log_count("/rdpmc"), 1, 1);
	return TEST_SUCCESS;
}

/* In a child, as a process gets one hint. */
static int
with_rdpmc_off_counts_are_true_and_there_is_one_hint(void)
{
	return pmu_test_in_child(with_rdpmc_off);
}

static int
with_no_locked_memory(void)
{
	kernel.no_locked_memory = true;
	PMU_TEST_STEP(counts_by_system_call());
	PMU_TEST_WITHIN(machine_log_count("RLIMIT_MEMLOCK"), 1, 1);
	return TEST_SUCCESS;
}

static int
with_no_locked_memory_counts_are_true_and_the_limit_is_named(void)
{
	return pmu_test_in_child(with_no_locked_memory);
}

static __rte_noinline int
read_one(uint64_t *values)
{
	return rte_pmu_try_read(1, &values[1]);
}

static int
read_both(uint64_t *values)
{
	return rte_pmu_read_group(values, 2);
}

/* Interrupt a read after one instruction, the next after two, and so on to the end. */
static int
interrupt_everywhere(int (*reader)(uint64_t *), void (*with)(void), bool from_stale_slots)
{
	uint64_t values[2], before[2];
	int steps = 0, ret;
	bool interrupted;

	do {
		kernel.taken = 0;
		/* One may report that the last round took the PMU away. */
		read_both(before);
		PMU_TEST_OK(read_both(before));
		kernel_work(10);
		if (from_stale_slots)
			kernel_switch();
		values[0] = before[0] + 10;
		step_begin(++steps, with);
		ret = reader(values);
		interrupted = step_end();
		TEST_ASSERT(ret == 0 ? values[0] == before[0] + 10 && values[1] == before[1] + 20 :
				       ret == -EBUSY && kernel.taken > 0,
			    "interrupted at step %d: result %d, count %" PRIu64 " after %" PRIu64,
			    steps, ret, values[1], before[1]);
	} while (interrupted);
	PMU_TEST_WITHIN(steps, 10, 10000);
	return TEST_SUCCESS;
}

static int
every_read_survives(void (*with)(void))
{
	PMU_TEST_OK(rte_pmu_add_events("r1,r2"));
	PMU_TEST_STEP(interrupt_everywhere(read_one, with, false));
	PMU_TEST_STEP(interrupt_everywhere(read_both, with, false));
	return interrupt_everywhere(read_one, with, true);
}

static int
a_switch_at_any_instruction_leaves_the_count_true(void)
{
	return every_read_survives(kernel_switch);
}

static void
switch_and_read(void)
{
	uint64_t values[2];

	kernel_switch();
	read_both(values);
}

static int
a_signal_handler_may_read_at_any_instruction(void)
{
	return every_read_survives(switch_and_read);
}

static void
take_the_pmu(void)
{
	kernel.taken = kernel.counters;
	kernel_switch();
}

static int
losing_the_pmu_at_any_instruction_gives_the_count_or_an_error(void)
{
	return every_read_survives(take_the_pmu);
}

static struct unit_test_suite suite = {
	.suite_name = "PMU registers, scripted",
	.unit_test_cases = {
		ICELAKE_CASE(a_negative_register_is_sign_extended),
		ICELAKE_CASE(every_width_and_register_is_read_across_the_wrap),
		ICELAKE_CASE(when_the_index_goes_to_zero_the_kernel_is_asked),
		ICELAKE_CASE(with_rdpmc_off_counts_are_true_and_there_is_one_hint),
		ICELAKE_CASE(with_no_locked_memory_counts_are_true_and_the_limit_is_named),
		ICELAKE_CASE(a_switch_at_any_instruction_leaves_the_count_true),
		ICELAKE_CASE(a_signal_handler_may_read_at_any_instruction),
		ICELAKE_CASE(losing_the_pmu_at_any_instruction_gives_the_count_or_an_error),
		TEST_CASES_END(),
	},
};

static int
test_register(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(pmu_scripted_register_autotest, test_register);
