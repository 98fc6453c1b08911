/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <string.h>

#include "report/sockets.h"
#include "report/units.h"
#include "text.h"

#define NAME_COLUMNS 36

static void
put_place(FILE *f, const json_t *entry, bool names_host)
{
	if (json_is_null(doc_at(entry, "socket")))
		fputs("all sockets", f);
	else
		fprintf(f, "socket %lld", doc_integer(entry, "socket"));
	if (names_host) {
		fputs(" of ", f);
		text_put(f, doc_text(entry, "host"));
	}
	fputc('\n', f);
}

static void
put_entry(FILE *f, const json_t *entry)
{
	char *label = cli_format("%s", doc_text(entry, "name"));

	/* A metric's name has its unit. */
	if (json_is_null(doc_at(entry, "set")) && doc_text(entry, "unit")[0] != '\0')
		cli_extend(&label, " (%s)", doc_text(entry, "unit"));
	text_put_name(f, label, 2, NAME_COLUMNS);
	if (!isnan(doc_number(entry, "share")))
		fprintf(f, " %32s", units_share(doc_number(entry, "share")).text);
	else
		fprintf(f, " %10s %10s %10s", units_count(doc_number(entry, "per_second")).text,
			units_count(doc_number(entry, "per_item")).text,
			units_count(doc_number(entry, "total")).text);
	if (doc_flag(entry, "estimate"))
		fprintf(f, "  estimate, from %s of the time",
			units_share(doc_number(entry, "coverage")).text);
	fputc('\n', f);
	free(label);
}

void
sockets_text(FILE *f, const json_t *document)
{
	const json_t *list = doc_at(document, "sockets"), *entry, *previous = NULL;
	bool several_hosts = false;
	size_t i;

	if (json_array_size(list) == 0)
		return;
	json_array_foreach(list, i, entry)
		several_hosts |= strcmp(doc_text(entry, "host"),
					doc_text(json_array_get(list, 0), "host")) != 0;
	fprintf(f, "\n%-*s %10s %10s %10s\n", NAME_COLUMNS, "WHOLE SOCKETS", "per second",
		"per packet", "in all");
	json_array_foreach(list, i, entry) {
		if (!json_equal(doc_at(entry, "socket"), doc_at(previous, "socket")) ||
		    strcmp(doc_text(entry, "host"), doc_text(previous, "host")) != 0)
			put_place(f, entry, several_hosts);
		put_entry(f, entry);
		previous = entry;
	}
	fputs("These count every program and device of a socket, over this run's packets.\n", f);
}
