/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Tables with a track of time in each row. A track is stretched to fit its cell: its x is in the
 * summary's windows, and its y goes from 0 at the top to 100.
 */

#include <math.h>

#include "report/html/html.h"

/* The style has a colour for each, by its place here. */
static const double stall_ns[] = { 1e5, 1e6, 1e7 };

struct span {
	json_int_t start;
	double ns;
	double window_ns;
};

static struct span
span_of(const json_t *summary)
{
	const json_t *timeline = doc_at(summary, "timeline");
	json_int_t start = doc_integer(timeline, "start_ns");
	json_int_t end = doc_integer(summary, "end_ns");

	return (struct span){ start, fmax(1, (double)(end - start)),
			      doc_number(timeline, "window_ns") };
}

static double
tick_step(const struct span *span)
{
	return html_round_up(span->ns / 8);
}

/* The table's start, as far as the axis. The grid is a background, which each track inherits. */
static void
put_head(const struct span *span, size_t rows)
{
	double step = tick_step(span);

	printf("<div class=scroll><table class=\"timeline%s\" style=\"--grid:%.3f%%\"><thead><tr>"
	       "<th class=text>Lcore<th><th class=wide><svg class=ticks>",
	       rows > HTML_FEW ? " dense" : "", 100 * step / span->ns);
	for (int i = 0; i * step <= span->ns; i++)
		printf("<text x=%.2f%% y=12>%s</text>", 100 * i * step / span->ns,
		       i == 0 ? "0" : html_tick(units_time(i * step)).text);
	fputs("</svg>", stdout);
}

static void
put_scale(const char *top)
{
	printf("<td class=scale><div><span>%s</span><span>0</span></div>", top);
}

static void
open_track(const struct span *span, const char *class)
{
	printf("<svg class=%s viewBox=\"0 0 %.6g 100\" preserveAspectRatio=none>", class,
	       span->ns / span->window_ns);
}

/* Anything above 0 is tall enough to be seen. */
static int
y_of(double value, double top)
{
	return value > 0 ? 100 - (int)fmax(2, round(100 * fmin(1, value / top))) : 100;
}

static void
put_steps(const json_t *values, double top)
{
	int previous = 100;

	fputs("<path class=area d=\"", stdout);
	for (size_t i = 0; i <= json_array_size(values); i++) {
		int y = y_of(json_number_value(json_array_get(values, i)), top);

		if (y != previous)
			printf(previous == 100 ? "M%zu 100V%d" : "H%zuV%d", i, y);
		previous = y;
	}
	fputs("\"/>", stdout);
}

/* Fill the windows whose value is in a range, or is null if the range is NaN. */
static void
put_blocks(const json_t *values, const char *class, double least, double limit)
{
	size_t run = 0, blocks = 0;

	for (size_t i = 0; i <= json_array_size(values); i++) {
		const json_t *value = json_array_get(values, i);

		if (isnan(least) ?
			    json_is_null(value) :
			    json_number_value(value) >= least && json_number_value(value) < limit) {
			run++;
			continue;
		}
		if (run > 0 && blocks++ == 0)
			printf("<path class=%s d=\"", class);
		if (run > 0)
			printf("M%zu 0H%zuV100H%zu", i - run, i, i - run);
		run = 0;
	}
	if (blocks > 0)
		fputs("\"/>", stdout);
}

static void
put_lcore(const struct span *span, const json_t *lcore)
{
	const json_t *timeline = doc_at(lcore, "timeline");
	const json_t *busy = doc_at(timeline, "busy_share");

	html_place_row(lcore);
	if (!doc_flag(lcore, "measured")) {
		fputs("<td><td class=\"text quiet\" colspan=4>not measured (no region)", stdout);
		return;
	}
	put_scale("100%");
	fputs("<td class=wide>", stdout);
	open_track(span, "track");
	put_blocks(busy, "unknown", NAN, NAN);
	put_steps(busy, 1);
	fputs("</svg>", stdout);
	open_track(span, "strip");
	for (size_t i = 0; i < RTE_DIM(stall_ns); i++) {
		char class[16];

		snprintf(class, sizeof(class), "stall%zu", i);
		put_blocks(doc_at(timeline, "longest_ns"), class, stall_ns[i],
			   i + 1 < RTE_DIM(stall_ns) ? stall_ns[i + 1] : INFINITY);
	}
	fputs("</svg>", stdout);
	printf("<td>%s", units_share(doc_number(lcore, "busy_share")).text);
	html_time(lcore, "elapsed_ns");
	html_time(lcore, "measuring_cost_ns");
}

static double
dropped(const json_t *interval)
{
	double sum = 0;

	for (unsigned int kind = 0; kind < DROP_KINDS; kind++)
		sum += fmax(doc_number(interval, drop_kinds[kind]), 0);
	return sum;
}

static double
window_of(const struct span *span, const json_t *interval, const char *key)
{
	return (double)(doc_integer(interval, key) - span->start) / span->window_ns;
}

static void
put_port(const struct span *span, const json_t *drops, double port)
{
	/* The worst is first. */
	double top = html_round_up(dropped(json_array_get(drops, 0)));
	const json_t *interval;
	size_t i;

	printf("\n<tr class=port><th>port %.0f drops", port);
	put_scale(html_tick(units_count(top)).text);
	fputs("<td class=wide>", stdout);
	open_track(span, "track");
	json_array_foreach(drops, i, interval) {
		double x = window_of(span, interval, "start_ns");

		if (doc_number(interval, "port") == port)
			printf("<path class=drop d=\"M%.3f 100V%dH%.3fV100\">"
			       "<title>%s packets dropped</title></path>",
			       x, y_of(dropped(interval), top), window_of(span, interval, "end_ns"),
			       units_count(dropped(interval)).text);
	}
	fputs("</svg><td colspan=3>", stdout);
}

/* Each port that has drops, in order. */
static void
put_ports(const struct span *span, const json_t *drops)
{
	for (double previous = -1;;) {
		double next = INFINITY;
		const json_t *interval;
		size_t i;

		json_array_foreach(drops, i, interval)
			if (doc_number(interval, "port") > previous)
				next = fmin(next, doc_number(interval, "port"));
		if (isinf(next))
			return;
		put_port(span, drops, next);
		previous = next;
	}
}

static void
put_caption(const struct span *span)
{
	printf("Time runs from %s, in steps of %s.</p>\n", units_time_of_day(span->start).text,
	       units_time(span->window_ns).text);
}

static void
put_legend(const json_t *summary, const struct span *span)
{
	size_t drops = json_array_size(doc_at(summary, "drops"));

	fputs("<p class=legend><span><i class=area></i>busy share, 0 to 100%</span>"
	      "<span><i class=unknown></i>no figures</span>"
	      "<span>a step's longest call or gap, from",
	      stdout);
	for (size_t i = 0; i < RTE_DIM(stall_ns); i++)
		printf(" <i class=stall%zu></i>%s", i, html_tick(units_time(stall_ns[i])).text);
	fputs("</span>", stdout);
	if (drops > 0)
		fputs("<span><i class=drop></i>packets dropped in an interval", stdout);
	if (doc_number(summary, "drop_intervals") > (double)drops)
		printf(" (only the worst %zu)", drops);
	printf("%s</p><p class=note>", drops > 0 ? "</span>" : "");
	put_caption(span);
}

void
html_lcores(const json_t *summary)
{
	const json_t *lcores = doc_at(summary, "lcores"), *lcore;
	struct span span = span_of(summary);
	size_t i;

	/* With no region there is no track, and so no need of an axis. */
	if (json_array_size(doc_at(summary, "regions")) > 0 ||
	    json_array_size(doc_at(summary, "drops")) > 0) {
		put_legend(summary, &span);
		put_head(&span, json_array_size(lcores));
		html_headings("Busy|Measured|Cost of a<br>begin+end");
	} else {
		fputs("<div class=scroll><table class=\"timeline dense\"><thead><tr>"
		      "<th class=text>Lcore<th><th class=wide colspan=4>",
		      stdout);
	}
	fputs("<tbody>", stdout);
	put_ports(&span, doc_at(summary, "drops"));
	json_array_foreach(lcores, i, lcore)
		put_lcore(&span, lcore);
	html_table_end();
}

/* One event's lcores share a scale, so that they can be compared. */
void
html_counter_timeline(const json_t *summary, size_t first, size_t count)
{
	const json_t *counters = doc_at(summary, "counters"), *value;
	struct unit unit = units_of(json_array_get(counters, first));
	struct span span = span_of(summary);
	double top = 0;
	size_t window;

	for (size_t i = first; i < first + count; i++)
		json_array_foreach(json_object_get(json_array_get(counters, i), "timeline"), window,
				   value)
			top = fmax(top, json_number_value(value) * unit.factor);
	if (top == 0)
		return;
	printf("<p class=note>Change per second, from 0 to %s; grey has no figures. ",
	       unit.format(top).text);
	put_caption(&span);
	put_head(&span, count);
	html_headings("Per second");
	fputs("<tbody>", stdout);
	for (size_t i = first; i < first + count; i++) {
		const json_t *counter = json_array_get(counters, i);

		html_place_row(counter);
		put_scale(unit.format(top).text);
		fputs("<td class=wide>", stdout);
		open_track(&span, "track");
		put_blocks(doc_at(counter, "timeline"), "unknown", NAN, NAN);
		put_steps(doc_at(counter, "timeline"), top / unit.factor);
		fputs("</svg>", stdout);
		html_amount(counter, "per_second", unit);
	}
	html_table_end();
}
