/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * A pipeline with known costs: net_null, lcore 1, ring "first", lcore 2, ring "second", lcore 3,
 * net_null. Its arguments, after EAL's, are words such as work2=400:
 *
 *   work1, work2, work3  Each stage's turns of a loop for each packet
 *   ms                   How long to run
 *   gap                  Microseconds between bursts into the first stage
 *   drop=1               The first stage frees what its ring refuses, and does not retry.
 *   yield=1              A stage that must wait gives its CPU to the others.
 *   workers              How many lcores share the second stage. The third comes after them.
 *   extras=1             Each stage also uses a free list and a mailbox in each burst.
 *   hang=2               That stage stops polling after 200 ms.
 *   alone=1              Print each stage's nanoseconds for a packet, run by turns on one thread.
 *
 * It ends by printing each lcore's packets.
 */

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include <rte_cycles.h>
#include <rte_ethdev.h>
#include <rte_ring.h>

#include "base/atomic.h"
#include "base/clock.h"

#define BURST 32
#define TRIALS 9
#define NEED(condition) ((condition) ? (void)0 : rte_exit(1, "failed: %s\n", #condition))

struct stage {
	struct rte_ring *in, *out, *mailbox;
	unsigned int number;
	long work;
	uint64_t packets;
} __rte_cache_aligned;

static struct stage stages[RTE_MAX_LCORE];
static struct rte_ring *free_list;
static char **words;
static long gap_ticks, drops, yields, hanger;
static RTE_ATOMIC(bool) stops, hangs;

static long
setting(const char *name, long usual)
{
	for (char **word = words; *word != NULL; word++)
		if (strncmp(*word, name, strlen(name)) == 0 && (*word)[strlen(name)] == '=')
			return strtol(*word + strlen(name) + 1, NULL, 10);
	return usual;
}

static bool
goes_on(void)
{
	return !rte_atomic_load_explicit(&stops, rte_memory_order_relaxed);
}

static void
wait_a_turn(void)
{
	if (yields)
		sched_yield();
}

/* Each turn waits for the last one's product, so its speed owes little to the CPU's other work. */
static __rte_noinline void
work(long turns)
{
	for (unsigned long value = 3; turns > 0; turns--) {
		value *= value;
		__asm__ volatile("" : "+r"(value));
	}
}

static __rte_noinline unsigned int
turn(struct stage *stage)
{
	struct rte_mbuf *packets[BURST];
	unsigned int count, sent = 0;
	void *token = NULL, *order;

	count = stage->in != NULL ?
			rte_ring_dequeue_burst(stage->in, (void **)packets, BURST, NULL) :
			rte_eth_rx_burst(0, 0, packets, BURST);
	if (stage->mailbox != NULL)
		rte_ring_sc_dequeue(stage->mailbox, &order);
	if (count == 0)
		return 0;
	if (free_list != NULL)
		NEED(rte_ring_dequeue(free_list, &token) == 0);
	work(stage->work * count);
	if (token != NULL)
		rte_ring_enqueue(free_list, token);
	for (;;) {
		sent += stage->out != NULL ?
				rte_ring_enqueue_burst(stage->out, (void **)packets + sent,
						       count - sent, NULL) :
				rte_eth_tx_burst(0, 0, packets + sent, count - sent);
		if (sent == count)
			return count;
		if ((drops && stage->in == NULL) || !goes_on())
			break;
		wait_a_turn();
	}
	rte_pktmbuf_free_bulk(packets + sent, count - sent);
	return count;
}

static int
run_stage(void *arg)
{
	struct stage *stage = arg;
	uint64_t due = 0;

	while (goes_on()) {
		unsigned int count;

		if (stage->number == hanger &&
		    rte_atomic_load_explicit(&hangs, rte_memory_order_relaxed))
			continue;
		/* The second port never has a packet, so polling it passes the time as idle. */
		if (stage->in == NULL && gap_ticks > 0) {
			while (rte_rdtsc() < due) {
				struct rte_mbuf *none[BURST];

				rte_eth_rx_burst(1, 0, none, BURST);
				wait_a_turn();
			}
			due = rte_rdtsc() + gap_ticks;
		}
		count = turn(stage);
		stage->packets += count;
		if (count == 0)
			wait_a_turn();
	}
	return 0;
}

static void
start_ports(void)
{
	struct rte_mempool *pool =
		rte_pktmbuf_pool_create("pool", 8191, 256, 0, 256, SOCKET_ID_ANY);
	uint16_t port;

	NEED(pool != NULL);
	RTE_ETH_FOREACH_DEV(port) {
		NEED(rte_eth_dev_configure(port, 1, 1, &(struct rte_eth_conf){ 0 }) == 0);
		NEED(rte_eth_rx_queue_setup(port, 0, 512, SOCKET_ID_ANY, NULL, pool) == 0);
		NEED(rte_eth_tx_queue_setup(port, 0, 512, SOCKET_ID_ANY, NULL) == 0);
		NEED(rte_eth_dev_start(port) == 0);
	}
}

static struct rte_ring *
ring(const char *name, unsigned int id, unsigned int flags)
{
	char full[RTE_RING_NAMESIZE];
	struct rte_ring *made;

	snprintf(full, sizeof(full), id > 0 ? "%s%u" : "%s", name, id);
	made = rte_ring_create(full, 1024, SOCKET_ID_ANY, flags);
	NEED(made != NULL);
	return made;
}

/* Each stage's own time for a packet: the least of several trials, by turns on this thread. */
static void
time_alone(unsigned int last)
{
	const unsigned int ids[] = { 1, 2, last }, bursts = 16;
	double least[] = { 1e18, 1e18, 1e18 };

	for (unsigned int trial = 0; trial < TRIALS; trial++) {
		for (size_t i = 0; i < RTE_DIM(ids); i++) {
			uint64_t start = rte_rdtsc_precise();

			for (unsigned int burst = 0; burst < bursts; burst++)
				NEED(turn(&stages[ids[i]]) == BURST);
			least[i] = RTE_MIN(least[i], (double)(rte_rdtsc_precise() - start));
		}
	}
	for (size_t i = 0; i < RTE_DIM(ids); i++)
		printf("alone %u %.2f\n", ids[i],
		       least[i] * PMU_NS_PER_S / (double)rte_get_tsc_hz() / (bursts * BURST));
}

int
main(int argc, char **argv)
{
	int used = rte_eal_init(argc, argv);
	struct rte_ring *first, *second;
	unsigned int last;

	NEED(used >= 0);
	words = argv + used + 1;
	last = 2 + (unsigned int)setting("workers", 1);
	NEED(rte_lcore_count() == last + 1);
	gap_ticks = setting("gap", 0) * (long)rte_get_tsc_hz() / 1000000;
	drops = setting("drop", 0);
	yields = setting("yield", 0);
	hanger = setting("hang", 0);
	start_ports();
	first = ring("first", 0, RING_F_SP_ENQ | (last > 3 ? 0 : RING_F_SC_DEQ));
	second = ring("second", 0, (last > 3 ? 0 : RING_F_SP_ENQ) | RING_F_SC_DEQ);
	if (setting("extras", 0)) {
		free_list = ring("free", 0, 0);
		for (unsigned int i = 0; i < 100; i++)
			rte_ring_enqueue(free_list, &stages[i % RTE_MAX_LCORE]);
	}
	for (unsigned int id = 1; id <= last; id++) {
		struct stage *stage = &stages[id];
		char name[8];

		stage->number = id == 1 ? 1 : id == last ? 3 : 2;
		snprintf(name, sizeof(name), "work%u", stage->number);
		stage->work = setting(name, 0);
		stage->in = id == 1 ? NULL : id == last ? second : first;
		stage->out = id == 1 ? first : id == last ? NULL : second;
		stage->mailbox = free_list != NULL ? ring("mailbox", id, 0) : NULL;
	}
	if (setting("alone", 0)) {
		time_alone(last);
		return rte_eal_cleanup();
	}
	for (unsigned int id = 1; id <= last; id++)
		rte_eal_remote_launch(run_stage, &stages[id], id);
	for (long ms = 0; ms < setting("ms", 500); ms += 50) {
		usleep(50000);
		rte_atomic_store_explicit(&hangs, ms >= 200, rte_memory_order_relaxed);
		/* The first mailbox is never written to. */
		for (unsigned int id = 2; free_list != NULL && id <= last; id++)
			rte_ring_enqueue(stages[id].mailbox, words);
	}
	if (hanger > 0)
		exit(0);
	rte_atomic_store_explicit(&stops, true, rte_memory_order_relaxed);
	rte_eal_mp_wait_lcore();
	for (unsigned int id = 1; id <= last; id++)
		printf("packets %u %" PRIu64 "\n", id, stages[id].packets);
	return rte_eal_cleanup();
}
