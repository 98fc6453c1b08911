/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef OBSERVE_SHARES_H
#define OBSERVE_SHARES_H

/* Time added up by cause and culprit, in a fixed room. */

#include <stdint.h>
#include <sys/types.h>

#include "observe/timeline.h"

#define MAX_SHARES 64

struct share {
	unsigned int cause; /* Or a suspect. */
	const char *culprit;
	pid_t pid; /* Of a task. */
	uint64_t ip; /* Of a fault. */
	uint64_t count, ticks;
	uint64_t longest, longest_start;
};

struct shares {
	unsigned int count;
	struct share at[MAX_SHARES];
};

/* When there is little room left, a new culprit's time is added to that of its cause alone. */
void shares_add(struct shares *shares, const struct share *share);

/* All of one cause, with the culprit and longest piece of the greatest. */
struct share shares_of(const struct shares *shares, unsigned int cause);

#endif /* OBSERVE_SHARES_H */
