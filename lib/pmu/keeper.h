/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_KEEPER_H
#define PMU_KEEPER_H

/*
 * The library's one control thread. It empties the lcores' 32-bit histograms before they can
 * overflow, drains samples and writes the recording. It never takes the library's lock.
 */

#include <stdint.h>

#include "library.h"

extern const struct pmu_stage pmu_keeper_stage;

/* Start it if it is not running, and have it look at its work anew. Needs the lock. */
int pmu_keeper_start(void);

/* Have a running keeper look for work now. */
void pmu_keeper_wake(void);

/* Have the running keeper do something, and wait for it, but not for ever. It takes no lock. */
void pmu_keeper_run(void (*work)(void), uint64_t patience_ns);

#endif /* PMU_KEEPER_H */
