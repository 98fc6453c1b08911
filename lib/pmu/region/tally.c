/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "region/tally.h"

#define ADD_SUMS(to, from, sign) \
	add_words((uint64_t *)&(to), (const uint64_t *)&(from), sizeof(to) / 8, sign)

static void
add_words(uint64_t *to, const uint64_t *from, size_t count, int sign)
{
	for (size_t i = 0; i < count; i++)
		to[i] += sign > 0 ? from[i] : -from[i];
}

void
pmu_tally_free(struct pmu_tally *tally)
{
	if (tally == NULL)
		return;
	for (unsigned int i = 0; i < tally->width; i++)
		free(tally->events[i].hist.bins);
	for (unsigned int i = 0; i < tally->nb_slow; i++)
		free(tally->slow[i]);
	free(tally->slow);
	free(tally->events);
	free(tally->bursts.bins);
	free(tally);
}

static int
widen(struct pmu_tally **tally, unsigned int width)
{
	struct pmu_event_tally *events;

	if (*tally == NULL && (*tally = calloc(1, sizeof(**tally))) == NULL)
		return -ENOMEM;
	if (width <= (*tally)->width)
		return 0;
	events = realloc((*tally)->events, width * sizeof(*events));
	if (events == NULL)
		return -ENOMEM;
	memset(events + (*tally)->width, 0, (width - (*tally)->width) * sizeof(*events));
	(*tally)->events = events;
	(*tally)->width = width;
	return 0;
}

static unsigned int
place_of(const struct pmu_layout *layout, unsigned int column)
{
	return column == 0 ? 0 : 1 + layout->event[column];
}

/* The fast path counts only bursts. What it did for each column follows from the layout. */
static int
take_column(const struct pmu_block *block, const struct pmu_bank *bank, unsigned int c,
	    struct pmu_tally *tally)
{
	struct pmu_event_tally *event = &tally->events[place_of(&block->layout, c)];
	const struct pmu_column *column = &bank->columns[c];
	uint64_t fast_calls = tally->sums.calls - bank->general_calls, binned = 0;
	uint64_t fast_idle = tally->sums.idle_calls - bank->general_idle_calls;
	bool measured = pmu_layout_fast(&block->layout) & PMU_BIT(c);
	bool skipped = block->layout.costly & PMU_BIT(c);
	uint32_t hist[PMU_BUCKETS];

	event->sums = (struct pmu_event_sums){
		.calls = column->calls + (measured ? fast_calls : 0),
		.skipped = column->skipped + (skipped ? fast_calls : 0),
		.items = column->items +
			 (measured || skipped ? tally->sums.items - bank->general_items : 0),
		.total = bank->busy[c].total,
		.inner = column->inner,
		.inner_unknown = column->inner_unknown,
		.idle_calls = column->idle_calls + (measured ? fast_idle : 0),
		.idle_skipped = column->idle_skipped + (skipped ? fast_idle : 0),
		.idle_total = bank->idle_total[c],
	};
	for (unsigned int span = 1; span < PMU_SPANS; span++) {
		event->sums.spans[span] = column->spans[span];
		event->sums.total += column->spans[span];
	}
	event->max = column->max;
	event->overhead = __atomic_load_n(&block->overhead[c], __ATOMIC_RELAXED);

	/* A quiet event was 0 in every call on the fast path. */
	for (unsigned int i = 0; i < PMU_BUCKETS; i++) {
		hist[i] = i < PMU_LOW_BUCKETS ? column->hist[i] :
						column->high_hist[i - PMU_LOW_BUCKETS];
		binned += hist[i];
	}
	hist[0] += event->sums.calls - binned;
	return pmu_hist_pack(&event->hist, hist, PMU_BUCKETS);
}

static int
take_slow_calls(const struct pmu_block *block, const struct pmu_bank *bank, struct pmu_tally *tally)
{
	tally->slow = malloc(PMU_SLOW_MAX * sizeof(struct pmu_slow_call *));
	if (tally->slow == NULL)
		return -ENOMEM;
	for (size_t rank = 0; rank < bank->nb_slow; rank++) {
		const struct pmu_slow_call *from = pmu_bank_slow_call(block, bank, rank);
		struct pmu_slow_call *call = calloc(1, pmu_slow_call_size(PMU_COLUMNS));

		if (call == NULL)
			return -ENOMEM;
		*call = *from;
		call->valid = 0;
		PMU_FOREACH(c, from->valid) {
			call->valid |= PMU_BIT(place_of(&block->layout, c));
			call->values[place_of(&block->layout, c)] = from->values[c];
		}
		tally->slow[tally->nb_slow++] = call;
	}
	return 0;
}

struct pmu_tally *
pmu_tally_from_bank(const struct pmu_block *block, const struct pmu_bank *bank)
{
	struct pmu_tally *tally = NULL;
	unsigned int width = 0;
	int ret;

	for (unsigned int c = 0; c < block->nb_columns; c++)
		width = RTE_MAX(width, place_of(&block->layout, c) + 1);
	ret = widen(&tally, width);
	if (ret == 0) {
		tally->sums = (struct pmu_region_sums){ .idle_calls = bank->idle_calls,
							.items = bank->big_items,
							.unread_calls = bank->unread_calls,
							.preempted_calls = bank->preempted_calls,
							.stalls = bank->stalls };
		for (uint64_t items = 0; items <= PMU_BIG_BURST; items++) {
			tally->sums.calls += bank->bursts[items];
			tally->sums.items +=
				items < PMU_BIG_BURST ? items * bank->bursts[items] : 0;
		}
		if (block->layout.absent != 0)
			tally->sums.unread_calls = tally->sums.calls;
		ret = pmu_hist_pack(&tally->bursts, bank->bursts, PMU_BIG_BURST + 1);
	}
	for (unsigned int c = 0; ret == 0 && c < block->nb_columns; c++)
		ret = take_column(block, bank, c, tally);
	if (ret == 0 && take_slow_calls(block, bank, tally) == 0)
		return tally;
	pmu_tally_free(tally);
	return NULL;
}

int
pmu_tally_reserve(struct pmu_tally **to, const struct pmu_tally *from)
{
	int ret = widen(to, from->width);

	for (unsigned int i = 0; ret == 0 && i < from->width; i++)
		ret = pmu_hist_reserve(&(*to)->events[i].hist, &from->events[i].hist);
	return ret < 0 ? ret : pmu_hist_reserve(&(*to)->bursts, &from->bursts);
}

void
pmu_tally_add(struct pmu_tally *to, const struct pmu_tally *from)
{
	ADD_SUMS(to->sums, from->sums, 1);
	pmu_hist_add(&to->bursts, &from->bursts);
	for (unsigned int i = 0; i < from->width; i++) {
		struct pmu_event_tally *event = &to->events[i];

		ADD_SUMS(event->sums, from->events[i].sums, 1);
		pmu_hist_add(&event->hist, &from->events[i].hist);
		event->max = RTE_MAX(event->max, from->events[i].max);
		event->overhead = from->events[i].overhead;
	}
}

int
pmu_tally_add_items(struct pmu_tally **to, uint64_t items)
{
	int ret = widen(to, 1);

	if (ret == 0)
		(*to)->sums.items += items;
	return ret;
}

void
pmu_tally_shrink(struct pmu_tally *tally)
{
	pmu_hist_shrink(&tally->bursts);
	for (unsigned int i = 0; i < tally->width; i++)
		pmu_hist_shrink(&tally->events[i].hist);
}

void
pmu_tally_subtract(struct pmu_tally *tally, const struct pmu_tally *earlier)
{
	unsigned int kept = 0;

	ADD_SUMS(tally->sums, earlier->sums, -1);
	pmu_hist_since(&tally->bursts, &earlier->bursts);
	for (unsigned int i = 0; i < earlier->width; i++) {
		struct pmu_event_tally *event = &tally->events[i];

		ADD_SUMS(event->sums, earlier->events[i].sums, -1);
		pmu_hist_since(&event->hist, &earlier->events[i].hist);
		/* At most one call comes after a copy, so this is exact. */
		event->max = RTE_MIN(event->max, event->sums.total);
	}
	for (unsigned int i = 0; i < tally->nb_slow; i++) {
		bool known = false;

		for (unsigned int j = 0; j < earlier->nb_slow; j++)
			known |= earlier->slow[j]->end == tally->slow[i]->end;
		if (known)
			free(tally->slow[i]);
		else
			tally->slow[kept++] = tally->slow[i];
	}
	tally->nb_slow = kept;
}

void
pmu_tally_move_slow(struct pmu_tally *to, struct pmu_tally *from)
{
	struct pmu_slow_call *merged[PMU_SLOW_MAX];
	unsigned int i = 0, j = 0, count = 0;
	uint64_t stall = pmu_stall_ticks();

	while (i < to->nb_slow || j < from->nb_slow) {
		bool own = j == from->nb_slow ||
			   (i < to->nb_slow && to->slow[i]->values[0] >= from->slow[j]->values[0]);
		struct pmu_slow_call *call = own ? to->slow[i++] : from->slow[j++];

		if (count < PMU_SLOW_ALWAYS || (count < PMU_SLOW_MAX && call->values[0] >= stall))
			merged[count++] = call;
		else
			free(call);
	}
	if (to->slow == NULL) {
		to->slow = from->slow;
		from->slow = NULL;
	}
	for (to->nb_slow = 0; to->nb_slow < count; to->nb_slow++)
		to->slow[to->nb_slow] = merged[to->nb_slow];
	from->nb_slow = 0;
}

static uint64_t
scale_up(uint64_t total, uint64_t calls, uint64_t skipped)
{
	if (calls == 0 || skipped == 0)
		return total;
	return (uint64_t)round((double)total * (double)(calls + skipped) / (double)calls);
}

void
pmu_tally_figure(const struct pmu_event_tally *event, struct rte_pmu_figure *figure)
{
	const struct pmu_event_sums *sums = &event->sums;

	figure->calls = sums->calls;
	figure->total = scale_up(sums->total, sums->calls, sums->skipped);
	figure->max = event->max;
	figure->idle_total = scale_up(sums->idle_total, sums->idle_calls, sums->idle_skipped);
	figure->overhead = event->overhead;
	figure->per_item = sums->calls > 0 && sums->items > 0 ?
				   (double)figure->total / (double)sums->items :
				   NAN;
	figure->self =
		sums->calls > 0 && sums->inner_unknown == 0 ?
			(double)scale_up(sums->total - sums->inner, sums->calls, sums->skipped) :
			NAN;
	figure->is_estimate = sums->skipped + sums->idle_skipped > 0;
}
