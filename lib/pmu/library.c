/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <pthread.h>

#include "base/eal.h"
#include "base/error.h"
#include "group/lcore.h"
#include "keeper.h"
#include "library.h"
#include "live/snapshot.h"
#include "record/sampler.h"
#include "region/meter.h"
#include "trace/trace.h"

/* The later stages come first, since they must stop while the earlier ones are still there. */
const struct pmu_stage *const pmu_stages[] = {
	&pmu_keeper_stage,    &pmu_record_stage, &pmu_sampler_stage, &pmu_region_stage,
	&pmu_telemetry_stage, &pmu_trace_stage,	 &pmu_note_stage,    NULL,
};

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static unsigned int users; /* Calls of rte_pmu_init(). */
static bool held; /* The settings' reference, which is never given back. */
static bool configuring;
static bool configured;
static unsigned int epoch;

void
pmu_lock(void)
{
	pthread_mutex_lock(&lock);
}

void
pmu_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

unsigned int
pmu_library_epoch(void)
{
	return epoch;
}

/* The child has none of the lcores, and its descriptors count the parent's threads. */
static void
after_fork(void)
{
	lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
	pmu_sysfs_after_fork();
	PMU_STAGES_CALL(forked);
	pmu_lcores_close(true);
	pmu_events_clear();
	users = 0;
	held = false;
	epoch++;
}

RTE_INIT(library_init)
{
	pthread_atfork(pmu_lock, pmu_unlock, after_fork);
}

static void
configure(void)
{
	pmu_lock();
	if (!configuring) {
		configuring = true;
		/* The stages' own calls into the library must find it in use. */
		__atomic_store_n(&held, true, __ATOMIC_RELAXED);
		__atomic_store_n(&held, pmu_settings_apply(), __ATOMIC_RELAXED);
		__atomic_store_n(&configured, true, __ATOMIC_RELEASE);
	}
	pmu_unlock();
}

static int
start(void)
{
	int ret = pmu_eal_check();

	if (ret == 0 && !__atomic_load_n(&configured, __ATOMIC_ACQUIRE))
		configure();
	return ret;
}

int
pmu_library_check(void)
{
	int ret = start();

	if (ret < 0 || __atomic_load_n(&users, __ATOMIC_RELAXED) > 0 ||
	    __atomic_load_n(&held, __ATOMIC_RELAXED))
		return ret;
	return pmu_fail_deferred(
		-ENODEV,
		"the PMU library is not in use. Call rte_pmu_init(), or set RTE_PMU_EVENTS.", 0);
}

int
pmu_library_lock(void)
{
	int ret;

	pmu_lock();
	ret = pmu_library_check();
	if (ret < 0)
		pmu_unlock();
	return ret;
}

int
rte_pmu_init(void)
{
	int ret;

	pmu_lock();
	ret = start();
	if (ret == 0)
		__atomic_store_n(&users, users + 1, __ATOMIC_RELAXED);
	pmu_unlock();
	return ret;
}

void
rte_pmu_fini(void)
{
	pmu_lock();
	if (users > 0 && __atomic_sub_fetch(&users, 1, __ATOMIC_RELAXED) == 0 && !held) {
		pmu_lcores_close(false);
		PMU_STAGES_CALL(stop);
		pmu_events_clear();
		epoch++;
	}
	pmu_unlock();
}
