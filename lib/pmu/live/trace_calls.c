/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Regions in DPDK's trace. A call is one record, and one more for each event that was read. A stall
 * is one record.
 */

#include "compat/eal.h"
#include "region/names.h"
#include "region/slow.h"
#include "rte_pmu_metric.h"
#include "trace/trace.h"

static RTE_ATOMIC(bool) described[PMU_REGION_IDS]; /* The trace has its name. */

static void
describe(void)
{
	char model[64];

	pmu_lock();
	if (!described[0]) {
		rte_pmu_metric_get_model(model, sizeof(model));
		pmu_trace_name(__pmu_point_name_model, 0, model, "", 1);
	}
	for (unsigned int id = 0; id < pmu_regions_end(); id++) {
		if (pmu_region_at(id) == NULL || described[id])
			continue;
		pmu_trace_name(__pmu_point_name_region, id, pmu_region_at(id)->name, "", 1);
		rte_atomic_store_explicit(&described[id], true, rte_memory_order_relaxed);
	}
	pmu_unlock();
}

/* False if it is too late for that. */
static bool
is_described(unsigned int id)
{
	if (rte_atomic_load_explicit(&described[id], rte_memory_order_relaxed))
		return true;
	if (!pmu_eal_is_running())
		return false;
	describe();
	return true;
}

static void
trace_call(struct pmu_lcore *lcore, const struct pmu_traced_call *traced)
{
	const struct pmu_call *call = &traced->call;
	uint64_t point = pmu_point_load(&__pmu_point_region), tsc;
	uint32_t columns = call->valid & ~PMU_BIT(PMU_COLUMN_TIME);
	struct pmu_region_record *record;
	struct pmu_read_record *next;

	if (!is_described(traced->id))
		return;
	record = pmu_trace_reserve(
		lcore, point, sizeof(*record) + __builtin_popcount(columns) * sizeof(*next), &tsc);
	if (record == NULL)
		return;
	*record = (struct pmu_region_record){
		.header = pmu_trace_header(point, tsc),
		.region = traced->id,
		.flags = traced->flags,
		.items = call->items,
		.tsc = call->values[PMU_COLUMN_TIME],
		.self = traced->self_ticks,
	};
	next = (struct pmu_read_record *)(record + 1);
	PMU_FOREACH(c, columns)
		*next++ = (struct pmu_read_record){ pmu_trace_header(__pmu_point_cost, tsc),
						    PMU_EVENT_OF(c), call->values[c] };
}

static void
trace_stall(struct pmu_lcore *lcore, const struct pmu_stall *stall)
{
	uint64_t point = pmu_point_load(&__pmu_point_stall), tsc;
	struct pmu_stall_record *record =
		is_described(stall->region) ?
			pmu_trace_reserve(lcore, point, sizeof(*record), &tsc) :
			NULL;

	if (record == NULL)
		return;
	*record = (struct pmu_stall_record){
		.header = pmu_trace_header(point, tsc),
		.region = stall->region,
		.flags = stall->flags,
		.cause = stall->verdict.cause,
		.ruled_out = stall->verdict.ruled_out,
		.faults = stall->verdict.faults,
		.limit_ns = pmu_stall_ns(),
		.start = stall->start,
		.tsc = stall->end - stall->start,
		.off_cpu = stall->off_cpu,
	};
}

RTE_INIT(tracer_register)
{
	pmu_stall_tracer_register(trace_stall);
	pmu_tracer_register(trace_call);
}

static void
forget_regions(void)
{
	for (unsigned int id = 0; id < PMU_REGION_IDS; id++)
		if (described[id])
			described[id] = false;
}

PMU_MODULE(trace_calls, .layer = PMU_LAYER_OUTPUT, .stop = forget_regions, .forked = forget_regions)
