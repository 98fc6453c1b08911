/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* What stacks cost. It runs under both "dpdk-pmu record" and "perf record", which take turns. */

#include <fcntl.h>

#include <rte_pmu_record.h>

#include "turns.h"

/* The observer takes up a change within 10 ms. */
#define SETTLING_TURNS 2

static const char *event;
static int commands, answers;

static void
settle(int clock)
{
	for (unsigned int i = 0; i < SETTLING_TURNS; i++)
		turn(clock);
}

static void
use_observer(int clock, bool on)
{
	if (on)
		bench_require(rte_pmu_sample_start(event, PERIOD_NS) == 0,
			      "sampling did not start");
	else
		rte_pmu_sample_stop();
	settle(clock);
}

static void
use_perf(int clock, bool on)
{
	char answer[8];

	dprintf(commands, "%s\n", on ? "enable" : "disable");
	bench_require(read(answers, answer, sizeof(answer)) > 0, "perf did not answer");
	settle(clock);
}

/* usage: stacks EAL_OPTION... -- EVENT TURNS COMMAND_FIFO ANSWER_FIFO */
int
main(int argc, char **argv)
{
	int used = rte_eal_init(argc, argv), clock;
	unsigned int turns;

	bench_require(used >= 0 && used + 5 == argc && rte_pmu_init() == 0, "EAL did not start");
	event = argv[used + 1];
	turns = strtoul(argv[used + 2], NULL, 10);
	commands = open(argv[used + 3], O_WRONLY);
	answers = open(argv[used + 4], O_RDONLY);
	clock = turns_start();
	use_observer(clock, false);
	turns_compare(clock, turns, use_observer, "% of the rate lost to stacks at 1 kHz", 3);
	turns_compare(clock, turns, use_perf, "% lost to perf record --call-graph dwarf", 0);
	rte_pmu_fini();
	return bench_missed;
}
