/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Read-only telemetry commands. doc/regions.md describes their replies. */

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rte_cycles.h>
#include <rte_lcore.h>

#include "base/dormant.h"
#include "compat/point_handles.h"
#include "base/json.h"
#include "base/library.h"
#include "counter/sockets.h"
#include "group/lcore.h"
#include "group/sets.h"
#include "live/reply.h"
#include "live/snapshot.h"
#include "live/sources.h"
#include "region/names.h"
#include "stats/row_json.h"

/* A name of 127 bytes may double when it is escaped. */
#define NAMES_PER_PAGE 56
#define BINS_PER_PAGE 256

/* A row's text comes in pieces that fit a string. With their quotes escaped, these fit a reply. */
#define ROW_PIECE_BYTES (RTE_TEL_MAX_STRING_LEN - 1)
#define ROW_PAGE_BYTES 12000
/* One more count may go on a page, with the longest of names. */
#define SOCKETS_PAGE_BYTES 6000

/* So many numbers, with commas between. Those after the first `needed` may be left out. */
static bool
parse_numbers(const char *text, uint64_t *numbers, unsigned int needed, unsigned int most)
{
	unsigned int count = 0;

	for (; text != NULL && *text != '\0' && count < most; count++) {
		text = pmu_parse_number(text + strspn(text, " "), &numbers[count]);
		if (text == NULL || numbers[count] > INT32_MAX)
			return false;
		text += strspn(text, ", \r\n");
	}
	return count >= needed && (text == NULL || *text == '\0');
}

static int
handle_info(struct pmu_reply *reply, const char *params __rte_unused)
{
	struct rte_tel_data *top = reply->top, *lcores, *mistakes;
	uint64_t counts[PMU_MISTAKES] = { 0 };
	char model[64];

	rte_pmu_metric_get_model(model, sizeof(model));
	rte_tel_data_add_dict_uint(top, "version", PMU_TELEMETRY_VERSION);
	rte_tel_data_add_dict_uint(top, "pid", getpid());
	rte_tel_data_add_dict_uint(top, "tsc_hz", rte_get_tsc_hz());
	rte_tel_data_add_dict_string(top, "model", model);
	rte_tel_data_add_dict_uint(top, "events", pmu_nb_events());
	rte_tel_data_add_dict_uint(top, "regions", pmu_regions_end());
	lcores = pmu_reply_child(reply, top, "lcores", RTE_TEL_UINT_VAL);
	pmu_stats_lock();
	for (unsigned int id = 0; id < RTE_MAX_LCORE; id++) {
		struct pmu_lcore_figures own;

		if (pmu_stats_at(id) == NULL)
			continue;
		rte_tel_data_add_array_uint(lcores, id);
		own = pmu_stats_lcore(pmu_stats_at(id), PMU_LIVE, false);
		for (unsigned int kind = 0; kind < PMU_MISTAKES; kind++)
			counts[kind] += own.mistakes[kind];
	}
	pmu_stats_unlock();
	mistakes = pmu_reply_child(reply, top, "mistakes", PMU_REPLY_DICT);
	for (unsigned int kind = 0; kind < PMU_MISTAKES; kind++)
		rte_tel_data_add_dict_uint(mistakes, pmu_mistake_kinds[kind].key, counts[kind]);
	rte_tel_data_add_dict_uint(
		mistakes, "not_an_lcore",
		rte_atomic_load_explicit(&pmu_foreign_calls, rte_memory_order_relaxed));
	return 0;
}

static void
add_region_name(struct pmu_reply *reply, const char *name)
{
	struct rte_tel_data *bytes;

	if (pmu_reply_text(reply->top, "name", name))
		return;
	bytes = pmu_reply_child(reply, reply->top, "name_bytes", RTE_TEL_UINT_VAL);
	while (*name != '\0')
		rte_tel_data_add_array_uint(bytes, (unsigned char)*name++);
}

static struct rte_tel_data *
add_event(struct pmu_reply *reply, unsigned int index, const struct pmu_event *event)
{
	struct rte_tel_data *dict = pmu_reply_numbered(reply, reply->top, index);

	pmu_reply_text(dict, "name", event->name);
	pmu_reply_text(dict, "pmu", event->pmu);
	pmu_reply_text(dict, "unit", event->unit);
	pmu_reply_real(reply, dict, "scale", event->pub.scale);
	return dict;
}

static int
handle_events(struct pmu_reply *reply, const char *params __rte_unused)
{
	pmu_lock();
	for (unsigned int i = 0; i < pmu_nb_events(); i++)
		add_event(reply, i, pmu_events[i]->event);
	for (const struct pmu_set *set = pmu_sets; set != pmu_sets + pmu_nb_sets(); set++)
		for (unsigned int i = set->first; i < set->first + set->count; i++)
			pmu_reply_text(
				add_event(reply, PMU_MAX_EVENTS + i, pmu_set_events[i]->event),
				"set", set->name);
	pmu_unlock();
	return 0;
}

static int
handle_regions(struct pmu_reply *reply, const char *params)
{
	struct rte_tel_data *names;
	uint64_t first = 0, id;

	if (!parse_numbers(params, &first, 0, 1))
		return -EINVAL;
	rte_tel_data_add_dict_uint(reply->top, "first", first);
	names = pmu_reply_child(reply, reply->top, "names", RTE_TEL_STRING_VAL);
	pmu_stats_lock();
	for (id = first; id < pmu_regions_end() && id < first + NAMES_PER_PAGE; id++) {
		char text[RTE_TEL_MAX_STRING_LEN];

		pmu_reply_ascii(pmu_region_at(id) != NULL ? pmu_region_at(id)->name : "", text);
		rte_tel_data_add_array_string(names, text);
	}
	if (id < pmu_regions_end())
		rte_tel_data_add_dict_uint(reply->top, "next", id);
	pmu_stats_unlock();
	return 0;
}

static void
add_figure(struct pmu_reply *reply, struct rte_tel_data *dict,
	   const struct pmu_snapshot_figure *figure)
{
	const struct rte_pmu_figure *pub = &figure->pub;

	pmu_reply_text(dict, "name", pub->name);
	rte_tel_data_add_dict_uint(dict, "column", PMU_COLUMN_OF(pub->event));
	rte_tel_data_add_dict_uint(dict, "calls", pub->calls);
	if (pub->calls == 0)
		return;
	rte_tel_data_add_dict_uint(dict, "skipped", figure->figure->sums.skipped);
	rte_tel_data_add_dict_uint(dict, "items", figure->figure->sums.items);
	rte_tel_data_add_dict_uint(dict, "total", pub->total);
	if (!isnan(pub->self))
		rte_tel_data_add_dict_uint(dict, "self", (uint64_t)pub->self);
	pmu_reply_real(reply, dict, "per_item", pub->per_item);
	rte_tel_data_add_dict_uint(dict, "p50", rte_pmu_figure_percentile(pub, 50));
	rte_tel_data_add_dict_uint(dict, "p99", rte_pmu_figure_percentile(pub, 99));
	rte_tel_data_add_dict_uint(dict, "p999", rte_pmu_figure_percentile(pub, 99.9));
	rte_tel_data_add_dict_uint(dict, "max", pub->max);
	rte_tel_data_add_dict_uint(dict, "idle_total", pub->idle_total);
	rte_tel_data_add_dict_uint(dict, "overhead", pub->overhead);
	rte_tel_data_add_dict_uint(dict, "estimate", pub->is_estimate);
}

struct metrics {
	struct pmu_reply *reply;
	struct rte_tel_data *dict;
	const struct rte_pmu_region_stats *stats;
	struct rte_tel_data *caveats, *coverage;
};

static void
add_coverage(struct metrics *metrics, const struct rte_pmu_metric *metric)
{
	if (metrics->coverage == NULL)
		metrics->coverage = pmu_reply_child(metrics->reply, metrics->reply->top,
						    "metric_coverage", PMU_REPLY_DICT);
	pmu_reply_real(metrics->reply, metrics->coverage, metric->name,
		       pmu_snapshot_coverage(metrics->stats, metric->turn));
}

static void
add_metric(const struct rte_pmu_metric *metric, void *arg)
{
	struct metrics *metrics = arg;

	pmu_reply_real(metrics->reply, metrics->dict, metric->name, metric->value);
	if (metric->turn != NULL)
		add_coverage(metrics, metric);
	if (metric->caveat[0] == '\0')
		return;
	if (metrics->caveats == NULL)
		metrics->caveats = pmu_reply_child(metrics->reply, metrics->reply->top, "caveats",
						   PMU_REPLY_DICT);
	pmu_reply_text(metrics->caveats, metric->name, metric->caveat);
}

static void
add_stats(struct pmu_reply *reply, const struct pmu_snapshot_row *row)
{
	const struct rte_pmu_region_stats *stats = &row->pub;
	struct rte_tel_data *top = reply->top, *events;

	rte_tel_data_add_dict_uint(top, "calls", stats->calls);
	rte_tel_data_add_dict_uint(top, "idle_calls", stats->idle_calls);
	rte_tel_data_add_dict_uint(top, "items", stats->items);
	rte_tel_data_add_dict_uint(top, "unread_calls", stats->unread_calls);
	rte_tel_data_add_dict_uint(top, "preempted_calls", stats->preempted_calls);
	rte_tel_data_add_dict_uint(top, "elapsed", stats->elapsed);
	rte_tel_data_add_dict_uint(top, "stale", stats->is_stale);
	events = pmu_reply_child(reply, top, "events", PMU_REPLY_DICT);
	for (unsigned int i = 0; i < stats->nb_figures; i++)
		add_figure(reply, pmu_reply_numbered(reply, events, i), &row->figures[i]);
	pmu_snapshot_metrics(
		stats, add_metric,
		&(struct metrics){ reply, pmu_reply_child(reply, top, "metrics", PMU_REPLY_DICT),
				   stats });
}

static int
reply_region(struct pmu_reply *reply, int id, unsigned int lcore)
{
	static const struct pmu_snapshot_row unused;
	struct rte_pmu_snapshot *snapshot;
	struct rte_tel_data *lcores;
	int rows = id >= 0 ? pmu_snapshot_take(id, lcore, true, &snapshot) : -ENOENT;
	bool known;

	if (rows < 0)
		return rows;
	pmu_stats_lock();
	known = pmu_region_at(id) != NULL;
	if (known) {
		add_region_name(reply, pmu_region_at(id)->name);
		rte_tel_data_add_dict_uint(reply->top, "id", id);
		rte_tel_data_add_dict_uint(reply->top, "spans",
					   pmu_region_nb_spans(pmu_region_at(id)) - 1);
		lcores = pmu_reply_child(reply, reply->top, "lcores", RTE_TEL_UINT_VAL);
		for (unsigned int i = 0; i < RTE_MAX_LCORE; i++)
			if ((lcore == LCORE_ID_ANY || lcore == i) && pmu_stats_at(i) != NULL &&
			    pmu_stats_sum(pmu_stats_at(i), id, PMU_LIVE) != NULL)
				rte_tel_data_add_array_uint(lcores, i);
	}
	pmu_stats_unlock();
	if (known)
		add_stats(reply, rows > 0 ? snapshot->rows[0] : &unused);
	rte_pmu_snapshot_free(snapshot);
	return known ? 0 : -ENOENT;
}

static int
handle_region(struct pmu_reply *reply, const char *params)
{
	int id;

	pmu_stats_lock();
	id = params != NULL ? pmu_region_find(params) : -1;
	pmu_stats_unlock();
	return reply_region(reply, id, LCORE_ID_ANY);
}

static int
handle_figures(struct pmu_reply *reply, const char *params)
{
	uint64_t numbers[2] = { 0, LCORE_ID_ANY };

	return parse_numbers(params, numbers, 1, 2) ?
		       reply_region(reply, (int)numbers[0], numbers[1]) :
		       -EINVAL;
}

/* The parameters of the commands for one region on one lcore. */
enum {
	REGION,
	LCORE,
	FIGURE,
	FIRST_BUCKET,
	PARAMETERS
};

static int
add_histogram(struct pmu_reply *reply, const struct pmu_snapshot_row *row, const uint64_t *numbers)
{
	const struct pmu_figure *figure;
	struct rte_tel_data *bins;

	if (numbers[FIGURE] >= row->pub.nb_figures)
		return -ENOENT;
	figure = row->figures[numbers[FIGURE]].figure;
	rte_tel_data_add_dict_uint(reply->top, "sum", figure->sums.total);
	bins = pmu_reply_child(reply, reply->top, "bins", RTE_TEL_UINT_VAL);
	for (unsigned int bucket = numbers[FIRST_BUCKET], sent = 0; bucket < PMU_STORED_BUCKETS;
	     bucket++) {
		uint64_t count = pmu_hist_stored_at(&figure->hist, bucket);

		if (count == 0)
			continue;
		if (sent++ == BINS_PER_PAGE) {
			rte_tel_data_add_dict_uint(reply->top, "next", bucket);
			break;
		}
		rte_tel_data_add_array_uint(bins, bucket);
		rte_tel_data_add_array_uint(bins, count);
	}
	return 0;
}

/* Text, which this frees, as an array of strings. NULL stands for text that memory ran out for. */
static void
add_pieces(struct pmu_reply *reply, const char *key, char *text)
{
	struct rte_tel_data *pieces = pmu_reply_child(reply, reply->top, key, RTE_TEL_STRING_VAL);

	if (text == NULL)
		reply->error = -ENOMEM;
	for (size_t at = 0, len = text != NULL ? strlen(text) : 0; at < len;
	     at += ROW_PIECE_BYTES) {
		char piece[ROW_PIECE_BYTES + 1];

		snprintf(piece, sizeof(piece), "%s", text + at);
		rte_tel_data_add_array_string(pieces, piece);
	}
	free(text);
}

/* A row's text, with only the figures of the columns from first up to end. NULL with no memory. */
static char *
row_text(const struct pmu_row *row, unsigned int first, unsigned int end)
{
	struct pmu_figure figures[PMU_ROW_COLUMNS] = { 0 };
	struct pmu_row part = *row;
	json_t *object = json_object();
	char *text;

	for (unsigned int c = first; c < end; c++)
		figures[c] = row->figures[c];
	part.figures = figures;
	part.width = end;
	text = pmu_row_to_json(&part, object) == 0 ? json_dumps(object, JSON_COMPACT) : NULL;
	json_decref(object);
	return text;
}

/*
 * Telemetry cannot nest as deeply as a row does, so the row goes as text. Each figure has its own
 * calls and items, so one that has to wait for a later page is true all the same.
 */
static int
add_row(struct pmu_reply *reply, const struct pmu_snapshot_row *row, const uint64_t *numbers)
{
	unsigned int first = numbers[FIGURE], end = row->row.width;
	char *text;

	while ((text = row_text(&row->row, first, end)) != NULL && strlen(text) > ROW_PAGE_BYTES &&
	       end > first + 1) {
		free(text);
		end--;
	}
	if (text == NULL) {
		reply->error = -ENOMEM;
		return 0;
	}
	rte_tel_data_add_dict_uint(reply->top, "elapsed", row->pub.elapsed);
	rte_tel_data_add_dict_uint(reply->top, "stale", row->pub.is_stale);
	if (end < row->row.width)
		rte_tel_data_add_dict_uint(reply->top, "next", end);
	add_pieces(reply, "row", text);
	return 0;
}

static int
reply_on_lcore(struct pmu_reply *reply, const char *params, unsigned int most,
	       int (*add)(struct pmu_reply *, const struct pmu_snapshot_row *, const uint64_t *))
{
	struct rte_pmu_snapshot *snapshot;
	uint64_t numbers[PARAMETERS] = { 0 };
	int ret;

	if (!parse_numbers(params, numbers, LCORE + 1, most))
		return -EINVAL;
	ret = pmu_snapshot_take((int)numbers[REGION], numbers[LCORE], false, &snapshot);
	if (ret < 0)
		return ret;
	ret = ret > 0 ? add(reply, snapshot->rows[0], numbers) : -ENOENT;
	rte_pmu_snapshot_free(snapshot);
	return ret;
}

static int
handle_histogram(struct pmu_reply *reply, const char *params)
{
	return reply_on_lcore(reply, params, FIRST_BUCKET + 1, add_histogram);
}

static int
handle_row(struct pmu_reply *reply, const char *params)
{
	return reply_on_lcore(reply, params, FIGURE + 1, add_row);
}

static int
handle_lcore(struct pmu_reply *reply, const char *params)
{
	struct pmu_lcore_figures figures;
	struct pmu_cause_sums sums;
	struct pmu_lcore_stats *stats;
	json_t *object;
	uint64_t lcore;

	if (!parse_numbers(params, &lcore, 1, 1) || lcore >= RTE_MAX_LCORE)
		return -EINVAL;
	pmu_stats_lock();
	stats = pmu_stats_at(lcore);
	if (stats != NULL) {
		figures = pmu_stats_lcore(stats, PMU_LIVE, false);
		pmu_stall_sums(lcore, &stats->state.stalls, &sums);
	}
	pmu_stats_unlock();
	if (stats == NULL)
		return -ENOENT;
	object = json_object();
	add_pieces(reply, "lcore",
		   pmu_lcore_to_json(&figures, object) == 0 &&
				   pmu_cause_sums_to_json(&sums, object) == 0 ?
			   json_dumps(object, JSON_COMPACT | JSON_ENSURE_ASCII) :
			   NULL);
	json_decref(object);
	return 0;
}

static int
handle_sources(struct pmu_reply *reply, const char *params)
{
	uint64_t first = 0;
	size_t next;
	char *page;
	int ret = parse_numbers(params, &first, 0, 1) ? pmu_sources_page(first, &page, &next) :
							-EINVAL;

	if (ret < 0)
		return ret;
	if (next > 0)
		rte_tel_data_add_dict_uint(reply->top, "next", next);
	add_pieces(reply, "sources", page);
	return 0;
}

static int
handle_sockets(struct pmu_reply *reply, const char *params)
{
	uint64_t first = 0;
	unsigned int next;

	if (!parse_numbers(params, &first, 0, 1))
		return -EINVAL;
	add_pieces(reply, "sockets", pmu_own_sockets_totals(first, SOCKETS_PAGE_BYTES, &next));
	if (next > 0)
		rte_tel_data_add_dict_uint(reply->top, "next", next);
	return 0;
}

static const struct command {
	const char *name;
	int (*handle)(struct pmu_reply *reply, const char *params);
	const char *help;
} commands[] = {
	{ "/pmu/info", handle_info, "Returns the state of the PMU library. Takes no parameters" },
	{ "/pmu/events", handle_events, "Returns the events by index. Takes no parameters" },
	{ "/pmu/regions", handle_regions,
	  "Returns a page of region names. Parameters: [first id]" },
	{ "/pmu/region", handle_region, "Returns a region over all lcores. Parameters: name" },
	{ "/pmu/figures", handle_figures, "Returns a region by id. Parameters: id[,lcore]" },
	{ "/pmu/row", handle_row,
	  "Returns a row as a recording has it. Parameters: id,lcore[,first column]" },
	{ "/pmu/lcore", handle_lcore, "Returns an lcore as a recording has it. Parameters: lcore" },
	{ "/pmu/sources", handle_sources,
	  "Returns a page of the plugin's totals. Parameters: [first byte]" },
	{ "/pmu/sockets", handle_sockets,
	  "Returns a page of the sockets' totals. Parameters: [first count]" },
	{ "/pmu/histogram", handle_histogram,
	  "Returns a page of bins. Parameters: id,lcore[,figure[,first bin]]" },
};

static int
dispatch(const char *name, const char *params, struct rte_tel_data *data)
{
	struct pmu_reply reply = { .top = data };
	int ret = -EINVAL;

	rte_tel_data_start_dict(data);
	for (size_t i = 0; i < RTE_DIM(commands); i++)
		if (strcmp(name, commands[i].name) == 0)
			ret = commands[i].handle(&reply, params);
	/* Telemetry frees the children only of a reply that it sends. */
	if (reply.error < 0)
		rte_tel_data_add_dict_string(data, "error", "out of memory");
	return ret;
}

RTE_INIT(telemetry_init)
{
	if (pmu_library_is_second() || (pmu_is_private_copy && pmu_is_dormant()))
		return;
	for (size_t i = 0; i < RTE_DIM(commands); i++)
		rte_telemetry_register_cmd(commands[i].name, dispatch, commands[i].help);
}
