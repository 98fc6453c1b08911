/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef EVENT_CALLS_H
#define EVENT_CALLS_H

/* The application's calls that the source stands round. See struct host_call. */

#include <rte_eventdev.h>

/* What a call may do to its subject, which is a device. */
enum event_call {
	EVENT_STARTS,
	EVENT_STOPS,
};

#ifdef HOST_CALL
/* clang-format off */
HOST_CALL(event, rte_event_dev_start, (uint8_t device), (device), EVENT_STARTS, device)
HOST_CALL_VOID(event, rte_event_dev_stop, (uint8_t device), (device), EVENT_STOPS, device)
/* clang-format on */
#endif

#endif /* EVENT_CALLS_H */
