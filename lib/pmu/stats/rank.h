/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_RANK_H
#define PMU_RANK_H

#include <stdbool.h>
#include <string.h>

#include <rte_common.h>

/*
 * Keep the worst few of something. Put an item of so many bytes into a list that has room for so
 * many, and is in falling order of key. Of equals the earlier stays first. False if it has no
 * place.
 */
static inline bool
pmu_rank_insert(void *list, unsigned int *count, unsigned int room, const void *item, size_t size,
		double (*key)(const void *item))
{
	unsigned int place = *count;
	double own = key(item);

	while (place > 0 && key(RTE_PTR_ADD(list, (place - 1) * size)) < own)
		place--;
	if (place == room)
		return false;
	*count += *count < room;
	memmove(RTE_PTR_ADD(list, (place + 1) * size), RTE_PTR_ADD(list, place * size),
		(*count - 1 - place) * size);
	memcpy(RTE_PTR_ADD(list, place * size), item, size);
	return true;
}

#endif /* PMU_RANK_H */
