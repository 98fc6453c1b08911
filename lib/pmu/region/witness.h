/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_WITNESS_H
#define PMU_WITNESS_H

/*
 * What an lcore can learn of its own stalls, with no privilege and no observer. All of it is for
 * the lcore's own thread, and is safe in a signal handler.
 */

#include "base/perf.h"
#include "stats/call.h"

/* The kernel's running totals for the thread, for where there is no ring. */
struct pmu_totals {
	uint64_t wall_ns, cpu_ns;
	uint64_t waited_ns; /* For its CPU. */
	uint64_t blocks, preemptions, faults, major_faults;
	bool has_waited;
	bool are_fresh; /* No stall has come since they were read. */
};

struct pmu_witness {
	/* Its sequence number moves whenever the lcore is given its CPU. NULL without perf. */
	struct perf_event_mmap_page *page;
	unsigned int ring_pages; /* 0 if there was no locked memory for the ring. */
	bool has_quick_clock; /* To read it takes no system call. */
	uint64_t fault_ns; /* What a plain fault takes on this machine. */
	void *touched; /* The pages on which that was measured. */
	/* As of the latest stall, or of the start. */
	uint64_t judged_end; /* The tsc at which that ended. */
	uint64_t judged_records;
	struct pmu_totals totals;
};

void pmu_witness_open(struct pmu_witness *witness);
void pmu_witness_close(struct pmu_witness *witness, bool forked);

/*
 * Give a stall that has just ended its verdict, and its time off the CPU if it has none yet. That
 * takes no system call where there is a ring and a quick clock. Elsewhere it needs may_call.
 */
void pmu_witness_judge(struct pmu_witness *witness, struct pmu_call *call, uint64_t stall_ticks,
		       bool may_call);

/* The same for a part of one, by the ring alone. */
void pmu_witness_judge_part(const struct pmu_witness *witness, struct pmu_call *part,
			    bool may_call);

#endif /* PMU_WITNESS_H */
