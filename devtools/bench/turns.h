/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef TURNS_H
#define TURNS_H

/* The example forwarder's time for a packet, with and without a sampler, in short turns. */

#include "bench.h"

int forward_main(int argc, char **argv);
#define main forward_main
#include "../../examples/forward.c"
#undef main

#define TURN_NS 10000000
#define PERIOD_NS 1000000
#define MAX_TURNS 1001

/* Start port 0. Returns task-clock, which leaves out other programs' time, but not interrupts'. */
static inline int
turns_start(void)
{
	struct rte_mempool *pool = rte_pktmbuf_pool_create(
		"packets", MBUFS_PER_PORT, 256, 0, RTE_MBUF_DEFAULT_BUF_SIZE, SOCKET_ID_ANY);

	bench_require(pool != NULL && port_start(0, pool) == 0, "the port did not start");
	return bench_open((struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
						    .config = PERF_COUNT_SW_TASK_CLOCK,
						    .exclude_kernel = 1 },
			  -1);
}

static inline double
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

static inline int
ascending(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static inline double
median(double *values, unsigned int count)
{
	qsort(values, count, sizeof(*values), ascending);
	return values[count / 2];
}

/* Print what a sampler costs, which `use` turns on and off. A target of 0 is none. */
static inline void
turns_compare(int clock, unsigned int turns, void (*use)(int clock, bool on), const char *row,
	      double target)
{
	static double plain[MAX_TURNS], cost[MAX_TURNS], noise[MAX_TURNS];

	turns = RTE_MIN(turns, (unsigned int)MAX_TURNS);
	for (unsigned int i = 0; i < turns; i++) {
		double before = turn(clock), sampled, after;

		use(clock, true);
		sampled = turn(clock);
		use(clock, false);
		after = turn(clock);
		plain[i] = (before + after) / 2;
		cost[i] = 100 * (1 - plain[i] / sampled);
		noise[i] = 100 * (1 - before / after);
	}
	bench_row("ns for a packet, not sampled", median(plain, turns), 2, 0);
	bench_row(row, median(cost, turns), 2, target);
	bench_row("  the turns' lower quartile", cost[turns / 4], 2, 0);
	bench_row("  their upper quartile", cost[turns * 3 / 4], 2, 0);
	bench_row("% between two turns with no sampling", median(noise, turns), 2, 0);
}

#endif /* TURNS_H */
