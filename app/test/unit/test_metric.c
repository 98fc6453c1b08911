/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Metric formulas against worked numbers, and metric sets against the events that they name. */

#include <errno.h>
#include <glob.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <rte_telemetry.h>

#include "event/event.h"
#include "event/metric.h"
#include "event/sets.h"
#include "test.h"

#define MAX_NAMES 9

struct figures {
	const char *names[MAX_NAMES];
	double values[MAX_NAMES];
	const char *caveat; /* A word of it, or NULL if there is none. */
};

/* clang-format off */
#define SHARES "frontend_bound", "backend_bound", "bad_speculation", "retiring"
#define INTEL_FOUR "topdown-retiring", "topdown-bad-spec", "topdown-fe-bound", "topdown-be-bound"
#define ZEN_FOUR "ex_ret_ops", "de_src_op_disp.all", "no_ops_from_frontend", "backend_stalls"

/* At 5 slots a cycle, 0.4 of them are used. 0.8 of operations retire, and M is 0.005. */
#define ARM_COUNTS { { "cycles", "stall_slot", "stall_slot_frontend", "stall_slot_backend", \
	"op_spec", "op_retired", "br_mis_pred" }, { 1000, 3000, 1250, 1750, 2000, 1600, 5 } }

static const struct example {
	const char *model;
	struct figures counts;
	struct figures metrics;
} examples[] = {
	{ "intel-icelake",
	  { { "slots", "topdown-retiring", "topdown-bad-spec", "topdown-fe-bound",
	      "topdown-be-bound" }, { 5000, 2000, 250, 1000, 1750 } },
	  { { SHARES }, { 0.2, 0.35, 0.05, 0.4 }, "corrections" } },
	{ "intel-icelake",
	  { { "slots", INTEL_FOUR, "int_misc.uop_dropping", "int_misc.clears_count" },
	    { 5000, 2000, 250, 1000, 1750, 100, 10 } }, { { SHARES }, { 0.18, 0.36, 0.06, 0.4 } } },
	{ "intel-sapphire",
	  { { "slots", INTEL_FOUR, "int_misc.uop_dropping" }, { 5000, 2000, 250, 1000, 1750, 100 } },
	  { { SHARES }, { 0.18, 0.35, 0.07, 0.4 } } },
	{ "intel-icelake-guest",
	  { { "topdown.slots_p", "uops_retired.slots", "idq_uops_not_delivered.core",
	      "topdown.backend_bound_slots", "int_misc.uop_dropping", "int_misc.clears_count" },
	    { 5000, 2000, 1000, 1750, 100, 10 } }, { { SHARES }, { 0.18, 0.36, 0.06, 0.4 } } },
	{ "intel", { { INTEL_FOUR }, { 2000, 250, 1000, 1750 } },
	  { { SHARES }, { 0.2, 0.35, 0.05, 0.4 }, "corrections" } },
	{ "intel-atom/6", { { "cycles", INTEL_FOUR }, { 1000, 2400, 300, 1200, 2100 } },
	  { { SHARES }, { 0.2, 0.35, 0.05, 0.4 } } },
	{ "intel-gracemont/5", { { "cycles", INTEL_FOUR }, { 1000, 2000, 200, 1000, 1750 } },
	  { { SHARES }, { 0.2, 0.35, 0.05, 0.4 } } },
	/* Ten cycles of recovery, times the kernel's scale of 2, with the sibling idle. */
	{ "intel-skylake",
	  { { "cycles", "topdown-slots-issued", "topdown-slots-retired", "topdown-fetch-bubbles",
	      "thread-recovery-bubbles" }, { 1000, 2120, 2000, 400, 20 } },
	  { { SHARES }, { 0.1, 0.36, 0.04, 0.5 }, "sibling is idle" } },
	/* A stored run with cycles too must not get two shares from one row and two from another. */
	{ "intel-skylake",
	  { { "topdown-total-slots", "topdown-slots-issued", "topdown-slots-retired",
	      "topdown-fetch-bubbles", "topdown-recovery-bubbles", "cycles" },
	    { 4000, 2200, 2000, 600, 80, 2000 } },
	  { { SHARES }, { 0.15, 0.28, 0.07, 0.5 }, "doubled" } },
	{ "intel-skylake-nosmt",
	  { { "topdown-total-slots", "topdown-slots-issued", "topdown-slots-retired",
	      "topdown-fetch-bubbles", "topdown-recovery-bubbles" }, { 4000, 2200, 2000, 600, 80 } },
	  { { SHARES }, { 0.15, 0.28, 0.07, 0.5 } } },
	{ "amd-zen4",
	  { { "ls_not_halted_cyc", "ex_ret_ops", "de_src_op_disp.all", "no_ops_from_frontend",
	      "backend_stalls" }, { 1000, 1800, 2100, 1200, 2280 } },
	  { { SHARES, "smt_contention" }, { 0.2, 0.38, 0.05, 0.3, 0.07 } } },
	{ "amd-zen4", { { "cycles", ZEN_FOUR }, { 1000, 1800, 2100, 1200, 2280 } },
	  { { SHARES, "smt_contention" }, { 0.2, 0.38, 0.05, 0.3, 0.07 } } },
	{ "amd-zen5", { { "cycles", ZEN_FOUR }, { 1000, 2400, 2800, 1600, 3040 } },
	  { { SHARES, "smt_contention" }, { 0.2, 0.38, 0.05, 0.3, 0.07 } } },
	{ "neoverse-v3/10",
	  { { "cycles", "stall_slot", "stall_slot_frontend", "stall_slot_backend", "op_spec",
	      "op_retired", "stall_frontend_flush" }, { 1000, 6000, 2500, 3500, 2000, 1600, 30 } },
	  { { SHARES }, { 0.22, 0.35, 0.11, 0.32 } } },
	{ "ampereone/4", ARM_COUNTS, { { SHARES }, { 0.0625, 0.4375, 0.1, 0.4 } } },
	{ "arm", { { "instructions", "branches", "br_mis_pred_retired", "dtlb_walk", "itlb_walk",
		     "dTLB-load-misses" }, { 2000, 300, 6, 3, 1, 900 } },
	  { { "branch_miss_ratio", "branch_mpki", "dtlb_mpki", "itlb_mpki" },
	    { 0.02, 3, 1.5, 0.5 } } },
	{ "neoverse-n2/5", { { "instructions", "dTLB-load-misses" }, { 2000, 900 } },
	  { { "dtlb_mpki" }, { 450 }, "first-level" } },
	{ "arm", { { "instructions", "branch-misses" }, { 2000, 8 } },
	  { { "branch_mpki" }, { 4 }, "never retired" } },
	{ "arm/5", ARM_COUNTS, { { SHARES }, { 0.25, 0.35, 0.08, 0.32 }, "generic" } },
	{ "neoverse-v1/8", ARM_COUNTS, { { SHARES }, { 0.13625, 0.21875, 0.145, 0.5 } } },
	{ "neoverse-n2/5", ARM_COUNTS, { { SHARES }, { 0.245, 0.335, 0.1, 0.32 } } },
	{ "neoverse-n2-early/5", ARM_COUNTS, { { SHARES }, { 0.045, 0.335, 0.14, 0.48 } } },
	{ "", { { "cycles", "instructions" }, { 400, 1000 } }, { { "ipc" }, { 2.5 } } },
	{ "", { { "cycles:uk", "instructions:uk" }, { 400, 1000 } }, { { "ipc" }, { 2.5 } } },
	{ "", { { "instructions", "cache-references", "cache-misses", "branches", "branch-misses",
		  "dTLB-load-misses", "iTLB-load-misses" }, { 2000, 40, 10, 300, 6, 3, 1 } },
	  { { "cache_miss_ratio", "cache_mpki", "branch_miss_ratio", "branch_mpki", "dtlb_mpki",
	      "itlb_mpki" }, { 0.25, 5, 0.02, 3, 1.5, 0.5 } } },
	{ "", { { "page-faults", "context-switches" }, { 0.002, 0.00001 } },
	  { { "faults_per_million", "switches_per_million" }, { 2000, 10 } } },
	/* None of these has a true metric. */
	{ "", { { "cycles:k", "instructions" }, { 400, 1000 } }, { { NULL }, { 0 } } },
	{ "", { { "cycles", "instructions" }, { 0, 1000 } }, { { NULL }, { 0 } } },
	{ "", { { "cycles", "instructions" }, { 400, NAN } }, { { NULL }, { 0 } } },
	{ "", ARM_COUNTS, { { NULL }, { 0 } } },
	{ "arm", ARM_COUNTS, { { NULL }, { 0 } } },
	{ "arm/0", ARM_COUNTS, { { NULL }, { 0 } } },
};
/* clang-format on */

static unsigned int
length(const struct figures *figures)
{
	unsigned int count = 0;

	while (count < MAX_NAMES - 1 && figures->names[count] != NULL)
		count++;
	return count;
}

static void
keep_metric(const struct rte_pmu_metric *metric, void *arg)
{
	struct figures *figures = arg;
	unsigned int at = length(figures);

	figures->names[at] = metric->name;
	figures->values[at] = metric->value;
	if (metric->caveat[0] != '\0')
		figures->caveat = metric->caveat;
}

static int
formulas_give_the_worked_numbers(void)
{
	for (size_t i = 0; i < RTE_DIM(examples); i++) {
		const struct figures *counts = &examples[i].counts, *want = &examples[i].metrics;
		struct figures got = { 0 };

		rte_pmu_metric_compute(examples[i].model, counts->names, counts->values,
				       length(counts), keep_metric, &got);
		TEST_ASSERT_EQUAL(length(&got), length(want), "example %zu", i);
		TEST_ASSERT(want->caveat == NULL ?
				    got.caveat == NULL :
				    got.caveat != NULL && strstr(got.caveat, want->caveat) != NULL,
			    "example %zu has the wrong caveat", i);
		for (unsigned int j = 0; j < length(want); j++)
			TEST_ASSERT(strcmp(got.names[j], want->names[j]) == 0 &&
					    fabs(got.values[j] - want->values[j]) < 1e-9,
				    "example %zu: %s is %g", i, got.names[j], got.values[j]);
	}
	return TEST_SUCCESS;
}

static int
every_caveat_fits_a_string_of_telemetry(void)
{
	for (const struct pmu_set_row *row = pmu_set_rows; row->set.name != NULL; row++)
		TEST_ASSERT(row->caveat == NULL || strlen(row->caveat) < RTE_TEL_MAX_STRING_LEN,
			    "%s", row->caveat);
	return TEST_SUCCESS;
}

struct expansion {
	struct pmu_event events[MAX_NAMES];
	struct figures counts;
	const char *set;
	unsigned int nb_metrics;
};

static int
keep_event(const char *item, void *arg)
{
	struct expansion *expansion = arg;
	unsigned int at = length(&expansion->counts);

	expansion->counts.names[at] = expansion->events[at].name;
	expansion->counts.values[at] = 1 + at;
	return pmu_event_resolve(item, 0, &expansion->events[at]);
}

static void
count_metric(const struct rte_pmu_metric *metric, void *arg)
{
	struct expansion *expansion = arg;

	expansion->nb_metrics += strcmp(metric->set, expansion->set) == 0;
}

static int
check_set(const char *model, const char *set, const char *modifier)
{
	struct expansion expansion = { .set = set };
	unsigned int want = strcmp(set, "@basic") == 0 ? 1 : 2;
	char list[64];
	int ret;

	snprintf(list, sizeof(list), "%s%s", set, modifier);
	ret = pmu_event_each(list, keep_event, NULL, &expansion);
	if (strcmp(set, "@topdown") == 0 && (model[0] == '\0' || strcmp(model, "arm") == 0)) {
		TEST_ASSERT(ret == -ENODEV && strstr(rte_pmu_last_error(), "lacks") != NULL, "%s",
			    rte_pmu_last_error());
		return TEST_SUCCESS;
	}
	if (strcmp(set, "@topdown") == 0)
		want = strncmp(model, "amd-", 4) == 0 ? 5 : 4;
	TEST_ASSERT_SUCCESS(ret, "%s", rte_pmu_last_error());
	rte_pmu_metric_compute(model, expansion.counts.names, expansion.counts.values,
			       length(&expansion.counts), count_metric, &expansion);
	TEST_ASSERT_EQUAL(expansion.nb_metrics, want, "%s gave %u", list, expansion.nb_metrics);
	return TEST_SUCCESS;
}

static int
sets_supply_their_formulas_here(void)
{
	const struct rte_pmu_metric_set *set;
	char model[64];

	rte_pmu_metric_get_model(model, sizeof(model));
	printf("Model of %s: \"%s\"\n", pmu_sysfs_root(), model);
	for (unsigned int i = 0; (set = rte_pmu_metric_set_get(i)) != NULL; i++)
		if (check_set(model, set->name, "") < 0 || check_set(model, set->name, ":uk") < 0)
			return TEST_FAILED;
	return TEST_SUCCESS;
}

/* The command's tests pass their sysfs trees in, as a pattern. */
static int
sets_supply_their_formulas_on_every_machine(void)
{
	const char *pattern = getenv("DPDK_TEST_TREES");
	int ret = sets_supply_their_formulas_here();
	glob_t trees;

	if (pattern == NULL)
		return ret;
	TEST_ASSERT_SUCCESS(glob(pattern, 0, NULL, &trees), "%s", pattern);
	for (size_t i = 0; ret == TEST_SUCCESS && i < trees.gl_pathc; i++) {
		setenv("RTE_PMU_SYSFS", trees.gl_pathv[i], 1);
		ret = sets_supply_their_formulas_here();
	}
	unsetenv("RTE_PMU_SYSFS");
	globfree(&trees);
	return ret;
}

/* clang-format off */
static struct unit_test_suite suite = {
	.suite_name = "metrics",
	.unit_test_cases = {
		TEST_CASE(formulas_give_the_worked_numbers),
		TEST_CASE(every_caveat_fits_a_string_of_telemetry),
		TEST_CASE(sets_supply_their_formulas_on_every_machine),
		TEST_CASES_END(),
	},
};
/* clang-format on */

static int
test_metric(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(metric_autotest, test_metric)
