/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_SAMPLER_H
#define PMU_SAMPLER_H

/* Sampling each lcore's instruction address. A control thread empties the kernel's rings. */

#include "sample/profile.h"
#include "sample/ring.h"

/* What one event gave on one lcore, in one interval. */
struct pmu_samples {
	struct pmu_samples *next;
	unsigned int lcore;
	uint64_t period;
	struct pmu_profile profile;
	uint64_t lost;
	uint64_t throttled;
	uint64_t throttled_ns;
	uint64_t waited_ns; /* For a counter. It is known only at the end. */
	bool tickless; /* The lcore is on a nohz_full CPU, where any period is throttled. */
	char *error; /* Why there may be none, or NULL. */
	char event[];
};

/* Forget what has been sampled so far. Samples are kept only while a recording listens. */
void pmu_sampler_restart(bool listens);

/* Take the list of those since the last call. *whole is cleared if memory ran out for some. */
struct pmu_samples *pmu_sampler_take(bool last, bool *whole);
void pmu_samples_free(struct pmu_samples *list);

/* Whether anything has been sampled since the library came into use. */
bool pmu_sampler_has_begun(void);

/* For the recording's module, which calls these after its own work. */
bool pmu_sampler_configure(void);
void pmu_sampler_stop(void);
void pmu_sampler_forked(void);

#endif /* PMU_SAMPLER_H */
