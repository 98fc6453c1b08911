/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <assert.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <rte_common.h>

#include "stats/fields.h"
#include "stats/row.h"

static_assert(sizeof(struct pmu_row_sums) % sizeof(uint64_t) == 0 &&
		      sizeof(struct pmu_figure_sums) % sizeof(uint64_t) == 0,
	      "Sums are added as arrays.");

void
pmu_row_clear(struct pmu_row *row)
{
	for (unsigned int c = 0; c < row->width; c++)
		pmu_hist_clear(&row->figures[c].hist);
	free(row->figures);
	pmu_hist_clear(&row->bursts);
	*row = (struct pmu_row){ 0 };
}

int
pmu_row_widen(struct pmu_row *row, unsigned int width)
{
	struct pmu_figure *figures;

	if (width <= row->width)
		return 0;
	figures = realloc(row->figures, width * sizeof(*figures));
	if (figures == NULL)
		return -ENOMEM;
	memset(figures + row->width, 0, (width - row->width) * sizeof(*figures));
	row->figures = figures;
	row->width = width;
	return 0;
}

const struct pmu_figure *
pmu_row_figure(const struct pmu_row *row, unsigned int column)
{
	static const struct pmu_figure empty;

	return column < row->width ? &row->figures[column] : &empty;
}

int
pmu_row_reserve(struct pmu_row *to, const struct pmu_row *from)
{
	int ret = pmu_row_widen(to, from->width);

	for (unsigned int c = 0; ret == 0 && c < from->width; c++)
		ret = pmu_hist_reserve(&to->figures[c].hist, from->figures[c].hist.first,
				       from->figures[c].hist.size);
	return ret < 0 ? ret : pmu_hist_reserve(&to->bursts, from->bursts.first, from->bursts.size);
}

int
pmu_figure_add(struct pmu_figure *to, const struct pmu_figure *from)
{
	int ret = pmu_hist_merge(&to->hist, &from->hist);

	if (ret < 0)
		return ret;
	PMU_SUMS_ADD(to->sums, from->sums);
	to->max = RTE_MAX(to->max, from->max);
	to->overhead = RTE_MAX(to->overhead, from->overhead);
	return 0;
}

int
pmu_row_add(struct pmu_row *to, const struct pmu_row *from)
{
	int ret = pmu_row_reserve(to, from);

	if (ret < 0)
		return ret;
	PMU_SUMS_ADD(to->sums, from->sums);
	pmu_hist_merge(&to->bursts, &from->bursts);
	to->lap = RTE_MAX(to->lap, from->lap);
	for (unsigned int c = 0; c < from->width; c++)
		pmu_figure_add(&to->figures[c], &from->figures[c]);
	return 0;
}

void
pmu_row_subtract(struct pmu_row *row, const struct pmu_row *earlier)
{
	PMU_SUMS_SUBTRACT(row->sums, earlier->sums);
	pmu_hist_subtract(&row->bursts, &earlier->bursts);
	for (unsigned int c = 0; c < RTE_MIN(row->width, earlier->width); c++) {
		struct pmu_figure *figure = &row->figures[c];
		struct pmu_hist *hist = &figure->hist;
		unsigned int used = hist->size;

		PMU_SUMS_SUBTRACT(figure->sums, earlier->figures[c].sums);
		pmu_hist_subtract(hist, &earlier->figures[c].hist);
		while (used > 0 && hist->counts[used - 1] == 0)
			used--;
		figure->max = RTE_MIN(figure->max, figure->sums.total);
		if (used > 0)
			figure->max = RTE_MIN(figure->max, pmu_bucket_high(hist->first + used - 1));
	}
}

uint64_t
pmu_scale(uint64_t sum, double seen, double all)
{
	if (seen == 0 || seen == all)
		return sum;
	return (uint64_t)fmin(round((double)sum * all / seen), 0x1p63);
}

static uint64_t
scale_up(uint64_t sum, uint64_t calls, uint64_t skipped)
{
	return pmu_scale(sum, (double)calls, (double)calls + (double)skipped);
}

double
pmu_figure_per_item(const struct pmu_figure *figure, uint64_t part)
{
	const struct pmu_figure_sums *sums = &figure->sums;

	if (sums->calls == 0 || sums->items == 0)
		return NAN;
	return (double)scale_up(part, sums->calls, sums->skipped) / (double)sums->items;
}

struct pmu_estimate
pmu_figure_estimate(const struct pmu_figure *figure)
{
	const struct pmu_figure_sums *sums = &figure->sums;
	uint64_t self = sums->total - RTE_MIN(sums->inner, sums->total);
	bool has_self = sums->inner_unknown == 0;

	return (struct pmu_estimate){
		.total = scale_up(sums->total, sums->calls, sums->skipped),
		.self = scale_up(self, sums->calls, sums->skipped),
		.idle_total = scale_up(sums->idle_total, sums->idle_calls, sums->idle_skipped),
		.per_item = pmu_figure_per_item(figure, sums->total),
		.self_per_item = has_self ? pmu_figure_per_item(figure, self) : NAN,
		.has_self = has_self,
		.is_estimate = sums->untimed > 0 || sums->skipped > 0 || sums->idle_skipped > 0,
	};
}

/* A plugin's figure has the items that its samples stand for, which may be a few too many. */
double
pmu_row_coverage(const struct pmu_row *row, const struct pmu_figure *figure)
{
	uint64_t items = pmu_row_figure(row, PMU_COLUMN_TIME)->sums.items;

	return items > 0 ? fmin((double)figure->sums.items / (double)items, 1) : NAN;
}
