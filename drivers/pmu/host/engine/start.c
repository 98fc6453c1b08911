/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Putting the engine together, and switching it on and off. */

#include <poll.h>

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
engine_switch_on(void)
{
	static uint64_t sessions;
	int lap = host_pmu.lap_register("queues");
	bool is_whole = true;

	if (lap < 0)
		return false;
	engine.lap = lap;
	engine.is_exact = host_setting_is_on("RTE_PMU_EXACT");
	engine.stall_ticks = engine.ops->stall_ticks();
	engine.look_ticks = RTE_MIN(engine.stall_ticks, engine.pause_ticks) / 4;
	engine_guard_admit(++sessions);
	pthread_rwlock_wrlock(&engine.switching);
	/* In the order of their making, so that each has the same region as before. */
	for (struct engine_queue *queue = engine.first_queue; queue != NULL; queue = queue->later)
		is_whole = is_whole && engine_queue_register(queue, queue->name);
	/* The lock orders it: an lcore reads none of the above until it has joined. */
	rte_atomic_store_explicit(&engine.session, is_whole ? sessions : 0,
				  rte_memory_order_relaxed);
	pthread_rwlock_unlock(&engine.switching);
	return is_whole;
}

void
engine_switch_off(void)
{
	pthread_rwlock_wrlock(&engine.switching);
	rte_atomic_store_explicit(&engine.session, 0, rte_memory_order_relaxed);
	pthread_rwlock_unlock(&engine.switching);
	engine_watch_stop();
	/* The calls that are under way are still counted, and all figures should have them. */
	poll(NULL, 0, 1);
}

void
engine_release_library(void)
{
	engine_guard_admit(0);
	engine.ops->take_back();
	ENGINE_FOREACH_LCORE(lcore) {
		engine_rows_forget(lcore);
		engine_watch_forget(lcore);
		engine.retired[lcore->id] = lcore;
		rte_atomic_store_explicit(&engine.lcores[lcore->id], NULL,
					  rte_memory_order_relaxed);
	}
}

bool
engine_start(bool sees_calls)
{
	if (engine.ops != NULL)
		return true;
	engine.feed = &engine_feed;
	engine.refresh = engine_refresh;
	engine.ticks_per_ns = (double)rte_get_tsc_hz() / PMU_NS_PER_S;
	engine.ops = host_pmu.feed_ops_get(PMU_FEED_VERSION);
	engine.pause_ticks = (uint64_t)(engine.ticks_per_ns * PMU_STALL_DEFAULT_NS);
	engine.switch_ticks = (uint64_t)(engine.ticks_per_ns * SWITCH_NS);
	engine.outlier_ticks = (uint64_t)(engine.ticks_per_ns * OUTLIER_NS);
	if (host_is_dormant()) {
		engine.ops = engine_guard(engine.ops);
	} else if (!engine_switch_on()) {
		host_note("Queues are not measured: %s", host_pmu.last_error());
		engine.ops = NULL;
		return false;
	}
	rte_lcore_callback_register("pmu.engine", NULL, engine_lcore_leaves, NULL);
	if (sees_calls && !host_is_dormant())
		prepare_workers();
	return true;
}

HOST_SOURCE(engine, .poll = engine_watch, .forked = engine_forked)
