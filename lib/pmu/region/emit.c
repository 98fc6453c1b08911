/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Each call of a region in DPDK's trace: one record, and one more for each event that was read. */

#include "region/meter.h"
#include "region/names.h"
#include "rte_pmu_metric.h"
#include "trace/trace.h"

static unsigned int nb_described;

void
pmu_region_emit_forget(void)
{
	nb_described = 0;
}

static void
describe(struct pmu_meter *meter)
{
	char model[64];

	pmu_lock();
	if (nb_described == 0) {
		rte_pmu_metric_get_model(model, sizeof(model));
		pmu_trace_name(__pmu_point_name_model, 0, model, "", 1);
	}
	for (; nb_described < pmu_nb_regions(); nb_described++)
		pmu_trace_name(__pmu_point_name_region, nb_described,
			       pmu_region_at(nb_described)->name, "", 1);
	meter->nb_described = nb_described;
	pmu_unlock();
}

void
pmu_region_emit(struct pmu_meter *meter, unsigned int id, const struct pmu_slow_call *call,
		const struct pmu_reading *cost, uint64_t inner)
{
	uint64_t point = __atomic_load_n(&__pmu_point_region, __ATOMIC_RELAXED), tsc;
	uint32_t events = cost->valid & ~PMU_BIT(0);
	bool unread = (cost->valid | cost->skipped) != PMU_FIRST(meter->layout.width);
	struct pmu_record_region *record;
	struct pmu_record_read *next;

	if (id >= meter->nb_described)
		describe(meter);
	record = pmu_trace_reserve(meter->lcore, point,
				   sizeof(*record) + __builtin_popcount(events) * sizeof(*next),
				   &tsc);
	if (record == NULL)
		return;
	*record = (struct pmu_record_region){
		.header = pmu_trace_header(point, tsc),
		.region = id,
		.flags = (call->idle ? PMU_CALL_IDLE : 0) |
			 (call->preempted ? PMU_CALL_PREEMPTED : 0) |
			 (unread ? PMU_CALL_UNREAD : 0) |
			 (cost->skipped != 0 ? PMU_CALL_SPARSE : 0) |
			 (meter->watch_page == NULL ? PMU_CALL_UNWATCHED : 0),
		.items = call->items,
		.tsc = cost->values[0],
		.self = cost->values[0] - RTE_MIN(inner, cost->values[0]),
	};
	next = (struct pmu_record_read *)(record + 1);
	PMU_FOREACH(c, events)
		*next++ = (struct pmu_record_read){ pmu_trace_header(__pmu_point_cost, tsc),
						    meter->layout.event[c], cost->values[c] };
}
