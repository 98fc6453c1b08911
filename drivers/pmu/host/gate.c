/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <unistd.h>

#include "base/clock.h"
#include "gate.h"

/* Longer than a driver takes to ask its firmware. A wait that lasts is a driver's deadlock. */
#define PLUGIN_TIMEOUT_NS PMU_NS_PER_S
#define LOOK_US 20

static bool
is_held(struct host_gate *gate)
{
	return rte_atomic_load_explicit(&gate->is_held, rte_memory_order_seq_cst);
}

/* Sleep a little, unless the time is up. The first call sets the deadline, which starts as 0. */
static bool
wait_more(uint64_t *deadline, uint64_t timeout_ns)
{
	uint64_t now = pmu_now_ns(CLOCK_MONOTONIC);

	if (*deadline == 0)
		*deadline = now + timeout_ns;
	if (now >= *deadline)
		return false;
	usleep(LOOK_US);
	return true;
}

void
host_gate_await(struct host_gate *gate)
{
	uint64_t deadline = 0;

	while (is_held(gate) && wait_more(&deadline, PLUGIN_TIMEOUT_NS))
		continue;
}

void
host_gate_enter(struct host_gate *gate)
{
	uint64_t deadline = 0;

	rte_atomic_fetch_add_explicit(&gate->calls, 1, rte_memory_order_seq_cst);
	/* Step back while waiting, since the holder may be waiting for the calls to end. */
	while (is_held(gate)) {
		bool has_time;

		host_gate_leave(gate);
		has_time = wait_more(&deadline, PLUGIN_TIMEOUT_NS);
		rte_atomic_fetch_add_explicit(&gate->calls, 1, rte_memory_order_seq_cst);
		if (!has_time)
			break;
	}
}

void
host_gate_leave(struct host_gate *gate)
{
	rte_atomic_fetch_sub_explicit(&gate->calls, 1, rte_memory_order_seq_cst);
}

bool
host_gate_hold(struct host_gate *gate, uint64_t holder_ns, unsigned int own_calls,
	       uint64_t calls_ns)
{
	uint64_t deadline = 0;

	while (rte_atomic_exchange_explicit(&gate->is_held, true, rte_memory_order_seq_cst))
		if (!wait_more(&deadline, holder_ns))
			return false;
	deadline = 0;
	while (rte_atomic_load_explicit(&gate->calls, rte_memory_order_seq_cst) != own_calls) {
		if (!wait_more(&deadline, calls_ns)) {
			host_gate_release(gate);
			return false;
		}
	}
	return true;
}

void
host_gate_release(struct host_gate *gate)
{
	rte_atomic_store_explicit(&gate->is_held, false, rte_memory_order_seq_cst);
}
