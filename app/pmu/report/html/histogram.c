/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Histograms. Heights are logarithmic, since the rare slow call is what a reader looks for. */

#include <math.h>

#include "report/html/html.h"

#define COLUMNS 64
#define COLUMN_WIDTH 4
#define LEFT 42
#define RIGHT (LEFT + COLUMNS * COLUMN_WIDTH)
#define TOP 16
#define BOTTOM 96
#define TICK_ROOM 46

/* Raw values are whole, and each takes up the axis from itself to the next. */
struct axis {
	double low, high;
	bool logarithmic;
	struct unit unit;
};

struct bar {
	int end; /* The column after its last. */
	double count;
};

static double
column_of(const struct axis *axis, double value)
{
	if (axis->logarithmic)
		return COLUMNS * log((value + 1) / (axis->low + 1)) /
		       log((axis->high + 1) / (axis->low + 1));
	return COLUMNS * (value - axis->low) / (axis->high - axis->low);
}

static double
x_of(const struct axis *axis, double value)
{
	return LEFT + COLUMN_WIDTH * column_of(axis, value + 0.5);
}

static double
field(const json_t *bins, size_t bin, size_t index)
{
	return json_number_value(json_array_get(json_array_get(bins, bin), index));
}

static struct axis
axis_for(const json_t *bins, struct unit unit)
{
	double low = field(bins, 0, 0), high = field(bins, json_array_size(bins) - 1, 1) + 1;
	/* A lone value must not fill the chart, and three digits must tell the ticks apart. */
	double margin = ceil(fmax(0, fmax(8, high / 4) - (high - low)) / 2);

	return (struct axis){ fmax(0, low - margin), high + margin,
			      high > 300 && high > 20 * (low + 1), unit };
}

/* Returns the tallest bar's count. */
static double
gather(const struct axis *axis, const json_t *bins, struct bar *bars)
{
	double most = 1;

	for (size_t i = 0; i < json_array_size(bins); i++) {
		int first = (int)fmin(column_of(axis, field(bins, i, 0)), COLUMNS - 1);
		int end = (int)fmin(column_of(axis, field(bins, i, 1) + 1), COLUMNS);

		bars[first].end = RTE_MAX(end, first + 1);
		bars[first].count += field(bins, i, 2);
		most = fmax(most, bars[first].count);
	}
	return most;
}

/* A count of 1 is half a decade tall. */
static double
y_of(double count, int decades)
{
	return BOTTOM - (BOTTOM - TOP) * (log10(count) + 0.5) / (decades + 0.5);
}

static void
put_counts_axis(int decades)
{
	for (int decade = decades; decade >= 0; decade -= decades / 4 + 1) {
		double count = pow(10, decade), y = y_of(count, decades);

		printf("<path class=grid d=\"M%d %.0fH%d\"/><text class=end x=%d y=%.0f>%s</text>",
		       LEFT, y, RIGHT, LEFT - 4, y + 3, html_tick(units_count(count)).text);
	}
}

/* A tick is left out if it is off the axis, or too near the one before. */
static void
put_tick(const struct axis *axis, double shown, double *previous)
{
	double x = x_of(axis, shown / axis->unit.factor);

	if (!(x >= LEFT && x <= RIGHT && x >= *previous + TICK_ROOM))
		return;
	printf("<path class=axis d=\"M%.0f %dv4\"/><text x=%.0f y=%d>%s</text>", x, BOTTOM, x,
	       BOTTOM + 15, html_tick(axis->unit.format(shown)).text);
	*previous = x;
}

static void
put_values_axis(const struct axis *axis)
{
	double low = axis->low * axis->unit.factor, high = axis->high * axis->unit.factor;
	double step = html_round_up(fmax((high - low) / 5, axis->unit.factor)), previous = -RIGHT;
	double power = pow(10, floor(log10(fmax(low, axis->unit.factor))));

	printf("<path class=axis d=\"M%d %dH%d\"/>", LEFT, BOTTOM, RIGHT);
	if (!axis->logarithmic) {
		for (int i = 0; i <= 6; i++)
			put_tick(axis, (floor(low / step) + i) * step, &previous);
		return;
	}
	put_tick(axis, 0, &previous);
	for (int decade = 0; decade <= 20; decade++) {
		put_tick(axis, power * pow(10, decade), &previous);
		if (high < 300 * low)
			put_tick(axis, 3 * power * pow(10, decade), &previous);
	}
}

static void
put_percentiles(const struct axis *axis, const json_t *figure)
{
	double median = x_of(axis, doc_number(figure, "p50"));
	double tail = x_of(axis, doc_number(figure, "p99"));
	bool has_tail = !isnan(doc_number(figure, "p99"));

	if (isnan(doc_number(figure, "p50")))
		return;
	printf("<path class=mark d=\"M%.0f %dV%dM%.0f %dV%d\"/>", median, TOP - 4, BOTTOM,
	       has_tail ? tail : median, TOP - 4, BOTTOM);
	if (!has_tail)
		printf("<text x=%.0f y=9>p50</text>", median);
	else if (tail - median < 26)
		printf("<text x=%.0f y=9>p50, p99</text>", (median + tail) / 2);
	else
		printf("<text x=%.0f y=9>p50</text><text x=%.0f y=9>p99</text>", median, tail);
}

/* The bins are [least value, greatest value, count], in order. The figure may be NULL. */
static void
put_chart(const json_t *bins, const json_t *figure, struct unit unit, const char *counted)
{
	struct axis axis = axis_for(bins, unit);
	struct bar bars[COLUMNS] = { 0 };
	int decades = (int)ceil(log10(gather(&axis, bins, bars)));

	printf("<small>%s, log scale</small></figcaption>"
	       "<svg class=histogram role=img aria-label=Histogram viewBox=\"0 0 %d %d\">",
	       counted, RIGHT + 22, BOTTOM + 20);
	put_counts_axis(decades);
	fputs("<path class=bars d=\"", stdout);
	for (int i = 0; i < COLUMNS; i++)
		if (bars[i].count > 0)
			printf("M%d %dV%.0fh%dV%d", LEFT + i * COLUMN_WIDTH, BOTTOM,
			       y_of(bars[i].count, decades), (bars[i].end - i) * COLUMN_WIDTH - 1,
			       BOTTOM);
	fputs("\"/>", stdout);
	put_values_axis(&axis);
	if (figure != NULL)
		put_percentiles(&axis, figure);
	puts("</svg></figure>");
}

void
html_histogram(const char *name, const json_t *figure, struct unit unit, const char *per,
	       const char *counted)
{
	const json_t *bins = doc_at(figure, "histogram");

	/* An event that never happened has nothing to show that its row does not. */
	if (json_array_size(bins) == 0 || doc_number(figure, "max") == 0)
		return;
	fputs("<figure><figcaption><span>", stdout);
	html_event_name(name, figure);
	printf(" %s", per);
	html_estimate(doc_flag(figure, "estimate"));
	fputs("</span>", stdout);
	put_chart(bins, figure, unit, counted);
}

void
html_bursts(const json_t *region)
{
	json_t *bins = cli_need(json_array()), *burst;
	size_t i;

	json_array_foreach(doc_at(region, "bursts"), i, burst)
		json_array_append_new(bins, json_pack("[OOO]", json_array_get(burst, 0),
						      json_array_get(burst, 0),
						      json_array_get(burst, 1)));
	if (json_array_size(bins) > 0) {
		fputs("<figure><figcaption><span>packets per call", stdout);
		if (field(bins, json_array_size(bins) - 1, 0) == PMU_BIG_BURST)
			printf(" (%d means that or more)", PMU_BIG_BURST);
		fputs("</span>", stdout);
		put_chart(bins, NULL, (struct unit){ 1, units_count }, "calls");
	}
	json_decref(bins);
}
