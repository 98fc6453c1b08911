/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* What came of trying an event, as check shows it. */

#include <stdlib.h>
#include <string.h>

#include <rte_pmu_metric.h>

#include "events/check.h"
#include "text.h"

#define SEPARATORS ",{} \t\r\n"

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

	if (trial->set != NULL)
		json_object_set_new(row, "set", cli_json_string(trial->set));
	if (trial->status == 0) {
		json_object_set_new(row, "pmu", cli_json_string(trial->pmu));
		json_object_set_new(row, "cost_ns", json_real(trial->cost_ns));
		json_object_set_new(row, "costly", json_boolean(trial->is_costly));
	} else {
		json_object_set_new(row, "reason", cli_json_string(trial->note));
	}
	return row;
}

/* The whole of "PMU/TERMS,name=LABEL/MODIFIERS" in a list, or NULL. */
static char *
find_labelled(const char *list, const char *label)
{
	char *term = cli_format("name=%s", label);
	const char *start = list, *end;

	while ((start = strstr(start, term)) != NULL && strcspn(start, ",/ ") != strlen(term))
		start++;
	free(term);
	end = start != NULL ? strchr(start, '/') : NULL;
	start = end != NULL ? memrchr(list, '/', start - list) : NULL;
	if (start == NULL)
		return NULL;
	while (start > list && strchr(SEPARATORS, start[-1]) == NULL)
		start--;
	return cli_format("%.*s", (int)(end + strcspn(end, SEPARATORS) - start), start);
}

char *
trial_spelling(const char *name, const char *list)
{
	const struct rte_pmu_metric_set *set;
	char *found = find_labelled(list, name);

	for (unsigned int i = 0; found == NULL && (set = rte_pmu_metric_set_get(i)) != NULL; i++)
		found = find_labelled(set->events, name);
	return found != NULL ? found : cli_format("%s", name);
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
	const char *latest = "";
	const json_t *row;
	size_t i;

	printf("\n%-44s%-12s%s\n", "EVENT", "READ PATH", "COST OF A READ");
	json_array_foreach(rows, i, row) {
		const char *set = get_text(row, "set");

		if (get_flag(row, "countable") && strcmp(set, latest) != 0) {
			fputs("In the turns of ", stdout);
			text_put(stdout, set);
			puts(":");
		}
		latest = set;
		text_put_padded(stdout, get_text(row, "name"), 43);
		if (get_flag(row, "countable"))
			printf(" %-12s%.0f ns%s\n", get_text(row, "path"),
			       get_number(row, "cost_ns"),
			       get_flag(row, "stays_at_zero") ? ", but it stays at 0" : "");
		else
			puts(" does not count");
	}
}
