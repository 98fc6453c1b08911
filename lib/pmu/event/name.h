/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_NAME_H
#define PMU_NAME_H

/* The names of PMUs, and the real names that a misspelt one may stand for. */

#include <stdbool.h>
#include <stddef.h>

#include "base/text.h"

#define PMU_NAME_MAX 256

/* The length of a PMU's name without its instance number: "uncore_imc" of "uncore_imc_3". */
size_t pmu_name_stem(const char *pmu);

/* Whether a PMU is the one that a name stands for, or a numbered instance of it. */
bool pmu_is_instance(const char *pmu, const char *stem);

/* The real names that are nearest to a misspelt one. */
#define PMU_NEAREST 3
struct pmu_nearest {
	const char *wanted;
	unsigned int count;
	unsigned int distance[PMU_NEAREST];
	char name[PMU_NEAREST][PMU_NAME_MAX];
	char text[PMU_NEAREST * PMU_NAME_MAX + 32];
};

void pmu_nearest_offer(struct pmu_nearest *nearest, const char *name);

/* " Did you mean a or b?", or "" if nothing came near. */
const char *pmu_nearest_text(struct pmu_nearest *nearest);

#endif /* PMU_NAME_H */
