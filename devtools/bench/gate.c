/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* A forwarder that hashes each packet so many times, for so many milliseconds. */

#include <stdlib.h>

#include <rte_cycles.h>
#include <rte_ethdev.h>
#include <rte_jhash.h>

#define BURST 32
#define RING 512

static void
start_port(void)
{
	struct rte_mempool *pool = rte_pktmbuf_pool_create(
		"pool", 1023, 128, 0, RTE_MBUF_DEFAULT_BUF_SIZE, SOCKET_ID_ANY);

	if (pool == NULL || rte_eth_dev_configure(0, 1, 1, &(struct rte_eth_conf){ 0 }) < 0 ||
	    rte_eth_rx_queue_setup(0, 0, RING, SOCKET_ID_ANY, NULL, pool) < 0 ||
	    rte_eth_tx_queue_setup(0, 0, RING, SOCKET_ID_ANY, NULL) < 0 || rte_eth_dev_start(0) < 0)
		rte_exit(EXIT_FAILURE, "The port did not start.\n");
}

int
main(int argc, char **argv)
{
	int used = rte_eal_init(argc, argv);
	unsigned long hashes;
	uint64_t end;

	if (used < 0 || argc != used + 3)
		rte_exit(EXIT_FAILURE, "usage: gate EAL-OPTIONS -- HASHES MILLISECONDS\n");
	hashes = strtoul(argv[used + 1], NULL, 10);
	start_port();
	end = rte_get_tsc_cycles() + strtoul(argv[used + 2], NULL, 10) * rte_get_tsc_hz() / 1000;
	while (rte_get_tsc_cycles() < end) {
		struct rte_mbuf *packets[BURST];
		uint16_t count = rte_eth_rx_burst(0, 0, packets, BURST), sent;

		for (uint16_t i = 0; i < count; i++)
			for (unsigned long round = 0; round < hashes; round++)
				packets[i]->hash.usr =
					rte_jhash(rte_pktmbuf_mtod(packets[i], void *), 12,
						  packets[i]->hash.usr);
		sent = rte_eth_tx_burst(0, 0, packets, count);
		rte_pktmbuf_free_bulk(packets + sent, count - sent);
	}
	return rte_eal_cleanup();
}
