/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_TRACE_BUFFER_H
#define PMU_TRACE_BUFFER_H

/*
 * DPDK's trace buffers, from the inside. Its own way to write a record cannot tell that the buffer
 * is full or freed, nor give several records one timestamp. EAL must be running for all of this.
 */

#include <stdbool.h>

#include <rte_branch_prediction.h>
#include <rte_trace_point.h>

/* The first word of a record. */
static __rte_always_inline uint64_t
pmu_trace_header(uint64_t point, uint64_t tsc)
{
	const unsigned int shift = __RTE_TRACE_EVENT_HEADER_ID_SHIFT;

	return (point >> __RTE_TRACE_FIELD_ID_SHIFT) << shift | (tsc & ~(UINT64_MAX << shift));
}

/* Room in the calling thread's buffer, which wraps or fills as the point's mode says, or NULL. */
static inline void *
pmu_trace_take(uint64_t point, size_t size)
{
	return __rte_trace_mem_get((point & __RTE_TRACE_FIELD_ENABLE_DISCARD) | size);
}

/* Where DPDK keeps the calling thread's buffer. It has one once pmu_trace_take() has succeeded. */
static inline void **
pmu_trace_own_buffer(void)
{
	return &RTE_PER_LCORE(trace_mem);
}

/* Room in that buffer if it need not wrap for it, or NULL. */
static __rte_always_inline void *
pmu_trace_take_unwrapped(void *const *own_buffer, uint32_t size)
{
	struct __rte_trace_header *buffer = *own_buffer;
	uint32_t start = RTE_ALIGN_CEIL(buffer->offset, 8), end = start + size;

	if (unlikely(end >= buffer->len))
		return NULL;
	buffer->offset = end;
	return (void *)(uintptr_t)&buffer->mem[start];
}

/*
 * Write a record to the buffer of names, which neither wraps nor fills, and belongs to no thread.
 * This fills in the record's first word. Needs the library's lock.
 */
void pmu_trace_write_lasting(uint64_t point, void *record, size_t size);

#endif /* PMU_TRACE_BUFFER_H */
