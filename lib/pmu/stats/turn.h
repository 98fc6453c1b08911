/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_TURN_H
#define PMU_TURN_H

#include <stdint.h>

#include "stats/format.h"

/*
 * One set's turn on an lcore. In a reading, its events have the columns after the pinned ones,
 * which are called places, and are the next set's in the next turn. In a row each has a column of
 * its own. An event that is pinned too is not counted twice, so its source is the pinned column.
 */
struct pmu_turn {
	uint32_t places; /* Every column after the pinned ones. 0 if no set takes turns. */
	uint8_t set; /* From 1, or 0 if it is no set's turn. */
	uint8_t first; /* The column of its first event in a row. */
	uint16_t count; /* Wide enough to leave no padding, since layouts are compared as bytes. */
	uint8_t sources[RTE_MAX_NUM_GROUP_EVENTS]; /* Each event's column in a reading. */
};

#endif /* PMU_TURN_H */
