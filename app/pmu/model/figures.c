/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The summary's entries for one region and for one call. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <rte_pmu_metric.h>

#include "model/summary.h"

json_t *
summary_count(uint64_t value)
{
	return value <= INT64_MAX ? json_integer((json_int_t)value) : json_real((double)value);
}

json_t *
summary_real(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}

json_t *
summary_place(const struct lcore *lcore)
{
	return cli_need(json_pack("{sO* sI}", "pid", json_object_get(lcore->process->info, "pid"),
				  "lcore", (json_int_t)lcore->id));
}

void
summary_add_spread(json_t *out, const struct spread *spread, bool detail)
{
	static const struct {
		const char *key;
		double percent;
	} ranks[] = { { "p50", 50 }, { "p99", 99 }, { "p999", 99.9 }, { "max", 100 } };
	json_t *bins = detail ? json_array() : NULL;

	for (size_t i = 0; i < RTE_DIM(ranks); i++)
		json_object_set_new(out, ranks[i].key,
				    spread->size > 0 ? summary_count(spread_percentile(
							       spread, ranks[i].percent)) :
						       json_null());
	for (unsigned int i = 0; detail && i < spread->size; i++)
		if (spread->counts[i] != 0)
			json_array_append_new(
				bins,
				json_pack("[ooo]", summary_count(spread_low(spread->first + i)),
					  summary_count(spread_high(spread->first + i)),
					  summary_count(spread->counts[i])));
	if (detail)
		json_object_set_new(out, "histogram", bins);
}

/* What sparse measuring left out is taken to be like what it saw. */
static uint64_t
scale_up(uint64_t total, uint64_t calls, uint64_t skipped)
{
	double estimate = (double)total * ((double)calls + (double)skipped) / (double)calls;

	return skipped == 0 || calls == 0 ? total : (uint64_t)fmin(round(estimate), 0x1p63);
}

static double
per_item(const struct figure *figure, uint64_t total)
{
	return figure->calls > 0 ? (double)scale_up(total, figure->calls, figure->skipped) /
					   (double)figure->items :
				   NAN;
}

static json_t *
figure_json(const struct event *event, const struct figure *figure, bool calibrated, bool detail)
{
	uint64_t self = figure->total - RTE_MIN(figure->inner, figure->total);
	bool self_known = figure->inner_unknown == 0;
	json_t *out = json_pack(
		"{so so so so}", "total",
		summary_count(scale_up(figure->total, figure->calls, figure->skipped)), "per_item",
		summary_real(per_item(figure, figure->total)), "self",
		self_known ? summary_count(scale_up(self, figure->calls, figure->skipped)) :
			     json_null(),
		"self_per_item", summary_real(self_known ? per_item(figure, self) : NAN));

	summary_add_spread(cli_need(out), &figure->spread, detail);
	json_object_update_new(
		out,
		json_pack("{so so so sb ss sf}", "calls", summary_count(figure->calls),
			  "idle_total",
			  summary_count(scale_up(figure->idle_total, figure->idle_calls,
						 figure->idle_skipped)),
			  "overhead", calibrated ? summary_count(figure->overhead) : json_null(),
			  "estimate", figure->skipped > 0, "unit", event->unit, "scale",
			  event->scale));
	return out;
}

static void
add_metric(const struct rte_pmu_metric *metric, void *row)
{
	json_object_set_new(json_object_get(row, "metrics"), metric->name,
			    json_real(metric->value));
	if (metric->is_share)
		json_array_append_new(json_object_get(row, "shares"), json_string(metric->name));
	if (metric->caveat[0] == '\0')
		return;
	json_object_update_missing_new(row, json_pack("{s{}}", "caveats"));
	json_object_set_new(json_object_get(row, "caveats"), metric->name,
			    json_string(metric->caveat));
}

/* Some stored runs from Arm have no model, though Arm's generic events need caveats. */
static const char *
model_of(const json_t *info)
{
	const char *model = get_text(info, "model");

	return model[0] == '\0' && strcmp(get_text(info, "arch"), "aarch64") == 0 ? "arm" : model;
}

static void
add_events(json_t *out, const struct run *run, const struct row *row, bool detail)
{
	/* Measuring always takes time. A trace does not say how much. */
	bool calibrated = row->figures[EVENT_TSC] != NULL && row->figures[EVENT_TSC]->overhead > 0;
	json_t *events = json_object_get(out, "events");
	const char *names[RUN_MAX_EVENTS];
	double values[RUN_MAX_EVENTS];
	unsigned int count = 0;

	for (size_t i = 0; i < run->events.count; i++) {
		const struct figure *figure = row->figures[i];
		const struct event *event = run->events.at[i];

		/* An event that was never read has no figures, which is not the same as 0. */
		if (figure == NULL || (figure->calls == 0 && i != EVENT_TSC))
			continue;
		json_object_set_new(events, event->name,
				    figure_json(event, figure, calibrated, detail));
		names[count] = event->name;
		values[count++] = per_item(figure, figure->total) * event->scale;
	}
	rte_pmu_metric_compute(model_of(row->lcore->process->info), names, values, count,
			       add_metric, out);
}

static json_t *
spans_json(const struct run *run, const struct row *row)
{
	json_t *spans = json_array();

	for (unsigned int span = 0; span < row->region->nb_spans; span++) {
		const struct figure *time = row->figures[EVENT_TSC];
		json_t *events;

		if (time == NULL || time->spans[span] == 0)
			continue;
		events = json_object();
		for (size_t i = 0; i < run->events.count; i++)
			if (row->figures[i] != NULL && row->figures[i]->calls > 0)
				json_object_set_new(
					events, run->events.at[i]->name,
					summary_real(per_item(row->figures[i],
							      row->figures[i]->spans[span])));
		json_array_append_new(
			spans,
			json_pack("{ss so so}", "name", row->region->spans[span], "ns_per_item",
				  summary_real(ticks_to_ns(row->lcore,
							   per_item(time, time->spans[span]))),
				  "per_item", events));
	}
	return spans;
}

static void
add_bursts(json_t *out, const struct row *row, uint64_t items)
{
	json_t *bursts = json_array();
	double calls = 0;

	/* A lap may be busy with no items of its own. */
	for (unsigned int size = 1; row->bursts != NULL && size < BURST_SIZES; size++) {
		if (row->bursts[size] != 0)
			json_array_append_new(
				bursts, json_pack("[io]", size, summary_count(row->bursts[size])));
		calls += (double)row->bursts[size];
	}
	json_object_set_new(out, "mean_burst", summary_real((double)items / calls));
	json_object_set_new(out, "bursts", bursts);
}

json_t *
summary_row(const struct run *run, const struct row *row, uint64_t elapsed, bool detail)
{
	static const struct figure nothing;
	const struct figure *time =
		row->figures[EVENT_TSC] != NULL ? row->figures[EVENT_TSC] : &nothing;
	/* An lcore's time is noted a moment before its regions' are. */
	double ticks = fmax((double)elapsed, (double)time->total + (double)time->idle_total);
	json_t *out = cli_need(json_pack("{ss}", "name", row->region->name));

	json_object_update_new(out, summary_place(row->lcore));
	json_object_update_new(
		out,
		json_pack("{so so so so so so so so sf s{} s{} s[] so}", "calls",
			  summary_count(row->calls), "idle_calls", summary_count(row->idle_calls),
			  "items", summary_count(row->items), "unread_calls",
			  summary_count(row->unread_calls), "preempted_calls",
			  summary_count(row->preempted_calls), "busy_share",
			  summary_real((double)time->total / ticks), "items_per_second",
			  summary_real((double)row->items * 1e9 / ticks_to_ns(row->lcore, ticks)),
			  "ns_per_item",
			  summary_real(ticks_to_ns(row->lcore, per_item(time, time->total))),
			  "tsc_hz", row->lcore->process->tsc_hz, "events", "metrics", "shares",
			  "spans", spans_json(run, row)));
	add_bursts(out, row, time->items);
	add_events(out, run, row, detail);
	return out;
}

/* The median of a busy call, or the mean of an idle one. Gaps have none. */
static double
usual_value(const struct row *row, const struct call *call, unsigned int event)
{
	const struct figure *figure = row != NULL && !call->gap ? row->figures[event] : NULL;

	if (figure == NULL)
		return NAN;
	if (call->idle)
		return (double)figure->idle_total / (double)figure->idle_calls;
	return figure->calls > 0 ? (double)spread_percentile(&figure->spread, 50) : NAN;
}

json_t *
summary_call(struct run *run, const struct call *call)
{
	const struct row *row = lcore_row(call->lcore, call->region);
	json_t *out = summary_place(call->lcore), *events = json_object(),
	       *standouts = json_array();

	json_object_set_new(events, "tsc", summary_count(call->ticks));
	for (unsigned int i = 0; i < call->nb_values; i++) {
		const struct event *event = run->events.at[call->values[i].event];
		double usual = usual_value(row, call, call->values[i].event);
		uint64_t value = call->values[i].value;

		json_object_set_new(events, event->name, summary_count(value));
		if (value > 0 && !((double)value <= 2 * usual))
			json_array_append_new(standouts,
					      json_pack("{ss so so ss sf}", "event", event->name,
							"value", summary_count(value), "usual",
							summary_real(usual), "unit", event->unit,
							"scale", event->scale));
	}
	json_object_update_new(
		out,
		json_pack("{ss ss ss* sI so so sI so so so so}", "kind",
			  call->gap  ? "gap" :
			  call->idle ? "idle" :
				       "busy",
			  "region", call->region->name, "span",
			  call->span > 0 && call->span <= call->region->nb_spans ?
				  call->region->spans[call->span - 1] :
				  NULL,
			  "time_ns", (json_int_t)call->time, "duration_ns",
			  summary_real(ticks_to_ns(call->lcore, (double)call->ticks)), "usual_ns",
			  summary_real(ticks_to_ns(call->lcore, usual_value(row, call, EVENT_TSC))),
			  "items", (json_int_t)call->items, "cpu",
			  call->cpu >= 0 ? json_integer(call->cpu) : json_null(), "preempted",
			  call->unwatched || call->lcore->unwatched ? json_null() :
								      json_boolean(call->preempted),
			  "events", events, "standouts", standouts));
	return out;
}
