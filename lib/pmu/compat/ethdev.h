/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_ETHDEV_H
#define PMU_ETHDEV_H

/* What the ethdev plugin must know of a port, and only its driver is meant to. */

#include <rte_ethdev.h>

/* How struct rte_eth_dev begins in every release. It is in a static array, which never goes. */
struct pmu_eth_functions {
	volatile eth_rx_burst_t rx_pkt_burst;
	volatile eth_tx_burst_t tx_pkt_burst;
};

struct rte_eth_dev *rte_eth_dev_allocated(const char *name);

/* The driver's own burst functions, whatever rte_eth_fp_ops has. NULL if there is no such port. */
static inline const struct pmu_eth_functions *
pmu_eth_functions(const char *name)
{
	return (const struct pmu_eth_functions *)rte_eth_dev_allocated(name);
}

int rte_eth_queue_count_dummy(void *queue) __attribute__((weak));

/* NULL if the driver has none. Newer releases have a stand-in, which finds every queue empty. */
static inline eth_rx_queue_count_t
pmu_eth_rx_queue_count(uint16_t port)
{
	eth_rx_queue_count_t count = rte_eth_fp_ops[port].rx_queue_count;

	return (uintptr_t)count != (uintptr_t)rte_eth_queue_count_dummy ? count : NULL;
}

#endif /* PMU_ETHDEV_H */
