/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * What the page's script is given: the summary, less what would make a large run's page too large.
 * It is {"value": ..., "shapes": [[key, ...], ...]}, in which an object is {"SHAPE": [value, ...]},
 * since keys would otherwise be most of it.
 */

#include <string.h>
#include <time.h>

#include "report/html/html.h"
#include "report/terminal.h"
#include "report/words.h"
#include "text.h"

#define MOST_QUEUE_REGIONS 256
#define MOST_STACK_FRAMES 100000
#define MOST_FUNCTIONS 2000
#define ZONE_PROBES 1024

/* Control characters are spelt out as on a terminal, so that a name reads the same in both. */
static void
put_string(const char *text)
{
	char *visible = cli_need(text_visible(text));

	putchar('"');
	for (const char *c = visible; *c != '\0'; c++) {
		if (strchr("<\"\\", *c) != NULL)
			printf("\\u%04x", *c);
		else
			putchar(*c);
	}
	putchar('"');
	free(visible);
}

/* `shapes` maps the text of each list of keys to its number. */
static json_int_t
shape_of(json_t *object, json_t *shapes)
{
	json_t *keys = cli_need(json_array()), *value;
	json_int_t shape;
	const char *key;
	char *text;

	json_object_foreach(object, key, value)
		json_array_append_new(keys, cli_json_string(key));
	text = cli_need(json_dumps(keys, JSON_COMPACT));
	if (json_object_get(shapes, text) == NULL)
		json_object_set_new(shapes, text,
				    json_pack("[IO]", (json_int_t)json_object_size(shapes), keys));
	shape = json_integer_value(json_array_get(json_object_get(shapes, text), 0));
	json_decref(keys);
	free(text);
	return shape;
}

static void
put_value(json_t *value, json_t *shapes) /* NOLINT(misc-no-recursion): a summary is shallow. */
{
	const char *key;
	json_t *member;
	size_t i = 0;

	if (json_is_object(value)) {
		printf("{\"%lld\":[", shape_of(value, shapes));
		json_object_foreach(value, key, member) {
			fputs(i++ > 0 ? "," : "", stdout);
			put_value(member, shapes);
		}
		fputs("]}", stdout);
	} else if (json_is_array(value)) {
		putchar('[');
		json_array_foreach(value, i, member) {
			fputs(i > 0 ? "," : "", stdout);
			put_value(member, shapes);
		}
		putchar(']');
	} else if (json_is_string(value)) {
		put_string(json_string_value(value));
	} else {
		json_dumpf(value, stdout, JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
	}
}

/* A script's numbers cannot hold the nanoseconds since 1970, so times count from the start. */
static void
shift_times(json_t *list, json_int_t start)
{
	static const char *const keys[] = { "time_ns", "longest_time_ns", "start_ns", "end_ns" };
	json_t *entry;
	size_t i;

	json_array_foreach(list, i, entry)
		for (size_t k = 0; k < RTE_DIM(keys); k++)
			json_integer_set(json_object_get(entry, keys[k]),
					 get_integer(entry, keys[k]) - start);
}

static struct tm
zone_at(time_t second)
{
	struct tm tm = { .tm_zone = "" };

	localtime_r(&second, &tm);
	return tm;
}

/* [first second, offset, name] of each zone in the run, so that times read as in the text. */
static json_t *
zones_json(time_t at, time_t end)
{
	time_t stride = (end - at) / ZONE_PROBES + 1, step;
	json_t *zones = cli_need(json_array());

	for (; at <= end; at++) {
		struct tm zone = zone_at(at);

		json_array_append_new(zones,
				      json_pack("[IIo]", (json_int_t)at, (json_int_t)zone.tm_gmtoff,
						cli_json_string(zone.tm_zone)));
		for (step = stride; step > 0 && at <= end;)
			if (zone_at(at + step).tm_gmtoff == zone.tm_gmtoff)
				at += step;
			else
				step /= 2;
	}
	return zones;
}

static void
set_times(json_t *data)
{
	json_int_t start = doc_integer(data, "start_ns"), end = doc_integer(data, "end_ns");
	json_t *interval;
	size_t i;

	shift_times(doc_at(data, "slow_calls"), start);
	shift_times(doc_at(data, "stall_groups"), start);
	shift_times(doc_at(data, "drops"), start);
	json_array_foreach(doc_at(data, "drops"), i, interval)
		shift_times(doc_at(interval, "slow_calls"), start);
	json_object_set_new(data, "clock",
			    json_pack("{sI sI sI so}", "second", start / NS_PER_SECOND, "ns",
				      start % NS_PER_SECOND, "length_ns", end - start, "zones",
				      zones_json(start / NS_PER_SECOND, end / NS_PER_SECOND)));
}

/* Leave the chosen entries of a list, and say under "cut" how many others there were. */
static void
keep(json_t *data, const char *key, bool *chosen)
{
	json_t *all = doc_at(data, key), *kept = cli_need(json_array()), *entry;
	size_t i;

	json_array_foreach(all, i, entry)
		if (chosen[i])
			json_array_append(kept, entry);
	json_object_set_new(doc_at(data, "cut"), key,
			    summary_count(json_array_size(all) - json_array_size(kept)));
	json_object_set_new(data, key, kept);
	free(chosen);
}

/* Only a region's total has histograms, and the figures that the page does not show. */
static void
trim_regions(json_t *data)
{
	static const char *const unused[] = { "histogram",     "calls",		"idle_total",
					      "total",	       "self",		"untimed_calls",
					      "skipped_calls", "sampling_error" };
	json_t *names = cli_need(json_object()), *rows = cli_need(json_array()), *entry, *figure;
	const char *name;
	size_t i;

	keep(data, "region_totals", choose_regions(data, MOST_QUEUE_REGIONS));
	json_array_foreach(doc_at(data, "region_totals"), i, entry)
		json_object_set(names, doc_text(entry, "name"), json_true());
	json_array_foreach(doc_at(data, "regions"), i, entry) {
		if (json_object_get(names, doc_text(entry, "name")) == NULL)
			continue;
		json_object_del(entry, "bursts");
		json_object_del(entry, "caveats");
		json_object_foreach(doc_at(entry, "events"), name, figure)
			for (size_t k = 0; k < RTE_DIM(unused); k++)
				json_object_del(figure, unused[k]);
		json_array_append(rows, entry);
	}
	json_object_set_new(data, "regions", rows);
	json_array_foreach(doc_at(data, "counters"), i, entry)
		json_object_del(entry, "histogram");
	json_decref(names);
}

static void
name_queues(json_t *data)
{
	json_t *queue;
	size_t i;

	json_array_foreach(doc_at(data, "queues"), i, queue) {
		char *name = words_queue_name(queue);

		json_object_set_new(queue, "name", cli_json_string(name));
		json_object_set_new(queue, "device", cli_json_string(words_queue_device(queue)));
		free(name);
	}
}

/* The page shows a finding's command apart, to be copied, so the advice loses that last line. */
static void
part_commands(json_t *data)
{
	json_t *finding;
	size_t i;

	json_array_foreach(doc_at(data, "findings"), i, finding) {
		const char *advice = doc_text(finding, "advice");
		size_t command = strlen(doc_text(finding, "command"));

		if (command > 0)
			json_object_set_new(finding, "advice",
					    json_stringn(advice, strlen(advice) - command - 1));
	}
}

static double
samples_of(const json_t *entry)
{
	return doc_number(entry, "samples");
}

/* Frames become places in "frames". The rarest stacks keep their samples, and lose their frames. */
static void
trim_stacks(json_t *data)
{
	json_t *stacks = json_object_get(data, "stacks"), *kept = cli_need(json_array());
	json_t *places = cli_need(json_object()), *names = cli_need(json_array()), *stack, *frame;
	json_t *rare = cli_need(json_object());
	size_t frames = 1, i, f;
	bool *chosen;

	json_array_foreach(stacks, i, stack)
		frames += json_array_size(doc_at(stack, "frames")) + 4;
	chosen = choose_heaviest(stacks, json_array_size(stacks) * MOST_STACK_FRAMES / frames,
				 samples_of);
	json_array_foreach(stacks, i, stack) {
		struct short_text place = units_place(stack);
		json_t *sum = json_object_get(rare, place.text);

		if (!chosen[i] && sum != NULL) {
			json_integer_set(doc_at(sum, "samples"),
					 doc_integer(sum, "samples") +
						 doc_integer(stack, "samples"));
			continue;
		}
		if (!chosen[i]) {
			json_object_update_new(stack, json_pack("{s[s] s[] s[]}", "frames",
								"[rare stacks]", "kernel", "own"));
			json_object_set(rare, place.text, stack);
		}
		json_array_foreach(doc_at(stack, "frames"), f, frame) {
			const char *name = json_string_value(frame) ?: "[unknown]";

			if (json_object_get(places, name) == NULL) {
				json_object_set_new(places, name,
						    summary_count(json_array_size(names)));
				json_array_append_new(names, cli_json_string(name));
			}
			json_array_set(doc_at(stack, "frames"), f, json_object_get(places, name));
		}
		json_object_del(stack, "module");
		json_object_del(stack, "inlined");
		json_array_append(kept, stack);
	}
	json_object_update_new(data, json_pack("{so so}", "stacks", kept, "frames", names));
	json_decref(places);
	json_decref(rare);
	free(chosen);
}

void
html_put_data(const json_t *summary)
{
	json_t *once = terminal_without_repeats(summary), *data = cli_need(json_deep_copy(once));
	json_t *shapes = cli_need(json_object()), *keys = cli_need(json_array()), *shape;
	const char *text;

	units_start(summary);
	json_object_update_new(data,
			       json_pack("{s{} ss so}", "cut", "no_drops", words_no_drops(summary),
					 "drop_notes", words_drop_notes(summary)));
	set_times(data);
	name_queues(data);
	part_commands(data);
	trim_regions(data);
	trim_stacks(data);
	keep(data, "functions",
	     choose_heaviest(doc_at(data, "functions"), MOST_FUNCTIONS, samples_of));
	keep(data, "function_totals",
	     choose_heaviest(doc_at(data, "function_totals"), MOST_FUNCTIONS, samples_of));
	fputs("{\"value\":", stdout);
	put_value(data, shapes);
	json_object_foreach(shapes, text, shape)
		json_array_append(keys, json_array_get(shape, 1));
	fputs(",\"shapes\":", stdout);
	put_value(keys, NULL);
	putchar('}');
	json_decref(keys);
	json_decref(shapes);
	json_decref(data);
	json_decref(once);
}
