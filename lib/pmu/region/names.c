/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/ctrl.h"
#include "base/error.h"
#include "base/json.h"
#include "base/library.h"
#include "base/text.h"
#include "region/names.h"

#define SPARSE_MAX (1u << 30)

/* Feeds take the usual ids up to here, so that snapshots have them, and leave the rest. */
#define FED_IDS_END (RTE_PMU_REGION_MAX * 3 / 4)

RTE_ATOMIC(unsigned int) pmu_setting_changes;

static struct pmu_region *regions[PMU_REGION_IDS];
static char *lap_names[RTE_PMU_LAP_MAX];
static RTE_ATOMIC(unsigned int) default_sparse = 1;
static RTE_ATOMIC(bool) unordered;
RTE_ATOMIC(bool) pmu_own_regions_exist;

/*
 * An entry is written first, and its count is then raised with a release. That pairs with the
 * acquire in the function that gives the count, whose caller may read every entry below it.
 * A region's count of spans works the same way.
 */
static RTE_ATOMIC(unsigned int) nb_regions;
static RTE_ATOMIC(unsigned int) nb_extra; /* From PMU_FIRST_EXTRA_ID. */
static RTE_ATOMIC(unsigned int) nb_lap_handles = 1;

unsigned int
pmu_nb_regions(void)
{
	return rte_atomic_load_explicit(&nb_regions, rte_memory_order_acquire);
}

unsigned int
pmu_regions_end(void)
{
	unsigned int extra = rte_atomic_load_explicit(&nb_extra, rte_memory_order_acquire);

	return extra > 0 ? PMU_FIRST_EXTRA_ID + extra : pmu_nb_regions();
}

const struct pmu_region *
pmu_region_at(unsigned int id)
{
	return id < (id < PMU_FIRST_EXTRA_ID ? pmu_nb_regions() : pmu_regions_end()) ? regions[id] :
										       NULL;
}

bool
pmu_region_is_own(unsigned int id)
{
	const struct pmu_region *region = pmu_region_at(id);

	return region != NULL &&
	       rte_atomic_load_explicit(&region->is_own, rte_memory_order_relaxed);
}

unsigned int
pmu_region_nb_spans(const struct pmu_region *region)
{
	return rte_atomic_load_explicit(&region->nb_spans, rte_memory_order_acquire);
}

unsigned int
pmu_nb_lap_handles(void)
{
	return rte_atomic_load_explicit(&nb_lap_handles, rte_memory_order_acquire);
}

int
pmu_region_find(const char *name)
{
	for (unsigned int id = 0, end = pmu_regions_end(); id < end; id++)
		if (pmu_region_at(id) != NULL && strcmp(regions[id]->name, name) == 0)
			return (int)id;
	return -1;
}

static int
check_name(const char *name, const char *of)
{
	size_t len = name != NULL ? strnlen(name, RTE_PMU_REGION_NAME_MAX + 1) : 0;

	if (len == 0 || len > RTE_PMU_REGION_NAME_MAX)
		return pmu_fail(-EINVAL, "a %s's name needs from 1 to %u bytes.", of,
				RTE_PMU_REGION_NAME_MAX);
	if (!pmu_is_utf8(name))
		return pmu_fail(-EINVAL, "a %s's name must be UTF-8 text.", of);
	return 0;
}

static int
check_id(int id)
{
	if (id < 0 || (unsigned int)id >= nb_regions)
		return pmu_fail(-EINVAL, "there is no region %d. Use rte_pmu_region_register().",
				id);
	return 0;
}

static int
region_add(const char *name, bool fed)
{
	bool extra = fed && nb_regions >= FED_IDS_END;
	unsigned int id = extra ? PMU_FIRST_EXTRA_ID + nb_extra : nb_regions;
	int ret = pmu_region_find(name);
	size_t size = strlen(name) + 1;

	if (ret >= 0 && (fed || ret < RTE_PMU_REGION_MAX))
		return ret;
	if (id == (extra ? PMU_REGION_IDS : RTE_PMU_REGION_MAX))
		return pmu_fail(-ENOSPC, "%s: there are %u regions already, which is the limit.",
				name, nb_regions + (extra ? nb_extra : 0));
	ret = pmu_ctrl_start();
	if (ret < 0)
		return ret;
	regions[id] = calloc(1, sizeof(*regions[id]) + size);
	if (regions[id] == NULL)
		return pmu_fail_nomem();
	memcpy(regions[id]->name, name, size);
	regions[id]->nb_spans = 1;
	rte_atomic_fetch_add_explicit(extra ? &nb_extra : &nb_regions, 1, rte_memory_order_release);
	PMU_MODULES_CALL(names_changed);
	return (int)id;
}

int
rte_pmu_region_register(const char *name)
{
	int ret = pmu_library_lock();

	if (ret < 0)
		return ret;
	ret = check_name(name, "region") < 0 ? -EINVAL : region_add(name, false);
	if (ret >= 0) {
		rte_atomic_store_explicit(&regions[ret]->is_own, true, rte_memory_order_relaxed);
		rte_atomic_store_explicit(&pmu_own_regions_exist, true, rte_memory_order_relaxed);
	}
	pmu_unlock();
	return ret;
}

static int
span_add(struct pmu_region *region, const char *name)
{
	for (unsigned int span = 1; span < region->nb_spans; span++)
		if (strcmp(region->spans[span], name) == 0)
			return (int)span;
	if (region->nb_spans == PMU_SPANS)
		return pmu_fail(-ENOSPC, "%s: a region can have %u kinds of span.", region->name,
				RTE_PMU_REGION_MAX_SPANS);
	region->spans[region->nb_spans] = strdup(name);
	if (region->spans[region->nb_spans] == NULL)
		return pmu_fail_nomem();
	rte_atomic_fetch_add_explicit(&region->nb_spans, 1, rte_memory_order_release);
	PMU_MODULES_CALL(names_changed);
	return (int)region->nb_spans - 1;
}

int
rte_pmu_region_register_span(int id, const char *name)
{
	int ret = pmu_library_lock();

	if (ret < 0)
		return ret;
	ret = check_id(id) < 0 || check_name(name, "span") < 0 ? -EINVAL :
								 span_add(regions[id], name);
	pmu_unlock();
	return ret;
}

int
pmu_region_register_fed(const char *name, const char *const *spans, unsigned int nb_spans)
{
	int ret = pmu_library_lock(), id;

	if (ret < 0)
		return ret;
	ret = id = check_name(name, "region") < 0 ? -EINVAL : region_add(name, true);
	for (unsigned int i = 0; ret >= 0 && i < nb_spans; i++)
		if ((ret = span_add(regions[id], spans[i])) >= 0 && ret != (int)i + 1)
			ret = pmu_fail(-EEXIST, "%s: the application has such a region.", name);
	pmu_unlock();
	return ret < 0 ? ret : id;
}

static int
lap_add(const char *name)
{
	for (unsigned int handle = 1; handle < nb_lap_handles; handle++)
		if (strcmp(lap_names[handle], name) == 0)
			return (int)handle;
	if (nb_lap_handles == RTE_PMU_LAP_MAX)
		return pmu_fail(-ENOSPC, "%s: laps have %u handles already, which is the limit.",
				name, RTE_PMU_LAP_MAX);
	lap_names[nb_lap_handles] = strdup(name);
	if (lap_names[nb_lap_handles] == NULL)
		return pmu_fail_nomem();
	return (int)rte_atomic_fetch_add_explicit(&nb_lap_handles, 1, rte_memory_order_release);
}

int
rte_pmu_lap_register(const char *name)
{
	int ret = pmu_library_lock();

	if (ret < 0)
		return ret;
	ret = check_name(name, "handle") < 0 ? -EINVAL : lap_add(name);
	pmu_unlock();
	return ret;
}

static void
pmu_setting_announce(void)
{
	/* Its release pairs with the acquire in pmu_state_refresh(), which reads the setting. */
	rte_atomic_fetch_add_explicit(&pmu_setting_changes, 1, rte_memory_order_seq_cst);
}

void
pmu_regions_set_ordered(bool ordered)
{
	rte_atomic_store_explicit(&unordered, !ordered, rte_memory_order_relaxed);
	pmu_setting_announce();
}

bool
pmu_regions_are_ordered(void)
{
	return !rte_atomic_load_explicit(&unordered, rte_memory_order_relaxed);
}

int
pmu_region_set_sparse(int id, unsigned int n)
{
	if (n == 0 || n > SPARSE_MAX)
		return pmu_fail(-EINVAL, "one call in %u: the number must be from 1 to 2^30.", n);
	if (id != RTE_PMU_REGION_ALL && check_id(id) < 0)
		return -EINVAL;
	rte_atomic_store_explicit(id < 0 ? &default_sparse : &regions[id]->sparse, n,
				  rte_memory_order_relaxed);
	pmu_setting_announce();
	return 0;
}

unsigned int
pmu_region_sparse(int id)
{
	unsigned int own =
		id >= 0 ? rte_atomic_load_explicit(&regions[id]->sparse, rte_memory_order_relaxed) :
			  0;

	return own != 0 ? own : rte_atomic_load_explicit(&default_sparse, rte_memory_order_relaxed);
}

static void
configure_sparse(void)
{
	const char *text = pmu_setting("RTE_PMU_SPARSE");
	unsigned long n;
	char *end;

	rte_atomic_store_explicit(&default_sparse, 1, rte_memory_order_relaxed);
	if (text == NULL)
		return;
	n = strtoul(text, &end, 10);
	if (n == 0 || n > SPARSE_MAX || end[strspn(end, PMU_BLANKS)] != '\0')
		PMU_LOG(ERR,
			"RTE_PMU_SPARSE takes a number from 1 to 2^30. Every call is measured.");
	else
		rte_atomic_store_explicit(&default_sparse, n, rte_memory_order_relaxed);
}

void
pmu_regions_configure(void)
{
	bool ordered = true;

	configure_sparse();
	if (pmu_setting_switch("RTE_PMU_ORDERED", &ordered) < 0)
		PMU_LOG(ERR, "%s Readings are ordered.", rte_pmu_last_error());
	rte_atomic_store_explicit(&unordered, !ordered, rte_memory_order_relaxed);
}

void
pmu_regions_clear(void)
{
	unsigned int end = pmu_regions_end(), laps;

	rte_atomic_store_explicit(&nb_regions, 0, rte_memory_order_relaxed);
	rte_atomic_store_explicit(&nb_extra, 0, rte_memory_order_relaxed);
	rte_atomic_store_explicit(&pmu_own_regions_exist, false, rte_memory_order_relaxed);
	for (unsigned int id = 0; id < end; id++) {
		for (unsigned int span = 1; regions[id] != NULL && span < regions[id]->nb_spans;
		     span++)
			free(regions[id]->spans[span]);
		free(regions[id]);
		regions[id] = NULL;
	}
	laps = rte_atomic_exchange_explicit(&nb_lap_handles, 1, rte_memory_order_relaxed);
	while (laps > 1)
		free(lap_names[--laps]);
	pmu_regions_configure();
}
