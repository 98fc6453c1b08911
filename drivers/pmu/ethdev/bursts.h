/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef ETHDEV_BURSTS_H
#define ETHDEV_BURSTS_H

/* What ports.c, which follows the ports, tells the side that measures their bursts. */

#include <rte_ethdev.h>

#include "base/atomic.h"
#include "host.h"

/* RTE_ETH_DEV_BONDING_MEMBER, which has had two names. */
#define ETHDEV_BONDING_MEMBER RTE_BIT32(2)

/* There is one for each port id, for good. Its plain fields change only while it is stopped. */
struct ethdev_port {
	uint16_t id;
	uint16_t nb_rx, nb_tx;
	unsigned int device; /* A serial number, from 1. A reused id gets a new one. */
	char name[RTE_ETH_NAME_MAX_LEN];
	char driver[32];
	int node; /* Its NUMA node. Negative if that is not known, or there is only one. */

	RTE_ATOMIC(bool) is_owned; /* By a driver that stands in front of it. */
	RTE_ATOMIC(const uint32_t *) flags; /* In DPDK's memory. NULL unless it is running. */
};

/*
 * Whether a port's packets are counted at another, which the application sees. A port joins a
 * running bond after the last call that the plugin sees, and leaves it with none. Ask only in one
 * of the port's bursts or of the functions below, since its memory is then sure to be there.
 */
static inline bool
ethdev_port_is_inner(const struct ethdev_port *port)
{
	const uint32_t *flags = rte_atomic_load_explicit(&port->flags, rte_memory_order_relaxed);

	return rte_atomic_load_explicit(&port->is_owned, rte_memory_order_relaxed) ||
	       (flags != NULL && (*(const volatile uint32_t *)flags & ETHDEV_BONDING_MEMBER));
}

/*
 * These three come from any thread, with no lock held. Those of one port never overlap, and come
 * in the order (started, check..., stopping)... Those of two ports may overlap.
 */

/* rte_eth_fp_ops has the driver's functions. */
void ethdev_bursts_started(const struct ethdev_port *port);

/*
 * At each poll, and after each call on the port. False if it must have been stopped and started
 * again unseen, in which case stopping and started follow.
 */
bool ethdev_bursts_check(const struct ethdev_port *port);

/*
 * The port is about to stop, or has stopped unseen: touch none of DPDK's memory but rte_eth_fp_ops.
 * If it goes on running after all, started follows, with the table as it was left here.
 */
void ethdev_bursts_stopping(const struct ethdev_port *port);

#endif /* ETHDEV_BURSTS_H */
