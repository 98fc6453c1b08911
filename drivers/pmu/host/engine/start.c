/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Putting the engine together. */

#include <rte_launch.h>
#include <rte_lcore.h>

#include "base/clock.h"
#include "state.h"

#define SWITCH_NS 1500
#define OUTLIER_NS 10e6

static int
prepare(void *arg __rte_unused)
{
	engine_prepare();
	return 0;
}

/* Only at the end of rte_eal_init() are the workers sure to have nothing of the application's. */
static void
prepare_workers(void)
{
	bool is_launched[RTE_MAX_LCORE] = { false };
	unsigned int id;

	RTE_LCORE_FOREACH_WORKER(id)
		is_launched[id] = rte_eal_remote_launch(prepare, NULL, id) == 0;
	RTE_LCORE_FOREACH_WORKER(id)
		if (is_launched[id])
			rte_eal_wait_lcore(id);
}

bool
engine_start(bool sees_calls)
{
	int lap;

	if (engine.ops != NULL)
		return true;
	lap = host_pmu.lap_register("queues");
	if (lap < 0) {
		host_note("Queues are not measured: %s", host_pmu.last_error());
		return false;
	}
	engine.is_exact = host_setting_is_on("RTE_PMU_EXACT");
	engine.feed = &engine_feed;
	engine.refresh = engine_refresh;
	engine.lap = lap;
	engine.ticks_per_ns = (double)rte_get_tsc_hz() / PMU_NS_PER_S;
	engine.ops = host_pmu.feed_ops_get(PMU_FEED_VERSION);
	engine.stall_ticks = engine.ops->stall_ticks();
	engine.pause_ticks = (uint64_t)(engine.ticks_per_ns * PMU_STALL_DEFAULT_NS);
	engine.switch_ticks = (uint64_t)(engine.ticks_per_ns * SWITCH_NS);
	engine.look_ticks = RTE_MIN(engine.stall_ticks, engine.pause_ticks) / 4;
	engine.outlier_ticks = (uint64_t)(engine.ticks_per_ns * OUTLIER_NS);
	rte_lcore_callback_register("pmu.engine", NULL, engine_lcore_leaves, NULL);
	if (sees_calls)
		prepare_workers();
	return true;
}

HOST_SOURCE(engine, .poll = engine_watch, .forked = engine_forked)
