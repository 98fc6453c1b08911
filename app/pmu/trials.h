/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef TRIALS_H
#define TRIALS_H

#include <stdbool.h>

#include <rte_pmu_event.h>

/* Whether a user's list needs its sets to take turns. If all of it fits the PMU, all is pinned. */
bool trials_need_turns(const char *list);

/* As rte_pmu_event_try(), with the sets taking turns if they need to. */
int trials_run(const char *list, rte_pmu_trial_cb cb, void *arg);

#endif /* TRIALS_H */
