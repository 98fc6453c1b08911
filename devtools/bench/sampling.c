/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* What the library's own sampling costs. */

#include <rte_pmu_record.h>

#include "turns.h"

static void
use_library(int clock __rte_unused, bool on)
{
	if (on)
		bench_require(rte_pmu_sample_start("cpu-clock", PERIOD_NS) == 0,
			      "sampling did not start");
	else
		rte_pmu_sample_stop();
}

/* usage: sampling EAL_OPTION... -- FOLDER TURNS */
int
main(int argc, char **argv)
{
	int used = rte_eal_init(argc, argv), clock;

	bench_require(used >= 0 && used + 3 == argc, "EAL did not start");
	clock = turns_start();
	bench_require(rte_pmu_init() == 0 && rte_pmu_record_start(argv[used + 1], 0) == 0,
		      "the recording did not start");
	turns_compare(clock, strtoul(argv[used + 2], NULL, 10), use_library,
		      "% of the rate lost to cpu-clock at 1 kHz", 3);
	rte_pmu_fini();
	return bench_missed;
}
