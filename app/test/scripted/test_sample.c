/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* A sample event beside an lcore's group. The rings stay empty. */

#include <rte_lcore.h>

#include "machine.h"
#include "record/sampler.h"
#include "rte_pmu_record.h"

#define SAMPLE "r9/1000003"

static uint64_t waited_ns;

/* What the recording would give as this lcore's error, or "". It sets waited_ns too. */
static const char *
complaint(void)
{
	struct pmu_samples *list = pmu_sampler_take(true, &(bool){ true });
	static char text[512];

	text[0] = '\0';
	waited_ns = 0;
	for (const struct pmu_samples *samples = list; samples != NULL; samples = samples->next) {
		if (samples->lcore != rte_lcore_id())
			continue;
		snprintf(text, sizeof(text), "%s", samples->error ?: "");
		waited_ns = samples->waited_ns;
	}
	pmu_samples_free(list);
	return text;
}

static int
a_trial_of_a_sample_event_needs_a_free_counter(void)
{
	kernel.interrupts = true;
	PMU_TEST_OK(rte_pmu_add_events("r1,r2,r3"));
	PMU_TEST_OK(rte_pmu_lcore_enable());
	PMU_TEST_OK(rte_pmu_sample_try(SAMPLE));
	PMU_TEST_OK(rte_pmu_add_event("r4"));
	PMU_TEST_FAILS(rte_pmu_sample_try(SAMPLE), -ENOSPC, "sample cpu-clock");
	PMU_TEST_OK(rte_pmu_sample_try("cpu-clock/1000000"));
	kernel_work(10);
	READS(3, 40);
	return TEST_SUCCESS;
}

/* Left open, it would have the kernel interrupt the lcore at each turn to try it again. */
static int
a_sampler_that_the_group_crowds_out_is_closed_and_says_so(void)
{
	unsigned int descriptors;

	kernel.interrupts = true;
	PMU_TEST_OK(rte_pmu_sample_start("r9", 1000003));
	PMU_TEST_OK(rte_pmu_add_events("r1,r2,r3"));
	kernel_work(10);
	TEST_ASSERT(complaint()[0] == '\0', "it fits");
	descriptors = kernel.descriptors;
	PMU_TEST_OK(rte_pmu_add_event("r4"));
	PMU_TEST_WITHIN(kernel.descriptors, descriptors, descriptors);
	kernel_work(10);
	TEST_ASSERT_NOT_NULL(strstr(complaint(), "no counter is free"), "nothing was said");
	READS(3, 40);
	return TEST_SUCCESS;
}

static int
a_sampler_that_had_a_counter_for_part_of_the_time_gives_its_wait(void)
{
	kernel.interrupts = true;
	PMU_TEST_OK(rte_pmu_sample_start("r9", 1000003));
	kernel_work(25);
	kernel.taken = kernel.counters;
	kernel_switch();
	kernel_work(75);
	TEST_ASSERT(complaint()[0] == '\0' && waited_ns == 75000, "it waited %" PRIu64, waited_ns);
	/* Each later recording is judged by its own time. */
	kernel_work(100);
	TEST_ASSERT_NOT_NULL(strstr(complaint(), "No counter was ever"), "nothing was said");
	kernel.taken = 0;
	kernel_switch();
	kernel_work(100);
	TEST_ASSERT(complaint()[0] == '\0' && waited_ns == 0, "it has had its counter since");
	return TEST_SUCCESS;
}

static int
precision_of(const char *event)
{
	kernel.interrupts = true;
	PMU_TEST_OK(rte_pmu_sample_start(event, 1000003));
	rte_pmu_sample_stop();
	return kernel.precise_ip;
}

static int
sampling_is_precise_where_the_event_can_be(void)
{
	PMU_TEST_WITHIN(precision_of("rd1"), 2, 2);
	PMU_TEST_WITHIN(precision_of("r9"), 0, 0);
	return TEST_SUCCESS;
}

/* AMD's driver would take the request, and give the event to another PMU. */
static int
precision_is_not_asked_of_a_pmu_that_claims_none(void)
{
	PMU_TEST_WITHIN(precision_of("rd1"), 0, 0);
	return TEST_SUCCESS;
}

static struct unit_test_suite suite = {
	.suite_name = "sampling, scripted",
	.unit_test_cases = {
		ICELAKE_CASE(a_trial_of_a_sample_event_needs_a_free_counter),
		ICELAKE_CASE(a_sampler_that_the_group_crowds_out_is_closed_and_says_so),
		ICELAKE_CASE(a_sampler_that_had_a_counter_for_part_of_the_time_gives_its_wait),
		ICELAKE_CASE(sampling_is_precise_where_the_event_can_be),
		SERVER_CASE(precision_is_not_asked_of_a_pmu_that_claims_none),
		TEST_CASES_END(),
	},
};

static int
test_sample(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(pmu_scripted_sample_autotest, test_sample);
