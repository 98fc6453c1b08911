/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The board, with this program as its own observer: a good one, a dead one and a hostile one. */

#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <rte_cycles.h>
#include <rte_pmu_record.h>

#include "base/clock.h"
#include "base/library.h"
#include "region/slow.h"
#include "remove_tree.h"
#include "test_pmu_region_common.h"

#define STALL_US 3000
#define MS (PMU_NS_PER_S / 1000)

static char name[64], folder[64];
static int listener, outer, inner;
static struct pmu_board *board;
static struct pmu_board_lcore *slot;

static int
offer(const char *socket_name)
{
	int ret;

	PMU_TEST_OK(pmu_library_lock());
	ret = pmu_board_offer(socket_name, pmu_stall_ticks());
	pmu_unlock();
	return ret;
}

static int
observe(void)
{
	unsigned int descriptors = pmu_test_descriptors();
	struct ucred sender;

	PMU_TEST_OK(offer(name));
	PMU_TEST_OK(pmu_board_accept(listener, &board, &sender));
	PMU_TEST_IS(sender.pid, getpid());
	PMU_TEST_IS(pmu_test_descriptors(), descriptors);
	slot = &board->lcores[rte_lcore_id()];
	empty_calls(inner, 100, 1);
	return TEST_SUCCESS;
}

static int
case_setup(void)
{
	PMU_TEST_OK(rte_pmu_init());
	PMU_TEST_OK(outer = rte_pmu_region_register("outer"));
	PMU_TEST_OK(inner = rte_pmu_region_register("inner"));
	snprintf(name, sizeof(name), "@dpdk-test-board-%d", getpid());
	snprintf(folder, sizeof(folder), "/tmp/dpdk-test-board-XXXXXX");
	TEST_ASSERT(mkdtemp(folder) != NULL, "no folder");
	PMU_TEST_OK(listener = pmu_board_listen(name));
	return observe();
}

static void
case_teardown(void)
{
	pmu_board_release(board);
	close(listener);
	rte_pmu_fini();
	pmu_board_withdraw();
	remove_tree(folder);
}

/* The recording's lines of a type. -1 if any line is not JSON. */
static int
count_lines(const char *type)
{
	char command[128], *text = NULL;
	size_t room = 0;
	int count = 0;
	FILE *f;

	snprintf(command, sizeof(command), "cat %s/*", folder);
	f = popen(command, "r"); /* NOLINT(cert-env33-c): the name is this program's own. */
	while (count >= 0 && getline(&text, &room, f) > 0) {
		json_t *line = json_loads(text, 0, NULL);

		count = line == NULL ?
				-1 :
				count + (strcmp(json_string_value(json_object_get(line, "type")) ?:
												   "",
						type) == 0);
		json_decref(line);
	}
	free(text);
	pclose(f);
	return count;
}

static int
put(json_t *line)
{
	int ret = pmu_board_put_line(board, line);

	json_decref(line);
	return ret;
}

static int
an_lcore_shows_its_thread_its_beat_and_whether_a_call_is_open(void)
{
	PMU_TEST_IS(slot->tid, syscall(SYS_gettid));
	PMU_TEST_IS(pmu_board_true_tid(getpid(), slot->tid), slot->tid);
	for (unsigned int i = 0; i < 1000; i++) {
		uint64_t before = rte_get_tsc_cycles();

		rte_pmu_region_begin(outer);
		PMU_TEST_WITHIN(slot->heart.beat, before, rte_get_tsc_cycles());
		empty_calls(inner, 1, 1);
		TEST_ASSERT(pmu_board_expects_beats(slot), "an open call may be silent");
		PMU_TEST_IS(PMU_PLACE_REGION(slot->heart.place), outer);
		rte_pmu_region_end(outer, 1);
		TEST_ASSERT(!pmu_board_expects_beats(slot), "one that has finished is blamed");
		before = rte_get_tsc_cycles();
		rte_pmu_region_lap(inner, RTE_PMU_SPAN_IDLE, 0);
		PMU_TEST_WITHIN(slot->heart.beat, before, rte_get_tsc_cycles());
	}
	rte_pmu_fini();
	PMU_TEST_IS(slot->tid, 0);
	return rte_pmu_init();
}

/* The stall that holds a moment, or one with no end if not just one does. */
static struct pmu_stall
stall_at(uint64_t tsc)
{
	struct pmu_stall stall, found = { 0 };
	uint64_t next = 0, lost = 0, count = 0;

	while (pmu_board_take_stall(slot, &next, &stall, &lost))
		if (stall.start <= tsc && tsc < stall.end && count++ == 0)
			found = stall;
	return count == 1 ? found : (struct pmu_stall){ 0 };
}

static uint64_t
middle_of_sleep(void)
{
	uint64_t start = rte_get_tsc_cycles();

	usleep(STALL_US);
	return start + (rte_get_tsc_cycles() - start) / 2;
}

static int
each_moment_is_in_one_stall_however_regions_nest(void)
{
	uint64_t before, inside, after, gap;

	rte_pmu_region_begin(outer);
	before = middle_of_sleep();
	rte_pmu_region_begin(inner);
	inside = middle_of_sleep();
	rte_pmu_region_end(inner, 1);
	after = middle_of_sleep();
	rte_pmu_region_end(outer, 1);
	gap = middle_of_sleep();
	empty_calls(inner, 1, 1);
	TEST_ASSERT(stall_at(before).end > 0 && stall_at(before).region == outer, "before");
	TEST_ASSERT(stall_at(inside).end > 0 && stall_at(inside).region == inner, "inside");
	TEST_ASSERT(stall_at(after).end > 0 && stall_at(after).region == outer, "after");
	PMU_TEST_IS(stall_at(gap).flags, PMU_STALL_GAP);
	return TEST_SUCCESS;
}

static int
stalls_that_were_written_over_are_counted_as_lost(void)
{
	uint64_t next = 0, lost = 0, taken = 0;
	struct pmu_stall stall;

	for (unsigned int i = 0; i < PMU_BOARD_STALLS + 50; i++) {
		rte_pmu_region_begin(inner);
		rte_delay_us_block(200);
		rte_pmu_region_end(inner, 1);
	}
	while (pmu_board_take_stall(slot, &next, &stall, &lost))
		taken++;
	PMU_TEST_IS(taken, PMU_BOARD_STALLS);
	PMU_TEST_IS(taken + lost, slot->nb_stalls);
	return TEST_SUCCESS;
}

static void *
answer_the_flush(void *arg __rte_unused)
{
	uint32_t ticket;

	while (!pmu_board_wants_flush(board, &ticket))
		usleep(1000);
	put(json_pack("{ss}", "type", "stall"));
	pmu_board_flushed(board, ticket);
	return NULL;
}

static int
every_line_reaches_the_recording_round_the_ring_and_at_its_end(void)
{
	static char text[100000];
	const int count = 3 * PMU_BOARD_BACK_SIZE / sizeof(text);
	pthread_t thread;

	memset(text, 'x', sizeof(text) - 1);
	PMU_TEST_OK(put(json_pack("{ss}", "type", "noise")));
	PMU_TEST_OK(rte_pmu_record_start(folder, 10));
	PMU_TEST_IS(board->interval_ms, 10);
	for (int i = 0; i < count; i++)
		while (put(json_pack("{ss ss}", "type", "note", "text", text)) == -ENOSPC)
			usleep(1000);
	TEST_ASSERT_SUCCESS(pthread_create(&thread, NULL, answer_the_flush, NULL), "no thread");
	PMU_TEST_OK(rte_pmu_record_stop());
	pthread_join(thread, NULL);
	PMU_TEST_IS(count_lines("note"), count);
	PMU_TEST_IS(count_lines("stall"), 1);
	PMU_TEST_IS(count_lines("noise"), 0);
	PMU_TEST_IS(board->interval_ms, 0);
	return TEST_SUCCESS;
}

static int
an_observer_that_does_not_answer_is_waited_for_only_briefly(void)
{
	uint64_t start = pmu_now_ns(CLOCK_MONOTONIC);

	PMU_TEST_OK(rte_pmu_record_start(folder, 1000));
	PMU_TEST_OK(rte_pmu_record_stop());
	PMU_TEST_WITHIN(pmu_now_ns(CLOCK_MONOTONIC) - start, PMU_BOARD_FLUSH_MS * MS,
			PMU_BOARD_FLUSH_MS * MS * 10);
	PMU_TEST_IS(count_lines("end"), 1);
	return TEST_SUCCESS;
}

static int
nothing_on_the_board_harms_the_application_or_its_recording(void)
{
	uint64_t random = 1, calls = stats_of(inner)->calls, *words = (uint64_t *)board;
	struct pmu_cause_sums sums;
	json_t *object;

	PMU_TEST_OK(rte_pmu_record_start(folder, 10));
	PMU_TEST_OK(put(json_pack("{ss}", "type", "end")));
	PMU_TEST_OK(put(json_pack("{ss ss}", "type", "note", "format", "dpdk-pmu")));
	PMU_TEST_OK(put(json_pack("[i]", 1)));
	while (board->back_taken != board->back_put)
		usleep(1000);
	for (unsigned int round = 0; round < 8; round++) {
		uint64_t taken = board->back_taken;

		for (size_t i = 0; i < sizeof(*board) / sizeof(*words); i++)
			words[i] = random = random * UINT64_C(6364136223846793005) + 1;
		/* In every other round the ring's own count makes sense. */
		if (round % 2 == 0)
			board->back_put = taken + 100000;
		rte_pmu_region_begin(inner);
		usleep(15000);
		rte_pmu_region_end(inner, 1);
		pmu_stall_sums(rte_lcore_id(), &pmu_stats_at(rte_lcore_id())->state.stalls, &sums);
		object = json_object();
		PMU_TEST_OK(pmu_cause_sums_to_json(&sums, object));
		json_decref(object);
	}
	board->is_observed = false;
	PMU_TEST_OK(rte_pmu_record_stop());
	PMU_TEST_IS(stats_of(inner)->calls, calls + 8);
	PMU_TEST_IS(count_lines("end"), 1);
	PMU_TEST_IS(count_lines(""), 1);
	PMU_TEST_WITHIN(count_lines("note"), 1, 1000);
	return TEST_SUCCESS;
}

static int
an_offer_that_fails_says_why_and_leaves_no_board(void)
{
	struct rlimit limit;
	int ret;

	pmu_board_withdraw();
	PMU_TEST_FAILS(offer(folder), -ECONNREFUSED, folder);
	getrlimit(RLIMIT_FSIZE, &limit);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 4096, limit.rlim_max });
	ret = offer(name);
	setrlimit(RLIMIT_FSIZE, &limit);
	PMU_TEST_FAILS(ret, -EFBIG, name);
	TEST_ASSERT(!pmu_board_is_offered(), "there is a board");
	return TEST_SUCCESS;
}

static int
a_forked_child_leaves_the_board_alone(void)
{
	uint64_t beat = slot->heart.beat, stalls = slot->nb_stalls;
	int status;

	if (fork() == 0) {
		rte_pmu_init();
		inner = rte_pmu_region_register("child");
		rte_pmu_region_begin(inner);
		usleep(STALL_US);
		rte_pmu_region_end(inner, 1);
		_exit(stats_of(inner)->calls == 1 ? EXIT_SUCCESS : EXIT_FAILURE);
	}
	TEST_ASSERT(wait(&status) > 0 && status == 0, "the child failed");
	PMU_TEST_IS(slot->tid, syscall(SYS_gettid));
	PMU_TEST_IS(slot->heart.beat, beat);
	PMU_TEST_IS(slot->nb_stalls, stalls);
	return TEST_SUCCESS;
}

#define BOARD_CASE(fn) TEST_CASE_ST(case_setup, case_teardown, fn)

static struct unit_test_suite suite = {
	.suite_name = "the board",
	.unit_test_cases = {
		BOARD_CASE(an_lcore_shows_its_thread_its_beat_and_whether_a_call_is_open),
		BOARD_CASE(each_moment_is_in_one_stall_however_regions_nest),
		BOARD_CASE(stalls_that_were_written_over_are_counted_as_lost),
		BOARD_CASE(every_line_reaches_the_recording_round_the_ring_and_at_its_end),
		BOARD_CASE(an_observer_that_does_not_answer_is_waited_for_only_briefly),
		BOARD_CASE(nothing_on_the_board_harms_the_application_or_its_recording),
		BOARD_CASE(an_offer_that_fails_says_why_and_leaves_no_board),
		BOARD_CASE(a_forked_child_leaves_the_board_alone),
		TEST_CASES_END(),
	},
};

static int
test_board(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(board_autotest, test_board)
