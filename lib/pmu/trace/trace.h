/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_TRACE_H
#define PMU_TRACE_H

/* Room in DPDK's trace buffers, and the records by which a trace describes itself. */

#include <assert.h>

#include "base/library.h"
#include "compat/points.h"
#include "compat/trace_buffer.h"
#include "group/lcore.h"
#include "stats/format.h"

/* One lcore's state. It lies in the lcore's own structure, so that one pointer serves the hook. */
struct pmu_trace_lcore {
	void **buffer;
	uint64_t read_point; /* The handle of lib.pmu.read, whose id does not change. */
	uint64_t last; /* The tsc of its latest record, when EAL was running. */
	uint64_t lifetime; /* For so long after that, it may write without asking again. */
	unsigned int described; /* The events that it knows to have names in the trace. */
	uint32_t pending_breaks; /* Events with a break that the trace does not show yet. */
	bool started;
	bool full;
} __attribute__((may_alias));

static_assert(sizeof(struct pmu_trace_lcore) <= RTE_SIZEOF_FIELD(struct pmu_lcore, hook_data),
	      "The hook's state must fit the room that an lcore keeps for it.");

static __rte_always_inline struct pmu_trace_lcore *
pmu_trace_of(struct pmu_lcore *lcore)
{
	return (struct pmu_trace_lcore *)lcore->hook_data;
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
