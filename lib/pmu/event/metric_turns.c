/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Metrics from events that were not all counted at the same time. */

#include <stdbool.h>
#include <string.h>

#include "rte_pmu_metric.h"
#include "stats/format.h"

#define MAX_METRICS 256

struct gathering {
	const char *model;
	const char *const *names, *const *sets;
	const double *values;
	unsigned int count;
	rte_pmu_metric_cb cb;
	void *arg;
	const char *set; /* Whose events are being used. */
	bool only_own;
	const char *given[MAX_METRICS];
	unsigned int nb_given;
};

static bool
is_same_set(const char *a, const char *b)
{
	return a == NULL || b == NULL ? a == b : strcmp(a, b) == 0;
}

static void
give_once(const struct rte_pmu_metric *metric, void *arg)
{
	struct gathering *all = arg;
	struct rte_pmu_metric copy = *metric;
	size_t len = strlen(metric->set);

	if (all->nb_given == MAX_METRICS ||
	    (all->only_own &&
	     (strcspn(all->set, ":") != len || strncmp(all->set, metric->set, len) != 0)))
		return;
	for (unsigned int i = 0; i < all->nb_given; i++)
		if (strcmp(all->given[i], metric->name) == 0)
			return;
	all->given[all->nb_given++] = metric->name;
	copy.turn = all->set;
	all->cb(&copy, all->arg);
}

static void
compute_from(struct gathering *all, const char *set)
{
	const char *names[2 * PMU_ROW_COLUMNS];
	double values[2 * PMU_ROW_COLUMNS];
	unsigned int count = 0;

	for (unsigned int i = 0; i < all->count && count < 2 * PMU_ROW_COLUMNS; i++) {
		if (!is_same_set(all->sets[i], set))
			continue;
		names[count] = all->names[i];
		values[count++] = all->values[i];
	}
	all->set = set;
	rte_pmu_metric_compute(all->model, names, values, count, give_once, all);
}

static void
compute_from_each(struct gathering *all, bool only_own)
{
	all->only_own = only_own;
	for (unsigned int i = 0; i < all->count; i++)
		if (all->sets[i] != NULL &&
		    (i == 0 || !is_same_set(all->sets[i - 1], all->sets[i])))
			compute_from(all, all->sets[i]);
}

void
rte_pmu_metric_compute_turns(const char *model, const char *const *names, const double *values,
			     const char *const *sets, unsigned int count, rte_pmu_metric_cb cb,
			     void *arg)
{
	struct gathering all = { model, names, sets, values, count, cb, arg };

	compute_from(&all, NULL);
	compute_from_each(&all, true);
	compute_from_each(&all, false);
}
