/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include "event/sets.h"

/* clang-format off */
/* An event by its code, to follow another in a list. */
#define RAW(terms, name) ",cpu/" terms ",name=" name "/"
/* For a CPU that no row above is for. */
#define LACKED(set, cpus) { set(""), NULL, NULL, cpus }
#define LEVEL_2 "a Xeon from Ice Lake to Granite Rapids, AMD's Zen 4 or Zen 5"

#define FREQUENCY(events) { "@frequency", "The core's clock against its nominal one", events }
#define RATIO(cycles, nominal) { { "frequency_ratio", false, cycles " / " nominal } }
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

#define TOPDOWN1(events) { "@topdown1", \
	"Top-down, level 1, with ordinary counters on a core that has the choice", events }
#define TOPDOWN2(sets) { "@topdown2", "Top-down, levels 1 and 2", sets }
#define FRONTEND(events) { "@frontend", "The parts of frontend_bound (top-down, level 2)", events }
#define BACKEND(events) { "@backend", "The parts of backend_bound (top-down, level 2)", events }
#define SPECULATION(events) \
	{ "@speculation", "The parts of bad_speculation (top-down, level 2)", events }
#define RETIRING(events) { "@retiring", "The parts of retiring (top-down, level 2)", events }
/* Of all slots, a share of level 1 has the whole. Its first part has some, and its second the rest. */
#define PARTS(parent, first, second, all, whole, some) { \
	{ first, true, "( " some " ) / " all, parent }, \
	{ second, true, "max ( 0 , " whole " - ( " some " ) ) / " all, parent } }
#define FETCH_PARTS(...) PARTS("frontend_bound", "fetch_latency", "fetch_bandwidth", __VA_ARGS__)
#define BACKEND_PARTS(...) PARTS("backend_bound", "memory_bound", "core_bound", __VA_ARGS__)
#define SPECULATION_PARTS(...) \
	PARTS("bad_speculation", "branch_mispredicts", "machine_clears", __VA_ARGS__)
#define RETIRING_PARTS(...) PARTS("retiring", "heavy_operations", "light_operations", __VA_ARGS__)
#define BY_RATIO(parts, all, whole, ratio) parts(all, whole, "( " whole " ) * " ratio)
#define FLUSHED(name, all, wasted, own, clears) { name, true, \
	"( " wasted " ) * " own " // ( branch-misses + " clears " ) / " all, "bad_speculation" }
#define BY_FLUSHES(all, wasted, clears) { \
	FLUSHED("branch_mispredicts", all, wasted, "branch-misses", clears), \
	FLUSHED("machine_clears", all, wasted, clears, clears) }

#define INTEL_FOUR "topdown-retiring,topdown-bad-spec,topdown-fe-bound,topdown-be-bound"
#define INTEL_SHARES(all) \
	{ SHARES(all, "topdown-fe-bound", "topdown-be-bound", "topdown-bad-spec", "topdown-retiring") }
#define INTEL_UNCORRECTED \
	"Top-down lacks Intel's corrections for dropped operations and clears, so bad_speculation " \
	"may be off."
/* Slots of dropped operations, and on Ice Lake five for each clear, are booked in the wrong share. */
#define ICELAKE_DROPPING RAW("event=0x0d,umask=0x10", "int_misc.uop_dropping")
#define ICELAKE_CLEARS RAW("event=0x0d,umask=0x01,cmask=1,edge", "int_misc.clears_count")
#define ICELAKE_EXTRA ICELAKE_DROPPING ICELAKE_CLEARS
#define SAPPHIRE_EXTRA RAW("event=0xad,umask=0x10", "int_misc.uop_dropping")
#define DROPPED " - int_misc.uop_dropping"
#define CLEARS " + 5 * int_misc.clears_count"
#define INTEL_SLOTS(model, extra, clears) { TOPDOWN("slots," INTEL_FOUR extra), model, NULL, NULL, \
	{ SHARES_BAD_IS_REST("slots", "topdown-fe-bound" DROPPED, "topdown-be-bound" clears, \
		"topdown-retiring") } }

/* The same slots in ordinary counters, which a KVM guest has too, and which rdpmc can read. */
#define ICELAKE "intel-icelake intel-icelake-guest"
#define SAPPHIRE "intel-sapphire intel-sapphire-guest"
#define INTEL_ALL "cpu/event=0xa4,umask=0x01,name=topdown.slots_p/"
#define INTEL_RETIRED RAW("event=0xc2,umask=0x02", "uops_retired.slots")
#define INTEL_UNFED RAW("event=0x9c,umask=0x01", "idq_uops_not_delivered.core")
#define INTEL_BLOCKED RAW("event=0xa4,umask=0x02", "topdown.backend_bound_slots")
#define INTEL_LEVEL1 INTEL_ALL INTEL_RETIRED INTEL_UNFED INTEL_BLOCKED
#define INTEL_ORDINARY(set, model, extra, clears) { set(INTEL_LEVEL1 extra), model, NULL, NULL, \
	{ SHARES_BAD_IS_REST("topdown.slots_p", "idq_uops_not_delivered.core" DROPPED, \
		"topdown.backend_bound_slots" clears, "uops_retired.slots") } }
#define INTEL_WASTED(clears) "max ( 0 , " REST("topdown.slots_p", \
	"idq_uops_not_delivered.core" DROPPED, "topdown.backend_bound_slots" clears, \
	"uops_retired.slots") " )"
#define INTEL_FRONTEND(model, dropping, width) { \
	FRONTEND(INTEL_ALL INTEL_UNFED dropping RAW("event=0x9c,umask=0x01,cmask=" width, \
		"idq_uops_not_delivered.cycles_0_uops_deliv.core")), model, NULL, NULL, \
	FETCH_PARTS("topdown.slots_p", "idq_uops_not_delivered.core" DROPPED, \
		width " * idq_uops_not_delivered.cycles_0_uops_deliv.core" DROPPED) }
/* It has no count of the memory's slots, so they are reckoned from cycles in which little ran. */
#define ICELAKE_BACKEND(model, caveat, events, all, clears) { \
	BACKEND(events INTEL_RETIRED INTEL_BLOCKED \
		RAW("event=0xa3,umask=0x14,cmask=20", "cycle_activity.stalls_mem_any") \
		RAW("event=0xa3,umask=0x04,cmask=4", "cycle_activity.stalls_total") \
		RAW("event=0xa6,umask=0x40,cmask=2", "exe_activity.bound_on_stores") \
		RAW("event=0xa6,umask=0x02", "exe_activity.1_ports_util") \
		RAW("event=0xa6,umask=0x04", "exe_activity.2_ports_util")), model, NULL, caveat, \
	BY_RATIO(BACKEND_PARTS, all, "topdown.backend_bound_slots" clears, \
		"( cycle_activity.stalls_mem_any + exe_activity.bound_on_stores ) / " \
		"( cycle_activity.stalls_total + exe_activity.1_ports_util + uops_retired.slots / " all \
		" * exe_activity.2_ports_util + exe_activity.bound_on_stores )") }

#define SKYLAKE_THREE "topdown-slots-issued,topdown-slots-retired,topdown-fetch-bubbles"
#define SKYLAKE_SHARES(all, recovery) { SHARES(all, "topdown-fetch-bubbles", \
	REST(all, "topdown-fetch-bubbles", "topdown-slots-issued", recovery), \
	"topdown-slots-issued - topdown-slots-retired + " recovery, "topdown-slots-retired") }
#define SKYLAKE(model, caveat) { \
	TOPDOWN("topdown-total-slots," SKYLAKE_THREE ",topdown-recovery-bubbles"), model, NULL, \
	caveat, SKYLAKE_SHARES("topdown-total-slots", "topdown-recovery-bubbles") }

#define ZEN_RETIRED RAW("event=0xc1", "ex_ret_ops")
#define ZEN_DISPATCHED RAW("event=0xaa,umask=0x07", "de_src_op_disp.all")
#define ZEN_UNFED RAW("event=0x1a0,umask=0x01", "no_ops_from_frontend")
#define ZEN_BLOCKED RAW("event=0x1a0,umask=0x1e", "backend_stalls")
#define ZEN_ALL(width) "( " width " * cycles )"
/* The fifth share is the rest of the slots. A sixth event would not fit beside the NMI watchdog. */
#define ZEN(model, cycles, all) { \
	TOPDOWN(cycles ZEN_RETIRED ZEN_DISPATCHED ZEN_UNFED ZEN_BLOCKED), model, NULL, NULL, { \
	SHARES(all, "no_ops_from_frontend", "backend_stalls", "de_src_op_disp.all - ex_ret_ops", \
		"ex_ret_ops"), \
	{ "smt_contention", true, \
		"1 - ( no_ops_from_frontend + backend_stalls + de_src_op_disp.all ) / " all } } }
#define ZEN_FRONTEND(model, width) { \
	FRONTEND("cycles" ZEN_UNFED \
		RAW("event=0x1a0,umask=0x01,cmask=" width, "no_ops_from_frontend.cycles")), \
	model, NULL, NULL, \
	FETCH_PARTS(ZEN_ALL(width), "no_ops_from_frontend", width " * no_ops_from_frontend.cycles") }
#define ZEN_BACKEND(model, width) { \
	BACKEND("cycles" ZEN_BLOCKED RAW("event=0xd6,umask=0xa2", "ex_no_retire.load_not_complete") \
		RAW("event=0xd6,umask=0x02", "ex_no_retire.not_complete")), model, NULL, NULL, \
	BY_RATIO(BACKEND_PARTS, ZEN_ALL(width), "backend_stalls", \
		"ex_no_retire.load_not_complete / ex_no_retire.not_complete") }
#define ZEN_SPECULATION(model, width, terms, restarts) { \
	SPECULATION("cycles" ZEN_RETIRED ZEN_DISPATCHED ",branch-misses" RAW(terms, restarts)), \
	model, NULL, NULL, BY_FLUSHES(ZEN_ALL(width), "de_src_op_disp.all - ex_ret_ops", restarts) }
#define ZEN_RETIRING(model, width) { \
	RETIRING("cycles" ZEN_RETIRED RAW("event=0x1c2", "ex_ret_ucode_ops")), model, NULL, NULL, \
	RETIRING_PARTS(ZEN_ALL(width), "ex_ret_ops", "ex_ret_ucode_ops") }

#define EVERY_ARM "arm neoverse-v1 neoverse-n2 neoverse-n2-early neoverse-v3 ampereone"
/* W is the core's width in slots. */
#define WIDE "( W * cycles )"
/* By code, since KVM hides these names from its guests. */
#define ARM_UNFED RAW("event=0x3e", "stall_slot_frontend")
#define ARM_BLOCKED RAW("event=0x3d", "stall_slot_backend")
#define ARM_FLUSH RAW("event=0x8162", "stall_frontend_flush")
#define ARM_SIX "cycles" RAW("event=0x3f", "stall_slot") ARM_UNFED ARM_BLOCKED ",op_spec,op_retired"
#define ARM_USED(excess) " * ( " WIDE " - stall_slot" excess " )"
/* Each of frontend, backend and bad moves the slots that follow a flush from share to share. */
#define ARM(model, caveat, seventh, excess, frontend, backend, bad) { \
	TOPDOWN(ARM_SIX seventh), model, NULL, caveat, { SHARES(WIDE, \
		"stall_slot_frontend" frontend, "stall_slot_backend" backend, \
		"( 1 - op_retired / op_spec )" ARM_USED(excess) bad, \
		"op_retired / op_spec" ARM_USED(excess)) } }
#define MISSES(cycles) " " cycles " * W * br_mis_pred"
#define ARM_STALLS "cycles" ARM_BLOCKED RAW("event=0x24", "stall_backend")
#define ARM_MEMORY(model, extra, backend) { \
	BACKEND(ARM_STALLS RAW("event=0x4005", "stall_backend_mem") extra), model, NULL, \
	"On this core, memory_bound has only the waits for what misses L2. Shorter ones count as " \
	"core_bound.", BY_RATIO(BACKEND_PARTS, WIDE, "stall_slot_backend" backend, \
		"stall_backend_mem / stall_backend") }
/* N3 and V3 have an event for each part of an end's stalled cycles. */
#define ARM_PART(name, end, slots, kind) { name, true, \
	"( " slots " ) * stall_" end "_" kind " / stall_" end " / " WIDE, end "_bound" }
#define V3_UNFED "stall_slot_frontend - W * stall_frontend_flush"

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
	INTEL_ORDINARY(TOPDOWN, "intel-icelake-guest", ICELAKE_EXTRA, CLEARS),
	INTEL_ORDINARY(TOPDOWN, "intel-sapphire-guest", SAPPHIRE_EXTRA, ""),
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
	ARM("neoverse-v3", NULL, ARM_FLUSH, "",
		" - W * stall_frontend_flush", "", " + W * stall_frontend_flush"),
	/* An erratum spoils its counts of the front end's stalls. */
	{ TOPDOWN("cycles" ARM_BLOCKED ",op_spec,op_retired"), "ampereone", NULL, NULL,
		{ SHARES(WIDE, WIDE " - op_spec - stall_slot_backend", "stall_slot_backend",
			"op_spec - op_retired", "op_retired") } },
	LACKED(TOPDOWN, "an Intel core from Sandy Bridge or Goldmont on, AMD's Zen 4 or Zen 5, or Arm "
		"cores of one kind that count stalled slots"),

	INTEL_ORDINARY(TOPDOWN1, "intel-icelake", ICELAKE_EXTRA, CLEARS),
	INTEL_ORDINARY(TOPDOWN1, "intel-sapphire", SAPPHIRE_EXTRA, ""),
	{ TOPDOWN1("@topdown") },

	{ TOPDOWN2("@topdown1,@frontend,@backend,@speculation,@retiring"),
		ICELAKE " " SAPPHIRE " amd-zen4 amd-zen5" },
	{ TOPDOWN2("@topdown1,@frontend,@backend"), "neoverse-v3" },
	{ TOPDOWN2("@topdown1,@backend"), "neoverse-v1 neoverse-n2 neoverse-n2-early" },
	LACKED(TOPDOWN2, LEVEL_2 ", or a Neoverse from V1 on"),

	INTEL_FRONTEND(ICELAKE, ICELAKE_DROPPING, "5"),
	INTEL_FRONTEND(SAPPHIRE, SAPPHIRE_EXTRA, "6"),
	ZEN_FRONTEND("amd-zen4", "6"),
	ZEN_FRONTEND("amd-zen5", "8"),
	{ FRONTEND("cycles" ARM_UNFED ARM_FLUSH RAW("event=0x23", "stall_frontend")
		RAW("event=0x8158", "stall_frontend_membound")
		RAW("event=0x8160", "stall_frontend_cpubound")), "neoverse-v3", NULL, NULL, {
		ARM_PART("fetch_memory", "frontend", V3_UNFED, "membound"),
		ARM_PART("fetch_core", "frontend", V3_UNFED, "cpubound") } },
	LACKED(FRONTEND, LEVEL_2 ", or Neoverse N3 or V3"),

	/* Intel's formula has nine events for eight counters, and a guest has none fixed for slots. */
	ICELAKE_BACKEND("intel-icelake", NULL, "slots" ICELAKE_CLEARS, "slots", CLEARS),
	ICELAKE_BACKEND("intel-icelake-guest",
		"In an Ice Lake guest, memory_bound and core_bound lack five slots for each "
		"mispredict or clear, and so are a little low.", INTEL_ALL, "topdown.slots_p", ""),
	{ BACKEND(INTEL_ALL INTEL_BLOCKED RAW("event=0xa4,umask=0x10", "topdown.memory_bound_slots")),
		SAPPHIRE, NULL, NULL, BACKEND_PARTS("topdown.slots_p", "topdown.backend_bound_slots",
			"topdown.memory_bound_slots") },
	ZEN_BACKEND("amd-zen4", "6"),
	ZEN_BACKEND("amd-zen5", "8"),
	ARM_MEMORY("neoverse-v1", "", ""),
	ARM_MEMORY("neoverse-n2 neoverse-n2-early", ",br_mis_pred", MISSES("- 3")),
	{ BACKEND(ARM_STALLS RAW("event=0x8164", "stall_backend_membound")
		RAW("event=0x816a", "stall_backend_cpubound")), "neoverse-v3", NULL, NULL, {
		ARM_PART("memory_bound", "backend", "stall_slot_backend", "membound"),
		ARM_PART("core_bound", "backend", "stall_slot_backend", "cpubound") } },
	LACKED(BACKEND, LEVEL_2 ", or a Neoverse from V1 on"),

	{ SPECULATION(INTEL_LEVEL1 ICELAKE_EXTRA ",branch-misses"
		RAW("event=0xc3,umask=0x01,cmask=1,edge", "machine_clears.count")), ICELAKE, NULL, NULL,
		BY_FLUSHES("topdown.slots_p", INTEL_WASTED(CLEARS), "machine_clears.count") },
	/* The event for all of bad speculation would need the same counter as this one. */
	{ SPECULATION(INTEL_LEVEL1 SAPPHIRE_EXTRA
		RAW("event=0xa4,umask=0x08", "topdown.br_mispredict_slots")), SAPPHIRE, NULL, NULL,
		SPECULATION_PARTS("topdown.slots_p", INTEL_WASTED(""), "topdown.br_mispredict_slots") },
	ZEN_SPECULATION("amd-zen4", "6", "event=0x96", "resyncs_or_nc_redirects"),
	ZEN_SPECULATION("amd-zen5", "8", "event=0x9f,umask=0x01", "bp_redirects.resync"),
	LACKED(SPECULATION, LEVEL_2),

	/* Microcode's operations, and those of instructions that only the first decoder can take. */
	{ RETIRING(INTEL_ALL INTEL_RETIRED RAW("event=0x0e,umask=0x01", "uops_issued.any")
		RAW("event=0x79,umask=0x30", "idq.ms_uops") RAW("event=0x79,umask=0x04", "idq.mite_uops")
		RAW("event=0x56,umask=0x01", "uops_decoded.dec0")
		RAW("event=0x56,umask=0x01,cmask=1", "uops_decoded.dec0_cycles")), ICELAKE, NULL, NULL,
		BY_RATIO(RETIRING_PARTS, "topdown.slots_p", "uops_retired.slots",
			"( idq.ms_uops / uops_issued.any + "
			"( uops_decoded.dec0 - uops_decoded.dec0_cycles ) // idq.mite_uops )") },
	{ RETIRING(INTEL_ALL INTEL_RETIRED RAW("event=0xc2,umask=0x01", "uops_retired.heavy")),
		SAPPHIRE, NULL, NULL,
		RETIRING_PARTS("topdown.slots_p", "uops_retired.slots", "uops_retired.heavy") },
	ZEN_RETIRING("amd-zen4", "6"),
	ZEN_RETIRING("amd-zen5", "8"),
	LACKED(RETIRING, LEVEL_2),

	{ FREQUENCY("cycles,ref-cycles"), NULL, "ref-cycles", NULL, RATIO("cycles", "ref-cycles") },
	/* Older kernels have no name for it. */
	{ FREQUENCY("cycles" RAW("event=0x120,umask=0x01", "ls_not_halted_p0_cyc")),
		"amd-zen4 amd-zen5", NULL, NULL, RATIO("cycles", "ls_not_halted_p0_cyc") },
	LACKED(FREQUENCY, "an x86 core that counts its nominal clock"),
	/* Only for runs that ask for these, since each read is a system call and needs privilege. */
	{ FREQUENCY("msr/aperf/,msr/mperf/"), NULL, NULL, NULL, RATIO("msr/aperf/", "msr/mperf/") },

	{ { "@all", "Every set that this machine has, in turns",
		"@basic,@cache,@branch,@tlb,@os,@frequency,@topdown1,@topdown2" } },

	{ { NULL, NULL, NULL }, NULL, NULL, NULL, { { NULL, false, NULL } } },
};
/* clang-format on */
