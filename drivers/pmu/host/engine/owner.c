/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Which thread has which lcore, and finding its use of a queue. */

#include <pthread.h>

#include <rte_lcore.h>

#include "state.h"

static bool is_child;

/* A thread is told once why it is not measured, since a note takes a lock. */
static HOST_THREAD bool is_told;

static struct engine_lcore *
refuse(const char *why)
{
	if (!is_told)
		host_note_for_good("%s", why);
	is_told = true;
	return NULL;
}

/* Make the calling thread the owner of its lcore id's state, in this session. */
static struct engine_lcore *
adopt(unsigned int id)
{
	struct engine_lcore *lcore = ENGINE_LOAD(engine.lcores[id]) ?: engine.retired[id];
	const void *owner = NULL;
	clockid_t clock;

	if (lcore == NULL) {
		lcore = engine_lcore_create(id, ENGINE_MAX_QUEUES);
		if (lcore == NULL)
			return refuse("An lcore is not measured: there is no memory.");
		lcore->feed = *engine.feed;
	}
	/* Acquire: pairs with the release in engine_lcore_leaves(), after the last owner's work. */
	if (!rte_atomic_compare_exchange_strong_explicit(&lcore->owner, &owner, &engine_self,
							 rte_memory_order_acquire,
							 rte_memory_order_relaxed) &&
	    lcore != engine_lcore_self())
		return refuse("Two threads used queues under one lcore id, and only the first was "
			      "measured.");
	if (lcore == engine.retired[id]) {
		engine_lcore_renew(lcore);
		engine.retired[id] = NULL;
	}
	/* Release: pairs with ENGINE_LOAD(). */
	rte_atomic_store_explicit(&engine.lcores[id], lcore, rte_memory_order_release);
	engine_own_session = engine_session();
	pthread_getcpuclockid(pthread_self(), &clock);
	rte_atomic_store_explicit(&lcore->cpu_clock, clock, rte_memory_order_relaxed);
	engine_self = &lcore->hot;
	if (!engine.ops->attach(&lcore->feed))
		host_note("Lcore %u has counts and no costs: %s", id, host_pmu.last_error());
	engine.refresh(lcore);
	return lcore;
}

/* The calling thread's state, which is set up if need be. NULL if it is not to be measured. */
static struct engine_lcore *
join(void)
{
	struct engine_lcore *lcore = engine_lcore_self();

	if (engine_session() == 0 || is_child)
		return NULL;
	if (likely(lcore != NULL && engine_own_session == engine_session()))
		return lcore;
	/* A call that began in an earlier session is still using the state. */
	if (lcore != NULL && (lcore->is_inside || lcore->is_scratch))
		return NULL;
	if (rte_lcore_id() >= RTE_MAX_LCORE)
		return refuse("A thread that is not an lcore used a queue, and was not measured. "
			      "It needs rte_thread_register().");
	pthread_rwlock_rdlock(&engine.switching);
	lcore = engine_session() != 0 ? adopt(rte_lcore_id()) : NULL;
	pthread_rwlock_unlock(&engine.switching);
	return lcore;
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

	use = lcore != NULL ? *engine_recent(lcore, door, key) : &engine_no_use;
	if (engine_use_has_key(use, key) && use->detail->door == door)
		return use;
	queue = door->find(door, key);
	/* The door may have asked for its sight of the lcore, which sets that up. */
	if (queue == NULL || (lcore = join()) == NULL)
		return NULL;
	use = queue != &engine_other_queue ? use_of(lcore, queue) : NULL;
	if (use == NULL) {
		engine_timed_aside(lcore);
		return NULL;
	}
	use->detail->door = door;
	use->detail->is_left = false;
	rte_atomic_store_explicit(&use->key, key, rte_memory_order_relaxed);
	return *engine_recent(lcore, door, key) = use;
}

struct engine_use *
engine_use_of(struct engine_queue *queue)
{
	struct engine_lcore *lcore = join();

	return lcore != NULL ? use_of(lcore, queue) : NULL;
}

void
engine_prepare(void)
{
	if (engine_own_session != engine_session() && rte_lcore_id() < RTE_MAX_LCORE)
		join();
}

const struct engine_sight *
engine_sight(void)
{
	engine_prepare();
	if (engine_lcore_self() != NULL)
		engine_self->sight.is_inside = engine_lcore_self()->is_inside;
	return &engine_self->sight;
}

void
engine_queue_leave(const struct engine_queue *queue)
{
	struct engine_use *use = rte_atomic_load_explicit(&engine_lcore_self()->uses[queue->index],
							  rte_memory_order_relaxed);

	if (use == NULL)
		return;
	use->detail->is_left = true;
	engine_use_forget_key(use);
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
	engine_self = &engine_no_lcore;
	engine_own_session = 0;
	/* Release: pairs with the acquire in adopt(). */
	rte_atomic_store_explicit(&lcore->owner, NULL, rte_memory_order_release);
}

void
engine_forked(void)
{
	is_child = true;
	engine_self = &engine_no_lcore;
}
