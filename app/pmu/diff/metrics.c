/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* A region's metrics on both sides. They explain a change, and no verdict rests on them. */

#include "diff/diff.h"

static json_t *
total_in(const json_t *run, const char *region, const char *key)
{
	return json_object_get(json_object_get(json_object_get(run, "totals"), region), key);
}

static double
mean_of(const json_t *runs, const char *region, const char *metric)
{
	const json_t *run;
	double sum = 0;
	size_t i;

	json_array_foreach(runs, i, run)
		sum += get_number(total_in(run, region, "metrics"), metric);
	return sum / (double)i;
}

static bool
lists(const json_t *list, const char *name)
{
	const json_t *each;
	size_t i;

	json_array_foreach(list, i, each)
		if (strcmp(json_string_value(each) ?: "", name) == 0)
			return true;
	return false;
}

/* A rate per million packets says no more than its event's row. */
static bool
add_metric(json_t *out, const struct question *question, const char *region, const char *name,
	   const char *parent)
{
	const json_t *first = json_array_get(question->runs[0], 0);
	double before = mean_of(question->runs[0], region, name);
	double after = mean_of(question->runs[1], region, name);

	if (!isfinite(after - before) || strstr(name, "_per_million") != NULL)
		return false;
	json_object_set_new(out, name,
			    json_pack("{sf sf sb ss?}", side_names[0], before, side_names[1], after,
				      "share", lists(total_in(first, region, "shares"), name),
				      "parent", parent));
	return true;
}

json_t *
metrics_of(const struct question *question, const char *region)
{
	const json_t *first = json_array_get(question->runs[0], 0);
	json_t *parents = total_in(first, region, "parents"), *value, *parent;
	json_t *out = cli_need(json_object());
	const char *name, *part;

	json_object_foreach(total_in(first, region, "metrics"), name, value) {
		if (json_object_get(out, name) != NULL ||
		    !add_metric(out, question, region, name, NULL))
			continue;
		json_object_foreach(parents, part, parent) {
			if (strcmp(json_string_value(parent) ?: "", name) != 0)
				continue;
			/* It may have come first, and an object keeps its keys' order. */
			json_object_del(out, part);
			add_metric(out, question, region, part, name);
		}
	}
	return out;
}
