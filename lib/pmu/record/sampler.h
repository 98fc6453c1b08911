/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_SAMPLER_H
#define PMU_SAMPLER_H

/* Each lcore's instruction addresses. The kernel's rings are drained off the lcores. */

#include "record/record.h"

#define PMU_DRAIN_NS (PMU_NS_PER_S / 20)

extern const struct pmu_stage pmu_sampler_stage;

/* Empty the rings. False if nothing is being sampled. */
bool pmu_sampler_drain(void);

/* Forget what has been sampled so far. */
void pmu_sampler_restart(void);

/* Append the samples since the last call. */
int pmu_sampler_lines(json_t *lines, bool last);

/* modules.c */

struct pmu_modules {
	unsigned long long loads; /* The loader's count, when they were last listed. */
};

/* Append a line for each loaded object, if sampling has begun and there are new ones. */
int pmu_modules_lines(json_t *lines, struct pmu_modules *modules);
bool pmu_sampler_has_begun(void);

#endif /* PMU_SAMPLER_H */
