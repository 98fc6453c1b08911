/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include "base/text.h"
#include "stats/call.h"
#include "stats/rank.h"

#define STALL_MIN_NS 10000
#define STALL_MAX_NS 100000000

bool
pmu_parse_stall(const char *text, int64_t *ns)
{
	return pmu_parse_duration(text, 0, ns) && *ns >= STALL_MIN_NS && *ns <= STALL_MAX_NS;
}

uint64_t
pmu_slow_ticks(const void *list, unsigned int rank, size_t size)
{
	return *(const uint64_t *)RTE_PTR_ADD(list,
					      rank * size + offsetof(struct pmu_call, values));
}

static double
ticks_of(const void *call)
{
	return (double)pmu_slow_ticks(call, 0, 0);
}

void
pmu_slow_keep(void *list, unsigned int *count, const struct pmu_call *call, size_t size,
	      uint64_t stall_ticks)
{
	pmu_rank_insert(list, count, PMU_SLOW_MAX, call, size, ticks_of);
	while (*count > PMU_SLOW_ALWAYS && pmu_slow_ticks(list, *count - 1, size) < stall_ticks)
		--*count;
}
