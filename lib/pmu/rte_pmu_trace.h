/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef RTE_PMU_TRACE_H
#define RTE_PMU_TRACE_H

/**
 * @file
 * Counter values in DPDK's trace.
 *
 * Both hooks belong to the trace point lib.pmu.read, and read nothing while it is off.
 * A read that fails leaves a lib.pmu.error record in place of a value.
 */

#include "rte_pmu.h"

#ifdef __cplusplus
extern "C" {
#endif

/**
 * @internal DPDK's handle of lib.pmu.read. Its top bit is set while the point is on.
 * It has a second name here, as DPDK gives the first an atomic type in some builds.
 */
extern uint64_t __rte_pmu_read_handle __asm__("__rte_pmu_point_read");

/** @internal rte_pmu_trace_read() with the point on. */
void __rte_pmu_trace_read(unsigned int index);

/** @internal rte_pmu_trace_group() with the point on. */
void __rte_pmu_trace_group(void);

/** @internal Whether lib.pmu.read is on. */
static inline __attribute__((always_inline)) int
__rte_pmu_trace_is_on(void)
{
	return __builtin_expect(*(const volatile uint64_t *)&__rte_pmu_read_handle >> 63, 0);
}

/**
 * Record one event's count on the calling lcore.
 *
 * @param index
 *   From rte_pmu_add_event(), or the event's place in RTE_PMU_EVENTS.
 */
static inline __attribute__((always_inline)) void
rte_pmu_trace_read(unsigned int index)
{
	if (__rte_pmu_trace_is_on())
		__rte_pmu_trace_read(index);
}

/** Record every event's count on the calling lcore: a record each, all with one timestamp. */
static inline __attribute__((always_inline)) void
rte_pmu_trace_group(void)
{
	if (__rte_pmu_trace_is_on())
		__rte_pmu_trace_group();
}

#ifdef __cplusplus
}
#endif

#endif /* RTE_PMU_TRACE_H */
