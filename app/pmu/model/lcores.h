/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef LCORES_H
#define LCORES_H

/* An lcore as a whole: its names, its state, and what its time went to. */

#include "model/model.h"

/* The keys of an lcore's "time_shares". They do not overlap. */
enum time_part {
	PART_WORK,
	PART_IDLE,
	PART_ASLEEP,
	PART_OFF_CPU,
	PART_UNEXPLAINED,
	PART_OWN,
	TIME_PARTS
};

extern const char *const time_parts[TIME_PARTS];

/*
 * Add one interval's figures, but for `elapsed`, before its rows. The interval ended at that time.
 * The region is that of the hang, and is NULL if it is not known.
 */
void lcore_add_figures(struct run *run, struct lcore *lcore,
		       const struct pmu_lcore_figures *figures, struct region *region, int64_t end);

/* Add one interval's row, whatever the filter says. Returns its ticks for the busy timeline. */
double lcore_add_work(struct account *account, const struct row *part);

/* What a row's share of the time is multiplied by, to fit beside the lcore's other shares. */
double lcore_fit(const struct row *row);

/* Its entry in "lcores". A hang is put among the run's slow calls. */
json_t *lcore_summarise(struct run *run, struct lcore *lcore);

#endif /* LCORES_H */
