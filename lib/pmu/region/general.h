/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_GENERAL_H
#define PMU_GENERAL_H

/* The parts of the general path that laps share with begin and end. */

#include "region/meter.h"

/* A call's cost, by kind of span. */
struct pmu_spans {
	uint64_t costs[PMU_SPANS][PMU_COLUMNS];
};

struct pmu_meter *pmu_meter_enter_calibrated(void);

/*
 * One call in each run of n, at a random place, so that no pattern in the traffic can line up.
 * That holds for the first run too: the first call is cold, and must not stand for n.
 */
bool pmu_is_turn(struct pmu_meter *meter, uint32_t *countdown, uint32_t *remainder, unsigned int n);

void pmu_frame_start(struct pmu_meter *meter, struct pmu_frame *frame, unsigned int id,
		     const struct pmu_reading *now);
void pmu_frame_cost(const struct pmu_meter *meter, const struct pmu_frame *frame,
		    const struct pmu_reading *now, struct pmu_reading *cost);
bool pmu_frame_reads_costly(const struct pmu_meter *meter, const struct pmu_frame *frame);

/* The call's items, span and idleness are set. spans is NULL for a call that is no lap. */
void pmu_call_finish(struct pmu_meter *meter, int id, const struct pmu_frame *frame,
		     struct pmu_slow_call *call, const struct pmu_reading *cost,
		     const struct pmu_spans *spans);

#endif /* PMU_GENERAL_H */
