/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_RECORD_H
#define PMU_RECORD_H

#include "base/clock.h"
#include "base/json.h"
#include "record/sampler.h"
#include "stats/format.h"

/* lines.c: each of these appends to an array of lines, and returns -1 if memory ran out. */

/* What has been named in a recording so far. */
struct pmu_named {
	unsigned int events, sets;
	uint32_t blamed_sets;
	uint8_t spans[PMU_REGION_IDS]; /* Each region's, the idle one included, or 0. */
};

int pmu_lines_header(json_t *lines, unsigned int interval_ms);
int pmu_lines_names(json_t *lines, struct pmu_named *named);

/* All that the lcores have measured since the last call. */
int pmu_lines_figures(json_t *lines, bool last);

int pmu_lines_samples(json_t *lines, const struct pmu_samples *list);

/* modules.c: a line for each loaded object, if the loader's count has moved on from *loads. */
int pmu_lines_modules(json_t *lines, unsigned long long *loads);

#endif /* PMU_RECORD_H */
