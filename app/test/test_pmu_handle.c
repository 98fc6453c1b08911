/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Two users of regions on one lcore: those with handles of their own, and signal handlers. */

#include <signal.h>
#include <time.h>
#include <unistd.h>

#include <rte_cycles.h>
#include <rte_random.h>

#include "test_pmu_region_common.h"

#define IDLE RTE_PMU_SPAN_IDLE
#define WORK 1
#define USERS 3

static int
region_with_span(const char *name)
{
	int id = rte_pmu_region_register(name);

	return rte_pmu_region_register_span(id, "work") == WORK ? id : -1;
}

static uint64_t
all_ticks(int id)
{
	const struct rte_pmu_figure *time = stats_of(id)->figures[0];

	return time->total + time->idle_total;
}

static int
each_handle_shares_out_every_tick_and_event(void)
{
	static const char *const names[USERS] = { "released", "first", "second" };
	uint64_t first[USERS], last[USERS], items[USERS] = { 0 };
	int laps[USERS];

	PMU_TEST_NEEDS_PERF();
	PMU_TEST_OK(rte_pmu_add_event("page-faults"));
	pmu_test_touch(1);
	for (int user = 0; user < USERS; user++) {
		PMU_TEST_IS(region_with_span(names[user]), user);
		laps[user] = user > 0 ? rte_pmu_lap_register(names[user]) : 0;
		PMU_TEST_IS(laps[user], user);
		for (unsigned int i = 0; i < 2; i++)
			rte_pmu_lap_end(laps[user], user, WORK, 1);
	}
	PMU_TEST_OK(rte_pmu_region_reset());
	for (int user = 0; user < USERS; user++)
		first[user] = rte_pmu_lap_end(laps[user], -1, IDLE, 0);
	rte_srand(1);
	for (unsigned int step = 0; step < 3000; step++) {
		int user = (int)rte_rand_max(USERS);

		pmu_test_touch(1);
		items[user] += step % 7;
		if (step % 500 == 0)
			usleep(100);
		if (rte_rand_max(2) == 0)
			rte_pmu_lap_split(laps[user], user, WORK, step % 7);
		else if (user == 0)
			rte_pmu_region_lap(user, WORK, step % 7);
		else
			rte_pmu_lap_end(laps[user], user, WORK, step % 7);
	}
	for (int user = 0; user < USERS; user++)
		last[user] = rte_pmu_lap_end(laps[user], user, WORK, 0);
	for (int user = 0; user < USERS; user++) {
		PMU_TEST_IS(all_ticks(user), last[user] - first[user]);
		PMU_TEST_IS(stats_of(user)->items, items[user]);
		PMU_TEST_WITHIN(stats_of(user)->figures[1]->total, 3000, 3030);
		PMU_TEST_WITHIN(stats_of(user)->preempted_calls, 6, 1000);
	}
	return TEST_SUCCESS;
}

static int
handles_are_named_and_limited(void)
{
	int id = region_with_span("work");
	char name[16];

	PMU_TEST_FAILS(rte_pmu_lap_register(""), -EINVAL, "name");
	rte_pmu_lap_end(1, id, WORK, 1);
	rte_pmu_lap_split(-EINVAL, id, WORK, 1);
	for (int lap = 1; lap < RTE_PMU_LAP_MAX; lap++) {
		snprintf(name, sizeof(name), "user %d", lap);
		PMU_TEST_IS(rte_pmu_lap_register(name), lap);
	}
	PMU_TEST_IS(rte_pmu_lap_register("user 3"), 3);
	PMU_TEST_FAILS(rte_pmu_lap_register("one more"), -ENOSPC, "limit");
	rte_pmu_lap_end(RTE_PMU_LAP_MAX, id, WORK, 1);
	for (unsigned int i = 0; i < 2; i++)
		rte_pmu_lap_end(RTE_PMU_LAP_MAX - 1, id, WORK, 5);
	PMU_TEST_IS(stats_of(id)->items, 5);
	PMU_TEST_IS(stats_of(id)->mistakes, 3);
	return TEST_SUCCESS;
}

#define HANDLER_ITEMS 200
static volatile uint64_t signals;

static void
measure_in_handler(int signal __rte_unused)
{
	empty_calls(0, 1, HANDLER_ITEMS);
	signals++;
}

static int
regions_in_a_signal_handler_corrupt_nothing(void)
{
	struct sigevent how = { .sigev_notify = SIGEV_THREAD_ID,
				.sigev_signo = SIGUSR2,
				._sigev_un._tid = gettid() };
	const struct itimerspec often = { { 0, 50000 }, { 0, 50000 } };
	int id = region_with_span("shared"), lapped = region_with_span("lapped");
	uint64_t calls = 0, first, last, measured;
	const struct rte_pmu_region_stats *stats;
	struct sigaction before;
	timer_t timer;

	if (pmu_test_has_pmu())
		PMU_TEST_OK(rte_pmu_add_event("instructions"));
	signals = 0;
	first = rte_pmu_region_lap(-1, IDLE, 0);
	sigaction(SIGUSR2, &(struct sigaction){ .sa_handler = measure_in_handler }, &before);
	TEST_ASSERT(timer_create(CLOCK_MONOTONIC, &how, &timer) == 0 &&
			    timer_settime(timer, 0, &often, NULL) == 0,
		    "no timer");
	for (; signals < 2000; calls++) {
		empty_calls(id, 1, 1);
		rte_pmu_region_split(lapped, WORK, 1);
		rte_pmu_region_lap(lapped, WORK, 1);
	}
	timer_delete(timer);
	sigaction(SIGUSR2, &before, NULL);
	last = rte_pmu_region_lap(lapped, IDLE, 0);

	PMU_TEST_IS(all_ticks(lapped), last - first);
	PMU_TEST_IS(stats_of(lapped)->items, 2 * calls);
	stats = stats_of(id);
	measured = rte_pmu_region_bursts(stats, HANDLER_ITEMS);
	printf("%" PRIu64 " of %" PRIu64 " handlers were measured\n", measured, signals);
	PMU_TEST_IS(rte_pmu_region_bursts(stats, 1), calls);
	PMU_TEST_IS(stats->calls, calls + measured);
	/* Each of the others had its begin and its end turned away. */
	PMU_TEST_IS(stats->mistakes, 2 * (signals - measured));
	TEST_ASSERT(measured > 0 && pmu_test_dump_has("reentered"),
		    "one kind of handler never ran");
	return TEST_SUCCESS;
}

static struct unit_test_suite suite = {
	.suite_name = "handles for laps, and signal handlers",
	.unit_test_cases = {
		PMU_TEST_CASE(each_handle_shares_out_every_tick_and_event),
		PMU_TEST_CASE(handles_are_named_and_limited),
		PMU_TEST_CASE(regions_in_a_signal_handler_corrupt_nothing),
		TEST_CASES_END(),
	},
};

static int
test_pmu_handle(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(pmu_handle_autotest, test_pmu_handle)
