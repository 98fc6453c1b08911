/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Counters for threads, processes and CPUs, their states and their refusals. */

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

#include <rte_cycles.h>

#include "test_pmu_counter.h"

#define INSTRUCTIONS UINT64_C(100000000)

static int
a_counter_counts_only_while_enabled(void)
{
	struct rte_pmu_counter *counter;
	struct rte_pmu_count count;

	PMU_TEST_OK(rte_pmu_counter_open(" Page-Faults\n", NULL, &counter));
	pmu_test_touch(100);
	PMU_TEST_READ(counter, &count, RTE_PMU_COUNTER_DISABLED);
	TEST_ASSERT(count.count == 0 && count.enabled_ns == 0 && count.value == 0, "it counted");
	PMU_TEST_OK(rte_pmu_counter_enable(counter));
	PMU_TEST_OK(rte_pmu_counter_reset(counter));
	pmu_test_touch(100);
	PMU_TEST_READ(counter, &count, RTE_PMU_COUNTER_RUNNING);
	PMU_TEST_WITHIN(count.count, 100, 105);
	TEST_ASSERT(count.value == count.count && !count.is_estimate, "%g", count.value);
	PMU_TEST_WITHIN(count.running_ns, RTE_MAX(count.enabled_ns, 1u), count.enabled_ns);
	PMU_TEST_OK(rte_pmu_counter_disable(counter));
	PMU_TEST_OK(rte_pmu_counter_reset(counter));
	pmu_test_touch(100);
	PMU_TEST_READ(counter, &count, RTE_PMU_COUNTER_DISABLED);
	TEST_ASSERT(count.count == 0 && count.enabled_ns == 0 && count.running_ns == 0,
		    "not reset");
	rte_pmu_counter_close(counter);
	return TEST_SUCCESS;
}

static int
tsc_counts_elapsed_time_while_enabled(void)
{
	uint64_t start = rte_get_tsc_cycles(), end;
	struct rte_pmu_counter *counter;
	struct rte_pmu_count count;

	PMU_TEST_START(&counter, "tsc", .target = RTE_PMU_TARGET_SELF);
	rte_delay_us_block(2000);
	PMU_TEST_OK(rte_pmu_counter_disable(counter));
	end = rte_get_tsc_cycles();
	rte_delay_us_block(2000);
	PMU_TEST_READ(counter, &count, RTE_PMU_COUNTER_DISABLED);
	PMU_TEST_WITHIN(count.count, rte_get_tsc_hz() / 501, end - start);
	rte_pmu_counter_close(counter);
	return TEST_SUCCESS;
}

static pthread_barrier_t meeting;
static pid_t other_tid;

static void *
touch_between_meetings(void *arg)
{
	other_tid = gettid();
	pthread_barrier_wait(&meeting);
	pthread_barrier_wait(&meeting);
	pmu_test_touch(1000);
	return arg;
}

static int
touch_300(void *arg __rte_unused)
{
	pmu_test_touch(300);
	return TEST_SUCCESS;
}

/* A joined thread is not quite gone. */
static int
read_when_gone(struct rte_pmu_counter *counter, struct rte_pmu_count *count)
{
	for (unsigned int i = 0; i < 10000; i++, usleep(1000))
		if (rte_pmu_counter_read(counter, count) < 0 ||
		    count->state == RTE_PMU_COUNTER_TARGET_GONE)
			break;
	PMU_TEST_READ(counter, count, RTE_PMU_COUNTER_TARGET_GONE);
	return TEST_SUCCESS;
}

static int
a_thread_is_counted_alone_and_a_process_with_old_and_new_threads(void)
{
	struct rte_pmu_counter *thread, *process;
	struct rte_pmu_count count;
	pthread_t other;

	pthread_barrier_init(&meeting, NULL, 2);
	TEST_ASSERT_SUCCESS(pthread_create(&other, NULL, touch_between_meetings, NULL),
			    "no thread");
	pthread_barrier_wait(&meeting);
	PMU_TEST_START(&thread, "page-faults", .target = RTE_PMU_TARGET_THREAD, .id = other_tid);
	PMU_TEST_START(&process, "page-faults", .target = RTE_PMU_TARGET_PROCESS, .id = getpid());
	pmu_test_touch(500);
	PMU_TEST_STEP(pmu_test_on_thread(touch_300, NULL));
	PMU_TEST_READ(thread, &count, RTE_PMU_COUNTER_RUNNING);
	pthread_barrier_wait(&meeting);
	pthread_join(other, NULL);
	PMU_TEST_STEP(read_when_gone(thread, &count));
	PMU_TEST_WITHIN(count.count, 1000, 1100);
	PMU_TEST_READ(process, &count, RTE_PMU_COUNTER_RUNNING);
	PMU_TEST_WITHIN(count.count, 1800, 2050);
	rte_pmu_counter_close(thread);
	rte_pmu_counter_close(process);
	return TEST_SUCCESS;
}

static int
count_child(const char *event, void (*work)(void), uint64_t low, uint64_t high)
{
	struct rte_pmu_count as_zombie, reaped;
	struct rte_pmu_counter *counter;
	pid_t pid = fork();

	if (pid == 0) {
		raise(SIGSTOP);
		work();
		_exit(0);
	}
	waitpid(pid, NULL, WUNTRACED);
	PMU_TEST_START(&counter, event, .target = RTE_PMU_TARGET_PROCESS, .id = pid);
	PMU_TEST_READ(counter, &reaped, RTE_PMU_COUNTER_RUNNING);
	kill(pid, SIGCONT);
	waitid(P_PID, pid, &(siginfo_t){ 0 }, WEXITED | WNOWAIT);
	PMU_TEST_READ(counter, &as_zombie, RTE_PMU_COUNTER_TARGET_GONE);
	waitpid(pid, NULL, 0);
	PMU_TEST_READ(counter, &reaped, RTE_PMU_COUNTER_TARGET_GONE);
	rte_pmu_counter_close(counter);
	printf("%s: %" PRIu64 "\n", event, reaped.count);
	PMU_TEST_WITHIN(reaped.count, low, high);
	PMU_TEST_WITHIN(as_zombie.count, reaped.count, reaped.count);
	PMU_TEST_REFUSED(-ESRCH, "there is no process", event, .target = RTE_PMU_TARGET_PROCESS,
			 .id = pid);
	PMU_TEST_REFUSED(-ESRCH, "there is no process", event, .target = RTE_PMU_TARGET_THREAD,
			 .id = pid);
	return TEST_SUCCESS;
}

static void
touch_1000(void)
{
	pmu_test_touch(1000);
}

static void
spin(void)
{
	pmu_test_spin(INSTRUCTIONS);
}

static int
a_childs_page_faults_can_be_read_after_it_exits(void)
{
	return count_child("page-faults", touch_1000, 1000, 1100);
}

static int
a_childs_instructions_are_counted_within_one_percent(void)
{
	PMU_TEST_NEEDS_PMU();
	PMU_TEST_SKIP_UNLESS(!pmu_test_in_guest() || pmu_test_guest_is("arm64"),
			     "this emulated PMU counts the kernel too");
	return count_child("instructions", spin, INSTRUCTIONS, INSTRUCTIONS / 100 * 101);
}

static int
count_own_cpu(void *arg __rte_unused)
{
	struct rte_pmu_counter *counter;
	struct rte_pmu_count count;
	int cpu = sched_getcpu();
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	TEST_ASSERT_SUCCESS(sched_setaffinity(0, sizeof(cpus), &cpus), "%s", strerror(errno));
	PMU_TEST_START(&counter, "page-faults", .target = RTE_PMU_TARGET_CPU, .id = cpu);
	pmu_test_touch(200);
	PMU_TEST_STEP(pmu_test_on_thread(touch_300, NULL));
	PMU_TEST_READ(counter, &count, RTE_PMU_COUNTER_RUNNING);
	rte_pmu_counter_close(counter);
	/* Only a guest has nothing else to run. */
	PMU_TEST_WITHIN(count.count, 500, pmu_test_in_guest() ? 550 : UINT64_MAX);
	return TEST_SUCCESS;
}

static int
a_cpu_counter_counts_whatever_runs_there(void)
{
	PMU_TEST_SKIP_UNLESS(geteuid() == 0, "only root is sure to be allowed a whole CPU");
	return pmu_test_on_thread(count_own_cpu, NULL);
}

static int
be_refused_as_user(void)
{
	PMU_TEST_REFUSED(-EACCES, "perf_event_paranoid=0", "page-faults",
			 .target = RTE_PMU_TARGET_CPU);
	PMU_TEST_REFUSED(-EACCES, "may not watch process", "page-faults",
			 .target = RTE_PMU_TARGET_PROCESS, .id = getppid());
	return TEST_SUCCESS;
}

static int
a_user_is_told_how_to_get_a_cpu_or_anothers_process(void)
{
	PMU_TEST_SKIP_UNLESS(geteuid() == 0 && pmu_test_sysctl("perf_event_paranoid") == 2,
			     "it needs root, and kernel.perf_event_paranoid at 2");
	return pmu_test_as_user(be_refused_as_user);
}

static int
too_many_counters_give_estimates_and_leave_the_group_exact(void)
{
	const uint64_t total = (pmu_test_in_guest() ? 2 : 40) * INSTRUCTIONS;
	struct rte_pmu_counter *counters[64];
	uint64_t before = 0, after = 0;
	int wanted;

	PMU_TEST_NEEDS_PMU();
	PMU_TEST_SKIP_UNLESS(!pmu_test_in_guest() || pmu_test_guest_is("arm64"),
			     "this emulated PMU counts an event on few of its counters");
	wanted = RTE_MIN(rte_pmu_counter_count_avail() + 3, (int)RTE_DIM(counters));
	PMU_TEST_OK(rte_pmu_add_event("instructions"));
	PMU_TEST_OK(rte_pmu_lcore_enable());
	for (int i = 0; i < wanted; i++)
		PMU_TEST_START(&counters[i], "instructions", .target = RTE_PMU_TARGET_SELF);
	/* The first read binds symbols, and copies the page. */
	PMU_TEST_OK(rte_pmu_try_read(0, &before));
	PMU_TEST_OK(rte_pmu_try_read(0, &before));
	pmu_test_spin(total);
	PMU_TEST_OK(rte_pmu_try_read(0, &after));
	/* Real hardware counts an instruction or so for each interrupt. */
	PMU_TEST_WITHIN(after - before, total, total + (pmu_test_in_guest() ? 500 : 100000));
	for (int i = 0; i < wanted; i++) {
		struct rte_pmu_count count;

		PMU_TEST_READ(counters[i], &count, RTE_PMU_COUNTER_MULTIPLEXED);
		TEST_ASSERT(count.is_estimate && count.count < count.value, "%g", count.value);
		PMU_TEST_WITHIN(count.value, total / 10 * 9, total / 10 * 11);
	}
	for (int i = 0; i < wanted; i++)
		rte_pmu_counter_close(counters[i]);
	return TEST_SUCCESS;
}

static struct rte_pmu_counter *parents;

static int
use_parents_counter(void)
{
	PMU_TEST_FAILS(rte_pmu_counter_disable(parents), -EINVAL, "parent");
	rte_pmu_counter_close(parents);
	return TEST_SUCCESS;
}

static int
a_forked_child_does_not_disturb_a_counter(void)
{
	struct rte_pmu_count before, after;

	PMU_TEST_START(&parents, "page-faults", .notify = RTE_PMU_NOTIFY_FD, .period = 10);
	PMU_TEST_STEP(pmu_test_in_child(use_parents_counter));
	PMU_TEST_READ(parents, &before, RTE_PMU_COUNTER_RUNNING);
	pmu_test_touch(100);
	PMU_TEST_READ(parents, &after, RTE_PMU_COUNTER_RUNNING);
	PMU_TEST_WITHIN(after.count - before.count, 100, 110);
	rte_pmu_counter_close(parents);
	return TEST_SUCCESS;
}

static void
ignore(struct rte_pmu_counter *counter __rte_unused, uint64_t overflows __rte_unused,
       void *arg __rte_unused)
{
}

#define BY_FD .notify = RTE_PMU_NOTIFY_FD, .period = 100
#define BY_SIGNAL .notify = RTE_PMU_NOTIFY_SIGNAL, .period = 100, .callback = ignore

static int
a_refusal_names_its_cause_and_leaks_nothing(void)
{
	const char *faults = "page-faults";
	unsigned int descriptors = pmu_test_descriptors();

	PMU_TEST_REFUSED(-EINVAL, "period must be", faults, .notify = RTE_PMU_NOTIFY_FD);
	PMU_TEST_REFUSED(-EINVAL, "a way to notify", faults, .period = 100);
	PMU_TEST_REFUSED(-EINVAL, "callback", faults, .notify = RTE_PMU_NOTIFY_SIGNAL, .period = 1);
	PMU_TEST_REFUSED(-EINVAL, "signal 0", faults, BY_SIGNAL);
	PMU_TEST_REFUSED(-EINVAL, "cannot be used", faults, BY_SIGNAL, .signal = SIGKILL);
	PMU_TEST_REFUSED(-EINVAL, "cannot be used", faults, BY_SIGNAL, .signal = SIGSEGV);
	PMU_TEST_REFUSED(-EINVAL, "not for a process", faults, BY_FD,
			 .target = RTE_PMU_TARGET_PROCESS, .id = getpid());
	PMU_TEST_REFUSED(-EINVAL, "not known", faults, .reserved = { 1 });
	PMU_TEST_REFUSED(-EINVAL, "not for a socket", faults, .target = RTE_PMU_TARGET_SOCKET);
	PMU_TEST_REFUSED(-ESRCH, "no process", faults, .target = RTE_PMU_TARGET_PROCESS);
	PMU_TEST_REFUSED(-ENODEV, "no CPU 99999", faults, .target = RTE_PMU_TARGET_CPU,
			 .id = 99999);
	PMU_TEST_REFUSED(-ENODEV, "page-faults", "page-fault", .period = 0);
	PMU_TEST_REFUSED(-ENOTSUP, "cannot interrupt", "tsc", BY_FD);
	PMU_TEST_REFUSED(-EINVAL, "task-clock", "tsc", .target = RTE_PMU_TARGET_THREAD, .id = 1);
	if (!PMU_TEST_HAS_EBB) {
		PMU_TEST_REFUSED(-ENOTSUP, "POWER", "cycles", .notify = RTE_PMU_NOTIFY_EBB,
				 .period = 100000, .callback = ignore);
		PMU_TEST_REFUSED(-ENOTSUP, "POWER", "r400fa", .notify = RTE_PMU_NOTIFY_EBB,
				 .period = 100000, .callback = ignore);
	}
	PMU_TEST_WITHIN(pmu_test_descriptors(), descriptors, descriptors);
	return TEST_SUCCESS;
}

static int
a_call_that_does_not_suit_the_counter_is_refused(void)
{
	struct rte_pmu_counter *plain, *armed;

	PMU_TEST_START(&plain, "page-faults", .period = 0);
	PMU_TEST_START(&armed, "page-faults", BY_FD);
	PMU_TEST_FAILS(rte_pmu_counter_refresh(plain, 1), -EINVAL, "no period");
	PMU_TEST_FAILS(rte_pmu_counter_set_period(plain, 1), -EINVAL, "no period");
	PMU_TEST_FAILS(rte_pmu_counter_ack(plain), -EINVAL, "RTE_PMU_NOTIFY_FD");
	PMU_TEST_FAILS(rte_pmu_counter_refresh(armed, 0), -EINVAL, "at least one");
	PMU_TEST_FAILS(rte_pmu_counter_set_period(armed, 0), -EINVAL, "period must be");
	PMU_TEST_FAILS(rte_pmu_counter_reset(NULL), -EINVAL, "no counter");
	rte_pmu_counter_close(plain);
	rte_pmu_counter_close(armed);
	return TEST_SUCCESS;
}

static int
a_pmu_that_cannot_interrupt_says_so(void)
{
	PMU_TEST_SKIP_UNLESS(geteuid() == 0 &&
				     access("/sys/bus/event_source/devices/msr", F_OK) == 0,
			     "it needs root and x86's msr PMU");
	PMU_TEST_REFUSED(-ENOTSUP, "msr cannot interrupt", "msr/tsc/", BY_FD);
	return TEST_SUCCESS;
}

static struct unit_test_suite suite = {
	.suite_name = "counters",
	.setup = pmu_test_needs_perf,
	.unit_test_cases = {
		TEST_CASE(a_counter_counts_only_while_enabled),
		TEST_CASE(tsc_counts_elapsed_time_while_enabled),
		TEST_CASE(a_thread_is_counted_alone_and_a_process_with_old_and_new_threads),
		TEST_CASE(a_childs_page_faults_can_be_read_after_it_exits),
		TEST_CASE(a_childs_instructions_are_counted_within_one_percent),
		TEST_CASE(a_cpu_counter_counts_whatever_runs_there),
		TEST_CASE(a_user_is_told_how_to_get_a_cpu_or_anothers_process),
		PMU_TEST_CASE(too_many_counters_give_estimates_and_leave_the_group_exact),
		TEST_CASE(a_forked_child_does_not_disturb_a_counter),
		TEST_CASE(a_refusal_names_its_cause_and_leaks_nothing),
		TEST_CASE(a_call_that_does_not_suit_the_counter_is_refused),
		TEST_CASE(a_pmu_that_cannot_interrupt_says_so),
		TEST_CASES_END(),
	},
};

static int
run(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(pmu_counter_autotest, run)
