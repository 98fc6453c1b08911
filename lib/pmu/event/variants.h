/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_VARIANTS_H
#define PMU_VARIANTS_H

/* One event, resolved for each kind of core that the machine has. */

#include "event/event.h"

struct pmu_variant {
	cpu_set_t cpus;
	int error;
	char *reason;
	struct pmu_event event;
};

struct pmu_variants {
	/* For names and units. It is the first variant that resolved, if any did. */
	const struct pmu_event *event;
	unsigned int count;
	struct pmu_variant at[];
};

/* Fails only if no kind of core has the event. */
int pmu_variants_create(const char *item, struct pmu_variants **variants);

/* An event that keeps its index, and fails everywhere with the thread's latest error. */
struct pmu_variants *pmu_variants_create_failed(const char *name, int error);

void pmu_variants_free(struct pmu_variants *variants);
bool pmu_variants_same(const struct pmu_variants *a, const struct pmu_variants *b);

/* The variant for the CPUs that the calling thread may run on. */
int pmu_variants_pick(const struct pmu_variants *variants, const struct pmu_event **event);

/* The same for any thread. 0 is the calling one. */
int pmu_variants_pick_for(const struct pmu_variants *variants, pid_t tid,
			  const struct pmu_event **event);

#endif /* PMU_VARIANTS_H */
