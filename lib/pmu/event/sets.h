/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_SETS_H
#define PMU_SETS_H

/* The table of metric sets. */

#include <stdbool.h>

#include "rte_pmu_metric.h"

#define PMU_SET_FORMULAS 5

struct pmu_formula {
	const char *name;
	bool is_share;
	/*
	 * Events' names, integers, W, + - * /, brackets and "max ( A , B )", all parted by blanks.
	 * "A // B" is 0 where B is, for a part of something that may never happen.
	 */
	const char *text;
	const char *parent; /* The metric that this is a part of, or NULL. */
};

/*
 * The rows of a set stand together, best first. A machine counts the events of the first row that
 * it can, and a run gets the first of the rows that give it the most metrics. So a later row serves
 * for runs that lack an event of an earlier one.
 *
 * A row's events are counted together. Its formulas use no others, and they fit the PMU beside the
 * NMI watchdog. An event has one name in all rows. A row that lists sets has no formulas.
 */
struct pmu_set_row {
	struct rte_pmu_metric_set set;
	const char *models; /* Parted by blanks. NULL for every CPU. */
	const char *needs; /* An event that the core PMU must have for the row to be chosen. */
	/* Short enough for a string of telemetry's. A row with no events tells which CPUs have
	 * them. */
	const char *caveat;
	struct pmu_formula formulas[PMU_SET_FORMULAS];
};

/* It ends with a row that has no name. */
extern const struct pmu_set_row pmu_set_rows[];

#endif /* PMU_SETS_H */
