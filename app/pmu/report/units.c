/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "report/units.h"

static bool several_processes;

static struct tm
local_time(int64_t ns)
{
	struct tm tm = { 0 };

	localtime_r(&(time_t){ (time_t)(ns / NS_PER_SECOND) }, &tm);
	return tm;
}

static bool several_days;

struct short_text
units_time_of_day(int64_t ns)
{
	struct tm tm = local_time(ns);
	struct short_text out;
	size_t len = strftime(out.text, sizeof(out.text), several_days ? "%F %T" : "%T", &tm);

	snprintf(out.text + len, sizeof(out.text) - len, ".%06d", (int)(ns % NS_PER_SECOND / 1000));
	return out;
}

struct short_text
units_span_of_day(int64_t start, int64_t end)
{
	struct short_text first = units_time_of_day(start), last = units_time_of_day(end), out;

	snprintf(out.text, sizeof(out.text), "%.*s to %.12s", (int)strlen(first.text) - 3,
		 first.text, last.text + strlen(last.text) - strlen("14:05:30.123456"));
	return out;
}

struct short_text
units_date(int64_t ns)
{
	struct tm tm = local_time(ns);
	struct short_text out = { "" };

	strftime(out.text, sizeof(out.text) - 1, "%F %T %Z", &tm);
	return out;
}

struct unit
units_of(const json_t *figure)
{
	bool is_time = strcmp(doc_text(figure, "unit"), "ns") == 0;

	return (struct unit){ doc_number(figure, "scale"), is_time ? units_time : units_count };
}

struct unit
units_of_event(const json_t *region, const char *event)
{
	if (strcmp(event, "tsc") == 0)
		return (struct unit){ 1e9 / doc_number(region, "tsc_hz"), units_time };
	return units_of(json_object_get(doc_at(region, "events"), event));
}

struct short_text
units_amount(const json_t *entry, const char *key, struct unit unit)
{
	return unit.format(doc_number(entry, key) * unit.factor);
}

struct short_text
units_of_span(const json_t *region, const json_t *span, const char *event)
{
	struct unit unit = units_of_event(region, event);

	return unit.format(get_number(doc_at(span, "per_item"), event) * unit.factor);
}

struct short_text
units_plain(const json_t *number)
{
	struct short_text out = { "-" };

	if (json_is_integer(number))
		snprintf(out.text, sizeof(out.text), "%lld", json_integer_value(number));
	else if (json_is_real(number))
		snprintf(out.text, sizeof(out.text), "%g", json_real_value(number));
	return out;
}

const char *
units_name(const json_t *figure)
{
	return units_of(figure).format == units_time ? "" : doc_text(figure, "unit");
}

bool
units_has_estimate(const json_t *region)
{
	const char *name;
	json_t *figure;

	json_object_foreach(doc_at(region, "events"), name, figure)
		if (doc_flag(figure, "estimate"))
			return true;
	return false;
}

double
units_fullness(const json_t *queue)
{
	return doc_number(queue, "depth") / doc_number(queue, "size");
}

struct short_text
units_depth(const json_t *queue)
{
	struct short_text out = { "-" };

	if (!isnan(units_fullness(queue)))
		snprintf(out.text, sizeof(out.text), "%.16s of %.16s",
			 units_count(doc_number(queue, "depth")).text,
			 units_count(doc_number(queue, "size")).text);
	else if (!isnan(doc_number(queue, "depth")))
		out = units_count(doc_number(queue, "depth"));
	return out;
}

struct short_text
units_metric(const json_t *region, const char *metric)
{
	double value = get_number(doc_at(region, "metrics"), metric);
	const json_t *name;
	size_t i;

	json_array_foreach(doc_at(region, "shares"), i, name)
		if (strcmp(json_string_value(name), metric) == 0)
			return units_share(value);
	return units_count(value);
}

void
units_start(const json_t *summary)
{
	struct tm first = local_time(doc_integer(summary, "start_ns"));
	struct tm last = local_time(doc_integer(summary, "end_ns"));

	several_days = first.tm_yday != last.tm_yday || first.tm_year != last.tm_year;
	several_processes = json_array_size(doc_at(summary, "processes")) > 1;
}

struct short_text
units_place(const json_t *entry)
{
	double lcore = doc_number(entry, "lcore"), pid = doc_number(entry, "pid");
	struct short_text out = { "all" };

	if (!isnan(lcore) && several_processes && !isnan(pid))
		snprintf(out.text, sizeof(out.text), "%.0f/%.0f", pid, lcore);
	else if (!isnan(lcore))
		snprintf(out.text, sizeof(out.text), "%.0f", lcore);
	return out;
}

char *
units_source(const json_t *entry)
{
	char *name = cli_format("%s", doc_text(entry, "source"));

	if (several_processes && doc_at(entry, "pid") != NULL)
		cli_extend(&name, " (pid %lld)", doc_integer(entry, "pid"));
	return name;
}

bool
units_same_place(const json_t *a, const json_t *b)
{
	return strcmp(units_place(a).text, units_place(b).text) == 0;
}
