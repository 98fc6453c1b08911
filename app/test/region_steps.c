/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* dpdk-test-regions EAL-OPTIONS -- STEP[=ARGUMENT]...: measures regions as it is told. */

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <rte_cycles.h>
#include <rte_eal.h>
#include <rte_launch.h>
#include <rte_pause.h>
#include <rte_pmu_record.h>

#include "test_pmu_region_common.h"

#define EXIT_USAGE 2
#define STALL_US 2000

/* The latest to be named. */
static int region;

static uint64_t
now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

/* In turn in a busy call, an empty poll and a gap. Every other one sleeps, and the rest spin. */
static void
plant_stall(unsigned int number)
{
	static const char *const places[] = { "busy", "idle", "gap" };
	unsigned int place = number % 3, sleeps = number % 2;
	uint64_t start, end;

	empty_calls(region, 300, 1);
	empty_calls(region, 300, 0);
	if (place < 2)
		rte_pmu_region_begin(region);
	start = now_ns();
	if (sleeps)
		usleep(STALL_US);
	else
		rte_delay_us_block(STALL_US);
	end = now_ns();
	if (place < 2)
		rte_pmu_region_end(region, place == 0 ? 7 : 0);
	empty_calls(region, 1, 0);
	printf("stall %s %u %" PRIu64 " %" PRIu64 "\n", places[place], sleeps, start, end);
}

static void *
spin_ms(void *ms)
{
	rte_delay_us_block(*(unsigned long *)ms * 1000);
	return NULL;
}

/* Leave the CPU to another thread, and stay runnable. */
static void
give_way(unsigned long ms)
{
	cpu_set_t here;
	pthread_t rival;

	CPU_ZERO(&here);
	CPU_SET(sched_getcpu(), &here);
	sched_setaffinity(0, sizeof(here), &here);
	pthread_create(&rival, NULL, spin_ms, &ms);
	while (pthread_tryjoin_np(rival, NULL) != 0)
		sched_yield();
}

/* Calls with faults and sleeps, each of which is too short to be a stall of 1 ms. */
static void
noisy_calls(unsigned long calls)
{
	while (calls-- > 0) {
		rte_pmu_region_begin(region);
		pmu_test_touch(1);
		if (calls % 50 == 0)
			usleep(50);
		rte_pmu_region_end(region, 1);
	}
}

/* As many calls as the lcore's id and one more, of two items each. */
static int
call_by_lcore(void *arg __rte_unused)
{
	empty_calls(region, rte_lcore_id() + 1, 2);
	return 0;
}

static int
visit(void *calls)
{
	TEST_ASSERT_SUCCESS(rte_thread_register(), "no lcore id");
	empty_calls(region, *(unsigned long *)calls, 2);
	return TEST_SUCCESS;
}

static int
run_for_good(void *arg __rte_unused)
{
	for (int id = region;;)
		empty_calls(id, 1, 2);
	return 0;
}

/* The child uses the library for itself, and exits normally. */
static int
fork_and_measure(void)
{
	int status;

	if (fork() == 0) {
		empty_calls(region, 1000, 2);
		rte_pmu_init();
		empty_calls(rte_pmu_region_register("child"), 1000, 2);
		exit(stats_of(0)->calls == 1000 ? EXIT_SUCCESS : EXIT_FAILURE);
	}
	return wait(&status) > 0 && status == 0 ? TEST_SUCCESS : TEST_FAILED;
}

static void
exit_now(int number __rte_unused)
{
	exit(EXIT_SUCCESS); /* NOLINT(bugprone-signal-handler,cert-sig30-c): applications do. */
}

/* A reset spends nearly all its time holding the lock that the recording needs. */
static void
reset_until_a_handler_exits(void)
{
	signal(SIGALRM, exit_now);
	ualarm(20000, 0);
	for (;;)
		rte_pmu_region_reset();
}

/* Each call is a sixty-fourth longer than the last, so that they fill hundreds of buckets. */
static void
ever_longer_calls(unsigned long calls)
{
	for (uint64_t ticks = rte_get_tsc_hz() / 200000 + 64; calls-- > 0; ticks += ticks / 64) {
		uint64_t end = rte_get_tsc_cycles() + ticks;

		rte_pmu_region_begin(region);
		while (rte_get_tsc_cycles() < end)
			rte_pause();
		rte_pmu_region_end(region, 1);
	}
}

static void
print_snapshot(void)
{
	const struct rte_pmu_region_stats *stats = stats_of(region);

	for (unsigned int i = 0; i < stats->nb_figures; i++) {
		const struct rte_pmu_figure *figure = stats->figures[i];

		printf("figure %s %" PRIu64 " %" PRIu64 " %f %" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
		       figure->name, figure->calls, figure->total, figure->per_item,
		       rte_pmu_figure_percentile(figure, 50), rte_pmu_figure_percentile(figure, 99),
		       figure->max);
	}
}

static int
step_run(const char *step)
{
	const char *text = strchr(step, '=') != NULL ? strchr(step, '=') + 1 : "";
	unsigned long number = strtoul(text, NULL, 10);

	if (is_step(step, "region"))
		PMU_TEST_OK(region = rte_pmu_region_register(text));
	else if (is_step(step, "span"))
		PMU_TEST_OK(rte_pmu_region_register_span(region, text));
	else if (is_step(step, "calls"))
		empty_calls(region, number, 2);
	else if (is_step(step, "begin"))
		rte_pmu_region_begin(region);
	else if (is_step(step, "end"))
		rte_pmu_region_end(region, number);
	else if (is_step(step, "lap"))
		rte_pmu_region_lap(region, number, number);
	else if (is_step(step, "split"))
		rte_pmu_region_split(region, number, number);
	else if (is_step(step, "touch"))
		pmu_test_touch(number);
	else if (is_step(step, "sleep"))
		usleep(number * 1000);
	else if (is_step(step, "spin"))
		rte_delay_us_block(number);
	else if (is_step(step, "rival"))
		give_way(number);
	else if (is_step(step, "noisy"))
		noisy_calls(number);
	else if (is_step(step, "stalls"))
		while (number-- > 0)
			plant_stall(number);
	else if (is_step(step, "everywhere"))
		rte_eal_mp_remote_launch(call_by_lcore, NULL, CALL_MAIN), rte_eal_mp_wait_lcore();
	else if (is_step(step, "visitor"))
		PMU_TEST_STEP(pmu_test_on_thread(visit, &number));
	else if (is_step(step, "background"))
		rte_eal_remote_launch(run_for_good, NULL, number);
	else if (is_step(step, "fork"))
		PMU_TEST_STEP(fork_and_measure());
	else if (is_step(step, "add"))
		PMU_TEST_OK(rte_pmu_add_events(text));
	else if (is_step(step, "longer"))
		ever_longer_calls(number);
	else if (is_step(step, "snapshot"))
		print_snapshot();
	else if (is_step(step, "dump"))
		PMU_TEST_OK(rte_pmu_dump(stdout));
	else if (is_step(step, "reset"))
		PMU_TEST_OK(rte_pmu_region_reset());
	else if (is_step(step, "exit_in_handler"))
		reset_until_a_handler_exits();
	else if (is_step(step, "start"))
		printf("start %d\n", rte_pmu_record_start(text, 0));
	else if (is_step(step, "stop"))
		printf("stop %d\n", rte_pmu_record_stop());
	else if (is_step(step, "file_limit"))
		setrlimit(RLIMIT_FSIZE,
			  &(struct rlimit){ number > 0 ? number : RLIM_INFINITY, RLIM_INFINITY });
	else if (is_step(step, "wait"))
		puts("waiting"), getchar();
	else if (is_step(step, "fini"))
		rte_pmu_fini();
	else if (is_step(step, "cleanup"))
		rte_eal_cleanup();
	else
		exit(EXIT_USAGE);
	return TEST_SUCCESS;
}

int
main(int argc, char **argv)
{
	int used = rte_eal_init(argc, argv);

	if (used < 0 || rte_pmu_init() < 0)
		return EXIT_USAGE;
	setvbuf(stdout, NULL, _IOLBF, 0);
	for (int i = used + 1; i < argc; i++)
		if (step_run(argv[i]) != TEST_SUCCESS)
			return EXIT_FAILURE;
	return EXIT_SUCCESS;
}
