/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The source itself: following the event devices as they start and stop. */

#include "base/clock.h"
#include "bursts.h"
#include "calls.h"
#include "engine/engine.h"
#include "gate.h"
#include "library.h"
#include "queue.h"

#define LOOK_MS 50

#define SYMBOLS(X) \
	X(rte_event_dev_attr_get) \
	X(rte_event_dev_info_get) \
	X(rte_event_dev_service_id_get) \
	X(rte_event_fp_ops) \
	X(rte_eventdevs)

HOST_LIBRARY(eventdev, SYMBOLS)

static struct device {
	struct event_device public;
	struct host_gate gate;
	bool is_running; /* The holder's. */
} devices[RTE_EVENT_MAX_DEVS];

#define FOREACH_DEVICE(device) \
	for (struct device *device = devices; device < devices + RTE_DIM(devices); device++)

/* It touches no memory that DPDK may free. A device also has its table from probe to configure. */
static bool
has_table(const struct device *device)
{
	return pmu_eventdev_has_table(device->public.driver, device->public.ops);
}

static uint32_t
attribute(const struct device *device, uint32_t id)
{
	uint32_t value = 0;

	eventdev.rte_event_dev_attr_get(device->public.id, id, &value);
	return value;
}

static void
mark_started(struct device *device, bool is_late)
{
	struct event_device *public = &device->public;
	struct rte_event_dev_info info = { 0 };
	uint32_t service;

	eventdev.rte_event_dev_info_get(public->id, &info);
	public->nb_ports = attribute(device, RTE_EVENT_DEV_ATTR_PORT_COUNT);
	public->always_waits = info.dequeue_timeout_ns > 0;
	device->is_running = event_bursts_started(public);
	if (is_late)
		host_note("The plugin could not see event%u start, so it may have missed its first "
			  "events.",
			  public->id);
	if (eventdev.rte_event_dev_service_id_get(public->id, &service) == 0)
		host_note(
			"event%u's scheduler is software, and makes no call that the plugin sees, "
			"so its cost is not known. An lcore that runs only that is not measured. "
			"On one that also polls, its time is part of the burst before it, or idle "
			"after an empty poll.",
			public->id);
}

static void
mark_stopped(struct device *device)
{
	if (device->is_running)
		event_bursts_stopping(&device->public, !has_table(device));
	device->is_running = false;
}

/* Bring what is known of a device that the caller holds up to date. */
static void
follow(struct device *device, bool is_late)
{
	if (device->is_running && (!has_table(device) || !event_bursts_check(&device->public)))
		mark_stopped(device);
	if (!device->is_running && has_table(device) &&
	    attribute(device, RTE_EVENT_DEV_ATTR_STARTED))
		mark_started(device, is_late);
}

static void
follow_all(bool is_late)
{
	FOREACH_DEVICE(device)
	{
		if (host_gate_hold(&device->gate, 0, 0, 0)) {
			follow(device, is_late);
			host_gate_release(&device->gate);
		}
	}
}

static void
before(struct host_call *call)
{
	struct device *device = call->subject < RTE_DIM(devices) ? &devices[call->subject] : NULL;

	if (device == NULL)
		return;
	engine_break();
	host_gate_enter(&device->gate);
	if (call->kind == EVENT_STOPS && host_gate_hold(&device->gate, PMU_NS_PER_S, 1, 0)) {
		mark_stopped(device);
		host_gate_release(&device->gate);
	}
}

static void
after(struct host_call *call)
{
	struct device *device = call->subject < RTE_DIM(devices) ? &devices[call->subject] : NULL;

	if (device == NULL)
		return;
	if (host_gate_hold(&device->gate, PMU_NS_PER_S, 1, 0)) {
		follow(device, false);
		host_gate_release(&device->gate);
	}
	host_gate_leave(&device->gate);
	engine_break();
}

static bool
start(bool sees_calls)
{
	if (!eventdev_find() || !engine_start(sees_calls))
		return false;
	FOREACH_DEVICE(device)
	{
		uint8_t id = (uint8_t)(device - devices);

		device->public = (struct event_device){ id, &(*eventdev.rte_event_fp_ops)[id],
							&(*eventdev.rte_eventdevs)[id] };
	}
	/* A secondary process finds its devices running. */
	if (sees_calls)
		follow_all(false);
	return true;
}

static unsigned int
poll_devices(void)
{
	follow_all(true);
	return LOOK_MS;
}

static json_t *
interval(void)
{
	return host_queues_interval("event", NULL);
}

HOST_SOURCE(event, .start = start, .poll = poll_devices, .interval = interval, .before = before,
	    .after = after)
