/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* One table: a row for each event of each region, for each counter, and for each value of a source.
 */

#include <stdlib.h>
#include <string.h>

#include "report/formats.h"
#include "text.h"

void
csv_text(const char *text)
{
	/* Control characters become escapes, so that a row is one line, and safe on a terminal. */
	char *visible = cli_need(text_visible(text)), first = text[strspn(text, " ")];
	bool quoted = strpbrk(text, ",\"; \\") != NULL;

	if (quoted)
		putchar('"');
	if (first != '\0' && strchr("=+-@", first) != NULL)
		putchar('\'');
	for (const char *c = visible; *c != '\0'; c++) {
		if (*c == '"')
			putchar('"');
		putchar(*c);
	}
	if (quoted)
		putchar('"');
	free(visible);
}

void
csv_value(const json_t *value)
{
	if (json_is_string(value))
		csv_text(json_string_value(value));
	else if (json_is_integer(value))
		printf("%lld", json_integer_value(value));
	else if (json_is_real(value))
		printf("%.12g", json_real_value(value));
	else if (json_is_boolean(value))
		fputs(json_is_true(value) ? "true" : "false", stdout);
}

static const char *const columns[] = {
	"kind",	      "pid",	       "lcore",	  "name",	"event",       "unit",
	"calls",      "idle_calls",    "items",	  "busy_share", "ns_per_item", "total",
	"per_item",   "self_per_item", "p50",	  "p99",	"p999",	       "max",
	"scale",      "estimate",      "samples", "first",	"last",	       "delta",
	"per_second", "value",	       "min",	  "mean",	"intervals",
};

/* Takes the row's own cells over. The rest come from the entries, the first that has each. */
static void
put_row(json_t *own, const json_t *entry, const json_t *figure)
{
	for (size_t i = 0; i < RTE_DIM(columns); i++) {
		const json_t *value = json_object_get(own, columns[i]);

		value = value != NULL ? value : json_object_get(entry, columns[i]);
		value = value != NULL ? value : json_object_get(figure, columns[i]);
		if (value == NULL && strcmp(columns[i], "lcore") == 0)
			fputs("all", stdout);
		csv_value(value);
		putchar(i + 1 < RTE_DIM(columns) ? ',' : '\n');
	}
	json_decref(own);
}

static void
put_regions(const json_t *regions)
{
	json_t *region, *value;
	const char *name;
	size_t i;

	json_array_foreach(regions, i, region) {
		json_object_foreach(doc_at(region, "events"), name, value)
			put_row(json_pack("{ss ss}", "kind", "region", "event", name), region,
				value);
		json_object_foreach(doc_at(region, "metrics"), name, value)
			put_row(json_pack("{ss ss sO}", "kind", "metric", "event", name, "value",
					  value),
				region, NULL);
	}
}

static void
put_counters(const json_t *counters)
{
	const json_t *counter;
	size_t i;

	json_array_foreach(counters, i, counter)
		put_row(json_pack("{ss}", "kind", "counter"), counter, NULL);
}

static void
put_sources(const json_t *values)
{
	const json_t *value;
	size_t i;

	json_array_foreach(values, i, value)
		put_row(json_pack("{ss sO sO sO sO}", "kind", "source", "name",
				  doc_at(value, "source"), "event", doc_at(value, "key"), "total",
				  doc_at(value, "sum"), "value", doc_at(value, "last")),
			value, NULL);
}

void
report_csv(const json_t *summary)
{
	for (size_t i = 0; i < RTE_DIM(columns); i++)
		printf("%s%c", columns[i], i + 1 < RTE_DIM(columns) ? ',' : '\n');
	put_regions(doc_at(summary, "regions"));
	put_regions(doc_at(summary, "region_totals"));
	put_counters(doc_at(summary, "counters"));
	put_counters(doc_at(summary, "counter_totals"));
	put_sources(doc_at(summary, "sources"));
	cli_note_warnings(summary);
}
