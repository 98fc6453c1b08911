/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Instructions per read in the arm64 guest, for the library and for the other ways to read. */

#include <papi.h>
#include <sys/mman.h>

#include <rte_eal.h>
#include <rte_pmu_trace.h>
#include <rte_trace.h>

#include "bench.h"

#define CONFIG1_RDPMC 0x2
/* Events that QEMU's PMU has. */
#define EVENTS "instructions,cycles,r23,r24"
#define NB_EVENTS 4

/* Not constants: a program learns its indexes at run time. */
static unsigned int event;
static unsigned int group_size;

static uint64_t values[NB_EVENTS];
static int plain_fd, papi_set = PAPI_NULL;
static long long papi_values[2];
static const volatile struct perf_event_mmap_page *plain_page;

/* What the manual page of perf_event_open(2) describes, without its scaling for multiplexing. */
static inline uint64_t
plain_read(const volatile struct perf_event_mmap_page *page)
{
	uint64_t count;
	uint32_t seq;

	do {
		uintptr_t pmc;

		seq = page->lock;
		count = page->offset;
		if (page->cap_user_rdpmc && __rte_pmu_pmc_select(page->index, &pmc)) {
			unsigned int shift = 64 - page->pmc_width;

			count += (int64_t)(__rte_pmu_pmc_read(pmc) << shift) >> shift;
		}
	} while (page->lock != seq);
	return count;
}

/* Longer than the 10 us for which the hook trusts that EAL is still running. */
static __attribute__((noinline)) void
pause_a_while(void)
{
	for (unsigned int i = 0; i < 5000; i++)
		bench_sink = i;
}

BENCH_LOOP(loop_read, bench_sink = rte_pmu_read(event))
BENCH_LOOP(loop_ordered, bench_sink = rte_pmu_read_ordered(event))
BENCH_LOOP(loop_group, bench_sink = rte_pmu_read_group(values, group_size))
BENCH_LOOP(loop_hook, rte_pmu_trace_read(event))
BENCH_LOOP(loop_hook_group, rte_pmu_trace_group())
BENCH_LOOP(loop_pause, pause_a_while())
BENCH_LOOP(loop_pause_hook, (pause_a_while(), rte_pmu_trace_read(event)))
BENCH_LOOP(loop_plain, bench_sink = plain_read(plain_page))
BENCH_LOOP(loop_syscall, bench_sink = read(plain_fd, values, sizeof(values[0])))
BENCH_LOOP(loop_papi, bench_sink = PAPI_read(papi_set, papi_values))

static void
measure_library(int meter)
{
	double one;

	bench_require(rte_pmu_init() == 0 && rte_pmu_add_events(EVENTS) == NB_EVENTS,
		      rte_pmu_last_error());
	event = rte_pmu_add_event("instructions");
	bench_row("rte_pmu_read", bench_per_round(meter, loop_read), 1, 24);
	bench_row("rte_pmu_read_ordered", bench_per_round(meter, loop_ordered), 1, 0);
	bench_require(bench_sink != 0, "the reads failed");

	group_size = 1;
	one = bench_per_round(meter, loop_group);
	bench_row("rte_pmu_read_group, one counter", one, 1, 0);
	group_size = NB_EVENTS;
	bench_row("each further counter in rte_pmu_read_group",
		  (bench_per_round(meter, loop_group) - one) / (NB_EVENTS - 1), 1, 16);
	bench_require(bench_sink == 0, "the group reads failed");

	bench_require(rte_trace_pattern("lib.pmu.read", false) == 1, "there is no trace point");
	bench_row("trace hook off", bench_per_round(meter, loop_hook), 1, 8);
	rte_trace_pattern("lib.pmu.read", true);
	bench_row("trace hook on", bench_per_round(meter, loop_hook), 1, 80);
	bench_row("trace hook on, over 10 us after the last",
		  bench_per_round(meter, loop_pause_hook) - bench_per_round(meter, loop_pause), 1,
		  0);
	bench_row("rte_pmu_trace_group, four counters", bench_per_round(meter, loop_hook_group), 1,
		  0);
	rte_pmu_fini();
}

static void
measure_kernel_interface(int meter)
{
	int meter_with_kernel = bench_open_instructions(true);

	plain_fd = bench_open((struct perf_event_attr){ .config = PERF_COUNT_HW_INSTRUCTIONS,
							.config1 = CONFIG1_RDPMC,
							.exclude_kernel = 1 },
			      -1);
	plain_page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, plain_fd, 0);
	bench_require(plain_page != MAP_FAILED && plain_page->index != 0, "no user access");
	bench_row("the plain loop of perf_event_open(2)", bench_per_round(meter, loop_plain), 1, 0);
	bench_row("a bare read(2), the kernel's share included",
		  bench_per_round(meter_with_kernel, loop_syscall), 1, 0);
	munmap((void *)(uintptr_t)plain_page, getpagesize());
	close(plain_fd);
	close(meter_with_kernel);
}

static void
measure_papi(int meter)
{
	static const char *const names[] = { "perf::INSTRUCTIONS", "perf::CYCLES" };
	double cost[2];

	bench_require(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT &&
			      PAPI_create_eventset(&papi_set) == PAPI_OK,
		      "PAPI does not start");
	for (unsigned int i = 0; i < 2; i++) {
		bench_require(PAPI_add_named_event(papi_set, names[i]) == PAPI_OK &&
				      PAPI_start(papi_set) == PAPI_OK,
			      "PAPI does not count");
		cost[i] = bench_per_round(meter, loop_papi);
		bench_require(bench_sink == PAPI_OK, "PAPI_read failed");
		PAPI_stop(papi_set, papi_values);
	}
	bench_row("PAPI_read", cost[0], 1, 0);
	bench_row("each further counter in PAPI_read", cost[1] - cost[0], 1, 0);
}

int
main(int argc, char **argv)
{
	int meter;

	bench_require(rte_eal_init(argc, argv) >= 0, "EAL does not start");
	meter = bench_open_instructions(false);
	printf("Instructions per call, loop included (arm64 guest, shared library)\n");
	measure_library(meter);
	measure_kernel_interface(meter);
	measure_papi(meter);
	return bench_missed;
}
