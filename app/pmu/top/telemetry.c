/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Telemetry has totals. What they have gained since the last look goes into the model. */

#include <string.h>

#include "model/causes.h"
#include "model/lcores.h"
#include "top/top.h"
#include "top/totals.h"

struct telemetry {
	struct input input;
	struct client client;
	struct telemetry_wish wish;
	char prefix[NAME_MAX + 1]; /* Of the application that was found, for finding the next. */
	struct totals *totals; /* Of the last look, unless that failed. */
	json_t *summary;
};

/* One look's totals on their way into a run. */
struct look {
	struct run *run;
	struct process *process;
	const struct totals *now, *before; /* The latter is NULL at first. */
	unsigned int columns[PMU_ROW_COLUMNS];
};

static uint64_t
gain(uint64_t now, uint64_t before)
{
	return now - RTE_MIN(before, now);
}

/* NULL if the row is new, or has been reset since. */
static const struct total_row *
earlier_row(const struct look *look, unsigned int id, const struct total_row *now)
{
	const struct total_region *region = totals_region(look->before, id);

	for (size_t i = 0; region != NULL && i < region->rows.count; i++) {
		const struct total_row *row = region->rows.at[i];

		if (row->lcore != now->lcore)
			continue;
		if (row->stats.sums.calls <= now->stats.sums.calls &&
		    row->stats.sums.idle_calls <= now->stats.sums.idle_calls &&
		    row->elapsed <= now->elapsed)
			return row;
		RUN_WARN(look->run, "figures-reset",
			 "The application reset its figures, so this interval is not whole.");
	}
	return NULL;
}

static void
add_row(const struct look *look, const struct total_region *region, const struct total_row *now)
{
	static const unsigned int no_spans[PMU_SPANS];
	struct run *run = look->run;
	struct lcore *lcore = run_lcore(run, look->process, now->lcore);
	struct row part = { lcore, run_region(run, region->name) }, *row;
	const struct total_row *before;
	double work;

	for (unsigned int c = 0; c < now->stats.width; c++)
		run->events.at[look->columns[c]]->has_counted |=
			now->stats.figures[c].sums.total > 0;
	if (lcore == NULL || !lcore->shown)
		return;
	before = earlier_row(look, region->id, now);
	cli_need_ok(pmu_row_add(&part.stats, &now->stats));
	if (before != NULL)
		pmu_row_subtract(&part.stats, &before->stats);
	stats_renumber(&part.stats, (struct numbering){ look->columns, no_spans });
	part.stopwatch = stopwatch_of(&part.stats, region->has_spans);
	work = lcore_add_work(&lcore->accounts[0], &part);
	row = run_row(run, lcore, part.region);
	if (row != NULL) {
		if (now->stale)
			RUN_WARN(run, "figures-late",
				 "{Lcores} lost {its CPU|their CPUs} in mid-update, so the figures "
				 "are late.",
				 .lcore = &lcore->id);
		row->stopwatch = part.stopwatch;
		cli_need_ok(pmu_row_add(&row->stats, &part.stats));
		/* A row that is new says nothing of how long the interval was. */
		if ((before != NULL || look->before == NULL) && !lcore_is_followed(lcore))
			lcore->accounts[0].elapsed =
				now->elapsed - (before != NULL ? before->elapsed : 0);
		*timeline_at(run, &lcore->accounts[0].busy[part.stopwatch], 0) += work;
	}
	pmu_row_clear(&part.stats);
}

static void
add_lcore(const struct look *look, const struct total_lcore *now)
{
	const struct total_region *region = totals_region(look->now, now->figures.hang.region);
	struct lcore *lcore = run_lcore(look->run, look->process, now->id);
	struct pmu_lcore_figures figures = now->figures;
	const struct pmu_cause_sums *stalls_before = NULL;

	for (size_t i = 0; look->before != NULL && i < look->before->lcores.count; i++) {
		const struct pmu_lcore_figures *before = &look->before->lcores.at[i]->figures;

		if (look->before->lcores.at[i]->id == now->id)
			stalls_before = &look->before->lcores.at[i]->stalls;
		/* Figures that went back have been reset. */
		if (look->before->lcores.at[i]->id != now->id || before->elapsed > figures.elapsed)
			continue;
		figures.elapsed -= before->elapsed;
		pmu_lcore_sums_subtract(&figures.sums, &before->sums);
	}
	if (lcore == NULL)
		return;
	if (now->has_stalls)
		causes_add_sums(look->run, lcore, &now->stalls, stalls_before);
	lcore_add_figures(look->run, lcore, &figures,
			  region != NULL ? run_region(look->run, region->name) : NULL,
			  look->now->time);
	if (lcore_is_followed(lcore))
		lcore->accounts[0].elapsed = figures.elapsed;
}

static void
add_port(const struct look *look, const struct stock_port *now)
{
	struct port wanted = { look->process, now->id,
			       .name = now->name[0] != '\0' ? now->name : NULL };
	struct drops drops = { ports_find(look->run, look->process, now->id, wanted.name) ?:
				       ports_add(look->run, &wanted) };
	struct stock_port gained =
		stock_port_since(now, look->before != NULL ? &look->before->stock : NULL);

	for (unsigned int kind = 0; kind < DROP_BASIC_KINDS; kind++) {
		drops.counts[kind] = gained.counts[kind];
		drops.port->looked_at[kind] = true;
	}
	drops.port->has_packets = true;
	drops.port->received = gained.received;
	drops.port->sent = gained.sent;
	drops_add(look->run, &(struct drops *){ &drops }, 1, NULL);
}

/* An lcore's own elapsed time stops at its last call, and one that has stopped is not busy. */
static void
add_times(const struct look *look)
{
	double between =
		look->before != NULL ? (double)gain(look->now->began, look->before->ended) : 0;
	struct run *run = look->run;
	double longest = 0;

	for (size_t i = 0; i < look->process->lcores.count; i++) {
		struct lcore *lcore = look->process->lcores.at[i];
		struct account *account = &lcore->accounts[0];

		account->elapsed =
			RTE_MAX(account->elapsed, (uint64_t)(between / ticks_to_ns(lcore, 1)));
		*timeline_at(run, &account->measured, 0) = (double)account->elapsed;
		longest = fmax(longest, ticks_to_ns(lcore, (double)account->elapsed));
	}
	if (look->before == NULL)
		look->process->start = run->start =
			run->end - (int64_t)fmin(longest, (double)run->end);
}

static void
warn_of_mistakes(const struct look *look)
{
	const struct totals *before = look->before;

	for (unsigned int kind = 0; kind < PMU_MISTAKES; kind++)
		run_warn_of_mistake(look->run, kind, NULL,
				    gain(look->now->mistakes[kind],
					 before != NULL ? before->mistakes[kind] : 0));
	if (look->now->foreign_calls > (before != NULL ? before->foreign_calls : 0))
		run_warn_of_foreign_threads(look->run);
}

/* The model has a place for what telemetry does not tell. */
static void
amend(json_t *summary)
{
	json_t *entry;
	size_t i;

	json_array_foreach(doc_at(summary, "queues"), i, entry)
		json_object_set_new(entry, "max_gap_ns", json_null());
}

json_t *
totals_summarise(const struct totals *now, const struct totals *before, const char *name,
		 const struct filter *filter, bool detail)
{
	struct look look = { run_create(filter), .now = now, .before = before };
	struct header header = {
		.program = name,
		.model = now->model,
		.pid = now->pid,
		.tsc_hz = now->has_library ? now->tsc_hz : 1e9,
		.start = now->time - (look.before != NULL ? now->began - look.before->began : 0)
	};
	json_t *summary;

	look.process = run_process(look.run, name, &header);
	look.process->end = look.run->end = now->time;
	for (const struct event *event = now->events; event < now->events + PMU_ROW_COLUMNS;
	     event++)
		if (event->name != NULL)
			look.columns[event - now->events] =
				run_event(look.run, event->name, event->unit, event->pmu,
					  event->scale, event->set);
	for (size_t i = 0; i < now->lcores.count; i++)
		add_lcore(&look, now->lcores.at[i]);
	for (size_t r = 0; r < now->regions.count; r++)
		for (size_t i = 0; i < now->regions.at[r]->rows.count; i++)
			add_row(&look, now->regions.at[r], now->regions.at[r]->rows.at[i]);
	add_times(&look);
	sources_add_gain(look.run, look.process, now, before);
	for (size_t i = 0; i < now->stock.all.count; i++)
		add_port(&look, now->stock.all.at[i]);
	warn_of_mistakes(&look);
	summary = summary_create(look.run, detail);
	amend(summary);
	run_free(look.run);
	return summary;
}

/* One that has gone may have a successor with its prefix. */
static struct totals *
ask(struct telemetry *telemetry)
{
	const struct telemetry_wish *wish = &telemetry->wish;
	struct client *client = &telemetry->client;
	bool is_first = telemetry->summary == NULL;
	struct totals *totals = NULL;
	char *problem = NULL;

	if (client->fd < 0)
		problem = application_choose(wish->pid, is_first ? wish->prefix : telemetry->prefix,
					     &client->application);
	client->timed_out = false;
	if (problem == NULL)
		client_connect(client);
	if (problem == NULL && (totals = totals_ask(client, true)) == NULL)
		problem = cli_format("%s", client->error);
	if (totals != NULL && !totals->has_library) {
		totals_free(totals);
		totals = NULL;
		client_close(client);
		problem = cli_format("the application does not use dpdk-pmu's library. Start it "
				     "with \"dpdk-pmu record\", or load the ethdev plugin.");
	}
	if (is_first && client->timed_out && wish->pid == 0 && wish->prefix == NULL)
		application_hint(&problem);
	if (is_first && problem != NULL)
		cli_fail("%s", problem);
	if (is_first)
		memcpy(telemetry->prefix, client->application.prefix, sizeof(telemetry->prefix));
	free(problem);
	return totals;
}

static json_t *
look(struct input *input)
{
	struct telemetry *telemetry = container_of(input, struct telemetry, input);
	struct totals *totals = ask(telemetry);
	json_t *view = view_create();

	if (totals != NULL) {
		json_decref(telemetry->summary);
		telemetry->summary =
			totals_summarise(totals, telemetry->totals, telemetry->prefix,
					 telemetry->wish.filter, telemetry->wish.detail);
		input->has_interval = telemetry->totals != NULL;
	}
	/* What answers after a failure may be another process, so it starts afresh. */
	totals_free(telemetry->totals);
	telemetry->totals = totals;
	view_add(view, telemetry->summary,
		 totals != NULL		     ? RUNNING :
		 telemetry->client.timed_out ? "silent" :
					       "ended",
		 false);
	return view;
}

static void
close_input(struct input *input)
{
	struct telemetry *telemetry = container_of(input, struct telemetry, input);

	client_close(&telemetry->client);
	totals_free(telemetry->totals);
	json_decref(telemetry->summary);
	free(telemetry);
}

/* Any other obstacle is for the first look to tell of. Totals cannot be had from outside. */
static bool
is_only_for_outside(struct client *client, const struct telemetry_wish *wish)
{
	const struct application *application = &client->application;
	char *problem = application_choose(wish->pid, wish->prefix, &client->application);
	bool is_chosen = problem == NULL, has_library;
	json_t *info;

	free(problem);
	if (wish->detail || application->pid == 0)
		return false;
	if (!is_chosen)
		return application->reach == REACH_NO_TELEMETRY ||
		       application->reach == REACH_UNLINKED;
	client_connect(client);
	info = client_ask(client, "/pmu/info");
	has_library = get_number(info, "tsc_hz") > 0;
	json_decref(info);
	return !has_library && !client->failed;
}

struct input *
telemetry_input(const struct telemetry_wish *wish, struct application *application)
{
	struct telemetry *telemetry = cli_need(malloc(sizeof(*telemetry)));

	*telemetry = (struct telemetry){ .input = { .look = look, .close = close_input },
					 .client = CLIENT_INIT,
					 .wish = *wish };
	if (!is_only_for_outside(&telemetry->client, wish))
		return &telemetry->input;
	*application = telemetry->client.application;
	close_input(&telemetry->input);
	return NULL;
}
