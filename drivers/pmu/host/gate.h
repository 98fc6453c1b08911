/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef HOST_GATE_H
#define HOST_GATE_H

/*
 * A gate keeps the plugin's use of a device apart from the application's calls on it.
 *
 * It is not a lock: a driver may wait for another thread, which may be in such a call. The plugin
 * gives way when a call is under way, and a call waits for the plugin only for so long. So nothing
 * can deadlock. Nor do the application's calls wait for each other.
 */

#include <stdbool.h>
#include <stdint.h>

#include "base/atomic.h"

/* Each side sets its own and then reads the other's, both in sequential order. */
struct host_gate {
	RTE_ATOMIC(bool) is_held; /* By one thread, for the plugin. */
	RTE_ATOMIC(unsigned int) calls; /* The application's that are under way. */
};

/* The application's side. It goes on once the plugin is out, or has been waited for too long. */
void host_gate_enter(struct host_gate *gate);
void host_gate_leave(struct host_gate *gate);

/* Wait until the plugin is out, but not for too long. */
void host_gate_await(struct host_gate *gate);

/*
 * The plugin's side. It waits so long for another holder to leave, and then so long for all calls
 * but the caller's own to end. False if that is not enough.
 */
bool host_gate_hold(struct host_gate *gate, uint64_t holder_ns, unsigned int own_calls,
		    uint64_t calls_ns);
void host_gate_release(struct host_gate *gate);

#endif /* HOST_GATE_H */
