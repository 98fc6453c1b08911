/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <math.h>
#include <stdio.h>

#include "amounts.h"

/* Three significant digits, or all of a whole part. */
static struct short_text
digits(double value, const char *suffix)
{
	double size = fabs(value);
	struct short_text out = { "-" };

	if (isnan(value))
		return out;
	if (value == 0 || size >= 99.95)
		snprintf(out.text, sizeof(out.text), size < 9e6 ? "%.0f%s" : "%.2g%s", value,
			 suffix);
	else
		snprintf(out.text, sizeof(out.text), size >= 0.001 ? "%#.3g%s" : "%.1e%s", value,
			 suffix);
	return out;
}

struct short_text
units_count(double value)
{
	static const char *const prefixes[] = { "k", "M", "G", "T", "P", "E" };
	struct short_text out;
	unsigned int i = 0;

	if (!(fabs(value) >= 99999.5)) {
		if (value != floor(value))
			return digits(value, "");
		snprintf(out.text, sizeof(out.text), "%.0f", value);
		return out;
	}
	for (value /= 1000; fabs(value) >= 999.5 && i < 5; i++)
		value /= 1000;
	return digits(value, prefixes[i]);
}

struct short_text
units_time(double ns)
{
	static const char *const names[] = { " ns", " us", " ms", " s" };
	unsigned int i = 0;

	/* More digits would not fit a column. */
	if (fabs(ns) < 0.1)
		return ns == 0 ? digits(0, names[0]) : (struct short_text){ "<0.1 ns" };
	if (fabs(ns) >= 7200e9)
		return fabs(ns) >= 2 * 86400e9 ? digits(ns / 86400e9, " d") :
						 digits(ns / 3600e9, " h");
	for (; fabs(ns) >= 999.5 && i < 3; i++)
		ns /= 1000;
	return digits(ns, names[i]);
}

struct short_text
units_share(double fraction)
{
	struct short_text out = { "-" };

	if (!isnan(fraction))
		snprintf(out.text, sizeof(out.text), "%.1f%%", 100 * fraction);
	return out;
}
