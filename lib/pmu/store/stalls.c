/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <math.h>

#include "store/stalls.h"

#define MAX_WAITING 8192

json_t *
pmu_call_alone(const json_t *line, json_t *call)
{
	json_t *alone =
		json_pack("{sO sO* sO* sO* s[O]}", "type", json_object_get(line, "type"), "lcore",
			  json_object_get(line, "lcore"), "region", json_object_get(line, "region"),
			  "lap", json_object_get(line, "lap"), "slow", call);

	return pmu_json_unless(json_object_get(line, "events") != NULL ?
				       json_object_set_new(alone, "events", json_pack("[{}]")) :
				       0,
			       alone);
}

static const json_t *
call_of(const json_t *alone)
{
	return json_array_get(json_object_get(alone, "slow"), 0);
}

/* A call that had others' stalls inside it has only a part, or none, to its own account. */
static json_int_t
call_number(const json_t *call, size_t index, const json_t *otherwise)
{
	const json_t *part = json_object_get(call, "part");

	return json_integer_value(part != NULL ? json_array_get(part, index) : otherwise);
}

static json_int_t
call_ticks(const json_t *call)
{
	return call_number(call, 1, json_array_get(json_object_get(call, "values"), 0));
}

/* Either may be NULL. */
static void
count(const struct pmu_stalls *stalls, struct pmu_totals *totals, const json_t *librarys,
      const json_t *observers)
{
	const json_t *call = call_of(librarys), *why = observers ?: call,
		     *place = librarys ?: observers;
	double seconds = (double)pmu_json_integer(observers, "duration_ns") / 1e9;
	json_int_t ticks = call != NULL				? call_ticks(call) :
			   pmu_json_integer(observers, "ticks") ?:
					  llround(fmin(seconds * stalls->tsc_hz, 0x1p62));
	json_t *line = json_pack(
		"{ss sO* sO* sO* sO* sO* so* si sI sI}", "type", "stalls", "lcore",
		json_object_get(place, "lcore"), "region",
		json_object_get(place, "region") ?: json_object_get(call, "after"), "cause",
		json_object_get(why, "cause"), "culprit", json_object_get(why, "culprit"), "frames",
		json_object_get(why, "frames"), "observed", observers != NULL ? json_true() : NULL,
		"count", 1, "ticks", ticks, "longest", ticks);

	totals->failed |= line == NULL;
	pmu_totals_add_stalls(totals, line);
	json_decref(line);
}

static void
count_alone(const struct pmu_stalls *stalls, struct pmu_totals *totals, const json_t *line)
{
	count(stalls, totals, call_of(line) != NULL ? line : NULL,
	      call_of(line) != NULL ? NULL : line);
}

static void
add_half(struct pmu_stalls *stalls, struct pmu_totals *totals, json_t *line, json_int_t tsc)
{
	bool is_librarys = call_of(line) != NULL;
	const json_t *other;
	char key[48];

	snprintf(key, sizeof(key), "%lld/%lld", pmu_json_integer(line, "lcore"), tsc);
	other = json_array_get(json_object_get(stalls->waiting, key), 0);
	if (tsc == 0) {
		count_alone(stalls, totals, line);
	} else if (other == NULL) {
		totals->failed |= json_object_set_new(
					  stalls->waiting, key,
					  json_pack("[OI]", line, (json_int_t)stalls->until)) != 0;
		pmu_stalls_expire(stalls, totals, 0, MAX_WAITING);
	} else if ((call_of(other) != NULL) != is_librarys) {
		count(stalls, totals, is_librarys ? line : other, is_librarys ? other : line);
		json_object_del(stalls->waiting, key);
	}
}

void
pmu_stalls_add(struct pmu_stalls *stalls, struct pmu_totals *totals, json_t *line)
{
	json_t *call;
	size_t i;

	if (pmu_kind_of(line)->role == PMU_LINE_STALL)
		add_half(stalls, totals, line, pmu_json_integer(line, "tsc"));
	json_array_foreach(json_object_get(line, "slow"), i, call) {
		json_t *alone;

		if (json_object_get(call, "cause") == NULL ||
		    pmu_json_is_set(json_object_get(call, "slept")) || call_ticks(call) == 0)
			continue;
		alone = pmu_call_alone(line, call);
		totals->failed |= alone == NULL;
		if (alone != NULL)
			add_half(stalls, totals, alone,
				 call_number(call, 0, json_object_get(call, "tsc")));
		json_decref(alone);
	}
}

void
pmu_stalls_expire(struct pmu_stalls *stalls, struct pmu_totals *totals, int64_t now, size_t most)
{
	void *oldest;

	while ((oldest = json_object_iter(stalls->waiting)) != NULL) {
		const json_t *entry = json_object_iter_value(oldest);

		if (json_object_size(stalls->waiting) <= most &&
		    json_integer_value(json_array_get(entry, 1)) >= now)
			break;
		count_alone(stalls, totals, json_array_get(entry, 0));
		json_object_del(stalls->waiting, json_object_iter_key(oldest));
	}
}

int
pmu_stalls_write(const struct pmu_stalls *stalls, FILE *f)
{
	const char *key;
	int failed = 0;
	json_t *entry;

	json_object_foreach(stalls->waiting, key, entry)
		failed |= pmu_json_write_line(json_array_get(entry, 0), f);
	return failed;
}
