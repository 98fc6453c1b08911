/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The summary of a whole run, and the doubts that its figures raise. */

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/summary.h"
#include "model/symbols.h"

struct summary {
	struct run *run;
	json_t *out;
	bool detail;
	unsigned int nb_slots;
	LIST(const struct lcore) lcores; /* Those that are shown. */
};

static void
append(const struct summary *summary, const char *key, json_t *entry)
{
	json_array_append_new(json_object_get(summary->out, key), cli_need(entry));
}

static void
add_processes(struct summary *summary)
{
	static const char *const keys[] = { "program", "pid", "secondary", "host", "arch",
					    "kernel",  "cpu", "model",	   "dpdk" };
	struct run *run = summary->run;

	for (size_t p = 0; p < run->processes.count; p++) {
		const struct process *process = run->processes.at[p], *first = run->processes.at[0];
		json_t *out = json_pack("{so}", "path", cli_json_string(process->path));

		for (size_t i = 0; i < RTE_DIM(keys); i++)
			json_object_set(out, keys[i], json_object_get(process->info, keys[i]));
		json_object_update_new(out, json_pack("{sf sI sI ss*}", "tsc_hz", process->tsc_hz,
						      "start_ns", (json_int_t)process->start,
						      "end_ns", (json_int_t)process->end,
						      "sample_event", process->sample_event));
		append(summary, "processes", out);
		if (process->start > first->end || process->end < first->start)
			run_warn(run, "The processes did not all run at the same time. "
				      "Their figures are merged all the same; "
				      "name one recording to see it alone.");
		if (fabs(process->tsc_hz / first->tsc_hz - 1) > 0.01)
			run_warn(run, "The processes' clocks differ, so times over all lcores are "
				      "not to be trusted.");
		for (size_t l = 0; l < process->lcores.count; l++) {
			if (!process->lcores.at[l]->shown)
				continue;
			summary->lcores.at = list_grow(summary->lcores.at, summary->lcores.count);
			summary->lcores.at[summary->lcores.count++] = process->lcores.at[l];
		}
	}
}

/* Laps and the application's own regions may cover the same time, so take the larger. */
static double
busy_share(const struct slot *slot)
{
	return slot->elapsed > 0 ? fmin(1, fmax(slot->busy, slot->busy_in_laps) / slot->elapsed) :
				   NAN;
}

static void
add_lcore(const struct summary *summary, const struct lcore *lcore)
{
	json_t *out = summary_place(lcore), *busy = json_array(), *longest = json_array();
	bool measured = lcore->rows.count > 0;
	struct slot all = { 0 };

	for (unsigned int i = 0; lcore->timeline != NULL && i < summary->nb_slots; i++) {
		const struct slot *slot = &lcore->timeline[i];

		all.elapsed += slot->elapsed;
		all.busy += slot->busy;
		all.busy_in_laps += slot->busy_in_laps;
		json_array_append_new(busy, summary_real(busy_share(slot)));
		json_array_append_new(longest,
				      summary_real(slot->longest > 0 ? slot->longest : NAN));
	}
	json_object_update_new(
		out,
		json_pack("{sb so so so}", "measured", measured, "busy_share",
			  summary_real(measured ? busy_share(&all) : NAN), "elapsed_ns",
			  summary_real(measured ? ticks_to_ns(lcore, (double)lcore->elapsed) : NAN),
			  "measuring_cost_ns",
			  summary_real(lcore->pair_cost > 0 ?
					       ticks_to_ns(lcore, (double)lcore->pair_cost) :
					       NAN)));
	if (summary->detail)
		json_object_set_new(
			out, "timeline",
			json_pack("{sO sO}", "busy_share", busy, "longest_ns", longest));
	json_decref(busy);
	json_decref(longest);
	append(summary, "lcores", out);
}

static void
warn_of_lcore(struct run *run, const struct lcore *lcore)
{
	if (lcore->mistakes > 0)
		run_warn(run,
			 "Lcore %u made %" PRIu64 " calls of regions that could not be measured: "
			 "a bad id, an end or begin that is missing, or no memory.",
			 lcore->id, lcore->mistakes);
	if (lcore->unwatched)
		run_warn(run, "Preemptions could not be seen, because the kernel allows this user "
			      "no perf events. \"dpdk-pmu check\" says how to allow them.");
	if (lcore->lost_samples > 0)
		run_warn(run, "Lcore %u lost %" PRIu64 " samples. Use a longer period.", lcore->id,
			 lcore->lost_samples);
	if (lcore->throttled > 0)
		run_warn(run,
			 "Lcore %u's sampling was throttled %" PRIu64 " times, which biases it. "
			 "Use a longer period.",
			 lcore->id, lcore->throttled);
}

static void
warn_of_row(struct run *run, const struct row *row)
{
	if (row->unread_calls > 0)
		run_warn(run,
			 "Lcore %u could not read some event in some calls, "
			 "which are left out of that event's figures.",
			 row->lcore->id);
	for (size_t i = 0; i < run->events.count; i++) {
		const struct figure *figure = row->figures[i];

		if (figure != NULL && figure->skipped > 0)
			run_warn(
				run,
				"%s was measured on only some calls, so its figures are estimates.",
				run->events.at[i]->name);
	}
}

static void
warn_of_caveats(struct run *run, const json_t *entry)
{
	const char *metric;
	json_t *caveat;

	json_object_foreach(json_object_get(entry, "caveats"), metric, caveat)
		run_warn(run, "%s", json_string_value(caveat));
}

/* An entry over all lcores has no place, and says how many they are. */
static json_t *
without_place(json_t *entry, unsigned int nb_lcores)
{
	json_object_del(entry, "pid");
	json_object_del(entry, "lcore");
	json_object_set_new(entry, "lcores", json_integer(nb_lcores));
	return entry;
}

static void
add_region(const struct summary *summary, struct region *region)
{
	struct row total = { .region = region };
	unsigned int nb_lcores = 0;
	uint64_t elapsed = 0;
	double longest_s = 0;
	json_t *entry;

	for (size_t l = 0; l < summary->lcores.count; l++) {
		const struct lcore *lcore = summary->lcores.at[l];
		const struct row *row = lcore_row(lcore, region);

		if (row == NULL || (row->calls == 0 && row->idle_calls == 0))
			continue;
		entry = summary_row(summary->run, row, lcore->elapsed, summary->detail);
		longest_s =
			fmax(longest_s, (double)row->items / get_number(entry, "items_per_second"));
		append(summary, "regions", entry);
		warn_of_row(summary->run, row);
		warn_of_caveats(summary->run, entry);
		total.lcore = row->lcore;
		row_merge(&total, row);
		elapsed += lcore->elapsed;
		nb_lcores++;
	}
	if (nb_lcores > 0) {
		entry = without_place(summary_row(summary->run, &total, elapsed, summary->detail),
				      nb_lcores);
		/* An lcore that worked for only a moment would inflate a sum of the rates. */
		json_object_set_new(
			entry, "items_per_second",
			summary_real(total.items > 0 ? (double)total.items / longest_s : 0));
		append(summary, "region_totals", entry);
	}
	row_clear(&total);
}

static json_t *
counter_json(const struct summary *summary, const struct counter *counter, double rate)
{
	const struct event *event = summary->run->events.at[counter->event];
	json_t *out = summary_place(counter->lcore),
	       *timeline = summary->detail ? json_array() : NULL;
	bool any = counter->samples > 0;

	json_object_update_new(
		out, json_pack("{ss so so so so so so ss sf}", "event", event->name, "samples",
			       summary_count(counter->samples), "first",
			       any ? summary_count(counter->first) : json_null(), "last",
			       any ? summary_count(counter->last) : json_null(), "delta",
			       any ? summary_count(counter->delta) : json_null(), "per_second",
			       summary_real(rate), "errors", summary_count(counter->errors), "unit",
			       event->unit, "scale", event->scale));
	summary_add_spread(out, &counter->steps, summary->detail);
	for (unsigned int i = 0;
	     timeline != NULL && counter->timeline != NULL && i < summary->nb_slots; i++)
		json_array_append_new(timeline, summary_real(counter->timeline[i].change * 1e9 /
							     counter->timeline[i].ns));
	if (timeline != NULL)
		json_object_set_new(out, "timeline", timeline);
	return out;
}

static void
add_counters(const struct summary *summary, unsigned int event)
{
	struct counter total = { .event = event };
	unsigned int nb_lcores = 0;
	double rates = NAN;
	json_t *entry;

	for (size_t l = 0; l < summary->lcores.count; l++) {
		const struct counter *counter = summary->lcores.at[l]->counters[event];
		double rate;

		if (counter == NULL)
			continue;
		rate = (double)counter->delta * 1e9 / counter->covered_ns;
		append(summary, "counters", counter_json(summary, counter, rate));
		if (counter->backwards > 0)
			run_warn(summary->run,
				 "Lcore %u has %" PRIu64 " torn records, whose counts go back. "
				 "They are left out.",
				 counter->lcore->id, counter->backwards);
		rates = isfinite(rate) ? rate + (isnan(rates) ? 0 : rates) : rates;
		total.lcore = counter->lcore;
		total.samples += counter->samples;
		total.errors += counter->errors;
		total.delta += counter->delta;
		spread_merge(&total.steps, &counter->steps);
		nb_lcores++;
	}
	if (nb_lcores > 0) {
		entry = without_place(counter_json(summary, &total, rates), nb_lcores);
		json_object_del(entry, "first");
		json_object_del(entry, "last");
		append(summary, "counter_totals", entry);
	}
	free(total.steps.counts);
}

static void
add_functions(const struct summary *summary)
{
	json_t *functions = symbols_functions(summary->run), *by_name = cli_need(json_object());
	json_t *totals = json_object_get(summary->out, "function_totals"), *row, *total;
	double all = 0;
	size_t i;

	json_array_foreach(functions, i, row) {
		char *key =
			cli_format("%s\n%s", get_text(row, "function"), get_text(row, "module"));
		double samples = get_number(row, "samples");

		all += samples;
		total = json_object_get(by_name, key);
		if (total == NULL) {
			total = without_place(json_copy(row), 0);
			json_object_set(by_name, key, total);
			json_array_append_new(totals, total);
		} else {
			samples += get_number(total, "samples");
		}
		json_object_set_new(total, "samples",
				    json_integer((json_int_t)fmin(samples, 0x1p62)));
		json_object_set_new(total, "lcores",
				    json_integer((json_int_t)get_number(total, "lcores") + 1));
		free(key);
	}
	symbols_sort(totals);
	json_array_foreach(totals, i, total)
		json_object_set_new(total, "share",
				    summary_real(get_number(total, "samples") / all));
	json_object_set_new(summary->out, "functions", functions);
	json_decref(by_name);
}

static void
add_drops(const struct summary *summary)
{
	struct run *run = summary->run;
	const char *key;
	json_t *entry;

	json_object_foreach(run->ports, key, entry)
		append(summary, "ports", json_copy(entry));
	json_object_foreach(run->queues, key, entry)
		append(summary, "queues", json_copy(entry));
	for (const struct drops *drops = run->drops; drops < run->drops + run->nb_drops; drops++) {
		entry = json_pack("{sO* sI sI si}", "pid",
				  json_object_get(drops->process->info, "pid"), "start_ns",
				  (json_int_t)drops->start, "end_ns", (json_int_t)drops->end,
				  "port", drops->port);
		for (unsigned int kind = 0; kind < DROP_KINDS; kind++)
			json_object_set_new(entry, drop_kinds[kind],
					    summary_count(drops->counts[kind]));
		json_object_set_new(entry, "slow_calls", json_array());
		for (unsigned int i = 0; i < drops->nb_calls; i++)
			json_array_append_new(json_object_get(entry, "slow_calls"),
					      summary_call(run, &drops->calls[i]));
		append(summary, "drops", entry);
	}
	json_object_set_new(summary->out, "drop_intervals", summary_count(run->drop_intervals));
}

static void
warn_if_empty(const struct summary *summary)
{
	const struct filter *filter = &summary->run->filter;

	if (json_array_size(json_object_get(summary->out, "regions")) > 0 ||
	    (filter->regions == NULL &&
	     (json_array_size(json_object_get(summary->out, "counters")) > 0 ||
	      json_array_size(json_object_get(summary->out, "functions")) > 0)))
		return;
	if (filter->lcores != NULL || filter->regions != NULL || filter->from != NULL ||
	    filter->to != NULL)
		run_warn(summary->run, "No region passes the filters.");
	else
		run_warn(summary->run,
			 "Nothing was measured: no lcore called a region or the trace hook.");
}

json_t *
summary_create(struct run *run, bool detail)
{
	int64_t start = RTE_MAX(run->start, run->from),
		end = RTE_MAX(RTE_MIN(run->end, run->to), start);
	struct summary summary = { .run = run,
				   .detail = detail,
				   .nb_slots = run_slot(run, end) + 1 };

	summary.out = cli_need(
		json_pack("{si s[] so* sI sI s[] s[] s[] s[] s[] s[] s[] s[] s[] s[] s[] s[]}",
			  "version", SUMMARY_VERSION, "warnings", "trace",
			  run->trace != NULL ? cli_json_string(run->trace) : NULL, "start_ns",
			  (json_int_t)start, "end_ns", (json_int_t)end, "processes", "lcores",
			  "regions", "region_totals", "counters", "counter_totals", "slow_calls",
			  "functions", "function_totals", "ports", "queues", "drops"));
	if (detail)
		json_object_set_new(summary.out, "timeline",
				    json_pack("{sI sI si}", "start_ns", (json_int_t)start,
					      "slot_ns", (json_int_t)1 << run->slot_shift, "slots",
					      summary.nb_slots));
	add_processes(&summary);
	for (size_t l = 0; l < summary.lcores.count; l++) {
		add_lcore(&summary, summary.lcores.at[l]);
		warn_of_lcore(run, summary.lcores.at[l]);
	}
	for (size_t i = 0; i < run->regions.count; i++)
		add_region(&summary, run->regions.at[i]);
	for (size_t i = 0; i < run->events.count; i++)
		add_counters(&summary, i);
	for (unsigned int i = 0; i < run->nb_slow; i++)
		append(&summary, "slow_calls", summary_call(run, &run->slow[i]));
	add_functions(&summary);
	add_drops(&summary);
	warn_if_empty(&summary);
	json_array_extend(json_object_get(summary.out, "warnings"), run->warnings);
	free(summary.lcores.at);
	return summary.out;
}
