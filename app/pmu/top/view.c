/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <string.h>

#include "top/top.h"

json_t *
view_create(void)
{
	return cli_need(json_pack("{si s[] s[] s[] s[] s[] s[]}", "version", SUMMARY_VERSION,
				  "warnings", "processes", "lcores", "regions", "region_totals",
				  "ports"));
}

void
view_warn(json_t *view, const char *words)
{
	append_once(json_object_get(view, "warnings"), cli_json_string(words));
}

void
view_add(json_t *view, const json_t *summary, const char *state)
{
	static const char *const lists[] = { "lcores", "regions", "region_totals", "ports" };
	/* Telemetry does not have these, and a view is the same from either source. */
	static const char *const left_out[] = { "measuring_cost_ns", "spans", "bursts",
						"mean_burst" };
	json_t *process = json_copy(json_array_get(json_object_get(summary, "processes"), 0));
	json_t *entry;
	size_t i;

	json_object_set_new(process, "state", json_string(state));
	json_object_set(process, "start_ns", json_object_get(summary, "start_ns"));
	json_object_set(process, "end_ns", json_object_get(summary, "end_ns"));
	for (size_t list = 0; list < RTE_DIM(lists); list++) {
		json_array_foreach(json_object_get(summary, lists[list]), i, entry) {
			entry = cli_need(json_copy(entry));
			json_object_set(entry, "pid", json_object_get(process, "pid"));
			for (size_t key = 0; key < RTE_DIM(left_out); key++)
				json_object_del(entry, left_out[key]);
			json_array_append_new(json_object_get(view, lists[list]), entry);
		}
	}
	json_array_foreach(json_object_get(summary, "warnings"), i, entry)
		view_warn(view, json_string_value(entry));
	json_array_append_new(json_object_get(view, "processes"), process);
}

bool
view_is_running(const json_t *view)
{
	const json_t *process;
	size_t i;

	json_array_foreach(json_object_get(view, "processes"), i, process)
		if (strcmp(get_text(process, "state"), RUNNING) == 0)
			return true;
	return false;
}
