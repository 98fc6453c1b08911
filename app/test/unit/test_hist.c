/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Histograms against sorting the samples. */

#include <inttypes.h>
#include <stdlib.h>

#include <rte_random.h>

#include "stats/hist.h"
#include "test.h"

#define ROUNDS 200
#define MAX_SAMPLES 2000
#define PARTS 3

static int
compare(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) -
	       (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* Into a histogram of their own first, as a collector has them. */
static int
add_samples(struct pmu_hist *to, const uint64_t *samples, size_t count)
{
	struct pmu_hist part = { 0 };
	int ret = 0;

	for (size_t i = 0; i < count; i++)
		ret |= pmu_hist_add(&part, pmu_bucket(samples[i]), 1);
	ret |= pmu_hist_merge(to, &part);
	pmu_hist_clear(&part);
	return ret;
}

static int
percentiles_agree_with_sorting_the_samples(void)
{
	static const unsigned int permille[] = { 0, 1, 100, 500, 900, 990, 999, 1000 };
	static uint64_t samples[MAX_SAMPLES];

	rte_srand(1);
	for (unsigned int round = 0; round < ROUNDS; round++) {
		size_t count = round % 4 == 0 ? 1000 : 1 + rte_rand_max(MAX_SAMPLES);
		unsigned int bits = 1 + rte_rand_max(36), spread = 1 + rte_rand_max(bits);
		struct pmu_hist hist = { 0 };

		for (size_t i = 0; i < count; i++)
			samples[i] = rte_rand() >> (64 - bits + rte_rand_max(spread));
		for (size_t part = 0; part < PARTS; part++)
			TEST_ASSERT_SUCCESS(
				add_samples(&hist, samples + count * part / PARTS,
					    count * (part + 1) / PARTS - count * part / PARTS),
				"no memory");
		qsort(samples, count, sizeof(samples[0]), compare);
		for (size_t i = 0; i < RTE_DIM(permille); i++) {
			size_t rank = RTE_MAX((count * permille[i] + 999) / 1000, (size_t)1);
			uint64_t truth = samples[rank - 1], room = rank < count ? truth / 64 : 0;
			uint64_t got =
				pmu_hist_percentile(&hist, permille[i] / 10.0, samples[count - 1]);

			TEST_ASSERT(got >= truth - room && got <= truth + room,
				    "round %u, %u per mille: %" PRIu64 " for %" PRIu64, round,
				    permille[i], got, truth);
		}
		pmu_hist_clear(&hist);
	}
	return TEST_SUCCESS;
}

static int
subtracting_an_earlier_copy_leaves_the_later_values(void)
{
	static uint64_t samples[MAX_SAMPLES];

	rte_srand(2);
	for (unsigned int round = 0; round < ROUNDS; round++) {
		size_t late = rte_rand_max(MAX_SAMPLES), early = rte_rand_max(MAX_SAMPLES - late);
		struct pmu_hist all = { 0 }, copy = { 0 };
		uint64_t left[PMU_BUCKETS] = { 0 };

		for (size_t i = 0; i < early + late; i++) {
			samples[i] = rte_rand() >> (63 - round % 64);
			left[pmu_bucket(samples[i])] += i >= early;
		}
		TEST_ASSERT(add_samples(&copy, samples, early) == 0 &&
				    add_samples(&all, samples, early + late) == 0,
			    "no memory");
		pmu_hist_subtract(&all, &copy);
		for (unsigned int i = 0; i < PMU_BUCKETS; i++)
			TEST_ASSERT_EQUAL(pmu_hist_at(&all, i), left[i], "round %u", round);
		pmu_hist_clear(&all);
		pmu_hist_clear(&copy);
	}
	return TEST_SUCCESS;
}

static int
values_past_the_stored_buckets_are_stored_as_the_maximum(void)
{
	const uint64_t samples[] = { 5, UINT64_C(1) << 40, UINT64_C(1) << 50 };
	struct pmu_hist hist = { 0 }, loaded = { 0 };

	TEST_ASSERT_SUCCESS(add_samples(&hist, samples, RTE_DIM(samples)), "no memory");
	for (unsigned int i = 0; i < PMU_STORED_BUCKETS; i++)
		TEST_ASSERT_SUCCESS(pmu_hist_add(&loaded, pmu_bucket_from_stored(i, samples[2]),
						 pmu_hist_stored_at(&hist, i)),
				    "no memory");
	TEST_ASSERT_EQUAL(pmu_hist_percentile(&loaded, 10, samples[2]), 5, "it is exact");
	TEST_ASSERT_EQUAL(pmu_hist_percentile(&loaded, 50, samples[2]), samples[2], "too low");
	pmu_hist_clear(&hist);
	pmu_hist_clear(&loaded);
	return TEST_SUCCESS;
}

static struct unit_test_suite suite = {
	.suite_name = "histograms",
	.unit_test_cases = {
		TEST_CASE(percentiles_agree_with_sorting_the_samples),
		TEST_CASE(subtracting_an_earlier_copy_leaves_the_later_values),
		TEST_CASE(values_past_the_stored_buckets_are_stored_as_the_maximum),
		TEST_CASES_END(),
	},
};

static int
test_hist(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(hist_autotest, test_hist)
