/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef DOCUMENT_H
#define DOCUMENT_H

/* Ways to get at a JSON document. */

#include <math.h>
#include <stdbool.h>

#include <jansson.h>

/*
 * For what comes from outside, and for keys that are users' names. A key that is missing, or holds
 * something else, gives "", NaN, 0 or false.
 */

static inline const char *
get_text(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text != NULL ? text : "";
}

static inline double
get_number(const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);

	return json_is_number(value) ? json_number_value(value) : NAN;
}

static inline json_int_t
get_integer(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

static inline bool
get_flag(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

/*
 * For documents that the command made itself. A missing key is a bug, and aborts, unless document.c
 * lists it as optional. That, a null value and a NULL object give "", NaN, 0 or false.
 */

json_t *doc_at(const json_t *object, const char *key);

static inline const char *
doc_text(const json_t *object, const char *key)
{
	return json_string_value(doc_at(object, key)) ?: "";
}

static inline double
doc_number(const json_t *object, const char *key)
{
	const json_t *value = doc_at(object, key);

	return json_is_number(value) ? json_number_value(value) : NAN;
}

static inline json_int_t
doc_integer(const json_t *object, const char *key)
{
	return json_integer_value(doc_at(object, key));
}

static inline bool
doc_flag(const json_t *object, const char *key)
{
	const json_t *value = doc_at(object, key);

	return json_is_true(value);
}

/* Takes the value over. */
static inline void
append_once(json_t *array, json_t *value)
{
	const json_t *known;
	bool found = false;
	size_t i;

	json_array_foreach(array, i, known)
		found |= json_equal(known, value);
	if (!found)
		json_array_append(array, value);
	json_decref(value);
}

#endif /* DOCUMENT_H */
