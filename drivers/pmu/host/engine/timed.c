/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Going from counting to timing and back, and timed polls. */

#include "piece.h"

void
engine_restart(struct engine_lcore *lcore, const struct pmu_feed_reading *since)
{
	struct pmu_feed_reading *mark = &lcore->mark;
	uint64_t from = time_of(since);

	take(lcore, PMU_SYSCALL_FIRST, mark);
	if (unlikely(time_of(mark) - from >= engine.look_ticks ||
		     mark->switches != since->switches)) {
		struct engine_piece piece = piece_between(lcore, since, mark, ENGINE_AFTER_RESTART);

		no_cost(lcore, &piece);
		from = time_of(mark);
		take(lcore, PMU_SYSCALL_FIRST, mark);
	}
	/* In time that it has to spare, an lcore loses nothing by it. */
	if (lcore->step != ENGINE_EMPTY_POLL || lcore->wary == 0)
		lcore->own += (double)(int64_t)(time_of(mark) - from);
	for (unsigned int c = 0; unlikely(lcore->nb_nodes > 0) && c < lcore->width; c++)
		lcore->own_counts[c] += (double)(int64_t)(mark->values[c] - since->values[c]);
	add_own_counts(lcore, ENGINE_AFTER_RESTART);
	lcore->mark_place = ENGINE_AFTER_RESTART;
	engine_looked(&lcore->hot, time_of(mark));
}

bool
engine_is_followed(struct engine_lcore *lcore, const struct pmu_feed_reading *now)
{
	if (unlikely(rte_atomic_load_explicit(&lcore->is_poked, rte_memory_order_relaxed))) {
		rte_atomic_store_explicit(&lcore->is_poked, false, rte_memory_order_relaxed);
		if (rte_atomic_exchange_explicit(&lcore->is_stopped, false,
						 rte_memory_order_relaxed))
			engine_lcore_break(lcore);
	}
	if (likely(lcore->step != ENGINE_BROKEN))
		return true;
	lcore->origin += time_of(now) - lcore->hot.last;
	/* Pairs with the fence in rows.c, which so never finds too much time followed. */
	rte_atomic_thread_fence(rte_memory_order_release);
	lcore->since = lcore->timing_since = time_of(now);
	engine_looked(&lcore->hot, time_of(now));
	lcore->step = ENGINE_ASIDE;
	if (!lcore->is_scratch)
		engine_lost_reset(lcore);
	return false;
}

static void
stop_counting(struct engine_lcore *lcore)
{
	if (!lcore->is_timing)
		lcore->bursts_left = lcore->hot.bursts_left;
	lcore->is_timing = true;
	lcore->empties -= RTE_MIN(lcore->empties, lcore->hot.empties_left);
	lcore->hot.bursts_left = lcore->hot.empties_left = 0;
	lcore->hot.open = &engine_no_use;
}

void
engine_lcore_break(struct engine_lcore *lcore)
{
	stop_counting(lcore);
	engine_burst_close(lcore, lcore->hot.last);
	engine_be_wary(lcore, ENGINE_WARY_BURSTS);
	lcore->step = ENGINE_BROKEN;
}

static void
begin_timing(struct engine_lcore *lcore, bool has_waited)
{
	struct engine_use *open = lcore->hot.open;
	uint64_t others = lcore->hot.left_at_look - lcore->hot.bursts_left;
	struct pmu_feed_reading from = lcore->mark, now;
	struct engine_piece piece;

	lcore->with_syscall = false;
	take(lcore, PMU_SYSCALL_SKIP, &now);
	stop_counting(lcore);
	lcore->step = open != &engine_no_use ? ENGINE_IN_BURST : ENGINE_EMPTY_POLL;
	if (engine_is_followed(lcore, &now)) {
		/* These columns move only at a switch, which is then sure to be in this piece. */
		from.valid &= 1 | lcore->setup.page_mask;
		from.values[PMU_COLUMN_TIME] = lcore->timing_since = lcore->hot.last;
		if (time_of(&now) - time_of(&from) < engine.look_ticks)
			from.switches = now.switches;
		piece = piece_between(lcore, &from, &now, ENGINE_AFTER_RESTART);
		if (open != &engine_no_use) {
			engine_burst_open(lcore, ENGINE_REST, open, time_of(&from));
			lcore->burst.items = open->items;
			/* The others since the look are in its cost, but not in its length. */
			lcore->burst.ticks = -(double)others * lcore->usual_ticks;
			lcore->receiver = open;
			if (has_waited)
				engine_burst_wait(lcore, &piece);
			else
				engine_burst_charge(lcore, &piece, ENGINE_PROCESS);
		} else {
			no_cost(lcore, &piece);
		}
		if (!has_waited)
			engine_burst_excess(lcore, &piece);
	}
	engine_restart(lcore, &now);
}

void
engine_timing_begin(struct engine_lcore *lcore)
{
	lcore->refuser = NULL;
	begin_timing(lcore, false);
}

void
engine_time_retry(struct engine_use *use)
{
	struct engine_lcore *lcore = use->lcore;

	if (lcore->is_timing)
		return;
	if (lcore->refuser == use && lcore->hot.open != &engine_no_use &&
	    lcore->refused_at == lcore->hot.bursts_left)
		begin_timing(lcore, true);
	else
		lcore->refuser = NULL;
}

void
engine_timed_join(struct engine_lcore *lcore, struct engine_use *use, unsigned int items)
{
	engine_burst_close(lcore, lcore->hot.last);
	engine_burst_open(lcore, ENGINE_REST, use, lcore->hot.last);
	lcore->burst.items = items;
	lcore->step = ENGINE_IN_BURST;
}

/* The piece before a poll ends a burst. */
static void
settle_before_poll(struct engine_lcore *lcore, const struct pmu_feed_reading *entry)
{
	struct engine_piece gap;

	lcore->refuser = NULL;
	if (!engine_is_followed(lcore, entry))
		return;
	gap = piece_between(lcore, &lcore->mark, entry, lcore->mark_place);
	if (lcore->burst.kind == ENGINE_NO_BURST) {
		no_cost(lcore, &gap);
		return;
	}
	engine_burst_charge(lcore, &gap, ENGINE_PROCESS);
	engine_burst_close(lcore, time_of(entry));
	lcore->step = ENGINE_ASIDE;
}

void
engine_timed_aside(struct engine_lcore *lcore)
{
	struct pmu_feed_reading now;

	if (lcore->is_inside)
		return;
	if (!lcore->is_timing)
		engine_timing_begin(lcore);
	take(lcore, PMU_SYSCALL_LAST, &now);
	settle_before_poll(lcore, &now);
	lcore->step = ENGINE_ASIDE;
	engine_be_wary(lcore, ENGINE_FIRST_BURSTS);
	engine_restart(lcore, &now);
}

/* Reading it can be slow, so only after a stall, and now and then. */
static void
note_depth(struct engine_use *use, const struct engine_door *door, void *key, uint16_t count,
	   uint64_t now)
{
	struct engine_detail *detail = use->detail;
	int waiting;

	if (door->depth == NULL || (detail->depth_read_at > use->lcore->stalled_at &&
				    now - detail->depth_read_at < 10 * engine.pause_ticks))
		return;
	detail->depth_read_at = now;
	waiting = door->depth(door, key);
	/* Not their sum, since the queue may have been filled again in between. */
	if (waiting >= 0 &&
	    RTE_MAX(waiting, (int)count) >
		    rte_atomic_load_explicit(&detail->depth, rte_memory_order_relaxed))
		rte_atomic_store_explicit(&detail->depth, RTE_MAX(waiting, (int)count),
					  rte_memory_order_relaxed);
}

static void
received(struct engine_lcore *lcore, struct engine_use *use, const struct engine_piece *call,
	 unsigned int count)
{
	struct engine_detail *detail = use->detail;

	engine_count_timed(use, count);
	engine_burst_open(lcore, ENGINE_WHOLE, use, time_of(call->from));
	lcore->burst.items = count;
	lcore->burst.weight = engine_pace_burst(lcore);
	engine_burst_charge(lcore, call, ENGINE_RECEIVE);
	lcore->step = ENGINE_IN_BURST;
	lcore->has_several |= lcore->receiver != NULL && lcore->receiver != use;
	lcore->receiver = use;
	detail->held = RTE_MIN(detail->held, ENGINE_MAX_HELD) + count;
	if (!detail->is_holder) {
		detail->is_holder = true;
		detail->next_holder = lcore->holders;
		lcore->holders = use;
	}
}

bool
engine_timing_end(struct engine_lcore *lcore)
{
	struct pmu_feed_reading now;

	if (!engine_may_count(lcore))
		return false;
	take(lcore, PMU_SYSCALL_LAST, &now);
	settle_before_poll(lcore, &now);
	lcore->with_syscall = false;
	if (turn_is_over(lcore, &now))
		engine_turn_end(lcore, &now);
	engine_restart(lcore, &now);
	/* That may have been a stall. */
	if (!engine_may_count(lcore))
		return false;
	engine_counting_begin(lcore);
	return true;
}

static bool
needs_syscall(const struct engine_lcore *lcore)
{
	return lcore->setup.syscall_mask != 0 && lcore->until_syscall <= 0;
}

uint16_t
engine_timed_poll(struct engine_use *use, const struct engine_door *door, void *key, void **packets,
		  uint16_t room)
{
	struct engine_lcore *lcore = use->lcore;
	bool settles_first = needs_syscall(lcore) || lcore->with_syscall, turns;
	struct pmu_feed_reading entry, end;
	struct engine_piece call;
	uint16_t count;

	take(lcore, PMU_SYSCALL_LAST, &entry);
	/* Before a sample the turn stays, unless the application's regions have changed it. */
	turns = turn_is_over(lcore, &entry) && (lcore->weight == 0 || engine_has_regions(lcore));
	settles_first |= turns;
	if (unlikely(settles_first)) {
		settle_before_poll(lcore, &entry);
		if (turns)
			engine_turn_end(lcore, &entry);
		lcore->with_syscall = needs_syscall(lcore);
		restart_at_entry(lcore, &entry);
	}
	count = call_driver(lcore, door, key, packets, room, &end);
	if (likely(!settles_first))
		settle_before_poll(lcore, &entry);
	call = piece_between(lcore, &entry, &end, ENGINE_IN_POLL);
	add_own_counts(lcore, ENGINE_IN_POLL);
	lcore->hot.polled = use;
	note_call(lcore, use, time_of(&entry));
	if (!use->detail->queue->is_shared &&
	    rte_atomic_load_explicit(&use->detail->queue->poller, rte_memory_order_relaxed) !=
		    lcore)
		rte_atomic_store_explicit(&use->detail->queue->poller, lcore,
					  rte_memory_order_relaxed);
	if (count > 0) {
		received(lcore, use, &call, count);
		if (count == room || use->detail->depth_read_at <= lcore->stalled_at)
			note_depth(use, door, key, count, time_of(&end));
	} else {
		use->detail->tally.timed_empties++;
		use->empty_calls++;
		lcore->step = ENGINE_EMPTY_POLL;
		engine_pace_empty(lcore);
		engine_lost_idle(lcore, &call, use);
		engine_count_idle(lcore, &call, use);
	}
	refresh_if_due(lcore, &end);
	engine_restart(lcore, &end);
	return count;
}
