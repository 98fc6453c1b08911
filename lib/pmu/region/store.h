/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_STORE_H
#define PMU_STORE_H

/*
 * What has been collected from each lcore id. It outlasts the threads that have the id.
 * Readers hold pmu_store_lock(). An lcore never does, unless it is leaving.
 */

#include "region/tally.h"

enum pmu_mistake {
	PMU_BAD_ID,
	PMU_UNMATCHED,
	PMU_TOO_DEEP,
	PMU_NO_MEMORY,
	PMU_MISTAKES
};

extern const char *const pmu_mistake_names[PMU_MISTAKES];

/* Each audience has its own sum of all that is collected. */
enum pmu_audience {
	PMU_LIVE,
	PMU_RECORDING,
	PMU_AUDIENCES
};

struct pmu_entry {
	struct pmu_block *block; /* The lcore sets this. */
	struct pmu_tally *tallies[PMU_AUDIENCES];
	bool restarted[PMU_AUDIENCES]; /* What is next delivered came before its restart. */
};

struct pmu_store {
	/* The lcore sets these. */
	uint64_t first; /* The tsc of its first call. */
	uint64_t mistakes[PMU_MISTAKES];
	uint64_t pair_cost; /* The ticks that a begin and an end take. */
	bool watched; /* It can tell when it loses its CPU. */
	/* The readers'. */
	uint64_t since[PMU_AUDIENCES];
	uint64_t restarted_at[PMU_AUDIENCES];
	uint64_t mistakes_seen[PMU_AUDIENCES][PMU_MISTAKES];
	struct pmu_entry entries[PMU_REGION_SLOTS];
};

/* For the lcore, with the library's lock. The store has so many zeroed bytes after it, for good. */
struct pmu_store *pmu_store_open(unsigned int lcore, size_t extra);

/* For the lcore. It will not write to the entry's earlier block again. */
void pmu_store_publish(struct pmu_entry *entry, struct pmu_block *block);

void pmu_store_lock(void);
void pmu_store_unlock(void);

/* NULL if no thread with this lcore id has measured anything. */
struct pmu_store *pmu_store_at(unsigned int lcore);

/* Bring an entry's tallies up to date. -EAGAIN or -ENOMEM leave them whole, but older. */
int pmu_store_collect(struct pmu_entry *entry);
void pmu_store_collect_all(void);

/* Add items whose cost is not known. 0 or -ENOMEM. */
int pmu_store_add_items(struct pmu_entry *entry, enum pmu_audience audience, uint64_t items);

/* Begin an audience's sums afresh. The recording's are kept only while it listens. */
void pmu_store_restart(enum pmu_audience audience, bool listens);

/* The ticks from the start of an audience's sums up to the lcore's latest call. */
uint64_t pmu_store_elapsed(const struct pmu_store *store, enum pmu_audience audience);
uint64_t pmu_store_mistakes(const struct pmu_store *store, enum pmu_audience audience,
			    enum pmu_mistake kind);

/* Calls of regions from threads that are not lcores. */
extern uint64_t pmu_foreign_calls;

void pmu_stores_free(bool forked);

#endif /* PMU_STORE_H */
