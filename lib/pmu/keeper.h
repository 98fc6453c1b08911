/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_KEEPER_H
#define PMU_KEEPER_H

/*
 * The library's one control thread. It empties the lcores' 32-bit histograms before they can
 * overflow, drains samples and writes the recording. It never takes the library's lock.
 */

#include "library.h"

extern const struct pmu_stage pmu_keeper_stage;

/* Start it if it is not running, and have it look at its work anew. Needs the lock. */
int pmu_keeper_start(void);

#endif /* PMU_KEEPER_H */
