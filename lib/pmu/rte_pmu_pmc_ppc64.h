/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef RTE_PMU_PMC_PPC64_H
#define RTE_PMU_PMC_PPC64_H

/**
 * @file
 * Counter registers on 64-bit POWER. Internal: include rte_pmu.h instead.
 *
 * The handle is the PMC's number, 1 to 6. User space reads PMCn as SPR 770 + n.
 */

#include <stdint.h>

/** @internal The handle for the register that a perf user page's index names. */
static inline int
__rte_pmu_pmc_select(uint32_t index, uintptr_t *pmc)
{
	*pmc = index;
	return index >= 1 && index <= 6;
}

/** @internal Read a selected register. */
static inline __attribute__((always_inline)) uint64_t
__rte_pmu_pmc_read(uintptr_t pmc)
{
	uint64_t value;

	switch (pmc) {
	case 1:
		__asm__ volatile("mfspr %0, 771" : "=r"(value));
		break;
	case 2:
		__asm__ volatile("mfspr %0, 772" : "=r"(value));
		break;
	case 3:
		__asm__ volatile("mfspr %0, 773" : "=r"(value));
		break;
	case 4:
		__asm__ volatile("mfspr %0, 774" : "=r"(value));
		break;
	case 5:
		__asm__ volatile("mfspr %0, 775" : "=r"(value));
		break;
	default:
		__asm__ volatile("mfspr %0, 776" : "=r"(value));
		break;
	}
	return (uint32_t)value;
}

/**
 * @internal
 * Hold a reading back until the instructions before it are done. A load is done once it has
 * its data.
 */
static inline __attribute__((always_inline)) void
__rte_pmu_fence_before(void)
{
	__asm__ volatile("isync" : : : "memory");
}

/** @internal Hold the instructions after a reading back until it is done. */
static inline __attribute__((always_inline)) void
__rte_pmu_fence_after(void)
{
	__asm__ volatile("isync" : : : "memory");
}

#endif /* RTE_PMU_PMC_PPC64_H */
