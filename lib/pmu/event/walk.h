/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_WALK_H
#define PMU_WALK_H

/* A visit to every event that has a name. The visitor's argument is the walk. */

#include "event/event.h"

enum pmu_source {
	PMU_SOURCE_GENERIC,
	PMU_SOURCE_SYSFS,
	PMU_SOURCE_VENDOR,
	PMU_SOURCE_TRACEPOINT
};

struct pmu_walk {
	pmu_name_cb visit;
	bool aliases; /* Other spellings too, and names without their PMU. */
	enum pmu_source source;
	struct pmu_desc *core;
	const char *pmu;
	void *arg;
};

/* The events of one kind of core, which is NULL on a machine with no core PMU. */
int pmu_walk_core(struct pmu_walk *walk, struct pmu_desc *core);

/* The events of every other PMU. */
int pmu_walk_others(struct pmu_walk *walk, bool tracepoints);

#endif /* PMU_WALK_H */
