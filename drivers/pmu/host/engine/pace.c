/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* When an lcore counts and when it times. */

#include "state.h"

/* Samples may take one part in so many of a saturated lcore's time. */
#define SAMPLE_BUDGET 2000
#define MAX_PERIOD 4096

/* A short run needs samples too, so the period is at most this part of the bursts so far. */
#define RAMP 32

/* Bursts that share a look must stay well within its limit, by a usual length that many gave. */
#define SKIP_SHARE 0.75
#define MAX_SKIP_MASK 7
#define MIN_SKIP_PERIOD 32

bool
engine_may_count(const struct engine_lcore *lcore)
{
	return lcore->wary == 0 && lcore->weight == 0 && !lcore->always_times;
}

/* Choose how many bursts to count before the next sample, from what the last one cost. */
static void
plan_sample(struct engine_lcore *lcore)
{
	uint64_t now = lcore->mark.values[PMU_COLUMN_TIME];
	double cost = lcore->own - lcore->own_at_sample;
	uint64_t period = RTE_MIN(1 + lcore->bursts / RAMP, (uint64_t)MAX_PERIOD);

	if (lcore->period > 0) {
		lcore->usual_ticks = (double)(now - lcore->planned_at) / (double)lcore->period;
		if (cost * SAMPLE_BUDGET < lcore->usual_ticks * (double)period)
			period = 1 +
				 (uint64_t)RTE_MAX(cost * SAMPLE_BUDGET / lcore->usual_ticks, 0.);
	}
	lcore->hot.skip_mask = 0;
	while (lcore->period > MIN_SKIP_PERIOD && lcore->hot.skip_mask < MAX_SKIP_MASK &&
	       (double)(2 * lcore->hot.skip_mask + 2) * lcore->usual_ticks <
		       SKIP_SHARE * (double)engine.look_ticks)
		lcore->hot.skip_mask = 2 * lcore->hot.skip_mask + 1;
	lcore->planned_at = now;
	lcore->bursts_left = period / 2 + engine_draw(lcore, period);
	lcore->period = lcore->bursts_left + 2;
	lcore->needs_plan = false;
}

void
engine_counting_begin(struct engine_lcore *lcore)
{
	if (lcore->needs_plan || lcore->period == 0)
		plan_sample(lcore);
	lcore->is_timing = false;
	lcore->hot.left_at_look = lcore->hot.bursts_left = lcore->bursts_left;
	lcore->credit = ENGINE_MAX_HELD;
	engine_looked(&lcore->hot, lcore->mark.values[PMU_COLUMN_TIME]);
	lcore->hot.limit = engine.look_ticks;
}

static bool
has_spare_time(const struct engine_lcore *lcore)
{
	return lcore->empties >= (uint64_t)ENGINE_SPARE_ROUNDS * lcore->nb_inputs;
}

uint32_t
engine_pace_burst(struct engine_lcore *lcore)
{
	uint32_t weight = lcore->weight;

	lcore->wary -= lcore->wary > 0;
	lcore->weight = 0;
	lcore->empties = 0;
	lcore->bursts++;
	if (lcore->with_syscall)
		lcore->until_syscall = lcore->setup.sparse;
	lcore->until_syscall--;
	return weight;
}

void
engine_pace_empty(struct engine_lcore *lcore)
{
	lcore->empties++;
	if (has_spare_time(lcore))
		engine_be_wary(lcore, ENGINE_WARY_BURSTS);
}

static void
arm_sample(struct engine_lcore *lcore)
{
	/* The last of the period is the sample itself. */
	lcore->weight = (uint32_t)lcore->period;
	lcore->bursts += lcore->period - 1;
	lcore->until_syscall -= (int64_t)lcore->period - 1;
	lcore->own_at_sample = lcore->own;
	lcore->needs_plan = true;
}

bool
engine_keeps_counting(struct engine_lcore *lcore)
{
	struct engine_hot *hot = &lcore->hot;
	uint64_t now;

	if (rte_atomic_load_explicit(&lcore->is_poked, rte_memory_order_relaxed) || lcore->wary > 0)
		return false;
	if (hot->empties_left != 0)
		return true;
	now = rte_get_tsc_cycles();
	if (hot->open == &engine_no_use) {
		if (!engine_look_after_empties(lcore, now))
			return false;
		if (has_spare_time(lcore)) {
			engine_be_wary(lcore, ENGINE_WARY_BURSTS);
			return false;
		}
		engine_grant_empties(lcore);
		return true;
	}
	if (hot->bursts_left == 0) {
		arm_sample(lcore);
		return false;
	}
	return engine_look_in_burst(hot, now, 1);
}
