/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The lines of a recording. doc/recording.md describes them. A key whose value is 0 is left out. */

#include <errno.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <rte_cycles.h>
#include <rte_eal.h>
#include <rte_lcore.h>
#include <rte_version.h>

#include "group/lcore.h"
#include "record/record.h"
#include "region/meter.h"
#include "region/names.h"
#include "rte_pmu_metric.h"

#define LAST_WAIT_NS (2 * PMU_NS_PER_S)

/* jansson takes null objects and values, and answers -1, so failures can be gathered with |. */
static int
put(json_t *object, const char *key, uint64_t value)
{
	return value != 0 ? json_object_set_new(object, key, json_integer((json_int_t)value)) : 0;
}

static int
push(json_t *array, uint64_t value)
{
	return json_array_append_new(array, json_integer((json_int_t)value));
}

static json_t *
unless_failed(json_t *value, int failed)
{
	if (failed == 0)
		return value;
	json_decref(value);
	return NULL;
}

static json_t *
cpu_name(void)
{
	static const char *const keys[] = { "model name", "cpu", "uarch", "CPU part" };
	char name[128] = "";

	for (size_t i = 0; i < RTE_DIM(keys) && name[0] == '\0'; i++)
		pmu_proc_field("/proc/cpuinfo", keys[i], name, sizeof(name));
	return pmu_json_text(name);
}

/* The lcores that EAL has, so that a report can name those that measured nothing. */
static json_t *
lcores_json(void)
{
	json_t *ids = json_array();
	unsigned int id;
	int failed = 0;

	RTE_LCORE_FOREACH(id)
		failed |= push(ids, id);
	return unless_failed(ids, failed);
}

int
pmu_lines_header(json_t *lines, unsigned int interval_ms)
{
	struct utsname system = { 0 };
	char model[64];

	uname(&system);
	rte_pmu_metric_get_model(model, sizeof(model));
	return json_array_append_new(
		lines,
		json_pack("{ss si so si sb so so so so ss ss sI si sI so}", "format", "dpdk-pmu",
			  "version", PMU_RECORD_VERSION, "program",
			  pmu_json_text(program_invocation_short_name), "pid", getpid(),
			  "secondary", rte_eal_process_type() == RTE_PROC_SECONDARY, "host",
			  pmu_json_text(system.nodename), "arch", pmu_json_text(system.machine),
			  "kernel", pmu_json_text(system.release), "cpu", cpu_name(), "model",
			  model, "dpdk", rte_version(), "tsc_hz", (json_int_t)rte_get_tsc_hz(),
			  "interval_ms", interval_ms, "time_ns",
			  (json_int_t)pmu_now_ns(CLOCK_REALTIME), "lcores", lcores_json()));
}

static json_t *
event_line(unsigned int index)
{
	const struct pmu_choice *choice = pmu_events[index];
	const struct pmu_event *event = choice->event;
	const char *reason = choice->count == 1 ? choice->variants[0].reason : NULL;
	json_t *line = json_pack("{ss si so so so sf}", "type", "event", "index", index, "name",
				 pmu_json_text(event->name), "pmu", pmu_json_text(event->pmu),
				 "unit", pmu_json_text(event->unit), "scale", event->pub.scale);

	return unless_failed(
		line,
		reason != NULL ? json_object_set_new(line, "error", pmu_json_text(reason)) : 0);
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
			 unless_failed(spans, failed));
}

int
pmu_lines_names(json_t *lines, struct pmu_named *named)
{
	unsigned int regions = pmu_nb_regions(), spans = 0, old_spans = 0;
	int failed = 0;

	for (; named->events < pmu_nb_events(); named->events++)
		failed |= json_array_append_new(lines, event_line(named->events));
	for (unsigned int id = 0; id < regions; id++) {
		spans += pmu_region_nb_spans(pmu_region_at(id));
		old_spans = id < named->regions ? spans : old_spans;
	}
	/* A region that has gained a kind of span is named again. */
	for (unsigned int id = old_spans == named->spans ? named->regions : 0; id < regions; id++)
		failed |= json_array_append_new(lines, region_line(id));
	named->regions = regions;
	named->spans = spans;
	return failed;
}

/* Pairs of the step from the previous bucket, and a count. */
static json_t *
hist_json(const struct pmu_hist *hist)
{
	json_t *pairs = json_array();
	unsigned int previous = 0;
	int failed = 0;

	for (unsigned int i = 0; i < hist->size; i++) {
		if (hist->bins[i].count == 0)
			continue;
		failed |= push(pairs, hist->bins[i].bucket - previous);
		failed |= push(pairs, hist->bins[i].count);
		previous = hist->bins[i].bucket;
	}
	return unless_failed(pairs, failed);
}

static json_t *
event_json(const struct pmu_event_tally *event)
{
	const struct pmu_event_sums *sums = &event->sums;
	json_t *out = json_object(), *spans;
	unsigned int last = PMU_SPANS - 1;
	int failed = put(out, "calls", sums->calls);

	failed |= put(out, "skipped", sums->skipped);
	failed |= put(out, "items", sums->items);
	failed |= put(out, "total", sums->total);
	failed |= put(out, "inner", sums->inner);
	failed |= put(out, "inner_unknown", sums->inner_unknown);
	failed |= put(out, "idle_calls", sums->idle_calls);
	failed |= put(out, "idle_skipped", sums->idle_skipped);
	failed |= put(out, "idle_total", sums->idle_total);
	failed |= put(out, "max", event->max);
	failed |= put(out, "overhead", event->overhead);
	if (sums->calls > 0)
		failed |= json_object_set_new(out, "hist", hist_json(&event->hist));
	while (last > 0 && sums->spans[last] == 0)
		last--;
	spans = last > 0 ? json_array() : NULL;
	for (unsigned int span = 1; span <= last; span++)
		failed |= push(spans, sums->spans[span]);
	if (last > 0)
		failed |= json_object_set_new(out, "spans", spans);
	return unless_failed(out, failed);
}

static json_t *
slow_json(const struct pmu_tally *tally, bool gaps)
{
	/* Each interval ties the tsc to the wall clock anew, so that the two cannot drift apart. */
	uint64_t now_ns = pmu_now_ns(CLOCK_REALTIME), now = rte_get_tsc_cycles();
	double ns_per_tick = (double)PMU_NS_PER_S / (double)rte_get_tsc_hz();
	json_t *calls = json_array();
	int failed = 0;

	for (unsigned int i = 0; i < tally->nb_slow; i++) {
		const struct pmu_slow_call *call = tally->slow[i];
		int64_t age = (int64_t)(now - call->end + call->values[0]);
		json_t *out = json_object(), *values = json_array();

		for (unsigned int c = 0; call->valid >> c != 0; c++)
			failed |= call->valid & PMU_BIT(c) ?
					  push(values, call->values[c]) :
					  json_array_append_new(values, json_null());
		failed |= put(out, "time_ns", now_ns - (int64_t)((double)age * ns_per_tick));
		failed |= json_object_set_new(out, "cpu", json_integer(call->cpu));
		failed |= put(out, "items", call->items);
		failed |= put(out, "span", call->span);
		failed |= put(out, "idle", call->idle);
		failed |= put(out, "preempted", call->preempted);
		failed |= gaps ? json_object_set_new(out, "after", json_integer(call->after)) : 0;
		failed |= json_object_set_new(out, "values", values);
		failed |= json_array_append_new(calls, out);
	}
	return unless_failed(calls, failed);
}

static json_t *
figures_line(unsigned int lcore, unsigned int id, const struct pmu_tally *tally)
{
	bool gaps = id == PMU_GAPS;
	json_t *line = json_pack("{ss si}", "type", gaps ? "gaps" : "figures", "lcore", lcore),
	       *events;
	int failed = gaps ? 0 : json_object_set_new(line, "region", json_integer(id));

	failed |= put(line, "calls", tally->sums.calls);
	failed |= put(line, "idle_calls", tally->sums.idle_calls);
	failed |= put(line, "items", tally->sums.items);
	failed |= put(line, "unread_calls", tally->sums.unread_calls);
	failed |= put(line, "preempted_calls", tally->sums.preempted_calls);
	failed |= put(line, "stalls", tally->sums.stalls);
	if (!gaps) {
		events = json_array();
		for (unsigned int c = 0; c < tally->width; c++)
			failed |= json_array_append_new(events, event_json(&tally->events[c]));
		failed |= json_object_set_new(line, "events", events);
		failed |= json_object_set_new(line, "bursts", hist_json(&tally->bursts));
	}
	failed |= json_object_set_new(line, "slow", slow_json(tally, gaps));
	return unless_failed(line, failed);
}

static json_t *
lcore_line(unsigned int lcore, struct pmu_store *store)
{
	uint64_t elapsed = pmu_store_elapsed(store, PMU_RECORDING);
	json_t *line = json_pack("{ss si}", "type", "lcore", "lcore", lcore);
	int failed = put(line, "elapsed", elapsed);

	store->since[PMU_RECORDING] = RTE_MAX(store->first, store->since[PMU_RECORDING]) + elapsed;
	failed |= put(line, "pair_cost", __atomic_load_n(&store->pair_cost, __ATOMIC_RELAXED));
	failed |= put(line, "unwatched", !__atomic_load_n(&store->watched, __ATOMIC_RELAXED));
	for (unsigned int kind = 0; kind < PMU_MISTAKES; kind++) {
		uint64_t count = pmu_store_mistakes(store, PMU_RECORDING, kind);

		failed |= put(line, pmu_mistake_names[kind], count);
		store->mistakes_seen[PMU_RECORDING][kind] += count;
	}
	return unless_failed(line, failed);
}

/* An lcore that is off its CPU in mid-update can wait for the next interval, if there is one. */
static int
collect(struct pmu_entry *entry, bool last, uint64_t deadline)
{
	int ret;

	do
		ret = pmu_store_collect(entry);
	while (ret == -EAGAIN && last && pmu_now_ns(CLOCK_MONOTONIC) < deadline);
	return ret == 0 || (ret == -EAGAIN && !last) ? 0 : -1;
}

int
pmu_lines_figures(json_t *lines, bool last)
{
	uint64_t deadline = pmu_now_ns(CLOCK_MONOTONIC) + LAST_WAIT_NS;
	int failed = 0;

	for (unsigned int lcore = 0; lcore < RTE_MAX_LCORE; lcore++) {
		struct pmu_store *store;

		pmu_store_lock();
		store = pmu_store_at(lcore);
		if (store != NULL)
			failed |= json_array_append_new(lines, lcore_line(lcore, store));
		for (unsigned int id = 0; store != NULL && id <= PMU_GAPS; id++)
			failed |= collect(&store->entries[id], last, deadline);
		if (store != NULL && last)
			failed |= pmu_splits_deliver(store, PMU_RECORDING);
		for (unsigned int id = 0; store != NULL && id <= PMU_GAPS; id++) {
			struct pmu_tally **tally = &store->entries[id].tallies[PMU_RECORDING];

			if (*tally != NULL)
				failed |= json_array_append_new(lines,
								figures_line(lcore, id, *tally));
			pmu_tally_free(*tally);
			*tally = NULL;
		}
		pmu_store_unlock();
	}
	return failed;
}
