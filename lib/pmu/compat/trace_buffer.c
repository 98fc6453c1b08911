/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <string.h>

#include <rte_cycles.h>
#include <rte_lcore.h>

#include "base/atomic.h"
#include "compat/eal.h"
#include "compat/trace_buffer.h"

static struct __rte_trace_header *names;
static uint64_t names_tsc;

/*
 * The buffers of threads that have left, by lcore id. EAL's lock orders these, but TSan cannot see
 * it, so the release in park_buffer() pairs with the acquire in unpark_buffer().
 */
static RTE_ATOMIC(void *) parked[RTE_MAX_LCORE];

/*
 * DPDK makes and saves buffers only for threads, so lend this one to the caller. A full one is
 * left to be saved, and a new one made.
 */
void
pmu_trace_write_lasting(uint64_t point, void *record, size_t size)
{
	void *own = RTE_PER_LCORE(trace_mem), *room;

	RTE_PER_LCORE(trace_mem) = names;
	room = pmu_trace_take(__RTE_TRACE_FIELD_ENABLE_DISCARD, size);
	if (room == NULL && names != NULL && names->offset > 0) {
		RTE_PER_LCORE(trace_mem) = NULL;
		room = pmu_trace_take(__RTE_TRACE_FIELD_ENABLE_DISCARD, size);
	}
	names = RTE_PER_LCORE(trace_mem);
	RTE_PER_LCORE(trace_mem) = own;
	if (room == NULL)
		return;
	names->stream_header.lcore_id = LCORE_ID_ANY;
	strncpy(names->stream_header.thread_name, "pmu-names",
		sizeof(names->stream_header.thread_name));
	/* Readers take a step back in time for a wrap of the clock. */
	names_tsc = RTE_MAX(names_tsc, rte_get_tsc_cycles());
	*(uint64_t *)record = pmu_trace_header(point, names_tsc);
	memcpy(room, record, size);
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
	rte_atomic_store_explicit(&parked[id],
				  pmu_eal_is_running() ? RTE_PER_LCORE(trace_mem) : NULL,
				  rte_memory_order_release);
	RTE_PER_LCORE(trace_mem) = NULL;
}

/* The id's next thread goes on in the same buffer, so that memory does not grow. */
static int
unpark_buffer(unsigned int id, void *arg __rte_unused)
{
	/* Acquire: pairs with the release in park_buffer(), after the last thread's records. */
	void *buffer = rte_atomic_exchange_explicit(&parked[id], NULL, rte_memory_order_acquire);

	if (buffer != NULL && RTE_PER_LCORE(trace_mem) == NULL && pmu_eal_is_running())
		RTE_PER_LCORE(trace_mem) = buffer;
	return 0;
}

/* Not at first use: a thread may have come and gone by then. */
RTE_INIT(trace_hooks_init)
{
	rte_lcore_callback_register("pmu-trace", unpark_buffer, park_buffer, NULL);
}
