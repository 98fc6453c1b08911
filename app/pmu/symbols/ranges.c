/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include "symbols/object.h"

/* One function may lie within another, as an entry point of hand-written code does. */
#define LOOK_BACK 8

void
ranges_add(struct ranges *ranges, const struct range *range)
{
	if ((ranges->count & (ranges->count - 1)) == 0)
		ranges->at =
			cli_need(reallocarray(ranges->at, 2 * ranges->count + 1, sizeof(*range)));
	ranges->at[ranges->count++] = *range;
}

static int
by_start(const void *a, const void *b)
{
	const struct range *x = a, *y = b;

	return COMPARE(x->start, y->start) ?: COMPARE(x->rank, y->rank);
}

void
ranges_sort(struct ranges *ranges)
{
	if (ranges->count > 0)
		qsort(ranges->at, ranges->count, sizeof(*ranges->at), by_start);
}

struct range *
ranges_find(const struct ranges *ranges, uint64_t address)
{
	size_t low = 0, high = ranges->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (ranges->at[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	for (size_t back = 1; back <= RTE_MIN(low, (size_t)LOOK_BACK); back++)
		if (address < ranges->at[low - back].end)
			return &ranges->at[low - back];
	return NULL;
}

void
ranges_clear(struct ranges *ranges)
{
	for (size_t i = 0; i < ranges->count; i++) {
		if (ranges->at[i].inner != NULL)
			free(ranges->at[i].inner->at);
		free(ranges->at[i].inner);
	}
	free(ranges->at);
	*ranges = (struct ranges){ 0 };
}
