/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef KNOWN_PORT_H
#define KNOWN_PORT_H

/*
 * For a program of loads with known costs, on a driver that lies beneath the plugin's wrappers. The
 * driver and the application only spin, and count their turns. Its arguments are a load and a
 * number of rounds. It prints the instructions for each packet in each span of each queue, at two
 * to a turn.
 */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <rte_ethdev.h>

#include "base/clock.h"
#include "compat/ethdev.h"

#define BURST 32
#define QUEUES 64
#define RING_SIZE 512
#define SEND_TURNS 16 /* For each packet. */
#define NEED(condition) ((condition) ? (void)0 : rte_exit(99, "failed: %s\n", #condition))

static const uint64_t receive_turns[2] = { 400, 800 }, process_turns[2] = { 2000, 3000 };

static struct rte_mbuf *packets[2 * BURST]; /* They are never looked at. */
static struct {
	uint64_t packets, receive, process;
} truth[2];

/* What the driver is to do at its next call. */
static uint64_t next_turns;
static uint16_t next_count, room = UINT16_MAX;
static int waiting;
static unsigned long rounds;

static __rte_always_inline void
spin(uint64_t turns)
{
	do
		__asm__ volatile("" : "+r"(turns));
	while (--turns > 0);
}

static uint16_t
driver_receive(void *queue __rte_unused, struct rte_mbuf **mbufs __rte_unused,
	       uint16_t count __rte_unused)
{
	spin(next_turns);
	return next_count;
}

static uint16_t
driver_transmit(void *queue __rte_unused, struct rte_mbuf **mbufs __rte_unused, uint16_t count)
{
	count = RTE_MIN(count, room);
	spin(1 + count * SEND_TURNS);
	return count;
}

static int
driver_depth(void *queue __rte_unused)
{
	return waiting;
}

static __rte_always_inline void
poll_empty(uint16_t queue)
{
	next_turns = 10;
	next_count = 0;
	rte_eth_rx_burst(0, queue, packets, BURST);
}

static __rte_always_inline void
receive(uint16_t queue, uint16_t count, uint64_t turns)
{
	next_turns = receive_turns[queue];
	next_count = count;
	truth[queue].packets += rte_eth_rx_burst(0, queue, packets, BURST);
	truth[queue].receive += next_turns;
	truth[queue].process += turns;
	spin(turns);
}

static __rte_always_inline void
forward(uint16_t queue)
{
	receive(queue, BURST, process_turns[queue]);
	rte_eth_tx_burst(0, 0, packets, BURST);
}

static void
start(void)
{
	struct rte_mempool *pool =
		rte_pktmbuf_pool_create("pool", 63, 0, 0, RTE_MBUF_DEFAULT_BUF_SIZE, SOCKET_ID_ANY);
	struct pmu_eth_functions *driver = (void *)rte_eth_dev_allocated("net_null0");

	NEED(pool != NULL && driver != NULL);
	NEED(rte_eth_dev_configure(0, QUEUES, 1, &(struct rte_eth_conf){ 0 }) == 0);
	for (uint16_t queue = 0; queue < QUEUES; queue++)
		NEED(rte_eth_rx_queue_setup(0, queue, RING_SIZE, SOCKET_ID_ANY, NULL, pool) == 0);
	NEED(rte_eth_tx_queue_setup(0, 0, RING_SIZE, SOCKET_ID_ANY, NULL) == 0);
	driver->rx_pkt_burst = driver_receive;
	driver->tx_pkt_burst = driver_transmit;
	NEED(rte_eth_dev_start(0) == 0);
	/* Its result has been both signed and unsigned. */
	rte_eth_fp_ops[0].rx_queue_count = (eth_rx_queue_count_t)(void (*)(void))driver_depth;
}

#define LOAD(name) { #name, load_##name }

struct load {
	const char *name;
	void (*run)(void);
};

static void
run_load(int argc, char **argv, const struct load *loads, size_t count)
{
	int used = rte_eal_init(argc, argv);
	const struct load *load = loads;
	uint64_t cpu_ns;

	NEED(used >= 0 && argc == used + 3);
	while (strcmp(load->name, argv[used + 1]) != 0)
		NEED(++load < loads + count);
	rounds = strtoul(argv[used + 2], NULL, 10);
	start();
	cpu_ns = pmu_now_ns(CLOCK_THREAD_CPUTIME_ID);
	load->run();
	printf("cpu_ns %" PRIu64 "\n", pmu_now_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns);
}

static inline void
print_truth(void)
{
	printf("received %" PRIu64 "\n", truth[0].packets + truth[1].packets);
	for (unsigned int queue = 0; queue < 2; queue++)
		if (truth[queue].packets > 0)
			printf("truth port0.rx%u receive %.3f\ntruth port0.rx%u process %.3f\n"
			       "truth port0.rx%u transmit %d\n",
			       queue,
			       2. * (double)truth[queue].receive / (double)truth[queue].packets,
			       queue,
			       2. * (double)truth[queue].process / (double)truth[queue].packets,
			       queue, 2 * SEND_TURNS);
}

#endif /* KNOWN_PORT_H */
