/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <rte_common.h>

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

bool
pmu_parse_duration(const char *text, int64_t bare_ns, int64_t *ns)
{
	const struct {
		const char *name;
		double ns;
	} units[] = { { "", (double)bare_ns }, { "ns", 1 },    { "us", 1e3 },  { "µs", 1e3 },
		      { "ms", 1e6 },	       { "s", 1e9 },   { "sec", 1e9 }, { "m", 60e9 },
		      { "min", 60e9 },	       { "h", 3600e9 } };
	locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
	double value;
	char *unit;

	if (plain == NULL)
		return false;
	value = strtod_l(text, &unit, plain);
	freelocale(plain);
	for (size_t i = 0; unit != text && i < RTE_DIM(units); i++) {
		const char *rest = pmu_name_after(unit + strspn(unit, PMU_BLANKS), units[i].name);

		if (rest == NULL || rest[strspn(rest, PMU_BLANKS)] != '\0' || units[i].ns == 0)
			continue;
		value *= units[i].ns;
		*ns = value >= 0 && value < 0x1p61 ? llround(value) : -1;
		return *ns >= 0;
	}
	return false;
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
