/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef RING_RINGS_H
#define RING_RINGS_H

/* What the source's files know of a ring. */

#include <rte_mempool.h>
#include <rte_ring.h>

static inline bool
ring_is_mempools(const char *name)
{
	return strncmp(name, RTE_MEMPOOL_MZ_PREFIX, strlen(RTE_MEMPOOL_MZ_PREFIX)) == 0;
}

/* How many objects wait in a copy of a ring. */
uint32_t ring_depth(const struct rte_ring *copy);

#endif /* RING_RINGS_H */
