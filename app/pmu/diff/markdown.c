/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* A comparison for a pull request, in GitHub's and GitLab's Markdown. */

#include <string.h>

#include "diff/diff.h"
#include "text.h"

/*
 * A user's text as a code span, in a new string. Escapes would not do: the sites make links of
 * "@name", "#12" and addresses after they have undone those.
 */
static char *
as_code(const char *text, bool in_table)
{
	char *visible = cli_need(text_visible(text)), *code, *fence;
	size_t longest = 0, len;
	FILE *f;

	for (const char *c = visible; (c = strchr(c, '`')) != NULL; c += strspn(c, "`"))
		longest = RTE_MAX(longest, strspn(c, "`"));
	fence = memset(cli_need(calloc(1, longest + 2)), '`', longest + 1);
	f = cli_need(open_memstream(&code, &len));
	fprintf(f, "%s ", fence);
	/* Renderers differ on whether a backslash undoes the one that escapes a bar. */
	for (const char *c = visible; *c != '\0'; c++) {
		if (in_table && *c == '\\' && c[1] == '|')
			fputs("\\x5c", f);
		else
			fprintf(f, "%s%c", in_table && *c == '|' ? "\\" : "", *c);
	}
	fprintf(f, " %s", fence);
	cli_need_ok(fclose(f));
	free(fence);
	free(visible);
	return code;
}

/* Takes the text over. */
static void
put_code(char *text, bool in_table)
{
	char *code = as_code(text, in_table);

	fputs(code, stdout);
	free(code);
	free(text);
}

static void
put_cells(struct cells cells)
{
	fputs("| ", stdout);
	put_code(cells.label, true);
	printf(" | %s | %s | %s |", cells.baseline.text, cells.candidate.text, cells.change.text);
	if (cells.range[0] != '\0')
		printf(strcmp(cells.verdict, "regression") == 0 ? " %s | **%s** |" : " %s | %s |",
		       cells.range, cells.verdict);
	putchar('\n');
}

static void
put_region_cells(const json_t *region, struct cells cells)
{
	fputs("| ", stdout);
	put_code(words_of_region(region), true);
	putchar(' ');
	put_cells(cells);
}

static void
put_verdict(const json_t *result)
{
	char *metric = as_code(doc_text(result, "metric"), false);
	char *words = words_of_verdict(result, metric);

	printf("**dpdk-pmu: %s**: %s\n", doc_text(result, "verdict"), words);
	free(words);
	free(metric);
}

void
diff_markdown(const json_t *result)
{
	json_t *entry, *event;
	const char *name;
	size_t i;

	put_verdict(result);
	puts("\n| Region | Per packet | Baseline | Candidate | Change | Range | Verdict |\n"
	     "|---|---|--:|--:|--:|--:|---|");
	json_array_foreach(doc_at(result, "regions"), i, entry) {
		json_object_foreach(doc_at(entry, "events"), name, event)
			put_region_cells(entry, cells_of_event(name, event));
		json_object_foreach(doc_at(entry, "metrics"), name, event)
			put_region_cells(entry, cells_of_metric(name, event));
	}
	json_object_foreach(doc_at(result, "sockets"), name, event) {
		fputs("| " SOCKETS_HEADING " ", stdout);
		put_cells(cells_of_event(name, event));
	}
	for (unsigned int kind = 0; kind < PART_KINDS; kind++) {
		json_array_foreach(doc_at(result, part_kinds[kind].key), i, entry) {
			if (i == 0)
				printf("\n| %s, in each side's quietest run | Baseline | Candidate "
				       "| "
				       "Change |\n|---|--:|--:|--:|\n",
				       part_kinds[kind].heading);
			put_cells(cells_of_part(entry));
		}
	}
	printf("\n%s\n\n", doc_text(result, "basis"));
	for (unsigned int side = 0; side < SIDES; side++) {
		printf("- The %s: ", side_names[side]);
		put_code(words_of_side(result, side_names[side]), false);
		putchar('\n');
	}
	json_array_foreach(doc_at(result, "warnings"), i, entry) {
		fputs("- **Warning:** ", stdout);
		put_code(cli_format("%s", json_string_value(entry)), false);
		putchar('\n');
	}
}
