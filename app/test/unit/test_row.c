/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Rows through their JSON form, and times as users write them. */

#include <rte_random.h>

#include "base/text.h"
#include "stats/row_json.h"
#include "test_pmu_region_common.h"

#define ROUNDS 300

static void
add_random_calls(struct pmu_row *row, unsigned int width)
{
	pmu_row_widen(row, width);
	for (uint64_t calls = rte_rand_max(50); calls > 0; calls--) {
		uint64_t items = rte_rand_max(300);

		row->sums.calls += items > 0;
		row->sums.idle_calls += items == 0;
		row->sums.items += items;
		if (items > 0)
			pmu_hist_add(&row->bursts, RTE_MIN(items, (uint64_t)PMU_BIG_BURST), 1);
		for (unsigned int c = 0; c < width; c++) {
			pmu_figure_add_call(&row->figures[c], rte_rand() >> (29 + rte_rand_max(35)),
					    items, items == 0);
			row->figures[c].sums.spans[1 + rte_rand_max(PMU_SPANS - 1)]++;
			row->figures[c].sums.skipped += rte_rand_max(2);
		}
	}
}

static bool
same_hist(const struct pmu_hist *a, const struct pmu_hist *b)
{
	for (unsigned int bucket = 0; bucket < PMU_BUCKETS; bucket++)
		if (pmu_hist_at(a, bucket) != pmu_hist_at(b, bucket))
			return false;
	return true;
}

static bool
same_counts(const struct pmu_row *a, const struct pmu_row *b)
{
	bool same = memcmp(&a->sums, &b->sums, sizeof(a->sums)) == 0 &&
		    same_hist(&a->bursts, &b->bursts);

	for (unsigned int c = 0; c < PMU_COLUMNS; c++) {
		const struct pmu_figure *x = pmu_row_figure(a, c), *y = pmu_row_figure(b, c);

		same &= memcmp(&x->sums, &y->sums, sizeof(x->sums)) == 0 &&
			same_hist(&x->hist, &y->hist);
	}
	return same;
}

static int
a_row_is_the_same_after_json(void)
{
	rte_srand(1);
	for (unsigned int round = 0; round < ROUNDS; round++) {
		struct pmu_row row = { .lap = round % RTE_PMU_LAP_MAX }, back = { 0 };
		json_t *object = json_object();

		add_random_calls(&row, 1 + round % PMU_COLUMNS);
		TEST_ASSERT(pmu_row_to_json(&row, object) == 0 &&
				    pmu_row_from_json(object, &back) == 0 &&
				    same_counts(&row, &back) && back.lap == row.lap &&
				    back.figures[0].max == row.figures[0].max,
			    "round %u", round);
		json_decref(object);
		pmu_row_clear(&row);
		pmu_row_clear(&back);
	}
	return TEST_SUCCESS;
}

static int
subtracting_a_row_undoes_adding_it(void)
{
	rte_srand(2);
	for (unsigned int round = 0; round < ROUNDS; round++) {
		struct pmu_row first = { 0 }, second = { 0 }, both = { 0 };

		add_random_calls(&first, 1 + rte_rand_max(4));
		add_random_calls(&second, 1 + rte_rand_max(4));
		TEST_ASSERT(pmu_row_add(&both, &first) == 0 && pmu_row_add(&both, &second) == 0,
			    "no memory");
		pmu_row_subtract(&both, &first);
		TEST_ASSERT(same_counts(&both, &second), "round %u", round);
		PMU_TEST_WITHIN(both.figures[0].max, second.figures[0].max,
				second.figures[0].max + second.figures[0].max / 32);
		pmu_row_clear(&first);
		pmu_row_clear(&second);
		pmu_row_clear(&both);
	}
	return TEST_SUCCESS;
}

static int
a_damaged_row_is_refused(void)
{
	static const char *const texts[] = {
		"{\"calls\":-1}",
		"{\"items\":\"7\"}",
		"{\"lap\":16}",
		"{\"bursts\":[258,1]}",
		"{\"bursts\":[1]}",
		"{\"events\":[7]}",
		"{\"events\":[{\"total\":1,\"inner\":2}]}",
		"{\"events\":[{\"hist\":[1000,1,24,1]}]}",
		"{\"events\":[{\"hist\":[1,1,9223372036854775807,1,9223372036854775807,1]}]}",
		"{\"events\":[{\"spans\":[0.5]}]}",
	};

	for (size_t i = 0; i < RTE_DIM(texts); i++) {
		json_t *object = json_loads(texts[i], 0, NULL);
		struct pmu_row row = { 0 };

		TEST_ASSERT(object != NULL && pmu_row_from_json(object, &row) == -EBADMSG, "%s",
			    texts[i]);
		json_decref(object);
		pmu_row_clear(&row);
	}
	return TEST_SUCCESS;
}

static int
a_time_is_the_same_however_it_is_typed(void)
{
	static const struct {
		const char *text;
		int64_t ns;
	} units[] = {
		{ "us", 1000 }, { "MS", 1000000 }, { "s", 1000000000 }, { "min", 60000000000 }
	};
	static const char *const bad[] = { "", "s", "-1s", "1 s s", "1,5s", "nan s", "1e30s", "5" };
	static const char *const blanks[] = { "", " ", "\t", "\r\n" };
	char text[64];
	int64_t ns;

	rte_srand(3);
	for (unsigned int round = 0; round < ROUNDS; round++) {
		unsigned int unit = rte_rand_max(RTE_DIM(units)),
			     thousandths = rte_rand_max(100000);

		snprintf(text, sizeof(text), "%s%u.%03u%s%s%s", blanks[rte_rand_max(4)],
			 thousandths / 1000, thousandths % 1000, blanks[rte_rand_max(3)],
			 units[unit].text, blanks[rte_rand_max(4)]);
		TEST_ASSERT(pmu_parse_duration(text, 0, &ns) &&
				    ns == thousandths * (units[unit].ns / 1000),
			    "%s", text);
	}
	for (size_t i = 0; i < RTE_DIM(bad); i++)
		TEST_ASSERT(!pmu_parse_duration(bad[i], 0, &ns), "%s", bad[i]);
	TEST_ASSERT(pmu_parse_duration("5", 1000, &ns) && ns == 5000, "a bare number");
	return TEST_SUCCESS;
}

static struct unit_test_suite suite = {
	.suite_name = "rows",
	.unit_test_cases = {
		TEST_CASE(a_row_is_the_same_after_json),
		TEST_CASE(subtracting_a_row_undoes_adding_it),
		TEST_CASE(a_damaged_row_is_refused),
		TEST_CASE(a_time_is_the_same_however_it_is_typed),
		TEST_CASES_END(),
	},
};

static int
test_row(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(row_autotest, test_row)
