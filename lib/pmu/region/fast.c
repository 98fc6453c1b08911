/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * The usual call of a region: no preemption, no new maximum and no system call. There is a copy
 * for each small number of direct events, so that their loops unroll into registers.
 */

#include <rte_branch_prediction.h>
#include <rte_cycles.h>

#include "compat/point_handles.h"
#include "region/state.h"

#define UNROLLED _Pragma("GCC unroll 8")

/*
 * What a copy of the fast path is for. Each is a constant, so that what depends on it folds away.
 */
struct kind {
	unsigned int nb_direct; /* Or one of the two below, which also allow system calls. */
	bool ordered;
	bool beats; /* There is a board. */
};

#define NONE_DIRECT (UINT32_MAX - 1)
#define ANY UINT32_MAX

/* Vectors cost more in moves than they save on so few values. */
#ifndef __clang__
#pragma GCC optimize("no-tree-vectorize", "no-tree-slp-vectorize")
#endif

static __rte_always_inline unsigned int
nb_direct(const struct pmu_region_lcore *self, struct kind kind)
{
	return kind.nb_direct == ANY	     ? self->layout.nb_direct :
	       kind.nb_direct == NONE_DIRECT ? 0 :
					       kind.nb_direct;
}

static __rte_always_inline bool
is_sparse(const struct pmu_region_lcore *self, struct kind kind)
{
	return kind.nb_direct == NONE_DIRECT ||
	       (kind.nb_direct == ANY && self->layout.syscall_mask != 0);
}

static __rte_always_inline bool
holds(struct pmu_seq seq)
{
	return likely(*seq.lock == seq.value);
}

static __rte_always_inline struct pmu_acc *
acc_of(const struct pmu_region_lcore *self, uint64_t id)
{
	/* It is self->accs[id]. Added up in this order, the address takes one instruction fewer. */
	const char *moved = (const char *)self + id * sizeof(self->accs[0]);

	__asm__("" : "+r"(moved));
	return *(struct pmu_acc *const *)(moved + offsetof(struct pmu_region_lcore, accs));
}

/* The last part of a reading. */
static __rte_always_inline uint64_t
read_time(struct kind kind)
{
	uint64_t now = rte_get_tsc_cycles();

	if (kind.ordered)
		__rte_pmu_fence_after();
	return now;
}

/*
 * The group leaves the PMU as a whole, so only the first slot need hold before the reads.
 * No slot outlasts a loss of the CPU, so the last one's check serves for the time too.
 *
 * While a slot holds, the kernel has not written its register, so the difference of two raw values
 * is the count between them. The exception is a register that has just wrapped, ahead of its
 * interrupt. That difference is negative, and so fails the checks below for a large value.
 */
static __rte_always_inline bool
read_light(const struct pmu_region_lcore *self, struct kind kind, uint64_t *values)
{
	const unsigned int n = nb_direct(self, kind);

	if (kind.ordered)
		__rte_pmu_fence_before();
	if (n == 0) {
		values[0] = read_time(kind);
		return holds(self->context.switch_seq);
	}
	UNROLLED
	for (unsigned int i = 0; i < n; i++) {
		const struct pmu_register reg = self->context.registers[i];

		if (i == 0 && !holds(reg.seq))
			return false;
		values[1 + i] = __rte_pmu_pmc_read(reg.pmc);
		if (i == n - 1)
			values[0] = read_time(kind);
		if (!holds(reg.seq))
			return false;
	}
	return true;
}

bool
pmu_fast_read(const struct pmu_region_lcore *self, uint64_t *values)
{
	return self->has_context &&
	       read_light(self, (struct kind){ ANY, self->layout.ordered }, values);
}

static __rte_always_inline void
keep(struct pmu_reading *to, unsigned int n, const uint64_t *values)
{
	UNROLLED
	for (unsigned int l = 0; l <= n; l++)
		to->values[l] = values[l];
}

static __rte_always_inline void
subtract(uint64_t *cost, unsigned int n, const uint64_t *values, const struct pmu_reading *start)
{
	UNROLLED
	for (unsigned int l = 0; l <= n; l++)
		cost[l] = values[l] - start->values[l];
}

static __rte_always_inline bool
add_idle(struct pmu_bank *bank, unsigned int n, const uint64_t *cost)
{
	uint64_t step, signs = 0;

	UNROLLED
	for (unsigned int l = 1; l <= n; l++)
		signs |= cost[l];
	if (unlikely(cost[0] > bank->slow_limit || (int64_t)signs < 0))
		return false;
	step = pmu_bank_enter(bank);
	bank->idle_calls++;
	UNROLLED
	for (unsigned int l = 0; l <= n; l++)
		bank->idle_total[l] += cost[l];
	pmu_bank_leave(bank, step);
	return true;
}

/* inner is NULL unless regions were nested in the call. */
static __rte_always_inline bool
add_busy(struct pmu_bank *bank, unsigned int n, const uint64_t *cost, unsigned int items,
	 const uint64_t *inner)
{
	uint64_t step, totals[PMU_COLUMNS];

	UNROLLED
	for (unsigned int l = 0; l <= n; l++) {
		uint64_t limit = bank->busy[l].limit;

		/* Before the test, so that the two load as a pair. */
		totals[l] = bank->busy[l].total;
		__asm__("" : "+r"(limit), "+r"(totals[l]));
		if (unlikely(cost[l] > limit))
			return false;
	}
	step = pmu_bank_enter(bank);
	bank->bursts[items]++;
	UNROLLED
	for (unsigned int l = 0; l <= n; l++) {
		bank->busy[l].total = totals[l] + cost[l];
		bank->lanes[l].hist[pmu_bucket(cost[l])]++;
		if (inner != NULL)
			bank->lanes[l].inner += inner[l];
	}
	pmu_bank_leave(bank, step);
	return true;
}

static __rte_always_inline bool
try_begin(struct pmu_region_lcore *self, struct pmu_frame **top, struct kind kind, uint64_t id)
{
	const unsigned int n = nb_direct(self, kind);
	const bool sparse = is_sparse(self, kind);
	struct pmu_frame *outer = *top, *frame = outer + 1;
	uint64_t values[PMU_COLUMNS], slow = UINT64_MAX;
	struct pmu_acc *acc;

	if (unlikely(id >= PMU_FIRST_EXTRA_ID || (acc = acc_of(self, id)) == NULL))
		return false;
	if (sparse && unlikely(acc->picker.countdown <= 1))
		return false;
	if (likely(outer->tag & PMU_TAG_GAP))
		slow = outer->start.values[0] + pmu_acc_bank(self->gaps)->slow_limit;
	else if (outer == &self->frames[RTE_PMU_REGION_MAX_DEPTH] ||
		 (sparse && (outer->tag & PMU_TAG_COMPLETE) &&
		  (outer->start.valid & self->layout.syscall_mask)))
		return false;
	/* Whatever follows the reading is part of the call's cost, so do the rest before it. */
	frame->tag = id;
	frame->acc = acc;
	if (!read_light(self, kind, values) || unlikely(values[0] > slow))
		return false;
	if (sparse)
		acc->picker.countdown--;
	keep(&frame->start, n, values);
	if (kind.beats)
		pmu_beat_in(self->heart, values[0], id);
	*top = frame;
	return true;
}

static __rte_always_inline void
add_to_outer(const struct pmu_region_lcore *self, struct pmu_frame *outer, unsigned int n,
	     const uint64_t *cost)
{
	bool first = !(outer->tag & PMU_TAG_NESTED);

	UNROLLED
	for (unsigned int l = 0; l <= n; l++)
		outer->inner[l] = cost[l] + (first ? 0 : outer->inner[l]);
	/* It may have read the events that this call skipped. */
	if (outer->tag & PMU_TAG_COMPLETE)
		outer->inner_unknown |= self->layout.syscall_mask;
	outer->tag |= PMU_TAG_NESTED;
}

static __rte_always_inline bool
add_call(struct pmu_region_lcore *self, const struct pmu_frame *frame, unsigned int n,
	 const uint64_t *cost, uint64_t id, unsigned int items, uint64_t now)
{
	bool plain = frame->tag == id;

	if (unlikely((!plain && frame->tag != (id | PMU_TAG_NESTED)) || pmu_region_is_traced()))
		return false;
	if (unlikely(items - 1 >= PMU_BIG_BURST - 1)) {
		if (items != 0)
			return false;
		self->idle_end = now;
		return add_idle(pmu_acc_bank(frame->acc), n, cost);
	}
	if (likely(plain))
		return add_busy(pmu_acc_bank(frame->acc), n, cost, items, NULL);
	return add_busy(pmu_acc_bank(frame->acc), n, cost, items, frame->inner);
}

static __rte_always_inline bool
try_end(struct pmu_region_lcore *self, struct pmu_frame **top, struct kind kind, unsigned int id,
	unsigned int items)
{
	const unsigned int n = nb_direct(self, kind);
	uint64_t values[PMU_COLUMNS], cost[PMU_COLUMNS];
	struct pmu_frame *frame = *top;

	if (!read_light(self, kind, values))
		return false;
	subtract(cost, n, values, &frame->start);
	if (unlikely(!add_call(self, frame, n, cost, id, items, values[0]))) {
		/* Pass this reading on. A later one would add the way there to the call's cost. */
		keep(&self->early, n, values);
		self->early_for = frame;
		return false;
	}
	*top = --frame;
	if (likely(frame->tag & PMU_TAG_GAP)) {
		frame->tag = id | PMU_TAG_GAP;
		keep(&frame->start, n, values);
	} else {
		add_to_outer(self, frame, n, cost);
	}
	if (kind.beats)
		pmu_beat_in(self->heart, values[0], frame->tag);
	return true;
}

static __rte_always_inline bool
try_split_at(struct pmu_region_lcore *self, struct pmu_cursor *cursor, uint64_t position,
	     struct kind kind, int id, unsigned int span, unsigned int items, uint64_t *now)
{
	const unsigned int n = nb_direct(self, kind);
	struct pmu_mark *mark = &cursor->marks[1] + PMU_NB_SPLITS(position);
	uint64_t values[PMU_COLUMNS];

	/* Only a span that is a number from 1 gets in here, since the lap uses it as an index. */
	if (unlikely(PMU_NB_SPLITS(position) == RTE_PMU_REGION_MAX_SPLITS ||
		     span - 1 >= PMU_SPANS - 1 ||
		     (is_sparse(self, kind) && PMU_NB_COMPLETE(position) != 0)))
		return false;
	mark->span = span;
	mark->id = id;
	mark->items = items;
	if (!read_light(self, kind, values))
		return false;
	keep(&mark->at, n, values);
	pmu_cursor_move(cursor, position + 1);
	if (kind.beats)
		pmu_beat(self->heart, values[0]);
	*now = values[0];
	return true;
}

static __rte_always_inline bool
try_split(struct pmu_region_lcore *self, struct pmu_cursor *cursor, struct kind kind, int id,
	  unsigned int span, unsigned int items, uint64_t *now)
{
	uint64_t position = pmu_cursor_position(cursor);

	/* The first split has a copy in which its place is a constant. */
	if (likely(position == 0))
		return try_split_at(self, cursor, 0, kind, id, span, items, now);
	return try_split_at(self, cursor, position, kind, id, span, items, now);
}

static __rte_always_inline bool
try_busy_lap(struct pmu_region_lcore *self, struct pmu_cursor *cursor, struct kind kind,
	     struct pmu_acc *acc, int id, unsigned int span, uint64_t items, size_t splits,
	     uint64_t *values)
{
	const unsigned int n = nb_direct(self, kind);
	const struct pmu_mark *marks = cursor->marks;
	uint64_t cost[PMU_COLUMNS], step;
	struct pmu_bank *bank;

	for (size_t i = 1; i <= splits; i++) {
		if (unlikely(marks[i].id != id))
			return false;
		items += marks[i].items;
	}
	if (unlikely(span >= PMU_SPANS || items >= PMU_BIG_BURST) ||
	    !read_light(self, kind, values))
		return false;
	bank = pmu_acc_bank(acc);
	subtract(cost, n, values, &marks[0].at);
	UNROLLED
	for (unsigned int l = 0; l <= n; l++)
		if (unlikely(cost[l] > bank->busy[l].limit))
			return false;
	if (splits > 0)
		pmu_cursor_move(cursor, 0);
	step = pmu_bank_enter(bank);
	bank->bursts[items]++;
	UNROLLED
	for (unsigned int l = 0; l <= n; l++)
		bank->lanes[l].hist[pmu_bucket(cost[l])]++;
	/* Each split's span is taken off, which leaves the last. */
	for (size_t i = 1; i <= splits; i++) {
		uint64_t ended = marks[i].span;

		UNROLLED
		for (unsigned int l = 0; l <= n; l++) {
			uint64_t part = marks[i].at.values[l] - marks[i - 1].at.values[l];

			bank->lanes[l].spans[ended] += part;
			cost[l] -= part;
		}
	}
	UNROLLED
	for (unsigned int l = 0; l <= n; l++)
		bank->lanes[l].spans[span] += cost[l];
	pmu_bank_leave(bank, step);
	return true;
}

static __rte_always_inline bool
try_idle_lap(struct pmu_region_lcore *self, const struct pmu_cursor *cursor, struct kind kind,
	     struct pmu_acc *acc, uint64_t *values)
{
	const unsigned int n = nb_direct(self, kind);
	uint64_t cost[PMU_COLUMNS];

	if (!read_light(self, kind, values))
		return false;
	subtract(cost, n, values, &cursor->marks[0].at);
	return add_idle(pmu_acc_bank(acc), n, cost);
}

static __rte_always_inline bool
try_lap(struct pmu_region_lcore *self, struct pmu_cursor *cursor, struct kind kind, int id,
	unsigned int span, unsigned int items, uint64_t *now)
{
	const unsigned int n = nb_direct(self, kind);
	const bool sparse = is_sparse(self, kind);
	uint64_t position = pmu_cursor_position(cursor);
	uint64_t values[PMU_COLUMNS];
	struct pmu_acc *acc;
	bool done;

	if (unlikely((unsigned int)id >= RTE_PMU_REGION_MAX ||
		     (acc = acc_of(self, (unsigned int)id)) == NULL ||
		     (sparse && cursor->picker.countdown <= 1) || pmu_region_is_traced()))
		return false;
	/*
	 * The usual numbers of splits have copies with no loops. The slow path's marks are
	 * complete, so each of these positions has only marks that try_split() has checked.
	 */
	if (span == RTE_PMU_SPAN_IDLE)
		done = items == 0 && position == 0 && try_idle_lap(self, cursor, kind, acc, values);
	else if (position == 0)
		done = try_busy_lap(self, cursor, kind, acc, id, span, items, 0, values);
	else if (likely(position == 1))
		done = try_busy_lap(self, cursor, kind, acc, id, span, items, 1, values);
	else
		done = PMU_NB_COMPLETE(position) == 0 &&
		       try_busy_lap(self, cursor, kind, acc, id, span, items, position, values);
	if (unlikely(!done))
		return false;
	if (sparse)
		cursor->picker.countdown--;
	keep(&cursor->marks[0].at, n, values);
	if (kind.beats)
		pmu_beat(self->heart, values[0]);
	*now = values[0];
	return true;
}

/*
 * Make an attempt, which may move `top`, inside a measuring call. False leaves it to the slow path.
 */
#define TRY(attempt) \
	({ \
		struct pmu_frame *top = pmu_call_enter(self); \
		bool done_ = likely(top != NULL) && (attempt); \
\
		pmu_call_leave(self, top); \
		likely(done_); \
	})

#define DEFINE_LAP(what, name, kind) \
	static uint64_t what##_##name(int id, unsigned int span, unsigned int items, \
				      struct pmu_region_lcore *self, struct pmu_cursor *cursor) \
	{ \
		uint64_t now; \
\
		if (TRY(try_##what(self, cursor, kind, id, span, items, &now))) \
			return now; \
		return self->slow_paths->what(id, span, items, self, cursor); \
	}

#define DEFINE_PATHS(name, kind) \
	static void begin_##name(int id, struct pmu_region_lcore *self) \
	{ \
		if (!TRY(try_begin(self, &top, kind, (unsigned int)id))) \
			self->slow_paths->begin(id, self); \
	} \
	static void end_##name(int id, unsigned int items, struct pmu_region_lcore *self) \
	{ \
		if (!TRY(try_end(self, &top, kind, id, items))) \
			self->slow_paths->end(id, items, self); \
	} \
	DEFINE_LAP(lap, name, kind) \
	DEFINE_LAP(split, name, kind) \
	static const struct pmu_paths paths_##name = { begin_##name, end_##name, lap_##name, \
						       split_##name };

#define DEFINE_ALL(name, nb_direct) \
	DEFINE_PATHS(name, ((struct kind){ nb_direct, true, false })) \
	DEFINE_PATHS(name##_unordered, ((struct kind){ nb_direct, false, false })) \
	DEFINE_PATHS(name##_beating, ((struct kind){ nb_direct, true, true })) \
	DEFINE_PATHS(name##_unordered_beating, ((struct kind){ nb_direct, false, true }))

/* By whether they are ordered, and then by whether they beat. */
#define ALL(name) \
	{ \
		{ &paths_##name##_unordered, &paths_##name##_unordered_beating }, \
		{ \
			&paths_##name, &paths_##name##_beating \
		} \
	}

DEFINE_ALL(0, 0)
DEFINE_ALL(1, 1)
DEFINE_ALL(2, 2)
DEFINE_ALL(3, 3)
DEFINE_ALL(4, 4)
DEFINE_ALL(none, NONE_DIRECT)
DEFINE_ALL(any, ANY)

const struct pmu_paths *
pmu_fast_paths(const struct pmu_layout *layout, bool beats)
{
	static const struct pmu_paths *const unrolled[][2][2] = { ALL(0), ALL(1), ALL(2), ALL(3),
								  ALL(4) };
	static const struct pmu_paths *const none[][2] = ALL(none), *const any[][2] = ALL(any);

	if (layout->syscall_mask == 0 && layout->nb_direct < RTE_DIM(unrolled))
		return unrolled[layout->nb_direct][layout->ordered][beats];
	return (layout->nb_direct == 0 ? none : any)[layout->ordered][beats];
}
