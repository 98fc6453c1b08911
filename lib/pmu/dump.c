/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>

#include "base/error.h"
#include "group/lcore.h"
#include "library.h"

static void
dump_lcore(FILE *f, const struct pmu_lcore *lcore)
{
	static const char *const paths[] = {
		[RTE_PMU_PATH_NONE] = "not open",
		[RTE_PMU_PATH_DIRECT] = "direct",
		[RTE_PMU_PATH_PAGE] = "user page",
		[RTE_PMU_PATH_SYSCALL] = "read(2)",
	};

	fprintf(f, "lcore %u:\n", lcore->id);
	for (unsigned int i = 0; i < pmu_nb_events(); i++) {
		const char *reason = __atomic_load_n(&lcore->reasons[i], __ATOMIC_ACQUIRE);

		fprintf(f, "  %2u  %s%s%s\n", i,
			paths[__atomic_load_n(&lcore->paths[i], __ATOMIC_RELAXED)],
			reason != NULL ? ": " : "", reason != NULL ? reason : "");
	}
}

int
rte_pmu_dump(FILE *f)
{
	int ret = f != NULL ? pmu_library_lock() :
			      pmu_fail(-EINVAL, "rte_pmu_dump() needs a stream.");

	if (ret < 0)
		return ret;
	fprintf(f, "PMU events: %u\n", pmu_nb_events());
	for (unsigned int i = 0; i < pmu_nb_events(); i++) {
		const struct pmu_event *event = pmu_events[i]->event;

		fprintf(f, "  %2u  %s (%s)\n", i, event->name,
			event->pmu[0] != '\0' ? event->pmu : "not available");
	}
	for (unsigned int id = 0; id < RTE_MAX_LCORE && pmu_nb_events() > 0; id++)
		if (pmu_lcore_at(id) != NULL)
			dump_lcore(f, pmu_lcore_at(id));
	pmu_unlock();
	return 0;
}
