/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef VERIFY_STREAM_H
#define VERIFY_STREAM_H

/* A load that moves a known number of bytes between the cores and memory, whatever the caches. */

#include <stdbool.h>

#define STREAM_BYTES (512 << 20)

/* Read or write that many. Returns NULL, or why it cannot run here. */
const char *stream_run(bool writes);

#endif /* VERIFY_STREAM_H */
