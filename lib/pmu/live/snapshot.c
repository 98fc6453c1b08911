/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <rte_lcore.h>
#include <rte_string_fns.h>

#include "base/error.h"
#include "base/library.h"
#include "group/lcore.h"
#include "group/sets.h"
#include "live/snapshot.h"
#include "region/names.h"

void
rte_pmu_snapshot_free(struct rte_pmu_snapshot *snapshot)
{
	if (snapshot == NULL)
		return;
	for (unsigned int i = 0; i < snapshot->count; i++) {
		pmu_row_clear(&snapshot->rows[i]->row);
		free(snapshot->rows[i]->figures);
		free(snapshot->rows[i]->pointers);
		free(snapshot->rows[i]);
	}
	free(snapshot->rows);
	free(snapshot->events);
	free(snapshot);
}

static struct pmu_snapshot_row *
row_add(struct rte_pmu_snapshot *snapshot, unsigned int id, unsigned int lcore)
{
	struct pmu_snapshot_row **rows = snapshot->rows, *row;

	/* Grow at each power of two. */
	if ((snapshot->count & (snapshot->count - 1)) == 0)
		rows = realloc(rows, (2 * snapshot->count + 1) * sizeof(struct pmu_snapshot_row *));
	if (rows == NULL)
		return NULL;
	snapshot->rows = rows;
	row = calloc(1, sizeof(*row));
	if (row == NULL)
		return NULL;
	rte_strscpy(row->name, pmu_region_at(id)->name, sizeof(row->name));
	row->pub =
		(struct rte_pmu_region_stats){ .name = row->name, .id = (int)id, .lcore = lcore };
	rows[snapshot->count++] = row;
	return row;
}

static int
take_region(struct rte_pmu_snapshot *snapshot, unsigned int id, unsigned int only, bool merge)
{
	struct pmu_snapshot_row *row = NULL;

	for (unsigned int lcore = 0; lcore < RTE_MAX_LCORE; lcore++) {
		struct pmu_lcore_stats *stats =
			only == LCORE_ID_ANY || only == lcore ? pmu_stats_at(lcore) : NULL;
		int ret = stats != NULL ? pmu_stats_collect(stats, id) : 0;
		const struct pmu_region_sum *live =
			stats != NULL ? pmu_stats_sum(stats, id, PMU_LIVE) : NULL;
		struct pmu_lcore_figures own;

		if (ret == -ENOMEM)
			return ret;
		if (live == NULL && ret == 0)
			continue;
		if ((row == NULL || !merge) &&
		    (row = row_add(snapshot, id, merge ? only : lcore)) == NULL)
			return -ENOMEM;
		if (live != NULL && pmu_row_add(&row->row, &live->row) < 0)
			return -ENOMEM;
		own = pmu_stats_lcore(stats, PMU_LIVE, false);
		row->pub.is_stale |= ret < 0;
		row->pub.elapsed += own.elapsed;
		for (unsigned int kind = 0; kind < PMU_MISTAKES; kind++)
			row->pub.mistakes += own.mistakes[kind];
	}
	return 0;
}

/* Append a figure to a row's. The copy is NULL for time. */
static void
publish(struct pmu_snapshot_row *row, const struct pmu_snapshot_event *copy)
{
	unsigned int at = row->pub.nb_figures + row->pub.nb_set_figures;
	unsigned int column = copy != NULL ? copy->column : PMU_COLUMN_TIME;
	const struct pmu_figure *figure = pmu_row_figure(&row->row, column);
	const struct pmu_event *event = copy != NULL ? &copy->event : NULL;
	struct pmu_estimate estimate = pmu_figure_estimate(figure);
	bool takes_turns = column >= PMU_COLUMNS;

	row->pointers[at] = &row->figures[at].pub;
	row->figures[at].figure = figure;
	row->figures[at].pub = (struct rte_pmu_figure){
		.name = event != NULL ? event->name : "tsc",
		.unit = event != NULL ? event->unit : "",
		.scale = event != NULL ? event->pub.scale : 1,
		.calls = figure->sums.calls,
		.total = estimate.total,
		.max = figure->max,
		.idle_total = estimate.idle_total,
		.overhead = figure->overhead,
		.per_item = estimate.per_item,
		.self = figure->sums.calls > 0 && estimate.has_self ? (double)estimate.self : NAN,
		.is_estimate = estimate.is_estimate,
		.event = takes_turns ? -1 : PMU_EVENT_OF((int)column),
		.set = takes_turns ? copy->set : NULL,
		.coverage = pmu_row_coverage(&row->row, figure),
	};
	row->pub.nb_figures += !takes_turns;
	row->pub.nb_set_figures += takes_turns;
}

static int
row_finish(const struct rte_pmu_snapshot *snapshot, struct pmu_snapshot_row *row)
{
	const struct pmu_row_sums *sums = &row->row.sums;
	struct rte_pmu_region_stats *pub = &row->pub;

	pub->calls = sums->calls;
	pub->idle_calls = sums->idle_calls;
	pub->items = sums->items;
	pub->unread_calls = sums->unread_calls;
	pub->preempted_calls = sums->preempted_calls;
	row->figures = calloc(1 + snapshot->nb_events, sizeof(*row->figures));
	row->pointers = calloc(1 + snapshot->nb_events, sizeof(struct rte_pmu_figure *));
	if (row->figures == NULL || row->pointers == NULL)
		return -ENOMEM;
	publish(row, NULL);
	for (unsigned int i = 0; i < snapshot->nb_events; i++)
		publish(row, &snapshot->events[i]);
	pub->figures = row->pointers;
	pub->set_figures = row->pointers + pub->nb_figures;
	/* The lcore's latest call may be one that has only begun. */
	pub->elapsed = RTE_MAX(pub->elapsed, pub->figures[0]->total + pub->figures[0]->idle_total);
	return 0;
}

static void
copy_event(struct rte_pmu_snapshot *snapshot, const struct pmu_event *event, unsigned int index,
	   const char *set)
{
	struct pmu_snapshot_event *copy = &snapshot->events[snapshot->nb_events];

	if (set[0] == '\0' && (event->pub.flags & RTE_PMU_EVENT_F_TSC))
		return;
	copy->event = *event;
	copy->column = PMU_COLUMN_OF(index);
	rte_strscpy(copy->set, set, sizeof(copy->set));
	snapshot->nb_events++;
}

static int
copy_events(struct rte_pmu_snapshot *snapshot)
{
	unsigned int nb_events = pmu_nb_events(), nb_sets = pmu_nb_sets();

	snapshot->events =
		calloc(1 + nb_events + pmu_sets_nb_events(nb_sets), sizeof(*snapshot->events));
	if (snapshot->events == NULL)
		return -ENOMEM;
	for (unsigned int i = 0; i < nb_events; i++)
		copy_event(snapshot, pmu_events[i]->event, i, "");
	for (const struct pmu_set *set = pmu_sets; set != pmu_sets + nb_sets; set++)
		for (unsigned int i = set->first; i < set->first + set->count; i++)
			copy_event(snapshot, pmu_set_events[i]->event, PMU_MAX_EVENTS + i,
				   set->name);
	return 0;
}

int
pmu_snapshot_take(int region, unsigned int lcore, bool merge, struct rte_pmu_snapshot **result)
{
	struct rte_pmu_snapshot *snapshot = calloc(1, sizeof(*snapshot));
	int ret = snapshot != NULL ? 0 : -ENOMEM;

	pmu_stats_lock();
	for (unsigned int id = 0; ret == 0 && id < pmu_regions_end(); id++)
		if (pmu_region_at(id) != NULL &&
		    (region == PMU_SNAPSHOT_ALL || (unsigned int)region == id ||
		     (region == PMU_SNAPSHOT_USUAL_IDS && id < RTE_PMU_REGION_MAX)))
			ret = take_region(snapshot, id, lcore, merge);
	/* The events are cleared only after the regions, and that under this lock. */
	if (ret == 0 && snapshot->count > 0)
		ret = copy_events(snapshot);
	pmu_stats_unlock();
	for (unsigned int i = 0; ret == 0 && i < snapshot->count; i++)
		ret = row_finish(snapshot, snapshot->rows[i]);
	if (ret < 0) {
		rte_pmu_snapshot_free(snapshot);
		return pmu_fail_nomem();
	}
	*result = snapshot;
	return (int)snapshot->count;
}

int
rte_pmu_snapshot_take(struct rte_pmu_snapshot **snapshot)
{
	int ret = pmu_library_check();

	if (snapshot == NULL)
		return pmu_fail(-EINVAL, "rte_pmu_snapshot_take() needs a place for the result.");
	*snapshot = NULL;
	return ret < 0 ? ret :
			 pmu_snapshot_take(PMU_SNAPSHOT_USUAL_IDS, LCORE_ID_ANY, false, snapshot);
}

const struct rte_pmu_region_stats *
rte_pmu_snapshot_get(const struct rte_pmu_snapshot *snapshot, unsigned int index)
{
	return snapshot != NULL && index < snapshot->count ? &snapshot->rows[index]->pub : NULL;
}

uint64_t
rte_pmu_figure_percentile(const struct rte_pmu_figure *figure, double percent)
{
	return pmu_figure_percentile(((const struct pmu_snapshot_figure *)figure)->figure, percent);
}

uint64_t
rte_pmu_region_bursts(const struct rte_pmu_region_stats *stats, unsigned int items)
{
	return pmu_hist_at(&((const struct pmu_snapshot_row *)stats)->row.bursts, items);
}

double
pmu_snapshot_coverage(const struct rte_pmu_region_stats *stats, const char *set)
{
	double least = NAN;

	for (unsigned int i = 0; i < stats->nb_set_figures; i++)
		if (strcmp(stats->set_figures[i]->set, set) == 0)
			least = fmin(least, stats->set_figures[i]->coverage);
	return least;
}

void
pmu_snapshot_metrics(const struct rte_pmu_region_stats *stats, rte_pmu_metric_cb cb, void *arg)
{
	unsigned int count = stats->nb_figures + stats->nb_set_figures;
	const char *names[PMU_ROW_COLUMNS], *sets[PMU_ROW_COLUMNS];
	double values[PMU_ROW_COLUMNS];
	char model[64];

	for (unsigned int i = 0; i < count; i++) {
		names[i] = stats->figures[i]->name;
		sets[i] = stats->figures[i]->set;
		values[i] = stats->figures[i]->per_item * stats->figures[i]->scale;
	}
	rte_pmu_metric_get_model(model, sizeof(model));
	rte_pmu_metric_compute_turns(model, names, values, sets, count, cb, arg);
}

int
rte_pmu_region_reset(void)
{
	int ret = pmu_library_check();

	if (ret < 0)
		return ret;
	pmu_stats_lock();
	pmu_stats_restart(PMU_LIVE, true);
	pmu_stats_unlock();
	return 0;
}
