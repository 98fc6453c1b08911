/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <math.h>

#include <rte_lcore.h>

#include "base/error.h"
#include "base/library.h"
#include "group/lcore.h"
#include "group/sets.h"
#include "live/snapshot.h"

static void
dump_lcore(FILE *f, const struct pmu_lcore *lcore)
{
	static const char *const paths[] = {
		[RTE_PMU_PATH_NONE] = "not open",
		[RTE_PMU_PATH_DIRECT] = "direct",
		[RTE_PMU_PATH_PAGE] = "user page",
		[RTE_PMU_PATH_SYSCALL] = "read(2)",
	};

	fprintf(f, "lcore %u:\n", lcore->id);
	for (unsigned int i = 0; i < pmu_nb_events(); i++) {
		/*
		 * Acquire: pairs with the release in the lcore's remember(), which wrote the text.
		 */
		const char *reason =
			rte_atomic_load_explicit(&lcore->reasons[i], rte_memory_order_acquire);

		fprintf(f, "  %2u  %s%s%s\n", i,
			paths[rte_atomic_load_explicit(&lcore->paths[i], rte_memory_order_relaxed)],
			reason != NULL ? ": " : "", reason != NULL ? reason : "");
	}
}

/* With control characters, C1's too, as escapes, since a dump goes to terminals and logs. */
static void
put_name(FILE *f, const char *name)
{
	for (const unsigned char *c = (const unsigned char *)name; *c != '\0'; c++) {
		if (c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0)
			fprintf(f, "\\u%04x", *++c);
		else
			fprintf(f, *c < ' ' || *c == 0x7f ? "\\x%02x" : "%c", *c);
	}
}

static void
dump_metric(const struct rte_pmu_metric *metric, void *f)
{
	fprintf(f, "  %-24s %12.2f%s%s%s\n", metric->name,
		metric->value * (metric->is_share ? 100 : 1), metric->is_share ? "%" : "",
		metric->caveat[0] != '\0' ? "  " : "", metric->caveat);
}

static void
dump_figure(FILE *f, const struct rte_pmu_figure *figure)
{
	double self = figure->total > 0 ? figure->self / (double)figure->total : 1;

	fprintf(f, "  %-24s ", figure->name);
	if (figure->calls == 0) {
		fputs("not measured\n", f);
		return;
	}
	fprintf(f,
		"%12.2f %10.2f %9" PRIu64 " %9" PRIu64 " %9" PRIu64 " %10" PRIu64 " %8" PRIu64
		"%s\n",
		figure->per_item, figure->per_item * self, rte_pmu_figure_percentile(figure, 50),
		rte_pmu_figure_percentile(figure, 99), rte_pmu_figure_percentile(figure, 99.9),
		figure->max, figure->overhead, figure->is_estimate ? " (estimate)" : "");
}

static void
dump_region(FILE *f, const struct rte_pmu_region_stats *stats)
{
	fputs("\nregion ", f);
	put_name(f, stats->name);
	fprintf(f,
		" on lcore %u: %" PRIu64 " items, %" PRIu64 " calls, %" PRIu64 " idle, %" PRIu64
		" preempted, %" PRIu64 " unread%s\n",
		stats->lcore, stats->items, stats->calls, stats->idle_calls, stats->preempted_calls,
		stats->unread_calls, stats->is_stale ? " (stale: the lcore has stopped)" : "");
	if (stats->calls == 0)
		return;
	fprintf(f, "  %-24s %12s %10s %9s %9s %9s %10s %8s\n", "", "per item", "self", "p50/call",
		"p99", "p99.9", "max", "overhead");
	for (unsigned int i = 0; i < stats->nb_figures; i++)
		dump_figure(f, stats->figures[i]);
	for (unsigned int i = 0; i < stats->nb_set_figures; i++) {
		const struct rte_pmu_figure *figure = stats->set_figures[i];

		if (i == 0 || strcmp(figure->set, stats->set_figures[i - 1]->set) != 0)
			fprintf(f, " in the turns of %s, with %.1f%% of the items:\n", figure->set,
				100 * pmu_snapshot_coverage(stats, figure->set));
		dump_figure(f, figure);
	}
	pmu_snapshot_metrics(stats, dump_metric, f);
}

static void
dump_mistakes(FILE *f, unsigned int lcore)
{
	struct pmu_lcore_figures own = { 0 };

	pmu_stats_lock();
	if (pmu_stats_at(lcore) != NULL)
		own = pmu_stats_lcore(pmu_stats_at(lcore), PMU_LIVE, false);
	pmu_stats_unlock();
	for (unsigned int kind = 0; kind < PMU_MISTAKES; kind++)
		if (own.mistakes[kind] > 0)
			fprintf(f, "mistakes on lcore %u: %s %" PRIu64 "\n", lcore,
				pmu_mistake_kinds[kind].key, own.mistakes[kind]);
}

static int
dump_regions(FILE *f)
{
	uint64_t count = rte_atomic_load_explicit(&pmu_foreign_calls, rte_memory_order_relaxed);
	struct rte_pmu_snapshot *snapshot;
	int rows = pmu_snapshot_take(PMU_SNAPSHOT_ALL, LCORE_ID_ANY, false, &snapshot);

	if (rows < 0)
		return rows;
	for (int i = 0; i < rows; i++)
		dump_region(f, rte_pmu_snapshot_get(snapshot, i));
	rte_pmu_snapshot_free(snapshot);

	if (count > 0)
		fprintf(f, "mistakes: %" PRIu64 " calls from threads that are not lcores\n", count);
	for (unsigned int lcore = 0; lcore < RTE_MAX_LCORE; lcore++)
		dump_mistakes(f, lcore);
	return 0;
}

int
rte_pmu_dump(FILE *f)
{
	int ret = f != NULL ? pmu_library_lock() :
			      pmu_fail(-EINVAL, "rte_pmu_dump() needs a stream.");

	if (ret < 0)
		return ret;
	fprintf(f, "PMU events: %u\n", pmu_nb_events());
	for (unsigned int i = 0; i < pmu_nb_events(); i++) {
		const struct pmu_event *event = pmu_events[i]->event;

		fprintf(f, "  %2u  %s (%s)\n", i, event->name,
			event->pmu[0] != '\0' ? event->pmu : "not available");
	}
	for (const struct pmu_set *set = pmu_sets; set != pmu_sets + pmu_nb_sets(); set++)
		fprintf(f, "      %s\n", pmu_set_reason(set) ?: set->name);
	for (unsigned int id = 0; id < RTE_MAX_LCORE && pmu_nb_events() > 0; id++)
		if (pmu_lcore_at(id) != NULL)
			dump_lcore(f, pmu_lcore_at(id));
	pmu_unlock();
	return dump_regions(f);
}
