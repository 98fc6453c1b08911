/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Loads on one port. See known_port.h. */

#include <unistd.h>

#include <rte_cycles.h>
#include <rte_launch.h>

#include "known_port.h"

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

/* The queue takes half of each burst, and the rest is dropped. */
static void
load_dropping(void)
{
	room = BURST / 2;
	load_saturated();
}

/* After a refusal it waits for 10 us, which is too short for a look at the clock to show. */
static void
load_patient(void)
{
	for (unsigned long round = 0; round < rounds; round++) {
		room = 0;
		forward(0);
		rte_delay_us_block(10);
		room = BURST;
		rte_eth_tx_burst(0, 0, packets, BURST);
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

static const struct load loads[] = {
	LOAD(saturated), LOAD(nearly),	LOAD(light),   LOAD(between),  LOAD(buffered),
	LOAD(periodic),	 LOAD(blocked), LOAD(sleepy),  LOAD(fed),      LOAD(stalling),
	LOAD(hangs),	 LOAD(returns), LOAD(covered), LOAD(dropping), LOAD(patient),
};

int
main(int argc, char **argv)
{
	run_load(argc, argv, loads, RTE_DIM(loads));
	print_truth();
	return 0;
}
