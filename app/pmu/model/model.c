/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <assert.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include "base/text.h"
#include "model/model.h"
#include "symbols/symbols.h"
#include "stats/rank.h"

#define FIRST_WINDOW_SHIFT 10

static_assert(RUN_MAX_EVENTS >= PMU_ROW_COLUMNS, "Any one process's events must fit a run.");
static_assert(PMU_COLUMN_TIME == 0, "Time is a run's first event, and a zeroed numbering's.");

static const size_t header_texts[] = {
	offsetof(struct header, program), offsetof(struct header, host),
	offsetof(struct header, arch),	  offsetof(struct header, kernel),
	offsetof(struct header, cpu),	  offsetof(struct header, model),
	offsetof(struct header, dpdk),
};

#define HEADER_TEXT(header, i) (*(char **)RTE_PTR_ADD(header, header_texts[i]))

struct run *
run_create(const struct filter *filter)
{
	struct run *run = cli_need(calloc(1, sizeof(*run)));

	if (filter != NULL)
		run->filter = *filter;
	run->start = run->to = TIME_MAX;
	run->window_shift = FIRST_WINDOW_SHIFT;
	run_event(run, "tsc", "ticks", "dpdk", 1, NULL);
	return run;
}

static void
lcore_clear(struct lcore *lcore)
{
	lcore_free_timelines(lcore);
	for (size_t i = 0; i < lcore->rows.count; i++) {
		pmu_row_clear(&lcore->rows.at[i]->stats);
		free(lcore->rows.at[i]->quiet);
	}
	for (unsigned int i = 0; i < RUN_MAX_EVENTS; i++) {
		if (lcore->counters[i] != NULL)
			pmu_hist_clear(&lcore->counters[i]->steps.hist);
		free(lcore->counters[i]);
	}
	TABLE_CLEAR(lcore->rows);
	TABLE_CLEAR(lcore->sampled);
	free(lcore->hang);
	*lcore = (struct lcore){
		.process = lcore->process, .id = lcore->id, .shown = lcore->shown, .cpu = -1
	};
}

void
run_restart(struct run *run)
{
	for (size_t p = 0; p < run->processes.count; p++)
		for (size_t l = 0; l < run->processes.at[p]->lcores.count; l++)
			lcore_clear(run->processes.at[p]->lcores.at[l]);
	for (size_t i = 0; i < run->sections.count; i++) {
		run->sections.at[i]->clear(run->sections.at[i]->state);
		free(run->sections.at[i]->state);
	}
	LIST_CLEAR(run->sections);
	warnings_clear(&run->warnings, true);
	run->nb_slow = 0;
	run->slow_floor_ns = 0;
	run->restarts++;
}

static void
process_clear(struct process *process)
{
	for (size_t i = 0; i < RTE_DIM(header_texts); i++)
		free(HEADER_TEXT(&process->header, i));
	for (unsigned int i = 0; i < process->nb_recordings; i++)
		free(process->recordings[i].path);
	json_decref(process->tuning);
	LIST_CLEAR(process->modules);
	LIST_CLEAR(process->lcores);
	free(process->path);
	free(process->sample_event);
}

void
run_free(struct run *run)
{
	if (run == NULL)
		return;
	run_restart(run);
	for (size_t i = 0; i < run->processes.count; i++)
		process_clear(run->processes.at[i]);
	for (size_t i = 0; i < run->regions.count; i++) {
		for (unsigned int span = 1; span < PMU_SPANS; span++)
			free(run->regions.at[i]->spans[span]);
		free(run->regions.at[i]->name);
		free(run->regions.at[i]->device);
	}
	for (size_t i = 0; i < run->events.count; i++) {
		free(run->events.at[i]->name);
		free(run->events.at[i]->unit);
		free(run->events.at[i]->pmu);
		free(run->events.at[i]->set);
	}
	LIST_CLEAR(run->processes);
	TABLE_CLEAR(run->regions);
	LIST_CLEAR(run->events);
	warnings_clear(&run->warnings, false);
	symbols_free(run->names);
	free(run->folder);
	free(run->trace);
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
run_warn_of_mistake(struct run *run, enum pmu_mistake kind, const struct lcore *lcore,
		    uint64_t count)
{
	char id[64];

	if (count == 0)
		return;
	snprintf(id, sizeof(id), "mistake-%s", pmu_mistake_kinds[kind].key);
	for (char *c = id; *c != '\0'; c++)
		*c = pmu_name_fold(*c);
	RUN_WARN(run, id,
		 lcore != NULL ? "Some calls of regions on {lcores} could not be measured "
				 "({detail}). Occurrences: {count}." :
				 "Some calls of regions could not be measured ({detail}). "
				 "Occurrences: {count}.",
		 .detail = pmu_mistake_kinds[kind].text, .lcore = lcore != NULL ? &lcore->id : NULL,
		 .count = count);
}

void
run_warn_of_foreign_threads(struct run *run)
{
	RUN_WARN(run, "not-an-lcore",
		 "Threads that are not lcores called regions, and were not measured. "
		 "They need rte_thread_register().");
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
run_event(struct run *run, const char *name, const char *unit, const char *pmu, double scale,
	  const char *set)
{
	char *mended = mended_copy(name), *mended_set = set != NULL ? mended_copy(set) : NULL;
	size_t i = 0;

	while (i < run->events.count &&
	       (strcmp(run->events.at[i]->name, mended) != 0 ||
		strcmp(run->events.at[i]->set ?: "", mended_set ?: "") != 0))
		i++;
	if (i == run->events.count && i < RUN_MAX_EVENTS) {
		*(LIST_NEW(run->events)) =
			(struct event){ mended, mended_copy(unit),
					pmu != NULL ? mended_copy(pmu) : NULL, scale, mended_set };
	} else {
		free(mended);
		free(mended_set);
	}
	return i < RUN_MAX_EVENTS ?
		       (int)i :
		       run_fail(run, "it has more than %u different events.", RUN_MAX_EVENTS);
}

static int
by_name(const void *a, const void *b)
{
	return strcmp(((const struct region *)a)->name, ((const struct region *)b)->name);
}

struct region *
run_region(struct run *run, const char *name)
{
	struct region wanted = { .name = mended_copy(name) };
	struct region *region = TABLE_GET(run->regions, &wanted, by_name);

	if (region->name != wanted.name)
		free(wanted.name);
	return region;
}

unsigned int
run_span(struct run *run, struct region *region, const char *name)
{
	for (unsigned int span = 1; span < PMU_SPANS; span++) {
		if (region->spans[span] == NULL)
			region->spans[span] = cli_format("%s", name);
		if (strcmp(region->spans[span], name) == 0)
			return span;
	}
	RUN_WARN(run, "too-many-spans",
		 "The processes have too many different kinds of span in {names}, so some are "
		 "not listed. Name one recording to see all of its own.",
		 .name = region->name, .lasting = true);
	return 0;
}

void *
run_section(struct run *run, size_t size, void (*clear)(void *state))
{
	struct run_section *section;

	for (size_t i = 0; i < run->sections.count; i++)
		if (run->sections.at[i]->clear == clear)
			return run->sections.at[i]->state;
	section = LIST_NEW(run->sections);
	*section = (struct run_section){ clear, cli_need(calloc(1, size)) };
	return section->state;
}

struct process *
run_process(struct run *run, const char *path, const struct header *header)
{
	struct process *process = LIST_NEW(run->processes);

	*process = (struct process){ .header = *header,
				     .path = cli_need(strdup(path)),
				     .start = header->start,
				     .end = header->start };
	for (size_t i = 0; i < RTE_DIM(header_texts); i++)
		if (HEADER_TEXT(header, i) != NULL)
			HEADER_TEXT(&process->header, i) = mended_copy(HEADER_TEXT(header, i));
	run->start = RTE_MIN(run->start, header->start);
	run->end = RTE_MAX(run->end, header->start);
	return process;
}

bool
header_matches(const struct header *a, const struct header *b)
{
	bool same = a->pid == b->pid && a->secondary == b->secondary && a->tsc_hz == b->tsc_hz;

	for (size_t i = 0; same && i < RTE_DIM(header_texts); i++)
		/* Two versions of the library may have different names for one CPU. */
		same = header_texts[i] == offsetof(struct header, model) ||
		       strcmp(HEADER_TEXT(a, i) ?: "", HEADER_TEXT(b, i) ?: "") == 0;
	return same;
}

bool
runs_are_of_one_process(const struct run *a, const struct run *b)
{
	const struct process *first = a->processes.at[0], *second = b->processes.at[0];
	bool one = first->header.pid >= 0 && header_matches(&first->header, &second->header) &&
		   first->start < second->end && second->start < first->end;

	for (size_t i = 0; one && i < a->regions.count; i++)
		one = TABLE_FIND(b->regions, a->regions.at[i], by_name) == NULL;
	return one;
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
	if (process->lcores.count == PROCESS_MAX_LCORES || run->nb_lcores == RUN_MAX_LCORES ||
	    id > UINT32_MAX) {
		run_fail(run, "it has more than %u lcores, or one with an impossible id.",
			 run->nb_lcores == RUN_MAX_LCORES ? RUN_MAX_LCORES : PROCESS_MAX_LCORES);
		return NULL;
	}
	run->nb_lcores++;
	lcore = LIST_NEW(process->lcores);
	memmove(&process->lcores.at[place + 1], &process->lcores.at[place],
		(process->lcores.count - 1 - place) * sizeof(void *));
	process->lcores.at[place] = lcore;
	*lcore = (struct lcore){
		.process = process, .id = id, .shown = filter_has_lcore(&run->filter, id), .cpu = -1
	};
	return lcore;
}

static int
by_region(const void *a, const void *b)
{
	return COMPARE((uintptr_t)((const struct row *)a)->region,
		       (uintptr_t)((const struct row *)b)->region);
}

struct row *
lcore_row(const struct lcore *lcore, struct region *region)
{
	return TABLE_FIND(lcore->rows, &(struct row){ .region = region }, by_region);
}

struct row *
run_row(struct run *run, struct lcore *lcore, struct region *region)
{
	struct row wanted = { lcore, region }, *row = lcore_row(lcore, region);

	if (row != NULL || !lcore->shown || !filter_has_region(&run->filter, region->name))
		return row;
	return TABLE_GET(lcore->rows, &wanted, by_region);
}

struct counter *
run_counter(struct lcore *lcore, unsigned int event)
{
	if (lcore->counters[event] == NULL) {
		lcore->counters[event] = cli_need(malloc(sizeof(struct counter)));
		*lcore->counters[event] = (struct counter){
			.lcore = lcore,
			.event = event,
			.change = timeline_create(),
			.change_ns = timeline_create(),
		};
	}
	return lcore->counters[event];
}

void
stats_renumber(struct pmu_row *stats, struct numbering numbering)
{
	struct pmu_row own = { .width = stats->width, .figures = stats->figures };
	bool taken[RUN_MAX_EVENTS] = { 0 };

	assert(own.width <= PMU_ROW_COLUMNS);
	stats->width = 0;
	stats->figures = NULL;
	/* Time comes first, so this also passes over unknown columns and an event that is tsc. */
	for (unsigned int c = 0; c < own.width; c++) {
		struct pmu_figure *from = &own.figures[c], *to;

		if (taken[numbering.columns[c]])
			continue;
		taken[numbering.columns[c]] = true;
		to = stats_figure(stats, numbering.columns[c]);
		*to = *from;
		from->hist = (struct pmu_hist){ 0 };
		memset(to->sums.spans, 0, sizeof(to->sums.spans));
		for (unsigned int span = 1; span < PMU_SPANS; span++)
			if (numbering.spans[span] != 0)
				to->sums.spans[numbering.spans[span]] += from->sums.spans[span];
	}
	pmu_row_clear(&own);
}

uint64_t
lcore_elapsed(const struct lcore *lcore)
{
	uint64_t elapsed = 0;

	for (unsigned int i = 0; i < PROCESS_MAX_RECORDINGS; i++)
		elapsed = RTE_MAX(elapsed, lcore->accounts[i].elapsed);
	return elapsed;
}

static double
call_ns(const void *item)
{
	const struct call *call = item;

	return ticks_to_ns(call->lcore, (double)call->ticks);
}

void
calls_insert(struct call *calls, unsigned int *count, unsigned int room, const struct call *call)
{
	pmu_rank_insert(calls, count, room, call, sizeof(*call), call_ns);
}

void
calls_put(struct call *calls, unsigned int *count, unsigned int room, const struct call *call)
{
	for (unsigned int i = 0; call->tsc != 0 && i < *count; i++) {
		if (calls[i].lcore == call->lcore && calls[i].tsc == call->tsc) {
			calls[i] = *call;
			return;
		}
	}
	calls_insert(calls, count, room, call);
}

void
run_add_slow(struct run *run, const struct call *call)
{
	double ns = call_ns(call);

	if (unlikely(run->tracker != NULL))
		run->tracker->slow(run, call);
	if (ns <= run->slow_floor_ns)
		return;
	calls_insert(run->slow, &run->nb_slow, RUN_MAX_SLOW, call);
	if (run->nb_slow == RUN_MAX_SLOW)
		run->slow_floor_ns = call_ns(&run->slow[RUN_MAX_SLOW - 1]);
}

void
run_list_slow(struct run *run, const struct call *call)
{
	run_add_slow(run, call);
	if (run->observer != NULL && run->observer->call != NULL)
		run->observer->call(call, 0, false);
}
