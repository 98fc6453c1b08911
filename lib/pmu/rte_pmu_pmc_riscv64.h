/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef RTE_PMU_PMC_RISCV64_H
#define RTE_PMU_PMC_RISCV64_H

/**
 * @file
 * Counter registers on riscv64. Internal: include rte_pmu.h instead.
 *
 * The CSR number is part of the instruction, so each has a stub that leaves its value in t1,
 * and the handle is the stub's address. Stubs return through t0, the alternate link register.
 */

#include <stdint.h>

/** @internal The handle for the register that a perf user page's index names. */
static inline int
__rte_pmu_pmc_select(uint32_t index, uintptr_t *pmc)
{
	uintptr_t stubs;

	/* clang-format off */
	__asm__("lla %0, 1f\n"
		"j 2f\n"
		".option push\n"
		".option norvc\n"
		"1:\n"
		".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,"
			"16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
		"csrr t1, 0xc00 + \\n\n"
		"jr t0\n"
		".endr\n"
		".option pop\n"
		"2:" : "=r"(stubs));
	/* clang-format on */
	*pmc = stubs + (uintptr_t)(index - 1) * 8;
	/* Index 2 would be the time CSR, which counts no event. */
	return index >= 1 && index <= 32 && index != 2;
}

/** @internal Read a selected register. */
static inline __attribute__((always_inline)) uint64_t
__rte_pmu_pmc_read(uintptr_t pmc)
{
	register uint64_t value __asm__("t1");

	__asm__ volatile("jalr t0, 0(%1)" : "=r"(value) : "r"(pmc) : "t0");
	return value;
}

/**
 * @internal
 * Hold a reading back until the instructions before it are done. To a fence, reading a CSR
 * is device input.
 */
static inline __attribute__((always_inline)) void
__rte_pmu_fence_before(void)
{
	__asm__ volatile("fence r, i" : : : "memory");
}

/** @internal Hold the instructions after a reading back until it is done. */
static inline __attribute__((always_inline)) void
__rte_pmu_fence_after(void)
{
	__asm__ volatile("fence i, r" : : : "memory");
}

#endif /* RTE_PMU_PMC_RISCV64_H */
