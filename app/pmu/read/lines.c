/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "read/lines.h"

/* A recording's last bucket has everything from there up. */
#define RECORDED_BUCKETS 1024
#define MAX_INTERVAL_MS 3600000

static uint64_t
whole(struct line_reader *reader, const json_t *value)
{
	reader->bad |= value != NULL && (!json_is_integer(value) || json_integer_value(value) < 0);
	return json_integer_value(value);
}

/* A key that is left out is 0. */
static uint64_t
number(struct line_reader *reader, const json_t *object, const char *key)
{
	return whole(reader, json_object_get(object, key));
}

static uint64_t
below(struct line_reader *reader, const json_t *object, const char *key, uint64_t limit)
{
	uint64_t value = number(reader, object, key);

	reader->bad |= json_object_get(object, key) == NULL || value >= limit;
	return value < limit ? value : 0;
}

static const char *
text(struct line_reader *reader, const json_t *object, const char *key)
{
	const char *value = json_string_value(json_object_get(object, key));

	reader->bad |= value == NULL;
	return value != NULL ? value : "";
}

static int
take_event(struct line_reader *reader, const json_t *line, struct lcore *lcore __rte_unused)
{
	uint64_t index = below(reader, line, "index", RUN_VALUES - 1);
	const char *name = text(reader, line, "name"), *unit = text(reader, line, "unit");
	const char *error = json_string_value(json_object_get(line, "error"));
	double scale = json_number_value(json_object_get(line, "scale"));

	if (reader->bad || !scale_is_sane(scale))
		return LINE_DAMAGED;
	if (error != NULL)
		run_warn_for_good(reader->run, "An event was not counted. ", error);
	reader->events[1 + index] = run_event(reader->run, name, unit, scale);
	return RTE_MIN(reader->events[1 + index], 0);
}

static int
take_region(struct line_reader *reader, const json_t *line, struct lcore *lcore __rte_unused)
{
	uint64_t id = below(reader, line, "id", RTE_PMU_REGION_MAX);
	const json_t *spans = json_object_get(line, "spans");
	const char *name = text(reader, line, "name"), *span;
	struct region *region;

	if (reader->bad)
		return LINE_DAMAGED;
	region = reader->regions[id] = run_region(reader->run, name);
	while (region->nb_spans < RTE_PMU_REGION_MAX_SPANS &&
	       (span = json_string_value(json_array_get(spans, region->nb_spans))) != NULL)
		region->spans[region->nb_spans++] = cli_need(strdup(span));
	return 0;
}

static int64_t
usual_interval(const struct line_reader *reader)
{
	json_int_t ms = get_integer(reader->process->info, "interval_ms");

	return (ms > 0 && ms < MAX_INTERVAL_MS ? ms : MAX_INTERVAL_MS) * 1000000;
}

static int
take_interval(struct line_reader *reader, const json_t *line, struct lcore *lcore __rte_unused)
{
	int64_t start = (int64_t)below(reader, line, "start_ns", TIME_MAX);
	int64_t end = (int64_t)below(reader, line, "end_ns", TIME_MAX), middle;
	struct run *run = reader->run;

	reader->wanted = false;
	if (reader->lines_due >= 0 && reader->end != 0)
		run_warn(run, "%s: some intervals lack some of their lines.",
			 reader->process->path);
	if (reader->bad)
		return LINE_DAMAGED;
	/* The wall clock may have been set back. */
	reader->start = RTE_MIN(start, end);
	reader->end = end;
	middle = reader->start + (end - reader->start) / 2;
	reader->wanted = middle >= run->from && middle < run->to;
	reader->lines_due = (int64_t)number(reader, line, "lines");
	reader->nb_slow = 0;
	reader->process->end = RTE_MAX(reader->process->end, end);
	run->end = RTE_MAX(run->end, end);
	if (number(reader, line, "lost") > 0)
		run_warn(run,
			 "%s: some intervals were lost, "
			 "because the disk was full or memory ran out.",
			 reader->process->path);
	if (number(reader, line, "not_an_lcore") > 0)
		run_warn(run, "Threads that are not lcores called regions, and were not measured. "
			      "They need rte_thread_register().");
	if (reader->wanted && (start < run->from || end > run->to))
		run_warn(run,
			 "A recording can be cut only between its intervals, so the figures cover "
			 "the intervals whose middle is within --from and --to.");
	/* The timeline must not seem finer than the intervals, nor be coarsened by one late one. */
	if (reader->wanted)
		run_slot(run, RTE_MAX(run->start, run->from) +
				      RTE_MIN(end - reader->start, usual_interval(reader)) *
					      (RUN_SLOTS - 1));
	return 0;
}

static int
take_lcore(struct line_reader *reader, const json_t *line, struct lcore *lcore)
{
	static const char *const mistakes[] = { "bad_ids", "unmatched", "too_deep", "no_memory" };
	uint64_t elapsed = number(reader, line, "elapsed"),
		 cost = number(reader, line, "pair_cost");

	if (reader->bad)
		return LINE_DAMAGED;
	if (!reader->wanted)
		return 0;
	lcore->elapsed += elapsed;
	lcore->pair_cost = cost;
	lcore->unwatched |= number(reader, line, "unwatched") != 0;
	for (size_t i = 0; i < RTE_DIM(mistakes); i++)
		lcore->mistakes += number(reader, line, mistakes[i]);
	lcore_share_out(reader->run, lcore, reader->start, reader->end,
			(struct slot){ .elapsed = (double)elapsed });
	return 0;
}

/* Pairs of the step from the previous bucket, and a count. */
static bool
next_bin(struct line_reader *reader, const json_t *pairs, size_t *at, uint64_t limit,
	 uint64_t *bucket, uint64_t *count)
{
	if (*at >= json_array_size(pairs))
		return false;
	*bucket += whole(reader, json_array_get(pairs, (*at)++));
	*count = whole(reader, json_array_get(pairs, (*at)++));
	reader->bad |= *bucket >= limit || *at > json_array_size(pairs);
	return !reader->bad;
}

static void
take_figure(struct line_reader *reader, const json_t *from, struct figure *figure)
{
	const json_t *hist = json_object_get(from, "hist"), *spans = json_object_get(from, "spans");
	uint64_t bucket = 0, count;

	figure->calls = number(reader, from, "calls");
	figure->skipped = number(reader, from, "skipped");
	figure->items = number(reader, from, "items");
	figure->total = number(reader, from, "total");
	figure->inner = number(reader, from, "inner");
	figure->inner_unknown = number(reader, from, "inner_unknown");
	figure->idle_calls = number(reader, from, "idle_calls");
	figure->idle_skipped = number(reader, from, "idle_skipped");
	figure->idle_total = number(reader, from, "idle_total");
	figure->overhead = number(reader, from, "overhead");
	figure->spread.max = number(reader, from, "max");
	reader->bad |= !json_is_object(from) || figure->inner > figure->total;
	for (unsigned int span = 0; span < RTE_PMU_REGION_MAX_SPANS; span++)
		figure->spans[span] = whole(reader, json_array_get(spans, span));
	for (size_t at = 0; next_bin(reader, hist, &at, RECORDED_BUCKETS, &bucket, &count);)
		spread_add_bucket(
			&figure->spread,
			bucket == RECORDED_BUCKETS - 1 ? spread_bucket(figure->spread.max) : bucket,
			count);
}

static bool
parse_call(struct line_reader *reader, const json_t *from, struct call *call)
{
	const json_t *values = json_object_get(from, "values");

	call->time = (int64_t)below(reader, from, "time_ns", TIME_MAX);
	call->cpu = (int)below(reader, from, "cpu", INT32_MAX);
	call->items = number(reader, from, "items");
	call->span = RTE_MIN(number(reader, from, "span"), (uint64_t)RTE_PMU_REGION_MAX_SPANS);
	call->idle = number(reader, from, "idle") != 0;
	call->preempted = number(reader, from, "preempted") != 0;
	call->ticks = whole(reader, json_array_get(values, 0));
	if (call->gap)
		call->region = reader->regions[below(reader, from, "after", RTE_PMU_REGION_MAX)];
	for (unsigned int i = 1; i < RUN_VALUES; i++) {
		if (reader->events[i] <= 0 || !json_is_integer(json_array_get(values, i)))
			continue;
		call->values[call->nb_values].event = reader->events[i];
		call->values[call->nb_values++].value = whole(reader, json_array_get(values, i));
	}
	return !reader->bad && call->region != NULL;
}

/* A slow call has a time of its own, by which it is filtered. */
static void
take_slow(struct line_reader *reader, const json_t *line, struct lcore *lcore,
	  struct region *region)
{
	struct run *run = reader->run;
	const json_t *from;
	size_t i;

	json_array_foreach(json_object_get(line, "slow"), i, from) {
		struct call call = { .lcore = lcore, .region = region, .gap = region == NULL };

		if (!parse_call(reader, from, &call) || call.time < run->from ||
		    call.time >= run->to || !filter_has_region(&run->filter, call.region->name))
			continue;
		run_add_slow(run, &call);
		calls_insert(reader->slow, &reader->nb_slow, DROP_CALLS, &call);
		if (run->observer != NULL && run->observer->call != NULL)
			run->observer->call(&call, 0, false);
	}
	if (reader->wanted && number(reader, line, "stalls") > i)
		run_warn(run,
			 "Lcore %u had more stalls in an interval than a recording keeps, so only "
			 "the longest are listed.",
			 lcore->id);
}

static void
parse_row(struct line_reader *reader, const json_t *line, struct row *part)
{
	const json_t *events = json_object_get(line, "events"),
		     *bursts = json_object_get(line, "bursts");
	uint64_t size = 0, count;

	part->calls = number(reader, line, "calls");
	part->idle_calls = number(reader, line, "idle_calls");
	part->items = number(reader, line, "items");
	part->unread_calls = number(reader, line, "unread_calls");
	part->preempted_calls = number(reader, line, "preempted_calls");
	part->bursts = cli_need(calloc(BURST_SIZES, sizeof(uint64_t)));
	for (size_t at = 0; next_bin(reader, bursts, &at, BURST_SIZES, &size, &count);)
		part->bursts[size] += count;
	reader->bad |= json_array_size(events) == 0;
	for (size_t i = 0; i < RTE_MIN(json_array_size(events), (size_t)RUN_VALUES); i++)
		if (i == 0 || (reader->events[i] > 0 && part->figures[reader->events[i]] == NULL))
			take_figure(reader, json_array_get(events, i),
				    row_figure(part, reader->events[i]));
}

static int
take_figures(struct line_reader *reader, const json_t *line, struct lcore *lcore)
{
	struct region *region = reader->regions[below(reader, line, "region", RTE_PMU_REGION_MAX)];
	struct row part = { .lcore = lcore, .region = region }, *row;
	struct run *run = reader->run;

	parse_row(reader, line, &part);
	reader->bad |= region == NULL;
	row = reader->wanted && !reader->bad ? run_row(run, lcore, region) : NULL;
	if (row != NULL) {
		const struct figure *time = row_figure(&part, EVENT_TSC);
		struct slot busy = { 0 };

		row_merge(row, &part);
		*(region->nb_spans > 0 ? &busy.busy_in_laps : &busy.busy) =
			(double)(time->total - time->inner);
		lcore_share_out(run, lcore, reader->start, reader->end, busy);
		if (run->observer != NULL && run->observer->figures != NULL)
			run->observer->figures(&part, reader->start, reader->end);
	}
	row_clear(&part);
	if (reader->bad)
		return LINE_DAMAGED;
	take_slow(reader, line, lcore, region);
	return 0;
}

static int
take_gaps(struct line_reader *reader, const json_t *line, struct lcore *lcore)
{
	take_slow(reader, line, lcore, NULL);
	return 0;
}

static void
add_to(json_t *object, const char *key, uint64_t value)
{
	uint64_t sum = get_integer(object, key) + value;

	json_object_set_new(object, key,
			    json_integer((json_int_t)RTE_MIN(sum, (uint64_t)INT64_MAX)));
}

static int
take_samples(struct line_reader *reader, const json_t *line, struct lcore *lcore)
{
	const char *error = json_string_value(json_object_get(line, "error")), *address;
	const char *event = text(reader, line, "event");
	const struct observer *observer = reader->run->observer;
	json_t *count;

	if (error != NULL)
		run_warn(reader->run, "Lcore %u was not sampled. %s", lcore->id, error);
	if (!reader->wanted || reader->bad)
		return 0;
	if (reader->process->sample_event == NULL)
		reader->process->sample_event = cli_need(strdup(event));
	else if (strcmp(reader->process->sample_event, event) != 0)
		run_warn(reader->run, "Samples of %s and of %s are added together.",
			 reader->process->sample_event, event);
	lcore->lost_samples += number(reader, line, "lost");
	lcore->throttled += number(reader, line, "throttled");
	if (lcore->samples == NULL)
		lcore->samples = cli_need(json_object());
	json_object_foreach(json_object_get(line, "addresses"), address, count) {
		uint64_t samples = whole(reader, count);

		if (reader->bad)
			break;
		add_to(lcore->samples, address, samples);
		if (observer != NULL && observer->sample != NULL)
			observer->sample(lcore, reader->start, address, samples);
	}
	return 0;
}

static int
take_module(struct line_reader *reader, const json_t *line, struct lcore *lcore __rte_unused)
{
	char key[24];

	snprintf(key, sizeof(key), "%" PRIx64, number(reader, line, "start"));
	text(reader, line, "path");
	text(reader, line, "build_id");
	number(reader, line, "end");
	number(reader, line, "bias");
	if (!reader->bad)
		json_object_set_new(reader->process->modules, key, json_deep_copy(line));
	return 0;
}

/* The entry with a key, made from a template if there is none. */
static json_t *
entry(json_t *table, char *key, json_t *template)
{
	json_t *found = json_object_get(table, key);

	if (found == NULL)
		json_object_set(table, key, found = cli_need(template));
	json_decref(template);
	free(key);
	return found;
}

static json_int_t
pid_of(const struct line_reader *reader)
{
	return get_integer(reader->process->info, "pid");
}

static void
take_port(struct line_reader *reader, const json_t *from)
{
	struct drops drops = { .start = reader->start, .end = reader->end };
	json_t *port;

	drops.port = below(reader, from, "port", UINT16_MAX);
	for (unsigned int kind = 0; kind < DROP_KINDS; kind++)
		drops.total += drops.counts[kind] = number(reader, from, drop_kinds[kind]);
	port = json_pack("{sI si ss}", "pid", pid_of(reader), "port", drops.port, "name",
			 text(reader, from, "name"));
	port = entry(reader->run->ports, cli_format("%lld %u", pid_of(reader), drops.port), port);
	for (unsigned int kind = 0; kind < DROP_KINDS; kind++)
		add_to(port, drop_kinds[kind], reader->bad ? 0 : drops.counts[kind]);
	if (reader->bad || drops.total == 0)
		return;
	drops.nb_calls = reader->nb_slow;
	memcpy(drops.calls, reader->slow, sizeof(drops.calls));
	run_add_drops(reader->run, reader->process, &drops);
}

static void
take_queue(struct line_reader *reader, const json_t *from)
{
	unsigned int id = below(reader, from, "lcore", UINT32_MAX);
	unsigned int port = below(reader, from, "port", UINT16_MAX);
	unsigned int number_in_port = below(reader, from, "queue", UINT16_MAX);
	const char *way = text(reader, from, "direction");
	double gap = (double)number(reader, from, "max_gap") * 1e9 / reader->process->tsc_hz;
	json_t *queue;

	if (reader->bad || !filter_has_lcore(&reader->run->filter, id))
		return;
	queue = json_pack("{sI si ss si sI sf}", "pid", pid_of(reader), "port", port, "direction",
			  way, "queue", number_in_port, "lcore", (json_int_t)id, "max_gap_ns", 0.0);
	queue = entry(reader->run->queues,
		      cli_format("%lld %u %s %u %u", pid_of(reader), port, way, number_in_port, id),
		      queue);
	add_to(queue, "packets", number(reader, from, "packets"));
	add_to(queue, "calls", number(reader, from, "calls"));
	if (gap > json_real_value(json_object_get(queue, "max_gap_ns")))
		json_object_set_new(queue, "max_gap_ns", json_real(gap));
}

static int
take_source(struct line_reader *reader, const json_t *line, struct lcore *lcore __rte_unused)
{
	const json_t *data = json_object_get(line, "data"), *item;
	size_t i;

	if (strcmp(text(reader, line, "name"), "ethdev") != 0 &&
	    strcmp(text(reader, line, "name"), "host") != 0)
		return 0;
	json_array_foreach(json_object_get(data, "notes"), i, item)
		if (json_is_string(item))
			run_warn_for_good(reader->run, "", json_string_value(item));
	if (!reader->wanted)
		return 0;
	json_array_foreach(json_object_get(data, "ports"), i, item)
		take_port(reader, item);
	json_array_foreach(json_object_get(data, "queues"), i, item)
		take_queue(reader, item);
	return 0;
}

static int
take_end(struct line_reader *reader, const json_t *line __rte_unused,
	 struct lcore *lcore __rte_unused)
{
	reader->process->ended = true;
	return 0;
}

static const struct line_type {
	const char *name;
	int (*take)(struct line_reader *reader, const json_t *line, struct lcore *lcore);
	bool of_lcore;
} types[] = {
	{ "figures", take_figures, true }, { "lcore", take_lcore, true },
	{ "gaps", take_gaps, true },	   { "samples", take_samples, true },
	{ "interval", take_interval },	   { "source", take_source },
	{ "event", take_event },	   { "region", take_region },
	{ "module", take_module },	   { "end", take_end },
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
	name = text(reader, line, "type");
	while (type < types + RTE_DIM(types) && strcmp(type->name, name) != 0)
		type++;
	/* A later version may add kinds of line, but this may as well be a damaged one. */
	if (type == types + RTE_DIM(types)) {
		if (!reader->bad)
			run_warn(reader->run,
				 "%s has lines of a kind that this version does not know, "
				 "\"%.40s\". They are left out.",
				 reader->process->path, name);
		return reader->bad ? LINE_DAMAGED : 0;
	}
	if (type->of_lcore) {
		uint64_t id = below(reader, line, "lcore", UINT32_MAX);

		if (reader->bad)
			return LINE_DAMAGED;
		lcore = run_lcore(reader->run, reader->process, id);
		if (lcore == NULL || !lcore->shown)
			return lcore == NULL ? -1 : 0;
	}
	ret = type->take(reader, line, lcore);
	return ret == 0 && reader->bad ? LINE_DAMAGED : ret;
}
