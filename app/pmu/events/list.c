/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <string.h>

#include <rte_pmu_event.h>
#include <rte_pmu_socket.h>

#include "commands.h"
#include "events/check.h"
#include "text.h"

#define NAME_COLUMNS 44
#define PMU_COLUMNS 20
#define UNIT_COLUMNS 8

static json_t *
status_json(json_t *row, int status)
{
	json_object_set_new(row, "countable", json_boolean(status == 0));
	if (status < 0)
		json_object_set_new(row, "reason", cli_json_string(rte_pmu_last_error()));
	return cli_need(row);
}

static int
add_event(const struct rte_pmu_event *event, int status, void *rows)
{
	json_t *row = json_pack("{so so so sf so}", "name", cli_json_string(event->name), "pmu",
				cli_json_string(event->pmu), "unit", cli_json_string(event->unit),
				"scale", event->scale, "description",
				cli_json_string(event->description));

	return json_array_append_new(rows, status_json(row, status));
}

static json_t *
socket_set_json(const struct rte_pmu_metric_set *set)
{
	json_t *out = json_pack("{ss ss ss sb}", "name", set->name, "description", set->description,
				"events", set->events, "countable", true);
	json_t *counts = sockets_try(set->name, false), *count;
	size_t i;

	json_array_foreach(counts, i, count)
		if (!get_flag(count, "countable"))
			json_object_update_new(out,
					       json_pack("{sb sO}", "countable", false, "reason",
							 json_object_get(count, "reason")));
	json_decref(counts);
	return cli_need(out);
}

static void
keep_best(const struct rte_pmu_trial *trial, void *arg)
{
	int *status = arg;

	*status = *status == 0 ? 0 : trial->status;
}

/* A set of sets goes on without those that fail, and counts if any of them does. */
static int
try_set(const struct rte_pmu_metric_set *set)
{
	int best = -ENODEV;

	return rte_pmu_event_try(set->name, keep_best, &best) ?: best;
}

static json_t *
list_sets(const char *pattern)
{
	const struct rte_pmu_metric_set *set;
	json_t *rows = cli_need(json_array());

	for (unsigned int i = 0; (set = rte_pmu_metric_set_get(i)) != NULL; i++)
		if (pattern == NULL || strcasestr(set->name, pattern) != NULL)
			json_array_append_new(rows,
					      status_json(json_pack("{ss ss ss}", "name", set->name,
								    "description", set->description,
								    "events", set->events),
							  try_set(set)));
	for (unsigned int i = 0; (set = rte_pmu_socket_set_get(i)) != NULL; i++)
		if (pattern == NULL || strcasestr(set->name, pattern) != NULL)
			json_array_append_new(rows, socket_set_json(set));
	return rows;
}

/* A name is never cut, since it is there to be copied. */
static void
print_cell(const char *text, unsigned int columns)
{
	text_put_padded(stdout, text, RTE_MAX(columns, text_width(text)));
	putchar(' ');
}

static void
print_detail(const char *text)
{
	if (text[0] == '\0')
		return;
	fputs("    ", stdout);
	text_put_wrapped(stdout, text, 4);
}

/* Hundreds of events are refused for one reason, which is given once, without the event's name. */
static void
print_rows(const json_t *rows, json_t *reasons)
{
	const json_t *row;
	size_t i;

	json_array_foreach(rows, i, row) {
		const char *reason = get_text(row, "reason"), *rest = strstr(reason, ": ");

		print_cell(get_text(row, "name"), NAME_COLUMNS);
		print_cell(json_object_get(row, "pmu") != NULL ? get_text(row, "pmu") :
								 "(metric set)",
			   PMU_COLUMNS);
		print_cell(get_text(row, "unit"), UNIT_COLUMNS);
		reason = rest != NULL ? rest + 2 : reason;
		if (reason[0] != '\0' && json_object_get(reasons, reason) == NULL)
			json_object_set_new(
				reasons, reason,
				json_integer((json_int_t)json_object_size(reasons) + 1));
		if (reason[0] == '\0')
			puts("yes");
		else
			printf("no [%d]\n", (int)get_integer(reasons, reason));
		print_detail(get_text(row, "description"));
		print_detail(get_text(row, "events"));
	}
}

static void
print_text(const json_t *events, const json_t *sets)
{
	json_t *reasons = cli_need(json_object()), *number;
	const char *reason;

	printf("%-*s %-*s %-*s %s\n", NAME_COLUMNS, "NAME", PMU_COLUMNS, "PMU", UNIT_COLUMNS,
	       "UNIT", "COUNTS NOW");
	print_rows(events, reasons);
	print_rows(sets, reasons);
	if (json_object_size(reasons) > 0)
		putchar('\n');
	/* Not folded, so that a command in one can be copied. */
	json_object_foreach(reasons, reason, number) {
		printf("[%d] ", (int)json_integer_value(number));
		text_put(stdout, reason);
		putchar('\n');
	}
	json_decref(reasons);
}

static int
list(int argc, char **argv)
{
	static const struct option options[] = {
		{ "format", required_argument, NULL, 'f' },
		CLI_VENDOR_EVENTS_OPTION,
		{ NULL },
	};
	json_t *events = cli_need(json_array()), *sets, *out;
	const char *pattern;
	int json = 0;

	while (cli_option(argc, argv, "", options) != -1)
		json = cli_is_json(optarg);
	if (argc - optind > 1)
		cli_usage("list takes one pattern. Put it in quotes if it has a '*'.");
	pattern = argv[optind];
	if (rte_pmu_event_list(pattern, add_event, events) < 0)
		cli_fail("%s", rte_pmu_last_error());
	sets = list_sets(pattern);
	out = json_pack("{so so}", "events", events, "sets", sets);
	if (json_array_size(events) + json_array_size(sets) == 0)
		cli_note("no event matches \"%s\".", pattern);
	else if (!json)
		print_text(events, sets);
	if (json)
		cli_json_print(cli_need(out));
	json_decref(out);
	return EXIT_SUCCESS;
}

const struct command list_command = {
	.name = "list",
	.summary = "list this machine's events and metric sets",
	.help = "Usage: dpdk-pmu list [OPTIONS] [PATTERN]\n\n"
		"List this machine's events and metric sets, and whether this user can count\n"
		"each now. PATTERN is part of a name, a PMU's name or a shell pattern, in any\n"
		"case. \"@\" shows the metric sets. Events are only opened: \"check -e\" also\n"
		"finds one that opens but stays at 0.\n\n"
		"  --format FORMAT      text (the default) or json\n"
		"  --vendor-events DIR  Intel's perfmon or Linux's pmu-events, for their names\n",
	.run = list,
};
