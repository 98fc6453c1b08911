/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Telemetry has totals. What they have gained since the last look goes into the model. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "top/client.h"
#include "top/top.h"

/* The library's last bucket has everything from there up. */
#define SENT_BUCKETS 1024

struct telemetry {
	struct source source;
	struct client client;
	const struct filter *filter;
	bool detail;
	json_t *totals; /* Of the last look, unless that failed. */
	json_t *summary;
};

/* An object of the latest totals, and the same one of those before, if there is one. */
struct pair {
	const json_t *now, *before;
};

static struct pair
inside(struct pair pair, const char *key)
{
	return (struct pair){ json_object_get(pair.now, key), json_object_get(pair.before, key) };
}

static uint64_t
whole(const json_t *object, const char *key)
{
	return RTE_MAX(get_integer(object, key), 0);
}

static uint64_t
less(uint64_t now, uint64_t before)
{
	return now - RTE_MIN(before, now);
}

static uint64_t
gain(struct pair pair, const char *key)
{
	return less(whole(pair.now, key), whole(pair.before, key));
}

static bool
went_back(struct pair pair, const char *key)
{
	return whole(pair.now, key) < whole(pair.before, key);
}

static void
fill_spread(struct spread *spread, struct pair figure)
{
	struct pair bins = inside(figure, "bins");
	int64_t counts[SENT_BUCKETS] = { 0 };
	uint64_t max = whole(figure.now, "max");

	for (int sign = 1; sign >= -1; sign -= 2) {
		const json_t *list = sign > 0 ? bins.now : bins.before;

		for (size_t i = 0; i + 1 < json_array_size(list); i += 2)
			counts[(uint64_t)json_integer_value(json_array_get(list, i)) %
			       SENT_BUCKETS] +=
				sign * json_integer_value(json_array_get(list, i + 1));
	}
	for (unsigned int i = 0; i < SENT_BUCKETS; i++) {
		unsigned int bucket = i == SENT_BUCKETS - 1 ? RTE_MAX(spread_bucket(max), i) : i;

		if (counts[i] <= 0)
			continue;
		spread_add_bucket(spread, bucket, counts[i]);
		/* The interval's own maximum is known only by its bucket. */
		spread->max = RTE_MAX(RTE_MIN(spread_high(bucket), max), spread_low(bucket));
	}
}

/* Telemetry has scaled a sparse figure up. This takes it back to what was measured. */
static struct figure
measured(const json_t *from)
{
	struct figure figure = { .calls = whole(from, "calls"),
				 .skipped = whole(from, "skipped"),
				 .total = whole(from, "total"),
				 .inner = less(whole(from, "total"), whole(from, "self")) };

	if (figure.skipped > 0) {
		double share = (double)figure.calls / (double)(figure.calls + figure.skipped);

		figure.total = (uint64_t)round((double)figure.total * share);
		figure.inner = (uint64_t)round((double)figure.inner * share);
	}
	return figure;
}

static void
fill_figure(struct figure *figure, struct pair from)
{
	struct figure now = measured(from.now), before = measured(from.before);

	figure->calls = less(now.calls, before.calls);
	figure->skipped = less(now.skipped, before.skipped);
	figure->total = less(now.total, before.total);
	figure->inner_unknown = now.calls > 0 && json_object_get(from.now, "self") == NULL;
	figure->inner = RTE_MIN(less(now.inner, before.inner), figure->total);
	figure->items = gain(from, "items");
	figure->idle_total = gain(from, "idle_total");
	figure->overhead = whole(from.now, "overhead");
	if (figure->calls > 0)
		fill_spread(&figure->spread, from);
}

/* Figure 0 is time, and figure N is event N - 1. */
static int
event_of(struct run *run, const json_t *events, const char *index)
{
	long number = strtol(index, NULL, 10);
	const json_t *event;
	char key[24];

	if (number == 0)
		return EVENT_TSC;
	snprintf(key, sizeof(key), "%ld", number - 1);
	event = json_object_get(events, key);
	return event == NULL ? -1 :
			       run_event(run, get_text(event, "name"), get_text(event, "unit"),
					 strtod(get_text(event, "scale"), NULL));
}

static struct region *
region_of(struct run *run, const json_t *row)
{
	const json_t *bytes = json_object_get(row, "name_bytes");
	char name[512] = "";

	for (size_t i = 0; i < RTE_MIN(json_array_size(bytes), sizeof(name) - 1); i++)
		name[i] = (char)json_integer_value(json_array_get(bytes, i));
	return run_region(run, bytes != NULL ? name : get_text(row, "name"));
}

static void
fill_row(struct run *run, struct pair from, const json_t *events)
{
	struct lcore *lcore = run_lcore(run, run->processes.at[0], whole(from.now, "lcore"));
	struct row *row = lcore != NULL ? run_row(run, lcore, region_of(run, from.now)) : NULL;
	const struct figure *time;
	const char *index;
	json_t *figure;

	if (row == NULL)
		return;
	if (went_back(from, "calls") || went_back(from, "idle_calls") ||
	    went_back(from, "elapsed")) {
		run_warn(run, "The application reset its figures, so this interval is not whole.");
		from.before = NULL;
	}
	if (whole(from.now, "stale") != 0)
		run_warn(run, "Lcore %u was off its CPU in mid-update, so its figures are late.",
			 lcore->id);
	row->calls = gain(from, "calls");
	row->idle_calls = gain(from, "idle_calls");
	row->items = gain(from, "items");
	row->unread_calls = gain(from, "unread_calls");
	row->preempted_calls = gain(from, "preempted_calls");
	json_object_foreach(json_object_get(from.now, "events"), index, figure) {
		int event = event_of(run, events, index);

		if (event >= 0 && row->figures[event] == NULL)
			fill_figure(row_figure(row, event), inside(inside(from, "events"), index));
	}
	/* A row that is new says nothing of how long the interval was. */
	if (from.before != NULL || run->processes.at[0]->start == run->end)
		lcore->elapsed = gain(from, "elapsed");
	time = row_figure(row, EVENT_TSC);
	if (whole(from.now, "spans") > 0)
		lcore_slot(run, lcore, 0)->busy_in_laps += (double)(time->total - time->inner);
	else
		lcore_slot(run, lcore, 0)->busy += (double)(time->total - time->inner);
}

static void
fill_ports(struct run *run, struct pair totals)
{
	const char *id;
	json_t *stats;

	json_object_foreach(json_object_get(totals.now, "ports"), id, stats) {
		struct pair pair = inside(inside(totals, "ports"), id);
		json_t *port = cli_need(json_pack("{sI}", "port", strtoll(id, NULL, 10)));

		/* Counts that went back have been cleared. */
		for (unsigned int kind = 0; kind < DROP_KINDS; kind++)
			json_object_set_new(port, drop_kinds[kind],
					    summary_count(went_back(pair, drop_kinds[kind]) ?
								  whole(stats, drop_kinds[kind]) :
								  gain(pair, drop_kinds[kind])));
		json_object_set_new(run->ports, id, port);
	}
}

/* An lcore's own elapsed time stops at its last call, and one that has stopped is not busy. */
static void
fill_times(struct run *run, struct pair totals)
{
	struct process *process = run->processes.at[0];
	double between = totals.before == NULL ? 0 :
						 (double)less(whole(totals.now, "began"),
							      whole(totals.before, "ended"));
	double longest = 0;

	for (size_t i = 0; i < process->lcores.count; i++) {
		struct lcore *lcore = process->lcores.at[i];

		lcore->elapsed =
			RTE_MAX(lcore->elapsed, (uint64_t)(between / ticks_to_ns(lcore, 1)));
		lcore_slot(run, lcore, 0)->elapsed = (double)lcore->elapsed;
		longest = fmax(longest, ticks_to_ns(lcore, (double)lcore->elapsed));
	}
	if (totals.before == NULL)
		process->start = run->start = run->end - (int64_t)fmin(longest, (double)run->end);
}

static void
warn_of_mistakes(struct run *run, struct pair info)
{
	const char *kind;
	json_t *count;

	json_object_foreach(json_object_get(info.now, "mistakes"), kind, count)
		if (gain(inside(info, "mistakes"), kind) > 0)
			run_warn(run, "Some calls of regions could not be measured (%s).", kind);
}

static json_t *
summarise(const struct telemetry *telemetry, struct pair totals)
{
	const json_t *info = json_object_get(totals.now, "info");
	int64_t end = (int64_t)whole(totals.now, "time");
	struct run *run = run_create(telemetry->filter);
	struct process *process = run_process(
		run, telemetry->client.prefix,
		json_pack("{so sI ss}", "program", cli_json_string(telemetry->client.prefix), "pid",
			  (json_int_t)whole(info, "pid"), "model", get_text(info, "model")),
		get_number(info, "tsc_hz"),
		end - (totals.before != NULL ? (int64_t)gain(totals, "began") : 0));
	json_t *value, *summary;
	const char *key;
	size_t i;

	process->end = run->end = end;
	json_array_foreach(json_object_get(info, "lcores"), i, value)
		run_lcore(run, process, json_integer_value(value));
	json_object_foreach(json_object_get(totals.now, "rows"), key, value)
		fill_row(run, inside(inside(totals, "rows"), key),
			 json_object_get(totals.now, "events"));
	fill_times(run, totals);
	fill_ports(run, totals);
	warn_of_mistakes(run, inside(totals, "info"));
	summary = summary_create(run, telemetry->detail);
	run_free(run);
	return summary;
}

static json_t *
look(struct source *source)
{
	struct telemetry *telemetry = container_of(source, struct telemetry, source);
	json_t *totals = client_totals(&telemetry->client), *view = view_create();

	if (totals == NULL && telemetry->summary == NULL)
		cli_fail("%s", telemetry->client.error);
	if (totals != NULL) {
		json_decref(telemetry->summary);
		telemetry->summary =
			summarise(telemetry, (struct pair){ totals, telemetry->totals });
		source->has_interval = telemetry->totals != NULL;
	}
	/* What answers after a failure may be another process, so it starts afresh. */
	json_decref(telemetry->totals);
	telemetry->totals = totals;
	view_add(view, telemetry->summary,
		 totals != NULL		     ? RUNNING :
		 telemetry->client.timed_out ? "silent" :
					       "ended");
	return view;
}

static void
close_source(struct source *source)
{
	struct telemetry *telemetry = container_of(source, struct telemetry, source);

	client_close(&telemetry->client);
	json_decref(telemetry->totals);
	json_decref(telemetry->summary);
	free(telemetry);
}

struct source *
telemetry_source(const char *prefix, const struct filter *filter, bool detail)
{
	struct telemetry *telemetry = cli_need(malloc(sizeof(*telemetry)));

	*telemetry = (struct telemetry){ .source = { .look = look, .close = close_source },
					 .client = { .prefix = prefix, .fd = -1 },
					 .filter = filter,
					 .detail = detail };
	return &telemetry->source;
}
