/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The whole report as text, within 100 columns. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report/formats.h"
#include "report/outside.h"
#include "report/sockets.h"
#include "report/terminal.h"
#include "text.h"

#define MAX_QUEUE_REGIONS 32
#define MAX_FUNCTIONS 15
#define MAX_FUNCTIONS_EACH 3

void
terminal_heading(const json_t *summary)
{
	json_int_t start = doc_integer(summary, "start_ns");
	const json_t *process;
	size_t i;

	json_array_foreach(doc_at(summary, "processes"), i, process)
		if (doc_at(process, "pid") != NULL)
			terminal_line(0, "%s (pid %.0f%s) on %s: %s, %s",
				      doc_text(process, "program"), doc_number(process, "pid"),
				      doc_flag(process, "secondary") ? ", secondary" : "",
				      doc_text(process, "host"), doc_text(process, "cpu"),
				      doc_text(process, "dpdk"));
	if (doc_at(summary, "trace") != NULL)
		terminal_line(0, "Trace %s", doc_text(summary, "trace"));
	printf("%s from %s\n", units_time((double)(doc_integer(summary, "end_ns") - start)).text,
	       units_date(start).text);
}

static void
put_figure(const char *name, const json_t *figure, struct unit unit)
{
	static const char *const keys[] = { "per_item", "self_per_item", "p50",	    "p99",
					    "p999",	"max",		 "overhead" };
	char *label =
		strcmp(name, "tsc") == 0 ?
			cli_format("time%s", doc_flag(figure, "estimate") ? " (estimate)" : "") :
			terminal_label(name, figure);

	text_put_name(stdout, label, 4, 30);
	free(label);
	for (size_t i = 0; i < RTE_DIM(keys); i++)
		printf(" %9s", units_amount(figure, keys[i], unit).text);
	putchar('\n');
}

void
terminal_splits(const json_t *region)
{
	json_t *lines = words_splits(region), *line;
	char *turns = words_turns(region);
	size_t i;

	json_array_foreach(lines, i, line)
		terminal_line(4, "%s", json_string_value(line));
	if (turns != NULL)
		terminal_line(4, "%s", turns);
	json_decref(lines);
	free(turns);
}

static void
put_metrics(const json_t *region)
{
	char *line = NULL;
	const char *name;
	json_t *value;

	json_object_foreach(doc_at(region, "metrics"), name, value)
		if (!words_is_in_split(region, name))
			cli_extend(&line, "%s%s=%s", line != NULL ? ", " : "", name,
				   units_metric(region, name).text);
	if (line != NULL)
		terminal_line(4, "%s", line);
	terminal_splits(region);
	free(line);
}

static void
put_spans(const json_t *region)
{
	json_t *span, *value;
	const char *name;
	size_t i;

	json_array_foreach(doc_at(region, "spans"), i, span) {
		char *line =
			cli_format("%s: %s", doc_text(span, "name"), TIME(span, "ns_per_item"));
		json_t *costs = doc_at(span, "per_item");

		json_object_foreach(costs, name, value) {
			if (strcmp(name, "tsc") != 0 && json_number_value(value) >= 0.01)
				cli_extend(&line, ", %s %s", units_of_span(region, span, name).text,
					   name);
		}
		terminal_line(4, "span %s per packet", line);
		free(line);
	}
}

static void
put_region(const json_t *region)
{
	const char *name;
	json_t *figure;

	terminal_line(2,
		      "lcore %s: %.0f packet%s, %s/s, %s busy, burst %s, "
		      "%s call%s, %s idle, %s lost the CPU",
		      PLACE(region), doc_number(region, "items"), plural(region, "items"),
		      COUNT(region, "items_per_second"), SHARE(region, "busy_share"),
		      COUNT(region, "mean_burst"), COUNT(region, "calls"), plural(region, "calls"),
		      COUNT(region, "idle_calls"), COUNT(region, "preempted_calls"));
	if (doc_number(region, "calls") == 0)
		return;
	json_object_foreach(doc_at(region, "events"), name, figure)
		put_figure(name, figure, units_of_event(region, name));
	put_metrics(region);
	put_spans(region);
}

static void
put_regions(const json_t *summary)
{
	const json_t *regions = doc_at(summary, "regions"), *total;
	bool *chosen = choose_regions(summary, MAX_QUEUE_REGIONS), sampled = false;
	size_t at = 0, left_out = 0, i;

	if (json_array_size(regions) > 0)
		printf("\n%-30s %19s %39s\n%30s %9s %9s %9s %9s %9s %9s %9s\n", "REGIONS",
		       "--- per packet ----", "------------- per busy call -----------", "", "all",
		       "self", "p50", "p99", "p99.9", "max", "overhead");
	json_array_foreach(doc_at(summary, "region_totals"), i, total) {
		size_t count = (size_t)doc_number(total, "lcores");

		if (!chosen[i]) {
			at += count;
			left_out++;
			continue;
		}
		if (doc_text(total, "device")[0] != '\0')
			terminal_line(0, "%s on %s", doc_text(total, "name"),
				      doc_text(total, "device"));
		else
			terminal_line(0, "%s", doc_text(total, "name"));
		sampled |= doc_number(json_object_get(doc_at(total, "events"), "tsc"),
				      "untimed_calls") > 0;
		if (count > 1)
			put_region(total);
		for (; count > 0; count--)
			put_region(json_array_get(regions, at++));
	}
	free(chosen);
	if (left_out > 0)
		terminal_line(0,
			      "Less busy queues are left out: %zu. --region shows any of them, and "
			      "--format csv all.",
			      left_out);
	if (sampled)
		terminal_line(0, "Packets and calls are exact. An estimate, with its spans, is "
				 "from a sample of the calls; \"record --exact\" times them all.");
}

static void
put_followed_lcore(const json_t *lcore)
{
	const json_t *shares = doc_at(lcore, "time_shares");

	printf("  %-9s %3s ", PLACE(lcore), COUNT(lcore, "cpu"));
	text_put_padded(stdout, doc_text(lcore, "thread"), 15);
	printf(" %-7s %6s", doc_number(lcore, "hang_ns") > 0 ? "HUNG" : doc_text(lcore, "state"),
	       SHARE(lcore, "busy_share"));
	for (unsigned int part = PART_IDLE; part < TIME_PARTS; part++)
		printf(" %*s", (int)RTE_MAX(strlen(words_time_parts[part]), (size_t)6),
		       SHARE(shares, time_parts[part]));
	printf(" %8s\n", TIME(lcore, "elapsed_ns"));
}

static void
put_other_lcore(const json_t *lcore)
{
	char *names = words_lcore_names(lcore);

	if (doc_flag(lcore, "measured"))
		printf("  %-12s %9s %12s %22s", PLACE(lcore), SHARE(lcore, "busy_share"),
		       TIME(lcore, "elapsed_ns"), TIME(lcore, "measuring_cost_ns"));
	else
		printf("  %-12s not measured (no region)", PLACE(lcore));
	if (names[0] != '\0')
		text_put_wrapped(stdout, names, 60 + printf("  "));
	else
		putchar('\n');
	free(names);
}

/* First those that a plugin follows, of which more is known. */
static void
put_lcores(const json_t *summary)
{
	const json_t *lcores = doc_at(summary, "lcores"), *lcore;
	bool has_followed = list_has_key(lcores, "state");
	bool has_heading = has_followed || list_has_key(lcores, "outside");
	size_t i;

	if (has_followed) {
		printf("\n%-11s %3s %-15s %-7s %6s", "LCORES", "CPU", "thread", "state", "busy");
		for (unsigned int part = PART_IDLE; part < TIME_PARTS; part++)
			printf(" %6s", words_time_parts[part]);
		printf(" %8s\n", "over");
	}
	json_array_foreach(lcores, i, lcore) {
		if (doc_text(lcore, "state")[0] != '\0')
			put_followed_lcore(lcore);
		else if (doc_flag(lcore, "measured") && doc_at(lcore, "outside") == NULL)
			has_heading = false;
	}
	if (!has_heading)
		printf("\n%-14s %9s %12s %22s\n", "LCORES", "busy", "measured",
		       "cost of a begin+end");
	json_array_foreach(lcores, i, lcore)
		if (doc_text(lcore, "state")[0] == '\0' && doc_at(lcore, "outside") == NULL)
			put_other_lcore(lcore);
}

static void
put_counter(const json_t *counter)
{
	static const char *const keys[] = { "delta", "per_second", "p50", "p99", "p999", "max" };

	printf("  lcore %-14s %9s", PLACE(counter), COUNT(counter, "samples"));
	for (size_t i = 0; i < RTE_DIM(keys); i++)
		printf(" %10s", units_amount(counter, keys[i], units_of(counter)).text);
	putchar('\n');
}

void
terminal_counters(const json_t *summary, bool by_lcore)
{
	const json_t *counters = doc_at(summary, "counters"), *total;
	size_t at = 0, i;

	if (json_array_size(counters) > 0)
		printf("\n%-54s %43s\n%22s %9s %10s %10s %10s %10s %10s %10s\n", "COUNTERS",
		       "--------- change between records ----------", "", "records", "change",
		       "per second", "p50", "p99", "p99.9", "max");
	json_array_foreach(doc_at(summary, "counter_totals"), i, total) {
		size_t count = (size_t)doc_number(total, "lcores");
		char *label = terminal_label(doc_text(total, "event"), total);

		terminal_line(0, "%s", label);
		free(label);
		if (count > 1 || !by_lcore)
			put_counter(total);
		for (; by_lcore && count > 0; count--)
			put_counter(json_array_get(counters, at++));
	}
}

static void
put_function(const json_t *function)
{
	char *label = cli_format("%s", doc_text(function, "function"));
	bool has_line = doc_text(function, "file")[0] != '\0';
	bool is_total = isnan(doc_number(function, "lcore"));

	if (has_line)
		cli_extend(&label, " (%s:%.0f)", basename(doc_text(function, "file")),
			   doc_number(function, "line"));
	if (doc_text(function, "module")[0] != '\0')
		cli_extend(&label, " in %s", doc_text(function, "module"));
	if (strcmp(doc_text(function, "function"), "[unknown]") == 0 &&
	    doc_text(function, "offset")[0] != '\0')
		cli_extend(&label, ", most at +%s", doc_text(function, "offset"));
	if (doc_flag(function, "own"))
		cli_extend(&label, " [dpdk-pmu]");
	text_put_wrapped(stdout, label,
			 printf("  %s %-*s %7s %8s %10s  ", is_total ? "all lcores" : "lcore",
				is_total ? 5 : 10, is_total ? "" : PLACE(function),
				SHARE(function, "share"), COUNT(function, "samples"),
				units_time(doc_number(function, "ns_per_item")).text));
	free(label);
}

void
terminal_functions(const json_t *summary)
{
	const json_t *totals = doc_at(summary, "function_totals"), *function;
	const json_t *each = doc_at(summary, "functions");
	size_t i, rank = 0;
	bool one_lcore;

	if (json_array_size(totals) == 0)
		return;
	printf("\n%-18s %7s %8s %10s\n", "HOTTEST FUNCTIONS", "share", "samples", "per packet");
	one_lcore = units_same_place(json_array_get(each, 0),
				     json_array_get(each, json_array_size(each) - 1));
	for (i = 0; !one_lcore && i < RTE_MIN(json_array_size(totals), (size_t)MAX_FUNCTIONS); i++)
		put_function(json_array_get(totals, i));
	json_array_foreach(each, i, function) {
		rank = i > 0 && units_same_place(function, json_array_get(each, i - 1)) ? rank + 1 :
											  0;
		if (rank < (one_lcore ? MAX_FUNCTIONS : MAX_FUNCTIONS_EACH))
			put_function(function);
	}
}

void
terminal_sources(const json_t *summary)
{
	static const char *const keys[] = { "last", "min", "mean", "max", "sum" };
	char *previous = NULL;
	const json_t *value;
	size_t i;

	json_array_foreach(doc_at(summary, "sources"), i, value) {
		char *source = units_source(value);

		if (i == 0)
			printf("\n%-30s %13s %13s %13s %13s %13s\n", "SOURCES, by interval",
			       keys[0], keys[1], keys[2], keys[3], keys[4]);
		if (i == 0 || strcmp(source, previous) != 0)
			terminal_line(0, "%s", source);
		free(previous);
		previous = source;
		text_put_name(stdout, doc_text(value, "key"), 2, 30);
		if (json_is_string(doc_at(value, "last"))) {
			text_put_wrapped(stdout, doc_text(value, "last"), 30 + printf(" "));
			continue;
		}
		for (size_t k = 0; k < RTE_DIM(keys); k++) {
			struct short_text text = units_plain(doc_at(value, keys[k]));

			printf(" %13s",
			       strlen(text.text) <= 13 ? text.text : COUNT(value, keys[k]));
		}
		putchar('\n');
	}
	free(previous);
}

static void
put_paragraph(const void *arg __rte_unused, unsigned int indent, char *text)
{
	terminal_line(indent, "%s", text);
	free(text);
}

void
terminal_outside(const json_t *summary)
{
	const json_t *process;
	size_t i;

	json_array_foreach(doc_at(summary, "outside"), i, process) {
		printf("\nFROM OUTSIDE, pid %lld\n", doc_integer(process, "pid"));
		outside_text(summary, process, put_paragraph, NULL);
	}
}

void
report_text(const json_t *whole)
{
	json_t *summary = terminal_without_repeats(whole);

	units_start(summary);
	terminal_heading(summary);
	terminal_findings(summary);
	put_regions(summary);
	terminal_outside(summary);
	put_lcores(summary);
	sockets_text(stdout, summary);
	terminal_pipeline(summary);
	terminal_queues(summary);
	terminal_counters(summary, true);
	terminal_sources(summary);
	terminal_stalls(summary);
	terminal_drops(summary, true);
	terminal_functions(summary);
	cli_print_warnings(summary);
	json_decref(summary);
}
