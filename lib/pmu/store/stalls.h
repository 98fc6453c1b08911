/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_STORE_STALLS_H
#define PMU_STORE_STALLS_H

/*
 * Stalls, on their way into the totals. The library may tell of one as a slow call and an observer
 * in a line of its own, in either order and some intervals apart. So each waits for the other, as
 * it does in a report, and the two count once: with the library's length and the observer's cause.
 */

#include "store/totals.h"

struct pmu_stalls {
	json_t *waiting; /* By lcore and tsc, the oldest first: a line, and until when it waits. */
	double tsc_hz;
	int64_t until; /* For those that come now. */
};

/* A slow call of a row's line, as a line with no figures but that. */
json_t *pmu_call_alone(const json_t *line, json_t *call);

/* A row's line with slow calls, or an observer's stall that has ended. */
void pmu_stalls_add(struct pmu_stalls *stalls, struct pmu_totals *totals, json_t *line);

/* Count those that have waited past a time, and the oldest of any that are more than so many. */
void pmu_stalls_expire(struct pmu_stalls *stalls, struct pmu_totals *totals, int64_t now,
		       size_t most);

/* Those that are still waiting, as a line each. 0 or -1. */
int pmu_stalls_write(const struct pmu_stalls *stalls, FILE *f);

#endif /* PMU_STORE_STALLS_H */
