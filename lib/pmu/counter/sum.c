/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* What a read reports: the parts' figures added up, the estimate and the state. */

#include <math.h>
#include <string.h>

#include "counter/counter.h"

/* Taking turns gives any counter more than this share, over this much of its target's time. */
#define FAIR_SHARE 32
#define FAIR_WINDOW_NS 50000000

/* Each target is scaled up by its own times. */
static void
add_up(const struct rte_pmu_counter *counter, struct rte_pmu_count *count)
{
	bool gauge = counter->event.pub.flags & RTE_PMU_EVENT_F_GAUGE;

	for (unsigned int i = 0; i < counter->nb_parts;) {
		struct pmu_totals sum = { 0 };
		unsigned int kinds = 0;

		do {
			const struct pmu_part *part = &counter->parts[i];

			sum.count += part->now.count - (gauge ? 0 : part->base.count);
			sum.running += part->now.running - part->base.running;
			sum.enabled = RTE_MAX(sum.enabled, part->now.enabled - part->base.enabled);
			kinds++;
		} while (++i < counter->nb_parts && counter->parts[i].same_target);
		/* The kinds are read one after another, so their times are a little off. */
		if (sum.running > sum.enabled ||
		    (kinds > 1 && sum.running > sum.enabled / 1000 * 999))
			sum.running = sum.enabled;
		count->count += sum.count;
		count->enabled_ns += sum.enabled;
		count->running_ns += sum.running;
		if (gauge || sum.running == sum.enabled) {
			count->value += (double)sum.count;
			continue;
		}
		count->is_estimate = 1;
		if (sum.running > 0)
			count->value +=
				(double)sum.count * (double)sum.enabled / (double)sum.running;
	}
	count->value = count->is_estimate && count->running_ns == 0 ?
			       NAN :
			       count->value * counter->event.pub.scale;
}

/* The kernel does not say why a counter is waiting, so go by how long it has had to. */
static void
judge(struct rte_pmu_counter *counter, const struct rte_pmu_count *count)
{
	uint64_t enabled = count->enabled_ns - counter->judged.enabled;
	uint64_t running = count->running_ns - counter->judged.running;

	if (counter->conf.notify == RTE_PMU_NOTIFY_EBB || enabled == 0)
		return;
	if (running >= enabled / FAIR_SHARE && running > 0)
		counter->pushed_off = false;
	else if (enabled >= FAIR_WINDOW_NS || count->running_ns == 0)
		counter->pushed_off = true;
	else
		return;
	counter->judged = (struct pmu_totals){ 0, count->enabled_ns, count->running_ns };
}

void
pmu_counter_sum_parts(struct rte_pmu_counter *counter, bool gone, struct rte_pmu_count *count)
{
	memset(count, 0, sizeof(*count));
	add_up(counter, count);
	judge(counter, count);
	count->state = gone		   ? RTE_PMU_COUNTER_TARGET_GONE :
		       !counter->enabled   ? RTE_PMU_COUNTER_DISABLED :
		       counter->pushed_off ? RTE_PMU_COUNTER_PUSHED_OFF :
		       count->is_estimate  ? RTE_PMU_COUNTER_MULTIPLEXED :
					     RTE_PMU_COUNTER_RUNNING;
}
