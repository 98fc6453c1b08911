/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_RANDOM_H
#define PMU_RANDOM_H

#include <stdint.h>

/* From 0 up to a limit of at most 2^32, and move the state on. It is safe in a signal handler. */
static inline uint64_t
pmu_draw(uint64_t *state, uint64_t limit)
{
	*state = *state * UINT64_C(6364136223846793005) + 1;
	return (*state >> 32) * limit >> 32;
}

#endif /* PMU_RANDOM_H */
