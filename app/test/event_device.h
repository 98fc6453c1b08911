/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef EVENT_DEVICE_H
#define EVENT_DEVICE_H

/* Event device 0, in software, with one queue that only port 0 takes from. */

#include <rte_dev.h>
#include <rte_service.h>

#include "compat/eventdev.h"

/* The driver has its functions in the order of the table, which begins with the ports. */
#define EVENT_DRIVERS(entry) \
	rte_eventdevs->functions[offsetof(struct rte_event_fp_ops, entry) / sizeof(void *) - 1]

/* Returns its scheduler's service, or a negative number. */
static inline int
event_device_set_up(uint8_t ports)
{
	struct rte_event_dev_config config = {
		.nb_events_limit = 4096,
		.nb_event_queues = 1,
		.nb_event_ports = ports,
		.nb_event_queue_flows = 1024,
		.nb_event_port_dequeue_depth = 128,
		.nb_event_port_enqueue_depth = 128,
	};
	struct rte_event_port_conf port_config = { 4096, 128, 128 };
	uint32_t service;
	int ret = rte_eal_hotplug_add("vdev", "event_sw0", "");

	ret = ret ?: rte_event_dev_configure(0, &config) ?: rte_event_queue_setup(0, 0, NULL);
	for (uint8_t port = 0; port < ports; port++)
		ret = ret ?: rte_event_port_setup(0, port, &port_config);
	if (ret != 0 || rte_event_port_link(0, 0, NULL, NULL, 0) != 1 ||
	    rte_event_dev_service_id_get(0, &service) != 0)
		return -1;
	rte_service_runstate_set(service, 1);
	rte_service_set_runstate_mapped_check(service, 0);
	return (int)service;
}

#endif /* EVENT_DEVICE_H */
