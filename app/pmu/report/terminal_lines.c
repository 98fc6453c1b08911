/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The lines that several sections of the text report have. */

#include <stdarg.h>
#include <string.h>

#include "report/terminal.h"
#include "text.h"

/* Causes line up after the names of their regions, but not after a long one. */
#define MAX_PLACE_COLUMNS 12

void
terminal_line(unsigned int indent, const char *fmt, ...)
{
	char line[4096];
	va_list args;

	va_start(args, fmt);
	vsnprintf(line, sizeof(line), fmt, args);
	va_end(args);
	printf("%*s", (int)indent, "");
	text_put_wrapped(stdout, line, indent);
}

char *
terminal_label(const char *name, const json_t *figure)
{
	char *label = cli_format("%s", name);

	if (units_name(figure)[0] != '\0')
		cli_extend(&label, " (%s)", units_name(figure));
	if (!isnan(doc_number(figure, "coverage")))
		cli_extend(&label, " (saw %.0f%%)", 100 * doc_number(figure, "coverage"));
	else if (doc_flag(figure, "estimate"))
		cli_extend(&label, " (estimate)");
	return label;
}

static char *
place_of(const json_t *call)
{
	const char *kind = doc_text(call, "kind");
	char *place = cli_format("%s%s",
				 strcmp(kind, "gap") == 0  ? "gap after " :
				 strcmp(kind, "idle") == 0 ? "idle poll of " :
							     "",
				 doc_text(call, "region"));

	if (json_is_string(doc_at(call, "span")))
		cli_extend(&place, " %s", doc_text(call, "span"));
	return place;
}

static void
add_standouts(char **line, const json_t *call)
{
	const json_t *standout;
	size_t i;

	json_array_foreach(doc_at(call, "standouts"), i, standout) {
		char *label = terminal_label(doc_text(standout, "event"), standout);
		struct unit unit = units_of(standout);

		cli_extend(line, ", %s %s", units_amount(standout, "value", unit).text, label);
		if (!isnan(doc_number(standout, "usual")))
			cli_extend(line, " (usually %s)",
				   units_amount(standout, "usual", unit).text);
		free(label);
	}
}

/* All that is known of a call, for where no cause says it better. */
static void
add_details(char **line, const json_t *call)
{
	char *state = words_call_state(call);

	if (doc_number(call, "items") > 0)
		cli_extend(line, ", %s packet%s", COUNT(call, "items"), plural(call, "items"));
	cli_extend(line, "%s", state);
	free(state);
	add_standouts(line, call);
}

/* At the right margin, if the line leaves room. */
static void
add_missed(char **line, const json_t *call, unsigned int indent)
{
	char *missed = cli_format("%s", doc_flag(call, "missed_is_shared") ? "about " : "");
	char digits[32];
	int length = snprintf(digits, sizeof(digits), "%.0f", doc_number(call, "missed"));
	int room;

	for (int i = 0; i < length; i++)
		cli_extend(&missed, "%s%c", i > 0 && (length - i) % 3 == 0 ? "," : "", digits[i]);
	cli_extend(&missed, " missed");
	room = TEXT_COLUMNS - (int)(indent + text_width(*line));
	cli_extend(line, "  %*s", RTE_MAX(room - 2, 0), missed);
	free(missed);
}

static void
put_call(unsigned int indent, const json_t *call, unsigned int place_columns)
{
	const char *cause = doc_text(call, "cause");
	char *line = place_of(call);

	if (cause[0] != '\0') {
		cli_extend(&line, "%*s  %s%s%s%s",
			   (int)(place_columns - RTE_MIN(text_width(line), place_columns)), "",
			   doc_flag(call, "ongoing") ? "STILL HUNG, " : "",
			   doc_flag(call, "slept") ? "asleep, " : "",
			   doc_flag(call, "all_lcores") ? "ALL LCORES " : "",
			   doc_text(call, "text"));
		/* Counters are the next best clue where the kernel has none. */
		if (strcmp(cause, "unknown") == 0 || strcmp(cause, "code") == 0)
			add_standouts(&line, call);
	} else {
		add_details(&line, call);
	}
	indent = printf("%*s%s %9s  lcore %-3s ", (int)indent, "", TIME_OF_DAY(call, "time_ns"),
			TIME(call, "duration_ns"), PLACE(call));
	if (doc_number(call, "missed") > 0)
		add_missed(&line, call, indent);
	text_put_wrapped(stdout, line, indent);
	free(line);
}

void
terminal_calls(unsigned int indent, const json_t *calls, size_t most)
{
	size_t count = RTE_MIN(json_array_size(calls), most);
	unsigned int place_columns = 0;

	for (size_t i = 0; i < count; i++) {
		char *place = place_of(json_array_get(calls, i));

		if (text_width(place) <= MAX_PLACE_COLUMNS)
			place_columns = RTE_MAX(place_columns, text_width(place));
		free(place);
	}
	for (size_t i = 0; i < count; i++)
		put_call(indent, json_array_get(calls, i), place_columns);
}
