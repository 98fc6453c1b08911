/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Everything at once, on as many lcores as DPDK has, up to 128. DPDK_PMU_STRESS_SECONDS says for
 * how long. A process can add only so many events, so the time is cut into rounds, each from
 * rte_pmu_init() to rte_pmu_fini(). Telemetry is queried all through, and between rounds too.
 */

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include <jansson.h>

#include <rte_eal.h>
#include <rte_launch.h>
#include <rte_lcore.h>

#include <rte_pmu_counter.h>
#include <rte_pmu_record.h>
#include <rte_pmu_region.h>
#include <rte_pmu_trace.h>

#include "base/atomic.h"
#include "test_pmu_common.h"

#define ROUND_SECONDS 5
#define VISITORS 8
#define BURST 4
#define OUTER 0
#define INNER 1

#define LOAD(var) rte_atomic_load_explicit(&(var), rte_memory_order_acquire)
#define STORE(var, value) rte_atomic_store_explicit(&(var), value, rte_memory_order_release)
#define ADD(var, n) rte_atomic_fetch_add_explicit(&(var), n, rte_memory_order_relaxed)

/* Few, since each takes a descriptor on every lcore and the usual limit is 1024. */
static const char *const events[] = { "page-faults", "task-clock", "tsc", "minor-faults",
				      "cpu-clock" };

static struct {
	RTE_ATOMIC(uint64_t) calls, visits, signals, overflows, snapshots, replies, backwards;
} seen;
static RTE_ATOMIC(unsigned int) nb_events, nb_finished;
static RTE_ATOMIC(bool) running, asking;
static char *pages; /* One for each lcore, to take faults on. */
static __thread RTE_ATOMIC(bool) may_read;

static void
on_signal(int sig __rte_unused)
{
	uint64_t first, second;
	int saved = errno;

	/* A handler may read only the events that its lcore has open. */
	if (rte_atomic_load_explicit(&may_read, rte_memory_order_relaxed)) {
		if (rte_pmu_try_read(0, &first) < 0 || rte_pmu_try_read(0, &second) < 0 ||
		    second < first)
			ADD(seen.backwards, 1);
		ADD(seen.signals, 1);
	}
	errno = saved;
}

static void
on_overflow(struct rte_pmu_counter *counter __rte_unused, uint64_t count, void *arg __rte_unused)
{
	ADD(seen.overflows, count);
}

static int
poll_once(uint64_t *last, volatile char *page)
{
	unsigned int count = LOAD(nb_events);
	uint64_t now[RTE_DIM(events)];

	rte_pmu_region_begin(OUTER);
	rte_pmu_region_begin(INNER);
	page[0] = 1;
	rte_pmu_region_end(INNER, 0);
	rte_pmu_trace_group();
	rte_pmu_region_end(OUTER, BURST);
	ADD(seen.calls, 1);
	PMU_TEST_OK(rte_pmu_read_group(now, count));
	for (unsigned int i = 0; i < count; i++) {
		TEST_ASSERT(now[i] >= last[i], "%s went back", events[i]);
		PMU_TEST_OK(rte_pmu_try_read(i, &last[i]));
		TEST_ASSERT(last[i] >= now[i], "%s went back", events[i]);
	}
	return TEST_SUCCESS;
}

/* Timers, unlike pthread_kill() from a thread that has the CPU, land in the middle of calls. */
static int
poll_for(uint64_t polls)
{
	struct sigevent to_me = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGUSR1 };
	uint64_t last[RTE_DIM(events)] = { 0 }, i;
	char *page = pages + (size_t)rte_lcore_id() * getpagesize();
	int result = poll_once(last, page);
	timer_t timer;

	to_me._sigev_un._tid = gettid();
	TEST_ASSERT_SUCCESS(timer_create(CLOCK_MONOTONIC, &to_me, &timer), "%s", strerror(errno));
	rte_atomic_store_explicit(&may_read, true, rte_memory_order_relaxed);
	for (i = 0; result == TEST_SUCCESS && i < polls && LOAD(running); i++) {
		if (i % 8 == 0) {
			/* One lcore polls all but flat out. The rest must share the few CPUs. */
			usleep(rte_lcore_id() == 1 ? 1 : 200000);
			madvise(page, getpagesize(), MADV_DONTNEED);
			timer_settime(
				timer, 0,
				&(struct itimerspec){ .it_value.tv_nsec = 1000 + i * 997 % 99000 },
				NULL);
		}
		result = poll_once(last, page);
	}
	rte_atomic_store_explicit(&may_read, false, rte_memory_order_relaxed);
	timer_delete(timer);
	TEST_ASSERT(last[0] >= i / 8, "%" PRIu64 " page faults in %" PRIu64 " polls", last[0], i);
	return result;
}

static int
work(void *arg __rte_unused)
{
	int result = LOAD(running) ? poll_for(UINT64_MAX) : TEST_SUCCESS;

	/* EAL is not built with TSan, which so cannot see rte_eal_wait_lcore() order anything. */
	rte_atomic_fetch_add_explicit(&nb_finished, 1, rte_memory_order_release);
	return result;
}

static int
visit_once(void *arg __rte_unused)
{
	const struct rte_pmu_counter_conf conf = { .notify = RTE_PMU_NOTIFY_SIGNAL,
						   .signal = SIGRTMIN,
						   .period = 1,
						   .callback = on_overflow };
	/* EAL lets one through at a time too, but the rest would spin on the CPUs that it needs. */
	static pthread_mutex_t door = PTHREAD_MUTEX_INITIALIZER;
	struct rte_pmu_counter *counter;
	int result;

	pthread_mutex_lock(&door);
	result = rte_thread_register();
	pthread_mutex_unlock(&door);
	TEST_ASSERT_SUCCESS(result, "no lcore id");
	PMU_TEST_OK(rte_pmu_counter_open("page-faults", &conf, &counter));
	PMU_TEST_OK(rte_pmu_counter_enable(counter));
	result = poll_for(16);
	rte_pmu_counter_close(counter);
	pthread_mutex_lock(&door);
	rte_thread_unregister();
	pthread_mutex_unlock(&door);
	ADD(seen.visits, 1);
	return result;
}

static int
visit(void)
{
	while (LOAD(running))
		PMU_TEST_STEP(pmu_test_on_thread(visit_once, NULL));
	return TEST_SUCCESS;
}

/* Check a snapshot against the last one, and sum its busy calls. */
static int
look(uint64_t (*last)[1 + RTE_MAX_NUM_GROUP_EVENTS], uint64_t *calls)
{
	const struct rte_pmu_region_stats *stats;
	struct rte_pmu_snapshot *snapshot;

	PMU_TEST_OK(rte_pmu_snapshot_take(&snapshot));
	*calls = 0;
	for (unsigned int i = 0; (stats = rte_pmu_snapshot_get(snapshot, i)) != NULL; i++) {
		/* A call in which an event is added has no reading of it. */
		TEST_ASSERT(stats->items == stats->calls * BURST && stats->mistakes == 0 &&
				    stats->unread_calls < RTE_DIM(events),
			    "%s on lcore %u: %" PRIu64 " mistakes, %" PRIu64 " unread", stats->name,
			    stats->lcore, stats->mistakes, stats->unread_calls);
		for (unsigned int f = 0; stats->id == OUTER && f < stats->nb_figures; f++) {
			TEST_ASSERT(stats->figures[f]->total >= last[stats->lcore][f],
				    "%s went back on lcore %u", stats->figures[f]->name,
				    stats->lcore);
			last[stats->lcore][f] = stats->figures[f]->total;
		}
		*calls += stats->calls;
	}
	rte_pmu_snapshot_free(snapshot);
	ADD(seen.snapshots, 1);
	return TEST_SUCCESS;
}

static int
telemetry_connect(void)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_SEQPACKET, 0);
	char greeting[1024];

	snprintf(address.sun_path, sizeof(address.sun_path), "%s/dpdk_telemetry.v2",
		 rte_eal_get_runtime_dir());
	if (connect(fd, (struct sockaddr *)&address, sizeof(address)) == 0 &&
	    read(fd, greeting, sizeof(greeting)) > 0)
		return fd;
	close(fd);
	return -1;
}

/* Ask every command. Finds the outer region's calls, or -1 if there is no such region. */
static int
ask_all(int fd, json_int_t *calls)
{
	static const char *const commands[] = { "/pmu/info",	      "/pmu/events",
						"/pmu/regions",	      "/pmu/figures,1,1",
						"/pmu/histogram,0,1", "/pmu/region,outer" };

	for (size_t i = 0; i < RTE_DIM(commands); i++) {
		char text[1 << 15];
		json_t *reply;
		ssize_t len;

		TEST_ASSERT(write(fd, commands[i], strlen(commands[i])) > 0, "%s", strerror(errno));
		len = read(fd, text, sizeof(text));
		reply = json_loadb(text, RTE_MAX(len, 0), 0, NULL);
		TEST_ASSERT_NOT_NULL(reply, "%s gave %.*s", commands[i], (int)len, text);
		if (json_unpack(reply, "{s{sI}}", "/pmu/region", "calls", calls) < 0)
			*calls = -1;
		json_decref(reply);
		ADD(seen.replies, 1);
	}
	return TEST_SUCCESS;
}

static int
ask(void)
{
	int fd = telemetry_connect();
	json_int_t calls;

	TEST_ASSERT(fd >= 0, "no telemetry: %s", strerror(errno));
	do {
		PMU_TEST_STEP(ask_all(fd, &calls));
		/* Between rounds there is little to tell, and rte_pmu_fini() to race with. */
		usleep(LOAD(running) ? 100000 : 1000);
	} while (LOAD(asking));
	return close(fd);
}

static int
watch(void)
{
	uint64_t last[RTE_MAX_LCORE][1 + RTE_MAX_NUM_GROUP_EVENTS] = { 0 }, calls;
	json_int_t before = 0, told;
	int fd = telemetry_connect();

	do {
		PMU_TEST_STEP(look(last, &calls));
		PMU_TEST_STEP(ask_all(fd, &told));
		TEST_ASSERT(told >= before, "telemetry's calls went back");
		before = told;
		TEST_ASSERT(pmu_test_dump_has("page-faults"), "%s", rte_pmu_last_error());
		usleep(100000);
	} while (LOAD(running));
	return close(fd);
}

struct helper {
	int (*fn)(void);
	pthread_t thread;
	int result;
};

static void *
helper_main(void *arg)
{
	struct helper *helper = arg;

	helper->result = helper->fn();
	return NULL;
}

static void
helper_start(struct helper *helper, int (*fn)(void))
{
	helper->fn = fn;
	if (pthread_create(&helper->thread, NULL, helper_main, helper) != 0)
		abort();
}

static int
helper_wait(struct helper *helper)
{
	pthread_join(helper->thread, NULL);
	return helper->result;
}

static int
add_events_slowly(unsigned int seconds)
{
	unsigned int pause = seconds * 1000000 / RTE_DIM(events);

	for (unsigned int i = 1; i < RTE_DIM(events); i++) {
		usleep(pause);
		PMU_TEST_OK(rte_pmu_add_event(events[i]));
		PMU_TEST_OK(rte_pmu_region_register(events[i]));
		STORE(nb_events, i + 1);
	}
	usleep(pause);
	return TEST_SUCCESS;
}

static int
one_round(unsigned int seconds)
{
	uint64_t last[RTE_MAX_LCORE][1 + RTE_MAX_NUM_GROUP_EVENTS] = { 0 }, calls;
	struct helper helpers[VISITORS + 1];
	uint64_t earlier = LOAD(seen.calls);
	unsigned int id;
	int result;

	PMU_TEST_OK(rte_pmu_init());
	PMU_TEST_OK(rte_pmu_add_event(events[0]));
	PMU_TEST_OK(rte_pmu_region_register("outer"));
	PMU_TEST_OK(rte_pmu_region_register("inner"));
	PMU_TEST_OK(rte_pmu_record_start(rte_eal_get_runtime_dir(), 1000));
	STORE(nb_events, 1);
	STORE(nb_finished, 0);
	STORE(running, true);
	rte_eal_mp_remote_launch(work, NULL, SKIP_MAIN);
	for (size_t i = 0; i < RTE_DIM(helpers); i++)
		helper_start(&helpers[i], i < VISITORS ? visit : watch);
	result = add_events_slowly(seconds);
	STORE(running, false);
	for (size_t i = 0; i < RTE_DIM(helpers); i++)
		result |= helper_wait(&helpers[i]);
	while (LOAD(nb_finished) < rte_lcore_count() - 1)
		usleep(1000);
	RTE_LCORE_FOREACH_WORKER(id)
		result |= rte_eal_wait_lcore(id);
	PMU_TEST_STEP(result);
	PMU_TEST_STEP(look(last, &calls));
	PMU_TEST_WITHIN(calls, LOAD(seen.calls) - earlier, LOAD(seen.calls) - earlier);
	PMU_TEST_OK(rte_pmu_record_stop());
	rte_pmu_fini();
	return TEST_SUCCESS;
}

static int
no_count_goes_back_with_everything_at_once(void)
{
	const char *setting = getenv("DPDK_PMU_STRESS_SECONDS");
	long seconds = setting != NULL ? strtol(setting, NULL, 10) : 2;
	int result = TEST_SUCCESS;
	time_t end = time(NULL) + seconds;
	struct helper asker;

	TEST_ASSERT(seconds > 0, "DPDK_PMU_STRESS_SECONDS is %s", setting);
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal, .sa_flags = SA_RESTART },
		  NULL);
	pages = mmap(NULL, (size_t)RTE_MAX_LCORE * getpagesize(), PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	TEST_ASSERT(pages != MAP_FAILED, "%s", strerror(errno));
	STORE(asking, true);
	helper_start(&asker, ask);
	for (long left = seconds; left > 0 && result == TEST_SUCCESS; left = end - time(NULL))
		result = one_round(RTE_MIN(left, ROUND_SECONDS));
	STORE(asking, false);
	PMU_TEST_STEP(helper_wait(&asker) | result);
	printf("%u lcores for %ld s: %" PRIu64 " polls, %" PRIu64 " visits, %" PRIu64
	       " signals, %" PRIu64 " overflows, %" PRIu64 " snapshots, %" PRIu64 " replies\n",
	       rte_lcore_count() + VISITORS, seconds, seen.calls, seen.visits, seen.signals,
	       seen.overflows, seen.snapshots, seen.replies);
	TEST_ASSERT_EQUAL(seen.backwards, 0, "reads in a signal handler failed or went back");
	TEST_ASSERT(seen.visits > 0 && seen.signals > 0 && seen.overflows > 0, "a part never ran");
	TEST_ASSERT_EQUAL(pmu_test_perf_mappings(), 0, "a group is still open");
	return TEST_SUCCESS;
}

static int
telemetry_after_fini_knows_no_region(void)
{
	int fd = telemetry_connect();
	json_int_t calls;

	TEST_ASSERT(fd >= 0, "no telemetry: %s", strerror(errno));
	PMU_TEST_OK(rte_pmu_init());
	PMU_TEST_OK(rte_pmu_add_event(events[0]));
	PMU_TEST_OK(rte_pmu_region_register("outer"));
	rte_pmu_region_begin(OUTER);
	rte_pmu_region_end(OUTER, BURST);
	PMU_TEST_STEP(ask_all(fd, &calls));
	PMU_TEST_WITHIN(calls, 1, 1);
	rte_pmu_fini();
	PMU_TEST_STEP(ask_all(fd, &calls));
	TEST_ASSERT_EQUAL(calls, -1, "the region is still there");
	PMU_TEST_FAILS(rte_pmu_add_event(events[0]), -ENODEV, "not in use");
	return close(fd);
}

static struct unit_test_suite suite = {
	.suite_name = "stress",
	.setup = pmu_test_needs_perf,
	.unit_test_cases = {
		TEST_CASE(telemetry_after_fini_knows_no_region),
		TEST_CASE(no_count_goes_back_with_everything_at_once),
		TEST_CASES_END(),
	},
};

static int
test_stress(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(pmu_stress_autotest, test_stress);
