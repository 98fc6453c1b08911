/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_FORMAT_H
#define PMU_FORMAT_H

/*
 * What the library writes and the command reads back. Stored runs are read by these values, so a
 * change of meaning needs a new version. doc/recording.md and doc/trace.md describe them.
 */

#include "rte_pmu_region.h"

#define PMU_RECORDING_VERSION 1
#define PMU_SUMMARY_VERSION 2 /* Of a recording that has folded intervals. */
#define PMU_TRACE_VERSION 1
#define PMU_TELEMETRY_VERSION 1

#define PMU_INTERVAL_MIN_MS 10
#define PMU_INTERVAL_MAX_MS 3600000

/* Within a stretch, no line tells of a time that is further than this before its interval. */
#define PMU_LATE_NS(interval_ns) ((interval_ns) + INT64_C(3000000000))

/* Everything numbers its figures by column: time comes first, and then each event by its index. */
#define PMU_COLUMN_TIME 0
#define PMU_COLUMN_OF(event) (1 + (event))
#define PMU_EVENT_OF(column) ((column) - 1)
#define PMU_COLUMNS PMU_COLUMN_OF(RTE_MAX_NUM_GROUP_EVENTS)

/* The events of the sets that take turns are numbered after those, and only rows have them. */
#define PMU_MAX_SETS 16
#define PMU_MAX_SET_EVENTS 64
#define PMU_ROW_EVENTS (RTE_MAX_NUM_GROUP_EVENTS + PMU_MAX_SET_EVENTS)
#define PMU_ROW_COLUMNS PMU_COLUMN_OF(PMU_ROW_EVENTS)

/* A region's kinds of span are numbered from 1, after RTE_PMU_SPAN_IDLE. */
#define PMU_SPANS (1 + RTE_PMU_REGION_MAX_SPANS)

/*
 * Ids of regions. Those from RTE_PMU_REGION_MAX up are not the application's: two are the library's
 * own, and the rest are for a plugin that has more queues than would leave the application room.
 */
#define PMU_GAPS RTE_PMU_REGION_MAX
#define PMU_CALIBRATION (RTE_PMU_REGION_MAX + 1)
#define PMU_FIRST_EXTRA_ID (RTE_PMU_REGION_MAX + 2)
#define PMU_REGION_IDS (PMU_FIRST_EXTRA_ID + 8192)

/* The size of burst that stands for all larger ones too. */
#define PMU_BIG_BURST 257

/* The flags of lib.pmu.region in a trace. */
#define PMU_CALL_IDLE 0x1
#define PMU_CALL_PREEMPTED 0x2
#define PMU_CALL_UNREAD 0x4
#define PMU_CALL_SPARSE 0x8
#define PMU_CALL_UNWATCHED 0x10

/* Why a call of a region was not measured. The measuring calls return nothing, so it is counted. */
enum pmu_mistake {
	PMU_BAD_ID,
	PMU_UNMATCHED,
	PMU_TOO_DEEP,
	PMU_NO_MEMORY,
	PMU_REENTERED,
	PMU_WRAPPED,
	PMU_MISTAKES
};

extern const struct pmu_mistake_kind {
	const char *key;
	const char *text; /* A clause, for the log and for warnings. */
} pmu_mistake_kinds[PMU_MISTAKES];

#endif /* PMU_FORMAT_H */
