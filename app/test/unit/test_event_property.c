/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Properties of the parsers of events and of event files, on input from a fixed seed. */

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <rte_random.h>

#include "event/vendor.h"
#include "test.h"

#define ROUNDS 3000
#define TEXT_MAX 2048
#define PICK(array) ((array)[rte_rand_max(RTE_DIM(array))])

static int
seed(void)
{
	rte_srand(0x706d75);
	return TEST_SUCCESS;
}

static void __rte_format_printf(2, 3) append(char *text, const char *fmt, ...)
{
	size_t len = strlen(text);
	va_list args;

	va_start(args, fmt);
	vsnprintf(text + len, TEXT_MAX - len, fmt, args);
	va_end(args);
}

/* A format as sysfs writes it, and the bit that each bit of a value goes to. Returns the width. */
static unsigned int
random_format(char *text, unsigned int word, unsigned int places[64])
{
	static const unsigned int edges[] = { 1, 32, 63, 64 };
	unsigned int first = rte_rand_max(2) * rte_rand_max(64), width = 0;

	sprintf(text, "config%.0u:", word);
	do {
		unsigned int len = rte_rand_max(4) == 0 ? PICK(edges) : 1 + rte_rand_max(16);
		unsigned int last = RTE_MIN(first + len - 1, 63u);

		append(text, "%s%u", width > 0 ? "," : "", first);
		if (last > first)
			append(text, "-%u", last);
		while (first <= last)
			places[width++] = first++;
		first += 1 + rte_rand_max(40);
	} while (first < 64);
	return width;
}

static int
packing_agrees_with_setting_one_bit_at_a_time(void)
{
	for (unsigned int round = 0; round < ROUNDS; round++) {
		uint64_t config[4] = { rte_rand(), rte_rand(), rte_rand(), rte_rand() }, want[4];
		unsigned int places[64], word = rte_rand_max(4), width;
		struct pmu_field field;
		char text[TEXT_MAX];
		uint64_t value;

		width = random_format(text, word, places);
		value = (round % 4 == 0 ? UINT64_MAX : rte_rand()) >> (64 - width);
		memcpy(want, config, sizeof(want));
		for (unsigned int i = 0; i < width; i++) {
			want[word] &= ~(UINT64_C(1) << places[i]);
			want[word] |= (value >> i & 1) << places[i];
		}
		TEST_ASSERT(pmu_field_parse(text, &field), "%s", text);
		TEST_ASSERT(pmu_field_pack(&field, value, config), "%s %" PRIx64, text, value);
		TEST_ASSERT(memcmp(config, want, sizeof(want)) == 0, "%s %" PRIx64, text, value);
	}
	return TEST_SUCCESS;
}

static int
value_too_wide_is_refused_and_changes_nothing(void)
{
	for (unsigned int round = 0; round < ROUNDS; round++) {
		unsigned int places[64], width;
		uint64_t config[4] = { 0 }, value;
		struct pmu_field field;
		char text[TEXT_MAX];

		width = random_format(text, 0, places);
		if (width == 64)
			continue;
		value = rte_rand() >> (64 - width) | UINT64_C(1)
							     << (width + rte_rand_max(64 - width));
		TEST_ASSERT(pmu_field_parse(text, &field), "%s", text);
		TEST_ASSERT(!pmu_field_pack(&field, value, config) && config[0] == 0, "%s %" PRIx64,
			    text, value);
	}
	return TEST_SUCCESS;
}

static int
numbers_read_back_and_never_wrap(void)
{
	for (unsigned int round = 0; round < ROUNDS; round++) {
		uint64_t want = rte_rand() >> rte_rand_max(64), value;
		char text[3][32];

		sprintf(text[0], "%" PRIu64, want);
		sprintf(text[1], "0x%04" PRIx64, want);
		sprintf(text[2], "0X%" PRIX64, want);
		for (size_t i = 0; i < RTE_DIM(text); i++) {
			const char *end = pmu_parse_number(text[i], &value);

			TEST_ASSERT(end != NULL && *end == '\0' && value == want, "%s", text[i]);
		}
		sprintf(text[0], "%" PRIu64 "0", want | UINT64_C(1) << 61);
		sprintf(text[1], "0x1%016" PRIx64, want);
		for (size_t i = 0; i < 2; i++)
			TEST_ASSERT_NULL(pmu_parse_number(text[i], &value), "%s", text[i]);
	}
	return TEST_SUCCESS;
}

static const char *
blank(void)
{
	static const char *const blanks[] = { "", "", "", " ", "\t ", "\r\n", "\xc2\xa0" };

	return PICK(blanks);
}

/* Write what was parsed in one fixed form. */
static int
describe(const char *item, void *text)
{
	struct pmu_spec spec;
	int ret = pmu_parse_event(item, &spec);

	if (ret < 0)
		return ret;
	append(text, "[%s", spec.name);
	for (unsigned int i = 0; i < spec.nb_terms; i++)
		append(text, " %s=%s", spec.terms[i].name,
		       spec.terms[i].value != NULL ? spec.terms[i].value : "");
	append(text, " %s %u]", spec.label != NULL ? spec.label : "", spec.levels);
	return 0;
}

/* Add an event to list as it may be typed, and to want as describe() should put it. */
static void
random_event(char *list, char *want, unsigned int group_levels)
{
	static const char *const names[] = { "cycles", "r412e", "sched:sched_switch", "A_B.C",
					     "A:B:c=1" };
	static const char *const labels[] = { "a,b", "x/y", "{z}", "two words" };
	static const char *const modifiers[] = { "", "u", "k", "uk" };
	unsigned int terms = rte_rand_max(2) * rte_rand_max(5), levels = rte_rand_max(4);
	const char *name = terms > 0 ? "pmu_0" : PICK(names), *label = "";

	append(list, "%s", name);
	append(want, "[%s", name);
	for (unsigned int i = 0; i < terms; i++) {
		unsigned int value = rte_rand_max(4) == 0 ? 0 : 1 + rte_rand_max(999);

		append(list, "%s%sf%u%s", i == 0 ? "/" : ",", blank(), i, blank());
		if (value > 0)
			append(list, "=%s%u%s", blank(), value, blank());
		append(want, " f%u=%.0u", i, value);
	}
	if (terms > 0 && rte_rand_max(3) == 0) {
		label = PICK(labels);
		append(list, ",name='%s'", label);
	}
	append(list, "%s%s", terms > 0 ? "/" : levels > 0 ? ":" : "", modifiers[levels]);
	append(want, " %s %u]", label, levels | group_levels);
}

static void
random_list(char *list, char *want)
{
	list[0] = want[0] = '\0';
	for (int left = rte_rand_max(3); left >= 0; left--) {
		unsigned int members = rte_rand_max(3), levels = members > 0 ? rte_rand_max(2) : 0;

		append(list, "%s%s", blank(), members > 0 ? "{" : "");
		for (unsigned int i = 0; i < RTE_MAX(members, 1u); i++) {
			append(list, "%s%s", i > 0 ? "," : "", blank());
			random_event(list, want, levels);
			append(list, "%s", blank());
		}
		append(list, "%s%s%s%s", members > 0 ? "}" : "", levels > 0 ? ":u" : "", blank(),
		       left > 0 || rte_rand_max(2) ? "," : "");
	}
}

static int
list_reads_back_whatever_its_blanks_and_braces(void)
{
	for (unsigned int round = 0; round < ROUNDS; round++) {
		char list[TEXT_MAX], want[TEXT_MAX], got[TEXT_MAX] = "";

		random_list(list, want);
		TEST_ASSERT_SUCCESS(pmu_parse_list(list, describe, got), "%s",
				    rte_pmu_last_error());
		TEST_ASSERT(strcmp(got, want) == 0, "%s gave %s, not %s", list, got, want);
	}
	return TEST_SUCCESS;
}

static int
mangled_list_parses_or_gives_a_position_within_it(void)
{
	static const char noise[] = ",/{}:='\" ?\x01\xff";
	unsigned int refusals = 0;

	for (unsigned int round = 0; round < ROUNDS; round++) {
		char list[TEXT_MAX], scratch[TEXT_MAX];
		const char *at;
		long position;
		int ret;

		random_list(list, scratch);
		/* The noise has a zero at its end, which cuts the list short. */
		list[3 + rte_rand_max(strlen(list) - 3)] = PICK(noise);
		scratch[0] = '\0';
		ret = pmu_parse_list(list, describe, scratch);
		if (ret == 0 || strcmp(rte_pmu_last_error(), "no event was named.") == 0)
			continue;
		at = strstr(rte_pmu_last_error(), " at position ");
		TEST_ASSERT(ret == -EINVAL && at != NULL, "%s", rte_pmu_last_error());
		position = strtol(at + strlen(" at position "), NULL, 10);
		TEST_ASSERT(position >= 1 && position <= at - rte_pmu_last_error(), "%s",
			    rte_pmu_last_error());
		refusals++;
	}
	TEST_ASSERT(refusals > ROUNDS / 2, "only %u were refused", refusals);
	return TEST_SUCCESS;
}

static int
check_respelling(const char *name, void *arg __rte_unused)
{
	struct pmu_event want, got;
	char text[PMU_NAME_MAX];

	TEST_ASSERT_SUCCESS(pmu_event_resolve(name, 0, &want), "%s", rte_pmu_last_error());
	for (unsigned int round = 0; round < 8; round++) {
		strcpy(text, name);
		for (char *c = text; *c != '\0'; c++)
			if (rte_rand_max(2) && (*c == '-' || *c >= 'A'))
				*c = (char)(*c == '-' ? '_' : *c ^ 0x20);
		TEST_ASSERT_SUCCESS(pmu_event_resolve(text, 0, &got), "%s", rte_pmu_last_error());
		TEST_ASSERT(pmu_event_same(&got, &want) && strcmp(got.name, want.name) == 0,
			    "%s is not %s", text, name);
	}
	return TEST_SUCCESS;
}

static int
case_and_dashes_make_no_difference_to_any_generic_name(void)
{
	return pmu_generic_names(true, check_respelling, NULL);
}

#define FILE_EVENTS 6

/* Events E.0, E.1 and so on, with their numbers spelled in each way that vendors' files have. */
static void
random_event_file(char *text, uint64_t want[FILE_EVENTS])
{
	static const struct {
		const char *key;
		unsigned int shift, bits;
	} fields[] = { { "UMask", 8, 8 },
		       { "EdgeDetect", 18, 1 },
		       { "Invert", 23, 1 },
		       { "CounterMask", 24, 8 },
		       { "UMaskExt", 40, 8 } };
	const char *gap = rte_rand_max(2) ? "\r\n" : " ";
	bool intel = rte_rand_max(2);

	sprintf(text, "%s%s[", rte_rand_max(2) ? "\xef\xbb\xbf" : "", intel ? "{\"Events\":" : "");
	for (unsigned int n = 0, start = rte_rand_max(FILE_EVENTS); n < FILE_EVENTS; n++) {
		unsigned int i = (start + n) % FILE_EVENTS;

		want[i] = 1 + rte_rand_max(255);
		append(text, "%s{\"EventName\":\"E.%u\",%s\"EventCode\":\"%#x%s\"",
		       n > 0 ? "," : "", i, gap, (unsigned int)want[i],
		       rte_rand_max(2) ? ", 0xBB" : "");
		for (size_t f = 0; f < RTE_DIM(fields); f++) {
			unsigned int value = rte_rand_max(2) * rte_rand_max(1 << fields[f].bits);
			unsigned int form = rte_rand_max(3);

			want[i] |= (uint64_t)value << fields[f].shift;
			if (value != 0 || rte_rand_max(2))
				append(text,
				       form == 0 ? ",\"%s\":\"%u\"" :
				       form == 1 ? ",\"%s\":\"0X%02X\"" :
						   ",\"%s\":%u",
				       fields[f].key, value);
		}
		append(text, "}%s", gap);
	}
	append(text, "]%s", intel ? "}" : "");
}

static int
read_event_file(const char *text, struct pmu_table *table)
{
	int fd = memfd_create("events", 0), ret = -EBADF;
	char path[32], *paths[] = { path };
	struct pmu_folder_choice choice = { { .gl_pathc = 1, .gl_pathv = paths }, true };

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (write(fd, text, strlen(text)) >= 0)
		ret = pmu_table_read(table, &choice, "cpu", PMU_MAKER_INTEL);
	close(fd);
	return ret;
}

static int
event_file_reads_back_whatever_its_order_and_spelling(void)
{
	for (unsigned int round = 0; round < ROUNDS; round++) {
		char text[TEXT_MAX], name[8];
		uint64_t want[FILE_EVENTS];
		struct pmu_table table;

		random_event_file(text, want);
		TEST_ASSERT_SUCCESS(read_event_file(text, &table), "%s", rte_pmu_last_error());
		for (unsigned int i = 0; i < FILE_EVENTS; i++) {
			const struct pmu_table_entry *entry;

			sprintf(name, "e:%u", i);
			entry = pmu_table_find(&table, name);
			TEST_ASSERT(entry != NULL && entry->config[0] == want[i], "%s in %s", name,
				    text);
		}
		pmu_table_free(&table);
	}
	return TEST_SUCCESS;
}

static int
mangled_event_file_is_read_or_refused_by_name(void)
{
	static const char noise[] = "[]{}:,\"x9- \xff";
	unsigned int refusals = 0;

	for (unsigned int round = 0; round < ROUNDS; round++) {
		uint64_t want[FILE_EVENTS];
		struct pmu_table table = { 0 };
		char text[TEXT_MAX];
		int ret;

		random_event_file(text, want);
		text[rte_rand_max(strlen(text))] = PICK(noise);
		ret = read_event_file(text, &table);
		TEST_ASSERT(ret == 0 || (ret == -EIO && table.count == 0 &&
					 strstr(rte_pmu_last_error(), "/proc/self/fd/") != NULL),
			    "%s", rte_pmu_last_error());
		for (size_t i = 0; i < table.count; i++)
			TEST_ASSERT(pmu_table_find(&table, table.entries[i].name) ==
					    &table.entries[i],
				    "%s", text);
		refusals += ret < 0;
		pmu_table_free(&table);
	}
	TEST_ASSERT(refusals > ROUNDS / 3, "only %u were refused", refusals);
	return TEST_SUCCESS;
}

static int
map_pattern_fits_its_own_model_at_any_stepping_and_no_other(void)
{
	for (unsigned int round = 0; round < ROUNDS / 10; round++) {
		unsigned int a = rte_rand_max(32), b = rte_rand_max(32), model = rte_rand_max(32);
		unsigned int revision = rte_rand() & 0xf0000f;
		char pattern[64], id[64];

		sprintf(pattern, "GenuineIntel-6-(%X|%X)", a, b);
		sprintf(id, "GenuineIntel-6-%X-%X", model, revision & 0xf);
		TEST_ASSERT_EQUAL(pmu_cpu_matches(pattern, id), model == a || model == b, "%s", id);
		sprintf(pattern, "0x%016x", 0x410fd000 | a << 4);
		sprintf(id, "0x%08x", 0x410fd000 | model << 4 | revision);
		TEST_ASSERT_EQUAL(pmu_cpu_matches(pattern, id), model == a, "%s", id);
	}
	return TEST_SUCCESS;
}

/* clang-format off */
static struct unit_test_suite suite = {
	.suite_name = "event properties",
	.unit_test_cases = {
		TEST_CASE_ST(seed, NULL, packing_agrees_with_setting_one_bit_at_a_time),
		TEST_CASE_ST(seed, NULL, value_too_wide_is_refused_and_changes_nothing),
		TEST_CASE_ST(seed, NULL, numbers_read_back_and_never_wrap),
		TEST_CASE_ST(seed, NULL, list_reads_back_whatever_its_blanks_and_braces),
		TEST_CASE_ST(seed, NULL, mangled_list_parses_or_gives_a_position_within_it),
		TEST_CASE_ST(seed, NULL, case_and_dashes_make_no_difference_to_any_generic_name),
		TEST_CASE_ST(seed, NULL, event_file_reads_back_whatever_its_order_and_spelling),
		TEST_CASE_ST(seed, NULL, mangled_event_file_is_read_or_refused_by_name),
		TEST_CASE_ST(seed, NULL, map_pattern_fits_its_own_model_at_any_stepping_and_no_other),
		TEST_CASES_END(),
	},
};
/* clang-format on */

static int
test_event_property(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(event_property_autotest, test_event_property)
