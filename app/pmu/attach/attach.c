/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The order of the work, and the observer's lines on their way into the intervals. */

#include <string.h>
#include <unistd.h>

#include <rte_pmu_metric.h>
#include <rte_pmu_record.h>
#include <rte_pmu_socket.h>

#include "attach/attach.h"
#include "attach/lcores.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/proc.h"
#include "observe/observatory.h"
#include "stats/format.h"

/* Between the first two surveys, which find the threads that poll. */
#define FIRST_SURVEY_NS 100000000

/* Of the observer's lines, while the reader of the intervals is held up. */
#define MAX_WAITING_LINES 100000

struct attachment {
	struct attach_settings settings;
	struct client client;
	struct seen_lcores lcores;
	struct port_readings readings;
	struct rte_pmu_sockets *sockets; /* Or NULL. */
	struct notes notes;
	bool has_ended;
	uint64_t start_ns; /* Of the interval, by CLOCK_REALTIME. */
	double ticks_per_ns;
	struct observatory *observatory;
	struct observer *observer; /* NULL once it has stopped. */

	pthread_mutex_t lock; /* For the rest, which the observer's thread uses too. */
	json_t *observed;
	bool is_parked[RTE_MAX_LCORE];
};

/* To the kernel, a worker that has returned to EAL is blocked, until a survey says why. */
static bool
is_end_of_work(const struct attachment *attachment, const json_t *line)
{
	return strcmp(get_text(line, "type"), "stall") == 0 && get_flag(line, "ongoing") &&
	       attachment->is_parked[get_integer(line, "lcore")];
}

static bool
take_observed(void *arg, const json_t *line)
{
	struct attachment *attachment = arg;
	bool has_room;

	pthread_mutex_lock(&attachment->lock);
	has_room = json_array_size(attachment->observed) < MAX_WAITING_LINES;
	if (has_room && !is_end_of_work(attachment, line))
		json_array_append_new(attachment->observed, json_deep_copy(line));
	pthread_mutex_unlock(&attachment->lock);
	return has_room;
}

/* Begin a round of questions. Without telemetry, each has no answer. */
static void
call_telemetry(struct attachment *attachment)
{
	struct client *client = &attachment->client;
	struct application now;

	/* One that was still starting may have it by now. */
	if (client->application.reach != REACH_OPEN) {
		application_of(client->application.pid, &now);
		if (now.reach == REACH_OPEN)
			client->application = now;
	}
	if (client->application.reach == REACH_OPEN)
		client_connect(client);
	else
		client_fail(client, "the process %s.", application_obstacle(&client->application));
}

static void
tell_observer(struct attachment *attachment)
{
	pid_t tids[RTE_MAX_LCORE];

	pthread_mutex_lock(&attachment->lock);
	for (unsigned int id = 0; id < RTE_MAX_LCORE; id++) {
		tids[id] = lcores_working_thread(&attachment->lcores, id);
		attachment->is_parked[id] = lcores_is_parked(&attachment->lcores, id);
	}
	/* Between two surveys that are far apart, the observer will have taken one for hung. */
	for (size_t i = json_array_size(attachment->observed); i-- > 0;)
		if (is_end_of_work(attachment, json_array_get(attachment->observed, i)))
			json_array_remove(attachment->observed, i);
	pthread_mutex_unlock(&attachment->lock);
	observer_set_threads(attachment->observer, tids);
}

/* EAL's interrupt thread lasts for as long as DPDK does, and an exec ends it too. */
static void
survey(struct attachment *attachment)
{
	const struct application *application = &attachment->client.application;

	lcores_survey(&attachment->lcores, &attachment->client, &attachment->notes);
	attachment->has_ended |=
		task_status((struct task){ application->pid, application->tid }).state == 0;
	tell_observer(attachment);
}

bool
attach_survey(struct attachment *attachment)
{
	/* What a thread does cannot be judged in less. */
	if (!attachment->has_ended &&
	    pmu_now_ns(CLOCK_MONOTONIC) - attachment->lcores.threads.surveyed >= FIRST_SURVEY_NS)
		survey(attachment);
	return !attachment->has_ended;
}

static void
take_sockets(struct attachment *attachment, json_t *lines)
{
	char *text = cli_need(rte_pmu_sockets_take_line(attachment->sockets));

	json_array_append_new(lines, cli_need(json_loads(text, 0, NULL)));
	free(text);
}

/* The lines come in the order in which a reader needs them: ethdev's source is the last. */
static void
read_all(struct attachment *attachment, json_t *lines, json_t *port_lines)
{
	enum traffic_result traffic = TRAFFIC_UNREAD;
	struct client *client = &attachment->client;

	if (!attachment->has_ended) {
		call_telemetry(attachment);
		lcores_ask_usage(&attachment->lcores, client);
		if (!attachment->settings.skips_ports)
			traffic = traffic_take(&attachment->readings, client, port_lines,
					       &attachment->notes);
	}
	/* Time from before the first reading has no packets to come. */
	lcores_take(&attachment->lcores,
		    attachment->readings.read_ns != 0 ? traffic : TRAFFIC_BROKEN,
		    attachment->ticks_per_ns, lines);
	if (attachment->sockets != NULL)
		take_sockets(attachment, lines);
}

static void
note_limits(struct attachment *attachment, bool is_last)
{
	const struct client *client = &attachment->client;
	struct notes *notes = &attachment->notes;

	if (attachment->settings.skips_ports)
		NOTE(notes, "outside-no-packets",
		     "Packets and drops are not known, because of --no-port-stats.");
	else if (attachment->readings.read_ns == 0)
		NOTE(notes, "outside-no-packets", "Packets and drops are not known, as %s",
		     client->error);
	else if (attachment->has_ended)
		NOTE(notes, "outside-ended",
		     "The process ended while it was observed. Its packets and drops after the "
		     "last "
		     "whole interval are not known, and that time is in no cost per packet.");
	else if (client->failed && is_last)
		NOTE(notes, "outside-last-unread",
		     "The latest packets and drops are not known, and that time is in no cost per "
		     "packet: %s",
		     client->error);
	else if (client->failed)
		NOTE(notes, "outside-unread",
		     "The ports could not be read in some intervals, whose packets and drops are "
		     "in "
		     "the next that has any: %s",
		     client->error);
}

json_t *
attach_interval(struct attachment *attachment, bool is_last)
{
	json_t *body = cli_need(json_array()), *port_lines = cli_need(json_array()), *lines;
	uint64_t end_ns;

	read_all(attachment, body, port_lines);
	end_ns = pmu_now_ns(CLOCK_REALTIME);
	if (is_last) {
		survey(attachment);
		observer_stop(attachment->observer);
		attachment->observer = NULL;
	} else {
		observer_end_interval(attachment->observer);
	}
	note_limits(attachment, is_last);
	json_array_extend(body, attachment->notes.lines);
	json_array_clear(attachment->notes.lines);
	pthread_mutex_lock(&attachment->lock);
	json_array_extend(body, attachment->observed);
	json_array_clear(attachment->observed);
	pthread_mutex_unlock(&attachment->lock);
	json_array_extend(body, port_lines);
	lines = cli_need(json_pack("[{ss sI sI sI}]", "type", "interval", "start_ns",
				   (json_int_t)attachment->start_ns, "end_ns", (json_int_t)end_ns,
				   "lines", (json_int_t)json_array_size(body)));
	json_array_extend(lines, body);
	if (is_last)
		json_array_append_new(lines, json_pack("{ss}", "type", "end"));
	attachment->start_ns = end_ns;
	json_decref(port_lines);
	json_decref(body);
	return lines;
}

static json_t *
first_line(const struct attachment *attachment)
{
	const struct observer_settings *settings = &attachment->settings.observer;
	const struct client *client = &attachment->client;
	char model[64];
	json_t *line;

	rte_pmu_metric_get_model(model, sizeof(model));
	line = cli_need(json_pack(
		"{ss si so si sb ss so sI sI sI}", "format", "dpdk-pmu", "version",
		PMU_RECORDING_VERSION, "program", cli_json_string(client->application.program),
		"pid", client->application.pid, "outside", true, "model", model, "dpdk",
		cli_json_string(client->version[0] != '\0' ? client->version : "DPDK"), "tsc_hz",
		(json_int_t)(attachment->ticks_per_ns * 1e9), "interval_ms",
		(json_int_t)(attachment->settings.interval_ns / 1000000), "time_ns",
		(json_int_t)attachment->start_ns));
	pmu_json_put(line, "stall_ns",
		     settings->causes && meter_may_count() ? settings->stall_ns : 0);
	cli_need_ok(pmu_machine_put(line));
	return line;
}

void
attach_require(const struct application *application, const struct attach_settings *settings)
{
	struct meter_events events = { 0 };

	if (application->reach == REACH_GONE || application->reach == REACH_NOT_DPDK ||
	    application->reach == REACH_DENIED)
		cli_fail("%s %s.", application_name(application),
			 application_obstacle(application));
	if (settings->observer.sample != NULL && rte_pmu_sample_try(settings->observer.sample) < 0)
		cli_fail("cannot sample: %s", rte_pmu_last_error());
	if (settings->events != NULL)
		meter_events_choose(&events, settings->events, NULL);
	meter_events_clear(&events);
}

struct attachment *
attach_open(const struct application *application, const struct attach_settings *settings,
	    json_t **lines)
{
	struct attachment *attachment;
	json_t *unused;

	attachment = cli_need(malloc(sizeof(*attachment)));
	*attachment = (struct attachment){
		.settings = *settings,
		.client = { *application, .fd = -1 },
		.lcores.threads.pid = application->pid,
		.notes = { cli_need(json_object()), cli_need(json_array()) },
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.observed = cli_need(json_array()),
	};
	*lines = cli_need(json_array());
	meter_events_choose(&attachment->lcores.events, settings->events, *lines);
	attachment->observatory = observatory_open(&settings->observer);
	attachment->observer =
		observer_start(attachment->observatory,
			       &(struct observer_target){ application->pid, .sink = take_observed,
							  .arg = attachment });
	/* After the observer, which has raised the limit on descriptors. */
	if (settings->events != NULL &&
	    rte_pmu_sockets_open(settings->events, &attachment->sockets) < 0)
		cli_fail("%s", rte_pmu_last_error());
	call_telemetry(attachment);
	threads_survey(&attachment->lcores.threads);
	usleep(FIRST_SURVEY_NS / 1000);
	survey(attachment);
	attachment->ticks_per_ns = observatory_ticks_per_ns(attachment->observatory);
	unused = cli_need(json_array());
	read_all(attachment, unused, unused);
	json_decref(unused);
	attachment->start_ns = pmu_now_ns(CLOCK_REALTIME);
	json_array_insert_new(*lines, 0, first_line(attachment));
	return attachment;
}

void
attach_close(struct attachment *attachment)
{
	if (attachment->observer != NULL)
		observer_stop(attachment->observer);
	observatory_close(attachment->observatory);
	client_close(&attachment->client);
	rte_pmu_sockets_close(attachment->sockets);
	lcores_clear(&attachment->lcores);
	traffic_clear(&attachment->readings);
	json_decref(attachment->notes.said);
	json_decref(attachment->notes.lines);
	json_decref(attachment->observed);
	free(attachment);
}
