/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Pollers that each have one fault, and the same with its finding's advice followed. See
 * known_port.h. Here the number of rounds is how many milliseconds to run.
 */

#include <pthread.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#include <rte_cycles.h>
#include <rte_launch.h>
#include <rte_ring.h>

#include "base/atomic.h"
#include "known_port.h"

#define CHORE_US 5000
#define CHORE_EVERY_US 25000
#define CHORE_BYTES (8 << 20)
#define CHORES 16
#define GUEST_START_US 600000

static RTE_ATOMIC(bool) is_over;
static char *table;

static uint64_t
in_us(uint64_t us)
{
	return rte_get_tsc_cycles() + us * rte_get_tsc_hz() / 1000000;
}

static bool
goes_on(void)
{
	static uint64_t end;

	/* An emulated observer needs time to start, once the lcore has shown itself. */
	if (end == 0 && getenv("DPDK_PMU_GUEST") != NULL) {
		for (uint64_t shown = in_us(3000); rte_get_tsc_cycles() < shown;)
			poll_empty(0);
		usleep(GUEST_START_US);
	}
	end = end ?: in_us(1000 * rounds);
	return rte_get_tsc_cycles() < end;
}

/* Busy for about a tenth of the time. */
static void
forward_lightly(uint16_t queue)
{
	forward(queue);
	for (uint64_t end = in_us(30); rte_get_tsc_cycles() < end;)
		poll_empty(queue);
}

/* Now and then it does a chore, in the midst of a burst. */
static void
poll_and(void (*chore)(void))
{
	uint64_t due = in_us(CHORE_EVERY_US);

	while (goes_on()) {
		forward_lightly(0);
		if (chore == NULL || rte_get_tsc_cycles() < due)
			continue;
		receive(0, BURST, 1);
		chore();
		rte_eth_tx_burst(0, 0, packets, BURST);
		due = in_us(CHORE_EVERY_US);
	}
}

static void
load_healthy(void)
{
	poll_and(NULL);
}

static __rte_noinline void
write_log(void)
{
	usleep(CHORE_US);
}

static void
load_sleeps(void)
{
	poll_and(write_log);
}

static __rte_noinline void
age_flows(void)
{
	for (uint64_t end = in_us(CHORE_US); rte_get_tsc_cycles() < end;)
		spin(10000);
}

static void
load_loops(void)
{
	poll_and(age_flows);
}

static void
make_keys(void)
{
	static char keys[1 << 21];

	NEED(getrandom(keys, sizeof(keys), 0) > 0);
}

static void
load_calls(void)
{
	poll_and(make_keys);
}

static __rte_noinline void
grow_table(void)
{
	static size_t at;

	for (size_t end = at + CHORE_BYTES; at < end && at < CHORES * CHORE_BYTES; at += 1 << 14)
		*(volatile char *)&table[at] = 1;
}

static void
map_table(int flags)
{
	table = mmap(NULL, CHORES * CHORE_BYTES, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
	NEED(table != MAP_FAILED);
}

static void
load_faults(void)
{
	map_table(0);
	madvise(table, CHORES * CHORE_BYTES, MADV_NOHUGEPAGE);
	poll_and(grow_table);
}

static void
load_faults_mended(void)
{
	map_table(MAP_POPULATE);
	poll_and(grow_table);
}

static void *
change_protection(void *arg __rte_unused)
{
	while (!rte_atomic_load_explicit(&is_over, rte_memory_order_relaxed)) {
		*(volatile char *)table = 1;
		mprotect(table, 1, PROT_READ);
		mprotect(table, 1, PROT_READ | PROT_WRITE);
	}
	return NULL;
}

static void
load_shootdowns(void)
{
	pthread_attr_t attributes;
	pthread_t thread;
	cpu_set_t others;

	map_table(0);
	memset(&others, 0xff, sizeof(others));
	CPU_CLR(sched_getcpu(), &others);
	pthread_attr_init(&attributes);
	pthread_attr_setaffinity_np(&attributes, sizeof(others), &others);
	NEED(pthread_create(&thread, &attributes, change_protection, NULL) == 0);
	poll_and(NULL);
	rte_atomic_store_explicit(&is_over, true, rte_memory_order_relaxed);
	pthread_join(thread, NULL);
}

static void
forward_bursts_of(uint16_t count)
{
	while (goes_on()) {
		receive(0, count, 20 * count);
		rte_eth_tx_burst(0, 0, packets, count);
	}
}

static void
load_singles(void)
{
	forward_bursts_of(1);
}

static void
load_bursts(void)
{
	forward_bursts_of(BURST);
}

static void
load_refused(void)
{
	room = BURST / 2;
	poll_and(NULL);
}

/* Each burst takes an object, and gives it back or not. */
static void
use_pool(int socket, bool frees)
{
	struct rte_mempool *pool =
		rte_pktmbuf_pool_create("buffers", 255, 0, 0, RTE_MBUF_DEFAULT_BUF_SIZE, socket);

	NEED(pool != NULL && rte_pktmbuf_alloc(pool) != NULL);
	while (goes_on()) {
		struct rte_mbuf *packet = rte_pktmbuf_alloc(pool);

		forward_lightly(0);
		if (frees)
			rte_pktmbuf_free(packet);
	}
}

static void
load_leaks(void)
{
	use_pool((int)rte_socket_id(), false);
}

static void
load_frees(void)
{
	use_pool((int)rte_socket_id(), true);
}

static void
load_far_pool(void)
{
	use_pool(rte_socket_id() == 0, true);
}

static int
poll_on_worker(void *arg __rte_unused)
{
	poll_and(NULL);
	return 0;
}

/* The port is on the node of the main lcore, which made it. */
static void
load_worker(void)
{
	NEED(rte_eal_remote_launch(poll_on_worker, NULL, 1) == 0);
	while (rte_eal_get_lcore_state(1) != WAIT)
		usleep(50000);
}

static struct rte_ring *stage_ring;
static uint64_t stage_turns;

static int
take_from_ring(void *arg __rte_unused)
{
	struct rte_mbuf *taken[BURST];

	while (!rte_atomic_load_explicit(&is_over, rte_memory_order_relaxed)) {
		unsigned int count =
			rte_ring_dequeue_burst(stage_ring, (void **)taken, BURST, NULL);

		if (count == 0)
			continue;
		spin(stage_turns * count);
		rte_eth_tx_burst(0, 0, taken, (uint16_t)count);
	}
	return 0;
}

/* It drops what the ring refuses. */
static void
feed_worker(uint64_t turns)
{
	stage_turns = turns;
	stage_ring = rte_ring_create("work", 1 << 17, SOCKET_ID_ANY, RING_F_SP_ENQ | RING_F_SC_DEQ);
	NEED(stage_ring != NULL && rte_eal_remote_launch(take_from_ring, NULL, 1) == 0);
	while (goes_on()) {
		receive(0, BURST, 1);
		rte_ring_enqueue_burst(stage_ring, (void **)packets, BURST, NULL);
		for (uint64_t end = in_us(2); rte_get_tsc_cycles() < end;)
			poll_empty(0);
	}
	rte_atomic_store_explicit(&is_over, true, rte_memory_order_relaxed);
	rte_eal_wait_lcore(1);
}

static void
load_slow_stage(void)
{
	feed_worker(5000);
}

static void
load_quick_stage(void)
{
	feed_worker(1);
}

static const struct load loads[] = {
	LOAD(healthy),	LOAD(sleeps),	     LOAD(loops),      LOAD(calls),
	LOAD(faults),	LOAD(faults_mended), LOAD(shootdowns), LOAD(singles),
	LOAD(bursts),	LOAD(refused),	     LOAD(leaks),      LOAD(frees),
	LOAD(far_pool), LOAD(worker),	     LOAD(slow_stage), LOAD(quick_stage),
};

int
main(int argc, char **argv)
{
	run_load(argc, argv, loads, RTE_DIM(loads));
	return 0;
}
