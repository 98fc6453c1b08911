/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The lines that several sections of the text report have. */

#include <stdarg.h>
#include <string.h>

#include "report/terminal.h"
#include "text.h"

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
	if (doc_flag(figure, "estimate"))
		cli_extend(&label, " (estimate)");
	return label;
}

void
terminal_call(unsigned int indent, const json_t *call)
{
	const char *kind = doc_text(call, "kind");
	char *line = NULL, *state = words_call_state(call);
	const json_t *standout;
	size_t i;

	if (strcmp(kind, "busy") != 0)
		cli_extend(&line, strcmp(kind, "gap") == 0 ? "gap after " : "idle poll of ");
	cli_extend(&line, "%s", doc_text(call, "region"));
	if (json_is_string(doc_at(call, "span")))
		cli_extend(&line, " %s", doc_text(call, "span"));
	if (doc_number(call, "items") > 0)
		cli_extend(&line, ", %s packet%s", COUNT(call, "items"), plural(call, "items"));
	cli_extend(&line, "%s", state);
	free(state);
	json_array_foreach(doc_at(call, "standouts"), i, standout) {
		char *label = terminal_label(doc_text(standout, "event"), standout);
		struct unit unit = units_of(standout);

		cli_extend(&line, ", %s %s", units_amount(standout, "value", unit).text, label);
		if (!isnan(doc_number(standout, "usual")))
			cli_extend(&line, " (usually %s)",
				   units_amount(standout, "usual", unit).text);
		free(label);
	}
	indent = printf("%*s%s %9s  lcore %-3s ", (int)indent, "", TIME_OF_DAY(call, "time_ns"),
			TIME(call, "duration_ns"), PLACE(call));
	text_put_wrapped(stdout, line, indent);
	free(line);
}
