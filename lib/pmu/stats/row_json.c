/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <stddef.h>

#include <rte_common.h>

#include "base/json.h"
#include "stats/fields.h"
#include "stats/row_json.h"

#define ROW_SUM(name) { #name, offsetof(struct pmu_row, sums.name) }
#define FIGURE_SUM(name) { #name, offsetof(struct pmu_figure, sums.name) }

static const struct pmu_field_key row_fields[] = {
	ROW_SUM(calls),		  ROW_SUM(idle_calls), ROW_SUM(items), ROW_SUM(unread_calls),
	ROW_SUM(preempted_calls), ROW_SUM(stalls),     { NULL },
};

static const struct pmu_field_key figure_fields[] = {
	FIGURE_SUM(calls),
	FIGURE_SUM(skipped),
	FIGURE_SUM(untimed),
	FIGURE_SUM(items),
	FIGURE_SUM(total),
	FIGURE_SUM(inner),
	FIGURE_SUM(inner_unknown),
	FIGURE_SUM(idle_calls),
	FIGURE_SUM(idle_skipped),
	FIGURE_SUM(idle_total),
	{ "max", offsetof(struct pmu_figure, max) },
	{ "overhead", offsetof(struct pmu_figure, overhead) },
	{ NULL },
};

/* Pairs of the step from the previous bucket, and a count. */
static json_t *
hist_json(const struct pmu_hist *hist)
{
	unsigned int end = RTE_MIN(hist->first + hist->size, (unsigned int)PMU_STORED_BUCKETS);
	unsigned int previous = 0;
	json_t *pairs = json_array();
	int failed = 0;

	for (unsigned int bucket = RTE_MIN(hist->first, end - 1); bucket < end; bucket++) {
		uint64_t count = pmu_hist_stored_at(hist, bucket);

		if (count == 0)
			continue;
		failed |= pmu_json_push(pairs, bucket - previous);
		failed |= pmu_json_push(pairs, count);
		previous = bucket;
	}
	return pmu_json_unless(failed, pairs);
}

static json_t *
figure_json(const struct pmu_figure *figure)
{
	json_t *out = json_object(), *spans;
	unsigned int last = PMU_SPANS - 1;
	int failed = pmu_fields_put(out, figure_fields, figure);

	if (figure->sums.calls > 0)
		failed |= json_object_set_new(out, "hist", hist_json(&figure->hist));
	while (last > 0 && figure->sums.spans[last] == 0)
		last--;
	spans = last > 0 ? json_array() : NULL;
	for (unsigned int span = 1; span <= last; span++)
		failed |= pmu_json_push(spans, figure->sums.spans[span]);
	if (last > 0)
		failed |= json_object_set_new(out, "spans", spans);
	return pmu_json_unless(failed, out);
}

int
pmu_row_to_json(const struct pmu_row *row, json_t *object)
{
	int failed =
		pmu_fields_put(object, row_fields, row) | pmu_json_put(object, "lap", row->lap);
	json_t *events;

	if (row->width == 0)
		return failed;
	events = json_array();
	for (unsigned int c = 0; c < row->width; c++)
		failed |= json_array_append_new(events, figure_json(&row->figures[c]));
	failed |= json_object_set_new(object, "events", events);
	return failed | json_object_set_new(object, "bursts", hist_json(&row->bursts));
}

static void
get_hist(const json_t *pairs, uint64_t nb_buckets, uint64_t max, struct pmu_hist *hist, int *error)
{
	size_t size = json_array_size(pairs);
	uint64_t bucket = 0, span = 0;

	/* Room for them all at once, or each bucket would move those before it. */
	for (size_t at = 2; at < size; at += 2)
		span += RTE_MIN(pmu_field_get(json_array_get(pairs, at), error), nb_buckets);
	for (size_t at = 0; at < size && *error == 0; at += 2) {
		uint64_t count = pmu_field_get(json_array_get(pairs, at + 1), error);

		bucket += pmu_field_get(json_array_get(pairs, at), error);
		if (*error < 0 || bucket >= nb_buckets || span >= nb_buckets || at + 1 == size)
			*error = -EBADMSG;
		else if ((at == 0 && pmu_hist_reserve(hist, bucket, span + 1) < 0) ||
			 pmu_hist_add(hist, pmu_bucket_from_stored(bucket, max), count) < 0)
			*error = -ENOMEM;
	}
}

static void
get_figure(const json_t *object, struct pmu_figure *figure, int *error)
{
	const json_t *spans = json_object_get(object, "spans");

	pmu_fields_get(object, figure_fields, figure, error);
	if (!json_is_object(object) || figure->sums.inner > figure->sums.total)
		*error = -EBADMSG;
	for (unsigned int span = 1; span < PMU_SPANS; span++)
		figure->sums.spans[span] = pmu_field_get(json_array_get(spans, span - 1), error);
	get_hist(json_object_get(object, "hist"), PMU_STORED_BUCKETS, figure->max, &figure->hist,
		 error);
}

int
pmu_row_from_json(const json_t *object, struct pmu_row *row)
{
	const json_t *events = json_object_get(object, "events");
	int error = pmu_row_widen(row, RTE_MIN(json_array_size(events), (size_t)PMU_ROW_COLUMNS));
	uint64_t lap = pmu_field_get(json_object_get(object, "lap"), &error);

	if (lap >= RTE_PMU_LAP_MAX)
		return -EBADMSG;
	row->lap = lap;
	pmu_fields_get(object, row_fields, row, &error);
	get_hist(json_object_get(object, "bursts"), PMU_BIG_BURST + 1, 0, &row->bursts, &error);
	for (unsigned int c = 0; error == 0 && c < row->width; c++)
		get_figure(json_array_get(events, c), &row->figures[c], &error);
	return error;
}
