/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_RING_H
#define PMU_RING_H

/*
 * One perf event's ring buffer, for any thread of any process or for a CPU. It needs no EAL.
 * Only one thread at a time may use a ring.
 */

#include "event/event.h"
#include "sample/timebase.h"

/* A record's size is a uint16_t. */
#define PMU_RECORD_MAX_BYTES 65536

/* A zeroed ring is a closed one. */
struct pmu_ring {
	struct perf_event_mmap_page *page;
	unsigned int data_pages;
	int fd;
	uint64_t sample_type;
	uint64_t head; /* The kernel had written up to here when the batch began. */
	uint64_t tail; /* The next record. */
	uint64_t lost_by_records;
	uint64_t lost; /* All that the kernel has dropped, as far as it has said so. */
	struct pmu_timebase timebase;
	uint64_t *joined; /* Room for a record that wraps round the ring's end. */
};

/* A field that the event's sample_type lacks is 0. */
struct pmu_ring_record {
	uint32_t type; /* PERF_RECORD_*. */
	uint16_t misc;
	/* These are on every type of record. */
	uint32_t pid;
	uint32_t tid;
	uint32_t cpu;
	uint64_t tsc;
	uint64_t id; /* Of the event, where several share the ring. */
	/* These are on samples. */
	uint64_t ip;
	uint64_t address;
	/* The rest, as perf_event_open(2) lays it out. It lasts until the next record is taken. */
	const uint64_t *rest;
	size_t nb_rest;
};

/*
 * Open an event, with the caller's attribute, and map a ring of up to so many bytes, a power of
 * two. pid and cpu are as for perf_event_open(2). It starts enabled. 0 or a negative errno.
 */
int pmu_ring_open(struct pmu_ring *ring, const struct pmu_event *event, union pmu_attr *attr,
		  pid_t pid, int cpu, size_t bytes);

/*
 * Take the next record. False ends a batch, which is what the kernel had written at its first call,
 * so a busy event cannot keep the reader for ever. The room is given back to the kernel then.
 */
bool pmu_ring_next(struct pmu_ring *ring, struct pmu_ring_record *record);

struct pmu_ring_times {
	uint64_t enabled_ns;
	uint64_t running_ns; /* On a counter. */
};

/*
 * Ask the kernel for the event's times, and bring ring->lost up to date, which records do only
 * ahead of the next sample. Asking interrupts the event's thread. False if there is no answer.
 */
bool pmu_ring_query(struct pmu_ring *ring, struct pmu_ring_times *times);

/* Write no more records. Those in the ring can still be taken. */
void pmu_ring_disable(const struct pmu_ring *ring);

void pmu_ring_close(struct pmu_ring *ring);

/* In the child of a fork, where the ring is not mapped. */
void pmu_ring_abandon(struct pmu_ring *ring);

#endif /* PMU_RING_H */
