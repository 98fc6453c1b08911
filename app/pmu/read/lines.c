/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <string.h>

#include "model/causes.h"
#include "model/lcores.h"
#include "model/quiet.h"
#include "model/sources.h"
#include "model/stalls.h"
#include "model/tracks.h"
#include "read/lines.h"
#include "read/observed.h"
#include "read/outside.h"
#include "read/samples.h"
#include "read/sources.h"
#include "stats/row_json.h"

/* Packets may come so many times faster in a stall than in the rest of its interval. */
#define MISSED_MARGIN 4

static int
take_event(struct line_reader *reader, const json_t *line, struct lcore *lcore __rte_unused)
{
	const char *set = json_string_value(json_object_get(line, "set"));
	uint64_t index = line_below(reader, line, "index",
				    set != NULL ? PMU_ROW_EVENTS : RTE_MAX_NUM_GROUP_EVENTS);
	const char *name = line_text(reader, line, "name"), *unit = line_text(reader, line, "unit");
	const char *error = json_string_value(json_object_get(line, "error"));
	double scale = json_number_value(json_object_get(line, "scale"));
	int event;

	if (reader->bad || !scale_is_sane(scale))
		return LINE_DAMAGED;
	if (error != NULL && set != NULL)
		RUN_WARN(reader->run, "set-not-counted", "{detail} The other sets went on.", error,
			 .lasting = true);
	else if (error != NULL)
		RUN_WARN(reader->run, "event-not-counted", "An event was not counted. {detail}",
			 error, .lasting = true);
	event = run_event(reader->run, name, unit, json_string_value(json_object_get(line, "pmu")),
			  scale, set);
	if (event >= 0 && error != NULL)
		reader->run->events.at[event]->has_failed = true;
	reader->columns[PMU_COLUMN_OF(index)] = RTE_MAX(event, 0);
	return RTE_MIN(event, 0);
}

static int
take_region(struct line_reader *reader, const json_t *line, struct lcore *lcore __rte_unused)
{
	struct named_region wanted = { line_below(reader, line, "id", PMU_REGION_IDS) }, *named;
	const json_t *spans = json_object_get(line, "spans");
	const char *name = line_text(reader, line, "name"), *text;

	if (reader->bad)
		return LINE_DAMAGED;
	named = TABLE_GET(reader->regions, &wanted, named_region_compare);
	*named = (struct named_region){ wanted.id, run_region(reader->run, name),
					json_array_size(spans) > 0 };
	for (unsigned int span = 1; span < PMU_SPANS; span++)
		if ((text = json_string_value(json_array_get(spans, span - 1))) != NULL)
			named->spans[span] = run_span(reader->run, named->region, text);
	return 0;
}

static void
take_folded(struct line_reader *reader, const json_t *line)
{
	const json_t *type;
	size_t i;

	if (reader->start >= reader->run->to || reader->end <= reader->run->from)
		return;
	reader->run->folded_end = RTE_MAX(reader->run->folded_end, reader->end);
	json_array_foreach(json_object_get(line, "left_out"), i, type) {
		if (!json_is_string(type))
			continue;
		reader->process->lacks_samples |= strcmp(json_string_value(type), "samples") == 0;
		RUN_WARN(reader->run, "not-folded",
			 "Some lines could not be folded into the summary, and their figures are "
			 "missing: {names}.",
			 .name = json_string_value(type));
	}
}

static int
take_interval(struct line_reader *reader, const json_t *line, struct lcore *lcore __rte_unused)
{
	int64_t start = (int64_t)line_below(reader, line, "start_ns", TIME_MAX);
	int64_t end = (int64_t)line_below(reader, line, "end_ns", TIME_MAX), middle;
	struct run *run = reader->run;

	reader->wanted = false;
	if (reader->lines_due >= 0 && reader->end != 0)
		RUN_WARN(run, "lines-missing", "{names}: some intervals lack some of their lines.",
			 .name = reader->path);
	if (reader->bad)
		return LINE_DAMAGED;
	/* Their drops come with the next reading, and so their stalls wait for that. */
	if (!reader->owes_ports || reader->restarts != run->restarts ||
	    json_object_get(line, "kept") != NULL) {
		reader->unread_since = 0;
		reader->nb_slow = 0;
	} else if (reader->unread_since == 0) {
		reader->unread_since = reader->start;
	}
	/* The wall clock may have been set back. */
	reader->start = RTE_MIN(start, end);
	reader->end = end;
	middle = middle_of(reader->start, end);
	reader->wanted = middle >= run->from && middle < run->to;
	reader->lines_due = (int64_t)line_number(reader, line, "lines");
	reader->unwritten[0] = '\0';
	reader->is_kept = json_object_get(line, "kept") != NULL;
	reader->is_folded = json_object_get(line, "folded") != NULL;
	reader->restarts = run->restarts;
	reader->owes_ports = reader->process->header.is_outside && reader->wanted &&
			     !reader->is_kept && !reader->is_folded;
	if (reader->is_folded)
		take_folded(reader, line);
	reader->process->end = RTE_MAX(reader->process->end, end);
	run->end = RTE_MAX(run->end, end);
	if (line_number(reader, line, "lost") > 0)
		RUN_WARN(run, "intervals-lost",
			 "{names}: some intervals were lost, "
			 "because the disk was full, the size limit was too small or memory ran "
			 "out.",
			 .name = reader->path);
	if (line_number(reader, line, "not_an_lcore") > 0)
		run_warn_of_foreign_threads(run);
	if (reader->wanted && (start < run->from || end > run->to))
		RUN_WARN(run, "cut-between-intervals",
			 "A recording can be cut only between its intervals, so the figures cover "
			 "the intervals whose middle is within --from and --to.");
	return 0;
}

static int
take_lcore(struct line_reader *reader, const json_t *line, struct lcore *lcore)
{
	struct account *account = &lcore->accounts[reader->place];
	struct pmu_lcore_figures figures;

	if (pmu_lcore_from_json(line, &figures) < 0)
		return LINE_DAMAGED;
	if (!reader->wanted)
		return 0;
	account->elapsed += figures.elapsed;
	lcore->pair_cost = figures.pair_cost;
	lcore->unwatched |= !figures.watched;
	for (unsigned int kind = 0; kind < PMU_MISTAKES; kind++)
		run_warn_of_mistake(reader->run, kind, lcore, figures.mistakes[kind]);
	*timeline_at(reader->run, &account->measured, middle_of(reader->start, reader->end)) +=
		(double)figures.elapsed;
	tracks_add_lcore(reader->run, account, &figures.sums, reader->start, reader->end);
	lcore_add_figures(reader->run, lcore, &figures,
			  line_region_at(reader, figures.hang.region)->region, reader->end);
	if (figures.state == PMU_STATE_HUNG)
		calls_insert(reader->slow, &reader->nb_slow, INTERVAL_SLOW, lcore->hang);
	return 0;
}

/* With no region, it is a gap, which names the one before it. */
static bool
parse_call(struct line_reader *reader, const json_t *from, const struct named_region *named,
	   struct call *call)
{
	const json_t *values = line_get(reader, from, "values");
	uint64_t span = line_number(reader, from, "span");

	call->time = (int64_t)line_below(reader, from, "time_ns", TIME_MAX);
	call->cpu = (int)line_below(reader, from, "cpu", INT32_MAX);
	call->items = line_number(reader, from, "items");
	call->idle = line_number(reader, from, "idle") != 0;
	call->preempted = line_number(reader, from, "preempted") != 0;
	call->slept = line_number(reader, from, "slept") != 0;
	call->ticks = line_whole(reader, json_array_get(values, 0));
	call->off_cpu = line_number(reader, from, "off_cpu");
	call->gap = named == NULL;
	if (call->gap)
		named = line_region(reader, from, "after");
	call->region = named->region;
	call->span = span < PMU_SPANS ? named->spans[span] : 0;
	for (size_t i = 1; i < RTE_MIN(json_array_size(values), (size_t)PMU_COLUMNS); i++) {
		if (reader->columns[i] == 0 || !json_is_integer(json_array_get(values, i)))
			continue;
		call->values[call->nb_values].event = reader->columns[i];
		call->values[call->nb_values++].value =
			line_whole(reader, json_array_get(values, i));
	}
	return !reader->bad && call->region != NULL;
}

/* A queue that was never empty has no time to spare, so it misses packets with no stall too. */
static double
most_missed(struct line_reader *reader, const json_t *line, const struct call *call)
{
	if (call->gap || line_number(reader, line, "idle_calls") > 0)
		return INFINITY;
	return MISSED_MARGIN * (double)line_number(reader, line, "items") *
	       (double)call_length(call) /
	       (double)RTE_MAX(reader->end - reader->start - call_length(call), (int64_t)1);
}

/* A slow call has a time of its own, by which it is filtered. */
static void
take_slow(struct line_reader *reader, const json_t *line, struct lcore *lcore,
	  const struct named_region *named)
{
	struct run *run = reader->run;
	size_t i, sleeps = 0;
	const json_t *from;

	json_array_foreach(json_object_get(line, "slow"), i, from) {
		struct call call = { .lcore = lcore, .is_summed = reader->is_kept };
		bool good, repeats, is_stall;

		line_focus_on(reader, from);
		good = parse_call(reader, from, named, &call);
		repeats = good && !observed_take_verdict(reader, from, &call);
		is_stall = call.why.is_known && !call.slept && !repeats;
		sleeps += call.slept;
		if (!good || reader->bad || call.time < run->from || call.time >= run->to ||
		    (repeats && run->filter.regions == NULL) ||
		    !filter_has_region(&run->filter, call.region->name))
			continue;
		call.most_missed = most_missed(reader, line, &call);
		if (is_stall)
			stalls_add(run, &call, false, reader->end);
		calls_put(reader->slow, &reader->nb_slow, INTERVAL_SLOW, &call);
		/* A hang that outlasts --to is listed once, with its whole length. */
		if (!reader->wanted && lcore->hang != NULL && call.ticks >= lcore->hang->ticks)
			lcore->hang->ongoing = false;
		/* A sleep is listed only if its interval turns out to have drops. */
		if (!call.slept && !is_stall)
			run_list_slow(run, &call);
	}
	if (reader->wanted && !reader->is_folded && line_number(reader, line, "stalls") > 0)
		causes_expect(run, lcore, line_number(reader, line, "stalls"), i - sleeps);
}

static int
take_row(struct line_reader *reader, const json_t *line, struct lcore *lcore)
{
	const struct named_region *named = line_region(reader, line, "region");
	struct row part = { .lcore = lcore, .region = named->region }, *row = NULL;
	struct account *account = &lcore->accounts[reader->place];
	int64_t middle = middle_of(reader->start, reader->end);
	int ret = pmu_row_from_json(line, &part.stats);
	struct run *run = reader->run;
	double work = 0;

	cli_need_ok(ret == -ENOMEM ? ret : 0);
	reader->bad |= ret < 0 || part.stats.width == 0 || part.region == NULL;
	if (reader->wanted && !reader->bad) {
		part.stopwatch = stopwatch_of(&part.stats, named->has_spans);
		work = lcore_add_work(account, &part);
		row = run_row(run, lcore, part.region);
	}
	if (row != NULL) {
		row->stopwatch = part.stopwatch;
		stats_renumber(&part.stats, (struct numbering){ reader->columns, named->spans });
		cli_need_ok(pmu_row_add(&row->stats, &part.stats));
		*timeline_at(run, &account->busy[part.stopwatch], middle) += work;
		tracks_add_row(run, account, row, &part.stats, middle);
		if (!reader->is_folded)
			quiet_add(row, &part.stats);
		if (run->observer != NULL && run->observer->row != NULL)
			run->observer->row(&part, reader->start, reader->end);
	}
	pmu_row_clear(&part.stats);
	if (reader->bad)
		return LINE_DAMAGED;
	take_slow(reader, line, lcore, named);
	return 0;
}

static int
take_gaps(struct line_reader *reader, const json_t *line, struct lcore *lcore)
{
	take_slow(reader, line, lcore, NULL);
	return 0;
}

static int
take_source(struct line_reader *reader, const json_t *line, struct lcore *lcore __rte_unused)
{
	const char *name = line_text(reader, line, "name");
	json_t *values = json_object_get(line, "values");

	if (!reader->bad && values != NULL && reader->wanted)
		sources_add(reader->run, reader->process, name, reader->end, values, true);
	else if (!reader->bad && values == NULL)
		source_take(reader, name, json_object_get(line, "data"));
	return 0;
}

static int
take_end(struct line_reader *reader, const json_t *line, struct lcore *lcore __rte_unused)
{
	reader->continues = line_number(reader, line, "continues") != 0;
	reader->ended = reader->process->ended = true;
	return 0;
}

static int
take_unwritten(struct line_reader *reader, const json_t *line, struct lcore *lcore __rte_unused)
{
	snprintf(reader->unwritten, sizeof(reader->unwritten), "%s",
		 line_text(reader, line, "why"));
	return 0;
}

static const struct line_type {
	const char *name;
	int (*take)(struct line_reader *reader, const json_t *line, struct lcore *lcore);
	bool of_lcore;
} types[] = {
	{ "figures", take_row, true },
	{ "lcore", take_lcore, true },
	{ "gaps", take_gaps, true },
	{ "samples", samples_take, true },
	{ "interval", take_interval },
	{ "source", take_source },
	{ "event", take_event },
	{ "region", take_region },
	{ "module", samples_take_module },
	{ "end", take_end },
	{ "stall", observed_take_stall, true },
	{ "noise", observed_take_noise, true },
	{ "stalls", observed_take_stalls, true },
	{ "note", observed_take_note },
	{ "thread", outside_take_thread, true },
	{ "traffic", outside_take_traffic },
	{ "sockets", sockets_take },
	{ "unwritten", take_unwritten },
};

int
line_take(struct line_reader *reader, const json_t *line)
{
	const struct line_type *type = types;
	struct lcore *lcore = NULL;
	const char *name;
	int ret;

	reader->bad = false;
	reader->lines_due--;
	line_focus_on(reader, line);
	name = line_text(reader, line, "type");
	while (type < types + RTE_DIM(types) &&
	       (type->name[0] != name[0] || strcmp(type->name, name) != 0))
		type++;
	/* A later version may add kinds of line, but this may as well be a damaged one. */
	if (type == types + RTE_DIM(types)) {
		char shown[41];

		snprintf(shown, sizeof(shown), "%s", name);
		if (!reader->bad)
			RUN_WARN(reader->run, "unknown-lines",
				 "{names} {has|have} lines of a kind that this version does not "
				 "know, "
				 "\"{detail}\". They are left out.",
				 shown, .name = reader->path);
		return reader->bad ? LINE_DAMAGED : 0;
	}
	if (type->of_lcore) {
		uint64_t id = line_below(reader, line, "lcore", UINT32_MAX);

		if (reader->bad)
			return LINE_DAMAGED;
		lcore = run_lcore(reader->run, reader->process, id);
		if (lcore == NULL || !lcore->shown)
			return lcore == NULL ? -1 : 0;
	}
	ret = type->take(reader, line, lcore);
	return ret == 0 && reader->bad ? LINE_DAMAGED : ret;
}
