/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <rte_common.h>

#include "region/hist.h"

/* What is left of 16 bits beside a bucket's number. */
#define RESIDUES (65536 / PMU_BUCKETS)

static unsigned int
union_size(const struct pmu_hist *a, const struct pmu_hist *b)
{
	unsigned int size = a->size, i = 0;

	for (unsigned int j = 0; j < b->size; j++) {
		while (i < a->size && a->bins[i].bucket < b->bins[j].bucket)
			i++;
		size += i == a->size || a->bins[i].bucket != b->bins[j].bucket;
	}
	return size;
}

int
pmu_hist_reserve(struct pmu_hist *to, const struct pmu_hist *from)
{
	unsigned int size = union_size(to, from);
	struct pmu_bin *bins;

	if (size == to->size)
		return 0;
	bins = realloc(to->bins, size * sizeof(*bins));
	if (bins == NULL)
		return -ENOMEM;
	to->bins = bins;
	return 0;
}

void
pmu_hist_add(struct pmu_hist *to, const struct pmu_hist *from)
{
	unsigned int i = to->size, j = from->size, out = union_size(to, from);

	/* From the top down, so that it can be done in place. */
	for (to->size = out; j > 0;) {
		struct pmu_bin bin = from->bins[j - 1];

		if (i > 0 && to->bins[i - 1].bucket > bin.bucket) {
			bin = to->bins[--i];
		} else {
			uint64_t old = i > 0 && to->bins[i - 1].bucket == bin.bucket ?
					       to->bins[--i].count :
					       0;

			bin.count += old;
			j--;
		}
		to->bins[--out] = bin;
	}
}

void
pmu_hist_shrink(struct pmu_hist *hist)
{
	void *smaller;

	for (unsigned int i = 0; i < hist->size; i++) {
		uint16_t small = hist->bins[i].bucket * RESIDUES + hist->bins[i].count % RESIDUES;

		memcpy((char *)hist->bins + i * sizeof(small), &small, sizeof(small));
	}
	smaller = hist->size > 0 ? realloc(hist->bins, hist->size * sizeof(uint16_t)) : NULL;
	if (smaller != NULL)
		hist->bins = smaller;
}

void
pmu_hist_since(struct pmu_hist *hist, const struct pmu_hist *earlier)
{
	const uint16_t *small = (const void *)earlier->bins;

	for (unsigned int i = 0, j = 0; i < hist->size && j < earlier->size; i++)
		if (hist->bins[i].bucket == small[j] / RESIDUES)
			hist->bins[i].count =
				((uint64_t)hist->bins[i].count - small[j++]) % RESIDUES;
}

int
pmu_hist_pack(struct pmu_hist *hist, const uint32_t *counts, unsigned int size)
{
	unsigned int used = 0;

	for (unsigned int i = 0; i < size; i++)
		used += counts[i] != 0;
	if (used == 0)
		return 0;
	hist->bins = malloc(used * sizeof(*hist->bins));
	if (hist->bins == NULL)
		return -ENOMEM;
	for (unsigned int i = 0; i < size; i++)
		if (counts[i] != 0)
			hist->bins[hist->size++] = (struct pmu_bin){ i, counts[i] };
	return 0;
}

uint64_t
pmu_hist_percentile(const struct pmu_hist *hist, double percent, uint64_t max)
{
	uint64_t total = 0, seen = 0;
	double rank;

	for (unsigned int i = 0; i < hist->size; i++)
		total += hist->bins[i].count;
	/* 99.9% of 1000 must not come out a little over 999. */
	rank = fmax(1, ceil((double)total * percent / 100 * (1 - 1e-14)));
	for (unsigned int i = 0; i < hist->size; i++) {
		uint64_t bucket = hist->bins[i].bucket, shift = bucket < 64 ? 0 : bucket / 32 - 1;

		seen += hist->bins[i].count;
		if ((double)seen < rank)
			continue;
		if (rank >= (double)total || bucket == PMU_BUCKETS - 1)
			break;
		return RTE_MIN(max, ((bucket - shift * 32) << shift) + (UINT64_C(1) << shift) / 2);
	}
	return max;
}
