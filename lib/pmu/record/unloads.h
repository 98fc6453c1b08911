/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_UNLOADS_H
#define PMU_UNLOADS_H

/* Keeping samples from the wrong library. Both of these need the sampler's lock. */

#include "sample/samples.h"

/* Before the first sample. */
void pmu_unloads_begin(void);

/* Of the samples since the last call, forget the addresses that may have been another object's. */
void pmu_unloads_sift(struct pmu_samples *list);

#endif /* PMU_UNLOADS_H */
