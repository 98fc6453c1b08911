/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_NAMES_H
#define PMU_NAMES_H

/*
 * What has been registered: regions, their kinds of span, and handles for laps. These only grow
 * until the last rte_pmu_fini(), so reading them needs no lock.
 */

#include <stdbool.h>

#include "base/atomic.h"
#include "stats/format.h"

struct pmu_region {
	RTE_ATOMIC(unsigned int) sparse; /* 0 for the default. */
	RTE_ATOMIC(unsigned int) nb_spans; /* The idle one included. */
	RTE_ATOMIC(bool) is_own; /* The application has registered it. */
	char *spans[PMU_SPANS];
	char name[];
};

/* Those that the measuring calls may name, whose ids are from 0. */
unsigned int pmu_nb_regions(void);

/* One more than the highest id of all. Below it, an id that no region has gives NULL. */
unsigned int pmu_regions_end(void);
const struct pmu_region *pmu_region_at(unsigned int id);

/* Whether any region is the application's, and not a feed's. */
extern RTE_ATOMIC(bool) pmu_own_regions_exist;

static inline bool
pmu_has_own_regions(void)
{
	return rte_atomic_load_explicit(&pmu_own_regions_exist, rte_memory_order_relaxed);
}

bool pmu_region_is_own(unsigned int id);

int pmu_region_register_fed(const char *name, const char *const *spans, unsigned int nb_spans);
int pmu_region_find(const char *name);
unsigned int pmu_region_nb_spans(const struct pmu_region *region);

/* Handle 0 included. */
unsigned int pmu_nb_lap_handles(void);

/* The n of "one call in n", for a region or for RTE_PMU_REGION_ALL. */
unsigned int pmu_region_sparse(int id);

/* Whether readings are taken between fences. */
bool pmu_regions_are_ordered(void);

/* Goes up after each change of one of those two settings. */
extern RTE_ATOMIC(unsigned int) pmu_setting_changes;

/* These need the library's lock. */
int pmu_region_set_sparse(int id, unsigned int n);
void pmu_regions_set_ordered(bool ordered);
void pmu_regions_configure(void);
void pmu_regions_clear(void);

#endif /* PMU_NAMES_H */
