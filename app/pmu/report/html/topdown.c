/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Where the pipeline's slots go, as stacked bars. */

#include <math.h>
#include <string.h>

#include "report/html/html.h"

/* The style has a colour for each, by its place here. */
static const struct part {
	const char *metric;
	const char *label;
} parts[] = {
	{ "retiring", "Retiring" },
	{ "bad_speculation", "Bad speculation" },
	{ "frontend_bound", "Front-end bound" },
	{ "backend_bound", "Back-end bound" },
	{ "smt_contention", "SMT contention" },
};

static double
share_of(const json_t *region, size_t part)
{
	return get_number(doc_at(region, "metrics"), parts[part].metric);
}

static bool
any_has(const json_t *regions, size_t part)
{
	const json_t *region;
	size_t i;

	json_array_foreach(regions, i, region)
		if (!isnan(share_of(region, part)))
			return true;
	return false;
}

bool
html_has_topdown(const json_t *region)
{
	for (size_t part = 0; part < RTE_DIM(parts); part++)
		if (!isnan(share_of(region, part)))
			return true;
	return false;
}

void
html_topdown_key(const char *metric)
{
	for (size_t part = 0; part < RTE_DIM(parts); part++)
		if (strcmp(parts[part].metric, metric) == 0)
			printf("<i class=part%zu></i>", part);
}

/* Measured shares can be a little below 0, or add up to over 1. The figures beside them say so. */
void
html_topdown_bar(const json_t *region)
{
	double sum = 0, x = 0;

	for (size_t part = 0; part < RTE_DIM(parts); part++)
		sum += fmax(0, share_of(region, part));
	fputs("<td class=wide><svg class=stack>", stdout);
	for (size_t part = 0; part < RTE_DIM(parts); part++) {
		double width = 100 * fmax(0, share_of(region, part)) / fmax(1, sum);

		if (width > 0)
			printf("<rect class=part%zu x=%.1f%% width=%.1f%% height=100%% />", part, x,
			       width);
		x += width;
	}
	fputs("</svg>", stdout);
}

void
html_topdown(const json_t *summary)
{
	const json_t *regions = doc_at(summary, "region_totals"), *region;
	bool shown[RTE_DIM(parts)];
	size_t i;

	html_table("<Region");
	fputs("<th class=wide><div class=ends><span>0%</span><span>of the pipeline's slots</span>"
	      "<span>100%</span></div>",
	      stdout);
	for (size_t part = 0; part < RTE_DIM(parts); part++) {
		shown[part] = any_has(regions, part);
		if (shown[part])
			printf("<th><i class=part%zu></i>%s", part, parts[part].label);
	}
	fputs("<tbody>", stdout);
	json_array_foreach(regions, i, region) {
		if (!html_has_topdown(region))
			continue;
		fputs("\n<tr><th>", stdout);
		html_name(doc_text(region, "name"));
		html_estimate(units_has_estimate(region));
		html_topdown_bar(region);
		for (size_t part = 0; part < RTE_DIM(parts); part++)
			if (shown[part])
				printf("<td>%s", units_share(share_of(region, part)).text);
	}
	html_table_end();
}
