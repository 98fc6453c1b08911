/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The summary's entries for one region and for one call. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <rte_pmu_metric.h>

#include "model/entries.h"
#include "model/shown.h"
#include "stats/call.h"

/* A percentile of sampled calls is known once so many of them are expected to lie above it. */
#define LEAST_BEYOND 5

/* One call in so many may come out as taking no time. */
#define CALLS_FOR_A_ZERO 100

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
summary_pid(int64_t pid)
{
	return pid >= 0 ? json_integer(pid) : NULL;
}

json_t *
summary_place(const struct lcore *lcore)
{
	return cli_need(json_pack("{so* sI}", "pid", summary_pid(lcore->process->header.pid),
				  "lcore", (json_int_t)lcore->id));
}

static double
timed_calls(const struct pmu_figure *figure)
{
	return (double)(figure->sums.calls - RTE_MIN(figure->sums.untimed, figure->sums.calls));
}

/* The maximum needs no more than one call, since every stall is timed. */
static bool
has_percentile(const struct pmu_figure *figure, double percent)
{
	if (figure->sums.calls == 0 || figure->hist.size == 0)
		return false;
	return figure->sums.untimed == 0 || (percent == 100 && figure->max > 0) ||
	       timed_calls(figure) * (100 - percent) >= 100 * LEAST_BEYOND - 1e-6;
}

/*
 * A plugin takes its own readings' cost off each call, and that varies by tens of nanoseconds. No
 * call truly takes no time, so where many seem to, the error is as large as the calls. The library
 * takes nothing off, and says so by giving an overhead.
 */
bool
summary_is_too_short(const struct lcore *lcore, const struct pmu_figure *time)
{
	return time->overhead == 0 && (lcore_is_followed(lcore) || time->sums.untimed > 0) &&
	       pmu_hist_at(&time->hist, 0) > time->sums.calls / CALLS_FOR_A_ZERO;
}

/*
 * The standard error of the total, as a share of it, or NaN. Calls that are certain to have been
 * measured, which are those of that size or more, add nothing to it.
 */
static double
sampling_error(const struct pmu_figure *figure, double certain)
{
	double all = (double)figure->sums.calls + (double)figure->sums.skipped;
	double timed = timed_calls(figure), count = 0, mean = 0, squares = 0;

	if (timed == all)
		return 0;
	for (unsigned int i = 0; i < figure->hist.size; i++) {
		double low = (double)pmu_bucket_low(figure->hist.first + i);
		double step = (low + (double)pmu_bucket_high(figure->hist.first + i)) / 2 - mean;
		double weight = (double)figure->hist.counts[i];

		if (weight == 0 || low >= certain)
			continue;
		count += weight;
		mean += step * weight / count;
		squares += step * step * weight * (1 - weight / count);
	}
	if (timed < 2)
		return NAN;
	return squares == 0 ? 0 :
			      sqrt(squares / count / (timed - 1) * (1 - timed / all)) /
				      ((double)figure->sums.total / (double)figure->sums.calls);
}

void
summary_add_percentiles(json_t *out, const struct pmu_figure *figure, bool detail)
{
	static const struct {
		const char *key;
		double percent;
	} ranks[] = { { "p50", 50 }, { "p99", 99 }, { "p999", 99.9 }, { "max", 100 } };
	const struct pmu_hist *hist = &figure->hist;
	json_t *bins = detail ? json_array() : NULL;

	for (size_t i = 0; i < RTE_DIM(ranks); i++)
		json_object_set_new(
			out, ranks[i].key,
			has_percentile(figure, ranks[i].percent) ?
				summary_count(pmu_figure_percentile(figure, ranks[i].percent)) :
				json_null());
	for (unsigned int i = 0; detail && i < hist->size; i++)
		if (hist->counts[i] != 0)
			json_array_append_new(
				bins,
				json_pack("[ooo]", summary_count(pmu_bucket_low(hist->first + i)),
					  summary_count(pmu_bucket_high(hist->first + i)),
					  summary_count(hist->counts[i])));
	if (detail)
		json_object_set_new(out, "histogram", bins);
}

/* Where no call was timed, a plugin may have had nothing to make an estimate from. */
static double
per_item(const struct pmu_figure *figure, uint64_t part)
{
	return timed_calls(figure) == 0 && figure->sums.total == 0 ?
		       NAN :
		       pmu_figure_per_item(figure, part);
}

/* A plugin counts its empty polls and does not time them. */
static bool
idle_is_timed(const struct row *row)
{
	return row->stats.sums.idle_calls == 0 || !lcore_is_followed(row->lcore) ||
	       pmu_row_figure(&row->stats, PMU_COLUMN_TIME)->sums.idle_total > 0;
}

/* The totals of an event that took turns are its cost for each packet, times all the packets. */
static void
extend_turns(json_t *out, const struct row *row, const struct pmu_figure *figure)
{
	const struct pmu_figure_sums *all = &pmu_row_figure(&row->stats, PMU_COLUMN_TIME)->sums;
	struct pmu_estimate estimate = pmu_figure_estimate(figure);
	double seen = (double)figure->sums.items;
	struct pmu_figure among_all = *figure;

	among_all.sums.skipped = all->calls - RTE_MIN(all->calls, figure->sums.calls);
	json_object_update_new(
		out,
		json_pack(
			"{so so sn sb so so}", "total",
			summary_count(pmu_scale(estimate.total, seen, (double)all->items)), "self",
			estimate.has_self ?
				summary_count(pmu_scale(estimate.self, seen, (double)all->items)) :
				json_null(),
			"idle_total", "estimate", true, "sampling_error",
			summary_real(figure->hist.size > 0 ? sampling_error(&among_all, INFINITY) :
							     NAN),
			"coverage", summary_real(pmu_row_coverage(&row->stats, figure))));
}

static json_t *
figure_json(const struct shown_figure *shown, const struct row *row, bool is_time, bool detail)
{
	const struct pmu_figure *figure = shown->figure;
	const struct event *event = shown->event;
	/* Measuring always takes time. A trace does not say how much. */
	bool calibrated = pmu_row_figure(&row->stats, PMU_COLUMN_TIME)->overhead > 0;
	double stall = is_time ? (double)process_stall_ns(row->lcore->process) /
					 ticks_to_ns(row->lcore, 1) :
				 INFINITY;
	struct pmu_estimate estimate = pmu_figure_estimate(figure);
	double cost = per_item(figure, figure->sums.total);
	json_t *out = json_pack("{so so so so}", "total", summary_count(estimate.total), "per_item",
				summary_real(cost), "self",
				estimate.has_self ? summary_count(estimate.self) : json_null(),
				"self_per_item",
				summary_real(isnan(cost) ? NAN : estimate.self_per_item));

	summary_add_percentiles(cli_need(out), figure, detail);
	if (is_time && summary_is_too_short(row->lcore, figure))
		json_object_update_new(out, json_pack("{sn sn sn}", "p50", "p99", "p999"));
	json_object_update_new(
		out,
		json_pack("{so so so sb so so so ss sf}", "calls",
			  summary_count(figure->sums.calls), "idle_total",
			  idle_is_timed(row) ? summary_count(estimate.idle_total) : json_null(),
			  "overhead", calibrated ? summary_count(figure->overhead) : json_null(),
			  "estimate", estimate.is_estimate, "untimed_calls",
			  summary_count(figure->sums.untimed), "skipped_calls",
			  summary_count(figure->sums.skipped), "sampling_error",
			  summary_real(sampling_error(figure, stall)), "unit", event->unit, "scale",
			  event->scale));
	if (shown->took_turns)
		extend_turns(out, row, figure);
	return out;
}

/* The vendor's events in its formula, which mean little alone. */
static void
mark_inputs(const struct rte_pmu_metric *metric, json_t *events)
{
	const char *name;
	json_t *figure;

	json_object_foreach(events, name, figure) {
		char *word = cli_format(" %.*s ", (int)strcspn(name, ":"), name);

		if (strpbrk(word, "._") != NULL && strstr(metric->formula, word) != NULL)
			json_object_set_new(figure, "input", json_true());
		free(word);
	}
}

/* The entry of "sets" that has this name, which is added if need be. */
static json_t *
set_entry(json_t *row, const char *name)
{
	json_t *set;
	size_t i;

	json_object_update_missing_new(row, json_pack("{s[] s{}}", "sets", "metric_coverage"));
	json_array_foreach(doc_at(row, "sets"), i, set)
		if (strcmp(doc_text(set, "name"), name) == 0)
			return set;
	set = cli_need(json_pack("{ss sf sn s{} s[]}", "name", name, "coverage", 1.0, "timed_calls",
				 "per_item", "metrics"));
	json_array_append_new(doc_at(row, "sets"), set);
	return set;
}

static void
add_metric(const struct rte_pmu_metric *metric, void *row)
{
	if (metric->parent[0] != '\0') {
		json_object_update_missing_new(row, json_pack("{s{}}", "parents"));
		json_object_set_new(doc_at(row, "parents"), metric->name,
				    json_string(metric->parent));
		mark_inputs(metric, json_object_get(row, "events"));
	}
	if (metric->turn != NULL) {
		json_t *set = set_entry(row, metric->turn);

		json_array_append_new(doc_at(set, "metrics"), json_string(metric->name));
		json_object_set(doc_at(row, "metric_coverage"), metric->name,
				doc_at(set, "coverage"));
	}
	json_object_set_new(doc_at(row, "metrics"), metric->name, json_real(metric->value));
	if (metric->is_share)
		json_array_append_new(doc_at(row, "shares"), json_string(metric->name));
	if (metric->caveat[0] == '\0')
		return;
	json_object_update_missing_new(row, json_pack("{s{}}", "caveats"));
	json_object_set_new(doc_at(row, "caveats"), metric->name, json_string(metric->caveat));
}

/* Some stored runs from Arm have no model, though Arm's generic events need caveats. */
static const char *
model_of(const struct header *header)
{
	const char *model = header->model ?: "";

	return model[0] == '\0' && strcmp(header->arch ?: "", "aarch64") == 0 ? "arm" : model;
}

void
summary_add_metrics(const struct header *header, const char *const *names, const double *values,
		    unsigned int count, json_t *out)
{
	rte_pmu_metric_compute(model_of(header), names, values, count, add_metric, out);
}

static void
add_to_set(json_t *out, const struct event *event, const struct row *row,
	   const struct pmu_figure *figure)
{
	double coverage = pmu_row_coverage(&row->stats, figure);
	json_t *set = set_entry(out, event->set);
	double calls = fmin(doc_number(set, "timed_calls"), timed_calls(figure));

	json_object_set_new(doc_at(set, "per_item"), event->name,
			    summary_real(per_item(figure, figure->sums.total)));
	json_object_set_new(set, "coverage",
			    json_real(fmin(doc_number(set, "coverage"), coverage)));
	json_object_set_new(set, "timed_calls", summary_count((uint64_t)fmin(calls, 0x1p63)));
}

static void
add_metrics(json_t *out, const struct run *run, const struct row *row)
{
	const char *names[RUN_MAX_EVENTS], *sets[RUN_MAX_EVENTS];
	double values[RUN_MAX_EVENTS];
	unsigned int count = 0;

	for (size_t c = 0; c < row->stats.width; c++) {
		const struct pmu_figure *figure = &row->stats.figures[c];
		const struct event *event = run->events.at[c];
		double cost = per_item(figure, figure->sums.total);

		if (figure->sums.calls == 0)
			continue;
		if (event->set != NULL)
			add_to_set(out, event, row, figure);
		names[count] = event->name;
		sets[count] = event->set;
		values[count++] = cost * event->scale;
	}
	rte_pmu_metric_compute_turns(model_of(&row->lcore->process->header), names, values, sets,
				     count, add_metric, out);
}

static json_t *
spans_json(const struct shown *shown, const struct row *row)
{
	const struct pmu_figure *time = pmu_row_figure(&row->stats, PMU_COLUMN_TIME);
	json_t *spans = json_array();

	for (unsigned int span = 1; span < PMU_SPANS; span++) {
		double ticks = pmu_figure_per_item(time, time->sums.spans[span]);
		json_t *events;

		if (time->sums.spans[span] == 0)
			continue;
		events = json_object();
		for (unsigned int i = 0; i < shown->count; i++) {
			const struct pmu_figure *figure = shown->at[i].figure;

			if (figure->sums.calls > 0)
				json_object_set_new(events, shown->at[i].event->name,
						    summary_real(pmu_figure_per_item(
							    figure, figure->sums.spans[span])));
		}
		json_array_append_new(spans, json_pack("{ss so so}", "name",
						       row->region->spans[span], "ns_per_item",
						       summary_real(ticks_to_ns(row->lcore, ticks)),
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
	for (unsigned int size = 1; size <= PMU_BIG_BURST; size++) {
		uint64_t count = pmu_hist_at(&row->stats.bursts, size);

		if (count != 0)
			json_array_append_new(bursts,
					      json_pack("[io]", size, summary_count(count)));
		calls += (double)count;
	}
	json_object_set_new(out, "mean_burst", summary_real((double)items / calls));
	json_object_set_new(out, "bursts", bursts);
}

json_t *
summary_row(const struct run *run, const struct row *row, uint64_t elapsed, bool detail)
{
	const struct pmu_figure *time = pmu_row_figure(&row->stats, PMU_COLUMN_TIME);
	const struct pmu_row_sums *sums = &row->stats.sums;
	/* An lcore's time is noted a moment before its regions' are. */
	double ticks =
		fmax((double)elapsed, (double)time->sums.total + (double)time->sums.idle_total);
	/* The application's regions inside a plugin's burst have shares of their own. */
	uint64_t inner = row->stopwatch != STOPWATCH_NESTED && lcore_is_followed(row->lcore) ?
				 RTE_MIN(time->sums.inner, time->sums.total) :
				 0;
	json_t *out = cli_need(
		json_pack("{ss ss?}", "name", row->region->name, "device", row->region->device));
	struct shown shown;

	shown_collect(&shown, run, &row->stats);
	json_object_update_new(out, summary_place(row->lcore));
	json_object_update_new(
		out,
		json_pack("{so so so so so so so so sf s{} s{} s[] so}", "calls",
			  summary_count(sums->calls), "idle_calls", summary_count(sums->idle_calls),
			  "items", summary_count(sums->items), "unread_calls",
			  summary_count(sums->unread_calls), "preempted_calls",
			  summary_count(sums->preempted_calls), "busy_share",
			  summary_real((double)(time->sums.total - inner) / ticks),
			  "items_per_second",
			  summary_real((double)sums->items * 1e9 / ticks_to_ns(row->lcore, ticks)),
			  "ns_per_item",
			  summary_real(ticks_to_ns(row->lcore, per_item(time, time->sums.total))),
			  "tsc_hz", row->lcore->process->header.tsc_hz, "events", "metrics",
			  "shares", "spans", spans_json(&shown, row)));
	add_bursts(out, row, time->sums.items);
	for (unsigned int i = 0; i < shown.count; i++)
		json_object_set_new(doc_at(out, "events"), shown.at[i].event->name,
				    figure_json(&shown.at[i], row, i == 0, detail));
	add_metrics(out, run, row);
	shown_clear(&shown);
	return out;
}

/* The median of a busy call, or the mean of an idle one. Gaps have none. */
static double
usual_value(const struct row *row, const struct call *call, unsigned int event)
{
	const struct pmu_figure *figure;

	if (row == NULL || call->gap)
		return NAN;
	figure = pmu_row_figure(&row->stats, event);
	if (call->idle)
		return idle_is_timed(row) ?
			       (double)figure->sums.idle_total / (double)figure->sums.idle_calls :
			       NAN;
	if (event == PMU_COLUMN_TIME && summary_is_too_short(row->lcore, figure))
		return NAN;
	return figure->sums.calls > 0 && (figure->sums.untimed == 0 || has_percentile(figure, 50)) ?
		       (double)pmu_figure_percentile(figure, 50) :
		       NAN;
}

/* An old release times that only in a plugin's calls. One that kept its CPU had none. */
static bool
has_off_cpu(const struct call *call)
{
	return call->off_cpu > 0 || call->why.has_off_cpu ||
	       ((lcore_is_followed(call->lcore) || call->why.is_known) && !call->preempted &&
		!call->unwatched && !call->lcore->unwatched);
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
			  "region", call->region->name, "span", call->region->spans[call->span],
			  "time_ns", (json_int_t)call->time, "duration_ns",
			  summary_real(ticks_to_ns(call->lcore, (double)call->ticks)), "usual_ns",
			  summary_real(ticks_to_ns(call->lcore,
						   usual_value(row, call, PMU_COLUMN_TIME))),
			  "items", (json_int_t)call->items, "cpu",
			  call->cpu >= 0 ? json_integer(call->cpu) : json_null(), "preempted",
			  call->unwatched || call->lcore->unwatched ? json_null() :
								      json_boolean(call->preempted),
			  "events", events, "standouts", standouts));
	/* A burst that was not timed has spans too, but which was the longest is not known. */
	if (json_object_get(out, "span") == NULL && lcore_is_followed(call->lcore) && !call->idle &&
	    call->region->spans[1] != NULL)
		json_object_set_new(out, "span", json_null());
	json_object_update_new(
		out, json_pack("{so sb sb}", "off_cpu_ns",
			       summary_real(has_off_cpu(call) ? ticks_to_ns(call->lcore,
									    (double)call->off_cpu) :
								NAN),
			       "ongoing", call->ongoing, "slept", call->slept));
	return out;
}
