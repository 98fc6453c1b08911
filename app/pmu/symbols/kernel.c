/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The running kernel's names. */

#include <stdio.h>
#include <string.h>

#include "symbols/object.h"

/* A new string, which is empty if the file cannot be read. */
static char *
read_text(const char *path)
{
	FILE *file = fopen(path, "re");
	char *text = NULL;
	size_t room = 0;
	ssize_t size = file != NULL ? getdelim(&text, &room, '\0', file) : -1;

	if (file != NULL)
		fclose(file);
	if (size > 0)
		return text;
	free(text);
	return cli_need(strdup(""));
}

char *
kernel_read_symbols(struct ranges *functions, bool with_modules)
{
	char *text = read_text("/proc/kallsyms"), *rest = text, *line;

	/* Such as "ffffffffc0a01000 t name\t[module]". Addresses are 0 for those not allowed them.
	 */
	while ((line = strsep(&rest, "\n")) != NULL) {
		uint64_t start = strtoull(line, &line, 16);
		char *tab = strchr(line, '\t');

		if (start != 0 && strlen(line) > 3 && (tab == NULL || with_modules))
			ranges_add(functions,
				   &(struct range){ start, start,
						    .rank = strchr("tTwW", line[1]) == NULL ? 0 :
							    line[3] == '_'		    ? 1 :
											      2,
						    .name = line + 3 });
	}
	ranges_sort(functions);
	/*
	 * No sizes are given, so a function ends at its module's next symbol. Beyond the last may
	 * be code that was loaded later.
	 */
	for (size_t i = 0; i + 1 < functions->count; i++) {
		struct range *symbol = &functions->at[i];

		if (symbol->rank > 0 && strcmp(symbol->name, "_etext") != 0 &&
		    strcmp(symbol->name, "_einittext") != 0 &&
		    strcmp(strchrnul(symbol->name, '\t'), strchrnul(symbol[1].name, '\t')) == 0)
			symbol->end = symbol[1].start;
	}
	return text;
}
