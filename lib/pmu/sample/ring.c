/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/atomic.h"
#include "base/error.h"
#include "sample/ring.h"

#define FORMAT_LOST (1u << 4) /* Linux 6.0 */

/* A record's size is a uint16_t. */
#define RECORD_MAX_BYTES 65536

/* Those of a sample's fields that the kernel also puts at the end of every other record. */
#define ID_FIELDS \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_CPU)

static size_t
data_bytes(const struct pmu_ring *ring)
{
	return (size_t)ring->data_pages * getpagesize();
}

static int
open_event(struct pmu_ring *ring, const struct pmu_event *event, union pmu_attr *attr, pid_t pid,
	   int cpu)
{
	attr->perf.disabled = 1;
	attr->perf.sample_id_all = 1;
	attr->perf.use_clockid = 1;
	attr->perf.clockid = PMU_RING_CLOCK;
	attr->perf.read_format =
		PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | FORMAT_LOST;
	ring->fd = pmu_perf_keep(pmu_perf_open(attr, pid, cpu, -1));
	if (ring->fd == -EINVAL) {
		attr->perf.read_format &= ~FORMAT_LOST;
		ring->fd = pmu_perf_keep(pmu_perf_open(attr, pid, cpu, -1));
	}
	return ring->fd < 0 ? pmu_event_refused(event, attr, 0, ring->fd) : 0;
}

int
pmu_ring_open(struct pmu_ring *ring, const struct pmu_event *event, union pmu_attr *attr, pid_t pid,
	      int cpu, size_t bytes)
{
	int ret;

	*ring = (struct pmu_ring){ .sample_type = attr->perf.sample_type,
				   .data_pages = RTE_MAX(bytes / getpagesize(), (size_t)1) };
	ret = open_event(ring, event, attr, pid, cpu);
	if (ret < 0)
		return ret;
	/* A smaller ring is better than none when locked memory is short. */
	while ((ring->page = pmu_perf_map(ring->fd, ring->data_pages)) == NULL) {
		ret = -errno;
		if (ret != -EPERM || (ring->data_pages /= 2) == 0) {
			pmu_perf_close(ring->fd);
			return pmu_event_map_refused(event, ret);
		}
	}
	pmu_timebase_update(&ring->timebase);
	ring->joined = malloc(RTE_MIN(data_bytes(ring), (size_t)RECORD_MAX_BYTES));
	if (ring->joined == NULL)
		ret = pmu_fail_nomem();
	else if (pmu_perf_ioctl(ring->fd, PERF_EVENT_IOC_ENABLE, 0) < 0)
		ret = pmu_fail(-EIO, "%s: cannot be enabled.", event->name);
	else
		return 0;
	pmu_ring_close(ring);
	return ret;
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
	at += !!(fields & PERF_SAMPLE_ID) + !!(fields & PERF_SAMPLE_STREAM_ID);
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

bool
pmu_ring_query(struct pmu_ring *ring, struct pmu_ring_times *times)
{
	struct {
		uint64_t count;
		struct pmu_ring_times times;
		uint64_t lost;
	} reply = { 0 };

	if (pmu_perf_read(ring->fd, &reply, sizeof(reply)) <= 0)
		return false;
	ring->lost = RTE_MAX(ring->lost, reply.lost);
	*times = reply.times;
	return true;
}

void
pmu_ring_disable(const struct pmu_ring *ring)
{
	pmu_perf_ioctl(ring->fd, PERF_EVENT_IOC_DISABLE, 0);
}

void
pmu_ring_abandon(struct pmu_ring *ring)
{
	if (ring->page != NULL) {
		pmu_perf_close(ring->fd);
		free(ring->joined);
	}
	*ring = (struct pmu_ring){ 0 };
}

void
pmu_ring_close(struct pmu_ring *ring)
{
	pmu_perf_unmap(ring->page, ring->data_pages);
	pmu_ring_abandon(ring);
}
