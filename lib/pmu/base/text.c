/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* Not tolower(), which the application's locale would change. */
char
pmu_name_fold(char c)
{
	if (c >= 'A' && c <= 'Z')
		return (char)(c - 'A' + 'a');
	return (char)(c == '_' ? '-' : c);
}

const char *
pmu_name_after(const char *name, const char *prefix)
{
	for (; *prefix != '\0'; name++, prefix++)
		if (pmu_name_fold(*name) != pmu_name_fold(*prefix))
			return NULL;
	return name;
}

bool
pmu_name_equal(const char *a, const char *b)
{
	const char *rest = pmu_name_after(a, b);

	return rest != NULL && *rest == '\0';
}

const char *
pmu_parse_number(const char *text, uint64_t *value)
{
	static const char digits[] = "0123456789abcdef";
	const char *start = pmu_name_after(text, "0x"), *digit;
	unsigned int base = start != NULL ? 16 : 10;

	start = start != NULL ? start : text;
	*value = 0;
	for (text = start; (digit = memchr(digits, pmu_name_fold(*text), base)) != NULL; text++)
		if (__builtin_mul_overflow(*value, base, value) ||
		    __builtin_add_overflow(*value, digit - digits, value))
			return NULL;
	return text != start ? text : NULL;
}

struct unit {
	const char *names; /* Each is followed by a blank. */
	double worth;
};

/* The worth of a word, 0 if it is no unit, or -1 if it is empty. */
static double
worth_of(const char *word, size_t len, const struct unit *unit)
{
	for (; len > 0 && unit->names != NULL; unit++) {
		for (const char *name = unit->names; *name != '\0'; name = strchr(name, ' ') + 1) {
			size_t same = 0;

			while (same < len && pmu_name_fold(word[same]) == name[same])
				same++;
			if (same == len && name[same] == ' ')
				return unit->worth;
		}
	}
	return len > 0 ? 0 : -1;
}

/* A number and its unit, or with several the sum of some in ever smaller units. -1 if it is bad. */
static double
amount_of(const char *text, const struct unit *units, double bare, bool several)
{
	locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
	double sum = 0, earlier = INFINITY;

	if (plain == NULL)
		return -1;
	while (sum >= 0 && (earlier == INFINITY || *text != '\0')) {
		char *word;
		double value = strtod_l(text, &word, plain), worth;
		size_t len;

		if (word == text || !(value >= 0) || (earlier < INFINITY && !several)) {
			sum = -1;
			break;
		}
		word += strspn(word, PMU_BLANKS);
		len = strcspn(word, PMU_BLANKS "0123456789");
		worth = worth_of(word, len, units);
		text = word + len + strspn(word + len, PMU_BLANKS);
		if (worth < 0)
			worth = earlier == INFINITY && *text == '\0' ? bare : 0;
		sum = worth > 0 && worth < earlier ? sum + value * worth : -1;
		earlier = worth;
	}
	freelocale(plain);
	return sum < 0x1p61 ? sum : -1;
}

bool
pmu_parse_duration(const char *text, int64_t bare_ns, int64_t *ns)
{
	static const struct unit units[] = {
		{ "ns ", 1 },
		{ "us µs ", 1e3 },
		{ "ms ", 1e6 },
		{ "s sec second seconds ", 1e9 },
		{ "m min minute minutes ", 60e9 },
		{ "h hour hours ", 3600e9 },
		{ "d day days ", 86400e9 },
		{ "w week weeks ", 7 * 86400e9 },
		{ "y year years ", 365 * 86400e9 },
		{ NULL },
	};
	double amount = amount_of(text, units, (double)bare_ns, true);

	if (amount >= 0)
		*ns = llround(amount);
	return amount >= 0;
}

bool
pmu_parse_size(const char *text, uint64_t *bytes)
{
	static const struct unit units[] = {
		{ "b ", 1 },	 { "k ki kib ", 0x1p10 },
		{ "kb ", 1e3 },	 { "m mi mib ", 0x1p20 },
		{ "mb ", 1e6 },	 { "g gi gib ", 0x1p30 },
		{ "gb ", 1e9 },	 { "t ti tib ", 0x1p40 },
		{ "tb ", 1e12 }, { NULL },
	};
	double amount = amount_of(text, units, 1, false);

	if (amount >= 0)
		*bytes = llround(amount);
	return amount >= 0;
}

const char *
pmu_parse_range(const char *text, uint64_t *first, uint64_t *last)
{
	text = pmu_parse_number(text, first);
	*last = *first;
	if (text != NULL && *text == '-')
		text = pmu_parse_number(text + 1, last);
	if (text == NULL || *last < *first)
		return NULL;
	if (*text == ',' && text[1] != '\0')
		return text + 1;
	return *text == '\0' ? text : NULL;
}

bool
pmu_parse_switch(const char *text, bool *on)
{
	static const char *const words[] = { "0", "1", "off", "on", "no", "yes", "false", "true" };

	for (size_t i = 0; i < sizeof(words) / sizeof(words[0]); i++) {
		const char *rest = pmu_name_after(text + strspn(text, PMU_BLANKS), words[i]);

		if (rest != NULL && rest[strspn(rest, PMU_BLANKS)] == '\0') {
			*on = i % 2 == 1;
			return true;
		}
	}
	return false;
}
