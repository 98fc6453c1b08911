/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_LCORE_H
#define PMU_LCORE_H

/* The process's events, and each lcore's group of them. */

#include <assert.h>
#include <stddef.h>

#include <rte_common.h>

#include "base/atomic.h"
#include "event/variants.h"
#include "group/rota.h"

/* The table only grows until the last rte_pmu_fini(), so lcores read it with no lock. */

extern const struct pmu_variants *pmu_events[PMU_MAX_EVENTS];
extern RTE_ATOMIC(unsigned int) pmu_events_count;

static inline unsigned int
pmu_nb_events(void)
{
	/* Acquire: pairs with the release in pmu_events_append(), so those events can be read. */
	return rte_atomic_load_explicit(&pmu_events_count, rte_memory_order_acquire);
}

/* Append an event, which the table then owns, and tell the modules. Needs the lock. */
void pmu_events_append(const struct pmu_variants *variants);

struct pmu_lcore {
	struct __rte_pmu_slot slots[PMU_MAX_EVENTS]; /* First: __rte_pmu_slots points here. */
	uint64_t hook_data[6]; /* Zeroed, and then the trace hook's alone. */
	unsigned int id;
	unsigned int nb_seen; /* Events that it has tried to open. */
	/*
	 * At the latest slow group read, slots 0 to nb_direct - 1 held, and slot 0 had first_tag.
	 */
	unsigned int nb_direct;
	uint64_t first_tag;
	uint32_t unreported; /* Events whose reader has yet to hear of the latest break. */
	uint32_t breaks;
	struct pmu_group group;
	struct pmu_rota rota; /* Only regions open it. */
	/* These three are read by other threads. */
	RTE_ATOMIC(int) errors[PMU_MAX_EVENTS];
	RTE_ATOMIC(char *) reasons[PMU_MAX_EVENTS];
	RTE_ATOMIC(enum rte_pmu_path) paths[PMU_MAX_EVENTS];
	const struct __rte_pmu_slot **owner; /* Its thread's __rte_pmu_slots. */
} __rte_cache_aligned;

static_assert(offsetof(struct pmu_lcore, slots) == 0,
	      "pmu_lcore_self() casts the one to the other.");

/* Stands in on a thread that has no group, so that hot paths need no test for null. */
extern const struct pmu_lcore pmu_no_lcore;

static __rte_always_inline struct pmu_lcore *
pmu_lcore_self(void)
{
	return (struct pmu_lcore *)(uintptr_t)__rte_pmu_slots;
}

/* The calling lcore, made on first use, with every event taken in. */
int pmu_lcore_get(struct pmu_lcore **lcore);

/* Put an event that is not yet in the table into the calling lcore's group. */
int pmu_lcore_try(struct pmu_lcore *lcore, unsigned int index, const struct pmu_event *event);

/* Read a set of events into values[index], as the public calls do. */
int pmu_lcore_read(struct pmu_lcore *lcore, uint32_t wanted, uint64_t *values);

/* NULL if no thread has a group as that lcore. Needs the lock. */
struct pmu_lcore *pmu_lcore_at(unsigned int id);

#endif /* PMU_LCORE_H */
