/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <string.h>

#include "top/top.h"

json_t *
view_create(void)
{
	return cli_need(json_pack("{si s[] s[] s[] s[] s[] s[] s[] s[] s[] s[] s[] s[]}", "version",
				  SUMMARY_VERSION, "warnings", "warning_ids", "processes", "lcores",
				  "regions", "region_totals", "ports", "queues", "mempools",
				  "outside", "function_totals", "sockets"));
}

/* Both recordings cover the lcore's time. False if the view does not have the lcore yet. */
static bool
join_lcore(json_t *view, json_t *lcore)
{
	double elapsed = doc_number(lcore, "elapsed_ns"), busy;
	json_t *known;
	bool measured;
	size_t i;

	json_array_foreach(doc_at(view, "lcores"), i, known) {
		if (doc_integer(known, "pid") != doc_integer(lcore, "pid") ||
		    doc_integer(known, "lcore") != doc_integer(lcore, "lcore"))
			continue;
		busy = fmax(doc_number(lcore, "busy_share") * elapsed,
			    doc_number(known, "busy_share") * doc_number(known, "elapsed_ns"));
		elapsed = fmax(elapsed, doc_number(known, "elapsed_ns"));
		measured = doc_flag(lcore, "measured") || doc_flag(known, "measured");
		if (doc_text(lcore, "state")[0] != '\0')
			json_object_update(known, lcore);
		json_object_set_new(known, "busy_share", summary_real(busy / elapsed));
		json_object_set_new(known, "elapsed_ns", summary_real(elapsed));
		json_object_set_new(known, "measured", json_boolean(measured));
		return true;
	}
	return false;
}

static void
add_process(json_t *view, json_t *process, bool joins, bool has_ports)
{
	json_t *processes = doc_at(view, "processes");
	size_t last = json_array_size(processes) - 1;
	json_t *paths;

	if (!joins) {
		json_array_append(processes, process);
		return;
	}
	paths = json_copy(doc_at(json_array_get(processes, last), "recordings"));
	json_array_extend(paths, doc_at(process, "recordings"));
	/* Drops become rates by the process's times, so those must be from the same recording. */
	if (has_ports)
		json_array_set(processes, last, process);
	json_object_set_new(json_array_get(processes, last), "recordings", paths);
}

void
view_add(json_t *view, const json_t *summary, const char *state, bool joins)
{
	static const char *const lists[] = { "lcores",	"regions",	  "region_totals",
					     "ports",	"queues",	  "mempools",
					     "outside", "function_totals" };
	/* An old library's telemetry lacks these, and a view is the same from any input. */
	static const char *const left_out[] = { "measuring_cost_ns", "spans", "bursts",
						"mean_burst" };
	json_t *process = json_copy(json_array_get(doc_at(summary, "processes"), 0));
	json_t *entry;
	size_t i;

	json_object_set_new(process, "state", json_string(state));
	json_object_set(process, "start_ns", doc_at(summary, "start_ns"));
	json_object_set(process, "end_ns", doc_at(summary, "end_ns"));
	for (size_t list = 0; list < RTE_DIM(lists); list++) {
		json_array_foreach(doc_at(summary, lists[list]), i, entry) {
			entry = cli_need(json_copy(entry));
			json_object_set(entry, "pid", doc_at(process, "pid"));
			for (size_t key = 0; key < RTE_DIM(left_out); key++)
				json_object_del(entry, left_out[key]);
			if (!joins || strcmp(lists[list], "lcores") != 0 ||
			    !join_lcore(view, entry))
				json_array_append(doc_at(view, lists[list]), entry);
			json_decref(entry);
		}
	}
	json_array_foreach(doc_at(summary, "warnings"), i, entry)
		warnings_put_one(
			view, json_string_value(json_array_get(doc_at(summary, "warning_ids"), i)),
			json_string_value(entry));
	view_add_sockets(view, summary, process, joins);
	add_process(view, process, joins, json_array_size(doc_at(summary, "ports")) > 0);
	json_decref(process);
}

bool
view_is_running(const json_t *view)
{
	const json_t *process;
	size_t i;

	json_array_foreach(doc_at(view, "processes"), i, process)
		if (strcmp(doc_text(process, "state"), RUNNING) == 0)
			return true;
	return false;
}
