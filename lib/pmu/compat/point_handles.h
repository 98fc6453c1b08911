/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_POINT_HANDLES_H
#define PMU_POINT_HANDLES_H

/* The handles of trace points: a word each, whose top bit DPDK sets while the point is on. */

#include <stdbool.h>
#include <stdint.h>

#include <rte_trace_point.h>

/* A copy of the library with no trace points has these two, which stay off. */
extern rte_trace_point_t __pmu_point_region __attribute__((visibility("hidden")));
extern rte_trace_point_t __pmu_point_stall __attribute__((visibility("hidden")));

static __rte_always_inline uint64_t
pmu_point_load(const void *handle)
{
	return *(const volatile uint64_t *)handle;
}

static __rte_always_inline bool
pmu_region_is_traced(void)
{
	return pmu_point_load(&__pmu_point_region) >> 63;
}

static inline bool
pmu_stall_is_traced(void)
{
	return pmu_point_load(&__pmu_point_stall) >> 63;
}

/* This copy of the library is the plugin's, which has no trace points. */
extern const bool pmu_is_private_copy;

#endif /* PMU_POINT_HANDLES_H */
