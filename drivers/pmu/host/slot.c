/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include "slot.h"
#include "base/clock.h"

/* How long another function may have a slot, with no call coming on, before the counts are lost. */
#define PATIENCE_NS (PMU_NS_PER_S / 5)

static RTE_ATOMIC(unsigned int) nb_started;

static engine_call_t
in_slot(const struct host_slot *slot)
{
	RTE_ATOMIC(engine_call_t) *place = slot->place;

	return rte_atomic_load_explicit(place, rte_memory_order_relaxed);
}

void
host_swap_function(void *place, engine_call_t own, engine_call_t wrapper)
{
	RTE_ATOMIC(engine_call_t) *function = place;

	/*
	 * A caller reads the function with no barrier, and may read what the wrapper needs before
	 * it. No CPU runs ahead through a system call's time. And the driver may have parked the
	 * device since we looked.
	 */
	rte_atomic_thread_fence(rte_memory_order_seq_cst);
	pmu_now_ns(CLOCK_THREAD_CPUTIME_ID);
	rte_atomic_compare_exchange_strong_explicit(
		function, &own, wrapper, rte_memory_order_seq_cst, rte_memory_order_relaxed);
}

static void
wrap(const struct host_slot *slot, engine_call_t own)
{
	*(slot->real ?: &slot->door->call) = own;
	host_swap_function(slot->place, own, slot->wrapper);
}

static void
mark_covered(struct host_slot *slot)
{
	slot->state = HOST_SLOT_COVERED;
	slot->covered_ns = pmu_now_ns(CLOCK_MONOTONIC);
	slot->calls = host_queues_calls(slot->queues);
}

static void
lose(struct host_slot *slot)
{
	slot->state = HOST_SLOT_LOST;
	host_queues_set_running(slot->queues, false);
	host_note("%s counts stop, or are missing: something else has put its own function in %s, "
		  "and calls do not reach the plugin.",
		  slot->what, slot->table);
}

/* Follow a slot that has neither our function nor the driver's. */
static void
follow_cover(struct host_slot *slot, bool is_last)
{
	if (slot->state == HOST_SLOT_CHAINED)
		return;
	if (slot->state == HOST_SLOT_WRAPPED) {
		mark_covered(slot);
		if (is_last && slot->calls == 0)
			lose(slot);
	} else if (host_queues_calls(slot->queues) != slot->calls) {
		host_queues_set_running(slot->queues, true);
		slot->state = HOST_SLOT_CHAINED;
	} else if (slot->state != HOST_SLOT_LOST &&
		   (is_last || pmu_now_ns(CLOCK_MONOTONIC) - slot->covered_ns >= PATIENCE_NS)) {
		lose(slot);
	}
}

void
host_slot_start(struct host_slot *slot, engine_call_t own)
{
	rte_atomic_fetch_add_explicit(&nb_started, slot->state == HOST_SLOT_STOPPED,
				      rte_memory_order_relaxed);
	host_queues_set_running(slot->queues, true);
	if (own != NULL && in_slot(slot) == own)
		wrap(slot, own);
	if (in_slot(slot) == slot->wrapper)
		slot->state = HOST_SLOT_WRAPPED;
	else
		mark_covered(slot);
}

bool
host_slot_check(struct host_slot *slot, engine_call_t own)
{
	engine_call_t call;

	if (slot->state == HOST_SLOT_STOPPED)
		return true;
	call = in_slot(slot);
	if (call == own)
		return false;
	if (call != slot->wrapper) {
		follow_cover(slot, false);
		return true;
	}
	if (slot->state == HOST_SLOT_LOST)
		host_queues_set_running(slot->queues, true);
	slot->state = HOST_SLOT_WRAPPED;
	return true;
}

/* Unless the plugin is dormant the wrapper stays, for DPDK to overwrite. */
void
host_slot_stop(struct host_slot *slot, engine_call_t own, bool has_stopped)
{
	if (slot->state == HOST_SLOT_STOPPED)
		return;
	if (!has_stopped && in_slot(slot) != slot->wrapper && in_slot(slot) != own)
		follow_cover(slot, true);
	if (host_is_dormant())
		host_swap_function(slot->place, slot->wrapper, *(slot->real ?: &slot->door->call));
	slot->state = HOST_SLOT_STOPPED;
	host_queues_set_running(slot->queues, false);
	rte_atomic_fetch_sub_explicit(&nb_started, 1, rte_memory_order_relaxed);
}

bool
host_slots_are_in_use(void)
{
	return rte_atomic_load_explicit(&nb_started, rte_memory_order_relaxed) > 0;
}
