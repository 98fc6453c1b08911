/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <string.h>

#include "report/outside.h"
#include "report/words.h"

/* A rarer event says more as each lcore's total. */
#define LEAST_PER_PACKET 0.001

struct writer {
	outside_put put;
	const void *arg;
};

static void
put_counts(struct writer writer, const json_t *entry, bool is_total, bool has_metrics)
{
	const char *key = is_total ? "total" : "per_item", *name;
	char *text = NULL;
	json_t *splits = has_metrics ? words_splits(entry) : NULL, *value;
	size_t i;

	json_object_foreach(doc_at(entry, "events"), name, value)
		if (is_total || doc_number(value, key) >= LEAST_PER_PACKET)
			cli_extend(&text, ", %s%s %s%s%s", doc_flag(value, "estimate") ? "~" : "",
				   units_amount(value, key, units_of(value)).text,
				   units_name(value), units_name(value)[0] != '\0' ? " " : "",
				   name);
	json_object_foreach(has_metrics ? doc_at(entry, "metrics") : NULL, name, value)
		if (!words_is_in_split(entry, name))
			cli_extend(&text, ", %s=%s", name, units_metric(entry, name).text);
	if (text != NULL)
		writer.put(writer.arg, is_total ? 4 : 2,
			   cli_format("%s:%s", is_total ? "In all" : "Per packet", text + 1));
	json_array_foreach(splits, i, value)
		writer.put(writer.arg, 4, cli_format("%s", json_string_value(value)));
	json_decref(splits);
	free(text);
}

static void
put_cost(struct writer writer, const json_t *process)
{
	json_int_t nb_lcores = doc_integer(process, "lcores");
	char *text;

	if (isnan(doc_number(process, "received"))) {
		writer.put(writer.arg, 2, cli_format("Its packets are not known."));
		return;
	}
	writer.put(writer.arg, 2,
		   cli_format("%.0f packets received and %.0f sent: %s/s %s",
			      doc_number(process, "received"), doc_number(process, "sent"),
			      units_count(doc_number(process, "items_per_second")).text,
			      doc_text(process, "items_are")));
	if (isnan(doc_number(process, "ns_per_item")))
		return;
	text = cli_format("%s per packet on %lld lcore%s, spinning included",
			  units_time(doc_number(process, "ns_per_item")).text, nb_lcores,
			  nb_lcores == 1 ? "" : "s");
	if (!isnan(doc_number(process, "busy_ns_per_item")))
		cli_extend(&text, ", or %s of what the application calls busy",
			   units_time(doc_number(process, "busy_ns_per_item")).text);
	writer.put(writer.arg, 2, text);
	put_counts(writer, process, false, nb_lcores > 1);
}

static void
put_lcore(struct writer writer, const json_t *lcore, const json_t *own)
{
	char *names = words_lcore_names(lcore);
	char *text =
		cli_format("lcore %lld (%s, tid %lld) is %s: %s on its CPU, %s waiting for it",
			   doc_integer(lcore, "lcore"), names, doc_integer(own, "tid"),
			   doc_text(own, "state"), units_share(doc_number(own, "cpu_share")).text,
			   units_share(doc_number(own, "waiting_share")).text);

	if (!isnan(doc_number(lcore, "busy_share")))
		cli_extend(&text, ", %s busy", units_share(doc_number(lcore, "busy_share")).text);
	writer.put(writer.arg, 2, text);
	if (doc_flag(lcore, "measured"))
		put_counts(writer, own, true, true);
	free(names);
}

void
outside_text(const json_t *document, const json_t *process, outside_put put, const void *arg)
{
	struct writer writer = { put, arg };
	const json_t *entry;
	size_t i;

	put_cost(writer, process);
	json_array_foreach(doc_at(document, "ports"), i, entry)
		if (doc_integer(entry, "pid") == doc_integer(process, "pid") &&
		    doc_at(entry, "ipackets") != NULL)
			put(arg, 2,
			    cli_format("port %lld (%s): %.0f received, %.0f sent",
				       doc_integer(entry, "port"), doc_text(entry, "name"),
				       doc_number(entry, "ipackets"),
				       doc_number(entry, "opackets")));
	json_array_foreach(doc_at(document, "lcores"), i, entry)
		if (doc_integer(entry, "pid") == doc_integer(process, "pid") &&
		    doc_at(entry, "outside") != NULL)
			put_lcore(writer, entry, doc_at(entry, "outside"));
}
