/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The time to read four software events on this machine, beside a bare read(2). */

#include <time.h>

#include <rte_common.h>
#include <rte_eal.h>
#include <rte_pmu.h>

#include "bench.h"

#define EVENTS "page-faults,minor-faults,major-faults,task-clock"
#define NB_EVENTS 4
/* Short turns, so that a busy machine disturbs all readers alike, and the median ignores it. */
#define TURNS 1001
#define READS_PER_TURN 200

static const uint64_t configs[NB_EVENTS] = { PERF_COUNT_SW_PAGE_FAULTS,
					     PERF_COUNT_SW_PAGE_FAULTS_MIN,
					     PERF_COUNT_SW_PAGE_FAULTS_MAJ,
					     PERF_COUNT_SW_TASK_CLOCK };
static uint64_t values[NB_EVENTS + 1];
static int group_fd = -1, single_fd;

BENCH_LOOP(loop_library, bench_sink = rte_pmu_read_group(values, NB_EVENTS))
BENCH_LOOP(loop_group, bench_sink = read(group_fd, values, sizeof(values)) != sizeof(values))
BENCH_LOOP(loop_single, bench_sink = read(single_fd, values, sizeof(*values)) != sizeof(*values))

static int
open_software(uint64_t config, uint64_t read_format, int leader)
{
	return bench_open((struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
						    .config = config,
						    .read_format = read_format,
						    .exclude_kernel = 1 },
			  leader);
}

static double
turn_ns(void (*loop)(unsigned int rounds))
{
	struct timespec start, end;

	clock_gettime(CLOCK_MONOTONIC, &start);
	loop(READS_PER_TURN);
	clock_gettime(CLOCK_MONOTONIC, &end);
	bench_require(bench_sink == 0, "a read failed");
	return ((end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec)) / READS_PER_TURN;
}

static int
compare(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

static double
median(double *turns)
{
	qsort(turns, TURNS, sizeof(*turns), compare);
	return turns[TURNS / 2];
}

int
main(int argc, char **argv)
{
	static double library[TURNS], group[TURNS], single[TURNS];

	bench_require(rte_eal_init(argc, argv) >= 0, "EAL does not start");
	bench_require(rte_pmu_init() == 0 && rte_pmu_add_events(EVENTS) == NB_EVENTS,
		      rte_pmu_last_error());
	single_fd = open_software(configs[0], 0, -1);
	group_fd = open_software(configs[0], PERF_FORMAT_GROUP, -1);
	for (unsigned int i = 1; i < NB_EVENTS; i++)
		open_software(configs[i], PERF_FORMAT_GROUP, group_fd);
	/* An event that joins a running group starts to count when the thread is next scheduled. */
	usleep(1000);

	for (unsigned int i = 0; i < TURNS; i++) {
		library[i] = turn_ns(loop_library);
		group[i] = turn_ns(loop_group);
		single[i] = turn_ns(loop_single);
	}
	printf("Nanoseconds per call (this machine; %s)\n", EVENTS);
	bench_row("rte_pmu_read_group", median(library), 0, 0);
	bench_row("a bare read(2) of the same group", median(group), 0, 0);
	bench_row("a bare read(2) of one event", median(single), 0, 0);
	bench_row("ratio to the bare read(2) of the group", median(library) / median(group), 2,
		  1.1);
	bench_row("ratio to the bare read(2) of one event", median(library) / median(single), 2, 0);
	return bench_missed;
}
