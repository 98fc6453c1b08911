/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The text report's queues and drops. */

#include <ctype.h>
#include <string.h>

#include "model/drops.h"
#include "report/terminal.h"
#include "text.h"

#define MAX_QUEUES 64
#define MAX_TROUBLED_QUEUES 16 /* Where there are more than that. */
#define MAX_DROPS 10
#define MAX_WORST_PORTS 3
#define MAX_WIDTH 32 /* Of a column of names, unless one name needs more. */

struct layout {
	int name, device; /* The widths. */
	double least_gap; /* That is certain to have been timed. */
};

/* Only a stall is certain to be timed, unless the recording is from version 1.0.0. */
static struct short_text
gap_of(const json_t *queue, double least)
{
	double ns = doc_number(queue, "max_gap_ns");

	return !(ns < least) ? units_time(ns) : (struct short_text){ "no stall" };
}

/* A sum has a star in place of its name's last number, if it ends with one. */
static void
put_queue(const json_t *queue, bool is_sum, const struct layout *layout)
{
	char *name = words_queue_name(queue);
	size_t end = strlen(name);

	while (is_sum && end > 0 && isdigit((unsigned char)name[end - 1]))
		end--;
	if (name[end] != '\0')
		memcpy(name + end, "*", 2);
	printf("  ");
	text_put_padded(stdout, name, layout->name);
	putchar(' ');
	text_put_padded(stdout, words_queue_device(queue), layout->device);
	printf(" %9s %15.0f %7s %8s %13s %11s", is_sum ? "all" : PLACE(queue),
	       doc_number(queue, "packets"), COUNT(queue, "calls"), COUNT(queue, "refused"),
	       units_depth(queue).text, gap_of(queue, layout->least_gap).text);
	if (!is_sum && !isnan(doc_number(queue, "in_flight")))
		printf("  %s in flight", COUNT(queue, "in_flight"));
	putchar('\n');
	free(name);
}

static int
widen(int width, const char *text)
{
	return RTE_MAX(width, (int)RTE_MIN(strlen(text), (size_t)MAX_WIDTH));
}

static struct layout
lay_out(const json_t *summary)
{
	struct layout layout = { 12, 16,
				 words_queues_are_old(summary) ?
					 0 :
					 doc_number(summary, "stall_threshold_ns") };
	const json_t *queue;
	size_t i;

	json_array_foreach(doc_at(summary, "queues"), i, queue) {
		char *name = words_queue_name(queue);

		layout.name = widen(layout.name, name);
		layout.device = widen(layout.device, words_queue_device(queue));
		free(name);
	}
	return layout;
}

static void
add_to_sum(json_t *sum, const json_t *queue)
{
	static const char *const added[] = { "packets", "calls", "refused" };

	for (size_t i = 0; i < RTE_DIM(added); i++)
		json_object_set_new(
			sum, added[i],
			summary_real(doc_number(sum, added[i]) + doc_number(queue, added[i])));
	if (doc_number(queue, "max_gap_ns") > doc_number(sum, "max_gap_ns"))
		json_object_set(sum, "max_gap_ns", doc_at(queue, "max_gap_ns"));
	if (units_fullness(queue) > fmax(units_fullness(sum), -1)) {
		json_object_set(sum, "depth", doc_at(queue, "depth"));
		json_object_set(sum, "size", doc_at(queue, "size"));
	}
}

/* A row for each direction of each device. */
static void
put_sums(const json_t *queues, const struct layout *layout)
{
	json_t *sums = cli_need(json_object()), *queue;
	const char *name;
	size_t i;

	json_array_foreach(queues, i, queue) {
		char *key = cli_format("%lld %s %.0f %lld %s %s", doc_integer(queue, "pid"),
				       doc_text(queue, "source"), doc_number(queue, "port"),
				       doc_integer(queue, "generation"),
				       doc_text(queue, "direction"), doc_text(queue, "device"));

		if (json_object_get(sums, key) != NULL)
			add_to_sum(json_object_get(sums, key), queue);
		else
			json_object_set_new(sums, key, json_copy(queue));
		free(key);
	}
	json_object_foreach(sums, name, queue)
		put_queue(queue, true, layout);
	json_decref(sums);
}

/* The share of its offers that it refused, or of its size that it filled. The gap settles ties. */
static double
trouble(const json_t *queue)
{
	double refused = doc_number(queue, "refused");

	return fmax(fmax(refused / (refused + doc_number(queue, "packets")), units_fullness(queue)),
		    0) +
	       doc_number(queue, "max_gap_ns") / 1e12;
}

void
terminal_queues(const json_t *summary)
{
	const json_t *queues = doc_at(summary, "queues"), *queue;
	struct layout layout = lay_out(summary);
	bool many = json_array_size(queues) > MAX_QUEUES, *chosen;
	size_t i;

	if (json_array_size(queues) == 0)
		return;
	printf("\n%-*s %-*s %9s %15s %7s %8s %13s %11s\n", layout.name + 2, "QUEUES", layout.device,
	       "device", "lcore", "packets", "calls", "refused", "fullest", "longest gap");
	if (many) {
		put_sums(queues, &layout);
		terminal_line(2,
			      "Of the %zu, these were the fullest, refused the most or waited the "
			      "longest. --lcore shows others.",
			      json_array_size(queues));
	}
	chosen = choose_heaviest(queues, many ? MAX_TROUBLED_QUEUES : MAX_QUEUES, trouble);
	json_array_foreach(queues, i, queue)
		if (chosen[i])
			put_queue(queue, false, &layout);
	free(chosen);
}

static void
put_drop_counts(const char *what, const json_t *entry, const char *device)
{
	char *counts = NULL;
	const char *name;
	json_t *value;

	for (unsigned int kind = 0; kind < DROP_KINDS; kind++)
		if (doc_number(entry, drop_kinds[kind]) >= (kind < DROP_BASIC_KINDS ? 0 : 1))
			cli_extend(&counts, ", %s %s", COUNT(entry, drop_kinds[kind]),
				   drop_kinds[kind]);
	json_object_foreach(json_object_get(entry, "xstats"), name, value)
		if (json_number_value(value) > 0)
			cli_extend(&counts, " (%s %s)", units_count(json_number_value(value)).text,
				   name);
	if (counts != NULL)
		terminal_line(2, "%s port %.0f (%s):%s", what, doc_number(entry, "port"), device,
			      counts + 1);
	free(counts);
}

static void
put_intervals(const json_t *summary)
{
	const json_t *drops = doc_at(summary, "drops"), *entry;
	size_t i;

	printf("\nDROPS in %s interval%s, the worst first, with their slowest calls\n",
	       COUNT(summary, "drop_intervals"), plural(summary, "drop_intervals"));
	json_array_foreach(doc_at(summary, "ports"), i, entry)
		put_drop_counts("In all,", entry, doc_text(entry, "name"));
	for (i = 0; i < RTE_MIN(json_array_size(drops), (size_t)MAX_DROPS); i++) {
		char what[64];

		entry = json_array_get(drops, i);
		snprintf(what, sizeof(what), "%s",
			 units_span_of_day(doc_integer(entry, "start_ns"),
					   doc_integer(entry, "end_ns"))
				 .text);
		put_drop_counts(what, entry, doc_text(entry, "device"));
		terminal_calls(4, doc_at(entry, "slow_calls"), DROP_CALLS);
	}
}

static double
dropped_by(const json_t *port)
{
	double count = 0;

	for (unsigned int kind = 0; kind < DROP_KINDS; kind++)
		count += fmax(doc_number(port, drop_kinds[kind]), 0);
	return count;
}

static void
put_worst_ports(const json_t *summary)
{
	const json_t *ports = doc_at(summary, "ports"), *port;
	const json_t *worst = json_array_get(doc_at(summary, "drops"), 0);
	bool *chosen = choose_heaviest(ports, MAX_WORST_PORTS, dropped_by);
	size_t i, others = 0;

	printf("\nDROPS in %s interval%s, most of all from %s\n", COUNT(summary, "drop_intervals"),
	       plural(summary, "drop_intervals"),
	       units_span_of_day(doc_integer(worst, "start_ns"), doc_integer(worst, "end_ns"))
		       .text);
	if (doc_number(summary, "drop_intervals") > 1)
		put_drop_counts("Then,", worst, doc_text(worst, "device"));
	json_array_foreach(ports, i, port) {
		if (chosen[i] && dropped_by(port) > 0)
			put_drop_counts("In all,", port, doc_text(port, "name"));
		others += !chosen[i] && dropped_by(port) > 0;
	}
	if (others > 0)
		terminal_line(2, "Other ports with drops: %zu.", others);
	free(chosen);
}

void
terminal_drops(const json_t *summary, bool in_full)
{
	json_t *notes, *note;
	size_t i;

	if (json_array_size(doc_at(summary, "ports")) == 0)
		return;
	if (json_array_size(doc_at(summary, "drops")) > 0)
		(in_full ? put_intervals : put_worst_ports)(summary);
	else
		printf("\nDROPS\n  %s\n", words_no_drops(summary));
	notes = words_drop_notes(summary);
	json_array_foreach(notes, i, note)
		terminal_line(2, "%s", json_string_value(note));
	json_decref(notes);
}
