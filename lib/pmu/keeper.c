/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <semaphore.h>
#include <string.h>

#include "base/error.h"
#include "base/thread.h"
#include "keeper.h"
#include "record/record.h"
#include "region/store.h"

/* No lcore makes 2^32 calls in this time. */
#define COLLECT_NS (5 * PMU_NS_PER_S)

static pthread_t thread;
static sem_t ready; /* It has started, or has run an errand. */
static sem_t wake;
static bool running;
static bool stopping;
static void (*errand)(void);

static int
wait_until(sem_t *semaphore, uint64_t ns)
{
	const struct timespec when = { (time_t)(ns / PMU_NS_PER_S), (long)(ns % PMU_NS_PER_S) };

	return sem_clockwait(semaphore, CLOCK_MONOTONIC, &when);
}

static pmu_thread_result_t
keep(void *arg __rte_unused)
{
	uint64_t collect_at = pmu_now_ns(CLOCK_MONOTONIC) + COLLECT_NS;

	/* It emits nothing, so give back the trace buffer that EAL has made for it. */
	rte_thread_unregister();
	sem_post(&ready);
	while (!__atomic_load_n(&stopping, __ATOMIC_ACQUIRE)) {
		void (*work)(void) = __atomic_exchange_n(&errand, NULL, __ATOMIC_ACQUIRE);
		uint64_t next;

		if (work != NULL) {
			work();
			sem_post(&ready);
		}
		next = pmu_record_work();
		if (pmu_now_ns(CLOCK_MONOTONIC) >= collect_at) {
			pmu_store_lock();
			pmu_store_collect_all();
			pmu_store_unlock();
			collect_at = pmu_now_ns(CLOCK_MONOTONIC) + COLLECT_NS;
		}
		next = RTE_MIN(next, collect_at);
		wait_until(&wake, next);
	}
	return 0;
}

void
pmu_keeper_wake(void)
{
	sem_post(&wake);
}

int
pmu_keeper_start(void)
{
	int ret;

	if (running) {
		sem_post(&wake);
		return 0;
	}
	stopping = false;
	sem_init(&ready, 0, 0);
	sem_init(&wake, 0, 0);
	ret = pmu_control_thread_create(&thread, "dpdk-pmu", keep);
	/* After that it has no more to do with EAL, which the caller may then clean up. */
	while (ret == 0 && sem_wait(&ready) < 0)
		continue;
	running = ret == 0;
	if (ret != 0)
		return pmu_fail(-ENOMEM, "cannot start the library's control thread: %s.",
				strerror(ret < 0 ? -ret : ret));
	return 0;
}

void
pmu_keeper_run(void (*work)(void), uint64_t patience_ns)
{
	uint64_t deadline = pmu_now_ns(CLOCK_MONOTONIC) + patience_ns;

	__atomic_store_n(&errand, work, __ATOMIC_RELEASE);
	sem_post(&wake);
	while (wait_until(&ready, deadline) < 0 && errno == EINTR)
		continue;
}

static void
stop(void)
{
	if (!running)
		return;
	__atomic_store_n(&stopping, true, __ATOMIC_RELEASE);
	sem_post(&wake);
	pthread_join(thread, NULL);
	running = false;
}

static void
forked(void)
{
	running = false;
}

const struct pmu_stage pmu_keeper_stage = {
	.stop = stop,
	.forked = forked,
};
