/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* A view of totals in Prometheus's text format. All the series of a name must stand together. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "text.h"
#include "top/top.h"

/* The same on every machine, whatever its clock, so that a fleet's histograms can be added. */
static const double bounds[] = { 1e-7, 2e-7, 5e-7, 1e-6, 2e-6, 5e-6, 1e-5, 2e-5,
				 5e-5, 1e-4, 2e-4, 5e-4, 1e-3, 1e-2, 0.1,  1 };

struct family {
	const char *name, *type, *list;
	void (*put)(const struct family *family, const json_t *entry);
	const char *key;
	const char *help;
};

static const json_t *processes;

/* The format has no escape for most control characters, so they are spelt out as on a terminal. */
static void
put_label(const char *name, const char *value)
{
	char *visible = cli_need(text_visible(value));

	printf("%s=\"", name);
	for (const char *c = visible; *c != '\0'; c++)
		printf("%s%c", *c == '\\' || *c == '"' ? "\\" : "", *c);
	putchar('"');
	free(visible);
}

/* A figure that is not known has no series. label may be NULL. */
static void
put_series(const struct family *family, const char *suffix, const json_t *entry, const char *label,
	   const char *text, double value)
{
	static const char *const numbers[] = { "pid", "lcore", "port" };
	const json_t *process = NULL;
	size_t i;

	if (!isfinite(value))
		return;
	printf("dpdk_pmu_%s%s{", family->name, suffix);
	json_array_foreach(processes, i, process)
		if (i + 1 == json_array_size(processes) ||
		    doc_number(process, "pid") == doc_number(entry, "pid"))
			break;
	put_label("app", doc_text(process, "program"));
	for (i = 0; i < RTE_DIM(numbers); i++)
		if (!isnan(doc_number(entry, numbers[i])))
			printf(",%s=\"%.0f\"", numbers[i], doc_number(entry, numbers[i]));
	if (strcmp(family->list, "regions") == 0)
		put_label(",region", doc_text(entry, "name"));
	if (label != NULL) {
		putchar(',');
		put_label(label, text);
	}
	printf(value == floor(value) ? "} %.0f\n" : "} %.15g\n", value);
}

static void
put_count(const struct family *family, const json_t *entry)
{
	put_series(family, "", entry, NULL, NULL, doc_number(entry, family->key));
}

static void
put_seconds(const struct family *family, const json_t *entry)
{
	put_series(family, "", entry, NULL, NULL, doc_number(entry, family->key) / 1e9);
}

static void
put_running(const struct family *family, const json_t *process)
{
	put_series(family, "", process, NULL, NULL,
		   strcmp(doc_text(process, "state"), RUNNING) == 0);
}

/* To the millisecond: a count that rounding set back would be taken for one that started again. */
static void
put_busy(const struct family *family, const json_t *lcore)
{
	double ns = doc_number(lcore, "busy_share") * doc_number(lcore, "elapsed_ns");

	put_series(family, "", lcore, NULL, NULL, round(ns / 1e6) / 1e3);
}

static void
put_some_events(const struct family *family, const json_t *region, bool estimates)
{
	const char *name;
	json_t *figure;

	json_object_foreach(doc_at(region, "events"), name, figure)
		if (strcmp(name, "tsc") != 0 && doc_flag(figure, "estimate") == estimates)
			put_series(family, "", region, "event", name,
				   doc_number(figure, "total") * doc_number(figure, "scale"));
}

static void
put_events(const struct family *family, const json_t *region)
{
	put_some_events(family, region, false);
}

/* An estimate can fall, and rate() would take a counter that fell for one that started again. */
static void
put_estimates(const struct family *family, const json_t *region)
{
	put_some_events(family, region, true);
}

/* A bin that lies across a bound counts as above it, so a quantile is never too good. */
static void
put_histogram(const struct family *family, const json_t *region)
{
	const json_t *time = json_object_get(doc_at(region, "events"), "tsc");
	const json_t *bins = doc_at(time, "histogram"), *bin;
	double hz = doc_number(region, "tsc_hz"), count = 0;
	size_t at = 0;

	for (size_t i = 0; i <= RTE_DIM(bounds); i++) {
		double bound = i < RTE_DIM(bounds) ? bounds[i] : INFINITY;
		char text[24] = "+Inf";

		for (; (bin = json_array_get(bins, at)) != NULL &&
		       json_number_value(json_array_get(bin, 1)) / hz <= bound;
		     at++)
			count += json_number_value(json_array_get(bin, 2));
		if (isfinite(bound))
			snprintf(text, sizeof(text), "%g", bound);
		put_series(family, "_bucket", region, "le", text, count);
	}
	put_series(family, "_sum", region, NULL, NULL, doc_number(time, "total") / hz);
	put_series(family, "_count", region, NULL, NULL, count);
}

static void
put_drops(const struct family *family, const json_t *port)
{
	for (unsigned int kind = 0; kind < DROP_KINDS; kind++)
		put_series(family, "", port, "kind", drop_kinds[kind],
			   doc_number(port, drop_kinds[kind]));
}

static const struct family families[] = {
	{ "running", "gauge", "processes", put_running, NULL, "Whether the process is running." },
	{ "figures_timestamp_seconds", "gauge", "processes", put_seconds, "end_ns",
	  "When the figures were taken." },
	{ "lcore_measured_seconds_total", "counter", "lcores", put_seconds, "elapsed_ns",
	  "Time for which the lcore has been measured." },
	{ "lcore_busy_seconds_total", "counter", "lcores", put_busy, NULL,
	  "Time in calls that had packets, with nested regions counted once." },
	{ "region_packets_total", "counter", "regions", put_count, "items", "Packets handled." },
	{ "region_idle_calls_total", "counter", "regions", put_count, "idle_calls",
	  "Calls that had no packets." },
	{ "region_preempted_calls_total", "counter", "regions", put_count, "preempted_calls",
	  "Calls in which the lcore lost its CPU." },
	{ "region_events_total", "counter", "regions", put_events, NULL,
	  "Each event's count in calls that had packets." },
	{ "region_events_estimate", "gauge", "regions", put_estimates, NULL,
	  "The count, scaled up, of each event that is read in only some calls." },
	{ "region_call_seconds", "histogram", "regions", put_histogram, NULL,
	  "Length of the calls that had packets." },
	{ "port_drops_total", "counter", "ports", put_drops, NULL,
	  "Packets that the port dropped." },
};

void
top_prometheus(const json_t *view)
{
	const json_t *entry;
	size_t i;

	processes = doc_at(view, "processes");
	for (const struct family *family = families; family < families + RTE_DIM(families);
	     family++) {
		printf("# HELP dpdk_pmu_%s %s\n# TYPE dpdk_pmu_%s %s\n", family->name, family->help,
		       family->name, family->type);
		json_array_foreach(doc_at(view, family->list), i, entry)
			family->put(family, entry);
	}
	cli_note_warnings(view);
}
