/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rte_cycles.h>
#include <rte_lcore.h>

#include "base/atomic.h"
#include "base/error.h"
#include "base/library.h"
#include "base/tasks.h"
#include "base/text.h"
#include "compat/eal.h"

#define CLEANUP_LEAST_US 10

static int
check(void)
{
	static RTE_ATOMIC(bool) gone; /* EAL cannot start again. */

	if (rte_get_tsc_hz() == 0)
		return pmu_fail_deferred(-ENODEV, "EAL has not started. Call rte_eal_init() first.",
					 0);
	if (!rte_atomic_load_explicit(&gone, rte_memory_order_relaxed) && pmu_eal_is_running())
		return 0;
	rte_atomic_store_explicit(&gone, true, rte_memory_order_relaxed);
	return pmu_fail_deferred(-ENODEV, "EAL has been shut down by rte_eal_cleanup().", 0);
}

PMU_MODULE(eal, .layer = PMU_LAYER_COMPAT, .check = check)

uint64_t
pmu_eal_check_lifetime(void)
{
	return rte_get_tsc_hz() * CLEANUP_LEAST_US / US_PER_S;
}

/* EAL keeps its arguments to itself, but they are most often the program's. */
void
pmu_eal_each_trace_option(void (*cb)(char *value, void *arg), void *arg)
{
	FILE *f = fopen("/proc/self/cmdline", "re");
	bool follows = false;
	char *word = NULL;
	size_t room = 0;

	if (f == NULL)
		return;
	while (getdelim(&word, &room, '\0', f) > 0) {
		bool joined = strncmp(word, "--trace=", 8) == 0;
		bool is_option = strcmp(word, "--trace") == 0;

		if (joined || follows)
			cb(joined ? word + 8 : word, arg);
		follows = is_option;
	}
	free(word);
	fclose(f);
}

/* EAL does not give out its lcores' thread ids, but it names the threads. */
static void
take_if_worker(const struct pmu_task *task, void *arg)
{
	const char *number = pmu_name_after(task->name, "rte-worker-");
	pid_t *tids = arg;
	uint64_t id;

	number = number != NULL ? number : pmu_name_after(task->name, "dpdk-worker");
	/* A thread that a worker starts has the same name, but comes later. */
	if (number != NULL && pmu_parse_number(number, &id) != NULL && id < RTE_MAX_LCORE &&
	    tids[id] == 0)
		tids[id] = task->tid;
}

int
pmu_eal_find_threads(pid_t tids[RTE_MAX_LCORE])
{
	unsigned int main_id = rte_get_main_lcore();
	rte_cpuset_t main_cpus = rte_lcore_cpuset(main_id), cpus;
	int ret = pmu_tasks_each(take_if_worker, tids);

	/* The main lcore has no such name. It is the first thread, if EAL has pinned that. */
	if (sched_getaffinity(getpid(), sizeof(cpus), &cpus) == 0 && CPU_EQUAL(&cpus, &main_cpus))
		tids[main_id] = getpid();
	if (rte_lcore_id() < RTE_MAX_LCORE && rte_eal_lcore_role(rte_lcore_id()) != ROLE_NON_EAL)
		tids[rte_lcore_id()] = gettid();
	return ret < 0 ? pmu_fail(ret, "cannot list the process's threads: %s.", strerror(-ret)) :
			 0;
}
