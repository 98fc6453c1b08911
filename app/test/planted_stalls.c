/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * A poller on a worker lcore, with stalls of known causes. Its arguments:
 *
 *   regions|port MICROSECONDS,... PLANTING...   or "all"
 *   regions|port storm faults|calls             prints its rate in each tenth of a second
 *   regions|port hang spin|mutex                and ends only when it is killed
 *   regions|port healthy MILLISECONDS
 *   regions|port first MICROSECONDS             sleeps in its very first burst
 *
 * It prints a line of JSON for each planting, with the tsc at its two ends. One that the machine
 * has stretched by half, or cut to half, is planted again.
 */

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <rte_cycles.h>
#include <rte_ethdev.h>
#include <rte_launch.h>

#include <rte_pmu.h>
#include <rte_pmu_region.h>

#include "base/clock.h"
#include "plantings.h"

#define BURST 32
#define TRIES 12
#define START_US 300000
#define BETWEEN_US 3000
#define STORM_TENTHS 8

static int region = -1;
static char **words;
static unsigned int main_cpu;

static uint64_t
ticks_of_us(uint64_t us)
{
	return us * (rte_get_tsc_hz() / 1e6);
}

static __rte_noinline struct stretch
handle_burst(void (*stall)(uint64_t amount), uint64_t amount)
{
	struct rte_mbuf *packets[BURST];
	struct stretch took = { 0 };
	uint16_t count = 0;

	if (region >= 0)
		rte_pmu_region_begin(region);
	else
		count = rte_eth_rx_burst(0, 0, packets, BURST);
	if (stall != NULL) {
		took.start = rte_rdtsc();
		stall(amount);
		took.end = rte_rdtsc();
	} else {
		dawdle();
	}
	if (region >= 0)
		rte_pmu_region_end(region, 1);
	else if (count > 0)
		rte_eth_tx_burst(0, 0, packets, count);
	return took;
}

static void
poll_for(uint64_t us)
{
	for (uint64_t end = rte_rdtsc() + ticks_of_us(us); rte_rdtsc() < end;)
		handle_burst(NULL, 0);
}

static struct stretch
await(const struct planting *planting, bool *is_ours)
{
	struct stretch longest = { 0 };
	uint64_t last = rte_rdtsc(), now;
	bool is_over;

	/* The gap may come between any two of these steps, so there is a reading after the last. */
	do {
		struct stretch known = longest;

		handle_burst(NULL, 0);
		is_over = planting->is_over(longest, is_ours);
		now = rte_rdtsc();
		if (now - last > longest.end - longest.start)
			longest = (struct stretch){ last, now };
		last = now;
		is_over &=
			longest.start == known.start || known.end - known.start > ticks_of_us(100);
		if (is_over)
			longest = known;
	} while (!is_over);
	return longest;
}

/* How long this thread has waited for a CPU. */
static double
waited_ns(void)
{
	static int fd = -1;
	char text[96] = "";

	if (fd < 0)
		fd = open("/proc/thread-self/schedstat", O_RDONLY);
	NEED(pread(fd, text, sizeof(text) - 1, 0) > 0);
	return strtod(strchr(text, ' '), NULL);
}

static void
plant(const struct planting *planting, uint64_t us)
{
	double unit_ns = planting->unit_ns ?: 1, best_ns = 1e18;
	const char *outcome = "stretched";
	struct stretch took = { 0 };

	for (unsigned int try = 0; try < TRIES; try++) {
		uint64_t amount = RTE_MAX(us * 1000 / unit_ns, 1.0);
		bool is_ours = true;
		double ns, waited;

		if (planting->prepare != NULL && !planting->prepare(amount)) {
			outcome = "impossible";
			break;
		}
		if (planting->stall != NULL)
			poll_for(BETWEEN_US);
		waited = waited_ns();
		took = planting->stall != NULL ? handle_burst(planting->stall, amount) :
						 await(planting, &is_ours);
		/* One that waits for a helper is no longer for having been preempted. */
		is_ours &= planting->takes_cpu || waited_ns() - waited < us * 1e3 / 4;
		poll_for(BETWEEN_US);
		if (planting->tidy != NULL)
			planting->tidy();
		poll_for(BETWEEN_US);
		ns = (took.end - took.start) * 1e9 / rte_get_tsc_hz();
		/* Its unit's time is the least that has been seen, so the first try only finds
		 * that. */
		if (planting->unit_ns != 0 && (is_ours || planting->stall != NULL))
			unit_ns = best_ns = RTE_MIN(best_ns, ns / amount);
		if (is_ours && ns > us * 500 && ns < us * 1500 &&
		    (try > 0 || planting->unit_ns == 0)) {
			outcome = "planted";
			break;
		}
	}
	printf("{\"name\": \"%s\", \"us\": %" PRIu64 ", \"outcome\": \"%s\", \"start\": %" PRIu64
	       ", \"end\": %" PRIu64 "}\n",
	       planting->name, us, outcome, took.start, took.end);
}

static void
plant_all(const char *lengths, char **names)
{
	for (char *end; *lengths != '\0'; lengths = end + (*end == ',')) {
		uint64_t us = strtoull(lengths, &end, 10);

		NEED(us > 0);
		for (char **name = names; *name != NULL; name++)
			for (const struct planting *each = plantings; each->name != NULL; each++)
				if (strcmp(*name, "all") == 0 || strcmp(*name, each->name) == 0)
					plant(each, us);
	}
}

static void
make_call(uint64_t count)
{
	while (count-- > 0)
		syscall(SYS_getppid);
}

/* Reads take the one page of zeroes, so these faults need no memory. */
static void
take_faults(uint64_t count)
{
	static volatile char *pages;
	size_t size = getpagesize();

	if (pages == NULL)
		pages = mmap(NULL, count * size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (uint64_t i = 0; i < count; i++)
		(void)pages[i * size];
	madvise((void *)(uintptr_t)pages, count * size, MADV_DONTNEED);
}

/* The rate is for each second that it has had its CPU, so other work changes it little. */
static void
storm(void (*stall)(uint64_t count), uint64_t count)
{
	for (unsigned int tenth = 0; tenth < STORM_TENTHS; tenth++) {
		uint64_t end = rte_rdtsc() + ticks_of_us(100000), done = 0;
		uint64_t began = pmu_now_ns(CLOCK_THREAD_CPUTIME_ID);

		for (; rte_rdtsc() < end; done += count)
			handle_burst(stall, count);
		printf("{\"per_second\": %.0f}\n",
		       done * 1e9 / (pmu_now_ns(CLOCK_THREAD_CPUTIME_ID) - began));
	}
}

static __rte_noinline void
hang_here(uint64_t sleeps)
{
	pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

	for (;;)
		if (sleeps)
			pthread_mutex_lock(&mutex);
}

static __rte_noinline void
sleep_first(uint64_t us)
{
	NEED(usleep(us) == 0);
}

static int
main_loop(void *arg __rte_unused)
{
	if (strcmp(words[0], "first") == 0) {
		handle_burst(sleep_first, strtoull(words[1], NULL, 10));
		poll_for(BETWEEN_US);
		return 0;
	}
	plantings_settle(main_cpu);
	/* The observer moves off an lcore's CPU when it has seen that at work. */
	poll_for(BETWEEN_US);
	usleep(START_US);
	poll_for(4 * BETWEEN_US);
	if (strcmp(words[0], "storm") == 0 && strcmp(words[1], "faults") == 0)
		storm(take_faults, 32);
	else if (strcmp(words[0], "storm") == 0)
		storm(make_call, 16);
	else if (strcmp(words[0], "hang") == 0)
		handle_burst(hang_here, strcmp(words[1], "mutex") == 0);
	else if (strcmp(words[0], "healthy") == 0)
		poll_for(strtoull(words[1], NULL, 10) * 1000);
	else
		plant_all(words[0], words + 1);
	return 0;
}

static void
start_port(void)
{
	struct rte_mempool *pool = rte_pktmbuf_pool_create(
		"packets", 1023, 128, 0, RTE_MBUF_DEFAULT_BUF_SIZE, SOCKET_ID_ANY);

	NEED(pool != NULL && rte_eth_dev_configure(0, 1, 1, &(struct rte_eth_conf){ 0 }) == 0 &&
	     rte_eth_rx_queue_setup(0, 0, 512, SOCKET_ID_ANY, NULL, pool) == 0 &&
	     rte_eth_tx_queue_setup(0, 0, 512, SOCKET_ID_ANY, NULL) == 0 &&
	     rte_eth_dev_start(0) == 0);
}

int
main(int argc, char **argv)
{
	unsigned int worker;
	int used;

	plantings_start();
	used = rte_eal_init(argc, argv);
	NEED(used > 0 && argc - used >= 4);
	words = argv + used + 2;
	main_cpu = sched_getcpu();
	if (strcmp(argv[used + 1], "regions") == 0)
		NEED(rte_pmu_init() == 0 && (region = rte_pmu_region_register("burst")) >= 0);
	else
		start_port();
	worker = rte_get_next_lcore(-1, true, false);
	NEED(rte_eal_remote_launch(main_loop, NULL, worker) == 0);
	/* rte_eal_wait_lcore() would spin, on the CPU that the helpers and the observer need. */
	while (rte_eal_get_lcore_state(worker) != WAIT)
		usleep(50000);
	if (region >= 0)
		rte_pmu_fini();
	else
		rte_eth_dev_stop(0);
	return rte_eal_cleanup();
}
