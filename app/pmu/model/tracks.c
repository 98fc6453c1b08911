/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <assert.h>

#include "model/entries.h"
#include "model/tracks.h"
#include "stats/cause.h"

/* Roughly what a step takes of the page: of a row, and of an lcore with its stalls. */
#define ROW_STEP_BYTES 30
#define LCORE_STEP_BYTES 200
#define MOST_BYTES (5 << 19)
#define FEWEST_WINDOWS 8

enum {
	FOLLOWED,
	OFF_CPU,
	ASLEEP,
	UNEXPLAINED,
	OWN,
	RECEIVED
};

enum {
	ITEMS,
	CALLS,
	TICKS,
	INNER
};

/* Of stalls: first the count of each cause, and then the time. */
#define SUMS (2 * PMU_CAUSES)
static_assert(SUMS >= DROP_KINDS, "A track has room for a port's counts.");

/* The time that a window's intervals cover, or its longest stall. It is empty while `end` is 0. */
struct extent {
	int64_t start, end;
	enum pmu_cause cause;
};

struct track {
	const void *owner; /* An account, a row, a port, or for its stalls an lcore. */
	const struct account *account; /* Of a row. */
	struct extent *extents;
	double *sums[SUMS]; /* Timelines. */
};

enum kind {
	OF_ACCOUNT,
	OF_ROW,
	OF_STALLS,
	OF_PORT,
	KINDS
};

struct tracks {
	TABLE(struct track) of[KINDS];
};

/* The windows that are an entry's steps. */
struct steps {
	unsigned int count;
	unsigned int windows[RUN_WINDOWS];
};

static void
clear(void *state)
{
	struct tracks *tracks = state;

	for (unsigned int kind = 0; kind < KINDS; kind++) {
		for (size_t i = 0; i < tracks->of[kind].count; i++) {
			free(tracks->of[kind].at[i]->extents);
			for (unsigned int sum = 0; sum < SUMS; sum++)
				free(tracks->of[kind].at[i]->sums[sum]);
		}
		TABLE_CLEAR(tracks->of[kind]);
	}
}

static struct tracks *
tracks_of(struct run *run)
{
	return run_section(run, sizeof(struct tracks), clear);
}

static int
by_owner(const void *a, const void *b)
{
	return COMPARE((uintptr_t)((const struct track *)a)->owner,
		       (uintptr_t)((const struct track *)b)->owner);
}

static struct track *
track_of(struct run *run, enum kind kind, const void *owner)
{
	struct tracks *tracks = tracks_of(run);
	struct track wanted = { owner };

	return TABLE_GET(tracks->of[kind], &wanted, by_owner);
}

static void
add(struct run *run, struct track *track, unsigned int sum, int64_t time, double amount)
{
	if (amount != 0)
		*timeline_at(run, &track->sums[sum], time) += amount;
}

static void
join(struct extent *to, const struct extent *from, enum kind kind)
{
	if (from->end == 0)
		return;
	if (to->end == 0 || (kind == OF_STALLS && from->end - from->start > to->end - to->start))
		*to = *from;
	else if (kind != OF_STALLS)
		*to = (struct extent){ RTE_MIN(to->start, from->start),
				       RTE_MAX(to->end, from->end) };
}

static struct track *
extend(struct run *run, enum kind kind, const void *owner, int64_t time, struct extent extent)
{
	struct track *track = track_of(run, kind, owner);
	unsigned int window = run_window(run, time);

	if (track->extents == NULL)
		track->extents = cli_need(calloc(RUN_WINDOWS, sizeof(*track->extents)));
	join(&track->extents[window], &extent, kind);
	return track;
}

void
tracks_add_lcore(struct run *run, const struct account *account, const struct pmu_lcore_sums *sums,
		 int64_t start, int64_t end)
{
	int64_t time = middle_of(start, end);
	struct track *track;

	if (run->tracker == NULL)
		return;
	track = extend(run, OF_ACCOUNT, account, time, (struct extent){ start, end });
	add(run, track, FOLLOWED, time, (double)sums->elapsed);
	add(run, track, OFF_CPU, time, (double)sums->off_cpu);
	add(run, track, ASLEEP, time, (double)sums->asleep);
	add(run, track, UNEXPLAINED, time, (double)sums->unexplained);
	add(run, track, OWN, time, (double)sums->own);
	add(run, track, RECEIVED, time, (double)sums->received);
}

void
tracks_add_row(struct run *run, const struct account *account, const struct row *row,
	       const struct pmu_row *part, int64_t time)
{
	const struct pmu_figure_sums *ticks = &pmu_row_figure(part, PMU_COLUMN_TIME)->sums;
	struct track *track;

	if (run->tracker == NULL)
		return;
	track = track_of(run, OF_ROW, row);
	track->account = account;
	add(run, track, ITEMS, time, (double)part->sums.items);
	add(run, track, CALLS, time, (double)part->sums.calls);
	add(run, track, TICKS, time, (double)ticks->total);
	if (row->stopwatch != STOPWATCH_NESTED && lcore_is_followed(row->lcore))
		add(run, track, INNER, time, (double)RTE_MIN(ticks->inner, ticks->total));
}

void
tracks_add_call(struct run *run, const struct row *row, const struct call *call)
{
	struct pmu_figure time = { .sums.total = call->ticks };
	struct pmu_row part = { .sums = { .calls = 1, .items = call->items },
				.width = 1,
				.figures = &time };

	tracks_add_row(run, &row->lcore->accounts[0], row, &part, call->time);
}

static void
add_stalls(struct run *run, const struct lcore *lcore, struct extent longest, double count,
	   double ns)
{
	struct track *track = extend(run, OF_STALLS, lcore, longest.start, longest);

	add(run, track, longest.cause, longest.start, count);
	add(run, track, PMU_CAUSES + longest.cause, longest.start, ns);
}

static void
add_slow(struct run *run, const struct call *call)
{
	double ns = fmin(ticks_to_ns(call->lcore, (double)call->ticks), (double)TIME_MAX / 2);
	enum pmu_cause cause = call->why.is_known ? call->why.cause : PMU_CAUSE_UNKNOWN;
	int64_t least = process_stall_ns(call->lcore->process);

	if (!call->slept && (call->why.is_known || ns >= (double)least))
		add_stalls(run, call->lcore,
			   (struct extent){ call->time, call->time + (int64_t)ns, cause },
			   !call->is_summed, call->is_summed ? 0 : ns);
}

void
tracks_add_summed(struct run *run, const struct lcore *lcore, enum pmu_cause cause,
		  const struct tally *stalls, int64_t time)
{
	if (run->tracker != NULL)
		add_stalls(run, lcore, (struct extent){ time, time, cause }, (double)stalls->count,
			   stalls->total_ns);
}

void
tracks_add_drops(struct run *run, const struct drops *drops)
{
	int64_t time = middle_of(drops->start, drops->end);
	struct track *track;

	if (run->tracker == NULL)
		return;
	track = extend(run, OF_PORT, drops->port, time,
		       (struct extent){ drops->start, drops->end });
	for (unsigned int kind = 0; kind < DROP_KINDS; kind++)
		add(run, track, kind, time, (double)drops->counts[kind]);
}

static void
widen(struct track *track, enum kind kind)
{
	for (unsigned int sum = 0; sum < SUMS; sum++)
		timeline_join_pairs(track->sums[sum]);
	for (size_t i = 1; track->extents != NULL && i < RUN_WINDOWS; i++) {
		join(&track->extents[i / 2], &track->extents[i], kind);
		track->extents[i] = (struct extent){ 0 };
	}
}

static void
widen_all(struct run *run)
{
	struct tracks *tracks = tracks_of(run);

	for (unsigned int kind = 0; kind < KINDS; kind++)
		for (size_t i = 0; i < tracks->of[kind].count; i++)
			widen(tracks->of[kind].at[i], kind);
}

void
tracks_start(struct run *run)
{
	static const struct tracker tracker = { add_slow, widen_all };

	run->tracker = &tracker;
}

static void
find_steps(struct steps *steps, const struct extent *extents, const double *measured)
{
	steps->count = 0;
	for (unsigned int i = 0; i < RUN_WINDOWS; i++)
		if (extents != NULL ? extents[i].end != 0 : measured != NULL && measured[i] > 0)
			steps->windows[steps->count++] = i;
}

static size_t
count_steps(const struct account *account)
{
	struct steps steps;

	find_steps(&steps, NULL, account->measured);
	return steps.count;
}

static size_t
page_bytes(struct run *run)
{
	const struct tracks *tracks = tracks_of(run);
	size_t bytes = 0;

	for (size_t i = 0; i < tracks->of[OF_ROW].count; i++)
		bytes += ROW_STEP_BYTES * count_steps(tracks->of[OF_ROW].at[i]->account);
	for (size_t i = 0; i < tracks->of[OF_ACCOUNT].count; i++)
		bytes += LCORE_STEP_BYTES * count_steps(tracks->of[OF_ACCOUNT].at[i]->owner);
	return bytes;
}

void
tracks_fit(struct run *run)
{
	while (page_bytes(run) > MOST_BYTES &&
	       run_window(run, RTE_MIN(run->end, run->to)) >= 2 * FEWEST_WINDOWS)
		run_widen_windows(run);
}

/* NULL for a timeline that is empty. */
static json_t *
series_json(const struct steps *steps, const double *timeline, double factor)
{
	json_t *series = timeline != NULL ? json_array() : NULL;

	for (unsigned int i = 0; series != NULL && i < steps->count; i++) {
		double value = timeline[steps->windows[i]] * factor;

		/* A count keeps all its digits. */
		json_array_append_new(series, factor == 1 && value < 0x1p53 ?
						      json_integer((json_int_t)value) :
						      summary_real(value));
	}
	return series;
}

static void
put_series(json_t *entry, const char *key, const struct steps *steps, const double *timeline,
	   double factor)
{
	if (timeline != NULL)
		json_object_set_new(entry, key, series_json(steps, timeline, factor));
}

static json_t *
offset_json(const struct run *run, int64_t time)
{
	return json_integer((time - RTE_MAX(run->start, run->from)) / 1000);
}

/* A trace has no intervals, so its steps are the windows themselves. */
static void
put_edges(const struct run *run, json_t *entry, const struct steps *steps,
	  const struct extent *extents)
{
	int64_t origin = RTE_MAX(run->start, run->from), width = INT64_C(1) << run->window_shift;
	json_t *from = json_array(), *to = json_array();

	for (unsigned int i = 0; i < steps->count; i++) {
		int64_t start = origin + steps->windows[i] * width;
		struct extent extent = { start, RTE_MIN(start + width, run->end) };

		if (extents != NULL)
			extent = extents[steps->windows[i]];
		json_array_append_new(from, offset_json(run, extent.start));
		json_array_append_new(to, offset_json(run, extent.end));
	}
	json_object_update_new(entry, json_pack("{so so}", "from_us", from, "to_us", to));
}

static json_t *
rows_json(struct run *run, const struct lcore *lcore, const struct account *account,
	  const struct steps *steps)
{
	json_t *rows = json_array();

	for (size_t i = 0; i < lcore->rows.count; i++) {
		const struct row *row = lcore->rows.at[i];
		const struct track *track = track_of(run, OF_ROW, row);
		json_t *entry;

		if (track->account != account)
			continue;
		entry = json_pack("{ss si}", "name", row->region->name, "stopwatch",
				  row->stopwatch);
		put_series(entry, "items", steps, track->sums[ITEMS], 1);
		put_series(entry, "calls", steps, track->sums[CALLS], 1);
		put_series(entry, "ns", steps, track->sums[TICKS], ticks_to_ns(lcore, 1));
		put_series(entry, "inner_ns", steps, track->sums[INNER], ticks_to_ns(lcore, 1));
		json_array_append_new(rows, entry);
	}
	return rows;
}

static json_t *
account_json(struct run *run, const struct lcore *lcore, const struct account *account)
{
	static const char *const keys[] = {
		[FOLLOWED] = "followed_ns",	  [OFF_CPU] = "off_cpu_ns", [ASLEEP] = "asleep_ns",
		[UNEXPLAINED] = "unexplained_ns", [OWN] = "own_ns",
	};
	const struct track *track = track_of(run, OF_ACCOUNT, account);
	json_t *entry = summary_place(lcore), *work = json_array();
	double tick = ticks_to_ns(lcore, 1);
	struct steps steps;

	find_steps(&steps, track->extents, account->measured);
	put_edges(run, entry, &steps, track->extents);
	put_series(entry, "elapsed_ns", &steps, account->measured, tick);
	for (unsigned int i = 0; i < RTE_DIM(keys); i++)
		put_series(entry, keys[i], &steps, track->sums[i], tick);
	put_series(entry, "received", &steps, track->sums[RECEIVED], 1);
	for (unsigned int i = 0; i < STOPWATCHES; i++)
		json_array_append_new(work,
				      series_json(&steps, account->busy[i], tick) ?: json_null());
	json_object_update_new(entry, json_pack("{so so}", "work_ns", work, "rows",
						rows_json(run, lcore, account, &steps)));
	return entry;
}

static json_t *
stalls_json(const struct run *run, const struct track *track)
{
	json_t *at = json_array(), *ns = json_array(), *causes = json_array(), *sums = json_array();
	json_t *entry = summary_place(track->owner);
	struct steps steps;

	find_steps(&steps, track->extents, NULL);
	for (unsigned int i = 0; i < steps.count; i++) {
		const struct extent *longest = &track->extents[steps.windows[i]];

		json_array_append_new(at, offset_json(run, longest->start));
		json_array_append_new(ns, json_integer(longest->end - longest->start));
		json_array_append_new(causes, json_integer(longest->cause));
	}
	for (unsigned int cause = 0; cause < PMU_CAUSES; cause++)
		if (track->sums[cause] != NULL)
			json_array_append_new(
				sums,
				json_pack("{si so so}", "cause", cause, "count",
					  series_json(&steps, track->sums[cause], 1), "ns",
					  series_json(&steps, track->sums[PMU_CAUSES + cause], 1)));
	json_object_update_new(entry, json_pack("{so so so so}", "at_us", at, "longest_ns", ns,
						"cause", causes, "sums", sums));
	return entry;
}

static json_t *
port_json(const struct run *run, const struct track *track)
{
	const struct port *port = track->owner;
	json_t *entry = json_pack("{so* si si}", "pid", summary_pid(port->process->header.pid),
				  "port", port->id, "generation", port->generation);
	struct steps steps;

	find_steps(&steps, track->extents, NULL);
	put_edges(run, entry, &steps, track->extents);
	for (unsigned int kind = 0; kind < DROP_KINDS; kind++)
		put_series(entry, drop_kinds[kind], &steps, track->sums[kind], 1);
	return entry;
}

void
tracks_summarise(struct run *run, json_t *timeline)
{
	json_t *accounts = json_array(), *stalls = json_array(), *drops = json_array();
	const struct tracks *tracks = tracks_of(run);
	json_t *causes = json_array();

	for (size_t p = 0; p < run->processes.count; p++) {
		for (size_t l = 0; l < run->processes.at[p]->lcores.count; l++) {
			const struct lcore *lcore = run->processes.at[p]->lcores.at[l];

			for (unsigned int i = 0; i < PROCESS_MAX_RECORDINGS; i++)
				if (lcore->accounts[i].measured != NULL)
					json_array_append_new(
						accounts,
						account_json(run, lcore, &lcore->accounts[i]));
		}
	}
	for (size_t i = 0; i < tracks->of[OF_STALLS].count; i++)
		json_array_append_new(stalls, stalls_json(run, tracks->of[OF_STALLS].at[i]));
	for (size_t i = 0; i < tracks->of[OF_PORT].count; i++)
		json_array_append_new(drops, port_json(run, tracks->of[OF_PORT].at[i]));
	for (unsigned int cause = 0; cause < PMU_CAUSES; cause++)
		json_array_append_new(causes, json_string(pmu_cause_names[cause]));
	json_object_update_new(
		timeline, cli_need(json_pack("{so so so so sb}", "accounts", accounts, "stalls",
					     stalls, "drops", drops, "causes", causes, "filtered",
					     run->filter.regions != NULL)));
}
