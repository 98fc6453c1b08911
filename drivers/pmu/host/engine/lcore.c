/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Making the engine's queues, lcores and uses. */

#include <stdlib.h>
#include <string.h>

#include "node.h"
#include "state.h"

struct engine_common engine;
struct engine_queue engine_other_queue;

/* No driver has its address for a queue, though one may have NULL. */
#define NO_KEY ((void *)&engine_no_use)

struct engine_use engine_no_use = { .key = NO_KEY,
				    .next = &engine_no_use,
				    .out = &engine_no_use,
				    .stage = { &engine_no_use, &engine_no_use } };
struct engine_hot engine_no_lcore = { .polled = &engine_no_use,
				      .open = &engine_no_use,
				      .sight.lcore = RTE_MAX_LCORE };
HOST_THREAD struct engine_hot *engine_self = &engine_no_lcore;

static bool
queue_init(struct engine_queue *queue, const char *name, bool is_input, bool is_node)
{
	static const char *const spans[ENGINE_SPANS] = { [ENGINE_RECEIVE] = "receive",
							 [ENGINE_PROCESS] = "process",
							 [ENGINE_TRANSMIT] = "transmit",
							 [ENGINE_STAGE] = "crypto" };

	*queue = (struct engine_queue){
		.index = rte_atomic_fetch_add_explicit(&engine.nb_queues, 1,
						       rte_memory_order_relaxed),
		.is_input = is_input,
		.is_node = is_node,
	};
	if (queue->index >= ENGINE_MAX_QUEUES) {
		host_note("Some queues are not measured: the limit is %u. The time of their bursts "
			  "is unexplained.",
			  ENGINE_MAX_QUEUES);
		return false;
	}
	queue->region = engine.ops->region_register(name, spans, is_node ? 0 : ENGINE_SPANS);
	if (queue->region < 0) {
		host_note("%s is not measured: %s", name, host_pmu.last_error());
		return false;
	}
	/* Release: pairs with ENGINE_LOAD() in the collector. */
	rte_atomic_store_explicit(&engine.by_region[queue->region][is_input], queue,
				  rte_memory_order_release);
	return true;
}

bool
engine_queue_init(struct engine_queue *queue, const char *name, bool is_input)
{
	return queue_init(queue, name, is_input, false);
}

bool
engine_node_init(struct engine_queue *queue, const char *name)
{
	return queue_init(queue, name, false, true);
}

void
engine_queue_set_running(struct engine_queue *queue, bool is_running)
{
	rte_atomic_store_explicit(&queue->is_running, is_running, rte_memory_order_relaxed);
	ENGINE_FOREACH_LCORE(lcore) {
		struct engine_use *use = ENGINE_LOAD(lcore->uses[queue->index]);

		if (use != NULL)
			engine_use_forget_key(use);
	}
}

void
engine_use_forget_key(struct engine_use *use)
{
	if (use != &engine_no_use)
		rte_atomic_store_explicit(&use->key, NO_KEY, rte_memory_order_relaxed);
}

/* Whole cache lines, so that no two lcores write to one. */
static void *
allocate(size_t size)
{
	void *memory = aligned_alloc(RTE_CACHE_LINE_SIZE, RTE_CACHE_LINE_ROUNDUP(size));

	return memory != NULL ? memset(memory, 0, size) : NULL;
}

struct engine_column *
engine_column_create(struct engine_use *use, unsigned int c)
{
	struct engine_column *column = allocate(sizeof(*column));

	/* Release: pairs with ENGINE_LOAD() in the collector. */
	rte_atomic_store_explicit(&use->detail->columns[c], column, rte_memory_order_release);
	return column;
}

struct engine_use *
engine_use_create(struct engine_lcore *lcore, struct engine_queue *queue)
{
	struct {
		struct engine_use use;
		struct engine_detail detail;
	} *both = allocate(sizeof(*both));
	struct engine_use *use;

	if (both == NULL)
		return NULL;
	use = &both->use;
	use->key = NO_KEY;
	use->next = use->out = use->stage[0] = use->stage[1] = &engine_no_use;
	use->lcore = lcore;
	use->detail = &both->detail;
	use->detail->queue = queue;
	use->detail->older = rte_atomic_load_explicit(&lcore->newest, rte_memory_order_relaxed);
	use->detail->depth = -1;
	use->detail->is_nested = queue->is_node;
	lcore->nb_inputs += queue->is_input;
	lcore->hot.sight.nb_uses++;
	lcore->hot.sight.nb_inputs += queue->is_input && !queue->is_node;
	lcore->hot.sight.has_device[queue->is_input] |=
		!queue->is_shared && !queue->is_node && !queue->is_stage;
	lcore->nb_stage_inputs += queue->is_input && queue->is_stage;
	lcore->nb_nodes += queue->is_node;
	/* Release: both pair with ENGINE_LOAD(). */
	rte_atomic_store_explicit(&lcore->newest, use, rte_memory_order_release);
	rte_atomic_store_explicit(&lcore->uses[queue->index], use, rte_memory_order_release);
	return use;
}

struct engine_lcore *
engine_lcore_create(unsigned int id, unsigned int nb_uses)
{
	struct engine_lcore *lcore = allocate(sizeof(*lcore));

	if (lcore == NULL)
		return NULL;
	lcore->uses = calloc(nb_uses, sizeof(struct engine_use *));
	lcore->slow = allocate(sizeof(struct engine_slow_calls));
	if (lcore->uses == NULL || lcore->slow == NULL) {
		free(lcore->uses);
		free(lcore->slow);
		free(lcore);
		return NULL;
	}
	lcore->hot = engine_no_lcore;
	lcore->hot.beat = &lcore->own_beat;
	lcore->id = lcore->hot.sight.lcore = id;
	lcore->random = UINT64_C(0x9e3779b97f4a7c15) * (id + 1);
	lcore->empties_period = 1;
	lcore->is_timing = true;
	for (size_t i = 0; i < RTE_DIM(lcore->recent); i++)
		lcore->recent[i] = &engine_no_use;
	return lcore;
}

struct engine_lcore *
engine_lcore_self(void)
{
	return engine_self != &engine_no_lcore ?
		       container_of(engine_self, struct engine_lcore, hot) :
		       NULL;
}
