/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * The report as one page that loads nothing. Its script draws it from the summary. With scripts off
 * it shows the text report.
 */

#include <string.h>

#include "report/formats.h"
#include "report/html/html.h"
#include "report/html/html_parts.h"
#include "text.h"

#define POLICY \
	"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-" HTML_SCRIPT_HASH \
	"'; base-uri 'none'; form-action 'none'"
#define MOST_TEXT (128 << 10)

static void
put_escaped(const char *text, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		if (strchr("<>&\"'", text[i]) != NULL)
			printf("&#%d;", text[i]);
		else
			putchar(text[i]);
	}
}

static void
put_title(const json_t *summary)
{
	const char *program = doc_text(json_array_get(doc_at(summary, "processes"), 0), "program");
	char *visible = cli_need(text_visible(program[0] != '\0' ? program : "DPDK trace"));

	put_escaped(visible, strlen(visible));
	free(visible);
}

static void
put_text_report(const json_t *summary)
{
	FILE *page = stdout;
	size_t size;
	char *text;

	/* The text report knows only stdout, which the C library lets a program replace. */
	stdout = cli_need(open_memstream(&text, &size));
	report_text(summary);
	fclose(stdout);
	stdout = page;
	if (size <= MOST_TEXT) {
		put_escaped(cli_need(text), size);
	} else {
		/* Its two ends have what matters, and each region's figures are between them. */
		const char *cut = strchrnul(text + MOST_TEXT / 2, '\n');
		const char *rest = strchrnul(text + size - MOST_TEXT / 2, '\n');

		put_escaped(text, cut - text);
		puts("\n\n[Some lines are left out here. \"dpdk-pmu report\" prints them all.]");
		put_escaped(rest, strlen(rest));
	}
	free(text);
}

void
report_html(const json_t *summary)
{
	fputs("<!DOCTYPE html>\n<html lang=en><meta charset=utf-8>\n"
	      "<meta http-equiv=Content-Security-Policy content=\"" POLICY "\">\n"
	      "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n<title>",
	      stdout);
	put_title(summary);
	printf(" - dpdk-pmu report</title>\n<style>\n%s</style>\n<body><main><h1>", HTML_STYLE);
	put_title(summary);
	fputs("</h1><p class=note>With scripts on, this page has a timeline, stacks and a flame "
	      "graph.</p>\n<pre id=text>",
	      stdout);
	put_text_report(summary);
	fputs("</pre></main><footer>dpdk-pmu " PMU_VERSION "</footer>\n"
	      "<script type=application/json id=data>",
	      stdout);
	html_put_data(summary);
	printf("</script>\n<script>%s</script></html>\n", HTML_SCRIPT);
}
