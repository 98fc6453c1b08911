/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef HOST_ENGINE_NODE_H
#define HOST_ENGINE_NODE_H

/*
 * A node is one of the application's own functions that a source stands round. It may poll or send,
 * so it lies across bursts, and has a row of its own beside theirs. Each call is counted, and a
 * random sample of them is timed.
 */

#include "engine.h"

/* One place at which a node is called, by one thread at a time. It starts as zeros and a queue. */
struct engine_node {
	int64_t left; /* Calls to count before the next that is timed. */
	uint64_t *sizes; /* The use's bursts, so that the count needs no offset. */
	struct engine_use *use;
	struct engine_queue *queue;
	uint64_t calls, period, planned_at;
};

/* As engine_queue_init(). Nodes of one name share a queue. */
bool engine_node_init(struct engine_queue *queue, const char *name);

#pragma GCC visibility push(hidden)
/* For when engine_node_is_due(). */
engine_count_t engine_node_time(struct engine_node *node, engine_count_t (*call)(void *arg),
				void *arg);
engine_count_t engine_node_counted_big(engine_count_t items, uint64_t *sizes);
#pragma GCC visibility pop

static __rte_always_inline bool
engine_node_is_due(struct engine_node *node)
{
	return --node->left < 0;
}

/* For when it is not due, with what the call has returned. */
static __rte_always_inline engine_count_t
engine_node_counted(uint64_t *sizes, engine_count_t result)
{
	size_t items = (uint16_t)result;

	if (unlikely(items >= PMU_BIG_BURST))
		return engine_node_counted_big(result, sizes);
	sizes[items]++;
	return result;
}

#endif /* HOST_ENGINE_NODE_H */
