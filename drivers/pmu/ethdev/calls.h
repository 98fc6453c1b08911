/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef ETHDEV_CALLS_H
#define ETHDEV_CALLS_H

/* The application's calls into DPDK that the plugin stands round, by preloading or by --wrap. */

#include <rte_dev.h>
#include <rte_eal.h>
#include <rte_ethdev.h>

/* X(name, parameters, arguments). All return int, and may change or take away a port. */
/* clang-format off */
#define PORT_CALLS(X) \
	X(rte_eth_dev_configure, \
		(uint16_t port, uint16_t nb_rx, uint16_t nb_tx, const struct rte_eth_conf *conf), \
		(port, nb_rx, nb_tx, conf)) \
	X(rte_eth_dev_start, (uint16_t port), (port)) \
	X(rte_eth_dev_stop, (uint16_t port), (port)) \
	X(rte_eth_dev_close, (uint16_t port), (port)) \
	X(rte_eth_dev_reset, (uint16_t port), (port)) \
	X(rte_eth_stats_reset, (uint16_t port), (port)) \
	X(rte_dev_remove, (struct rte_device *device), (device))
/* clang-format on */

struct ethdev_hooks {
	/* After rte_eal_init(). */
	void (*start)(void);
	/* From within rte_eal_init(), when no call will be seen. */
	void (*start_late)(void);
	/* Round each of PORT_CALLS. */
	void (*before)(void);
	void (*after)(void);
	/* Before rte_eal_cleanup(). */
	void (*finish)(void);
	/* Before the process sends itself a signal. It may be in a handler. */
	void (*signalling)(int number);
};

extern const struct ethdev_hooks dpdk_pmu_ethdev_hooks;

#endif /* ETHDEV_CALLS_H */
