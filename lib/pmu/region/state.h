/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_REGION_STATE_H
#define PMU_REGION_STATE_H

/*
 * An lcore's open regions and laps. Only its own thread writes here, unless a field says otherwise.
 *
 * The fast path (fast.c) takes the calls in which nothing unusual happens, and changes nothing that
 * matters before it is sure of that. The slow path takes all others. The fast path makes light
 * readings: the time, and the registers as they stand. What it leaves out is the same for all of
 * them, and is kept once, as the lcore's context. It works only while that context holds. When the
 * slow path finds a new context, it first completes every light reading with the old one.
 */

#include <rte_bitops.h>

#include "group/lcore.h"
#include "region/acc.h"
#include "region/stall.h"

/* Time and the events at one moment, by lane. A light one has only its first values. */
struct pmu_reading {
	uint64_t values[PMU_COLUMNS];
	uint32_t valid; /* The lanes that were read. None, if there has been no reading yet. */
	uint32_t skipped; /* Those that sparse measuring left out. */
	uint32_t breaks; /* The group's. Counts on two sides of a break cannot be compared. */
	uint32_t switches; /* Differs between two readings if the lcore lost its CPU between. */
};

/* A perf page's sequence number, and the value that it must still have. */
struct pmu_seq {
	const volatile uint32_t *lock;
	uint64_t value;
};

struct pmu_context {
	struct pmu_seq switch_seq; /* It moves whenever the lcore is given its CPU. */
	/* Of lanes 1 and up: what a light reading needs of their slots. */
	struct pmu_register {
		struct pmu_seq seq;
		uintptr_t pmc;
	} registers[PMU_MAX_EVENTS];
	uint32_t switches; /* How often switch_seq has been seen to move. */
	uint32_t breaks;
	uint64_t page_values[PMU_COLUMNS]; /* Of the lanes in page_mask. */
	struct __rte_pmu_slot slots[PMU_MAX_EVENTS];
};

/* A frame's tag is its region's id and these flags, so that an end tests them all at once. */
#define PMU_TAG_ID UINT32_MAX
#define PMU_TAG_NESTED RTE_BIT64(32) /* inner[] is in use. */
#define PMU_TAG_COMPLETE RTE_BIT64(33) /* Its reading is not light, and all its fields are set. */
#define PMU_TAG_GAP PMU_PLACE_GAP /* It is the first frame, as the gap. No end matches it. */

static_assert(PMU_TAG_GAP > PMU_TAG_COMPLETE, "A heartbeat's place is the innermost frame's tag.");

/* An open call, or the gap since the last outermost one. */
struct pmu_frame {
	struct pmu_acc *acc;
	uint64_t tag;
	struct pmu_reading start;
	uint64_t inner[PMU_COLUMNS]; /* What the regions nested in it have taken. */
	uint32_t inner_unknown; /* The lanes that one of them did not read. */
};

/* A lap or a split, and the span that it ended. */
struct pmu_mark {
	uint64_t span;
	int id;
	unsigned int items;
	struct pmu_reading at;
};

/*
 * A cursor's position is one word, so that the fast path can test all of it at once. Its low half
 * is the number of splits since the latest lap. Its high half is the number of marks, from the
 * first, that are complete.
 */
#define PMU_POSITION(nb_splits, nb_complete) ((uint64_t)(nb_complete) << 32 | (nb_splits))
#define PMU_NB_SPLITS(position) ((uint32_t)(position))
#define PMU_NB_COMPLETE(position) ((uint32_t)((position) >> 32))

/* Where one handle's laps stand on one lcore. */
struct pmu_cursor {
	RTE_ATOMIC(uint64_t) position; /* Collectors read it. */
	unsigned int handle;
	struct pmu_picker picker;
	struct pmu_mark marks[1 + RTE_PMU_REGION_MAX_SPLITS]; /* The latest lap, then its splits. */
};

struct pmu_region_lcore;
typedef void (*pmu_begin_t)(int id, struct pmu_region_lcore *self);
typedef void (*pmu_end_t)(int id, unsigned int items, struct pmu_region_lcore *self);
typedef uint64_t (*pmu_lap_t)(int id, unsigned int span, unsigned int items,
			      struct pmu_region_lcore *self, struct pmu_cursor *cursor);

/* One way to make each of the measuring calls. */
struct pmu_paths {
	RTE_ATOMIC(pmu_begin_t) begin;
	RTE_ATOMIC(pmu_end_t) end;
	RTE_ATOMIC(pmu_lap_t) lap;
	RTE_ATOMIC(pmu_lap_t) split;
};

struct pmu_region_lcore {
	struct pmu_paths paths; /* Any thread may set these to the slow ones. */
	/*
	 * The innermost frame. It is NULL during a measuring call, so that one from a signal
	 * handler leaves all this alone.
	 */
	struct pmu_frame *volatile entry;
	struct pmu_acc *gaps;
	struct pmu_heartbeat *heart; /* NULL while there is no board. */
	uint64_t idle_end; /* The tsc at which its latest idle call ended. */
	struct pmu_context context;
	struct pmu_layout layout;
	const struct pmu_paths *slow_paths;
	RTE_ATOMIC(struct pmu_cursor *) cursors[RTE_PMU_LAP_MAX]; /* Collectors read these. */
	struct pmu_cursor first_cursor; /* Of handle 0, which rte_pmu_region_lap() uses. */
	struct pmu_frame frames[1 + RTE_PMU_REGION_MAX_DEPTH]; /* The first is the gap. */
	struct pmu_acc *accs[PMU_FIRST_EXTRA_ID]; /* Those with the present layout. */

	/* The slow path's. */
	struct pmu_frame *top; /* What `entry` was, and will be, during its call. */
	RTE_ATOMIC(struct pmu_lcore *) lcore; /* NULL while no thread has this state. */
	struct pmu_region_lcore **owner; /* Its thread's pointer to it. */
	struct pmu_stalls stalls;
	bool has_context; /* The latest reading was good, so the fast path may follow it. */
	bool outdated; /* The lcore's group has changed. */
	bool has_turned; /* Only the turn has. */
	bool calibrated;
	bool calibrating;
	unsigned int setting_changes; /* As last seen. */
	unsigned int nb_events, nb_sets;
	unsigned int excess; /* Begins that were too deep, and have yet to end. */
	uint64_t random;
	/* A light reading that the fast path made for the end of this frame, before it gave up. */
	const struct pmu_frame *early_for;
	struct pmu_reading early;
	struct pmu_calibration {
		uint64_t overhead[2][PMU_COLUMNS]; /* Without and with the system call. */
		uint64_t pair_cost[2];
	} calibrations[1 + PMU_MAX_SETS]; /* By the set whose turn it is. */
	RTE_ATOMIC(uint64_t) turn_ends; /* The control thread reads it. */
	uint32_t nb_layouts;
	uint32_t feed_columns; /* Those that mean what they did at the feed's latest setup. */
	struct __rte_pmu_slot event_slots[PMU_MAX_EVENTS]; /* By event, for the group to renew. */
};

static __rte_always_inline uint64_t
pmu_cursor_position(const struct pmu_cursor *cursor)
{
	return rte_atomic_load_explicit(&cursor->position, rte_memory_order_relaxed);
}

/* A lap drops its splits before it adds their call to a bank, so that none is counted twice. */
static __rte_always_inline void
pmu_cursor_move(struct pmu_cursor *cursor, uint64_t position)
{
	/* Release: pairs with the acquire in pmu_stats_add_splits(), which reads the marks. */
	rte_atomic_store_explicit(&cursor->position, position, rte_memory_order_release);
}

/*
 * Returns the innermost frame, or NULL in a signal handler that has interrupted a measuring call.
 */
static __rte_always_inline struct pmu_frame *
pmu_call_enter(struct pmu_region_lcore *self)
{
	struct pmu_frame *top = self->entry;

	/*
	 * A handler that comes just here ends the regions that it begins, and so leaves the same.
	 */
	self->entry = NULL;
	rte_compiler_barrier();
	return top;
}

static __rte_always_inline void
pmu_call_leave(struct pmu_region_lcore *self, struct pmu_frame *top)
{
	rte_compiler_barrier();
	self->entry = top;
}

static __rte_always_inline void
pmu_beat(struct pmu_heartbeat *heart, uint64_t now)
{
	rte_atomic_store_explicit(&heart->beat, now, rte_memory_order_relaxed);
}

static __rte_always_inline void
pmu_beat_in(struct pmu_heartbeat *heart, uint64_t now, uint64_t tag)
{
	pmu_beat(heart, now);
	rte_atomic_store_explicit(&heart->place, tag, rte_memory_order_relaxed);
}

/* fast.c */

const struct pmu_paths *pmu_fast_paths(const struct pmu_layout *layout, bool beats);

/* A light reading. False if the context does not hold. */
bool pmu_fast_read(const struct pmu_region_lcore *self, uint64_t *values);

#endif /* PMU_REGION_STATE_H */
