/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The summary of a whole run. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/causes.h"
#include "model/doubts.h"
#include "model/lcores.h"
#include "model/outside.h"
#include "model/pipeline.h"
#include "model/rings.h"
#include "model/sockets.h"
#include "model/sources.h"
#include "model/stalls.h"
#include "model/summary.h"
#include "model/quiet.h"
#include "model/samples.h"
#include "model/tracks.h"

/* A drain takes under this part of the workers' time, and under so long if it finds packets. */
#define DRAIN_PART 0.25
#define DRAIN_NS 1e8

struct summary {
	struct run *run;
	json_t *out;
	bool detail;
	unsigned int nb_windows;
	LIST(struct lcore) lcores; /* Those that are shown. */
};

static void
append(const struct summary *summary, const char *key, json_t *entry)
{
	json_array_append_new(doc_at(summary->out, key), cli_need(entry));
}

static json_t *
process_json(const struct process *process)
{
	const struct header *header = &process->header;
	json_t *recordings = json_array();

	for (unsigned int i = 0; i < process->nb_recordings; i++)
		json_array_append_new(recordings, cli_json_string(process->recordings[i].path));
	return json_pack("{so so ss* so* so* ss* ss* ss* ss* ss* ss* sf sI sI ss* sO*}", "path",
			 cli_json_string(process->path), "recordings", recordings, "program",
			 header->program, "pid", summary_pid(header->pid), "secondary",
			 process->nb_recordings > 0 ? json_boolean(header->secondary) : NULL,
			 "host", header->host, "arch", header->arch, "kernel", header->kernel,
			 "cpu", header->cpu, "model", header->model, "dpdk", header->dpdk, "tsc_hz",
			 header->tsc_hz, "start_ns", (json_int_t)process->start, "end_ns",
			 (json_int_t)process->end, "sample_event", process->sample_event, "tuning",
			 process->tuning);
}

static int
by_start(const void *a, const void *b)
{
	const struct process *x = *(struct process *const *)a, *y = *(struct process *const *)b;

	return COMPARE(x->start, y->start) ?: strverscmp(x->path, y->path);
}

static void
add_processes(struct summary *summary)
{
	struct run *run = summary->run;

	if (run->processes.count > 1)
		qsort(run->processes.at, run->processes.count, sizeof(void *), by_start);
	for (size_t p = 0; p < run->processes.count; p++) {
		const struct process *process = run->processes.at[p], *first = run->processes.at[0];

		append(summary, "processes", process_json(process));
		if (process->start > first->end || process->end < first->start)
			RUN_WARN(run, "processes-apart",
				 "The processes did not all run at the same time. "
				 "Their figures are merged all the same; "
				 "name one recording to see it alone.");
		if (fabs(process->header.tsc_hz / first->header.tsc_hz - 1) > 0.01)
			RUN_WARN(run, "clocks-differ",
				 "The processes' clocks differ, so times over all lcores are "
				 "not to be trusted.");
		for (size_t l = 0; l < process->lcores.count; l++) {
			if (!process->lcores.at[l]->shown)
				continue;
			summary->lcores.at = list_grow(summary->lcores.at, summary->lcores.count);
			summary->lcores.at[summary->lcores.count++] = process->lcores.at[l];
		}
	}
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

/* The time over which a region's packets came, in seconds. */
struct coverage {
	int64_t end; /* Of the processes so far, which come in order of their start. */
	const struct process *process;
	double share; /* The part of its life that no earlier process covers. */
	double own, earlier, longest;
};

/* Processes that ran side by side share their time, and those that ran in turn add theirs up. */
static void
cover(const struct run *run, struct coverage *coverage, const struct process *process,
      double seconds)
{
	int64_t start = RTE_MAX(process->start, run->from), end = RTE_MIN(process->end, run->to);

	if (!(seconds > 0))
		return;
	if (process != coverage->process) {
		coverage->earlier += coverage->own * coverage->share;
		coverage->own = 0;
		coverage->process = process;
		coverage->share = start >= coverage->end ? 1 :
							   fmax((double)(end - coverage->end), 0) /
								   fmax((double)(end - start), 1);
		coverage->end = RTE_MAX(coverage->end, end);
	}
	coverage->own = fmax(coverage->own, seconds);
	coverage->longest = fmax(coverage->longest, seconds);
}

static double
covered(const struct coverage *coverage)
{
	return fmax(coverage->earlier + coverage->own * coverage->share, coverage->longest);
}

static void
add_region(const struct summary *summary, struct region *region)
{
	struct row total = { .region = region };
	unsigned int nb_lcores = 0;
	uint64_t elapsed = 0;
	struct coverage coverage = { 0 };
	double busy = 0;
	bool followed = false;
	json_t *entry;

	for (size_t l = 0; l < summary->lcores.count; l++) {
		const struct lcore *lcore = summary->lcores.at[l];
		const struct row *row = lcore_row(lcore, region);

		if (row == NULL || (row->stats.sums.calls == 0 && row->stats.sums.idle_calls == 0))
			continue;
		entry = summary_row(summary->run, row, lcore_elapsed(lcore), summary->detail);
		cover(summary->run, &coverage, lcore->process,
		      (double)row->stats.sums.items / doc_number(entry, "items_per_second"));
		json_object_set_new(entry, "busy_share",
				    summary_real(doc_number(entry, "busy_share") * lcore_fit(row)));
		busy += fmax(doc_number(entry, "busy_share") * (double)lcore_elapsed(lcore), 0);
		followed |= lcore_is_followed(lcore);
		quiet_summarise(row, doc_at(doc_at(entry, "events"), "tsc"));
		append(summary, "regions", entry);
		doubt_row(summary->run, row, entry);
		total.lcore = row->lcore;
		cli_need_ok(pmu_row_add(&total.stats, &row->stats));
		elapsed += lcore_elapsed(lcore);
		nb_lcores++;
	}
	if (nb_lcores > 0) {
		entry = without_place(summary_row(summary->run, &total, elapsed, summary->detail),
				      nb_lcores);
		if (followed)
			json_object_set_new(entry, "busy_share",
					    summary_real(busy / (double)elapsed));
		/* An lcore that worked for only a moment would inflate a sum of the rates. */
		json_object_set_new(
			entry, "items_per_second",
			summary_real(total.stats.sums.items > 0 ?
					     (double)total.stats.sums.items / covered(&coverage) :
					     0));
		append(summary, "region_totals", entry);
	}
	pmu_row_clear(&total.stats);
}

static json_t *
counter_json(const struct summary *summary, const struct counter *counter, double rate)
{
	const struct event *event = summary->run->events.at[counter->event];
	json_t *out = summary_place(counter->lcore),
	       *timeline = summary->detail ? json_array() : NULL;
	bool any = counter->reads > 0;

	json_object_update_new(
		out, json_pack("{ss so so so so so so ss sf}", "event", event->name, "samples",
			       summary_count(counter->reads), "first",
			       any ? summary_count(counter->first) : json_null(), "last",
			       any ? summary_count(counter->last) : json_null(), "delta",
			       any ? summary_count(counter->steps.sums.total) : json_null(),
			       "per_second", summary_real(rate), "errors",
			       summary_count(counter->errors), "unit", event->unit, "scale",
			       event->scale));
	summary_add_percentiles(out, &counter->steps, summary->detail);
	for (unsigned int i = 0; timeline != NULL && i < summary->nb_windows; i++)
		json_array_append_new(timeline, summary_real(counter->change != NULL ?
								     counter->change[i] * 1e9 /
									     counter->change_ns[i] :
								     NAN));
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
		rate = (double)counter->steps.sums.total * 1e9 / counter->covered_ns;
		append(summary, "counters", counter_json(summary, counter, rate));
		if (counter->backwards > 0)
			RUN_WARN(summary->run, "torn-records",
				 "{Lcores} {has|have} {count} torn records, whose counts go back. "
				 "They are left out.",
				 .lcore = &counter->lcore->id, .count = counter->backwards);
		rates = isfinite(rate) ? rate + (isnan(rates) ? 0 : rates) : rates;
		total.lcore = counter->lcore;
		total.reads += counter->reads;
		total.errors += counter->errors;
		cli_need_ok(pmu_figure_add(&total.steps, &counter->steps));
		nb_lcores++;
	}
	if (nb_lcores > 0) {
		entry = without_place(counter_json(summary, &total, rates), nb_lcores);
		json_object_del(entry, "first");
		json_object_del(entry, "last");
		append(summary, "counter_totals", entry);
	}
	pmu_hist_clear(&total.steps.hist);
}

/*
 * Many programs empty their queues from the main lcore before the workers begin, with pauses
 * between the polls. Shares of that moment say nothing of the run.
 */
static json_t *
with_drain(json_t *entry, const struct lcore *lcore)
{
	double ns = ticks_to_ns(lcore, (double)lcore_elapsed(lcore)), longest = 0;

	for (size_t l = 0; l < lcore->process->lcores.count; l++)
		longest = fmax(longest, (double)lcore_elapsed(lcore->process->lcores.at[l]));
	json_object_set_new(entry, "only_drained",
			    json_boolean(lcore->state == PMU_STATE_STOPPED && lcore->sent == 0 &&
					 ns > 0 && ns < DRAIN_PART * ticks_to_ns(lcore, longest) &&
					 (ns < DRAIN_NS || doc_number(entry, "busy_share") == 0)));
	return entry;
}

static void
warn_if_empty(const struct summary *summary)
{
	const struct filter *filter = &summary->run->filter;

	/* An lcore that is hung or stopped makes no calls, and is measured all the same. */
	for (size_t l = 0; filter->regions == NULL && l < summary->lcores.count; l++)
		if (lcore_is_followed(summary->lcores.at[l]) ||
		    summary->lcores.at[l]->process->header.is_outside || summary->run->nb_slow > 0)
			return;
	if (json_array_size(doc_at(summary->out, "regions")) > 0 ||
	    (filter->regions == NULL && (json_array_size(doc_at(summary->out, "counters")) > 0 ||
					 json_array_size(doc_at(summary->out, "functions")) > 0)))
		return;
	if (filter->lcores != NULL || filter->regions != NULL || filter->from != NULL ||
	    filter->to != NULL)
		RUN_WARN(summary->run, "nothing-passes", "No region passes the filters.");
	else
		RUN_WARN(summary->run, "nothing-measured",
			 "Nothing was measured: no lcore called a region or the trace hook.");
}

json_t *
summary_create(struct run *run, bool detail)
{
	int64_t start = RTE_MAX(run->start, run->from),
		end = RTE_MAX(RTE_MIN(run->end, run->to), start);
	struct summary summary = { .run = run, .detail = detail };

	stalls_settle(run);
	tracks_fit(run);
	summary.nb_windows = run_window(run, end) + 1;
	summary.out = cli_need(
		json_pack("{si s[] s[] so* sI sI s[] s[] s[] s[] s[] s[] s[]}", "version",
			  SUMMARY_VERSION, "warnings", "warning_ids", "trace",
			  run->trace != NULL ? cli_json_string(run->trace) : NULL, "start_ns",
			  (json_int_t)start, "end_ns", (json_int_t)end, "processes", "lcores",
			  "regions", "region_totals", "counters", "counter_totals", "slow_calls"));
	if (detail)
		json_object_set_new(summary.out, "timeline",
				    json_pack("{sI sI si}", "start_ns", (json_int_t)start,
					      "window_ns", (json_int_t)1 << run->window_shift,
					      "windows", summary.nb_windows));
	add_processes(&summary);
	for (size_t l = 0; l < summary.lcores.count; l++)
		append(&summary, "lcores",
		       with_drain(lcore_summarise(run, summary.lcores.at[l]),
				  summary.lcores.at[l]));
	for (size_t i = 0; i < run->regions.count; i++)
		add_region(&summary, run->regions.at[i]);
	for (size_t i = 0; i < run->events.count; i++)
		add_counters(&summary, i);
	/* First, as a sleep that drops came with is put among the slow calls. */
	drops_settle(run);
	for (unsigned int i = 0; i < run->nb_slow; i++)
		append(&summary, "slow_calls", drops_call(run, &run->slow[i]));
	causes_summarise(run, summary.out);
	outside_summarise(run, summary.out);
	samples_summarise(run, summary.out);
	ports_summarise(run, summary.out);
	drops_summarise(run, summary.out);
	rings_summarise(run, summary.out);
	pipeline_summarise(run, summary.out);
	sockets_summarise(run, summary.out);
	sources_summarise(run, summary.out);
	if (run->tracker != NULL)
		tracks_summarise(run, doc_at(summary.out, "timeline"));
	doubt_events(run);
	warn_if_empty(&summary);
	warnings_put(summary.out, &run->warnings);
	free(summary.lcores.at);
	return summary.out;
}
