/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rte_pmu_event.h>
#include <rte_pmu_record.h>

#include "cli.h"
#include "record/record.h"
#include "sample/samples.h"

/* Keeps system calls or traps to about 1% of an lcore that polls every microsecond. */
#define DEFAULT_SPARSE 1024

static void
set(const char *name, const char *value)
{
	if (setenv(name, value, 1) < 0)
		cli_need(NULL);
}

/* What it costs to read a list of events. */
struct cost {
	enum rte_pmu_path path; /* The dearest way in which any is read, or NONE if any fails. */
	bool costly_counter; /* A hardware event needs a system call, or traps. */
};

static void
add_cost(const struct rte_pmu_trial *trial, void *arg)
{
	struct cost *cost = arg;

	cost->path = RTE_MAX(cost->path, trial->path);
	cost->costly_counter |= trial->is_costly && (trial->flags & RTE_PMU_EVENT_F_CORE);
}

static struct cost
cost_of(const char *events)
{
	struct cost cost = { RTE_PMU_PATH_NONE };

	if (rte_pmu_event_try(events, add_cost, &cost) < 0)
		cost.path = RTE_PMU_PATH_NONE;
	else if (cost.path == RTE_PMU_PATH_NONE)
		cost.path = RTE_PMU_PATH_DIRECT; /* It is all for sockets, and the lcores read only
						    time. */
	return cost;
}

static const char *
choose_events(void)
{
	static const char *const choices[] = {
		"cycles,instructions,cache-misses,context-switches",
		"cycles,instructions,cache-misses",
		"cycles,instructions,context-switches",
		"cycles,instructions",
	};
	enum rte_pmu_path path = RTE_PMU_PATH_NONE;

	for (size_t i = 0; i < RTE_DIM(choices); i++) {
		path = cost_of(choices[i]).path;
		if (path != RTE_PMU_PATH_NONE && path != RTE_PMU_PATH_SYSCALL)
			return choices[i];
	}
	if (path == RTE_PMU_PATH_SYSCALL)
		return choices[RTE_DIM(choices) - 1];
	cli_note("there are no hardware counters for this user here. \"dpdk-pmu check\" says why.");
	return cost_of("context-switches").path == RTE_PMU_PATH_PAGE ? "tsc,context-switches" :
								       "tsc";
}

const char *
setup_events(const char *events, unsigned int sparse)
{
	static const char slow[] =
		"Some of the events cost a system call in each span, which slows the application. "
		"--sparse " RTE_STR(DEFAULT_SPARSE) " would estimate them instead.";
	const char *inherited = getenv("RTE_PMU_SPARSE");
	bool is_chosen = sparse != 0 || (inherited != NULL && inherited[0] != '\0');
	struct cost cost;
	char number[16];

	if (events == NULL) {
		events = choose_events();
		cli_note("measuring %s.", events);
	}
	cost = cost_of(events);
	if (cost.path == RTE_PMU_PATH_NONE)
		cli_fail("%s", rte_pmu_last_error());
	set("RTE_PMU_EVENTS", events);
	/* Not for software events alone, which are often so rare that an estimate would miss them.
	 */
	if (cost.costly_counter && !is_chosen)
		sparse = DEFAULT_SPARSE;
	snprintf(number, sizeof(number), "%u", sparse);
	if (sparse != 0)
		set("RTE_PMU_SPARSE", number);
	if ((cost.path == RTE_PMU_PATH_SYSCALL || cost.costly_counter) && sparse > 1)
		cli_note("events that cost a %s are measured in one call of %u, as estimates.%s",
			 cost.path == RTE_PMU_PATH_SYSCALL ? "system call" :
							     "trap to the hypervisor",
			 sparse, is_chosen ? "" : " --sparse 1 would measure every call.");
	if (cost.path != RTE_PMU_PATH_SYSCALL || sparse > 1 || is_chosen)
		return NULL;
	cli_note("%c%s", tolower(slow[0]), slow + 1);
	return slow;
}

/* The events so far are counting, on a CPU such as an lcore will have. */
static void
try_sample(const struct rte_pmu_trial *trial __rte_unused, void *sample)
{
	if (rte_pmu_sample_try(sample) < 0)
		cli_fail("--sample: %s", rte_pmu_last_error());
}

void
setup_sampling(const char *sample)
{
	/* With time, so that there is a trial even if the list is all for sockets. */
	char *events = cli_format("tsc,%s", getenv("RTE_PMU_EVENTS"));

	rte_pmu_event_try(events, try_sample, (void *)(uintptr_t)sample);
	free(events);
	set("RTE_PMU_SAMPLE", sample);
	set(PMU_SAMPLE_OBSERVED_SETTING, sample);
}
