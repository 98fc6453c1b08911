/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* A row from /pmu/figures and /pmu/histogram, for a program that has the first release built in. */

#include <string.h>

#include "top/totals.h"

/* The question names the region, the lcore and the figure. */
static void
ask_histogram(struct client *client, const char *question, struct pmu_figure *figure)
{
	uint64_t first, next = 0;

	do {
		json_t *page = client_ask(client, "%s,%u", question, (unsigned int)(first = next));
		const json_t *bins = json_object_get(page, "bins");

		for (size_t i = 0; i + 1 < json_array_size(bins); i += 2) {
			uint64_t stored = json_integer_value(json_array_get(bins, i));

			cli_need_ok(pmu_hist_add(
				&figure->hist,
				pmu_bucket_from_stored(stored % PMU_STORED_BUCKETS, figure->max),
				json_integer_value(json_array_get(bins, i + 1))));
		}
		next = answer_count(page, "next");
		json_decref(page);
	} while (next > first && next < PMU_STORED_BUCKETS);
}

/* Its totals come scaled up for sparse measuring, and a row holds what was measured. */
static void
take_figure(const json_t *from, struct pmu_figure *figure)
{
	struct pmu_figure_sums *sums = &figure->sums;
	uint64_t total = answer_count(from, "total"), self = answer_count(from, "self");
	double all;

	sums->calls = answer_count(from, "calls");
	sums->skipped = answer_count(from, "skipped");
	all = (double)sums->calls + (double)sums->skipped;
	sums->items = answer_count(from, "items");
	sums->total = pmu_scale(total, all, (double)sums->calls);
	if (json_object_get(from, "self") != NULL)
		sums->inner = pmu_scale(total - RTE_MIN(self, total), all, (double)sums->calls);
	else
		sums->inner_unknown = sums->calls;
	sums->idle_total = answer_count(from, "idle_total");
	figure->max = answer_count(from, "max");
	figure->overhead = answer_count(from, "overhead");
}

void
old_row_ask(struct client *client, const struct totals *totals, unsigned int region,
	    struct total_row *row)
{
	json_t *answer = client_ask(client, "/pmu/figures,%u,%u", region, row->lcore), *from;
	unsigned int column = PMU_COLUMN_TIME;
	const char *number;

	row->elapsed = answer_count(answer, "elapsed");
	row->stale = answer_count(answer, "stale") != 0;
	row->stats.sums = (struct pmu_row_sums){
		.calls = answer_count(answer, "calls"),
		.idle_calls = answer_count(answer, "idle_calls"),
		.items = answer_count(answer, "items"),
		.unread_calls = answer_count(answer, "unread_calls"),
		.preempted_calls = answer_count(answer, "preempted_calls"),
	};
	/* Time comes first, and then the events in order. An added tsc is left out, so go by name.
	 */
	json_object_foreach(json_object_get(answer, "events"), number, from) {
		char question[64];

		while (column != PMU_COLUMN_TIME && column < PMU_COLUMNS &&
		       strcmp(totals->events[column].name ?: "", get_text(from, "name")) != 0)
			column++;
		if (column == PMU_COLUMNS)
			break;
		take_figure(from, stats_figure(&row->stats, column));
		snprintf(question, sizeof(question), "/pmu/histogram,%u,%u,%s", region, row->lcore,
			 number);
		if (row->stats.figures[column].sums.calls > 0)
			ask_histogram(client, question, &row->stats.figures[column]);
		column++;
	}
	json_decref(answer);
}
