/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef ATTACH_METERS_H
#define ATTACH_METERS_H

/* The kernel's counts for another process's threads: their time on a CPU, and the events. */

#include <rte_pmu_counter.h>

#include "attach/threads.h"

#define METER_MAX_EVENTS RTE_MAX_NUM_GROUP_EVENTS

struct meter_events {
	unsigned int count;
	char *items[METER_MAX_EVENTS]; /* As they are opened. */
};

/* From a list, or NULL for the usual ones that can be counted here. It exits if one cannot be.
 * Their lines go into the array, which may be NULL. */
void meter_events_choose(struct meter_events *events, const char *list, json_t *lines);
void meter_events_clear(struct meter_events *events);

/* Whether the kernel gives this user any perf event. */
bool meter_may_count(void);

struct meter_sums {
	uint64_t ran_ns, waited_ns;
	struct meter_count {
		uint64_t count, enabled_ns, running_ns;
	} events[METER_MAX_EVENTS];
};

struct meter {
	struct task task;
	struct rte_pmu_counter *clock, *counters[METER_MAX_EVENTS]; /* Any may be NULL. */
	struct meter_sums read; /* So far. */
};

/* Returns NULL, or why some event is not counted, which lasts until the library's next call. */
const char *meter_open(struct meter *meter, struct task task, const struct meter_events *events);

/* Add what has come since the last call. Each counter's read interrupts a running thread. */
void meter_take(struct meter *meter, struct meter_sums *sums);
void meter_close(struct meter *meter);

#endif /* ATTACH_METERS_H */
