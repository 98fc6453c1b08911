/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The two sides, region by region, as one document. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "diff/diff.h"

#define DIFF_VERSION 1
#define BURST_TOLERANCE 0.05
#define RANGE "A range is the 95% confidence interval from the spread between runs."

struct comparison {
	const struct question *question;
	json_t *all; /* The runs of both sides. */
	struct warnings *warnings;
	const char *metric;
	bool took_turns; /* The metric did, in some run. */
	enum verdict verdict;
};

static const json_t *
region_in(const json_t *run, const char *name)
{
	return json_object_get(json_object_get(run, "regions"), name);
}

/* NaN unless every lcore with packets has the event. */
static double
per_packet(const json_t *region, const char *event)
{
	double items = get_number(region, "items");

	return get_number(json_object_get(region, "covered"), event) == items ?
		       get_number(json_object_get(region, "sums"), event) / items :
		       NAN;
}

/* NaN unless every lcore with packets has it. */
static double
percentile_of(const json_t *region, const char *key)
{
	return get_number(json_object_get(region, "percentiles"), key) /
	       get_number(region, "items");
}

/* A whole run's figure beside a quiet interval's would make its side seem the dearer. */
static const char *
percentile_key(const struct comparison *comparison, const char *name)
{
	const char *quiet = strcmp(comparison->metric, "p50") == 0 ? "quiet_p50" : "quiet_p99";
	const char *key = quiet;
	const json_t *run;
	size_t i;

	json_array_foreach(comparison->all, i, run) {
		if (isfinite(percentile_of(region_in(run, name), quiet)))
			continue;
		key = comparison->metric;
		WARN(comparison->warnings, "no-intervals",
		     "{names} {has|have} no figures of quiet intervals, so every run is taken "
		     "whole, which lets in more noise.",
		     .name = get_text(run, "path"));
	}
	return key;
}

/* The name that the runs have for an event. One with a modifier will do, if none is exact. */
static const char *
find_event(const json_t *all, const char *wanted)
{
	const char *region_name, *name, *found = NULL;
	size_t len = strlen(wanted), i;
	json_t *run, *region, *sum;

	json_array_foreach(all, i, run) {
		json_object_foreach(json_object_get(run, "regions"), region_name, region) {
			json_object_foreach(json_object_get(region, "sums"), name, sum) {
				if (strcasecmp(name, wanted) == 0)
					return name;
				if (found == NULL && strncasecmp(name, wanted, len) == 0 &&
				    name[len] == ':')
					found = name;
			}
		}
	}
	return found;
}

/* If one run has instructions they all must, or a gate would quietly change what it guards. */
static const char *
choose_metric(const json_t *all, const char *wanted)
{
	const char *found = find_event(all, wanted != NULL ? wanted : "instructions");

	if (wanted != NULL && (strcasecmp(wanted, "p50") == 0 || strcasecmp(wanted, "p99") == 0))
		return wanted[1] == '5' ? "p50" : "p99";
	if (found != NULL)
		return found;
	return wanted == NULL || strcasecmp(wanted, "tsc") == 0 || strcasecmp(wanted, "ns") == 0 ?
		       TIME_METRIC :
		       wanted;
}

static void
need_region(const struct comparison *comparison, const json_t *run, const char *name)
{
	const json_t *region = region_in(run, name), *sum;
	const char *path = get_text(run, "path"), *event;
	char *events = NULL;

	if (region == NULL)
		cli_fail("%s has no region \"%s\", which another run has. "
			 "To leave it out, name the others with --region.",
			 path, name);
	if (!(get_number(region, "items") > 0))
		cli_fail("%s has no packets in region \"%s\", so it has no cost per packet.", path,
			 name);
	if (is_percentile(comparison->metric) &&
	    !isfinite(percentile_of(region, comparison->metric)))
		cli_fail(
			"%s has no %s in region \"%s\", since too few calls were timed on some "
			"lcore, or they are too short to time. Record for longer, or with --exact, "
			"or use --metric time.",
			path, comparison->metric, name);
	if (is_percentile(comparison->metric) || isfinite(per_packet(region, comparison->metric)))
		return;
	json_object_foreach(json_object_get(region, "sums"), event, sum)
		if (isfinite(per_packet(region, event)))
			cli_append(&events, event);
	if (isfinite(percentile_of(region, "p50")))
		cli_append(&events, isfinite(percentile_of(region, "p99")) ? "p50,p99" : "p50");
	cli_fail("%s has no event \"%s\" in region \"%s\", or not on every lcore. "
		 "--metric can be: %s.",
		 path, comparison->metric, name, events != NULL ? events : "nothing");
}

static json_t *
relative(double change, double base)
{
	return summary_real(change == 0 ? 0 : change / base);
}

/* NULL if some run lacks the event. */
static json_t *
compare_event(struct comparison *comparison, const char *name, const char *event)
{
	const char *key = is_percentile(event) ? percentile_key(comparison, name) : NULL;
	struct series sides[SIDES] = { 0 };
	json_t *out = cli_need(json_object()), *run;
	struct estimate estimate;
	bool is_estimate = false;
	enum verdict verdict;
	double baseline;
	size_t i;

	for (unsigned int side = 0; side < SIDES; side++) {
		json_t *values = json_array();

		json_array_foreach(comparison->question->runs[side], i, run) {
			const json_t *region = region_in(run, name);
			const json_t *variance =
				json_object_get(json_object_get(region, "variances"), event);
			double value = key != NULL ? percentile_of(region, key) :
						     per_packet(region, event),
			       items = get_number(region, "items");

			series_add(&sides[side], value);
			sides[side].items += items;
			sides[side].sampling +=
				json_is_null(variance) ?
					INFINITY :
					json_number_value(variance) / (items * items);
			sides[side].took_turns |= get_flag(json_object_get(region, "turns"), event);
			is_estimate |= variance != NULL || sides[side].took_turns ||
				       (key != NULL &&
					json_object_get(json_object_get(region, "variances"),
							TIME_METRIC) != NULL);
			json_array_append_new(values, summary_real(value));
		}
		json_object_set_new(out, side_names[side],
				    json_pack("{sn so}", "per_item", "runs", values));
	}
	if (!isfinite(sides[0].mean + sides[1].mean)) {
		WARN(comparison->warnings, "event-not-in-all",
		     "Not every run has {names}. Measuring more events makes each call dearer.",
		     .name = event);
		json_decref(out);
		return NULL;
	}
	estimate = estimate_change(sides, event);
	baseline = estimate.values[0];
	for (unsigned int side = 0; side < SIDES; side++)
		json_object_set_new(doc_at(out, side_names[side]), "per_item",
				    summary_real(estimate.values[side]));
	json_object_set_new(out, "estimate", json_boolean(is_estimate));
	json_object_set_new(out, "change", relative(estimate.values[1] - baseline, baseline));
	json_object_set_new(out, "low", relative(estimate.low, baseline));
	json_object_set_new(out, "high", relative(estimate.high, baseline));
	if (strcmp(event, comparison->metric) == 0) {
		verdict = verdict_of(estimate, baseline, comparison->question->limit);
		comparison->took_turns |= sides[0].took_turns || sides[1].took_turns;
		comparison->verdict = RTE_MAX(comparison->verdict, verdict);
		json_object_set_new(out, "verdict", json_string(verdict_names[verdict]));
	}
	return out;
}

static json_t *
compare_bursts(const struct comparison *comparison, const char *name)
{
	struct series sides[SIDES] = { 0 };
	const json_t *run;
	size_t i;

	for (unsigned int side = 0; side < SIDES; side++)
		json_array_foreach(comparison->question->runs[side], i, run)
			series_add(&sides[side], get_number(region_in(run, name), "items") /
							 get_number(region_in(run, name), "calls"));
	if (fabs(sides[1].mean / sides[0].mean - 1) > BURST_TOLERANCE &&
	    isfinite(sides[0].mean + sides[1].mean)) {
		char *words = cli_format("\"%s\" went from %.3g to %.3g", name, sides[0].mean,
					 sides[1].mean);

		WARN(comparison->warnings, "bursts-differ",
		     "The mean burst of {names} packets. A call's fixed cost is shared among them, "
		     "so the load alone changes the cost per packet{detail}.",
		     is_percentile(comparison->metric) ? ", and a call's time even more" : "",
		     .name = words);
		free(words);
	}
	return json_pack("{so so}", side_names[0], summary_real(sides[0].mean), side_names[1],
			 summary_real(sides[1].mean));
}

/* That of the first run which names one, or NULL. */
static const char *
device_of(const struct comparison *comparison, const char *name)
{
	const char *first = NULL;
	const json_t *run;
	size_t i;

	json_array_foreach(comparison->all, i, run) {
		const char *device = get_text(region_in(run, name), "device");

		if (device[0] == '\0')
			continue;
		if (first != NULL && strcmp(first, device) != 0)
			WARN(comparison->warnings, "devices-differ",
			     "A port is not the same device in every run: {detail}, and {names}.",
			     first, .name = device);
		first = first ?: device;
	}
	return first;
}

static json_t *
compare_region(struct comparison *comparison, const char *name)
{
	json_t *events = cli_need(json_object()), *names = cli_need(json_object()), *run, *sum;
	const char *event;
	size_t i;

	json_array_foreach(comparison->all, i, run) {
		need_region(comparison, run, name);
		json_object_update(names, json_object_get(region_in(run, name), "sums"));
	}
	if (is_percentile(comparison->metric))
		json_object_set_new(names, comparison->metric, json_null());
	json_object_foreach(names, event, sum)
		json_object_set_new(events, event, compare_event(comparison, name, event));
	json_decref(names);
	return json_pack("{ss ss? sO so so so}", "name", name, "device",
			 device_of(comparison, name), "verdict",
			 json_object_get(json_object_get(events, comparison->metric), "verdict"),
			 "mean_burst", compare_bursts(comparison, name), "events", events,
			 "metrics", metrics_of(comparison->question, name));
}

/* Each region of any run, with whether any run has packets in it. */
static json_t *
region_names(const struct comparison *comparison)
{
	json_t *names = cli_need(json_object()), *run, *region, *wanted;
	const char *name;
	size_t i;

	json_array_foreach(comparison->all, i, run)
		json_object_foreach(json_object_get(run, "regions"), name, region)
			if (!get_flag(names, name))
				json_object_set_new(names, name,
						    json_boolean(get_number(region, "items") > 0));
	json_array_foreach(comparison->question->filter->regions, i, wanted) {
		struct filter one = { .regions = json_pack("[O]", wanted) };
		bool found = false;

		json_object_foreach(names, name, region)
			found |= filter_has_region(&one, name);
		json_decref(one.regions);
		if (!found)
			cli_fail("no run has a region \"%s\"%s.", json_string_value(wanted),
				 comparison->question->filter->lcores != NULL ? " on those lcores" :
										"");
	}
	return names;
}

static void
warn_of_no_packets(const struct comparison *comparison, const char *name)
{
	char *quoted = cli_format("\"%s\"", name);

	WARN(comparison->warnings, "region-without-packets",
	     "{names} {has|have} no packets in any run, and {is|are} not compared.",
	     .name = quoted);
	free(quoted);
}

static json_t *
compare_regions(struct comparison *comparison)
{
	json_t *names = region_names(comparison), *out = cli_need(json_array()), *busy;
	const char *name;

	json_object_foreach(names, name, busy) {
		if (json_is_true(busy) || comparison->question->filter->regions != NULL)
			json_array_append_new(out, cli_need(compare_region(comparison, name)));
		else
			warn_of_no_packets(comparison, name);
	}
	if (json_array_size(out) == 0)
		cli_fail("%s, so there is no cost per packet to compare.",
			 json_object_size(names) > 0 ?
				 "no run has any packets" :
			 comparison->question->filter->lcores != NULL ?
				 "no run has a region on those lcores" :
				 "no run has a region or a queue (\"record -p\" sees none)");
	json_decref(names);
	return out;
}

static void
warn_of_runs(const struct comparison *comparison)
{
	const json_t *run, *warning, *first = NULL;
	size_t i, j;

	json_array_foreach(comparison->all, i, run) {
		if (first == NULL && get_text(run, "cpu")[0] != '\0')
			first = run;
		if (get_text(run, "cpu")[0] != '\0' &&
		    strcmp(get_text(run, "cpu"), get_text(first, "cpu")) != 0)
			WARN(comparison->warnings, "cpus-differ",
			     "The CPU model differs: {detail}, and {names}.",
			     get_text(first, "cpu"), .name = get_text(run, "cpu"));
		for (j = 0; j < i; j++) {
			const json_t *other = json_array_get(comparison->all, j);

			if (json_equal(json_object_get(run, "start_ns"),
				       json_object_get(other, "start_ns")) &&
			    json_equal(json_object_get(run, "regions"),
				       json_object_get(other, "regions"))) {
				WARN(comparison->warnings, "same-run",
				     "{detail} and {names} are the same run, which hides noise.",
				     get_text(other, "path"), .name = get_text(run, "path"));
				break;
			}
		}
		json_array_foreach(json_object_get(run, "warnings"), j, warning)
			if (json_is_string(warning))
				WARN(comparison->warnings, json_string_value(json_array_get(json_object_get(run, "warning_ids"), j)) ?: "from-saved-report",
				     "{names}: {detail}", json_string_value(warning),
				     .name = get_text(run, "path"));
	}
}

/* A new string, with each program of a side's runs. NULL if none is known. */
static char *
programs_of(const json_t *runs, json_t *programs)
{
	char *names = NULL;
	json_t *run, *value;
	const char *name;
	size_t i;

	json_array_foreach(runs, i, run)
		json_object_update(programs, json_object_get(run, "programs"));
	json_object_foreach(programs, name, value)
		cli_extend(&names, "%s\"%s\"", names != NULL ? " with " : "", name);
	return names;
}

static void
warn_of_programs(const struct comparison *comparison)
{
	json_t *programs[SIDES] = { cli_need(json_object()), cli_need(json_object()) };
	char *before = programs_of(comparison->question->runs[0], programs[0]);
	char *after = programs_of(comparison->question->runs[1], programs[1]);

	if (before != NULL && after != NULL && !json_equal(programs[0], programs[1]))
		WARN(comparison->warnings, "programs-differ",
		     "The sides are different programs: {detail}, and {names}.", before,
		     .name = after);
	json_decref(programs[0]);
	json_decref(programs[1]);
	free(before);
	free(after);
}

static json_t *
basis(const struct comparison *comparison)
{
	size_t a = json_array_size(comparison->question->runs[0]);
	size_t b = json_array_size(comparison->question->runs[1]);

	if (is_percentile(comparison->metric) && a + b > 2)
		return json_sprintf(
			"The %s is that of each side's quietest intervals, so it misses a "
			"cost that comes in only part of a run. Its range is from how "
			"closely each side's best runs agree. The others are 95%% "
			"confidence intervals for the means.",
			comparison->metric);
	if (a > 1 && b > 1)
		return json_string(RANGE);
	if (a > 1 || b > 1)
		return json_string(RANGE
				   " The side with one run is taken to vary as the other does.");
	if (comparison->took_turns)
		return json_sprintf(
			"One run a side cannot judge %s, which was counted in turns. Give "
			"three or more a side, or name it alone in -e to count it all "
			"the time.",
			comparison->metric);
	return json_string("One run a side shows how these two runs differ, but not how much runs "
			   "of one build do. It can judge instructions, branches and page faults, "
			   "which repeat, but not time or other events. For those, give three or "
			   "more a side: diff A1 A2 A3 --vs B1 B2 B3.");
}

json_t *
compare(const struct question *question, enum verdict *verdict)
{
	struct warnings warnings = { 0 };
	struct comparison comparison = { .question = question,
					 .all = cli_need(json_copy(question->runs[0])),
					 .warnings = &warnings };
	json_t *regions, *out, *run;
	size_t i;

	json_array_extend(comparison.all, question->runs[1]);
	comparison.metric = choose_metric(comparison.all, question->metric);
	warn_of_programs(&comparison);
	regions = compare_regions(&comparison);
	warn_of_runs(&comparison);
	out = cli_need(json_pack("{si ss ss sf sb so s[] s[] so s[] s[]}", "version", DIFF_VERSION,
				 "verdict", verdict_names[comparison.verdict], "metric",
				 comparison.metric, "limit", question->limit, "gate",
				 question->gate, "basis", basis(&comparison), side_names[0],
				 side_names[1], "regions", regions, "warnings", "warning_ids"));
	for (unsigned int kind = 0; kind < PART_KINDS; kind++)
		json_object_set_new(out, part_kinds[kind].key,
				    changes_of(question, part_kinds[kind].key));
	json_object_set_new(out, "sockets", compare_sockets(question, &warnings));
	warnings_put(out, &warnings);
	warnings_clear(&warnings, false);
	for (unsigned int side = 0; side < SIDES; side++)
		json_array_foreach(question->runs[side], i, run)
			json_array_append(json_object_get(out, side_names[side]),
					  json_object_get(run, "path"));
	*verdict = comparison.verdict;
	json_decref(comparison.all);
	return out;
}
