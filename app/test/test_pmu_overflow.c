/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Overflow: the sequences, each way to notify, and closing. */

#include <fcntl.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <rte_epoll.h>

#include "test_pmu_counter.h"

static volatile uint64_t told, calls;
static volatile pid_t told_on;

static void
on_overflow(struct rte_pmu_counter *counter __rte_unused, uint64_t overflows,
	    void *arg __rte_unused)
{
	told += overflows;
	calls++;
	told_on = gettid();
}

static int
open_faults(struct rte_pmu_counter_conf conf, struct rte_pmu_counter **counter)
{
	conf.notify = conf.signal != 0 ? RTE_PMU_NOTIFY_SIGNAL : RTE_PMU_NOTIFY_FD;
	conf.callback = conf.callback != NULL ? conf.callback : on_overflow;
	conf.period = conf.period != 0 ? conf.period : 100;
	PMU_TEST_OK(rte_pmu_counter_open("page-faults", &conf, counter));
	told = calls = 0;
	PMU_TEST_OK(rte_pmu_counter_enable(*counter));
	return TEST_SUCCESS;
}

#define OPEN_FAULTS(counter, ...) \
	PMU_TEST_STEP(open_faults((struct rte_pmu_counter_conf){ __VA_ARGS__ }, counter))

/*
 * The period starts as 100 units. Wn works for n, and Pn makes that the period. E enables, D
 * disables, Z resets, and Fn refreshes for n overflows. Rn reads a count of n, and Sn also finds
 * the counter stopped. =n finds n notifications so far. A leading ! is for exact events only.
 */
static const char *const sequences[] = {
	"! E W1000 =10 R1000",
	"! E W90 =0 W10 =1 W90 =1 W10 =2",
	"! E W50 Z W90 =0 W10 =1 R100",
	"E W1050 =10 R1050",
	"W250 =0 S0",
	/* Read while armed. */
	"E W50 R50 W20 R70 =0 W60 =1 R130 W100 =2",
	/* Reset. */
	"E W50 Z R0 W70 =0 W40 =1 R110",
	"E W150 D Z W100 S0 E W70 =1 W40 =2",
	/* Refresh. */
	"F3 W1000 =3 S300",
	"F1 W150 =1 S100 F2 W500 =3 S300 E W250 =5 R550",
	"F5 W150 F1 W500 =2 S200",
	"F1 W50 E W300 =3 R350",
	/* Each order of read, reset and refresh. */
	"E W150 R150 W20 Z W40 F3 W400 =4 S300",
	"E W150 R150 W20 F3 W40 Z W400 =4 S200",
	"E W150 Z W20 R20 W40 F3 W400 =4 S300",
	"E W150 Z W20 F3 W40 R60 W400 =4 S300",
	"E W150 F3 W20 R170 W40 Z W400 =4 S200",
	"E W150 F3 W20 Z W40 R40 W400 =4 S300",
	/* A pause keeps the part of a period that was used, and a new period does not. */
	"E W60 D W300 =0 S60 E W50 =1",
	"E W170 P200 W170 =1 W40 =2 P50 W110 =4 R490",
};

struct source {
	const char *event;
	enum rte_pmu_notify notify;
	uint64_t unit; /* 1 for page faults, which are exact. */
};

/* Calls and handlers take cycles too: up to so many units in a sequence. */
#define SLACK 25

static void
work(const struct source *source, struct rte_pmu_counter *counter, uint64_t units)
{
	struct pollfd ready = { .events = POLLIN };

	if (source->unit > 1) {
		pmu_test_spin(units * source->unit);
	} else if (source->notify == RTE_PMU_NOTIFY_SIGNAL) {
		pmu_test_touch(units);
	} else {
		ready.fd = rte_pmu_counter_get_fd(counter);
		for (uint64_t done = 0; done < units; done += 10) {
			pmu_test_touch(10);
			if (poll(&ready, 1, 0) == 1)
				on_overflow(counter, rte_pmu_counter_ack(counter), NULL);
		}
	}
}

static int
step(const struct source *source, struct rte_pmu_counter *counter, char what, uint64_t n)
{
	uint64_t slack = source->unit > 1 ? SLACK : 0;
	struct rte_pmu_count count;

	switch (what) {
	case 'W':
		work(source, counter, n);
		return 0;
	case 'E':
		return rte_pmu_counter_enable(counter);
	case 'D':
		return rte_pmu_counter_disable(counter);
	case 'Z':
		return rte_pmu_counter_reset(counter);
	case 'F':
		return rte_pmu_counter_refresh(counter, n);
	case 'P':
		return rte_pmu_counter_set_period(counter, n * source->unit);
	case '=':
		PMU_TEST_WITHIN(told, n, n);
		PMU_TEST_WITHIN(calls, n, n);
		return 0;
	default:
		PMU_TEST_READ(counter, &count,
			      what == 'S' ? RTE_PMU_COUNTER_DISABLED : RTE_PMU_COUNTER_RUNNING);
		PMU_TEST_WITHIN(count.count / source->unit, n, n + slack);
		return 0;
	}
}

static int
run_sequence(const struct source *source, const char *steps, bool rehearsal)
{
	const struct rte_pmu_counter_conf conf = { .notify = source->notify,
						   .signal = SIGRTMIN,
						   .period = 100 * source->unit,
						   .callback = on_overflow };
	struct rte_pmu_counter *counter;
	const char *at = steps;
	int ret = 0;

	PMU_TEST_OK(rte_pmu_counter_open(source->event, &conf, &counter));
	told = calls = 0;
	for (char *end; ret == 0 && *at != '\0'; at = end + (*end == ' ')) {
		uint64_t n = strtoul(at + 1, &end, 10);

		if (rehearsal && *at == 'R')
			rte_pmu_counter_read(counter, &(struct rte_pmu_count){ 0 });
		else
			ret = step(source, counter, *at, n);
	}
	rte_pmu_counter_close(counter);
	TEST_ASSERT_SUCCESS(ret, "\"%s\" went wrong before \"%s\"", steps, at);
	return TEST_SUCCESS;
}

static int
run_sequences(struct source source)
{
	int result = TEST_SUCCESS;

	/* The code and the stack take page faults of their own the first time. */
	PMU_TEST_STEP(run_sequence(&source, "E W150 R Z P50 F1 W100 D", true));
	for (size_t i = 0; i < RTE_DIM(sequences); i++) {
		bool exact = sequences[i][0] == '!';

		if (!exact || source.unit == 1)
			result |= run_sequence(&source, sequences[i] + (exact ? 2 : 0), false);
	}
	return result;
}

static int
sequences_of_page_faults_are_exact_by_signal(void)
{
	return run_sequences((struct source){ "page-faults", RTE_PMU_NOTIFY_SIGNAL, 1 });
}

static int
sequences_of_page_faults_are_exact_by_descriptor(void)
{
	return run_sequences((struct source){ "page-faults", RTE_PMU_NOTIFY_FD, 1 });
}

/* In a guest, each instruction is a cycle. */
static struct source
hardware(enum rte_pmu_notify notify)
{
	return (struct source){ pmu_test_in_guest() ? "cycles" : "instructions", notify, 10000 };
}

static int
sequences_hold_on_a_hardware_counter(void)
{
	PMU_TEST_NEEDS_INTERRUPTS();
	return run_sequences(hardware(RTE_PMU_NOTIFY_SIGNAL));
}

static int
sequences_hold_by_event_based_branch(void)
{
	PMU_TEST_NEEDS_EBB();
	return run_sequences(hardware(RTE_PMU_NOTIFY_EBB));
}

static int
open_clock(struct rte_pmu_counter **counter)
{
	const struct rte_pmu_counter_conf conf = { .notify = RTE_PMU_NOTIFY_SIGNAL,
						   .signal = SIGPROF,
						   .period = 1000000,
						   .callback = on_overflow };

	PMU_TEST_OK(rte_pmu_counter_open("task-clock:u", &conf, counter));
	told = 0;
	PMU_TEST_OK(rte_pmu_counter_refresh(*counter, 3));
	return TEST_SUCCESS;
}

/* The kernel drops a tick that lands in the kernel, so a read often meets the end first. */
static int
a_refresh_that_a_read_ends_is_still_told_of(void)
{
	for (unsigned int round = 0; round < 10; round++) {
		struct rte_pmu_counter *counter;
		struct rte_pmu_count count;

		PMU_TEST_STEP(open_clock(&counter));
		do
			PMU_TEST_OK(rte_pmu_counter_read(counter, &count));
		while (count.state == RTE_PMU_COUNTER_RUNNING && count.count < 1000000000);
		rte_pmu_counter_close(counter);
		PMU_TEST_WITHIN(told, 3, 3);
	}
	return TEST_SUCCESS;
}

static int
late_notices_carry_every_overflow(void)
{
	struct rte_pmu_counter *first, *second;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGPROF);
	OPEN_FAULTS(&first, .signal = SIGPROF);
	OPEN_FAULTS(&second, .signal = SIGPROF, .period = 200);
	pthread_sigmask(SIG_BLOCK, &set, NULL);
	pmu_test_touch(620);
	pthread_sigmask(SIG_UNBLOCK, &set, NULL);
	rte_pmu_counter_close(first);
	rte_pmu_counter_close(second);
	PMU_TEST_WITHIN(told, 6 + 3, 6 + 3);
	PMU_TEST_WITHIN(calls, 2, 2);
	return TEST_SUCCESS;
}

static void
double_the_period(struct rte_pmu_counter *counter, uint64_t overflows, void *period)
{
	told += overflows;
	rte_pmu_counter_set_period(counter, *(uint64_t *)period *= 2);
}

static int
a_callback_may_change_its_counter(void)
{
	struct rte_pmu_counter *counter;
	uint64_t period = 100;

	OPEN_FAULTS(&counter, .signal = SIGRTMIN, .callback = double_the_period, .arg = &period);
	pmu_test_touch(100 + 200 + 400 + 700);
	rte_pmu_counter_close(counter);
	PMU_TEST_WITHIN(told, 3, 3);
	return TEST_SUCCESS;
}

/* More overflows than the kernel's ring has room for, unless each is taken out. */
static int
the_descriptor_wakes_rte_epoll_each_time(void)
{
	struct rte_epoll_event watch = { .epdata.event = EPOLLIN }, got;
	unsigned int rounds = getpagesize() / 8 + 10;
	int epoll = epoll_create1(EPOLL_CLOEXEC);
	struct rte_pmu_counter *counter;

	OPEN_FAULTS(&counter, .period = 1);
	PMU_TEST_OK(rte_epoll_ctl(epoll, EPOLL_CTL_ADD, rte_pmu_counter_get_fd(counter), &watch));
	for (unsigned int i = 0; i < rounds; i++) {
		pmu_test_touch(1);
		TEST_ASSERT_EQUAL(rte_epoll_wait(epoll, &got, 1, 0), 1, "round %u", i);
		TEST_ASSERT(rte_pmu_counter_ack(counter) >= 1, "round %u", i);
	}
	PMU_TEST_OK(rte_pmu_counter_set_period(counter, 1000));
	rte_epoll_wait(epoll, &got, 1, 0);
	pmu_test_touch(10);
	TEST_ASSERT_EQUAL(rte_epoll_wait(epoll, &got, 1, 0), 0, "woken with no overflow");
	rte_pmu_counter_close(counter);
	close(epoll);
	return TEST_SUCCESS;
}

static volatile unsigned int own_signals;

static void
own_handler(int signal __rte_unused, siginfo_t *info __rte_unused, void *context __rte_unused)
{
	own_signals++;
}

static bool
signals_me(int fd, int signal)
{
	return fcntl(fd, F_SETOWN_EX, &(struct f_owner_ex){ F_OWNER_TID, gettid() }) == 0 &&
	       fcntl(fd, F_SETSIG, signal) == 0 && fcntl(fd, F_SETFL, O_ASYNC) == 0;
}

static int
share_signals(void)
{
	const struct sigaction own = { .sa_sigaction = own_handler, .sa_flags = SA_SIGINFO };
	const int signals[] = { SIGUSR1, SIGIO, SIGCHLD, SIGRTMIN + 1 };
	struct perf_event_attr attr = { .size = sizeof(attr),
					.type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_PAGE_FAULTS,
					.sample_period = 100,
					.exclude_kernel = 1 };

	for (size_t i = 0; i < RTE_DIM(signals); i++) {
		struct rte_pmu_counter *counter;
		int ends[2], fd;

		own_signals = 0;
		sigaction(signals[i], &own, NULL);
		OPEN_FAULTS(&counter, .signal = signals[i]);
		pmu_test_touch(210);
		TEST_ASSERT(told == 2 && own_signals == 0, "signal %d", signals[i]);
		raise(signals[i]);
		TEST_ASSERT(pipe(ends) == 0 && signals_me(ends[0], signals[i]) &&
				    write(ends[1], "", 1) == 1,
			    "%s", strerror(errno));
		TEST_ASSERT(told == 2 && own_signals == 2, "signal %d", signals[i]);
		rte_pmu_counter_close(counter);

		/* As from another library that counts. */
		fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
		TEST_ASSERT(signals_me(fd, signals[i]), "%s", strerror(errno));
		pmu_test_touch(110);
		close(fd);
		TEST_ASSERT_EQUAL(own_signals, 3, "signal %d", signals[i]);
	}
	return TEST_SUCCESS;
}

static int
the_applications_handler_gets_its_own_signals_and_no_others(void)
{
	return pmu_test_in_child(share_signals);
}

static int
a_signal_with_no_handler_still_ends_the_process(void)
{
	struct rte_pmu_counter *counter;
	pid_t pid = fork();
	int status;

	if (pid == 0) {
		if (open_faults((struct rte_pmu_counter_conf){ .signal = SIGUSR2 }, &counter) == 0)
			raise(SIGUSR2);
		_exit(0);
	}
	waitpid(pid, &status, 0);
	TEST_ASSERT(WIFSIGNALED(status) && WTERMSIG(status) == SIGUSR2, "status %#x", status);
	return TEST_SUCCESS;
}

#define CLOSES 10000

static volatile bool closed[CLOSES], called_late, stop_faulting;
static volatile pid_t faulting;

static void
note_if_closed(struct rte_pmu_counter *counter, uint64_t overflows, void *is_closed)
{
	rte_pmu_counter_read(counter, &(struct rte_pmu_count){ 0 });
	on_overflow(counter, overflows, NULL);
	if (*(volatile bool *)is_closed)
		called_late = true;
}

static void *
keep_faulting(void *arg)
{
	cpu_set_t any;

	/* Not on the closing thread's CPU alone, where the two would seldom meet. */
	memset(&any, 0xff, sizeof(any));
	sched_setaffinity(0, sizeof(any), &any);
	for (faulting = gettid(); !stop_faulting;)
		pmu_test_touch(1);
	return arg;
}

static int
close_many(pid_t tid)
{
	unsigned int rounds = pmu_test_in_guest() ? CLOSES / 50 : CLOSES;
	unsigned int descriptors = pmu_test_descriptors();
	/* The kernel patches itself when the first such event opens, and the last closes. */
	int other = pmu_test_open(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGRTMIN);
	for (unsigned int i = 0; i < rounds; i++) {
		struct rte_pmu_counter *counter;

		closed[i] = false;
		OPEN_FAULTS(&counter, .target = RTE_PMU_TARGET_THREAD, .id = tid, .period = 1,
			    .signal = SIGRTMIN, .callback = note_if_closed,
			    .arg = (void *)(uintptr_t)&closed[i]);
		pthread_sigmask(SIG_BLOCK, &set, NULL);
		pmu_test_touch(1);
		while (tid != gettid() && i % 50 == 0 && calls == 0)
			usleep(10);
		rte_pmu_counter_close(counter);
		closed[i] = true;
		pthread_sigmask(SIG_UNBLOCK, &set, NULL);
	}
	close(other);
	TEST_ASSERT(!called_late, "a callback ran after its counter had closed");
	PMU_TEST_WITHIN(pmu_test_descriptors(), descriptors, descriptors);
	return TEST_SUCCESS;
}

static int
closing_with_a_signal_on_its_way_never_calls_back(void)
{
	return close_many(gettid());
}

static int
closing_as_another_thread_overflows_never_calls_back(void)
{
	pthread_t thread;
	int result;

	faulting = stop_faulting = 0;
	TEST_ASSERT_SUCCESS(pthread_create(&thread, NULL, keep_faulting, NULL), "no thread");
	while (faulting == 0)
		usleep(100);
	result = close_many(faulting);
	stop_faulting = true;
	pthread_join(thread, NULL);
	TEST_ASSERT_EQUAL(told_on, faulting, "the callback ran on another thread");
	return result;
}

static struct unit_test_suite suite = {
	.suite_name = "overflow",
	.setup = pmu_test_needs_perf,
	.unit_test_cases = {
		TEST_CASE(sequences_of_page_faults_are_exact_by_signal),
		TEST_CASE(sequences_of_page_faults_are_exact_by_descriptor),
		TEST_CASE(sequences_hold_on_a_hardware_counter),
		TEST_CASE(sequences_hold_by_event_based_branch),
		TEST_CASE(a_refresh_that_a_read_ends_is_still_told_of),
		TEST_CASE(late_notices_carry_every_overflow),
		TEST_CASE(a_callback_may_change_its_counter),
		TEST_CASE(the_descriptor_wakes_rte_epoll_each_time),
		TEST_CASE(the_applications_handler_gets_its_own_signals_and_no_others),
		TEST_CASE(a_signal_with_no_handler_still_ends_the_process),
		TEST_CASE(closing_with_a_signal_on_its_way_never_calls_back),
		TEST_CASE(closing_as_another_thread_overflows_never_calls_back),
		TEST_CASES_END(),
	},
};

static int
run(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(pmu_overflow_autotest, run)
