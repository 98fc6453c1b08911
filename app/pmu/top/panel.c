/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* A view as text, for the screen or for stdout. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/lcores.h"
#include "report/outside.h"
#include "report/sockets.h"
#include "report/words.h"
#include "text.h"
#include "top/top.h"

#define CELL 9
#define FIXED_COLUMNS 40
#define NAME_LEAST 12
#define NAME_MOST 48
#define MAX_FUNCTIONS 10

struct panel {
	FILE *f;
	const json_t *view;
	unsigned int columns, name_columns;
	double pid;
	bool has_estimates;
	json_t *extras; /* The widths of the columns for events and metrics, by heading. */
};

static bool
is_of(const json_t *entry, const char *key, double value)
{
	double own = doc_number(entry, key);

	return own == value || (isnan(own) && isnan(value));
}

static struct short_text
marked(const json_t *figure, struct short_text cost)
{
	struct short_text out;

	snprintf(out.text, sizeof(out.text), "%s%.32s",
		 doc_flag(figure, "estimate") && strcmp(cost.text, "-") != 0 ? "~" : "", cost.text);
	return out;
}

/* A region's events per packet and its metrics, as text by heading. */
static json_t *
extras_of(const json_t *region)
{
	json_t *cells = cli_need(json_object()), *value;
	const char *name;

	json_object_foreach(doc_at(region, "events"), name, value) {
		struct short_text cost =
			marked(value, units_amount(value, "per_item", units_of(value)));
		char *heading = cli_format("%s/pkt", name);

		if (strcmp(name, "tsc") != 0 && !doc_flag(value, "input"))
			json_object_set_new(cells, heading, json_string(cost.text));
		free(heading);
	}
	json_object_foreach(doc_at(region, "metrics"), name, value)
		if (!words_is_in_split(region, name))
			json_object_set_new(cells, name,
					    json_string(units_metric(region, name).text));
	return cells;
}

static void
lay_out(struct panel *panel)
{
	json_t *region, *cell, *headings = cli_need(json_object());
	unsigned int longest = NAME_LEAST, used;
	const char *heading;
	size_t i;

	json_array_foreach(doc_at(panel->view, "regions"), i, region) {
		longest = RTE_MAX(longest, 2 + text_width(doc_text(region, "name")));
		json_object_update_new(headings, extras_of(region));
		panel->has_estimates |= units_has_estimate(region);
	}
	panel->name_columns = RTE_MIN(longest, (unsigned int)NAME_MOST);
	while (panel->name_columns > NAME_LEAST &&
	       panel->name_columns + FIXED_COLUMNS > panel->columns)
		panel->name_columns--;
	used = panel->name_columns + FIXED_COLUMNS;
	json_object_foreach(headings, heading, cell) {
		unsigned int width = 1 + RTE_MAX(text_width(heading) + 1, (unsigned int)CELL);

		used += width;
		if (used <= panel->columns)
			json_object_set_new(panel->extras, heading, json_integer(width));
	}
	json_decref(headings);
}

/* One word after another, on as many lines as they need. Returns the column that it reached. */
static unsigned int
put_word(const struct panel *panel, unsigned int at, unsigned int indent, const char *word)
{
	if (at > 0 && at + 1 + text_width(word) > panel->columns) {
		fputc('\n', panel->f);
		at = 0;
	}
	at += fprintf(panel->f, "%*s", at == 0 ? (int)indent : 1, "");
	text_put(panel->f, word);
	return at + text_width(word);
}

/* Takes the text over. */
static void
put_paragraph(const struct panel *panel, unsigned int indent, char *text)
{
	unsigned int at = 0;

	for (char *rest = text, *word; (word = strsep(&rest, " ")) != NULL;)
		at = put_word(panel, at, at == 0 ? indent : indent + 2, word);
	fputc('\n', panel->f);
	free(text);
}

static void
put_region(const struct panel *panel, const json_t *region)
{
	const json_t *time = json_object_get(doc_at(region, "events"), "tsc");
	json_t *cells = extras_of(region), *splits = words_splits(region), *value;
	const char *heading;
	unsigned int at = 0;
	size_t i;

	fputs("  ", panel->f);
	text_put_padded(panel->f, doc_text(region, "name"), panel->name_columns - 2);
	fprintf(panel->f, " %9s %9s %9s %9s",
		units_count(doc_number(region, "items_per_second")).text,
		units_share(doc_number(region, "busy_share")).text,
		marked(time, units_time(doc_number(region, "ns_per_item"))).text,
		marked(time, units_amount(time, "p99", units_of_event(region, "tsc"))).text);
	json_object_foreach(panel->extras, heading, value) {
		const char *text = get_text(cells, heading);

		fprintf(panel->f, "%*s", (int)json_integer_value(value),
			text[0] != '\0' ? text : "-");
		json_object_del(cells, heading);
	}
	fputc('\n', panel->f);
	/* What has no room for a column goes below. */
	json_object_foreach(cells, heading, value) {
		char *word = cli_format("%s=%s", heading, json_string_value(value));

		at = put_word(panel, at, 4, word);
		free(word);
	}
	if (at > 0)
		fputc('\n', panel->f);
	json_array_foreach(splits, i, value)
		put_paragraph(panel, 4, cli_format("%s", json_string_value(value)));
	json_decref(splits);
	json_decref(cells);
}

static void
put_heading(const struct panel *panel)
{
	const char *heading;
	json_t *width;

	fprintf(panel->f, "\n%-*s %9s %9s %9s %9s", (int)panel->name_columns, "REGION", "packets/s",
		"busy", "time/pkt", "p99/call");
	json_object_foreach(panel->extras, heading, width) {
		fprintf(panel->f, "%*s", (int)(json_integer_value(width) - text_width(heading)),
			"");
		text_put(panel->f, heading);
	}
	fputc('\n', panel->f);
}

static void
put_totals(const struct panel *panel)
{
	const json_t *region;
	bool any = false;
	size_t i;

	json_array_foreach(doc_at(panel->view, "region_totals"), i, region) {
		if (!is_of(region, "pid", panel->pid) || doc_number(region, "lcores") < 2)
			continue;
		if (!any)
			fputs("all lcores\n", panel->f);
		any = true;
		put_region(panel, region);
	}
}

/* Its names and state, and each part of its time that is worth the room. */
static void
put_lcore_notes(const struct panel *panel, const json_t *lcore, unsigned int at)
{
	char *notes = words_lcore_names(lcore);

	if (doc_number(lcore, "hang_ns") > 0)
		cli_extend(&notes, ", HUNG for %s", units_time(doc_number(lcore, "hang_ns")).text);
	else if (doc_text(lcore, "state")[0] != '\0')
		cli_extend(&notes, ", %s", doc_text(lcore, "state"));
	for (unsigned int part = PART_ASLEEP; part < TIME_PARTS; part++) {
		double share = get_number(doc_at(lcore, "time_shares"), time_parts[part]);

		if (share >= (part == PART_OWN ? 0 : 0.005))
			cli_extend(&notes, ", %s %s", units_share(share).text,
				   words_time_parts[part]);
	}
	for (char *rest = notes + strspn(notes, ", "), *word;
	     notes[0] != '\0' && (word = strsep(&rest, " ")) != NULL;)
		at = put_word(panel, at, 4, word);
	fputc('\n', panel->f);
	free(notes);
}

static void
put_stalls(const struct panel *panel, const json_t *lcore, bool names_lcore)
{
	const json_t *latest = doc_at(lcore, "latest_stall");
	const char *cause;
	char *text = NULL;
	json_t *ns;

	json_object_foreach(doc_at(lcore, "stall_ns"), cause, ns)
		if (json_number_value(ns) > 0)
			cli_extend(&text, "%s %s %s", text == NULL ? "Stalled:" : ",",
				   units_time(json_number_value(ns)).text, cause);
	if (text != NULL && json_is_object(latest))
		cli_extend(&text, ". The latest, of %s: %s",
			   units_time(doc_number(latest, "duration_ns")).text,
			   doc_text(latest, "text"));
	if (text != NULL)
		put_paragraph(panel, 2,
			      names_lcore ? cli_format("lcore %lld: %s",
						       doc_integer(lcore, "lcore"), text) :
					    cli_format("%s", text));
	free(text);
}

static void
put_lcore(const struct panel *panel, const json_t *lcore)
{
	const json_t *region;
	unsigned int at;
	size_t i;

	at = fprintf(panel->f, "lcore %-*.0f", (int)panel->name_columns - 6,
		     doc_number(lcore, "lcore"));
	if (doc_flag(lcore, "measured"))
		at += fprintf(panel->f, " %19s", units_share(doc_number(lcore, "busy_share")).text);
	else
		at += fprintf(panel->f, " not measured");
	put_lcore_notes(panel, lcore, at);
	put_stalls(panel, lcore, false);
	json_array_foreach(doc_at(panel->view, "regions"), i, region)
		if (is_of(region, "pid", panel->pid) &&
		    is_of(region, "lcore", doc_number(lcore, "lcore")))
			put_region(panel, region);
}

/* A port's device, and what does not have a column. */
static void
put_port_notes(const struct panel *panel, const json_t *port, double seconds)
{
	char *notes = cli_format("%s", doc_text(port, "name"));
	const json_t *queue, *fullest = NULL;
	size_t i;

	for (unsigned int kind = DROP_BASIC_KINDS; kind < DROP_KINDS; kind++)
		if (doc_number(port, drop_kinds[kind]) > 0)
			cli_extend(&notes, ", %s/s %s",
				   units_count(doc_number(port, drop_kinds[kind]) / seconds).text,
				   drop_kinds[kind]);
	if (doc_number(port, "refused") > 0)
		cli_extend(&notes, ", %s/s refused",
			   units_count(doc_number(port, "refused") / seconds).text);
	json_array_foreach(doc_at(panel->view, "queues"), i, queue)
		if (is_of(queue, "port", doc_number(port, "port")) &&
		    is_of(queue, "pid", panel->pid) &&
		    is_of(queue, "generation", doc_number(port, "generation")) &&
		    units_fullness(queue) > fmax(units_fullness(fullest), -1))
			fullest = queue;
	if (fullest != NULL)
		cli_extend(&notes, ", rx%.0f held up to %s", doc_number(fullest, "queue"),
			   units_depth(fullest).text);
	if (notes[0] != '\0')
		put_paragraph(panel, 2, notes);
	else
		free(notes);
}

static void
put_ports(const struct panel *panel, double seconds)
{
	const json_t *port;
	bool any = false;
	size_t i;

	seconds = seconds > 0 ? seconds : NAN;
	json_array_foreach(doc_at(panel->view, "ports"), i, port) {
		if (!is_of(port, "pid", panel->pid))
			continue;
		if (!any)
			fprintf(panel->f, "\n%-*s %9s %9s %9s %9s\n", (int)panel->name_columns,
				"DROPS/s", drop_kinds[0], drop_kinds[1], drop_kinds[2],
				drop_kinds[3]);
		any = true;
		fprintf(panel->f, "port %-*.0f", (int)panel->name_columns - 5,
			doc_number(port, "port"));
		for (unsigned int kind = 0; kind < DROP_BASIC_KINDS; kind++)
			fprintf(panel->f, " %9s",
				units_count(doc_number(port, drop_kinds[kind]) / seconds).text);
		fputc('\n', panel->f);
		put_port_notes(panel, port, seconds);
	}
}

static void
put_text(const void *panel, unsigned int indent, char *text)
{
	put_paragraph(panel, indent, text);
}

static void
put_functions(const struct panel *panel)
{
	const json_t *function;
	size_t i, count = 0;

	json_array_foreach(doc_at(panel->view, "function_totals"), i, function) {
		if (!is_of(function, "pid", panel->pid) || count++ >= MAX_FUNCTIONS)
			continue;
		if (count == 1)
			fprintf(panel->f, "\n%-*s %9s %9s\n", NAME_MOST, "FUNCTION", "share",
				"time/pkt");
		text_put_padded(panel->f, doc_text(function, "function"), NAME_MOST);
		fprintf(panel->f, " %9s %9s\n", units_share(doc_number(function, "share")).text,
			units_time(doc_number(function, "ns_per_item")).text);
	}
}

/* False if the process is not seen from there. */
static bool
put_outside(const struct panel *panel)
{
	const json_t *entry, *process = NULL;
	size_t i;

	json_array_foreach(doc_at(panel->view, "outside"), i, entry)
		process = is_of(entry, "pid", panel->pid) ? entry : process;
	if (process == NULL)
		return false;
	fputs("\nFROM OUTSIDE\n", panel->f);
	outside_text(panel->view, process, put_text, panel);
	json_array_foreach(doc_at(panel->view, "lcores"), i, entry)
		if (is_of(entry, "pid", panel->pid))
			put_stalls(panel, entry, true);
	put_functions(panel);
	return true;
}

static void
put_process(struct panel *panel, const json_t *process)
{
	json_int_t end = doc_integer(process, "end_ns");
	double length = (double)(end - doc_integer(process, "start_ns"));
	const char *state = doc_text(process, "state");
	const json_t *lcore;
	size_t i;

	panel->pid = doc_number(process, "pid");
	put_paragraph(panel, 0,
		      cli_format("%s (pid %.0f%s) %s: %s up to %.8s", doc_text(process, "program"),
				 panel->pid, doc_flag(process, "secondary") ? ", secondary" : "",
				 strcmp(state, RUNNING) == 0 ? "is running" :
				 strcmp(state, "ended") == 0 ? "HAS ENDED" :
							       "IS SILENT (stopped or killed)",
				 units_time(length).text, units_time_of_day(end).text));
	/* Before the tables, which may be longer than the screen. */
	json_array_foreach(doc_at(panel->view, "lcores"), i, lcore)
		if (is_of(lcore, "pid", panel->pid) && doc_number(lcore, "hang_ns") > 0)
			put_paragraph(panel, 0,
				      cli_format("LCORE %.0f IS HUNG", doc_number(lcore, "lcore")));
	put_ports(panel, length / 1e9);
	if (put_outside(panel))
		return;
	put_heading(panel);
	put_totals(panel);
	json_array_foreach(doc_at(panel->view, "lcores"), i, lcore)
		if (is_of(lcore, "pid", panel->pid))
			put_lcore(panel, lcore);
}

void
top_panel(FILE *f, const json_t *view, unsigned int columns)
{
	struct panel panel = {
		.f = f, .view = view, .columns = columns, .extras = cli_need(json_object())
	};
	const json_t *entry;
	size_t i;

	lay_out(&panel);
	json_array_foreach(doc_at(view, "processes"), i, entry) {
		if (i > 0)
			fputc('\n', f);
		put_process(&panel, entry);
	}
	if (i == 0)
		fputs("Waiting for a recording.\n", f);
	if (panel.has_estimates)
		fputs("~ marks an estimate.\n", f);
	sockets_text(f, view);
	json_array_foreach(doc_at(view, "warnings"), i, entry) {
		if (i == 0)
			fputc('\n', f);
		put_paragraph(&panel, 0, cli_format("Warning: %s", json_string_value(entry)));
	}
	json_decref(panel.extras);
}
