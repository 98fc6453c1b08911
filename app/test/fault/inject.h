/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef FAULT_INJECT_H
#define FAULT_INJECT_H

/* The linker sends the library's system calls and allocations through inject.c. */

#include <stdbool.h>

/* Count calls from now, and fail number nth. A lasting fault fails each later call too. */
void inject_start(unsigned int nth, bool lasting);

/* Gives the number of calls since inject_start(). */
unsigned int inject_stop(void);

/* The first function that was made to fail, or NULL. */
const char *inject_victim(void);

/* The bytes that the library has mapped, and not unmapped. */
long inject_mapped(void);

/* The threads that it has started, and not joined. */
int inject_threads(void);

/* Run a telemetry command on this thread. Gives the size of its reply, or a negative errno. */
int inject_telemetry(const char *command, const char *params);

#endif /* FAULT_INJECT_H */
