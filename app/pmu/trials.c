/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>

#include "trials.h"

static void
look_for_turns(const struct rte_pmu_trial *trial, void *found)
{
	*(bool *)found |= trial->status == -ENOSPC || trial->set != NULL;
}

bool
trials_need_turns(const char *list)
{
	bool found = false;

	rte_pmu_event_try(list, look_for_turns, &found);
	return found;
}

int
trials_run(const char *list, rte_pmu_trial_cb cb, void *arg)
{
	return (trials_need_turns(list) ? rte_pmu_event_try_turns : rte_pmu_event_try)(list, cb,
										       arg);
}
