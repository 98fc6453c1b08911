/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_ROW_H
#define PMU_ROW_H

/*
 * A row is what one region has cost on one lcore over some time, and a figure is one column's part
 * of it. Snapshots, telemetry, recordings and the command all hold these, and work out what they
 * show through the functions here. Nothing is scaled for skipped calls. A zeroed row is an empty
 * one.
 */

#include <stdbool.h>

#include "stats/format.h"
#include "stats/hist.h"

struct pmu_row_sums {
	uint64_t calls; /* Busy ones. */
	uint64_t idle_calls;
	uint64_t items;
	uint64_t unread_calls;
	uint64_t preempted_calls;
	uint64_t stalls;
};

struct pmu_figure_sums {
	uint64_t calls; /* Busy calls in which it was read. */
	uint64_t skipped; /* Busy calls in which sparse measuring left it out. */
	uint64_t items; /* Of both kinds of call. */
	/*
	 * Those of `calls` that a plugin did not measure, and whose part of the sums it estimated.
	 */
	uint64_t untimed;
	uint64_t total;
	uint64_t inner; /* The part of the total in nested regions. */
	uint64_t inner_unknown; /* Calls in which a nested region did not read it. */
	uint64_t idle_calls;
	uint64_t idle_skipped;
	uint64_t idle_total;
	uint64_t spans[PMU_SPANS]; /* The part of the total in each kind, from 1. */
};

struct pmu_figure {
	struct pmu_figure_sums sums;
	uint64_t max;
	uint64_t overhead; /* What measuring adds to a call: the most that any part of it had. */
	struct pmu_hist hist;
};

struct pmu_row {
	struct pmu_row_sums sums;
	struct pmu_hist bursts;
	/* The handle of its laps, or 0. Rows of different handles may cover the same time. */
	unsigned int lap;
	unsigned int width;
	struct pmu_figure *figures; /* By column. */
};

/* The functions that return an int give 0, or -ENOMEM with every figure as it was. */

void pmu_row_clear(struct pmu_row *row);

/* Give it at least so many columns. This may move its figures. */
int pmu_row_widen(struct pmu_row *row, unsigned int width);

/* A column's figure, which is empty past the row's width. */
const struct pmu_figure *pmu_row_figure(const struct pmu_row *row, unsigned int column);

int pmu_figure_add(struct pmu_figure *to, const struct pmu_figure *from);

/* Make room, so that the next pmu_row_add() of the same two cannot fail. */
int pmu_row_reserve(struct pmu_row *to, const struct pmu_row *from);
int pmu_row_add(struct pmu_row *to, const struct pmu_row *from);

/*
 * Leave what has come since an earlier copy. No sum goes below 0. A maximum is then known only as
 * far as its bucket and the total tell.
 */
void pmu_row_subtract(struct pmu_row *row, const struct pmu_row *earlier);

/* One value of one call. */
static inline int
pmu_figure_add_call(struct pmu_figure *figure, uint64_t value, uint64_t items, bool idle)
{
	int ret = idle ? 0 : pmu_hist_add(&figure->hist, (unsigned int)pmu_bucket(value), 1);

	if (idle) {
		figure->sums.idle_calls++;
		figure->sums.idle_total += value;
	} else if (likely(ret == 0)) {
		figure->sums.calls++;
		figure->sums.items += items;
		figure->sums.total += value;
		figure->max = value > figure->max ? value : figure->max;
	}
	return ret;
}

/* What a sum over `seen` calls would be over `all`, if the others were like them. */
uint64_t pmu_scale(uint64_t sum, double seen, double all);

/* A figure as it is shown: scaled up for the calls that sparse measuring left out. */
struct pmu_estimate {
	uint64_t total;
	uint64_t self; /* The total less that of nested regions, if has_self. */
	uint64_t idle_total;
	double per_item; /* These two are NaN where they are not known. */
	double self_per_item;
	bool has_self;
	bool is_estimate; /* Or else nothing was left out, and it is exact. */
};

struct pmu_estimate pmu_figure_estimate(const struct pmu_figure *figure);

/* A part of a figure's total, such as a span's, scaled up and for each item, or NaN. */
double pmu_figure_per_item(const struct pmu_figure *figure, uint64_t part);

/* The share of a row's items that one of its figures saw, or NaN. */
double pmu_row_coverage(const struct pmu_row *row, const struct pmu_figure *figure);

static inline uint64_t
pmu_figure_percentile(const struct pmu_figure *figure, double percent)
{
	return pmu_hist_percentile(&figure->hist, percent, figure->max);
}

#endif /* PMU_ROW_H */
