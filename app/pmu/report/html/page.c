/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The report as one page, which has no script and loads nothing. */

#include "html_style.h"
#include "report/formats.h"
#include "report/html/html.h"

#define POLICY "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"

static void
put_warnings(const json_t *summary)
{
	const json_t *warning;
	size_t i;

	fputs("<ul>", stdout);
	json_array_foreach(doc_at(summary, "warnings"), i, warning) {
		fputs("\n<li>", stdout);
		html_text(json_string_value(warning));
	}
	puts("</ul>");
}

static bool
has_cpu(const json_t *lcore)
{
	return !isnan(doc_number(lcore, "cpu")) || doc_text(lcore, "state")[0] != '\0';
}

static const struct section {
	const char *id;
	const char *title;
	void (*put)(const json_t *summary);
	/* It is shown if this list of the summary has an entry, and one that passes any test. */
	const char *list;
	bool (*test)(const json_t *entry);
} sections[] = {
	{ "warnings", "Warnings", put_warnings, "warnings" },
	{ "overview", "Cost per packet", html_overview, "region_totals" },
	{ "lcores", "Lcores", html_lcores, "lcores" },
	{ "time", "Where the lcores' time went", html_lcore_time, "lcores", has_cpu },
	{ "topdown", "Top-down", html_topdown, "region_totals", html_has_topdown },
	{ "regions", "Regions", html_regions, "region_totals" },
	{ "counters", "Counters", html_counters, "counters" },
	{ "queues", "Queues", html_queues, "queues" },
	{ "sources", "The application's sources", html_sources, "sources" },
	{ "slow", "Slowest calls and gaps", html_slow_calls, "slow_calls" },
	{ "drops", "Drops", html_drops, "ports" },
	{ "functions", "Hottest functions", html_functions, "functions" },
};

static bool
is_shown(const struct section *section, const json_t *summary)
{
	const json_t *entry;
	size_t i;

	json_array_foreach(doc_at(summary, section->list), i, entry)
		if (section->test == NULL || section->test(entry))
			return true;
	return false;
}

static void
put_title(const json_t *summary)
{
	const char *program = doc_text(json_array_get(doc_at(summary, "processes"), 0), "program");

	html_text(program[0] != '\0' ? program : "DPDK trace");
}

static void
put_process(const json_t *process)
{
	fputs("<p>", stdout);
	html_name(doc_text(process, "program"));
	printf(" (pid %.0f%s) on ", doc_number(process, "pid"),
	       doc_flag(process, "secondary") ? ", secondary" : "");
	html_name(doc_text(process, "host"));
	fputs(": ", stdout);
	html_name(doc_text(process, "cpu"));
	fputs(", ", stdout);
	html_name(doc_text(process, "dpdk"));
}

static void
put_header(const json_t *summary)
{
	json_int_t start = doc_integer(summary, "start_ns");
	json_int_t end = doc_integer(summary, "end_ns");
	const json_t *process;
	size_t i;

	fputs("<header><h1>", stdout);
	put_title(summary);
	printf(" <small>%s from ", units_time((double)(end - start)).text);
	html_text(units_date(start).text);
	puts("</small></h1>");
	json_array_foreach(doc_at(summary, "processes"), i, process)
		if (doc_at(process, "pid") != NULL)
			put_process(process);
	if (doc_at(summary, "trace") != NULL) {
		fputs("<p>Trace ", stdout);
		html_name(doc_text(summary, "trace"));
	}
	fputs("</header>\n<nav>", stdout);
	for (i = 0; i < RTE_DIM(sections); i++)
		if (is_shown(&sections[i], summary))
			printf("<a href=#%s>%s</a>", sections[i].id, sections[i].title);
	puts("</nav>");
}

void
report_html(const json_t *summary)
{
	units_start(summary);
	fputs("<!DOCTYPE html>\n<html lang=en><meta charset=utf-8>\n"
	      "<meta http-equiv=Content-Security-Policy content=\"" POLICY "\">\n"
	      "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n<title>",
	      stdout);
	put_title(summary);
	printf(" - dpdk-pmu report</title>\n<style>\n%s</style>\n", HTML_STYLE);
	put_header(summary);
	puts("<main>");
	for (size_t i = 0; i < RTE_DIM(sections); i++) {
		if (!is_shown(&sections[i], summary))
			continue;
		printf("<section id=%s><h2>%s</h2>\n", sections[i].id, sections[i].title);
		sections[i].put(summary);
		puts("</section>");
	}
	puts("</main><footer>dpdk-pmu " PMU_VERSION "</footer></html>");
}
