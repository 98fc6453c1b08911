/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"

bool
pmu_is_utf8(const char *text)
{
	json_t *string;

	errno = 0;
	string = json_string(text);
	json_decref(string);
	return string != NULL || errno == ENOMEM;
}

json_t *
pmu_json_text(const char *text)
{
	json_t *string;
	char *copy;

	if (pmu_is_utf8(text))
		return json_string(text);
	copy = strdup(text);
	for (char *c = copy; c != NULL && *c != '\0'; c++)
		if (*c & 0x80)
			*c = '?';
	string = json_string(copy);
	free(copy);
	return string;
}

int
pmu_json_put(json_t *object, const char *key, uint64_t value)
{
	return value != 0 ? json_object_set_new(object, key, json_integer((json_int_t)value)) : 0;
}

int
pmu_json_push(json_t *array, uint64_t value)
{
	return json_array_append_new(array, json_integer((json_int_t)value));
}

json_t *
pmu_json_unless(int failed, json_t *value)
{
	if (failed == 0)
		return value;
	json_decref(value);
	return NULL;
}

static int
append_text(const char *text, size_t len, void *f)
{
	return fwrite_unlocked(text, 1, len, f) == len ? 0 : -1;
}

int
pmu_json_write_line(const json_t *line, FILE *f)
{
	int ret = json_is_string(line) ? fputs(json_string_value(line), f) :
					 json_dump_callback(line, append_text, f, JSON_COMPACT);

	return ret < 0 || fputc('\n', f) < 0 ? -1 : 0;
}

int
pmu_json_write_lines(json_t *object, FILE *f)
{
	const char *key;
	int failed = 0;
	json_t *line;

	json_object_foreach(object, key, line)
		failed |= pmu_json_write_line(line, f);
	return failed;
}

static uint64_t
mix(uint64_t hash, uint64_t value)
{
	return (hash ^ value) * UINT64_C(0x100000001b3);
}

uint64_t
pmu_hash(uint64_t hash, const char *text)
{
	do
		hash = mix(hash, (uint8_t)*text);
	while (*text++ != '\0');
	return hash;
}

uint64_t
pmu_json_hash(const json_t *value, uint64_t hash)
{
	const char *key;
	json_t *inner;
	size_t i;

	if (value == NULL)
		return hash;
	hash = mix(hash, json_typeof(value));
	if (json_is_string(value))
		return pmu_hash(hash, json_string_value(value));
	if (json_is_number(value)) {
		uint64_t bits;

		memcpy(&bits, &(double){ json_number_value(value) }, sizeof(bits));
		return mix(mix(hash, bits >> 32), (uint32_t)bits);
	}
	json_object_foreach((json_t *)(uintptr_t)value, key, inner)
		hash = pmu_json_hash(inner, pmu_hash(hash, key));
	json_array_foreach(value, i, inner)
		hash = pmu_json_hash(inner, hash);
	return mix(hash, UINT8_MAX);
}

struct walk {
	bool (*visit)(const char *key, const json_t *leaf, void *arg);
	void *arg;
	char path[PMU_LEAF_KEY_MAX + 4];
};

/* The name, unless it is NULL, goes at len. The limit of the path bounds the depth too. */
static bool
walk_value(struct walk *walk, size_t len, const char *name, json_t *value)
{
	size_t inner_len = 0, i;
	bool whole = true;
	char number[24];
	const char *key;
	json_t *inner;

	for (const char *c = name ?: ""; *c != '\0' && len <= PMU_LEAF_KEY_MAX; c++) {
		walk->path[len++] = (char)(*c == '/' ? '~' : *c);
		if (*c == '~' || *c == '/')
			walk->path[len++] = *c == '~' ? '0' : '1';
	}
	if (len > PMU_LEAF_KEY_MAX)
		return false;
	walk->path[len] = '\0';
	if (!json_is_object(value) && !json_is_array(value))
		return value == NULL || json_is_null(value) ||
		       walk->visit(walk->path, value, walk->arg);
	if (name != NULL) {
		walk->path[len] = '/';
		inner_len = len + 1;
	}
	json_object_foreach(value, key, inner)
		whole &= walk_value(walk, inner_len, key, inner);
	json_array_foreach(value, i, inner) {
		snprintf(number, sizeof(number), "%zu", i);
		whole &= walk_value(walk, inner_len, number, inner);
	}
	return whole;
}

bool
pmu_json_each_leaf(json_t *value, bool (*visit)(const char *key, const json_t *leaf, void *arg),
		   void *arg)
{
	return walk_value(&(struct walk){ visit, arg }, 0, NULL, value);
}
