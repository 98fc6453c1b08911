/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * The tutorial's forwarder: it counts each flow's packets, and has a fault to be found.
 *
 *   dpdk-pmu-flows --no-huge -m 128 --no-pci --vdev net_null0 -- [--touch]
 */

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <rte_ethdev.h>
#include <rte_pmu_region.h>

#define BURST 32
#define BURSTS 20000
#define TABLE_BITS 20
/* net_null's packets are all alike, so a new flow is taken to begin after so many. */
#define FLOW_PACKETS 200

struct flow {
	uint64_t packets;
	uint64_t bytes;
} __rte_cache_aligned;

static struct flow *
table_create(int touch)
{
	size_t size = sizeof(struct flow) << TABLE_BITS;
	void *table = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (table == MAP_FAILED)
		rte_exit(EXIT_FAILURE, "there is no memory for the flow table\n");
	/* So that the tutorial's figures do not depend on the machine's transparent hugepages. */
	madvise(table, size, MADV_NOHUGEPAGE);
	return touch ? memset(table, 0, size) : table;
}

/* Out of line, so that samples name it. */
static __rte_noinline void
classify(struct flow *table, struct rte_mbuf **packets, uint16_t count)
{
	static uint32_t seen;

	for (uint16_t i = 0; i < count; i++) {
		uint32_t hash = seen++ / FLOW_PACKETS * 0x9e3779b1u;
		struct flow *flow = &table[hash >> (32 - TABLE_BITS)];

		flow->packets++;
		flow->bytes += packets[i]->pkt_len;
	}
}

static void
port_start(uint16_t port)
{
	struct rte_mempool *pool = rte_pktmbuf_pool_create(
		"packets", 2047, 256, 0, RTE_MBUF_DEFAULT_BUF_SIZE, SOCKET_ID_ANY);
	const struct rte_eth_conf conf = { 0 };

	if (pool == NULL || rte_eth_dev_configure(port, 1, 1, &conf) != 0 ||
	    rte_eth_rx_queue_setup(port, 0, 512, SOCKET_ID_ANY, NULL, pool) != 0 ||
	    rte_eth_tx_queue_setup(port, 0, 512, SOCKET_ID_ANY, NULL) != 0 ||
	    rte_eth_dev_start(port) != 0)
		rte_exit(EXIT_FAILURE, "cannot start port %u: add --vdev net_null0\n", port);
}

int
main(int argc, char **argv)
{
	int used = rte_eal_init(argc, argv), classifying, sending;
	struct flow *table;

	if (used < 0)
		rte_exit(EXIT_FAILURE, "cannot start EAL: %s\n", rte_strerror(rte_errno));
	if (used + 1 < argc && strcmp(argv[used + 1], "--touch") != 0)
		rte_exit(EXIT_FAILURE, "the only option is --touch\n");
	table = table_create(used + 1 < argc);
	port_start(0);

	rte_pmu_init();
	classifying = rte_pmu_region_register("classify");
	sending = rte_pmu_region_register("send");
	if (classifying < 0 || sending < 0)
		rte_exit(EXIT_FAILURE, "%s\n", rte_pmu_last_error());

	for (unsigned int i = 0; i < BURSTS; i++) {
		struct rte_mbuf *packets[BURST];
		uint16_t count = rte_eth_rx_burst(0, 0, packets, BURST), sent;

		rte_pmu_region_begin(classifying);
		classify(table, packets, count);
		rte_pmu_region_end(classifying, count);

		rte_pmu_region_begin(sending);
		sent = rte_eth_tx_burst(0, 0, packets, count);
		rte_pktmbuf_free_bulk(packets + sent, count - sent);
		rte_pmu_region_end(sending, count);
	}

	rte_pmu_fini();
	rte_eth_dev_stop(0);
	return rte_eal_cleanup() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
