/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef TEST_PMU_REGION_COMMON_H
#define TEST_PMU_REGION_COMMON_H

/* What the suites of regions share. */

#include <stdlib.h>

#include <rte_lcore.h>
#include <rte_pmu_region.h>

#include "test_pmu_common.h"

#define PMU_TEST_IS(value, expected) \
	do { \
		uint64_t expected_ = (expected); \
		PMU_TEST_WITHIN(value, expected_, expected_); \
	} while (0)

/* A region's first row in a new snapshot, which lasts until the next call. All 0 if it has none. */
static inline const struct rte_pmu_region_stats *
stats_of(int id)
{
	static const struct rte_pmu_region_stats none;
	static struct rte_pmu_snapshot *snapshot;
	const struct rte_pmu_region_stats *stats;

	rte_pmu_snapshot_free(snapshot);
	if (rte_pmu_snapshot_take(&snapshot) < 0)
		abort();
	for (unsigned int i = 0; (stats = rte_pmu_snapshot_get(snapshot, i)) != NULL; i++)
		if (stats->id == id)
			return stats;
	return &none;
}

static inline void
empty_calls(int id, unsigned int calls, unsigned int items)
{
	while (calls-- > 0) {
		rte_pmu_region_begin(id);
		rte_pmu_region_end(id, items);
	}
}

#endif /* TEST_PMU_REGION_COMMON_H */
