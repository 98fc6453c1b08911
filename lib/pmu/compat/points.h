/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_POINTS_H
#define PMU_POINTS_H

/*
 * The records that the library puts into DPDK's trace. The points give DPDK their fields for the
 * metadata; the structures, which must match, are how the library writes them. Every size is a
 * multiple of 8. Stored traces are read by these names, so a change needs a new version.
 */

#include <assert.h>

#include <rte_trace_point.h>

#include "compat/point_handles.h"

#define PMU_TRACE_TEXT 32

/* clang-format off */
RTE_TRACE_POINT(rte_pmu_point_read,
	RTE_TRACE_POINT_ARGS(uint64_t index, uint64_t val),
	rte_trace_point_emit_u64(index);
	rte_trace_point_emit_u64(val);
)

struct pmu_read_record {
	uint64_t header;
	uint64_t index;
	uint64_t val;
};

RTE_TRACE_POINT(pmu_point_error,
	RTE_TRACE_POINT_ARGS(uint32_t index, uint32_t errnum),
	rte_trace_point_emit_u32(index);
	rte_trace_point_emit_u32(errnum);
)

struct pmu_error_record {
	uint64_t header;
	uint32_t index;
	uint32_t errnum;
};

RTE_TRACE_POINT(pmu_point_start,
	RTE_TRACE_POINT_ARGS(uint16_t version, uint16_t epoch, uint32_t lcore, uint64_t tsc,
		uint64_t time_ns),
	rte_trace_point_emit_u16(version);
	rte_trace_point_emit_u16(epoch);
	rte_trace_point_emit_u32(lcore);
	rte_trace_point_emit_u64(tsc);
	rte_trace_point_emit_u64(time_ns);
)

struct pmu_start_record {
	uint64_t header;
	uint16_t version;
	uint16_t epoch;
	uint32_t lcore;
	uint64_t tsc;
	uint64_t time_ns;
};

RTE_TRACE_POINT(pmu_point_full,
	RTE_TRACE_POINT_ARGS(uint64_t lcore),
	rte_trace_point_emit_u64(lcore);
)

struct pmu_full_record {
	uint64_t header;
	uint64_t lcore;
};

#define PMU_NAME_POINT(point) \
RTE_TRACE_POINT(point, \
	RTE_TRACE_POINT_ARGS(uint16_t version, uint16_t epoch, uint16_t index, uint16_t part, \
		double scale, const char *name, const char *unit), \
	rte_trace_point_emit_u16(version); \
	rte_trace_point_emit_u16(epoch); \
	rte_trace_point_emit_u16(index); \
	rte_trace_point_emit_u16(part); \
	rte_trace_point_emit_double(scale); \
	rte_trace_point_emit_string(name); \
	rte_trace_point_emit_string(unit); \
)

PMU_NAME_POINT(pmu_point_event)
PMU_NAME_POINT(pmu_point_name_region)
PMU_NAME_POINT(pmu_point_name_model)

struct pmu_name_record {
	uint64_t header;
	uint16_t version;
	uint16_t epoch;
	uint16_t index;
	uint16_t part;
	double scale;
	char name[PMU_TRACE_TEXT];
	char unit[PMU_TRACE_TEXT];
};

RTE_TRACE_POINT(pmu_point_region,
	RTE_TRACE_POINT_ARGS(uint16_t region, uint16_t flags, uint32_t items, uint64_t tsc,
		uint64_t self),
	rte_trace_point_emit_u16(region);
	rte_trace_point_emit_u16(flags);
	rte_trace_point_emit_u32(items);
	rte_trace_point_emit_u64(tsc);
	rte_trace_point_emit_u64(self);
)

struct pmu_region_record {
	uint64_t header;
	uint16_t region;
	uint16_t flags;
	uint32_t items;
	uint64_t tsc;
	uint64_t self;
};

/* An event's change over the call before it. It has the form of struct pmu_read_record. */
RTE_TRACE_POINT(pmu_point_cost,
	RTE_TRACE_POINT_ARGS(uint64_t index, uint64_t val),
	rte_trace_point_emit_u64(index);
	rte_trace_point_emit_u64(val);
)

RTE_TRACE_POINT(pmu_point_stall,
	RTE_TRACE_POINT_ARGS(uint16_t region, uint16_t flags, uint16_t cause, uint16_t ruled_out,
		uint32_t faults, uint32_t limit_ns, uint64_t start, uint64_t tsc, uint64_t off_cpu),
	rte_trace_point_emit_u16(region);
	rte_trace_point_emit_u16(flags);
	rte_trace_point_emit_u16(cause);
	rte_trace_point_emit_u16(ruled_out);
	rte_trace_point_emit_u32(faults);
	rte_trace_point_emit_u32(limit_ns);
	rte_trace_point_emit_u64(start);
	rte_trace_point_emit_u64(tsc);
	rte_trace_point_emit_u64(off_cpu);
)

struct pmu_stall_record {
	uint64_t header;
	uint16_t region;
	uint16_t flags;
	uint16_t cause;
	uint16_t ruled_out;
	uint32_t faults;
	uint32_t limit_ns;
	uint64_t start;
	uint64_t tsc;
	uint64_t off_cpu;
};
/* clang-format on */

/* A structure with padding, or with a field that its point lacks, would not have these sizes. */
static_assert(sizeof(struct pmu_read_record) == 8 + 2 * 8, "lib.pmu.read and lib.pmu.cost");
static_assert(sizeof(struct pmu_error_record) == 8 + 2 * 4, "lib.pmu.error");
static_assert(sizeof(struct pmu_start_record) == 8 + 2 * 2 + 4 + 2 * 8, "lib.pmu.start");
static_assert(sizeof(struct pmu_full_record) == 8 + 8, "lib.pmu.full");
static_assert(sizeof(struct pmu_name_record) == 8 + 4 * 2 + 8 + 2 * __RTE_TRACE_EMIT_STRING_LEN_MAX,
	      "lib.pmu.event and lib.pmu.name.*");
static_assert(sizeof(struct pmu_region_record) == 8 + 2 * 2 + 4 + 2 * 8, "lib.pmu.region");
static_assert(sizeof(struct pmu_stall_record) == 8 + 4 * 2 + 2 * 4 + 3 * 8, "lib.pmu.stall");

#endif /* PMU_POINTS_H */
