/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* A socket's figures are in a view once, however many of its processes count them. */

#include <string.h>

#include "top/top.h"

static bool
is_same(const json_t *a, const json_t *b)
{
	return json_equal(doc_at(a, "host"), doc_at(b, "host")) &&
	       json_equal(doc_at(a, "socket"), doc_at(b, "socket")) &&
	       json_equal(doc_at(a, "name"), doc_at(b, "name"));
}

static bool
ran_beside(const json_t *view, const json_t *known, const json_t *process)
{
	const json_t *other;
	size_t i;

	if (strcmp(doc_text(process, "state"), RUNNING) == 0)
		return true;
	json_array_foreach(doc_at(view, "processes"), i, other)
		if (json_equal(doc_at(other, "pid"), doc_at(known, "pid")))
			return doc_integer(other, "start_ns") < doc_integer(process, "end_ns") &&
			       doc_integer(process, "start_ns") < doc_integer(other, "end_ns");
	return false;
}

static void
add_packets(json_t *known, const json_t *entry)
{
	double rate = fmax(doc_number(known, "items_per_second"), 0) +
		      fmax(doc_number(entry, "items_per_second"), 0);

	json_object_set_new(known, "items_per_second", summary_real(rate > 0 ? rate : NAN));
	json_object_set_new(known, "per_item",
			    summary_real(doc_number(known, "per_second") / rate));
}

void
view_add_sockets(json_t *view, const json_t *summary, const json_t *process, bool joins)
{
	json_t *all = doc_at(view, "sockets"), *entry;
	size_t i;

	json_array_foreach(doc_at(summary, "sockets"), i, entry) {
		size_t at = 0;
		json_t *known;

		while ((known = json_array_get(all, at)) != NULL && !is_same(known, entry))
			at++;
		if (known == NULL) {
			known = cli_need(json_copy(entry));
			json_object_set(known, "pid", doc_at(process, "pid"));
			json_array_append_new(all, known);
		} else if (!joins && ran_beside(view, known, process)) {
			add_packets(known, entry);
		}
	}
}
