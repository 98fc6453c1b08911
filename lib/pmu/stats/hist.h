/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_HIST_H
#define PMU_HIST_H

/*
 * Histograms. For costs the buckets are log-linear: each value below 64 has one, and every doubling
 * after that has 32, so the middle of a bucket is within 1.6% of all its values. For sizes of burst
 * the bucket is the size.
 */

#include <stdint.h>

#include <rte_branch_prediction.h>

/* Enough for any uint64_t. */
#define PMU_BUCKETS 1920

/* Lcores, recordings and telemetry have fewer, and their last holds everything from there up. */
#define PMU_STORED_BUCKETS 1024

/* Only the range of buckets that is in use takes memory. A zeroed one is empty. */
struct pmu_hist {
	uint64_t *counts;
	unsigned int first;
	unsigned int size;
};

#define PMU_BUCKET_OF_POWER(bits) (((bits) - 4) * 32) /* Of 2^bits, from 2^5 up. */

static inline uint64_t
pmu_bucket(uint64_t value)
{
	uint64_t shift = 58 - (uint64_t)__builtin_clzll(value | 32);

	return shift * 32 + (value >> shift);
}

/* The least and the greatest value of a bucket. */
uint64_t pmu_bucket_low(unsigned int bucket);
uint64_t pmu_bucket_high(unsigned int bucket);

/* The bucket that a stored one stands for. The values of the last are taken to be the maximum. */
unsigned int pmu_bucket_from_stored(unsigned int stored, uint64_t max);

/* Make room for so many buckets from the first. 0, or -ENOMEM with nothing changed. */
int pmu_hist_reserve(struct pmu_hist *hist, unsigned int first, unsigned int size);

void pmu_hist_clear(struct pmu_hist *hist);

/* 0 or -ENOMEM. */
static inline int
pmu_hist_add(struct pmu_hist *hist, unsigned int bucket, uint64_t count)
{
	int ret = likely(bucket - hist->first < hist->size) ? 0 : pmu_hist_reserve(hist, bucket, 1);

	if (likely(ret == 0))
		hist->counts[bucket - hist->first] += count;
	return ret;
}

static inline uint64_t
pmu_hist_at(const struct pmu_hist *hist, unsigned int bucket)
{
	return bucket - hist->first < hist->size ? hist->counts[bucket - hist->first] : 0;
}

/* The count of a stored bucket. */
uint64_t pmu_hist_stored_at(const struct pmu_hist *hist, unsigned int stored);

/* 0, or -ENOMEM with nothing changed. It cannot fail where there is room for from's buckets. */
int pmu_hist_merge(struct pmu_hist *to, const struct pmu_hist *from);

/* Leave what has come since an earlier copy. No count goes below 0. */
void pmu_hist_subtract(struct pmu_hist *hist, const struct pmu_hist *earlier);

/* By nearest rank, and never above the maximum. */
uint64_t pmu_hist_percentile(const struct pmu_hist *hist, double percent, uint64_t max);

#endif /* PMU_HIST_H */
