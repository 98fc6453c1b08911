/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef EVENT_BURSTS_H
#define EVENT_BURSTS_H

/* What devices.c, which follows the event devices, tells the side that measures their bursts. */

#include "compat/eventdev.h"

/* There is one for each id, for good. */
struct event_device {
	uint8_t id;
	struct rte_event_fp_ops *ops;
	const struct pmu_eventdev *driver;

	/* These change only while it is stopped. */
	uint32_t nb_ports;
	bool always_waits; /* It has one timeout for all its dequeues. */
};

/* Those of one device never overlap, and come in the order (started, check..., stopping)... */

/* False, after a note, if it cannot be measured. */
bool event_bursts_started(const struct event_device *device);

/* False if it must have been started again unseen, in which case stopping and started follow. */
bool event_bursts_check(const struct event_device *device);

/* It is about to stop, or has stopped unseen. */
void event_bursts_stopping(const struct event_device *device, bool has_stopped);

#endif /* EVENT_BURSTS_H */
