/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef RING_HOOK_H
#define RING_HOOK_H

/* Standing round the ring calls of a program that was built with include/rte_ring.h. */

#include <stdbool.h>

/* Set the hooks of each object that has been loaded since. Returns whether any ever had them. */
bool ring_hooks_set(void);

/* In the child of a fork. */
void ring_hooks_disarm(void);

#endif /* RING_HOOK_H */
