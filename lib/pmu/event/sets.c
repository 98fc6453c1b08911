/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include "event/sets.h"

/* clang-format off */
#define BRANCH(events) { "@branch", "Mispredicted branches", "instructions,branches," events }
#define BRANCH_RATES(misses) { \
	{ "branch_miss_ratio", true, misses " / branches" }, \
	{ "branch_mpki", false, "1000 * " misses " / instructions" } }
#define TLB(events) { "@tlb", "TLB misses", "instructions," events }
#define TLB_RATES(data, code) { \
	{ "dtlb_mpki", false, "1000 * " data " / instructions" }, \
	{ "itlb_mpki", false, "1000 * " code " / instructions" } }

#define TOPDOWN(events) { "@topdown", "Where the pipeline's slots go (top-down, level 1)", events }
/* The slots that each share has, of all. */
#define SHARES(all, frontend, backend, bad_speculation, retiring) \
	{ "frontend_bound", true, "( " frontend " ) / " all }, \
	{ "backend_bound", true, "( " backend " ) / " all }, \
	{ "bad_speculation", true, "( " bad_speculation " ) / " all }, \
	{ "retiring", true, "( " retiring " ) / " all }
#define REST(all, a, b, c) all " - ( " a " + " b " + " c " )"
#define SHARES_BAD_IS_REST(all, frontend, backend, retiring) \
	SHARES(all, frontend, backend, REST(all, frontend, backend, retiring), retiring)

#define INTEL_FOUR "topdown-retiring,topdown-bad-spec,topdown-fe-bound,topdown-be-bound"
#define INTEL_SHARES(all) \
	{ SHARES(all, "topdown-fe-bound", "topdown-be-bound", "topdown-bad-spec", "topdown-retiring") }
#define INTEL_UNCORRECTED \
	"Top-down lacks Intel's corrections for dropped operations and clears, so bad_speculation " \
	"may be off."
/* Slots of dropped operations, and on Ice Lake five for each clear, are booked in the wrong share. */
#define ICELAKE_EXTRA ",cpu/event=0x0d,umask=0x10,name=int_misc.uop_dropping/," \
	"cpu/event=0x0d,umask=0x01,cmask=1,edge,name=int_misc.clears_count/"
#define SAPPHIRE_EXTRA ",cpu/event=0xad,umask=0x10,name=int_misc.uop_dropping/"
#define DROPPED " - int_misc.uop_dropping"
#define CLEARS " + 5 * int_misc.clears_count"
#define INTEL_SLOTS(model, extra, clears) { TOPDOWN("slots," INTEL_FOUR extra), model, NULL, NULL, \
	{ SHARES_BAD_IS_REST("slots", "topdown-fe-bound" DROPPED, "topdown-be-bound" clears, \
		"topdown-retiring") } }
#define INTEL_GUEST(model, extra, clears) { \
	TOPDOWN("cpu/event=0xa4,umask=0x01,name=topdown.slots_p/," \
		"cpu/event=0xc2,umask=0x02,name=uops_retired.slots/," \
		"cpu/event=0x9c,umask=0x01,name=idq_uops_not_delivered.core/," \
		"cpu/event=0xa4,umask=0x02,name=topdown.backend_bound_slots/" extra), \
	model, NULL, NULL, \
	{ SHARES_BAD_IS_REST("topdown.slots_p", "idq_uops_not_delivered.core" DROPPED, \
		"topdown.backend_bound_slots" clears, "uops_retired.slots") } }

#define SKYLAKE_THREE "topdown-slots-issued,topdown-slots-retired,topdown-fetch-bubbles"
#define SKYLAKE_SHARES(all, recovery) { SHARES(all, "topdown-fetch-bubbles", \
	REST(all, "topdown-fetch-bubbles", "topdown-slots-issued", recovery), \
	"topdown-slots-issued - topdown-slots-retired + " recovery, "topdown-slots-retired") }
#define SKYLAKE(model, caveat) { \
	TOPDOWN("topdown-total-slots," SKYLAKE_THREE ",topdown-recovery-bubbles"), model, NULL, \
	caveat, SKYLAKE_SHARES("topdown-total-slots", "topdown-recovery-bubbles") }

/* The fifth share is the rest of the slots. A sixth event would not fit beside the NMI watchdog. */
#define ZEN(model, cycles, all) { \
	TOPDOWN(cycles ",cpu/event=0xc1,name=ex_ret_ops/," \
		"cpu/event=0xaa,umask=0x07,name=de_src_op_disp.all/," \
		"cpu/event=0x1a0,umask=0x01,name=no_ops_from_frontend/," \
		"cpu/event=0x1a0,umask=0x1e,name=backend_stalls/"), model, NULL, NULL, { \
	SHARES(all, "no_ops_from_frontend", "backend_stalls", "de_src_op_disp.all - ex_ret_ops", \
		"ex_ret_ops"), \
	{ "smt_contention", true, \
		"1 - ( no_ops_from_frontend + backend_stalls + de_src_op_disp.all ) / " all } } }

#define EVERY_ARM "arm neoverse-v1 neoverse-n2 neoverse-n2-early neoverse-v3 ampereone"
/* W is the core's width in slots. */
#define WIDE "( W * cycles )"
/* By code, since KVM hides these names from its guests. */
#define ARM_BACKEND "cpu/event=0x3d,name=stall_slot_backend/"
#define ARM_SIX "cycles,cpu/event=0x3f,name=stall_slot/,cpu/event=0x3e,name=stall_slot_frontend/," \
	ARM_BACKEND ",op_spec,op_retired"
#define ARM_USED(excess) " * ( " WIDE " - stall_slot" excess " )"
/* Each of frontend, backend and bad moves the slots that follow a flush from share to share. */
#define ARM(model, caveat, seventh, excess, frontend, backend, bad) { \
	TOPDOWN(ARM_SIX seventh), model, NULL, caveat, { SHARES(WIDE, \
		"stall_slot_frontend" frontend, "stall_slot_backend" backend, \
		"( 1 - op_retired / op_spec )" ARM_USED(excess) bad, \
		"op_retired / op_spec" ARM_USED(excess)) } }
#define MISSES(cycles) " " cycles " * W * br_mis_pred"

const struct pmu_set_row pmu_set_rows[] = {
	{ { "@basic", "Instructions per cycle", "cycles,instructions" }, NULL, NULL, NULL, {
		{ "ipc", false, "instructions / cycles" } } },

	{ { "@cache", "Cache misses", "instructions,cache-references,cache-misses" },
		NULL, NULL, NULL, {
		{ "cache_miss_ratio", true, "cache-misses / cache-references" },
		{ "cache_mpki", false, "1000 * cache-misses / instructions" } } },

	{ BRANCH("br_mis_pred_retired"), EVERY_ARM, "br_mis_pred_retired", NULL,
		BRANCH_RATES("br_mis_pred_retired") },
	{ BRANCH("branch-misses"), EVERY_ARM, NULL,
		"On Arm, branch-misses includes branches that never retired, so branch_miss_ratio "
		"and branch_mpki are high.", BRANCH_RATES("branch-misses") },
	{ BRANCH("branch-misses"), NULL, NULL, NULL, BRANCH_RATES("branch-misses") },

	{ TLB("dtlb_walk,itlb_walk"), EVERY_ARM, "dtlb_walk", NULL,
		TLB_RATES("dtlb_walk", "itlb_walk") },
	{ TLB("dTLB-load-misses,iTLB-load-misses"), EVERY_ARM, NULL,
		"dtlb_mpki and itlb_mpki count refills of Arm's first-level TLBs here, which far "
		"outnumber page walks.", TLB_RATES("dTLB-load-misses", "iTLB-load-misses") },
	{ TLB("dTLB-load-misses,iTLB-load-misses"), NULL, NULL, NULL,
		TLB_RATES("dTLB-load-misses", "iTLB-load-misses") },

	{ { "@os", "Page faults and context switches", "page-faults,context-switches" },
		NULL, NULL, NULL, {
		{ "faults_per_million", false, "1000000 * page-faults" },
		{ "switches_per_million", false, "1000000 * context-switches" } } },

	INTEL_SLOTS("intel-icelake", ICELAKE_EXTRA, CLEARS),
	INTEL_SLOTS("intel-sapphire", SAPPHIRE_EXTRA, ""),
	{ TOPDOWN("slots," INTEL_FOUR), "intel-icelake intel-sapphire", NULL, INTEL_UNCORRECTED,
		INTEL_SHARES("slots") },
	INTEL_GUEST("intel-icelake-guest", ICELAKE_EXTRA, CLEARS),
	INTEL_GUEST("intel-sapphire-guest", SAPPHIRE_EXTRA, ""),
	{ TOPDOWN("cycles," INTEL_FOUR), "intel-atom", NULL, NULL, INTEL_SHARES(WIDE) },
	/* Its event for bad speculation leaves some kinds of clear out. */
	{ TOPDOWN("cycles,topdown-retiring,topdown-fe-bound,topdown-be-bound"), "intel-gracemont",
		NULL, NULL, { SHARES_BAD_IS_REST(WIDE, "topdown-fe-bound", "topdown-be-bound",
			"topdown-retiring") } },
	/* With neither slots nor a width, this serves both kinds of core in a hybrid CPU. */
	{ TOPDOWN(INTEL_FOUR), "intel", NULL, INTEL_UNCORRECTED,
		INTEL_SHARES("( topdown-retiring + topdown-bad-spec + topdown-fe-bound + "
			"topdown-be-bound )") },
	/*
	 * With SMT on, the kernel gives each thread half of the core's slots, and so its events for
	 * them and for recovery have a scale of 2. A thread that has the core to itself has all 4.
	 */
	{ TOPDOWN("cycles," SKYLAKE_THREE
		",cpu/topdown-recovery-bubbles,any=0,name=thread-recovery-bubbles/"),
		"intel-skylake", NULL,
		"Top-down assumes that the lcore's SMT sibling is idle. The slots that a busy one "
		"takes count as backend_bound.",
		SKYLAKE_SHARES("( 4 * cycles )", "2 * thread-recovery-bubbles") },
	SKYLAKE("intel-skylake",
		"If SMT was on, top-down assumes a busy sibling. With an idle one, all shares but "
		"backend_bound are doubled."),
	SKYLAKE("intel-skylake-nosmt", NULL),

	ZEN("amd-zen4", "cycles", "( 6 * cycles )"),
	/* Stored runs have the cycles under AMD's name. */
	ZEN("amd-zen4", "cpu/event=0x76,name=ls_not_halted_cyc/", "( 6 * ls_not_halted_cyc )"),
	ZEN("amd-zen5", "cycles", "( 8 * cycles )"),

	ARM("arm", "Top-down uses Arm's generic formulas, without the corrections that some cores need.",
		",br_mis_pred", "", "", "", ""),
	ARM("neoverse-v1", NULL, ",br_mis_pred", "", MISSES("- 4"), "", MISSES("+ 4")),
	ARM("neoverse-n2", NULL, ",br_mis_pred", "", MISSES("- 1"), MISSES("- 3"), MISSES("+ 4")),
	/* It counts one stalled slot too many in each cycle. */
	ARM("neoverse-n2-early", NULL, ",br_mis_pred", " + cycles", " - cycles" MISSES("- 1"),
		MISSES("- 3"), MISSES("+ 4")),
	ARM("neoverse-v3", NULL, ",cpu/event=0x8162,name=stall_frontend_flush/", "",
		" - W * stall_frontend_flush", "", " + W * stall_frontend_flush"),
	/* An erratum spoils its counts of the front end's stalls. */
	{ TOPDOWN("cycles," ARM_BACKEND ",op_spec,op_retired"), "ampereone", NULL, NULL,
		{ SHARES(WIDE, WIDE " - op_spec - stall_slot_backend", "stall_slot_backend",
			"op_spec - op_retired", "op_retired") } },
	/* For a CPU that no row above is for. */
	{ TOPDOWN(""), NULL, NULL, NULL, { { NULL, false, NULL } } },

	{ { NULL, NULL, NULL }, NULL, NULL, NULL, { { NULL, false, NULL } } },
};
/* clang-format on */
