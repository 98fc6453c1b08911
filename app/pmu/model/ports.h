/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PORTS_H
#define PORTS_H

/* A run's ports, as the plugin or ethdev's own telemetry tells of them, and every source's queues.
 */

#include "model/model.h"

enum drop_kind {
	DROP_IMISSED,
	DROP_RX_NOMBUF,
	DROP_IERRORS,
	DROP_OERRORS,
	DROP_BASIC_KINDS, /* Those of struct rte_eth_stats. */
	DROP_XSTATS = DROP_BASIC_KINDS, /* The sum of the driver's own. */
	DROP_UNSENT, /* Refused by a Tx queue, and never sent. */
	DROP_KINDS
};

extern const char *const drop_kinds[DROP_KINDS];

/* One device, for as long as it has a port's id. */
struct port {
	const struct process *process;
	unsigned int id;
	uint64_t serial; /* 0 where devices are not told apart. */
	unsigned int generation; /* How many had the id before it. */
	const char *name, *driver; /* NULL if they are not known. */
	uint64_t node; /* Its NUMA node plus 1, or 0. */
	bool looked_at[DROP_KINDS];
	uint64_t counts[DROP_KINDS];
	json_t *xstats; /* The count of each that was looked at, by name, or NULL. */
	uint64_t refused;
	bool has_packets; /* By the port's own statistics, as only stock telemetry gives them. */
	uint64_t received, sent;
};

/* One lcore's use of one queue. */
struct queue {
	int64_t pid;
	const char *source;
	const char *device, *alias; /* Each may be NULL. The second is the application's name. */
	unsigned int id; /* Of ethdev's port. */
	struct port *port; /* NULL if it is not ethdev's, or has not been listed. */
	unsigned int number, lcore;
	bool is_tx;
	bool is_exact; /* Or else it is from version 1.0.0, whose Tx packets are those offered. */
	const struct region *region; /* Only ethdev's may have none. */
	uint64_t packets, calls, refused;
	uint64_t depth, size; /* Each is 0 if it was not read. */
	bool has_in_flight;
	uint64_t in_flight; /* The most that were seen. */
	double max_gap_ns;
};

/* Find the port with this one's process, id and serial, or add it. The strings are copied. */
struct port *ports_add(struct run *run, const struct port *wanted);

/* The latest with this id and, unless that is NULL, this name. NULL if there is none. */
struct port *ports_find(struct run *run, const struct process *process, unsigned int id,
			const char *name);

bool ports_is_polled_by(struct run *run, const struct port *port, const struct lcore *lcore);

/* Add one interval's. The strings are copied. */
void ports_add_queue(struct run *run, const struct queue *part);
void port_add_xstat(struct port *port, const char *name, uint64_t count);

/* Add counts of a port's drops to an entry, with null for those that were not looked at. */
json_t *port_put_counts(const struct port *port, const uint64_t *counts, json_t *entry);

/* Add "ports" and "queues". */
void ports_summarise(struct run *run, json_t *summary);

#endif /* PORTS_H */
