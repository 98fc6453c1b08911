/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <stdio.h>
#include <unistd.h>

#include <rte_lcore.h>
#include <rte_string_fns.h>

#include "arch/arch.h"
#include "base/files.h"
#include "base/perf.h"
#include "event/isolation.h"

/* /proc/stat counts in steps of 10 ms, so an idle CPU gains at least 3 in this time. */
#define WATCH_US 40000
#define IDLE_STEPS 3

static bool
read_cpus(const char *path, cpu_set_t *cpus)
{
	struct pmu_file file;

	rte_strscpy(file.path, path, sizeof(file.path));
	return pmu_file_read(&file) == 0 && pmu_file_cpus(&file, cpus) == 0;
}

static bool
may_run_on(pid_t tid, const cpu_set_t *cpus)
{
	cpu_set_t both;

	if (sched_getaffinity(tid, sizeof(both), &both) < 0)
		return false;
	CPU_AND(&both, &both, cpus);
	return CPU_COUNT(&both) > 0;
}

static enum pmu_watchdog
find_watchdog(cpu_set_t *watched, cpu_set_t *spared)
{
	if (pmu_perf_sysctl("nmi_watchdog", 0) == 0 || !pmu_watchdog_takes_counter())
		return PMU_WATCHDOG_NOT_HERE;
	if (!read_cpus("/proc/sys/kernel/watchdog_cpumask", watched) ||
	    !read_cpus("/sys/devices/system/cpu/online", spared))
		return PMU_WATCHDOG_EVERYWHERE;
	CPU_AND(watched, watched, spared);
	CPU_XOR(spared, spared, watched);
	if (!may_run_on(0, watched))
		return PMU_WATCHDOG_NOT_HERE;
	return CPU_COUNT(spared) > 0 ? PMU_WATCHDOG_NOT_EVERYWHERE : PMU_WATCHDOG_EVERYWHERE;
}

enum pmu_watchdog
pmu_watchdog(void)
{
	cpu_set_t watched, spared;

	return find_watchdog(&watched, &spared);
}

static bool
read_idle_times(unsigned int idle[CPU_SETSIZE])
{
	FILE *f = fopen("/proc/stat", "re");
	unsigned long long steps;
	unsigned int cpu;
	char line[256];

	if (f == NULL)
		return false;
	/* The line of totals has no number after "cpu". */
	while (fgets(line, sizeof(line), f) != NULL && line[0] == 'c')
		if (line[3] != ' ' && sscanf(line, "cpu%u %*u %*u %*u %llu", &cpu, &steps) == 2 &&
		    cpu < CPU_SETSIZE)
			idle[cpu] = (unsigned int)steps;
	fclose(f);
	return true;
}

bool
pmu_cpus_for_trial(cpu_set_t *cpus)
{
	unsigned int before[CPU_SETSIZE] = { 0 }, after[CPU_SETSIZE] = { 0 };
	cpu_set_t watched, own;

	if (rte_lcore_id() != LCORE_ID_ANY ||
	    find_watchdog(&watched, cpus) != PMU_WATCHDOG_NOT_EVERYWHERE)
		return false;
	/* One CPU out of several that a shell could have is the user's choice. */
	if (sched_getaffinity(0, sizeof(own), &own) < 0 ||
	    (CPU_COUNT(&own) == 1 && CPU_COUNT(&watched) > 1))
		return false;
	/* A busy one may have a running application's lcore, which must not lose its CPU. */
	if (!read_idle_times(before) || usleep(WATCH_US) < 0 || !read_idle_times(after))
		return false;
	for (unsigned int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if ((int)(after[cpu] - before[cpu]) < IDLE_STEPS)
			CPU_CLR(cpu, cpus);
	return CPU_COUNT(cpus) > 0;
}

bool
pmu_thread_is_tickless(pid_t tid)
{
	cpu_set_t tickless;

	return read_cpus("/sys/devices/system/cpu/nohz_full", &tickless) &&
	       may_run_on(tid, &tickless);
}
