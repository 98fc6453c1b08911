/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The life of an lcore's meter, and keeping it in step with the lcore's group. */

#include <errno.h>
#include <string.h>

#include <rte_cycles.h>
#include <rte_lcore.h>

#include "base/error.h"
#include "region/meter.h"
#include "region/names.h"

#define READ_TRIES 4

#define METER_ROOM (sizeof(struct pmu_meter) + RTE_CACHE_LINE_SIZE)

__attribute__((no_sanitize("thread"))) uint64_t
pmu_meter_latest(const struct pmu_store *store)
{
	const volatile struct pmu_meter *meter = pmu_meter_of(store);
	uint64_t latest = RTE_MAX(meter->frames[0].start[0], meter->laps[0].start[0]);

	/* A region that is open for good, round the main loop, has the others nested in it. */
	for (unsigned int depth = 1; depth <= RTE_PMU_REGION_MAX_DEPTH; depth++)
		latest = RTE_MAX(latest, meter->frames[depth].start[0]);
	return latest;
}

static void
set_paths(struct pmu_meter *meter, const struct pmu_paths *paths)
{
	__atomic_store_n(&meter->paths.begin, paths->begin, __ATOMIC_SEQ_CST);
	__atomic_store_n(&meter->paths.end, paths->end, __ATOMIC_SEQ_CST);
	__atomic_store_n(&meter->paths.lap, paths->lap, __ATOMIC_SEQ_CST);
	__atomic_store_n(&meter->paths.split, paths->split, __ATOMIC_SEQ_CST);
}

/* A software event that counts nothing needs no privilege, and its page moves at each switch. */
static void
watch_open(struct pmu_meter *meter)
{
	union pmu_attr attr = { .perf = { .type = PERF_TYPE_SOFTWARE,
					  .config = PERF_COUNT_SW_DUMMY,
					  .pinned = 1,
					  .exclude_kernel = 1,
					  .exclude_hv = 1 } };

	meter->watch_fd = pmu_perf_open(&attr, 0, -1, -1);
	meter->watch_page = meter->watch_fd >= 0 ? pmu_perf_map(meter->watch_fd, 0) : NULL;
	meter->watch = meter->watch_page != NULL ? &meter->watch_page->lock : &pmu_no_lock;
	meter->watch_seq = *meter->watch;
	__atomic_store_n(&meter->store->watched, meter->watch_page != NULL, __ATOMIC_RELAXED);
}

/* A frame that has not begun: the gap before the first call, and the first lap. */
static void
frame_clear(struct pmu_frame *frame)
{
	frame->tag = PMU_TAG_FULL | PMU_TAG_NESTED;
	frame->valid = 0;
	frame->skipped = 0;
}

static struct pmu_meter *
meter_open(struct pmu_lcore *lcore)
{
	struct pmu_meter *meter = NULL;
	struct pmu_store *store;

	pmu_lock();
	store = pmu_store_open(lcore->id, METER_ROOM);
	if (store != NULL) {
		meter = pmu_meter_of(store);
		set_paths(meter, &pmu_no_meter.paths);
		meter->store = store;
		meter->lcore = lcore;
		meter->owner = &pmu_meter_self;
		meter->top = meter->frames;
		__atomic_store_n(&meter->split, meter->laps, __ATOMIC_RELAXED);
		meter->excess = 0;
		meter->outdated = true;
		meter->calibrated = false;
		meter->random = rte_get_tsc_cycles();
		frame_clear(meter->frames);
		frame_clear(meter->laps);
		watch_open(meter);
		pmu_meter_self = meter;
	}
	pmu_unlock();
	return meter;
}

static void
meter_close(struct pmu_meter *meter, bool forked)
{
	if (!forked || meter == pmu_meter_self)
		*meter->owner = (struct pmu_meter *)(uintptr_t)&pmu_no_meter;
	pmu_perf_unmap(forked ? NULL : meter->watch_page, 0);
	pmu_perf_close(meter->watch_fd);
	meter->lcore = NULL;
}

/* The open meter of an lcore id, or NULL. Needs the lock. */
static struct pmu_meter *
meter_at(unsigned int id)
{
	struct pmu_store *store = pmu_store_at(id);

	return store != NULL && pmu_meter_of(store)->lcore != NULL ? pmu_meter_of(store) : NULL;
}

/* Write down what the fast path leaves unsaid, before any of it can change. */
static void
frame_fill(const struct pmu_meter *meter, struct pmu_frame *frame)
{
	const struct pmu_layout *layout = &meter->layout;
	unsigned int known = frame->tag & PMU_TAG_NESTED ? 1 + layout->nb_direct : 0;

	if (frame->tag & PMU_TAG_FULL)
		return;
	for (unsigned int c = known; c < layout->width; c++)
		frame->inner[c] = 0;
	PMU_FOREACH(c, layout->quiet)
		frame->start[c] = meter->quiet[c];
	frame->valid = pmu_layout_fast(layout);
	frame->skipped = layout->costly;
	frame->inner_unknown = 0;
	frame->breaks = meter->breaks;
	frame->preempted = false;
	frame->tag |= PMU_TAG_FULL | PMU_TAG_NESTED;
}

static void
layout_make(const struct pmu_lcore *lcore, unsigned int nb_events, struct pmu_layout *layout)
{
	static const enum rte_pmu_path order[] = { RTE_PMU_PATH_DIRECT, RTE_PMU_PATH_PAGE,
						   RTE_PMU_PATH_SYSCALL, RTE_PMU_PATH_NONE };
	uint32_t masks[RTE_DIM(order)] = { 0 };

	memset(layout, 0, sizeof(*layout));
	layout->width = 1;
	for (size_t kind = 0; kind < RTE_DIM(order); kind++) {
		PMU_FOREACH(i, PMU_FIRST(nb_events) & ~lcore->group.tsc) {
			if (lcore->paths[i] != order[kind])
				continue;
			masks[kind] |= PMU_BIT(layout->width);
			layout->event[layout->width++] = i;
		}
	}
	layout->nb_direct = __builtin_popcount(masks[0]);
	layout->quiet = masks[1];
	layout->costly = masks[2];
	layout->absent = masks[3];
}

static void
frame_move(struct pmu_frame *frame, const struct pmu_layout *from, const struct pmu_layout *to)
{
	const struct pmu_frame old = *frame;

	frame->valid &= PMU_BIT(0);
	frame->skipped = frame->inner_unknown = 0;
	for (unsigned int c = 1; c < to->width; c++) {
		frame->inner[c] = 0;
		for (unsigned int was = 1; was < from->width; was++) {
			if (from->event[was] != to->event[c])
				continue;
			frame->start[c] = old.start[was];
			frame->inner[c] = old.inner[was];
			frame->valid |= (old.valid >> was & 1) << c;
			frame->skipped |= (old.skipped >> was & 1) << c;
			frame->inner_unknown |= (old.inner_unknown >> was & 1) << c;
		}
	}
}

static struct pmu_block *
block_get(struct pmu_meter *meter, unsigned int id)
{
	struct pmu_entry *entry = &meter->store->entries[id];
	struct pmu_block *block = entry->block;
	bool all = id != PMU_GAPS && meter->layout.costly != 0 && pmu_region_sparse((int)id) == 1;

	if (block == NULL || memcmp(&block->layout, &meter->layout, sizeof(meter->layout)) != 0) {
		block = pmu_block_create(&meter->layout, id == PMU_GAPS);
		if (block == NULL)
			return NULL;
		pmu_store_publish(entry, block);
	}
	block->countdown = 0;
	for (unsigned int c = 0; meter->calibrated && c < meter->layout.width; c++)
		__atomic_store_n(&block->overhead[c],
				 meter->overhead[all || (meter->layout.costly & PMU_BIT(c))][c],
				 __ATOMIC_RELAXED);
	return block;
}

void
pmu_meter_refresh(struct pmu_meter *meter)
{
	uint64_t n, extra = RTE_MAX(meter->pair_cost[1], meter->pair_cost[0]) - meter->pair_cost[0];

	meter->sparse_changes = __atomic_load_n(&pmu_sparse_changes, __ATOMIC_ACQUIRE);
	n = pmu_region_sparse(RTE_PMU_REGION_ALL);
	__atomic_store_n(&meter->store->pair_cost, meter->pair_cost[0] + extra / n,
			 __ATOMIC_RELAXED);
	memset(meter->blocks, 0, sizeof(meter->blocks));
	meter->lap_countdown = 0;
}

static bool
meter_update(struct pmu_meter *meter)
{
	struct pmu_layout layout;

	meter->nb_events = meter->lcore->nb_seen;
	/* An event that the lcore has yet to open is absent, and its calls unread. */
	layout_make(meter->lcore, pmu_nb_events(), &layout);
	PMU_FOREACH_FRAME(frame, meter)
		frame_move(frame, &meter->layout, &layout);
	meter->calibrated &= memcmp(&layout, &meter->layout, sizeof(layout)) == 0;
	memcpy(&meter->layout, &layout, sizeof(layout));
	meter->quiet_valid = 0;
	meter->has_early = false;
	pmu_meter_refresh(meter);
	memcpy(meter->event_slots, pmu_no_lcore.slots, sizeof(meter->event_slots));
	memcpy(meter->slots, pmu_no_lcore.slots, sizeof(meter->slots));
	/* Enabling events moves the page too. */
	meter->watch_seq = *meter->watch;
	meter->gaps = block_get(meter, PMU_GAPS);
	meter->outdated = meter->gaps == NULL;
	return !meter->outdated;
}

struct pmu_meter *
pmu_meter_enter(void)
{
	struct pmu_meter *meter = pmu_meter_self;
	struct pmu_lcore *lcore;
	int ret = pmu_lcore_get(&lcore);

	if (ret == -EINVAL)
		__atomic_fetch_add(&pmu_foreign_calls, 1, __ATOMIC_RELAXED);
	if (ret < 0 || (meter == &pmu_no_meter && (meter = meter_open(lcore)) == NULL))
		return NULL;
	PMU_FOREACH_FRAME(frame, meter)
		frame_fill(meter, frame);
	if (meter->outdated && !meter_update(meter)) {
		pmu_meter_mistake(meter, PMU_NO_MEMORY);
		return NULL;
	}
	if (meter->sparse_changes != __atomic_load_n(&pmu_sparse_changes, __ATOMIC_RELAXED) &&
	    !meter->calibrating)
		pmu_meter_refresh(meter);
	return meter;
}

void
pmu_meter_leave(struct pmu_meter *meter)
{
	const struct pmu_paths *fast = pmu_fast_paths(&meter->layout);

	if (meter->quiet_valid != meter->layout.quiet ||
	    __atomic_load_n(&meter->paths.lap, __ATOMIC_RELAXED) == fast->lap)
		return;
	set_paths(meter, fast);
	/* Either this sees a change, or the thread that made it sets the paths after us. */
	if (__atomic_load_n(&pmu_events_count, __ATOMIC_SEQ_CST) != meter->nb_events ||
	    __atomic_load_n(&pmu_sparse_changes, __ATOMIC_SEQ_CST) != meter->sparse_changes)
		set_paths(meter, &pmu_no_meter.paths);
}

struct pmu_block *
pmu_meter_block(struct pmu_meter *meter, int id)
{
	if (id >= 0 && id < PMU_REGION_SLOTS && meter->blocks[id] != NULL)
		return meter->blocks[id];
	if (meter->calibrating)
		return NULL;
	if (id < 0 || (unsigned int)id >= pmu_nb_regions()) {
		pmu_meter_mistake(meter, PMU_BAD_ID);
		return NULL;
	}
	meter->blocks[id] = block_get(meter, id);
	if (meter->blocks[id] == NULL)
		pmu_meter_mistake(meter, PMU_NO_MEMORY);
	return meter->blocks[id];
}

void
pmu_meter_mistake(struct pmu_meter *meter, enum pmu_mistake kind)
{
	static const char *const messages[PMU_MISTAKES] = {
		[PMU_BAD_ID] = "a region's id is not one from rte_pmu_region_register()",
		[PMU_UNMATCHED] = "a region's begin and end do not match",
		[PMU_TOO_DEEP] = "regions nest too deeply; is an end missing?",
		[PMU_NO_MEMORY] = "there is no memory for a region's figures",
	};

	pmu_error_defer(messages[kind], 0);
	if (__atomic_fetch_add(&meter->store->mistakes[kind], 1, __ATOMIC_RELAXED) == 0)
		PMU_LOG(WARNING, "lcore %u: %s", meter->lcore->id, messages[kind]);
}

static bool
read_columns(struct pmu_meter *meter, uint32_t columns, struct pmu_reading *reading)
{
	const uint8_t *event = meter->layout.event;
	uint64_t values[PMU_MAX_EVENTS];
	uint32_t wanted = 0;

	if (columns == 0)
		return true;
	PMU_FOREACH(c, columns)
		wanted |= PMU_BIT(event[c]);
	if (pmu_group_read(&meter->lcore->group, wanted, values, meter->event_slots) < 0)
		return false;
	PMU_FOREACH(c, columns)
		reading->values[c] = values[event[c]];
	reading->valid |= columns;
	return true;
}

static void
load_slots(struct pmu_meter *meter)
{
	/* Last to first: while the first slot holds, the fast path trusts the others' registers. */
	for (unsigned int c = meter->layout.nb_direct; c > 0; c--) {
		meter->slots[c - 1] = meter->event_slots[meter->layout.event[c]];
		if (!__rte_pmu_slot_holds(&meter->slots[c - 1], meter->slots[c - 1].tag)) {
			meter->slots[0] = pmu_no_lcore.slots[0];
			break;
		}
	}
}

/* All within one turn on the CPU, so that a call's time, its switches and its mark agree. */
static bool
read_cheap(struct pmu_meter *meter, struct pmu_reading *reading)
{
	uint32_t columns = pmu_layout_fast(&meter->layout) & ~PMU_BIT(0), seq;
	bool good = true, steady = false;

	/* A read that has come to need a system call loses the CPU each time under a debugger. */
	for (unsigned int tries = 0; !steady && tries < READ_TRIES; tries++) {
		seq = *meter->watch;
		good &= read_columns(meter, columns, reading);
		load_slots(meter);
		reading->values[0] = rte_get_tsc_cycles();
		steady = *meter->watch == seq;
	}
	if (!steady)
		seq = *meter->watch;
	if (seq != meter->watch_seq) {
		for (struct pmu_frame *frame = meter->frames; frame <= meter->top; frame++)
			frame->preempted = true;
		meter->split->preempted = true;
		meter->watch_seq = seq;
	}
	return good;
}

void
pmu_meter_read(struct pmu_meter *meter, enum pmu_costly costly, struct pmu_reading *reading)
{
	const struct pmu_layout *layout = &meter->layout;
	bool good = true;

	memset(reading->values, 0, layout->width * sizeof(reading->values[0]));
	reading->valid = PMU_BIT(0);
	reading->skipped = costly == PMU_COSTLY_SKIP ? layout->costly : 0;
	if (costly == PMU_COSTLY_FIRST)
		good = read_columns(meter, layout->costly, reading);
	good &= read_cheap(meter, reading);
	if (costly == PMU_COSTLY_LAST)
		good &= read_columns(meter, layout->costly, reading);
	if (!good) {
		reading->valid = PMU_BIT(0);
		meter->slots[0] = pmu_no_lcore.slots[0];
		set_paths(meter, &pmu_no_meter.paths);
	}
	meter->breaks = meter->lcore->group.breaks;
	meter->quiet_valid = reading->valid & layout->quiet;
	PMU_FOREACH(c, meter->quiet_valid)
		meter->quiet[c] = reading->values[c];
}

static bool
configure(void)
{
	pmu_regions_configure();
	return false;
}

void
pmu_meters_recall(void)
{
	rte_smp_mb();
	for (unsigned int id = 0; id < RTE_MAX_LCORE; id++)
		if (meter_at(id) != NULL)
			set_paths(meter_at(id), &pmu_no_meter.paths);
}

static void
lcore_changed(struct pmu_lcore *lcore __rte_unused)
{
	if (pmu_meter_self != &pmu_no_meter) {
		pmu_meter_self->outdated = true;
		set_paths(pmu_meter_self, &pmu_no_meter.paths);
	}
}

static void
lcore_close(struct pmu_lcore *lcore)
{
	struct pmu_meter *meter = meter_at(lcore->id);

	if (meter == NULL)
		return;
	if (meter->split != meter->laps) {
		pmu_store_lock();
		for (unsigned int audience = 0; audience < PMU_AUDIENCES; audience++)
			if (pmu_splits_deliver(meter->store, audience) < 0)
				pmu_meter_mistake(meter, PMU_NO_MEMORY);
		meter->split = meter->laps;
		pmu_store_unlock();
	}
	meter_close(meter, false);
}

static void
stop(void)
{
	pmu_stores_free(false);
	pmu_region_emit_forget();
}

static void
forked(void)
{
	for (unsigned int id = 0; id < RTE_MAX_LCORE; id++)
		if (meter_at(id) != NULL)
			meter_close(meter_at(id), true);
	pmu_stores_free(true);
	pmu_region_emit_forget();
}

const struct pmu_stage pmu_region_stage = {
	.configure = configure,
	.event_added = pmu_meters_recall,
	.lcore_changed = lcore_changed,
	.lcore_close = lcore_close,
	.stop = stop,
	.forked = forked,
};
