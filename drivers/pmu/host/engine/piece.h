/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef HOST_ENGINE_PIECE_H
#define HOST_ENGINE_PIECE_H

/*
 * Timing: cutting an lcore's time into pieces at each call's two ends, and telling what each was.
 *
 * The accounts are kept after the driver has returned, and the next piece starts with a new reading
 * after that, so they are in no piece. Only the usual transmit, whose accounts always take the same
 * steps, does without that reading, and the calibration tells what it leaves in the next piece.
 */

#include <rte_pmu.h>

#include "state.h"

/* How often the settings and the thread's time are asked for, in pauses. */
#define REFRESH_PAUSES 100

static inline uint64_t
time_of(const struct pmu_feed_reading *reading)
{
	return reading->values[PMU_COLUMN_TIME];
}

/* With no counter to read, the rest of a reading changes only at a switch, which takes a while. */
static __rte_always_inline void
take(struct engine_lcore *lcore, enum pmu_syscall side, struct pmu_feed_reading *reading)
{
	struct pmu_feed_reading *latest = &lcore->latest;
	uint64_t now;

	if (lcore->setup.direct_mask != 0 || lcore->with_syscall || !lcore->setup.ordered) {
		engine.ops->read(lcore->with_syscall ? side : PMU_SYSCALL_SKIP, reading);
		latest->values[PMU_COLUMN_TIME] = 0;
		return;
	}
	__rte_pmu_fence_before();
	now = rte_get_tsc_cycles();
	__rte_pmu_fence_after();
	if (unlikely(now - time_of(latest) >= engine.switch_ticks)) {
		engine.ops->read(PMU_SYSCALL_SKIP, latest);
		if (side == PMU_SYSCALL_FIRST || time_of(latest) - now >= engine.switch_ticks)
			now = time_of(latest);
	}
	latest->values[PMU_COLUMN_TIME] = reading->values[PMU_COLUMN_TIME] = now;
	for (unsigned int c = 1; c < lcore->width; c++)
		reading->values[c] = ((volatile uint64_t *)latest->values)[c];
	reading->valid = latest->valid;
	reading->switches = latest->switches;
	reading->breaks = latest->breaks;
}

static __rte_always_inline struct engine_piece
piece_between(struct engine_lcore *lcore, const struct pmu_feed_reading *from,
	      const struct pmu_feed_reading *to, enum engine_place place)
{
	struct engine_piece piece = {
		.from = from,
		.to = to,
		.overhead = lcore->calibration.overheads[lcore->with_syscall].timed[place],
		/* The clocks of two CPUs may be a little apart. */
		.ticks = RTE_MAX(time_of(to), time_of(from)) - time_of(from),
		.valid = from->breaks == to->breaks ? from->valid & to->valid : 1,
		.switched = from->switches != to->switches,
	};

	if (unlikely(piece.ticks >= engine.look_ticks || piece.switched))
		engine_lost_find(lcore, &piece);
	return piece;
}

static inline void
no_cost(struct engine_lcore *lcore, const struct engine_piece *piece)
{
	if (lcore->burst.kind != ENGINE_NO_BURST)
		engine_burst_wait(lcore, piece);
	else if (lcore->step == ENGINE_EMPTY_POLL)
		engine_lost_idle(lcore, piece, lcore->hot.polled);
	else if (lcore->step == ENGINE_ASIDE)
		engine_lost_aside(lcore, piece);
}

/* A node round the driver's call must leave out what timing adds to it. */
static __rte_always_inline void
add_own_counts(struct engine_lcore *lcore, enum engine_place place)
{
	for (unsigned int c = 0; unlikely(lcore->nb_nodes > 0) && c < lcore->width; c++)
		lcore->own_counts[c] +=
			lcore->calibration.overheads[lcore->with_syscall].timed[place][c];
}

#pragma GCC visibility push(hidden)

/* Start the next piece. The time since a reading was the engine's own, unless it was held up. */
void engine_restart(struct engine_lcore *lcore, const struct pmu_feed_reading *since);

/* Answer the watcher. False if the time up to a reading is not to be followed. */
bool engine_is_followed(struct engine_lcore *lcore, const struct pmu_feed_reading *now);

#pragma GCC visibility pop

/* A call gets a reading of its own, so that it has no more of ours in it than ever. */
static __rte_always_inline void
restart_at_entry(struct engine_lcore *lcore, struct pmu_feed_reading *entry)
{
	engine_restart(lcore, entry);
	take(lcore, PMU_SYSCALL_FIRST, entry);
	lcore->own += (double)(int64_t)(time_of(entry) - lcore->hot.last);
}

static inline void
refresh_if_due(struct engine_lcore *lcore, const struct pmu_feed_reading *now)
{
	if (unlikely(time_of(now) - lcore->refreshed_at >= REFRESH_PAUSES * engine.pause_ticks) &&
	    !lcore->is_scratch)
		engine.refresh(lcore);
}

static inline bool
turn_is_over(const struct engine_lcore *lcore, const struct pmu_feed_reading *now)
{
	return unlikely(time_of(now) >= lcore->setup.turn_ends);
}

static __rte_always_inline uint16_t
call_driver(struct engine_lcore *lcore, const struct engine_door *door, void *key, void **packets,
	    uint16_t count, struct pmu_feed_reading *end)
{
	lcore->is_inside = true;
	count = engine_call(door, key, packets, count);
	lcore->is_inside = false;
	take(lcore, PMU_SYSCALL_LAST, end);
	return count;
}

static inline void
note_call(struct engine_lcore *lcore, struct engine_use *use, uint64_t now)
{
	if (use->detail->called_at >= lcore->timing_since)
		engine_raise(&use->detail->max_gap, now - RTE_MIN(now, use->detail->called_at));
	use->detail->called_at = now;
}

#endif /* HOST_ENGINE_PIECE_H */
