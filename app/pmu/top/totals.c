/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <string.h>

#include "stats/row_json.h"
#include "top/totals.h"

#define SOURCES_MAX_BYTES (64 << 20)
#define SOCKETS_MAX_COUNTS 4096

/* Text that comes in pieces. */
struct pieces {
	FILE *f;
	char *text;
	size_t len;
};

static void
pieces_begin(struct pieces *pieces)
{
	pieces->f = cli_need(open_memstream(&pieces->text, &pieces->len));
}

static void
pieces_add(struct pieces *pieces, const json_t *strings)
{
	const json_t *piece;
	size_t i;

	json_array_foreach(strings, i, piece)
		fputs(json_string_value(piece) ?: "", pieces->f);
}

/* The object that they make, or NULL. */
static json_t *
pieces_end(struct pieces *pieces)
{
	json_t *object;

	cli_need_ok(fclose(pieces->f));
	object = json_loadb(pieces->text, pieces->len, 0, NULL);
	free(pieces->text);
	return object;
}

static json_t *
joined(const json_t *answer, const char *key)
{
	struct pieces pieces;

	pieces_begin(&pieces);
	pieces_add(&pieces, json_object_get(answer, key));
	return pieces_end(&pieces);
}

/* A page has a row with the figures of the columns from the first asked for. */
static void
take_page(struct client *client, const json_t *page, unsigned int first, struct total_row *row)
{
	json_t *object = joined(page, "row");
	struct pmu_row part = { 0 };

	if (object == NULL || pmu_row_from_json(object, &part) < 0) {
		client_fail(client, "the application's answer is not a row.");
	} else if (first == 0) {
		row->elapsed = answer_count(page, "elapsed");
		row->stale = answer_count(page, "stale") != 0;
		cli_need_ok(pmu_row_add(&row->stats, &part));
	} else {
		for (unsigned int c = first; c < part.width; c++)
			cli_need_ok(pmu_figure_add(stats_figure(&row->stats, c), &part.figures[c]));
	}
	pmu_row_clear(&part);
	json_decref(object);
}

static void
ask_row(struct client *client, const struct totals *totals, unsigned int region,
	struct total_row *row)
{
	uint64_t first, next = 0;

	do {
		json_t *page = client_ask(client, "/pmu/row,%u,%u,%u", region, row->lcore,
					  (unsigned int)(first = next));

		if (page != NULL)
			take_page(client, page, first, row);
		else if (first == 0)
			old_row_ask(client, totals, region, row);
		next = answer_count(page, "next");
		json_decref(page);
	} while (next > first && next < PMU_ROW_COLUMNS);
}

/* A name that telemetry's strings cannot carry comes as bytes. */
static char *
name_of(const json_t *region)
{
	const json_t *bytes = json_object_get(region, "name_bytes");
	char name[512] = "";

	for (size_t i = 0; i < RTE_MIN(json_array_size(bytes), sizeof(name) - 1); i++)
		name[i] = (char)json_integer_value(json_array_get(bytes, i));
	return cli_format("%s", bytes != NULL ? name : get_text(region, "name"));
}

static int
by_id(const void *a, const void *b)
{
	return COMPARE(((const struct total_region *)a)->id, ((const struct total_region *)b)->id);
}

const struct total_region *
totals_region(const struct totals *totals, unsigned int id)
{
	return totals != NULL ? TABLE_FIND(totals->regions, &(struct total_region){ id }, by_id) :
				NULL;
}

static void
ask_region(struct client *client, struct totals *totals, unsigned int id)
{
	json_t *answer = client_ask(client, "/pmu/figures,%u", id), *lcore;
	struct total_region wanted = { id }, *region = TABLE_GET(totals->regions, &wanted, by_id);
	size_t i;

	region->name = name_of(answer);
	region->has_spans = answer_count(answer, "spans") > 0;
	json_array_foreach(json_object_get(answer, "lcores"), i, lcore) {
		struct total_row *row = LIST_NEW(region->rows);

		row->lcore = json_integer_value(lcore);
		ask_row(client, totals, id, row);
	}
	json_decref(answer);
}

/* An id that is not in use has an empty name, so a page of names passes over many at once. */
static void
ask_regions(struct client *client, struct totals *totals)
{
	uint64_t first, next = 0;

	do {
		json_t *page = client_ask(client, "/pmu/regions,%u", (unsigned int)(first = next)),
		       *name;
		size_t i;

		json_array_foreach(json_object_get(page, "names"), i, name)
			if (json_string_length(name) > 0 &&
			    totals_region(totals, first + i) == NULL)
				ask_region(client, totals, first + i);
		next = answer_count(page, "next");
		json_decref(page);
	} while (next > first && next < PMU_REGION_IDS);
}

static void
ask_lcore(struct client *client, struct total_lcore *lcore)
{
	json_t *answer = client_ask(client, "/pmu/lcore,%u", lcore->id);
	json_t *object = joined(answer, "lcore");

	if (pmu_lcore_from_json(object, &lcore->figures) < 0)
		client_fail(client, "the application's answer is not an lcore.");
	lcore->has_stalls = pmu_cause_sums_from_json(object, &lcore->stalls);
	json_decref(object);
	json_decref(answer);
}

static void
ask_events(struct client *client, struct totals *totals)
{
	json_t *answer = client_ask(client, "/pmu/events");

	for (unsigned int index = 0; index < PMU_ROW_EVENTS; index++) {
		const json_t *event;
		char key[16];

		snprintf(key, sizeof(key), "%u", index);
		event = json_object_get(answer, key);
		if (event != NULL)
			totals->events[PMU_COLUMN_OF(index)] = (struct event){
				.name = cli_format("%s", get_text(event, "name")),
				.unit = cli_format("%s", get_text(event, "unit")),
				.pmu = cli_format("%s", get_text(event, "pmu")),
				.scale = strtod(get_text(event, "scale"), NULL),
				.set = index < RTE_MAX_NUM_GROUP_EVENTS ?
					       NULL :
					       cli_format("%s", get_text(event, "set")),
			};
	}
	json_decref(answer);
}

static json_t *
ask_sources(struct client *client)
{
	uint64_t first, next = 0;
	struct pieces pieces;

	pieces_begin(&pieces);
	do {
		json_t *page = client_ask(client, "/pmu/sources,%u", (unsigned int)(first = next));

		pieces_add(&pieces, json_object_get(page, "sources"));
		next = answer_count(page, "next");
		json_decref(page);
	} while (next > first && next == (uint64_t)ftello(pieces.f) && next < SOURCES_MAX_BYTES);
	return pieces_end(&pieces);
}

/* An older library has no such command. */
static json_t *
ask_sockets(struct client *client)
{
	json_t *counts = cli_need(json_array());
	uint64_t first, next = 0;

	do {
		json_t *page = client_ask(client, "/pmu/sockets,%u", (unsigned int)(first = next));
		json_t *line = joined(page, "sockets");

		json_array_extend(counts, json_object_get(line, "counts"));
		next = answer_count(page, "next");
		json_decref(line);
		json_decref(page);
	} while (next > first && next == json_array_size(counts) && next < SOCKETS_MAX_COUNTS);
	return counts;
}

/*
 * The plugin takes turns with the application to read a port, and DPDK's telemetry may not. A port
 * that it does not list has never run, or is being plugged in or out.
 */
static bool
is_left_to_plugin(const void *sources, unsigned int id)
{
	const json_t *ports = json_object_get(json_object_get(sources, "ethdev"), "ports"), *port;
	size_t i;

	json_array_foreach(ports, i, port)
		if (get_integer(port, "port") == id)
			return json_object_get(port, "looked_at") != NULL;
	return ports != NULL;
}

static void
ask_info(struct client *client, struct totals *totals)
{
	json_t *info = client_ask(client, "/pmu/info"), *id;
	const json_t *mistakes = json_object_get(info, "mistakes");
	size_t i;

	totals->tsc_hz = get_number(info, "tsc_hz");
	totals->has_library = totals->tsc_hz > 0;
	if (get_number(info, "version") > PMU_TELEMETRY_VERSION)
		client_fail(client, "the application's library needs a newer dpdk-pmu.");
	totals->pid = client->pid;
	totals->model = cli_format("%s", get_text(info, "model"));
	for (unsigned int kind = 0; kind < PMU_MISTAKES; kind++)
		totals->mistakes[kind] = answer_count(mistakes, pmu_mistake_kinds[kind].key);
	totals->foreign_calls = answer_count(mistakes, "not_an_lcore");
	json_array_foreach(json_object_get(info, "lcores"), i, id)
		(LIST_NEW(totals->lcores))->id = json_integer_value(id);
	json_decref(info);
}

struct totals *
totals_ask(struct client *client, bool asks_stock)
{
	struct totals *totals = cli_need(calloc(1, sizeof(*totals)));

	totals->began = clock_ns(CLOCK_MONOTONIC);
	totals->time = clock_ns(CLOCK_REALTIME);
	ask_info(client, totals);
	/* An event that is added after this has no name yet, and is left out until the next look.
	 */
	ask_events(client, totals);
	/* Before the regions, so that each queue's has a name. */
	totals->sources = ask_sources(client);
	totals->sockets = ask_sockets(client);
	ask_regions(client, totals);
	for (size_t i = 0; i < totals->lcores.count; i++)
		ask_lcore(client, totals->lcores.at[i]);
	totals->ended = clock_ns(CLOCK_MONOTONIC);
	if (asks_stock)
		stock_ports_ask(client, &totals->stock, is_left_to_plugin, totals->sources);
	if (!client->failed)
		return totals;
	totals_free(totals);
	return NULL;
}

void
totals_free(struct totals *totals)
{
	if (totals == NULL)
		return;
	for (size_t r = 0; r < totals->regions.count; r++) {
		struct total_region *region = totals->regions.at[r];

		for (size_t i = 0; i < region->rows.count; i++)
			pmu_row_clear(&region->rows.at[i]->stats);
		LIST_CLEAR(region->rows);
		free(region->name);
	}
	for (unsigned int c = 0; c < PMU_ROW_COLUMNS; c++) {
		free(totals->events[c].name);
		free(totals->events[c].unit);
		free(totals->events[c].pmu);
		free(totals->events[c].set);
	}
	TABLE_CLEAR(totals->regions);
	LIST_CLEAR(totals->lcores);
	LIST_CLEAR(totals->stock.all);
	json_decref(totals->sources);
	json_decref(totals->sockets);
	free(totals->model);
	free(totals);
}
