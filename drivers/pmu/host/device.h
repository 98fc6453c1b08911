/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef HOST_DEVICE_H
#define HOST_DEVICE_H

/*
 * Following devices that have a fast-path table, as they start and stop. It goes by the
 * application's calls where those are seen, and otherwise by looking.
 */

#include "gate.h"
#include "hooks.h"

/* The kinds of such a source's HOST_CALL() rows, whose subject is a device's id. */
enum host_device_call {
	HOST_DEVICE_STARTS,
	HOST_DEVICE_STOPS,
};

/* Those of one device never overlap. */
struct host_devices {
	const char *name; /* With an id after it, a device's. */
	unsigned int count;
	struct host_device {
		struct host_gate gate;
		bool is_running; /* The holder's. */
	} *at;

	/* Whether the table has the driver's entries. It touches no memory that DPDK may free. */
	bool (*has_table)(unsigned int id);
	/* It has its table. Wrap that and return true, unless it has not started or cannot be. */
	bool (*start)(unsigned int id);
	/* As host_slot_check() and host_slot_stop(), for all its slots. */
	bool (*check)(unsigned int id);
	void (*stop)(unsigned int id, bool has_stopped);
};

/* For a source's start, if it sees calls: a secondary process finds its devices running. */
void host_devices_start(const struct host_devices *devices);

/* For its poll, before and after. */
unsigned int host_devices_poll(const struct host_devices *devices);
void host_devices_before(const struct host_devices *devices, const struct host_call *call);
void host_devices_after(const struct host_devices *devices, const struct host_call *call);

#endif /* HOST_DEVICE_H */
