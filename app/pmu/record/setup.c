/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rte_pmu_event.h>
#include <rte_pmu_record.h>

#include "cli.h"
#include "record/record.h"

/* Keeps the system calls to about 1% of an lcore that polls every microsecond. */
#define DEFAULT_SPARSE 1024

static void
set(const char *name, const char *value)
{
	if (setenv(name, value, 1) < 0)
		cli_need(NULL);
}

static void
find_dearest(const struct rte_pmu_trial *trial, void *arg)
{
	enum rte_pmu_path *dearest = arg;

	*dearest = RTE_MAX(*dearest, trial->path);
}

/* The dearest way in which any of them is read, or NONE if any fails. */
static enum rte_pmu_path
path_of(const char *events)
{
	enum rte_pmu_path dearest = RTE_PMU_PATH_NONE;

	return rte_pmu_event_try(events, find_dearest, &dearest) < 0 ? RTE_PMU_PATH_NONE : dearest;
}

static const char *
choose_events(unsigned int *sparse)
{
	static const char *const choices[] = {
		"cycles,instructions,cache-misses,context-switches",
		"cycles,instructions,cache-misses",
		"cycles,instructions,context-switches",
		"cycles,instructions",
	};
	enum rte_pmu_path path = RTE_PMU_PATH_NONE;

	for (size_t i = 0; i < RTE_DIM(choices); i++) {
		path = path_of(choices[i]);
		if (path != RTE_PMU_PATH_NONE && path != RTE_PMU_PATH_SYSCALL)
			return choices[i];
	}
	if (path == RTE_PMU_PATH_SYSCALL) {
		*sparse = *sparse != 0 ? *sparse : DEFAULT_SPARSE;
		return choices[RTE_DIM(choices) - 1];
	}
	cli_note("there are no hardware counters for this user here. \"dpdk-pmu check\" says why.");
	return path_of("context-switches") == RTE_PMU_PATH_PAGE ? "tsc,context-switches" : "tsc";
}

void
setup_events(const char *events, unsigned int sparse)
{
	enum rte_pmu_path path;
	char number[16];

	if (events == NULL) {
		events = choose_events(&sparse);
		cli_note("measuring %s.", events);
	}
	path = path_of(events);
	if (path == RTE_PMU_PATH_NONE)
		cli_fail("%s", rte_pmu_last_error());
	set("RTE_PMU_EVENTS", events);
	snprintf(number, sizeof(number), "%u", sparse);
	if (sparse != 0)
		set("RTE_PMU_SPARSE", number);
	if (path == RTE_PMU_PATH_SYSCALL && sparse > 1)
		cli_note("events that cost a system call are measured in one call of %u, "
			 "as estimates.",
			 sparse);
	else if (path == RTE_PMU_PATH_SYSCALL && getenv("RTE_PMU_SPARSE") == NULL)
		cli_note("some of these events cost a system call in each span, which slows the "
			 "application. --sparse %u would estimate them instead.",
			 DEFAULT_SPARSE);
}

void
setup_sampling(const char *sample)
{
	if (rte_pmu_sample_try(sample) < 0)
		cli_fail("--sample: %s", rte_pmu_last_error());
	set("RTE_PMU_SAMPLE", sample);
}
