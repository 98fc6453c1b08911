/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Timing: cutting an lcore's time into pieces at each call's two ends, and telling what each was.
 *
 * The accounts are kept after the driver has returned, and the next piece starts with a new reading
 * after that, so they are in no piece. Only the usual transmit, whose accounts always take the same
 * steps, does without that reading, and the calibration tells what it leaves in the next piece.
 */

#include <rte_pmu.h>

#include "state.h"

static uint64_t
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
		.overhead = lcore->overheads[lcore->with_syscall].timed[place],
		/* The clocks of two CPUs may be a little apart. */
		.ticks = RTE_MAX(time_of(to), time_of(from)) - time_of(from),
		.valid = from->breaks == to->breaks ? from->valid & to->valid : 1,
		.switched = from->switches != to->switches,
	};

	if (unlikely(piece.ticks >= engine.look_ticks || piece.switched))
		engine_lost_find(lcore, &piece);
	return piece;
}

static void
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
		lcore->own_counts[c] += lcore->overheads[lcore->with_syscall].timed[place][c];
}

/* Start the next piece. The time since a reading was the engine's own, unless it was held up. */
static void
restart(struct engine_lcore *lcore, const struct pmu_feed_reading *since)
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

/* A call gets a reading of its own, so that it has no more of ours in it than ever. */
static __rte_always_inline void
restart_at_entry(struct engine_lcore *lcore, struct pmu_feed_reading *entry)
{
	restart(lcore, entry);
	take(lcore, PMU_SYSCALL_FIRST, entry);
	lcore->own += (double)(int64_t)(time_of(entry) - lcore->hot.last);
}

static void
refresh_if_due(struct engine_lcore *lcore, const struct pmu_feed_reading *now)
{
	if (unlikely(engine_refresh_is_due(lcore, time_of(now))) && !lcore->is_scratch)
		engine.refresh(lcore);
}

/* Answer the watcher. False if the time up to a reading is not to be followed. */
static bool
is_followed(struct engine_lcore *lcore, const struct pmu_feed_reading *now)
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
	if (is_followed(lcore, &now)) {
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
	restart(lcore, &now);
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
	if (!is_followed(lcore, entry))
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
	restart(lcore, &now);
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

static void
note_call(struct engine_lcore *lcore, struct engine_use *use, uint64_t now)
{
	if (use->detail->called_at >= lcore->timing_since)
		engine_raise(&use->detail->max_gap, now - RTE_MIN(now, use->detail->called_at));
	use->detail->called_at = now;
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
	engine_burst_charge(lcore, call, engine_span_of(use));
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
	restart(lcore, &now);
	/* That may have been a stall. */
	if (!engine_may_count(lcore))
		return false;
	engine_counting_begin(lcore);
	return true;
}

uint16_t
engine_timed_poll(struct engine_use *use, const struct engine_door *door, void *key, void **packets,
		  uint16_t room)
{
	struct engine_lcore *lcore = use->lcore;
	bool with_syscall = lcore->setup.syscall_mask != 0 && lcore->until_syscall <= 0;
	bool settles_first = with_syscall || lcore->with_syscall;
	struct pmu_feed_reading entry, end;
	struct engine_piece call;
	uint16_t count;

	take(lcore, PMU_SYSCALL_LAST, &entry);
	if (unlikely(settles_first)) {
		settle_before_poll(lcore, &entry);
		lcore->with_syscall = with_syscall;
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
	restart(lcore, &end);
	return count;
}

static bool
holds_packets(struct engine_lcore *lcore)
{
	while (lcore->holders != NULL && lcore->holders->detail->held == 0) {
		lcore->holders->detail->is_holder = false;
		lcore->holders = lcore->holders->detail->next_holder;
	}
	return lcore->receiver != NULL && (lcore->holders != NULL || lcore->credit > 0);
}

static void
open_flush(struct engine_lcore *lcore, uint64_t start)
{
	engine_burst_open(lcore, ENGINE_FLUSH,
			  lcore->receiver->detail->held > 0 || lcore->holders == NULL ?
				  lcore->receiver :
				  lcore->holders,
			  start);
	lcore->step = ENGINE_IN_BURST;
}

/* The piece before a transmit is work only if it was for packets that the lcore has received. */
static void
settle_before_send(struct engine_lcore *lcore, struct engine_use *use,
		   const struct pmu_feed_reading *entry, bool may_flush)
{
	bool is_open, holds;
	struct engine_piece gap;

	if (!is_followed(lcore, entry))
		return;
	gap = piece_between(lcore, &lcore->mark, entry, lcore->mark_place);
	is_open = lcore->burst.kind != ENGINE_NO_BURST;
	holds = holds_packets(lcore);
	if (is_open && !holds && !use->detail->queue->is_stage) {
		engine_burst_close(lcore, time_of(&lcore->mark));
		lcore->step = ENGINE_ASIDE;
		is_open = false;
	} else if (!is_open && holds && may_flush && lcore->step == ENGINE_EMPTY_POLL &&
		   gap.ticks < engine.stall_ticks) {
		open_flush(lcore, time_of(&lcore->mark));
		is_open = true;
	}
	if (is_open && lcore->refuser != use)
		engine_burst_charge(lcore, &gap, ENGINE_PROCESS);
	else
		no_cost(lcore, &gap);
}

static unsigned int
take_held(unsigned int *held, unsigned int *left)
{
	unsigned int count = RTE_MIN(*held, *left);

	*held -= count;
	*left -= count;
	return count;
}

/* A transmit is shared among the inputs whose packets it carries, the burst's own first. */
static bool
sent_held(struct engine_lcore *lcore, const struct engine_piece *call, unsigned int taken)
{
	unsigned int left = taken;

	if (lcore->burst.kind == ENGINE_NO_BURST)
		open_flush(lcore, time_of(call->from));
	engine_burst_charge(lcore, call, ENGINE_TRANSMIT);
	lcore->burst.sends++;
	take_held(&lcore->burst.use->detail->held, &left);
	if (likely(left == 0))
		return lcore->burst.kind == ENGINE_WHOLE;
	while (left > 0 && holds_packets(lcore) && lcore->holders != NULL)
		engine_burst_give(lcore, call,
				  (double)take_held(&lcore->holders->detail->held, &left) / taken,
				  lcore->holders);
	take_held(&lcore->credit, &left);
	lcore->sums.unseen += left;
	return false;
}

/*
 * Their making was not seen, so only their transmit is known. It is a call of the output, unless
 * the lcore has the region's input too, whose packets they would be added to.
 */
static void
sent_unseen(struct engine_lcore *lcore, struct engine_use *use, const struct engine_piece *call,
	    unsigned int taken)
{
	struct engine_use *input = engine_use_at(lcore, use->detail->queue->region, true);

	if (input == NULL)
		engine_count_timed(use, taken);
	engine_burst_open(lcore, input != NULL ? ENGINE_FLUSH : ENGINE_WHOLE,
			  input != NULL ? input : use, time_of(call->from));
	lcore->burst.items = taken;
	engine_burst_charge(lcore, call, engine_span_of(use));
	engine_burst_close(lcore, time_of(call->to));
	lcore->sums.unseen += taken;
	lcore->step = ENGINE_ASIDE;
}

static void
restart_after_send(struct engine_lcore *lcore, const struct pmu_feed_reading *end)
{
	/* An lcore that never polls has no other turn. */
	if (lcore->step == ENGINE_ASIDE) {
		lcore->until_syscall =
			lcore->with_syscall ? lcore->setup.sparse : lcore->until_syscall;
		lcore->with_syscall = lcore->setup.syscall_mask != 0 && --lcore->until_syscall <= 0;
		refresh_if_due(lcore, end);
	}
	restart(lcore, end);
}

uint16_t
engine_timed_send(struct engine_use *use, const struct engine_door *door, void *key, void **packets,
		  uint16_t count)
{
	struct engine_lcore *lcore = use->lcore;
	bool settles_first = lcore->with_syscall, is_usual = false;
	struct pmu_feed_reading entry, end;
	struct engine_piece call;
	uint16_t taken;

	take(lcore, PMU_SYSCALL_LAST, &entry);
	if (unlikely(settles_first)) {
		settle_before_send(lcore, use, &entry, !use->detail->is_full);
		restart_at_entry(lcore, &entry);
	}
	taken = call_driver(lcore, door, key, packets, count, &end);
	if (likely(!settles_first))
		settle_before_send(lcore, use, &entry, !use->detail->is_full);
	call = piece_between(lcore, &entry, &end, ENGINE_IN_SEND);
	add_own_counts(lcore, ENGINE_IN_SEND);
	engine_count_sent(use, taken, count);
	note_call(lcore, use, time_of(&entry));
	if (taken == 0 && (use->detail->is_full || lcore->burst.kind == ENGINE_NO_BURST))
		no_cost(lcore, &call);
	else if (lcore->burst.kind != ENGINE_NO_BURST || holds_packets(lcore))
		is_usual = sent_held(lcore, &call, taken);
	else
		sent_unseen(lcore, use, &call, taken);
	use->detail->is_full = taken < count;
	lcore->refuser = taken < count ? use : NULL;
	if (likely(is_usual && !settles_first && !call.switched &&
		   time_of(&end) - lcore->hot.last < engine.look_ticks)) {
		lcore->mark = end;
		lcore->mark_place = ENGINE_AFTER_SEND;
		add_own_counts(lcore, ENGINE_AFTER_SEND);
		engine_looked(&lcore->hot, time_of(&end));
		return taken;
	}
	if (!is_usual && taken == count)
		engine_be_wary(lcore, ENGINE_WARY_BURSTS);
	restart_after_send(lcore, &end);
	return taken;
}

/* The stage's own row has its calls in both directions, as one for each that gives packets back. */
static void
add_to_stage(struct engine_lcore *lcore, struct engine_use *input, const struct engine_piece *call,
	     unsigned int given)
{
	bool is_fair = !call->switched && call->ticks < engine.stall_ticks;

	for (unsigned int c = 0; c < lcore->width; c++) {
		struct engine_column *column =
			engine_has(call->valid & (1 | lcore->setup.direct_mask), c) ?
				engine_column(input, c) :
				NULL;

		if (column == NULL)
			continue;
		column->pending += engine_piece_cost(call, c);
		if (given == 0)
			continue;
		engine_nested_add(column, ENGINE_STAGE, column->pending, given,
				  is_fair ? lcore->burst.weight : 0);
		column->pending = 0;
	}
}

uint16_t
engine_timed_pass(struct engine_use *use, const struct engine_door *door, void *key, void **packets,
		  uint16_t count)
{
	struct engine_lcore *lcore = use->lcore;
	struct engine_use *input = engine_use_at(lcore, use->detail->queue->region, true);
	bool settles_first = lcore->with_syscall, is_input = use == input, is_wait;
	struct pmu_feed_reading entry, end;
	struct engine_piece call;
	uint16_t moved;

	take(lcore, PMU_SYSCALL_LAST, &entry);
	if (unlikely(settles_first)) {
		settle_before_send(lcore, use, &entry, !is_input);
		restart_at_entry(lcore, &entry);
	}
	moved = call_driver(lcore, door, key, packets, count, &end);
	if (likely(!settles_first))
		settle_before_send(lcore, use, &entry, !is_input || moved > 0);
	call = piece_between(lcore, &entry, &end, ENGINE_IN_SEND);
	add_own_counts(lcore, ENGINE_IN_SEND);
	note_call(lcore, use, time_of(&entry));
	if (!is_input)
		engine_count_sent(use, moved, count);
	else if (moved > 0)
		engine_count_timed(use, moved);
	else
		use->bursts[0]++;
	is_wait = moved == 0 && (lcore->refuser == use || lcore->burst.kind == ENGINE_NO_BURST);
	if (is_wait) {
		no_cost(lcore, &call);
	} else if (lcore->burst.kind != ENGINE_NO_BURST || lcore->receiver != NULL) {
		/* The packets come back, so the lcore holds them still. */
		if (lcore->burst.kind == ENGINE_NO_BURST)
			open_flush(lcore, time_of(&entry));
		engine_burst_charge(lcore, &call, ENGINE_STAGE);
		lcore->burst.sends++;
		if (input != NULL && input->detail->is_nested)
			add_to_stage(lcore, input, &call, is_input ? moved : 0);
	} else if (!is_input) {
		sent_unseen(lcore, use, &call, moved);
	}
	lcore->refuser = (is_input ? moved == 0 : moved < count) ? use : NULL;
	if (is_wait || lcore->burst.kind == ENGINE_FLUSH)
		engine_be_wary(lcore, ENGINE_WARY_BURSTS);
	restart_after_send(lcore, &end);
	return moved;
}
