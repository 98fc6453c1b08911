/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_SAMPLE_EVENT_H
#define PMU_SAMPLE_EVENT_H

/* The event that is sampled: as the user writes it, and as it is opened for one thread. */

#include "event/variants.h"
#include "sample/ring.h"

struct pmu_sample_setting {
	char event[RTE_PMU_EVENT_MAX_LEN + 2]; /* One more than is allowed, to be refused later. */
	uint64_t period;
};

/* "EVENT/PERIOD", where the event may have slashes of its own. */
int pmu_sample_setting_parse(const char *text, struct pmu_sample_setting *setting);

/*
 * Resolve an event, and try it on the calling thread, so that a refusal is the caller's error and
 * not a log's. The variants are the caller's to free, after a failure too.
 */
int pmu_sample_event_choose(const char *name, uint64_t period, struct pmu_variants **variants);

/*
 * -ENOSPC if the thread is running, and has no counter left for it. Finding that out holds a
 * counter for a moment, so it is done only for a settled thread, which cannot be opening events
 * just now.
 */
int pmu_sample_event_open(struct pmu_ring *ring, const struct pmu_variants *variants,
			  uint64_t period, pid_t tid, bool settled);

#endif /* PMU_SAMPLE_EVENT_H */
