/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Reading regions from another thread, while their lcores run, stop and leave. */

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

#include "base/atomic.h"
#include "test_pmu_region_common.h"

#define BURST 3
#define STAMPS 65536

static struct {
	pthread_t thread;
	int id, span;
	RTE_ATOMIC(bool) stop;
	RTE_ATOMIC(uint64_t) calls;
	RTE_ATOMIC(uint64_t)
	stamps[STAMPS]; /* The ticks that the first n laps took, at n % STAMPS. */
	sem_t frozen, thaw;
} worker;

static uint64_t
worker_calls(void)
{
	return rte_atomic_load_explicit(&worker.calls, rte_memory_order_acquire);
}

/* Busy and idle calls in turn. They are laps, so that their true total is known to the tick. */
static void *
work(void *arg)
{
	uint64_t first, laps = 0;

	if (rte_thread_register() < 0)
		abort();
	first = rte_pmu_region_lap(-1, RTE_PMU_SPAN_IDLE, 0);
	while (!rte_atomic_load_explicit(&worker.stop, rte_memory_order_relaxed)) {
		rte_pmu_region_split(worker.id, worker.span, 1);
		for (unsigned int idle = 0; idle < 2; idle++) {
			uint64_t now = rte_pmu_region_lap(worker.id,
							  idle ? RTE_PMU_SPAN_IDLE : worker.span,
							  idle ? 0 : BURST - 1);

			rte_atomic_store_explicit(&worker.stamps[++laps % STAMPS], now - first,
						  rte_memory_order_release);
		}
		rte_atomic_store_explicit(&worker.calls, worker.calls + 1,
					  rte_memory_order_release);
	}
	rte_thread_unregister();
	return arg;
}

static int
worker_start(void)
{
	cpu_set_t all;

	PMU_TEST_OK(rte_pmu_init());
	PMU_TEST_OK(worker.id = rte_pmu_region_register("busy"));
	PMU_TEST_OK(worker.span = rte_pmu_region_register_span(worker.id, "work"));
	worker.stop = false;
	worker.calls = 0;
	TEST_ASSERT_SUCCESS(pthread_create(&worker.thread, NULL, work, NULL), "no thread");
	/* It would inherit the main lcore's one CPU, and never run beside the reader. */
	memset(&all, 0xff, sizeof(all));
	pthread_setaffinity_np(worker.thread, sizeof(all), &all);
	while (worker_calls() == 0)
		usleep(1000);
	return TEST_SUCCESS;
}

static void
worker_join(void)
{
	if (!rte_atomic_exchange_explicit(&worker.stop, true, rte_memory_order_relaxed))
		pthread_join(worker.thread, NULL);
}

static void
worker_stop(void)
{
	worker_join();
	rte_pmu_fini();
}

static int
is_whole(const struct rte_pmu_region_stats *stats)
{
	const struct rte_pmu_figure *time;
	uint64_t stamp;

	if (stats->calls == 0)
		return TEST_SUCCESS;
	time = stats->figures[0];
	PMU_TEST_WITHIN(stats->idle_calls, stats->calls - 1, stats->calls);
	PMU_TEST_IS(stats->items, BURST * stats->calls);
	PMU_TEST_IS(rte_pmu_region_bursts(stats, BURST), stats->calls);
	PMU_TEST_IS(time->calls, stats->calls);
	PMU_TEST_WITHIN(time->total, time->max, time->max * stats->calls);
	while (worker_calls() < stats->calls)
		usleep(50);
	stamp = rte_atomic_load_explicit(
		&worker.stamps[(stats->calls + stats->idle_calls) % STAMPS],
		rte_memory_order_acquire);
	/* Unless the worker has come round to that place again. */
	if (2 * (worker_calls() - stats->calls + 2) < STAMPS)
		PMU_TEST_IS(time->total + time->idle_total, stamp);
	return TEST_SUCCESS;
}

/* A snapshot has every call that ended before it, unless it says that it is stale. */
static int
a_reader_is_never_torn_nor_starved_by_a_busy_lcore(void)
{
	for (unsigned int fresh = 0, tries = 0; fresh < 1000; tries++) {
		uint64_t before = worker_calls();
		const struct rte_pmu_region_stats *stats = stats_of(worker.id);

		PMU_TEST_STEP(is_whole(stats));
		PMU_TEST_WITHIN(stats->calls, stats->is_stale ? 0 : before, worker_calls() + 1);
		TEST_ASSERT(tries < 2000, "most snapshots are stale");
		fresh += !stats->is_stale;
	}
	worker_join();
	PMU_TEST_IS(stats_of(worker.id)->calls, worker.calls);
	PMU_TEST_IS(stats_of(worker.id)->idle_calls, worker.calls);
	return TEST_SUCCESS;
}

static void
freeze(int signal __rte_unused)
{
	sem_post(&worker.frozen);
	sem_wait(&worker.thaw);
}

/* Stop the worker wherever it is, once it has made another call. */
static const struct rte_pmu_region_stats *
stats_when_frozen(unsigned int tries)
{
	for (uint64_t calls = worker_calls(); worker_calls() < calls + 2;)
		usleep(100 + tries % 50);
	pthread_kill(worker.thread, SIGUSR1);
	sem_wait(&worker.frozen);
	return stats_of(worker.id);
}

static int
a_reader_does_not_hang_behind_an_lcore_stopped_in_mid_update(void)
{
	int result = TEST_SUCCESS;
	uint64_t at_reset = 0;
	bool stale = false;

	sem_init(&worker.frozen, 0, 0);
	sem_init(&worker.thaw, 0, 0);
	signal(SIGUSR1, freeze);
	for (unsigned int tries = 0; result == TEST_SUCCESS && !stale && tries < 2000; tries++) {
		const struct rte_pmu_region_stats *stats = stats_when_frozen(tries);

		stale = stats->is_stale;
		result = stale || stats->calls >= worker_calls() ? TEST_SUCCESS : TEST_FAILED;
		/* What could not be collected must not come back after a reset. */
		if (stale) {
			rte_pmu_region_reset();
			at_reset = worker_calls();
		}
		sem_post(&worker.thaw);
		if (result == TEST_SUCCESS)
			result = is_whole(stats);
	}
	worker_join();
	signal(SIGUSR1, SIG_DFL);
	PMU_TEST_STEP(result);
	PMU_TEST_WITHIN(at_reset + stats_of(worker.id)->calls, worker.calls - 1, worker.calls);
	PMU_TEST_SKIP_UNLESS(stale, "no signal fell in mid-update");
	return TEST_SUCCESS;
}

static int
a_reset_splits_a_busy_lcores_calls_at_one_point(void)
{
	const struct rte_pmu_region_stats *stats;
	uint64_t before, after;

	before = worker_calls();
	PMU_TEST_OK(rte_pmu_region_reset());
	after = worker_calls();
	usleep(10000);
	worker_join();
	stats = stats_of(worker.id);
	PMU_TEST_WITHIN(stats->calls + 1, worker.calls - after, worker.calls - before + 1);
	PMU_TEST_OK(rte_pmu_region_reset());
	PMU_TEST_IS(stats_of(worker.id)->calls, 0);
	return TEST_SUCCESS;
}

static int
visit(void *id)
{
	empty_calls(*(int *)id, 1000, 1000);
	TEST_ASSERT_SUCCESS(rte_thread_register(), "no lcore id");
	empty_calls(*(int *)id, 500, 1);
	/* The next thread with this lcore id must not inherit it. */
	rte_pmu_region_begin(*(int *)id);
	rte_thread_unregister();
	return TEST_SUCCESS;
}

static int
threads_that_leave_keep_their_figures_and_free_the_rest(void)
{
	int id = rte_pmu_region_register("visit");
	unsigned int descriptors = pmu_test_descriptors(), mappings = pmu_test_perf_mappings();

	for (unsigned int i = 0; i < RTE_PMU_REGION_MAX_DEPTH + 2; i++)
		PMU_TEST_STEP(pmu_test_on_thread(visit, &id));
	PMU_TEST_IS(stats_of(id)->items, 500 * (RTE_PMU_REGION_MAX_DEPTH + 2));
	PMU_TEST_IS(stats_of(id)->mistakes, 0);
	PMU_TEST_IS(pmu_test_descriptors(), descriptors);
	PMU_TEST_IS(pmu_test_perf_mappings(), mappings);
	TEST_ASSERT(pmu_test_dump_has("68000 calls from threads that are not lcores"), "untold");
	return TEST_SUCCESS;
}

static struct unit_test_suite suite = {
	.suite_name = "snapshots",
	.unit_test_cases = {
		TEST_CASE_ST(worker_start, worker_stop,
			     a_reader_is_never_torn_nor_starved_by_a_busy_lcore),
		TEST_CASE_ST(worker_start, worker_stop,
			     a_reader_does_not_hang_behind_an_lcore_stopped_in_mid_update),
		TEST_CASE_ST(worker_start, worker_stop,
			     a_reset_splits_a_busy_lcores_calls_at_one_point),
		PMU_TEST_CASE(threads_that_leave_keep_their_figures_and_free_the_rest),
		TEST_CASES_END(),
	},
};

static int
test_pmu_snapshot(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(pmu_snapshot_autotest, test_pmu_snapshot)
