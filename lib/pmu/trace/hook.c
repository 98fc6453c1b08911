/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>

#include <rte_branch_prediction.h>
#include <rte_cycles.h>

#include "base/error.h"
#include "rte_pmu_trace.h"
#include "trace/trace.h"

static uint64_t
read_point(void)
{
	return pmu_point_load(&__rte_pmu_point_read);
}

static void
record_error(struct pmu_lcore *lcore, unsigned int index, int error)
{
	static RTE_ATOMIC(bool) logged;
	struct pmu_error_record *record;
	uint64_t tsc;

	record = pmu_trace_reserve(lcore, read_point(), sizeof(*record), &tsc);
	if (record == NULL)
		return;
	*record = (struct pmu_error_record){ pmu_trace_header(__pmu_point_error, tsc), index,
					     -error };
	/* The hooks return nothing, so this is the only place for the cause. */
	if (!rte_atomic_load_explicit(&logged, rte_memory_order_relaxed) &&
	    !rte_atomic_exchange_explicit(&logged, true, rte_memory_order_relaxed))
		PMU_LOG(WARNING, "the trace has lib.pmu.error in place of a count: %s",
			rte_pmu_last_error());
}

static void
record_values(struct pmu_lcore *lcore, uint32_t events, const uint64_t *values)
{
	uint64_t point = read_point(), tsc;
	struct pmu_read_record *record;

	record =
		pmu_trace_reserve(lcore, point, __builtin_popcount(events) * sizeof(*record), &tsc);
	PMU_FOREACH(i, record != NULL ? events : 0)
		*record++ = (struct pmu_read_record){ pmu_trace_header(point, tsc), i, values[i] };
}

static __rte_noinline void
record_value(unsigned int index, uint64_t value)
{
	uint64_t point = read_point(), tsc;
	struct pmu_read_record *record;

	record = pmu_trace_reserve(pmu_lcore_self(), point, sizeof(*record), &tsc);
	if (record != NULL)
		*record = (struct pmu_read_record){ pmu_trace_header(point, tsc), index, value };
}

/* Room for records in the usual case: EAL was there a moment ago, and the buffer does not wrap. */
static __rte_always_inline struct pmu_read_record *
reserve_fast(struct pmu_lcore *lcore, unsigned int count, uint64_t tsc)
{
	struct pmu_trace_lcore *trace = pmu_trace_of(lcore);

	if (unlikely(tsc - trace->last >= trace->lifetime))
		return NULL;
	trace->last = tsc;
	return pmu_trace_take_unwrapped(trace->buffer, count * sizeof(struct pmu_read_record));
}

/* The event has been described. */
static __rte_always_inline void
record_value_fast(struct pmu_lcore *lcore, unsigned int index, uint64_t value)
{
	uint64_t tsc = rte_get_tsc_cycles();
	struct pmu_read_record *record = reserve_fast(lcore, 1, tsc);

	if (unlikely(record == NULL))
		record_value(index, value);
	else
		*record = (struct pmu_read_record){
			pmu_trace_header(pmu_trace_of(lcore)->read_point, tsc), index, value
		};
}

static __rte_noinline void
trace_read_slow(unsigned int index)
{
	struct __rte_pmu_result result = __rte_pmu_read_slow(index);
	struct pmu_lcore *lcore = pmu_lcore_self();

	if (result.error < 0)
		record_error(lcore, index, result.error);
	else if (index < pmu_trace_of(lcore)->described)
		record_value_fast(lcore, index, result.value);
	else
		record_value(index, result.value);
}

void
__rte_pmu_trace_read(unsigned int index)
{
	struct pmu_lcore *lcore = pmu_lcore_self();
	uint64_t count;

	if (likely(index < pmu_trace_of(lcore)->described) &&
	    __rte_pmu_slot_read(&lcore->slots[index], &count))
		record_value_fast(lcore, index, count);
	else
		trace_read_slow(index);
}

/* An event that this lcore lacks does not keep the others out of the trace. */
static __rte_noinline void
trace_group_slow(void)
{
	uint64_t values[PMU_MAX_EVENTS];
	struct pmu_lcore *lcore;
	int ret = pmu_lcore_get(&lcore);
	uint32_t all = PMU_FIRST(RTE_MAX(pmu_nb_events(), 1u)), open = all & lcore->group.open;

	if (ret == 0 && open != 0)
		ret = pmu_lcore_read(lcore, open, values);
	if (ret == 0 && open != 0)
		record_values(lcore, open, values);
	PMU_FOREACH(i, ret < 0 ? all : all & ~open)
		record_error(lcore, i, ret < 0 ? ret : pmu_lcore_read(lcore, PMU_BIT(i), values));
}

void
__rte_pmu_trace_group(void)
{
	struct pmu_lcore *lcore = pmu_lcore_self();
	unsigned int count = pmu_trace_of(lcore)->described;
	uint64_t values[PMU_MAX_EVENTS], tsc, header;
	struct pmu_read_record *record;
	int ret;

	if (unlikely(count == 0 || count != pmu_nb_events() ||
		     (PMU_FIRST(count) & ~lcore->group.open))) {
		trace_group_slow();
		return;
	}
	ret = rte_pmu_read_group(values, count);
	if (unlikely(ret < 0)) {
		for (unsigned int i = 0; i < count; i++)
			record_error(lcore, i, ret);
		return;
	}
	tsc = rte_get_tsc_cycles();
	record = reserve_fast(lcore, count, tsc);
	if (unlikely(record == NULL)) {
		record_values(lcore, PMU_FIRST(count), values);
		return;
	}
	header = pmu_trace_header(pmu_trace_of(lcore)->read_point, tsc);
	for (unsigned int i = 0; i < count; i++)
		record[i] = (struct pmu_read_record){ header, i, values[i] };
}
