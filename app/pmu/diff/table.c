/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* A comparison as text, within 100 columns. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "diff/diff.h"
#include "report/units.h"
#include "text.h"

#define NAME_COLUMNS 28

static void
put_side(const json_t *result, const char *side)
{
	const json_t *path;
	char *paths = NULL;
	size_t i;

	json_array_foreach(json_object_get(result, side), i, path)
		cli_extend(&paths, "%s%s", i > 0 ? ", " : "", json_string_value(path));
	text_put_wrapped(stdout, paths, printf("%-11s", side));
	free(paths);
}

static struct short_text
percent(double fraction)
{
	struct short_text out = { "from 0" };

	if (!isnan(fraction))
		snprintf(out.text, sizeof(out.text), fabs(fraction) < 100 ? "%+.1f%%" : "%+.2g%%",
			 100 * fraction);
	return out;
}

static void
put_event(const char *name, const json_t *event)
{
	struct short_text (*units)(double) =
		strcmp(name, TIME_METRIC) == 0 ? units_time : units_count;
	double low = doc_number(event, "low"), high = doc_number(event, "high");
	const char *verdict = doc_text(event, "verdict");
	char *label = cli_format("%s%s", name, doc_flag(event, "estimate") ? " (estimate)" : "");
	char range[96] = "-";

	text_put_name(stdout, label, 2, NAME_COLUMNS);
	free(label);
	if (isnan(high) && !isnan(low))
		snprintf(range, sizeof(range), "unknown");
	else if (low < high)
		snprintf(range, sizeof(range), "%s to %s", percent(low).text, percent(high).text);
	printf(" %10s %10s %10s %22s%s%s\n",
	       units(doc_number(doc_at(event, "baseline"), "per_item")).text,
	       units(doc_number(doc_at(event, "candidate"), "per_item")).text,
	       percent(doc_number(event, "change")).text, range, verdict[0] != '\0' ? "  " : "",
	       verdict);
}

static void
put_verdict(const json_t *result)
{
	const char *verdict = doc_text(result, "verdict"), *metric = doc_text(result, "metric");
	const char *not_gate = doc_flag(result, "gate") ?
				       "" :
				       " Without --fail-above, the exit status is 0 all the same.";
	double limit = 100 * doc_number(result, "limit");
	char *words;

	if (strcmp(verdict, "pass") == 0)
		words = cli_format("%s per packet rose by no more than %g%%, "
				   "or by next to nothing, in each region.",
				   metric, limit);
	else if (strcmp(verdict, "regression") == 0)
		words = cli_format("%s per packet rose by more than %g%%.%s", metric, limit,
				   not_gate);
	else
		words = cli_format("these runs cannot tell whether %s per packet rose by more than "
				   "%g%%. Give more runs a side.%s",
				   metric, limit, not_gate);
	putchar('\n');
	text_put_wrapped(stdout, words, printf("%s: ", verdict));
	free(words);
}

void
diff_text(const json_t *result)
{
	json_t *region, *event;
	const char *name;
	size_t i;

	put_side(result, "baseline");
	put_side(result, "candidate");
	printf("\n%-*s %10s %10s %10s %22s\n", NAME_COLUMNS, "PER PACKET", "baseline", "candidate",
	       "change", "range");
	json_array_foreach(doc_at(result, "regions"), i, region) {
		const char *device = doc_text(region, "device");
		char *heading = cli_format("%s%s%s", doc_text(region, "name"),
					   device[0] != '\0' ? " on " : "", device);

		text_put_wrapped(stdout, heading, 0);
		free(heading);
		json_object_foreach(doc_at(region, "events"), name, event)
			put_event(name, event);
	}
	putchar('\n');
	text_put_wrapped(stdout, doc_text(result, "basis"), 0);
	cli_print_warnings(result);
	put_verdict(result);
}
