/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_STORE_SAMPLED_H
#define PMU_STORE_SAMPLED_H

#include "store/totals.h"

/*
 * A large program's stacks could fill the summary, and push the totals of its packets out. So at
 * each level fewer keep their callers, and at the last the samples themselves are given up.
 */
void pmu_sampled_trim(struct pmu_totals *totals, unsigned int level);

#endif /* PMU_STORE_SAMPLED_H */
