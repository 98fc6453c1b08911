/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * POWER's event-based branches. Their sequences are in test_pmu_overflow.c. They come from cycles,
 * since QEMU 7.2 begins a branch on an overflow of instructions and then runs on past it.
 */

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "test_pmu_counter.h"

#define PERIOD UINT64_C(1000000)
#define BY_EBB .notify = RTE_PMU_NOTIFY_EBB, .period = PERIOD, .callback = on_branch

struct registers {
	uint64_t gpr[32], cr, xer, lr, fpscr, vscr[2], red_zone[36], vsr[128];
} __rte_aligned(16);

/* Keep the caller's registers in sets[0], load sets[1], count CTR down, and store sets[2]. */
void registers_hold(struct registers sets[3], uint64_t instructions);

/* Change all that a function may. */
void registers_spoil(void);

static volatile uint64_t branches;

static void
on_branch(struct rte_pmu_counter *counter __rte_unused, uint64_t overflows __rte_unused,
	  void *arg __rte_unused)
{
	branches++;
	errno = EDOM;
	registers_spoil();
}

static int
set_up(void)
{
	PMU_TEST_NEEDS_EBB();
	PMU_TEST_SKIP_UNLESS(pmu_test_in_guest(),
			     "it takes each instruction for a cycle, as QEMU does");
	branches = 0;
	return TEST_SUCCESS;
}

static int
a_branch_leaves_every_register_and_the_red_zone_intact(void)
{
	static struct registers sets[3];
	uint64_t *in = (uint64_t *)&sets[1], *out = (uint64_t *)&sets[2];
	struct rte_pmu_counter *counter;

	for (size_t i = 0; i < sizeof(sets[0]) / 8; i++)
		in[i] = (i + 1) * UINT64_C(0x9e3779b97f4a7c15);
	sets[1].gpr[1] = sets[1].gpr[3] = sets[1].gpr[13] = sets[1].vscr[1] = 0;
	sets[1].cr = 0x9abcdef5;
	sets[1].xer = 0xe0000055;
	sets[1].fpscr = 0x82000001;
	sets[1].vscr[0] = 0x10001;
	PMU_TEST_START(&counter, "cycles", BY_EBB);
	errno = 0;
	registers_hold(sets, 20 * PERIOD + PERIOD / 10);
	TEST_ASSERT_EQUAL(errno, 0, "it is %d", errno);
	rte_pmu_counter_close(counter);
	/* The loop would have ended at the first if CTR had changed. */
	PMU_TEST_WITHIN(branches, 20, 20);
	for (size_t i = 0; i < sizeof(sets[0]) / 8; i++)
		TEST_ASSERT_EQUAL(in[i], out[i], "word %zu is %#" PRIx64, i, out[i]);
	return TEST_SUCCESS;
}

static int
branch_with_no_system_calls(void)
{
	struct sock_filter only_exit[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
	};
	const struct sock_fprog filter = { RTE_DIM(only_exit), only_exit };
	struct rte_pmu_counter *counter;

	PMU_TEST_START(&counter, "cycles", BY_EBB);
	TEST_ASSERT(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
			    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0,
		    "%s", strerror(errno));
	pmu_test_spin(10 * PERIOD);
	_exit(branches < 10);
}

static int
a_branch_makes_no_system_call(void)
{
	return pmu_test_in_child(branch_with_no_system_calls);
}

static int
branches_carry_on_across_context_switches(void)
{
	struct rte_pmu_counter *counter;
	struct rte_pmu_count count;

	PMU_TEST_START(&counter, "cycles", BY_EBB);
	for (unsigned int i = 0; i < 30; i++) {
		pmu_test_spin(PERIOD / 3);
		usleep(100);
	}
	PMU_TEST_OK(rte_pmu_counter_disable(counter));
	PMU_TEST_READ(counter, &count, RTE_PMU_COUNTER_DISABLED);
	rte_pmu_counter_close(counter);
	PMU_TEST_WITHIN(count.count, 10 * PERIOD - 30, 12 * PERIOD);
	PMU_TEST_WITHIN(branches, count.count / PERIOD, count.count / PERIOD);
	return TEST_SUCCESS;
}

/* It stops for the parent to look: at the start, with no EBB, with it, and with none again. */
static int
take_the_pmu(void)
{
	struct rte_pmu_counter *counter;

	raise(SIGSTOP);
	pmu_test_spin(PERIOD);
	raise(SIGSTOP);
	PMU_TEST_START(&counter, "r1001e", BY_EBB);
	pmu_test_spin(100 * PERIOD);
	raise(SIGSTOP);
	rte_pmu_counter_close(counter);
	pmu_test_spin(20 * PERIOD);
	raise(SIGSTOP);
	PMU_TEST_WITHIN(branches, 100, 101);
	return TEST_SUCCESS;
}

static int
run_on(pid_t pid)
{
	int status = -1;

	kill(pid, SIGCONT);
	waitpid(pid, &status, WUNTRACED);
	return status;
}

static int
a_childs_branches_push_off_its_parents_counter_which_still_reads(void)
{
	struct rte_pmu_count before, during, after;
	struct rte_pmu_counter *counter;
	pid_t pid = fork();
	int status;

	if (pid == 0)
		_exit(take_the_pmu());
	waitpid(pid, NULL, WUNTRACED);
	PMU_TEST_START(&counter, "r400fa", .target = RTE_PMU_TARGET_PROCESS, .id = pid);
	run_on(pid);
	PMU_TEST_READ(counter, &before, RTE_PMU_COUNTER_RUNNING);
	status = run_on(pid);
	TEST_ASSERT(WIFSTOPPED(status), "the child has ended, with status %#x", status);
	PMU_TEST_READ(counter, &during, RTE_PMU_COUNTER_PUSHED_OFF);
	run_on(pid);
	PMU_TEST_READ(counter, &after, RTE_PMU_COUNTER_MULTIPLEXED);
	TEST_ASSERT_SUCCESS(run_on(pid), "the child failed");
	rte_pmu_counter_close(counter);
	PMU_TEST_WITHIN(before.count, PERIOD, 2 * PERIOD);
	PMU_TEST_WITHIN(during.count, before.count, before.count + 3 * PERIOD);
	TEST_ASSERT(during.is_estimate, "%g is not labelled", during.value);
	PMU_TEST_WITHIN(after.count - during.count, 10 * PERIOD, 22 * PERIOD);
	return TEST_SUCCESS;
}

static int
use_from_another_thread(void *counter)
{
	PMU_TEST_FAILS(rte_pmu_counter_reset(counter), -EINVAL, "its own thread");
	rte_pmu_counter_close(counter);
	return TEST_SUCCESS;
}

static int
what_ebb_cannot_do_is_refused(void)
{
	struct rte_pmu_counter *counter;

	PMU_TEST_REFUSED(-EINVAL, "names its PMC", "r1e", BY_EBB);
	PMU_TEST_REFUSED(-EINVAL, "names its PMC", "page-faults", BY_EBB);
	PMU_TEST_REFUSED(-EINVAL, "calling thread", "cycles", BY_EBB, .target = RTE_PMU_TARGET_CPU);
	PMU_TEST_START(&counter, "cycles", BY_EBB);
	PMU_TEST_REFUSED(-EBUSY, "only one", "instructions", BY_EBB);
	PMU_TEST_FAILS(rte_pmu_counter_set_period(counter, UINT64_C(1) << 31), -EINVAL, "2^31");
	PMU_TEST_STEP(pmu_test_on_thread(use_from_another_thread, counter));
	rte_pmu_counter_close(counter);
	PMU_TEST_OK(rte_pmu_add_event("instructions"));
	PMU_TEST_OK(rte_pmu_lcore_enable());
	PMU_TEST_OK(
		rte_pmu_counter_open("cycles", &(struct rte_pmu_counter_conf){ BY_EBB }, &counter));
	PMU_TEST_FAILS(rte_pmu_counter_enable(counter), -EBUSY, "the whole PMU");
	rte_pmu_counter_close(counter);
	return TEST_SUCCESS;
}

static int
closing_as_it_branches_never_calls_back(void)
{
	for (unsigned int i = 0; i < 200; i++) {
		struct rte_pmu_counter *counter;
		uint64_t at_close;

		PMU_TEST_START(&counter, "cycles", .notify = RTE_PMU_NOTIFY_EBB, .period = 10000,
			       .callback = on_branch);
		pmu_test_spin(10000 + 50 * i);
		rte_pmu_counter_close(counter);
		at_close = branches;
		pmu_test_spin(30000);
		PMU_TEST_WITHIN(branches, RTE_MAX(at_close, i + 1), at_close);
	}
	return TEST_SUCCESS;
}

static struct unit_test_suite suite = {
	.suite_name = "event-based branches",
	.setup = set_up,
	.unit_test_cases = {
		TEST_CASE_ST(set_up, NULL, a_branch_leaves_every_register_and_the_red_zone_intact),
		TEST_CASE_ST(set_up, NULL, a_branch_makes_no_system_call),
		TEST_CASE_ST(set_up, NULL, branches_carry_on_across_context_switches),
		TEST_CASE_ST(set_up, NULL, a_childs_branches_push_off_its_parents_counter_which_still_reads),
		TEST_CASE_ST(set_up, NULL, closing_as_it_branches_never_calls_back),
		PMU_TEST_CASE(what_ebb_cannot_do_is_refused),
		TEST_CASES_END(),
	},
};

static int
run(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(pmu_ebb_autotest, run)
