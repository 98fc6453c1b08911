/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* What opening an event does not tell: whether it counts, and what else this user can do. */

#include <stdlib.h>
#include <string.h>

#include <rte_pmu_counter.h>
#include <rte_pmu_record.h>

#include "events/check.h"
#include "verify/load.h"

bool
probe_count(const char *name, uint64_t *count)
{
	static const enum load_kind kinds[] = { LOAD_LOOP, LOAD_RANDOM_BRANCH, LOAD_WARM_LINE,
						LOAD_COLD_LINE, LOAD_COLD_PAGE };
	struct rte_pmu_count reading = { 0 };
	struct rte_pmu_counter *counter;
	struct load load = { 0 };
	bool ran;

	if (rte_pmu_counter_open(name, NULL, &counter) < 0)
		return false;
	ran = (rte_pmu_counter_get_event(counter)->flags & RTE_PMU_EVENT_F_CORE) &&
	      rte_pmu_counter_enable(counter) == 0;
	/* The preparing is counted too: its faults give work to an event of the kernel alone. */
	for (size_t i = 0; ran && i < RTE_DIM(kinds); i++)
		if (load_prepare(&load, kinds[i]) == NULL)
			load_run(&load, kinds[i], LOAD_PLACES);
	/* One that had to take turns may have missed the part of the load that causes it. */
	ran = ran && rte_pmu_counter_read(counter, &reading) == 0 &&
	      reading.state == RTE_PMU_COUNTER_RUNNING;
	rte_pmu_counter_close(counter);
	load_free(&load);
	*count = reading.count;
	return ran;
}

bool
probe_must_count(const char *name)
{
	static const char *const sure[] = {
		"cycles",	    "ref-cycles",
		"instructions",	    "branches",
		"branch-misses",    "cache-references",
		"cache-misses",	    "slots",
		"L1-dcache-loads",  "L1-dcache-load-misses",
		"dTLB-load-misses", "inst_retired",
	};
	size_t len = strcspn(name, ":");

	for (size_t i = 0; i < RTE_DIM(sure); i++)
		if (strncmp(name, sure[i], len) == 0 && sure[i][len] == '\0')
			return true;
	return false;
}

static void
count_if_open(const struct rte_pmu_trial *trial, void *count)
{
	*(int *)count += trial->status == 0;
}

/* On recent Intel cores only the lower counters can count loads and stores. */
int
probe_counters_for_loads(void)
{
	char *list = NULL;
	int count = 0;

	for (unsigned int i = 0; i < RTE_MAX_NUM_GROUP_EVENTS; i++)
		cli_extend(&list, "cpu/L1-dcache-loads,name=copy%u/,", i);
	rte_pmu_event_try(list, count_if_open, &count);
	free(list);
	return count;
}

static int
try_events(const char *list)
{
	return rte_pmu_event_try(list, NULL, NULL);
}

static int
try_whole_cpu(const char *event)
{
	struct rte_pmu_counter_conf conf = { .target = RTE_PMU_TARGET_CPU, .id = sched_getcpu() };
	struct rte_pmu_counter *counter = NULL;
	int ret = rte_pmu_counter_open(event, &conf, &counter);

	rte_pmu_counter_close(counter);
	return ret;
}

json_t *
probe_abilities(void)
{
	static const struct {
		const char *name, *what;
		int (*try)(const char *argument);
		const char *argument;
	} abilities[] = {
		{ "time", "time bursts and regions (record, top)", try_events, "tsc" },
		{ "faults", "count page faults", try_events, "page-faults" },
		{ "switches", "count context switches", try_events, "context-switches" },
		{ "sampling", "find hot functions (record --sample)", rte_pmu_sample_try,
		  "cpu-clock/1000000" },
		{ "hardware", "count cycles and instructions", try_events, "@basic" },
		{ "topdown", "divide the pipeline's slots (@topdown)", try_events, "@topdown" },
		{ "system", "count for a whole CPU or socket", try_whole_cpu, "cpu-clock" },
	};
	json_t *rows = json_array();

	for (size_t i = 0; i < RTE_DIM(abilities); i++) {
		bool can = abilities[i].try(abilities[i].argument) >= 0;

		json_array_append_new(
			rows, json_pack("{ss ss sb so}", "name", abilities[i].name, "what",
					abilities[i].what, "available", can, "reason",
					can ? json_null() : cli_json_string(rte_pmu_last_error())));
	}
	return rows;
}
