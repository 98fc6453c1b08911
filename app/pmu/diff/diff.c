/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "diff/diff.h"

#define DEFAULT_LIMIT 0.05
#define MAX_RUNS 1000

static const char *const format_names[] = { "text", "json", "markdown", NULL };
static void (*const printers[])(const json_t *result) = { diff_text, cli_json_print,
							  diff_markdown };

struct arguments {
	const char *paths[MAX_RUNS];
	unsigned int count;
	int split; /* The candidate's first path, or -1. */
	unsigned int format;
	bool strict;
};

static double
parse_limit(const char *text)
{
	char *end;
	double percent = strtod(text, &end);
	bool number = end != text;

	end += strspn(end, " \t");
	end += *end == '%';
	if (!number || end[strspn(end, " \t\r\n")] != '\0' || !(percent >= 0 && percent <= 1e6))
		cli_usage("--fail-above takes a percentage, such as 5%% or 2.5, not \"%s\".", text);
	return percent / 100;
}

/* Options may stand anywhere, after "--" too, so getopt is given only those words. */
static void
parse(int argc, char **argv, struct arguments *arguments, struct question *question,
      struct filter *filter)
{
	static const struct option options[] = {
		{ "format", required_argument, NULL, 'f' },
		{ "metric", required_argument, NULL, 'm' },
		{ "fail-above", required_argument, NULL, 'a' },
		{ "strict", no_argument, NULL, 's' },
		FILTER_OPTIONS,
		{ NULL },
	};
	bool has_metric = false;

	while (optind < argc) {
		const char *word = argv[optind];
		int option;

		if (strcmp(word, "--") == 0 || strcmp(word, "--vs") == 0) {
			if (arguments->split >= 0)
				cli_usage(
					"there are two sides, so --vs or -- may stand only once.");
			arguments->split = (int)arguments->count;
			optind++;
		} else if (word[0] != '-' || word[1] == '\0') {
			if (arguments->count == MAX_RUNS)
				cli_usage("diff takes at most %u runs.", MAX_RUNS);
			arguments->paths[arguments->count++] = argv[optind++];
		} else if ((option = cli_option(argc, argv, "+", options)) == 'f') {
			arguments->format = cli_choice("--format", optarg, format_names);
		} else if (option == 's') {
			arguments->strict = question->gate = true;
		} else if (option == 'm') {
			if (has_metric)
				cli_usage("the verdict rests on one --metric. Run diff for each.");
			question->metric = optarg;
			has_metric = true;
		} else if (!filter_option(filter, option, optarg)) {
			question->limit = parse_limit(optarg);
			question->gate = true;
		}
	}
	if (arguments->split <= 0 && arguments->count == 2)
		arguments->split = 1;
	if (arguments->split <= 0 || arguments->split == (int)arguments->count)
		cli_usage("diff takes two runs, or several a side, as in: diff A1 A2 --vs B1 B2.");
}

static int
diff(int argc, char **argv)
{
	static struct filter filter;
	struct arguments arguments = { .split = -1 };
	struct question question = { .runs = { cli_need(json_array()), cli_need(json_array()) },
				     .filter = &filter,
				     .limit = DEFAULT_LIMIT };
	enum verdict verdict;
	json_t *result;

	parse(argc, argv, &arguments, &question, &filter);
	for (int i = 0; i < (int)arguments.count; i++)
		json_array_append_new(question.runs[i >= arguments.split],
				      side_load(arguments.paths[i], &filter));
	result = compare(&question, &verdict);
	printers[arguments.format](result);
	json_decref(result);
	json_decref(question.runs[0]);
	json_decref(question.runs[1]);
	if (!question.gate || verdict == VERDICT_PASS)
		return EXIT_SUCCESS;
	if (verdict == VERDICT_REGRESSION || arguments.strict)
		return EXIT_PROBLEM;
	cli_note("warning: the verdict is inconclusive, which is not a pass. "
		 "With --strict it fails.");
	return EXIT_SUCCESS;
}

const struct command diff_command = {
	.name = "diff",
	.summary = "compare the cost per packet of two sets of runs, or gate on it",
	.help = "Usage: dpdk-pmu diff [OPTIONS] BASELINE CANDIDATE\n"
		"       dpdk-pmu diff [OPTIONS] BASELINE... --vs CANDIDATE...\n\n"
		"Compare each region's cost per packet. Each run is a RUN, as for report, or a\n"
		"file saved from \"report --format json\". Give three or more a side, so that\n"
		"the noise between runs is measured. \"--\" does as well as --vs.\n\n"
		"  --fail-above PCT  be a gate: fail if the metric rose by more, such as 5%\n"
		"  --strict          be a gate that also fails when the verdict is inconclusive\n"
		"  --metric EVENT    an event; time, the mean; or p50 or p99 of a call's time, in\n"
		"                    the quietest intervals, which suits a shared machine\n"
		"                    (default: instructions, else time)\n"
		"  --format FORMAT   text (the default), json, or markdown for a pull "
		"request\n" FILTER_HELP "\n"
		"The verdict is pass, regression or inconclusive. A gate's exit status is 1 for\n"
		"a regression. A missing region or event, or no packets, is always 2.\n",
	.run = diff,
};
