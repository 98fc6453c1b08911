/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_PARTS_H
#define PMU_PARTS_H

/* Dividing a list into the events that are pinned and the sets that take turns. */

#include "event/metric.h"

#define PMU_SET_NAME_MAX 96

/* A metric set, or events in braces. */
struct pmu_listed_set {
	char name[PMU_SET_NAME_MAX];
	const char *item;
	bool is_implied; /* A set of sets has brought it, so it is no error if it cannot count. */
};

struct pmu_parts {
	bool all_take_turns; /* Or else only those in a set of sets do, and the rest are pinned. */
	pmu_item_cb event; /* These two are as for pmu_event_each(). */
	pmu_failure_cb failed;
	int (*set)(const struct pmu_listed_set *set, void *arg);
	void *arg;
};

/* Go through the pinned events, and then the sets. A negative result from a callback ends that. */
int pmu_list_divide(const char *list, const struct pmu_parts *parts);

/* The first failure ends the walk, and its message names the set. */
int pmu_set_each_event(const struct pmu_listed_set *set, pmu_item_cb cb, void *arg);

/* Whether a set's failure is its list's. One that only does not fit leaves the rest to go on. */
bool pmu_set_fails_list(const struct pmu_listed_set *set, int error);

#endif /* PMU_PARTS_H */
