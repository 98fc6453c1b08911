/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "base/clock.h"
#include "stats/call.h"
#include "stats/rank.h"
#include "store/fold.h"
#include "store/parse.h"
#include "store/sampled.h"
#include "store/stalls.h"

#define WORST_SHIFT 3
/* Of a day's intervals by each measure, and of an interval's calls and stalls. */
#define WORST (1u << WORST_SHIFT)
#define MOST_STACKS 256u
/* So many stalls may still be waiting when a fold is written, for what the next segment has. */
#define MOST_WAITING 64u
#define PATIENCE_NS(interval_ns) (2 * (interval_ns) + 5 * (int64_t)PMU_NS_PER_S)

/* A stall's cause may come an interval after its slow call, so each has a ranking of its own. */
enum measure {
	BY_CALL,
	BY_STALL,
	BY_DROPS,
	BY_EARLIER_DROPS, /* Those of the interval before, if this one tells of its stalls. */
	MEASURES
};

/* An interval that is kept. */
struct incident {
	TAILQ_ENTRY(incident) link;
	int64_t period;
	double scores[MEASURES];
	char *text;
	size_t len;
};

struct ranked {
	double size;
	json_t *line;
};

struct pmu_fold {
	unsigned int level;
	unsigned int keeps; /* So many incidents by each measure, in each period. */
	int64_t period_ns;
	double stall_ticks;
	int64_t patience_ns;
	struct pmu_totals totals;
	struct pmu_stalls stalls;
	TAILQ_HEAD(incidents, incident) incidents;
	struct pmu_parser parser;
	int64_t start, end;
	json_int_t intervals, lost, foreign;

	/* The interval whose lines are coming, unless it is a folded one. */
	bool is_single;
	bool is_kept; /* An earlier fold has counted its stalls. */
	int64_t single_start, single_end;
	double scores[MEASURES];
	struct ranked worst[BY_DROPS][WORST + 1];
	unsigned int nb_worst[BY_DROPS];
	json_t *dropping; /* Its lines that bear on drops. */
	struct pmu_drop_sums drops;
	double earlier_drops;
};

struct pmu_fold *
pmu_fold_create(unsigned int level, const json_t *header)
{
	struct pmu_fold *fold = calloc(1, sizeof(*fold));
	unsigned int halvings = RTE_MIN(level, (unsigned int)WORST_SHIFT);

	level = RTE_MIN(level, PMU_FOLD_LEVELS - 1u);
	if (fold == NULL)
		return NULL;
	fold->level = level;
	fold->keeps = WORST >> halvings;
	fold->period_ns = PMU_DAY_NS << (level - halvings);
	fold->totals.most_stacks = MOST_STACKS >> level;
	fold->stalls =
		(struct pmu_stalls){ json_object(), (double)pmu_json_integer(header, "tsc_hz") };
	fold->stall_ticks = fold->stalls.tsc_hz / 1e9 *
			    (double)(pmu_json_integer(header, "stall_ns") ?: PMU_STALL_DEFAULT_NS);
	fold->patience_ns =
		PATIENCE_NS((int64_t)RTE_MIN((uint64_t)pmu_json_integer(header, "interval_ms"),
					     (uint64_t)PMU_INTERVAL_MAX_MS) *
			    1000000);
	fold->start = INT64_MAX;
	fold->dropping = json_array();
	TAILQ_INIT(&fold->incidents);
	return fold;
}

static double
size_of(const void *ranked)
{
	return ((const struct ranked *)ranked)->size;
}

static bool
has_place(const struct pmu_fold *fold, enum measure measure, double size)
{
	return fold->nb_worst[measure] < WORST || size > fold->worst[measure][WORST - 1].size;
}

static void
add_to_totals(struct pmu_fold *fold, const json_t *line)
{
	pmu_totals_add(&fold->totals, line, pmu_kind_of(line));
}

/* It takes the line over. */
static void
rank(struct pmu_fold *fold, enum measure measure, double size, json_t *line)
{
	struct ranked *worst = fold->worst[measure];

	fold->totals.failed |= line == NULL;
	if (line == NULL)
		return;
	pmu_rank_insert(worst, &fold->nb_worst[measure], WORST + 1, &(struct ranked){ size, line },
			sizeof(*worst), size_of);
	if (fold->nb_worst[measure] <= WORST)
		return;
	fold->nb_worst[measure] = WORST;
	json_decref(worst[WORST].line);
}

/* A sleep is no stall, however long it is. */
static void
rank_calls(struct pmu_fold *fold, const json_t *line)
{
	json_t *call;
	size_t i;

	json_array_foreach(json_object_get(line, "slow"), i, call) {
		double ticks =
			json_number_value(json_array_get(json_object_get(call, "values"), 0));

		if (pmu_json_is_set(json_object_get(call, "slept")))
			ticks = fmin(ticks, fold->stall_ticks - 1);
		else
			fold->scores[BY_CALL] = fmax(fold->scores[BY_CALL], ticks);
		if (has_place(fold, BY_CALL, ticks))
			rank(fold, BY_CALL, ticks, pmu_call_alone(line, call));
	}
}

static struct incident *
earlier_in_period(struct incident *incident, int64_t period)
{
	incident = TAILQ_PREV(incident, incidents, link);
	return incident != NULL && incident->period == period ? incident : NULL;
}

/* Whether it is among the worst of the latest period by any measure. Of equals the earlier is. */
static bool
is_among_worst(struct pmu_fold *fold, const struct incident *incident)
{
	for (unsigned int measure = 0; measure < MEASURES; measure++) {
		double own = incident->scores[measure];
		unsigned int ahead = 0;
		bool is_earlier = false;

		for (struct incident *other = TAILQ_LAST(&fold->incidents, incidents);
		     other != NULL; other = earlier_in_period(other, incident->period)) {
			ahead += other->scores[measure] > own ||
				 (is_earlier && other->scores[measure] == own);
			is_earlier |= other == incident;
		}
		if (own > 0 && ahead < fold->keeps)
			return true;
	}
	return false;
}

static void
incident_remove(struct pmu_fold *fold, struct incident *incident)
{
	TAILQ_REMOVE(&fold->incidents, incident, link);
	free(incident->text);
	free(incident);
}

static void
evict(struct pmu_fold *fold, struct incident *incident)
{
	const char *text = incident->text, *end;

	for (; text != NULL && (end = strchr(text, '\n')) != NULL; text = end + 1) {
		const json_t *line = pmu_parse(&fold->parser, text, end - text);

		fold->totals.failed |= line == NULL;
		if (line != NULL && pmu_kind_of(line)->drops != NULL)
			add_to_totals(fold, line);
	}
	incident_remove(fold, incident);
}

/* Give up the interval's lines: into the file, or with none into the totals. */
static void
release(struct pmu_fold *fold, FILE *f)
{
	json_t *lines = json_array(), *line;
	int failed = 0;
	size_t i;

	for (unsigned int measure = 0; measure < BY_DROPS; measure++) {
		for (i = 0; i < fold->nb_worst[measure]; i++)
			if (f != NULL)
				failed |=
					json_array_append_new(lines, fold->worst[measure][i].line);
			else
				json_decref(fold->worst[measure][i].line);
		fold->nb_worst[measure] = 0;
	}
	/* They come last, since drops are shown with the calls before them. */
	json_array_foreach(fold->dropping, i, line)
		if (fold->scores[BY_DROPS] > 0)
			failed |= json_array_append(lines, line);
		else
			add_to_totals(fold, line);
	json_array_clear(fold->dropping);
	memset(fold->scores, 0, sizeof(fold->scores));
	if (f != NULL)
		failed |= fprintf(f,
				  "{\"type\":\"interval\",\"start_ns\":%lld,\"end_ns\":%lld,"
				  "\"lines\":%zu,\"kept\":1}\n",
				  (long long)fold->single_start, (long long)fold->single_end,
				  json_array_size(lines)) < 0;
	json_array_foreach(lines, i, line)
		if (f != NULL)
			failed |= pmu_json_write_line(line, f);
		else
			add_to_totals(fold, line);
	json_decref(lines);
	fold->totals.failed |= failed != 0;
}

static void
finish_single(struct pmu_fold *fold)
{
	struct incident *incident = fold->is_single ? calloc(1, sizeof(*incident)) : NULL, *earlier;
	int64_t period = fold->single_start / fold->period_ns;
	FILE *f = NULL;

	fold->totals.failed |= fold->is_single && incident == NULL;
	fold->is_single = false;
	/* A refused packet may be offered again, so it counts only as far as packets are missing.
	 */
	fold->scores[BY_DROPS] =
		fold->drops.dropped + fmax(fmin(fold->drops.refused, fold->drops.missing), 0);
	fold->earlier_drops = fold->scores[BY_DROPS];
	fold->drops = (struct pmu_drop_sums){ 0 };
	if (incident != NULL) {
		incident->period = period;
		memcpy(incident->scores, fold->scores, sizeof(fold->scores));
		TAILQ_INSERT_TAIL(&fold->incidents, incident, link);
		if (is_among_worst(fold, incident)) {
			f = open_memstream(&incident->text, &incident->len);
			fold->totals.failed |= f == NULL;
		}
		if (f == NULL)
			incident_remove(fold, incident);
	}
	release(fold, f);
	if (f == NULL)
		return;
	fold->totals.failed |= fclose(f) != 0;
	for (incident = earlier_in_period(incident, period); incident != NULL; incident = earlier) {
		earlier = earlier_in_period(incident, period);
		if (!is_among_worst(fold, incident))
			evict(fold, incident);
	}
}

static void
begin_interval(struct pmu_fold *fold, const json_t *line)
{
	int64_t end = RTE_MAX(pmu_json_integer(line, "end_ns"), (json_int_t)0);
	int64_t start = RTE_MIN(RTE_MAX(pmu_json_integer(line, "start_ns"), (json_int_t)0), end);
	const json_t *type;
	size_t i;

	finish_single(fold);
	fold->start = RTE_MIN(fold->start, start);
	fold->end = RTE_MAX(fold->end, end);
	fold->is_single = json_object_get(line, "folded") == NULL;
	fold->is_kept = json_object_get(line, "kept") != NULL;
	if (!fold->is_kept)
		pmu_stalls_expire(&fold->stalls, &fold->totals, start, SIZE_MAX);
	fold->stalls.until = RTE_MIN(end, INT64_MAX / 2) + fold->patience_ns;
	fold->single_start = start;
	fold->single_end = end;
	fold->intervals += fold->is_single ? !fold->is_kept : pmu_json_integer(line, "folded");
	fold->lost = RTE_MAX(fold->lost, pmu_json_integer(line, "lost"));
	fold->foreign += pmu_json_integer(line, "not_an_lcore");
	json_array_foreach(json_object_get(line, "left_out"), i, type) {
		json_t *unknown = json_pack("{sO}", "type", type);

		pmu_totals_add(&fold->totals, unknown, NULL);
		json_decref(unknown);
	}
}

static void
add_stall(struct pmu_fold *fold, json_t *line)
{
	double size = json_number_value(json_object_get(line, "duration_ns"));

	pmu_totals_note_stall(&fold->totals, line);
	if (pmu_json_is_set(json_object_get(line, "ongoing")))
		return;
	if (!fold->is_kept)
		pmu_stalls_add(&fold->stalls, &fold->totals, line);
	if (fold->is_single && has_place(fold, BY_STALL, size)) {
		fold->scores[BY_STALL] = fmax(fold->scores[BY_STALL], size);
		if (pmu_json_integer(line, "time_ns") < fold->single_start)
			fold->scores[BY_EARLIER_DROPS] = fold->earlier_drops;
		rank(fold, BY_STALL, size, json_incref(line));
	}
}

void
pmu_fold_add(struct pmu_fold *fold, json_t *line)
{
	const struct pmu_line_kind *kind = pmu_kind_of(line);

	if (kind == NULL) {
		pmu_totals_add(&fold->totals, line, NULL);
	} else if (strcmp(kind->type, "interval") == 0) {
		begin_interval(fold, line);
	} else if (strcmp(kind->type, "stalls") == 0) {
		pmu_totals_add_stalls(&fold->totals, line);
	} else if (kind->role == PMU_LINE_STALL) {
		add_stall(fold, line);
	} else if (kind->drops != NULL && fold->is_single) {
		kind->drops(line, &fold->drops);
		fold->totals.failed |= json_array_append(fold->dropping, line) != 0;
	} else {
		if (kind->role == PMU_LINE_ROW && fold->is_single)
			rank_calls(fold, line);
		if (kind->role == PMU_LINE_ROW && !fold->is_kept)
			pmu_stalls_add(&fold->stalls, &fold->totals, line);
		pmu_totals_add(&fold->totals, line, kind);
	}
}

void
pmu_fold_hand_over(struct pmu_fold *from, struct pmu_fold *to)
{
	json_t *none = to->stalls.waiting;

	to->stalls.waiting = from->stalls.waiting;
	from->stalls.waiting = none;
}

int64_t
pmu_fold_start(const struct pmu_fold *fold)
{
	return RTE_MIN(fold->start, fold->end);
}

int64_t
pmu_fold_end(const struct pmu_fold *fold)
{
	return fold->end;
}

int
pmu_fold_write(struct pmu_fold *fold, FILE *f)
{
	json_t *types = json_array(), *line, *value;
	const struct incident *incident;
	const char *type;
	int failed = 0;

	finish_single(fold);
	pmu_stalls_expire(&fold->stalls, &fold->totals, fold->end, MOST_WAITING);
	pmu_sampled_trim(&fold->totals, fold->level);
	TAILQ_FOREACH(incident, &fold->incidents, link)
	failed |= fwrite(incident->text, 1, incident->len, f) != incident->len;
	json_object_foreach(fold->totals.left_out, type, value)
		failed |= json_array_append_new(types, json_string(type));
	/* It comes last, so that the lcores' states are the latest. */
	line = json_pack("{ss sI sI sI sI sI sI so}", "type", "interval", "start_ns",
			 (json_int_t)pmu_fold_start(fold), "end_ns", (json_int_t)fold->end, "lines",
			 (json_int_t)(json_object_size(fold->totals.lines) +
				      json_object_size(fold->stalls.waiting)),
			 "lost", fold->lost, "not_an_lcore", fold->foreign, "folded",
			 fold->intervals, "left_out", types);
	failed |= pmu_json_write_line(line, f);
	json_decref(line);
	pmu_totals_write(&fold->totals, f);
	failed |= pmu_stalls_write(&fold->stalls, f);
	return failed != 0 || fold->totals.failed ? -ENOMEM : 0;
}

void
pmu_fold_free(struct pmu_fold *fold)
{
	if (fold == NULL)
		return;
	release(fold, NULL);
	for (struct incident *at = TAILQ_FIRST(&fold->incidents), *next; at != NULL; at = next) {
		next = TAILQ_NEXT(at, link);
		free(at->text);
		free(at);
	}
	pmu_totals_clear(&fold->totals);
	pmu_parser_clear(&fold->parser);
	json_decref(fold->dropping);
	json_decref(fold->stalls.waiting);
	free(fold);
}
