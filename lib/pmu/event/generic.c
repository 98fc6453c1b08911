/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <string.h>

#include <rte_string_fns.h>

#include "base/error.h"
#include "event/event.h"

#define HW(id) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id
#define SW(id) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id
#define PMU_TYPE_SHIFT 32

/* clang-format off */
static const struct generic {
	const char *names[2];
	uint32_t type;
	uint64_t config;
	struct {
		const char *name;
		uint16_t code;
	} arm; /* The architected event that Arm's driver counts for it. */
	const char *description;
} generics[] = {
	{ { "cycles", "cpu-cycles" }, HW(CPU_CYCLES), { "cpu_cycles", 0x11 },
		"Core clock cycles" },
	{ { "instructions" }, HW(INSTRUCTIONS), { "inst_retired", 0x08 }, "Instructions retired" },
	{ { "cache-references" }, HW(CACHE_REFERENCES), { "l1d_cache", 0x04 },
		"Cache accesses; the CPU decides the level" },
	{ { "cache-misses" }, HW(CACHE_MISSES), { "l1d_cache_refill", 0x03 },
		"Cache misses; the CPU decides the level" },
	{ { "branches", "branch-instructions" }, HW(BRANCH_INSTRUCTIONS), { "br_retired", 0x21 },
		"Branches retired" },
	{ { "branch-misses" }, HW(BRANCH_MISSES), { "br_mis_pred", 0x10 }, "Mispredicted branches" },
	{ { "bus-cycles" }, HW(BUS_CYCLES), { "bus_cycles", 0x1d }, "Bus clock cycles" },
	{ { "stalled-cycles-frontend", "idle-cycles-frontend" }, HW(STALLED_CYCLES_FRONTEND),
		{ "stall_frontend", 0x23 }, "Cycles in which the front end issued nothing" },
	{ { "stalled-cycles-backend", "idle-cycles-backend" }, HW(STALLED_CYCLES_BACKEND),
		{ "stall_backend", 0x24 }, "Cycles in which the back end retired nothing" },
	{ { "ref-cycles" }, HW(REF_CPU_CYCLES), { 0 }, "Cycles at the reference frequency" },
	{ { "cpu-clock" }, SW(CPU_CLOCK), { 0 }, "Time on the CPU, by the CPU's timer" },
	{ { "task-clock" }, SW(TASK_CLOCK), { 0 }, "Time on the CPU, by the thread's clock" },
	{ { "page-faults", "faults" }, SW(PAGE_FAULTS), { 0 }, "Page faults" },
	{ { "context-switches", "cs" }, SW(CONTEXT_SWITCHES), { 0 }, "Times the CPU was given up" },
	{ { "cpu-migrations", "migrations" }, SW(CPU_MIGRATIONS), { 0 }, "Moves to another CPU" },
	{ { "minor-faults" }, SW(PAGE_FAULTS_MIN), { 0 }, "Page faults that needed no I/O" },
	{ { "major-faults" }, SW(PAGE_FAULTS_MAJ), { 0 }, "Page faults that needed I/O" },
	{ { "alignment-faults" }, SW(ALIGNMENT_FAULTS), { 0 }, "Unaligned accesses that trapped" },
	{ { "emulation-faults" }, SW(EMULATION_FAULTS), { 0 }, "Instructions the kernel emulated" },
	{ { "dummy" }, SW(DUMMY), { 0 }, "Counts nothing" },
	{ { "cgroup-switches" }, PERF_TYPE_SOFTWARE, PMU_SW_CGROUP_SWITCHES, { 0 },
		"Switches to a thread of another cgroup" },
};

/*
 * Cache events are CACHE-OPERATION[-RESULT]. A row's place is the kernel's number, and its first
 * name is the usual one. perf's "L2" for the last level is left out, as it would mislead.
 */
#define SPELLINGS 5
static const char *const caches[][SPELLINGS] = {
	{ "L1-dcache", "l1-data", "l1-d", "l1d" },
	{ "L1-icache", "l1-instruction", "l1-i", "l1i" },
	{ "LLC" },
	{ "dTLB", "d-tlb", "data-tlb" },
	{ "iTLB", "i-tlb", "instruction-tlb" },
	{ "branch", "bpu", "btb", "bpc" },
	{ "node" },
};
static const char *const operations[][SPELLINGS] = {
	{ "load", "loads", "read" },
	{ "store", "stores", "write" },
	{ "prefetch", "prefetches", "speculative-read", "speculative-load" },
};
static const char *const results[][SPELLINGS] = {
	{ "refs", "reference", "ops", "access" },
	{ "misses", "miss" },
};
/* clang-format on */

/* The row whose word starts *name, or -1. Moves *name past the word and its dash. */
static int
take_word(const char **name, const char *const rows[][SPELLINGS], size_t nb_rows)
{
	for (size_t row = 0; row < nb_rows; row++) {
		for (size_t i = 0; i < SPELLINGS && rows[row][i] != NULL; i++) {
			const char *rest = pmu_name_after(*name, rows[row][i]);

			if (rest == NULL)
				continue;
			if (*rest == '\0' || (pmu_name_fold(*rest) == '-' && rest[1] != '\0')) {
				*name = rest + (*rest != '\0');
				return (int)row;
			}
		}
	}
	return -1;
}

static bool
cache_has(int cache, int operation)
{
	if (cache == PERF_COUNT_HW_CACHE_ITLB || cache == PERF_COUNT_HW_CACHE_BPU)
		return operation == PERF_COUNT_HW_CACHE_OP_READ;
	return cache != PERF_COUNT_HW_CACHE_L1I || operation != PERF_COUNT_HW_CACHE_OP_WRITE;
}

static void
cache_name(char *name, size_t size, int cache, int operation, bool misses)
{
	snprintf(name, size, "%s-%s%s", caches[cache][0], operations[operation][!misses],
		 misses ? "-misses" : "");
}

static bool
cache_resolve(const char *name, struct pmu_event *event)
{
	int cache = take_word(&name, caches, RTE_DIM(caches));
	int operation = take_word(&name, operations, RTE_DIM(operations));
	int result = take_word(&name, results, RTE_DIM(results));

	if (cache < 0 || *name != '\0' || (operation < 0 && result < 0))
		return false;
	operation = RTE_MAX(operation, PERF_COUNT_HW_CACHE_OP_READ);
	result = RTE_MAX(result, PERF_COUNT_HW_CACHE_RESULT_ACCESS);
	if (!cache_has(cache, operation))
		return false;
	cache_name(event->name, sizeof(event->name), cache, operation, result);
	event->pub.type = PERF_TYPE_HW_CACHE;
	event->pub.config[0] = cache | operation << 8 | result << 16;
	return true;
}

static const struct generic *
generic_find(const char *name)
{
	for (size_t i = 0; i < RTE_DIM(generics); i++)
		for (size_t j = 0; j < 2 && generics[i].names[j] != NULL; j++)
			if (pmu_name_equal(name, generics[i].names[j]))
				return &generics[i];
	return NULL;
}

const char *
pmu_generic_synonym(const char *name)
{
	const struct generic *generic = generic_find(name);

	return generic != NULL && generic->names[1] != NULL ? generic->names[1] : name;
}

/* Give the kernel more than the generic number, where that alone would not do. */
static int
aim_at_core(const struct generic *generic, struct pmu_desc *core, struct pmu_event *event)
{
	bool hybrid = pmu_sysfs_nb_cores() > 1;
	uint32_t type = event->pub.type;
	const char *alias = NULL;
	int ret = 0;

	/*
	 * Arm's own codes always work. Its driver learnt the extended type only in Linux 6.6, and
	 * in 6.1 it takes branches for PC_WRITE_RETIRED, which Neoverse cores lack.
	 */
	if (generic != NULL && generic->arm.name != NULL && strncmp(core->name, "cpu", 3) != 0 &&
	    (hybrid || generic->config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS))
		ret = pmu_sysfs_find(core, PMU_EVENTS, generic->arm.name, &alias);
	if (ret < 0 || (alias == NULL && !hybrid))
		return ret;
	ret = pmu_event_set_pmu(event, core);
	if (alias != NULL) {
		event->pub.config[0] = generic->arm.code;
	} else {
		/* Where cores differ, a generic event must say which PMU it is for. */
		event->pub.config[0] |= (uint64_t)event->pub.type << PMU_TYPE_SHIFT;
		event->pub.type = type;
	}
	return ret;
}

int
pmu_generic_resolve(const char *name, struct pmu_desc *core, struct pmu_event *event)
{
	const struct generic *generic = generic_find(name);

	if (pmu_name_equal(name, "tsc")) {
		strcpy(event->name, "tsc");
		strcpy(event->pmu, "dpdk");
		event->pub.type = UINT32_MAX;
		event->pub.flags = RTE_PMU_EVENT_F_TSC;
		event->pub.description = "Elapsed time, in ticks of DPDK's cycle counter";
		return 0;
	}
	if (generic != NULL) {
		rte_strscpy(event->name, generic->names[0], sizeof(event->name));
		event->pub.type = generic->type;
		event->pub.config[0] = generic->config;
		event->pub.description = generic->description;
	} else if (!cache_resolve(name, event)) {
		return -ENOENT;
	}
	if (event->pub.type == PERF_TYPE_SOFTWARE) {
		strcpy(event->pmu, "software");
		if (event->pub.config[0] <= PERF_COUNT_SW_TASK_CLOCK)
			strcpy(event->unit, "ns");
		return 0;
	}
	event->pub.flags = RTE_PMU_EVENT_F_CORE;
	rte_strscpy(event->pmu, core != NULL ? core->name : "cpu", sizeof(event->pmu));
	return core != NULL ? aim_at_core(generic, core, event) : 0;
}

int
pmu_generic_names(bool aliases, pmu_name_cb cb, void *arg)
{
	int ret = cb("tsc", arg);
	char name[64];

	for (size_t i = 0; ret == 0 && i < RTE_DIM(generics); i++) {
		ret = cb(generics[i].names[0], arg);
		if (ret == 0 && aliases && generics[i].names[1] != NULL)
			ret = cb(generics[i].names[1], arg);
	}
	for (int i = 0; ret == 0 && i < (int)RTE_DIM(caches) * 6; i++) {
		cache_name(name, sizeof(name), i / 6, i / 2 % 3, i % 2);
		if (cache_has(i / 6, i / 2 % 3))
			ret = cb(name, arg);
	}
	return ret;
}
