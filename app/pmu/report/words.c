/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <ctype.h>
#include <string.h>

#include "report/words.h"

#define MAX_NAMES 8

const char *const words_time_parts[TIME_PARTS] = {
	[PART_WORK] = "work",
	[PART_IDLE] = "idle",
	[PART_ASLEEP] = "asleep",
	[PART_OFF_CPU] = "off CPU",
	[PART_UNEXPLAINED] = "unexplained",
	[PART_OWN] = "measuring",
};

char *
words_lcore_names(const json_t *lcore)
{
	char *names = cli_format("%s", "");

	if (!isnan(doc_number(lcore, "cpu")))
		cli_extend(&names, "CPU %.0f", doc_number(lcore, "cpu"));
	if (doc_text(lcore, "thread")[0] != '\0')
		cli_extend(&names, "%s%s", names[0] != '\0' ? ", " : "", doc_text(lcore, "thread"));
	return names;
}

char *
words_turns(const json_t *region)
{
	char *text = NULL;
	const json_t *set;
	size_t i;

	json_array_foreach(doc_at(region, "sets"), i, set)
		cli_extend(&text, "%s %s %s",
			   i > 0 ? "," : "share of the packets that each set saw:",
			   doc_text(set, "name"), units_share(doc_number(set, "coverage")).text);
	return text;
}

char *
words_call_state(const json_t *call)
{
	char *state = cli_format("%s", doc_flag(call, "ongoing") ? ", STILL HUNG" : "");

	if (doc_flag(call, "slept"))
		cli_extend(&state, ", asleep");
	else if (doc_number(call, "off_cpu_ns") > 0)
		cli_extend(&state, ", off its CPU for %s",
			   units_time(doc_number(call, "off_cpu_ns")).text);
	else if (doc_flag(call, "preempted"))
		cli_extend(&state, ", lost its CPU");
	return state;
}

bool
list_has_key(const json_t *list, const char *key)
{
	const json_t *entry;
	size_t i;

	json_array_foreach(list, i, entry)
		if (json_object_get(entry, key) != NULL &&
		    !json_is_null(json_object_get(entry, key)))
			return true;
	return false;
}

/* Takes the text over, which may be NULL. */
static void
add_note(json_t *notes, char *text)
{
	if (text != NULL)
		json_array_append_new(notes, cli_json_string(text));
	free(text);
}

static char *
counts_looked_at(const json_t *port)
{
	size_t xstats = json_object_size(doc_at(port, "xstats"));
	char *counts = NULL;

	for (unsigned int kind = 0; kind < DROP_BASIC_KINDS; kind++)
		if (!isnan(doc_number(port, drop_kinds[kind])))
			cli_extend(&counts, ", %s", drop_kinds[kind]);
	if (xstats > 0)
		cli_extend(&counts, ", %zu of the driver's xstats", xstats);
	if (!isnan(doc_number(port, "refused")))
		cli_extend(&counts, ", refused transmits");
	return counts ?: cli_format(", nothing");
}

/* One sentence for all the ports that are alike in this. */
static void
note_looked_at(json_t *notes, const json_t *ports)
{
	json_t *alike = cli_need(json_object()), *port, *group;
	const char *key;
	size_t i;

	json_array_foreach(ports, i, port) {
		char *counts = counts_looked_at(port);

		json_object_update_missing_new(alike, json_pack("{s[]}", counts + 2));
		json_array_append(json_object_get(alike, counts + 2), port);
		free(counts);
	}
	json_object_foreach(alike, key, group) {
		size_t count = json_array_size(group);
		char *text = cli_format("Looked at %s on port%s", key, count > 1 ? "s" : "");

		for (i = 0; i < RTE_MIN(count, (size_t)MAX_NAMES); i++)
			cli_extend(&text, "%s %.0f (%s)", i > 0 ? "," : "",
				   doc_number(json_array_get(group, i), "port"),
				   doc_text(json_array_get(group, i), "name"));
		if (count > MAX_NAMES)
			cli_extend(&text, " and %zu more", count - MAX_NAMES);
		cli_extend(&text, ".");
		add_note(notes, text);
	}
	json_decref(alike);
}

static double
sum_of(const json_t *list, const char *key)
{
	const json_t *entry;
	double sum = 0;
	size_t i;

	json_array_foreach(list, i, entry)
		sum += fmax(doc_number(entry, key), 0);
	return sum;
}

static void
note_traffic(json_t *notes, const json_t *summary)
{
	const json_t *all = doc_at(summary, "forwarding"), *ports = doc_at(summary, "ports");
	double received = sum_of(all, "received"), sent = sum_of(all, "sent");

	if (sum_of(ports, "refused") > 0)
		add_note(notes,
			 cli_format(
				 "Tx queues refused %.0f offers of a packet, retries included. "
				 "That is back-pressure. %s",
				 sum_of(ports, "refused"),
				 sum_of(ports, "tx_unsent") > 0 ?
					 "tx_unsent is as many of them as were received and never "
					 "sent, and so is the most that it can have dropped." :
					 "The packets that went in and out show no further loss "
					 "from it."));
	if (received > sent)
		add_note(notes, cli_format("Not forwarded: %.0f packets, of %.0f received and %.0f "
					   "sent. The application may have dropped, "
					   "consumed or kept them.",
					   received - sent, received, sent));
}

/* No port counts these, and the application may have freed what it did not offer again. */
static void
note_other_refusals(json_t *notes, const json_t *queues)
{
	const json_t *queue, *worst = NULL;
	double refused = 0;
	size_t i;

	json_array_foreach(queues, i, queue) {
		if (!isnan(doc_number(queue, "port")) || !(doc_number(queue, "refused") > 0))
			continue;
		refused += doc_number(queue, "refused");
		if (worst == NULL || doc_number(queue, "refused") > doc_number(worst, "refused"))
			worst = queue;
	}
	if (worst != NULL)
		add_note(notes, cli_format("Other queues refused %.0f offers of a packet, most of "
					   "them at %s. Any that were not offered again were "
					   "dropped, and are in no port's counts.",
					   refused,
					   doc_text(worst, doc_text(worst, "alias")[0] != '\0' ?
								   "alias" :
								   "region")));
}

static void
note_mempools(json_t *notes, const json_t *pools)
{
	const json_t *pool, *lowest = NULL;
	size_t i;

	json_array_foreach(pools, i, pool) {
		if (doc_number(pool, "exhausted_intervals") > 0)
			add_note(notes, cli_format("Mempool %s ran out in %.0f of the intervals, "
						   "with %.0f of %.0f free.",
						   doc_text(pool, "name"),
						   doc_number(pool, "exhausted_intervals"),
						   doc_number(pool, "least_free"),
						   doc_number(pool, "size")));
		if (lowest == NULL ||
		    doc_number(pool, "least_free") / doc_number(pool, "size") <
			    doc_number(lowest, "least_free") / doc_number(lowest, "size"))
			lowest = pool;
	}
	if (lowest != NULL && sum_of(pools, "exhausted_intervals") == 0)
		add_note(notes,
			 cli_format("No mempool was seen to run out. The lowest was %s, with %.0f "
				    "of %.0f free.",
				    doc_text(lowest, "name"), doc_number(lowest, "least_free"),
				    doc_number(lowest, "size")));
}

const char *
words_no_drops(const json_t *summary)
{
	return list_has_key(doc_at(summary, "ports"), "ierrors") ?
		       "None at the ports." :
		       "Not known: the ports' own counts were not read.";
}

json_t *
words_drop_notes(const json_t *summary)
{
	json_t *notes = cli_need(json_array());

	note_looked_at(notes, doc_at(summary, "ports"));
	note_other_refusals(notes, doc_at(summary, "queues"));
	note_traffic(notes, summary);
	note_mempools(notes, doc_at(summary, "mempools"));
	return notes;
}

struct weighed {
	double weight;
	size_t place;
};

static int
by_weight(const void *a, const void *b)
{
	const struct weighed *x = a, *y = b;

	return COMPARE(y->weight, x->weight) ?: COMPARE(x->place, y->place);
}

bool *
choose_heaviest(const json_t *list, size_t most, double (*weight)(const json_t *entry))
{
	size_t count = json_array_size(list);
	struct weighed *all = cli_need(calloc(count + 1, sizeof(*all)));
	bool *chosen = cli_need(calloc(count + 1, sizeof(*chosen)));

	for (size_t i = 0; i < count; i++)
		all[i] = (struct weighed){ fmax(weight(json_array_get(list, i)), 0), i };
	qsort(all, count, sizeof(*all), by_weight);
	for (size_t i = 0; i < count && most > 0; i++) {
		chosen[all[i].place] = true;
		most -= !isinf(all[i].weight);
	}
	free(all);
	return chosen;
}

static double
region_weight(const json_t *total)
{
	if (doc_text(total, "device")[0] == '\0')
		return INFINITY;
	return doc_number(total, "busy_share") * doc_number(total, "lcores");
}

bool *
choose_regions(const json_t *summary, size_t most)
{
	return choose_heaviest(doc_at(summary, "region_totals"), most, region_weight);
}

char *
words_queue_name(const json_t *queue)
{
	const char *region = doc_text(queue, "region"), *direction = doc_text(queue, "direction");
	const char *last = strrchr(region, '.');

	if (!isnan(doc_number(queue, "port")))
		return cli_format("port%.0f.%s%.0f", doc_number(queue, "port"), direction,
				  doc_number(queue, "queue"));
	/* The two ends of a ring are one region, whose name so tells no direction. */
	if (last != NULL && strncmp(last + 1, direction, 2) == 0 && isdigit((unsigned char)last[3]))
		return cli_format("%s", region);
	return cli_format("%s %s", region, direction);
}

const char *
words_queue_device(const json_t *queue)
{
	return doc_text(queue, doc_text(queue, "alias")[0] != '\0' ? "alias" : "device");
}

bool
words_queues_are_old(const json_t *summary)
{
	const json_t *queue;
	size_t i;

	json_array_foreach(doc_at(summary, "queues"), i, queue)
		if (isnan(doc_number(queue, "port")))
			return false;
	return json_array_size(doc_at(summary, "forwarding")) == 0;
}

static bool
is_part_of(const json_t *entry, const char *metric, const char *whole)
{
	return strcmp(get_text(doc_at(entry, "parents"), metric), whole) == 0;
}

bool
words_is_in_split(const json_t *entry, const char *metric)
{
	const char *other;
	json_t *value;

	json_object_foreach(doc_at(entry, "metrics"), other, value)
		if (is_part_of(entry, metric, other) || is_part_of(entry, other, metric))
			return true;
	return false;
}

json_t *
words_splits(const json_t *entry)
{
	json_t *lines = cli_need(json_array()), *value, *other;
	const char *whole, *part;

	json_object_foreach(doc_at(entry, "metrics"), whole, value) {
		char *parts = NULL;

		json_object_foreach(doc_at(entry, "metrics"), part, other)
			if (is_part_of(entry, part, whole))
				cli_extend(&parts, ", %s=%s", part, units_metric(entry, part).text);
		if (parts != NULL)
			json_array_append_new(lines, json_sprintf("%s=%s:%s", whole,
								  units_metric(entry, whole).text,
								  parts + 1));
		free(parts);
	}
	return lines;
}
