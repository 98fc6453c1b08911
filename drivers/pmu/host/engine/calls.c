/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The ways out of the inline code. */

#include "state.h"

/* A poll that follows an empty one. */
static __rte_always_inline engine_count_t
count_quiet(struct engine_hot *hot, struct engine_use *use, const struct engine_door *door,
	    void *key, void **packets, engine_count_t room)
{
	hot->empties_left--;
	hot->polled = use;
	return engine_counted_quiet(use, engine_call(door, key, packets, room));
}

/* A poll that follows a look at the clock. */
static __rte_always_inline engine_count_t
count_burst(struct engine_hot *hot, struct engine_use *use, const struct engine_door *door,
	    void *key, void **packets, engine_count_t room)
{
	hot->polled = hot->open = use;
	return engine_counted_burst(use, engine_call(door, key, packets, room));
}

/* A driver is calling another port's. Its time is the outer call's, which only timing can tell. */
static uint16_t
nested(struct engine_use *use, uint16_t count, uint16_t offered)
{
	engine_be_wary(use->lcore, ENGINE_WARY_BURSTS);
	if (!use->detail->queue->is_input)
		engine_count_sent(use, count, offered);
	else if (count == 0)
		use->empty_calls++;
	else
		engine_count_timed(use, count);
	return count;
}

__rte_noinline engine_count_t
engine_poll_slowly(void *key, void **packets, engine_count_t room, const struct engine_door *door)
{
	struct engine_use *use = engine_self->polled->next;
	struct engine_lcore *lcore;

	if (!engine_use_has_key(use, key))
		use = engine_use_find(door, key);
	if (use == NULL)
		return engine_call(door, key, packets, room);
	lcore = use->lcore;
	if (lcore->is_inside)
		return nested(use, engine_call(door, key, packets, room), 0);
	if (lcore->hot.polled != &engine_no_use)
		lcore->hot.polled->next = use;
	if (!lcore->is_timing) {
		if (!engine_keeps_counting(lcore))
			engine_timing_begin(lcore);
		else if (lcore->hot.empties_left != 0)
			return count_quiet(&lcore->hot, use, door, key, packets, room);
		else
			return count_burst(&lcore->hot, use, door, key, packets, room);
	}
	if (engine_timing_end(lcore))
		return count_burst(&lcore->hot, use, door, key, packets, room);
	return engine_timed_poll(use, door, key, packets, room);
}

/* A usual way, but inline it would take the arguments' registers from the others. */
engine_count_t
engine_poll_looking(void *key, void **packets, engine_count_t room, const struct engine_door *door,
		    struct engine_hot *hot)
{
	struct engine_use *use = hot->polled->next;

	if (unlikely(hot->bursts_left == 0 || !engine_look_in_burst(hot, rte_get_tsc_cycles(), 1)))
		return engine_poll_slowly(key, packets, room, door);
	return count_burst(hot, use, door, key, packets, room);
}

engine_count_t
engine_send_slowly(void *key, void **packets, engine_count_t offered,
		   const struct engine_door *door)
{
	uint16_t count = (uint16_t)offered;
	struct engine_use *use = engine_use_find(door, key);
	struct engine_lcore *lcore;

	if (use == NULL)
		return engine_call(door, key, packets, count);
	lcore = use->lcore;
	/* A session may begin in the middle of a burst, whose rest is no burst of the output's. */
	if (lcore->is_inside || (lcore->since == 0 && use->calls == 0 && host_is_dormant()))
		return nested(use, engine_call(door, key, packets, count), count);
	/* Some loops offer nothing at every turn. */
	if (count == 0) {
		use->calls++;
		return engine_call(door, key, packets, count);
	}
	engine_time_retry(use);
	if (!lcore->is_timing) {
		if (lcore->hot.open != &engine_no_use &&
		    !rte_atomic_load_explicit(&lcore->is_poked, rte_memory_order_relaxed)) {
			lcore->hot.open->out = use;
			return ENGINE_COUNT_SEND(use, count,
						 engine_call(door, key, packets, count));
		}
		engine_timing_begin(lcore);
	}
	return engine_timed_send(use, door, key, packets, count);
}

static __rte_noinline engine_count_t
time_headless(struct engine_use *use, uint16_t count)
{
	if (!use->lcore->is_timing)
		engine_timing_begin(use->lcore);
	engine_timed_join(use->lcore, use, count);
	return count;
}

/* No look came before this receive, so its burst is counted from its end. */
engine_count_t
engine_polled_after_empty(struct engine_use *use, engine_count_t result)
{
	uint16_t count = (uint16_t)result;
	struct engine_lcore *lcore = use->lcore;

	use->detail->tally.headless_items += count;
	engine_count_size(use, count);
	lcore->receiver = use;
	lcore->empties = 0;
	if (unlikely(lcore->is_timing || !engine_look_after_empties(lcore, rte_get_tsc_cycles())))
		return time_headless(use, count);
	lcore->hot.empties_left = 0;
	lcore->hot.open = use;
	use->items = count;
	lcore->hot.limit = engine.look_ticks;
	return count;
}

static __rte_noinline engine_count_t
time_after_empty(struct engine_lcore *lcore)
{
	engine_timing_begin(lcore);
	return 0;
}

engine_count_t
engine_polled_unusual(struct engine_use *use, engine_count_t result)
{
	uint16_t count = (uint16_t)result;
	struct engine_lcore *lcore = use->lcore;

	if (unlikely(count != 0)) {
		engine_count_size(use, count);
		use->items = count;
		return count;
	}
	use->empty_calls++;
	if (unlikely(lcore->is_timing))
		return 0;
	/* The bursts before it were to share the next look. Such an input is not saturated. */
	if (unlikely(lcore->hot.left_at_look != lcore->hot.bursts_left)) {
		lcore->hot.skip_mask = 0;
		if (!engine_look_in_burst(&lcore->hot, rte_get_tsc_cycles(), 0))
			return time_after_empty(lcore);
	}
	lcore->hot.open = &engine_no_use;
	lcore->hot.limit = 0;
	lcore->empties = 1;
	engine_grant_empties(lcore);
	return 0;
}

/*
 * The application may now wait for room, or drop the rest. So look at the clock, and send its next
 * transmit the slow way, which times the burst from here if that is a retry.
 */
engine_count_t
engine_sent_part(engine_count_t taken, struct engine_use *use)
{
	struct engine_lcore *lcore = use->lcore;

	engine_count_sent(use, (uint16_t)taken, use->items);
	if (!lcore->is_timing && !engine_look_in_burst(&lcore->hot, rte_get_tsc_cycles(), 0))
		engine_timing_begin(lcore);
	if (!lcore->is_timing)
		lcore->hot.open->out = lcore->hot.open->stage[false] = &engine_no_use;
	lcore->refuser = use;
	lcore->refused_at = lcore->hot.bursts_left;
	use->detail->is_full = true;
	return taken;
}
