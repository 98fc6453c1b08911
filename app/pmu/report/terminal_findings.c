/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The top of the text report: what to do. */

#include <string.h>

#include "report/terminal.h"
#include "text.h"

#define INDENT 5

static void
put_part(const char *label, const char *text)
{
	text_put_wrapped(stdout, text, printf("%*s%-6s", INDENT, "", label));
}

static void
put_finding(const json_t *finding, size_t place)
{
	const char *command = doc_text(finding, "command");
	char *text =
		cli_format("[%s] %s", doc_text(finding, "severity"), doc_text(finding, "text"));
	char *advice = cli_format("%s", doc_text(finding, "advice"));

	text_put_wrapped(stdout, text, printf("%*zu. ", INDENT - 2, place));
	put_part("Cost:", doc_text(finding, "cost"));
	put_part("Seen:", doc_text(finding, "evidence"));
	/* The advice ends with a newline and the command, which is not folded so that it can be
	 * pasted. */
	if (command[0] != '\0')
		advice[strlen(advice) - strlen(command) - 1] = '\0';
	put_part("Do:", advice);
	if (command[0] != '\0') {
		printf("%*s", INDENT + 8, "");
		text_put(stdout, command);
		putchar('\n');
	}
	free(advice);
	free(text);
}

static void
put_health(const json_t *summary)
{
	const json_t *lcore;
	bool is_measured = false;
	double least = NAN;
	size_t i;

	json_array_foreach(doc_at(summary, "lcores"), i, lcore) {
		is_measured |= doc_flag(lcore, "measured");
		least = fmin(least, doc_number(lcore, "headroom"));
	}
	if (!is_measured)
		puts("\nNo findings, but no lcore's time was measured.");
	else if (isnan(least))
		puts("\nNo findings: stalls, drops and load are all within bounds.");
	else
		printf("\nNo findings: stalls, drops and load are all within bounds. The least "
		       "headroom is %s.\n",
		       units_share(least).text);
}

void
terminal_findings(const json_t *summary)
{
	const json_t *finding;
	size_t i;

	json_array_foreach(doc_at(summary, "findings"), i, finding) {
		if (i == 0)
			puts("\nFINDINGS, the costliest first");
		put_finding(finding, i + 1);
	}
	if (i == 0)
		put_health(summary);
}

static bool
is_covered(const json_t *summary, const json_t *id)
{
	const json_t *finding, *covered;
	size_t i, j;

	json_array_foreach(doc_at(summary, "findings"), i, finding)
		json_array_foreach(doc_at(finding, "covers"), j, covered)
			if (json_equal(covered, id))
				return true;
	return false;
}

json_t *
terminal_without_repeats(const json_t *summary)
{
	json_t *copy = cli_need(json_copy((json_t *)(uintptr_t)summary));
	json_t *warnings = cli_need(json_array()), *warning;
	size_t i;

	json_array_foreach(doc_at(summary, "warnings"), i, warning)
		if (!is_covered(summary, json_array_get(doc_at(summary, "warning_ids"), i)))
			json_array_append(warnings, warning);
	json_object_set_new(copy, "warnings", warnings);
	json_object_del(copy, "warning_ids");
	return copy;
}
