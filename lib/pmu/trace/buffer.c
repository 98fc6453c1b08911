/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * An lcore's buffer forgets when it wraps, and drops when it fills. So the names go into a buffer
 * of their own, which does neither, and each lcore's start is written to both: a start that is
 * in one and not in the other tells a reader that records are missing.
 */

#include <errno.h>
#include <string.h>

#include <rte_cycles.h>
#include <rte_lcore.h>
#include <rte_string_fns.h>

#include "base/clock.h"
#include "compat/eal.h"
#include "trace/trace.h"

static unsigned int nb_described; /* Events that the trace has names for. */

void
pmu_trace_name(uint64_t point, unsigned int index, const char *name, const char *unit, double scale)
{
	for (uint16_t part = 0; *name != '\0'; part++) {
		struct pmu_name_record record = { .version = PMU_TRACE_VERSION,
						  .epoch = pmu_library_epoch(),
						  .index = index,
						  .part = part,
						  .scale = scale };
		size_t len = strnlen(name, PMU_TRACE_TEXT - 1);

		/* Do not cut a UTF-8 character in two. */
		while (len > PMU_TRACE_TEXT - 4 && (name[len] & 0xc0) == 0x80)
			len--;
		memcpy(record.name, name, len);
		rte_strscpy(record.unit, unit, sizeof(record.unit));
		pmu_trace_write_lasting(point, &record, sizeof(record));
		name += len;
	}
}

static void
announce(struct pmu_lcore *lcore, uint64_t point)
{
	struct pmu_start_record record = { .version = PMU_TRACE_VERSION,
					   .epoch = pmu_library_epoch(),
					   .lcore = lcore->id };
	void *room;

	record.time_ns = pmu_now_ns(CLOCK_REALTIME);
	record.tsc = rte_get_tsc_cycles();
	pmu_trace_write_lasting(__pmu_point_start, &record, sizeof(record));
	room = pmu_trace_take(point, sizeof(record));
	record.header = pmu_trace_header(__pmu_point_start, rte_get_tsc_cycles());
	if (room != NULL)
		memcpy(room, &record, sizeof(record));
	pmu_trace_of(lcore)->started = true;
}

static void
describe(struct pmu_lcore *lcore, uint64_t point)
{
	pmu_lock();
	for (; nb_described < pmu_nb_events(); nb_described++) {
		const struct pmu_event *event = pmu_events[nb_described]->event;

		pmu_trace_name(__pmu_point_event, nb_described, event->name, event->unit,
			       event->pub.scale);
	}
	if (!pmu_trace_of(lcore)->started)
		announce(lcore, point);
	pmu_trace_of(lcore)->described = nb_described;
	pmu_unlock();
}

static void
mark_break(struct pmu_lcore *lcore, uint64_t point)
{
	PMU_FOREACH(i, pmu_trace_of(lcore)->pending_breaks) {
		struct pmu_error_record *record = pmu_trace_take(point, sizeof(*record));

		if (record != NULL)
			*record = (struct pmu_error_record){
				pmu_trace_header(__pmu_point_error, rte_get_tsc_cycles()), i, EBUSY
			};
	}
	pmu_trace_of(lcore)->pending_breaks = 0;
}

void *
pmu_trace_reserve(struct pmu_lcore *lcore, uint64_t point, size_t size, uint64_t *tsc)
{
	struct pmu_trace_lcore *trace = pmu_trace_of(lcore);
	bool is_lcore = lcore != &pmu_no_lcore;
	void *room;

	if (!pmu_eal_is_running())
		return NULL;
	if (is_lcore && (!trace->started || trace->described != pmu_nb_events()))
		describe(lcore, point);
	if (trace->pending_breaks != 0)
		mark_break(lcore, point);
	room = pmu_trace_take(point, size);
	*tsc = rte_get_tsc_cycles();
	if (!is_lcore)
		return room;

	if (room == NULL && !trace->full) {
		struct pmu_full_record record = { .lcore = lcore->id };

		pmu_lock();
		pmu_trace_write_lasting(__pmu_point_full, &record, sizeof(record));
		pmu_unlock();
		trace->full = true;
	}
	if (room == NULL) {
		trace->lifetime = 0;
	} else if (trace->lifetime == 0) {
		trace->buffer = pmu_trace_own_buffer();
		trace->read_point = pmu_point_load(&__rte_pmu_point_read);
		trace->lifetime = pmu_eal_check_lifetime();
	}
	trace->last = *tsc;
	return room;
}

static void
forget_events(void)
{
	nb_described = 0;
}

/* The trace must show a break too, even if another reader takes the failure. */
static void
lcore_broke(struct pmu_lcore *lcore)
{
	pmu_trace_of(lcore)->pending_breaks = lcore->group.broken;
	pmu_trace_of(lcore)->lifetime = 0;
}

PMU_MODULE(trace, .layer = PMU_LAYER_REGION, .stop = forget_events, .forked = forget_events,
	   .lcore_broke = lcore_broke)
