/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_CALL_H
#define PMU_CALL_H

/* Single calls, and lists of the slowest. */

#include <stdbool.h>
#include <stddef.h>

#include "stats/cause.h"
#include "stats/format.h"

/* The worst few calls of an interval are always kept, and more of them if they are stalls. */
#define PMU_SLOW_ALWAYS 4
#define PMU_SLOW_MAX 64

/* How long a stall is, unless RTE_PMU_STALL or `record --stall` says otherwise. */
#define PMU_STALL_DEFAULT_NS 100000
#define PMU_STALL_RANGE "a time from 10us to 100ms, with its unit"
bool pmu_parse_stall(const char *text, int64_t *ns);

/* A finished call, or a gap. */
struct pmu_call {
	uint64_t end; /* The tsc. */
	uint32_t items;
	uint32_t valid; /* The values that were read. */
	uint16_t cpu;
	uint16_t after; /* For a gap, the region that it followed. */
	uint8_t span;
	bool idle;
	bool preempted;
	bool slept; /* It is a sleep after an empty poll, and so is no stall. */
	bool is_judged; /* It is a stall or a sleep, and has a verdict. */
	struct pmu_verdict verdict;
	/*
	 * The stall that the verdict is of. It is the whole call, unless that had stalls inside it.
	 * Then it is the longest stall between those, or is empty.
	 */
	struct pmu_stretch {
		uint64_t start, end;
	} stall;
	uint64_t off_cpu; /* The part of its time off the CPU, where that is known. */
	uint64_t values[PMU_COLUMNS]; /* A bank keeps only as many as it has lanes, and no more. */
};

/* A call as the trace has it. */
struct pmu_traced_call {
	unsigned int id;
	unsigned int flags; /* PMU_CALL_*. */
	uint64_t self_ticks;
	struct pmu_call call; /* By column. */
};

/* The time of one in a list of calls, each of so many bytes. */
uint64_t pmu_slow_ticks(const void *list, unsigned int rank, size_t size);

/* Put a call in such a list, which has room for PMU_SLOW_MAX and is kept slowest first. */
void pmu_slow_keep(void *list, unsigned int *count, const struct pmu_call *call, size_t size,
		   uint64_t stall_ticks);

#endif /* PMU_CALL_H */
