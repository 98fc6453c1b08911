/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Keeping the lcores out of a library that is closing their counters. A wrapper that has been taken
 * out of its table may still be running, and to read a closed counter's register is fatal.
 *
 * An lcore counts itself in and then looks whether it is admitted. The host's thread admits nobody
 * and then looks who is in. Both do so in sequential order, so at least one sees the other.
 */

#include <poll.h>
#include <string.h>

#include "state.h"

static const struct rte_pmu_feed_ops *real;
static RTE_ATOMIC(uint64_t) admitted;
static struct visit {
	RTE_ATOMIC(unsigned int) depth;
} __rte_cache_aligned visits[RTE_MAX_LCORE];

/* Make a call if the thread is admitted, and tell whether it was. */
#define GUARDED(call) \
	__extension__({ \
		RTE_ATOMIC(unsigned int) *depth_ = \
			&visits[engine_self->sight.lcore % RTE_MAX_LCORE].depth; \
		bool is_in_; \
\
		rte_atomic_fetch_add_explicit(depth_, 1, rte_memory_order_seq_cst); \
		is_in_ = engine_own_session != 0 && \
			 rte_atomic_load_explicit(&admitted, rte_memory_order_seq_cst) == \
				 engine_own_session; \
		if (is_in_) \
			call; \
		/* Release: pairs with the load in engine_guard_admit(), before the closing. */ \
		rte_atomic_fetch_sub_explicit(depth_, 1, rte_memory_order_release); \
		is_in_; \
	})

static bool
setup(struct pmu_feed_setup *found)
{
	bool done = false;

	GUARDED(done = real->setup(found));
	return done;
}

static void
turn(bool at_once)
{
	GUARDED(real->turn(at_once));
}

static void
read_columns(enum pmu_syscall syscall, struct pmu_feed_reading *reading)
{
	if (!GUARDED(real->read(syscall, reading)))
		*reading = (struct pmu_feed_reading){ { rte_get_tsc_cycles() }, .valid = 1 };
}

static void
stall(unsigned int id, struct pmu_call *call)
{
	GUARDED(real->stall(id, call));
}

static bool
region_is_own(unsigned int id __rte_unused)
{
	return false;
}

/*
 * The rest need no guard. This copy of the library has no trace and none of the application's
 * regions, so nothing nests. And an lcore attaches only while it holds `switching`.
 */
const struct rte_pmu_feed_ops *
engine_guard(const struct rte_pmu_feed_ops *ops)
{
	static struct rte_pmu_feed_ops guarded;

	real = ops;
	guarded = *ops;
	guarded.setup = setup;
	guarded.turn = turn;
	guarded.read = read_columns;
	guarded.stall = stall;
	guarded.region_is_own = region_is_own;
	return &guarded;
}

void
engine_guard_admit(uint64_t session)
{
	rte_atomic_store_explicit(&admitted, session, rte_memory_order_seq_cst);
	for (unsigned int id = 0; session == 0 && id < RTE_MAX_LCORE; id++)
		while (rte_atomic_load_explicit(&visits[id].depth, rte_memory_order_seq_cst) != 0)
			poll(NULL, 0, 1);
}
