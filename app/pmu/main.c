/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "commands.h"

static const struct command *const commands[] = {
	&list_command,	&encode_command, &check_command, &record_command, &top_command,
	&serve_command, &report_command, &diff_command,	 &export_command,
};

static void
print_help(FILE *f)
{
	fputs("Usage: dpdk-pmu COMMAND [OPTIONS]\n\n"
	      "Performance counters for DPDK's lcores.\n\n",
	      f);
	for (size_t i = 0; i < RTE_DIM(commands); i++)
		fprintf(f, "  %-8s%s\n", commands[i]->name, commands[i]->summary);
	fputs("\n\"dpdk-pmu COMMAND --help\" tells more. The exit status is 0 for success,\n"
	      "1 when check or diff finds a problem, and 2 for bad usage or input.\n",
	      f);
}

static int
run(int argc, char **argv)
{
	static char help[] = "--help";

	if (argc < 2) {
		print_help(stderr);
		return EXIT_USAGE;
	}
	if (strcmp(argv[1], "help") == 0 && argc > 2) {
		argv[1] = argv[2];
		argv[2] = help;
	}
	if (strcmp(argv[1], help) == 0 || strcmp(argv[1], "-h") == 0 ||
	    strcmp(argv[1], "help") == 0) {
		print_help(stdout);
		return EXIT_SUCCESS;
	}
	if (strcmp(argv[1], "--version") == 0) {
		puts("dpdk-pmu " PMU_VERSION);
		return EXIT_SUCCESS;
	}
	for (size_t i = 0; i < RTE_DIM(commands); i++) {
		if (strcmp(argv[1], commands[i]->name) == 0) {
			cli_command = commands[i];
			return cli_command->run(argc - 1, argv + 1);
		}
	}
	cli_usage("there is no command \"%s\".", argv[1]);
}

int
main(int argc, char **argv)
{
	int status;

	/* Names are UTF-8, and numbers have a point, whatever the user's locale is. */
	setlocale(LC_CTYPE, "C.UTF-8");
	/*
	 * Opens libpfm4's tables for CPUs that it does not detect, here and in what record starts.
	 * The library cannot do it, since setenv() is not safe among an application's threads.
	 */
	setenv("LIBPFM_ENCODE_INACTIVE", "1", 0);
	status = run(argc, argv);
	if (fflush(stdout) != 0 || ferror(stdout))
		cli_fail("cannot write the result: %s.", strerror(errno));
	return status;
}
