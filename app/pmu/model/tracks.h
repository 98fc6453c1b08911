/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef TRACKS_H
#define TRACKS_H

/*
 * The run's figures step by step, from which the page draws its timeline and works out those of any
 * range. A step is the intervals whose middles are in one window. No interval is ever divided, so
 * the sums of some steps are what --from and --to give for their time.
 */

#include "model/causes.h"
#include "model/drops.h"

/* Nothing is kept unless this is called before the run is read. */
void tracks_start(struct run *run);

/* One interval of an lcore, and of one of its rows. */
void tracks_add_lcore(struct run *run, const struct account *account,
		      const struct pmu_lcore_sums *sums, int64_t start, int64_t end);
void tracks_add_row(struct run *run, const struct account *account, const struct row *row,
		    const struct pmu_row *part, int64_t time);

/* One busy call of a trace. */
void tracks_add_call(struct run *run, const struct row *row, const struct call *call);

/* Stalls whose own times are not known. */
void tracks_add_summed(struct run *run, const struct lcore *lcore, enum pmu_cause cause,
		       const struct tally *stalls, int64_t time);

void tracks_add_drops(struct run *run, const struct drops *drops);

/* Widen the windows until the steps are few enough for a page. */
void tracks_fit(struct run *run);

/*
 * Add these lists to a summary's "timeline". In each entry, every list of numbers has one for each
 * step, and is left out if they are all 0. "from_us" and "to_us" are the steps' edges, and "at_us"
 * a time, all from the timeline's start.
 * - "accounts": an lcore's time as one recording or trace tells it, with its "rows";
 * - "stalls": an lcore's longest stall in each window, or 0, and their count and time by cause;
 * - "drops": a port's counts.
 */
void tracks_summarise(struct run *run, json_t *timeline);

#endif /* TRACKS_H */
