/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The source of rings and mempools, as the host sees it. */

#include <pthread.h>
#include <string.h>

#include <rte_eal.h>
#include <rte_launch.h>
#include <rte_lcore.h>

#include "hook.h"
#include "list.h"
#include "roles.h"

/* An lcore that is found launched so many times running has a loop of its own. */
#define LAUNCHED_POLLS 3
#define POLL_MS 50

static struct ring_list *const lists[] = { &ring_rings, &ring_mempools };

/* It guards the lists, and those below. No lcore takes it but the one that ends EAL. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_finished, sees_ring_calls;
static unsigned int launched_polls[RTE_MAX_LCORE];
static bool was_launched[RTE_MAX_LCORE];

static bool
start(bool sees_calls)
{
	if (!engine_start(sees_calls))
		return false;
	ring_roles_start();
	sees_ring_calls = ring_hooks_set();
	/* The processes share their rings and mempools, so one of them is enough to watch. */
	for (size_t i = 0; i < RTE_DIM(lists) && rte_eal_process_type() == RTE_PROC_PRIMARY; i++)
		ring_list_start(lists[i]);
	return true;
}

/* The report tells by this an lcore whose work is unseen from one that has none. */
static void
look_at_lcores(void)
{
	unsigned int id;

	RTE_LCORE_FOREACH_WORKER(id) {
		launched_polls[id] =
			rte_eal_get_lcore_state(id) == RUNNING ? launched_polls[id] + 1 : 0;
		was_launched[id] |= launched_polls[id] >= LAUNCHED_POLLS;
	}
}

static unsigned int
poll_lists(void)
{
	/* Outside the lock, since it takes the loader's. */
	bool has_hooks = ring_hooks_set();

	pthread_mutex_lock(&lock);
	sees_ring_calls = has_hooks;
	look_at_lcores();
	for (size_t i = 0; i < RTE_DIM(lists) && host_is_on(); i++)
		ring_list_poll(lists[i]);
	pthread_mutex_unlock(&lock);
	return POLL_MS;
}

static void
switched(void)
{
	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < RTE_DIM(lists); i++)
		ring_list_clear(lists[i]);
	memset(launched_polls, 0, sizeof(launched_polls));
	memset(was_launched, 0, sizeof(was_launched));
	pthread_mutex_unlock(&lock);
}

static void
finish(void)
{
	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < RTE_DIM(lists); i++)
		ring_list_look(lists[i]);
	is_finished = true;
	pthread_mutex_unlock(&lock);
}

static json_t *
launched_json(void)
{
	json_t *ids = NULL;

	for (unsigned int id = 0; id < RTE_MAX_LCORE; id++) {
		if (!was_launched[id])
			continue;
		ids = ids ?: json_array();
		json_array_append_new(ids, json_integer(id));
		was_launched[id] = false;
	}
	return ids;
}

static json_t *
interval(void)
{
	json_t *queues = host_queues_json("ring", NULL), *data;

	pthread_mutex_lock(&lock);
	data = json_pack("{so* so* so*}", "sees_calls", sees_ring_calls ? json_true() : NULL,
			 "queues", queues, "launched", launched_json());
	for (size_t i = 0; i < RTE_DIM(lists); i++) {
		if (!is_finished && host_is_on() && !host_is_waking())
			ring_list_look(lists[i]);
		json_object_set_new(data, lists[i]->key, ring_list_take(lists[i]));
	}
	pthread_mutex_unlock(&lock);
	return data;
}

static json_t *
totals(void)
{
	json_t *data;

	pthread_mutex_lock(&lock);
	data = json_pack("{so*}", ring_mempools.key, is_finished ? NULL : ring_mempools_now());
	pthread_mutex_unlock(&lock);
	return data;
}

HOST_SOURCE(ring, .start = start, .poll = poll_lists, .interval = interval, .totals = totals,
	    .switched = switched, .finish = finish, .forked = ring_hooks_disarm)
