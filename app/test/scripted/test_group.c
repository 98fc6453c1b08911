/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Groups on PMUs that are shared, of two kinds, or have top-down events. */

#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <rte_lcore.h>
#include <rte_trace.h>

#include "event/event.h"
#include "machine.h"
#include "rte_pmu_counter.h"
#include "rte_pmu_trace.h"
#include "compat/points.h"

#define RETIRING 0x8000
#define BAD_SPEC 0x8100
#define SLOTS 0x0400

static int
software_events_count_on_when_a_hardware_event_moves_their_group(void)
{
	PMU_TEST_OK(rte_pmu_add_events("context-switches,page-faults,minor-faults"));
	PMU_TEST_OK(rte_pmu_lcore_enable());
	kernel_work(10);
	/* The group moves even for an event that then finds no counter. */
	kernel.taken = kernel.counters;
	PMU_TEST_FAILS(rte_pmu_add_event("r1"), -ENOSPC, "no counter");
	kernel_work(10);
	READS(1, 20 * PERF_COUNT_SW_PAGE_FAULTS);
	kernel.taken = 0;
	PMU_TEST_OK(rte_pmu_add_event("r1"));
	kernel_work(10);
	kernel_switch();
	READS(0, 1);
	READS(1, 30 * PERF_COUNT_SW_PAGE_FAULTS);
	READS(2, 30 * PERF_COUNT_SW_PAGE_FAULTS_MIN);
	READS(3, 10);
	return TEST_SUCCESS;
}

/* No read can tell it from an event that did not happen. */
static int
an_event_that_the_host_filters_stays_at_0_and_spoils_no_other(void)
{
	kernel.filtered = 2;
	PMU_TEST_OK(rte_pmu_add_events("r2,r3"));
	PMU_TEST_OK(rte_pmu_lcore_enable());
	kernel_work(10);
	READS(0, 0);
	READS(1, 30);
	return TEST_SUCCESS;
}

static void
set_taken(unsigned int counters)
{
	kernel.taken = counters;
	kernel_switch();
}

static int
a_group_off_the_pmu_fails_then_recovers_and_never_goes_back(void)
{
	uint64_t values[4];

	PMU_TEST_OK(rte_pmu_add_events("context-switches,r1,page-faults,tsc"));
	PMU_TEST_OK(rte_pmu_lcore_enable());
	kernel_work(100);
	READS(1, 100);
	set_taken(4);
	kernel_work(5000);
	for (unsigned int i = 0; i < 6; i++)
		PMU_TEST_FAILS(rte_pmu_try_read(i % 3, values), -EBUSY, "pushed off the PMU");
	PMU_TEST_FAILS(rte_pmu_read_group(values, 4), -EBUSY, "pushed off the PMU");
	PMU_TEST_FAILS(rte_pmu_lcore_enable(), -EBUSY, "pushed off the PMU");
	PMU_TEST_OK(rte_pmu_try_read(3, values));
	set_taken(0);
	READS(1, 100);
	kernel_work(7);
	kernel.reads = 0;
	READS(1, 107);
	READS(0, 1);
	PMU_TEST_WITHIN(kernel.reads, 0, 0);
	return TEST_SUCCESS;
}

static int
add_r3(void *arg __rte_unused)
{
	return rte_pmu_add_event("r3");
}

static int
a_gap_between_two_reads_is_reported_once_for_each_event(void)
{
	uint64_t value;

	PMU_TEST_OK(rte_pmu_add_events("r1,r2"));
	PMU_TEST_OK(rte_pmu_lcore_enable());
	/* Nor may the calls that restart the group hide it. */
	for (unsigned int way = 0; way < 3; way++) {
		set_taken(4);
		kernel_work(5000);
		set_taken(0);
		if (way == 1)
			PMU_TEST_OK(rte_pmu_lcore_enable());
		if (way == 2)
			PMU_TEST_OK(add_r3(NULL));
		for (unsigned int i = 0; i < 2; i++) {
			PMU_TEST_FAILS(rte_pmu_try_read(i, &value), -EBUSY, "missed events");
			READS(i, 0);
		}
	}
	/* An event that opened after the gap has missed nothing. */
	READS(2, 0);
	return TEST_SUCCESS;
}

static int
the_trace_shows_a_gap_that_another_reader_heard_of_first(void)
{
	const struct __rte_trace_header *buffer;
	struct {
		struct pmu_error_record error;
		struct pmu_read_record read;
	} last;

	PMU_TEST_OK(rte_pmu_add_event("r1"));
	PMU_TEST_OK(rte_trace_pattern("lib.pmu.read", true));
	rte_pmu_trace_read(0);
	kernel_work(10);
	set_taken(4);
	set_taken(0);
	PMU_TEST_FAILS(rte_pmu_try_read(0, &last.read.val), -EBUSY, "missed events");
	READS(0, 10);
	rte_pmu_trace_read(0);
	PMU_TEST_OK(rte_trace_pattern("lib.pmu.read", false));
	buffer = RTE_PER_LCORE(trace_mem);
	memcpy(&last, &buffer->mem[buffer->offset - sizeof(last)], sizeof(last));
	TEST_ASSERT(last.error.index == 0 && last.error.errnum == EBUSY && last.read.val == 10,
		    "no error before the count");
	return TEST_SUCCESS;
}

static int
add_r3_with_room(void *arg)
{
	unsigned int taken = kernel.taken;
	int index;

	kernel.taken = 0;
	index = add_r3(arg);
	kernel.taken = taken;
	return index;
}

static int
a_late_event_that_does_not_fit_fails_alone_and_is_not_retried(void)
{
	uint64_t values[4];

	kernel.taken = 2;
	PMU_TEST_OK(rte_pmu_add_events("r1,r2"));
	PMU_TEST_OK(rte_pmu_lcore_enable());
	kernel_work(10);
	TEST_ASSERT_EQUAL(pmu_test_on_thread(add_r3_with_room, NULL), 2, "not added");
	PMU_TEST_FAILS(rte_pmu_try_read(2, values), -ENOSPC, "r3: no counter");
	PMU_TEST_OK(rte_pmu_add_event("page-faults"));
	kernel_work(10);
	kernel.opens = 0;
	PMU_TEST_FAILS(rte_pmu_read_group(values, 4), -ENOSPC, "r3: no counter");
	READS(1, 40);
	READS(3, 20);
	PMU_TEST_WITHIN(kernel.opens, 0, 0);

	/* A retry that finds the whole group off the PMU keeps the reason. */
	set_taken(4);
	PMU_TEST_FAILS(rte_pmu_lcore_enable(), -EBUSY, "off the PMU");
	PMU_TEST_FAILS(rte_pmu_try_read(2, values), -ENOSPC, "r3: no counter");
	set_taken(0);
	PMU_TEST_OK(rte_pmu_lcore_enable());
	kernel_work(10);
	READS(2, 30);
	PMU_TEST_WITHIN(machine_log_count("/rdpmc"), 0, 0);
	return TEST_SUCCESS;
}

static sem_t opened, may_leave;
static unsigned int nb_counting, nb_refused;

static void *
open_and_stay(void *arg __rte_unused)
{
	int ret = rte_thread_register() == 0 ? rte_pmu_lcore_enable() : -1;

	nb_counting += ret == 0;
	nb_refused += ret == -EMFILE && strstr(rte_pmu_last_error(), "RLIMIT_NOFILE") != NULL;
	sem_post(&opened);
	sem_wait(&may_leave);
	rte_thread_unregister();
	return NULL;
}

static int
lcores_past_the_descriptor_limit_are_told_and_hold_nothing(void)
{
	unsigned int count = RTE_MIN(RTE_MAX_LCORE - rte_lcore_count(), 128u), held;
	pthread_t threads[128];

	kernel.counters = 8;
	kernel.max_descriptors = 8 * (count - 3) + 5;
	PMU_TEST_OK(rte_pmu_add_events("r1,r2,r3,r4,r5,r6,r7,r8"));
	sem_init(&opened, 0, 0);
	sem_init(&may_leave, 0, 0);
	for (unsigned int i = 0; i < count; i++) {
		TEST_ASSERT_SUCCESS(pthread_create(&threads[i], NULL, open_and_stay, NULL), "");
		sem_wait(&opened);
	}
	held = kernel.descriptors;
	for (unsigned int i = 0; i < count; i++)
		sem_post(&may_leave);
	for (unsigned int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	TEST_ASSERT(nb_counting == count - 3 && nb_refused == 3 && held == 8 * nb_counting,
		    "%u count, %u were refused, %u descriptors", nb_counting, nb_refused, held);
	PMU_TEST_WITHIN(kernel.descriptors, 0, 0);
	return TEST_SUCCESS;
}

static int
count_on_cpu_23(void *arg __rte_unused)
{
	uint64_t value;

	kernel_set_cpus(23, 23);
	PMU_TEST_FAILS(rte_pmu_try_read(2, &value), -ENODEV, "slots");
	kernel_work(10);
	READS(0, 10 * kernel_rate(1, true));
	READS(1, 10 * kernel_rate(5, true));
	return TEST_SUCCESS;
}

static int
each_lcore_uses_the_pmu_of_its_own_cpu(void)
{
	PMU_TEST_OK(rte_pmu_add_events("instructions,r5,slots"));
	PMU_TEST_OK(rte_pmu_lcore_enable());
	PMU_TEST_STEP(pmu_test_on_lcore(count_on_cpu_23, NULL));
	kernel_work(10);
	READS(0, 10);
	READS(1, 50);
	READS(2, 10 * SLOTS);
	return TEST_SUCCESS;
}

static int
an_lcore_that_spans_both_kinds_is_refused_by_name(void)
{
	uint64_t value;

	kernel_set_cpus(14, 17);
	PMU_TEST_OK(rte_pmu_add_events("instructions,page-faults"));
	PMU_TEST_FAILS(rte_pmu_try_read(0, &value), -EXDEV, "both cpu_atom and cpu_core");
	TEST_ASSERT_NOT_NULL(strstr(rte_pmu_last_error(), "lcore "), "%s", rte_pmu_last_error());
	kernel_work(10);
	READS(1, 20);
	kernel_set_cpus(16, 17);
	PMU_TEST_OK(rte_pmu_lcore_enable());
	kernel_work(10);
	READS(0, 10 * kernel_rate(1, true));
	return TEST_SUCCESS;
}

static void
note_pmu(const struct rte_pmu_trial *trial, void *pmu)
{
	snprintf(pmu, PMU_NAME_MAX, "%s", trial->pmu);
}

static int
a_trial_keeps_to_one_kind_of_core_and_gives_the_cpus_back(void)
{
	char pmu[PMU_NAME_MAX];
	cpu_set_t cpus;

	kernel_set_cpus(0, 23);
	PMU_TEST_OK(rte_pmu_event_try("page-faults,instructions", note_pmu, pmu));
	TEST_ASSERT(strcmp(pmu, "cpu_core") == 0, "it ran on %s", pmu);
	PMU_TEST_OK(rte_pmu_event_try("cpu_atom/event=1/", note_pmu, pmu));
	TEST_ASSERT(strcmp(pmu, "cpu_atom") == 0, "it ran on %s", pmu);
	PMU_TEST_WITHIN(rte_pmu_counter_count_avail(), kernel.counters, kernel.counters);
	sched_getaffinity(0, sizeof(cpus), &cpus);
	PMU_TEST_WITHIN(CPU_COUNT(&cpus), 24, 24);
	return TEST_SUCCESS;
}

static void
move_pmu(const char *from, const char *to)
{
	int root = open(pmu_sysfs_root(), O_PATH | O_DIRECTORY);

	renameat(root, from, root, to);
	close(root);
	pmu_sysfs_expire();
}

static int
a_cpu_that_the_only_pmu_leaves_out_is_refused_by_name(void)
{
	uint64_t value;
	int index;

	move_pmu("cpu_atom", ".hidden");
	kernel_set_cpus(15, 16);
	index = rte_pmu_add_event("instructions");
	move_pmu(".hidden", "cpu_atom");
	PMU_TEST_OK(index);
	PMU_TEST_FAILS(rte_pmu_try_read(0, &value), -ENODEV, "a CPU that no core PMU lists");
	kernel_set_cpus(14, 15);
	PMU_TEST_OK(rte_pmu_lcore_enable());
	kernel_work(10);
	READS(0, 10);
	return TEST_SUCCESS;
}

static int
time_on_the_other_kind_of_core_is_an_error(void)
{
	uint64_t value;

	PMU_TEST_OK(rte_pmu_add_event("instructions"));
	PMU_TEST_OK(rte_pmu_lcore_enable());
	kernel_work(10);
	READS(0, 10);
	kernel_set_cpus(20, 20);
	for (unsigned int i = 0; i < 3; i++) {
		kernel_work(1);
		PMU_TEST_FAILS(rte_pmu_try_read(0, &value), -EBUSY, "another kind of core");
	}
	kernel_set_cpus(0, 0);
	READS(0, 10);

	/* There and back between two reads. */
	kernel_set_cpus(20, 20);
	kernel_work(1000);
	kernel_set_cpus(0, 0);
	PMU_TEST_FAILS(rte_pmu_try_read(0, &value), -EBUSY, "another kind of core");
	kernel_work(10);
	READS(0, 20);
	return TEST_SUCCESS;
}

static int
top_down_events_count_in_any_order_and_only_the_others_by_rdpmc(void)
{
	static const struct {
		const char *list;
		uint64_t rates[3];
		unsigned int rdpmcs;
	} orders[] = {
		{ "slots,topdown-retiring,r1", { SLOTS, RETIRING, 1 }, 1 },
		{ "topdown-retiring,r1,slots", { RETIRING, 1, SLOTS }, 1 },
		{ "r1,topdown-bad-spec,topdown-retiring", { 1, BAD_SPEC, RETIRING }, 1 },
		{ "page-faults,slots,r8000", { 2, SLOTS, RETIRING }, 0 },
	};
	uint64_t values[3];

	for (size_t i = 0; i < RTE_DIM(orders); i++) {
		rte_pmu_fini();
		PMU_TEST_OK(rte_pmu_init());
		PMU_TEST_OK(rte_pmu_add_events(orders[i].list));
		PMU_TEST_OK(rte_pmu_lcore_enable());
		/* No slot is lost to a switch. */
		for (unsigned int turn = 0; turn < 5; turn++) {
			kernel_switch();
			kernel_work(2);
		}
		kernel.rdpmcs = kernel.reads = 0;
		PMU_TEST_OK(rte_pmu_read_group(values, 3));
		PMU_TEST_WITHIN(kernel.reads, 1, 1);
		for (unsigned int j = 0; j < 3; j++) {
			TEST_ASSERT_EQUAL(values[j], 10 * orders[i].rates[j], "%s", orders[i].list);
			READS(j, values[j]);
		}
		PMU_TEST_WITHIN(kernel.rdpmcs, orders[i].rdpmcs, orders[i].rdpmcs);
	}
	return TEST_SUCCESS;
}

static void
note_path(const struct rte_pmu_trial *trial, void *text)
{
	sprintf(strchr(text, '\0'), "%s %s, ", trial->name,
		trial->status < 0		   ? "refused" :
		trial->path == RTE_PMU_PATH_DIRECT ? "direct" :
						     "read");
}

static int
a_trial_gives_the_paths_of_the_whole_group_in_the_lists_order(void)
{
	char text[256] = "";

	PMU_TEST_FAILS(rte_pmu_event_try("no,slots,nor,r1,topdown-retiring,none", note_path, text),
		       -ENODEV, "no: ");
	TEST_ASSERT(strcmp(text, "no refused, slots read, nor refused, r1 direct, "
				 "topdown-retiring read, none refused, ") == 0,
		    "%s", text);
	return TEST_SUCCESS;
}

static int
slots_is_a_plain_counter_until_a_metric_joins_it(void)
{
	PMU_TEST_OK(rte_pmu_add_events("r1,slots"));
	PMU_TEST_OK(rte_pmu_lcore_enable());
	kernel_work(10);
	kernel.reads = 0;
	READS(1, 10 * SLOTS);
	PMU_TEST_WITHIN(kernel.reads, 0, 0);
	PMU_TEST_OK(rte_pmu_add_event("topdown-retiring"));
	kernel_work(10);
	kernel_switch();
	kernel_work(10);
	READS(0, 30);
	READS(1, 30 * SLOTS);
	READS(2, 20 * RETIRING);
	return TEST_SUCCESS;
}

static int
top_down_events_join_a_running_group_whose_counts_carry_on(void)
{
	uint64_t values[2];

	PMU_TEST_OK(rte_pmu_add_events("r1,r2,r3,r4,context-switches,tsc"));
	PMU_TEST_OK(rte_pmu_lcore_enable());
	kernel_work(100);
	kernel_switch();
	PMU_TEST_OK(rte_pmu_read_group(values, 2));

	/* With no room for the second group, the first stays as it is. */
	kernel.max_descriptors = kernel.descriptors + 3;
	PMU_TEST_FAILS(rte_pmu_add_event("topdown-retiring"), -EMFILE, "RLIMIT_NOFILE");
	kernel_work(100);
	READS(0, 200);
	kernel.max_descriptors = 100;

	TEST_ASSERT_EQUAL(rte_pmu_add_event("topdown-retiring"), 6, "%s", rte_pmu_last_error());
	kernel_work(10);
	kernel_switch();
	PMU_TEST_OK(rte_pmu_read_group(values, 2));
	TEST_ASSERT(values[0] == 210 && values[1] == 420, "the counts did not carry on");
	READS(4, 2);
	READS(6, 10 * RETIRING);
	PMU_TEST_OK(rte_pmu_try_read(5, values));
	TEST_ASSERT_EQUAL(rte_pmu_add_event("slots"), 7, "%s", rte_pmu_last_error());
	values[0] = rte_pmu_read(7);
	kernel_work(10);
	READS(7, values[0] + 10 * SLOTS);
	return TEST_SUCCESS;
}

static struct unit_test_suite suite = {
	.suite_name = "PMU groups, scripted",
	.unit_test_cases = {
		ICELAKE_CASE(software_events_count_on_when_a_hardware_event_moves_their_group),
		ICELAKE_CASE(an_event_that_the_host_filters_stays_at_0_and_spoils_no_other),
		ICELAKE_CASE(a_group_off_the_pmu_fails_then_recovers_and_never_goes_back),
		ICELAKE_CASE(a_gap_between_two_reads_is_reported_once_for_each_event),
		ICELAKE_CASE(the_trace_shows_a_gap_that_another_reader_heard_of_first),
		ICELAKE_CASE(a_late_event_that_does_not_fit_fails_alone_and_is_not_retried),
		ICELAKE_CASE(lcores_past_the_descriptor_limit_are_told_and_hold_nothing),
		HYBRID_CASE(each_lcore_uses_the_pmu_of_its_own_cpu),
		HYBRID_CASE(an_lcore_that_spans_both_kinds_is_refused_by_name),
		HYBRID_CASE(a_trial_keeps_to_one_kind_of_core_and_gives_the_cpus_back),
		HYBRID_CASE(a_cpu_that_the_only_pmu_leaves_out_is_refused_by_name),
		HYBRID_CASE(time_on_the_other_kind_of_core_is_an_error),
		ICELAKE_CASE(top_down_events_count_in_any_order_and_only_the_others_by_rdpmc),
		ICELAKE_CASE(a_trial_gives_the_paths_of_the_whole_group_in_the_lists_order),
		ICELAKE_CASE(slots_is_a_plain_counter_until_a_metric_joins_it),
		ICELAKE_CASE(top_down_events_join_a_running_group_whose_counts_carry_on),
		TEST_CASES_END(),
	},
};

static int
test_group(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(pmu_scripted_group_autotest, test_group);
