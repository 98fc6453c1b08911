/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_SLOW_H
#define PMU_SLOW_H

/*
 * The slow path: any call at all, such as a first, slow, preempted or mistaken one, or one that
 * needs a system call. Once the lcore's group has every event open, it takes no lock and calls
 * neither malloc() nor stdio, so it is as safe in a signal handler as the fast path is.
 */

#include "region/collect.h"

/* reading.c */

/* A complete reading, now. This renews the context. */
void pmu_reading_take(struct pmu_region_lcore *self, enum pmu_syscall syscall,
		      struct pmu_reading *now);

/* Turn a light reading into a complete one, or a complete one, if it can be, into a light one. */
void pmu_reading_complete(const struct pmu_region_lcore *self, struct pmu_reading *reading);
bool pmu_reading_lighten(const struct pmu_region_lcore *self, struct pmu_reading *reading);

/* These do nothing to what is complete already. */
void pmu_frame_complete(const struct pmu_region_lcore *self, struct pmu_frame *frame);
void pmu_cursor_complete(const struct pmu_region_lcore *self, struct pmu_cursor *cursor);

/* Move every reading to the lanes of a new layout, and make that the lcore's. */
void pmu_layout_change(struct pmu_region_lcore *self, const struct pmu_layout *layout);

/* Set a call's values, end and preemption from two complete readings. */
void pmu_call_between(const struct pmu_region_lcore *self, const struct pmu_reading *start,
		      const struct pmu_reading *end, struct pmu_call *call);

static inline bool
pmu_reading_has_syscall(const struct pmu_region_lcore *self, const struct pmu_reading *complete)
{
	return (complete->valid & self->layout.syscall_mask) != 0;
}

/* state.c */

/* Give the calling lcore its state, and point *owner at it. False if there is no memory. */
bool pmu_state_open(struct pmu_lcore *lcore, struct pmu_region_lcore **owner,
		    const struct pmu_paths *slow_paths);

/* The state of an lcore id, if a thread has it. */
struct pmu_region_lcore *pmu_state_at(unsigned int id);

/* Take it from its thread, which has left or is not in this child of a fork. */
void pmu_state_close(struct pmu_region_lcore *self, bool forked);

/* Whether the lcore can tell when it has lost its CPU. */
static inline bool
pmu_state_is_watched(const struct pmu_region_lcore *self)
{
	return self->stalls.witness.page != NULL;
}

static inline struct pmu_calibration *
pmu_state_calibration(struct pmu_region_lcore *self)
{
	return &self->calibrations[self->layout.turn.set];
}

/* Follow the group and the settings. False, with a mistake counted, if there is no memory. */
bool pmu_state_update(struct pmu_region_lcore *self);

/* Have every accumulator's overhead and sparse measuring set afresh, at its next call. */
void pmu_state_refresh(struct pmu_region_lcore *self);

/* Let the fast path have the next call, if it can. */
void pmu_state_allow_fast(struct pmu_region_lcore *self);

/* Send the next call down the slow path. Any thread may do this. */
void pmu_state_force_slow(struct pmu_region_lcore *self);

/* Each is made on first use. NULL, with a mistake counted, if there can be none. */
struct pmu_acc *pmu_state_acc(struct pmu_region_lcore *self, int id);
struct pmu_cursor *pmu_state_cursor(struct pmu_region_lcore *self, unsigned int handle);

/*
 * Whether to pick this call. It is one in each run of n, at a random place, so that no pattern in
 * the traffic can line up. That holds for the first run too: a cold first call must not stand for
 * n.
 */
bool pmu_state_pick(struct pmu_region_lcore *self, struct pmu_picker *picker, unsigned int n);

/* nest.c */

void pmu_slow_begin(struct pmu_region_lcore *self, int id);
void pmu_slow_end(struct pmu_region_lcore *self, int id, unsigned int items);

/* Add a finished call to its region, and to the trace if that is on. */
void pmu_call_finish(struct pmu_region_lcore *self, int id, struct pmu_call *call,
		     const struct pmu_call_detail *detail);

/* From a constructor. It is called on the lcore for each call while lib.pmu.region is on. */
typedef void (*pmu_tracer_t)(struct pmu_lcore *lcore, const struct pmu_traced_call *call);
void pmu_tracer_register(pmu_tracer_t tracer);

void pmu_call_trace(struct pmu_region_lcore *self, const struct pmu_traced_call *call);

/* lap.c. A split and a lap. Returns its tsc. */
uint64_t pmu_slow_lap(struct pmu_region_lcore *self, struct pmu_cursor *cursor, int id,
		      unsigned int span, unsigned int items, bool splits);

/* turns.c */

/* Whether the present turn is over, and no open call would be lost to it by a change now. */
bool pmu_turn_may_end(struct pmu_region_lcore *self);

/* Begin the next. The state is then out of date until the next pmu_region_enter(). */
void pmu_turn_end(struct pmu_region_lcore *self);

/* Have the control thread look whether there are sets now. */
void pmu_turns_watch(void);

/* region.c */

/* The calling lcore's state, up to date and in a measuring call. NULL if it can have none. */
struct pmu_region_lcore *pmu_region_enter(void);

/* Within a measuring call: give the next set its turn. Returns as pmu_region_enter() does. */
struct pmu_region_lcore *pmu_region_turn(struct pmu_region_lcore *self);

static inline void
pmu_region_leave(struct pmu_region_lcore *self)
{
	pmu_call_leave(self, self->top);
}

#endif /* PMU_SLOW_H */
