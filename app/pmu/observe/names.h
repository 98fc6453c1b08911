/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef OBSERVE_NAMES_H
#define OBSERVE_NAMES_H

/* The names of culprits. Each is kept once, so they can be compared by their pointers. */

#include <stdint.h>

#include <jansson.h>

extern const char culprit_debugger[], culprit_freezer[];

/* The kept copy, in an object that holds them. NULL for "", and for a new one if it is full. */
const char *name_keep(json_t *names, const char *name);

/* NULL for a number that is no system call's. */
const char *name_of_call(json_t *names, int64_t number);

/* Such as "SIGSTOP". NULL for a signal that does not stop a process. */
const char *name_of_stop(int64_t signal);

#endif /* OBSERVE_NAMES_H */
