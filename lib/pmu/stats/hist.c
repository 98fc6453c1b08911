/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <rte_common.h>

#include "stats/hist.h"

#define LAST_STORED (PMU_STORED_BUCKETS - 1u)

static unsigned int
shift_of(unsigned int bucket)
{
	return bucket < 64 ? 0 : bucket / 32 - 1;
}

uint64_t
pmu_bucket_low(unsigned int bucket)
{
	return (uint64_t)(bucket - shift_of(bucket) * 32) << shift_of(bucket);
}

uint64_t
pmu_bucket_high(unsigned int bucket)
{
	return pmu_bucket_low(bucket) + ((UINT64_C(1) << shift_of(bucket)) - 1);
}

unsigned int
pmu_bucket_from_stored(unsigned int stored, uint64_t max)
{
	return stored < LAST_STORED ? stored : RTE_MAX((unsigned int)pmu_bucket(max), LAST_STORED);
}

int
pmu_hist_reserve(struct pmu_hist *hist, unsigned int first, unsigned int size)
{
	unsigned int end = first + size;
	uint64_t *counts;

	if (hist->size > 0) {
		first = RTE_MIN(first, hist->first);
		end = RTE_MAX(end, hist->first + hist->size);
	}
	if (size == 0 || end - first == hist->size)
		return 0;
	counts = calloc(end - first, sizeof(*counts));
	if (counts == NULL)
		return -ENOMEM;
	if (hist->size > 0)
		memcpy(counts + (hist->first - first), hist->counts, hist->size * sizeof(*counts));
	free(hist->counts);
	*hist = (struct pmu_hist){ counts, first, end - first };
	return 0;
}

void
pmu_hist_clear(struct pmu_hist *hist)
{
	free(hist->counts);
	*hist = (struct pmu_hist){ 0 };
}

uint64_t
pmu_hist_stored_at(const struct pmu_hist *hist, unsigned int stored)
{
	uint64_t count = pmu_hist_at(hist, stored);

	while (stored >= LAST_STORED && ++stored < hist->first + hist->size)
		count += pmu_hist_at(hist, stored);
	return count;
}

int
pmu_hist_merge(struct pmu_hist *to, const struct pmu_hist *from)
{
	int ret = pmu_hist_reserve(to, from->first, from->size);

	for (unsigned int i = 0; ret == 0 && i < from->size; i++)
		to->counts[from->first - to->first + i] += from->counts[i];
	return ret;
}

void
pmu_hist_subtract(struct pmu_hist *hist, const struct pmu_hist *earlier)
{
	for (unsigned int i = 0; i < hist->size; i++)
		hist->counts[i] -= RTE_MIN(pmu_hist_at(earlier, hist->first + i), hist->counts[i]);
}

uint64_t
pmu_hist_percentile(const struct pmu_hist *hist, double percent, uint64_t max)
{
	double total = 0, seen = 0, rank;

	for (unsigned int i = 0; i < hist->size; i++)
		total += (double)hist->counts[i];
	/* Rounding must not put 99.9% of 1000 a little over 999, and so at rank 1000. */
	rank = fmax(1, ceil(total * percent / 100 * (1 - 1e-14)));
	for (unsigned int i = 0; rank < total && i < hist->size; i++) {
		unsigned int bucket = hist->first + i;

		seen += (double)hist->counts[i];
		if (seen < rank)
			continue;
		if (bucket == pmu_bucket_from_stored(LAST_STORED, max))
			break;
		return RTE_MIN(max, pmu_bucket_low(bucket) + (UINT64_C(1) << shift_of(bucket)) / 2);
	}
	return max;
}
