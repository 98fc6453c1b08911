/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The source itself: following the event devices as they start and stop. */

#include "bursts.h"
#include "device.h"
#include "engine/engine.h"
#include "library.h"
#include "queue.h"

#define SYMBOLS(X) \
	X(rte_event_dev_attr_get) \
	X(rte_event_dev_info_get) \
	X(rte_event_dev_service_id_get) \
	X(rte_event_fp_ops) \
	X(rte_eventdevs)

HOST_LIBRARY(eventdev, SYMBOLS)

static struct event_device devices[RTE_EVENT_MAX_DEVS];

/* A device also has its table from probe to configure. */
static bool
has_table(unsigned int id)
{
	return pmu_eventdev_has_table(devices[id].driver, devices[id].ops);
}

static uint32_t
attribute(const struct event_device *device, uint32_t id)
{
	uint32_t value = 0;

	eventdev.rte_event_dev_attr_get(device->id, id, &value);
	return value;
}

static bool
start_device(unsigned int id)
{
	struct event_device *device = &devices[id];
	struct rte_event_dev_info info = { 0 };
	uint32_t service;

	if (!attribute(device, RTE_EVENT_DEV_ATTR_STARTED))
		return false;
	eventdev.rte_event_dev_info_get(device->id, &info);
	device->nb_ports = attribute(device, RTE_EVENT_DEV_ATTR_PORT_COUNT);
	device->always_waits = info.dequeue_timeout_ns > 0;
	if (eventdev.rte_event_dev_service_id_get(device->id, &service) == 0)
		host_note(
			"event%u's scheduler is software, and makes no call that the plugin sees, "
			"so its cost is not known. An lcore that runs only that is not measured. "
			"On one that also polls, its time is part of the burst before it, or idle "
			"after an empty poll.",
			id);
	return event_bursts_started(device);
}

static bool
check_device(unsigned int id)
{
	return event_bursts_check(&devices[id]);
}

static void
stop_device(unsigned int id, bool has_stopped)
{
	event_bursts_stopping(&devices[id], has_stopped);
}

static struct host_device states[RTE_DIM(devices)];
static const struct host_devices all = {
	.name = "event",
	.count = RTE_DIM(devices),
	.at = states,
	.has_table = has_table,
	.start = start_device,
	.check = check_device,
	.stop = stop_device,
};

static bool
start(bool sees_calls)
{
	if (!eventdev_find() || !engine_start(sees_calls))
		return false;
	for (unsigned int id = 0; id < RTE_DIM(devices); id++)
		devices[id] = (struct event_device){ (uint8_t)id, &(*eventdev.rte_event_fp_ops)[id],
						     &(*eventdev.rte_eventdevs)[id] };
	if (sees_calls)
		host_devices_start(&all);
	return true;
}

static unsigned int
poll_devices(void)
{
	return host_devices_poll(&all);
}

static void
before(struct host_call *call)
{
	host_devices_before(&all, call);
}

static void
after(struct host_call *call)
{
	host_devices_after(&all, call);
}

static json_t *
interval(void)
{
	return host_queues_interval("event", NULL);
}

HOST_SOURCE(event, .start = start, .poll = poll_devices, .interval = interval, .before = before,
	    .after = after)
