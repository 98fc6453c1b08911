/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * A vhost-user backend that sends its guest's packets back. Each argument is a step, such as
 * "listen=a", and names its sockets from the working folder.
 */

#include <stdlib.h>
#include <string.h>

#include <rte_dmadev.h>
#include <rte_vhost_async.h>

#include "vhost_guest.h"

#define BURST 32
#define QUEUES 2
#define RX_RING(queue) (2 * (queue) + 1)
#define TX_RING(queue) (2 * (queue))

static int port = -1; /* net_vhost's, while that is the guest's backend. */
static int dma = -1;
static bool is_packed;

static uint16_t
echo_directly(uint16_t queue, struct rte_mbuf **packets)
{
	int vid = await_vid(true);
	uint16_t count = rte_vhost_dequeue_burst(vid, RX_RING(queue), guest.pool, packets, BURST);

	rte_vhost_enqueue_burst(vid, TX_RING(queue), packets, count);
	rte_pktmbuf_free_bulk(packets, count);
	return count;
}

static uint16_t
echo_by_dma(uint16_t queue, struct rte_mbuf **packets)
{
	int vid = await_vid(true), in_flight;
	uint16_t count = rte_vhost_async_try_dequeue_burst(vid, RX_RING(queue), guest.pool, packets,
							   BURST, &in_flight, dma, 0);

	NEED(rte_vhost_submit_enqueue_burst(vid, TX_RING(queue), packets, count, dma, 0) == count);
	for (uint16_t left = count; left > 0; usleep(100)) {
		uint16_t done = rte_vhost_poll_enqueue_completed(vid, TX_RING(queue), packets, left,
								 dma, 0);

		rte_pktmbuf_free_bulk(packets, done);
		left -= done;
	}
	return count;
}

static uint16_t
echo_by_port(uint16_t queue, struct rte_mbuf **packets)
{
	uint16_t count = rte_eth_rx_burst(port, queue, packets, BURST);

	NEED(rte_eth_tx_burst(port, queue, packets, count) == count);
	return count;
}

/* The guest sends so many bursts at a time. */
static void
echo(uint16_t queue, unsigned long rounds, unsigned int bursts)
{
	struct rte_mbuf *packets[BURST];

	for (unsigned long round = 0; round < rounds; round++) {
		guest_send(queue, bursts * BURST);
		for (unsigned int left = bursts * BURST; left > 0;) {
			uint16_t count = port >= 0 ? echo_by_port(queue, packets) :
					 dma >= 0  ? echo_by_dma(queue, packets) :
						     echo_directly(queue, packets);

			NEED(guest_receive(queue) == count);
			left -= count;
		}
	}
}

static void
start_dma(void)
{
	NEED(rte_eal_hotplug_add("vdev", "dma_skeleton", "") == 0);
	dma = rte_dma_get_dev_id_by_name("dma_skeleton");
	NEED(rte_dma_configure(dma, &(struct rte_dma_conf){ .nb_vchans = 1 }) == 0);
	NEED(rte_dma_vchan_setup(dma, 0, &(struct rte_dma_vchan_conf){ .nb_desc = 1024 }) == 0);
	NEED(rte_dma_start(dma) == 0 && rte_vhost_async_dma_configure(dma, 0) == 0);
}

/* A backend hears of the guest's second queue only after the guest has started. */
static void
connect_to(const char *path)
{
	guest_connect(path, QUEUES, is_packed);
	if (port < 0)
		printf("vid %d\n", await_vid(true));
	usleep(100000);
	for (uint16_t ring = 0; dma >= 0 && ring < 2 * QUEUES; ring++)
		NEED(rte_vhost_async_channel_register(await_vid(true), ring) == 0);
}

static void
disconnect(void)
{
	NEED(rte_eth_dev_stop(guest.port) == 0 && rte_eal_hotplug_remove("vdev", GUEST) == 0);
	await_vid(false);
	/* The library frees the vid after it has told of the guest's going. */
	usleep(100000);
	port = -1;
}

static void
step(const char *word, const char *value)
{
	char text[64];

	if (strcmp(word, "listen") == 0) {
		listen_at(value, dma >= 0 ? RTE_VHOST_USER_ASYNC_COPY : 0);
	} else if (strcmp(word, "port") == 0) {
		snprintf(text, sizeof(text), "iface=%s,queues=%u", value, QUEUES);
		port = start_port("net_vhost0", text, QUEUES);
	} else if (strcmp(word, "connect") == 0) {
		connect_to(value);
	} else if (strcmp(word, "disconnect") == 0) {
		disconnect();
	} else if (strcmp(word, "echo0") == 0 || strcmp(word, "echo1") == 0) {
		echo(word[4] - '0', strtoul(value, NULL, 10), 1);
	} else if (strcmp(word, "backlog") == 0) {
		echo(0, strtoul(value, NULL, 10), 4);
	} else if (strcmp(word, "invalid") == 0) {
		NEED(rte_vhost_dequeue_burst(await_vid(true), 999, guest.pool, NULL, 1) == 0);
		NEED(rte_vhost_enqueue_burst(await_vid(true), RX_RING(0), NULL, 1) == 0);
		NEED(rte_vhost_enqueue_burst(7, 0, NULL, 1) == 0);
	} else if (strcmp(word, "packed") == 0) {
		is_packed = true;
	} else if (strcmp(word, "dma") == 0) {
		start_dma();
	} else {
		NEED(strcmp(word, "sleep") == 0);
		usleep(1000 * strtoul(value, NULL, 10));
	}
}

int
main(int argc, char **argv)
{
	int used = rte_eal_init(argc, argv);

	NEED(used >= 0);
	for (int i = used + 1; i < argc; i++) {
		char *value = argv[i], *word = strsep(&value, "=");

		step(word, value ?: "");
	}
	return 0;
}
