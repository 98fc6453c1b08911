/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_CRYPTODEV_H
#define PMU_CRYPTODEV_H

/* What the plugin must know of a crypto device, and only its driver is meant to. */

#include <rte_cryptodev.h>

/* How struct rte_cryptodev begins in every release. It is in a static array, which never goes. */
struct pmu_crypto_functions {
	volatile dequeue_pkt_burst_t dequeue_burst;
	volatile enqueue_pkt_burst_t enqueue_burst;
};

const struct pmu_crypto_functions *rte_cryptodev_pmd_get_dev(uint8_t id);

#endif /* PMU_CRYPTODEV_H */
