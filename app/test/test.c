/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* dpdk-test [EAL OPTIONS] [SUITE...], or DPDK_TEST=SUITE. DPDK_TEST_CASE=NAME runs one case. */

#include <stdlib.h>
#include <string.h>

#include <rte_eal.h>

#include "remove_tree.h"
#include "test.h"

#define EXIT_USAGE 2

static struct command {
	const char *name;
	int (*run)(void);
} commands[64];
static unsigned int nb_commands;

void
test_command_add(const char *name, int (*run)(void))
{
	if (nb_commands == RTE_DIM(commands))
		abort();
	commands[nb_commands++] = (struct command){ name, run };
}

/* A failure outweighs a pass, and a pass outweighs a skip. */
static int
combine(int so_far, int result)
{
	if (so_far == TEST_FAILED || result == TEST_SKIPPED)
		return so_far;
	return result == TEST_SUCCESS ? TEST_SUCCESS : TEST_FAILED;
}

static int
case_run(const struct unit_test_case *test)
{
	int result = test->setup != NULL ? test->setup() : TEST_SUCCESS;

	if (result != TEST_SUCCESS)
		return result;
	result = test->testcase();
	if (test->teardown != NULL)
		test->teardown();
	return result;
}

int
unit_test_suite_runner(struct unit_test_suite *suite)
{
	int ready = suite->setup != NULL ? suite->setup() : TEST_SUCCESS, overall = TEST_SKIPPED;
	const char *only = getenv("DPDK_TEST_CASE");

	printf("Suite: %s\n", suite->suite_name);
	for (const struct unit_test_case *test = suite->unit_test_cases; test->name != NULL;
	     test++) {
		int result;

		if (only != NULL && strcmp(only, test->name) != 0)
			continue;
		result = ready == TEST_SUCCESS ? case_run(test) : ready;
		printf("%s: %s\n",
		       result == TEST_SUCCESS ? "PASS" :
		       result == TEST_SKIPPED ? "SKIP" :
						"FAIL",
		       test->name);
		overall = combine(overall, result);
	}
	if (ready == TEST_SUCCESS && suite->teardown != NULL)
		suite->teardown();
	return overall;
}

static const struct command *
command_find(const char *name)
{
	for (unsigned int i = 0; name != NULL && i < nb_commands; i++)
		if (strcmp(commands[i].name, name) == 0)
			return &commands[i];
	if (name != NULL)
		fprintf(stderr, "There is no suite \"%s\". ", name);
	fprintf(stderr, "Name one of these, as an argument or in DPDK_TEST:\n");
	for (unsigned int i = 0; i < nb_commands; i++)
		fprintf(stderr, "  %s\n", commands[i].name);
	exit(EXIT_USAGE);
}

int
main(int argc, char **argv)
{
	const char *from_env = getenv("DPDK_TEST");
	char runtime[] = "/tmp/dpdk-test.XXXXXX";
	int used, result = TEST_SKIPPED;

	setvbuf(stdout, NULL, _IOLBF, 0);
	/* Two runs that shared EAL's folder would reach each other's telemetry socket. */
	if (mkdtemp(runtime) == NULL || setenv("RUNTIME_DIRECTORY", runtime, 1) < 0) {
		perror(runtime);
		return EXIT_FAILURE;
	}
	used = rte_eal_init(argc, argv);
	if (used < 0)
		return EXIT_FAILURE;
	if (from_env != NULL || used + 1 >= argc)
		result = combine(result, command_find(from_env)->run());
	for (int i = used + 1; i < argc; i++)
		result = combine(result, command_find(argv[i])->run());
	printf("Test %s\n", result == TEST_SUCCESS ? "OK" :
			    result == TEST_SKIPPED ? "Skipped" :
						     "Failed");
	rte_eal_cleanup();
	remove_tree(runtime);
	return result == TEST_FAILED ? EXIT_FAILURE : result;
}
