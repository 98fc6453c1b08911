/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The library's side of a feed. */

#include <string.h>

#include <rte_cycles.h>

#include "base/library.h"
#include "compat/point_handles.h"
#include "region/feed.h"
#include "region/names.h"
#include "region/slow.h"

static uint32_t
columns_of(const struct pmu_layout *layout, uint32_t lanes)
{
	uint32_t columns = 0;

	PMU_FOREACH(l, lanes)
		columns |= PMU_BIT(layout->column[l]);
	return columns;
}

static bool
attach(struct pmu_feed *feed)
{
	struct pmu_region_lcore *self = pmu_region_enter();
	bool done = self != NULL && pmu_stats_attach(pmu_stats_of(self), feed);

	if (self != NULL)
		pmu_region_leave(self);
	return done;
}

static bool
setup(struct pmu_feed_setup *setup)
{
	struct pmu_region_lcore *self = pmu_region_enter();
	const struct pmu_layout *layout;

	if (self == NULL)
		return false;
	layout = &self->layout;
	*setup = (struct pmu_feed_setup){
		.direct_mask = columns_of(layout, PMU_FIRST(layout->nb_direct) << 1),
		.page_mask = columns_of(layout, layout->page_mask),
		.syscall_mask = columns_of(layout, layout->syscall_mask),
		.absent_mask = columns_of(layout, layout->absent_mask),
		.turn = layout->turn,
		.turn_ends = self->nb_sets > 0 ? self->lcore->rota.ends : UINT64_MAX,
		.sets = self->lcore->rota.open << 1,
		.serial = self->nb_layouts,
		.sparse = pmu_region_sparse(RTE_PMU_REGION_ALL),
		.watched = pmu_state_is_watched(self),
		.ordered = layout->ordered,
		.traced = pmu_region_is_traced(),
		.beat = self->heart != NULL ? &self->heart->beat : NULL,
		.has_regions = &pmu_own_regions_exist,
	};
	self->feed_columns = UINT32_MAX;
	pmu_region_leave(self);
	return true;
}

static void
turn(bool at_once)
{
	struct pmu_region_lcore *self = pmu_region_enter();

	if (self != NULL && (at_once || pmu_turn_may_end(self)))
		self = pmu_region_turn(self);
	if (self != NULL)
		pmu_region_leave(self);
}

static void
read_columns(enum pmu_syscall syscall, struct pmu_feed_reading *reading)
{
	struct pmu_region_lcore *self = pmu_region_enter();
	struct pmu_reading now;

	reading->valid = PMU_BIT(PMU_COLUMN_TIME);
	if (self == NULL) {
		reading->values[PMU_COLUMN_TIME] = rte_get_tsc_cycles();
		return;
	}
	if (syscall == PMU_SYSCALL_SKIP && pmu_fast_read(self, now.values))
		pmu_reading_complete(self, &now);
	else
		pmu_reading_take(self, syscall, &now);
	/* The same steps whatever was read, so that a calibration can tell what they cost. */
	for (unsigned int l = 0; l < self->layout.width; l++) {
		reading->values[self->layout.column[l]] = now.values[l];
		reading->valid |= (now.valid >> l & 1) << self->layout.column[l];
	}
	reading->valid &= self->feed_columns | PMU_BIT(PMU_COLUMN_TIME);
	reading->switches = now.switches;
	reading->breaks = now.breaks;
	pmu_region_leave(self);
}

/*
 * With no PMU_TAG_GAP, the first frame takes the costs of outermost calls as any outer frame does.
 */
static void
set_first_frame(uint64_t gap_tag)
{
	struct pmu_region_lcore *self = pmu_region_enter();

	if (self == NULL)
		return;
	self->frames[0].tag = gap_tag | PMU_TAG_COMPLETE | PMU_TAG_NESTED;
	self->frames[0].start.valid = 0;
	self->frames[0].start.values[0] = rte_get_tsc_cycles();
	pmu_region_leave(self);
}

static void
nesting_begin(void)
{
	set_first_frame(0);
}

static void
nesting_end(void)
{
	set_first_frame(PMU_TAG_GAP);
}

static void
nesting_read(uint64_t since, struct pmu_feed_nesting *nesting)
{
	struct pmu_region_lcore *self = pmu_region_enter();

	memset(nesting, 0, sizeof(*nesting));
	if (self == NULL)
		return;
	for (const struct pmu_frame *frame = self->frames; frame <= self->top; frame++) {
		unsigned int known =
			!(frame->tag & PMU_TAG_NESTED) ? 0 : 1 + self->layout.nb_direct;

		if (frame != self->frames && frame->start.values[0] < since)
			nesting->outer = frame->start.values[0];
		for (unsigned int l = 0; l < known; l++)
			nesting->inner[self->layout.column[l]] += frame->inner[l];
	}
	pmu_region_leave(self);
}

static void
trace(const struct pmu_traced_call *call)
{
	struct pmu_region_lcore *self = pmu_region_enter();

	if (self == NULL)
		return;
	pmu_call_trace(self, call);
	pmu_region_leave(self);
}

static void
stall(unsigned int id, struct pmu_call *call)
{
	struct pmu_region_lcore *self = pmu_region_enter();

	if (self == NULL)
		return;
	pmu_stall_note(self, id, call, 0, false);
	pmu_region_leave(self);
}

static RTE_ATOMIC(pmu_feed_totals_t) plugins_totals;

static void
set_totals(pmu_feed_totals_t totals)
{
	/* Release: pairs with the acquire in pmu_feed_totals(), whose caller sees started sources.
	 */
	rte_atomic_store_explicit(&plugins_totals, totals, rte_memory_order_release);
}

pmu_feed_totals_t
pmu_feed_totals(void)
{
	/* Acquire: pairs with the release in set_totals(). */
	return rte_atomic_load_explicit(&plugins_totals, rte_memory_order_acquire);
}

const struct rte_pmu_feed_ops *
rte_pmu_feed_ops_get(unsigned int version)
{
	static const struct rte_pmu_feed_ops ops = {
		.region_register = pmu_region_register_fed,
		.region_is_own = pmu_region_is_own,
		.stall_ticks = pmu_stall_ticks,
		.lend = pmu_library_lend,
		.take_back = pmu_library_take_back,
		.set_totals = set_totals,
		.set_polling = pmu_board_set_polling,
		.attach = attach,
		.setup = setup,
		.turn = turn,
		.read = read_columns,
		.nesting_begin = nesting_begin,
		.nesting_end = nesting_end,
		.nesting_read = nesting_read,
		.trace = trace,
		.stall = stall,
	};

	return version == PMU_FEED_VERSION ? &ops : NULL;
}
