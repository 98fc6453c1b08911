/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Following the library's setup, and the turns that its sets take.
 *
 * A pinned event's sums cover every burst, with an estimate for those that were only counted. A
 * set's cover just the bursts that were timed in its turns, and each sample among them stands for
 * the counted ones too. So a set is divided by its own packets, and by no others.
 */

#include <stdlib.h>

#include "piece.h"

/* Keep the calibration for the set whose turn has ended, and take out the next one's. */
static void
swap_calibration(struct engine_lcore *lcore, unsigned int from, unsigned int to)
{
	if (lcore->other_calibrations == NULL)
		lcore->other_calibrations = calloc(1 + PMU_MAX_SETS, sizeof(lcore->calibration));
	if (lcore->other_calibrations == NULL) {
		lcore->calibration.is_made = false;
		return;
	}
	lcore->other_calibrations[from] = lcore->calibration;
	lcore->calibration = lcore->other_calibrations[to];
}

void
engine_setup_take(struct engine_lcore *lcore)
{
	struct pmu_feed_setup was = lcore->setup, *setup = &lcore->setup;
	uint32_t fast;

	if (!engine.ops->setup(setup))
		setup->turn_ends = UINT64_MAX;
	lcore->hot.beat = setup->beat != NULL ? setup->beat : &lcore->own_beat;
	fast = 1 | setup->direct_mask | setup->page_mask;
	lcore->fast_mask = fast & ~setup->turn.places;
	lcore->width = RTE_MAX(lcore->width, 32u - __builtin_clz(fast | setup->syscall_mask));
	/* A sample would miss a rare event that the user has asked to be read in every call. */
	lcore->always_times = engine.is_exact || setup->traced ||
			      (setup->syscall_mask != 0 && setup->sparse <= 1);
	if (setup->serial == was.serial)
		return;
	lcore->burst.valid &= ~(was.turn.places | setup->turn.places);
	lcore->mark.valid &= ~(was.turn.places | setup->turn.places);
	lcore->latest.values[PMU_COLUMN_TIME] = 0;
	if (setup->turn.set != was.turn.set)
		swap_calibration(lcore, was.turn.set, setup->turn.set);
}

bool
engine_is_calibrated(const struct engine_lcore *lcore)
{
	const struct pmu_feed_setup *now = &lcore->setup, *then = &lcore->calibration.setup;

	return lcore->calibration.is_made && now->direct_mask == then->direct_mask &&
	       now->page_mask == then->page_mask && now->syscall_mask == then->syscall_mask &&
	       now->ordered == then->ordered && now->turn.places == then->turn.places;
}

void
engine_turn_end(struct engine_lcore *lcore, struct pmu_feed_reading *now)
{
	struct pmu_feed_reading after;
	double ticks;

	/* The system calls would leave the caches cold for a sample that is about to be taken. */
	if (lcore->weight == 0)
		engine.ops->turn(false);
	engine_setup_take(lcore);
	if (!engine_is_calibrated(lcore))
		engine.refresh(lcore);
	lcore->with_syscall &= lcore->setup.syscall_mask != 0;
	take(lcore, PMU_SYSCALL_SKIP, &after);
	ticks = (double)(int64_t)(time_of(&after) - time_of(now));
	if (ticks >= (double)engine.stall_ticks || after.switches != now->switches)
		return;
	lcore->own += ticks;
	lcore->own_at_sample += ticks;
	for (unsigned int c = 0; lcore->nb_nodes > 0 && c < lcore->width; c++)
		lcore->own_counts[c] += (double)(int64_t)(after.values[c] - now->values[c]);
	*now = after;
}

void
engine_turn_add(struct engine_use *use, const struct engine_turn_call *call, uint32_t weight)
{
	const struct pmu_turn *turn = &use->lcore->setup.turn;

	weight = RTE_MAX(weight, 1u);
	for (unsigned int i = 0; i < turn->count; i++)
		if (!engine_has(call->valid | call->skipped, turn->sources[i]))
			return;
	for (unsigned int i = 0; i < turn->count; i++) {
		struct engine_column *column = engine_column(use, turn->first + i);
		const struct engine_sums *sums = &call->sums[turn->sources[i]];

		if (column == NULL)
			continue;
		if (engine_has(call->skipped, turn->sources[i])) {
			column->totals.skipped += weight * sums->calls;
			column->totals.skipped_items += weight * sums->items;
			continue;
		}
		engine_add_sums(&column->totals.timed, sums, weight);
		column->totals.untimed += (weight - 1) * sums->calls;
	}
}
