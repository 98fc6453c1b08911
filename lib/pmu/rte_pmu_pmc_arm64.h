/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef RTE_PMU_PMC_ARM64_H
#define RTE_PMU_PMC_ARM64_H

/**
 * @file
 * Counter registers on arm64. Internal: include rte_pmu.h instead.
 *
 * The register is part of the instruction, so each has a stub that leaves its value in x17,
 * and the handle is the stub's address. PMSELR would need a barrier, and a signal handler
 * could change it between the selection and the read.
 */

#include <stdint.h>

/** @cond */
#ifdef __ARM_FEATURE_BTI_DEFAULT
#define __RTE_PMU_PMC_LANDING "hint 34\n" /* bti c */
#define __RTE_PMU_PMC_STUB_SIZE 12
#else
#define __RTE_PMU_PMC_LANDING ""
#define __RTE_PMU_PMC_STUB_SIZE 8
#endif
/** @endcond */

/** @internal The handle for the register that a perf user page's index names. */
static inline int
__rte_pmu_pmc_select(uint32_t index, uintptr_t *pmc)
{
	uintptr_t stubs;

	/* clang-format off */
	__asm__("adr %0, 1f\n"
		"b 2f\n"
		"1:\n"
		".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,"
			"16,17,18,19,20,21,22,23,24,25,26,27,28,29,30\n"
		__RTE_PMU_PMC_LANDING "mrs x17, pmevcntr\\n\\()_el0\n"
		"ret\n"
		".endr\n"
		__RTE_PMU_PMC_LANDING "mrs x17, pmccntr_el0\n"
		"ret\n"
		"2:" : "=r"(stubs));
	/* clang-format on */
	*pmc = stubs + (uintptr_t)(index - 1) * __RTE_PMU_PMC_STUB_SIZE;
	return index >= 1 && index <= 32;
}

/** @internal Read a selected register. */
static inline __attribute__((always_inline)) uint64_t
__rte_pmu_pmc_read(uintptr_t pmc)
{
	register uint64_t value __asm__("x17");

	__asm__ volatile("blr %1" : "=r"(value) : "r"(pmc) : "x30");
	return value;
}

/**
 * @internal
 * Hold a reading back until the instructions before it are done. An isb alone would not wait
 * for a load that has missed the cache.
 */
static inline __attribute__((always_inline)) void
__rte_pmu_fence_before(void)
{
	__asm__ volatile("dsb nshld\nisb" : : : "memory");
}

/** @internal Hold the instructions after a reading back until it is done. */
static inline __attribute__((always_inline)) void
__rte_pmu_fence_after(void)
{
	__asm__ volatile("isb" : : : "memory");
}

#endif /* RTE_PMU_PMC_ARM64_H */
