/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <string.h>

#include "attach/lcores.h"
#include "attach/numbers.h"
#include "base/clock.h"
#include "base/json.h"
#include "stats/lcore.h"

/* A worker that waits for EAL runs for less, even when a signal wakes it. */
#define LEAST_WORK_NS 500000

struct usage {
	uint64_t busy, total;
};

struct seen_lcore {
	struct thread thread; /* As of the latest survey. */
	bool has_own_id;
	struct meter meter; /* Closed once the thread has gone. */
	uint64_t taken_ns;
	/* Since the last line. */
	bool has_worked;
	uint64_t elapsed_ns;
	struct meter_sums sums;
	struct usage usage;
	/* At work since the ports were last read, for which there are no packets yet. */
	uint64_t owed_ns, owed[METER_MAX_EVENTS];
	bool has_usage;
	struct usage usage_read;
};

static void
read_meter(struct seen_lcore *lcore)
{
	uint64_t now = pmu_now_ns(CLOCK_MONOTONIC);

	if (lcore->meter.task.tid == 0)
		return;
	meter_take(&lcore->meter, &lcore->sums);
	lcore->elapsed_ns += now - lcore->taken_ns;
	lcore->taken_ns = now;
}

static void
add_lcore(struct seen_lcores *lcores, struct thread *thread, struct client *client,
	  struct notes *notes)
{
	bool is_taken[RTE_MAX_LCORE], is_own;
	struct seen_lcore *lcore;
	const char *reason;
	uint64_t unseen_ns;
	unsigned int id;

	for (id = 0; id < RTE_MAX_LCORE; id++)
		is_taken[id] = lcores->at[id] != NULL && !lcores->at[id]->thread.has_gone;
	id = number_thread(client, &lcores->threads, thread, is_taken, &is_own);
	if (id == RTE_MAX_LCORE) {
		NOTE(notes, "outside-too-many",
		     "The process has over %u lcores. The rest are not observed, and a cost per "
		     "packet lacks their time.",
		     RTE_MAX_LCORE);
		return;
	}
	lcore = thread->user = lcores->at[id] =
		lcores->at[id] ?: cli_need(calloc(1, sizeof(*lcore)));
	lcore->thread = *thread;
	lcore->has_own_id = is_own;
	lcore->has_usage = false;
	reason = meter_open(&lcore->meter, thread->task, &lcores->events);
	lcore->taken_ns = pmu_now_ns(CLOCK_MONOTONIC);
	/* The ports have counted its packets since before it was found. */
	unseen_ns =
		thread->schedule.ran_ns - RTE_MIN(thread->schedule.ran_ns, thread->ran_before[1]);
	lcore->sums.ran_ns += unseen_ns;
	lcore->elapsed_ns += unseen_ns;
	if (thread->role == THREAD_PMD)
		NOTE(notes, "outside-vhost",
		     "Open vSwitch's vhost-user and kernel ports are not among DPDK's ports, so "
		     "telemetry does not count them. Packets that come in by those are missing, "
		     "and their time is charged to the rest.");
	if (lcore->meter.clock == NULL && task_status(thread->task).state != 0)
		NOTE(notes, "outside-no-perf",
		     "The kernel refused perf events on the lcores, so no stall can be seen, and "
		     "their CPU time is only as exact as the scheduler's tick. \"dpdk-pmu check\" "
		     "says how to allow them.");
	if (reason != NULL)
		NOTE(notes, "event-not-counted", "An event was not counted. %s", reason);
}

void
lcores_survey(struct seen_lcores *lcores, struct client *client, struct notes *notes)
{
	struct threads *threads = &lcores->threads;

	threads_survey(threads);
	/* The oldest come first, so one that has gone has freed its id for one that is new. */
	for (size_t i = 0; i < threads->all.count; i++) {
		struct thread *thread = threads->all.at[i];
		struct seen_lcore *lcore = thread->user;

		if (lcores->has_begun && thread->works && (lcore == NULL || !lcore->thread.works))
			NOTE(notes, "outside-late",
			     "An lcore began to work while it was observed. Up to its first half "
			     "second, or in top its first interval, may be missing from its "
			     "samples, stalls and events, and so from their costs per packet.");
		if (thread->user == NULL && thread->role != THREAD_OTHER && !thread->has_gone)
			add_lcore(lcores, thread, client, notes);
		lcore = thread->user;
		if (lcore == NULL)
			continue;
		lcore->thread = *thread;
		lcore->has_worked |= thread->works;
		if (thread->has_gone) {
			read_meter(lcore);
			meter_close(&lcore->meter);
			thread->user = NULL;
		}
	}
}

pid_t
lcores_working_thread(const struct seen_lcores *lcores, unsigned int id)
{
	return lcores->at[id] != NULL && lcores->at[id]->thread.works ?
		       lcores->at[id]->thread.task.tid :
		       0;
}

bool
lcores_is_parked(const struct seen_lcores *lcores, unsigned int id)
{
	return lcores->at[id] != NULL && lcores->at[id]->thread.is_parked;
}

/* Since DPDK 23.03, and only if the application has registered a callback for it. */
void
lcores_ask_usage(struct seen_lcores *lcores, struct client *client)
{
	json_t *answer = client_ask(client, "/eal/lcore/usage"), *id;
	size_t i;

	json_array_foreach(json_object_get(answer, "lcore_ids"), i, id) {
		uint64_t at = json_integer_value(id);
		struct seen_lcore *lcore = at < RTE_MAX_LCORE ? lcores->at[at] : NULL;
		struct usage now = { json_integer_value(json_array_get(
					     json_object_get(answer, "busy_cycles"), i)),
				     json_integer_value(json_array_get(
					     json_object_get(answer, "total_cycles"), i)) };

		if (lcore == NULL || !lcore->has_own_id)
			continue;
		if (lcore->has_usage && now.busy >= lcore->usage_read.busy &&
		    now.total >= lcore->usage_read.total)
			lcore->usage = (struct usage){ now.busy - lcore->usage_read.busy,
						       now.total - lcore->usage_read.total };
		lcore->has_usage = true;
		lcore->usage_read = now;
	}
	json_decref(answer);
}

static const char *
state_of(const struct thread *thread)
{
	if (thread->has_gone)
		return "gone";
	if (thread->status.state == 'T' || thread->status.state == 't')
		return "stopped";
	if (!thread->works)
		return "idle";
	return thread->status.state == 'R' ? "running" : "asleep";
}

static json_t *
events_json(struct seen_lcore *lcore, unsigned int nb_events, enum traffic_result traffic)
{
	json_t *events = cli_need(json_array());

	for (unsigned int i = 0; i < nb_events; i++) {
		const struct meter_count *sum = &lcore->sums.events[i];
		json_t *event = cli_need(json_pack("{si}", "index", i));

		if (lcore->has_worked)
			lcore->owed[i] += sum->count;
		pmu_json_put(event, "count", sum->count);
		pmu_json_put(event, "enabled_ns", sum->enabled_ns);
		pmu_json_put(event, "running_ns", sum->running_ns);
		pmu_json_put(event, "charged", traffic == TRAFFIC_WHOLE ? lcore->owed[i] : 0);
		if (lcore->meter.counters[i] != NULL || json_object_size(event) > 1)
			json_array_append(events, event);
		json_decref(event);
	}
	return events;
}

static json_t *
thread_line(struct seen_lcore *lcore, unsigned int id, unsigned int nb_events,
	    enum traffic_result traffic)
{
	uint64_t worked_ns = lcore->has_worked ? lcore->sums.ran_ns : 0;
	json_t *line =
		cli_need(json_pack("{ss si si ss ss sb so}", "type", "thread", "lcore", id, "tid",
				   lcore->thread.task.tid, "role", thread_roles[lcore->thread.role],
				   "state", state_of(&lcore->thread), "own_id", lcore->has_own_id,
				   "events", events_json(lcore, nb_events, traffic)));

	lcore->owed_ns += worked_ns;
	pmu_json_put(line, "ran_ns", lcore->sums.ran_ns);
	pmu_json_put(line, "waited_ns", lcore->sums.waited_ns);
	pmu_json_put(line, "at_work", lcore->has_worked);
	pmu_json_put(line, "worked_ns", worked_ns);
	pmu_json_put(line, "charged_ns", traffic == TRAFFIC_WHOLE ? lcore->owed_ns : 0);
	pmu_json_put(line, "busy_cycles", lcore->usage.busy);
	pmu_json_put(line, "total_cycles", lcore->usage.total);
	return line;
}

static json_t *
lcore_line(const struct seen_lcore *lcore, unsigned int id, double ticks_per_ns)
{
	struct pmu_lcore_figures figures = { .elapsed = lcore->elapsed_ns * ticks_per_ns,
					     .watched = true,
					     .cpu = (int)lcore->thread.status.cpu };
	json_t *line = cli_need(json_pack("{ss si}", "type", "lcore", "lcore", id));

	memcpy(figures.thread, lcore->thread.status.name, sizeof(figures.thread));
	cli_need_ok(pmu_lcore_to_json(&figures, line));
	return line;
}

void
lcores_take(struct seen_lcores *lcores, enum traffic_result traffic, double ticks_per_ns,
	    json_t *lines)
{
	lcores->has_begun = true;
	for (unsigned int id = 0; id < RTE_MAX_LCORE; id++) {
		struct seen_lcore *lcore = lcores->at[id];

		if (lcore == NULL)
			continue;
		read_meter(lcore);
		/* It may have been launched and have returned between two surveys. */
		lcore->has_worked |=
			lcore->thread.role == THREAD_WORKER && lcore->sums.ran_ns > LEAST_WORK_NS;
		json_array_append_new(lines, lcore_line(lcore, id, ticks_per_ns));
		json_array_append_new(lines, thread_line(lcore, id, lcores->events.count, traffic));
		lcore->has_worked = lcore->thread.works;
		lcore->elapsed_ns = 0;
		lcore->sums = (struct meter_sums){ 0 };
		lcore->usage = (struct usage){ 0 };
		if (traffic != TRAFFIC_UNREAD) {
			lcore->owed_ns = 0;
			memset(lcore->owed, 0, sizeof(lcore->owed));
		}
		if (lcore->thread.has_gone && lcore->owed_ns == 0) {
			free(lcore);
			lcores->at[id] = NULL;
		}
	}
}

void
lcores_clear(struct seen_lcores *lcores)
{
	for (unsigned int id = 0; id < RTE_MAX_LCORE; id++) {
		if (lcores->at[id] != NULL)
			meter_close(&lcores->at[id]->meter);
		free(lcores->at[id]);
	}
	LIST_CLEAR(lcores->threads.all);
	meter_events_clear(&lcores->events);
}
