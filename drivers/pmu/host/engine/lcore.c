/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Making the engine's queues, lcores and uses. */

#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "node.h"
#include "state.h"

struct engine_common engine = { .switching = PTHREAD_RWLOCK_INITIALIZER };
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
HOST_THREAD uint64_t engine_own_session;

bool
engine_queue_register(struct engine_queue *queue, const char *name)
{
	static const char *const spans[ENGINE_SPANS] = { [ENGINE_RECEIVE] = "receive",
							 [ENGINE_PROCESS] = "process",
							 [ENGINE_TRANSMIT] = "transmit",
							 [ENGINE_STAGE] = "crypto" };
	int region = engine.ops->region_register(name, spans, queue->is_node ? 0 : ENGINE_SPANS);

	if (region < 0)
		return false;
	queue->region = region;
	/* Release: pairs with ENGINE_LOAD() in the collector. */
	rte_atomic_store_explicit(&engine.by_region[region][queue->is_input], queue,
				  rte_memory_order_release);
	return true;
}

/* A dormant plugin's. Returns NULL, or why it cannot be measured. */
static const char *
enlist(struct engine_queue *queue, const char *name)
{
	const char *problem = NULL;

	if (name[0] == '\0' || strlen(name) > RTE_PMU_REGION_NAME_MAX || !pmu_is_utf8(name))
		return "no region can have such a name.";
	queue->name = strdup(name);
	if (queue->name == NULL)
		return "there is no memory.";
	pthread_rwlock_wrlock(&engine.switching);
	*(engine.last_queue != NULL ? &engine.last_queue->later : &engine.first_queue) = queue;
	engine.last_queue = queue;
	if (engine_session() != 0 && !engine_queue_register(queue, name))
		problem = host_pmu.last_error();
	pthread_rwlock_unlock(&engine.switching);
	return problem;
}

static bool
queue_init(struct engine_queue *queue, const char *name, bool is_input, bool is_node)
{
	const char *problem = NULL;

	*queue = (struct engine_queue){
		.index = rte_atomic_fetch_add_explicit(&engine.nb_queues, 1,
						       rte_memory_order_relaxed),
		.is_input = is_input,
		.is_node = is_node,
	};
	if (queue->index >= ENGINE_MAX_QUEUES) {
		host_note_for_good(
			"Some queues are not measured: the limit is %u. The time of their bursts "
			"is unexplained.",
			ENGINE_MAX_QUEUES);
		return false;
	}
	if (host_is_dormant())
		problem = enlist(queue, name);
	else if (!engine_queue_register(queue, name))
		problem = host_pmu.last_error();
	if (problem != NULL)
		host_note_for_good("%s is not measured: %s", name, problem);
	return problem == NULL;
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
	struct engine_column *column;

	if (c < PMU_COLUMNS && engine_has(use->lcore->setup.turn.places, c))
		return NULL;
	column = allocate(c < PMU_COLUMNS ? sizeof(*column) :
					    offsetof(struct engine_column, weights));
	/* Release: pairs with ENGINE_LOAD() in the collector. */
	rte_atomic_store_explicit(&use->detail->columns[c], column, rte_memory_order_release);
	return column;
}

static void
use_init(struct engine_use *use, struct engine_lcore *lcore, struct engine_detail *detail)
{
	*use = (struct engine_use){ .key = NO_KEY, .lcore = lcore, .detail = detail };
	use->next = use->out = use->stage[0] = use->stage[1] = &engine_no_use;
	detail->depth = -1;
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
	use_init(use, lcore, &both->detail);
	use->detail->queue = queue;
	use->detail->older = rte_atomic_load_explicit(&lcore->newest, rte_memory_order_relaxed);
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

static void
lcore_init(struct engine_lcore *lcore, unsigned int id)
{
	lcore->hot = engine_no_lcore;
	lcore->hot.beat = &lcore->own_beat;
	lcore->id = lcore->hot.sight.lcore = id;
	lcore->random = UINT64_C(0x9e3779b97f4a7c15) * (id + 1);
	lcore->empties_period = 1;
	lcore->is_timing = true;
	lcore->setup.turn_ends = UINT64_MAX;
	for (size_t i = 0; i < RTE_DIM(lcore->recent); i++)
		lcore->recent[i] = &engine_no_use;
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
	lcore_init(lcore, id);
	return lcore;
}

void
engine_lcore_renew(struct engine_lcore *lcore)
{
	struct engine_sight sight = lcore->hot.sight;

	ENGINE_FOREACH_USE(use, lcore) {
		struct engine_detail *detail = use->detail;

		for (unsigned int c = 0; c < PMU_ROW_COLUMNS; c++)
			free(detail->columns[c]);
		*detail = (struct engine_detail){ .queue = detail->queue,
						  .older = detail->older,
						  .is_left = true,
						  .is_nested = detail->is_nested };
		use_init(use, lcore, detail);
	}
	free(lcore->other_calibrations);
	*lcore = (struct engine_lcore){ .id = lcore->id,
					.uses = lcore->uses,
					.newest = lcore->newest,
					.has_nested_stage = lcore->has_nested_stage,
					.nb_inputs = lcore->nb_inputs,
					.nb_stage_inputs = lcore->nb_stage_inputs,
					.nb_nodes = lcore->nb_nodes,
					.scratch = lcore->scratch,
					.slow = lcore->slow,
					.owner = lcore->owner,
					.feed = lcore->feed,
					.slow_taken = lcore->slow_taken };
	lcore->slow->nb_stalls = lcore->slow->nb_sleeps = 0;
	lcore_init(lcore, lcore->id);
	lcore->hot.sight = sight;
}

struct engine_lcore *
engine_lcore_self(void)
{
	return engine_self != &engine_no_lcore ?
		       container_of(engine_self, struct engine_lcore, hot) :
		       NULL;
}
