/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The table of the lcores' statistics, and their mistakes. */

#include <sched.h>
#include <sys/prctl.h>

#include <rte_cycles.h>

#include "base/ctrl.h"
#include "base/error.h"
#include "base/memory.h"
#include "region/collect.h"

RTE_ATOMIC(uint64_t) pmu_foreign_calls;

static RTE_ATOMIC(struct pmu_lcore_stats *) table[RTE_MAX_LCORE];

struct pmu_lcore_stats *
pmu_stats_at(unsigned int lcore)
{
	/* Acquire: pairs with the release in pmu_stats_open(), so that `first` is seen. */
	return rte_atomic_load_explicit(&table[lcore], rte_memory_order_acquire);
}

struct pmu_lcore_stats *
pmu_stats_open(unsigned int lcore)
{
	struct pmu_lcore_stats *stats = pmu_stats_at(lcore);

	if (stats == NULL && (stats = pmu_local_alloc(sizeof(*stats))) != NULL) {
		stats->first = rte_get_tsc_cycles();
		rte_atomic_store_explicit(&table[lcore], stats, rte_memory_order_release);
	}
	return stats;
}

struct pmu_feed *
pmu_stats_feed(const struct pmu_lcore_stats *stats)
{
	/* Acquire: pairs with the release in pmu_stats_attach(), which has set up both. */
	return rte_atomic_load_explicit(&stats->feed, rte_memory_order_acquire);
}

bool
pmu_stats_attach(struct pmu_lcore_stats *stats, struct pmu_feed *feed)
{
	if (pmu_stats_feed(stats) != NULL)
		return pmu_stats_feed(stats) == feed;
	stats->extra_entries = pmu_sparse_alloc(PMU_EXTRA_ENTRIES_SIZE);
	if (stats->extra_entries != NULL)
		rte_atomic_store_explicit(&stats->feed, feed, rte_memory_order_release);
	return stats->extra_entries != NULL;
}

struct pmu_region_entry *
pmu_stats_entry(struct pmu_lcore_stats *stats, unsigned int id)
{
	if (id < PMU_FIRST_EXTRA_ID)
		return &stats->entries[id];
	return pmu_stats_feed(stats) != NULL ? &stats->extra_entries[id - PMU_FIRST_EXTRA_ID] :
					       NULL;
}

void
pmu_stats_locate(struct pmu_lcore_stats *stats, bool with_name)
{
	uint64_t name[RTE_DIM(stats->thread)] = { 0 };

	rte_atomic_store_explicit(&stats->cpu, sched_getcpu(), rte_memory_order_relaxed);
	if (!with_name || prctl(PR_GET_NAME, name) < 0)
		return;
	for (size_t i = 0; i < RTE_DIM(name); i++)
		rte_atomic_store_explicit(&stats->thread[i], name[i], rte_memory_order_relaxed);
}

struct pmu_lcore_stats *
pmu_stats_remove(unsigned int lcore)
{
	return rte_atomic_exchange_explicit(&table[lcore], NULL, rte_memory_order_relaxed);
}

void
pmu_stats_log_mistakes(void)
{
	for (unsigned int lcore = 0; lcore < RTE_MAX_LCORE; lcore++) {
		struct pmu_lcore_stats *stats = pmu_stats_at(lcore);

		for (unsigned int kind = 0; stats != NULL && kind < PMU_MISTAKES; kind++)
			if (rte_atomic_load_explicit(&stats->mistakes[kind],
						     rte_memory_order_relaxed) > 0 &&
			    !(rte_atomic_fetch_or_explicit(&stats->logged, PMU_BIT(kind),
							   rte_memory_order_relaxed) &
			      PMU_BIT(kind)))
				PMU_LOG(WARNING, "lcore %u: %s", lcore,
					pmu_mistake_kinds[kind].text);
	}
}

static uint64_t
log_mistakes(uint64_t now __rte_unused)
{
	pmu_stats_log_mistakes();
	return PMU_JOB_NEVER;
}

/* Not the lcore's own work, since the log may block, and is not safe in a signal handler. */
static struct pmu_job log_job = { .run = log_mistakes, .may_block = true };

RTE_INIT(log_job_register)
{
	pmu_job_register(&log_job);
}

/* A short program may exit before the job has run. */
RTE_FINI(log_at_exit)
{
	pmu_stats_log_mistakes();
}

void
pmu_stats_mistake(struct pmu_lcore_stats *stats, enum pmu_mistake kind)
{
	pmu_error_defer(pmu_mistake_kinds[kind].text, 0);
	if (rte_atomic_fetch_add_explicit(&stats->mistakes[kind], 1, rte_memory_order_relaxed) == 0)
		pmu_job_wake(&log_job);
}
