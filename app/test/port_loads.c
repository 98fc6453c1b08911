/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Loads with known costs, on a driver that lies beneath the plugin's wrappers. The driver and the
 * application only spin, and count their turns. Its arguments are a load and a number of rounds.
 * It prints the instructions for each packet in each span of each queue, at two to a turn.
 */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rte_cycles.h>
#include <rte_ethdev.h>
#include <rte_launch.h>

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
load_saturated(void)
{
	for (unsigned long round = 0; round < rounds; round++) {
		forward(0);
		forward(1);
	}
}

/* One queue, which is empty at every sixth poll. */
static void
load_nearly(void)
{
	for (unsigned long round = 0; round < rounds; round++) {
		forward(0);
		if (round % 5 == 4)
			poll_empty(0);
	}
}

/* An empty poll is about 50 instructions, so this is busy for about 1% of its time. */
static void
load_light(void)
{
	for (unsigned long round = 0; round < rounds; round++) {
		for (unsigned int poll = 0; poll < 14000; poll++)
			poll_empty(poll % 2);
		forward(round % 2);
	}
}

static void
load_between(void)
{
	for (unsigned long round = 0; round < rounds; round++) {
		for (uint16_t busy = 0; busy < 2; busy++) {
			forward(busy);
			for (uint16_t queue = 2 + busy; queue < QUEUES; queue += 2)
				poll_empty(queue);
		}
	}
}

/* One buffer for both queues, which is sent when it is full, and now and then after idling. */
static void
load_buffered(void)
{
	uint16_t held = 0;

	for (unsigned long round = 0; round < 2 * rounds; round++) {
		uint16_t queue = round % 2, count = queue == 0 ? 20 : 7;

		receive(queue, count, process_turns[queue]);
		held += count;
		if (held >= BURST)
			held -= rte_eth_tx_burst(0, 0, packets, BURST);
		if (round % 50 == 49) {
			for (unsigned int poll = 0; poll < 20; poll++)
				poll_empty(poll % 2);
			held -= rte_eth_tx_burst(0, 0, packets, held);
		}
	}
}

/* A third of queue 0's work comes at every 16th round, and a fifth of queue 1's at every 512th. */
static void
load_periodic(void)
{
	for (unsigned long round = 0; round < rounds; round++) {
		receive(0, BURST, process_turns[0] * (round % 16 == 0 ? 9 : 1));
		rte_eth_tx_burst(0, 0, packets, BURST);
		receive(1, BURST, process_turns[1] * (round % 512 == 511 ? 129 : 1));
		rte_eth_tx_burst(0, 0, packets, BURST);
	}
}

/* The queue is full for 200 us in each burst. */
static void
load_blocked(void)
{
	for (unsigned long round = 0; round < rounds; round++) {
		uint64_t end = rte_get_tsc_cycles() + rte_get_tsc_hz() / 5000;

		receive(0, BURST, process_turns[0]);
		for (room = 0; rte_eth_tx_burst(0, 0, packets, BURST) == 0;)
			room = rte_get_tsc_cycles() < end ? 0 : BURST;
	}
}

static void
load_sleepy(void)
{
	for (unsigned long round = 0; round < rounds; round++) {
		poll_empty(0);
		usleep(2000);
		forward(0);
	}
}

/* Its packets come from somewhere that is not seen, after it has stopped polling. */
static void
load_fed(void)
{
	for (unsigned int round = 0; round < 10000; round++)
		forward(0);
	for (unsigned long round = 0; round < rounds; round++) {
		rte_delay_us_block(1000);
		rte_eth_tx_burst(0, 0, packets, BURST);
	}
}

/* One stall of 3 ms in every 20,000 rounds, after which 400 packets wait. */
static void
load_stalling(void)
{
	for (unsigned long round = 1; round <= rounds; round++) {
		waiting = round % 20000 == 10001 ? 400 : 0;
		forward(0);
		receive(1, BURST, process_turns[1]);
		if (round % 20000 == 10000)
			rte_delay_us_block(3000);
		rte_eth_tx_burst(0, 0, packets, BURST);
	}
}

static int
forward_for_a_while(void *then_hangs)
{
	for (uint64_t end = rte_get_tsc_cycles() + rte_get_tsc_hz() / 4;
	     rte_get_tsc_cycles() < end;)
		forward(0);
	while (then_hangs != NULL)
		rte_pause();
	return 0;
}

static void
load_hangs(void)
{
	rte_eal_remote_launch(forward_for_a_while, &rounds, 1);
	usleep(1000 * rounds);
}

static void
load_returns(void)
{
	for (unsigned int turn = 0; turn < 2; turn++) {
		rte_eal_remote_launch(forward_for_a_while, NULL, 1);
		rte_eal_wait_lcore(1);
		usleep(1000 * rounds);
	}
}

/* The application puts the driver's place in the table to its own use. */
static uint16_t
own_receive(void *queue, struct rte_mbuf **mbufs, uint16_t count)
{
	return driver_receive(queue, mbufs, count);
}

static void
load_covered(void)
{
	forward_for_a_while(NULL);
	rte_eth_fp_ops[0].rx_pkt_burst = own_receive;
	for (unsigned long round = 0; round < rounds; round++)
		forward_for_a_while(NULL);
	NEED(rte_eth_fp_ops[0].rx_pkt_burst == own_receive);
}

#define LOAD(name) { #name, load_##name }

static const struct load {
	const char *name;
	void (*run)(void);
} loads[] = {
	LOAD(saturated), LOAD(nearly),	LOAD(light),   LOAD(between), LOAD(buffered),
	LOAD(periodic),	 LOAD(blocked), LOAD(sleepy),  LOAD(fed),     LOAD(stalling),
	LOAD(hangs),	 LOAD(returns), LOAD(covered),
};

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

int
main(int argc, char **argv)
{
	int used = rte_eal_init(argc, argv);
	const struct load *load = loads;
	uint64_t cpu_ns;

	NEED(used >= 0 && argc == used + 3);
	while (strcmp(load->name, argv[used + 1]) != 0)
		NEED(++load < loads + RTE_DIM(loads));
	rounds = strtoul(argv[used + 2], NULL, 10);
	start();
	cpu_ns = pmu_now_ns(CLOCK_THREAD_CPUTIME_ID);
	load->run();
	printf("cpu_ns %" PRIu64 "\n", pmu_now_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns);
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
	return 0;
}
