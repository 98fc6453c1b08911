/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef ETHDEV_CALLS_H
#define ETHDEV_CALLS_H

/* The application's calls that the source stands round. See struct host_call. */

#include <rte_dev.h>
#include <rte_ethdev.h>

/* What a call may do. Its subject is a port, unless this says otherwise. */
enum ethdev_call {
	ETHDEV_CHANGES, /* Start or reconfigure it, or reset its statistics. */
	ETHDEV_STOPS,
	ETHDEV_READS, /* Read its statistics, or disturb what they are read from. */
	ETHDEV_REMOVES, /* Take away every port of a struct rte_device. */
};

#ifdef HOST_CALL
/* clang-format off */
HOST_CALL(ethdev, rte_eth_dev_configure,
	  (uint16_t port, uint16_t nb_rx, uint16_t nb_tx, const struct rte_eth_conf *conf),
	  (port, nb_rx, nb_tx, conf), ETHDEV_CHANGES, port)
HOST_CALL(ethdev, rte_eth_dev_start, (uint16_t port), (port), ETHDEV_CHANGES, port)
HOST_CALL(ethdev, rte_eth_stats_reset, (uint16_t port), (port), ETHDEV_CHANGES, port)
HOST_CALL(ethdev, rte_eth_xstats_reset, (uint16_t port), (port), ETHDEV_CHANGES, port)
HOST_CALL(ethdev, rte_eth_dev_stop, (uint16_t port), (port), ETHDEV_STOPS, port)
HOST_CALL(ethdev, rte_eth_dev_close, (uint16_t port), (port), ETHDEV_STOPS, port)
HOST_CALL(ethdev, rte_eth_dev_reset, (uint16_t port), (port), ETHDEV_STOPS, port)
HOST_CALL(ethdev, rte_dev_remove, (struct rte_device *device), (device), ETHDEV_REMOVES, device)
HOST_CALL(ethdev, rte_eth_stats_get, (uint16_t port, struct rte_eth_stats *stats), (port, stats),
	  ETHDEV_READS, port)
HOST_CALL(ethdev, rte_eth_xstats_get, (uint16_t port, struct rte_eth_xstat *xstats, unsigned int n),
	  (port, xstats, n), ETHDEV_READS, port)
HOST_CALL(ethdev, rte_eth_xstats_get_by_id,
	  (uint16_t port, const uint64_t *ids, uint64_t *values, unsigned int n),
	  (port, ids, values, n), ETHDEV_READS, port)
HOST_CALL(ethdev, rte_eth_xstats_get_names,
	  (uint16_t port, struct rte_eth_xstat_name *names, unsigned int n), (port, names, n),
	  ETHDEV_READS, port)
HOST_CALL(ethdev, rte_eth_dev_set_mtu, (uint16_t port, uint16_t mtu), (port, mtu), ETHDEV_READS,
	  port)
HOST_CALL(ethdev, rte_eth_rx_queue_setup,
	  (uint16_t port, uint16_t queue, uint16_t size, unsigned int socket,
	   const struct rte_eth_rxconf *conf, struct rte_mempool *pool),
	  (port, queue, size, socket, conf, pool), ETHDEV_READS, port)
HOST_CALL(ethdev, rte_eth_tx_queue_setup,
	  (uint16_t port, uint16_t queue, uint16_t size, unsigned int socket,
	   const struct rte_eth_txconf *conf),
	  (port, queue, size, socket, conf), ETHDEV_READS, port)
/* clang-format on */
#endif

#endif /* ETHDEV_CALLS_H */
