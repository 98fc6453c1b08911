/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <string.h>

#include <rte_cycles.h>

#include "base/memory.h"
#include "region/block.h"
#include "region/tally.h"

struct pmu_block *
pmu_block_create(const struct pmu_layout *layout, bool gaps)
{
	unsigned int nb_columns = gaps ? 0 : layout->width;
	size_t bank_size = RTE_CACHE_LINE_ROUNDUP(sizeof(struct pmu_bank) +
						  nb_columns * sizeof(struct pmu_column) +
						  PMU_SLOW_MAX * pmu_slow_call_size(layout->width));
	struct pmu_block *block = pmu_local_alloc(sizeof(*block) + 2 * bank_size);

	if (block == NULL)
		return NULL;
	block->layout = *layout;
	block->nb_columns = nb_columns;
	block->bank_size = bank_size;
	block->bank = pmu_block_bank(block, 0);
	return block;
}

void
pmu_block_free(struct pmu_block *block)
{
	while (block != NULL) {
		struct pmu_block *older = block->older;

		pmu_tally_free(block->taken);
		pmu_local_free(block, sizeof(*block) + 2 * block->bank_size);
		block = older;
	}
}

uint64_t
pmu_stall_ticks(void)
{
	return RTE_MIN(rte_get_tsc_hz() * PMU_STALL_US / US_PER_S, PMU_LOW_MAX);
}

void
pmu_bank_keep_slow(const struct pmu_block *block, struct pmu_bank *bank,
		   const struct pmu_slow_call *call, const uint64_t *values)
{
	size_t size = pmu_slow_call_size(block->layout.width), count = bank->nb_slow, rank = 0;
	uint64_t stall = pmu_stall_ticks();
	struct pmu_slow_call *place;

	bank->stalls += values[0] >= stall;
	while (rank < count && pmu_bank_slow_call(block, bank, rank)->values[0] >= values[0])
		rank++;
	if (rank == PMU_SLOW_MAX)
		return;
	count += count < PMU_SLOW_MAX;
	place = pmu_bank_slow_call(block, bank, rank);
	memmove(RTE_PTR_ADD(place, size), place, (count - 1 - rank) * size);
	*place = *call;
	memcpy(place->values, values, size - sizeof(*call));

	while (count > PMU_SLOW_ALWAYS &&
	       pmu_bank_slow_call(block, bank, count - 1)->values[0] < stall)
		count--;
	bank->nb_slow = count;
	if (count >= PMU_SLOW_ALWAYS)
		bank->slow_limit = RTE_MIN(
			stall - 1, pmu_bank_slow_call(block, bank, PMU_SLOW_ALWAYS - 1)->values[0]);
}
