/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * An application that knows nothing of the ethdev plugin, unless it is built with OWN_REGIONS.
 * It runs the steps that its arguments name, and prints what it received and sent by its own count.
 */

#include <inttypes.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rte_cycles.h>
#include <rte_dev.h>
#include <rte_ethdev.h>
#include <rte_malloc.h>
#ifdef OWN_REGIONS
#include <rte_pmu_region.h>
#endif

#define BURST 32
#define BURSTS 100
#define MBUFS 1023
#define NEED(condition) ((condition) ? (void)0 : rte_exit(99, "failed: %s\n", #condition))

static struct rte_mempool *pool;
static _Atomic uint64_t received, sent;
static volatile sig_atomic_t quit;

static void
start(uint16_t port, uint16_t queues)
{
	NEED(rte_eth_dev_configure(port, queues, queues, &(struct rte_eth_conf){ 0 }) == 0);
	for (uint16_t queue = 0; queue < queues; queue++) {
		NEED(rte_eth_rx_queue_setup(port, queue, 128, SOCKET_ID_ANY, NULL, pool) == 0);
		NEED(rte_eth_tx_queue_setup(port, queue, 128, SOCKET_ID_ANY, NULL) == 0);
	}
	NEED(rte_eth_dev_start(port) == 0);
}

static uint16_t
receive(uint16_t port, uint16_t queue, struct rte_mbuf **packets, uint16_t room)
{
	uint16_t count = rte_eth_rx_burst(port, queue, packets, room);

	received += count;
	return count;
}

static uint16_t
transmit(uint16_t port, uint16_t queue, struct rte_mbuf **packets, uint16_t count)
{
	count = rte_eth_tx_burst(port, queue, packets, count);
	sent += count;
	return count;
}

static void
pass_on(uint16_t port, uint16_t queues, unsigned int bursts)
{
	struct rte_mbuf *packets[BURST];

	for (unsigned int i = 0; i < bursts * queues; i++)
		transmit(port, i % queues, packets, receive(port, i % queues, packets, BURST));
}

static void
step_start(void)
{
	start(0, 2);
}

static void
step_forward(void)
{
	pass_on(0, 1, BURSTS);
}

static void
step_sleep(void)
{
	usleep(500 * 1000);
}

/* It ends on a receive, so no poll ends its last burst. */
static void
step_sink(void)
{
	struct rte_mbuf *packets[BURST];

	for (unsigned int i = 0; i < BURSTS; i++)
		rte_pktmbuf_free_bulk(packets, receive(0, 0, packets, BURST));
}

static void
step_generate(void)
{
	struct rte_mbuf *packets[BURST];

	for (unsigned int i = 0; i < BURSTS; i++) {
		NEED(rte_pktmbuf_alloc_bulk(pool, packets, BURST) == 0);
		transmit(0, 0, packets, BURST);
	}
}

/* What a driver with a full ring does: it takes none, or a few. */
static uint16_t
take_few(uint16_t port __rte_unused, uint16_t queue __rte_unused,
	 struct rte_mbuf **packets __rte_unused, uint16_t count, void *arg __rte_unused)
{
	static unsigned int calls;

	return calls++ % 2 == 0 ? 0 : RTE_MIN(count, 10);
}

static void
retry_in_parts(uint16_t part)
{
	struct rte_mbuf *packets[BURST];

	NEED(rte_eth_add_tx_callback(0, 0, take_few, NULL) != NULL);
	for (unsigned int i = 0; i < BURSTS; i++)
		for (uint16_t done = 0, count = receive(0, 0, packets, BURST); done < count;)
			done += transmit(0, 0, packets + done, part - done % part);
}

static void
step_retry(void)
{
	retry_in_parts(BURST);
}

static void
step_halves(void)
{
	retry_in_parts(BURST / 2);
}

static void
step_singly(void)
{
	retry_in_parts(1);
}

static void
step_nibble(void)
{
	struct rte_mbuf *packet;

	rte_pktmbuf_free_bulk(&packet, receive(0, 0, &packet, 1));
}

static void
step_beacon(void)
{
	struct rte_mbuf *packets[BURST];

	for (unsigned int i = 0; i < BURSTS; i++) {
		receive(0, 0, packets, 0);
		NEED(rte_pktmbuf_alloc_bulk(pool, packets, BURST) == 0);
		transmit(0, 0, packets, BURST);
	}
}

static void
step_plug(void)
{
	NEED(rte_eal_hotplug_add("vdev", "net_null9", "") == 0);
}

static void
step_replace(void)
{
	NEED(rte_eth_dev_stop(0) == 0 && rte_eal_hotplug_remove("vdev", "net_null0") == 0);
	step_plug();
}

static void
step_unplug(void)
{
	NEED(rte_eal_hotplug_remove("vdev", "net_null9") == 0);
}

static int
forward_until_quit(void *arg __rte_unused)
{
	for (; !quit; usleep(50))
		pass_on(0, 1, 1);
	return 0;
}

static long
heap_size(void)
{
	struct rte_malloc_socket_stats stats;

	rte_malloc_get_socket_stats(rte_socket_id_by_idx(0), &stats);
	return (long)(mallinfo2().uordblks + stats.heap_allocsz_bytes);
}

/* Port 1 comes and goes while another lcore forwards on port 0. */
static void
step_churn(void)
{
	rte_eal_remote_launch(forward_until_quit, NULL, 1);
	for (unsigned int round = 0; round < 100; round++) {
		long before = heap_size();

		step_plug();
		for (unsigned int i = 0; i < 3; i++) {
			start(1, 2 - i % 2);
			pass_on(1, 2 - i % 2, 10);
			NEED(rte_eth_dev_stop(1) == 0);
		}
		NEED(rte_eth_dev_close(1) == 0);
		step_unplug();
		printf("growth %ld\n", heap_size() - before);
	}
	quit = true;
	rte_eal_wait_lcore(1);
}

static int
forward_on_lcore(void *arg __rte_unused)
{
	step_forward();
	return 0;
}

static void
step_worker(void)
{
	rte_eal_remote_launch(forward_on_lcore, NULL, 1);
	rte_eal_wait_lcore(1);
}

static void *
forward_on_thread(void *registers)
{
	NEED(registers == NULL || rte_thread_register() == 0);
	step_forward();
	rte_thread_unregister();
	return NULL;
}

static void *
generate_twice(void *arg)
{
	for (unsigned int i = 0; i < 2; i++) {
		NEED(rte_thread_register() == 0);
		step_generate();
		rte_thread_unregister();
	}
	return arg;
}

static void
run_thread(void *(*run)(void *), void *arg)
{
	pthread_t thread;

	NEED(pthread_create(&thread, NULL, run, arg) == 0);
	pthread_join(thread, NULL);
}

static void
step_thread(void)
{
	run_thread(forward_on_thread, &pool);
}

static void
step_stranger(void)
{
	run_thread(forward_on_thread, NULL);
}

static void
step_sender(void)
{
	run_thread(generate_twice, NULL);
}

/* A slow call, then seven receives with no mbuf to be had, for which net_pcap drops a packet. */
static void
step_starve(void)
{
	static struct rte_mbuf *all[MBUFS];
	struct rte_mbuf *packets[BURST];
	uint16_t count = receive(0, 0, packets, BURST);

	usleep(50 * 1000);
	transmit(0, 0, packets, count);
	NEED(rte_pktmbuf_alloc_bulk(pool, all, MBUFS) == 0);
	pass_on(0, 1, 7);
	rte_pktmbuf_free_bulk(all, MBUFS);
	NEED(rte_eth_stats_reset(0) == 0);
}

static void
step_single(void)
{
	start(0, 1);
}

static void
on_signal(int number __rte_unused)
{
	quit = true;
}

static void
step_handle(void)
{
	signal(SIGINT, on_signal);
	signal(SIGTERM, on_signal);
}

static void
raise_again(int number)
{
	signal(number, SIG_DFL);
	if (number == SIGINT)
		raise(number);
	else
		kill(getpid(), number);
}

static void
step_reraise(void)
{
	signal(SIGINT, raise_again);
	signal(SIGTERM, raise_again);
}

static void
step_wait(void)
{
	printf("waiting%s\n", tcgetpgrp(STDIN_FILENO) == getpgrp() ? " on the terminal" : "");
	fflush(stdout);
	while (!quit)
		usleep(1000);
}

static void
step_fail(void)
{
	exit(7);
}

#ifdef OWN_REGIONS
static uint16_t
keep_half(uint16_t port __rte_unused, uint16_t queue __rte_unused, struct rte_mbuf **packets,
	  uint16_t count, uint16_t room __rte_unused, void *arg __rte_unused)
{
	int region = rte_pmu_region_register("filter");

	rte_pmu_region_begin(region);
	rte_pktmbuf_free_bulk(packets + count / 2, count - count / 2);
	rte_pmu_region_end(region, count);
	return count / 2;
}

/* A region inside each burst takes most of it. */
static void
step_inner(void)
{
	struct rte_mbuf *packets[BURST];
	int region;

	/* The plugin has set the lcore up by the time that there is a region. */
	receive(0, 0, packets, 0);
	region = rte_pmu_region_register("stage");
	for (unsigned int i = 0; i < 200 * BURSTS; i++) {
		uint16_t count = receive(0, 0, packets, BURST);

		rte_pmu_region_begin(region);
		rte_delay_us_block(10);
		rte_pmu_region_end(region, count);
		transmit(0, 0, packets, count);
	}
}

static void
step_own(void)
{
	int region = rte_pmu_region_register("loop");

	NEED(rte_eth_add_rx_callback(0, 0, keep_half, NULL) != NULL);
	for (unsigned int i = 0; i < BURSTS; i++) {
		rte_pmu_region_begin(region);
		pass_on(0, 1, 1);
		rte_pmu_region_end(region, BURST / 2);
	}
}
#endif

#define STEP(name) { #name, step_##name }

static const struct step {
	const char *name;
	void (*run)(void);
} steps[] = {
	STEP(churn),   STEP(replace), STEP(fail),     STEP(forward), STEP(generate), STEP(handle),
	STEP(reraise), STEP(plug),    STEP(retry),    STEP(single),  STEP(sink),     STEP(sleep),
	STEP(start),   STEP(starve),  STEP(stranger), STEP(thread),  STEP(unplug),   STEP(wait),
	STEP(worker),  STEP(halves),  STEP(singly),   STEP(nibble),  STEP(beacon),   STEP(sender),
#ifdef OWN_REGIONS
	STEP(own),     STEP(inner),
#endif
};

int
main(int argc, char **argv)
{
	int used = rte_eal_init(argc, argv);

	NEED(used >= 0);
	pool = rte_eal_process_type() == RTE_PROC_SECONDARY ?
		       rte_mempool_lookup("pool") :
		       rte_pktmbuf_pool_create("pool", MBUFS, 0, 0, RTE_MBUF_DEFAULT_BUF_SIZE,
					       SOCKET_ID_ANY);
	NEED(pool != NULL);
	for (int i = used + 1; i < argc; i++) {
		const struct step *step = steps;

		while (strcmp(step->name, argv[i]) != 0)
			NEED(++step < steps + RTE_DIM(steps));
		step->run();
	}
	printf("received %" PRIu64 "\nsent %" PRIu64 "\n", received, sent);
	return rte_eal_cleanup();
}
