/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef RTE_PMU_PMC_GENERIC_H
#define RTE_PMU_PMC_GENERIC_H

/**
 * @file
 * Architectures with no direct read, where every read is a read(2).
 * Internal: include rte_pmu.h instead.
 */

#include <stdint.h>

/** @internal No register can be selected. */
static inline int
__rte_pmu_pmc_select(uint32_t index, uintptr_t *pmc)
{
	*pmc = index;
	return 0;
}

/** @internal Never reached, as no register is ever selected. */
static inline uint64_t
__rte_pmu_pmc_read(uintptr_t pmc)
{
	(void)pmc;
	__builtin_trap();
}

/**
 * @internal
 * Hold a reading back until the instructions before it are done. Here only the compiler can
 * be told.
 */
static inline __attribute__((always_inline)) void
__rte_pmu_fence_before(void)
{
	__asm__ volatile("" : : : "memory");
}

/** @internal Hold the instructions after a reading back until it is done. */
static inline __attribute__((always_inline)) void
__rte_pmu_fence_after(void)
{
	__asm__ volatile("" : : : "memory");
}

#endif /* RTE_PMU_PMC_GENERIC_H */
