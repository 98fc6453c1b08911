/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* A recording that the command writes itself, and what it tells the user of that. */

#include "record/record.h"
#include "store/store.h"

void
keeper_open(struct keeper *keeper, const char *folder, const json_t *lines,
	    const struct pmu_limits *limits)
{
	int ret = pmu_store_open(&keeper->store, folder, lines, limits);

	if (ret < 0)
		cli_fail("cannot make a recording in %s: %s.", folder, pmu_store_strerror(ret));
}

void
keeper_add(struct keeper *keeper, json_t *lines)
{
	json_t *all = keeper->names ?: cli_need(json_array()), *line;
	size_t i, nb_names;
	int ret, error;

	json_array_extend(all, lines);
	nb_names = json_array_size(all);
	json_array_foreach(all, i, line) {
		if (json_object_get(line, "lines") == NULL)
			continue;
		pmu_json_put(line, "lost", get_integer(line, "lost") + keeper->lost);
		nb_names = i;
	}
	ret = pmu_store_add(keeper->store, all);
	while (json_array_size(all) > (ret < 0 ? nb_names : 0))
		json_array_remove(all, json_array_size(all) - 1);
	keeper->names = all;
	keeper->lost += ret < 0;
	keeper->error = keeper->error ?: ret;
	error = pmu_store_error(keeper->store) ?: ret;
	/* At once, since the end may be months away. */
	if (error < 0 && error != keeper->told)
		cli_note("cannot write %s: %s.", pmu_store_path(keeper->store),
			 pmu_store_strerror(error));
	keeper->told = error ?: keeper->told;
}

bool
keeper_close(struct keeper *keeper)
{
	int ret;

	while (pmu_store_tidy(keeper->store) > 0)
		continue;
	ret = pmu_store_flush(keeper->store) ?: keeper->error;
	if (ret < 0)
		cli_note("part of the recording %s is lost: %s.", pmu_store_path(keeper->store),
			 pmu_store_strerror(ret));
	pmu_store_close(keeper->store);
	json_decref(keeper->names);
	return ret == 0;
}
