/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Chrome's JSON trace format. Times count from the run's start, so that a double holds each ns. */

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "export/export.h"
#include "model/causes.h"

#define LANES 4
#define RECENT 256

/*
 * The slices of a track must nest, or the viewer drops them. A lap may cross a region, and a
 * recording places its slow calls only to some nanoseconds, so one that crosses gets another lane.
 */
struct track {
	unsigned int tids[LANES];
	uint64_t count;
	struct slice {
		int64_t start, end;
		unsigned int lane;
	} recent[RECENT];
};

struct seen {
	const struct lcore *lcore;
	struct track calls, slow;
	struct {
		int64_t time;
		uint64_t reads, delta;
	} counters[RUN_MAX_EVENTS];
};

static LIST(struct seen) lcores;
static json_t *open_ends; /* For each graph, the event that takes it to 0 after its last value. */
static unsigned int last_tid;

static json_int_t
pid_of(const struct process *process)
{
	size_t i = 0;

	/* Not the real one, which a trace may lack, and two containers may share. */
	while (export_run->processes.at[i] != process)
		i++;
	return (json_int_t)i + 1;
}

static double
to_us(int64_t time)
{
	return (double)(time - export_run->start) / 1000;
}

static void
put(json_t *event)
{
	static bool any;

	export_start();
	fputs(any ? ",\n" : "\n", stdout);
	any = true;
	json_dumpf(cli_need(event), stdout, JSON_COMPACT | CLI_JSON_FLAGS);
	json_decref(event);
}

static void
begin(void)
{
	printf("{\"displayTimeUnit\":\"ns\",\"otherData\":{\"start_ns\":\"%" PRId64
	       "\"},\"traceEvents\":[",
	       export_run->start);
}

/* Takes the name over. */
static void
put_name(const char *what, const struct process *process, unsigned int tid, char *name)
{
	put(json_pack("{ss ss sI si s{so}}", "ph", "M", "name", what, "pid", pid_of(process), "tid",
		      tid, "args", "name", cli_json_string(name)));
	free(name);
}

static unsigned int
tid_of(const struct lcore *lcore, struct track *track, unsigned int lane, const char *suffix)
{
	if (track->tids[lane] == 0) {
		/* A tid that equals a pid would be taken for that process's main thread. */
		last_tid = RTE_MAX(last_tid, (unsigned int)export_run->processes.count) + 1;
		track->tids[lane] = last_tid;
		put_name("thread_name", lcore->process, last_tid,
			 cli_format("lcore %u%s%s", lcore->id, suffix,
				    lane > 0 ? ", overlapping" : ""));
	}
	return track->tids[lane];
}

static struct seen *
seen_of(const struct lcore *lcore)
{
	static struct seen *last;

	for (size_t i = 0; i < lcores.count && (last == NULL || last->lcore != lcore); i++)
		last = lcores.at[i];
	if (last == NULL || last->lcore != lcore) {
		last = LIST_NEW(lcores);
		last->lcore = lcore;
		tid_of(lcore, &last->calls, 0, "");
	}
	return last;
}

static unsigned int
take_lane(struct track *track, int64_t start, int64_t end)
{
	unsigned int crossed = 0, lane = 0;

	for (size_t i = 0; i < RTE_MIN(track->count, (uint64_t)RECENT); i++) {
		const struct slice *other = &track->recent[i];

		if ((other->start < start && start < other->end && other->end < end) ||
		    (start < other->start && other->start < end && end < other->end))
			crossed |= 1u << other->lane;
	}
	while (lane < LANES - 1 && (crossed >> lane & 1))
		lane++;
	track->recent[track->count++ % RECENT] = (struct slice){ start, end, lane };
	return lane;
}

static void
add_why(json_t *args, const struct why *why)
{
	json_t *described = causes_describe(why), *value;
	const char *key;

	json_object_foreach(described, key, value)
		if (json_is_string(value) || json_is_number(value) ||
		    (json_array_size(value) > 0 && strcmp(key, "frames") != 0))
			json_object_set(args, key, value);
	json_decref(described);
}

static void
on_call(const struct call *call, uint64_t stamp __rte_unused, bool from_trace)
{
	int64_t length = (int64_t)fmin(ticks_to_ns(call->lcore, (double)call->ticks), 0x1p60);
	/* Beside a trace, a recording's slow calls would stand twice on one track. */
	bool apart = !from_trace && export_run->trace != NULL;
	struct seen *seen = seen_of(call->lcore);
	struct track *track = apart ? &seen->slow : &seen->calls;
	unsigned int lane = take_lane(track, call->time, call->time + length);
	unsigned int tid = tid_of(call->lcore, track, lane, apart ? ", slow calls" : "");
	json_t *args = json_pack("{sI}", "packets", (json_int_t)call->items);

	if (!call->unwatched && !call->lcore->unwatched)
		json_object_set_new(args, "preempted", json_boolean(call->preempted));
	if (call->cpu >= 0 && call->lcore->thread[0] != '\0')
		json_object_update_new(args, json_pack("{si so}", "cpu", call->cpu, "thread",
						       cli_json_string(call->lcore->thread)));
	if (call->off_cpu > 0)
		json_object_set_new(args, "off_cpu_ns",
				    summary_real(ticks_to_ns(call->lcore, (double)call->off_cpu)));
	if (call->ongoing || call->slept)
		json_object_set_new(args, call->ongoing ? "ongoing" : "slept", json_true());
	if (call->why.is_known)
		add_why(args, &call->why);
	if (call->span > 0)
		json_object_set_new(args, "span", json_string(call->region->spans[call->span]));
	for (unsigned int i = 0; i < call->nb_values; i++)
		json_object_set_new(args, export_run->events.at[call->values[i].event]->name,
				    summary_count(call->values[i].value));
	put(json_pack("{ss ss++ ss sI si sf sf so}", "ph", "X", "name",
		      call->gap ? "gap after " : "", call->region->name,
		      call->idle && !call->gap ? " (idle)" : "", "cat",
		      from_trace ? "call" : "slow", "pid", pid_of(call->lcore->process), "tid", tid,
		      "ts", to_us(call->time), "dur", (double)length / 1000, "args", args));
}

static json_t *
point(const struct process *process, const char *name, int64_t time, double value)
{
	return json_pack("{ss ss sI sf s{sf}}", "ph", "C", "name", name, "pid", pid_of(process),
			 "ts", to_us(time), "args", "value", value);
}

/* A viewer holds a value until the next, so a graph is closed at each hole. Takes the name over. */
static void
put_step(const struct process *process, char *name, int64_t start, int64_t end, double value)
{
	char *key = cli_format("%lld %s", pid_of(process), name);
	json_t *open = json_object_get(open_ends, key);

	if (open_ends == NULL)
		open_ends = cli_need(json_object());
	if (isfinite(value)) {
		if (open != NULL && doc_number(open, "ts") < to_us(start))
			put(json_incref(open));
		put(point(process, name, start, value));
		json_object_set_new(open_ends, key, point(process, name, end, 0));
	}
	free(key);
	free(name);
}

static void
on_value(const struct lcore *lcore, const struct event *event, int64_t time,
	 uint64_t stamp __rte_unused, uint64_t value __rte_unused, int errnum)
{
	struct seen *seen = seen_of(lcore);
	const struct counter *counter;
	unsigned int i = 0;

	while (export_run->events.at[i] != event)
		i++;
	counter = lcore->counters[i];
	if (errnum != 0) {
		put(json_pack("{ss ss ss+ sI si sf s{ss}}", "ph", "i", "s", "t", "name",
			      "cannot read ", event->name, "pid", pid_of(lcore->process), "tid",
			      seen->calls.tids[0], "ts", to_us(time), "args", "error",
			      strerror(errnum)));
		seen->counters[i].reads = 0;
		return;
	}
	/* The model's change, which knows of torn records and of counts that start again. */
	if (seen->counters[i].reads > 0)
		put_step(lcore->process, cli_format("lcore %u %s", lcore->id, event->name),
			 seen->counters[i].time, time,
			 (double)(counter->steps.sums.total - seen->counters[i].delta) *
				 event->scale);
	seen->counters[i].reads++;
	seen->counters[i].delta = counter->steps.sums.total;
	seen->counters[i].time = time;
}

static void
put_figure(const struct row *part, const char *name, const char *unit, int64_t start, int64_t end,
	   double value)
{
	put_step(part->lcore->process,
		 cli_format("lcore %u %s: %s%s", part->lcore->id, part->region->name, name, unit),
		 start, end, value);
}

static void
on_row(const struct row *part, int64_t start, int64_t end)
{
	json_t *entry = export_interval(part, start, end), *figure;
	const char *name;

	seen_of(part->lcore);
	put_figure(part, "packets", "/s", start, end, doc_number(entry, "items_per_second"));
	put_figure(part, "busy", " %", start, end, 100 * doc_number(entry, "busy_share"));
	put_figure(part, "ns", "/packet", start, end, doc_number(entry, "ns_per_item"));
	json_object_foreach(doc_at(entry, "events"), name, figure)
		if (strcmp(name, "tsc") != 0)
			put_figure(part, name, "/packet", start, end,
				   doc_number(figure, "per_item") * doc_number(figure, "scale"));
	json_decref(entry);
}

static void
on_drops(const struct drops *drops)
{
	const struct port *port = drops->port;

	for (unsigned int kind = 0; kind < DROP_KINDS; kind++) {
		char *name;

		if (drops->counts[kind] == 0)
			continue;
		name = cli_format("port %u %s", port->id, drop_kinds[kind]);
		/* Version 1.0.0 has no serial numbers, and its name may be an earlier device's. */
		if (port->serial > 0)
			cli_extend(&name, " (%s)", port->name);
		put_step(port->process, name, drops->start, drops->end,
			 (double)drops->counts[kind]);
	}
}

static void
end(const json_t *summary)
{
	json_t *names = json_pack("{sO sO}", "lcores", doc_at(summary, "lcores"), "ports",
				  doc_at(summary, "ports"));
	const char *key;
	json_t *event;

	json_object_foreach(open_ends, key, event)
		put(json_incref(event));
	for (size_t i = 0; i < export_run->processes.count; i++) {
		const struct process *process = export_run->processes.at[i];
		const struct header *header = &process->header;

		put_name("process_name", process, 0,
			 header->pid < 0 ? cli_format("%s", process->path) :
					   cli_format("%s (pid %" PRId64 ")", header->program ?: "",
						      header->pid));
	}
	fputs("\n],\"metadata\":", stdout);
	json_dumpf(cli_need(names), stdout, JSON_COMPACT | CLI_JSON_FLAGS);
	puts("}");
	json_decref(names);
	for (size_t i = 0; i < lcores.count; i++)
		free(lcores.at[i]);
	free(lcores.at);
	json_decref(open_ends);
}

const struct exporter export_perfetto = {
	.observer = { .value = on_value, .call = on_call, .row = on_row, .drops = on_drops },
	.begin = begin,
	.end = end,
};
