/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Timed calls that hand packets on: transmits, and both directions of a stage. */

#include "piece.h"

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

	if (!engine_is_followed(lcore, entry))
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
	engine_burst_charge(lcore, call,
			    use->detail->queue->is_stage ? ENGINE_STAGE : ENGINE_TRANSMIT);
	engine_burst_close(lcore, time_of(call->to));
	lcore->sums.unseen += taken;
	lcore->step = ENGINE_ASIDE;
}

static void
restart_after_send(struct engine_lcore *lcore, struct pmu_feed_reading *end)
{
	/* An lcore that never polls has no other chance. */
	if (lcore->step == ENGINE_ASIDE) {
		if (turn_is_over(lcore, end))
			engine_turn_end(lcore, end);
		lcore->until_syscall =
			lcore->with_syscall ? lcore->setup.sparse : lcore->until_syscall;
		lcore->with_syscall = lcore->setup.syscall_mask != 0 && --lcore->until_syscall <= 0;
		refresh_if_due(lcore, end);
	}
	engine_restart(lcore, end);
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
	double costs[PMU_COLUMNS];

	for (unsigned int c = 0; c < lcore->width; c++)
		costs[c] = engine_piece_cost(call, c);
	engine_nested_add(input, ENGINE_STAGE, costs, call->valid & (1 | lcore->setup.direct_mask),
			  given, is_fair ? lcore->burst.weight : 0);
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
