/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <string.h>

#include "model/entries.h"
#include "model/sources.h"

#define MAX_SOURCES 256
#define MAX_VALUES 256 /* Of each source. */
#define MAX_TEXT 255 /* Bytes of a source's name, a key or a string. */

/* One leaf of a source's JSON, over all the intervals. */
struct value {
	char *key;
	char *text; /* The latest, unless that was a number. */
	uint64_t intervals, numbers;
	bool has_fraction;
	long double first, last, min, max, sum; /* A double would round a 64-bit count. */
};

struct source {
	const struct process *process;
	char *name;
	TABLE(struct value) values;
	int64_t end; /* Of the latest interval that had it. */
};

struct sources {
	TABLE(struct source) all;
};

static void
clear(void *state)
{
	struct sources *sources = state;

	for (size_t s = 0; s < sources->all.count; s++) {
		struct source *source = sources->all.at[s];

		for (size_t i = 0; i < source->values.count; i++) {
			free(source->values.at[i]->key);
			free(source->values.at[i]->text);
		}
		TABLE_CLEAR(source->values);
		free(source->name);
	}
	TABLE_CLEAR(sources->all);
}

static int
by_source(const void *a, const void *b)
{
	const struct source *x = a, *y = b;

	return COMPARE((uintptr_t)x->process, (uintptr_t)y->process) ?: strcmp(x->name, y->name);
}

static int
by_key(const void *a, const void *b)
{
	return strcmp(((const struct value *)a)->key, ((const struct value *)b)->key);
}

static void
add_leaf(struct value *value, const json_t *leaf)
{
	long double number = json_is_integer(leaf) ? (long double)json_integer_value(leaf) :
			     json_is_real(leaf)	   ? json_real_value(leaf) :
						     json_is_true(leaf);

	value->intervals++;
	free(value->text);
	value->text = NULL;
	if (json_is_string(leaf)) {
		value->text = cli_format("%.*s%s", MAX_TEXT, json_string_value(leaf),
					 json_string_length(leaf) > MAX_TEXT ? "..." : "");
		return;
	}
	if (value->numbers++ == 0)
		value->first = value->min = value->max = number;
	value->has_fraction |= json_is_real(leaf);
	value->last = number;
	value->min = fminl(value->min, number);
	value->max = fmaxl(value->max, number);
	value->sum += number;
}

/* Escaped as in a JSON Pointer, so that no two leaves have one key. NULL path stands for the top.
 */
static char *
key_within(const char *path, const char *name)
{
	char *key = cli_need(malloc((path != NULL ? strlen(path) : 0) + 2 * strlen(name) + 2));
	char *end = path != NULL ? stpcpy(stpcpy(key, path), "/") : key;

	for (; *name != '\0'; name++)
		if (*name == '~' || *name == '/')
			end = stpcpy(end, *name == '~' ? "~0" : "~1");
		else
			*end++ = *name;
	*end = '\0';
	return key;
}

/* Takes the path over. False if something had no room. Its limit bounds the depth too. */
static bool
add_data(struct source *source, char *path, json_t *data)
{
	struct value wanted = { .key = path != NULL ? path : cli_format("%s", "") }, *value = NULL;
	bool whole = strlen(wanted.key) <= MAX_TEXT;
	const char *name;
	char number[24];
	json_t *inner;
	size_t i;

	if (whole && json_is_object(data)) {
		json_object_foreach(data, name, inner)
			whole &= add_data(source, key_within(path, name), inner);
	} else if (whole && json_is_array(data)) {
		json_array_foreach(data, i, inner) {
			snprintf(number, sizeof(number), "%zu", i);
			whole &= add_data(source, key_within(path, number), inner);
		}
	} else if (whole && data != NULL && !json_is_null(data)) {
		value = source->values.count < MAX_VALUES ?
				TABLE_GET(source->values, &wanted, by_key) :
				TABLE_FIND(source->values, &wanted, by_key);
		whole = value != NULL;
		if (value != NULL)
			add_leaf(value, data);
	}
	if (value == NULL || value->key != wanted.key)
		free(wanted.key);
	return whole;
}

void
sources_add(struct run *run, const struct process *process, const char *name, int64_t end,
	    json_t *data)
{
	struct sources *sources = run_section(run, sizeof(*sources), clear);
	struct source wanted = { process, cli_format("%.*s", MAX_TEXT, name) };
	struct source *source = sources->all.count < MAX_SOURCES ?
					TABLE_GET(sources->all, &wanted, by_source) :
					TABLE_FIND(sources->all, &wanted, by_source);

	if (source != NULL && source->name != wanted.name && source->end == end)
		RUN_WARN(run, "source-named-twice",
			 "More than one source has the {name|names} {names}, so values that have "
			 "the "
			 "same key are mixed. Give each source a name of its own.",
			 .name = wanted.name);
	if (source != NULL)
		source->end = end;
	if (source == NULL || !add_data(source, NULL, data))
		RUN_WARN(run, "source-too-large",
			 "Some values of the {source|sources} {names} are left out. A report "
			 "keeps " RTE_STR(MAX_SOURCES) " sources of " RTE_STR(
				 MAX_VALUES) " values, with keys of " RTE_STR(MAX_TEXT) " bytes. "
											"The "
											"recording "
											"has them "
											"all.",
			 .name = wanted.name);
	if (source == NULL || source->name != wanted.name)
		free(wanted.name);
}

static json_t *
number_json(const struct value *value, long double number)
{
	if (value->numbers == 0)
		return json_null();
	return !value->has_fraction && fabsl(number) < 0x1p63L ? json_integer((json_int_t)number) :
								 summary_real((double)number);
}

static json_t *
value_json(const struct source *source, const struct value *value)
{
	return cli_need(json_pack(
		"{so* so ss so so so so so so so}", "pid", summary_pid(source->process->header.pid),
		"source", cli_json_string(source->name), "key", value->key, "intervals",
		summary_count(value->intervals), "first", number_json(value, value->first), "last",
		value->text != NULL ? cli_json_string(value->text) :
				      number_json(value, value->last),
		"min", number_json(value, value->min), "max", number_json(value, value->max),
		"mean", summary_real((double)(value->sum / (long double)value->numbers)), "sum",
		number_json(value, value->sum)));
}

void
sources_summarise(struct run *run, json_t *summary)
{
	const struct sources *sources = run_section(run, sizeof(*sources), clear);
	json_t *entries = cli_need(json_array());

	for (size_t s = 0; s < sources->all.count; s++)
		for (size_t i = 0; i < sources->all.at[s]->values.count; i++)
			json_array_append_new(
				entries,
				value_json(sources->all.at[s], sources->all.at[s]->values.at[i]));
	json_object_set_new(summary, "sources", entries);
}
