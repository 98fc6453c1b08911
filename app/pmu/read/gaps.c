/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <math.h>
#include <stdlib.h>

#include "read/gaps.h"

static int
by_value(const void *a, const void *b)
{
	return (*(const int64_t *)a > *(const int64_t *)b) -
	       (*(const int64_t *)a < *(const int64_t *)b);
}

static void
drop_shorter_half(struct gaps *gaps)
{
	int64_t lengths[GAPS_ROOM];
	unsigned int count = 0;

	for (unsigned int i = 0; i < GAPS_ROOM; i++)
		lengths[i] = gaps->kept[i].end - gaps->kept[i].start;
	qsort(lengths, GAPS_ROOM, sizeof(lengths[0]), by_value);
	gaps->floor = lengths[GAPS_ROOM / 2];
	for (unsigned int i = 0; i < GAPS_ROOM; i++)
		if (gaps->kept[i].end - gaps->kept[i].start > gaps->floor)
			gaps->kept[count++] = gaps->kept[i];
	gaps->count = count;
}

void
gaps_add_call(struct gaps *gaps, const struct run *run, struct region *region, int64_t start,
	      int64_t end)
{
	struct gap gap = { gaps->open.after, gaps->open.start, start };

	while (gaps->count > 0 && gaps->kept[gaps->count - 1].start >= start)
		gaps->count--;
	if (gaps->count > 0 && gaps->kept[gaps->count - 1].end > start)
		gaps->kept[gaps->count - 1].end = start;
	if (gap.after != NULL && gap.end - gap.start > gaps->floor && gap.start >= run->from &&
	    gap.start < run->to && filter_has_region(&run->filter, gap.after->name)) {
		if (gaps->count == GAPS_ROOM)
			drop_shorter_half(gaps);
		gaps->kept[gaps->count++] = gap;
	}
	gaps->open = (struct gap){ .after = region, .start = end };
}

void
gaps_finish(struct gaps *gaps, struct run *run, struct lcore *lcore)
{
	for (const struct gap *gap = gaps->kept; gap < gaps->kept + gaps->count; gap++) {
		double ticks =
			(double)(gap->end - gap->start) * lcore->process->header.tsc_hz / 1e9;

		if (gaps->ceiling > 0 && gap->end - gap->start >= gaps->ceiling)
			continue;
		run_add_slow(run, &(struct call){ .lcore = lcore,
						  .region = gap->after,
						  .time = gap->start,
						  .ticks = (uint64_t)fmin(round(ticks), 0x1p62),
						  .cpu = -1,
						  .gap = true,
						  .unwatched = true });
	}
	gaps->open.after = NULL;
	gaps->floor = gaps->count = 0;
}
