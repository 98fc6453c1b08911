/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The lines of a recording. doc/recording.md describes them. A key whose value is 0 is left out. */

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include <rte_cycles.h>
#include <rte_eal.h>
#include <rte_lcore.h>
#include <rte_version.h>

#include "base/proc.h"
#include "group/lcore.h"
#include "group/sets.h"
#include "record/record.h"
#include "region/collect.h"
#include "region/names.h"
#include "rte_pmu_metric.h"
#include "stats/row_json.h"

#define LAST_WAIT_NS (2 * PMU_NS_PER_S)

/* The lcores that EAL has, so that a report can name those that measured nothing. */
static json_t *
lcores_json(void)
{
	json_t *ids = json_array();
	unsigned int id;
	int failed = 0;

	for (id = 0; id < RTE_MAX_LCORE; id++)
		if (rte_lcore_is_enabled(id) || rte_lcore_has_role(id, ROLE_SERVICE))
			failed |= pmu_json_push(ids, id);
	return pmu_json_unless(failed, ids);
}

int
pmu_lines_header(json_t *lines, unsigned int interval_ms)
{
	char model[64];
	json_t *line;

	rte_pmu_metric_get_model(model, sizeof(model));
	line = json_pack("{ss si so si sb ss ss sI si sI sI so}", "format", "dpdk-pmu", "version",
			 PMU_RECORDING_VERSION, "program",
			 pmu_json_text(program_invocation_short_name), "pid", getpid(), "secondary",
			 rte_eal_process_type() == RTE_PROC_SECONDARY, "model", model, "dpdk",
			 rte_version(), "tsc_hz", (json_int_t)rte_get_tsc_hz(), "interval_ms",
			 interval_ms, "stall_ns", (json_int_t)pmu_stall_ns(), "time_ns",
			 (json_int_t)pmu_now_ns(CLOCK_REALTIME), "lcores", lcores_json());
	return json_array_append_new(lines, pmu_json_unless(pmu_machine_put(line), line));
}

static json_t *
event_line(unsigned int index, const struct pmu_event *event, const char *set, const char *reason)
{
	json_t *line = json_pack("{ss si so so so sf}", "type", "event", "index", index, "name",
				 pmu_json_text(event->name), "pmu", pmu_json_text(event->pmu),
				 "unit", pmu_json_text(event->unit), "scale", event->pub.scale);
	int failed = set != NULL ? json_object_set_new(line, "set", pmu_json_text(set)) : 0;

	/* A socket's event only holds its index. */
	if (set == NULL && (event->pub.flags & RTE_PMU_EVENT_F_SYSTEM))
		reason = NULL;
	failed |= reason != NULL ? json_object_set_new(line, "error", pmu_json_text(reason)) : 0;
	return pmu_json_unless(failed, line);
}

/* A set is named again once an lcore has found that it does not count. */
static int
add_set(json_t *lines, struct pmu_named *named, unsigned int number)
{
	const struct pmu_set *set = &pmu_sets[number];
	const char *reason = named->blamed_sets & PMU_BIT(number) ? NULL : pmu_set_reason(set);
	int failed = 0;

	if (number < named->sets && reason == NULL)
		return 0;
	named->sets = RTE_MAX(named->sets, number + 1);
	named->blamed_sets |= reason != NULL ? PMU_BIT(number) : 0;
	for (unsigned int i = set->first; i < set->first + set->count; i++)
		failed |= json_array_append_new(
			lines, event_line(PMU_MAX_EVENTS + i, pmu_set_events[i]->event, set->name,
					  i == set->first ? reason : NULL));
	return failed;
}

static json_t *
region_line(unsigned int id)
{
	const struct pmu_region *region = pmu_region_at(id);
	json_t *spans = json_array();
	int failed = 0;

	for (unsigned int span = 1; span < pmu_region_nb_spans(region); span++)
		failed |= json_array_append_new(spans, json_string(region->spans[span]));
	return json_pack("{ss si ss so}", "type", "region", "id", id, "name", region->name, "spans",
			 pmu_json_unless(failed, spans));
}

int
pmu_lines_names(json_t *lines, struct pmu_named *named)
{
	int failed = 0;

	for (; named->events < pmu_nb_events(); named->events++) {
		const struct pmu_variants *variants = pmu_events[named->events];

		failed |= json_array_append_new(
			lines, event_line(named->events, variants->event, NULL,
					  variants->count == 1 ? variants->at[0].reason : NULL));
	}
	for (unsigned int number = 0; number < pmu_nb_sets(); number++)
		failed |= add_set(lines, named, number);
	for (unsigned int id = 0; id < pmu_regions_end(); id++) {
		const struct pmu_region *region = pmu_region_at(id);
		unsigned int spans = region != NULL ? pmu_region_nb_spans(region) : 0;

		/* A region that has gained a kind of span is named again. */
		if (spans != named->spans[id])
			failed |= json_array_append_new(lines, region_line(id));
		named->spans[id] = spans;
	}
	return failed;
}

static int
put_stall(json_t *out, const struct pmu_call *call)
{
	uint64_t ticks = call->stall.end - call->stall.start;
	int failed = pmu_verdict_to_json(&call->verdict, out);

	failed |= pmu_json_put(out, "tsc", call->end - call->values[0]);
	if (ticks != call->values[0])
		failed |= json_object_set_new(
			out, "part",
			json_pack("[II]", (json_int_t)call->stall.start, (json_int_t)ticks));
	return failed;
}

static json_t *
slow_json(const struct pmu_region_sum *sum, bool gaps)
{
	/* Each interval ties the tsc to the wall clock anew, so that the two cannot drift apart. */
	uint64_t now_ns = pmu_now_ns(CLOCK_REALTIME), now = rte_get_tsc_cycles();
	double ns_per_tick = (double)PMU_NS_PER_S / (double)rte_get_tsc_hz();
	json_t *calls = json_array();
	int failed = 0;

	for (unsigned int i = 0; i < sum->nb_slow; i++) {
		const struct pmu_call *call = &sum->slow[i];
		int64_t age = (int64_t)(now - call->end + call->values[0]);
		json_t *out = json_object(), *values = json_array();

		for (unsigned int c = 0; call->valid >> c != 0; c++)
			failed |= call->valid & PMU_BIT(c) ?
					  pmu_json_push(values, call->values[c]) :
					  json_array_append_new(values, json_null());
		failed |=
			pmu_json_put(out, "time_ns", now_ns - (int64_t)((double)age * ns_per_tick));
		failed |= json_object_set_new(out, "cpu", json_integer(call->cpu));
		failed |= pmu_json_put(out, "items", call->items);
		failed |= pmu_json_put(out, "span", call->span);
		failed |= pmu_json_put(out, "idle", call->idle);
		failed |= pmu_json_put(out, "preempted", call->preempted);
		failed |= pmu_json_put(out, "off_cpu", call->off_cpu);
		failed |= pmu_json_put(out, "slept", call->slept);
		failed |= call->is_judged ? put_stall(out, call) : 0;
		failed |= gaps ? json_object_set_new(out, "after", json_integer(call->after)) : 0;
		failed |= json_object_set_new(out, "values", values);
		failed |= json_array_append_new(calls, out);
	}
	return pmu_json_unless(failed, calls);
}

static json_t *
figures_line(unsigned int lcore, unsigned int id, const struct pmu_region_sum *sum)
{
	bool gaps = id == PMU_GAPS;
	json_t *line = json_pack("{ss si}", "type", gaps ? "gaps" : "figures", "lcore", lcore);
	int failed = gaps ? 0 : json_object_set_new(line, "region", json_integer(id));

	failed |= pmu_row_to_json(&sum->row, line);
	failed |= json_object_set_new(line, "slow", slow_json(sum, gaps));
	return pmu_json_unless(failed, line);
}

static json_t *
lcore_line(unsigned int lcore, const struct pmu_lcore_figures *own)
{
	json_t *line = json_pack("{ss si}", "type", "lcore", "lcore", lcore);

	return pmu_json_unless(pmu_lcore_to_json(own, line), line);
}

static int
add_lcore(json_t *lines, unsigned int lcore, bool last, uint64_t deadline)
{
	struct pmu_lcore_stats *stats = pmu_stats_at(lcore);
	unsigned int end = RTE_MAX(pmu_regions_end(), PMU_GAPS + 1u);
	struct pmu_region_sum **sums = calloc(end, sizeof(struct pmu_region_sum *));
	struct pmu_lcore_figures own;
	int ret, failed;

	if (sums == NULL)
		return -1;
	pmu_stats_lock();
	/*
	 * An lcore that is off its CPU in mid-update can wait for the next interval, if there is
	 * one.
	 */
	do
		ret = pmu_stats_collect_all(stats);
	while (ret == -EAGAIN && last && pmu_now_ns(CLOCK_MONOTONIC) < deadline);
	failed = ret == 0 || (ret == -EAGAIN && !last) ? 0 : -1;
	own = pmu_stats_lcore(stats, PMU_RECORDING, true);
	if (last)
		failed |= pmu_stats_add_splits(stats, PMU_RECORDING);
	for (unsigned int id = 0; id < end; id++)
		sums[id] = pmu_stats_take(stats, id, PMU_RECORDING);
	pmu_stats_unlock();

	failed |= json_array_append_new(lines, lcore_line(lcore, &own));
	for (unsigned int id = 0; id < end; id++) {
		/* One that memory ran out for may be empty. */
		if (sums[id] != NULL && (id == PMU_GAPS || sums[id]->row.width > 0))
			failed |= json_array_append_new(lines, figures_line(lcore, id, sums[id]));
		pmu_region_sum_free(sums[id]);
	}
	free(sums);
	return failed;
}

int
pmu_lines_figures(json_t *lines, bool last)
{
	uint64_t deadline = pmu_now_ns(CLOCK_MONOTONIC) + LAST_WAIT_NS;
	int failed = 0;

	for (unsigned int lcore = 0; lcore < RTE_MAX_LCORE; lcore++)
		if (pmu_stats_at(lcore) != NULL)
			failed |= add_lcore(lines, lcore, last, deadline);
	return failed;
}

int
pmu_lines_samples(json_t *lines, const struct pmu_samples *samples)
{
	int failed = 0;

	for (; samples != NULL; samples = samples->next)
		failed |= json_array_append_new(lines, pmu_samples_line(samples));
	return failed;
}
