/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Folded stacks: "process;lcore;module;function samples". A sample has no call stack of its own. */

#include <stdlib.h>
#include <string.h>

#include "export/export.h"
#include "text.h"

static void
put_frame(const char *name, char after)
{
	char *copy = cli_need(strdup(name));

	for (char *c = copy; (c = strchr(c, ';')) != NULL;)
		*c = ':';
	text_put(stdout, copy);
	putchar(after);
	free(copy);
}

static void
put_process(const json_t *processes, const json_t *function)
{
	const json_t *process;
	size_t i;

	json_array_foreach(processes, i, process) {
		if (doc_number(process, "pid") != doc_number(function, "pid"))
			continue;
		/* Without a pid, the lines of two runs can be set against each other. */
		put_frame(doc_text(process, "program"), json_array_size(processes) > 1 ? '-' : ';');
		if (json_array_size(processes) > 1)
			printf("%.0f;", doc_number(process, "pid"));
		return;
	}
}

static void
end(const json_t *summary)
{
	const json_t *functions = doc_at(summary, "functions"), *function;
	size_t i;

	if (json_array_size(functions) == 0)
		cli_fail("there are no samples in this run, or none that pass the filters. Record "
			 "with --sample cpu-clock/1000000, or set RTE_PMU_SAMPLE.");
	export_start();
	json_array_foreach(functions, i, function) {
		put_process(doc_at(summary, "processes"), function);
		printf("lcore %.0f;", doc_number(function, "lcore"));
		if (doc_text(function, "module")[0] != '\0')
			put_frame(doc_text(function, "module"), ';');
		put_frame(doc_text(function, "function"), ' ');
		printf("%.0f\n", doc_number(function, "samples"));
	}
}

const struct exporter export_folded = { .end = end };
