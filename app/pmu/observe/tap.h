/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef OBSERVE_TAP_H
#define OBSERVE_TAP_H

/* Perf events on another process's thread, or on a CPU. Failures are a negative errno. */

#include "sample/ring.h"

/* Open an event whose records have a ring's times. Returns its descriptor. */
int tap_event(struct perf_event_attr *attr, pid_t tid, int cpu);

/*
 * The same with a ring of up to so many bytes, a power of two, for pmu_ring_next(). It is enabled
 * unless attr->disabled is set. After a failure the ring is a closed one.
 */
int tap_open(struct pmu_ring *ring, struct perf_event_attr *attr, pid_t tid, int cpu, size_t bytes);
void tap_close(struct pmu_ring *ring);

/* Whether it has more records waiting than a quiet thread makes in a while. */
bool tap_is_filling(const struct pmu_ring *ring);

/* Close a tracepoint's event, without waiting for the kernel to let go of the tracepoint. */
void tap_drop(int fd);

#endif /* OBSERVE_TAP_H */
