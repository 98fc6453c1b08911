/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Which ports are running, and what they have dropped. */

#include <string.h>

#include <rte_ethdev.h>

#include "plugin.h"

#define DROP_KINDS 4
/* RTE_ETH_DEV_BONDING_MEMBER, which has had two names. */
#define BONDING_MEMBER RTE_BIT32(2)

static const char *const drop_kinds[DROP_KINDS] = { "imissed", "rx_nombuf", "ierrors", "oerrors" };

static struct port {
	bool running;
	bool listed; /* It has run since the last interval. */
	bool has_base;
	bool is_owned; /* By a driver that stands in front of it. */
	const uint32_t *flags; /* DPDK's own. */
	uint16_t nb_rx, nb_tx;
	uint64_t base[DROP_KINDS];
	uint64_t drops[DROP_KINDS];
	char name[RTE_ETH_NAME_MAX_LEN];
} ports[RTE_MAX_ETHPORTS];

/* A port that is stopped has a stand-in for its receive function. Looking touches no driver. */
static bool
is_running(uint16_t id)
{
	static eth_rx_burst_t stand_in;
	eth_rx_burst_t burst = __atomic_load_n(&rte_eth_fp_ops[id].rx_pkt_burst, __ATOMIC_RELAXED);

	for (uint16_t unused = 0; stand_in == NULL && unused < RTE_MAX_ETHPORTS; unused++)
		if (!rte_eth_dev_is_valid_port(RTE_MAX_ETHPORTS - 1 - unused))
			stand_in = rte_eth_fp_ops[RTE_MAX_ETHPORTS - 1 - unused].rx_pkt_burst;
	return burst != NULL && burst != stand_in && rte_eth_dev_is_valid_port(id);
}

/* A port joins a running bond after the last call that the plugin sees, and leaves it with none. */
bool
ethdev_port_is_inner(uint16_t id)
{
	const uint32_t *flags = __atomic_load_n(&ports[id].flags, __ATOMIC_RELAXED);

	return __atomic_load_n(&ports[id].is_owned, __ATOMIC_RELAXED) ||
	       (flags != NULL && (__atomic_load_n(flags, __ATOMIC_RELAXED) & BONDING_MEMBER));
}

static bool
is_owned(uint16_t id)
{
	struct rte_eth_dev_owner owner = { 0 };

	rte_eth_dev_owner_get(id, &owner);
	return strcmp(owner.name, "Fail-safe") == 0 || strstr(owner.name, "netvsc") != NULL;
}

/* A secondary process would count the primary's drops again. */
static void
sample(uint16_t id)
{
	struct port *port = &ports[id];
	struct rte_eth_stats stats;

	if (rte_eal_process_type() != RTE_PROC_PRIMARY || !is_running(id))
		return;
	if (rte_eth_stats_get(id, &stats) != 0) {
		ethdev_note("Port %u gives no statistics, so its drops are not known.", id);
		return;
	}
	for (unsigned int kind = 0; kind < DROP_KINDS; kind++) {
		uint64_t now = (uint64_t[]){ stats.imissed, stats.rx_nombuf, stats.ierrors,
					     stats.oerrors }[kind];

		/* A count that has gone back has been reset. */
		if (port->has_base)
			port->drops[kind] += now >= port->base[kind] ? now - port->base[kind] : now;
		port->base[kind] = now;
	}
	port->has_base = port->listed = true;
}

void
ethdev_ports_sample(void)
{
	for (uint16_t id = 0; id < RTE_MAX_ETHPORTS; id++) {
		if (!ports[id].running)
			continue;
		sample(id);
		/* An lcore may have asked just before the port joined a bond. */
		if (ethdev_port_is_inner(id))
			ethdev_port_recheck(id);
	}
}

static void
follow(uint16_t id, bool after_call)
{
	struct port *port = &ports[id];
	struct rte_eth_dev_info info;
	bool restarted = !port->running;

	port->running = is_running(id) && rte_eth_dev_info_get(id, &info) == 0;
	if (!port->running)
		return;
	__atomic_store_n(&port->is_owned, is_owned(id), __ATOMIC_RELAXED);
	__atomic_store_n(&port->flags, info.dev_flags, __ATOMIC_RELAXED);
	if (restarted || port->nb_rx != info.nb_rx_queues || port->nb_tx != info.nb_tx_queues) {
		port->nb_rx = info.nb_rx_queues;
		port->nb_tx = info.nb_tx_queues;
		rte_eth_dev_get_name_by_port(id, port->name);
		for (uint16_t queue = 0; queue < port->nb_rx; queue++)
			ethdev_queue_attach(id, false, queue);
		for (uint16_t queue = 0; queue < port->nb_tx; queue++)
			ethdev_queue_attach(id, true, queue);
	}
	if (after_call || ethdev_port_is_inner(id))
		ethdev_port_recheck(id);
	/* The call may have reset the counts. */
	if (after_call || !port->has_base)
		sample(id);
}

void
ethdev_ports_follow(void)
{
	for (uint16_t id = 0; id < RTE_MAX_ETHPORTS; id++)
		follow(id, true);
}

void
ethdev_ports_poll(void)
{
	for (uint16_t id = 0; id < RTE_MAX_ETHPORTS; id++)
		follow(id, false);
}

void
ethdev_port_gone(uint16_t id)
{
	ports[id].running = ports[id].has_base = false;
	__atomic_store_n(&ports[id].flags, NULL, __ATOMIC_RELAXED);
}

json_t *
ethdev_ports_json(void)
{
	json_t *list = json_array();

	for (uint16_t id = 0; id < RTE_MAX_ETHPORTS; id++) {
		struct port *port = &ports[id];
		json_t *entry, *name;

		if (!port->listed)
			continue;
		name = json_string(port->name);
		entry = json_pack("{si so}", "port", id, "name",
				  name != NULL ? name : json_string("?"));
		for (unsigned int kind = 0; kind < DROP_KINDS; kind++)
			if (port->drops[kind] != 0)
				json_object_set_new(entry, drop_kinds[kind],
						    json_integer((json_int_t)port->drops[kind]));
		if (json_array_append_new(list, entry) == 0) {
			memset(port->drops, 0, sizeof(port->drops));
			port->listed = false;
		}
	}
	return list;
}
