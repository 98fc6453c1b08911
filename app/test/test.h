/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef TEST_H
#define TEST_H

/* A small harness with the macro names of DPDK's, so that the suites also build in DPDK's tree. */

#include <stdio.h>

#include <rte_common.h>

#define TEST_SUCCESS 0
#define TEST_FAILED (-1)
#define TEST_SKIPPED 77

#define TEST_ASSERT(cond, msg, ...) \
	do { \
		if (!(cond)) { \
			printf("%s:%d: %s: " msg "\n", __FILE__, __LINE__, #cond, ##__VA_ARGS__); \
			return TEST_FAILED; \
		} \
	} while (0)

#define TEST_ASSERT_EQUAL(a, b, ...) TEST_ASSERT((a) == (b), __VA_ARGS__)
#define TEST_ASSERT_NOT_EQUAL(a, b, ...) TEST_ASSERT((a) != (b), __VA_ARGS__)
#define TEST_ASSERT_SUCCESS(result, ...) TEST_ASSERT((result) == 0, __VA_ARGS__)
#define TEST_ASSERT_FAIL(result, ...) TEST_ASSERT((result) != 0, __VA_ARGS__)
#define TEST_ASSERT_NULL(pointer, ...) TEST_ASSERT((pointer) == NULL, __VA_ARGS__)
#define TEST_ASSERT_NOT_NULL(pointer, ...) TEST_ASSERT((pointer) != NULL, __VA_ARGS__)

struct unit_test_case {
	const char *name;
	int (*setup)(void);
	void (*teardown)(void);
	int (*testcase)(void);
};

/* clang-format off */
#define TEST_CASE_ST(setup, teardown, fn) { #fn, setup, teardown, fn }
#define TEST_CASE(fn) { #fn, NULL, NULL, fn }
#define TEST_CASES_END() { NULL, NULL, NULL, NULL }
/* clang-format on */

struct unit_test_suite {
	const char *suite_name;
	int (*setup)(void);
	void (*teardown)(void);
	struct unit_test_case unit_test_cases[];
};

/* Prints "PASS: case", "FAIL: case" or "SKIP: case" for each. Skipped if every case was. */
int unit_test_suite_runner(struct unit_test_suite *suite);

void test_command_add(const char *name, int (*run)(void));

#define REGISTER_TEST_COMMAND(name, fn) \
	RTE_INIT(register_##name) \
	{ \
		test_command_add(#name, fn); \
	}

#endif /* TEST_H */
