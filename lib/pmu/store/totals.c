/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <rte_common.h>

#include "stats/row_json.h"
#include "store/totals.h"

/* The most members of one object or list, so that memory and the length of a line are bounded. */
#define MAX_MEMBERS 65536
#define MAX_OWN_VALUES 1024

struct adding {
	struct pmu_totals *totals;
	const char *type;
};

static void
put(struct pmu_totals *totals, json_t *object, const char *key, json_t *value)
{
	totals->failed |= json_object_set_new(object, key, value) != 0;
}

static void
leave_out(const struct adding *adding)
{
	struct pmu_totals *totals = adding->totals;

	totals->left_out = totals->left_out ?: json_object();
	if (json_object_size(totals->left_out) < 16)
		put(totals, totals->left_out, adding->type, json_true());
}

static bool
has_room(const struct adding *adding, const json_t *object, const char *key)
{
	bool room = json_object_size(object) < MAX_MEMBERS || json_object_get(object, key) != NULL;

	if (!room)
		leave_out(adding);
	return room;
}

/* The object under a key, which is added if need be. NULL if it cannot be. */
static json_t *
object_at(const struct adding *adding, json_t *object, const char *key)
{
	adding->totals->failed |= key == NULL;
	if (key == NULL || !has_room(adding, object, key))
		return NULL;
	if (!json_is_object(json_object_get(object, key)))
		put(adding->totals, object, key, json_object());
	return json_object_get(object, key);
}

static json_t *
object_like(const struct adding *adding, json_t *all, const json_t *from,
	    const struct pmu_fold_rule *rules)
{
	char *key = pmu_fold_key(from, rules);
	json_t *object = object_at(adding, all, key);

	free(key);
	return object;
}

static long double
exact(const json_t *number)
{
	return json_is_integer(number) ? (long double)json_integer_value(number) :
					 (long double)json_number_value(number);
}

static json_t *
sum_of(const json_t *a, const json_t *b)
{
	json_int_t sum;

	if (json_is_integer(a) && json_is_integer(b) &&
	    !__builtin_add_overflow(json_integer_value(a), json_integer_value(b), &sum))
		return json_integer(sum);
	/* JSON has no infinity. */
	return json_real((double)(exact(a) + exact(b))) ?: json_deep_copy(a);
}

static void
add_number(struct pmu_totals *totals, json_t *to, const char *key, const json_t *value,
	   enum pmu_fold_how how)
{
	const json_t *known = json_object_get(to, key);

	if (json_is_number(known) && how == PMU_FOLD_SUM)
		put(totals, to, key, sum_of(known, value));
	else if (!json_is_number(known) || (exact(value) > exact(known)) == (how == PMU_FOLD_MOST))
		put(totals, to, key, json_deep_copy(value));
}

static const struct pmu_fold_rule *
rule_for(const struct pmu_fold_rule *rules, const char *key)
{
	static const struct pmu_fold_rule none;

	while (rules != NULL && rules->key != NULL && strcmp(rules->key, key) != 0)
		rules++;
	return rules ?: &none;
}

static void
add_to_set(const struct adding *adding, json_t *all, const json_t *item)
{
	char *key = json_dumps(item, JSON_ENCODE_ANY);

	if (key == NULL || (all != NULL && has_room(adding, all, key)))
		put(adding->totals, all, key, json_deep_copy(item));
	free(key);
}

static void add_object(const struct adding *adding, json_t *to, const json_t *from,
		       const struct pmu_fold_rule *rules);

static void
add_value(const struct adding *adding, json_t *to, const char *key, const json_t *value,
	  const struct pmu_fold_rule *rule)
{
	enum pmu_fold_how how = rule->how;
	const json_t *item;
	size_t i;

	if (how == PMU_FOLD_LIST || how == PMU_FOLD_SET) {
		json_t *all = object_at(adding, to, key);

		json_array_foreach(value, i, item)
			if (how == PMU_FOLD_LIST)
				add_object(adding, object_like(adding, all, item, rule->inner),
					   item, rule->inner);
			else
				add_to_set(adding, all, item);
	} else if (json_is_number(value) &&
		   (how == PMU_FOLD_SUM || how == PMU_FOLD_MOST || how == PMU_FOLD_LEAST)) {
		add_number(adding->totals, to, key, value, how);
	} else if (json_is_object(value) && how == PMU_FOLD_SUM) {
		add_object(adding, object_at(adding, to, key), value, rule->inner);
	} else if (!json_equal(json_object_get(to, key), value)) {
		put(adding->totals, to, key, json_deep_copy(value));
	}
}

static void
add_object(const struct adding *adding, json_t *to, const json_t *from,
	   const struct pmu_fold_rule *rules)
{
	const char *key;
	json_t *value;

	if (to == NULL)
		return;
	json_object_foreach((json_t *)(uintptr_t)from, key, value)
		if (has_room(adding, to, key))
			add_value(adding, to, key, value, rule_for(rules, key));
	/* A count that is left out is 0. */
	for (; rules != NULL && rules->key != NULL; rules++) {
		if (rules->how == PMU_FOLD_STATE && json_object_get(from, rules->key) == NULL)
			json_object_del(to, rules->key);
		if (rules->how == PMU_FOLD_LEAST && json_object_get(from, rules->key) == NULL)
			put(adding->totals, to, rules->key, json_integer(0));
	}
}

static void
copy_keys(struct pmu_totals *totals, json_t *to, const json_t *line,
	  const struct pmu_fold_rule *rules)
{
	put(totals, to, "type", json_deep_copy(json_object_get(line, "type")));
	for (; rules->key != NULL; rules++)
		if (json_object_get(line, rules->key) != NULL)
			put(totals, to, rules->key,
			    json_deep_copy(json_object_get(line, rules->key)));
}

static void
add_row(const struct adding *adding, json_t *to, const json_t *line,
	const struct pmu_fold_rule *rules)
{
	struct pmu_totals *totals = adding->totals;
	struct pmu_row part = { 0 }, *rows;
	int ret = pmu_row_from_json(line, &part);

	if (json_object_size(to) == 0) {
		rows = reallocarray(totals->rows, totals->nb_rows + 1, sizeof(*rows));
		totals->failed |= rows == NULL;
		if (rows != NULL) {
			totals->rows = rows;
			rows[totals->nb_rows] = (struct pmu_row){ 0 };
			copy_keys(totals, to, line, rules);
			put(totals, to, "row", json_integer((json_int_t)totals->nb_rows++));
		}
	}
	if (ret == 0 && !totals->failed)
		ret = pmu_row_add(&totals->rows[json_integer_value(json_object_get(to, "row"))],
				  &part);
	if (ret == -EBADMSG)
		leave_out(adding);
	totals->failed |= ret == -ENOMEM;
	pmu_row_clear(&part);
}

/* What the report shows of a value of an application's source. */
static const struct pmu_fold_rule value_rules[] = {
	{ "last", PMU_FOLD_LAST },
	{ "min", PMU_FOLD_LEAST },
	{ "max", PMU_FOLD_MOST },
	{ NULL },
};

struct own_source {
	const struct adding *adding;
	json_t *values;
};

static bool
add_own_value(const char *key, const json_t *value, void *arg)
{
	const struct own_source *source = arg;
	const char *name;
	json_t *to, *inner;

	if (json_object_size(source->values) >= MAX_OWN_VALUES &&
	    json_object_get(source->values, key) == NULL) {
		leave_out(source->adding);
		return true;
	}
	to = object_at(source->adding, source->values, key);
	json_object_foreach(to != NULL ? (json_t *)(uintptr_t)value : NULL, name, inner)
		if (strcmp(name, "first") != 0 || json_object_get(to, name) == NULL)
			add_value(source->adding, to, name, inner, rule_for(value_rules, name));
	return true;
}

static bool
add_own_leaf(const char *key, const json_t *leaf, void *arg)
{
	const struct own_source *source = arg;
	json_t *last =
		json_is_boolean(leaf) ? json_integer(json_is_true(leaf)) : json_deep_copy(leaf);
	json_t *value = json_is_string(leaf) ? json_pack("{si so}", "intervals", 1, "last", last) :
					       json_pack("{si si sO sO sO sO so}", "intervals", 1,
							 "numbers", 1, "first", last, "last", last,
							 "min", last, "max", last, "sum", last);

	source->adding->totals->failed |= value == NULL;
	add_own_value(key, value, arg);
	json_decref(value);
	return true;
}

static void
add_own(const struct adding *adding, json_t *to, const json_t *line,
	const struct pmu_fold_rule *rules)
{
	struct own_source source = { adding };
	const char *key;
	json_t *value;

	copy_keys(adding->totals, to, line, rules);
	source.values = object_at(adding, to, "values");
	json_object_foreach(json_object_get(line, "values"), key, value)
		add_own_value(key, value, &source);
	if (!pmu_json_each_leaf(json_object_get(line, "data"), add_own_leaf, &source))
		leave_out(adding);
}

void
pmu_totals_note_stall(struct pmu_totals *totals, const json_t *line)
{
	const char *start = json_object_get(line, "tsc") != NULL ? "tsc" : "time_ns";
	char *key = pmu_fold_key(line, pmu_kind_of(line)->rules);

	totals->lines = totals->lines ?: json_object();
	if (key == NULL || pmu_json_is_set(json_object_get(line, "ongoing")))
		put(totals, totals->lines, key, json_deep_copy(line));
	else if (json_equal(json_object_get(json_object_get(totals->lines, key), start),
			    json_object_get(line, start)))
		json_object_del(totals->lines, key);
	free(key);
}

void
pmu_totals_add_stalls(struct pmu_totals *totals, json_t *line)
{
	const struct pmu_line_kind *kind = pmu_kind_of(line);
	char *key =
		json_object_get(line, "frames") != NULL ? pmu_fold_key(line, kind->rules) : NULL;

	if (key != NULL && json_object_get(totals->lines, key) == NULL &&
	    totals->nb_stacks++ >= totals->most_stacks)
		json_object_del(line, "frames");
	free(key);
	pmu_totals_add(totals, line, kind);
}

void
pmu_totals_add(struct pmu_totals *totals, const json_t *line, const struct pmu_line_kind *kind)
{
	struct adding adding = { totals,
				 json_string_value(json_object_get(line, "type")) ?: "damaged" };
	json_t *to;

	totals->lines = totals->lines ?: json_object();
	if (kind == NULL)
		leave_out(&adding);
	if (kind == NULL || kind->role == PMU_LINE_STALL || kind->role == PMU_LINE_LASTING ||
	    kind->role == PMU_LINE_FRAME ||
	    (to = object_like(&adding, totals->lines, line, kind->rules)) == NULL)
		return;
	if (kind->role == PMU_LINE_ROW)
		add_row(&adding, to, line, kind->rules);
	else if (kind->role == PMU_LINE_OWN)
		add_own(&adding, to, line, kind->rules);
	else
		add_object(&adding, to, line, kind->rules);
}

/* Turn its lists and sets back into arrays. */
static void
restore(struct pmu_totals *totals, json_t *object, const struct pmu_fold_rule *rules)
{
	for (; rules != NULL && rules->key != NULL; rules++) {
		json_t *all = json_object_get(object, rules->key), *array, *item;
		const char *key;

		if (rules->how == PMU_FOLD_SUM)
			restore(totals, all, rules->inner);
		if (all == NULL || (rules->how != PMU_FOLD_LIST && rules->how != PMU_FOLD_SET))
			continue;
		array = json_array();
		json_object_foreach(all, key, item) {
			restore(totals, item, rules->inner);
			totals->failed |= json_array_append(array, item) != 0;
		}
		put(totals, object, rules->key, array);
	}
}

static void
write_line(struct pmu_totals *totals, json_t *line, const struct pmu_line_kind *kind, FILE *f)
{
	if (kind->role == PMU_LINE_ROW) {
		json_int_t row = pmu_json_integer(line, "row");

		json_object_del(line, "row");
		totals->failed |= pmu_row_to_json(&totals->rows[row], line) != 0;
	}
	restore(totals, line, kind->rules);
	totals->failed |= pmu_json_write_line(line, f) != 0;
	/* As values, a row's histograms take many times the room. */
	json_object_clear(line);
}

void
pmu_totals_write(struct pmu_totals *totals, FILE *f)
{
	const char *key;
	json_t *line;

	for (int last = 0; last < 2; last++) {
		json_object_foreach(totals->lines, key, line) {
			const struct pmu_line_kind *kind = pmu_kind_of(line);

			if (!totals->failed && kind != NULL && kind->comes_last == last)
				write_line(totals, line, kind, f);
		}
	}
}

void
pmu_totals_clear(struct pmu_totals *totals)
{
	for (size_t i = 0; i < totals->nb_rows; i++)
		pmu_row_clear(&totals->rows[i]);
	free(totals->rows);
	json_decref(totals->lines);
	json_decref(totals->left_out);
	*totals = (struct pmu_totals){ 0 };
}
