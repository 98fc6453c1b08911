/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* One table for all the summary's figures. doc/report.md says what each kind of row holds. */

#include <stdlib.h>
#include <string.h>

#include "model/lcores.h"
#include "report/formats.h"
#include "report/words.h"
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
	"kind",	      "pid",	       "lcore",	   "name",	 "event",	"unit",
	"calls",      "idle_calls",    "items",	   "busy_share", "ns_per_item", "total",
	"per_item",   "self_per_item", "p50",	   "p99",	 "p999",	"max",
	"scale",      "estimate",      "samples",  "first",	 "last",	"delta",
	"per_second", "value",	       "min",	   "mean",	 "intervals",	"sampling_error",
	"device",     "cpu",	       "thread",   "state",	 "off_cpu_ns",	"overhead_share",
	"port",	      "generation",    "queue",	   "refused",	 "depth",	"size",
	"in_flight",  "cause",	       "culprit",  "count",	 "total_ns",	"longest_ns",
	"text",	      "socket",	       "coverage",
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
			put_row(json_pack("{ss ss sO sO*}", "kind", "metric", "event", name,
					  "value", value, "coverage",
					  json_object_get(doc_at(region, "metric_coverage"), name)),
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

static void
put_lcores(const json_t *lcores)
{
	json_t *lcore, *share;
	const char *part;
	size_t i;

	json_array_foreach(lcores, i, lcore) {
		if (isnan(doc_number(lcore, "cpu")) && doc_text(lcore, "state")[0] == '\0')
			continue;
		put_row(json_pack("{ss}", "kind", "lcore"), lcore, NULL);
		json_object_foreach(doc_at(lcore, "time_shares"), part, share)
			put_row(json_pack("{ss ss sO sO sO?}", "kind", "time_share", "event", part,
					  "value", share, "lcore", doc_at(lcore, "lcore"), "pid",
					  doc_at(lcore, "pid")),
				NULL, NULL);
	}
}

/* Not for version 1.0.0's recordings, whose Tx counts mean something else. */
static void
put_ports(const json_t *summary)
{
	const json_t *entry;
	size_t i;

	if (words_queues_are_old(summary))
		return;
	json_array_foreach(doc_at(summary, "queues"), i, entry)
		put_row(json_pack("{ss sO sO sO}", "kind", "queue", "name", doc_at(entry, "region"),
				  "event", doc_at(entry, "direction"), "items",
				  doc_at(entry, "packets")),
			entry, NULL);
	json_array_foreach(doc_at(summary, "ports"), i, entry)
		for (unsigned int kind = 0; kind < DROP_KINDS; kind++)
			put_row(json_pack("{ss sO ss sO sn}", "kind", "drops", "device",
					  doc_at(entry, "name"), "event", drop_kinds[kind], "total",
					  doc_at(entry, drop_kinds[kind]), "refused"),
				entry, NULL);
	json_array_foreach(doc_at(summary, "mempools"), i, entry)
		put_row(json_pack("{ss sO}", "kind", "mempool", "min", doc_at(entry, "least_free")),
			entry, NULL);
}

static void
put_causes(const json_t *summary)
{
	json_t *entry, *ns;
	const char *cause;
	size_t i;

	json_array_foreach(doc_at(summary, "lcores"), i, entry)
		json_object_foreach(doc_at(entry, "stall_ns"), cause, ns)
			if (json_number_value(ns) > 0)
				put_row(json_pack("{ss ss sO sO sO?}", "kind", "stall_time",
						  "cause", cause, "total_ns", ns, "lcore",
						  doc_at(entry, "lcore"), "pid",
						  doc_at(entry, "pid")),
					NULL, NULL);
	json_array_foreach(doc_at(summary, "stall_groups"), i, entry)
		put_row(json_pack("{ss}", "kind", "stalls"), entry, NULL);
	json_array_foreach(doc_at(summary, "noise"), i, entry)
		put_row(json_pack("{ss}", "kind", "noise"), entry, NULL);
}

static void
put_seen(const json_t *place, const json_t *figures, const json_t *items)
{
	const char *name;
	json_t *value;

	put_row(json_pack("{ss sO? sO}", "kind", "outside", "items", items, "ns_per_item",
			  doc_at(figures, "ns_per_item")),
		place, NULL);
	json_object_foreach(doc_at(figures, "events"), name, value)
		put_row(json_pack("{ss ss sO? sO*}", "kind", "outside", "event", name, "pid",
				  doc_at(place, "pid"), "lcore", doc_at(place, "lcore")),
			value, NULL);
	json_object_foreach(doc_at(figures, "metrics"), name, value)
		put_row(json_pack("{ss ss sO sO? sO*}", "kind", "metric", "event", name, "value",
				  value, "pid", doc_at(place, "pid"), "lcore",
				  doc_at(place, "lcore")),
			NULL, NULL);
}

static void
put_outside(const json_t *summary)
{
	const json_t *entry;
	size_t i;

	json_array_foreach(doc_at(summary, "outside"), i, entry)
		put_seen(entry, entry, json_object_get(entry, doc_text(entry, "items_are")));
	json_array_foreach(doc_at(summary, "lcores"), i, entry)
		if (doc_at(entry, "outside") != NULL)
			put_seen(entry, doc_at(entry, "outside"), NULL);
}

static void
put_sockets(const json_t *entries)
{
	const json_t *entry;
	size_t i;

	json_array_foreach(entries, i, entry)
		put_row(json_pack("{ss sO sO sO sO}", "kind", "socket", "name",
				  doc_at(entry, "set"), "event", doc_at(entry, "name"), "value",
				  doc_at(entry, "share"), "device", doc_at(entry, "host")),
			entry, NULL);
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
	put_lcores(doc_at(summary, "lcores"));
	put_outside(summary);
	put_ports(summary);
	put_causes(summary);
	put_sockets(doc_at(summary, "sockets"));
	cli_note_warnings(summary);
}
