/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_MEMORY_H
#define PMU_MEMORY_H

#include <stddef.h>

/*
 * Zeroed whole pages on the calling thread's NUMA node, already faulted in. They are not DPDK's,
 * so they outlive rte_eal_cleanup(). NULL, with the error set, on failure.
 */
void *pmu_local_alloc(size_t size);

/* Zeroed pages that take memory only as they are touched, for a table that is mostly empty. */
void *pmu_sparse_alloc(size_t size);

void pmu_local_free(void *memory, size_t size);

#endif /* PMU_MEMORY_H */
