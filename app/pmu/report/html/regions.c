/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Regions: one table of them all, and then each in full. */

#include <math.h>
#include <string.h>

#include "report/html/html.h"

#define OVERVIEW_EVENTS 3 /* Time is the first. */

/* A region over all lcores, and then on each. Either part may be left out. */
struct rows {
	json_t *total;
	const json_t *regions;
	size_t first;
	size_t count;
	bool with_total;
};

static json_t *
row_at(const struct rows *rows, size_t i)
{
	if (rows->with_total && i == 0)
		return rows->total;
	i -= rows->with_total;
	return i < rows->count ? json_array_get(rows->regions, rows->first + i) : NULL;
}

static const json_t *
figure_of(const json_t *region, const char *event)
{
	return json_object_get(doc_at(region, "events"), event);
}

/* For the first few events that any region has. Gives their names, and returns how many. */
static size_t
put_event_headings(const json_t *regions, const char **names)
{
	size_t count = 0, i;
	json_t *region, *figure;
	const char *name;

	json_array_foreach(regions, i, region) {
		json_object_foreach(doc_at(region, "events"), name, figure) {
			size_t at = 0;

			while (at < count && strcmp(names[at], name) != 0)
				at++;
			if (at < count || count == OVERVIEW_EVENTS)
				continue;
			names[count++] = name;
			fputs("<th>", stdout);
			html_event_name(name, figure);
			fputs("<br>per packet", stdout);
		}
	}
	return count;
}

static void
put_device(const json_t *region)
{
	if (doc_text(region, "device")[0] == '\0')
		return;
	fputs(" <small>", stdout);
	html_name(doc_text(region, "device"));
	fputs("</small>", stdout);
}

void
html_overview(const json_t *summary)
{
	const json_t *regions = doc_at(summary, "region_totals"), *region;
	const char *events[OVERVIEW_EVENTS];
	bool *chosen = choose_regions(summary);
	size_t nb_events, left_out = 0, i;

	html_table("<Region|Lcores|Packets|Packets/s|Busy|Burst");
	nb_events = put_event_headings(regions, events);
	html_headings("Call p99|Call max");
	fputs("<tbody>", stdout);
	json_array_foreach(regions, i, region) {
		if (!chosen[i]) {
			left_out++;
			continue;
		}
		printf("\n<tr><th><a href=#region%zu>", i);
		html_name(doc_text(region, "name"));
		fputs("</a>", stdout);
		put_device(region);
		html_count(region, "lcores");
		html_exact(region, "items");
		html_count(region, "items_per_second");
		html_share(region, "busy_share");
		html_count(region, "mean_burst");
		for (size_t e = 0; e < nb_events; e++) {
			const json_t *figure = figure_of(region, events[e]);

			html_amount(figure, "per_item", units_of_event(region, events[e]));
			html_estimate(doc_flag(figure, "estimate"));
		}
		html_amount(figure_of(region, "tsc"), "p99", units_of_event(region, "tsc"));
		html_amount(figure_of(region, "tsc"), "max", units_of_event(region, "tsc"));
	}
	html_table_end();
	if (left_out > 0)
		printf("<p class=note>Less busy queues are left out: %zu. --region shows any of "
		       "them.</p>",
		       left_out);
	free(chosen);
}

static void
put_traffic(const struct rows *rows)
{
	const json_t *row;

	html_table("<Lcore|Packets|Packets/s|Busy|Burst|Busy calls|Idle calls|Preempted");
	fputs("<tbody>", stdout);
	for (size_t i = 0; (row = row_at(rows, i)) != NULL; i++) {
		html_place_row(row);
		html_exact(row, "items");
		html_count(row, "items_per_second");
		html_share(row, "busy_share");
		html_count(row, "mean_burst");
		html_count(row, "calls");
		html_count(row, "idle_calls");
		html_count(row, "preempted_calls");
	}
	html_table_end();
}

static void
put_figure(const json_t *row, const char *event)
{
	static const char *const keys[] = { "per_item", "self_per_item", "p50",	    "p99",
					    "p999",	"max",		 "overhead" };
	const json_t *figure = figure_of(row, event);

	for (size_t i = 0; i < RTE_DIM(keys); i++)
		html_amount(figure, keys[i], units_of_event(row, event));
}

/* Grouped by event, so that an lcore that is out of line stands out. */
static void
put_events(const struct rows *rows)
{
	const json_t *row;
	const char *name;
	json_t *figure;

	html_table(rows->with_total ? "<Event" : "<Event and lcore");
	html_headings("Per packet|Self|Call p50|Call p99|Call p99.9|Call max|Overhead");
	fputs("<tbody>", stdout);
	json_object_foreach(doc_at(rows->total, "events"), name, figure) {
		fputs(rows->with_total ? "\n<tr><th>" : "\n<tr class=group><th colspan=8>", stdout);
		html_event(name, figure);
		for (size_t i = 0; (row = row_at(rows, i)) != NULL; i++) {
			if (!rows->with_total)
				html_place_row(row);
			put_figure(row, name);
		}
	}
	html_table_end();
}

static void
put_metrics(const struct rows *rows)
{
	json_t *metrics = doc_at(rows->total, "metrics"), *value;
	bool topdown = html_has_topdown(rows->total);
	const json_t *row;
	const char *name;

	if (json_object_size(metrics) == 0)
		return;
	fputs("<div class=metrics>", stdout);
	html_table(topdown ? "<Lcore|<Top-down" : "<Lcore");
	json_object_foreach(metrics, name, value) {
		fputs("<th>", stdout);
		html_topdown_key(name);
		html_text(name);
	}
	fputs("<tbody>", stdout);
	for (size_t i = 0; (row = row_at(rows, i)) != NULL; i++) {
		html_place_row(row);
		html_estimate(units_has_estimate(row));
		if (topdown)
			html_topdown_bar(row);
		json_object_foreach(metrics, name, value)
			printf("<td>%s", units_metric(row, name).text);
	}
	html_table_end();
	puts("</div>");
}

static void
put_spans(const struct rows *rows)
{
	json_t *events = doc_at(rows->total, "events"), *figure;
	const json_t *row, *span;
	const char *name;
	size_t at;

	if (json_array_size(doc_at(rows->total, "spans")) == 0)
		return;
	html_table("<Lcore|<Span, per packet");
	json_object_foreach(events, name, figure) {
		fputs("<th>", stdout);
		html_event(name, figure);
	}
	fputs("<tbody>", stdout);
	for (size_t i = 0; (row = row_at(rows, i)) != NULL; i++) {
		json_array_foreach(doc_at(row, "spans"), at, span) {
			html_place_row(row);
			fputs("<td class=text>", stdout);
			html_name(doc_text(span, "name"));
			json_object_foreach(events, name, figure)
				printf("<td>%s", units_of_span(row, span, name).text);
		}
	}
	html_table_end();
}

static void
put_tables(const struct rows *rows)
{
	put_traffic(rows);
	if (doc_number(rows->total, "calls") == 0)
		return;
	put_events(rows);
	put_metrics(rows);
	put_spans(rows);
}

static void
put_histograms(const json_t *region)
{
	const char *name;
	json_t *figure;

	fputs("<div class=charts>", stdout);
	json_object_foreach(doc_at(region, "events"), name, figure)
		html_histogram(name, figure, units_of_event(region, name), "per call", "calls");
	html_bursts(region);
	puts("</div>");
}

void
html_regions(const json_t *summary)
{
	const json_t *totals = doc_at(summary, "region_totals");
	const json_t *regions = doc_at(summary, "regions");
	bool *chosen = choose_regions(summary);
	size_t first = 0, i;
	json_t *total;

	puts("<p class=note>Figures cover busy calls. Self is per packet, less the regions inside. "
	     "Overhead is what measuring adds to a call.</p>");
	json_array_foreach(totals, i, total) {
		size_t count = (size_t)doc_number(total, "lcores");
		struct rows all = { .total = count > 1 ? total : json_array_get(regions, first),
				    .with_total = true };

		if (!chosen[i]) {
			first += count;
			continue;
		}
		printf("<details class=card%s><summary><h3>",
		       json_array_size(totals) <= HTML_FEW ? " open" : "");
		html_name(doc_text(total, "name"));
		put_device(total);
		/* A link to what is inside a closed <details> opens it. */
		printf("</h3></summary><div id=region%zu>", i);
		put_tables(&all);
		put_histograms(total);
		if (count > 1) {
			html_fold(false, "Each of the %zu lcores", count);
			put_tables(&(struct rows){ total, regions, first, count, false });
			fputs("</details>", stdout);
		}
		puts("</div></details>");
		first += count;
	}
	free(chosen);
}
