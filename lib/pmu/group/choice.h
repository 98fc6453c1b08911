/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_CHOICE_H
#define PMU_CHOICE_H

/* One event, resolved for each kind of core that the machine has. */

#include "event/event.h"

struct pmu_variant {
	cpu_set_t cpus;
	int error;
	char *reason;
	struct pmu_event event;
};

struct pmu_choice {
	/* For names and units. It is the first variant that resolved, if any did. */
	const struct pmu_event *event;
	unsigned int count;
	struct pmu_variant variants[];
};

/* Fails only if no kind of core has the event. */
int pmu_choice_create(const char *item, struct pmu_choice **choice);

/* An event that keeps its index, and fails everywhere with the thread's latest error. */
struct pmu_choice *pmu_choice_create_failed(const char *name, int error);

void pmu_choice_free(struct pmu_choice *choice);
bool pmu_choice_same(const struct pmu_choice *a, const struct pmu_choice *b);

/* The variant for the CPUs that the calling thread may run on. */
int pmu_choice_pick(const struct pmu_choice *choice, const struct pmu_event **event);

/* The same for any thread. 0 is the calling one. */
int pmu_choice_pick_for(const struct pmu_choice *choice, pid_t tid, const struct pmu_event **event);

#endif /* PMU_CHOICE_H */
