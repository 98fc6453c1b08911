/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_TRACE_H
#define PMU_TRACE_H

/* Room in DPDK's trace buffers, and the records by which a trace describes itself. */

#include "group/lcore.h"
#include "library.h"
#include "trace/points.h"

extern const struct pmu_stage pmu_trace_stage;

static __rte_always_inline uint64_t
pmu_trace_header(uint64_t point, uint64_t tsc)
{
	const unsigned int shift = __RTE_TRACE_EVENT_HEADER_ID_SHIFT;

	return (point >> __RTE_TRACE_FIELD_ID_SHIFT) << shift | (tsc & ~(UINT64_MAX << shift));
}

/*
 * Room for records in the calling thread's buffer, under the mode of the point that is on.
 * The lcore may be pmu_no_lcore. NULL if there is none, or if EAL has gone. Otherwise the events
 * have been described, and *tsc is the time for the records.
 */
void *pmu_trace_reserve(struct pmu_lcore *lcore, uint64_t point, size_t size, uint64_t *tsc);

/* Describe something, in as many records as its name needs. Needs the lock. */
void pmu_trace_name(uint64_t point, unsigned int index, const char *name, const char *unit,
		    double scale);

#endif /* PMU_TRACE_H */
