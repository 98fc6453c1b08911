/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <string.h>

#include "attach/meters.h"

#define CLOCK_EVENT "task-clock"

struct choice {
	struct meter_events *events;
	json_t *lines;
};

static bool
add_event(const struct choice *choice, const char *item)
{
	struct meter_events *events = choice->events;
	const struct rte_pmu_event *event;
	struct rte_pmu_counter *counter;

	if (events->count == METER_MAX_EVENTS)
		cli_fail("no more than %u events can be counted from outside. Name fewer sets, or "
			 "start the process with a dormant plugin.",
			 METER_MAX_EVENTS);
	if (rte_pmu_counter_open(item, NULL, &counter) < 0)
		return false;
	event = rte_pmu_counter_get_event(counter);
	json_array_append_new(
		choice->lines,
		cli_need(json_pack("{ss si so so so sf}", "type", "event", "index", events->count,
				   "name", cli_json_string(event->name), "pmu",
				   cli_json_string(event->pmu), "unit",
				   cli_json_string(event->unit), "scale", event->scale)));
	events->items[events->count++] = cli_format("%s", item);
	rte_pmu_counter_close(counter);
	return true;
}

/* The trial only expands the list. More than fit into one group can still be counted in turns. */
static void
keep_item(const struct rte_pmu_trial *trial, void *items)
{
	if (trial->set != NULL && trial->status < 0)
		cli_note("%s", trial->note);
	else if (!(trial->flags & RTE_PMU_EVENT_F_TSC))
		append_once(items, json_string_nocheck(trial->item));
}

void
meter_events_choose(struct meter_events *events, const char *list, json_t *lines)
{
	static const char *const usual[] = { "cycles", "instructions", "cache-misses",
					     "context-switches", "page-faults" };
	struct choice choice = { events, lines };
	json_t *items = cli_need(json_array()), *item;
	size_t i;

	for (i = 0; list == NULL && i < RTE_DIM(usual); i++)
		add_event(&choice, usual[i]);
	if (list != NULL && rte_pmu_event_try(list, keep_item, items) < 0 &&
	    json_array_size(items) == 0)
		cli_fail("%s", rte_pmu_last_error());
	json_array_foreach(items, i, item)
		if (!add_event(&choice, json_string_value(item)))
			cli_fail("%s", rte_pmu_last_error());
	json_decref(items);
}

void
meter_events_clear(struct meter_events *events)
{
	while (events->count > 0)
		free(events->items[--events->count]);
}

bool
meter_may_count(void)
{
	struct rte_pmu_counter *counter;

	if (rte_pmu_counter_open(CLOCK_EVENT, NULL, &counter) < 0)
		return false;
	rte_pmu_counter_close(counter);
	return true;
}

static int
start(const struct meter *meter, const char *item, struct rte_pmu_counter **counter)
{
	const struct rte_pmu_counter_conf conf = { RTE_PMU_TARGET_THREAD, meter->task.tid };
	int ret = rte_pmu_counter_open(item, &conf, counter);

	if (ret < 0)
		*counter = NULL;
	return ret < 0 ? ret : rte_pmu_counter_enable(*counter);
}

const char *
meter_open(struct meter *meter, struct task task, const struct meter_events *events)
{
	bool has_failed = false;

	*meter = (struct meter){ task };
	start(meter, CLOCK_EVENT, &meter->clock);
	for (unsigned int i = 0; i < events->count; i++) {
		int ret = start(meter, events->items[i], &meter->counters[i]);

		has_failed |= ret < 0 && ret != -ESRCH;
	}
	meter_take(meter, &(struct meter_sums){ 0 });
	return has_failed ? rte_pmu_last_error() : NULL;
}

/* A thread that has gone reads as 0 in /proc. */
static void
advance(uint64_t *read, uint64_t now, uint64_t *sum)
{
	*sum += now - RTE_MIN(now, *read);
	*read = RTE_MAX(*read, now);
}

void
meter_take(struct meter *meter, struct meter_sums *sums)
{
	struct task_schedule schedule = task_schedule(meter->task);
	struct rte_pmu_count now = { 0 };

	/* The scheduler's own figure is only as fresh as its last tick, and goes with the thread.
	 */
	if (meter->clock == NULL)
		advance(&meter->read.ran_ns, schedule.ran_ns, &sums->ran_ns);
	else if (rte_pmu_counter_read(meter->clock, &now) == 0)
		advance(&meter->read.ran_ns, now.count, &sums->ran_ns);
	advance(&meter->read.waited_ns, schedule.waited_ns, &sums->waited_ns);
	for (unsigned int i = 0; i < METER_MAX_EVENTS; i++) {
		struct meter_count *read = &meter->read.events[i], *sum = &sums->events[i];

		if (meter->counters[i] == NULL ||
		    rte_pmu_counter_read(meter->counters[i], &now) < 0)
			continue;
		advance(&read->count, now.count, &sum->count);
		advance(&read->enabled_ns, now.enabled_ns, &sum->enabled_ns);
		advance(&read->running_ns, now.running_ns, &sum->running_ns);
	}
}

void
meter_close(struct meter *meter)
{
	rte_pmu_counter_close(meter->clock);
	for (unsigned int i = 0; i < METER_MAX_EVENTS; i++)
		rte_pmu_counter_close(meter->counters[i]);
	*meter = (struct meter){ 0 };
}
