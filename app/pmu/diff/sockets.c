/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The machine's figures per packet, which are shown beside the regions' and judge nothing. */

#include "diff/diff.h"

json_t *
sockets_of(const json_t *summary)
{
	json_t *values = cli_need(json_object()), *entry;
	size_t i;

	/* The sums over several sockets come last, and so are the ones that stay. */
	json_array_foreach(json_object_get(summary, "sockets"), i, entry) {
		bool is_share = !isnan(get_number(entry, "share"));

		json_object_set_new(
			values, get_text(entry, "name"),
			json_pack("{sb so sb}", "share", is_share, "value",
				  summary_real(get_number(entry, is_share ? "share" : "per_item")),
				  "estimate", get_flag(entry, "estimate")));
	}
	return values;
}

static json_t *
relative(double change, double base)
{
	return summary_real(change == 0 ? 0 : change / base);
}

/* NULL if some run lacks it. */
static json_t *
compare_figure(const struct question *question, const char *name)
{
	struct series sides[SIDES] = { { .items = INFINITY }, { .items = INFINITY } };
	json_t *out = cli_need(json_object()), *run;
	struct estimate estimate;
	bool is_estimate = false, is_share = false;
	double base;
	size_t i;

	for (unsigned int side = 0; side < SIDES; side++) {
		json_t *values = cli_need(json_array());

		json_array_foreach(question->runs[side], i, run) {
			const json_t *own = json_object_get(json_object_get(run, "sockets"), name);

			series_add(&sides[side], get_number(own, "value"));
			json_array_append_new(values, summary_real(get_number(own, "value")));
			is_estimate |= get_flag(own, "estimate");
			is_share |= get_flag(own, "share");
		}
		json_object_set_new(out, side_names[side],
				    json_pack("{so so}", "per_item", summary_real(sides[side].mean),
					      "runs", values));
	}
	if (!isfinite(sides[0].mean + sides[1].mean)) {
		json_decref(out);
		return NULL;
	}
	estimate = estimate_change(sides, name);
	base = sides[0].mean;
	json_object_update_new(out, json_pack("{sb sb so so so}", "share", is_share, "estimate",
					      is_estimate, "change",
					      relative(sides[1].mean - base, base), "low",
					      relative(estimate.low, base), "high",
					      relative(estimate.high, base)));
	return out;
}

json_t *
compare_sockets(const struct question *question, struct warnings *warnings)
{
	json_t *out = cli_need(json_object()), *names = cli_need(json_object()), *value;
	const char *name;
	size_t i;

	for (unsigned int side = 0; side < SIDES; side++)
		json_array_foreach(question->runs[side], i, value)
			json_object_update(names, json_object_get(value, "sockets"));
	json_object_foreach(names, name, value)
		if (json_object_set_new(out, name, compare_figure(question, name)) < 0)
			WARN(warnings, "socket-not-in-all",
			     "Not every run has the sockets' {names} per packet.", .name = name);
	json_decref(names);
	return out;
}
