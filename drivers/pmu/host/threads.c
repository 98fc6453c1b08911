/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Keeping the plugin's and the library's threads off the lcores' CPUs. DPDK starts a control thread
 * on the CPUs that EAL's own lcores leave, or else on the main lcore's. But it does not move one
 * when a thread of the application's registers as an lcore, and says nothing when none is left.
 */

#include <sched.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <rte_lcore.h>

#include "base/atomic.h"
#include "base/clock.h"
#include "base/tasks.h"
#include "parts.h"

#define OUR_NAMES "dpdk-pmu"
#define MAX_THREADS 8
#define PLACE_NS (PMU_NS_PER_S / 20)
/* It is worth a warning if they take more than one part in so many of a busy CPU, for so long. */
#define WARN_PARTS 200
#define WARN_NS (2 * PMU_NS_PER_S)

/* The kernel's clock of a thread's CPU time, which the C library gives only by pthread_t. */
#define CLOCK_OF_THREAD(tid) ((clockid_t)(~(unsigned int)(tid) << 3 | 6))

static RTE_ATOMIC(pid_t) registered[RTE_MAX_LCORE]; /* Threads that EAL did not start. */

/* The rest is the host's thread's. */
static uint64_t due, since; /* The next look, and the start of the time that a warning is about. */
static bool warned;
static cpu_set_t home, place; /* Where DPDK put it, and where ours are now. */
static struct survey {
	pid_t ours[MAX_THREADS];
	unsigned int count;
	bool has_rival; /* One of the application's threads can run only where ours are. */
} survey;

static int
lcore_comes(unsigned int id, void *arg __rte_unused)
{
	if (rte_eal_lcore_role(id) == ROLE_NON_EAL)
		rte_atomic_store_explicit(&registered[id], gettid(), rte_memory_order_relaxed);
	return 0;
}

static void
lcore_goes(unsigned int id, void *arg __rte_unused)
{
	rte_atomic_store_explicit(&registered[id], 0, rte_memory_order_relaxed);
}

void
host_threads_start(void)
{
	sched_getaffinity(0, sizeof(home), &home);
	place = home;
	rte_lcore_callback_register("pmu.host", lcore_comes, lcore_goes, NULL);
}

void
host_threads_restart(void)
{
	CPU_ZERO(&place);
	due = since = 0;
	warned = false;
}

static bool
is_within(const cpu_set_t *inner, const cpu_set_t *outer)
{
	cpu_set_t both;

	CPU_AND(&both, inner, outer);
	return CPU_EQUAL(&both, inner);
}

static void
survey_task(const struct pmu_task *task, void *arg __rte_unused)
{
	cpu_set_t cpus;

	/* The command's name, and so a main thread's, may start in the same way. */
	if (strcmp(task->name, OUR_NAMES) == 0 || strcmp(task->name, OUR_NAMES "-io") == 0 ||
	    task->tid == gettid()) {
		if (survey.count < MAX_THREADS && task->tid != getpid())
			survey.ours[survey.count++] = task->tid;
	} else if (task->state == 'R' && sched_getaffinity(task->tid, sizeof(cpus), &cpus) == 0) {
		survey.has_rival |= CPU_COUNT(&cpus) == 1 && CPU_EQUAL(&cpus, &place);
	}
}

static void
take_survey(void)
{
	survey = (struct survey){ 0 };
	pmu_tasks_each(survey_task, NULL);
}

static void
move_aside(void)
{
	cpu_set_t spare = home, cpus;

	for (unsigned int id = 0; id < RTE_MAX_LCORE; id++) {
		pid_t tid = rte_atomic_load_explicit(&registered[id], rte_memory_order_relaxed);

		/* One that is not pinned leaves nowhere better to go. */
		if (tid == 0 || sched_getaffinity(tid, sizeof(cpus), &cpus) < 0 ||
		    is_within(&spare, &cpus))
			continue;
		CPU_AND(&cpus, &cpus, &spare);
		CPU_XOR(&spare, &spare, &cpus);
	}
	if (CPU_EQUAL(&spare, &place))
		return;
	place = spare;
	take_survey();
	for (unsigned int i = 0; i < survey.count; i++)
		sched_setaffinity(survey.ours[i], sizeof(place), &place);
}

static uint64_t
our_cpu_ns(void)
{
	struct timespec used;
	uint64_t sum = 0;

	for (unsigned int i = 0; i < survey.count; i++)
		if (clock_gettime(CLOCK_OF_THREAD(survey.ours[i]), &used) == 0)
			sum += used.tv_sec * PMU_NS_PER_S + used.tv_nsec;
	return sum;
}

static void
warn_if_in_the_way(uint64_t now)
{
	static uint64_t used_before;
	uint64_t used;

	if (warned || CPU_COUNT(&place) > 1 || (since != 0 && now - since < WARN_NS))
		return;
	used = our_cpu_ns();
	if (since == 0 || (used > used_before && (used - used_before) * WARN_PARTS > now - since)) {
		take_survey();
		warned = since != 0 && survey.has_rival;
	}
	if (warned)
		host_note("The recording's threads share CPU %d with a busy lcore, since the "
			  "program may use no other, and took %.1f%% of it. That slows the lcore "
			  "and can stall it. Allow the program one more CPU, or use a longer "
			  "interval.",
			  sched_getcpu(),
			  100.0 * (double)(used - used_before) / (double)(now - since));
	since = now;
	used_before = our_cpu_ns();
}

unsigned int
host_threads_poll(void)
{
	uint64_t now = pmu_now_ns(CLOCK_MONOTONIC);

	if (now >= due) {
		due = now + PLACE_NS / 2;
		move_aside();
		warn_if_in_the_way(now);
	}
	return PLACE_NS * 1000 / PMU_NS_PER_S;
}
