/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * The collector's side: an lcore's sums as rows.
 *
 * A row's counts are exact, and so is the time of its counted bursts as a whole. Their receive and
 * transmit are taken to be like those of the latest samples, and the rest is process. So work that
 * comes seldom is all there, whether or not a sample met it.
 */

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "state.h"
#include "stats/fields.h"

/* Older samples are kept, with less weight, until there are so many new ones. */
#define MODEL_SAMPLES 256

#define DOUBLES(value) (sizeof(value) / sizeof(double))

/* What the collector has taken from a use so far. */
struct engine_told {
	uint64_t bursts[PMU_BIG_BURST + 1];
	uint64_t empty_calls, ticks;
	uint64_t calls, items, counted_calls, counted_items, counted_empties;
	struct engine_tally tally;
	struct told_column {
		struct engine_totals totals;
		struct engine_sample model;
		struct pmu_hist shape; /* The latest weights that there were. */
		uint32_t weights[PMU_STORED_BUCKETS];
	} *columns[PMU_ROW_COLUMNS];
};

/* The bursts of a row that were not timed. */
struct counted {
	double calls, items, headless_items, excess_ticks;
	double ticks; /* With measuring's own, until the column of time has been made. */
	bool is_nested; /* Their time is then not known either. */
};

static ENGINE_PEEKS void
peek(void *to, const void *from, size_t size)
{
	for (size_t i = 0; i < size / 8; i++)
		memcpy(RTE_PTR_ADD(to, 8 * i), &(uint64_t){ ((const volatile uint64_t *)from)[i] },
		       8);
	rte_compiler_barrier();
}

/* What a sum has gained. One that is worked out from two of the lcore's may seem to fall. */
static uint64_t
gain(uint64_t *told, int64_t now)
{
	uint64_t more = now > (int64_t)*told ? now - *told : 0;

	*told += more;
	return more;
}

/* Make the spans add up to a total that is better known than they are. */
static void
fit(double *spans, double total)
{
	double sampled = engine_total_of(spans), driver = sampled - spans[ENGINE_PROCESS];

	if (total >= driver) {
		spans[ENGINE_PROCESS] = total - driver;
		return;
	}
	/* Ordered readings keep the spans from overlapping, as they do in a counted burst. */
	for (unsigned int span = 0; span < ENGINE_SPANS && sampled > 0; span++)
		spans[span] *= fmax(total, 0) / sampled;
}

static void
update_model(struct engine_sample *model, const struct engine_sample *news)
{
	double room = fmax(MODEL_SAMPLES - news->sums.calls, 0);
	double kept = model->sums.calls > room ? room / model->sums.calls : 1;

	for (size_t i = 0; i < DOUBLES(*model); i++)
		((double *)model)[i] = kept * ((double *)model)[i] + ((const double *)news)[i];
}

/* How much of a column comes with each tick more that a burst takes. */
static double
slope_of(const struct engine_sample *model)
{
	double calls = model->sums.calls;
	double variance = calls * model->ticks_squared - model->ticks * model->ticks;
	double covariance =
		calls * model->product - model->ticks * engine_total_of(model->sums.spans);

	/* Times that differ by less than a twentieth tell nothing. */
	return variance > model->ticks * model->ticks / 400 ? fmax(covariance / variance, 0) : 0;
}

/* Estimate one column of the counted bursts. False if there is nothing to go by. */
static bool
estimate(struct engine_lcore *lcore, const struct told_column *told, unsigned int c,
	 struct counted *counted, struct engine_sums *sums)
{
	const struct engine_sample *model = &told->model;
	bool has_model = model->sums.items > 0;
	const struct engine_sums *basis = has_model ? &model->sums : &told->totals.timed;
	double scale = basis->items > 0 ? counted->items / basis->items : 0;
	struct engine_overhead own;

	*sums = (struct engine_sums){ .calls = counted->calls, .items = counted->items };
	for (unsigned int span = 0; span < ENGINE_SPANS; span++)
		sums->spans[span] = fmax(basis->spans[span], 0) * scale;
	if (counted->is_nested)
		return basis->items > 0;
	if (c == PMU_COLUMN_TIME) {
		double sends = has_model ? model->sends / model->sums.calls : 1;
		double cost;

		peek(&own, &lcore->calibration.overheads[0], sizeof(own));
		cost = fmin(counted->calls * fmax(own.burst + sends * own.send, 0), counted->ticks);
		lcore->counting_cost += cost;
		counted->ticks -= cost;
		if (counted->items > 0)
			counted->ticks += sums->spans[ENGINE_RECEIVE] *
					  fmin(counted->headless_items / counted->items, 1);
		fit(sums->spans, counted->ticks);
	} else if (has_model && counted->calls > 0) {
		fit(sums->spans, engine_total_of(sums->spans) +
					 slope_of(model) * (counted->ticks - counted->excess_ticks -
							    model->ticks * scale));
	}
	if (basis->inner > 0)
		sums->inner = engine_total_of(sums->spans) *
			      fmin(basis->inner / engine_total_of(basis->spans), 1);
	sums->inner_unknown = basis->inner_unknown > 0 ? counted->calls : 0;
	return c == PMU_COLUMN_TIME || basis->items > 0;
}

/* Buckets from `exact` up hold calls that were each seen, and those go straight to the figure. */
static ENGINE_PEEKS int
take_shape(const struct engine_column *column, struct told_column *told, unsigned int exact,
	   struct pmu_figure *figure, uint64_t *left)
{
	uint32_t groups = *(const volatile uint32_t *)&column->groups;
	struct pmu_hist news = { .size = 0 };
	int ret = 0;

	for (unsigned int bucket = PMU_STORED_BUCKETS; bucket-- > 0 && ret == 0;) {
		uint32_t more;

		if (!engine_has(groups, bucket / ENGINE_GROUP)) {
			bucket -= bucket % ENGINE_GROUP;
			continue;
		}
		more = ((const volatile uint32_t *)column->weights)[bucket] - told->weights[bucket];
		if (likely(more == 0))
			continue;
		told->weights[bucket] += more;
		if (bucket < exact) {
			ret = pmu_hist_add(&news, bucket, more);
		} else if (*left > 0) {
			figure->max = RTE_MAX(figure->max, pmu_bucket_low(bucket));
			ret = pmu_hist_add(&figure->hist,
					   pmu_bucket_from_stored(bucket, figure->max),
					   RTE_MIN((uint64_t)more, *left));
			*left -= RTE_MIN((uint64_t)more, *left);
		}
	}
	if (news.size > 0) {
		pmu_hist_clear(&told->shape);
		told->shape = news;
	}
	return ret;
}

/* Share out the other calls as the weights are. From the top, so that rounding keeps the rare. */
static int
fill_hist(const struct pmu_hist *shape, struct pmu_figure *figure, uint64_t calls)
{
	uint64_t all = 0, above = 0, given = 0;
	int ret = 0;

	if (calls == 0)
		return 0;
	figure->max = RTE_MAX(figure->max, figure->sums.total / figure->sums.calls);
	for (unsigned int i = 0; i < shape->size; i++)
		all += shape->counts[i];
	if (all == 0)
		return pmu_hist_add(&figure->hist,
				    pmu_bucket(figure->sums.total / figure->sums.calls), calls);
	for (unsigned int i = shape->size; i-- > 0 && ret == 0;) {
		unsigned int bucket = pmu_bucket_from_stored(shape->first + i, figure->max);
		uint64_t due;

		above += shape->counts[i];
		due = above < all ? engine_whole((double)above * (double)calls / (double)all) :
				    calls;
		if (due <= given)
			continue;
		figure->max = RTE_MAX(figure->max, pmu_bucket_low(bucket));
		ret = pmu_hist_add(&figure->hist, bucket, due - given);
		given = due;
	}
	return ret;
}

/* The share of the lcore's bursts so far that has been in nodes. */
static ENGINE_PEEKS double
share_of_nodes(const struct engine_lcore *lcore)
{
	double ticks = 0;

	ENGINE_FOREACH_USE(use, lcore) {
		const struct engine_column *time =
			ENGINE_LOAD(use->detail->columns[PMU_COLUMN_TIME]);

		if (time != NULL && !use->detail->is_nested)
			ticks += (double)use->ticks + engine_total_of(time->totals.timed.spans);
	}
	return ticks > 0 ? fmin(lcore->node_ticks / ticks, 1) : 0;
}

/* What has rows of its own is not the burst's "self". */
static ENGINE_PEEKS void
add_nested(const struct engine_use *use, unsigned int c, struct pmu_figure_sums *sums)
{
	uint64_t nested = 0;

	if (use->lcore->nb_nodes > 0 && c != PMU_COLUMN_TIME)
		sums->inner_unknown = sums->calls;
	else if (use->lcore->nb_nodes > 0)
		nested = engine_whole(share_of_nodes(use->lcore) * (double)sums->total);
	else if (use->lcore->has_nested_stage)
		nested = sums->spans[1 + ENGINE_STAGE];
	sums->inner = RTE_MIN(sums->inner + nested, sums->total);
}

static ENGINE_PEEKS int
take_figure(struct engine_use *use, unsigned int c, struct counted *counted, struct pmu_row *row)
{
	struct engine_column *column = ENGINE_LOAD(use->detail->columns[c]);
	struct told_column **told = &use->detail->told->columns[c];
	struct engine_sums guess = { .calls = counted->calls, .items = counted->items };
	struct engine_totals now, news;
	struct pmu_figure_sums *sums;
	bool is_exact, is_known;
	uint64_t left;

	if (column == NULL)
		return 0;
	if ((*told == NULL && (*told = calloc(1, sizeof(**told))) == NULL) ||
	    pmu_row_widen(row, c + 1) < 0)
		return -ENOMEM;
	peek(&now, &column->totals, sizeof(now));
	for (size_t i = 0; i < DOUBLES(now); i++)
		((double *)&news)[i] = ((double *)&now)[i] - ((double *)&(*told)->totals)[i];
	(*told)->totals = now;
	update_model(&(*told)->model, &news.sample);

	/* Each switch in a counted burst has been looked into, and is among the timed sums. */
	is_exact = c < PMU_COLUMNS && engine_has(use->lcore->setup.page_mask, c);
	is_known = is_exact || estimate(use->lcore, *told, c, counted, &guess);
	sums = &row->figures[c].sums;
	sums->calls = engine_whole(news.timed.calls + (is_known ? counted->calls : 0));
	sums->untimed = engine_whole(news.untimed + (is_known && !is_exact ? counted->calls : 0));
	sums->skipped = engine_whole(news.skipped + (is_known ? 0 : counted->calls));
	sums->items = engine_whole(news.timed.items + news.skipped_items + counted->items);
	for (unsigned int span = 0; span < ENGINE_SPANS; span++) {
		uint64_t cost = engine_whole(news.timed.spans[span] + guess.spans[span]);

		sums->spans[1 + engine_span_shown(use, span)] += cost;
		sums->total += cost;
	}
	sums->inner = RTE_MIN(engine_whole(news.timed.inner + guess.inner), sums->total);
	sums->inner_unknown = engine_whole(news.timed.inner_unknown + guess.inner_unknown);
	if (!counted->is_nested)
		add_nested(use, c, sums);
	else if (use->detail->queue->is_node)
		memset(sums->spans, 0, sizeof(sums->spans));
	sums->idle_calls = is_exact ? row->sums.idle_calls :
				      RTE_MIN(engine_whole(news.idle_calls), row->sums.idle_calls);
	sums->idle_skipped = row->sums.idle_calls - sums->idle_calls;
	sums->idle_total = engine_whole(news.idle_total);
	if (c >= PMU_COLUMNS)
		return 0;
	row->figures[c].max =
		rte_atomic_exchange_explicit(&column->max, 0, rte_memory_order_relaxed);
	left = sums->calls;
	if (take_shape(column, *told,
		       c == PMU_COLUMN_TIME ? pmu_bucket(engine.stall_ticks) + 1 :
		       is_exact		    ? 1 :
					      PMU_STORED_BUCKETS,
		       &row->figures[c], &left) < 0)
		return -ENOMEM;
	return fill_hist(&(*told)->shape, &row->figures[c], left);
}

/* The sizes of a use's bursts, and its tally. Returns their packets. */
static uint64_t
peek_bursts(const struct engine_use *use, uint64_t *bursts, uint64_t *calls,
	    struct engine_tally *tally)
{
	uint64_t items = 0;

	peek(bursts, use->bursts, sizeof(use->bursts));
	/* Pairs with the fence in engine_count_timed(). */
	rte_atomic_thread_fence(rte_memory_order_acquire);
	peek(tally, &use->detail->tally, sizeof(*tally));
	*calls = bursts[PMU_BIG_BURST];
	for (unsigned int size = 1; size < PMU_BIG_BURST; size++) {
		*calls += bursts[size];
		items += size * bursts[size];
	}
	return items + tally->big_items;
}

static ENGINE_PEEKS int
take_row(struct pmu_feed *feed, unsigned int id, struct pmu_row *row)
{
	struct engine_lcore *lcore = container_of(feed, struct engine_lcore, feed);
	struct engine_use *use = engine_use_at(lcore, id, true) ?: engine_use_at(lcore, id, false);
	const struct engine_queue *queue = use != NULL ? use->detail->queue : NULL;
	uint64_t bursts[PMU_BIG_BURST + 1], calls, items;
	struct engine_tally tally, news;
	struct engine_told *told;
	struct counted counted;
	bool has_news, is_nested;
	int ret;

	if (use == NULL)
		return -ENOENT;
	items = peek_bursts(use, bursts, &calls, &tally);
	is_nested = use->detail->is_nested;
	if (!queue->is_input && !is_nested && calls == 0)
		return -ENOENT;
	if (use->detail->told == NULL)
		use->detail->told = calloc(1, sizeof(*told));
	told = use->detail->told;
	if (told == NULL || pmu_row_widen(row, 1) < 0)
		return -ENOMEM;
	news = tally;
	PMU_SUMS_SUBTRACT(news, told->tally);
	told->tally = tally;
	row->lap = is_nested ? 0 : engine.lap;
	row->sums = (struct pmu_row_sums){
		.calls = gain(&told->calls, (int64_t)calls),
		.idle_calls = gain(&told->empty_calls, (int64_t)(use->empty_calls + bursts[0])),
		.items = gain(&told->items, (int64_t)items),
		.unread_calls = news.unread_calls,
		.preempted_calls = news.preempted_calls,
		.stalls = news.stalls,
	};
	counted = (struct counted){
		.calls = (double)gain(&told->counted_calls, (int64_t)(calls - tally.timed_calls)),
		.items = (double)gain(&told->counted_items, (int64_t)(items - tally.timed_items)),
		.excess_ticks = (double)news.excess_ticks,
		.headless_items = (double)news.headless_items,
		.ticks = (double)gain(&told->ticks, (int64_t)use->ticks),
		.is_nested = is_nested,
	};
	lcore->received += queue->is_input && !is_nested ? row->sums.items : 0;
	lcore->counting_cost += fmax(lcore->calibration.overheads[0].empty, 0) *
				(double)gain(&told->counted_empties,
					     (int64_t)(use->empty_calls - tally.timed_empties));
	ret = 0;
	for (unsigned int size = 1; size <= PMU_BIG_BURST && ret == 0; size++)
		if (bursts[size] != told->bursts[size])
			ret = pmu_hist_add(&row->bursts, size,
					   gain(&told->bursts[size], (int64_t)bursts[size]));
	has_news = row->sums.calls + row->sums.idle_calls + row->sums.stalls > 0;
	for (unsigned int c = 0; c < PMU_ROW_COLUMNS && ret == 0; c++) {
		/* A set's samples have stood for its counted bursts already. */
		if (c == PMU_COLUMNS)
			counted = (struct counted){ .is_nested = is_nested };
		ret = take_figure(use, c, &counted, row);
	}
	if (queue->is_node && lcore->nb_inputs == 0)
		lcore->explained += row->figures[0].sums.total;
	has_news |=
		row->figures[0].sums.calls + row->figures[0].sums.total + row->figures[0].max > 0;
	return ret < 0 || has_news ? ret : -ENOENT;
}

static unsigned int
take_slow(struct pmu_feed *feed, const struct pmu_call **calls)
{
	struct engine_lcore *lcore = container_of(feed, struct engine_lcore, feed);
	struct engine_slow_calls *full =
		rte_atomic_load_explicit(&lcore->slow, rte_memory_order_relaxed);
	struct engine_slow_calls *empty = lcore->slow_taken;

	if (full == NULL || (empty == NULL && (empty = calloc(1, sizeof(*empty))) == NULL))
		return 0;
	empty->nb_stalls = empty->nb_sleeps = 0;
	lcore->slow_taken = empty;
	/* Pairs with both in engine_slow_call(). If the lcore has the list, it can wait. */
	if (!rte_atomic_compare_exchange_strong_explicit(
		    &lcore->slow, &full, empty, rte_memory_order_acq_rel, rte_memory_order_relaxed))
		return 0;
	rte_atomic_store_explicit(&lcore->slow_floor, 0, rte_memory_order_relaxed);
	lcore->slow_taken = full;
	memcpy(full->calls + full->nb_stalls, full->sleeps,
	       full->nb_sleeps * sizeof(full->sleeps[0]));
	*calls = full->calls;
	return full->nb_stalls + full->nb_sleeps;
}

static ENGINE_PEEKS void
describe(struct pmu_feed *feed, struct pmu_lcore_figures *figures)
{
	struct engine_lcore *lcore = container_of(feed, struct engine_lcore, feed);
	uint64_t last = *(volatile uint64_t *)&lcore->hot.last;

	/* Pairs with the fence in timed.c's engine_is_followed(). */
	rte_atomic_thread_fence(rte_memory_order_acquire);
	peek(&figures->sums, &lcore->sums, sizeof(lcore->sums));
	figures->sums.elapsed = last - RTE_MIN(last, *(volatile uint64_t *)&lcore->origin);
	/* One that only runs nodes is not followed, and its shares are of the time that they span.
	 */
	if (lcore->since == 0)
		figures->sums.elapsed =
			lcore->nodes_until - RTE_MIN(lcore->nodes_until, lcore->nodes_since);
	gain(&lcore->unexplained, (int64_t)(figures->sums.unexplained - lcore->explained));
	figures->sums.unexplained = lcore->unexplained;
	figures->sums.own = engine_whole(lcore->own + lcore->counting_cost);
	figures->sums.received = lcore->received;
	engine_describe_silence(lcore, last, figures);
}

void
engine_rows_forget(struct engine_lcore *lcore)
{
	ENGINE_FOREACH_USE(use, lcore) {
		struct engine_told *told = use->detail->told;

		for (unsigned int c = 0; told != NULL && c < PMU_ROW_COLUMNS; c++) {
			if (told->columns[c] != NULL)
				pmu_hist_clear(&told->columns[c]->shape);
			free(told->columns[c]);
		}
		free(told);
		use->detail->told = NULL;
	}
}

const struct pmu_feed engine_feed = { take_row, take_slow, describe };

static ENGINE_PEEKS struct engine_counts
counts_of(const struct engine_use *use)
{
	struct engine_counts counts = { use->calls, use->packets, .refused = use->detail->refused };
	uint64_t bursts[PMU_BIG_BURST + 1];
	struct engine_tally tally;

	if (use->detail->queue->is_input) {
		counts.packets = peek_bursts(use, bursts, &counts.calls, &tally);
		counts.calls += use->empty_calls + bursts[0];
	}
	return counts;
}

struct engine_counts
engine_queue_counts(const struct engine_queue *queue)
{
	struct engine_counts all = { .depth = -1 };

	ENGINE_FOREACH_LCORE(lcore) {
		const struct engine_use *use = ENGINE_LOAD(lcore->uses[queue->index]);
		struct engine_counts counts =
			use != NULL ? counts_of(use) : (struct engine_counts){ 0 };

		all.calls += counts.calls;
		all.packets += counts.packets;
		all.refused += counts.refused;
	}
	return all;
}

void
engine_total_counts(const void *source,
		    void (*take)(void *arg, const struct engine_queue *queue, unsigned int lcore,
				 const struct engine_counts *counts),
		    void *arg)
{
	unsigned int count =
		RTE_MIN(ENGINE_LOAD(engine.nb_queues), (unsigned int)ENGINE_MAX_QUEUES);

	ENGINE_FOREACH_LCORE(lcore) {
		for (unsigned int i = 0; i < count; i++) {
			const struct engine_use *use = ENGINE_LOAD(lcore->uses[i]);
			struct engine_counts all;

			if (use == NULL || use->detail->queue->source != source)
				continue;
			all = counts_of(use);
			all.depth = -1;
			take(arg, use->detail->queue, lcore->id, &all);
		}
	}
}

void
engine_take_counts(const void *source,
		   void (*take)(void *arg, const struct engine_queue *queue, unsigned int lcore,
				const struct engine_counts *counts),
		   void *arg)
{
	unsigned int nb_queues =
		rte_atomic_load_explicit(&engine.nb_queues, rte_memory_order_relaxed);

	ENGINE_FOREACH_LCORE(lcore) {
		uint64_t longest =
			rte_atomic_exchange_explicit(&lcore->longest, 0, rte_memory_order_relaxed);

		for (unsigned int i = 0; i < nb_queues && i < ENGINE_MAX_QUEUES; i++) {
			const struct engine_use *use = ENGINE_LOAD(lcore->uses[i]);
			struct engine_counts now, *told;
			struct engine_detail *detail;

			if (use == NULL || use->detail->queue->is_node)
				continue;
			detail = use->detail;
			told = &detail->counts_told;
			told->max_gap = RTE_MAX(told->max_gap, longest);
			if (source != NULL && detail->queue->source != source)
				continue;
			now = counts_of(use);
			now.calls = gain(&told->calls, (int64_t)now.calls);
			now.packets = gain(&told->packets, (int64_t)now.packets);
			now.refused = gain(&told->refused, (int64_t)now.refused);
			now.max_gap = told->max_gap;
			told->max_gap = 0;
			if (now.calls + now.packets + now.refused == 0)
				continue;
			now.max_gap =
				RTE_MAX(now.max_gap,
					rte_atomic_exchange_explicit(&detail->max_gap, 0,
								     rte_memory_order_relaxed));
			now.depth = rte_atomic_exchange_explicit(&detail->depth, -1,
								 rte_memory_order_relaxed);
			take(arg, detail->queue, lcore->id, &now);
		}
	}
}
