/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Adding a call to an accumulator, as the slow path does. fast.c has the usual calls' way. */

#include <sched.h>
#include <string.h>

#include "base/memory.h"
#include "region/acc.h"
#include "region/stall.h"

struct pmu_acc *
pmu_acc_create(const struct pmu_layout *layout, bool gaps)
{
	unsigned int nb_lanes = gaps ? 0 : layout->width;
	size_t bank_size = RTE_CACHE_LINE_ROUNDUP(sizeof(struct pmu_bank) +
						  nb_lanes * sizeof(struct pmu_lane) +
						  PMU_SLOW_MAX * pmu_acc_call_size(layout));
	struct pmu_acc *acc = pmu_local_alloc(sizeof(*acc) + 2 * bank_size);

	if (acc == NULL)
		return NULL;
	memcpy(&acc->layout, layout, sizeof(*layout));
	acc->nb_lanes = nb_lanes;
	acc->bank_size = bank_size;
	acc->bank = pmu_acc_bank_at(acc, 0);
	return acc;
}

void
pmu_acc_free(struct pmu_acc *acc)
{
	while (acc != NULL) {
		struct pmu_acc *older = acc->older;

		/* Only one that has been collected has anything from malloc(). */
		if (acc->copied.figures != NULL)
			pmu_row_clear(&acc->copied);
		pmu_local_free(acc, sizeof(*acc) + 2 * acc->bank_size);
		acc = older;
	}
}

static void
add_slow(const struct pmu_acc *acc, struct pmu_bank *bank, struct pmu_call *call)
{
	size_t size = pmu_acc_call_size(&acc->layout);
	void *list = &bank->lanes[acc->nb_lanes];
	uint64_t stall = pmu_stall_ticks();

	call->cpu = sched_getcpu();
	bank->stalls += call->is_judged && !call->slept;
	/* Sleeps are many, and must not crowd out the stalls. */
	if (!call->slept || bank->nb_sleeps++ < PMU_SLOW_ALWAYS)
		pmu_slow_keep(list, &bank->nb_slow, call, size, stall);
	if (bank->nb_slow >= PMU_SLOW_ALWAYS)
		bank->slow_limit =
			RTE_MIN(stall - 1, pmu_slow_ticks(list, PMU_SLOW_ALWAYS - 1, size));
}

static void
add_idle(struct pmu_bank *bank, const struct pmu_call *call, const struct pmu_call_detail *detail)
{
	bank->idle_calls++;
	bank->slow_path_idle_calls++;
	PMU_FOREACH(l, call->valid) {
		bank->lanes[l].idle_calls++;
		bank->idle_total[l] += call->values[l];
	}
	PMU_FOREACH(l, detail->skipped)
		bank->lanes[l].idle_skipped++;
}

static void
add_to_hist(struct pmu_lane *lane, uint64_t value)
{
	uint64_t bucket = RTE_MIN(pmu_bucket(value), (uint64_t)PMU_STORED_BUCKETS - 1);

	if (bucket < PMU_LOW_BUCKETS) {
		lane->hist[bucket]++;
		return;
	}
	/* A full bucket spills into the next, which is only 3% further from the truth. */
	while (lane->high_hist[bucket - PMU_LOW_BUCKETS] == UINT16_MAX &&
	       bucket < PMU_STORED_BUCKETS - 1)
		bucket++;
	lane->high_hist[bucket - PMU_LOW_BUCKETS]++;
}

static void
add_busy(const struct pmu_acc *acc, struct pmu_bank *bank, const struct pmu_call *call,
	 const struct pmu_call_detail *detail)
{
	const struct pmu_spans *spans = detail->spans;

	bank->bursts[RTE_MIN(call->items, (uint32_t)PMU_BIG_BURST)]++;
	bank->big_items += call->items >= PMU_BIG_BURST ? call->items : 0;
	bank->slow_path_calls++;
	bank->slow_path_items += call->items;
	bank->unread_calls += pmu_layout_lacks(&acc->layout, call->valid | detail->skipped);
	PMU_FOREACH(l, call->valid) {
		struct pmu_lane *lane = &bank->lanes[l];
		uint64_t value = call->values[l];

		bank->busy[l].total += spans != NULL ? spans->costs[0][l] : value;
		for (unsigned int span = 1; spans != NULL && span < PMU_SPANS; span++)
			lane->spans[span] += spans->costs[span][l];
		lane->calls++;
		lane->items += call->items;
		add_to_hist(lane, value);
		lane->max = RTE_MAX(lane->max, value);
		lane->inner += detail->inner != NULL ? RTE_MIN(detail->inner[l], value) : 0;
		lane->inner_unknown += !!(detail->inner_unknown & PMU_BIT(l));
		bank->busy[l].limit = RTE_MIN(lane->max, PMU_LOW_MAX);
	}
	PMU_FOREACH(l, detail->skipped) {
		bank->lanes[l].skipped++;
		bank->lanes[l].items += call->items;
	}
}

void
pmu_acc_add(struct pmu_acc *acc, struct pmu_call *call, const struct pmu_call_detail *detail)
{
	struct pmu_bank *bank = pmu_acc_bank(acc);
	uint64_t step = pmu_bank_enter(bank);

	/* An empty bank's limits are 0, so its first call always comes this way. */
	bank->lap = RTE_MAX(bank->lap, detail->lap);
	bank->preempted_calls += call->preempted;
	if (call->values[0] > bank->slow_limit)
		add_slow(acc, bank, call);
	if (acc->nb_lanes > 0) {
		uint64_t longest;

		if (call->idle)
			add_idle(bank, call, detail);
		else
			add_busy(acc, bank, call, detail);
		longest = RTE_MIN(bank->lanes[0].max, PMU_LOW_MAX);
		bank->busy[0].limit = RTE_MIN(longest, bank->slow_limit);
	}
	pmu_bank_leave(bank, step);
}
