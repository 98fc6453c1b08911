/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The parsers that storage has: sizes, ages, files' names, and the quick one for lines. */

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "store/names.h"
#include "store/parse.h"
#include "store/store.h"
#include "test_pmu_common.h"

#define ROUNDS 20000
#define PICK(array) (array)[draw(RTE_DIM(array))]

static unsigned short seed[3];

static unsigned int
draw(unsigned int below)
{
	return (unsigned int)nrand48(seed) % below;
}

struct spelling {
	const char *name;
	uint64_t worth;
};

static const char *const blanks[] = { "", "", " ", "\t", " \r\n" };

/* So many quarters of a unit, in any case and with any blanks. */
static void
spell(char *text, size_t size, unsigned int quarters, const char *unit)
{
	static const char *const fractions[] = { "", ".25", ".5", ".750" };
	int len = snprintf(text, size, "%s%u%s%s", PICK(blanks), quarters / 4,
			   fractions[quarters % 4], PICK(blanks));

	for (; *unit != '\0'; unit++)
		text[len++] = (char)(draw(2) ? *unit : *unit - 'a' + 'A');
	snprintf(text + len, size - len, "%s", PICK(blanks));
}

static int
any_spelling_of_a_size_gives_its_bytes(void)
{
	static const struct spelling units[] = {
		{ "k", 1 << 10 }, { "kib", 1 << 10 },	{ "kb", 1000 },
		{ "m", 1 << 20 }, { "mi", 1 << 20 },	{ "mb", 1000000 },
		{ "g", 1 << 30 }, { "gb", 1000000000 }, { "tib", UINT64_C(1) << 40 },
	};

	for (unsigned int round = 0; round < ROUNDS; round++) {
		struct spelling unit = PICK(units);
		unsigned int quarters = draw(4000);
		struct pmu_limits limits = { 0 };
		uint64_t size = quarters * unit.worth / 4;
		char text[64];

		spell(text, sizeof(text), quarters, unit.name);
		TEST_ASSERT((pmu_limits_set_size(&limits, text) == NULL) == (size >= 131072) &&
				    limits.max_size == (size >= 131072 ? size : 0),
			    "\"%s\" gave %" PRIu64, text, limits.max_size);
	}
	return TEST_SUCCESS;
}

static int
any_spelling_of_an_age_gives_its_time(void)
{
	static const struct spelling units[][3] = {
		{ { "d", 86400 }, { "days", 86400 }, { "w", 604800 } },
		{ { "s", 1 }, { "min", 60 }, { "hours", 3600 } },
	};

	for (unsigned int round = 0; round < ROUNDS; round++) {
		struct pmu_limits limits = { 0 };
		char text[128] = "";
		uint64_t ns = 0;

		for (unsigned int part = draw(2); part < 2; part += 1 + draw(2)) {
			struct spelling unit = PICK(units[part]);
			unsigned int quarters = 4 + draw(400);

			spell(text + strlen(text), sizeof(text) / 2, quarters, unit.name);
			ns += quarters * unit.worth * 250000000;
		}
		/* Past 2^53 ns, which is 104 days, a double is coarser than a nanosecond. */
		TEST_ASSERT(pmu_limits_set_age(&limits, text) == NULL &&
				    llabs(limits.max_age_ns - (int64_t)ns) <= (int64_t)(ns >> 52),
			    "\"%s\" gave %" PRId64, text, limits.max_age_ns);
	}
	return TEST_SUCCESS;
}

static int
a_limit_that_is_bad_or_in_doubt_is_refused(void)
{
	static const char *const sizes[] = { "",      "M",     "500",  "0",    "-1G",
					     "1,5G",  "1G 5M", "5 0M", "inf",  "nan G",
					     "1e30G", "500MM", "10%",  "500M!" };
	static const char *const ages[] = {
		"",    "d",	"30",	 "6m",	 "6 M ", "6mo",	 "0d",
		"-1d", "500ms", "1h 1d", "1d 5", "100y", "1,5d", "nan d"
	};
	struct pmu_limits limits = { 0 };

	for (size_t i = 0; i < RTE_DIM(sizes); i++)
		TEST_ASSERT(pmu_limits_set_size(&limits, sizes[i]) != NULL, "\"%s\"", sizes[i]);
	for (size_t i = 0; i < RTE_DIM(ages); i++)
		TEST_ASSERT(pmu_limits_set_age(&limits, ages[i]) != NULL, "\"%s\"", ages[i]);
	return limits.max_size == 0 && limits.max_age_ns == 0 ? TEST_SUCCESS : TEST_FAILED;
}

static void
mutate(char *text, const char *alphabet)
{
	size_t len = strlen(text), at = draw(len);

	if (draw(3) == 0)
		memmove(text + at, text + at + 1, len - at);
	else
		text[at] = alphabet[draw(strlen(alphabet))];
}

static int
any_text_gives_a_limit_in_range_or_none(void)
{
	static const char *const starts[] = { "500M", "1.5 GiB", "30d 12h", "1e3 min", "2 weeks" };

	for (unsigned int round = 0; round < ROUNDS; round++) {
		struct pmu_limits limits = { 0 };
		char text[16];

		snprintf(text, sizeof(text), "%s", PICK(starts));
		for (unsigned int count = 1 + draw(3); count > 0; count--)
			mutate(text, "0199.e-+ dhmMGxi\xc2");
		TEST_ASSERT((pmu_limits_set_size(&limits, text) ==
			     NULL) == (limits.max_size >= 131072 && limits.max_size >> 61 == 0) &&
				    (pmu_limits_set_age(&limits, text) == NULL) ==
					    (limits.max_age_ns >= 1000000000 &&
					     limits.max_age_ns >> 61 == 0),
			    "\"%s\"", text);
	}
	return TEST_SUCCESS;
}

static int
only_a_name_that_the_writer_would_give_is_a_segments(void)
{
	unsigned int accepted = 0;

	for (unsigned int round = 0; round < ROUNDS; round++) {
		struct pmu_segment_name given = { "pmu-20260301T140530Z-4242-7", draw(2000000),
						  draw(2) },
					found;
		char name[PMU_NAME_MAX], again[PMU_NAME_MAX];

		given.first = given.is_packed ? draw(1 << 30) : 0;
		given.last = given.is_packed ? given.first + draw(1000) : 0;
		pmu_segment_name_format(&given, name);
		TEST_ASSERT(pmu_segment_name_parse(name, &found) &&
				    pmu_segment_name_compare(&given, &found) == 0 &&
				    found.first == given.first && found.last == given.last,
			    "%s", name);
		mutate(name, "09-.+ jx/");
		if (!pmu_segment_name_parse(name, &found))
			continue;
		accepted++;
		pmu_segment_name_format(&found, again);
		TEST_ASSERT(strcmp(name, again) == 0 && strpbrk(name, "+ x/") == NULL, "%s", name);
	}
	return accepted > 0 ? TEST_SUCCESS : TEST_FAILED;
}

static json_t *
any_value(unsigned int depth)
{
	static const char *const words[] = { "a", "b", "slow", "hist", "", "x\"y", "é", "a:" };
	static const json_int_t numbers[] = {
		0, 7, 10, 123456, INT64_MAX, 98765432, 1798288155187162713, 3, 4, 5, 6, -1
	};
	unsigned int kind = depth == 0 ? 2 + draw(8) : draw(5), rare = draw(8) == 0 ? 4 : 0;
	json_t *value = kind == 0 ? json_object() : kind == 1 ? json_array() : NULL;

	for (unsigned int count = value != NULL ? draw(5) : 0; count > 0; count--)
		if (kind == 0)
			json_object_set_new(value, words[draw(4 + rare)], any_value(depth - 1));
		else
			json_array_append_new(value, any_value(depth - 1));
	return value		 ?:
		       kind == 3 ? json_string(words[draw(4 + rare)]) :
	       kind == 5	 ? json_null() :
	       kind == 6	 ? json_boolean(draw(2)) :
	       kind == 7 && rare ? json_real(0.5) :
				   json_integer(numbers[draw(8 + rare)]);
}

static bool
is_spelled(const json_t *value, const char *expected)
{
	char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
	bool same =
		text == NULL ? expected == NULL : expected != NULL && strcmp(text, expected) == 0;

	free(text);
	return same;
}

static int
a_line_is_parsed_as_jansson_does_whatever_came_before(void)
{
	static const char *const types[] = { "figures", "lcore", "source" };
	struct pmu_parser parser = { 0 };
	char *held_text = NULL;
	json_t *held = NULL;

	for (unsigned int round = 0; round < ROUNDS; round++) {
		json_t *line = json_pack("{ss so so}", "type", PICK(types), "name", any_value(1),
					 "data", any_value(4));
		char *text = json_dumps(line, JSON_COMPACT), *expected;
		const json_t *parsed;

		json_decref(line);
		if (draw(3) == 0)
			mutate(text, "{}[],:\"\\09-. ntab");
		line = json_loads(text, 0, NULL);
		expected = json_dumps(line, JSON_COMPACT);
		parsed = pmu_parse(&parser, text, strlen(text));
		TEST_ASSERT(is_spelled(parsed, expected), "%s", text);
		TEST_ASSERT(is_spelled(held, held_text), "%s changed what was held", text);
		if (draw(4) == 0) {
			json_decref(held);
			free(held_text);
			held = json_incref(json_object_get(parsed, "data"));
			held_text = json_dumps(held, JSON_COMPACT | JSON_ENCODE_ANY);
		}
		json_decref(line);
		free(expected);
		free(text);
	}
	json_decref(held);
	free(held_text);
	pmu_parser_clear(&parser);
	return TEST_SUCCESS;
}

static struct unit_test_suite suite = {
	.suite_name = "storage's parsers",
	.unit_test_cases = {
		TEST_CASE(any_spelling_of_a_size_gives_its_bytes),
		TEST_CASE(any_spelling_of_an_age_gives_its_time),
		TEST_CASE(a_limit_that_is_bad_or_in_doubt_is_refused),
		TEST_CASE(any_text_gives_a_limit_in_range_or_none),
		TEST_CASE(only_a_name_that_the_writer_would_give_is_a_segments),
		TEST_CASE(a_line_is_parsed_as_jansson_does_whatever_came_before),
		TEST_CASES_END(),
	},
};

static int
test_store_text(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(store_text_autotest, test_store_text);
