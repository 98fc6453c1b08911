/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "model/spread.h"

static unsigned int
shift_of(unsigned int bucket)
{
	return bucket < 64 ? 0 : bucket / 32 - 1;
}

uint64_t
spread_low(unsigned int bucket)
{
	return (uint64_t)(bucket - shift_of(bucket) * 32) << shift_of(bucket);
}

uint64_t
spread_high(unsigned int bucket)
{
	return spread_low(bucket) + ((UINT64_C(1) << shift_of(bucket)) - 1);
}

void
spread_widen(struct spread *spread, unsigned int bucket)
{
	unsigned int first = RTE_ALIGN_FLOOR(bucket, 32u), end = first + 32;
	uint64_t *counts;

	if (spread->size > 0) {
		first = RTE_MIN(first, spread->first);
		end = RTE_MAX(end, spread->first + spread->size);
	}
	counts = cli_need(calloc(end - first, sizeof(*counts)));
	if (spread->size > 0)
		memcpy(counts + (spread->first - first), spread->counts,
		       spread->size * sizeof(*counts));
	free(spread->counts);
	*spread = (struct spread){ counts, first, end - first, spread->max };
}

void
spread_merge(struct spread *to, const struct spread *from)
{
	for (unsigned int i = 0; i < from->size; i++)
		if (from->counts[i] != 0)
			spread_add_bucket(to, from->first + i, from->counts[i]);
	to->max = RTE_MAX(to->max, from->max);
}

uint64_t
spread_percentile(const struct spread *spread, double percent)
{
	double total = 0, seen = 0, rank;

	for (unsigned int i = 0; i < spread->size; i++)
		total += (double)spread->counts[i];
	/* 99.9% of 1000 must not come out a little over 999. */
	rank = fmax(1, ceil(total * percent / 100 * (1 - 1e-14)));
	for (unsigned int i = 0; rank < total && i < spread->size; i++) {
		unsigned int bucket = spread->first + i;

		seen += (double)spread->counts[i];
		if (seen >= rank)
			return RTE_MIN(spread->max,
				       spread_low(bucket) + (UINT64_C(1) << shift_of(bucket)) / 2);
	}
	return spread->max;
}
