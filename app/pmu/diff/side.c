/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* One run of a side, from its files or from a saved report. Both go by way of the summary. */

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "diff/diff.h"
#include "read/input.h"

#define REPORT_MAX_MIB 64

static void
skip_mark(FILE *f)
{
	char mark[3];

	if (fread(mark, 1, 3, f) != 3 || memcmp(mark, "\xef\xbb\xbf", 3) != 0)
		rewind(f);
}

static size_t
read_within_limit(void *buffer, size_t size, void *f)
{
	return ftello(f) > (off_t)REPORT_MAX_MIB << 20 ? 0 : fread(buffer, 1, size, f);
}

/* NULL if this is not meant as a saved report. */
static json_t *
load_report(struct run *run, const char *path)
{
	const char *dot = strrchr(path, '.');
	struct stat status;
	json_error_t error;
	json_t *first;
	FILE *f;

	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) ||
	    (f = input_open(run, path)) == NULL)
		return NULL;
	skip_mark(f);
	/* The first value tells, since a recording's is its first line. */
	first = json_load_callback(read_within_limit, f, JSON_DISABLE_EOF_CHECK, &error);
	fclose(f);
	if (json_object_get(first, "format") != NULL) {
		json_decref(first);
		return NULL;
	}
	if (first == NULL && error.position >= REPORT_MAX_MIB << 20)
		cli_fail("%s: a saved report may have at most %u MiB.", path, REPORT_MAX_MIB);
	if (first == NULL && (error.position > 16 ||
			      (error.position > 0 && dot != NULL && strcasecmp(dot, ".json") == 0)))
		cli_fail("%s: this is not a whole report as \"report --format json\" saves it: "
			 "line %d: %s.",
			 path, error.line, error.text);
	return first;
}

static void
check_report(const json_t *report, const char *path, const struct filter *filter)
{
	if (!json_is_array(json_object_get(report, "regions")) ||
	    !(get_number(report, "version") >= 1) || json_object_get(report, "verdict") != NULL)
		cli_fail("%s: this is JSON, but not what \"report --format json\" saves.", path);
	if (get_number(report, "version") > SUMMARY_VERSION)
		cli_fail("%s: this report has version %.0f, which needs a newer dpdk-pmu.", path,
			 get_number(report, "version"));
	if (filter->from != NULL || filter->to != NULL)
		cli_fail("%s: a saved report has only totals, so --from and --to cannot cut it. "
			 "Give them to \"report\" when you save it, or name the run itself.",
			 path);
}

static void
add_to(json_t *object, const char *key, double value)
{
	json_object_set_new(object, key,
			    summary_real(json_real_value(json_object_get(object, key)) + value));
}

static void
add_cost(json_t *region, const char *name, double per_item, double items)
{
	if (per_item >= 0) {
		add_to(json_object_get(region, "sums"), name, per_item * items);
		add_to(json_object_get(region, "covered"), name, items);
	}
}

/* A report that version 1.0.0 saved does not give the error. */
static void
add_variance(json_t *region, const char *name, const json_t *figure, double scale)
{
	json_t *variances = json_object_get(region, "variances");
	double error = get_number(figure, "sampling_error") * get_number(figure, "total") * scale;

	/* Its calls come in runs of a turn, so their own spread would understate the error. */
	if (json_object_get(figure, "coverage") != NULL)
		json_object_set_new(json_object_get(region, "turns"), name, json_true());
	else if (get_flag(figure, "estimate") &&
		 json_object_get(figure, "sampling_error") != NULL &&
		 !json_is_null(json_object_get(variances, name)))
		add_to(variances, name, error * error);
}

/* As add_to(), but one that is not known leaves the sum unknown. */
static void
add_or_spoil(json_t *object, const char *key, double value)
{
	if (!json_is_null(json_object_get(object, key)))
		add_to(object, key, value >= 0 ? value : NAN);
}

static void
add_percentiles(json_t *region, const json_t *entry)
{
	static const char *const keys[] = { "p50", "p99", "quiet_p50", "quiet_p99" };
	const json_t *time = json_object_get(json_object_get(entry, "events"), "tsc");
	double items = get_number(entry, "items");

	for (size_t i = 0; items > 0 && i < RTE_DIM(keys); i++)
		add_or_spoil(json_object_get(region, "percentiles"), keys[i],
			     get_number(time, keys[i]) * 1e9 / get_number(entry, "tsc_hz") * items);
}

/* A span, or a function if the region is NULL. */
static void
add_part(json_t *parts, const char *region, const char *name, double ns_per_item)
{
	char *key;

	if (!(isfinite(ns_per_item) && ns_per_item >= 0))
		return;
	key = cli_format("%zu %s%s", strlen(name), name, region ?: "");
	if (json_object_get(parts, key) == NULL)
		json_object_set_new(parts, key,
				    json_pack("{ss ss*}", "name", name, "region", region));
	add_to(json_object_get(parts, key), "ns_per_item", ns_per_item);
	free(key);
}

static bool
passes(const json_t *entry, const struct filter *filter)
{
	return filter_has_lcore(filter, (unsigned int)get_number(entry, "lcore")) &&
	       filter_has_region(filter, get_text(entry, "name"));
}

/* Each lcore's count by its share of the region's packets. */
static json_t *
spans_of(const json_t *summary, const json_t *regions, const struct filter *filter)
{
	json_t *spans = cli_need(json_object()), *entry, *span;
	size_t i, j;

	json_array_foreach(json_object_get(summary, "regions"), i, entry) {
		const char *region = get_text(entry, "name");
		double share = get_number(entry, "items") /
			       get_number(json_object_get(regions, region), "items");

		json_array_foreach(json_object_get(entry, "spans"), j, span)
			if (passes(entry, filter))
				add_part(spans, region, get_text(span, "name"),
					 get_number(span, "ns_per_item") * share);
	}
	return spans;
}

/* Their names, as the keys of an object. */
static json_t *
programs_of(const json_t *summary)
{
	json_t *programs = cli_need(json_object()), *process;
	size_t i;

	json_array_foreach(json_object_get(summary, "processes"), i, process)
		if (get_text(process, "program")[0] != '\0')
			json_object_set_new(programs, get_text(process, "program"), json_true());
	return programs;
}

/*
 * By name alone, since two builds of a program may be in two files. Code with no name has only its
 * module to tell it by.
 */
static json_t *
functions_of(const json_t *summary)
{
	json_t *functions = cli_need(json_object()), *programs = programs_of(summary), *entry;
	size_t i;

	json_array_foreach(json_object_get(summary, "function_totals"), i, entry) {
		const char *module = get_text(entry, "module");
		char *name = cli_format("%s", get_text(entry, "function"));

		if (strcmp(name, "[unknown]") == 0 && module[0] != '\0')
			cli_extend(&name, " in %s",
				   json_object_get(programs, module) != NULL ? "the program" :
									       module);
		if (get_flag(entry, "own"))
			cli_extend(&name, " [dpdk-pmu]");
		add_part(functions, NULL, name, get_number(entry, "ns_per_item"));
		free(name);
	}
	json_decref(programs);
	return functions;
}

static json_t *
totals_of(const json_t *summary)
{
	json_t *totals = cli_need(json_object()), *entry;
	size_t i;

	json_array_foreach(json_object_get(summary, "region_totals"), i, entry)
		json_object_set_new(totals, get_text(entry, "name"),
				    json_pack("{sO* sO* sO*}", "metrics",
					      json_object_get(entry, "metrics"), "shares",
					      json_object_get(entry, "shares"), "parents",
					      json_object_get(entry, "parents")));
	return totals;
}

static void
add_entry(json_t *regions, const json_t *entry)
{
	json_t *region = json_object_get(regions, get_text(entry, "name")), *figure;
	double items = get_number(entry, "items"), burst = get_number(entry, "mean_burst");
	const char *name;

	if (region == NULL) {
		region = cli_need(json_pack("{sf sf ss s{} s{} s{} s{} s{}}", "items", 0.0, "calls",
					    0.0, "device", get_text(entry, "device"), "sums",
					    "covered", "variances", "percentiles", "turns"));
		json_object_set_new(regions, get_text(entry, "name"), region);
	}
	add_to(region, "items", items);
	add_percentiles(region, entry);
	add_to(region, "calls", burst > 0 ? items / burst : 0);
	json_object_foreach(json_object_get(entry, "events"), name, figure) {
		bool time = strcmp(name, "tsc") == 0;
		double scale =
			time ? 1e9 / get_number(entry, "tsc_hz") : get_number(figure, "scale");

		add_variance(region, time ? TIME_METRIC : name, figure, scale);
		/* An lcore that only sends has costs and no packets of its own. */
		if (items == 0 && get_number(figure, "total") * scale > 0)
			add_to(json_object_get(region, "sums"), time ? TIME_METRIC : name,
			       get_number(figure, "total") * scale);
		else
			add_cost(region, time ? TIME_METRIC : name,
				 get_number(figure, "per_item") * scale, items);
	}
}

/* The first process's CPU. Its model comes second, since releases name some models differently. */
static json_t *
cpu_of(const json_t *summary)
{
	const json_t *process;
	size_t i;

	json_array_foreach(json_object_get(summary, "processes"), i, process)
		if (get_text(process, "cpu")[0] != '\0' || get_text(process, "model")[0] != '\0')
			return json_sprintf("%s (%s)",
					    get_text(process, get_text(process, "cpu")[0] != '\0' ?
								      "cpu" :
								      "model"),
					    get_text(process, "arch"));
	return json_null();
}

json_t *
side_load(const char *path, const struct filter *filter)
{
	struct run *run = run_create(filter);
	json_t *summary = load_report(run, path), *regions = cli_need(json_object()), *entry, *out;
	size_t i;

	if (summary != NULL)
		check_report(summary, path, filter);
	else if (run_load(run, path) == 0)
		summary = summary_create(run, false);
	else
		cli_fail("%s", run->error);
	json_array_foreach(json_object_get(summary, "regions"), i, entry) {
		double lcore = get_number(entry, "lcore");

		if (!(lcore >= 0 && lcore <= UINT32_MAX && get_number(entry, "items") >= 0) ||
		    !json_is_string(json_object_get(entry, "name")))
			cli_fail("%s: entry %zu of \"regions\" lacks a good name, lcore or items.",
				 path, i + 1);
		if (passes(entry, filter))
			add_entry(regions, entry);
	}
	out = cli_need(json_pack("{so so sO? sO? so so}", "path", cli_json_string(path), "cpu",
				 cpu_of(summary), "start_ns", json_object_get(summary, "start_ns"),
				 "warning_ids", json_object_get(summary, "warning_ids"), "warnings",
				 json_is_array(json_object_get(summary, "warnings")) ?
					 json_copy(json_object_get(summary, "warnings")) :
					 json_array(),
				 "regions", regions));
	json_object_set_new(out, "programs", programs_of(summary));
	json_object_set_new(out, "sockets", sockets_of(summary));
	json_object_set_new(out, "spans", spans_of(summary, regions, filter));
	/* A saved report's totals are of all its lcores. */
	if (filter->lcores == NULL || run->processes.count > 0) {
		json_object_set_new(out, "functions", functions_of(summary));
		json_object_set_new(out, "totals", totals_of(summary));
	}
	json_decref(summary);
	run_free(run);
	return out;
}
