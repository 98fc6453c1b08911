/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_PROFILE_H
#define PMU_PROFILE_H

/* How often each instruction address was sampled. A zeroed profile is an empty one. */

#include <stdint.h>

struct pmu_profile {
	void *tree;
};

typedef void (*pmu_profile_cb)(uint64_t address, uint64_t count, void *arg);

/* 0 or -ENOMEM. */
int pmu_profile_add(struct pmu_profile *profile, uint64_t address, uint64_t count);

/* In order of address. */
void pmu_profile_each(const struct pmu_profile *profile, pmu_profile_cb cb, void *arg);

void pmu_profile_clear(struct pmu_profile *profile);

#endif /* PMU_PROFILE_H */
