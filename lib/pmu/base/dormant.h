/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_DORMANT_H
#define PMU_DORMANT_H

/*
 * What a dormant plugin, the library and the command agree on.
 *
 * The plugin listens at a Unix stream socket whose file it has opened and then deleted. So the one
 * way to it is /proc/PID/fd, which is the same from every namespace, and nothing is left behind.
 * A session lasts for one connection:
 *
 * - The command sends one line: {"version":N,"settings":{"RTE_PMU_EVENTS":"cycles",...}}. After
 *   that it sends newlines, to show that it is alive, and shuts its side when it has had enough.
 * - The plugin sends one byte with a board's descriptor, if RTE_PMU_OBSERVER is among the settings.
 *   Then come the recording's lines, with an empty one after each set that the store should get.
 *   Or else the only set is {"refused":"why"}. It closes the connection once it is off again.
 */

#include <stdbool.h>

#define PMU_DORMANT_SETTING "RTE_PMU_DORMANT"
#define PMU_DORMANT_FILE "dpdk-pmu-dormant"
#define PMU_DORMANT_VERSION 1
#define PMU_DORMANT_REQUEST_MAX 16384

/* The plugin gives up a command that has been silent for so long, or has not taken its lines. */
#define PMU_DORMANT_PATIENCE_S 5

/* Whether the environment says so, and does not also ask for a recording. */
bool pmu_is_dormant(void);

#endif /* PMU_DORMANT_H */
