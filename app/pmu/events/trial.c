/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* What came of trying an event, as check shows it. */

#include <string.h>

#include "events/check.h"
#include "text.h"

json_t *
trial_json(const struct rte_pmu_trial *trial)
{
	static const char *const paths[] = {
		[RTE_PMU_PATH_NONE] = "none",
		[RTE_PMU_PATH_DIRECT] = "direct",
		[RTE_PMU_PATH_PAGE] = "user page",
		[RTE_PMU_PATH_SYSCALL] = "read(2)",
	};
	json_t *row = json_pack("{so sb ss}", "name", cli_json_string(trial->name), "countable",
				trial->status == 0, "path", paths[trial->path]);

	if (trial->status == 0) {
		json_object_set_new(row, "pmu", cli_json_string(trial->pmu));
		json_object_set_new(row, "cost_ns", json_real(trial->cost_ns));
		json_object_set_new(row, "costly", json_boolean(trial->is_costly));
	} else {
		json_object_set_new(row, "reason", cli_json_string(trial->note));
	}
	return row;
}

static const char *
trial_cause(const char *message)
{
	const char *rest = strstr(message, ": ");

	return rest != NULL ? rest + 2 : message;
}

bool
trial_same_reason(const char *message, const char *other)
{
	return strcmp(trial_cause(message), trial_cause(other)) == 0;
}

void
trial_print(const json_t *rows)
{
	const json_t *row;
	size_t i;

	printf("\n%-44s%-12s%s\n", "EVENT", "READ PATH", "COST OF A READ");
	json_array_foreach(rows, i, row) {
		text_put_padded(stdout, get_text(row, "name"), 43);
		if (get_flag(row, "countable"))
			printf(" %-12s%.0f ns%s\n", get_text(row, "path"),
			       get_number(row, "cost_ns"),
			       get_flag(row, "stays_at_zero") ? ", but it stays at 0" : "");
		else
			puts(" does not count");
	}
}
