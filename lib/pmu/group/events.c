/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Adding the events that every lcore counts, by a call or by a setting. */

#include <errno.h>
#include <string.h>

#include "base/error.h"
#include "compat/eal.h"
#include "event/isolation.h"
#include "event/socket.h"
#include "group/lcore.h"
#include "group/sets.h"
#include "base/library.h"

/*
 * Whether the event that has just failed would fit on a CPU with no watchdog. That holds a single
 * counter, so only the first event that is left over can.
 */
static bool
fits_elsewhere(const struct pmu_group *group, unsigned int index)
{
	return group->outranked && (PMU_FIRST(index) & ~group->open) == 0 &&
	       pmu_watchdog() == PMU_WATCHDOG_NOT_EVERYWHERE;
}

/* Find out on the calling thread whether the event opens, and fits beside the others. */
static int
trial(const struct pmu_variants *variants, unsigned int index)
{
	struct pmu_lcore *lcore = pmu_lcore_self();
	struct pmu_group group = { 0 };
	const struct pmu_event *event, *other;
	int ret;

	if (pmu_variants_pick(variants, &event) < 0)
		return pmu_event_probe(variants->event);
	/* A second group would compete with this lcore's own for the counters. */
	if (lcore != &pmu_no_lcore) {
		ret = pmu_lcore_try(lcore, index, event);
		return ret == -ENOSPC && fits_elsewhere(&lcore->group, index) ? 0 : ret;
	}
	for (unsigned int i = 0; i < index; i++)
		if (pmu_variants_pick(pmu_events[i], &other) == 0)
			pmu_group_add(&group, i, other);
	ret = pmu_group_add(&group, index, event);
	if (ret == -ENOSPC && fits_elsewhere(&group, index))
		ret = 0;
	pmu_group_close(&group);
	return ret;
}

/* Takes the variants over, and frees them unless they are a new event. */
static int
append(struct pmu_variants *variants, bool with_trial)
{
	unsigned int index = 0;
	int ret = 0;

	while (index < pmu_events_count && !pmu_variants_same(pmu_events[index], variants))
		index++;
	if (index == PMU_MAX_EVENTS)
		ret = pmu_fail(-ENOSPC, "%s: the group is full, with %u events.",
			       variants->event->name, PMU_MAX_EVENTS);
	else if (index == pmu_events_count && with_trial)
		ret = trial(variants, index);
	if (ret < 0 || index < pmu_events_count) {
		pmu_variants_free(variants);
		return ret < 0 ? ret : (int)index;
	}
	pmu_events_append(variants);
	return (int)index;
}

static int
add_item(const char *item, void *arg __rte_unused)
{
	struct pmu_variants *variants;
	int ret = pmu_variants_create(item, &variants);

	return ret < 0 ? ret : append(variants, true);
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

static int
add_set(const struct pmu_listed_set *set, void *arg __rte_unused)
{
	int ret = pmu_sets_add(set);

	if (pmu_set_fails_list(set, ret))
		return ret;
	if (ret < 0)
		PMU_LOG(WARNING, "%s", rte_pmu_last_error());
	return 0;
}

static int
add_list(const char *list, bool all_take_turns)
{
	int ret = pmu_library_lock();

	if (ret < 0)
		return ret;
	ret = pmu_list_refuse_socket_sets(list) ?:
		      pmu_list_divide(list, &(struct pmu_parts){ all_take_turns, add_item,
								 .set = add_set });
	if (ret == 0)
		ret = (int)pmu_events_count;
	pmu_unlock();
	return ret;
}

int
rte_pmu_add_events(const char *list)
{
	return add_list(list, false);
}

int
rte_pmu_add_turns(const char *list)
{
	return add_list(list, true);
}

static const char events_setting[] = "RTE_PMU_EVENTS";

/* The program counts on the indexes, so the events that follow must not move up. */
static int
keep_failed(const char *item, int error, void *setting)
{
	struct pmu_variants *variants = pmu_variants_create_failed(item, error);

	/* A socket's event has not failed: counter/sockets.c counts it, or says why not. */
	if (variants != NULL && setting == events_setting &&
	    pmu_item_scope(item) == PMU_SCOPE_SOCKET)
		variants->at[0].event.pub.flags = RTE_PMU_EVENT_F_SYSTEM;
	else
		PMU_LOG(ERR, "%s: %s", (const char *)setting, rte_pmu_last_error());
	return variants != NULL ? append(variants, false) : pmu_fail_nomem();
}

static int
keep_set(const struct pmu_listed_set *set, void *setting)
{
	if (add_set(set, NULL) < 0)
		PMU_LOG(ERR, "%s: %s", (const char *)setting, rte_pmu_last_error());
	return 0;
}

/* An event that fails is logged, and still takes its index. */
static void
add_from_setting(const char *setting, const char *list, bool all_take_turns)
{
	if (pmu_list_divide(list, &(struct pmu_parts){ all_take_turns, add_item, keep_failed,
						       keep_set, (void *)(uintptr_t)setting }) < 0)
		PMU_LOG(ERR, "%s: %s", setting, rte_pmu_last_error());
}

/* "REGEX\|e=LIST", where EAL takes the list for one more alternative that matches nothing. */
static void
add_from_pattern(char *pattern, void *found)
{
	char *part;

	while ((part = strsep(&pattern, "|")) != NULL) {
		size_t len = strlen(part);

		if (strncmp(part, "e=", 2) != 0)
			continue;
		if (pattern != NULL && part[len - 1] == '\\')
			part[len - 1] = '\0';
		if (strchr(part, '@') != NULL && pmu_list_refuse_socket_sets(part + 2) < 0)
			PMU_LOG(ERR, "--trace: %s", rte_pmu_last_error());
		add_from_setting("--trace", part + 2, false);
		*(bool *)found = true;
	}
}

static bool
configure(void)
{
	const char *list = pmu_setting(events_setting);
	bool found = list != NULL, all_take_turns = false;

	if (pmu_setting_switch("RTE_PMU_TURNS", &all_take_turns) < 0)
		PMU_LOG(ERR, "%s", rte_pmu_last_error());
	if (found)
		add_from_setting(events_setting, list, all_take_turns);
	else
		pmu_eal_each_trace_option(add_from_pattern, &found);
	return found;
}

PMU_MODULE(events, .layer = PMU_LAYER_GROUP, .configure = configure)
