/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef EVENT_CALLS_H
#define EVENT_CALLS_H

/* The application's calls that the source stands round. See struct host_call. */

#include <rte_eventdev.h>

#include "device.h"

#ifdef HOST_CALL
/* clang-format off */
HOST_CALL(event, rte_event_dev_start, (uint8_t device), (device), HOST_DEVICE_STARTS, device)
HOST_CALL_VOID(event, rte_event_dev_stop, (uint8_t device), (device), HOST_DEVICE_STOPS, device)
/* clang-format on */
#endif

#endif /* EVENT_CALLS_H */
