/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Gathering a timed burst's pieces, and adding it to its queue's sums. */

#include <string.h>

#include "state.h"

/* What takes so many times as long as a usual burst is of another kind. */
#define FAR_LONGER 4

#define RECENT_TIMES 8

/* After so many, it is the application's way. */
#define MANY_BURSTS 100

void
engine_burst_open(struct engine_lcore *lcore, enum engine_burst_kind kind, struct engine_use *use,
		  uint64_t start)
{
	struct engine_burst *burst = &lcore->burst;

	memset(burst, 0, offsetof(struct engine_burst, nesting));
	for (unsigned int c = 0; c < lcore->width; c++)
		burst->costs[c] = (struct engine_cost){ .given = 0 };
	burst->kind = kind;
	burst->use = use;
	burst->start = start;
	burst->valid = (UINT32_C(1) << lcore->width) - 1;
	burst->with_syscall = lcore->with_syscall;
	burst->follows_regions = engine_has_regions(lcore) && kind == ENGINE_WHOLE;
	if (burst->follows_regions) {
		engine.ops->nesting_begin();
		engine.ops->nesting_read(start, &burst->nesting);
	}
}

static void
add_time(struct engine_lcore *lcore, const struct engine_piece *piece)
{
	lcore->burst.ticks += (double)piece->ticks - piece->overhead[PMU_COLUMN_TIME];
	lcore->burst.off_cpu += piece->off_cpu;
	lcore->burst.switched |= piece->switched;
}

void
engine_burst_wait(struct engine_lcore *lcore, const struct engine_piece *piece)
{
	add_time(lcore, piece);
	engine_lost_aside(lcore, piece);
	for (unsigned int c = 1; c < lcore->width; c++)
		if (engine_has(lcore->setup.page_mask & piece->valid, c))
			lcore->burst.costs[c].spans[ENGINE_PROCESS] += engine_piece_cost(piece, c);
}

void
engine_burst_charge(struct engine_lcore *lcore, const struct engine_piece *piece,
		    enum engine_span span)
{
	struct engine_burst *burst = &lcore->burst;

	burst->span_ticks[span] += (double)piece->ticks;
	if (unlikely(piece->ticks - piece->off_cpu >= engine.outlier_ticks)) {
		burst->is_unexplained = true;
		engine_burst_wait(lcore, piece);
		return;
	}
	add_time(lcore, piece);
	lcore->own += piece->overhead[PMU_COLUMN_TIME];
	lcore->sums.off_cpu += piece->off_cpu;
	burst->valid &= piece->valid;
	for (unsigned int c = 0; c < lcore->width; c++)
		burst->costs[c].spans[span] += engine_piece_cost(piece, c);
}

static void
give_in_turn(struct engine_use *use, const struct engine_piece *piece, double share)
{
	struct engine_turn_call call = { .valid = piece->valid };

	for (unsigned int c = 0; c < use->lcore->width; c++)
		call.sums[c].spans[ENGINE_TRANSMIT] = share * engine_piece_cost(piece, c);
	engine_turn_add(use, &call, 0);
}

void
engine_burst_give(struct engine_lcore *lcore, const struct engine_piece *piece, double share,
		  struct engine_use *to)
{
	for (unsigned int c = 0; c < lcore->width && !lcore->burst.is_unexplained; c++) {
		struct engine_column *column =
			engine_has(piece->valid, c) ? engine_column(to, c) : NULL;

		if (column == NULL)
			continue;
		column->totals.timed.spans[ENGINE_TRANSMIT] += share * engine_piece_cost(piece, c);
		lcore->burst.costs[c].given += share * engine_piece_cost(piece, c);
	}
	if (lcore->setup.turn.count == 0 || lcore->burst.is_unexplained ||
	    lcore->burst.kind == ENGINE_REST)
		return;
	give_in_turn(to, piece, share);
	give_in_turn(lcore->burst.use, piece, -share);
}

/*
 * A counted burst that was far longer than usual may be of a kind that no sample has met. Its
 * events are those since counting began, less what the rest of that time usually has.
 */
void
engine_burst_excess(struct engine_lcore *lcore, const struct engine_piece *piece)
{
	const struct pmu_feed_reading *from = &lcore->mark, *to = piece->to;
	uint32_t columns = from->breaks == to->breaks ? from->valid & to->valid : 0;
	double ticks = (double)(int64_t)(to->values[0] - from->values[0] - piece->off_cpu);
	double excess = lcore->burst.ticks - (double)piece->off_cpu - lcore->usual_ticks;
	double *recent = lcore->recent_counts;

	if (lcore->setup.direct_mask & lcore->fast_mask & ~columns)
		return;
	if (piece->ticks < engine.look_ticks && from->switches == to->switches) {
		for (unsigned int c = 0; c < lcore->width; c++)
			if (engine_has(1 | lcore->setup.direct_mask, c))
				recent[c] += (double)(int64_t)(to->values[c] - from->values[c]) -
					     recent[c] / RECENT_TIMES;
		return;
	}
	if (lcore->burst.kind != ENGINE_REST || lcore->burst.is_unexplained || recent[0] <= 0 ||
	    excess < FAR_LONGER * lcore->usual_ticks)
		return;
	lcore->burst.use->detail->tally.excess_ticks += (uint64_t)excess;
	for (unsigned int c = 1; c < lcore->width; c++) {
		struct engine_column *column = engine_has(lcore->setup.direct_mask, c) ?
						       engine_column(lcore->burst.use, c) :
						       NULL;

		if (column != NULL)
			column->totals.timed.spans[ENGINE_PROCESS] +=
				(double)(int64_t)(to->values[c] - from->values[c]) -
				recent[c] / recent[0] * (ticks - excess);
	}
}

/* A burst that was held up is not like those that it would stand for. */
static bool
is_fair_sample(const struct engine_lcore *lcore)
{
	const struct engine_burst *burst = &lcore->burst;
	double in_driver = engine_total_of(burst->span_ticks) - burst->span_ticks[ENGINE_PROCESS];

	return burst->weight > 0 && !burst->switched && burst->off_cpu == 0 &&
	       burst->ticks < (double)engine.stall_ticks &&
	       (in_driver < (double)engine.look_ticks / 4 ||
		in_driver < FAR_LONGER * lcore->usual_ticks);
}

/* A call's sums in one column. */
static void
add_call(struct engine_lcore *lcore, struct engine_column *column, const struct engine_cost *cost,
	 struct engine_sums *sums, bool is_sample)
{
	struct engine_sample *sample = &column->totals.sample;
	double ticks = engine_total_of(lcore->burst.costs[PMU_COLUMN_TIME].spans);

	sums->calls = 1;
	sums->items = lcore->burst.items;
	if (!is_sample)
		return;
	engine_add_sums(&sample->sums, sums, 1);
	sample->sends += lcore->burst.sends;
	sample->ticks += ticks;
	sample->ticks_squared += ticks * ticks;
	sample->product += ticks * engine_total_of(cost->spans);
}

static void
add_value(struct engine_column *column, uint64_t value, uint32_t weight)
{
	uint64_t bucket = RTE_MIN(pmu_bucket(value), PMU_STORED_BUCKETS - UINT64_C(1));

	column->groups |= UINT32_C(1) << bucket / ENGINE_GROUP;
	column->weights[bucket] += weight;
	engine_raise(&column->max, value);
}

/*
 * A sample counts for each of the calls that it stands for. Most samples are of a run's first
 * calls, which are its coldest, and would otherwise set the cost of all the rest.
 */
void
engine_nested_add(struct engine_use *use, enum engine_span span, const double *costs,
		  uint32_t valid, unsigned int items, uint32_t weight)
{
	struct engine_turn_call call;

	call.valid = valid;
	call.skipped = 0;
	for (unsigned int c = 0; c < use->lcore->width; c++) {
		struct engine_column *column = engine_has(valid, c) ? engine_column(use, c) : NULL;
		struct engine_sums sums = { .calls = items > 0, .items = items };

		sums.spans[span] = costs[c];
		call.sums[c] = sums;
		if (column == NULL)
			continue;
		column->pending += costs[c];
		if (items == 0)
			continue;
		sums.spans[span] = column->pending;
		engine_add_sums(&column->totals.timed, &sums, 1);
		/* The model goes by the number of its samples. */
		sums.calls = weight > 0 ? 1. / weight : 0;
		engine_add_sums(&column->totals.sample.sums, &sums, weight);
		add_value(column, engine_whole(column->pending), RTE_MAX(weight, 1u));
		column->pending = 0;
	}
	engine_turn_add(use, &call, weight);
}

/* What the application's regions took of a burst's sums in one column. */
static void
find_inner(const struct engine_lcore *lcore, const struct pmu_feed_nesting *nesting, unsigned int c,
	   struct engine_sums *sums)
{
	const struct engine_burst *burst = &lcore->burst;

	/* Regions keep running totals only of what is read without the kernel. */
	sums->inner_unknown = nesting->outer != burst->nesting.outer ||
			      !engine_has(1 | lcore->setup.direct_mask, c);
	if (sums->inner_unknown == 0)
		sums->inner = (double)RTE_MIN(nesting->inner[c] - burst->nesting.inner[c],
					      engine_whole(engine_total_of(sums->spans)));
}

static struct engine_sums
sums_of(const struct engine_cost *cost)
{
	return (struct engine_sums){ .spans = { cost->spans[0], cost->spans[1], cost->spans[2],
						cost->spans[3] } };
}

static void
add_to_turn(struct engine_lcore *lcore, const struct pmu_feed_nesting *nesting, uint32_t skipped,
	    uint32_t weight)
{
	const struct engine_burst *burst = &lcore->burst;
	struct engine_turn_call call;

	call.valid = burst->valid;
	call.skipped = skipped;
	for (unsigned int c = 0; c < lcore->width; c++) {
		call.sums[c] = sums_of(&burst->costs[c]);
		call.sums[c].calls = burst->kind == ENGINE_WHOLE;
		call.sums[c].items = burst->kind == ENGINE_WHOLE ? burst->items : 0;
		if (burst->follows_regions)
			find_inner(lcore, nesting, c, &call.sums[c]);
	}
	engine_turn_add(burst->use, &call, weight);
}

/* Returns the ticks that the application's regions took. */
static uint64_t
add_columns(struct engine_lcore *lcore, uint64_t ticks)
{
	struct engine_burst *burst = &lcore->burst;
	uint32_t skipped = burst->with_syscall ? 0 : lcore->setup.syscall_mask;
	bool is_sample = is_fair_sample(lcore), is_call = burst->kind == ENGINE_WHOLE;
	struct pmu_feed_nesting nesting;
	uint64_t inner_ticks = 0;

	if (burst->follows_regions) {
		engine.ops->nesting_read(burst->start, &nesting);
		engine.ops->nesting_end();
	}
	if (unlikely(lcore->setup.turn.count > 0) && burst->kind != ENGINE_REST)
		add_to_turn(lcore, &nesting, skipped, is_sample ? burst->weight : 0);
	for (unsigned int c = 0; c < lcore->width; c++) {
		const struct engine_cost *cost = &burst->costs[c];
		struct engine_sums sums = sums_of(cost);
		struct engine_column *column =
			engine_has(burst->valid | skipped, c) ? engine_column(burst->use, c) : NULL;

		if (column == NULL)
			continue;
		if (engine_has(skipped, c)) {
			column->totals.skipped += is_call;
			column->totals.skipped_items += is_call ? burst->items : 0;
			continue;
		}
		if (burst->follows_regions)
			find_inner(lcore, &nesting, c, &sums);
		if (c == PMU_COLUMN_TIME)
			inner_ticks = engine_whole(sums.inner);
		if (is_call) {
			add_call(lcore, column, cost, &sums, is_sample);
			add_value(column,
				  c == PMU_COLUMN_TIME ? ticks :
							 engine_whole(engine_total_of(cost->spans)),
				  is_sample ? burst->weight : 1);
		} else if (c == PMU_COLUMN_TIME) {
			/* A sample stands for the shorter ones, but none does for a stall. */
			if (ticks >= engine.look_ticks)
				add_value(column, ticks, ticks >= engine.stall_ticks);
			if (burst->kind == ENGINE_REST) {
				burst->use->ticks +=
					engine_whole(engine_total_of(cost->spans) - cost->given);
				continue;
			}
		} else if (burst->kind == ENGINE_REST) {
			add_value(column, engine_whole(engine_total_of(cost->spans)),
				  engine_total_of(cost->spans) >= 1);
		}
		sums.spans[ENGINE_TRANSMIT] -= cost->given;
		engine_add_sums(&column->totals.timed, &sums, 1);
	}
	return inner_ticks;
}

static struct pmu_call
call_of(const struct engine_lcore *lcore, uint64_t end)
{
	const struct engine_burst *burst = &lcore->burst;
	struct pmu_call call = { .end = end,
				 .items = burst->items,
				 .valid = burst->is_unexplained ?
						  1 :
						  burst->valid & ~lcore->setup.turn.places,
				 .preempted = burst->switched,
				 .off_cpu = burst->off_cpu };
	unsigned int longest = 0;

	for (unsigned int span = 1; span < ENGINE_SPANS; span++)
		if (burst->span_ticks[span] > burst->span_ticks[longest])
			longest = span;
	call.span = burst->kind != ENGINE_REST ? 1 + engine_span_shown(burst->use, longest) : 0;
	for (unsigned int c = 1; c < lcore->width; c++)
		call.values[c] = engine_has(call.valid, c) ?
					 engine_whole(engine_total_of(burst->costs[c].spans)) :
					 0;
	call.values[PMU_COLUMN_TIME] = engine_whole(burst->ticks);
	return call;
}

static void
trace(const struct engine_lcore *lcore, const struct engine_use *use, const struct pmu_call *call,
      uint64_t inner_ticks)
{
	uint32_t skipped = lcore->setup.syscall_mask & ~(call->valid | lcore->setup.turn.places);

	engine.ops->trace(&(struct pmu_traced_call){
		.id = use->detail->queue->region,
		.flags = (call->idle ? PMU_CALL_IDLE : 0) |
			 (call->preempted ? PMU_CALL_PREEMPTED : 0) |
			 (lcore->fast_mask & ~call->valid ? PMU_CALL_UNREAD : 0) |
			 (skipped != 0 ? PMU_CALL_SPARSE : 0) |
			 (lcore->setup.watched ? 0 : PMU_CALL_UNWATCHED),
		.self_ticks = call->values[0] - RTE_MIN(inner_ticks, call->values[0]),
		.call = *call,
	});
}

/* Its other pieces alone would be too low a cost. */
static void
give_up(struct engine_lcore *lcore, uint64_t ticks)
{
	struct engine_burst *burst = &lcore->burst;
	struct engine_column *column = engine_column(burst->use, PMU_COLUMN_TIME);

	lcore->sums.unexplained +=
		engine_whole(engine_total_of(burst->costs[0].spans) - burst->costs[0].given);
	if (column != NULL)
		add_value(column, ticks, 1);
	if (burst->follows_regions)
		engine.ops->nesting_end();
}

void
engine_burst_close(struct engine_lcore *lcore, uint64_t end)
{
	struct engine_burst *burst = &lcore->burst;
	uint64_t ticks = engine_whole(burst->ticks), inner_ticks = 0;
	struct engine_tally *tally;

	if (burst->kind == ENGINE_NO_BURST)
		return;
	tally = &burst->use->detail->tally;
	if (unlikely(burst->is_unexplained))
		give_up(lcore, ticks);
	else
		inner_ticks = add_columns(lcore, ticks);
	if (unlikely(burst->sends == 0) && burst->kind == ENGINE_WHOLE && lcore->has_several &&
	    burst->use->detail->queue->is_input && !lcore->is_scratch &&
	    ++lcore->unsent_bursts == MANY_BURSTS)
		host_note("An lcore often polls another queue before it has sent a burst on. If it "
			  "works on several queues' packets together, that work is all charged to "
			  "the last of them, and only the lcore's sum is right.");
	tally->preempted_calls += burst->switched;
	tally->unread_calls += burst->kind == ENGINE_WHOLE &&
			       ((lcore->fast_mask & ~burst->valid) | lcore->setup.absent_mask) != 0;
	/* Such a burst costs as much to count as to time, and the next may be like it. */
	if (ticks >= engine.look_ticks)
		engine_be_wary(lcore, 1);
	/* The length of one that was counted is known only to within a few usual ones. */
	if (burst->kind == ENGINE_REST && ticks < engine.look_ticks)
		ticks = 0;
	if (unlikely(ticks > rte_atomic_load_explicit(&lcore->slow_floor,
						      rte_memory_order_relaxed) ||
		     lcore->setup.traced)) {
		struct pmu_call call = call_of(lcore, end);

		engine_slow_call(lcore, burst->use, &call);
		if (lcore->setup.traced)
			trace(lcore, burst->use, &call, inner_ticks);
	}
	burst->kind = ENGINE_NO_BURST;
}

void
engine_count_idle(struct engine_lcore *lcore, const struct engine_piece *piece,
		  struct engine_use *use)
{
	struct pmu_call call = { .end = piece->to->values[0],
				 .valid = piece->valid & ~lcore->setup.turn.places,
				 .idle = true };

	for (unsigned int c = 0; c < lcore->width && piece->ticks < engine.stall_ticks; c++) {
		struct engine_column *column =
			engine_has(piece->valid, c) ? engine_column(use, c) : NULL;

		if (column == NULL)
			continue;
		column->totals.idle_calls++;
		column->totals.idle_total += engine_piece_cost(piece, c);
		call.values[c] = engine_whole(engine_piece_cost(piece, c));
	}
	if (lcore->setup.traced && piece->ticks < engine.stall_ticks)
		trace(lcore, use, &call, 0);
}
