/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The example forwarder's time for a packet, with and without sampling, in short turns. */

#include <rte_pmu_record.h>

#include "bench.h"

int forward_main(int argc, char **argv);
#define main forward_main
#include "../../examples/forward.c"
#undef main

#define TURN_NS 10000000
#define PERIOD_NS 1000000
#define MAX_TURNS 1001

/* task-clock leaves out the time of other programs, but not that of interrupts. */
static double
turn(int clock)
{
	uint64_t start = bench_count(clock), spent, packets = 0;

	do {
		for (unsigned int i = 0; i < 1000; i++)
			packets += forward_burst(0);
		spent = bench_count(clock) - start;
	} while (spent < TURN_NS);
	return (double)spent / packets;
}

static int
ascending(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double
median(double *values, unsigned int count)
{
	qsort(values, count, sizeof(*values), ascending);
	return values[count / 2];
}

/* usage: sampling EAL_OPTION... -- FOLDER TURNS */
int
main(int argc, char **argv)
{
	static double plain[MAX_TURNS], cost[MAX_TURNS], noise[MAX_TURNS];
	int used = rte_eal_init(argc, argv), clock;
	struct rte_mempool *pool;
	unsigned int turns;

	bench_require(used >= 0 && used + 3 == argc, "EAL did not start");
	turns = RTE_MIN(strtoul(argv[used + 2], NULL, 10), (unsigned long)MAX_TURNS);
	pool = rte_pktmbuf_pool_create("packets", MBUFS_PER_PORT, 256, 0, RTE_MBUF_DEFAULT_BUF_SIZE,
				       SOCKET_ID_ANY);
	bench_require(pool != NULL && port_start(0, pool) == 0, "the port did not start");
	bench_require(rte_pmu_init() == 0 && rte_pmu_record_start(argv[used + 1], 0) == 0,
		      "the recording did not start");
	clock = bench_open((struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
						     .config = PERF_COUNT_SW_TASK_CLOCK,
						     .exclude_kernel = 1 },
			   -1);
	for (unsigned int i = 0; i < turns; i++) {
		double before = turn(clock), sampled, after;

		bench_require(rte_pmu_sample_start("cpu-clock", PERIOD_NS) == 0,
			      "sampling did not start");
		sampled = turn(clock);
		rte_pmu_sample_stop();
		after = turn(clock);
		plain[i] = (before + after) / 2;
		cost[i] = 100 * (1 - plain[i] / sampled);
		noise[i] = 100 * (1 - before / after);
	}
	bench_row("ns for a packet, not sampled", median(plain, turns), 2, 0);
	bench_row("% of the rate lost to cpu-clock at 1 kHz", median(cost, turns), 2, 3);
	bench_row("  the turns' lower quartile", cost[turns / 4], 2, 0);
	bench_row("  their upper quartile", cost[turns * 3 / 4], 2, 0);
	bench_row("% between two turns with no sampling", median(noise, turns), 2, 0);
	rte_pmu_fini();
	return bench_missed;
}
