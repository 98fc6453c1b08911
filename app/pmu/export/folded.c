/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Folded stacks: "process;lcore;outermost;...;innermost samples". Samples that were taken without
 * stacks have the module in place of their callers.
 */

#include <stdlib.h>
#include <string.h>

#include "export/export.h"
#include "report/units.h"
#include "text.h"

static void
put_name(const char *name)
{
	char *copy = cli_need(strdup(name));

	for (char *c = copy; (c = strchr(c, ';')) != NULL;)
		*c = ':';
	text_put(stdout, copy);
	free(copy);
}

static void
put_frame(const char *name, char after)
{
	put_name(name);
	putchar(after);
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
put_place(const json_t *summary, const json_t *entry)
{
	put_process(doc_at(summary, "processes"), entry);
	printf("lcore %.0f;", doc_number(entry, "lcore"));
}

static bool
lists(const json_t *stack, const char *key, size_t frame)
{
	const json_t *index;
	size_t i;

	json_array_foreach(doc_at(stack, key), i, index)
		if ((size_t)json_integer_value(index) == frame)
			return true;
	return false;
}

/* Flame graph tools know the kernel's mark, and colour by it. */
static void
put_stack(const json_t *stack)
{
	const json_t *frames = doc_at(stack, "frames");

	for (size_t i = json_array_size(frames); i-- > 0;) {
		put_name(json_string_value(json_array_get(frames, i)));
		printf("%s%c",
		       lists(stack, "kernel", i) ? "_[k]" :
		       lists(stack, "own", i)	 ? " [dpdk-pmu]" :
						   "",
		       i > 0 ? ';' : ' ');
	}
}

static bool
has_stacks(const json_t *stacks, const json_t *function)
{
	const json_t *stack;
	size_t i;

	json_array_foreach(stacks, i, stack)
		if (units_same_place(stack, function))
			return true;
	return false;
}

static void
end(const json_t *summary)
{
	const json_t *functions = doc_at(summary, "functions"), *function;
	const json_t *stacks = doc_at(summary, "stacks"), *stack;
	bool is_done = false;
	size_t i;

	if (json_array_size(functions) == 0)
		cli_fail("there are no samples in this run, or none that pass the filters. Record "
			 "with --stacks or --sample, or set RTE_PMU_SAMPLE.");
	export_start();
	units_start(summary);
	json_array_foreach(stacks, i, stack) {
		put_place(summary, stack);
		put_stack(stack);
		printf("%.0f\n", doc_number(stack, "samples"));
	}
	json_array_foreach(functions, i, function) {
		if (i == 0 || !units_same_place(function, json_array_get(functions, i - 1)))
			is_done = has_stacks(stacks, function);
		if (is_done)
			continue;
		put_place(summary, function);
		if (doc_text(function, "module")[0] != '\0')
			put_frame(doc_text(function, "module"), ';');
		put_frame(doc_text(function, "function"), ' ');
		printf("%.0f\n", doc_number(function, "samples"));
	}
}

const struct exporter export_folded = { .end = end };
