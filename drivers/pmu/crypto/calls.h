/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef CRYPTO_CALLS_H
#define CRYPTO_CALLS_H

/* The application's calls that the source stands round. See struct host_call. */

#include <rte_cryptodev.h>

#include "device.h"

#ifdef HOST_CALL
/* clang-format off */
HOST_CALL(crypto, rte_cryptodev_start, (uint8_t device), (device), HOST_DEVICE_STARTS, device)
HOST_CALL_VOID(crypto, rte_cryptodev_stop, (uint8_t device), (device), HOST_DEVICE_STOPS, device)
/* clang-format on */
#endif

#endif /* CRYPTO_CALLS_H */
