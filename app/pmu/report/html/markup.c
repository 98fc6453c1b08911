/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Text, tables and cells. */

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "report/html/html.h"
#include "text.h"

/* Control characters are spelt out as on a terminal, so that a name reads the same in both. */
void
html_text(const char *text)
{
	char *visible = cli_need(text_visible(text));

	for (const char *c = visible; *c != '\0'; c++) {
		if (strchr("<>&\"'", *c) != NULL)
			printf("&#%d;", *c);
		else
			putchar(*c);
	}
	free(visible);
}

/* Without <bdi>, a name in a right-to-left script would draw the figures beside it into itself. */
void
html_name(const char *name)
{
	fputs("<bdi>", stdout);
	html_text(name);
	fputs("</bdi>", stdout);
}

void
html_estimate(bool estimate)
{
	if (estimate)
		fputs(" <mark>estimate</mark>", stdout);
}

void
html_event_name(const char *name, const json_t *figure)
{
	const char *unit = units_name(figure);
	bool is_time = strcmp(name, "tsc") == 0;

	html_name(is_time ? "time" : name);
	if (!is_time && unit[0] != '\0') {
		fputs(" (", stdout);
		html_name(unit);
		putchar(')');
	}
}

void
html_event(const char *name, const json_t *figure)
{
	html_event_name(name, figure);
	html_estimate(doc_flag(figure, "estimate"));
}

/* A heading that begins with '<' is over a column of text, which is set to the left. */
void
html_headings(const char *headings)
{
	while (*headings != '\0') {
		bool left = *headings == '<';
		size_t len = strcspn(headings, "|");

		printf("<th%s>%.*s", left ? " class=text" : "", (int)len - left, headings + left);
		headings += len + (headings[len] == '|');
	}
}

void
html_table(const char *headings)
{
	fputs("<div class=scroll><table><thead><tr>", stdout);
	html_headings(headings);
}

void
html_table_end(void)
{
	puts("</table></div>");
}

void
html_place_row(const json_t *entry)
{
	printf("\n<tr><th>%s", units_place(entry).text);
}

void
html_count(const json_t *entry, const char *key)
{
	printf("<td>%s", units_count(doc_number(entry, key)).text);
}

void
html_exact(const json_t *entry, const char *key)
{
	const json_t *value = json_object_get(entry, key);
	char digits[24];
	int len;

	if (!json_is_integer(value) || json_integer_value(value) < 0) {
		html_count(entry, key);
		return;
	}
	len = snprintf(digits, sizeof(digits), "%lld", json_integer_value(value));
	fputs("<td>", stdout);
	for (int i = 0; i < len; i++)
		printf("%s%c", i > 0 && (len - i) % 3 == 0 ? "," : "", digits[i]);
}

void
html_time(const json_t *entry, const char *key)
{
	printf("<td>%s", units_time(doc_number(entry, key)).text);
}

void
html_share(const json_t *entry, const char *key)
{
	double share = doc_number(entry, key);

	if (isnan(share))
		fputs("<td>-", stdout);
	else
		printf("<td class=share style=\"--share:%.0f%%\">%s", 100 * share,
		       units_share(share).text);
}

void
html_amount(const json_t *figure, const char *key, struct unit unit)
{
	printf("<td>%s", units_amount(figure, key, unit).text);
}

void
html_fold(bool open, const char *fmt, ...)
{
	va_list args;

	printf("<details%s><summary>", open ? " open" : "");
	va_start(args, fmt);
	vprintf(fmt, args);
	va_end(args);
	puts("</summary>");
}
