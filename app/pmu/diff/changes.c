/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * The spans and functions whose time per packet changed most. Each side's are from its quietest
 * run, so that they add up to one run's cost.
 */

#include <string.h>

#include "diff/diff.h"

#define MOST 5
/* A change below this share of all the parts together is not worth a line. */
#define LEAST_SHARE 0.01

/* The least time per packet, among the runs that have such parts. NULL if none has. */
static json_t *
quietest_parts(const json_t *runs, const char *kind)
{
	json_t *best = NULL, *run, *part;
	double least = INFINITY;
	const char *key;
	size_t i;

	json_array_foreach(runs, i, run) {
		json_t *parts = json_object_get(run, kind);
		double sum = 0;

		json_object_foreach(parts, key, part)
			sum += get_number(part, "ns_per_item");
		if (json_object_size(parts) > 0 && sum < least) {
			least = sum;
			best = parts;
		}
	}
	return best;
}

static double
cost_in(const json_t *parts, const char *key)
{
	return fmax(get_number(json_object_get(parts, key), "ns_per_item"), 0);
}

static double
size_of(const json_t *change)
{
	return fabs(get_number(change, "change_ns"));
}

/* Takes the change over. */
static void
rank(json_t *changes, json_t *change)
{
	size_t at = 0;

	while (at < json_array_size(changes) &&
	       size_of(json_array_get(changes, at)) >= size_of(change))
		at++;
	json_array_insert_new(changes, at, change);
	json_array_remove(changes, MOST);
}

json_t *
changes_of(const struct question *question, const char *kind)
{
	json_t *before = quietest_parts(question->runs[0], kind);
	json_t *after = quietest_parts(question->runs[1], kind);
	json_t *changes = cli_need(json_array()), *all, *part;
	const char *key;
	double whole = 0;

	if (before == NULL || after == NULL)
		return changes;
	all = cli_need(json_copy(before));
	json_object_update(all, after);
	json_object_foreach(before, key, part)
		whole += cost_in(before, key);
	json_object_foreach(all, key, part) {
		double was = cost_in(before, key), is = cost_in(after, key);

		if (fabs(is - was) > LEAST_SHARE * whole)
			rank(changes,
			     cli_need(json_pack("{sO sO* so so so}", "name",
						json_object_get(part, "name"), "region",
						json_object_get(part, "region"), "baseline_ns",
						summary_real(was), "candidate_ns", summary_real(is),
						"change_ns", summary_real(is - was))));
	}
	json_decref(all);
	return changes;
}
