/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_METRIC_H
#define PMU_METRIC_H

#include "event/parse.h"
#include "rte_pmu_metric.h"

/* Called for an item that failed. A negative result ends the walk. */
typedef int (*pmu_failure_cb)(const char *item, int error, void *arg);

/*
 * Call cb for each event of a list, with metric sets expanded.
 * The first failure ends the walk, unless there is a callback for failures.
 */
int pmu_event_each(const char *list, pmu_item_cb cb, pmu_failure_cb failed, void *arg);

/* A formula's value over so many events, or NaN if it has others. */
double pmu_formula_value(const char *formula, const char *const *names, const double *values,
			 unsigned int count);

/* The set that an item such as "@basic:k" names. Fails if there is none, or this CPU lacks it. */
int pmu_set_find(const char *item, const struct rte_pmu_metric_set **set);

#endif /* PMU_METRIC_H */
