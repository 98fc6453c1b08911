/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The ways out of stage.h's inline code. */

#include "stage.h"
#include "state.h"

static bool
is_counting(const struct engine_lcore *lcore)
{
	return !lcore->is_timing &&
	       !rte_atomic_load_explicit(&lcore->is_poked, rte_memory_order_relaxed);
}

static engine_count_t
pass_timed(struct engine_use *use, const struct engine_door *door, void *key, void **packets,
	   engine_count_t count)
{
	if (!use->lcore->is_timing)
		engine_timing_begin(use->lcore);
	return engine_timed_pass(use, door, key, packets, (uint16_t)count);
}

/* Make a stage nested, for good, if the lcore has both its ends and an input of another kind. */
static void
nest(struct engine_lcore *lcore, unsigned int region)
{
	struct engine_use *input = engine_use_at(lcore, region, true);

	if (input == NULL || input->detail->is_nested ||
	    lcore->nb_inputs == lcore->nb_stage_inputs ||
	    engine_use_at(lcore, region, false) == NULL)
		return;
	input->detail->is_nested = lcore->has_nested_stage = true;
	lcore->nb_inputs--;
	lcore->nb_stage_inputs--;
	/* The inline code must not take its calls for polls again. */
	ENGINE_FOREACH_USE(use, lcore)
		if (use->next == input)
			use->next = &engine_no_use;
}

engine_count_t
engine_put_slowly(void *key, void **packets, engine_count_t count, const struct engine_door *door)
{
	struct engine_use *use = engine_use_find(door, key);

	if (use == NULL)
		return engine_call(door, key, packets, count);
	if (use->lcore->is_inside || (uint16_t)count == 0)
		return engine_send_slowly(key, packets, count, door);
	nest(use->lcore, use->detail->queue->region);
	engine_time_retry(use);
	if (!is_counting(use->lcore) || use->lcore->hot.open == &engine_no_use)
		return pass_timed(use, door, key, packets, count);
	use->lcore->hot.open->stage[false] = use;
	return ENGINE_COUNT_SEND(use, count, engine_call(door, key, packets, count));
}

engine_count_t
engine_get_slowly(void *key, void **packets, engine_count_t room, const struct engine_door *door)
{
	struct engine_use *use = engine_use_find(door, key);
	struct engine_lcore *lcore;
	engine_count_t count;

	if (use == NULL)
		return engine_call(door, key, packets, room);
	lcore = use->lcore;
	nest(lcore, use->detail->queue->region);
	if (lcore->is_inside || !use->detail->is_nested)
		return engine_poll_slowly(key, packets, room, door);
	if (!is_counting(lcore))
		return pass_timed(use, door, key, packets, room);
	count = engine_call(door, key, packets, room);
	if (lcore->hot.open != &engine_no_use) {
		lcore->hot.open->stage[true] = use;
		return engine_counted_get(use, count);
	}
	/* After an empty poll it seldom has any. If it has, only timing can charge for the next. */
	engine_count_size(use, (uint16_t)count);
	if ((uint16_t)count != 0)
		engine_be_wary(lcore, ENGINE_WARY_BURSTS);
	return count;
}

engine_count_t
engine_got_unusual(struct engine_use *use, engine_count_t result)
{
	struct engine_lcore *lcore = use->lcore;
	bool is_again = use->detail->empty_at == lcore->hot.bursts_left + 1;

	engine_count_size(use, (uint16_t)result);
	if ((uint16_t)result != 0 || lcore->is_timing)
		return result;
	/* The burst that follows timing has the same count, and must not be taken for this one. */
	use->detail->empty_at = is_again ? 0 : lcore->hot.bursts_left + 1;
	/* The second in one burst shows that the application is waiting, which is no cost. */
	if (is_again) {
		engine_timing_begin(lcore);
		lcore->refuser = use;
	}
	return result;
}
