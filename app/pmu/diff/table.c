/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* A comparison as text, within 100 columns. */

#include "diff/diff.h"
#include "text.h"

#define NAME_COLUMNS 28

/* Takes the text over. */
static void
put_wrapped(char *text, unsigned int indent)
{
	text_put_wrapped(stdout, text, indent);
	free(text);
}

static void
put_cells(struct cells cells)
{
	text_put_name(stdout, cells.label, 2, NAME_COLUMNS);
	printf(" %10s %10s %10s", cells.baseline.text, cells.candidate.text, cells.change.text);
	if (cells.range[0] != '\0')
		printf(" %22s", cells.range);
	printf("%s%s\n", cells.verdict[0] != '\0' ? "  " : "", cells.verdict);
	free(cells.label);
}

void
diff_text(const json_t *result)
{
	json_t *entry, *event;
	const char *name;
	size_t i;

	for (unsigned int side = 0; side < SIDES; side++)
		put_wrapped(words_of_side(result, side_names[side]),
			    printf("%-11s", side_names[side]));
	printf("\n%-*s %10s %10s %10s %22s\n", NAME_COLUMNS, "PER PACKET", "baseline", "candidate",
	       "change", "range");
	json_array_foreach(doc_at(result, "regions"), i, entry) {
		put_wrapped(words_of_region(entry), 0);
		json_object_foreach(doc_at(entry, "events"), name, event)
			put_cells(cells_of_event(name, event));
		json_object_foreach(doc_at(entry, "metrics"), name, event)
			put_cells(cells_of_metric(name, event));
	}
	if (json_object_size(doc_at(result, "sockets")) > 0)
		puts(SOCKETS_HEADING);
	json_object_foreach(doc_at(result, "sockets"), name, event)
		put_cells(cells_of_event(name, event));
	for (unsigned int kind = 0; kind < PART_KINDS; kind++) {
		json_array_foreach(doc_at(result, part_kinds[kind].key), i, entry) {
			if (i == 0)
				printf("\n%s, in each side's quietest run\n",
				       part_kinds[kind].heading);
			put_cells(cells_of_part(entry));
		}
	}
	putchar('\n');
	text_put_wrapped(stdout, doc_text(result, "basis"), 0);
	cli_print_warnings(result);
	put_wrapped(words_of_verdict(result, doc_text(result, "metric")),
		    printf("\n%s: ", doc_text(result, "verdict")) - 1);
}
