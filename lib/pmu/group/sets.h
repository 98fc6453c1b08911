/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_GROUP_SETS_H
#define PMU_GROUP_SETS_H

/* The process's sets that take turns. The table only grows until the last rte_pmu_fini(). */

#include "base/atomic.h"
#include "base/error.h"
#include "event/parts.h"
#include "event/variants.h"
#include "stats/format.h"

struct pmu_set {
	char name[PMU_SET_NAME_MAX];
	unsigned int first, count; /* Its events in pmu_set_events. */
	RTE_ATOMIC(unsigned int) reasons_offered;
	RTE_ATOMIC(bool) has_reason;
	char reason[PMU_ERROR_MAX];
};

extern struct pmu_set pmu_sets[PMU_MAX_SETS];
extern const struct pmu_variants *pmu_set_events[PMU_MAX_SET_EVENTS];
extern RTE_ATOMIC(unsigned int) pmu_sets_count;

static inline unsigned int
pmu_nb_sets(void)
{
	/* Acquire: pairs with the release in pmu_sets_add(), so those sets can be read. */
	return rte_atomic_load_explicit(&pmu_sets_count, rte_memory_order_acquire);
}

/* The events of the first so many. */
static inline unsigned int
pmu_sets_nb_events(unsigned int nb_sets)
{
	return nb_sets > 0 ? pmu_sets[nb_sets - 1].first + pmu_sets[nb_sets - 1].count : 0;
}

/* 0, or -ENOSPC if there can be no set after so many sets and events. */
int pmu_sets_check_room(const char *name, unsigned int nb_sets, unsigned int nb_events);

/* The same for an event, after so many of its own set's and so many of earlier ones. */
int pmu_set_check_room(const char *name, unsigned int nb_own, unsigned int nb_earlier);

/* Append one, unless it is there. One that does not resolve is kept with why. Needs the lock. */
int pmu_sets_add(const struct pmu_listed_set *listed);

/* Needs the lock, and that no lcore has a rota. */
void pmu_sets_clear(void);

/* Say why a set does not count on an lcore. The first reason stays, and only that gives true. */
bool pmu_set_blame(struct pmu_set *set, const char *reason);

/* NULL while there is none. */
const char *pmu_set_reason(const struct pmu_set *set);

#endif /* PMU_GROUP_SETS_H */
