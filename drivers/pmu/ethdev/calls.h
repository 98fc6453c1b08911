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
	ETHDEV_REMOVES, /* Take away every port of a struct rte_device. */
};

#ifdef HOST_CALL
/* clang-format off */
HOST_CALL(ethdev, rte_eth_dev_configure,
	  (uint16_t port, uint16_t nb_rx, uint16_t nb_tx, const struct rte_eth_conf *conf),
	  (port, nb_rx, nb_tx, conf), ETHDEV_CHANGES, port)
HOST_CALL(ethdev, rte_eth_dev_start, (uint16_t port), (port), ETHDEV_CHANGES, port)
HOST_CALL(ethdev, rte_eth_stats_reset, (uint16_t port), (port), ETHDEV_CHANGES, port)
HOST_CALL(ethdev, rte_eth_dev_stop, (uint16_t port), (port), ETHDEV_STOPS, port)
HOST_CALL(ethdev, rte_eth_dev_close, (uint16_t port), (port), ETHDEV_STOPS, port)
HOST_CALL(ethdev, rte_eth_dev_reset, (uint16_t port), (port), ETHDEV_STOPS, port)
HOST_CALL(ethdev, rte_dev_remove, (struct rte_device *device), (device), ETHDEV_REMOVES, device)
/* clang-format on */
#endif

#endif /* ETHDEV_CALLS_H */
