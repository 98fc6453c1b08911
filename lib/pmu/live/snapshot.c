/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <stdlib.h>

#include <rte_lcore.h>
#include <rte_string_fns.h>

#include "base/error.h"
#include "group/lcore.h"
#include "library.h"
#include "live/snapshot.h"
#include "region/names.h"

void
rte_pmu_snapshot_free(struct rte_pmu_snapshot *snapshot)
{
	if (snapshot == NULL)
		return;
	for (unsigned int i = 0; i < snapshot->count; i++) {
		pmu_tally_free(snapshot->rows[i]->tally);
		free(snapshot->rows[i]);
	}
	free(snapshot->rows);
	free(snapshot->events);
	free(snapshot);
}

static struct pmu_stats *
row_add(struct rte_pmu_snapshot *snapshot, unsigned int id, unsigned int lcore)
{
	struct pmu_stats **rows = snapshot->rows, *row;

	/* Grow at each power of two. */
	if ((snapshot->count & (snapshot->count - 1)) == 0)
		rows = realloc(rows, (2 * snapshot->count + 1) * sizeof(struct pmu_stats *));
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
	struct pmu_stats *row = NULL;

	for (unsigned int lcore = 0; lcore < RTE_MAX_LCORE; lcore++) {
		struct pmu_store *store =
			only == LCORE_ID_ANY || only == lcore ? pmu_store_at(lcore) : NULL;
		struct pmu_entry *entry = store != NULL ? &store->entries[id] : NULL;
		int ret = entry != NULL ? pmu_store_collect(entry) : 0;
		const struct pmu_tally *live = entry != NULL ? entry->tallies[PMU_LIVE] : NULL;

		if (ret == -ENOMEM)
			return ret;
		if (live == NULL && ret == 0)
			continue;
		if ((row == NULL || !merge) &&
		    (row = row_add(snapshot, id, merge ? only : lcore)) == NULL)
			return -ENOMEM;
		live = live != NULL ? live : &(const struct pmu_tally){ .width = 0 };
		if (pmu_tally_reserve(&row->tally, live) < 0)
			return -ENOMEM;
		pmu_tally_add(row->tally, live);
		row->pub.is_stale |= ret < 0;
		row->pub.elapsed += pmu_store_elapsed(store, PMU_LIVE);
		for (unsigned int kind = 0; kind < PMU_MISTAKES; kind++)
			row->pub.mistakes += pmu_store_mistakes(store, PMU_LIVE, kind);
	}
	return 0;
}

static void
row_finish(const struct rte_pmu_snapshot *snapshot, struct pmu_stats *row)
{
	static const struct pmu_event_tally nothing;
	const struct pmu_tally *tally = row->tally;
	struct rte_pmu_region_stats *pub = &row->pub;

	pub->calls = tally->sums.calls;
	pub->idle_calls = tally->sums.idle_calls;
	pub->items = tally->sums.items;
	pub->unread_calls = tally->sums.unread_calls;
	pub->preempted_calls = tally->sums.preempted_calls;
	pub->figures = row->pointers;
	for (unsigned int c = 0; c <= snapshot->nb_events; c++) {
		const struct pmu_event *event = c > 0 ? &snapshot->events[c - 1] : NULL;
		struct pmu_figure *figure = &row->figures[pub->nb_figures];

		if (event != NULL && (event->pub.flags & RTE_PMU_EVENT_F_TSC))
			continue;
		figure->column = c;
		figure->tally = c < tally->width ? &tally->events[c] : &nothing;
		figure->pub.name = event != NULL ? event->name : "tsc";
		figure->pub.unit = event != NULL ? event->unit : "";
		figure->pub.scale = event != NULL ? event->pub.scale : 1;
		pmu_tally_figure(figure->tally, &figure->pub);
		row->pointers[pub->nb_figures++] = &figure->pub;
	}
	/* The lcore's latest call may be one that has only begun. */
	pub->elapsed = RTE_MAX(pub->elapsed, pub->figures[0]->total + pub->figures[0]->idle_total);
}

int
pmu_snapshot_take(int region, unsigned int lcore, bool merge, struct rte_pmu_snapshot **result)
{
	struct rte_pmu_snapshot *snapshot = calloc(1, sizeof(*snapshot));
	int ret = snapshot != NULL ? 0 : -ENOMEM;

	pmu_store_lock();
	for (unsigned int id = 0; ret == 0 && id < pmu_nb_regions(); id++)
		if (region < 0 || (unsigned int)region == id)
			ret = take_region(snapshot, id, lcore, merge);
	/* The events are cleared only after the regions, and that under this lock. */
	if (ret == 0 && snapshot->count > 0) {
		snapshot->nb_events = pmu_nb_events();
		snapshot->events = calloc(snapshot->nb_events + 1, sizeof(*snapshot->events));
		ret = snapshot->events != NULL ? 0 : -ENOMEM;
	}
	for (unsigned int i = 0; ret == 0 && i < snapshot->nb_events; i++)
		snapshot->events[i] = *pmu_events[i]->event;
	pmu_store_unlock();
	if (ret < 0) {
		rte_pmu_snapshot_free(snapshot);
		return pmu_fail_nomem();
	}
	for (unsigned int i = 0; i < snapshot->count; i++)
		row_finish(snapshot, snapshot->rows[i]);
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
	return ret < 0 ? ret : pmu_snapshot_take(-1, LCORE_ID_ANY, false, snapshot);
}

const struct rte_pmu_region_stats *
rte_pmu_snapshot_get(const struct rte_pmu_snapshot *snapshot, unsigned int index)
{
	return snapshot != NULL && index < snapshot->count ? &snapshot->rows[index]->pub : NULL;
}

uint64_t
rte_pmu_figure_percentile(const struct rte_pmu_figure *figure, double percent)
{
	const struct pmu_event_tally *tally = ((const struct pmu_figure *)figure)->tally;

	return pmu_hist_percentile(&tally->hist, percent, tally->max);
}

uint64_t
rte_pmu_region_bursts(const struct rte_pmu_region_stats *stats, unsigned int items)
{
	const struct pmu_hist *bursts = &((const struct pmu_stats *)stats)->tally->bursts;

	for (unsigned int i = 0; i < bursts->size; i++)
		if (bursts->bins[i].bucket == items)
			return bursts->bins[i].count;
	return 0;
}

void
pmu_stats_metrics(const struct rte_pmu_region_stats *stats, rte_pmu_metric_cb cb, void *arg)
{
	const char *names[PMU_COLUMNS];
	double values[PMU_COLUMNS];
	char model[64];

	for (unsigned int i = 0; i < stats->nb_figures; i++) {
		names[i] = stats->figures[i]->name;
		values[i] = stats->figures[i]->per_item * stats->figures[i]->scale;
	}
	rte_pmu_metric_get_model(model, sizeof(model));
	rte_pmu_metric_compute(model, names, values, stats->nb_figures, cb, arg);
}

int
rte_pmu_region_reset(void)
{
	int ret = pmu_library_check();

	if (ret < 0)
		return ret;
	pmu_store_lock();
	pmu_store_restart(PMU_LIVE, true);
	pmu_store_unlock();
	return 0;
}
