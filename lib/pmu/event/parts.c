/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "event/parts.h"

static bool
is_set_of_sets(const struct rte_pmu_metric_set *set)
{
	return set != NULL && set->events[0] == '@' && strchr(set->events, ',') != NULL;
}

/* NULL unless the item is a set that this CPU has. One that lists a single set is that set. */
static const struct rte_pmu_metric_set *
set_of(const char *item)
{
	const struct rte_pmu_metric_set *set;

	if (item[0] != '@' || pmu_set_find(item, &set) < 0)
		return NULL;
	return set->events[0] == '@' && !is_set_of_sets(set) ? set_of(set->events) : set;
}

static bool
takes_turns(const char *item, const struct pmu_parts *parts)
{
	const struct rte_pmu_metric_set *set = set_of(item);

	return item[0] == '{' || is_set_of_sets(set) || (set != NULL && parts->all_take_turns);
}

static int
visit_pinned(const char *item, void *arg)
{
	const struct pmu_parts *parts = arg;

	return takes_turns(item, parts) ?
		       0 :
		       pmu_event_each(item, parts->event, parts->failed, parts->arg);
}

/* Braces are named by their text. A hash stands for the end of a long one, to keep two apart. */
static void
name_set(struct pmu_listed_set *listed)
{
	const struct rte_pmu_metric_set *set = set_of(listed->item);
	const char *item = listed->item;
	const int kept = PMU_SET_NAME_MAX / 2;
	uint32_t hash = 0;

	for (const char *at = item; *at != '\0'; at++)
		hash = hash * 31 + (unsigned char)*at;
	if (set != NULL)
		snprintf(listed->name, sizeof(listed->name), "%s%s", set->name,
			 item + strcspn(item, ":"));
	else if (strlen(item) < sizeof(listed->name))
		strcpy(listed->name, item);
	else
		snprintf(listed->name, sizeof(listed->name), "%.*s...%04x}", kept, item,
			 (hash ^ hash >> 16) & 0xffff);
}

static int give_set(const char *item, bool is_implied, const struct pmu_parts *parts);

static int
visit_member(const char *item, void *parts)
{
	return set_of(item) != NULL ? give_set(item, true, parts) : 0;
}

static int
give_set(const char *item, bool is_implied, const struct pmu_parts *parts)
{
	struct pmu_listed_set listed = { .item = item, .is_implied = is_implied };
	const struct rte_pmu_metric_set *set = set_of(item);
	const char *modifiers = item + strcspn(item, ":");
	char members[RTE_PMU_EVENT_MAX_LEN];

	if (!is_set_of_sets(set)) {
		name_set(&listed);
		return parts->set(&listed, parts->arg);
	}
	/* A member that fails is passed over, so this would leave none and be no error. */
	if (modifiers[strspn(modifiers, ":ukUK")] != '\0')
		return pmu_syntax_error(item, modifiers - item + strspn(modifiers, ":ukUK") + 1,
					"expected the modifier u or k");
	snprintf(members, sizeof(members), "{%s}%s", set->events, modifiers);
	return pmu_parse_list(members, visit_member, (void *)(uintptr_t)parts);
}

static int
visit_turning(const char *item, void *parts)
{
	return takes_turns(item, parts) ? give_set(item, false, parts) : 0;
}

int
pmu_list_divide(const char *list, const struct pmu_parts *parts)
{
	typeof(pmu_parse_list) *parse = parts->all_take_turns ? pmu_parse_groups : pmu_parse_list;
	int ret = parse(list, visit_pinned, (void *)(uintptr_t)parts);

	return ret < 0 ? ret : parse(list, visit_turning, (void *)(uintptr_t)parts);
}

int
pmu_set_each_event(const struct pmu_listed_set *set, pmu_item_cb cb, void *arg)
{
	int ret = pmu_event_each(set->item, cb, NULL, arg);

	if (ret < 0 && set->item[0] == '{')
		pmu_error_set("%s needs %s", set->name, rte_pmu_last_error());
	return ret;
}

bool
pmu_set_fails_list(const struct pmu_listed_set *set, int error)
{
	return error < 0 && error != -ENOSPC && (!set->is_implied || error == -ENOMEM);
}
