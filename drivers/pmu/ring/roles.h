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

/*
 * The role that an lcore was last given for a ring. It holds until the lcore meets another queue,
 * or anything is learnt of any ring. The last row is for other threads, and stays empty.
 */
extern struct ring_answer {
	const struct rte_ring *ring;
	struct engine_queue *role;
	uint64_t stamp;
} ring_answers[RTE_MAX_LCORE + 1][2][64];
extern RTE_ATOMIC(uint64_t) ring_lessons;

#pragma GCC visibility pop

static inline struct ring_answer *
ring_answer_for(const struct rte_ring *ring, bool is_input)
{
	static_assert(RTE_DIM(ring_answers[0][0]) == 1 << 6, "The hash has six bits.");
	return &ring_answers[engine_self->sight.lcore][is_input]
			    [(uint32_t)(uintptr_t)ring * UINT32_C(0x9e3779b9) >> 26];
}

static inline uint64_t
ring_stamp(void)
{
	return rte_atomic_load_explicit(&ring_lessons, rte_memory_order_relaxed) +
	       engine_self->sight.nb_uses;
}

static inline bool
ring_answer_holds(const struct ring_answer *answer, const struct rte_ring *ring)
{
	return answer->ring == ring && answer->stamp == ring_stamp();
}

#endif /* RING_ROLES_H */
