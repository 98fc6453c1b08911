/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Timing a sample of a node's calls. */

#include "node.h"
#include "state.h"

/* Samples may take one part in so many of an lcore's time, over all its nodes. */
#define SAMPLE_BUDGET 2000
#define MAX_PERIOD 4096

/* A short run needs samples too, so the period is at most this part of the calls so far. */
#define RAMP 32

/* How often an lcore that only runs nodes takes up the settings. */
#define REFRESH_NS 100e6

/* The cost of a reading is the mean of about so many. */
#define READINGS 16

/* What the engine has added to the lcore's counts, as of some moment. */
struct own {
	double counts[PMU_COLUMNS];
	uint32_t serial; /* The setup's. */
};

engine_count_t
engine_node_counted_big(engine_count_t items, uint64_t *sizes)
{
	engine_count_size(container_of(sizes, struct engine_use, bursts[0]), (uint16_t)items);
	return items;
}

static double
between(const struct pmu_feed_reading *from, const struct pmu_feed_reading *to, unsigned int c)
{
	return (double)(int64_t)(to->values[c] - from->values[c]);
}

static uint32_t
valid_between(const struct engine_lcore *lcore, const struct pmu_feed_reading *from,
	      const struct pmu_feed_reading *to)
{
	return from->breaks == to->breaks ?
		       from->valid & to->valid & (1 | lcore->setup.direct_mask) :
		       1;
}

/* From two readings with nothing between them. One that was interrupted tells nothing. */
static void
learn_reading(struct engine_lcore *lcore, const struct pmu_feed_reading *from,
	      const struct pmu_feed_reading *to)
{
	double *mean = lcore->calibration.reading_counts;
	bool is_new = 2 * between(from, to, 0) < mean[0] || mean[0] == 0;

	if (!is_new && between(from, to, 0) > 2 * mean[0]) {
		mean[0] *= 1 + 1. / READINGS / READINGS;
		return;
	}
	for (unsigned int c = 0; c < lcore->width; c++)
		if (engine_has(valid_between(lcore, from, to), c))
			mean[c] += (between(from, to, c) - mean[c]) /
				   (is_new || mean[c] == 0 ? 1 : READINGS);
}

/* Keep what lay between two readings, and so many readings more, out of the burst's open piece. */
static void
leave_out(struct engine_lcore *lcore, const struct pmu_feed_reading *from,
	  const struct pmu_feed_reading *to, unsigned int readings)
{
	uint32_t valid = valid_between(lcore, from, to);

	if (!lcore->is_timing || lcore->step == ENGINE_BROKEN || from->switches != to->switches ||
	    between(from, to, 0) >= (double)engine.look_ticks)
		return;
	for (unsigned int c = 0; c < lcore->width; c++)
		if (engine_has(valid, c))
			lcore->mark.values[c] +=
				engine_whole(between(from, to, c) +
					     readings * lcore->calibration.reading_counts[c]);
	if (lcore->step != ENGINE_EMPTY_POLL)
		lcore->own +=
			between(from, to, 0) + readings * lcore->calibration.reading_counts[0];
}

/* A call that lost its CPU is left to be estimated, as one that was only counted is. */
static void
add_call(struct engine_node *node, const struct pmu_feed_reading *from,
	 const struct pmu_feed_reading *to, const struct own *own, unsigned int items)
{
	struct engine_use *use = node->use;
	struct engine_lcore *lcore = use->lcore;
	double ticks = between(from, to, 0);
	uint32_t weight = ticks < (double)engine.stall_ticks ? node->period : 0;
	uint32_t valid = valid_between(lcore, from, to);
	double costs[PMU_COLUMNS] = { 0 };

	if (from->switches != to->switches || ticks >= (double)engine.outlier_ticks) {
		use->detail->tally.preempted_calls += items > 0 && from->switches != to->switches;
		engine_count_size(use, items);
		return;
	}
	if (items > 0)
		engine_count_timed(use, items);
	else
		engine_count_size(use, 0);
	/* The node may poll, and the turn change there. */
	if (own->serial != lcore->setup.serial)
		valid &= ~lcore->setup.turn.places;
	for (unsigned int c = 0; c < lcore->width; c++) {
		struct engine_column *idle =
			items == 0 && engine_has(valid, c) ? engine_column(use, c) : NULL;

		costs[c] = between(from, to, c) - lcore->calibration.reading_counts[c] -
			   (lcore->own_counts[c] - own->counts[c]);
		if (idle != NULL) {
			idle->totals.idle_calls++;
			idle->totals.idle_total += costs[c];
		}
	}
	if (items == 0)
		return;
	engine_nested_add(use, ENGINE_PROCESS, costs, valid, items, weight);
	lcore->node_ticks += costs[PMU_COLUMN_TIME] * (double)node->period;
}

/* Choose how many calls to count before the next sample. A sample costs about twenty readings. */
static void
plan(struct engine_node *node, uint64_t now)
{
	struct engine_lcore *lcore = node->use->lcore;
	double apart = (double)(now - node->planned_at) / (double)node->period;
	double needed =
		20 * lcore->calibration.reading_counts[0] * SAMPLE_BUDGET * lcore->nb_nodes / apart;
	uint64_t period;

	node->calls += node->period;
	period = RTE_MIN(node->calls / RAMP, (uint64_t)MAX_PERIOD);
	period = engine_whole(RTE_MIN(needed, (double)period));
	node->left = lcore->always_times ? 0 : (int64_t)(period / 2 + engine_draw(lcore, period));
	node->period = node->left + 1;
	node->planned_at = lcore->nodes_until = now;
}

engine_count_t
engine_node_time(struct engine_node *node, engine_count_t (*call)(void *arg), void *arg)
{
	uint64_t unmeasured = engine_session() != 0 ? MAX_PERIOD : 0;
	/* The application may measure it too, as rte_pmu_graph_attach() does. */
	struct engine_use *use =
		engine.ops->region_is_own(node->queue->region) ? NULL : engine_use_of(node->queue);
	struct pmu_feed_reading before, start, end, after;
	struct engine_lcore *lcore;
	engine_count_t items;
	struct own own;

	if (use == NULL) {
		*node = (struct engine_node){ unmeasured, engine_no_use.bursts,
					      .queue = node->queue };
		return call(arg);
	}
	lcore = use->lcore;
	node->use = use;
	node->sizes = use->bursts;
	node->period = RTE_MAX(node->period, UINT64_C(1));
	/* An lcore that neither polls nor sends has no other chance. */
	if (lcore->since == 0 && (int64_t)(lcore->nodes_until - lcore->refreshed_at) >=
					 (int64_t)(REFRESH_NS * engine.ticks_per_ns))
		engine.refresh(lcore);
	for (unsigned int c = 0; c < lcore->width; c++)
		own.counts[c] = lcore->own_counts[c];
	own.serial = lcore->setup.serial;
	leave_out(lcore, &lcore->mark, &lcore->mark, 2);
	engine.ops->read(PMU_SYSCALL_SKIP, &before);
	engine.ops->read(PMU_SYSCALL_SKIP, &start);
	items = call(arg);
	engine.ops->read(PMU_SYSCALL_SKIP, &end);
	learn_reading(lcore, &before, &start);
	add_call(node, &start, &end, &own, (uint16_t)items);
	plan(node, end.values[PMU_COLUMN_TIME]);
	lcore->nodes_since = lcore->nodes_since ?: before.values[PMU_COLUMN_TIME];
	engine.ops->read(PMU_SYSCALL_SKIP, &after);
	leave_out(lcore, &end, &after, 1);
	if (lcore->since == 0 && after.values[PMU_COLUMN_TIME] >= lcore->setup.turn_ends)
		engine_turn_end(lcore, &after);
	return items;
}
