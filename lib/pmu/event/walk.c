/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Every event that has a name, for listing and for suggestions. */

#include <errno.h>
#include <string.h>

#include "base/error.h"
#include "event/socket.h"
#include "event/walk.h"
#include "rte_pmu_metric.h"

static int
walk_sysfs(struct pmu_walk *walk, struct pmu_desc *pmu)
{
	char name[2 * PMU_NAME_MAX + 2];
	const struct pmu_dir *dir;
	int ret = pmu_sysfs_list(pmu, PMU_EVENTS, &dir);

	walk->source = PMU_SOURCE_SYSFS;
	for (int i = 0; ret == 0 && i < dir->count; i++) {
		const char *alias = dir->entries[i]->d_name;

		snprintf(name, sizeof(name), "%.*s/%s/", (int)pmu_name_stem(pmu->name), pmu->name,
			 alias);
		if (!pmu->core && !walk->aliases)
			ret = walk->visit(name, walk);
		else if (pmu_generic_resolve(alias, NULL, &(struct pmu_event){ 0 }) == -ENOENT)
			ret = walk->visit(alias, walk);
	}
	return ret;
}

int
pmu_walk_core(struct pmu_walk *walk, struct pmu_desc *core)
{
	int ret;

	walk->core = core;
	walk->pmu = core != NULL ? core->name : "cpu";
	walk->source = PMU_SOURCE_GENERIC;
	ret = pmu_generic_names(walk->aliases, walk->visit, walk);
	if (ret == 0 && core != NULL)
		ret = walk_sysfs(walk, core);
	walk->source = PMU_SOURCE_VENDOR;
	return ret != 0 ? ret : pmu_vendor_names(core, walk->visit, walk);
}

int
pmu_walk_others(struct pmu_walk *walk, bool tracepoints)
{
	struct pmu_desc *pmus;
	int count = pmu_sysfs_pmus(&pmus), ret = RTE_MIN(count, 0);

	for (int i = 0; ret == 0 && i < count; i++) {
		size_t stem = pmu_name_stem(pmus[i].name);

		/* The first numbered instance stands for them all. */
		if (pmus[i].core || (i > 0 && pmu_name_stem(pmus[i - 1].name) == stem &&
				     strncmp(pmus[i - 1].name, pmus[i].name, stem) == 0))
			continue;
		walk->pmu = pmus[i].name;
		ret = walk_sysfs(walk, &pmus[i]);
	}
	walk->source = PMU_SOURCE_TRACEPOINT;
	walk->pmu = "tracepoint";
	return ret != 0 || !tracepoints ? ret : pmu_tracefs_names(walk->visit, walk);
}

static int
offer(const char *name, void *arg)
{
	pmu_nearest_offer(((struct pmu_walk *)arg)->arg, name);
	return 0;
}

int
pmu_event_unknown(const struct pmu_spec *spec, struct pmu_desc *core)
{
	struct pmu_nearest nearest = { .wanted = spec->name };
	struct pmu_walk walk = { .visit = offer, .aliases = true, .arg = &nearest };
	bool hybrid = core != NULL && pmu_sysfs_nb_cores() > 1;
	bool vendor_like = strchr(spec->name, '.') != NULL || spec->name[0] < 'a';
	const struct rte_pmu_metric_set *set;
	char caveat[512] = "";

	for (unsigned int i = 0; (set = rte_pmu_metric_set_get(i)) != NULL; i++)
		pmu_nearest_offer(&nearest, set->name);
	pmu_socket_sets_offer(&nearest);
	pmu_walk_core(&walk, core);
	pmu_walk_others(&walk, strchr(spec->name, ':') != NULL);
	if (nearest.count == 0 || vendor_like)
		pmu_vendor_caveat(spec->name, core, caveat, sizeof(caveat));
	pmu_sysfs_expire();
	return pmu_fail(-ENODEV, "%s: %s has no such event.%s%s%s", spec->text,
			hybrid ? core->name : "this machine", pmu_nearest_text(&nearest), caveat,
			nearest.count == 0 ?
				" If perf knows the name, \"perf list --details\" gives "
				"its terms, which can be used here." :
				"");
}
