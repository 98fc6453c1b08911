/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef OBSERVE_ALLOWANCE_H
#define OBSERVE_ALLOWANCE_H

/* A token bucket: so much at once, and then so much for each tick of the tsc. */

#include <stdbool.h>
#include <stdint.h>

struct allowance {
	double most, per_tick;
	double left; /* Spend by subtracting. */
	uint64_t filled;
};

static inline struct allowance
allowance_of(double most, double per_second, double ticks_per_ns)
{
	return (struct allowance){ most, per_second / (ticks_per_ns * 1e9), most, 0 };
}

static inline double
allowance_left(struct allowance *allowance, uint64_t now)
{
	if (now > allowance->filled) {
		allowance->left += (now - allowance->filled) * allowance->per_tick;
		allowance->filled = now;
	}
	if (allowance->left > allowance->most)
		allowance->left = allowance->most;
	return allowance->left;
}

/*
 * For one kind of perf's records. Each costs the thread about half a microsecond, so these are 20
 * ms of its time at once, and then 1.5%.
 */
static inline struct allowance
allowance_of_records(double ticks_per_ns)
{
	return allowance_of(40000, 30000, ticks_per_ns);
}

/* Whether to pause, or to stay paused: from when nothing is left until half has come back. */
static inline bool
allowance_pauses(struct allowance *allowance, uint64_t now, bool is_paused)
{
	bool pauses = allowance_left(allowance, now) < (is_paused ? allowance->most / 2 : 0);

	/* What is still counted in a pause must not make it last long after the storm. */
	if (allowance->left < 0)
		allowance->left = 0;
	return pauses;
}

#endif /* OBSERVE_ALLOWANCE_H */
