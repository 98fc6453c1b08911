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
#include "base/eal.h"
#include "trace/trace.h"

static struct __rte_trace_header *names;
static uint64_t names_tsc;
static unsigned int nb_described;

/* The buffers of threads that have left, by lcore id. Atomic, since TSan cannot see EAL's lock. */
static void *parked[RTE_MAX_LCORE];

static void *
take(uint64_t mode, size_t size)
{
	return __rte_trace_mem_get((mode & __RTE_TRACE_FIELD_ENABLE_DISCARD) | size);
}

/* Fills in the record's header. A full buffer is left to be saved, and a new one made. */
static void
names_write(uint64_t point, void *record, size_t size)
{
	void *own = RTE_PER_LCORE(trace_mem), *room;

	RTE_PER_LCORE(trace_mem) = names;
	room = take(__RTE_TRACE_FIELD_ENABLE_DISCARD, size);
	if (room == NULL && names != NULL && names->offset > 0) {
		RTE_PER_LCORE(trace_mem) = NULL;
		room = take(__RTE_TRACE_FIELD_ENABLE_DISCARD, size);
	}
	names = RTE_PER_LCORE(trace_mem);
	RTE_PER_LCORE(trace_mem) = own;
	if (room == NULL)
		return;
	names->stream_header.lcore_id = LCORE_ID_ANY;
	strncpy(names->stream_header.thread_name, "pmu-names", PMU_TRACE_TEXT);
	/* Readers take a step back in time for a wrap of the clock. */
	names_tsc = RTE_MAX(names_tsc, rte_get_tsc_cycles());
	*(uint64_t *)record = pmu_trace_header(point, names_tsc);
	memcpy(room, record, size);
}

void
pmu_trace_name(uint64_t point, unsigned int index, const char *name, const char *unit, double scale)
{
	for (uint16_t part = 0; *name != '\0'; part++) {
		struct pmu_record_name record = { .version = PMU_TRACE_VERSION,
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
		names_write(point, &record, sizeof(record));
		name += len;
	}
}

static void
announce(struct pmu_lcore *lcore, uint64_t point)
{
	struct pmu_record_start record = { .version = PMU_TRACE_VERSION,
					   .epoch = pmu_library_epoch(),
					   .lcore = lcore->id };
	void *room;

	record.time_ns = pmu_now_ns(CLOCK_REALTIME);
	record.tsc = rte_get_tsc_cycles();
	names_write(__pmu_point_start, &record, sizeof(record));
	room = take(point, sizeof(record));
	record.header = pmu_trace_header(__pmu_point_start, rte_get_tsc_cycles());
	if (room != NULL)
		memcpy(room, &record, sizeof(record));
	lcore->trace.started = true;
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
	if (!lcore->trace.started)
		announce(lcore, point);
	lcore->trace.described = nb_described;
	pmu_unlock();
}

static void
mark_break(struct pmu_lcore *lcore, uint64_t point)
{
	PMU_FOREACH(i, lcore->trace.unreported) {
		struct pmu_record_error *record = take(point, sizeof(*record));

		if (record != NULL)
			*record = (struct pmu_record_error){
				pmu_trace_header(__pmu_point_error, rte_get_tsc_cycles()), i, EBUSY
			};
	}
	lcore->trace.unreported = 0;
}

void *
pmu_trace_reserve(struct pmu_lcore *lcore, uint64_t point, size_t size, uint64_t *tsc)
{
	bool is_lcore = lcore != &pmu_no_lcore;
	void *room;

	if (!pmu_eal_is_running())
		return NULL;
	if (is_lcore && (!lcore->trace.started || lcore->trace.described != pmu_nb_events()))
		describe(lcore, point);
	if (lcore->trace.unreported != 0)
		mark_break(lcore, point);
	room = take(point, size);
	*tsc = rte_get_tsc_cycles();
	if (!is_lcore)
		return room;

	if (room == NULL && !lcore->trace.full) {
		struct pmu_record_full record = { .lcore = lcore->id };

		pmu_lock();
		names_write(__pmu_point_full, &record, sizeof(record));
		pmu_unlock();
		lcore->trace.full = true;
	}
	lcore->trace.buffer = &RTE_PER_LCORE(trace_mem);
	lcore->trace.patience = room != NULL ? pmu_eal_patience() : 0;
	lcore->trace.last = *tsc;
	return room;
}

/*
 * rte_thread_unregister() frees the thread's buffer with its records, and leaves the pointer for
 * the next emit to write through. Taking the buffer away first saves both.
 */
static void
park_buffer(unsigned int id, void *arg __rte_unused)
{
	if (id != rte_lcore_id())
		return;
	__atomic_store_n(&parked[id], pmu_eal_is_running() ? RTE_PER_LCORE(trace_mem) : NULL,
			 __ATOMIC_RELEASE);
	RTE_PER_LCORE(trace_mem) = NULL;
}

/* The id's next thread goes on in the same buffer, so that memory does not grow. */
static int
unpark_buffer(unsigned int id, void *arg __rte_unused)
{
	void *buffer = __atomic_exchange_n(&parked[id], NULL, __ATOMIC_ACQUIRE);

	if (buffer != NULL && RTE_PER_LCORE(trace_mem) == NULL && pmu_eal_is_running())
		RTE_PER_LCORE(trace_mem) = buffer;
	return 0;
}

/* Not at first use: a thread may have come and gone by then. */
RTE_INIT(trace_hooks_init)
{
	rte_lcore_callback_register("pmu-trace", unpark_buffer, park_buffer, NULL);
}

static void
forget_events(void)
{
	nb_described = 0;
}

const struct pmu_stage pmu_trace_stage = {
	.stop = forget_events,
	.forked = forget_events,
};
