/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Read-only telemetry. A reply holds at most 16 KiB and its keys only a few characters, so names
 * travel as values, long lists come in pages, and fractions are strings.
 */

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rte_cycles.h>
#include <rte_lcore.h>
#include <rte_telemetry.h>
#include <rte_version.h>

#include "base/json.h"
#include "group/lcore.h"
#include "library.h"
#include "live/snapshot.h"
#include "region/names.h"

#if RTE_VERSION < RTE_VERSION_NUM(23, 3, 0, 0)
#define RTE_TEL_UINT_VAL RTE_TEL_U64_VAL
#define rte_tel_data_add_array_uint rte_tel_data_add_array_u64
#define rte_tel_data_add_dict_uint rte_tel_data_add_dict_u64
#endif

#define TELEMETRY_VERSION 1
/* A name of 127 bytes may double when it is escaped. */
#define NAMES_PER_PAGE 56
#define BINS_PER_PAGE 256

/* A reply under construction. Once memory has run out, the rest is written to nowhere. */
struct reply {
	struct rte_tel_data *top;
	struct rte_tel_data *metrics;
	int error;
};

/* A dictionary or an array that is already in its parent, and is freed with the reply. */
static struct rte_tel_data *
child(struct reply *reply, struct rte_tel_data *parent, const char *key, int array_of)
{
	struct rte_tel_data *data = reply->error == 0 ? rte_tel_data_alloc() : NULL;

	if (data == NULL) {
		reply->error = -ENOMEM;
		return reply->top;
	}
	if (array_of < 0)
		rte_tel_data_start_dict(data);
	else
		rte_tel_data_start_array(data, array_of);
	rte_tel_data_add_dict_container(parent, key, data, 0);
	return data;
}

static struct rte_tel_data *
numbered_child(struct reply *reply, struct rte_tel_data *parent, unsigned int number)
{
	char key[16];

	snprintf(key, sizeof(key), "%u", number);
	return child(reply, parent, key, -1);
}

/* By way of jansson, whose decimal point does not follow the locale. */
static void
add_real(struct reply *reply, struct rte_tel_data *dict, const char *key, double value)
{
	json_t *real = json_real(value);
	char text[40] = "";

	if (json_dumpb(real, text, sizeof(text) - 1, JSON_ENCODE_ANY | JSON_REAL_PRECISION(12)) > 0)
		rte_tel_data_add_dict_string(dict, key, text);
	else if (isfinite(value))
		reply->error = -ENOMEM;
	json_decref(real);
}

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
handle_info(struct reply *reply, const char *params __rte_unused)
{
	struct rte_tel_data *top = reply->top, *lcores, *mistakes;
	uint64_t counts[PMU_MISTAKES] = { 0 };
	char model[64];

	rte_pmu_metric_get_model(model, sizeof(model));
	rte_tel_data_add_dict_uint(top, "version", TELEMETRY_VERSION);
	rte_tel_data_add_dict_uint(top, "pid", getpid());
	rte_tel_data_add_dict_uint(top, "tsc_hz", rte_get_tsc_hz());
	rte_tel_data_add_dict_string(top, "model", model);
	rte_tel_data_add_dict_uint(top, "events", pmu_nb_events());
	rte_tel_data_add_dict_uint(top, "regions", pmu_nb_regions());
	lcores = child(reply, top, "lcores", RTE_TEL_UINT_VAL);
	pmu_store_lock();
	for (unsigned int id = 0; id < RTE_MAX_LCORE; id++) {
		const struct pmu_store *store = pmu_store_at(id);

		if (store != NULL)
			rte_tel_data_add_array_uint(lcores, id);
		for (unsigned int kind = 0; store != NULL && kind < PMU_MISTAKES; kind++)
			counts[kind] += pmu_store_mistakes(store, PMU_LIVE, kind);
	}
	pmu_store_unlock();
	mistakes = child(reply, top, "mistakes", -1);
	for (unsigned int kind = 0; kind < PMU_MISTAKES; kind++)
		rte_tel_data_add_dict_uint(mistakes, pmu_mistake_names[kind], counts[kind]);
	rte_tel_data_add_dict_uint(mistakes, "not_an_lcore",
				   __atomic_load_n(&pmu_foreign_calls, __ATOMIC_RELAXED));
	return 0;
}

/*
 * Telemetry drops control characters, and where char is signed turns the rest of Unicode into
 * broken JSON. Each of those becomes a question mark. True if the text is the name itself.
 */
static bool
to_ascii(const char *name, char text[RTE_TEL_MAX_STRING_LEN])
{
	size_t len = 0;

	for (const unsigned char *c = (const unsigned char *)name;
	     *c != '\0' && len < RTE_TEL_MAX_STRING_LEN - 1; c++)
		if ((*c & 0xc0) != 0x80)
			text[len++] = (char)(*c >= ' ' && *c < 0x7f ? *c : '?');
	text[len] = '\0';
	return strcmp(name, text) == 0;
}

static bool
add_text(struct rte_tel_data *dict, const char *key, const char *value)
{
	char text[RTE_TEL_MAX_STRING_LEN];
	bool exact = to_ascii(value, text);

	rte_tel_data_add_dict_string(dict, key, text);
	return exact;
}

static void
add_region_name(struct reply *reply, const char *name)
{
	struct rte_tel_data *bytes;

	if (add_text(reply->top, "name", name))
		return;
	bytes = child(reply, reply->top, "name_bytes", RTE_TEL_UINT_VAL);
	while (*name != '\0')
		rte_tel_data_add_array_uint(bytes, (unsigned char)*name++);
}

static int
handle_events(struct reply *reply, const char *params __rte_unused)
{
	pmu_lock();
	for (unsigned int i = 0; i < pmu_nb_events(); i++) {
		const struct pmu_event *event = pmu_events[i]->event;
		struct rte_tel_data *dict = numbered_child(reply, reply->top, i);

		add_text(dict, "name", event->name);
		add_text(dict, "pmu", event->pmu);
		add_text(dict, "unit", event->unit);
		add_real(reply, dict, "scale", event->pub.scale);
	}
	pmu_unlock();
	return 0;
}

static int
handle_regions(struct reply *reply, const char *params)
{
	struct rte_tel_data *names;
	uint64_t first = 0, id;

	if (!parse_numbers(params, &first, 0, 1))
		return -EINVAL;
	rte_tel_data_add_dict_uint(reply->top, "first", first);
	names = child(reply, reply->top, "names", RTE_TEL_STRING_VAL);
	pmu_store_lock();
	for (id = first; id < pmu_nb_regions() && id < first + NAMES_PER_PAGE; id++) {
		char text[RTE_TEL_MAX_STRING_LEN];

		to_ascii(pmu_region_at(id)->name, text);
		rte_tel_data_add_array_string(names, text);
	}
	if (id < pmu_nb_regions())
		rte_tel_data_add_dict_uint(reply->top, "next", id);
	pmu_store_unlock();
	return 0;
}

static void
add_figure(struct reply *reply, struct rte_tel_data *dict, const struct pmu_figure *figure)
{
	const struct rte_pmu_figure *pub = &figure->pub;

	add_text(dict, "name", pub->name);
	rte_tel_data_add_dict_uint(dict, "calls", pub->calls);
	if (pub->calls == 0)
		return;
	rte_tel_data_add_dict_uint(dict, "skipped", figure->tally->sums.skipped);
	rte_tel_data_add_dict_uint(dict, "items", figure->tally->sums.items);
	rte_tel_data_add_dict_uint(dict, "total", pub->total);
	if (!isnan(pub->self))
		rte_tel_data_add_dict_uint(dict, "self", (uint64_t)pub->self);
	add_real(reply, dict, "per_item", pub->per_item);
	rte_tel_data_add_dict_uint(dict, "p50", rte_pmu_figure_percentile(pub, 50));
	rte_tel_data_add_dict_uint(dict, "p99", rte_pmu_figure_percentile(pub, 99));
	rte_tel_data_add_dict_uint(dict, "p999", rte_pmu_figure_percentile(pub, 99.9));
	rte_tel_data_add_dict_uint(dict, "max", pub->max);
	rte_tel_data_add_dict_uint(dict, "idle_total", pub->idle_total);
	rte_tel_data_add_dict_uint(dict, "overhead", pub->overhead);
	rte_tel_data_add_dict_uint(dict, "estimate", pub->is_estimate);
}

static void
add_metric(const struct rte_pmu_metric *metric, void *arg)
{
	struct reply *reply = arg;

	add_real(reply, reply->metrics, metric->name, metric->value);
}

static void
add_stats(struct reply *reply, const struct pmu_stats *row)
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
	events = child(reply, top, "events", -1);
	for (unsigned int i = 0; i < stats->nb_figures; i++)
		add_figure(reply, numbered_child(reply, events, i), &row->figures[i]);
	reply->metrics = child(reply, top, "metrics", -1);
	pmu_stats_metrics(stats, add_metric, reply);
}

static int
reply_region(struct reply *reply, int id, unsigned int lcore)
{
	static const struct pmu_stats unused;
	struct rte_pmu_snapshot *snapshot;
	struct rte_tel_data *lcores;
	int rows = id >= 0 ? pmu_snapshot_take(id, lcore, true, &snapshot) : -ENOENT;
	bool known;

	if (rows < 0)
		return rows;
	pmu_store_lock();
	known = (unsigned int)id < pmu_nb_regions();
	if (known) {
		add_region_name(reply, pmu_region_at(id)->name);
		rte_tel_data_add_dict_uint(reply->top, "id", id);
		rte_tel_data_add_dict_uint(reply->top, "spans",
					   pmu_region_nb_spans(pmu_region_at(id)) - 1);
		lcores = child(reply, reply->top, "lcores", RTE_TEL_UINT_VAL);
		for (unsigned int i = 0; i < RTE_MAX_LCORE; i++)
			if ((lcore == LCORE_ID_ANY || lcore == i) && pmu_store_at(i) != NULL &&
			    pmu_store_at(i)->entries[id].tallies[PMU_LIVE] != NULL)
				rte_tel_data_add_array_uint(lcores, i);
	}
	pmu_store_unlock();
	if (known)
		add_stats(reply, rows > 0 ? snapshot->rows[0] : &unused);
	rte_pmu_snapshot_free(snapshot);
	return known ? 0 : -ENOENT;
}

static int
handle_region(struct reply *reply, const char *params)
{
	int id;

	pmu_store_lock();
	id = params != NULL ? pmu_region_find(params) : -1;
	pmu_store_unlock();
	return reply_region(reply, id, LCORE_ID_ANY);
}

static int
handle_figures(struct reply *reply, const char *params)
{
	uint64_t numbers[2] = { 0, LCORE_ID_ANY };

	return parse_numbers(params, numbers, 1, 2) ?
		       reply_region(reply, (int)numbers[0], numbers[1]) :
		       -EINVAL;
}

static int
handle_histogram(struct reply *reply, const char *params)
{
	enum {
		REGION,
		LCORE,
		FIGURE,
		FROM
	};
	struct rte_pmu_snapshot *snapshot;
	uint64_t numbers[4] = { 0 };
	struct rte_tel_data *bins;
	const struct pmu_hist *hist;
	int rows;

	if (!parse_numbers(params, numbers, 2, 4))
		return -EINVAL;
	rows = pmu_snapshot_take((int)numbers[REGION], numbers[LCORE], false, &snapshot);
	if (rows < 0)
		return rows;
	if (rows == 0 || numbers[FIGURE] >= snapshot->rows[0]->pub.nb_figures) {
		rte_pmu_snapshot_free(snapshot);
		return -ENOENT;
	}
	hist = &snapshot->rows[0]->figures[numbers[FIGURE]].tally->hist;
	rte_tel_data_add_dict_uint(reply->top, "sum",
				   snapshot->rows[0]->figures[numbers[FIGURE]].tally->sums.total);
	bins = child(reply, reply->top, "bins", RTE_TEL_UINT_VAL);
	for (unsigned int i = 0, sent = 0; i < hist->size; i++) {
		if (hist->bins[i].bucket < numbers[FROM])
			continue;
		if (sent++ == BINS_PER_PAGE) {
			rte_tel_data_add_dict_uint(reply->top, "next", hist->bins[i].bucket);
			break;
		}
		rte_tel_data_add_array_uint(bins, hist->bins[i].bucket);
		rte_tel_data_add_array_uint(bins, hist->bins[i].count);
	}
	rte_pmu_snapshot_free(snapshot);
	return 0;
}

static const struct command {
	const char *name;
	int (*handle)(struct reply *reply, const char *params);
	const char *help;
} commands[] = {
	{ "/pmu/info", handle_info, "Returns the state of the PMU library. Takes no parameters" },
	{ "/pmu/events", handle_events, "Returns the events by index. Takes no parameters" },
	{ "/pmu/regions", handle_regions,
	  "Returns a page of region names. Parameters: [first id]" },
	{ "/pmu/region", handle_region, "Returns a region over all lcores. Parameters: name" },
	{ "/pmu/figures", handle_figures, "Returns a region by id. Parameters: id[,lcore]" },
	{ "/pmu/histogram", handle_histogram,
	  "Returns a page of bins. Parameters: id,lcore[,figure[,first bin]]" },
};

static int
dispatch(const char *name, const char *params, struct rte_tel_data *data)
{
	struct reply reply = { .top = data };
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
	for (size_t i = 0; i < RTE_DIM(commands); i++)
		rte_telemetry_register_cmd(commands[i].name, dispatch, commands[i].help);
}

/* It has no state. Being a stage keeps it in a program that is linked statically. */
const struct pmu_stage pmu_telemetry_stage = { NULL };
