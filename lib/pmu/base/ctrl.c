/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <poll.h>
#include <semaphore.h>
#include <string.h>

#include "base/clock.h"
#include "base/ctrl.h"
#include "base/error.h"
#include "base/library.h"
#include "base/thread.h"

/* Waking now and then costs nothing, and spares the wait a special case. */
#define LONGEST_WAIT_NS (3600 * PMU_NS_PER_S)

static struct ctrl_thread {
	const char *name;
	struct pmu_job *jobs;
	pthread_t id;
	bool running;
	RTE_ATOMIC(bool) stopping;
	sem_t started;
	sem_t wake;
} threads[] = { [false] = { "dpdk-pmu" }, [true] = { "dpdk-pmu-io" } }; /* By may_block. */

RTE_INIT(ctrl_init)
{
	for (size_t i = 0; i < RTE_DIM(threads); i++) {
		sem_init(&threads[i].started, 0, 0);
		sem_init(&threads[i].wake, 0, 0);
	}
}

void
pmu_job_register(struct pmu_job *job)
{
	job->next = threads[job->may_block].jobs;
	threads[job->may_block].jobs = job;
}

static uint32_t
request(struct pmu_job *job)
{
	/* Release: pairs with the acquire in run_if_due(), so the job sees why it was woken. */
	uint32_t earlier =
		rte_atomic_fetch_add_explicit(&job->requests, 1, rte_memory_order_release);

	sem_post(&threads[job->may_block].wake);
	return earlier + 1;
}

void
pmu_job_wake(struct pmu_job *job)
{
	request(job);
}

void
pmu_job_await(struct pmu_job *job, uint64_t timeout_ns)
{
	uint64_t deadline = pmu_now_ns(CLOCK_MONOTONIC) + timeout_ns;
	uint32_t ours = request(job);

	/* Acquire: pairs with the release in run_if_due(), so the job's work is seen. */
	while ((int32_t)(rte_atomic_load_explicit(&job->served, rte_memory_order_acquire) - ours) <
		       0 &&
	       pmu_now_ns(CLOCK_MONOTONIC) < deadline)
		poll(NULL, 0, 1);
}

static void
run_if_due(struct pmu_job *job)
{
	uint32_t requests = rte_atomic_load_explicit(&job->requests, rte_memory_order_acquire);
	uint64_t now = pmu_now_ns(CLOCK_MONOTONIC);

	if (now < job->due &&
	    requests == rte_atomic_load_explicit(&job->served, rte_memory_order_relaxed))
		return;
	job->due = job->run(now);
	rte_atomic_store_explicit(&job->served, requests, rte_memory_order_release);
}

static pmu_thread_result_t
run_jobs(void *arg)
{
	struct ctrl_thread *thread = arg;

	/* It traces nothing, so give back the trace buffer that EAL has made for it. */
	rte_thread_unregister();
	sem_post(&thread->started);
	/* The semaphore orders this flag. */
	while (!rte_atomic_load_explicit(&thread->stopping, rte_memory_order_relaxed)) {
		uint64_t next = pmu_now_ns(CLOCK_MONOTONIC) + LONGEST_WAIT_NS;

		for (struct pmu_job *job = thread->jobs; job != NULL; job = job->next) {
			run_if_due(job);
			next = RTE_MIN(next, job->due);
		}
		sem_clockwait(&thread->wake, CLOCK_MONOTONIC,
			      &(struct timespec){ (time_t)(next / PMU_NS_PER_S),
						  (long)(next % PMU_NS_PER_S) });
	}
	return 0;
}

static int
thread_start(struct ctrl_thread *thread)
{
	int ret;

	rte_atomic_store_explicit(&thread->stopping, false, rte_memory_order_relaxed);
	for (struct pmu_job *job = thread->jobs; job != NULL; job = job->next)
		job->due = 0;
	ret = pmu_control_thread_create(&thread->id, thread->name, run_jobs, thread);
	if (ret != 0)
		return pmu_fail(-ENOMEM, "cannot start the library's control thread: %s.",
				strerror(ret < 0 ? -ret : ret));
	/* After this it has no more to do with EAL, which the caller may then clean up. */
	while (sem_wait(&thread->started) < 0)
		continue;
	thread->running = true;
	return 0;
}

int
pmu_ctrl_start(void)
{
	int ret = 0;

	for (size_t i = 0; ret == 0 && i < RTE_DIM(threads); i++)
		ret = threads[i].running ? 0 : thread_start(&threads[i]);
	return ret;
}

static void
halt(void)
{
	for (struct ctrl_thread *thread = threads; thread < threads + RTE_DIM(threads); thread++) {
		if (!thread->running)
			continue;
		rte_atomic_store_explicit(&thread->stopping, true, rte_memory_order_relaxed);
		sem_post(&thread->wake);
		pthread_join(thread->id, NULL);
		thread->running = false;
	}
}

static void
forked(void)
{
	for (size_t i = 0; i < RTE_DIM(threads); i++)
		threads[i].running = false;
	/* They still count the parent's threads as waiting. */
	ctrl_init();
}

PMU_MODULE(ctrl, .layer = PMU_LAYER_BASE, .halt = halt, .forked = forked)
