/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Finding out whether an event's register is true, and whether it is cheap. */

#include <rte_common.h>

#include "arch/arch.h"
#include "base/clock.h"
#include "group/group.h"

/* A register takes up to 40 ns or so. A trip to a hypervisor takes several hundred at the least. */
#define TRAP_NS 200
#define ROUNDS 8
#define READS 8

/* Trust a register only if its count falls between two of the kernel's. */
static bool
register_agrees(struct pmu_group *group, unsigned int index)
{
	uint64_t before[PMU_MAX_EVENTS], after[PMU_MAX_EVENTS], count;
	struct __rte_pmu_slot slot;

	for (unsigned int tries = 0; tries < 8; tries++) {
		if (pmu_group_read_kernel(group, PMU_BIT(index), before) < 0)
			return false;
		/* Access that is off now may be turned on later, and the page will say so. */
		if (!pmu_group_load_slot(group, index, &slot))
			return !pmu_arch.silent_access;
		count = __rte_pmu_slot_count(&slot, slot.tag);
		if (!__rte_pmu_slot_holds(&slot, slot.tag))
			continue;
		return pmu_group_read_kernel(group, PMU_BIT(index), after) == 0 &&
		       before[index] <= count && count <= after[index];
	}
	return false;
}

/*
 * A busy machine only adds time, so the best round is the truth, and it cannot make a trap look
 * cheap. The clock's own cost is taken off, since reading that may be a trap too.
 */
static bool
register_traps(const struct pmu_group *group, unsigned int index)
{
	uint64_t empty = UINT64_MAX, full = UINT64_MAX, count;
	struct __rte_pmu_slot slot;

	for (unsigned int round = 0; round < ROUNDS && pmu_group_load_slot(group, index, &slot);
	     round++) {
		uint64_t first = pmu_now_ns(CLOCK_MONOTONIC_RAW);
		uint64_t start = pmu_now_ns(CLOCK_MONOTONIC_RAW), took;
		unsigned int reads = 0;

		while (reads < READS && __rte_pmu_slot_read(&slot, &count))
			reads++;
		took = pmu_now_ns(CLOCK_MONOTONIC_RAW) - start;
		empty = RTE_MIN(empty, start - first);
		full = reads == READS ? RTE_MIN(full, took) : full;
	}
	return full != UINT64_MAX && full > empty + READS * TRAP_NS;
}

void
pmu_group_try_register(struct pmu_group *group, unsigned int index)
{
	if (!register_agrees(group, index))
		return;
	group->direct |= PMU_BIT(index);
	group->trapped |= register_traps(group, index) ? PMU_BIT(index) : 0;
}
