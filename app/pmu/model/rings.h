/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef RINGS_H
#define RINGS_H

/* What the plugin's looks found: how full each named ring was, and how low each mempool ran. */

#include "model/model.h"

struct ring {
	uint64_t size, high_water;
	double items, watched_ns;
	double looks, depths; /* The second is the sum of what each look found. */
};

struct mempool {
	uint64_t size, least_free;
	uint64_t node; /* Its NUMA node plus 1, or 0. */
	uint64_t exhausted; /* The intervals in which it was. */
};

/* Add one interval's. The name is copied. */
void rings_add(struct run *run, const struct process *process, const char *name,
	       const struct ring *part);
void rings_add_mempool(struct run *run, const struct process *process, const char *name,
		       const struct mempool *part);

/* Add "mempools" and "rings", after "queues". */
void rings_summarise(struct run *run, json_t *summary);

#endif /* RINGS_H */
