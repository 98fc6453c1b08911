/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_COLLECT_H
#define PMU_COLLECT_H

/*
 * What has been collected from each lcore id. It outlasts the threads that have the id. Whoever
 * collects, or reads what was collected, holds pmu_stats_lock(). An lcore does so only as it
 * leaves.
 */

#include "region/feed.h"
#include "region/state.h"

/* Each consumer has its own sum of all that is collected, and can start it afresh. */
enum pmu_consumer {
	PMU_LIVE,
	PMU_RECORDING,
	PMU_CONSUMERS
};

/* What one consumer has of one region on one lcore. */
struct pmu_region_sum {
	struct pmu_row row;
	unsigned int nb_slow;
	struct pmu_call *slow; /* For the recording alone: by column, and slowest first. */
};

struct pmu_region_entry {
	RTE_ATOMIC(struct pmu_acc *) acc; /* The newest. The lcore sets this. */
	struct pmu_region_sum *sums[PMU_CONSUMERS]; /* NULL until there is something in it. */
	/* The consumer restarted while a bank could not be read, so that bank is not for it. */
	bool skips_next[PMU_CONSUMERS];
};

struct pmu_lcore_stats {
	struct pmu_region_lcore state;

	/* The lcore sets these. */
	uint64_t first; /* The tsc of its first call. */
	RTE_ATOMIC(uint64_t) mistakes[PMU_MISTAKES];
	RTE_ATOMIC(uint64_t) pair_cost; /* The ticks that a begin and an end take. */
	RTE_ATOMIC(bool) unwatched; /* It has found that it cannot tell when it loses its CPU. */
	RTE_ATOMIC(int) cpu;
	RTE_ATOMIC(uint64_t) thread[2]; /* Its thread's name. */
	RTE_ATOMIC(struct pmu_feed *) feed;
	struct pmu_region_entry *extra_entries; /* From PMU_FIRST_EXTRA_ID, if it has a feed. */

	RTE_ATOMIC(uint32_t) logged; /* The kinds of mistake that the log has had. */
	struct pmu_consumer_state {
		uint64_t since; /* The tsc from which the lcore's elapsed time counts. */
		uint64_t restarted_at;
		uint64_t mistakes[PMU_MISTAKES]; /* Those that came before. */
		struct pmu_lcore_sums sums; /* The same. */
	} consumers[PMU_CONSUMERS];
	struct pmu_region_entry entries[PMU_FIRST_EXTRA_ID];
};

#define PMU_EXTRA_ENTRIES_SIZE \
	((PMU_REGION_IDS - PMU_FIRST_EXTRA_ID) * sizeof(struct pmu_region_entry))

/* stats.c. These need no lock, and are safe in a signal handler. */

/* NULL if no thread with this lcore id has measured anything. */
struct pmu_lcore_stats *pmu_stats_at(unsigned int lcore);

/* The same for the lcore itself, made on first use. NULL if there is no memory. */
struct pmu_lcore_stats *pmu_stats_open(unsigned int lcore);

static inline struct pmu_lcore_stats *
pmu_stats_of(struct pmu_region_lcore *self)
{
	return container_of(self, struct pmu_lcore_stats, state);
}

/* For the lcore. It has one feed, for good. False if there is no memory, or it has another. */
bool pmu_stats_attach(struct pmu_lcore_stats *stats, struct pmu_feed *feed);
struct pmu_feed *pmu_stats_feed(const struct pmu_lcore_stats *stats);

/* NULL for an extra id on an lcore with no feed. */
struct pmu_region_entry *pmu_stats_entry(struct pmu_lcore_stats *stats, unsigned int id);

/* For the lcore: note its CPU, and with_name its thread's name too. */
void pmu_stats_locate(struct pmu_lcore_stats *stats, bool with_name);

/* Count one, and have the control thread log the first of its kind. */
void pmu_stats_mistake(struct pmu_lcore_stats *stats, enum pmu_mistake kind);

/* Calls of regions from threads that are not lcores. */
extern RTE_ATOMIC(uint64_t) pmu_foreign_calls;

/* This one writes to the log, so it is not for a signal handler. */
void pmu_stats_log_mistakes(void);

/* Take an lcore's out of the table, for the caller to free. */
struct pmu_lcore_stats *pmu_stats_remove(unsigned int lcore);

/* collect.c. All but the first and the last need the lock. */

void pmu_stats_lock(void);
void pmu_stats_unlock(void);

/* Bring a region's sums up to date. -EAGAIN or -ENOMEM leave them whole, but older. */
int pmu_stats_collect(struct pmu_lcore_stats *stats, unsigned int id);

/* The same for all of an lcore's regions, and its slow calls. Returns the first error. */
int pmu_stats_collect_all(struct pmu_lcore_stats *stats);

/* A consumer's sum, or NULL if it has none. */
const struct pmu_region_sum *pmu_stats_sum(struct pmu_lcore_stats *stats, unsigned int id,
					   enum pmu_consumer consumer);

/* Take a consumer's sum away, to be given to pmu_region_sum_free(), or NULL if it has none. */
struct pmu_region_sum *pmu_stats_take(struct pmu_lcore_stats *stats, unsigned int id,
				      enum pmu_consumer consumer);
void pmu_region_sum_free(struct pmu_region_sum *sum);

/* With restart, the consumer's next figures begin where these end. */
struct pmu_lcore_figures pmu_stats_lcore(struct pmu_lcore_stats *stats, enum pmu_consumer consumer,
					 bool restart);

/*
 * Count the items of the splits that no lap has followed, for a consumer that will not see that
 * lap. Collect first. 0 or -ENOMEM.
 */
int pmu_stats_add_splits(struct pmu_lcore_stats *stats, enum pmu_consumer consumer);

/* Begin a consumer's sums afresh on every lcore. They are kept only while it listens. */
void pmu_stats_restart(enum pmu_consumer consumer, bool listens);

/* Forget every lcore and every region. */
void pmu_stats_clear(bool forked);

#endif /* PMU_COLLECT_H */
