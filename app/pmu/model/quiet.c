/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include "model/entries.h"
#include "model/quiet.h"

#define KEPT 64
/* A call of fewer packets is shorter, so an interval with a lighter load only seems quiet. */
#define LEAST_BURST 0.95
/* Not the very lowest of many, which would fall as a run grew longer. */
#define QUIET_ONE_IN 10

static const struct rank {
	const char *whole, *quiet;
	double percent;
	uint64_t least_timed; /* With fewer calls, an interval's figure could be low by chance. */
} ranks[] = { { "p50", "quiet_p50", 50, 20 }, { "p99", "quiet_p99", 99, 500 } };

/* Intervals that are evenly spread over the run, however long that is. */
struct quiet {
	uint64_t seen, step;
	unsigned int count;
	struct {
		float calls, burst;
		float ticks[RTE_DIM(ranks)]; /* NaN where it has too few calls. */
	} kept[KEPT];
};

void
quiet_add(struct row *row, const struct pmu_row *part)
{
	const struct pmu_figure *time = pmu_row_figure(part, PMU_COLUMN_TIME);
	uint64_t calls = time->sums.calls, timed = calls - RTE_MIN(time->sums.untimed, calls);
	struct quiet *quiet = row->quiet;

	if (calls == 0 || time->hist.size == 0)
		return;
	if (quiet == NULL) {
		quiet = row->quiet = cli_need(calloc(1, sizeof(*quiet)));
		quiet->step = 1;
	}
	if (quiet->seen++ % quiet->step != 0)
		return;
	if (quiet->count == KEPT) {
		quiet->count /= 2;
		quiet->step *= 2;
		for (size_t i = 0; i < quiet->count; i++)
			quiet->kept[i] = quiet->kept[2 * i];
	}
	quiet->kept[quiet->count].calls = (float)calls;
	quiet->kept[quiet->count].burst = (float)time->sums.items / (float)calls;
	for (size_t r = 0; r < RTE_DIM(ranks); r++)
		quiet->kept[quiet->count].ticks[r] =
			timed >= ranks[r].least_timed && !summary_is_too_short(row->lcore, time) ?
				(float)pmu_figure_percentile(time, ranks[r].percent) :
				NAN;
	quiet->count++;
}

static int
by_value(const void *a, const void *b)
{
	return COMPARE(*(const float *)a, *(const float *)b);
}

/* NaN unless the intervals that can tell have a good part of the calls. */
static double
quiet_ticks(const struct row *row, size_t rank)
{
	const struct pmu_figure_sums *all = &pmu_row_figure(&row->stats, PMU_COLUMN_TIME)->sums;
	double burst = (double)all->items / (double)all->calls, calls = 0, telling = 0;
	const struct quiet *quiet = row->quiet;
	float values[KEPT];
	size_t count = 0;

	for (unsigned int i = 0; i < quiet->count; i++) {
		calls += quiet->kept[i].calls;
		if (isnan(quiet->kept[i].ticks[rank]) || quiet->kept[i].burst < LEAST_BURST * burst)
			continue;
		telling += quiet->kept[i].calls;
		values[count++] = quiet->kept[i].ticks[rank];
	}
	if (count == 0 || telling < calls / 4)
		return NAN;
	qsort(values, count, sizeof(values[0]), by_value);
	return values[count / QUIET_ONE_IN];
}

void
quiet_summarise(const struct row *row, json_t *time)
{
	const struct pmu_figure *whole = pmu_row_figure(&row->stats, PMU_COLUMN_TIME);

	for (size_t r = 0; row->quiet != NULL && r < RTE_DIM(ranks); r++) {
		double ticks = summary_is_too_short(row->lcore, whole) ? NAN : quiet_ticks(row, r);

		json_object_set_new(time, ranks[r].quiet,
				    isnan(ticks) ? json_incref(doc_at(time, ranks[r].whole)) :
						   summary_real(ticks));
	}
}
