/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PORTS_H
#define PORTS_H

/* A run's ports and queues, as the ethdev plugin or ethdev's own telemetry tells of them. */

#include "model/model.h"

#define DROP_KINDS 4
#define DROP_CALLS 3

extern const char *const drop_kinds[DROP_KINDS];

/* What one port dropped in one interval. */
struct drops {
	const struct process *process;
	int64_t start, end;
	unsigned int port;
	uint64_t counts[DROP_KINDS];
	unsigned int nb_calls;
	struct call calls[DROP_CALLS]; /* The interval's slowest. */
};

/* One lcore's use of one queue. */
struct queue {
	int64_t pid;
	unsigned int port, number, lcore;
	bool is_tx;
	uint64_t packets, calls;
	double max_gap_ns;
};

/* Add one interval's. The name of the port is NULL if it is not known. */
void ports_add_drops(struct run *run, const char *name, const struct drops *drops);
void ports_add_queue(struct run *run, const struct queue *part);

/* Add "ports", "queues", "drops" and "drop_intervals". */
void ports_summarise(struct run *run, json_t *summary);

#endif /* PORTS_H */
