/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef ATTACH_TRAFFIC_H
#define ATTACH_TRAFFIC_H

/* A process's packets and drops, from DPDK's own telemetry. */

#include "attach/notes.h"
#include "telemetry/stock.h"

/* A zeroed one has had no reading. */
struct port_readings {
	uint64_t read_ns; /* By CLOCK_MONOTONIC. */
	struct stock_ports ports;
	json_t *devices; /* Each port's serial number, by its id and name. */
};

enum traffic_result {
	TRAFFIC_UNREAD, /* The next reading will cover this time too. */
	TRAFFIC_BROKEN, /* Packets since the last reading are missing, as before the first. */
	TRAFFIC_WHOLE,
};

/* Read the ports, and add the lines for what they have gained. */
enum traffic_result traffic_take(struct port_readings *readings, struct client *client,
				 json_t *lines, struct notes *notes);
void traffic_clear(struct port_readings *readings);

#endif /* ATTACH_TRAFFIC_H */
