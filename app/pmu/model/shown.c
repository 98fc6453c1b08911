/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <string.h>

#include "model/shown.h"

static void
add_turns(struct shown *shown, const struct event *event, const struct pmu_figure *figure)
{
	struct shown_figure *one = shown->at;

	while (one != shown->at + shown->count && strcmp(one->event->name, event->name) != 0)
		one++;
	if (one == shown->at + shown->count)
		shown->at[shown->count++] = (struct shown_figure){ event, &one->sum, true };
	/* No two sets count at once, so their sums add up. A pinned event has seen it all. */
	if (one->took_turns)
		cli_need_ok(pmu_figure_add(&one->sum, figure));
}

void
shown_collect(struct shown *shown, const struct run *run, const struct pmu_row *row)
{
	shown->count = 0;
	for (size_t c = 0; c < run->events.count; c++) {
		const struct pmu_figure *figure = pmu_row_figure(row, c);

		if (c == PMU_COLUMN_TIME ||
		    (figure->sums.calls > 0 && run->events.at[c]->set == NULL))
			shown->at[shown->count++] =
				(struct shown_figure){ run->events.at[c], figure };
	}
	for (size_t c = 0; c < row->width; c++)
		if (row->figures[c].sums.calls > 0 && run->events.at[c]->set != NULL)
			add_turns(shown, run->events.at[c], &row->figures[c]);
}

void
shown_clear(struct shown *shown)
{
	while (shown->count > 0)
		pmu_hist_clear(&shown->at[--shown->count].sum.hist);
}
