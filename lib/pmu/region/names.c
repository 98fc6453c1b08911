/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/json.h"
#include "keeper.h"
#include "library.h"
#include "region/meter.h"
#include "region/names.h"

#define SPARSE_MAX (1u << 30)

unsigned int pmu_sparse_changes;

static struct pmu_region *regions[RTE_PMU_REGION_MAX];
static unsigned int nb_regions;
static unsigned int default_sparse = 1;

unsigned int
pmu_nb_regions(void)
{
	return __atomic_load_n(&nb_regions, __ATOMIC_ACQUIRE);
}

const struct pmu_region *
pmu_region_at(unsigned int id)
{
	return regions[id];
}

int
pmu_region_find(const char *name)
{
	for (unsigned int id = 0, count = pmu_nb_regions(); id < count; id++)
		if (strcmp(regions[id]->name, name) == 0)
			return (int)id;
	return -1;
}

static int
check_name(const char *name)
{
	size_t len = name != NULL ? strnlen(name, RTE_PMU_REGION_NAME_MAX + 1) : 0;

	if (len == 0 || len > RTE_PMU_REGION_NAME_MAX)
		return pmu_fail(-EINVAL, "a region's name needs from 1 to %u bytes.",
				RTE_PMU_REGION_NAME_MAX);
	if (!pmu_is_utf8(name))
		return pmu_fail(-EINVAL, "a region's name must be UTF-8 text.");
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
region_add(const char *name)
{
	int ret = pmu_region_find(name);
	size_t size = strlen(name) + 1;
	struct pmu_region *region;

	if (ret >= 0)
		return ret;
	if (nb_regions == RTE_PMU_REGION_MAX)
		return pmu_fail(-ENOSPC, "%s: there are %u regions already, which is the limit.",
				name, nb_regions);
	ret = pmu_keeper_start();
	if (ret < 0)
		return ret;
	region = calloc(1, sizeof(*region) + size);
	if (region == NULL)
		return pmu_fail_nomem();
	memcpy(region->name, name, size);
	region->nb_spans = 1;
	regions[nb_regions] = region;
	ret = (int)__atomic_fetch_add(&nb_regions, 1, __ATOMIC_RELEASE);
	/* A recording names its first region at once. */
	pmu_keeper_wake();
	return ret;
}

int
rte_pmu_region_register(const char *name)
{
	int ret = pmu_library_lock();

	if (ret < 0)
		return ret;
	ret = check_name(name) < 0 ? -EINVAL : region_add(name);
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
	return (int)__atomic_fetch_add(&region->nb_spans, 1, __ATOMIC_RELEASE);
}

int
rte_pmu_region_register_span(int id, const char *name)
{
	int ret = pmu_library_lock();

	if (ret < 0)
		return ret;
	ret = check_id(id) < 0 || check_name(name) < 0 ? -EINVAL : span_add(regions[id], name);
	pmu_unlock();
	return ret;
}

int
rte_pmu_region_set_sparse(int id, unsigned int n)
{
	int ret = pmu_library_lock();

	if (ret < 0)
		return ret;
	if (n == 0 || n > SPARSE_MAX)
		ret = pmu_fail(-EINVAL, "one call in %u: the number must be from 1 to 2^30.", n);
	else if (id != RTE_PMU_REGION_ALL)
		ret = check_id(id);
	if (ret == 0) {
		__atomic_store_n(id < 0 ? &default_sparse : &regions[id]->sparse, n,
				 __ATOMIC_RELAXED);
		__atomic_fetch_add(&pmu_sparse_changes, 1, __ATOMIC_SEQ_CST);
		pmu_meters_recall();
	}
	pmu_unlock();
	return ret;
}

unsigned int
pmu_region_sparse(int id)
{
	unsigned int own = id >= 0 ? __atomic_load_n(&regions[id]->sparse, __ATOMIC_RELAXED) : 0;

	return own != 0 ? own : __atomic_load_n(&default_sparse, __ATOMIC_RELAXED);
}

void
pmu_regions_configure(void)
{
	const char *text = pmu_setting("RTE_PMU_SPARSE");
	unsigned long n;
	char *end;

	if (text == NULL)
		return;
	n = strtoul(text, &end, 10);
	if (n == 0 || n > SPARSE_MAX || end[strspn(end, " \t\r\n")] != '\0')
		PMU_LOG(ERR,
			"RTE_PMU_SPARSE takes a number from 1 to 2^30. Every call is measured.");
	else
		default_sparse = n;
}

void
pmu_regions_clear(void)
{
	unsigned int count = __atomic_exchange_n(&nb_regions, 0, __ATOMIC_RELEASE);

	while (count-- > 0) {
		for (unsigned int span = 1; span < regions[count]->nb_spans; span++)
			free(regions[count]->spans[span]);
		free(regions[count]);
	}
	default_sparse = 1;
	pmu_regions_configure();
}
