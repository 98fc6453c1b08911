/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "export/export.h"
#include "read/input.h"

static void
finish(const struct exporter *exporter)
{
	json_t *summary = summary_create(export_run, false);

	cli_note_warnings(summary);
	if (exporter->end != NULL)
		exporter->end(summary);
	export_start();
	json_decref(summary);
}

static const struct exporter *
by_ending(const char *path)
{
	const char *dot = path != NULL ? strrchr(path, '.') : NULL;

	if (dot != NULL && strcasecmp(dot, ".csv") == 0)
		return &export_csv;
	return dot != NULL && strcasecmp(dot, ".folded") == 0 ? &export_folded : &export_perfetto;
}

static int
export_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "format", required_argument, NULL, 'f' },
		{ "output", required_argument, NULL, 'o' },
		{ "symbols", required_argument, NULL, 's' },
		FILTER_OPTIONS,
		{ NULL },
	};
	static const char *const names[] = { "perfetto", "csv", "folded", "json", NULL };
	static const struct exporter *const exporters[] = { &export_perfetto, &export_csv,
							    &export_folded, &export_perfetto };
	static struct filter filter;
	const struct exporter *exporter = NULL;
	const char *symbols = NULL, *output = NULL;
	int option;

	while ((option = cli_option(argc, argv, "o:", options)) != -1) {
		if (option == 'f')
			exporter = exporters[cli_choice("--format", optarg, names)];
		else if (option == 'o')
			output = strcmp(optarg, "-") != 0 ? optarg : NULL;
		else if (!filter_option(&filter, option, optarg))
			symbols = optarg;
	}
	if (argc - optind != 1)
		cli_usage("export takes one RUN. Put it in quotes if it has blanks.");
	exporter = exporter != NULL ? exporter : by_ending(output);
	if (exporter == &export_folded && filter.regions != NULL)
		cli_usage("samples do not say which region they fell in, "
			  "so folded takes no --region.");
	export_run = run_create(&filter);
	export_run->symbols = symbols;
	export_run->observer = &exporter->observer;
	export_prepare(output, exporter->begin);
	if (run_load(export_run, argv[optind]) < 0)
		cli_fail("%s", export_run->error);
	finish(exporter);
	run_free(export_run);
	return EXIT_SUCCESS;
}

const struct command export_command = {
	.name = "export",
	.summary = "write a run as a Perfetto timeline, as CSV, or for a flame graph",
	.help = "Usage: dpdk-pmu export [OPTIONS] RUN\n\n"
		"Write a run for another tool. The formats are:\n\n"
		"  perfetto or json  a timeline for the Perfetto UI, in Chrome's trace format\n"
		"  csv               one row for each record\n"
		"  folded            the sampled functions, for a flame graph\n\n"
		"  --format FORMAT   by default perfetto, unless FILE ends in .csv or .folded\n"
		"  -o, --output FILE write there, and not to stdout\n" FILTER_HELP
		"  --symbols DIR     look here first for the sampled programs and libraries\n",
	.run = export_main,
};
