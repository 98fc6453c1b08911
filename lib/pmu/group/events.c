/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The table of events that every lcore counts. */

#include <errno.h>

#include "base/error.h"
#include "event/metric.h"
#include "group/lcore.h"
#include "library.h"

const struct pmu_choice *pmu_events[PMU_MAX_EVENTS];
unsigned int pmu_events_count;

/* Find out on the calling thread whether the event opens, and fits beside the others. */
static int
trial(const struct pmu_choice *choice, unsigned int index)
{
	struct pmu_lcore *lcore = pmu_lcore_self();
	struct pmu_group group = { 0 };
	const struct pmu_event *event, *other;
	int ret;

	if (pmu_choice_pick(choice, &event) < 0)
		return pmu_event_probe(choice->event);
	/* A second group would compete with this lcore's own for the counters. */
	if (lcore != &pmu_no_lcore)
		return pmu_lcore_try(lcore, index, event);
	for (unsigned int i = 0; i < index; i++)
		if (pmu_choice_pick(pmu_events[i], &other) == 0)
			pmu_group_add(&group, i, other);
	ret = pmu_group_add(&group, index, event);
	pmu_group_close(&group);
	return ret;
}

/* Takes the choice over. */
static int
append(struct pmu_choice *choice, bool with_trial)
{
	unsigned int index = 0;
	int ret = 0;

	while (index < pmu_events_count && !pmu_choice_same(pmu_events[index], choice))
		index++;
	if (index == PMU_MAX_EVENTS)
		ret = pmu_fail(-ENOSPC, "%s: the group is full, with %u events.",
			       choice->event->name, PMU_MAX_EVENTS);
	else if (index == pmu_events_count && with_trial)
		ret = trial(choice, index);
	if (ret < 0 || index < pmu_events_count) {
		pmu_choice_free(choice);
		return ret < 0 ? ret : (int)index;
	}
	pmu_events[index] = choice;
	__atomic_store_n(&pmu_events_count, index + 1, __ATOMIC_RELEASE);
	PMU_STAGES_CALL(event_added);
	return (int)index;
}

static int
add_item(const char *item, void *arg __rte_unused)
{
	struct pmu_choice *choice;
	int ret = pmu_choice_create(item, &choice);

	return ret < 0 ? ret : append(choice, true);
}

int
rte_pmu_add_event(const char *name)
{
	char item[RTE_PMU_EVENT_MAX_LEN + 1];
	int ret = pmu_library_lock();

	if (ret < 0)
		return ret;
	ret = pmu_event_single(name, item);
	if (ret == 0)
		ret = add_item(item, NULL);
	pmu_unlock();
	return ret;
}

int
rte_pmu_add_events(const char *list)
{
	int ret = pmu_library_lock();

	if (ret < 0)
		return ret;
	ret = pmu_event_each(list, add_item, NULL, NULL);
	if (ret == 0)
		ret = (int)pmu_events_count;
	pmu_unlock();
	return ret;
}

/* The program counts on the indexes, so the events that follow must not move up. */
static int
keep_failed(const char *item, int error, void *setting)
{
	struct pmu_choice *choice = pmu_choice_create_failed(item, error);

	PMU_LOG(ERR, "%s: %s", (const char *)setting, rte_pmu_last_error());
	return choice != NULL ? append(choice, false) : pmu_fail_nomem();
}

void
pmu_events_add_setting(const char *setting, const char *list)
{
	if (pmu_event_each(list, add_item, keep_failed, (void *)(uintptr_t)setting) < 0)
		PMU_LOG(ERR, "%s: %s", setting, rte_pmu_last_error());
}

void
pmu_events_clear(void)
{
	unsigned int count = __atomic_exchange_n(&pmu_events_count, 0, __ATOMIC_RELEASE);

	while (count-- > 0)
		pmu_choice_free((struct pmu_choice *)(uintptr_t)pmu_events[count]);
}
