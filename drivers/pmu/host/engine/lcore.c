/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Making the engine's queues, lcores and uses, and finding them. */

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include <rte_lcore.h>

#include "state.h"

struct engine_common engine;
struct engine_queue engine_other_queue;

/* No driver has its address for a queue, though one may have NULL. */
#define NO_KEY ((void *)&engine_no_use)

struct engine_use engine_no_use = { .key = NO_KEY, .next = &engine_no_use, .out = &engine_no_use };
static struct engine_hot no_lcore = { .polled = &engine_no_use, .open = &engine_no_use };
HOST_THREAD struct engine_hot *engine_self = &no_lcore;

static bool is_child;

/* A thread is told once why it is not measured, since a note takes a lock. */
static HOST_THREAD bool is_told;

bool
engine_queue_init(struct engine_queue *queue, const char *name, bool is_input)
{
	static const char *const spans[ENGINE_SPANS] = { [ENGINE_RECEIVE] = "receive",
							 [ENGINE_PROCESS] = "process",
							 [ENGINE_TRANSMIT] = "transmit" };

	*queue = (struct engine_queue){
		.index = rte_atomic_fetch_add_explicit(&engine.nb_queues, 1,
						       rte_memory_order_relaxed),
		.is_input = is_input,
	};
	if (queue->index >= ENGINE_MAX_QUEUES) {
		host_note("Some queues are not measured: the limit is %u. The time of their bursts "
			  "is unexplained.",
			  ENGINE_MAX_QUEUES);
		return false;
	}
	queue->region = engine.ops->region_register(name, spans, ENGINE_SPANS);
	if (queue->region < 0) {
		host_note("%s is not measured: %s", name, host_pmu.last_error());
		return false;
	}
	/* Release: pairs with ENGINE_LOAD() in the collector. */
	rte_atomic_store_explicit(&engine.by_region[queue->region], queue,
				  rte_memory_order_release);
	return true;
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
	use->next = use->out = &engine_no_use;
	use->lcore = lcore;
	use->detail = &both->detail;
	use->detail->queue = queue;
	use->detail->older = rte_atomic_load_explicit(&lcore->newest, rte_memory_order_relaxed);
	use->detail->depth = -1;
	lcore->nb_inputs += queue->is_input;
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
	lcore->hot = no_lcore;
	lcore->id = id;
	lcore->random = UINT64_C(0x9e3779b97f4a7c15) * (id + 1);
	lcore->empties_period = 1;
	lcore->is_timing = true;
	lcore->feed = engine_feed;
	for (size_t i = 0; i < RTE_DIM(lcore->recent); i++)
		lcore->recent[i] = &engine_no_use;
	return lcore;
}

static struct engine_lcore *
refuse(const char *why)
{
	if (!is_told)
		host_note("%s", why);
	is_told = true;
	return NULL;
}

/* Make the calling thread the owner of its lcore id's state. */
static struct engine_lcore *
adopt(void)
{
	unsigned int id = rte_lcore_id();
	struct engine_lcore *lcore;
	const void *owner = NULL;
	clockid_t clock;

	if (is_child)
		return NULL;
	if (id >= RTE_MAX_LCORE)
		return refuse("A thread that is not an lcore used a queue, and was not measured. "
			      "It needs rte_thread_register().");
	lcore = ENGINE_LOAD(engine.lcores[id]);
	if (lcore == NULL) {
		lcore = engine_lcore_create(id, ENGINE_MAX_QUEUES);
		if (lcore == NULL)
			return refuse("An lcore is not measured: there is no memory.");
		/* Release: pairs with ENGINE_LOAD(). */
		rte_atomic_store_explicit(&engine.lcores[id], lcore, rte_memory_order_release);
	}
	/* Acquire: pairs with the release in engine_lcore_leaves(), after the last owner's work. */
	if (!rte_atomic_compare_exchange_strong_explicit(&lcore->owner, &owner, &engine_self,
							 rte_memory_order_acquire,
							 rte_memory_order_relaxed))
		return refuse("Two threads used queues under one lcore id, and only the first was "
			      "measured.");
	pthread_getcpuclockid(pthread_self(), &clock);
	rte_atomic_store_explicit(&lcore->cpu_clock, clock, rte_memory_order_relaxed);
	engine_self = &lcore->hot;
	if (!engine.ops->attach(&lcore->feed))
		host_note("Lcore %u has counts and no costs: %s", id, host_pmu.last_error());
	engine_refresh(lcore);
	return lcore;
}

struct engine_lcore *
engine_lcore_self(void)
{
	return engine_self != &no_lcore ? container_of(engine_self, struct engine_lcore, hot) :
					  NULL;
}

static struct engine_use *
use_of(struct engine_lcore *lcore, struct engine_queue *queue)
{
	struct engine_use *use =
		rte_atomic_load_explicit(&lcore->uses[queue->index], rte_memory_order_relaxed);

	if (use != NULL)
		return use;
	engine_be_wary(lcore, ENGINE_FIRST_BURSTS);
	return engine_use_create(lcore, queue);
}

struct engine_use *
engine_use_find(const struct engine_door *door, void *key)
{
	struct engine_lcore *lcore = engine_lcore_self();
	struct engine_queue *queue;
	struct engine_use *use;

	if (lcore != NULL && engine_use_has_key(*engine_recent(lcore, key), key) &&
	    (*engine_recent(lcore, key))->detail->door == door)
		return *engine_recent(lcore, key);
	queue = door->find(door, key);
	if (queue == NULL || (lcore == NULL && (lcore = adopt()) == NULL))
		return NULL;
	use = queue != &engine_other_queue ? use_of(lcore, queue) : NULL;
	if (use == NULL) {
		engine_timed_aside(lcore);
		return NULL;
	}
	use->detail->door = door;
	rte_atomic_store_explicit(&use->key, key, rte_memory_order_relaxed);
	return *engine_recent(lcore, key) = use;
}

void
engine_prepare(void)
{
	if (engine_lcore_self() == NULL && rte_lcore_id() < RTE_MAX_LCORE)
		adopt();
}

void
engine_break(void)
{
	if (engine_lcore_self() != NULL && !engine_lcore_self()->is_inside)
		engine_lcore_break(engine_lcore_self());
}

void
engine_lcore_leaves(unsigned int id, void *arg __rte_unused)
{
	struct engine_lcore *lcore = engine_lcore_self();

	if (lcore == NULL || lcore->id != id)
		return;
	engine_lcore_break(lcore);
	engine_self = &no_lcore;
	/* Release: pairs with the acquire in adopt(). */
	rte_atomic_store_explicit(&lcore->owner, NULL, rte_memory_order_release);
}

void
engine_forked(void)
{
	is_child = true;
	engine_self = &no_lcore;
}
