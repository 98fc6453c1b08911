/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <string.h>

#include <rte_pmu_event.h>

#include "bench.h"

/* A group counts on one kind of core only. Without a PMU, all are of one kind. */
static bool
is_same_kind(int cpu, int other)
{
	struct rte_pmu_event *here = NULL, *there = NULL;
	bool same = rte_pmu_event_resolve("instructions", cpu, &here) < 0 ||
		    (rte_pmu_event_resolve("instructions", other, &there) == 0 &&
		     strcmp(here->pmu, there->pmu) == 0);

	rte_pmu_event_free(here);
	rte_pmu_event_free(there);
	return same;
}

static int
pick_other_cpu(int cpu, const cpu_set_t *spare)
{
	for (int other = 0; other < CPU_SETSIZE; other++)
		if (other != cpu && CPU_ISSET(other, spare) && is_same_kind(cpu, other))
			return other;
	return -1;
}

int
verify_run(enum verify_topic topic, int cpu, const cpu_set_t *spare, verify_cb cb, void *arg)
{
	/* The checks that are more than a row of the table in counts.c. */
	static void (*const more[VERIFY_NB_TOPICS])(struct bench *) = {
		[VERIFY_SOFTWARE] = verify_switches, [VERIFY_REGISTERS] = verify_registers,
		[VERIFY_WRAP] = verify_wrap,	     [VERIFY_TOPDOWN] = verify_topdown,
		[VERIFY_LEVEL2] = verify_level2,     [VERIFY_FREQUENCY] = verify_frequency,
		[VERIFY_SOCKETS] = verify_sockets,
	};
	struct bench bench = { .cpu = cpu, .cb = cb, .arg = arg };
	cpu_set_t before;

	bench.other_cpu = pick_other_cpu(cpu, spare);
	if (sched_getaffinity(0, sizeof(before), &before) < 0 || !bench_move(&bench, cpu))
		return -EINVAL;
	verify_counts(&bench, topic);
	if (more[topic] != NULL)
		more[topic](&bench);
	load_free(&bench.load);
	sched_setaffinity(0, sizeof(before), &before);
	return 0;
}
