/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_SNAPSHOT_H
#define PMU_SNAPSHOT_H

#include "event/parts.h"
#include "region/collect.h"
#include "rte_pmu_metric.h"

/* A public figure, and the one that it was worked out from. */
struct pmu_snapshot_figure {
	struct rte_pmu_figure pub;
	const struct pmu_figure *figure;
};

/* The public figures have no place for an event that is tsc, so they are not by column. */
struct pmu_snapshot_row {
	struct rte_pmu_region_stats pub;
	struct pmu_row row;
	struct pmu_snapshot_figure *figures; /* The sets' follow the pinned events'. */
	const struct rte_pmu_figure **pointers;
	char name[RTE_PMU_REGION_NAME_MAX + 1];
};

struct rte_pmu_snapshot {
	unsigned int count;
	struct pmu_snapshot_row **rows;
	/* Copies, since a snapshot may outlast the library's. The sets' follow the pinned ones. */
	unsigned int nb_events;
	struct pmu_snapshot_event {
		struct pmu_event event;
		char set[PMU_SET_NAME_MAX]; /* Or "". */
		unsigned int column;
	} *events;
};

#define PMU_SNAPSHOT_ALL (-1)
#define PMU_SNAPSHOT_USUAL_IDS \
	(-2) /* A program may use an id as an index, up to the public limit. */

/*
 * A snapshot of one region or of those, on one lcore or all (LCORE_ID_ANY). With merge, each
 * region's lcores come as one row. It takes only the statistics' lock.
 */
int pmu_snapshot_take(int region, unsigned int lcore, bool merge,
		      struct rte_pmu_snapshot **snapshot);

/* The share of a region's items that a set saw. */
double pmu_snapshot_coverage(const struct rte_pmu_region_stats *stats, const char *set);

void pmu_snapshot_metrics(const struct rte_pmu_region_stats *stats, rte_pmu_metric_cb cb,
			  void *arg);

#endif /* PMU_SNAPSHOT_H */
