/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <rte_lcore.h>
#include <rte_string_fns.h>

#include "base/error.h"
#include "event/variants.h"

static struct pmu_variants *
variants_alloc(unsigned int count)
{
	return calloc(1, sizeof(struct pmu_variants) + count * sizeof(struct pmu_variant));
}

static void
variant_fail(struct pmu_variant *variant, int error)
{
	variant->error = error;
	variant->reason = strdup(rte_pmu_last_error());
}

static int
resolve_each_kind(struct pmu_spec *spec, struct pmu_variants *variants)
{
	struct pmu_desc *pmus;
	int count = pmu_sysfs_pmus(&pmus), ret;

	for (int i = 0; i < count; i++) {
		struct pmu_variant *variant = &variants->at[variants->count];

		if (!pmus[i].core)
			continue;
		variants->count++;
		ret = pmu_sysfs_cpus(pmus[i].name, "cpus", &variant->cpus);
		if (ret < 0)
			return ret == -ENOENT ? -EIO : ret;
		ret = pmu_event_resolve_spec(spec, &pmus[i], &variant->event);
		if (ret < 0) {
			variant_fail(variant, ret);
			rte_strscpy(variant->event.pmu, pmus[i].name, sizeof(variant->event.pmu));
		} else if (variants->event == NULL) {
			variants->event = &variant->event;
		}
	}
	return variants->event != NULL ? 0 : -ENOMEM;
}

int
pmu_variants_create(const char *item, struct pmu_variants **result)
{
	struct pmu_variants *variants = NULL;
	struct pmu_event event;
	struct pmu_spec spec;
	int kinds, ret;

	pmu_sysfs_lock();
	ret = pmu_event_resolve(item, RTE_PMU_CPU_ANY, &event);
	kinds = ret == 0 && event.hybrid ? pmu_sysfs_nb_cores() : 1;
	if (ret == 0 && (variants = variants_alloc(kinds)) == NULL)
		ret = pmu_fail_nomem();
	if (ret == 0 && kinds > 1) {
		pmu_parse_event(item, &spec);
		ret = resolve_each_kind(&spec, variants);
	} else if (ret == 0) {
		variants->at[variants->count++].event = event;
		variants->event = &variants->at[0].event;
		/* The only core PMU may still leave CPUs out, as when one cluster has no driver. */
		if (event.pub.flags & RTE_PMU_EVENT_F_CORE)
			ret = pmu_sysfs_cpus(event.pmu, "cpus", &variants->at[0].cpus);
		ret = ret == -ENOENT ? 0 : ret;
	}
	pmu_sysfs_unlock();
	if (ret < 0) {
		pmu_variants_free(variants);
		return ret;
	}
	*result = variants;
	return 0;
}

struct pmu_variants *
pmu_variants_create_failed(const char *name, int error)
{
	struct pmu_variants *variants = variants_alloc(1);
	struct pmu_variant *variant;

	if (variants == NULL)
		return NULL;
	variant = &variants->at[variants->count++];
	variant_fail(variant, error);
	rte_strscpy(variant->event.name, name, sizeof(variant->event.name));
	variant->event.pub.scale = 1;
	variants->event = &variant->event;
	return variants;
}

void
pmu_variants_free(struct pmu_variants *variants)
{
	for (unsigned int i = 0; variants != NULL && i < variants->count; i++)
		free(variants->at[i].reason);
	free(variants);
}

bool
pmu_variants_same(const struct pmu_variants *a, const struct pmu_variants *b)
{
	bool same = a->count == b->count;

	for (unsigned int i = 0; same && i < a->count; i++) {
		const struct pmu_variant *x = &a->at[i], *y = &b->at[i];

		same = x->error == y->error &&
		       (x->error < 0 ? strcmp(a->event->name, b->event->name) == 0 :
				       pmu_event_same(&x->event, &y->event));
	}
	return same;
}

static int
pick_by_affinity(const struct pmu_variants *variants, pid_t tid, const struct pmu_variant **picked)
{
	cpu_set_t allowed, both;
	char who[32] = "this thread";

	*picked = NULL;
	if (tid != 0)
		snprintf(who, sizeof(who), "thread %d", tid);
	else if (rte_lcore_id() != LCORE_ID_ANY)
		snprintf(who, sizeof(who), "lcore %u", rte_lcore_id());
	if (sched_getaffinity(tid, sizeof(allowed), &allowed) < 0)
		CPU_ZERO(&allowed);
	for (unsigned int i = 0; i < variants->count; i++) {
		CPU_AND(&both, &allowed, &variants->at[i].cpus);
		if (CPU_COUNT(&both) > 0 && *picked != NULL)
			return pmu_fail(
				-EXDEV,
				"%s: %s may run on both %s and %s, and would count on only one. "
				"Give it CPUs of one kind with --lcores or taskset.",
				variants->event->name, who, (*picked)->event.pmu,
				variants->at[i].event.pmu);
		if (CPU_COUNT(&both) > 0)
			*picked = &variants->at[i];
	}
	if (*picked != NULL)
		CPU_AND(&both, &allowed, &(*picked)->cpus);
	if (*picked == NULL || !CPU_EQUAL(&both, &allowed))
		return pmu_fail(-ENODEV,
				"%s: %s may run on a CPU that no core PMU lists, and would not "
				"count there. Give it other CPUs with --lcores or taskset.",
				variants->event->name, who);
	return 0;
}

int
pmu_variants_pick(const struct pmu_variants *variants, const struct pmu_event **event)
{
	return pmu_variants_pick_for(variants, 0, event);
}

int
pmu_variants_pick_for(const struct pmu_variants *variants, pid_t tid,
		      const struct pmu_event **event)
{
	const struct pmu_variant *variant = &variants->at[0];
	int ret = variants->count > 1 || CPU_COUNT(&variant->cpus) > 0 ?
			  pick_by_affinity(variants, tid, &variant) :
			  0;

	if (ret < 0)
		return ret;
	if (variant->error < 0)
		pmu_error_copy(variant->reason);
	*event = &variant->event;
	return variant->error;
}
