/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_SAMPLES_H
#define PMU_SAMPLES_H

/* What sampling gives, and its line in a recording. The library and an observer both keep these. */

#include <jansson.h>

#include "sample/profile.h"
#include "sample/ring.h"

/* The EVENT/PERIOD whose samples the observer takes, with stacks, in the library's place. */
#define PMU_SAMPLE_OBSERVED_SETTING "RTE_PMU_OBSERVER_SAMPLE"

#define PMU_BOOT_ID_SIZE 40

/* What one event gave on one lcore, in one interval. */
struct pmu_samples {
	struct pmu_samples *next;
	unsigned int lcore;
	uint64_t period;
	struct pmu_profile profile;
	uint64_t lost;
	uint64_t throttled;
	uint64_t throttled_ns;
	uint64_t waited_ns; /* For a counter. */
	uint64_t unloads; /* The objects that the process had unloaded by then. */
	bool tickless; /* The lcore is on a nohz_full CPU, where any period is throttled. */
	char *error; /* Why there may be none, or NULL. */
	char event[];
};

void pmu_samples_free(struct pmu_samples *list);

/* NULL if memory ran out. */
json_t *pmu_samples_line(const struct pmu_samples *samples);

/*
 * Returns how long an event has been throttled, and notes whether it is from now on. *since is on
 * the ring's clock, or 0 while it is not.
 */
uint64_t pmu_throttle_step(uint64_t *since, uint64_t now, bool throttled);

/*
 * An event gives way to every pinned one, and takes turns with the rest. Returns how long it has
 * waited for a counter between two queries, if that matters, or UINT64_MAX if it never had one.
 */
uint64_t pmu_counter_wait(const struct pmu_ring_times *before, const struct pmu_ring_times *now);
#define PMU_NO_COUNTER_TEXT \
	"No counter was ever free for the sample event. Count fewer events, or sample cpu-clock."

/* What tells this boot, and so where the kernel's code is. Empty if it cannot be read. */
void pmu_boot_id(char id[PMU_BOOT_ID_SIZE]);

#endif /* PMU_SAMPLES_H */
