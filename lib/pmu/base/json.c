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
