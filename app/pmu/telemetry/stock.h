/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef TELEMETRY_STOCK_H
#define TELEMETRY_STOCK_H

/*
 * What any DPDK's own telemetry tells of the ports. The application's telemetry thread calls the
 * driver for it, with no lock against the application's own reads: doc/serve.md says what that
 * risks.
 */

#include "model/ports.h"
#include "telemetry/client.h"

/* Since the port was probed, or its statistics were last reset. */
struct stock_port {
	unsigned int id;
	char name[64]; /* Of its device, or empty. */
	uint64_t received, sent;
	uint64_t counts[DROP_BASIC_KINDS];
};

struct stock_ports {
	LIST(struct stock_port) all;
};

/* Fill an empty list with each port that gives statistics. Unless it is NULL, `skips` may veto one.
 */
void stock_ports_ask(struct client *client, struct stock_ports *ports,
		     bool (*skips)(const void *arg, unsigned int id), const void *arg);

/* The same port in another list, which may be NULL, or else NULL. */
const struct stock_port *stock_port_in(const struct stock_ports *ports,
				       const struct stock_port *port);

/* What a port has gained since an earlier list, which may be NULL. A reset count starts from 0. */
struct stock_port stock_port_since(const struct stock_port *now, const struct stock_ports *earlier);

#endif /* TELEMETRY_STOCK_H */
