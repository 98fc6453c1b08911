/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <rte_common.h>

#include "stats/format.h"
#include "store/kinds.h"
#include "store/parse.h"

/* Room for every region, and as many again of objects and notes. */
#define MAX_LASTING (2 * (size_t)PMU_REGION_IDS)

/* clang-format off */
#define RULES(...) ((const struct pmu_fold_rule[]){ __VA_ARGS__, { NULL } })
#define KEY(key) { key, PMU_FOLD_KEY }
#define LAST(key) { key, PMU_FOLD_LAST }
#define STATE(key) { key, PMU_FOLD_STATE }
#define MOST(key) { key, PMU_FOLD_MOST }
#define LEAST(key) { key, PMU_FOLD_LEAST }
#define SET(key) { key, PMU_FOLD_SET }
#define LIST(key, ...) { key, PMU_FOLD_LIST, RULES(__VA_ARGS__) }
#define SOURCE(...) RULES(KEY("name"), { "data", PMU_FOLD_SUM, RULES(SET("notes"), __VA_ARGS__) })

/* A queue can be set up again with another size, which its depth must not be parted from. */
#define QUEUES LIST("queues", KEY("port"), KEY("device"), KEY("direction"), KEY("queue"), \
		    KEY("lcore"), KEY("region"), KEY("size"), MOST("depth"), MOST("in_flight"), \
		    MOST("max_gap"))

#define MEMPOOLS LIST("mempools", KEY("name"), KEY("size"), LEAST("least_free"), LAST("node"))

static void add_traffic(json_t *line, struct pmu_drop_sums *sums);
static void add_drops(json_t *line, struct pmu_drop_sums *sums);

/* The first row that fits is the line's. */
static const struct pmu_line_kind kinds[] = {
	{ "figures", NULL, PMU_LINE_ROW, RULES(KEY("lcore"), KEY("region")) },
	{ "gaps", NULL, PMU_LINE_ROW, RULES(KEY("lcore")) },
	{ "lcore", NULL, PMU_LINE_TOTALS,
	  RULES(KEY("lcore"), LAST("cpu"), LAST("pair_cost"), MOST("unwatched"), STATE("hang"),
		STATE("hang_since"), STATE("hang_off_cpu"), STATE("hang_region"),
		STATE("hang_idle")) },
	{ "samples", NULL, PMU_LINE_TOTALS,
	  RULES(KEY("lcore"), KEY("event"), KEY("period"), KEY("unloads"), KEY("numbering")) },
	{ "thread", NULL, PMU_LINE_TOTALS,
	  RULES(KEY("lcore"), LAST("tid"), LAST("own_id"), LIST("events", KEY("index"))) },
	{ "traffic", NULL, PMU_LINE_TOTALS, RULES(KEY("type")) },
	{ "sockets", NULL, PMU_LINE_TOTALS,
	  RULES(LIST("counts", KEY("socket"), KEY("set"), KEY("name"), KEY("unit"), KEY("scale"),
		     KEY("error"), LAST("cpu"))) },
	{ "stall", NULL, PMU_LINE_STALL, RULES(KEY("lcore")) },
	{ "stalls", NULL, PMU_LINE_TOTALS,
	  RULES(KEY("lcore"), KEY("region"), KEY("cause"), KEY("culprit"), KEY("frames"),
		KEY("observed"), MOST("longest")) },
	{ "noise", NULL, PMU_LINE_TOTALS,
	  RULES(KEY("lcore"), KEY("cause"), KEY("culprit"), KEY("stalls"), MOST("longest_ns")) },
	{ "source", "ethdev", PMU_LINE_TOTALS,
	  SOURCE(LIST("ports", KEY("port"), KEY("device"), KEY("name"), SET("looked_at"),
		      LAST("node")), QUEUES, MEMPOOLS),
	  add_drops, .comes_last = true },
	{ "source", "vhost", PMU_LINE_TOTALS, SOURCE(QUEUES), add_traffic, .is_marked = true },
	{ "source", "ring", PMU_LINE_TOTALS,
	  SOURCE(QUEUES, MEMPOOLS, LIST("rings", KEY("name"), KEY("size"), MOST("high_water")),
		 SET("launched")),
	  .is_marked = true },
	{ "source", NULL, PMU_LINE_TOTALS, SOURCE(QUEUES), .is_marked = true },
	{ "source", "host", PMU_LINE_FRAME },
	{ "source", NULL, PMU_LINE_OWN, RULES(KEY("name")) },
	{ "event", NULL, PMU_LINE_LASTING, RULES(KEY("index")) },
	{ "region", NULL, PMU_LINE_LASTING, RULES(KEY("id")) },
	{ "module", NULL, PMU_LINE_LASTING, RULES(KEY("start")) },
	{ "note", NULL, PMU_LINE_LASTING, RULES(KEY("id"), KEY("text")) },
	{ "interval", NULL, PMU_LINE_FRAME },
	{ "unwritten", NULL, PMU_LINE_FRAME },
	{ "end", NULL, PMU_LINE_FRAME },
};
/* clang-format on */

static double
number_at(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

static const char *
text_at(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

static void
add_traffic(json_t *line, struct pmu_drop_sums *sums)
{
	const json_t *queue;
	size_t i;

	json_array_foreach(json_object_get(json_object_get(line, "data"), "queues"), i, queue) {
		bool is_tx = strcmp(text_at(queue, "direction"), "tx") == 0;

		sums->refused +=
			json_object_get(queue, "port") != NULL ? number_at(queue, "refused") : 0;
		sums->missing += (is_tx ? -1 : 1) * number_at(queue, "packets");
	}
}

/* It also counts the interval for each port that had drops, which their sums would not show. */
static void
add_drops(json_t *line, struct pmu_drop_sums *sums)
{
	static const char *const counts[] = { "imissed", "rx_nombuf", "ierrors", "oerrors" };
	json_t *port, *count;
	const char *name;
	size_t i;

	json_array_foreach(json_object_get(json_object_get(line, "data"), "ports"), i, port) {
		double dropped = 0;

		for (size_t kind = 0; kind < RTE_DIM(counts); kind++)
			dropped += number_at(port, counts[kind]);
		json_object_foreach(json_object_get(port, "xstats"), name, count)
			dropped += json_number_value(count);
		pmu_json_put(port, "drop_intervals", dropped > 0);
		sums->dropped += dropped;
	}
	add_traffic(line, sums);
}

static const json_t *
notes_of(const json_t *line)
{
	return json_object_get(json_object_get(line, "data"), "notes");
}

const struct pmu_line_kind *
pmu_kind_of(const json_t *line)
{
	const char *type = text_at(line, "type");

	for (const struct pmu_line_kind *kind = kinds; kind < kinds + RTE_DIM(kinds); kind++) {
		if (strcmp(kind->type, type) != 0 ||
		    (kind->is_marked &&
		     !json_is_true(json_object_get(json_object_get(line, "data"), "plugin"))))
			continue;
		/* A source that is only for notes, and has none, is an application's of that name.
		 */
		if (kind->source == NULL ||
		    (strcmp(kind->source, text_at(line, "name")) == 0 &&
		     (kind->rules != NULL || json_is_array(notes_of(line)))))
			return kind;
	}
	return NULL;
}

char *
pmu_fold_key(const json_t *object, const struct pmu_fold_rule *rules)
{
	json_t *values = json_array();
	int failed = json_array_append(values, json_object_get(object, "type") ?: json_null());
	char *key;

	for (; rules->key != NULL; rules++)
		if (rules->how == PMU_FOLD_KEY)
			failed |= json_array_append(values, json_object_get(object, rules->key) ?:
								    json_null());
	key = failed == 0 ? json_dumps(values, JSON_COMPACT) : NULL;
	json_decref(values);
	return key;
}

bool
pmu_line_may_last(const char *text, size_t len)
{
	static const char notes[] = "\"notes\":[\"";
	char type[PMU_TYPE_MAX];

	if (!pmu_line_type(text, len, type))
		return true;
	if (strcmp(type, "source") == 0)
		return memmem(text, len, notes, strlen(notes)) != NULL;
	for (size_t i = 0; i < RTE_DIM(kinds); i++)
		if (strcmp(kinds[i].type, type) == 0)
			return kinds[i].role == PMU_LINE_LASTING;
	return false;
}

/* It takes the key and the line over. */
static int
keep(json_t *lasting, char *key, json_t *line, bool replaces)
{
	int failed = key == NULL || line == NULL;

	if (!failed &&
	    (json_object_get(lasting, key) != NULL ? replaces :
						     json_object_size(lasting) < MAX_LASTING))
		failed = json_object_set(lasting, key, line);
	json_decref(line);
	free(key);
	return failed ? -ENOMEM : 1;
}

int
pmu_lasting_add(json_t *lasting, const json_t *line, bool replaces)
{
	const struct pmu_line_kind *kind = pmu_kind_of(line);
	json_t *note;
	int ret = 0;
	size_t i;

	if (kind != NULL && kind->role == PMU_LINE_LASTING)
		return keep(lasting, pmu_fold_key(line, kind->rules), json_deep_copy(line),
			    replaces);
	json_array_foreach(
		kind != NULL && kind->source != NULL && !kind->is_marked ? notes_of(line) : NULL, i,
		note) {
		json_t *alone = json_pack("{ss ss s{s[O]}}", "type", "source", "name", kind->source,
					  "data", "notes", note);

		ret = keep(lasting, json_dumps(alone, JSON_COMPACT), alone, false);
		if (ret < 0)
			break;
	}
	return ret;
}
