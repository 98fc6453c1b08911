/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include "stats/format.h"

const struct pmu_mistake_kind pmu_mistake_kinds[PMU_MISTAKES] = {
	[PMU_BAD_ID] = { "bad_ids", "a region's id, a span or a lap's handle was not registered" },
	[PMU_UNMATCHED] = { "unmatched", "a region's begin and end do not match" },
	[PMU_TOO_DEEP] = { "too_deep", "regions nest too deeply; is an end missing?" },
	[PMU_NO_MEMORY] = { "no_memory", "there is no memory for a region's figures" },
	[PMU_REENTERED] = { "reentered", "a signal handler used a region while its thread was "
					 "inside a begin, an end or a lap" },
	[PMU_WRAPPED] = { "wrapped", "the control thread got no CPU for billions of calls, so "
				     "their counts wrapped, and their packets and costs are lost" },
};
