/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_LCORE_H
#define PMU_LCORE_H

/* The process's events, and each lcore's group of them. */

#include <rte_common.h>

#include "group/choice.h"
#include "group/group.h"

/* events.c: the table only grows until the last rte_pmu_fini(), so lcores read it with no lock. */

extern const struct pmu_choice *pmu_events[PMU_MAX_EVENTS];
extern unsigned int pmu_events_count;

static inline unsigned int
pmu_nb_events(void)
{
	return __atomic_load_n(&pmu_events_count, __ATOMIC_ACQUIRE);
}

/* For settings: an event that fails is logged, and still takes its index. Needs the lock. */
void pmu_events_add_setting(const char *setting, const char *list);
void pmu_events_clear(void);

/* lcore.c */

struct pmu_lcore {
	struct __rte_pmu_slot slots[PMU_MAX_EVENTS]; /* First: __rte_pmu_slots points here. */
	/* The trace hook's, kept here so that one thread-local pointer serves it. */
	struct {
		void **buffer;
		uint64_t last;
		uint64_t patience;
		unsigned int described;
		uint32_t unreported; /* Events with a break that the trace does not show yet. */
		bool started;
		bool full;
	} trace;
	unsigned int id;
	unsigned int nb_seen; /* Events that it has tried to open. */
	unsigned int nb_direct; /* So many slots, from the first, held while it had first_tag. */
	uint64_t first_tag;
	uint64_t eal_checked; /* When EAL was last found running. */
	uint64_t eal_patience;
	uint32_t unreported; /* Events whose reader has yet to hear of the latest break. */
	uint32_t breaks;
	struct pmu_group group;
	/* These three are read by other threads. */
	int errors[PMU_MAX_EVENTS];
	char *reasons[PMU_MAX_EVENTS];
	enum rte_pmu_path paths[PMU_MAX_EVENTS];
	const struct __rte_pmu_slot **owner; /* Its thread's __rte_pmu_slots. */
} __rte_cache_aligned;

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

/* These need the lock. */
struct pmu_lcore *pmu_lcore_at(unsigned int id);
void pmu_lcores_close(bool forked);

#endif /* PMU_LCORE_H */
