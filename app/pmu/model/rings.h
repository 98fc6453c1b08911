/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef RINGS_H
#define RINGS_H

/* How much went through each named ring, and how full it was. */

#include "model/model.h"

struct ring {
	const struct process *process;
	const char *name;
	uint64_t size, high_water;
	double items, watched_ns;
	double looks, depths; /* The second is the sum of what each look found. */
};

/* Add one interval's. The name is copied. */
void rings_add(struct run *run, const struct ring *part);

/* Add "rings", after "queues". */
void rings_summarise(struct run *run, json_t *summary);

#endif /* RINGS_H */
