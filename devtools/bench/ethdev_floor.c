/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* To be preloaded: the least that times every span, which is callbacks that read the clock. */

#include <dlfcn.h>

#include <rte_cycles.h>
#include <rte_ethdev.h>

static volatile uint64_t stamp;

static uint16_t
on_receive(uint16_t port __rte_unused, uint16_t queue __rte_unused,
	   struct rte_mbuf **mbufs __rte_unused, uint16_t packets, uint16_t room __rte_unused,
	   void *arg __rte_unused)
{
	stamp = rte_get_tsc_cycles();
	return packets;
}

static uint16_t
on_transmit(uint16_t port __rte_unused, uint16_t queue __rte_unused,
	    struct rte_mbuf **mbufs __rte_unused, uint16_t packets, void *arg __rte_unused)
{
	stamp = rte_get_tsc_cycles();
	return packets;
}

int
rte_eth_dev_start(uint16_t port)
{
	__typeof__(rte_eth_dev_start) *start = dlsym(RTLD_NEXT, "rte_eth_dev_start");

	if (rte_eth_add_rx_callback(port, 0, on_receive, NULL) == NULL ||
	    rte_eth_add_tx_callback(port, 0, on_transmit, NULL) == NULL)
		rte_exit(1, "no callbacks\n");
	return start(port);
}
