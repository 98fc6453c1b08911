/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Round numbers for the charts' axes. */

#include <math.h>
#include <string.h>

#include "report/html/html.h"

double
html_round_up(double value)
{
	double power = pow(10, floor(log10(value))), digit = value / power;

	return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

struct short_text
html_tick(struct short_text text)
{
	char *point = strchr(text.text, '.'), *end, *cut;

	if (point == NULL)
		return text;
	cut = end = point + 1 + strspn(point + 1, "0123456789");
	while (cut[-1] == '0')
		cut--;
	memmove(cut - 1 == point ? point : cut, end, strlen(end) + 1);
	return text;
}
