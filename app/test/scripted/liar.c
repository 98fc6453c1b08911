/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * "dpdk-pmu check" over the scripted kernel, on a core that is healthy or that tells one lie.
 *
 * usage: dpdk-test-liar LIE [check's options]
 *
 * The loads are not run: each is turned into what a plausible core would count for it.
 * RTE_PMU_SYSFS says which core that is.
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include <rte_cycles.h>

#include "base/perf.h"
#include "commands.h"
#include "kernel.h"
#include "verify/bench.h"

#define SKIP 77
#define CACHE(cache, result) \
	(PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_##result << 16)
#define ALL_LOADS 0x81d0
#define WIDTH 6
#define TURBO 1.25

enum quantity {
	NOTHING,
	CYCLES,
	INSTRUCTIONS,
	BRANCHES,
	BRANCH_MISSES,
	READS,
	CACHE_MISSES,
	TLB_MISSES,
	FAULTS,
	/* In slots. */
	RETIRING,
	SPECULATION,
	FRONTEND,
	BACKEND,
	/* The first part of three of those, and a count of machine clears. */
	HEAVY,
	LATENCY,
	MEMORY,
	CLEARS,
	/* Worked out from those. */
	SLOTS,
	DISPATCHED,
	STALLED,
	MISPREDICTED,
	MICROCODE_ISSUED,
	/* In cycles. */
	NOMINAL,
	FRONTEND_CYCLES,
	LATENCY_CYCLES,
	BANDWIDTH_CYCLES,
	BACKEND_CYCLES,
	MEMORY_CYCLES,
	CORE_CYCLES,
	NB_QUANTITIES,
};

/* clang-format off */
/* For one round. A flushed line brings its neighbour, and a page walk misses the cache too. */
static const double rounds_of[][NB_QUANTITIES] = {
	[LOAD_LOOP] =          { 0,  10, 50, 1,   0, 0,   0, 0, 0, 49,  0,  2,    9,  0,  1 },
	[LOAD_CHAIN] =         { 0,  48, 50, 1,   0, 0,   0, 0, 0, 49,  0,  2,  237,  0,  1 },
	[LOAD_STEADY_BRANCH] = { 0,   4, 11, 2,   0, 0,   0, 0, 0, 10,  0,  1,   13 },
	[LOAD_RANDOM_BRANCH] = { 0,  12,  9, 2, 0.5, 0,   0, 0, 0,  8, 24, 30,   10,  0, 24 },
	[LOAD_WARM_LINE] =     { 0,  10, 12, 1,   0, 1,   0, 0, 0, 11,  0,  1,   48 },
	[LOAD_COLD_LINE] =     { 0, 400, 12, 1,   0, 1, 2.1, 1, 0, 11,  0,  1, 2388,  0,  1, 2300 },
	[LOAD_COLD_PAGE] =     { 0,  60, 12, 1,   0, 1, 0.1, 1, 0, 11,  0,  1,  348 },
	[LOAD_FRESH_PAGE] =    { 0,  90,  8, 1,   0, 0,   1, 1, 1,  8,  9, 99,  424 },
	[LOAD_SLEEP] =         { 0,  90, 30, 6,   1, 4,   1, 1, 0, 30, 10, 99,  401 },
	[LOAD_PRODUCTS] =      { 0,  48, 48, 16,  0, 0,   0, 0, 0, 32,  0,  0,  256 },
	[LOAD_NEAR_JUMPS] =    { 0,  36, 68, 35,  0, 0,   0, 0, 0, 68,  0, 146,   2,  0, 12 },
	[LOAD_FAR_JUMPS] =     { 0, 900, 196, 195, 0, 0,  0, 0, 0, 196, 0, 5200,  4,  0, 4200 },
	[LOAD_MICROCODE] =     { 0,  96, 18, 1,   0, 0,   0, 0, 0, 129, 0, 99,  348, 128, 60 },
	[LOAD_SELF_WRITING] =  { 0, 200,  4, 1,   0, 0,   0, 0, 0,  4, 296, 600, 300, 0, 500, 90, 1 },
};

static const struct {
	uint32_t type; /* PERF_TYPE_RAW stands for the core PMU's own codes. */
	uint64_t config;
	enum quantity quantity;
} events[] = {
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, CYCLES },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, INSTRUCTIONS },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, BRANCHES },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, BRANCH_MISSES },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, CACHE_MISSES },
	{ PERF_TYPE_RAW, ALL_LOADS, READS },
	{ PERF_TYPE_HW_CACHE, CACHE(L1D, MISS), CACHE_MISSES },
	{ PERF_TYPE_HW_CACHE, CACHE(DTLB, MISS), TLB_MISSES },
	{ PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, FAULTS },
	/* Intel, from Ice Lake on. */
	{ PERF_TYPE_RAW, 0x0400, SLOTS }, { PERF_TYPE_RAW, 0x8000, RETIRING },
	{ PERF_TYPE_RAW, 0x8100, SPECULATION }, { PERF_TYPE_RAW, 0x8200, FRONTEND },
	{ PERF_TYPE_RAW, 0x8300, BACKEND },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES, NOMINAL },
	{ PERF_TYPE_RAW, 0x01a4, SLOTS }, { PERF_TYPE_RAW, 0x02c2, RETIRING },
	{ PERF_TYPE_RAW, 0x019c, FRONTEND }, { PERF_TYPE_RAW, 0x02a4, BACKEND },
	/* Ice Lake. */
	{ PERF_TYPE_RAW, 0x500019c, LATENCY_CYCLES }, { PERF_TYPE_RAW, 0x10401c3, CLEARS },
	{ PERF_TYPE_RAW, 0x140014a3, MEMORY_CYCLES }, { PERF_TYPE_RAW, 0x40004a3, BACKEND_CYCLES },
	{ PERF_TYPE_RAW, 0x010e, DISPATCHED }, { PERF_TYPE_RAW, 0x3079, MICROCODE_ISSUED },
	/* Sapphire Rapids. */
	{ PERF_TYPE_RAW, 0x600019c, LATENCY_CYCLES }, { PERF_TYPE_RAW, 0x10a4, MEMORY },
	{ PERF_TYPE_RAW, 0x08a4, MISPREDICTED }, { PERF_TYPE_RAW, 0x01c2, HEAVY },
	/* Zen 4. */
	{ PERF_TYPE_RAW, 0x1060001a0, LATENCY_CYCLES }, { PERF_TYPE_RAW, 0x96, CLEARS },
	{ PERF_TYPE_RAW, 0xa2d6, MEMORY_CYCLES }, { PERF_TYPE_RAW, 0x02d6, BACKEND_CYCLES },
	{ PERF_TYPE_RAW, 0x1000000c2, HEAVY },
	{ PERF_TYPE_RAW, 0x76, CYCLES }, { PERF_TYPE_RAW, 0xc1, RETIRING },
	{ PERF_TYPE_RAW, 0x07aa, DISPATCHED }, { PERF_TYPE_RAW, 0x1000001a0, FRONTEND },
	{ PERF_TYPE_RAW, 0x100001ea0, BACKEND },
	/* Arm. */
	{ PERF_TYPE_RAW, 0x11, CYCLES }, { PERF_TYPE_RAW, 0x08, INSTRUCTIONS },
	{ PERF_TYPE_RAW, 0x21, BRANCHES }, { PERF_TYPE_RAW, 0x10, BRANCH_MISSES },
	{ PERF_TYPE_RAW, 0x3a, RETIRING }, { PERF_TYPE_RAW, 0x3b, DISPATCHED },
	{ PERF_TYPE_RAW, 0x3d, BACKEND }, { PERF_TYPE_RAW, 0x3e, FRONTEND },
	{ PERF_TYPE_RAW, 0x3f, STALLED }, { PERF_TYPE_RAW, 0x4005, MEMORY_CYCLES },
	{ PERF_TYPE_RAW, 0x23, FRONTEND_CYCLES }, { PERF_TYPE_RAW, 0x24, BACKEND_CYCLES },
	{ PERF_TYPE_RAW, 0x8158, LATENCY_CYCLES }, { PERF_TYPE_RAW, 0x8160, BANDWIDTH_CYCLES },
	{ PERF_TYPE_RAW, 0x8164, MEMORY_CYCLES }, { PERF_TYPE_RAW, 0x816a, CORE_CYCLES },
};

/* Lies that multiply some quantities. The others are where lies() is called. */
static const struct {
	const char *name;
	enum quantity first, last;
	double factor;
} factors[] = {
	{ "no-cycles", CYCLES, CYCLES, 0 },
	{ "no-instructions", INSTRUCTIONS, INSTRUCTIONS, 0 },
	{ "no-branches", BRANCHES, BRANCHES, 0 },
	{ "no-branch-misses", BRANCH_MISSES, BRANCH_MISSES, 0 },
	{ "no-cache-misses", CACHE_MISSES, CACHE_MISSES, 0 },
	{ "no-tlb-misses", TLB_MISSES, TLB_MISSES, 0 },
	{ "few-instructions", INSTRUCTIONS, INSTRUCTIONS, 0.99 },
	{ "doubled-cycles", CYCLES, CYCLES, 2 },
	{ "doubled-branch-misses", BRANCH_MISSES, BRANCH_MISSES, 2 },
	{ "doubled-shares", RETIRING, BACKEND, 2 },
	{ "doubled-backend", BACKEND, BACKEND, 2 },
	{ "no-heavy", HEAVY, HEAVY, 0 },
	{ "no-latency", LATENCY, LATENCY, 0 },
	{ "no-memory", MEMORY, MEMORY, 0 },
	{ "no-clears", CLEARS, CLEARS, 0 },
	{ "slow-reference", NOMINAL, NOMINAL, 0.5 },
};
/* clang-format on */

static const char *lie;
static double work[NB_QUANTITIES]; /* Of the latest load. */
static long switches;
static struct perf_event_mmap_page *pages[4]; /* The latest to be mapped. */
static unsigned int nb_pages, nb_hardware;

static bool
lies(const char *name)
{
	return strcmp(lie, name) == 0;
}

static uint64_t
rate(const struct perf_event_attr *attr)
{
	uint32_t type = RTE_MIN(attr->type, (uint32_t)PERF_TYPE_RAW);

	for (size_t i = 0; i < RTE_DIM(events); i++)
		if (events[i].type == type && events[i].config == attr->config)
			return (uint64_t)(int64_t)work[events[i].quantity];
	return 0;
}

/* The kernel takes back what the latest load counted of these quantities. */
static void
lose(enum quantity first, enum quantity last)
{
	for (enum quantity i = 0; i < NB_QUANTITIES; i++)
		work[i] = i >= first && i <= last ? -work[i] : 0;
	kernel_work(1);
}

static void
go_to_sleep(void)
{
	if (lies("lost-at-sleep"))
		lose(INSTRUCTIONS, INSTRUCTIONS);
	if (lies("lost-slots"))
		lose(SLOTS, SLOTS);
	switches += 1 + lies("lost-switches");
	kernel_switch();
	for (size_t i = 0; lies("stale-offset") && i < RTE_DIM(pages); i++)
		if (pages[i] != NULL && pages[i]->index != 0)
			pages[i]->offset += 20000;
}

static void
derive_level2(void)
{
	double flushes = work[BRANCH_MISSES] + work[CLEARS];

	work[MISPREDICTED] = work[SPECULATION] * (flushes > 0 ? work[BRANCH_MISSES] / flushes : 1);
	work[MICROCODE_ISSUED] = work[HEAVY] * work[DISPATCHED] / work[RETIRING];
	work[FRONTEND_CYCLES] = work[FRONTEND] / WIDTH;
	work[LATENCY_CYCLES] = work[LATENCY] / WIDTH;
	work[BANDWIDTH_CYCLES] = work[FRONTEND_CYCLES] - work[LATENCY_CYCLES];
	work[BACKEND_CYCLES] = work[BACKEND] / WIDTH;
	work[MEMORY_CYCLES] = work[MEMORY] / WIDTH;
	work[CORE_CYCLES] = work[BACKEND_CYCLES] - work[MEMORY_CYCLES];
}

KERNEL_WRAPPED(load_run);

void
__wrap_load_run(struct load *load __rte_unused, enum load_kind kind, unsigned long rounds)
{
	const double *round = rounds_of[kind];
	uint64_t start = rte_rdtsc();

	for (unsigned long i = 0; kind == LOAD_SLEEP && i < rounds; i++)
		go_to_sleep();
	for (enum quantity i = 0; i < NB_QUANTITIES; i++)
		work[i] = round[i] * (double)rounds;
	work[SLOTS] = WIDTH * work[CYCLES];
	work[NOMINAL] = work[CYCLES] / TURBO;
	/* The frequency is judged by real time. */
	while (kind == LOAD_PRODUCTS && (double)(rte_rdtsc() - start) < work[NOMINAL])
		continue;
	for (enum quantity i = RETIRING; lies("frozen-shares") && i <= BACKEND; i++)
		work[i] = work[SLOTS] / 4;
	work[STALLED] = work[FRONTEND] + work[BACKEND];
	for (size_t i = 0; i < RTE_DIM(factors); i++)
		for (enum quantity j = factors[i].first; j <= factors[i].last; j++)
			work[j] *= lies(factors[i].name) ? factors[i].factor : 1;
	work[DISPATCHED] = work[RETIRING] + work[SPECULATION];
	derive_level2();
	if (lies("reads-as-misses"))
		work[CACHE_MISSES] = work[READS];
	if (lies("software-stops") && nb_hardware > 0)
		work[FAULTS] = 0;
	kernel_work(1);
	/* The interrupt with which the kernel widens a short counter. */
	if (kernel.width == 32 && !lies("lost-at-wrap"))
		kernel_overflow(PERF_COUNT_HW_INSTRUCTIONS);
}

/* The callers' sched_setaffinity() is the scripted kernel's, so a move is seen from above. */
KERNEL_WRAPPED(bench_move);

bool
__wrap_bench_move(struct bench *bench, int cpu)
{
	if (lies("lost-at-move"))
		lose(INSTRUCTIONS, INSTRUCTIONS);
	kernel_raise(PERF_COUNT_SW_CPU_MIGRATIONS, 1);
	return __real_bench_move(bench, cpu);
}

int __wrap_getrusage(int who, struct rusage *usage);

int
__wrap_getrusage(int who __rte_unused, struct rusage *usage)
{
	*usage = (struct rusage){ .ru_nvcsw = switches };
	return 0;
}

KERNEL_WRAPPED(pmu_perf_open);
KERNEL_WRAPPED(pmu_perf_map);
KERNEL_WRAPPED(pmu_perf_unmap);

/* Intel's driver counts the generic event for loads with one that fits only some counters. */
int
__wrap_pmu_perf_open(union pmu_attr *attr, pid_t pid, int cpu, int group_fd)
{
	union pmu_attr mapped = *attr;

	/* Only a core is scripted, and no socket. */
	if (pid < 0)
		return -EACCES;
	if (attr->perf.type == PERF_TYPE_HW_CACHE && attr->perf.config == CACHE(L1D, ACCESS)) {
		mapped.perf.type = PERF_TYPE_RAW;
		mapped.perf.config = ALL_LOADS;
	}
	return __real_pmu_perf_open(&mapped, pid, cpu, group_fd);
}

struct perf_event_mmap_page *
__wrap_pmu_perf_map(int fd, unsigned int data_pages)
{
	struct perf_event_mmap_page *page = __real_pmu_perf_map(fd, data_pages);

	nb_hardware += page != NULL && page->cap_user_rdpmc;
	return pages[nb_pages++ % RTE_DIM(pages)] = page;
}

void
__wrap_pmu_perf_unmap(struct perf_event_mmap_page *page, unsigned int data_pages)
{
	for (size_t i = 0; i < RTE_DIM(pages); i++)
		pages[i] = pages[i] != page ? pages[i] : NULL;
	nb_hardware -= page != NULL && page->cap_user_rdpmc;
	__real_pmu_perf_unmap(page, data_pages);
}

int
main(int argc, char **argv)
{
	if (argc < 2)
		return EXIT_USAGE;
	if (!kernel_reset())
		return SKIP;
	lie = argv[1];
	kernel.rate = rate;
	kernel.counters = 8;
	kernel.width = lies("short-counters") || lies("lost-at-wrap") ? 32 : 48;
	kernel.no_rdpmc = lies("no-rdpmc");
	kernel.rdpmc_ns = lies("trapped-rdpmc") ? 1500 : 10;
	kernel_set_cpus(0, 1);
	cli_command = &check_command;
	return check_command.run(argc - 1, argv + 1);
}
