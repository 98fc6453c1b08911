/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_SAMPLER_H
#define PMU_SAMPLER_H

/*
 * Sampling each lcore's instruction address. A control thread empties the kernel's rings. Where an
 * observer takes the samples instead, this only tells it the lcores' threads.
 */

#include "sample/samples.h"

/* Forget what has been sampled so far. Samples are kept only while a recording listens. */
void pmu_sampler_restart(bool listens);

/* Take the list of those since the last call. *whole is cleared if memory ran out for some. */
struct pmu_samples *pmu_sampler_take(bool last, bool *whole);

/* Whether anything has been sampled since the library came into use. */
bool pmu_sampler_has_begun(void);

/* For the recording's module, which calls these after its own work. */
bool pmu_sampler_configure(void);
void pmu_sampler_stop(void);
void pmu_sampler_forked(void);

#endif /* PMU_SAMPLER_H */
