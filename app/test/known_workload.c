/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * dpdk-test-known EAL-OPTIONS -- ROUNDS [NAME...]: work whose figures are known beforehand.
 *
 * Lcores 0 and 1 each run ROUNDS busy rounds, with an idle poll after every tenth. A round is a
 * call of "forward" round one of "parse", both with 32 packets. "parse" takes 2 page faults, and
 * "forward" 1 more. Then come a call of "stall" that sleeps for 60 ms between two calls of
 * "inner" and takes 500 page faults, a gap of 40 ms, and a call of each NAME.
 * Other lcores do nothing. With RTE_PMU_SAMPLE, lcore 0 then spins here and in DPDK's EAL.
 */

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include <rte_cycles.h>
#include <rte_eal.h>
#include <rte_launch.h>
#include <rte_lcore.h>
#include <rte_mempool.h>

#include <rte_pmu_region.h>
#include <rte_pmu_trace.h>

#include "test_pmu_common.h"

#define BURST 32
#define SPIN_CPU_MS 100

static unsigned long rounds;
static char **names;

static void
call(int id, unsigned int pages, unsigned int items)
{
	rte_pmu_region_begin(id);
	if (pages > 0)
		pmu_test_touch(pages);
	rte_pmu_region_end(id, items);
}

static int
work(void *arg __rte_unused)
{
	int forward = rte_pmu_region_register("forward"), parse = rte_pmu_region_register("parse");
	int stall = rte_pmu_region_register("stall"), inner = rte_pmu_region_register("inner");

	pmu_test_touch(1);
	for (unsigned long round = 1; round <= rounds; round++) {
		rte_pmu_trace_group();
		rte_pmu_region_begin(forward);
		call(parse, 2, BURST);
		pmu_test_touch(1);
		rte_pmu_region_end(forward, BURST);
		if (round % 10 == 0)
			call(forward, 0, 0);
	}
	rte_pmu_region_begin(stall);
	call(inner, 0, 1);
	usleep(60000);
	call(inner, 0, 1);
	pmu_test_touch(500);
	rte_pmu_region_end(stall, 1);
	usleep(40000);
	call(inner, 0, 1);
	for (char **name = names; *name != NULL; name++)
		call(rte_pmu_region_register(*name), 1, 1);
	return 0;
}

static __rte_noinline void
spin_in_the_program(void)
{
	pmu_test_spin(2000000);
}

static void
spin_in_a_library(void)
{
	rte_delay_us_block(500);
}

/* By the time on the CPU, so that other load does not change the number of samples. */
static void
repeat(void (*volatile spin)(void))
{
	for (clock_t end = clock() + SPIN_CPU_MS * CLOCKS_PER_SEC / 1000; clock() < end;)
		spin();
}

int
main(int argc, char **argv)
{
	int used = rte_eal_init(argc, argv);

	if (used < 0 || used + 1 >= argc || rte_pmu_init() < 0)
		return EXIT_FAILURE;
	rounds = strtoul(argv[used + 1], NULL, 10);
	names = argv + used + 2;
	work(NULL);
	/* For another library's records among ours. */
	rte_mempool_free(rte_mempool_create_empty("pool", 63, 64, 0, 0, SOCKET_ID_ANY, 0));
	if (rte_eal_remote_launch(work, NULL, 1) == 0)
		rte_eal_wait_lcore(1);
	if (getenv("RTE_PMU_SAMPLE") != NULL) {
		repeat(spin_in_the_program);
		repeat(spin_in_a_library);
	}
	return rte_eal_cleanup() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
