/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <stdlib.h>

#include "commands.h"
#include "findings/findings.h"
#include "model/tracks.h"
#include "read/input.h"
#include "report/formats.h"

const char *const report_formats[] = { "text", "json", "csv", "html", NULL };
static const struct format {
	void (*print)(const json_t *summary);
	bool detail;
} formats[] = {
	{ report_brief },      { cli_json_print }, { report_csv },
	{ report_html, true }, { report_text },
};

/* It has no name of its own: it is text, with --all. */
#define WHOLE_TEXT ((int)RTE_DIM(formats) - 1)

json_t *
report_run(const char *path, int format, const struct filter *filter, const char *symbols)
{
	struct run *run = run_create(filter);
	json_t *summary = NULL;

	run->symbols = symbols;
	if (formats[format].detail)
		tracks_start(run);
	if (run_load(run, path) < 0)
		cli_note("%s", run->error);
	else
		summary = summary_create(run, formats[format].detail);
	run_free(run);
	if (summary == NULL)
		return NULL;
	findings_add(summary);
	formats[format].print(summary);
	return summary;
}

static int
report(int argc, char **argv)
{
	static const struct option options[] = {
		{ "format", required_argument, NULL, 'f' },
		{ "all", no_argument, NULL, 'a' },
		{ "symbols", required_argument, NULL, 's' },
		FILTER_OPTIONS,
		{ NULL },
	};
	static struct filter filter;
	const char *symbols = NULL;
	json_t *summary;
	int option, format = 0;
	bool is_whole = false;

	while ((option = cli_option(argc, argv, "", options)) != -1) {
		if (option == 'f')
			format = cli_choice("--format", optarg, report_formats);
		else if (option == 'a')
			is_whole = true;
		else if (!filter_option(&filter, option, optarg))
			symbols = optarg;
	}
	if (argc - optind != 1)
		cli_usage("report takes one RUN. Put it in quotes if it has blanks.");
	summary = report_run(argv[optind], is_whole && format == 0 ? WHOLE_TEXT : format, &filter,
			     symbols);
	if (summary == NULL)
		return EXIT_USAGE;
	json_decref(summary);
	return EXIT_SUCCESS;
}

const struct command report_command = {
	.name = "report",
	.summary = "show a run's findings, cost per packet, stalls and drops",
	.help = "Usage: dpdk-pmu report [OPTIONS] RUN\n\n"
		"Show what is wrong with a run and what mends it, then the cost per packet,\n"
		"stalls, drops and the hottest functions. RUN is a folder with\n"
		"recordings, a DPDK trace or both, one of their files, or - for standard input.\n\n"
		"  --all             as text, every figure, and not only a screen or two\n"
		"  --format FORMAT   text (the default), json, csv or html\n" FILTER_HELP
		"  --symbols DIR     look here first for the sampled programs and libraries\n",
	.run = report,
};
