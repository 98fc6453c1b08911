/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * A pipeline with a region for each stage. The main lcore receives into a ring and transmits from
 * another, and every other lcore is a worker between the two. It runs until it is interrupted,
 * or for so many seconds, and then prints what each stage cost.
 *
 *   RTE_PMU_EVENTS=cycles,instructions dpdk-pmu-pipeline --no-huge -m 128 --no-pci -l 0-1 \
 *           --vdev net_null0 -- [SECONDS]
 */

#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/time.h>

#include <rte_ethdev.h>
#include <rte_jhash.h>
#include <rte_pmu_region.h>
#include <rte_ring.h>

#define PORT 0
#define BURST 32
#define RING 1024
#define MBUFS 8191

static struct rte_ring *to_workers, *from_workers;
static int rx_region, work_region, hash_region, tx_region;
static atomic_int stopping;

static void
stop(int signal __rte_unused)
{
	atomic_store_explicit(&stopping, 1, memory_order_relaxed);
}

static void
pass_on(struct rte_ring *ring, struct rte_mbuf **packets, unsigned int count)
{
	unsigned int passed = rte_ring_enqueue_burst(ring, (void **)packets, count, NULL);

	rte_pktmbuf_free_bulk(packets + passed, count - passed);
}

static void
receive(void)
{
	struct rte_mbuf *packets[BURST];
	unsigned int count = 0;

	rte_pmu_region_begin(rx_region);
	if (rte_ring_free_count(to_workers) >= BURST)
		count = rte_eth_rx_burst(PORT, 0, packets, BURST);
	pass_on(to_workers, packets, count);
	rte_pmu_region_end(rx_region, count);
}

static void
work(void)
{
	struct rte_mbuf *packets[BURST];
	unsigned int count;

	rte_pmu_region_begin(work_region);
	count = rte_ring_dequeue_burst(to_workers, (void **)packets, BURST, NULL);

	rte_pmu_region_begin(hash_region);
	for (unsigned int i = 0; i < count; i++)
		packets[i]->hash.usr =
			rte_jhash(rte_pktmbuf_mtod(packets[i], void *), packets[i]->data_len, 0);
	rte_pmu_region_end(hash_region, count);

	pass_on(from_workers, packets, count);
	rte_pmu_region_end(work_region, count);
}

static void
transmit(void)
{
	struct rte_mbuf *packets[BURST];
	unsigned int count, sent;

	rte_pmu_region_begin(tx_region);
	count = rte_ring_dequeue_burst(from_workers, (void **)packets, BURST, NULL);
	sent = rte_eth_tx_burst(PORT, 0, packets, count);
	rte_pktmbuf_free_bulk(packets + sent, count - sent);
	rte_pmu_region_end(tx_region, count);
}

static int
lcore_main(void *arg __rte_unused)
{
	bool is_main = rte_lcore_id() == rte_get_main_lcore();

	while (!atomic_load_explicit(&stopping, memory_order_relaxed)) {
		if (is_main)
			receive();
		if (!is_main || rte_lcore_count() == 1)
			work();
		if (is_main)
			transmit();
	}
	return 0;
}

static int
region(const char *name)
{
	int id = rte_pmu_region_register(name);

	if (id < 0)
		rte_exit(EXIT_FAILURE, "%s\n", rte_pmu_last_error());
	return id;
}

static void
set_up(void)
{
	struct rte_mempool *pool = rte_pktmbuf_pool_create(
		"packets", MBUFS, 256, 0, RTE_MBUF_DEFAULT_BUF_SIZE, SOCKET_ID_ANY);

	to_workers = rte_ring_create("to_workers", RING, SOCKET_ID_ANY, RING_F_SP_ENQ);
	from_workers = rte_ring_create("from_workers", RING, SOCKET_ID_ANY, RING_F_SC_DEQ);
	if (pool == NULL || to_workers == NULL || from_workers == NULL)
		rte_exit(EXIT_FAILURE, "cannot make the pool and rings: %s\n",
			 rte_strerror(rte_errno));
	if (!rte_eth_dev_is_valid_port(PORT))
		rte_exit(EXIT_FAILURE, "there is no port: add --vdev net_null0\n");
	if (rte_eth_dev_configure(PORT, 1, 1, &(struct rte_eth_conf){ 0 }) != 0 ||
	    rte_eth_rx_queue_setup(PORT, 0, RING, SOCKET_ID_ANY, NULL, pool) != 0 ||
	    rte_eth_tx_queue_setup(PORT, 0, RING, SOCKET_ID_ANY, NULL) != 0 ||
	    rte_eth_dev_start(PORT) != 0)
		rte_exit(EXIT_FAILURE, "cannot start the port\n");

	if (rte_pmu_init() < 0)
		rte_exit(EXIT_FAILURE, "%s\n", rte_pmu_last_error());
	rx_region = region("receive");
	work_region = region("work");
	hash_region = region("hash");
	tx_region = region("transmit");
}

static void
stop_after(const char *text)
{
	char *end;
	double seconds = strtod(text, &end);
	int64_t us = seconds >= 0.001 && seconds <= 1e6 ? (int64_t)(seconds * 1e6) : 0;

	if (us == 0 || *end != '\0')
		rte_exit(EXIT_FAILURE, "\"%s\" is not a number of seconds from 0.001 to 1e6\n",
			 text);
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value = { us / 1000000, us % 1000000 } },
		  NULL);
}

int
main(int argc, char **argv)
{
	int used = rte_eal_init(argc, argv);
	struct rte_eth_stats stats;

	if (used < 0)
		rte_exit(EXIT_FAILURE, "cannot start EAL: %s\n", rte_strerror(rte_errno));
	signal(SIGINT, stop);
	signal(SIGTERM, stop);
	signal(SIGALRM, stop);
	set_up();
	if (used + 1 < argc)
		stop_after(argv[used + 1]);

	rte_eal_mp_remote_launch(lcore_main, NULL, CALL_MAIN);
	rte_eal_mp_wait_lcore();

	rte_pmu_dump(stdout);
	if (rte_eth_stats_get(PORT, &stats) == 0)
		printf("\n%" PRIu64 " packets received, %" PRIu64 " sent\n", stats.ipackets,
		       stats.opackets);
	rte_pmu_fini();
	rte_eth_dev_stop(PORT);
	rte_eth_dev_close(PORT);
	return rte_eal_cleanup() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
