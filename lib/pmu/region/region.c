/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The measuring calls: the way into each lcore's paths, and what they cost it. */

#include <errno.h>
#include <string.h>

#include <rte_cycles.h>

#include "base/error.h"
#include "base/library.h"
#include "base/thread.h"
#include "region/names.h"
#include "region/slow.h"

#define CALIBRATION_ROUNDS 32

static void slow_begin(int id, struct pmu_region_lcore *self);
static void slow_end(int id, unsigned int items, struct pmu_region_lcore *self);
static uint64_t slow_lap(int id, unsigned int span, unsigned int items,
			 struct pmu_region_lcore *self, struct pmu_cursor *cursor);
static uint64_t slow_split(int id, unsigned int span, unsigned int items,
			   struct pmu_region_lcore *self, struct pmu_cursor *cursor);

/* Stands in on a thread that has no state, so that the measuring calls need no test for null. */
static const struct pmu_region_lcore no_state = {
	.paths = { slow_begin, slow_end, slow_lap, slow_split },
};
#define NO_STATE ((struct pmu_region_lcore *)(uintptr_t)&no_state)

static __thread __attribute__((tls_model("initial-exec"))) struct pmu_region_lcore *own = NO_STATE;

#define PATH(self, call) rte_atomic_load_explicit(&(self)->paths.call, rte_memory_order_relaxed)

/* Not inlined into the calibration, which must make these calls just as the application does. */
__rte_noinline void
rte_pmu_region_begin(int id)
{
	struct pmu_region_lcore *self = own;

	PATH(self, begin)(id, self);
}

__rte_noinline void
rte_pmu_region_end(int id, unsigned int items)
{
	struct pmu_region_lcore *self = own;

	PATH(self, end)(id, items, self);
}

uint64_t
rte_pmu_region_lap(int id, unsigned int span, unsigned int items)
{
	struct pmu_region_lcore *self = own;

	return PATH(self, lap)(id, span, items, self, &self->first_cursor);
}

uint64_t
rte_pmu_region_split(int id, unsigned int span, unsigned int items)
{
	struct pmu_region_lcore *self = own;

	return PATH(self, split)(id, span, items, self, &self->first_cursor);
}

/* The least that an empty call measures, with or without the system call. */
static void
calibrate_one_way(struct pmu_region_lcore *self, struct pmu_acc *acc, bool syscall)
{
	const struct pmu_layout *layout = &self->layout;
	const struct pmu_bank *bank = pmu_acc_bank(acc);
	struct pmu_calibration *found = pmu_state_calibration(self);
	uint64_t *least = found->overhead[syscall], before[PMU_COLUMNS];

	memset(least, 0, sizeof(found->overhead[0]));
	found->pair_cost[syscall] = UINT64_MAX;
	for (unsigned int round = 0, good = 0; round < CALIBRATION_ROUNDS && self->gaps == acc;
	     round++) {
		uint64_t unread = bank->unread_calls, start;

		for (unsigned int l = 0; l < acc->nb_lanes; l++)
			before[l] = bank->busy[l].total;
		acc->picker.countdown = syscall ? 1 : UINT32_MAX;
		start = rte_get_tsc_cycles();
		rte_pmu_region_begin(PMU_CALIBRATION);
		rte_pmu_region_end(PMU_CALIBRATION, 1);
		found->pair_cost[syscall] =
			RTE_MIN(found->pair_cost[syscall], rte_get_tsc_cycles() - start);
		/*
		 * A failed read has no cost to go by. With an absent event, every call is unread.
		 */
		if (good > 0 && bank->unread_calls != unread && layout->absent_mask == 0)
			continue;
		for (unsigned int l = 0; l < acc->nb_lanes; l++)
			least[l] = RTE_MIN(good > 0 ? least[l] : UINT64_MAX,
					   bank->busy[l].total - before[l]);
		good++;
	}
}

/* Measure empty calls. No region may be open, and the thread must not be in a measuring call. */
static void
calibrate(struct pmu_region_lcore *self)
{
	struct pmu_acc *acc = pmu_acc_create(&self->layout, false), *gaps = self->gaps;
	struct pmu_frame gap;

	if (acc == NULL)
		return;
	pmu_frame_complete(self, self->frames);
	gap = self->frames[0];
	self->frames[0].tag = PMU_CALIBRATION | PMU_TAG_GAP | PMU_TAG_COMPLETE | PMU_TAG_NESTED;
	self->gaps = self->accs[PMU_CALIBRATION] = acc;
	pmu_acc_bank(acc)->slow_limit = pmu_stall_ticks();
	self->calibrating = true;
	pmu_state_calibration(self)->pair_cost[1] = 0;
	calibrate_one_way(self, acc, false);
	if (self->layout.syscall_mask != 0 && self->gaps == acc)
		calibrate_one_way(self, acc, true);

	/* An event that was added meanwhile has brought a new layout, and new gaps. */
	self->calibrated = self->gaps == acc;
	if (self->calibrated) {
		self->gaps = gaps;
		self->frames[0] = gap;
	}
	pmu_state_refresh(self);
	self->calibrating = false;
	pmu_acc_free(acc);
}

struct pmu_region_lcore *
pmu_region_enter(void)
{
	struct pmu_lcore *lcore;
	struct pmu_frame *top;
	sigset_t before;
	int ret;

	if (own == NO_STATE) {
		ret = pmu_lcore_get(&lcore);
		if (ret == -EINVAL)
			rte_atomic_fetch_add_explicit(&pmu_foreign_calls, 1,
						      rte_memory_order_relaxed);
		if (ret < 0)
			return NULL;
		pmu_signals_block(&before);
		ret = own != NO_STATE || pmu_state_open(lcore, &own, &no_state.paths) ? 0 : -ENOMEM;
		pthread_sigmask(SIG_SETMASK, &before, NULL);
		if (ret < 0)
			return NULL;
	}
	top = pmu_call_enter(own);
	if (top == NULL) {
		pmu_stats_mistake(pmu_stats_of(own), PMU_REENTERED);
		return NULL;
	}
	own->top = top;
	/* This takes in the events that are new. It cannot fail on an lcore that has its group. */
	pmu_lcore_get(&lcore);
	if (pmu_state_update(own))
		return own;
	pmu_region_leave(own);
	return NULL;
}

struct pmu_region_lcore *
pmu_region_turn(struct pmu_region_lcore *self)
{
	pmu_turn_end(self);
	pmu_region_leave(self);
	return pmu_region_enter();
}

static struct pmu_region_lcore *
enter_calibrated(void)
{
	struct pmu_region_lcore *self = pmu_region_enter();
	uint32_t done = 0;
	sigset_t before;

	if (self == NULL || self->calibrated || self->calibrating || self->top != self->frames)
		return self;
	/* A handler's region would be taken for one of the calibration's. */
	pmu_signals_block(&before);
	/* Every set now, or its first turn would make a stall. Two rounds are sure to have each. */
	for (unsigned int left = 2 * self->nb_sets; self != NULL; left--) {
		if (!(done & PMU_BIT(self->layout.turn.set))) {
			done |= PMU_BIT(self->layout.turn.set);
			pmu_region_leave(self);
			calibrate(self);
			self = pmu_region_enter();
		}
		if (self == NULL || left == 0 || (self->lcore->rota.open & ~(done >> 1)) == 0)
			break;
		self = pmu_region_turn(self);
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return self;
}

/*
 * Change the turn if it is time, and start the gap or the lap that has just begun again after it. A
 * change that is as long as a stall has been held up, and stays in them.
 */
static struct pmu_region_lcore *
offer_turn(struct pmu_region_lcore *self, struct pmu_cursor *cursor)
{
	struct pmu_frame *gap = self->frames;
	uint64_t start, took;

	if (likely(!pmu_turn_may_end(self)))
		return self;
	start = rte_get_tsc_cycles();
	self = pmu_region_turn(self);
	took = rte_get_tsc_cycles() - start;
	if (self == NULL || took >= pmu_stall_ticks())
		return self;
	if (self->idle_end == gap->start.values[0])
		self->idle_end += took;
	gap->start.values[0] += self->top == gap ? took : 0;
	if (cursor != NULL)
		pmu_slow_lap(self, cursor, -1, RTE_PMU_SPAN_IDLE, 0, false);
	return self;
}

static void
beat_and_leave(struct pmu_region_lcore *self)
{
	if (self == NULL)
		return;
	if (self->heart != NULL)
		pmu_beat_in(self->heart, rte_get_tsc_cycles(), self->top->tag);
	pmu_region_leave(self);
}

static void
slow_begin(int id, struct pmu_region_lcore *self)
{
	self = enter_calibrated();
	if (self == NULL || (self = offer_turn(self, NULL)) == NULL)
		return;
	pmu_slow_begin(self, id);
	beat_and_leave(self);
}

static void
slow_end(int id, unsigned int items, struct pmu_region_lcore *self)
{
	self = pmu_region_enter();
	if (self == NULL)
		return;
	pmu_slow_end(self, id, items);
	beat_and_leave(offer_turn(self, NULL));
}

static __rte_noinline uint64_t
lap_by_handle(int id, unsigned int span, unsigned int items, unsigned int handle, bool splits)
{
	struct pmu_region_lcore *self = enter_calibrated();
	struct pmu_cursor *cursor = self != NULL ? pmu_state_cursor(self, handle) : NULL;
	uint64_t now = cursor != NULL ? pmu_slow_lap(self, cursor, id, span, items, splits) :
					rte_get_tsc_cycles();

	beat_and_leave(cursor != NULL && !splits ? offer_turn(self, cursor) : self);
	return now;
}

static uint64_t
slow_lap(int id, unsigned int span, unsigned int items, struct pmu_region_lcore *self __rte_unused,
	 struct pmu_cursor *cursor)
{
	return lap_by_handle(id, span, items, cursor->handle, false);
}

static uint64_t
slow_split(int id, unsigned int span, unsigned int items,
	   struct pmu_region_lcore *self __rte_unused, struct pmu_cursor *cursor)
{
	return lap_by_handle(id, span, items, cursor->handle, true);
}

/* NULL until the lcore's first lap with the handle. */
static __rte_always_inline struct pmu_cursor *
cursor_of(struct pmu_region_lcore *self, unsigned int handle)
{
	return likely(handle < RTE_PMU_LAP_MAX) ?
		       rte_atomic_load_explicit(&self->cursors[handle], rte_memory_order_relaxed) :
		       NULL;
}

uint64_t
rte_pmu_lap_end(int lap, int id, unsigned int span, unsigned int items)
{
	struct pmu_region_lcore *self = own;
	struct pmu_cursor *cursor = cursor_of(self, lap);

	return likely(cursor != NULL) ? PATH(self, lap)(id, span, items, self, cursor) :
					lap_by_handle(id, span, items, lap, false);
}

uint64_t
rte_pmu_lap_split(int lap, int id, unsigned int span, unsigned int items)
{
	struct pmu_region_lcore *self = own;
	struct pmu_cursor *cursor = cursor_of(self, lap);

	return likely(cursor != NULL) ? PATH(self, split)(id, span, items, self, cursor) :
					lap_by_handle(id, span, items, lap, true);
}

static void
force_all_slow(void)
{
	/* The change comes before the paths, as pmu_state_allow_fast() needs. */
	rte_atomic_thread_fence(rte_memory_order_seq_cst);
	for (unsigned int id = 0; id < RTE_MAX_LCORE; id++)
		if (pmu_state_at(id) != NULL)
			pmu_state_force_slow(pmu_state_at(id));
}

int
rte_pmu_region_set_sparse(int id, unsigned int n)
{
	int ret = pmu_library_lock();

	if (ret < 0)
		return ret;
	ret = pmu_region_set_sparse(id, n);
	if (ret == 0)
		force_all_slow();
	pmu_unlock();
	return ret;
}

int
rte_pmu_region_set_ordered(int ordered)
{
	int ret = pmu_library_lock();

	if (ret < 0)
		return ret;
	pmu_regions_set_ordered(ordered != 0);
	force_all_slow();
	pmu_unlock();
	return 0;
}

static bool
configure(void)
{
	const char *observer = pmu_setting(PMU_BOARD_SETTING);

	pmu_regions_configure();
	pmu_stalls_configure();
	if (observer != NULL && !pmu_board_is_offered() &&
	    pmu_board_offer(observer, pmu_stall_ticks()) < 0)
		PMU_LOG(WARNING, "%s: %s Stalls get only the causes that the library can tell.",
			PMU_BOARD_SETTING, rte_pmu_last_error());
	return false;
}

static void
events_changed(void)
{
	force_all_slow();
	pmu_turns_watch();
}

static void
lcore_changed(struct pmu_lcore *lcore __rte_unused)
{
	if (own == NO_STATE)
		return;
	own->outdated = true;
	pmu_state_force_slow(own);
}

static void
lcore_close(struct pmu_lcore *lcore)
{
	struct pmu_region_lcore *self = pmu_state_at(lcore->id);

	if (self == NULL)
		return;
	*self->owner = NO_STATE;
	pmu_stats_lock();
	for (unsigned int consumer = 0; consumer < PMU_CONSUMERS; consumer++)
		if (pmu_stats_add_splits(pmu_stats_of(self), consumer) < 0)
			pmu_stats_mistake(pmu_stats_of(self), PMU_NO_MEMORY);
	for (unsigned int handle = 0; handle < RTE_PMU_LAP_MAX; handle++)
		if (self->cursors[handle] != NULL)
			pmu_cursor_move(self->cursors[handle], 0);
	pmu_stats_unlock();
	pmu_state_close(self, false);
}

static void
stop(void)
{
	pmu_stats_log_mistakes();
	pmu_stats_clear(false);
	if (pmu_library_loan() != NULL)
		pmu_board_withdraw();
}

static void
forked(void)
{
	own = NO_STATE;
	pmu_board_forked();
	for (unsigned int id = 0; id < RTE_MAX_LCORE; id++)
		if (pmu_state_at(id) != NULL)
			pmu_state_close(pmu_state_at(id), true);
	pmu_stats_clear(true);
}

PMU_MODULE(regions, .layer = PMU_LAYER_REGION, .configure = configure, .stop = stop,
	   .forked = forked, .events_changed = events_changed, .lcore_changed = lcore_changed,
	   .lcore_close = lcore_close)
