/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include "base/clock.h"
#include "device.h"
#include "engine/engine.h"

#define LOOK_MS 50

static void
stop(const struct host_devices *devices, unsigned int id)
{
	if (devices->at[id].is_running)
		devices->stop(id, !devices->has_table(id));
	devices->at[id].is_running = false;
}

/* Bring what is known of a device that the caller holds up to date. */
static void
follow(const struct host_devices *devices, unsigned int id, bool is_late)
{
	struct host_device *device = &devices->at[id];

	if (device->is_running && (!host_is_on() || !devices->has_table(id) || !devices->check(id)))
		stop(devices, id);
	if (device->is_running || !host_is_on() || !devices->has_table(id))
		return;
	device->is_running = devices->start(id);
	if (device->is_running && is_late && !host_is_waking())
		host_note("The plugin could not see %s%u start, so it may have missed its first "
			  "calls.",
			  devices->name, id);
}

static void
follow_all(const struct host_devices *devices, bool is_late)
{
	for (unsigned int id = 0; id < devices->count; id++) {
		if (host_gate_hold(&devices->at[id].gate, 0, 0, 0)) {
			follow(devices, id, is_late);
			host_gate_release(&devices->at[id].gate);
		}
	}
}

void
host_devices_start(const struct host_devices *devices)
{
	follow_all(devices, false);
}

unsigned int
host_devices_poll(const struct host_devices *devices)
{
	follow_all(devices, true);
	return LOOK_MS;
}

void
host_devices_before(const struct host_devices *devices, const struct host_call *call)
{
	struct host_gate *gate;

	if (call->subject >= devices->count)
		return;
	gate = &devices->at[call->subject].gate;
	engine_break();
	host_gate_enter(gate);
	if (call->kind == HOST_DEVICE_STOPS && host_gate_hold(gate, PMU_NS_PER_S, 1, 0)) {
		stop(devices, call->subject);
		host_gate_release(gate);
	}
}

void
host_devices_after(const struct host_devices *devices, const struct host_call *call)
{
	struct host_gate *gate;

	if (call->subject >= devices->count)
		return;
	gate = &devices->at[call->subject].gate;
	if (host_gate_hold(gate, PMU_NS_PER_S, 1, 0)) {
		follow(devices, call->subject, false);
		host_gate_release(gate);
	}
	host_gate_leave(gate);
	engine_break();
}
