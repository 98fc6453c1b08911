/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef VHOST_GUEST_H
#define VHOST_GUEST_H

/*
 * A vhost-user backend's sockets, and a virtio-user guest in the same thread. The guest calls its
 * driver directly, so that the plugin does not see it.
 */

#include <stdio.h>
#include <unistd.h>

#include <rte_dev.h>
#include <rte_vhost.h>

#include "base/atomic.h"
#include "compat/ethdev.h"

#define NEED(condition) ((condition) ? (void)0 : rte_exit(99, "failed: %s\n", #condition))
#define GUEST "net_virtio_user0"
#define GUEST_RING 256

static RTE_ATOMIC(int) guest_vid = -1;

static struct {
	uint16_t port;
	const struct pmu_eth_functions *driver;
	struct rte_mempool *pool;
} guest;

static int
guest_comes(int vid)
{
	rte_atomic_store_explicit(&guest_vid, vid, rte_memory_order_seq_cst);
	return 0;
}

static void
guest_goes(int vid __rte_unused)
{
	rte_atomic_store_explicit(&guest_vid, -1, rte_memory_order_seq_cst);
}

static inline int
await_vid(bool is_there)
{
	for (unsigned int ms = 0;; ms++, usleep(1000)) {
		int vid = rte_atomic_load_explicit(&guest_vid, rte_memory_order_seq_cst);

		if ((vid >= 0) == is_there)
			return vid;
		NEED(ms < 20000);
	}
}

static inline void
listen_at(const char *path, uint64_t flags)
{
	static const struct rte_vhost_device_ops callbacks = { guest_comes, guest_goes };

	NEED(rte_vhost_driver_register(path, flags) == 0);
	NEED(rte_vhost_driver_callback_register(path, &callbacks) == 0);
	NEED(rte_vhost_driver_start(path) == 0);
}

static inline uint16_t
start_port(const char *name, const char *arguments, uint16_t queues)
{
	/* The guest frees what it has sent a little at a time, so that no round is a long one. */
	const struct rte_eth_txconf sending = { .tx_free_thresh = GUEST_RING - 4 };
	uint16_t port;

	guest.pool = guest.pool ?:
				  rte_pktmbuf_pool_create("pool", 4095, 250, 0,
							  RTE_MBUF_DEFAULT_BUF_SIZE, SOCKET_ID_ANY);
	NEED(guest.pool != NULL && rte_eal_hotplug_add("vdev", name, arguments) == 0);
	NEED(rte_eth_dev_get_port_by_name(name, &port) == 0);
	NEED(rte_eth_dev_configure(port, queues, queues, &(struct rte_eth_conf){ 0 }) == 0);
	for (uint16_t queue = 0; queue < queues; queue++) {
		NEED(rte_eth_rx_queue_setup(port, queue, GUEST_RING, SOCKET_ID_ANY, NULL,
					    guest.pool) == 0);
		NEED(rte_eth_tx_queue_setup(port, queue, GUEST_RING, SOCKET_ID_ANY, &sending) == 0);
	}
	NEED(rte_eth_dev_start(port) == 0);
	return port;
}

static inline void
guest_connect(const char *path, uint16_t queues, bool is_packed)
{
	char arguments[256];

	snprintf(arguments, sizeof(arguments), "path=%s,queues=%u,queue_size=%u,packed_vq=%d", path,
		 queues, GUEST_RING, is_packed);
	guest.port = start_port(GUEST, arguments, queues);
	guest.driver = pmu_eth_functions(GUEST);
}

static inline void
guest_send(uint16_t queue, uint16_t count)
{
	struct rte_mbuf *packets[GUEST_RING];

	NEED(rte_pktmbuf_alloc_bulk(guest.pool, packets, count) == 0);
	for (uint16_t i = 0; i < count; i++)
		packets[i]->pkt_len = packets[i]->data_len = 64;
	NEED(guest.driver->tx_pkt_burst(rte_eth_fp_ops[guest.port].txq.data[queue], packets,
					count) == count);
}

static inline uint16_t
guest_receive(uint16_t queue)
{
	struct rte_mbuf *packets[64];
	uint16_t count = guest.driver->rx_pkt_burst(rte_eth_fp_ops[guest.port].rxq.data[queue],
						    packets, RTE_DIM(packets));

	rte_pktmbuf_free_bulk(packets, count);
	return count;
}

#endif /* VHOST_GUEST_H */
