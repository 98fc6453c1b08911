/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <string.h>

#include "base/json.h"
#include "model/entries.h"
#include "model/sources.h"

#define MAX_SOURCES 256
#define MAX_VALUES 256 /* Of each source. */
#define MAX_TEXT PMU_LEAF_KEY_MAX /* Bytes of a source's name, a key or a string. */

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

static long double
exact(const json_t *number)
{
	return json_is_integer(number) ? (long double)json_integer_value(number) :
	       json_is_real(number)    ? json_real_value(number) :
					 json_is_true(number);
}

static void
set_last(struct value *value, const json_t *leaf)
{
	free(value->text);
	value->text = NULL;
	if (json_is_string(leaf))
		value->text = cli_format("%.*s%s", MAX_TEXT, json_string_value(leaf),
					 json_string_length(leaf) > MAX_TEXT ? "..." : "");
	else
		value->last = exact(leaf);
}

static void
add_numbers(struct value *value, uint64_t count, const json_t *first, const json_t *min,
	    const json_t *max, const json_t *sum)
{
	if (value->numbers == 0)
		value->first = value->min = value->max = exact(first);
	value->numbers += count;
	/* A sum of whole numbers is written as a real one if it is too large for JSON's. */
	value->has_fraction |=
		json_is_real(max) || (json_is_real(sum) && fabsl(exact(sum)) < 0x1p63L);
	value->min = fminl(value->min, exact(min));
	value->max = fmaxl(value->max, exact(max));
	value->sum += exact(sum);
}

/* NULL if there is no room for it. */
static struct value *
value_at(struct source *source, const char *key)
{
	struct value wanted = { .key = (char *)(uintptr_t)key };
	struct value *value = TABLE_FIND(source->values, &wanted, by_key);

	if (value != NULL || source->values.count == MAX_VALUES)
		return value;
	wanted.key = cli_format("%s", key);
	return TABLE_GET(source->values, &wanted, by_key);
}

static bool
add_leaf(const char *key, const json_t *leaf, void *source)
{
	struct value *value = value_at(source, key);

	if (value == NULL)
		return false;
	value->intervals++;
	set_last(value, leaf);
	if (!json_is_string(leaf))
		add_numbers(value, 1, leaf, leaf, leaf, leaf);
	return true;
}

static bool
add_folded(struct source *source, json_t *values)
{
	bool whole = true;
	const char *key;
	json_t *from;

	json_object_foreach(values, key, from) {
		struct value *value = strlen(key) <= MAX_TEXT ? value_at(source, key) : NULL;

		whole &= value != NULL;
		if (value == NULL)
			continue;
		value->intervals += get_integer(from, "intervals");
		set_last(value, json_object_get(from, "last"));
		if (get_integer(from, "numbers") > 0)
			add_numbers(value, get_integer(from, "numbers"),
				    json_object_get(from, "first"), json_object_get(from, "min"),
				    json_object_get(from, "max"), json_object_get(from, "sum"));
	}
	return whole;
}

void
sources_add(struct run *run, const struct process *process, const char *name, int64_t end,
	    json_t *data, bool is_folded)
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
	if (source == NULL ||
	    !(is_folded ? add_folded(source, data) : pmu_json_each_leaf(data, add_leaf, source)))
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
