/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The life of an lcore's state, and keeping it in step with the lcore's group and the settings. */

#include <string.h>

#include <rte_cycles.h>

#include "base/memory.h"
#include "base/random.h"
#include "group/sets.h"
#include "region/names.h"
#include "region/slow.h"

static void
set_paths(struct pmu_region_lcore *self, const struct pmu_paths *paths)
{
	/* Sequentially consistent: see pmu_state_allow_fast(). */
	rte_atomic_store_explicit(&self->paths.begin, paths->begin, rte_memory_order_seq_cst);
	rte_atomic_store_explicit(&self->paths.end, paths->end, rte_memory_order_seq_cst);
	rte_atomic_store_explicit(&self->paths.lap, paths->lap, rte_memory_order_seq_cst);
	rte_atomic_store_explicit(&self->paths.split, paths->split, rte_memory_order_seq_cst);
}

void
pmu_state_force_slow(struct pmu_region_lcore *self)
{
	set_paths(self, self->slow_paths);
}

void
pmu_state_allow_fast(struct pmu_region_lcore *self)
{
	const struct pmu_paths *wanted =
		self->has_context ? pmu_fast_paths(&self->layout, self->heart != NULL) :
				    self->slow_paths;

	if (rte_atomic_load_explicit(&self->paths.lap, rte_memory_order_relaxed) == wanted->lap)
		return;
	set_paths(self, wanted);
	/*
	 * Another thread makes a change, and then forces the slow path. We set the paths, and then
	 * look for a change. Both do so in sequential order, so either we see its change, or its
	 * paths overwrite ours.
	 */
	if (rte_atomic_load_explicit(&pmu_events_count, rte_memory_order_seq_cst) !=
		    self->nb_events ||
	    rte_atomic_load_explicit(&pmu_sets_count, rte_memory_order_seq_cst) != self->nb_sets ||
	    rte_atomic_load_explicit(&pmu_setting_changes, rte_memory_order_seq_cst) !=
		    self->setting_changes ||
	    self->layout.ordered != pmu_regions_are_ordered())
		pmu_state_force_slow(self);
}

static void
stalls_open(struct pmu_region_lcore *self)
{
	struct pmu_witness *witness = &self->stalls.witness;

	pmu_witness_open(witness);
	self->stalls.nb_recent = 0;
	self->context.switch_seq.lock = witness->page != NULL ? &witness->page->lock : &pmu_no_lock;
	rte_atomic_store_explicit(&pmu_stats_of(self)->unwatched, !pmu_state_is_watched(self),
				  rte_memory_order_relaxed);
}

/* Its first mark is a complete reading of nothing, so that its first lap charges nothing. */
static void
cursor_reset(struct pmu_cursor *cursor)
{
	pmu_cursor_move(cursor, PMU_POSITION(0, 1));
	cursor->marks[0].at.valid = cursor->marks[0].at.skipped = 0;
}

struct pmu_cursor *
pmu_state_cursor(struct pmu_region_lcore *self, unsigned int handle)
{
	struct pmu_cursor *cursor;

	if (handle >= pmu_nb_lap_handles()) {
		pmu_stats_mistake(pmu_stats_of(self), PMU_BAD_ID);
		return NULL;
	}
	if (self->cursors[handle] != NULL)
		return self->cursors[handle];
	cursor = handle == 0 ? &self->first_cursor : pmu_local_alloc(sizeof(*cursor));
	if (cursor == NULL) {
		pmu_stats_mistake(pmu_stats_of(self), PMU_NO_MEMORY);
		return NULL;
	}
	cursor->handle = handle;
	cursor_reset(cursor);
	/* Release: pairs with the acquire in cursor_at(). */
	rte_atomic_store_explicit(&self->cursors[handle], cursor, rte_memory_order_release);
	return cursor;
}

bool
pmu_state_open(struct pmu_lcore *lcore, struct pmu_region_lcore **owner,
	       const struct pmu_paths *slow_paths)
{
	struct pmu_lcore_stats *stats = pmu_stats_open(lcore->id);
	struct pmu_region_lcore *self;

	if (stats == NULL)
		return false;
	self = &stats->state;
	self->slow_paths = slow_paths;
	pmu_state_force_slow(self);
	self->owner = owner;
	self->entry = self->top = self->frames;
	/* No call comes before the first gap, so it has no start. */
	self->frames[0].tag = PMU_TAG_GAP | PMU_TAG_COMPLETE | PMU_TAG_NESTED;
	self->frames[0].start.valid = self->frames[0].start.skipped = 0;
	pmu_state_cursor(self, 0);
	for (unsigned int handle = 0; handle < RTE_PMU_LAP_MAX; handle++)
		if (self->cursors[handle] != NULL)
			cursor_reset(self->cursors[handle]);
	self->excess = 0;
	self->outdated = true;
	self->calibrated = false;
	self->random = rte_get_tsc_cycles();
	stalls_open(self);
	pmu_stats_locate(stats, true);
	/*
	 * A thread that sees this may force the slow path, in the order of pmu_state_allow_fast().
	 */
	rte_atomic_store_explicit(&self->lcore, lcore, rte_memory_order_seq_cst);
	*owner = self;
	return true;
}

struct pmu_region_lcore *
pmu_state_at(unsigned int id)
{
	struct pmu_lcore_stats *stats = pmu_stats_at(id);

	return stats != NULL && rte_atomic_load_explicit(&stats->state.lcore,
							 rte_memory_order_seq_cst) != NULL ?
		       &stats->state :
		       NULL;
}

void
pmu_state_close(struct pmu_region_lcore *self, bool forked)
{
	pmu_witness_close(&self->stalls.witness, forked);
	pmu_board_leave(&self->stalls);
	rte_atomic_store_explicit(&self->lcore, NULL, rte_memory_order_relaxed);
}

/* Sparse measuring is for whatever costs as much as a system call. */
static enum rte_pmu_path
path_of(const struct pmu_lcore *lcore, unsigned int index)
{
	const struct pmu_rota *rota = &lcore->rota;
	bool is_place = rota->group != NULL && (rota->turn.places & PMU_BIT(PMU_COLUMN_OF(index)));

	if ((is_place ? rota->group : &lcore->group)->trapped & PMU_BIT(index))
		return RTE_PMU_PATH_SYSCALL;
	return is_place ? rota->seats[rota->turn.set - 1].paths[index] : lcore->paths[index];
}

static void
layout_make(const struct pmu_lcore *lcore, struct pmu_layout *layout)
{
	static const enum rte_pmu_path order[] = { RTE_PMU_PATH_DIRECT, RTE_PMU_PATH_PAGE,
						   RTE_PMU_PATH_SYSCALL, RTE_PMU_PATH_NONE };
	/* An event that the lcore has yet to open is absent, and its calls are unread. */
	uint32_t events = PMU_FIRST(pmu_nb_events()) & ~lcore->group.tsc;
	const struct pmu_rota *rota = &lcore->rota;
	uint32_t masks[RTE_DIM(order)] = { 0 }, places = 0;

	memset(layout, 0, sizeof(*layout));
	layout->turn = rota->turn;
	events &= ~(rota->turn.places >> PMU_COLUMN_OF(0));
	if (rota->group != NULL)
		places = rota->group->open & PMU_FIRST(PMU_MAX_EVENTS);
	layout->column[layout->width++] = PMU_COLUMN_TIME;
	/* A socket's event only holds its index, and no call misses it. */
	PMU_FOREACH(i, PMU_FIRST(pmu_nb_events()))
		if (pmu_events[i]->event->pub.flags & RTE_PMU_EVENT_F_SYSTEM)
			events &= ~PMU_BIT(i);
	for (size_t kind = 0; kind < RTE_DIM(order); kind++) {
		PMU_FOREACH(i, events | places) {
			if (path_of(lcore, i) != order[kind])
				continue;
			layout->turn_mask |= (places >> i & 1) << layout->width;
			masks[kind] |= PMU_BIT(layout->width);
			layout->column[layout->width++] = PMU_COLUMN_OF(i);
		}
	}
	layout->nb_direct = __builtin_popcount(masks[0]);
	layout->page_mask = masks[1];
	layout->syscall_mask = masks[2];
	layout->absent_mask = masks[3];
	layout->ordered = pmu_regions_are_ordered();
}

static struct pmu_acc *
acc_get(struct pmu_region_lcore *self, unsigned int id)
{
	struct pmu_region_entry *entry = &pmu_stats_of(self)->entries[id];
	struct pmu_acc *acc = rte_atomic_load_explicit(&entry->acc, rte_memory_order_relaxed);
	const struct pmu_layout *layout = &self->layout;
	bool always =
		id != PMU_GAPS && layout->syscall_mask != 0 && pmu_region_sparse((int)id) == 1;

	/* They all stay, since a set's layout comes back at each of its turns. */
	while (acc != NULL && memcmp(&acc->layout, layout, sizeof(*layout)) != 0)
		acc = acc->older;
	if (acc == NULL) {
		acc = pmu_acc_create(layout, id == PMU_GAPS);
		if (acc == NULL)
			return NULL;
		acc->older = rte_atomic_load_explicit(&entry->acc, rte_memory_order_relaxed);
		/* Release: pairs with the acquire in collect_accs(). */
		rte_atomic_store_explicit(&entry->acc, acc, rte_memory_order_release);
	}
	acc->picker.countdown = 0;
	for (unsigned int l = 0; self->calibrated && l < layout->width; l++)
		rte_atomic_store_explicit(
			&acc->overhead[l],
			pmu_state_calibration(self)
				->overhead[always || (layout->syscall_mask & PMU_BIT(l))][l],
			rte_memory_order_relaxed);
	return acc;
}

struct pmu_acc *
pmu_state_acc(struct pmu_region_lcore *self, int id)
{
	if (id >= 0 && id < PMU_FIRST_EXTRA_ID && self->accs[id] != NULL)
		return self->accs[id];
	/* An event that is added in mid-calibration takes its accumulator away. */
	if (self->calibrating)
		return NULL;
	if (id < 0 || (unsigned int)id >= pmu_nb_regions()) {
		pmu_stats_mistake(pmu_stats_of(self), PMU_BAD_ID);
		return NULL;
	}
	self->accs[id] = acc_get(self, id);
	if (self->accs[id] == NULL)
		pmu_stats_mistake(pmu_stats_of(self), PMU_NO_MEMORY);
	return self->accs[id];
}

void
pmu_state_refresh(struct pmu_region_lcore *self)
{
	const uint64_t *pair_cost = pmu_state_calibration(self)->pair_cost;
	uint64_t extra = RTE_MAX(pair_cost[1], pair_cost[0]) - pair_cost[0];

	/*
	 * Acquire: pairs with the increment in pmu_setting_announce(), which follows the setting.
	 */
	self->setting_changes =
		rte_atomic_load_explicit(&pmu_setting_changes, rte_memory_order_acquire);
	rte_atomic_store_explicit(&pmu_stats_of(self)->pair_cost,
				  pair_cost[0] + extra / pmu_region_sparse(RTE_PMU_REGION_ALL),
				  rte_memory_order_relaxed);
	pmu_board_join(&self->stalls, self->lcore->id);
	self->heart = self->stalls.slot != NULL ? &self->stalls.slot->heart : NULL;
	memset(self->accs, 0, sizeof(self->accs));
	for (unsigned int handle = 0; handle < RTE_PMU_LAP_MAX; handle++)
		if (self->cursors[handle] != NULL)
			self->cursors[handle]->picker.countdown = 0;
}

bool
pmu_state_update(struct pmu_region_lcore *self)
{
	const struct pmu_rota *rota = &self->lcore->rota;
	struct pmu_layout layout;

	if (!self->calibrating &&
	    self->setting_changes !=
		    rte_atomic_load_explicit(&pmu_setting_changes, rte_memory_order_relaxed))
		pmu_state_refresh(self);
	self->outdated |= self->layout.ordered != pmu_regions_are_ordered();
	if (unlikely(rota->nb_sets != pmu_nb_sets())) {
		pmu_rota_open(self->lcore, pmu_events);
		self->outdated = true;
		self->calibrated = false;
	}
	if (unlikely(self->outdated || self->has_turned)) {
		self->nb_events = self->lcore->nb_seen;
		self->nb_sets = rota->nb_sets;
		layout_make(self->lcore, &layout);
		self->calibrated &=
			!self->outdated || memcmp(&layout, &self->layout, sizeof(layout)) == 0;
		self->has_turned = false;
		rte_atomic_store_explicit(&self->turn_ends,
					  rota->nb_sets > 0 ? rota->ends : UINT64_MAX,
					  rte_memory_order_relaxed);
		pmu_layout_change(self, &layout);
		pmu_state_refresh(self);
		self->gaps = acc_get(self, PMU_GAPS);
		self->outdated = self->gaps == NULL;
	}
	if (self->outdated)
		pmu_stats_mistake(pmu_stats_of(self), PMU_NO_MEMORY);
	return !self->outdated;
}

static void
draw(struct pmu_region_lcore *self, struct pmu_picker *picker, unsigned int n)
{
	uint32_t place = pmu_draw(&self->random, n);

	picker->countdown = picker->remainder + place + 1;
	picker->remainder = n - 1 - place;
}

bool
pmu_state_pick(struct pmu_region_lcore *self, struct pmu_picker *picker, unsigned int n)
{
	if (picker->countdown == 0) {
		picker->remainder = 0;
		draw(self, picker, n);
	}
	if (--picker->countdown > 0)
		return false;
	draw(self, picker, n);
	return true;
}
