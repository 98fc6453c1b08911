/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef RTE_PMU_METRIC_H
#define RTE_PMU_METRIC_H

/**
 * @file
 * Metric sets: named groups of events, such as "@basic", with formulas over them.
 * Nothing here needs rte_eal_init() or rte_pmu_init().
 *
 * The library allocates every structure in this file, and later versions may append fields.
 */

#include <stddef.h>

#include <rte_compat.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A metric and its value. */
struct rte_pmu_metric {
	const char *set; /**< The set that it belongs to, such as "@basic". */
	const char *name; /**< Such as "ipc". */
	const char *formula; /**< Over each event's count per item. */
	double value; /**< Finite. */
	int is_share; /**< Non-zero for a fraction of 1, which is best shown as a percentage. */
	/** A sentence to show with the value, on an assumption that can make it wrong, or "". */
	const char *caveat;
	const char *parent; /**< The metric that it is a part of, such as "backend_bound", or "". */
	/** The set in whose turns it was counted, as the caller named that, or else NULL. */
	const char *turn;
};

/** A metric set, as it is on this machine. */
struct rte_pmu_metric_set {
	const char *name; /**< Such as "@basic". */
	const char *description; /**< One line. */
	/** The events or other sets that it stands for, or "" if this CPU lacks the set. */
	const char *events;
};

/**
 * Called for each metric.
 *
 * @param metric
 *   Lasts for the call. Its strings last for good.
 * @param arg
 *   The caller's.
 */
typedef void (*rte_pmu_metric_cb)(const struct rte_pmu_metric *metric, void *arg);

/**
 * Describe a metric set.
 *
 * @param index
 *   From 0 up.
 * @return
 *   The set, which lasts for good, or NULL past the last.
 */
const struct rte_pmu_metric_set *rte_pmu_metric_set_get(unsigned int index);

/**
 * Name this machine's CPU as far as the formulas depend on it. Recordings and traces store the
 * name, so that their metrics can be worked out elsewhere.
 *
 * @param model
 *   Receives the name, such as "intel-icelake", or "" where only the common sets apply.
 * @param size
 *   Of model. 64 is enough.
 */
void rte_pmu_metric_get_model(char *model, size_t size);

/**
 * Work out every metric whose events are all among those given.
 *
 * @param model
 *   From rte_pmu_metric_get_model() on the machine that counted.
 * @param names
 *   The events' names, as struct rte_pmu_event has them.
 * @param values
 *   Each event's count per item, times its scale, or NaN if that is not known.
 * @param count
 *   How many events there are.
 * @param cb
 *   Called for each metric that has a finite value.
 * @param arg
 *   Passed to cb.
 */
void rte_pmu_metric_compute(const char *model, const char *const *names, const double *values,
			    unsigned int count, rte_pmu_metric_cb cb, void *arg);

/**
 * @warning
 * @b EXPERIMENTAL: this API may change without prior notice.
 *
 * As rte_pmu_metric_compute(), where some events took turns. A formula never mixes two sets'
 * counts. Each metric is given once: from the pinned events, else from its own set, else from any
 * other.
 *
 * @param model
 *   From rte_pmu_metric_get_model() on the machine that counted.
 * @param names
 *   The events' names. One that is in several sets comes once for each.
 * @param values
 *   Each event's count for each item of its own turns, times its scale, or NaN.
 * @param sets
 *   The name of each event's set, or NULL for one that was pinned.
 * @param count
 *   How many events there are.
 * @param cb
 *   Called for each metric that has a finite value.
 * @param arg
 *   Passed to cb.
 */
__rte_experimental void rte_pmu_metric_compute_turns(const char *model, const char *const *names,
						     const double *values, const char *const *sets,
						     unsigned int count, rte_pmu_metric_cb cb,
						     void *arg);

#ifdef __cplusplus
}
#endif

#endif /* RTE_PMU_METRIC_H */
