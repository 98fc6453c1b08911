/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/tasks.h"
#include "cli.h"
#include "observe/observatory.h"
#include "observe/tracepoints.h"

/* Each observer says where its lcores are several times in so long. */
#define REMEMBER_NS 1000000000

/* To compare the clocks over so long gives the tsc's rate to a few parts in a hundred thousand. */
#define CALIBRATION_NS 2000000

pthread_t
observatory_thread(const char *name, void *(*run)(void *arg), void *arg)
{
	sigset_t all, before;
	pthread_t thread;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if (pthread_create(&thread, NULL, run, arg) != 0)
		cli_fail("cannot start a thread.");
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	pthread_setname_np(thread, name);
	return thread;
}

struct observatory *
observatory_open(const struct observer_settings *settings)
{
	struct observatory *observatory = cli_need(calloc(1, sizeof(*observatory)));

	observatory->settings = *settings;
	pmu_timebase_update(&observatory->timebase);
	pthread_mutex_init(&observatory->lock, NULL);
	sched_getaffinity(0, sizeof(cpu_set_t), &observatory->allowed);
	observatory->chosen = observatory->allowed;
	if (settings->causes)
		observatory->points = tracepoints_open(settings->sample != NULL);
	return observatory;
}

double
observatory_ticks_per_ns(const struct observatory *observatory)
{
	struct pmu_timebase timebase = observatory->timebase;

	if (pmu_now_ns(PMU_RING_CLOCK) - timebase.first.ns < CALIBRATION_NS)
		usleep(CALIBRATION_NS / 1000);
	pmu_timebase_update(&timebase);
	return (double)(timebase.latest.tsc - timebase.first.tsc) /
	       (timebase.latest.ns - timebase.first.ns);
}

static void
move_thread(const struct pmu_task *task, void *cpus)
{
	sched_setaffinity(task->tid, sizeof(cpu_set_t), cpus);
}

static void
move_to(struct observatory *observatory, const cpu_set_t *cpus)
{
	if (CPU_EQUAL(cpus, &observatory->chosen))
		return;
	observatory->chosen = *cpus;
	pmu_tasks_each(move_thread, &observatory->chosen);
}

void
observatory_make_way(struct observatory *observatory, const cpu_set_t *lcores,
		     const cpu_set_t *busy)
{
	/* Those with no lcore, those with none at work, and the first, so that only one suffers. */
	cpu_set_t choices[3];
	uint64_t now = pmu_now_ns(CLOCK_MONOTONIC) + REMEMBER_NS;
	unsigned int best = 0;

	memset(choices, 0, sizeof(choices));
	pthread_mutex_lock(&observatory->lock);
	for (unsigned int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (!CPU_ISSET(cpu, &observatory->allowed))
			continue;
		if (CPU_ISSET(cpu, lcores))
			observatory->lcore_ns[cpu] = now;
		if (CPU_ISSET(cpu, busy))
			observatory->busy_ns[cpu] = now;
		if (observatory->lcore_ns[cpu] + REMEMBER_NS < now)
			CPU_SET(cpu, &choices[0]);
		if (observatory->busy_ns[cpu] + REMEMBER_NS < now)
			CPU_SET(cpu, &choices[1]);
		if (CPU_COUNT(&choices[2]) == 0)
			CPU_SET(cpu, &choices[2]);
	}
	while (best < 2 && CPU_COUNT(&choices[best]) == 0)
		best++;
	move_to(observatory, &choices[best]);
	rte_atomic_store_explicit(&observatory->shares_cpu, best == 2, rte_memory_order_relaxed);
	pthread_mutex_unlock(&observatory->lock);
}

void
observatory_close(struct observatory *observatory)
{
	move_to(observatory, &observatory->allowed);
	tracepoints_close(observatory->points);
	pthread_mutex_destroy(&observatory->lock);
	free(observatory);
}
