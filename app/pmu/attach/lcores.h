/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef ATTACH_LCORES_H
#define ATTACH_LCORES_H

/* The lcores of a process that is seen from outside: their threads, their counts and their lines.
 */

#include "attach/meters.h"
#include "attach/traffic.h"

struct seen_lcore;

/* Start with the threads' pid, the events and zeros. */
struct seen_lcores {
	struct threads threads;
	struct meter_events events;
	bool has_begun; /* Their lines have been taken once. */
	struct seen_lcore *at[RTE_MAX_LCORE];
};

/* Take in the threads as they now are. */
void lcores_survey(struct seen_lcores *lcores, struct client *client, struct notes *notes);

/* The lcore's thread if it is at work, or else 0. */
pid_t lcores_working_thread(const struct seen_lcores *lcores, unsigned int id);
bool lcores_is_parked(const struct seen_lcores *lcores, unsigned int id);

/* Add their lines for the time since the last call, which follows a reading of the ports. */
void lcores_take(struct seen_lcores *lcores, enum traffic_result traffic, double ticks_per_ns,
		 json_t *lines);

/* The same for what the application itself says of their load, before that. */
void lcores_ask_usage(struct seen_lcores *lcores, struct client *client);

void lcores_clear(struct seen_lcores *lcores);

#endif /* ATTACH_LCORES_H */
