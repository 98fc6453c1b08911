/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_HIST_H
#define PMU_HIST_H

/*
 * Log-linear histograms. Values below 64 have a bucket each, and every doubling after that has
 * 32, so the middle of a bucket is within 1.6% of all its values. Recordings store bucket numbers.
 */

#include <stdint.h>

#define PMU_BUCKETS 1024
#define PMU_HIST_MAX ((UINT64_C(1) << 36) - 1)

/* The value must not exceed PMU_HIST_MAX. */
static inline uint64_t
pmu_bucket(uint64_t value)
{
	uint64_t shift = 58 - (uint64_t)__builtin_clzll(value | 32);

	return shift * 32 + (value >> shift);
}

/* Off the lcores, only the buckets in use are kept, in order. */
struct pmu_hist {
	struct pmu_bin {
		uint64_t bucket : 10;
		uint64_t count : 54;
	} *bins;
	unsigned int size;
};

/* Make room, so that the next pmu_hist_add() of the same histograms cannot fail. */
int pmu_hist_reserve(struct pmu_hist *to, const struct pmu_hist *from);

void pmu_hist_add(struct pmu_hist *to, const struct pmu_hist *from);

/* Keep only the low bits of each count. It is then good for nothing but pmu_hist_since(). */
void pmu_hist_shrink(struct pmu_hist *hist);

/* Leave what has come since an earlier, shrunk copy. That must be fewer than 64 values. */
void pmu_hist_since(struct pmu_hist *hist, const struct pmu_hist *earlier);

/* Fill an empty histogram from an lcore's. */
int pmu_hist_pack(struct pmu_hist *hist, const uint32_t *counts, unsigned int size);

/* By nearest rank, and never above the maximum. */
uint64_t pmu_hist_percentile(const struct pmu_hist *hist, double percent, uint64_t max);

#endif /* PMU_HIST_H */
