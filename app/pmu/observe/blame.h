/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef OBSERVE_BLAME_H
#define OBSERVE_BLAME_H

/* From the stacks of one stall, which must have been named, to the function that is behind it. */

#include "symbols/symbols.h"

struct blame {
	json_t *frames; /* Of the stack that shows it best, or NULL. The caller's. */
	const char *function; /* These two are in the frames, or NULL. */
	const char *call; /* The system call that the kernel's part of the stack is in. */
};

struct blame blame_stacks(const struct stack *stacks, unsigned int count);

#endif /* OBSERVE_BLAME_H */
