/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_TIMEBASE_H
#define PMU_TIMEBASE_H

/*
 * From the time on perf's records to the TSC. The kernel's own conversion is missing in most
 * virtual machines, so events are opened on CLOCK_MONOTONIC_RAW, which suits NMIs too, and that
 * clock is compared with the TSC here. It needs no EAL, and no knowledge of the TSC's frequency.
 */

#include <stdint.h>
#include <time.h>

#define PMU_RING_CLOCK CLOCK_MONOTONIC_RAW

/* Both clocks at two moments. A zeroed one has not been updated yet. */
struct pmu_timebase {
	struct pmu_moment {
		uint64_t ns;
		uint64_t tsc;
	} first, latest;
};

/* Compare the clocks now. Times from the first update up to the latest convert best. */
void pmu_timebase_update(struct pmu_timebase *timebase);

uint64_t pmu_timebase_tsc(const struct pmu_timebase *timebase, uint64_t ns);

#endif /* PMU_TIMEBASE_H */
