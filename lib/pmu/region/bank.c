/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* From an lcore's bank to a row. */

#include <errno.h>
#include <string.h>

#include "region/acc.h"

static_assert(PMU_LOW_BUCKETS == 576, "It must be the bucket after that of PMU_LOW_MAX.");

/* Fill an empty histogram. The counts must add up to the calls, or one of them has wrapped. */
static int
fill_hist(struct pmu_hist *hist, const uint64_t *counts, unsigned int end, uint64_t calls,
	  uint64_t max)
{
	unsigned int first = 0;
	int ret;

	while (end > 0 && counts[end - 1] == 0)
		end--;
	while (first < end && counts[first] == 0)
		first++;
	ret = pmu_hist_reserve(hist, first, end - first);
	for (unsigned int i = first; ret == 0 && i < end; i++) {
		ret = pmu_hist_add(hist, pmu_bucket_from_stored(i, max), counts[i]);
		calls -= counts[i];
	}
	return ret == 0 && calls != 0 ? -EOVERFLOW : ret;
}

/* The fast path counts no calls for each lane: what it did for them follows from the layout. */
static int
fill_figure(const struct pmu_acc *acc, const struct pmu_bank *bank, unsigned int l,
	    struct pmu_row *row, unsigned int column)
{
	struct pmu_figure *figure = &row->figures[column];
	const struct pmu_lane *lane = &bank->lanes[l];
	uint64_t fast_calls = row->sums.calls - bank->slow_path_calls;
	uint64_t fast_idle = row->sums.idle_calls - bank->slow_path_idle_calls;
	bool measured = pmu_layout_fast_mask(&acc->layout) & PMU_BIT(l);
	bool skipped = acc->layout.syscall_mask & PMU_BIT(l);
	uint64_t counts[PMU_STORED_BUCKETS];

	figure->sums = (struct pmu_figure_sums){
		.calls = lane->calls + (measured ? fast_calls : 0),
		.skipped = lane->skipped + (skipped ? fast_calls : 0),
		.items = lane->items +
			 (measured || skipped ? row->sums.items - bank->slow_path_items : 0),
		.total = bank->busy[l].total,
		.inner = lane->inner,
		.inner_unknown = lane->inner_unknown,
		.idle_calls = lane->idle_calls + (measured ? fast_idle : 0),
		.idle_skipped = lane->idle_skipped + (skipped ? fast_idle : 0),
		.idle_total = bank->idle_total[l],
	};
	for (unsigned int span = 1; span < PMU_SPANS; span++) {
		figure->sums.spans[span] = lane->spans[span];
		figure->sums.total += lane->spans[span];
	}
	figure->max = lane->max;
	figure->overhead = rte_atomic_load_explicit(&acc->overhead[l], rte_memory_order_relaxed);
	for (unsigned int i = 0; i < PMU_STORED_BUCKETS; i++)
		counts[i] =
			i < PMU_LOW_BUCKETS ? lane->hist[i] : lane->high_hist[i - PMU_LOW_BUCKETS];
	/* A call on the fast path kept its CPU, so an event that counts switches was 0 in it. */
	if (acc->layout.page_mask & PMU_BIT(l))
		counts[0] += fast_calls;
	return fill_hist(&figure->hist, counts, PMU_STORED_BUCKETS, figure->sums.calls, lane->max);
}

static int
fill_row(const struct pmu_acc *acc, const struct pmu_bank *bank, struct pmu_row *row)
{
	uint64_t counts[PMU_BIG_BURST + 1];
	const struct pmu_layout *layout = &acc->layout;
	unsigned int width = acc->nb_lanes > 0 ? layout->turn.first + layout->turn.count : 0;
	int ret;

	row->sums.items = bank->big_items;
	for (uint64_t items = 0; items <= PMU_BIG_BURST; items++) {
		counts[items] = bank->bursts[items];
		row->sums.items += items < PMU_BIG_BURST ? items * counts[items] : 0;
	}
	for (unsigned int l = 0; l < acc->nb_lanes; l++)
		width = RTE_MAX(width, layout->column[l] + 1u);
	ret = pmu_row_widen(row, width);
	if (ret == 0)
		ret = fill_hist(&row->bursts, counts, RTE_DIM(counts), row->sums.calls, 0);
	for (unsigned int l = 0; ret == 0 && l < acc->nb_lanes; l++) {
		if (!(layout->turn_mask & PMU_BIT(l)))
			ret = fill_figure(acc, bank, l, row, layout->column[l]);
		for (unsigned int i = 0; ret == 0 && i < layout->turn.count; i++)
			if (layout->turn.sources[i] == layout->column[l])
				ret = fill_figure(acc, bank, l, row, layout->turn.first + i);
	}
	return ret;
}

int
pmu_bank_to_row(const struct pmu_acc *acc, const struct pmu_bank *bank, struct pmu_row *row)
{
	uint64_t calls = acc->nb_lanes > 0 ? bank->done - bank->idle_calls : 0;
	struct pmu_row_sums sums = {
		.calls = calls,
		.idle_calls = bank->idle_calls,
		.unread_calls = acc->layout.absent_mask != 0 ? calls : bank->unread_calls,
		.preempted_calls = bank->preempted_calls,
		.stalls = bank->stalls,
	};
	int ret;

	row->sums = sums;
	row->lap = bank->lap;
	ret = fill_row(acc, bank, row);
	if (ret != -EOVERFLOW)
		return ret;
	/* Nothing says which count wrapped, so only the 64-bit counts of calls are still true. */
	pmu_row_clear(row);
	row->sums = sums;
	row->sums.unread_calls = calls;
	return pmu_row_widen(row, 1) < 0 ? -ENOMEM : -EOVERFLOW;
}

struct pmu_call
pmu_call_by_column(const struct pmu_layout *layout, const struct pmu_call *call)
{
	struct pmu_call out = { 0 };

	memcpy(&out, call, offsetof(struct pmu_call, values));
	out.valid = 0;
	PMU_FOREACH(l, call->valid & ~layout->turn_mask) {
		out.valid |= PMU_BIT(layout->column[l]);
		out.values[layout->column[l]] = call->values[l];
	}
	return out;
}

struct pmu_call
pmu_bank_slow_call(const struct pmu_acc *acc, const struct pmu_bank *bank, unsigned int rank)
{
	size_t size = pmu_acc_call_size(&acc->layout);
	struct pmu_call call;

	memcpy(&call, RTE_PTR_ADD(&bank->lanes[acc->nb_lanes], rank * size), size);
	return pmu_call_by_column(&acc->layout, &call);
}
