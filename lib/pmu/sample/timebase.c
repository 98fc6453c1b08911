/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <math.h>

#include <rte_cycles.h>

#include "base/clock.h"
#include "sample/timebase.h"

#define TRIES 5

void
pmu_timebase_update(struct pmu_timebase *timebase)
{
	uint64_t narrowest = UINT64_MAX;

	/* An interrupt between the readings would set them apart, so keep the closest. */
	for (unsigned int i = 0; i < TRIES; i++) {
		uint64_t before = rte_rdtsc_precise(), ns = pmu_now_ns(PMU_RING_CLOCK);
		uint64_t width = rte_rdtsc_precise() - before;

		if (width < narrowest) {
			narrowest = width;
			timebase->latest = (struct pmu_moment){ ns, before + width / 2 };
		}
	}
	if (timebase->first.ns == 0)
		timebase->first = timebase->latest;
}

uint64_t
pmu_timebase_tsc(const struct pmu_timebase *timebase, uint64_t ns)
{
	const struct pmu_moment *first = &timebase->first, *latest = &timebase->latest;
	double ticks_per_ns = (double)(latest->tsc - first->tsc) /
			      (double)RTE_MAX(latest->ns - first->ns, UINT64_C(1));

	/* From the latest, so that an error in the slope is multiplied by only the record's age. */
	return latest->tsc + llround((double)(int64_t)(ns - latest->ns) * ticks_per_ns);
}
