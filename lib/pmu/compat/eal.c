/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rte_cycles.h>
#include <rte_lcore.h>
#include <rte_trace.h>

#include "base/atomic.h"
#include "base/error.h"
#include "base/files.h"
#include "base/library.h"
#include "base/text.h"
#include "compat/eal.h"

#define CLEANUP_LEAST_US 10

static FILE *refuses_writes;

RTE_INIT(eal_probe_init)
{
	static char nothing[1];

	refuses_writes = fmemopen(nothing, sizeof(nothing), "r");
	if (refuses_writes != NULL)
		__fsetlocking(refuses_writes, FSETLOCKING_BYCALLER);
}

/*
 * EAL offers no hook and no query for its clean-up, which frees the trace buffers and leaves
 * their pointers and points live. The same step frees the trace metadata, and a dump of that
 * then gives -EINVAL. A dump to a stream that refuses writes is cheap and gives another error.
 * The clock is tested first because the first dump writes its frequency into the metadata.
 */
bool
pmu_eal_is_running(void)
{
	int saved = errno;
	bool running = rte_get_tsc_hz() != 0 && refuses_writes != NULL &&
		       rte_trace_metadata_dump(refuses_writes) != -EINVAL;

	errno = saved;
	return running;
}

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
int
pmu_eal_find_threads(pid_t tids[RTE_MAX_LCORE])
{
	unsigned int main_id = rte_get_main_lcore();
	rte_cpuset_t main_cpus = rte_lcore_cpuset(main_id), cpus;
	struct pmu_dir threads = { 0 };
	int ret = pmu_dir_list(&threads, "/proc/self/task");

	/* The main lcore has no such name. It is the first thread, if EAL has pinned that. */
	if (sched_getaffinity(getpid(), sizeof(cpus), &cpus) == 0 && CPU_EQUAL(&cpus, &main_cpus))
		tids[main_id] = getpid();
	for (int i = 0; i < threads.count; i++) {
		const struct dirent *entry = threads.entries[i];
		char path[sizeof(entry->d_name) + 32], name[32];
		const char *number;
		uint64_t id, tid;

		snprintf(path, sizeof(path), "/proc/self/task/%s/status", entry->d_name);
		pmu_proc_field(path, "Name", name, sizeof(name));
		number = pmu_name_after(name, "rte-worker-");
		number = number != NULL ? number : pmu_name_after(name, "dpdk-worker");
		/* A thread that a worker starts has the same name, but a later id. */
		if (number != NULL && pmu_parse_number(number, &id) != NULL && id < RTE_MAX_LCORE &&
		    pmu_parse_number(entry->d_name, &tid) != NULL && tids[id] == 0)
			tids[id] = (pid_t)tid;
	}
	pmu_dir_free(&threads);
	if (rte_lcore_id() < RTE_MAX_LCORE && rte_eal_lcore_role(rte_lcore_id()) != ROLE_NON_EAL)
		tids[rte_lcore_id()] = gettid();
	return ret;
}
