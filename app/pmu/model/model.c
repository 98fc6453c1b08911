/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "model/model.h"

#define MAX_WARNINGS 200
#define FIRST_SLOT_SHIFT 10

const char *const drop_kinds[DROP_KINDS] = { "imissed", "rx_nombuf", "ierrors", "oerrors" };

void *
list_grow(void *array, size_t count)
{
	return (count & (count - 1)) == 0 ?
		       cli_need(reallocarray(array, 2 * count + 1, sizeof(void *))) :
		       array;
}

struct run *
run_create(const struct filter *filter)
{
	struct run *run = cli_need(calloc(1, sizeof(*run)));

	if (filter != NULL)
		run->filter = *filter;
	run->start = run->to = TIME_MAX;
	run->slot_shift = FIRST_SLOT_SHIFT;
	run->warnings = cli_need(json_array());
	run->lasting = cli_need(json_array());
	run->ports = cli_need(json_object());
	run->queues = cli_need(json_object());
	run->region_by_name = cli_need(json_object());
	run_event(run, "tsc", "ticks", 1);
	return run;
}

void
row_clear(struct row *row)
{
	for (unsigned int i = 0; i < RUN_MAX_EVENTS; i++) {
		if (row->figures[i] != NULL)
			free(row->figures[i]->spread.counts);
		free(row->figures[i]);
	}
	free(row->bursts);
	*row = (struct row){ .lcore = row->lcore, .region = row->region };
}

static void
lcore_clear(struct lcore *lcore)
{
	for (size_t i = 0; i < lcore->rows.count; i++) {
		row_clear(lcore->rows.at[i]);
		free(lcore->rows.at[i]);
	}
	for (unsigned int i = 0; i < RUN_MAX_EVENTS; i++) {
		if (lcore->counters[i] != NULL) {
			free(lcore->counters[i]->steps.counts);
			free(lcore->counters[i]->timeline);
		}
		free(lcore->counters[i]);
	}
	free(lcore->rows.at);
	free(lcore->timeline);
	json_decref(lcore->row_by_name);
	json_decref(lcore->samples);
	*lcore =
		(struct lcore){ .process = lcore->process, .id = lcore->id, .shown = lcore->shown };
}

void
run_restart(struct run *run)
{
	for (size_t p = 0; p < run->processes.count; p++)
		for (size_t l = 0; l < run->processes.at[p]->lcores.count; l++)
			lcore_clear(run->processes.at[p]->lcores.at[l]);
	json_array_clear(run->warnings);
	json_array_extend(run->warnings, run->lasting);
	json_object_clear(run->ports);
	json_object_clear(run->queues);
	run->nb_slow = run->nb_drops = 0;
	run->drop_intervals = 0;
	run->slow_floor_ns = 0;
}

static void
process_free(struct process *process)
{
	for (size_t i = 0; i < process->lcores.count; i++)
		free(process->lcores.at[i]);
	free(process->lcores.at);
	free(process->path);
	free(process->sample_event);
	json_decref(process->info);
	json_decref(process->modules);
	free(process);
}

void
run_free(struct run *run)
{
	run_restart(run);
	for (size_t i = 0; i < run->processes.count; i++)
		process_free(run->processes.at[i]);
	for (size_t i = 0; i < run->regions.count; i++) {
		for (unsigned int span = 0; span < run->regions.at[i]->nb_spans; span++)
			free(run->regions.at[i]->spans[span]);
		free(run->regions.at[i]->name);
		free(run->regions.at[i]);
	}
	for (size_t i = 0; i < run->events.count; i++) {
		free(run->events.at[i]->name);
		free(run->events.at[i]->unit);
		free(run->events.at[i]);
	}
	free(run->processes.at);
	free(run->regions.at);
	free(run->events.at);
	free(run->folder);
	free(run->trace);
	json_decref(run->warnings);
	json_decref(run->lasting);
	json_decref(run->ports);
	json_decref(run->queues);
	json_decref(run->region_by_name);
	free(run);
}

int
run_fail(struct run *run, const char *fmt, ...)
{
	char message[sizeof(run->error)];
	va_list args;

	va_start(args, fmt);
	vsnprintf(message, sizeof(message), fmt, args);
	va_end(args);
	memcpy(run->error, message, sizeof(message));
	return -1;
}

void
run_warn(struct run *run, const char *fmt, ...)
{
	size_t count = json_array_size(run->warnings);
	char message[2048];
	va_list args;

	va_start(args, fmt);
	vsnprintf(message, sizeof(message), fmt, args);
	va_end(args);
	if (count < MAX_WARNINGS)
		append_once(run->warnings, cli_json_string(message));
	else if (count == MAX_WARNINGS)
		append_once(run->warnings, json_string("There are more warnings than these."));
}

void
run_warn_for_good(struct run *run, const char *lead, const char *words)
{
	size_t count = json_array_size(run->warnings);

	run_warn(run, "%s%s", lead, words);
	if (count < MAX_WARNINGS && json_array_size(run->warnings) > count)
		json_array_append(run->lasting, json_array_get(run->warnings, count));
}

/* Names become keys of JSON objects, so they must be UTF-8. */
static char *
mended_copy(const char *text)
{
	json_t *string = cli_json_string(text);
	char *copy = cli_need(strdup(json_string_value(string)));

	json_decref(string);
	return copy;
}

int
run_event(struct run *run, const char *name, const char *unit, double scale)
{
	char *mended = mended_copy(name);
	size_t i = 0;

	while (i < run->events.count && strcmp(run->events.at[i]->name, mended) != 0)
		i++;
	if (i == run->events.count && i < RUN_MAX_EVENTS)
		*(LIST_NEW(run->events)) = (struct event){ mended, mended_copy(unit), scale };
	else
		free(mended);
	return i < RUN_MAX_EVENTS ?
		       (int)i :
		       run_fail(run, "it has more than %u different events.", RUN_MAX_EVENTS);
}

struct region *
run_region(struct run *run, const char *name)
{
	char *mended = mended_copy(name);
	const json_t *place = json_object_get(run->region_by_name, mended);
	struct region *region;

	if (place != NULL) {
		free(mended);
		return run->regions.at[json_integer_value(place)];
	}
	json_object_set_new(run->region_by_name, mended,
			    json_integer((json_int_t)run->regions.count));
	region = LIST_NEW(run->regions);
	region->name = mended;
	return region;
}

struct process *
run_process(struct run *run, const char *path, json_t *info, double tsc_hz, int64_t start)
{
	struct process *process = LIST_NEW(run->processes);

	*process = (struct process){ .info = cli_need(info),
				     .path = cli_need(strdup(path)),
				     .tsc_hz = tsc_hz,
				     .start = start,
				     .end = start,
				     .modules = cli_need(json_object()) };
	run->start = RTE_MIN(run->start, start);
	run->end = RTE_MAX(run->end, start);
	return process;
}

struct lcore *
run_lcore(struct run *run, struct process *process, uint64_t id)
{
	size_t place = 0;
	struct lcore *lcore;

	while (place < process->lcores.count && process->lcores.at[place]->id < id)
		place++;
	if (place < process->lcores.count && process->lcores.at[place]->id == id)
		return process->lcores.at[place];
	if (run->nb_lcores == RUN_MAX_LCORES || id > UINT32_MAX) {
		run_fail(run, "it has more than %u lcores, or one with an impossible id.",
			 RUN_MAX_LCORES);
		return NULL;
	}
	run->nb_lcores++;
	lcore = LIST_NEW(process->lcores);
	memmove(&process->lcores.at[place + 1], &process->lcores.at[place],
		(process->lcores.count - 1 - place) * sizeof(void *));
	process->lcores.at[place] = lcore;
	*lcore = (struct lcore){ .process = process,
				 .id = id,
				 .shown = filter_has_lcore(&run->filter, id) };
	return lcore;
}

struct row *
lcore_row(const struct lcore *lcore, const struct region *region)
{
	const json_t *place = json_object_get(lcore->row_by_name, region->name);

	return place != NULL ? lcore->rows.at[json_integer_value(place)] : NULL;
}

struct row *
run_row(struct run *run, struct lcore *lcore, struct region *region)
{
	struct row *row = lcore_row(lcore, region);

	if (row != NULL || !lcore->shown || !filter_has_region(&run->filter, region->name))
		return row;
	if (lcore->row_by_name == NULL)
		lcore->row_by_name = cli_need(json_object());
	json_object_set_new(lcore->row_by_name, region->name,
			    json_integer((json_int_t)lcore->rows.count));
	row = LIST_NEW(lcore->rows);
	row->lcore = lcore;
	row->region = region;
	return row;
}

struct counter *
run_counter(struct lcore *lcore, unsigned int event)
{
	if (lcore->counters[event] == NULL) {
		struct counter *counter = cli_need(calloc(1, sizeof(*counter)));

		counter->lcore = lcore;
		counter->event = event;
		counter->timeline = cli_need(calloc(RUN_SLOTS, sizeof(*counter->timeline)));
		lcore->counters[event] = counter;
	}
	return lcore->counters[event];
}

struct figure *
row_figure(struct row *row, unsigned int event)
{
	if (row->figures[event] == NULL)
		row->figures[event] = cli_need(calloc(1, sizeof(struct figure)));
	return row->figures[event];
}

static void
figure_merge(struct figure *to, const struct figure *from)
{
	to->calls += from->calls;
	to->skipped += from->skipped;
	to->items += from->items;
	to->total += from->total;
	to->inner += from->inner;
	to->inner_unknown += from->inner_unknown;
	to->idle_calls += from->idle_calls;
	to->idle_skipped += from->idle_skipped;
	to->idle_total += from->idle_total;
	to->overhead = RTE_MAX(to->overhead, from->overhead);
	for (unsigned int span = 0; span < RTE_PMU_REGION_MAX_SPANS; span++)
		to->spans[span] += from->spans[span];
	spread_merge(&to->spread, &from->spread);
}

void
row_merge(struct row *to, const struct row *from)
{
	to->calls += from->calls;
	to->idle_calls += from->idle_calls;
	to->items += from->items;
	to->unread_calls += from->unread_calls;
	to->preempted_calls += from->preempted_calls;
	if (from->bursts != NULL && to->bursts == NULL)
		to->bursts = cli_need(calloc(BURST_SIZES, sizeof(uint64_t)));
	for (unsigned int size = 0; from->bursts != NULL && size < BURST_SIZES; size++)
		to->bursts[size] += from->bursts[size];
	for (unsigned int i = 0; i < RUN_MAX_EVENTS; i++)
		if (from->figures[i] != NULL)
			figure_merge(row_figure(to, i), from->figures[i]);
}

static void
lcore_halve_timelines(struct lcore *lcore)
{
	for (size_t i = 0; lcore->timeline != NULL && i < RUN_SLOTS; i++) {
		struct slot from = lcore->timeline[i], *to = &lcore->timeline[i / 2];

		lcore->timeline[i] = (struct slot){ 0 };
		to->elapsed += from.elapsed;
		to->busy += from.busy;
		to->busy_in_laps += from.busy_in_laps;
		to->longest = RTE_MAX(to->longest, from.longest);
	}
	for (unsigned int event = 0; event < RUN_MAX_EVENTS; event++) {
		struct counter_slot *timeline =
			lcore->counters[event] != NULL ? lcore->counters[event]->timeline : NULL;

		for (size_t i = 1; timeline != NULL && i < RUN_SLOTS; i++) {
			timeline[i / 2].change += timeline[i].change;
			timeline[i / 2].ns += timeline[i].ns;
			timeline[i] = (struct counter_slot){ 0 };
		}
	}
}

unsigned int
run_slot(struct run *run, int64_t time)
{
	uint64_t offset = RTE_MAX(time - RTE_MAX(run->start, run->from), (int64_t)0);

	for (; offset >> run->slot_shift >= RUN_SLOTS; run->slot_shift++)
		for (size_t p = 0; p < run->processes.count; p++)
			for (size_t l = 0; l < run->processes.at[p]->lcores.count; l++)
				lcore_halve_timelines(run->processes.at[p]->lcores.at[l]);
	return offset >> run->slot_shift;
}

struct slot *
lcore_slot(struct run *run, struct lcore *lcore, int64_t time)
{
	if (lcore->timeline == NULL)
		lcore->timeline = cli_need(calloc(RUN_SLOTS, sizeof(struct slot)));
	return &lcore->timeline[run_slot(run, time)];
}

void
lcore_share_out(struct run *run, struct lcore *lcore, int64_t start, int64_t end, struct slot ticks)
{
	struct slot *last = lcore_slot(run, lcore, RTE_MIN(end, run->to) - 1);
	struct slot *slot = lcore_slot(run, lcore, RTE_MIN(start, RTE_MIN(end, run->to) - 1));
	int64_t origin = RTE_MAX(run->start, run->from);
	double given = 0;

	/* The first and the last also take what is outside the timeline, so that the sums hold. */
	for (; slot <= last; slot++) {
		int64_t edge = (int64_t)(slot - lcore->timeline + 1) << run->slot_shift;
		double share =
			(slot == last ? 1 :
					(double)(origin - start + edge) / (double)(end - start)) -
			given;

		slot->elapsed += share * ticks.elapsed;
		slot->busy += share * ticks.busy;
		slot->busy_in_laps += share * ticks.busy_in_laps;
		given += share;
	}
}

static double
call_ns(const struct call *call)
{
	return ticks_to_ns(call->lcore, (double)call->ticks);
}

void
calls_insert(struct call *calls, unsigned int *count, unsigned int room, const struct call *call)
{
	unsigned int place = *count;

	while (place > 0 && call_ns(&calls[place - 1]) < call_ns(call))
		place--;
	if (place == room)
		return;
	*count += *count < room;
	memmove(&calls[place + 1], &calls[place], (*count - 1 - place) * sizeof(*call));
	calls[place] = *call;
}

void
run_add_slow(struct run *run, const struct call *call)
{
	struct slot *slot = lcore_slot(run, call->lcore, call->time);
	double ns = call_ns(call);

	slot->longest = RTE_MAX(slot->longest, ns);
	if (ns <= run->slow_floor_ns)
		return;
	calls_insert(run->slow, &run->nb_slow, RUN_MAX_SLOW, call);
	if (run->nb_slow == RUN_MAX_SLOW)
		run->slow_floor_ns = call_ns(&run->slow[RUN_MAX_SLOW - 1]);
}

void
run_add_drops(struct run *run, const struct process *process, const struct drops *drops)
{
	unsigned int place = run->nb_drops;

	if (run->observer != NULL && run->observer->drops != NULL)
		run->observer->drops(process, drops);
	run->drop_intervals++;
	while (place > 0 && run->drops[place - 1].total < drops->total)
		place--;
	if (place == RUN_MAX_DROPS)
		return;
	run->nb_drops += run->nb_drops < RUN_MAX_DROPS;
	memmove(&run->drops[place + 1], &run->drops[place],
		(run->nb_drops - 1 - place) * sizeof(*drops));
	run->drops[place] = *drops;
	run->drops[place].process = process;
}
