/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* A comparison's cells and sentences, which the text and the Markdown share. */

#include <string.h>

#include "diff/diff.h"

const struct part_kind part_kinds[PART_KINDS] = {
	{ "spans", "Spans that changed most" },
	{ "functions", "Functions that changed most" },
};

static struct short_text
percent(double fraction)
{
	struct short_text out = { "from 0" };

	if (!isnan(fraction))
		snprintf(out.text, sizeof(out.text), fabs(fraction) < 100 ? "%+.1f%%" : "%+.2g%%",
			 100 * fraction);
	return out;
}

struct cells
cells_of_event(const char *name, const json_t *event)
{
	struct short_text (*units)(double) = strcmp(name, TIME_METRIC) == 0 || is_percentile(name) ?
						     units_time :
					     get_flag(event, "share") ? units_share :
									units_count;
	double low = doc_number(event, "low"), high = doc_number(event, "high");
	struct cells cells = {
		.label = cli_format("%s%s%s", name, is_percentile(name) ? " of a call" : "",
				    doc_flag(event, "estimate") ? " (estimate)" : ""),
		.baseline = units(doc_number(doc_at(event, "baseline"), "per_item")),
		.candidate = units(doc_number(doc_at(event, "candidate"), "per_item")),
		.change = percent(doc_number(event, "change")),
		.range = "-",
		.verdict = doc_text(event, "verdict"),
	};

	if (isnan(high) && !isnan(low))
		snprintf(cells.range, sizeof(cells.range), "unknown");
	else if (low < high)
		snprintf(cells.range, sizeof(cells.range), "%s to %s", percent(low).text,
			 percent(high).text);
	return cells;
}

struct cells
cells_of_metric(const char *name, const json_t *metric)
{
	struct short_text (*units)(double) = doc_flag(metric, "share") ? units_share : units_count;
	double before = doc_number(metric, "baseline"), after = doc_number(metric, "candidate");
	struct cells cells = {
		.label =
			cli_format("%s%s", doc_text(metric, "parent")[0] != '\0' ? "- " : "", name),
		.baseline = units(before),
		.candidate = units(after),
		.change = percent(after == before ? 0 :
				  before == 0	  ? NAN :
						    after / before - 1),
		.range = "-",
		.verdict = "",
	};

	if (doc_flag(metric, "share"))
		snprintf(cells.change.text, sizeof(cells.change.text), "%+.1f pt",
			 100 * (after - before));
	return cells;
}

struct cells
cells_of_part(const json_t *part)
{
	const char *region = get_text(part, "region");
	double change = doc_number(part, "change_ns");
	struct cells cells = {
		.label = cli_format("%s%s%s", region, region[0] != '\0' ? ": " : "",
				    doc_text(part, "name")),
		.baseline = units_time(doc_number(part, "baseline_ns")),
		.candidate = units_time(doc_number(part, "candidate_ns")),
		.verdict = "",
	};

	snprintf(cells.change.text, sizeof(cells.change.text), "%c%.32s", change < 0 ? '-' : '+',
		 units_time(fabs(change)).text);
	return cells;
}

char *
words_of_region(const json_t *region)
{
	const char *device = doc_text(region, "device");

	return cli_format("%s%s%s", doc_text(region, "name"), device[0] != '\0' ? " on " : "",
			  device);
}

char *
words_of_side(const json_t *result, const char *side)
{
	const json_t *path;
	char *paths = NULL;
	size_t i;

	json_array_foreach(json_object_get(result, side), i, path)
		cli_extend(&paths, "%s%s", i > 0 ? ", " : "", json_string_value(path));
	return paths;
}

char *
words_of_verdict(const json_t *result, const char *shown)
{
	const char *verdict = doc_text(result, "verdict"), *metric = doc_text(result, "metric");
	const char *of = is_percentile(metric) ? "of a call" : "per packet";
	const char *not_gate = doc_flag(result, "gate") ?
				       "" :
				       " Without --fail-above, the exit status is 0 all the same.";
	double limit = 100 * doc_number(result, "limit");

	if (strcmp(verdict, "pass") == 0)
		return cli_format("%s %s rose by no more than %g%%, or by next to nothing, in each "
				  "region.",
				  shown, of, limit);
	if (strcmp(verdict, "regression") == 0)
		return cli_format("%s %s rose by more than %g%%.%s", shown, of, limit, not_gate);
	return cli_format(
		"these runs cannot tell whether %s %s rose by more than %g%%. Give more "
		"runs a side%s.%s",
		shown, of, limit,
		strcmp(metric, TIME_METRIC) == 0 ? ", or on a shared machine use --metric p50" : "",
		not_gate);
}
