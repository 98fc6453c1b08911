/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * testpmd's io loop on net_null, by turns through the plugin's wrappers and straight to the driver.
 * Its arguments are the number of Rx queues, of which one is busy, and of pairs of turns. It prints
 * the thread's CPU time for a round, in each turn of each pair.
 */

#include <stdlib.h>

#include "base/clock.h"
#include "compat/ethdev.h"

#define BURST 32
#define POLLS_A_TURN 20000
#define WARM_UP_PAIRS 10
#define NEED(condition) ((condition) ? (void)0 : rte_exit(1, "failed: %s\n", #condition))

static eth_rx_burst_t null_receive;
static void *busy_queue;

static uint16_t
receive_from_one(void *queue, struct rte_mbuf **packets, uint16_t room)
{
	return queue == busy_queue ? null_receive(queue, packets, room) : 0;
}

static __rte_noinline double
turn(eth_rx_burst_t receive, eth_tx_burst_t transmit, uint16_t queues)
{
	const struct rte_eth_fp_ops *ops = &rte_eth_fp_ops[0];
	unsigned int rounds = RTE_MAX(POLLS_A_TURN / queues, 10000);
	uint64_t start = pmu_now_ns(CLOCK_THREAD_CPUTIME_ID);
	struct rte_mbuf *packets[BURST];

	for (unsigned int round = 0; round < rounds; round++) {
		for (uint16_t queue = 0; queue < queues; queue++) {
			uint16_t count = receive(ops->rxq.data[queue], packets, BURST);

			if (count > 0)
				transmit(ops->txq.data[0], packets, count);
		}
	}
	return (double)(pmu_now_ns(CLOCK_THREAD_CPUTIME_ID) - start) / rounds;
}

int
main(int argc, char **argv)
{
	int used = rte_eal_init(argc, argv);
	struct pmu_eth_functions *driver;
	struct rte_mempool *pool;
	uint16_t queues;

	NEED(used >= 0 && argc == used + 3);
	queues = (uint16_t)strtoul(argv[used + 1], NULL, 10);
	pool = rte_pktmbuf_pool_create("pool", 2047, 250, 0, RTE_MBUF_DEFAULT_BUF_SIZE,
				       SOCKET_ID_ANY);
	driver = (void *)rte_eth_dev_allocated("net_null0");
	NEED(pool != NULL && driver != NULL && queues > 0);
	NEED(rte_eth_dev_configure(0, queues, 1, &(struct rte_eth_conf){ 0 }) == 0);
	for (uint16_t queue = 0; queue < queues; queue++)
		NEED(rte_eth_rx_queue_setup(0, queue, 512, SOCKET_ID_ANY, NULL, pool) == 0);
	NEED(rte_eth_tx_queue_setup(0, 0, 512, SOCKET_ID_ANY, NULL) == 0);
	null_receive = driver->rx_pkt_burst;
	if (queues > 1)
		driver->rx_pkt_burst = receive_from_one;
	NEED(rte_eth_dev_start(0) == 0);
	busy_queue = rte_eth_fp_ops[0].rxq.data[0];
	NEED(rte_eth_fp_ops[0].rx_pkt_burst != driver->rx_pkt_burst);
	for (long pair = -WARM_UP_PAIRS; pair < strtol(argv[used + 2], NULL, 10); pair++) {
		double bare = turn(driver->rx_pkt_burst, driver->tx_pkt_burst, queues);
		double wrapped = turn(rte_eth_fp_ops[0].rx_pkt_burst,
				      rte_eth_fp_ops[0].tx_pkt_burst, queues);

		if (pair >= 0)
			printf("turns %.3f %.3f\n", bare, wrapped);
	}
	return 0;
}
