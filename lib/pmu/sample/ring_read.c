/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Taking a ring's records. It needs nothing else of the library's, so the command links it too. */

#include <string.h>
#include <unistd.h>

#include "base/atomic.h"
#include "sample/ring.h"

/* Those of a sample's fields that the kernel also puts at the end of every other record. */
#define ID_FIELDS \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_CPU)

static size_t
data_bytes(const struct pmu_ring *ring)
{
	return (size_t)ring->data_pages * getpagesize();
}

/* The fields of one word each, in the kernel's order. Returns how many words they take. */
static size_t
parse_fields(const struct pmu_ring *ring, uint64_t fields, const uint64_t *words,
	     struct pmu_ring_record *record)
{
	const uint64_t *at = words;
	uint32_t pair[2];

	if (fields & PERF_SAMPLE_IP)
		record->ip = *at++;
	if (fields & PERF_SAMPLE_TID) {
		memcpy(pair, at++, sizeof(pair));
		record->pid = pair[0];
		record->tid = pair[1];
	}
	if (fields & PERF_SAMPLE_TIME)
		record->tsc = pmu_timebase_tsc(&ring->timebase, *at++);
	if (fields & PERF_SAMPLE_ADDR)
		record->address = *at++;
	if (fields & PERF_SAMPLE_ID)
		record->id = *at++;
	at += !!(fields & PERF_SAMPLE_STREAM_ID);
	if (fields & PERF_SAMPLE_CPU)
		memcpy(&record->cpu, at++, sizeof(record->cpu));
	return at - words;
}

static void
parse(struct pmu_ring *ring, const uint64_t *body, size_t nb_words, struct pmu_ring_record *record)
{
	uint64_t ids = ring->sample_type & ID_FIELDS;

	record->rest = body;
	if (record->type == PERF_RECORD_SAMPLE) {
		record->rest += parse_fields(ring, ring->sample_type, body, record);
		record->nb_rest = body + nb_words - record->rest;
		return;
	}
	record->nb_rest = nb_words - __builtin_popcountll(ids);
	parse_fields(ring, ids, body + record->nb_rest, record);
	if (record->type == PERF_RECORD_LOST) {
		/* These and pmu_ring_query() tell of the same loss, and either may be first. */
		ring->lost_by_records += body[1];
		ring->lost = RTE_MAX(ring->lost, ring->lost_by_records);
	}
}

static bool
begin_batch(struct pmu_ring *ring)
{
	/* Acquire: pairs with the kernel's barrier before it moves the head over whole records. */
	ring->head = rte_atomic_load_explicit(PMU_ATOMIC_WORD(ring->page->data_head),
					      rte_memory_order_acquire);
	if (ring->head != ring->tail && (ring->sample_type & PERF_SAMPLE_TIME))
		pmu_timebase_update(&ring->timebase);
	return ring->head != ring->tail;
}

bool
pmu_ring_next(struct pmu_ring *ring, struct pmu_ring_record *record)
{
	const char *data = RTE_PTR_ADD(ring->page, getpagesize());
	size_t at = ring->tail & (data_bytes(ring) - 1), left = data_bytes(ring) - at;
	const uint64_t *words = (const void *)(data + at);
	struct perf_event_header header;

	if (ring->tail == ring->head && ring->page->data_tail != ring->tail) {
		/* Release: the kernel may write over the batch only after we have read it. */
		rte_atomic_store_explicit(PMU_ATOMIC_WORD(ring->page->data_tail), ring->tail,
					  rte_memory_order_release);
		return false;
	}
	if (ring->tail == ring->head && !begin_batch(ring))
		return false;
	/* Records are whole words, so a header never wraps. */
	memcpy(&header, words, sizeof(header));
	if (header.size > left) {
		memcpy(ring->joined, words, left);
		memcpy(RTE_PTR_ADD(ring->joined, left), data, header.size - left);
		words = ring->joined;
	}
	ring->tail += header.size;
	*record = (struct pmu_ring_record){ .type = header.type, .misc = header.misc };
	parse(ring, words + 1, header.size / sizeof(*words) - 1, record);
	return true;
}
