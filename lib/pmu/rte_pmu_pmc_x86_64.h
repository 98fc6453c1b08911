/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef RTE_PMU_PMC_X86_64_H
#define RTE_PMU_PMC_X86_64_H

/**
 * @file
 * Counter registers on x86-64. Internal: include rte_pmu.h instead.
 */

#include <stdint.h>

/** @internal The handle for the register that a perf user page's index names. */
static inline int
__rte_pmu_pmc_select(uint32_t index, uintptr_t *pmc)
{
	/* Fixed counters set bit 30, so there is no range to check. */
	*pmc = index - 1;
	return index != 0;
}

/** @internal Read a selected register. */
static inline __attribute__((always_inline)) uint64_t
__rte_pmu_pmc_read(uintptr_t pmc)
{
	uint64_t low, high;

	__asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(pmc));
	return high << 32 | low;
}

/**
 * @internal
 * Hold a reading back until the instructions before it are done. Linux sets AMD's cores up
 * so that lfence does this there too.
 */
static inline __attribute__((always_inline)) void
__rte_pmu_fence_before(void)
{
	__asm__ volatile("lfence" : : : "memory");
}

/** @internal Hold the instructions after a reading back until it is done. */
static inline __attribute__((always_inline)) void
__rte_pmu_fence_after(void)
{
	__asm__ volatile("lfence" : : : "memory");
}

#endif /* RTE_PMU_PMC_X86_64_H */
