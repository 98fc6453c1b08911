/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <stdlib.h>
#include <string.h>

#include <rte_pmu_event.h>

#include "base/text.h"
#include "model/doubts.h"
#include "model/entries.h"

/* Counters are not read at the same instant, so a share that is truly 0 or 1 can be just outside.
 */
#define SHARE_SLACK 0.01

/* An estimate rests on only some of the calls, and the kernel's clock is not the tsc. */
#define CPU_TIME_SLACK 1.1

/* An estimate is rough if it is from fewer calls, or has a larger standard error. */
#define ROUGH_CALLS 10
#define ROUGH_ERROR 0.25

static bool
is_cpu_time(const struct event *event)
{
	const char *rest = pmu_name_after(event->name, "task-clock") ?:
				   pmu_name_after(event->name, "cpu-clock");

	return rest != NULL && (*rest == '\0' || *rest == ':');
}

/*
 * An exact count is held only to the lcore's time. It takes in part of its own system calls, which
 * a region's time leaves out, and the report shows that as its overhead.
 */
static void
doubt_cpu_time(struct run *run, const struct row *row, unsigned int column)
{
	struct pmu_estimate cpu = pmu_figure_estimate(&row->stats.figures[column]);
	uint64_t wall = pmu_figure_estimate(&row->stats.figures[PMU_COLUMN_TIME]).total;
	const struct event *event = run->events.at[column];

	if (!cpu.is_estimate)
		wall = RTE_MAX(wall, lcore_elapsed(row->lcore));
	if ((double)cpu.total * event->scale >
	    CPU_TIME_SLACK * ticks_to_ns(row->lcore, (double)wall))
		RUN_WARN(
			run, "cpu-time-above-wall-time",
			"{detail} comes to more CPU time than the time that passed, in {names} on "
			"{lcores}. Reading it costs too much beside such calls, or those that were "
			"measured are unlike the rest. Go by the time instead.",
			event->name, .lcore = &row->lcore->id, .name = row->region->name);
}

static void
doubt_shares(struct run *run, const struct row *row, const json_t *entry)
{
	const json_t *name;
	size_t i;

	json_array_foreach(doc_at(entry, "shares"), i, name) {
		double share = doc_number(doc_at(entry, "metrics"), json_string_value(name));

		if (share < -SHARE_SLACK || share > 1 + SHARE_SLACK)
			RUN_WARN(run, "share-out-of-range",
				 "{detail} is outside 0 to 100% in {names} on {lcores}, which no "
				 "share "
				 "can be. Its events do not count what its formula takes them to, "
				 "or "
				 "the calls are too short for them.",
				 json_string_value(name), .lcore = &row->lcore->id,
				 .name = row->region->name);
	}
}

/* A row with only a few calls left out is nearly exact, however few were timed. */
static void
doubt_sample(struct run *run, const struct row *row, const json_t *entry)
{
	const json_t *time = json_object_get(doc_at(entry, "events"), "tsc");
	double untimed = doc_number(time, "untimed_calls");

	if (summary_is_too_short(row->lcore, pmu_row_figure(&row->stats, PMU_COLUMN_TIME)))
		RUN_WARN(run, "calls-too-short",
			 "The calls of {names} are shorter than the error in timing one, so {it "
			 "has|they have} no percentiles, and {its|their} steps' costs are rough.",
			 .name = row->region->name);
	else if (untimed >= ROUGH_CALLS && (doc_number(time, "calls") - untimed < ROUGH_CALLS ||
					    doc_number(time, "sampling_error") > ROUGH_ERROR))
		RUN_WARN(run, "rough-estimates",
			 "The costs of {names} are rough, because too few calls were timed. Record "
			 "for longer, or with --exact.",
			 .name = row->region->name);
}

/* A set that did not open at all has a warning of its own, and no figures anywhere. */
static void
doubt_turns(struct run *run, const struct row *row)
{
	bool is_all = true;
	char *sets = NULL;

	for (unsigned int c = 0; c < run->events.count && row->stats.sums.calls > 0; c++) {
		const struct pmu_figure_sums *sums = &pmu_row_figure(&row->stats, c)->sums;
		const struct event *event = run->events.at[c];
		const char *before = c > 0 ? run->events.at[c - 1]->set : NULL;

		/* A set's first event stands for it. */
		if (event->set == NULL || strcmp(event->set, before ?: "") == 0 ||
		    event->has_failed)
			continue;
		if (sums->calls < sums->untimed + ROUGH_CALLS)
			cli_extend(&sets, "%s%s", sets != NULL ? ", " : "", event->set);
		else
			is_all = false;
	}
	if (sets != NULL)
		RUN_WARN(run, "few-turns",
			 "For {detail}, the turns met few calls of {names}, so those figures are "
			 "rough or missing. Record for longer, or fewer sets.",
			 is_all ? "every set" : sets, .name = row->region->name);
	free(sets);
}

void
doubt_row(struct run *run, const struct row *row, const json_t *entry)
{
	const char *metric;
	json_t *caveat;

	json_object_foreach(doc_at(entry, "caveats"), metric, caveat)
		RUN_WARN(run, "metric-caveat", "{detail}", json_string_value(caveat));
	if (row->stats.sums.unread_calls > 0)
		RUN_WARN(run, "unread-calls",
			 "{Lcores} could not read some event in some calls, "
			 "which are left out of that event's figures.",
			 .lcore = &row->lcore->id);
	doubt_sample(run, row, entry);
	doubt_turns(run, row);
	for (unsigned int c = 0; c < row->stats.width; c++) {
		if (row->stats.figures[c].sums.skipped > 0)
			RUN_WARN(run, "estimates",
				 "{detail} was measured on only some calls, so its figures are "
				 "estimates.",
				 run->events.at[c]->name);
		if (is_cpu_time(run->events.at[c]))
			doubt_cpu_time(run, row, c);
	}
	doubt_shares(run, row, entry);
}

/* The kernel's own events cannot fail to count, so that 0 is a true figure for them. */
static bool
is_hardware(const struct event *event)
{
	static const char *const others[] = { "", "dpdk", "software", "tracepoint", "breakpoint" };
	struct rte_pmu_event *resolved = NULL;
	const char *pmu = event->pmu;
	bool hardware = true;

	/*
	 * A trace has only names. One that this machine lacks is another CPU's, unless it has the
	 * colon of a tracepoint, or the blank of the name that stands in for a lost one.
	 */
	if (pmu == NULL && rte_pmu_event_resolve(event->name, -1, &resolved) < 0)
		return strpbrk(event->name, ": ") == NULL;
	for (size_t i = 0; i < RTE_DIM(others); i++)
		hardware &= strcmp(pmu != NULL ? pmu : resolved->pmu, others[i]) != 0;
	rte_pmu_event_free(resolved);
	return hardware;
}

/* Whether the lcore has read the event. It notes a count above 0. */
static bool
look_at(const struct lcore *lcore, struct event *event, unsigned int column)
{
	const struct counter *counter = lcore->counters[column];
	bool read = counter != NULL && counter->reads > 1;

	event->has_counted |= counter != NULL && (counter->last > 0 || counter->steps.max > 0);
	for (size_t i = 0; i < lcore->rows.count; i++) {
		const struct pmu_figure_sums *sums =
			&pmu_row_figure(&lcore->rows.at[i]->stats, column)->sums;

		read |= sums->calls > 0;
		event->has_counted |= sums->total > 0 || sums->idle_total > 0;
	}
	return read;
}

void
doubt_events(struct run *run)
{
	for (unsigned int c = PMU_COLUMN_OF(0); c < run->events.count; c++) {
		struct event *event = run->events.at[c];
		bool read = false;

		for (size_t p = 0; p < run->processes.count; p++)
			for (size_t l = 0; l < run->processes.at[p]->lcores.count; l++)
				read |= look_at(run->processes.at[p]->lcores.at[l], event, c);
		if (read && !event->has_counted && is_hardware(event))
			RUN_WARN(run, "event-stayed-zero",
				 "The hardware {event|events} {names} stayed at 0 throughout. That "
				 "may "
				 "be true, but a hypervisor or a CPU can accept an event and never "
				 "count it.",
				 .name = event->name);
	}
}
