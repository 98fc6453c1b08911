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

#define MAX_NAMES 12
#define MAX_EVENTS 48

struct figures {
	const char *names[MAX_NAMES];
	double values[MAX_NAMES];
	const char *caveat; /* A word of it, or NULL if there is none. */
};

/* clang-format off */
#define SHARES "frontend_bound", "backend_bound", "bad_speculation", "retiring"
#define INTEL_FOUR "topdown-retiring", "topdown-bad-spec", "topdown-fe-bound", "topdown-be-bound"
#define INTEL_ORDINARY "topdown.slots_p", "uops_retired.slots", "idq_uops_not_delivered.core", \
	"topdown.backend_bound_slots"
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
	{ "intel-sapphire",
	  { { INTEL_ORDINARY, "int_misc.uop_dropping" }, { 5000, 2000, 1000, 1750, 100 } },
	  { { SHARES }, { 0.18, 0.35, 0.07, 0.4 } } },
	{ "intel-icelake",
	  { { INTEL_ORDINARY, "int_misc.uop_dropping", "int_misc.clears_count" },
	    { 5000, 2000, 1000, 1750, 100, 10 } }, { { SHARES }, { 0.18, 0.36, 0.06, 0.4 } } },
	{ "", { { "cycles", "ref-cycles" }, { 1500, 2000 } }, { { "frequency_ratio" }, { 0.75 } } },
	{ "amd-zen5", { { "cycles", "ls_not_halted_p0_cyc" }, { 2500, 2000 } },
	  { { "frequency_ratio" }, { 1.25 } } },
	{ "", { { "msr/aperf/", "msr/mperf/" }, { 900, 1000 } }, { { "frequency_ratio" }, { 0.9 } } },
	/* None of these has a true metric. */
	{ "", { { "cycles:k", "instructions" }, { 400, 1000 } }, { { NULL }, { 0 } } },
	{ "", { { "cycles", "instructions" }, { 0, 1000 } }, { { NULL }, { 0 } } },
	{ "", { { "cycles", "instructions" }, { 400, NAN } }, { { NULL }, { 0 } } },
	{ "", ARM_COUNTS, { { NULL }, { 0 } } },
	{ "arm", ARM_COUNTS, { { NULL }, { 0 } } },
	{ "arm/0", ARM_COUNTS, { { NULL }, { 0 } } },
};

#define FETCH "frontend_bound", { "fetch_latency", "fetch_bandwidth" }
#define BACKEND "backend_bound", { "memory_bound", "core_bound" }
#define SPECULATION "bad_speculation", { "branch_mispredicts", "machine_clears" }
#define RETIRING "retiring", { "heavy_operations", "light_operations" }
#define INTEL_FETCH { "topdown.slots_p", "idq_uops_not_delivered.core", "int_misc.uop_dropping", \
	"idq_uops_not_delivered.cycles_0_uops_deliv.core" }
#define ICELAKE_STALLS "topdown.backend_bound_slots", "int_misc.clears_count", \
	"cycle_activity.stalls_mem_any", "exe_activity.bound_on_stores", \
	"cycle_activity.stalls_total", "exe_activity.1_ports_util", "exe_activity.2_ports_util"
#define ICELAKE_FLUSHES { INTEL_ORDINARY, "int_misc.uop_dropping", "int_misc.clears_count", \
	"branch-misses", "machine_clears.count" }
#define ICELAKE_DECODING { "topdown.slots_p", "uops_retired.slots", "uops_issued.any", \
	"idq.ms_uops", "idq.mite_uops", "uops_decoded.dec0", "uops_decoded.dec0_cycles" }
#define ZEN_FETCH { "cycles", "no_ops_from_frontend", "no_ops_from_frontend.cycles" }
#define ZEN_STALLS { "cycles", "backend_stalls", "ex_no_retire.load_not_complete", \
	"ex_no_retire.not_complete" }
#define ZEN_FLUSHES "cycles", "ex_ret_ops", "de_src_op_disp.all", "branch-misses"
#define ZEN_MICROCODE { "cycles", "ex_ret_ops", "ex_ret_ucode_ops" }
#define ARM_STALLS "cycles", "stall_slot_backend", "stall_backend"

/* Level 2, worked from the vendors' formulas. A part of NaN must not be given. */
static const struct split {
	const char *model;
	struct figures counts;
	const char *parent, *names[2];
	double values[2];
} splits[] = {
	/* 5 slots in each of 140 cycles, less 100 that were dropped, are 600 of the 1,000. */
	{ "intel-icelake", { INTEL_FETCH, { 5000, 1100, 100, 140 } }, FETCH, { 0.12, 0.08 } },
	{ "intel-sapphire-guest", { INTEL_FETCH, { 6000, 1260, 60, 160 } }, FETCH, { 0.15, 0.05 } },
	{ "intel-sapphire", { INTEL_FETCH, { 6000, 900, 60, 160 } }, FETCH, { 0.15, 0 } },
	{ "intel-sapphire", { INTEL_FETCH, { 6000, NAN, 60, 160 } }, FETCH, { 0.15, NAN } },
	{ "amd-zen4", { ZEN_FETCH, { 1000, 1200, 150 } }, FETCH, { 0.15, 0.05 } },
	{ "amd-zen5", { ZEN_FETCH, { 1000, 1600, 150 } }, FETCH, { 0.15, 0.05 } },
	{ "neoverse-v3/10",
	  { { "cycles", "stall_slot_frontend", "stall_frontend_flush", "stall_frontend",
	      "stall_frontend_membound", "stall_frontend_cpubound" }, { 1000, 2500, 30, 200, 150, 50 } },
	  "frontend_bound", { "fetch_memory", "fetch_core" }, { 0.165, 0.055 } },

	/* The back end has 0.36, and memory 310 + 50 of 400 + 110 + 0.4 * 100 + 50 cycles. */
	{ "intel-icelake", { { "slots", "uops_retired.slots", ICELAKE_STALLS },
	  { 5000, 2000, 1750, 10, 310, 50, 400, 110, 100 } }, BACKEND, { 0.216, 0.144 } },
	{ "intel-icelake-guest", { { "topdown.slots_p", "uops_retired.slots", ICELAKE_STALLS },
	  { 5000, 2000, 1750, NAN, 310, 50, 400, 110, 100 } }, BACKEND, { 0.21, 0.14 } },
	{ "intel-sapphire",
	  { { "topdown.slots_p", "topdown.backend_bound_slots", "topdown.memory_bound_slots" },
	    { 6000, 2400, 1800 } }, BACKEND, { 0.3, 0.1 } },
	{ "amd-zen4", { ZEN_STALLS, { 1000, 2280, 300, 400 } }, BACKEND, { 0.285, 0.095 } },
	{ "amd-zen5", { ZEN_STALLS, { 1000, 3040, 300, 400 } }, BACKEND, { 0.285, 0.095 } },
	/* As under a hypervisor that filters these events. */
	{ "amd-zen5", { ZEN_STALLS, { 1000, 3040, 0, 0 } }, BACKEND, { NAN, NAN } },
	{ "neoverse-v1/8", { { ARM_STALLS, "stall_backend_mem" }, { 1000, 3200, 300, 180 } },
	  BACKEND, { 0.24, 0.16 } },
	{ "neoverse-n2/5", { { ARM_STALLS, "stall_backend_mem", "br_mis_pred" },
	  { 1000, 1750, 300, 180, 5 } }, BACKEND, { 0.201, 0.134 } },
	{ "neoverse-v3/10", { { ARM_STALLS, "stall_backend_membound", "stall_backend_cpubound" },
	  { 1000, 3500, 300, 240, 60 } }, BACKEND, { 0.28, 0.07 } },

	{ "intel-icelake", { ICELAKE_FLUSHES, { 5000, 2000, 1000, 1750, 100, 10, 9, 1 } },
	  SPECULATION, { 0.054, 0.006 } },
	{ "intel-icelake-guest", { ICELAKE_FLUSHES, { 5000, 2000, 1000, 1750, 100, 0, 0, 0 } },
	  SPECULATION, { 0, 0 } },
	{ "intel-sapphire",
	  { { INTEL_ORDINARY, "int_misc.uop_dropping", "topdown.br_mispredict_slots" },
	    { 6000, 2400, 1260, 1800, 60, 480 } }, SPECULATION, { 0.08, 0.02 } },
	{ "amd-zen4", { { ZEN_FLUSHES, "resyncs_or_nc_redirects" }, { 1000, 1800, 2100, 8, 2 } },
	  SPECULATION, { 0.04, 0.01 } },
	{ "amd-zen5", { { ZEN_FLUSHES, "bp_redirects.resync" }, { 1000, 2400, 2800, 8, 2 } },
	  SPECULATION, { 0.04, 0.01 } },

	/* 0.8 of microcode's 250 retire, which is 0.04, and 25 in 500 of the 0.4 are 0.02. */
	{ "intel-icelake", { ICELAKE_DECODING, { 5000, 2000, 2500, 250, 500, 60, 35 } },
	  RETIRING, { 0.06, 0.34 } },
	/* A loop that never leaves the cache of decoded operations. */
	{ "intel-icelake", { ICELAKE_DECODING, { 5000, 2000, 2500, 250, 0, 0, 0 } },
	  RETIRING, { 0.04, 0.36 } },
	{ "intel-sapphire", { { "topdown.slots_p", "uops_retired.slots", "uops_retired.heavy" },
	  { 6000, 2400, 300 } }, RETIRING, { 0.05, 0.35 } },
	{ "amd-zen4", { ZEN_MICROCODE, { 1000, 1800, 180 } }, RETIRING, { 0.03, 0.27 } },
	{ "amd-zen5", { ZEN_MICROCODE, { 1000, 2400, 240 } }, RETIRING, { 0.03, 0.27 } },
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

static void
keep_part(const struct rte_pmu_metric *metric, void *arg)
{
	struct split *split = arg;

	for (size_t i = 0; i < RTE_DIM(split->names); i++)
		if (strcmp(metric->name, split->names[i]) == 0 && metric->is_share &&
		    strcmp(metric->parent, split->parent) == 0)
			split->values[i] = metric->value;
}

static int
level_2_gives_the_worked_numbers(void)
{
	for (size_t i = 0; i < RTE_DIM(splits); i++) {
		struct split got = splits[i];

		got.values[0] = got.values[1] = NAN;
		rte_pmu_metric_compute(got.model, got.counts.names, got.counts.values,
				       length(&got.counts), keep_part, &got);
		for (size_t j = 0; j < RTE_DIM(got.values); j++)
			TEST_ASSERT(isnan(splits[i].values[j]) ?
					    isnan(got.values[j]) :
					    fabs(got.values[j] - splits[i].values[j]) < 1e-9,
				    "split %zu: %s is %g", i, got.names[j], got.values[j]);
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
	struct pmu_event events[MAX_EVENTS];
	const char *names[MAX_EVENTS];
	double values[MAX_EVENTS];
	unsigned int count;
	const char *set;
	unsigned int nb_metrics;
};

static int
keep_event(const char *item, void *arg)
{
	struct expansion *expansion = arg;
	unsigned int at = expansion->count++;

	if (at == MAX_EVENTS)
		return -ENOSPC;
	expansion->names[at] = expansion->events[at].name;
	expansion->values[at] = 1 + at;
	return pmu_event_resolve(item, 0, &expansion->events[at]);
}

static void
count_metric(const struct rte_pmu_metric *metric, void *arg)
{
	struct expansion *expansion = arg;

	expansion->nb_metrics += strcmp(metric->set, expansion->set) == 0;
}

static bool
starts(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

/* The watchdog has the counter for cycles, or on AMD one of the six. Intel's limits are Linux's. */
static bool
fits_beside_the_watchdog(const char *model, const struct expansion *expansion)
{
	unsigned int general = 0, first_four = 0, first = 0;

	for (unsigned int i = 0; i < expansion->count; i++) {
		const struct pmu_event *event = &expansion->events[i];
		unsigned int code = event->pub.config[0] & 0xff,
			     whole = event->pub.config[0] & 0xffff;
		bool is_raw = event->pub.type == PERF_TYPE_RAW;

		if (starts(model, "intel") &&
		    (starts(event->name, "instructions") || starts(event->name, "ref-cycles") ||
		     (is_raw && code == 0)))
			continue;
		general++;
		first_four += !is_raw || (code < 0x90 && code != 0x0d && code != 0x0e) ||
			      (code >= 0xd0 && code <= 0xe6);
		first += is_raw && (whole == 0x04a4 || whole == 0x08a4);
	}
	if (starts(model, "intel-icelake") || starts(model, "intel-sapphire"))
		return general <= 8 && first_four <= 4 && first <= 1;
	if (starts(model, "amd-"))
		return general <= 5;
	/* Arm's level 1 needs every counter, and there the watchdog seldom has one. */
	return !starts(model, "neoverse") ||
	       general <= 6 + (strcmp(expansion->set, "@topdown") == 0);
}

static int
check_set(const char *model, const struct rte_pmu_metric_set *set, const char *modifier)
{
	struct expansion expansion = { .set = set->name };
	unsigned int want = 2;
	char list[64];
	int ret;

	snprintf(list, sizeof(list), "%s%s", set->name, modifier);
	/* It names sets that a CPU may lack, and each is checked by itself. */
	if (strcmp(set->name, "@all") == 0)
		return TEST_SUCCESS;
	ret = pmu_event_each(list, keep_event, NULL, &expansion);
	if (ret < 0 && (set->events[0] == '\0' || strcmp(set->events, "@topdown") == 0)) {
		TEST_ASSERT(ret == -ENODEV && strstr(rte_pmu_last_error(), "lacks") != NULL, "%s",
			    rte_pmu_last_error());
		return TEST_SUCCESS;
	}
	TEST_ASSERT_SUCCESS(ret, "%s", rte_pmu_last_error());
	if (set->events[0] == '@')
		return TEST_SUCCESS;
	if (strcmp(set->name, "@basic") == 0 || strcmp(set->name, "@frequency") == 0)
		want = 1;
	if (starts(set->name, "@topdown"))
		want = starts(model, "amd-") ? 5 : 4;
	rte_pmu_metric_compute(model, expansion.names, expansion.values, expansion.count,
			       count_metric, &expansion);
	TEST_ASSERT_EQUAL(expansion.nb_metrics, want, "%s gave %u", list, expansion.nb_metrics);
	TEST_ASSERT(fits_beside_the_watchdog(model, &expansion), "%s does not fit", list);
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
		if (check_set(model, set, "") < 0 || check_set(model, set, ":uk") < 0)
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
		TEST_CASE(level_2_gives_the_worked_numbers),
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
