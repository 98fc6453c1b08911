/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef SPREAD_H
#define SPREAD_H

/* Histograms with the buckets of a recording, carried on up to 2^64. */

#include <stdint.h>

#include <rte_branch_prediction.h>

#define SPREAD_BUCKETS 1920

/* Only the range of buckets that is in use takes memory. */
struct spread {
	uint64_t *counts;
	unsigned int first;
	unsigned int size;
	uint64_t max;
};

static inline unsigned int
spread_bucket(uint64_t value)
{
	unsigned int shift = 58 - __builtin_clzll(value | 32);

	return shift * 32 + (unsigned int)(value >> shift);
}

/* The least and the greatest value of a bucket. */
uint64_t spread_low(unsigned int bucket);
uint64_t spread_high(unsigned int bucket);

void spread_widen(struct spread *spread, unsigned int bucket);

static inline void
spread_add_bucket(struct spread *spread, unsigned int bucket, uint64_t count)
{
	if (unlikely(bucket - spread->first >= spread->size))
		spread_widen(spread, bucket);
	spread->counts[bucket - spread->first] += count;
}

static inline void
spread_add(struct spread *spread, uint64_t value)
{
	spread_add_bucket(spread, spread_bucket(value), 1);
	spread->max = value > spread->max ? value : spread->max;
}

void spread_merge(struct spread *to, const struct spread *from);

/* By nearest rank. */
uint64_t spread_percentile(const struct spread *spread, double percent);

#endif /* SPREAD_H */
