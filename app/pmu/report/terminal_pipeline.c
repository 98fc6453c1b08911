/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The text report's pipeline and rings. */

#include "report/terminal.h"
#include "text.h"

#define MAX_LINKS 32
#define MAX_RINGS 16
#define MAX_NAMES 3

static void
add_names(char **text, const json_t *names, const char *none)
{
	size_t count = json_array_size(names);

	if (count == 0)
		cli_extend(text, "%s", none);
	for (size_t i = 0; i < RTE_MIN(count, (size_t)MAX_NAMES); i++)
		cli_extend(text, "%s%s", i > 0 ? ", " : "",
			   json_string_value(json_array_get(names, i)) ?: "?");
	if (count > MAX_NAMES)
		cli_extend(text, " and %zu more", count - MAX_NAMES);
}

static void
put_stage(const json_t *stage)
{
	bool is_seen = !isnan(doc_number(stage, "busy_share"));
	char *way = NULL;

	add_names(&way, doc_at(stage, "inputs"), "not seen");
	if (is_seen || json_array_size(doc_at(stage, "outputs")) > 0) {
		cli_extend(&way, " -> ");
		add_names(&way, doc_at(stage, "outputs"), "not seen");
	}
	text_put_wrapped(stdout, way,
			 printf("  lcore %-9s %9s %10s %6s %6s %-5s  ", PLACE(stage),
				COUNT(stage, "items_per_second"), TIME(stage, "ns_per_item"),
				SHARE(stage, "busy_share"), SHARE(stage, "load"),
				doc_flag(stage, "limits_rate") ? "LIMIT" : ""));
	free(way);
}

static struct short_text
end_of(const json_t *link, const char *lcore, const char *pid)
{
	struct short_text text = { "?" };
	json_t *place =
		json_pack("{sO sO}", "lcore", doc_at(link, lcore), "pid", doc_at(link, pid));

	if (!isnan(doc_number(link, lcore)))
		text = units_place(place);
	json_decref(place);
	return text;
}

static double
fullness(const json_t *entry)
{
	/* One that stands still is of less interest than any that moves, however full. */
	return fmax(doc_number(entry, "high_water") / doc_number(entry, "size"), 0) +
	       (doc_number(entry, "items_per_second") > 0);
}

static void
put_depths(const json_t *entry)
{
	printf(" %9s %10s %10s %9s\n", COUNT(entry, "items_per_second"), COUNT(entry, "mean_depth"),
	       COUNT(entry, "high_water"), COUNT(entry, "size"));
}

static void
put_table(const char *title, const json_t *list, size_t most, void (*put_name)(const json_t *entry))
{
	bool *chosen = choose_heaviest(list, most, fullness);
	const json_t *entry;
	size_t i;

	json_array_foreach(list, i, entry) {
		if (i == 0)
			printf("\n%-50s %9s %10s %10s %9s\n", title, "objects/s", "mean depth",
			       "high water", "size");
		if (!chosen[i])
			continue;
		put_name(entry);
		put_depths(entry);
	}
	if (json_array_size(list) > most)
		terminal_line(2, "These are the fullest of %zu. --format json has them all.",
			      json_array_size(list));
	free(chosen);
}

static void
put_link_name(const json_t *link)
{
	char *name = cli_format("lcore %s -> %s by %s", end_of(link, "from", "from_pid").text,
				end_of(link, "to", "to_pid").text, doc_text(link, "via"));

	text_put_name(stdout, name, 2, 50);
	free(name);
}

static void
put_ring_name(const json_t *ring)
{
	text_put_name(stdout, doc_text(ring, "name"), 2, 50);
}

void
terminal_pipeline(const json_t *summary)
{
	const json_t *pipeline = doc_at(summary, "pipeline"), *stage;
	size_t i;

	json_array_foreach(doc_at(pipeline, "stages"), i, stage) {
		if (i == 0)
			printf("\n%-17s %9s %10s %6s %6s %-5s  %s\n", "PIPELINE", "packets/s",
			       "per packet", "busy", "load", "", "from -> to");
		put_stage(stage);
	}
	if (i > 0)
		terminal_line(2, "%s", doc_text(pipeline, "text"));
	put_table("LINKS", doc_at(pipeline, "links"), MAX_LINKS, put_link_name);
	put_table("RINGS", doc_at(summary, "rings"), MAX_RINGS, put_ring_name);
}
