/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <string.h>

#include <rte_string_fns.h>

#include "base/library.h"
#include "group/sets.h"

struct pmu_set pmu_sets[PMU_MAX_SETS];
const struct pmu_variants *pmu_set_events[PMU_MAX_SET_EVENTS];
RTE_ATOMIC(unsigned int) pmu_sets_count;

bool
pmu_set_blame(struct pmu_set *set, const char *reason)
{
	if (pmu_set_reason(set) != NULL ||
	    rte_atomic_fetch_add_explicit(&set->reasons_offered, 1, rte_memory_order_relaxed) > 0)
		return false;
	rte_strscpy(set->reason, reason, sizeof(set->reason));
	/* Release: pairs with the acquire in pmu_set_reason(), whose caller reads the text. */
	rte_atomic_store_explicit(&set->has_reason, true, rte_memory_order_release);
	return true;
}

const char *
pmu_set_reason(const struct pmu_set *set)
{
	/* Acquire: pairs with the release in pmu_set_blame(). */
	return rte_atomic_load_explicit(&set->has_reason, rte_memory_order_acquire) ? set->reason :
										      NULL;
}

int
pmu_sets_check_room(const char *name, unsigned int nb_sets, unsigned int nb_events)
{
	if (nb_sets < PMU_MAX_SETS && nb_events < PMU_MAX_SET_EVENTS)
		return 0;
	return pmu_fail(-ENOSPC, "%s: no more than %u sets, with %u events in all, can take turns.",
			name, PMU_MAX_SETS, PMU_MAX_SET_EVENTS);
}

int
pmu_set_check_room(const char *name, unsigned int nb_own, unsigned int nb_earlier)
{
	if (nb_own == RTE_MAX_NUM_GROUP_EVENTS)
		return pmu_fail(-ENOSPC, "%s: the group is full, with %u events.", name, nb_own);
	return pmu_sets_check_room(name, 0, nb_earlier + nb_own);
}

static void
drop_events(struct pmu_set *set)
{
	while (set->count > 0)
		pmu_variants_free((
			struct pmu_variants *)(uintptr_t)pmu_set_events[set->first + --set->count]);
}

static int
add_member(const char *item, void *arg)
{
	struct pmu_set *set = arg;
	struct pmu_variants *variants;
	bool is_known = false;
	int ret = pmu_variants_create(item, &variants);

	if (ret < 0)
		return ret;
	for (unsigned int i = 0; i < set->count; i++)
		is_known |= pmu_variants_same(pmu_set_events[set->first + i], variants);
	if (!is_known)
		ret = pmu_set_check_room(variants->event->name, set->count, set->first);
	if (is_known || ret < 0)
		pmu_variants_free(variants);
	else
		pmu_set_events[set->first + set->count++] = variants;
	return ret;
}

int
pmu_sets_add(const struct pmu_listed_set *listed)
{
	unsigned int count = pmu_sets_count, first = pmu_sets_nb_events(count);
	struct pmu_set *set = &pmu_sets[count];
	int ret;

	for (unsigned int i = 0; i < count; i++)
		if (strcmp(pmu_sets[i].name, listed->name) == 0)
			return 0;
	ret = pmu_sets_check_room(listed->name, count, first);
	if (ret < 0)
		return ret;
	*set = (struct pmu_set){ .first = first };
	rte_strscpy(set->name, listed->name, sizeof(set->name));
	ret = pmu_set_each_event(listed, add_member, set);
	if (ret < 0) {
		drop_events(set);
		pmu_set_blame(set, rte_pmu_last_error());
		/* An event that fails everywhere stands for it, so that a recording can name it. */
		pmu_set_events[first] = pmu_variants_create_failed(set->name, ret);
		set->count = pmu_set_events[first] != NULL;
	}
	if (set->count == 0)
		return ret;
	/* Release: pairs with the acquire in pmu_nb_sets(). */
	rte_atomic_fetch_add_explicit(&pmu_sets_count, 1, rte_memory_order_release);
	PMU_MODULES_CALL(events_changed);
	return ret;
}

void
pmu_sets_clear(void)
{
	unsigned int count =
		rte_atomic_exchange_explicit(&pmu_sets_count, 0, rte_memory_order_relaxed);

	while (count-- > 0)
		drop_events(&pmu_sets[count]);
}
