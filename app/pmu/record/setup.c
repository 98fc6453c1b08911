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
#include "trials.h"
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
	int error;
	unsigned int nb_sets; /* Those that take turns. */
	char set[128]; /* The latest of them. */
};

static void
add_cost(const struct rte_pmu_trial *trial, void *arg)
{
	struct cost *cost = arg;

	if (trial->set != NULL && trial->status < 0)
		return;
	cost->path = RTE_MAX(cost->path, trial->path);
	cost->costly_counter |= trial->is_costly && (trial->flags & RTE_PMU_EVENT_F_CORE);
	if (trial->set != NULL && strcmp(trial->set, cost->set) != 0) {
		snprintf(cost->set, sizeof(cost->set), "%s", trial->set);
		cost->nb_sets++;
	}
}

static struct cost
cost_of(const char *events)
{
	struct cost cost = { RTE_PMU_PATH_NONE };

	cost.error = trials_run(events, add_cost, &cost);
	if (cost.error < 0)
		cost.path = RTE_PMU_PATH_NONE;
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
	if (cost.error < 0)
		cli_fail("%s", rte_pmu_last_error());
	set("RTE_PMU_EVENTS", events);
	if (trials_need_turns(events))
		set("RTE_PMU_TURNS", "1");
	if (cost.nb_sets > 1)
		cli_note("%u sets take turns on the counters.", cost.nb_sets);
	/* Not for software events alone, which are often so rare that an estimate would miss them.
	 */
	if (!is_chosen &&
	    (cost.costly_counter || (cost.nb_sets > 0 && cost.path == RTE_PMU_PATH_SYSCALL)))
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
try_sample(const struct rte_pmu_trial *trial, void *sample)
{
	if (trial->status == 0 && rte_pmu_sample_try(sample) < 0)
		cli_fail("--sample: %s%s", rte_pmu_last_error(),
			 trial->set != NULL ? " Beside sets that take turns, sample cpu-clock." :
					      "");
}

void
setup_sampling(const char *sample)
{
	/* With time, so that there is a trial even if the list is all for sockets. */
	char *events = cli_format("tsc,%s", getenv("RTE_PMU_EVENTS"));

	trials_run(events, try_sample, (void *)(uintptr_t)sample);
	free(events);
	set("RTE_PMU_SAMPLE", sample);
	set(PMU_SAMPLE_OBSERVED_SETTING, sample);
}
