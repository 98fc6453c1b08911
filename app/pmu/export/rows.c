/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* CSV with one row for each record. doc/export.md says what each kind of row holds. */

#include <inttypes.h>
#include <string.h>

#include "export/export.h"
#include "model/causes.h"
#include "report/formats.h"

/* A cell is empty where its pointer is NULL. */
struct cells {
	const char *kind;
	const struct process *process;
	const struct lcore *lcore;
	int64_t time;
	const uint64_t *stamp;
	const char *name;
	const uint64_t *value;
	const uint64_t *error;
	const char *region;
	const uint64_t *items, *duration, *port;
	const char *flags, *device;
	const uint64_t *off_cpu;
	const char *cause, *culprit, *text;
};

#define NUMBER(value) (&(const uint64_t){ (uint64_t)(value) })

static void
put_number(const uint64_t *number)
{
	if (number != NULL)
		printf(",%" PRIu64, *number);
	else
		putchar(',');
}

static void
put_text(const char *text)
{
	putchar(',');
	if (text != NULL)
		csv_text(text);
}

static void
put_row(const struct cells *row)
{
	int64_t pid = row->process->header.pid;

	export_start();
	fputs(row->kind, stdout);
	put_number(pid >= 0 ? NUMBER(pid) : NULL);
	put_number(row->lcore != NULL ? NUMBER(row->lcore->id) : NULL);
	printf(",%" PRId64, row->time);
	put_number(row->stamp);
	put_text(row->name);
	put_number(row->value);
	put_number(row->error);
	put_text(row->region);
	put_number(row->items);
	put_number(row->duration);
	put_number(row->port);
	put_text(row->flags);
	put_number(row->lcore != NULL && row->lcore->cpu >= 0 ? NUMBER(row->lcore->cpu) : NULL);
	put_text(row->lcore != NULL ? row->lcore->thread : NULL);
	put_text(row->device);
	put_number(row->off_cpu);
	put_text(row->cause);
	put_text(row->culprit);
	put_text(row->text);
	putchar('\n');
}

static void
begin(void)
{
	puts("kind,pid,lcore,time_ns,stamp,name,value,error,region,items,duration_ns,port,flags,"
	     "cpu,thread,device,off_cpu_ns,cause,culprit,text");
}

static uint64_t
to_whole(double value)
{
	return value < 0x1p64 ? (uint64_t)(value + 0.5) : UINT64_MAX;
}

static void
on_value(const struct lcore *lcore, const struct event *event, int64_t time, uint64_t stamp,
	 uint64_t value, int errnum)
{
	put_row(&(struct cells){ .kind = errnum == 0 ? "read" : "error",
				 .process = lcore->process,
				 .lcore = lcore,
				 .time = time,
				 .stamp = &stamp,
				 .name = event->name,
				 .value = errnum == 0 ? &value : NULL,
				 .error = errnum != 0 ? NUMBER(errnum) : NULL });
}

static void
on_call(const struct call *call, uint64_t stamp, bool from_trace)
{
	json_t *why = call->why.is_known ? causes_describe(&call->why) : NULL;
	char flags[64];
	struct cells row = {
		.kind = from_trace ? "call" : "slow",
		.process = call->lcore->process,
		.lcore = call->lcore,
		.time = call->time,
		.stamp = from_trace ? &stamp : NULL,
		.name = call->region->name,
		.value = &call->ticks,
		.region = call->region->name,
		.items = NUMBER(call->items),
		.duration = NUMBER(to_whole(ticks_to_ns(call->lcore, (double)call->ticks))),
		.flags = flags,
		.cause = doc_text(why, "cause"),
		.culprit = doc_text(why, "culprit"),
		.text = doc_text(why, "text"),
		.off_cpu =
			call->off_cpu > 0 ?
				NUMBER(to_whole(ticks_to_ns(call->lcore, (double)call->off_cpu))) :
				NULL
	};

	/* Where a trace has the calls, those have the causes, and each row is one of its records.
	 */
	if (!from_trace && call->lcore->process->nb_recordings == 0 &&
	    lcore_elapsed(call->lcore) > 0) {
		json_decref(why);
		return;
	}
	snprintf(flags, sizeof(flags), "%s%s%s%s%s%s",
		 call->gap  ? "gap" :
		 call->idle ? "idle" :
			      "busy",
		 call->preempted ? "|preempted" : "", call->unread ? "|unread" : "",
		 call->sparse ? "|sparse" : "", call->slept ? "|slept" : "",
		 call->ongoing ? "|ongoing" : "");
	put_row(&row);
	json_decref(why);
	row.cause = row.culprit = row.text = NULL;
	row.kind = from_trace ? "cost" : "slow_cost";
	for (unsigned int i = 0; i < call->nb_values; i++) {
		row.name = export_run->events.at[call->values[i].event]->name;
		row.value = &call->values[i].value;
		put_row(&row);
	}
}

static void
on_row(const struct row *part, int64_t start, int64_t end)
{
	json_t *entry = export_interval(part, start, end), *figure;
	struct cells row = { .kind = "interval",
			     .process = part->lcore->process,
			     .lcore = part->lcore,
			     .time = start,
			     .name = part->region->name,
			     .value = &part->stats.sums.calls,
			     .region = part->region->name,
			     .items = &part->stats.sums.items,
			     .duration = NUMBER(end - start) };

	put_row(&row);
	row.kind = "total";
	json_object_foreach(doc_at(entry, "events"), row.name, figure) {
		const json_t *total = doc_at(figure, "total");
		uint64_t value = json_is_integer(total) ? (uint64_t)json_integer_value(total) :
							  to_whole(json_real_value(total));

		row.value = &value;
		row.flags = doc_flag(figure, "estimate") ? "estimate" : NULL;
		put_row(&row);
	}
	json_decref(entry);
}

static void
on_sample(const struct lcore *lcore, int64_t time, uint64_t address, uint64_t count)
{
	char name[32];

	/* Without the prefix, a spreadsheet reads 40e123 as a number. */
	snprintf(name, sizeof(name), "0x%" PRIx64, address);
	put_row(&(struct cells){ .kind = "sample",
				 .process = lcore->process,
				 .lcore = lcore,
				 .time = time,
				 .name = name,
				 .value = &count });
}

static void
on_drops(const struct drops *drops)
{
	for (unsigned int kind = 0; kind < DROP_KINDS; kind++)
		if (drops->counts[kind] > 0)
			put_row(&(struct cells){ .kind = "drops",
						 .process = drops->port->process,
						 .device = drops->port->name,
						 .time = drops->start,
						 .name = drop_kinds[kind],
						 .value = &drops->counts[kind],
						 .duration = NUMBER(drops->end - drops->start),
						 .port = NUMBER(drops->port->id) });
}

const struct exporter export_csv = {
	.observer = { .value = on_value,
		      .call = on_call,
		      .row = on_row,
		      .sample = on_sample,
		      .drops = on_drops },
	.begin = begin,
};
