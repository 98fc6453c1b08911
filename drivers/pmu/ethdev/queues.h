/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef ETHDEV_QUEUES_H
#define ETHDEV_QUEUES_H

/* Each port's queues, as the engine knows them. For slots.c. */

#include "bursts.h"
#include "engine/engine.h"

enum ethdev_direction {
	ETHDEV_RX,
	ETHDEV_TX,
	ETHDEV_DIRECTIONS
};

extern struct engine_door ethdev_doors[RTE_MAX_ETHPORTS][ETHDEV_DIRECTIONS]
	__attribute__((visibility("hidden")));

/* Those of one port never overlap. */

/* Make the queues that a port has started with, and open its doors to them. */
void ethdev_queues_make(const struct ethdev_port *port);

void ethdev_queues_set_running(const struct ethdev_port *port, enum ethdev_direction direction,
			       bool is_running);

/* How many calls they have had in all. */
uint64_t ethdev_queues_calls(const struct ethdev_port *port, enum ethdev_direction direction);

#endif /* ETHDEV_QUEUES_H */
