/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * The plugin's totals have the form of its lines in a recording. Less the earlier totals, they are
 * an interval, and go to the same readers.
 */

#include <string.h>

#include "read/sources.h"
#include "top/totals.h"

/* The keys that tell a list's entries apart, and those that only ever grow. */
static const char *const names[] = { "port",  "name",  "device", "direction",
				     "queue", "lcore", "region", "socket" };
static const char *const counts[] = { "packets",   "calls",	 "refused",   "imissed",
				      "rx_nombuf", "ierrors",	 "oerrors",   "count",
				      "span_ns",   "enabled_ns", "running_ns" };

/* A new string. */
static char *
identity_of(const json_t *entry)
{
	json_t *values = cli_need(json_array());
	char *text;

	for (size_t i = 0; i < RTE_DIM(names); i++)
		json_array_append(values, json_object_get(entry, names[i]) ?: json_null());
	text = cli_need(json_dumps(values, JSON_COMPACT));
	json_decref(values);
	return text;
}

static void
subtract(json_t *now, const json_t *before, const char *key)
{
	uint64_t count = answer_count(now, key);

	json_integer_set(json_object_get(now, key),
			 (json_int_t)(count - RTE_MIN(answer_count(before, key), count)));
}

static void
subtract_entry(json_t *now, const json_t *before)
{
	json_t *xstats = json_object_get(now, "xstats"), *value;
	const char *name;

	for (size_t i = 0; i < RTE_DIM(counts); i++)
		subtract(now, before, counts[i]);
	json_object_foreach(xstats, name, value)
		subtract(xstats, json_object_get(before, "xstats"), name);
}

static void
subtract_list(json_t *now, const json_t *before)
{
	json_t *earlier = cli_need(json_object()), *entry;
	size_t i;

	json_array_foreach(before, i, entry) {
		char *identity = identity_of(entry);

		json_object_set(earlier, identity, entry);
		free(identity);
	}
	json_array_foreach(now, i, entry) {
		char *identity = identity_of(entry);

		subtract_entry(entry, json_object_get(earlier, identity));
		free(identity);
	}
	json_decref(earlier);
}

void
sources_add_gain(struct run *run, struct process *process, const struct totals *now,
		 const struct totals *before)
{
	struct line_reader reader = { .run = run,
				      .process = process,
				      .path = process->path,
				      .start = process->start,
				      .end = process->end,
				      .wanted = true };
	json_t *gain = json_deep_copy(now->sources), *data, *list;
	const char *name, *key;

	for (size_t i = 0; i < now->regions.count; i++) {
		const struct total_region *region = now->regions.at[i];
		struct named_region named = { region->id, run_region(run, region->name) };

		(void)TABLE_GET(reader.regions, &named, named_region_compare);
	}
	json_object_foreach(gain, name, data) {
		const json_t *earlier =
			before != NULL ? json_object_get(before->sources, name) : NULL;

		json_object_foreach(data, key, list)
			subtract_list(list, json_object_get(earlier, key));
		reader.bad = false;
		source_take(&reader, name, data);
	}
	TABLE_CLEAR(reader.regions);
	json_decref(gain);
	list = json_deep_copy(now->sockets);
	subtract_list(list, before != NULL ? before->sockets : NULL);
	gain = json_pack("{so?}", "counts", list);
	reader.bad = false;
	sockets_take(&reader, gain, NULL);
	json_decref(gain);
}
