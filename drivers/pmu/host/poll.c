/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Polling the sources, from their start until they finish. */

#include <poll.h>

#include "base/atomic.h"
#include "compat/eal.h"
#include "parts.h"
#include "slot.h"

/* How long the application waits for a poll to end. The poll may be waiting for it, in a driver. */
#define POLL_TIMEOUT_MS 1000

/* Each side sets its own flag and then reads the other's, both in sequential order. */
static RTE_ATOMIC(bool) running;
static RTE_ATOMIC(bool) polling;

bool
host_is_running(void)
{
	/* It also acquires: it pairs with host_set_running(), after the sources have started. */
	return rte_atomic_load_explicit(&running, rte_memory_order_seq_cst);
}

bool
host_set_running(bool now)
{
	return rte_atomic_exchange_explicit(&running, now, rte_memory_order_seq_cst);
}

void
host_finish(void)
{
	if (!host_set_running(false))
		return;
	for (unsigned int ms = 0;
	     ms < POLL_TIMEOUT_MS && rte_atomic_load_explicit(&polling, rte_memory_order_seq_cst);
	     ms++)
		poll(NULL, 0, 1);
	FOREACH_SOURCE(source, finish)
		source->finish();
}

static unsigned int
poll_sources(bool has_switched)
{
	unsigned int ms = host_threads_poll();

	rte_atomic_store_explicit(&polling, true, rte_memory_order_seq_cst);
	if (host_is_running() && pmu_eal_is_running()) {
		FOREACH_SOURCE(source, switched)
			if (has_switched)
				source->switched();
		FOREACH_SOURCE(source, poll)
			ms = RTE_MIN(ms, source->poll());
	}
	rte_atomic_store_explicit(&polling, false, rte_memory_order_seq_cst);
	return ms;
}

unsigned int
host_poll(void)
{
	return poll_sources(false);
}

void
host_switch(const json_t *settings)
{
	host_mode_set(settings != NULL ? HOST_WAKING : HOST_OFF, settings);
	poll_sources(true);
	if (settings != NULL) {
		host_mode_set(HOST_ON, settings);
		return;
	}
	/*
	 * A poll leaves out a device that the application is in a call on. That call stops its
	 * slots as it returns, unless it was about to return already.
	 */
	for (unsigned int ms = 0; ms < POLL_TIMEOUT_MS && host_slots_are_in_use(); ms++) {
		poll(NULL, 0, 1);
		host_poll();
	}
}
