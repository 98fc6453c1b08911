/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef HOST_ENGINE_STAGE_H
#define HOST_ENGINE_STAGE_H

/*
 * A stage is a device that takes packets and gives them back, as a crypto device does. It is an
 * output and an input of one name, both with is_stage set.
 *
 * On an lcore that has an input of another kind, and that uses both ends, the stage is nested: its
 * calls are a span of the burst that they come in. On any other, its input is like any input.
 */

#include "engine.h"

#pragma GCC visibility push(hidden)
engine_count_t engine_put_slowly(void *key, void **packets, engine_count_t count,
				 const struct engine_door *door);
engine_count_t engine_get_slowly(void *key, void **packets, engine_count_t room,
				 const struct engine_door *door);
engine_count_t engine_got_unusual(struct engine_use *use, engine_count_t count);
#pragma GCC visibility pop

static __rte_always_inline engine_count_t
engine_put(const struct engine_door *door, void *key, void **packets, engine_count_t count)
{
	struct engine_use *use = engine_self->open->stage[false];

	if (unlikely(!engine_use_has_key(use, key)))
		return engine_put_slowly(key, packets, count, door);
	return ENGINE_COUNT_SEND(use, count, engine_call(door, key, packets, count));
}

static __rte_always_inline engine_count_t
engine_counted_get(struct engine_use *use, engine_count_t count)
{
	if (unlikely(((count - 1) & 0xff00) != 0))
		return engine_got_unusual(use, count);
	use->bursts[(uint16_t)count]++;
	return count;
}

static __rte_always_inline engine_count_t
engine_get_nested(const struct engine_door *door, void *key, void **packets, engine_count_t room)
{
	struct engine_use *use = engine_self->open->stage[true];

	if (unlikely(!engine_use_has_key(use, key)))
		return engine_get_slowly(key, packets, room, door);
	return engine_counted_get(use, engine_call(door, key, packets, room));
}

static __rte_always_inline engine_count_t
engine_get(const struct engine_door *door, void *key, void **packets, engine_count_t room)
{
	return ENGINE_POLL(key, engine_call(door, key, packets, room),
			   engine_get_nested(door, key, packets, room),
			   engine_poll_looking(key, packets, room, door, engine_hot_));
}

#endif /* HOST_ENGINE_STAGE_H */
