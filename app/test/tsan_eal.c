/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* EAL is not built with TSan, which so must be told that waiting for an lcore orders memory. */

#include <dlfcn.h>

#include <rte_launch.h>
#include <rte_lcore.h>

#include "base/atomic.h"

static struct launch {
	lcore_function_t *fn;
	void *arg;
	RTE_ATOMIC(unsigned int) finished;
} launches[RTE_MAX_LCORE];

static int
run(void *arg)
{
	struct launch *launch = arg;
	int result = launch->fn(launch->arg);

	rte_atomic_fetch_add_explicit(&launch->finished, 1, rte_memory_order_release);
	return result;
}

int
rte_eal_remote_launch(lcore_function_t *fn, void *arg, unsigned int id)
{
	typeof(rte_eal_remote_launch) *real = dlsym(RTLD_NEXT, __func__);

	launches[id].fn = fn;
	launches[id].arg = arg;
	return real(run, &launches[id], id);
}

int
rte_eal_wait_lcore(unsigned int id)
{
	typeof(rte_eal_wait_lcore) *real = dlsym(RTLD_NEXT, __func__);
	int result = real(id);

	rte_atomic_load_explicit(&launches[id].finished, rte_memory_order_acquire);
	return result;
}
