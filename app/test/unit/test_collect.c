/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* What the public calls cannot bring about in a test's time, done to an accumulator by hand. */

#include <unistd.h>

#include <rte_pmu_record.h>

#include "record/sampler.h"
#include "region/collect.h"
#include "remove_tree.h"
#include "test_pmu_region_common.h"

static struct pmu_acc *
acc_of(int id)
{
	return pmu_stats_at(rte_lcore_id())->entries[id].acc;
}

static int
counts_that_wrap_are_reported_and_give_no_figure(void)
{
	const uint64_t wrapped = UINT64_C(1) << 32;
	int id = rte_pmu_region_register("work");
	const struct rte_pmu_region_stats *stats;
	struct pmu_bank *bank;

	empty_calls(id, 10, 4);
	/* As 2^32 more such calls would leave it. */
	bank = pmu_acc_bank(acc_of(id));
	bank->done += wrapped;
	bank->begun += wrapped;
	bank->busy[0].total += 50 * wrapped;
	stats = stats_of(id);
	PMU_TEST_IS(stats->calls, wrapped + 10);
	PMU_TEST_IS(stats->unread_calls, wrapped + 10);
	PMU_TEST_IS(stats->figures[0]->calls + stats->figures[0]->total, 0);
	TEST_ASSERT(pmu_test_dump_has("wrapped 1"), "nothing says so");

	empty_calls(id, 10, 4);
	PMU_TEST_IS(stats_of(id)->figures[0]->calls, 10);
	PMU_TEST_IS(stats_of(id)->mistakes, 1);
	return TEST_SUCCESS;
}

static int
a_late_call_in_a_copied_bank_is_counted_once_and_exactly(void)
{
	struct pmu_call late = { .end = UINT64_MAX, .items = 9, .valid = 1, .values = { 1 << 30 } };
	int id = rte_pmu_region_register("work");
	const struct rte_pmu_region_stats *stats;
	struct pmu_bank *earlier, *later;
	uint64_t total;

	empty_calls(id, 100, 4);
	earlier = pmu_acc_bank(acc_of(id));
	total = stats_of(id)->figures[0]->total;
	/* The lcore had loaded the old pointer just before the collector replaced it. */
	later = pmu_acc_bank(acc_of(id));
	TEST_ASSERT(later != earlier, "the banks have not changed places");
	acc_of(id)->bank = earlier;
	pmu_acc_add(acc_of(id), &late, &(struct pmu_call_detail){ 0 });
	acc_of(id)->bank = later;
	for (unsigned int look = 0; look < 3; look++) {
		stats = stats_of(id);
		PMU_TEST_IS(stats->calls, 101);
		PMU_TEST_IS(rte_pmu_region_bursts(stats, 4), 100);
		PMU_TEST_IS(rte_pmu_region_bursts(stats, 9), 1);
		PMU_TEST_IS(stats->figures[0]->total, total + (1 << 30));
		PMU_TEST_IS(stats->figures[0]->max, 1 << 30);
		PMU_TEST_WITHIN(rte_pmu_figure_percentile(stats->figures[0], 99), 0, total);
		/* Now the lcore moves on, and the earlier bank is emptied. */
		if (look == 1)
			empty_calls(id, 1, 0);
	}
	return TEST_SUCCESS;
}

static RTE_ATOMIC(bool) blocks, is_blocked;

static char *
block(void *arg __rte_unused)
{
	rte_atomic_store_explicit(&is_blocked, true, rte_memory_order_relaxed);
	while (rte_atomic_load_explicit(&blocks, rte_memory_order_relaxed))
		usleep(1000);
	return NULL;
}

static int
a_blocked_source_does_not_stop_the_collecting(void)
{
	char dir[] = "/tmp/dpdk-pmu-collect-XXXXXX";
	int id = rte_pmu_region_register("work");
	struct pmu_bank *bank;
	unsigned int ms = 0;

	TEST_ASSERT(mkdtemp(dir) != NULL, "no folder");
	rte_atomic_store_explicit(&blocks, true, rte_memory_order_relaxed);
	PMU_TEST_OK(rte_pmu_record_add_source("blocks", block, NULL));
	PMU_TEST_OK(rte_pmu_record_start(dir, 10));
	while (!rte_atomic_load_explicit(&is_blocked, rte_memory_order_relaxed))
		usleep(1000);
	empty_calls(id, 10, 1);
	bank = pmu_acc_bank(acc_of(id));
	for (; ms < 30000 && pmu_acc_bank(acc_of(id)) == bank; ms++)
		usleep(1000);
	rte_atomic_store_explicit(&blocks, false, rte_memory_order_relaxed);
	PMU_TEST_OK(rte_pmu_record_stop());
	remove_tree(dir);
	TEST_ASSERT(ms < 30000, "the bank was never collected");
	return TEST_SUCCESS;
}

static void
add_count(uint64_t address __rte_unused, uint64_t count, void *sum)
{
	*(uint64_t *)sum += count;
}

/* With no recording, nothing empties the ring. A loss is told by a query, or by the next record. */
static int
each_sample_is_kept_or_counted_as_lost_once(void)
{
#ifdef __SANITIZE_THREAD__
	PMU_TEST_SKIP_UNLESS(0, "TSan's shadow pages take faults of their own");
#endif
	PMU_TEST_NEEDS_PERF();
	PMU_TEST_OK(rte_pmu_sample_start("page-faults", 1));
	for (unsigned int afterwards = 0; afterwards <= 100; afterwards += 100) {
		uint64_t kept = 0, lost = 0;

		pmu_sampler_restart(false);
		for (unsigned int part = 0; part < 2; part++) {
			struct pmu_samples *list;

			for (unsigned int i = 0; i < (part == 0 ? 10000 : afterwards); i++)
				pmu_test_touch(1);
			list = pmu_sampler_take(part == 1, &(bool){ true });
			for (const struct pmu_samples *at = list; at != NULL; at = at->next) {
				pmu_profile_each(&at->profile, add_count, &kept);
				lost += at->lost;
			}
			pmu_samples_free(list);
		}
		PMU_TEST_WITHIN(lost, 1000, 10000);
		PMU_TEST_WITHIN(kept + lost, 10000 + afterwards, 10500 + afterwards);
	}
	return TEST_SUCCESS;
}

static struct unit_test_suite suite = {
	.suite_name = "collecting the lcores' counts",
	.unit_test_cases = {
		PMU_TEST_CASE(counts_that_wrap_are_reported_and_give_no_figure),
		PMU_TEST_CASE(a_late_call_in_a_copied_bank_is_counted_once_and_exactly),
		PMU_TEST_CASE(a_blocked_source_does_not_stop_the_collecting),
		PMU_TEST_CASE(each_sample_is_kept_or_counted_as_lost_once),
		TEST_CASES_END(),
	},
};

static int
test_collect(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(collect_autotest, test_collect)
