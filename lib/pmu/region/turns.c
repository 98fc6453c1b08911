/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* When an lcore that measures regions changes from one set's turn to the next. */

#include <rte_cycles.h>

#include "base/clock.h"
#include "base/ctrl.h"
#include "group/sets.h"
#include "region/names.h"
#include "region/slow.h"

#define LOOK_NS (PMU_NS_PER_S / 100)

/* A call that is still open so long after its turn was over may be open for good. */
#define PATIENCE_PER_S 2

/*
 * To cut calls would leave the long ones out of the sets' figures more often than the short ones.
 * So a turn goes on until the calls that began in it have ended.
 */
bool
pmu_turn_may_end(struct pmu_region_lcore *self)
{
	const struct pmu_rota *rota = &self->lcore->rota;
	uint64_t now;

	if (likely(rota->nb_sets == 0) || self->calibrating)
		return false;
	now = rte_get_tsc_cycles();
	rte_atomic_store_explicit(&self->turn_ends, rota->ends, rte_memory_order_relaxed);
	/* With no gap, a plugin is timing a burst. */
	if (now < rota->ends || !(self->frames[0].tag & PMU_TAG_GAP))
		return false;
	if (now - rota->ends >= rte_get_tsc_hz() / PATIENCE_PER_S)
		return true;
	for (struct pmu_frame *frame = self->frames + 1; frame <= self->top; frame++) {
		if (frame->start.values[0] < rota->began)
			continue;
		/* Its end then takes the slow path, which asks again. */
		pmu_frame_complete(self, frame);
		return false;
	}
	return true;
}

void
pmu_turn_end(struct pmu_region_lcore *self)
{
	pmu_state_force_slow(self);
	pmu_rota_next(&self->lcore->rota);
	self->has_turned = true;
}

/* The fast path does not look whether a turn is over. A plugin does, and needs no help. */
static uint64_t
watch(uint64_t now)
{
	uint64_t tsc = rte_get_tsc_cycles();

	if (pmu_nb_sets() == 0)
		return PMU_JOB_NEVER;
	if (!pmu_has_own_regions())
		return now + 10 * LOOK_NS;
	for (unsigned int id = 0; id < RTE_MAX_LCORE; id++) {
		struct pmu_region_lcore *state = pmu_state_at(id);

		if (state != NULL &&
		    rte_atomic_load_explicit(&state->turn_ends, rte_memory_order_relaxed) <= tsc)
			pmu_state_force_slow(state);
	}
	return now + LOOK_NS;
}

static struct pmu_job job = { .run = watch };

RTE_INIT(turns_job_register)
{
	pmu_job_register(&job);
}

void
pmu_turns_watch(void)
{
	if (pmu_nb_sets() > 0)
		pmu_job_wake(&job);
}
