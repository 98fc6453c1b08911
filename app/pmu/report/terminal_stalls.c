/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The text report's stalls: the longest, then all of them by cause, and then the noise. */

#include <string.h>

#include "report/terminal.h"
#include "text.h"

#define MAX_SLOW 10
#define MAX_GROUPS 10
#define MAX_NOISES 10
#define MAX_GROUP_LCORES 4

static void
put_tally(const json_t *entry, const char *lcores)
{
	text_put_wrapped(stdout, doc_text(entry, "text"),
			 printf("  %9s %9s %9s  %-9s  ", TIME(entry, "total_ns"),
				COUNT(entry, "count"), TIME(entry, "longest_ns"), lcores));
}

static void
put_group(const json_t *group)
{
	const json_t *ids = doc_at(group, "lcores");
	char *lcores = NULL;

	if (json_array_size(ids) > MAX_GROUP_LCORES)
		cli_extend(&lcores, "%zu lcores", json_array_size(ids));
	else
		for (size_t i = 0; i < json_array_size(ids); i++)
			cli_extend(&lcores, "%s%lld", i > 0 ? "," : "",
				   json_integer_value(json_array_get(ids, i)));
	put_tally(group, lcores);
	free(lcores);
}

static void
put_noise(const json_t *noise)
{
	put_tally(noise, PLACE(noise));
}

static void
put_tallies(const json_t *list, size_t most, const char *heading, double threshold,
	    void (*put)(const json_t *entry))
{
	if (json_array_size(list) == 0)
		return;
	printf("\n%s %s\n  %9s %9s %9s  %-9s  %s\n", heading, units_time(threshold).text, "total",
	       "count", "longest", "lcores", "cause");
	for (size_t i = 0; i < RTE_MIN(json_array_size(list), most); i++)
		put(json_array_get(list, i));
	if (json_array_size(list) > most)
		terminal_line(2, "--format json has the rest.");
}

void
terminal_stalls(const json_t *summary)
{
	const json_t *calls = doc_at(summary, "slow_calls");
	double threshold = doc_number(summary, "stall_threshold_ns");

	if (json_array_size(calls) > 0)
		puts("\nSLOWEST CALLS AND GAPS");
	terminal_calls(2, calls, MAX_SLOW);
	put_tallies(doc_at(summary, "stall_groups"), MAX_GROUPS, "STALLS BY CAUSE, each at least",
		    threshold, put_group);
	put_tallies(doc_at(summary, "noise"), MAX_NOISES, "NOISE, each under", threshold,
		    put_noise);
}
