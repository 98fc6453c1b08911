/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_JSON_H
#define PMU_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include <jansson.h>

bool pmu_is_utf8(const char *text);

/* A JSON string. Text that is not UTF-8, such as an old path, has its high bytes put as '?'. */
json_t *pmu_json_text(const char *text);

/* jansson takes null objects and values, and answers -1, so failures can be gathered with |. */

/* A count that is 0 is left out. */
int pmu_json_put(json_t *object, const char *key, uint64_t value);
int pmu_json_push(json_t *array, uint64_t value);

/* The value, or NULL with the value freed if anything failed. */
json_t *pmu_json_unless(int failed, json_t *value);

/* 0 for a key that is missing, or holds something else. */
static inline json_int_t
pmu_json_integer(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

/* A flag may be written as true or as 1. */
static inline bool
pmu_json_is_set(const json_t *flag)
{
	return json_is_true(flag) || json_integer_value(flag) != 0;
}

/* One line of a recording, or each value of an object as one. A string is its own text. 0 or -1. */
int pmu_json_write_line(const json_t *line, FILE *f);
int pmu_json_write_lines(json_t *object, FILE *f);

#define PMU_HASH_START UINT64_C(0xcbf29ce484222325)

/* Add a string with its end to a hash (FNV-1a), or a value, which may be NULL. */
uint64_t pmu_hash(uint64_t hash, const char *text);
uint64_t pmu_json_hash(const json_t *value, uint64_t hash);

#define PMU_LEAF_KEY_MAX 255

/*
 * Visit each number, string and boolean in a value, with its path as a JSON Pointer has it, less
 * the first slash. False if a visit was, or if a path was too long.
 */
bool pmu_json_each_leaf(json_t *value,
			bool (*visit)(const char *key, const json_t *leaf, void *arg), void *arg);

#endif /* PMU_JSON_H */
