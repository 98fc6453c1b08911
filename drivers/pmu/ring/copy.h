/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef RING_COPY_H
#define RING_COPY_H

/*
 * Reading DPDK's memory when it may be freed at any moment. No lock would do: some releases free a
 * ring before they take it off its list, and rte_eal_cleanup() unmaps the locks themselves, unseen
 * in a static program. So the kernel copies it, and what is not mapped reads as zeros.
 */

#include <stddef.h>
#include <sys/uio.h>

#define RING_COPIES 64

/* Copies that share a system call. Start with a count of 0. */
struct ring_copies {
	unsigned int count;
	struct iovec to[RING_COPIES], from[RING_COPIES];
};

/* It has been made once ring_copies_finish() returns. */
void ring_copies_add(struct ring_copies *copies, void *to, const void *from, size_t size);
void ring_copies_finish(struct ring_copies *copies);

void ring_copy(void *to, const void *from, size_t size);

#endif /* RING_COPY_H */
