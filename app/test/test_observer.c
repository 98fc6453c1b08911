/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * The observer's judgement of what no test can plant, such as a pause of the machine, on timelines
 * that are written here at a tick to the nanosecond. And an observer with no board, on a real
 * child.
 */

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "document.h"
#include "observe/watched.h"
#include "test.h"

#define US UINT64_C(1000)
#define MS UINT64_C(1000000)
#define START (1000 * MS)
#define TICK (4 * MS)

static struct watch *watch;
static struct watched *watched;
static struct timeline *timeline;

static int
make_thread(void)
{
	static struct perf_event_mmap_page page;

	watch = calloc(1, sizeof(*watch));
	watched = calloc(1, sizeof(*watched));
	if (watch == NULL || watched == NULL)
		return TEST_FAILED;
	watch->kit.ticks_per_ns = 1;
	watch->stall_ticks = 100 * US;
	watched->probes.ring.page = &page;
	watched->thread.tid = getpid();
	watched->cpu_of_times = CPU_SETSIZE;
	for (unsigned int i = 0; i < PROBES; i++)
		watched->probes.at[i].nb_fds = 1;
	timeline = &watched->probes.timeline;
	timeline->ticks_per_ns = 1;
	timeline->began = timeline->latest = START - MS;
	return TEST_SUCCESS;
}

static void
free_thread(void)
{
	free(watched);
	free(watch);
}

static void
spend(enum pmu_cause cause, uint64_t start, uint64_t ticks)
{
	timeline_enter(timeline, start, &(struct span){ .cause = cause });
	timeline_leave(timeline, start + ticks, cause);
}

static void
see_code(uint64_t tsc)
{
	watched->glimpses[watched->nb_glimpses++] =
		(struct glimpse){ tsc - MS, tsc, tsc + MS / 2, PMU_CAUSE_CODE };
}

static struct finding
judged(uint64_t ticks)
{
	struct finding finding = { .stall = { START, START + ticks } };
	struct tally tally = { .covers = { START, START + ticks }, .has_ended = true };

	tally_add(watch, watched, &tally, tally.covers);
	verdict_reach(watch, watched, &tally, &finding);
	return finding;
}

#define ASSERT_CAUSE(ticks, expected) \
	do { \
		unsigned int found = judged(ticks).cause.cause; \
		TEST_ASSERT_EQUAL(found, expected, "it is %s", pmu_cause_names[found]); \
	} while (0)

static int
time_with_no_record_is_unknown_and_says_what_it_was_not(void)
{
	struct finding finding = judged(40 * MS);

	TEST_ASSERT_EQUAL(finding.cause.cause, PMU_CAUSE_UNKNOWN, "a cause was guessed");
	TEST_ASSERT_EQUAL(finding.ruled_out,
			  PMU_CAUSES_SWITCHED | PMU_CAUSE_BIT(PMU_CAUSE_PAGE_FAULTS) |
				  PMU_CAUSE_BIT(PMU_CAUSE_INTERRUPTS) |
				  PMU_CAUSE_BIT(PMU_CAUSE_KERNEL),
			  "it has %#x", finding.ruled_out);
	return TEST_SUCCESS;
}

static int
missed_ticks_in_user_mode_are_the_hosts(void)
{
	timeline->tick = TICK;
	spend(PMU_CAUSE_INTERRUPTS, START - 500 * US, 5 * US);
	spend(PMU_CAUSE_INTERRUPTS, START + 40 * MS - 20 * US, 5 * US);
	ASSERT_CAUSE(40 * MS, PMU_CAUSE_HOST);
	return TEST_SUCCESS;
}

static int
code_that_runs_round_a_pause_is_not_blamed_for_it(void)
{
	see_code(START + 500 * US);
	see_code(START + 39 * MS);
	ASSERT_CAUSE(40 * MS, PMU_CAUSE_UNKNOWN);
	return TEST_SUCCESS;
}

static int
code_that_is_seen_throughout_is_blamed(void)
{
	for (uint64_t at = MS; at < 40 * MS; at += MS)
		see_code(START + at);
	ASSERT_CAUSE(40 * MS, PMU_CAUSE_CODE);
	return TEST_SUCCESS;
}

static int
code_that_is_seen_once_among_system_calls_is_not_blamed(void)
{
	watched->glimpses[watched->nb_glimpses++] =
		(struct glimpse){ START, START + 2 * MS, START + 3 * MS, PMU_CAUSE_CODE };
	ASSERT_CAUSE(5 * MS, PMU_CAUSE_CODE);
	watched->glimpses[watched->nb_glimpses++] =
		(struct glimpse){ START + 3 * MS, START + 3 * MS, START + 5 * MS,
				  SUSPECT_IN_KERNEL };
	ASSERT_CAUSE(5 * MS, PMU_CAUSE_UNKNOWN);
	return TEST_SUCCESS;
}

static int
a_sample_of_a_stalls_last_moment_counts_for_nothing(void)
{
	see_code(START + 790 * US);
	ASSERT_CAUSE(800 * US, PMU_CAUSE_UNKNOWN);
	/* Taking it lasts as long, however short a stall may be. */
	watch->stall_ticks = 10 * US;
	ASSERT_CAUSE(800 * US, PMU_CAUSE_UNKNOWN);
	ASSERT_CAUSE(900 * US, PMU_CAUSE_CODE);
	return TEST_SUCCESS;
}

static int
a_pause_inside_a_call_is_not_the_kernels(void)
{
	timeline->tick = TICK;
	spend(PMU_CAUSE_KERNEL, START, 40 * MS);
	ASSERT_CAUSE(40 * MS, PMU_CAUSE_UNKNOWN);
	return TEST_SUCCESS;
}

static int
a_long_fault_or_interrupt_counts_unless_the_watcher_was_paused_too(void)
{
	static const enum pmu_cause causes[] = { PMU_CAUSE_PAGE_FAULTS, PMU_CAUSE_INTERRUPTS };

	for (size_t i = 0; i < RTE_DIM(causes); i++) {
		timeline->nb_spans = 0;
		timeline->latest = timeline->began;
		watch->absences[0] = (struct stretch){ 0 };
		spend(causes[i], START, 40 * MS);
		ASSERT_CAUSE(40 * MS, causes[i]);
		watch->absences[0] = (struct stretch){ START + MS, START + 40 * MS };
		ASSERT_CAUSE(40 * MS, PMU_CAUSE_UNKNOWN);
	}
	return TEST_SUCCESS;
}

static int
a_fault_that_never_ends_does_not_take_the_handlers_time(void)
{
	timeline_enter(timeline, START, &(struct span){ .cause = PMU_CAUSE_PAGE_FAULTS });
	spend(PMU_CAUSE_INTERRUPTS, START + 900 * US, 5 * US);
	timeline_in_user_mode(timeline, START + MS);
	ASSERT_CAUSE(MS, PMU_CAUSE_UNKNOWN);
	return TEST_SUCCESS;
}

static int
a_fault_that_outlasts_its_stall_had_failed(void)
{
	timeline_enter(timeline, START, &(struct span){ .cause = PMU_CAUSE_PAGE_FAULTS });
	ASSERT_CAUSE(300 * US, PMU_CAUSE_UNKNOWN);
	return TEST_SUCCESS;
}

static int
an_interrupt_inside_a_call_is_not_the_calls(void)
{
	timeline_enter(timeline, START, &(struct span){ .cause = PMU_CAUSE_KERNEL });
	spend(PMU_CAUSE_INTERRUPTS, START + 50 * US, 200 * US);
	timeline_leave(timeline, START + 300 * US, PMU_CAUSE_KERNEL);
	ASSERT_CAUSE(300 * US, PMU_CAUSE_INTERRUPTS);
	return TEST_SUCCESS;
}

static int
a_sleeper_that_waits_for_its_cpu_is_preempted(void)
{
	timeline_enter(timeline, START,
		       &(struct span){ .cause = PMU_CAUSE_BLOCKED, .is_off = true });
	timeline_switch_in(timeline, START + 40 * MS);
	timeline_span(timeline, 0)->waited = 30 * MS;
	ASSERT_CAUSE(40 * MS, PMU_CAUSE_PREEMPTED);
	TEST_ASSERT_EQUAL(judged(40 * MS).stall.off_cpu, 40 * MS, "its time off the CPU");
	return TEST_SUCCESS;
}

static int
lost_records_rule_nothing_out(void)
{
	timeline_enter(timeline, START, &(struct span){ .cause = PMU_CAUSE_KERNEL });
	timeline_lose(timeline);
	timeline_switch_in(timeline, START + MS);
	ASSERT_CAUSE(MS, PMU_CAUSE_UNKNOWN);
	TEST_ASSERT_EQUAL(judged(MS).ruled_out, 0, "some were");
	return TEST_SUCCESS;
}

static int
a_wait_that_began_before_the_records_is_not_ruled_out(void)
{
	struct finding finding = {
		.stall = { START, START + 40 * MS, 39 * MS, { .cause = PMU_CAUSE_PREEMPTED } }
	};
	struct tally tally = { .covers = { START, START + 40 * MS }, .has_ended = true };

	timeline->began = timeline->latest = START + MS;
	timeline_switch_in(timeline, START + 39 * MS);
	tally_add(watch, watched, &tally, tally.covers);
	verdict_reach(watch, watched, &tally, &finding);
	quota_close(&watched->quota);
	TEST_ASSERT(finding.cause.cause == PMU_CAUSE_PREEMPTED && finding.stall.off_cpu == 39 * MS,
		    "it is %s", pmu_cause_names[finding.cause.cause]);
	return TEST_SUCCESS;
}

static int
a_cause_does_not_win_by_anothers_lost_records(void)
{
	for (uint64_t at = 0; at < 15 * MS; at += MS)
		spend(at < 9 * MS ? PMU_CAUSE_KERNEL : PMU_CAUSE_INTERRUPTS, START + at, 990 * US);
	timeline_lose(timeline);
	timeline_switch_in(timeline, START + 22 * MS);
	ASSERT_CAUSE(22 * MS, PMU_CAUSE_UNKNOWN);
	return TEST_SUCCESS;
}

static int
noise_leaves_out_what_a_stall_has_taken(void)
{
	struct share noise;

	spend(PMU_CAUSE_INTERRUPTS, START + 10 * US, 50 * US);
	spend(PMU_CAUSE_INTERRUPTS, START + 2 * MS, 7 * US);
	spend(PMU_CAUSE_INTERRUPTS, START + 3 * MS, 17 * US);
	judged(MS);
	tally_noise(watch, watched, timeline->nb_spans);
	noise = shares_of(&watched->sums.noise, PMU_CAUSE_INTERRUPTS);
	/* Each is given 3 us for the way in and out. */
	TEST_ASSERT(noise.count == 2 && noise.ticks == 30 * US && noise.longest == 20 * US,
		    "%lu, of %lu ns", noise.count, noise.ticks);
	return TEST_SUCCESS;
}

static uint64_t
noise_after_steal(uint64_t more_ns, bool is_polling)
{
	watch->cpu_times[0].stolen_ns += more_ns;
	tally_steal(watch, watched, is_polling);
	return shares_of(&watched->sums.noise, PMU_CAUSE_HOST).ticks;
}

static int
stolen_time_is_noise_unless_a_stall_may_hold_it(void)
{
	TEST_ASSERT_EQUAL(noise_after_steal(5000 * MS, true), 0, "it was before the first round");
	TEST_ASSERT_EQUAL(noise_after_steal(20 * MS, true), 20 * MS, "it is missing");
	watched->steal.lost[0] += 40 * MS;
	for (unsigned int round = 0; round < 7; round++)
		noise_after_steal(0, true);
	TEST_ASSERT_EQUAL(noise_after_steal(50 * MS, true), 30 * MS, "a stall's counts twice");
	TEST_ASSERT_EQUAL(noise_after_steal(70 * MS, false), 30 * MS, "the lcore was not polling");
	TEST_ASSERT_EQUAL(noise_after_steal(70 * MS, true), 30 * MS, "nor for all of that round");
	watched->steal.lost[0] += 9000 * MS;
	for (unsigned int round = 0; round < 16; round++)
		noise_after_steal(0, true);
	TEST_ASSERT_EQUAL(noise_after_steal(10 * MS, true), 40 * MS, "an old stall still hides it");
	return TEST_SUCCESS;
}

static bool
keep_line(void *lines, const json_t *line)
{
	return json_array_append_new(lines, json_deep_copy(line)) == 0;
}

static __rte_noreturn void
run_child(int go)
{
	char byte;

	/* It is asleep when the observer comes, and then works, sleeps, works and hangs. */
	if (read(go, &byte, 1) != 1)
		_exit(1);
	for (unsigned int i = 0; i < 2; i++) {
		for (uint64_t end = pmu_now_ns(CLOCK_THREAD_CPUTIME_ID) + 20 * MS;
		     pmu_now_ns(CLOCK_THREAD_CPUTIME_ID) < end;)
			for (volatile unsigned int turns = 0; turns < 100000; turns++)
				;
		usleep(i == 0 ? 200000 : 60000000);
	}
	_exit(0);
}

static int
with_no_board_the_kernels_own_stalls_are_found(void)
{
	const struct observer_settings settings = { .causes = true,
						    .look_ns = OBSERVER_LOOK_NS,
						    .stall_ns = 100 * US };
	struct observatory *observatory = observatory_open(&settings);
	unsigned int sleeps = 0, hangs = 0;
	struct observer_thread thread = { .lcore = 3 };
	json_t *lines = json_array(), *line;
	pid_t tids[RTE_MAX_LCORE] = { 0 };
	struct observer *observer;
	bool is_refused = false;
	int go[2];
	size_t i;

	TEST_ASSERT(pipe(go) == 0 && (thread.tid = fork()) >= 0, "no child");
	if (thread.tid == 0)
		run_child(go[0]);
	observer = observer_start(observatory,
				  &(struct observer_target){ thread.tid, NULL, keep_line, lines });
	tids[thread.lcore] = thread.tid;
	observer_set_threads(observer, tids);
	usleep(500000);
	TEST_ASSERT_EQUAL(write(go[1], "", 1), 1, "the child has gone");
	usleep(1500000);
	observer_stop(observer);
	observatory_close(observatory);
	kill(thread.tid, SIGKILL);
	waitpid(thread.tid, NULL, 0);
	close(go[0]);
	close(go[1]);
	json_array_foreach(lines, i, line) {
		is_refused |= strstr(get_text(line, "text"), "refused") != NULL;
		if (strcmp(get_text(line, "type"), "stall") != 0 ||
		    get_integer(line, "lcore") != 3 ||
		    strcmp(get_text(line, "cause"), "blocked") != 0 ||
		    strstr(get_text(line, "culprit"), "nanosleep") == NULL ||
		    json_array_size(json_object_get(line, "frames")) == 0)
			continue;
		hangs += get_flag(line, "ongoing");
		sleeps += !get_flag(line, "ongoing") && get_number(line, "off_cpu_ns") > 195 * MS;
	}
	json_decref(lines);
	if (is_refused)
		return TEST_SKIPPED;
	TEST_ASSERT(sleeps == 1 && hangs > 0, "%u sleeps and %u hangs", sleeps, hangs);
	return TEST_SUCCESS;
}

#define WRITTEN_CASE(fn) TEST_CASE_ST(make_thread, free_thread, fn)

static struct unit_test_suite suite = {
	.suite_name = "observer",
	.unit_test_cases = {
		WRITTEN_CASE(time_with_no_record_is_unknown_and_says_what_it_was_not),
		WRITTEN_CASE(missed_ticks_in_user_mode_are_the_hosts),
		WRITTEN_CASE(code_that_runs_round_a_pause_is_not_blamed_for_it),
		WRITTEN_CASE(code_that_is_seen_throughout_is_blamed),
		WRITTEN_CASE(code_that_is_seen_once_among_system_calls_is_not_blamed),
		WRITTEN_CASE(a_sample_of_a_stalls_last_moment_counts_for_nothing),
		WRITTEN_CASE(a_pause_inside_a_call_is_not_the_kernels),
		WRITTEN_CASE(a_long_fault_or_interrupt_counts_unless_the_watcher_was_paused_too),
		WRITTEN_CASE(a_fault_that_never_ends_does_not_take_the_handlers_time),
		WRITTEN_CASE(a_fault_that_outlasts_its_stall_had_failed),
		WRITTEN_CASE(an_interrupt_inside_a_call_is_not_the_calls),
		WRITTEN_CASE(a_sleeper_that_waits_for_its_cpu_is_preempted),
		WRITTEN_CASE(lost_records_rule_nothing_out),
		WRITTEN_CASE(a_wait_that_began_before_the_records_is_not_ruled_out),
		WRITTEN_CASE(a_cause_does_not_win_by_anothers_lost_records),
		WRITTEN_CASE(noise_leaves_out_what_a_stall_has_taken),
		WRITTEN_CASE(stolen_time_is_noise_unless_a_stall_may_hold_it),
		TEST_CASE(with_no_board_the_kernels_own_stalls_are_found),
		TEST_CASES_END(),
	},
};

static int
test_observer(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(observer_autotest, test_observer);
