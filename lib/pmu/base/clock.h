/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_CLOCK_H
#define PMU_CLOCK_H

#include <stdint.h>
#include <time.h>

#define PMU_NS_PER_S UINT64_C(1000000000)

static inline uint64_t
pmu_now_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * PMU_NS_PER_S + now.tv_nsec;
}

#endif /* PMU_CLOCK_H */
