/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Forward packets, and put the lcore's counters into DPDK's trace after each burst.
 * Each port sends back what it receives, and the ports are shared out among the lcores.
 *
 *   RTE_PMU_EVENTS=cycles,instructions dpdk-pmu-forward --no-huge -m 128 --no-pci -l 0-1 \
 *           --vdev net_null0 --vdev net_null1 --trace=lib.pmu --trace-dir=. -- [BURSTS]
 */

#include <inttypes.h>
#include <stdlib.h>

#include <rte_ethdev.h>
#include <rte_pmu_trace.h>

#define BURST 32
#define RING 512
#define MBUFS_PER_PORT 2048

static unsigned long bursts = 10000;

static int
port_start(uint16_t port, struct rte_mempool *pool)
{
	const struct rte_eth_conf conf = { 0 };
	int ret = rte_eth_dev_configure(port, 1, 1, &conf);

	if (ret == 0)
		ret = rte_eth_rx_queue_setup(port, 0, RING, SOCKET_ID_ANY, NULL, pool);
	if (ret == 0)
		ret = rte_eth_tx_queue_setup(port, 0, RING, SOCKET_ID_ANY, NULL);
	return ret == 0 ? rte_eth_dev_start(port) : ret;
}

static uint16_t
forward_burst(uint16_t port)
{
	struct rte_mbuf *packets[BURST];
	uint16_t received = rte_eth_rx_burst(port, 0, packets, BURST);
	uint16_t sent = rte_eth_tx_burst(port, 0, packets, received);

	rte_pktmbuf_free_bulk(packets + sent, received - sent);
	return sent;
}

/* Counts start at 0 when the lcore opens its group, which it did just before forwarding. */
static void
print_counts(uint64_t packets)
{
	uint64_t count;

	for (unsigned int i = 0; i < RTE_MAX_NUM_GROUP_EVENTS; i++)
		if (rte_pmu_try_read(i, &count) == 0)
			printf("lcore %u: event %u: %" PRIu64 " in %" PRIu64 " packets\n",
			       rte_lcore_id(), i, count, packets);
}

static int
lcore_main(void *arg __rte_unused)
{
	unsigned int first = rte_lcore_index(-1), ports = rte_eth_dev_count_avail();
	uint64_t packets = 0;

	if (first >= ports)
		return 0;
	if (rte_pmu_lcore_enable() < 0)
		fprintf(stderr, "lcore %u: %s\n", rte_lcore_id(), rte_pmu_last_error());
	rte_pmu_trace_group();
	for (unsigned long i = 0; i < bursts; i++) {
		for (unsigned int port = first; port < ports; port += rte_lcore_count())
			packets += forward_burst(port);
		rte_pmu_trace_group();
	}
	print_counts(packets);
	return 0;
}

int
main(int argc, char **argv)
{
	int used = rte_eal_init(argc, argv);
	struct rte_mempool *pool;
	uint16_t port;

	if (used < 0)
		rte_exit(EXIT_FAILURE, "cannot start EAL: %s\n", rte_strerror(rte_errno));
	if (used + 1 < argc) {
		const char *text = argv[used + 1];
		char *end;

		bursts = strtoul(text, &end, 10);
		if (*text < '0' || *text > '9' || *end != '\0')
			rte_exit(EXIT_FAILURE, "\"%s\" is not a number of bursts\n", text);
	}
	if (rte_eth_dev_count_avail() == 0)
		rte_exit(EXIT_FAILURE, "there is no port: add --vdev net_null0\n");

	pool = rte_pktmbuf_pool_create("packets", MBUFS_PER_PORT * rte_eth_dev_count_avail(), 256,
				       0, RTE_MBUF_DEFAULT_BUF_SIZE, SOCKET_ID_ANY);
	if (pool == NULL)
		rte_exit(EXIT_FAILURE, "cannot make the mbuf pool: %s\n", rte_strerror(rte_errno));
	RTE_ETH_FOREACH_DEV(port) {
		if (port_start(port, pool) != 0)
			rte_exit(EXIT_FAILURE, "cannot start port %u\n", port);
	}

	rte_eal_mp_remote_launch(lcore_main, NULL, CALL_MAIN);
	rte_eal_mp_wait_lcore();

	RTE_ETH_FOREACH_DEV(port) {
		rte_eth_dev_stop(port);
		rte_eth_dev_close(port);
	}
	/* This saves the trace. */
	return rte_eal_cleanup() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
