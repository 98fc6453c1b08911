/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Only POWER has event-based branches. None opens here, so the rest has nothing to do. */

#include <errno.h>

#include "base/error.h"
#include "counter/counter.h"

int
pmu_ebb_prepare(struct rte_pmu_counter *counter, union pmu_attr *attr __rte_unused)
{
	return pmu_fail(-ENOTSUP,
			"%s: event-based branches need little-endian POWER8 or later. "
			"Use RTE_PMU_NOTIFY_SIGNAL.",
			counter->event.name);
}

void
pmu_ebb_release(const struct rte_pmu_counter *counter __rte_unused)
{
}

bool
pmu_ebb_is_mine(const struct rte_pmu_counter *counter __rte_unused)
{
	return false;
}

void
pmu_ebb_arm(struct rte_pmu_counter *counter __rte_unused)
{
}

void
pmu_ebb_update(struct rte_pmu_counter *counter __rte_unused)
{
}

void
pmu_ebb_hold(void)
{
}

void
pmu_ebb_resume(const struct rte_pmu_counter *counter __rte_unused)
{
}
