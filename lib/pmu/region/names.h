/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_NAMES_H
#define PMU_NAMES_H

/* The regions' names and settings. They only grow until the library stops, and need no lock. */

#include "region/block.h"

struct pmu_region {
	unsigned int sparse; /* 0 for the default. */
	unsigned int nb_spans; /* The idle one included. */
	char *spans[PMU_SPANS];
	char name[];
};

unsigned int pmu_nb_regions(void);
const struct pmu_region *pmu_region_at(unsigned int id);
int pmu_region_find(const char *name);

static inline unsigned int
pmu_region_nb_spans(const struct pmu_region *region)
{
	return __atomic_load_n(&region->nb_spans, __ATOMIC_ACQUIRE);
}

/* The n of "one call in n", for a region or for RTE_PMU_REGION_ALL. */
unsigned int pmu_region_sparse(int id);

/* Goes up after each change of one. */
extern unsigned int pmu_sparse_changes;

void pmu_regions_configure(void);
void pmu_regions_clear(void);

#endif /* PMU_NAMES_H */
