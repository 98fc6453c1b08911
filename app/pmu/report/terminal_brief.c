/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * The text report as it is by default: a screen or two, however large the run. It has its own short
 * tables of costs and lcores. The rest is the whole report's sections, of a summary that is cut
 * down.
 */

#include <string.h>

#include "report/formats.h"
#include "report/sockets.h"
#include "report/terminal.h"
#include "text.h"

#define MAX_PROCESSES 3
#define MAX_REGIONS 6
#define MAX_LCORES 6
#define MAX_STAGES 5
#define MAX_LINKS 3
#define MAX_STALLS 5
#define MAX_FUNCTIONS 5
#define MAX_VALUES 6
#define MAX_WARNINGS 8

#define NAME_COLUMNS 32

struct brief {
	json_t *summary; /* A copy, whose lists are replaced. */
	char *left_out;
};

static double
all_alike(const json_t *entry __rte_unused)
{
	return 0;
}

/* Keep a list's heaviest entries, in their order. What they are called may be NULL. */
static void
cut(struct brief *brief, json_t *parent, const char *key, size_t most,
    double (*weight)(const json_t *entry), const char *called)
{
	json_t *list = doc_at(parent, key), *kept = cli_need(json_array()), *entry;
	bool *chosen = choose_heaviest(list, most, weight);
	size_t i;

	json_array_foreach(list, i, entry)
		if (chosen[i])
			json_array_append(kept, entry);
	if (called != NULL && i > json_array_size(kept))
		cli_extend(&brief->left_out, "%zu of the %zu %s, ", i - json_array_size(kept), i,
			   called);
	json_object_set_new(parent, key, kept);
	free(chosen);
}

static double
region_weight(const json_t *total)
{
	return (doc_number(total, "calls") > 0) +
	       fmax(doc_number(total, "busy_share") * doc_number(total, "lcores"), 0);
}

static void
add_spans(char **line, const json_t *region)
{
	const json_t *span;
	size_t i;

	json_array_foreach(doc_at(region, "spans"), i, span)
		cli_extend(line, "%s %s %s", i > 0 ? " +" : ";", doc_text(span, "name"),
			   TIME(span, "ns_per_item"));
}

/* Context switches are counted unasked, and the stalls say more of them. */
static void
add_counts(char **line, const json_t *region)
{
	const char *name, *between = ";";
	json_t *value;

	json_object_foreach(doc_at(region, "events"), name, value) {
		char *label = terminal_label(name, value);

		if (strcmp(name, "tsc") != 0 && strcmp(name, "context-switches") != 0 &&
		    !doc_flag(value, "input")) {
			cli_extend(line, "%s %s %s", between,
				   units_amount(value, "per_item", units_of(value)).text, label);
			between = ",";
		}
		free(label);
	}
	between = ";";
	json_object_foreach(doc_at(region, "metrics"), name, value) {
		if (strcmp(name, "switches_per_million") == 0 || words_is_in_split(region, name))
			continue;
		cli_extend(line, "%s %s=%s", between, name, units_metric(region, name).text);
		between = ",";
	}
}

static bool
is_estimate(const json_t *region)
{
	return doc_flag(json_object_get(doc_at(region, "events"), "tsc"), "estimate") &&
	       !isnan(doc_number(region, "ns_per_item"));
}

static void
put_cost(const json_t *region)
{
	const json_t *time = json_object_get(doc_at(region, "events"), "tsc");
	struct unit unit = units_of_event(region, "tsc");
	char *name = cli_format("%s", doc_text(region, "name")), *line = NULL;
	char *cost =
		cli_format("%s%s", is_estimate(region) ? "~" : "", TIME(region, "ns_per_item"));

	if (doc_text(region, "device")[0] != '\0' && strncmp(name, "ring.", strlen("ring.")) != 0)
		cli_extend(&name, " on %s", doc_text(region, "device"));
	text_put_name(stdout, name, 2, NAME_COLUMNS);
	printf(" %10s %9s %8s %6s %9s %9s %9s\n", cost, COUNT(region, "items_per_second"),
	       COUNT(region, "items"), COUNT(region, "mean_burst"),
	       units_amount(time, "p50", unit).text, units_amount(time, "p99", unit).text,
	       units_amount(time, "max", unit).text);
	if (doc_number(region, "calls") > 0) {
		add_spans(&line, region);
		add_counts(&line, region);
	}
	/* Or it would be a puzzle that it costs more than the queue in whose bursts it is. */
	if (doc_text(region, "device")[0] == '\0' && !is_estimate(region) &&
	    doc_number(region, "preempted_calls") > 0)
		cli_extend(&line, "; includes time off the CPU in %s of its calls",
			   COUNT(region, "preempted_calls"));
	if (line != NULL)
		terminal_line(4, "%s", line + 2);
	terminal_splits(region);
	free(line);
	free(cost);
	free(name);
}

static void
put_costs(const json_t *summary)
{
	bool has_estimate = false;
	const json_t *region;
	size_t i;

	json_array_foreach(doc_at(summary, "region_totals"), i, region) {
		if (i == 0)
			printf("\n%-*s %10s %9s %8s %6s %9s %9s %9s\n", NAME_COLUMNS, "COST",
			       "per packet", "packets/s", "packets", "burst", "burst p50", "p99",
			       "max");
		put_cost(region);
		has_estimate |= is_estimate(region);
	}
	if (has_estimate)
		terminal_line(2, "~ is an estimate, from a sample of the bursts.");
}

static double
stalled_share(const json_t *lcore)
{
	double ns = json_is_object(doc_at(lcore, "stall_ns")) ? 0 : NAN;
	const char *cause;
	json_t *value;

	json_object_foreach(doc_at(lcore, "stall_ns"), cause, value)
		ns += json_number_value(value);
	ns = (ns + fmax(doc_number(lcore, "hang_ns"), 0)) / doc_number(lcore, "elapsed_ns");
	return ns > 1 ? 1 : ns;
}

static double
lcore_weight(const json_t *lcore)
{
	if (doc_flag(lcore, "only_drained"))
		return 0;
	return doc_flag(lcore, "measured") + (doc_number(lcore, "hang_ns") > 0) +
	       fmax(doc_number(lcore, "busy_share"), 0) + fmax(stalled_share(lcore), 0);
}

/* One that was seen from outside is in a section of its own. */
static void
put_lcores(const json_t *summary)
{
	bool has_heading = false;
	const json_t *lcore;
	size_t i;

	json_array_foreach(doc_at(summary, "lcores"), i, lcore) {
		if (doc_at(lcore, "outside") != NULL)
			continue;
		if (!has_heading)
			printf("\n%-11s %4s %-15s %7s %9s %8s %10s\n", "LCORES", "CPU", "thread",
			       "busy", "headroom", "stalled", "measuring");
		has_heading = true;
		printf("  %-9s %4s ", PLACE(lcore), COUNT(lcore, "cpu"));
		text_put_padded(stdout, doc_text(lcore, "thread"), 15);
		if (doc_flag(lcore, "only_drained"))
			printf(" only drained its queues, for %s\n", TIME(lcore, "elapsed_ns"));
		else if (doc_flag(lcore, "measured"))
			printf(" %7s %9s %8s %10s%s\n", SHARE(lcore, "busy_share"),
			       SHARE(lcore, "headroom"), units_share(stalled_share(lcore)).text,
			       SHARE(lcore, "overhead_share"),
			       doc_number(lcore, "hang_ns") > 0 ? "  HUNG" : "");
		else
			puts(" not measured");
	}
}

static double
stage_weight(const json_t *stage)
{
	return 2 * doc_flag(stage, "limits_rate") + fmax(doc_number(stage, "load"), 0);
}

static double
link_weight(const json_t *link)
{
	return doc_number(link, "mean_depth") / doc_number(link, "size");
}

static double
ring_weight(const json_t *ring)
{
	return (doc_number(ring, "items") > 0) + fmax(link_weight(ring), 0);
}

static double
stall_weight(const json_t *call)
{
	return doc_number(call, "weight");
}

/*
 * Of the calls so far, which are slower, how like the likest is: 2 with the same cause and culprit,
 * 1 with the same cause, or 0.
 */
static int
likeness(const json_t *call, const json_t *known)
{
	const json_t *other;
	int most = 0;
	size_t i;

	json_array_foreach(known, i, other)
		if (json_is_string(doc_at(call, "cause")) &&
		    json_equal(doc_at(call, "cause"), doc_at(other, "cause")))
			most = RTE_MAX(most, 1 + json_equal(doc_at(call, "culprit"),
							    doc_at(other, "culprit")));
	return most;
}

/* Those that cost packets have the first claim to a place, and then one of each cause. */
static void
add_stall(json_t *stalls, json_t *call)
{
	double weight = 2 - likeness(call, stalls) + fmax(doc_number(call, "missed"), 0);
	json_t *copy;

	if (weight == 0)
		return;
	copy = cli_need(json_copy(call));
	json_object_set_new(copy, "weight", json_real(weight));
	json_array_append_new(stalls, copy);
}

static void
put_stalls(struct brief *brief)
{
	double threshold = doc_number(brief->summary, "stall_threshold_ns"), count = 0, ns = 0;
	json_t *stalls = cli_need(json_array()), *entry;
	size_t i;

	json_array_foreach(doc_at(brief->summary, "slow_calls"), i, entry)
		if (doc_number(entry, "duration_ns") >= threshold)
			add_stall(stalls, entry);
	json_array_foreach(doc_at(brief->summary, "stall_groups"), i, entry) {
		count += doc_number(entry, "count");
		ns += doc_number(entry, "total_ns");
	}
	json_object_set_new(brief->summary, "slow_calls", stalls);
	if (json_array_size(stalls) == 0 && count == 0)
		return;
	printf("\nSTALLS of %s or more", units_time(threshold).text);
	if (count > 0)
		printf(": %s, %s in all. The longest of each kind:\n", units_count(count).text,
		       units_time(ns).text);
	else
		puts(", the longest first");
	cut(brief, brief->summary, "slow_calls", MAX_STALLS, stall_weight, NULL);
	terminal_calls(2, doc_at(brief->summary, "slow_calls"), MAX_STALLS);
}

static void
cut_lists(struct brief *brief)
{
	json_t *summary = brief->summary,
	       *pipeline = cli_need(json_copy(doc_at(summary, "pipeline")));

	json_object_set_new(summary, "pipeline", pipeline);
	cut(brief, summary, "processes", MAX_PROCESSES, all_alike, "processes");
	cut(brief, summary, "outside", MAX_PROCESSES, all_alike, NULL);
	cut(brief, summary, "region_totals", MAX_REGIONS, region_weight, "costs");
	cut(brief, summary, "lcores", MAX_LCORES, lcore_weight, "lcores");
	cut(brief, pipeline, "stages", MAX_STAGES, stage_weight, "stages");
	cut(brief, pipeline, "links", MAX_LINKS, link_weight, "links");
	/* Links have their rings' figures. */
	if (json_array_size(doc_at(pipeline, "links")) > 0)
		cut(brief, summary, "rings", 0, all_alike, NULL);
	else
		cut(brief, summary, "rings", MAX_LINKS, ring_weight, "rings");
	cut(brief, summary, "counter_totals", MAX_VALUES, all_alike, "counters");
	cut(brief, summary, "sources", MAX_VALUES, all_alike, "sources' values");
	cut(brief, summary, "function_totals", MAX_FUNCTIONS, all_alike, NULL);
	/* A finding tells of a mempool that ran out. */
	cut(brief, summary, "mempools", 0, all_alike, NULL);
	json_object_set(summary, "functions", doc_at(summary, "function_totals"));
}

void
report_brief(const json_t *whole)
{
	struct brief brief = { terminal_without_repeats(whole) };
	json_t *summary = brief.summary;

	units_start(whole);
	cut_lists(&brief);
	cut(&brief, summary, "warnings", MAX_WARNINGS, all_alike, "warnings");
	terminal_heading(summary);
	terminal_findings(whole);
	put_costs(summary);
	terminal_outside(summary);
	put_lcores(summary);
	sockets_text(stdout, summary);
	terminal_pipeline(summary);
	terminal_counters(summary, false);
	terminal_sources(summary);
	put_stalls(&brief);
	terminal_drops(summary, false);
	terminal_functions(summary);
	cli_print_warnings(summary);
	putchar('\n');
	terminal_line(0, "\"dpdk-pmu report --all\" adds %s%severy figure in detail.",
		      brief.left_out ?: "", brief.left_out != NULL ? "and " : "");
	free(brief.left_out);
	json_decref(summary);
}
