/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef RING_ROLES_H
#define RING_ROLES_H

/*
 * Whether a call of a ring is a way into or out of the lcore's work, and so goes to the engine. If
 * it is a free list's or a mailbox's, it is only part of that work. doc/pipelines.md has the rules.
 */

#include "queue.h"

struct rte_ring;

#pragma GCC visibility push(hidden)

void ring_roles_start(void);

/* For a dequeue that is to find nothing, and is not to be run. */
extern struct engine_queue ring_still_empty;

/* On the caller's thread. Its queue, or NULL if the call is to be run unseen. */
struct engine_queue *ring_role_of_dequeue(const struct rte_ring *ring, unsigned int size);
struct engine_queue *ring_role_of_enqueue(const struct rte_ring *ring, void *const *objects,
					  unsigned int count, unsigned int size);
void ring_role_put_back(struct rte_ring *ring);

/* The ring with this name, which has all RTE_RING_NAMESIZE bytes, has been freed. */
void ring_role_gone(const char *name);

#pragma GCC visibility pop

#endif /* RING_ROLES_H */
