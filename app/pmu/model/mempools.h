/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef MEMPOOLS_H
#define MEMPOOLS_H

/* How low each mempool ran. */

#include "model/model.h"

struct mempool {
	const struct process *process;
	const char *name;
	uint64_t size, least_free;
	uint64_t node; /* Its NUMA node plus 1, or 0. */
	uint64_t exhausted; /* The intervals in which it was. */
};

/* Add one interval's. The name is copied. */
void mempools_add(struct run *run, const struct mempool *part);

/* Add "mempools". */
void mempools_summarise(struct run *run, json_t *summary);

#endif /* MEMPOOLS_H */
