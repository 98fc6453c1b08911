/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <stdlib.h>
#include <string.h>

#include <rte_common.h>

#include "store/fold.h"
#include "store/parse.h"
#include "store/sampled.h"

/* Of one line at level 0. Each level keeps a quarter, so callers go before the worst stalls do. */
#define MOST_STACKS UINT64_C(16384)

/* So few are no reason for a summary to overflow. */
#define FEW_ADDRESSES 256

/* A place is a path, a build id, a hash and an address, and then frames of a function and file. */
#define PLACE_TEXTS 3
#define FRAME_TEXTS 2

struct stack {
	const char *key;
	json_int_t samples;
};

static int
by_samples(const void *a, const void *b)
{
	const struct stack *x = a, *y = b;

	return (x->samples < y->samples) - (x->samples > y->samples) ?: strcmp(x->key, y->key);
}

/* Copy what a number stands for, from a table of the line. Returns it if it is new. */
static const json_t *
keep(struct pmu_totals *totals, json_t *kept, const json_t *line, const char *table,
     json_int_t number)
{
	const json_t *value;
	char key[24];

	snprintf(key, sizeof(key), "%" JSON_INTEGER_FORMAT, number);
	value = json_object_get(json_object_get(line, table), key);
	if (value == NULL || json_object_get(json_object_get(kept, table), key) != NULL)
		return NULL;
	totals->failed |=
		json_object_set(json_object_get(kept, table), key, (json_t *)(uintptr_t)value) != 0;
	return value;
}

static void
keep_texts(struct pmu_totals *totals, json_t *kept, const json_t *line, const json_t *numbers,
	   size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (json_is_integer(json_array_get(numbers, i)))
			keep(totals, kept, line, "texts",
			     json_integer_value(json_array_get(numbers, i)));
}

static void
keep_stack(struct pmu_totals *totals, json_t *kept, const json_t *line, const char *key,
	   json_int_t samples)
{
	json_t *stacks = json_object_get(kept, "stacks");
	char *end;

	if (!__builtin_add_overflow(samples, pmu_json_integer(stacks, key), &samples))
		totals->failed |= json_object_set_new(stacks, key, json_integer(samples)) != 0;
	for (json_int_t number; number = strtoll(key, &end, 10), end != key; key = end) {
		const json_t *place = keep(totals, kept, line, "places", number);

		keep_texts(totals, kept, line, place, PLACE_TEXTS);
		for (size_t i = PLACE_TEXTS + 1; i < json_array_size(place); i++)
			keep_texts(totals, kept, line, json_array_get(place, i), FRAME_TEXTS);
	}
}

/* The stacks with most samples stay whole. The others keep their innermost place. */
static void
trim_stacks(struct pmu_totals *totals, json_t *line, size_t most)
{
	json_t *stacks = json_object_get(line, "stacks"), *samples, *kept;
	struct stack *all;
	size_t count = 0;
	const char *key;

	if (json_object_size(stacks) <= most)
		return;
	all = calloc(json_object_size(stacks), sizeof(*all));
	kept = json_pack("{s{} s{} s{}}", "stacks", "places", "texts");
	totals->failed |= all == NULL || kept == NULL;
	if (!totals->failed) {
		json_object_foreach(stacks, key, samples)
			all[count++] = (struct stack){ key, json_integer_value(samples) };
		qsort(all, count, sizeof(*all), by_samples);
	}
	for (size_t i = 0; i < count; i++) {
		char cut[32];

		snprintf(cut, sizeof(cut), "%.*s +", (int)RTE_MIN(strcspn(all[i].key, " "), 20u),
			 all[i].key);
		keep_stack(totals, kept, line, i < most ? all[i].key : cut, all[i].samples);
	}
	totals->failed = totals->failed || json_object_update(line, kept) != 0;
	json_decref(kept);
	free(all);
}

void
pmu_sampled_trim(struct pmu_totals *totals, unsigned int level)
{
	const char *key;
	json_t *line;
	void *next;

	json_object_foreach_safe(totals->lines, next, key, line)
	{
		const json_t *addresses = json_object_get(line, "addresses");

		if (addresses == NULL)
			continue;
		if (level + 1 < PMU_FOLD_LEVELS || json_object_size(addresses) <= FEW_ADDRESSES) {
			trim_stacks(totals, line, MOST_STACKS >> (2 * level));
			continue;
		}
		/* As a line of no known kind, it is noted as left out. */
		pmu_totals_add(totals, line, NULL);
		json_object_del(totals->lines, key);
	}
}
