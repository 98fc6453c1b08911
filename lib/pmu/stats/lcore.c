/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "stats/fields.h"
#include "stats/lcore.h"

const char *const pmu_state_names[PMU_STATES] = {
	[PMU_STATE_UNKNOWN] = "unknown", [PMU_STATE_RUNNING] = "running",
	[PMU_STATE_ASLEEP] = "asleep",	 [PMU_STATE_HUNG] = "hung",
	[PMU_STATE_STOPPED] = "stopped",
};

#define FIELD(key, name) { key, offsetof(struct pmu_lcore_figures, name) }

static const struct pmu_field_key fields[] = {
	FIELD("elapsed", elapsed),
	FIELD("pair_cost", pair_cost),
	FIELD("followed", sums.elapsed),
	FIELD("off_cpu", sums.off_cpu),
	FIELD("asleep", sums.asleep),
	FIELD("unexplained", sums.unexplained),
	FIELD("own", sums.own),
	FIELD("received", sums.received),
	FIELD("unseen", sums.unseen),
	FIELD("hang", hang.ticks),
	FIELD("hang_since", hang.since),
	FIELD("hang_off_cpu", hang.off_cpu),
	{ NULL },
};

void
pmu_lcore_sums_add(struct pmu_lcore_sums *to, const struct pmu_lcore_sums *from)
{
	PMU_SUMS_ADD(*to, *from);
}

void
pmu_lcore_sums_subtract(struct pmu_lcore_sums *sums, const struct pmu_lcore_sums *earlier)
{
	PMU_SUMS_SUBTRACT(*sums, *earlier);
}

int
pmu_lcore_to_json(const struct pmu_lcore_figures *figures, json_t *object)
{
	int failed = pmu_fields_put(object, fields, figures);

	failed |= pmu_json_put(object, "unwatched", !figures->watched);
	for (unsigned int kind = 0; kind < PMU_MISTAKES; kind++)
		failed |=
			pmu_json_put(object, pmu_mistake_kinds[kind].key, figures->mistakes[kind]);
	if (figures->cpu >= 0)
		failed |= json_object_set_new(object, "cpu", json_integer(figures->cpu));
	if (figures->thread[0] != '\0')
		failed |= json_object_set_new(object, "thread", pmu_json_text(figures->thread));
	if (figures->state != PMU_STATE_UNKNOWN)
		failed |= json_object_set_new(object, "state",
					      json_string(pmu_state_names[figures->state]));
	failed |= pmu_json_put(object, "hang_region", figures->hang.region);
	return failed | pmu_json_put(object, "hang_idle", figures->hang.idle);
}

int
pmu_lcore_from_json(const json_t *object, struct pmu_lcore_figures *figures)
{
	const char *thread = json_string_value(json_object_get(object, "thread"));
	const char *state = json_string_value(json_object_get(object, "state"));
	int error = 0;
	uint64_t cpu = pmu_field_get(json_object_get(object, "cpu"), &error);
	uint64_t region = pmu_field_get(json_object_get(object, "hang_region"), &error);

	*figures = (struct pmu_lcore_figures){
		.watched = pmu_field_get(json_object_get(object, "unwatched"), &error) == 0,
		.cpu = json_object_get(object, "cpu") != NULL ? (int)cpu : -1,
		.hang.region = region,
		.hang.idle = pmu_field_get(json_object_get(object, "hang_idle"), &error) != 0,
	};
	pmu_fields_get(object, fields, figures, &error);
	for (unsigned int kind = 0; kind < PMU_MISTAKES; kind++)
		figures->mistakes[kind] =
			pmu_field_get(json_object_get(object, pmu_mistake_kinds[kind].key), &error);
	snprintf(figures->thread, sizeof(figures->thread), "%s", thread != NULL ? thread : "");
	for (unsigned int i = 0; state != NULL && i < PMU_STATES; i++)
		if (strcmp(state, pmu_state_names[i]) == 0)
			figures->state = i;
	return cpu > INT_MAX || region >= PMU_REGION_IDS ? -EBADMSG : error;
}
