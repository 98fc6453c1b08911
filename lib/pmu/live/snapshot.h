/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_SNAPSHOT_H
#define PMU_SNAPSHOT_H

#include "library.h"
#include "region/store.h"
#include "rte_pmu_metric.h"

struct pmu_figure {
	struct rte_pmu_figure pub;
	const struct pmu_event_tally *tally;
	unsigned int column; /* In the tally. */
};

struct pmu_stats {
	struct rte_pmu_region_stats pub;
	struct pmu_tally *tally;
	struct pmu_figure figures[PMU_COLUMNS];
	const struct rte_pmu_figure *pointers[PMU_COLUMNS];
	char name[RTE_PMU_REGION_NAME_MAX + 1];
};

struct rte_pmu_snapshot {
	unsigned int count;
	struct pmu_stats **rows;
	unsigned int nb_events;
	struct pmu_event *events; /* Copies, since a snapshot may outlast the library's. */
};

/*
 * A snapshot of one region or all (-1), on one lcore or all (LCORE_ID_ANY). With merge, each
 * region's lcores come as one row. It takes only the store's lock.
 */
int pmu_snapshot_take(int region, unsigned int lcore, bool merge,
		      struct rte_pmu_snapshot **snapshot);

void pmu_stats_metrics(const struct rte_pmu_region_stats *stats, rte_pmu_metric_cb cb, void *arg);

/* telemetry.c */
extern const struct pmu_stage pmu_telemetry_stage;

#endif /* PMU_SNAPSHOT_H */
