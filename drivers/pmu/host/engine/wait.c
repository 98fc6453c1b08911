/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * A poll that may wait for packets inside its driver. Waiting cannot be told from receiving, so all
 * of it is idle, however long. Its burst begins as it returns.
 */

#include "state.h"

static engine_count_t
give_again(void *key __rte_unused, void **result, engine_count_t room __rte_unused)
{
	return *(engine_count_t *)(void *)result;
}

engine_count_t
engine_poll_waiting(void *key, void **packets, engine_count_t room, const struct engine_door *door)
{
	static const struct engine_door returned = { give_again };
	struct engine_use *use = engine_use_find(door, key);
	struct engine_lcore *lcore = use != NULL ? use->lcore : NULL;
	engine_count_t count;

	if (lcore == NULL)
		return engine_call(door, key, packets, room);
	if (lcore->is_inside)
		return engine_poll_slowly(key, packets, room, door);
	engine_timed_aside(lcore);
	lcore->step = ENGINE_EMPTY_POLL;
	lcore->hot.polled = use;
	lcore->is_waiting = lcore->is_inside = true;
	count = engine_call(door, key, packets, room);
	lcore->is_inside = false;
	engine_timed_poll(use, &returned, key, (void *)&count, (uint16_t)room);
	lcore->is_waiting = false;
	return count;
}
