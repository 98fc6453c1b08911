/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* A region's instructions per call in the arm64 guest, beside PAPI's, and its memory. */

#include <malloc.h>
#include <papi.h>

#include <rte_eal.h>
#include <rte_pmu_region.h>
#include <rte_random.h>

#include "bench.h"

#define BURST 32
#define NB_REGIONS 4

/* Not constants: a program learns these at run time. */
static int region, outer, span, lap;
static unsigned int items;

static int papi_set = PAPI_NULL;
static long long papi_values[2];

BENCH_LOOP(loop_region, (rte_pmu_region_begin(region), rte_pmu_region_end(region, items)))
BENCH_LOOP(loop_lap, bench_sink = rte_pmu_region_lap(region, span, items))
BENCH_LOOP(loop_handle, bench_sink = rte_pmu_lap_end(lap, region, span, items))
BENCH_LOOP(loop_split, (rte_pmu_region_split(region, span, items),
			bench_sink = rte_pmu_region_lap(region, span, 0)))
BENCH_LOOP(loop_papi,
	   bench_sink = PAPI_read(papi_set, papi_values) | PAPI_read(papi_set, papi_values))

/* Every event must have been read in every busy call, or the figures would be of less work. */
static uint64_t
overhead_of_last_event(void)
{
	const struct rte_pmu_region_stats *stats;
	struct rte_pmu_snapshot *snapshot;
	uint64_t overhead;

	bench_require(rte_pmu_snapshot_take(&snapshot) > 0, rte_pmu_last_error());
	stats = rte_pmu_snapshot_get(snapshot, 0);
	bench_require(stats->calls >= BENCH_ROUNDS && stats->unread_calls + stats->mistakes == 0,
		      "the calls were not measured");
	overhead = stats->figures[stats->nb_figures - 1]->overhead;
	rte_pmu_snapshot_free(snapshot);
	return overhead;
}

static void
start(const char *events)
{
	bench_require(rte_pmu_init() == 0 && (events == NULL || rte_pmu_add_events(events) > 0),
		      rte_pmu_last_error());
	region = rte_pmu_region_register("region");
	outer = rte_pmu_region_register("outer");
	span = rte_pmu_region_register_span(region, "span");
	lap = rte_pmu_lap_register("bench");
	items = BURST;
}

static void
measure_library(int meter)
{
	start("cycles,instructions");
	bench_row("begin and end, two counters", bench_per_round(meter, loop_region), 1, 200);
	bench_row("  of which inside the region", (double)overhead_of_last_event(), 1, 0);
	rte_pmu_region_begin(outer);
	bench_row("  nested in another region", bench_per_round(meter, loop_region), 1, 0);
	rte_pmu_region_end(outer, 1);
	bench_row("a lap, two counters", bench_per_round(meter, loop_lap), 1, 0);
	bench_row("  with a handle", bench_per_round(meter, loop_handle), 1, 0);
	bench_row("a split and a lap, two counters", bench_per_round(meter, loop_split), 1, 0);
	items = 0;
	bench_row("begin and end, two counters, idle", bench_per_round(meter, loop_region), 1, 0);
	items = BURST;
	rte_pmu_region_set_ordered(0);
	bench_row("begin and end, two counters, unordered", bench_per_round(meter, loop_region), 1,
		  0);
	rte_pmu_fini();

	start("r23,r24,cycles,instructions");
	bench_row("begin and end, four counters", bench_per_round(meter, loop_region), 1, 0);
	overhead_of_last_event();
	rte_pmu_fini();

	start(NULL);
	bench_row("begin and end, time alone", bench_per_round(meter, loop_region), 1, 0);
	bench_row("a lap, time alone", bench_per_round(meter, loop_lap), 1, 0);
	bench_row("a split and a lap, time alone", bench_per_round(meter, loop_split), 1, 0);
	overhead_of_last_event();
	rte_pmu_fini();
}

/* What the process has mapped for data, less what malloc() holds in hand. */
static double
kib_in_use(void)
{
	FILE *f = fopen("/proc/self/statm", "r");
	double pages = 0;

	bench_require(f != NULL && fscanf(f, "%*f %*f %*f %*f %*f %lf", &pages) == 1, "no statm");
	fclose(f);
	return (pages * getpagesize() - (double)mallinfo2().fordblks) / 1024;
}

/* Bursts of every size, whose packets differ threefold in cost, with a reader looking on. */
static void
traffic(int first, unsigned int snapshots)
{
	struct rte_pmu_snapshot *snapshot;

	while (snapshots-- > 0) {
		for (unsigned int call = 0; call < 1000 * NB_REGIONS; call++) {
			unsigned int burst = 1 + rte_rand_max(BURST);
			uint64_t work = burst * (5 + rte_rand_max(11));
			int id = first + (int)(call % NB_REGIONS);

			rte_pmu_region_begin(id);
			while (work-- > 0)
				bench_sink = work;
			rte_pmu_region_end(id, burst);
		}
		bench_require(rte_pmu_snapshot_take(&snapshot) > NB_REGIONS, "no snapshot");
		rte_pmu_snapshot_free(snapshot);
	}
}

static void
measure_memory(void)
{
	double before;
	char name[16];

	/* All four count, and so fill their histograms. */
	start("cycles,instructions,cpu/instructions,name=a/,cpu/instructions,name=b/");
	for (unsigned int i = 0; i < NB_REGIONS; i++) {
		snprintf(name, sizeof(name), "%u", i);
		rte_pmu_region_register(name);
	}
	/* The lcore's own state comes with its first call. */
	loop_region(BENCH_ROUNDS);
	overhead_of_last_event();
	rte_srand(1);
	before = kib_in_use();
	printf("KiB for each region on an lcore, four counters\n");
	traffic(outer + 1, 2);
	bench_row("after 2,000 calls", (kib_in_use() - before) / NB_REGIONS, 1, 64);
	traffic(outer + 1, 18);
	bench_row("after 20,000 calls", (kib_in_use() - before) / NB_REGIONS, 1, 64);
	rte_pmu_fini();
}

static void
measure_papi(int meter)
{
	bench_require(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT &&
			      PAPI_create_eventset(&papi_set) == PAPI_OK &&
			      PAPI_add_named_event(papi_set, "perf::INSTRUCTIONS") == PAPI_OK &&
			      PAPI_add_named_event(papi_set, "perf::CYCLES") == PAPI_OK &&
			      PAPI_start(papi_set) == PAPI_OK,
		      "PAPI does not count");
	bench_row("two PAPI_read calls, two counters", bench_per_round(meter, loop_papi), 1, 0);
	bench_require(bench_sink == PAPI_OK, "PAPI_read failed");
	PAPI_stop(papi_set, papi_values);
}

int
main(int argc, char **argv)
{
	int meter;

	bench_require(rte_eal_init(argc, argv) >= 0, "EAL does not start");
	meter = bench_open_instructions(false);
	printf("Instructions per call, loop included (arm64 guest, shared library)\n");
	measure_library(meter);
	measure_papi(meter);
	measure_memory();
	return bench_missed;
}
