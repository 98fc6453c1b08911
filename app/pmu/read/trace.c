/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "read/trace.h"

#define NAMES_THREAD "pmu-names"
#define NAME_MAX_BYTES 1100
/* A recording that was killed lacks its last interval. */
#define SAME_PROCESS_NS (2 * NS_PER_SECOND)

static int
read_metadata(struct trace *trace)
{
	char *path = cli_format("%s/metadata", trace->folder), *text = NULL;
	FILE *f = input_open(trace->run, path);
	struct stat status = { 0 };
	int ret = -1;

	if (f != NULL && (fstat(fileno(f), &status) < 0 || status.st_size > METADATA_MAX_BYTES)) {
		run_fail(trace->run, "%s: it is larger than the limit of %u MiB.", path,
			 METADATA_MAX_BYTES >> 20);
	} else if (f != NULL) {
		text = cli_need(malloc(status.st_size + 1));
		ret = metadata_parse(&trace->metadata, text, fread(text, 1, status.st_size, f));
		if (ret < 0)
			run_fail(trace->run, "%s: %s", path, trace->metadata.error);
	}
	if (f != NULL)
		fclose(f);
	free(text);
	free(path);
	return ret;
}

/* A long name comes in parts. */
static void
take_name(struct trace *trace, const struct stream *stream)
{
	struct trace_name wanted = { stream->point, stream_field(stream, FIELD_EPOCH),
				     stream_field(stream, FIELD_INDEX) };
	struct trace_name *name = TABLE_GET(trace->names, &wanted, trace_name_compare);
	uint64_t bits = stream_field(stream, FIELD_SCALE);
	char part[33], *before = name->text;

	stream_text(stream, FIELD_NAME, part);
	stream_text(stream, FIELD_UNIT, name->unit);
	memcpy(&name->scale, &bits, sizeof(name->scale));
	if (!scale_is_sane(name->scale))
		name->scale = 1;
	name->text = cli_format("%.*s%s", stream_field(stream, FIELD_PART) > 0 ? NAME_MAX_BYTES : 0,
				before != NULL ? before : "", part);
	free(before);
}

static int
read_names(struct trace *trace, const char *path)
{
	struct stream *stream = &trace->stream;

	while (stream_next(stream)) {
		if (stream_field(stream, FIELD_VERSION) > PMU_TRACE_VERSION &&
		    stream->point != POINT_OTHER)
			return run_fail(trace->run,
					"%s: this trace has version %" PRIu64 ", "
					"which needs a newer dpdk-pmu.",
					path, stream_field(stream, FIELD_VERSION));
		if (stream->point >= POINT_EVENT_NAME)
			take_name(trace, stream);
		if (stream->point == POINT_FULL &&
		    filter_has_lcore(&trace->run->filter, stream_field(stream, FIELD_LCORE)))
			RUN_WARN(trace->run, "trace-full",
				 "The trace buffer of {|each of }{lcores} was full, so its later "
				 "records "
				 "are missing. Use a larger --trace-bufsz.",
				 .lcore = &(unsigned int){ stream_field(stream, FIELD_LCORE) });
		if (stream->point == POINT_START)
			*(LIST_NEW(trace->starts)) = (struct start){
				.lcore = stream_field(stream, FIELD_LCORE),
				.epoch = stream_field(stream, FIELD_EPOCH),
				.tsc = stream_field(stream, FIELD_TSC),
				.time = (int64_t)(stream_field(stream, FIELD_TIME_NS) % TIME_MAX),
			};
	}
	return 0;
}

static void
warn_of_problem(const struct trace *trace, const char *path)
{
	const struct stream *stream = &trace->stream;
	char where[48];

	snprintf(where, sizeof(where), " byte %" PRIu64, stream->consumed + stream->at);
	if (stream->problem != NULL)
		RUN_WARN(trace->run, "stream-damaged",
			 "{|Each of }{names} {detail}. What follows{where} is missing.",
			 stream->problem, .name = path, .where = where);
}

/* Read it if it has the names, and keep it for later if it is an lcore's. */
static int
sort_stream(struct trace *trace, const char *path)
{
	FILE *f = input_open(trace->run, path);
	struct stat status;
	int ret = 0;

	if (f == NULL)
		return -1;
	if (!stream_start(&trace->stream, &trace->metadata, f)) {
		warn_of_problem(trace, path);
	} else if (strcmp(trace->stream.thread, NAMES_THREAD) == 0) {
		ret = read_names(trace, path);
		warn_of_problem(trace, path);
	} else {
		json_array_append_new(trace->paths, json_string_nocheck(path));
		if (fstat(fileno(f), &status) == 0)
			progress_expect(status.st_size);
	}
	fclose(f);
	return ret;
}

static int
is_stream(const struct dirent *entry)
{
	const char *number = entry->d_name + 9;

	/* Not a copy such as channel0_1.bak, whose records would count twice. */
	return strncmp(entry->d_name, "channel0_", 9) == 0 &&
	       number[strspn(number, "0123456789")] == '\0';
}

static int
find_streams(struct trace *trace)
{
	struct dirent **entries;
	int count = scandir(trace->folder, &entries, is_stream, versionsort), ret = 0;

	if (count < 0)
		return run_fail(trace->run, "%s: %s.", trace->folder, strerror(errno));
	if (count > INPUT_MAX_FILES)
		ret = run_fail(trace->run, "%s: it has more than the limit of %u streams.",
			       trace->folder, INPUT_MAX_FILES);
	for (int i = 0; i < count; i++) {
		char *path = cli_format("%s/%s", trace->folder, entries[i]->d_name);

		if (ret == 0)
			ret = sort_stream(trace, path);
		free(path);
		free(entries[i]);
	}
	free(entries);
	return ret;
}

static struct process *
add_process(const struct trace *trace, int64_t start)
{
	const struct trace_name *name =
		trace_name(trace, POINT_MODEL_NAME,
			   trace->starts.count > 0 ? trace->starts.at[0]->epoch : 0, 0);

	return run_process(trace->run, trace->folder,
			   &(struct header){ .dpdk = trace->metadata.dpdk,
					     .model = name != NULL ? name->text : "",
					     .pid = -1,
					     .tsc_hz = (double)trace->metadata.freq,
					     .start = start });
}

/* The time of the trace's last record. This reads all of it, and needs a start. */
static int64_t
last_time(struct trace *trace)
{
	const struct start *start = trace->starts.at[0];
	uint64_t ticks = 0;
	const json_t *path;
	size_t i;

	json_array_foreach(trace->paths, i, path) {
		FILE *f = input_open(trace->run, json_string_value(path));
		struct stream *stream = &trace->stream;

		if (f == NULL)
			continue;
		if (stream_start(stream, &trace->metadata, f))
			while (stream_next(stream))
				if (stream->point != POINT_OTHER)
					ticks = RTE_MAX(ticks,
							(stream->stamp - start->tsc) & STAMP_MASK);
		progress_expect(stream->consumed + stream->end);
		fclose(f);
	}
	return start->time +
	       (int64_t)fmin((double)ticks * 1e9 / (double)trace->metadata.freq, 0x1p60);
}

static bool
may_be_of(const struct trace *trace, const struct process *process)
{
	if (trace->starts.count == 0 || !process->header.secondary)
		return true;
	for (size_t i = 0; i < process->lcores.count; i++)
		if (process->lcores.at[i]->id == trace->starts.at[0]->lcore)
			return true;
	return false;
}

/*
 * A trace does not name its process. The last recording that began no later must be its, or else
 * the first that began while it was being written.
 */
static struct process *
find_process(struct trace *trace, int64_t start)
{
	struct process *before = NULL, *after = NULL;
	struct run *run = trace->run;

	for (size_t i = 0; i < run->processes.count; i++) {
		struct process *process = run->processes.at[i];

		if (!may_be_of(trace, process))
			continue;
		if (process->start <= start || trace->starts.count == 0)
			before =
				before == NULL || process->start > before->start ? process : before;
		else if (after == NULL || process->start < after->start)
			after = process;
	}
	if (before != NULL)
		return before;
	if (after == NULL || after->start > last_time(trace))
		return add_process(trace, start);
	run->start = RTE_MIN(run->start, start);
	return after;
}

/* With no start record, go by the first record of any stream and the metadata's clock. */
static int64_t
first_time(struct trace *trace)
{
	int64_t first = TIME_MAX - 1;
	const json_t *path;
	size_t i;

	for (i = 0; i < trace->starts.count; i++)
		first = RTE_MIN(first, trace->starts.at[i]->time);
	json_array_foreach(trace->paths, i, path) {
		FILE *f = trace->starts.count == 0 ?
				  input_open(trace->run, json_string_value(path)) :
				  NULL;

		if (f == NULL)
			continue;
		if (stream_start(&trace->stream, &trace->metadata, f) &&
		    stream_next(&trace->stream))
			first = RTE_MIN(first,
					trace_clock_time(&trace->metadata, trace->stream.stamp));
		fclose(f);
	}
	return first;
}

struct trace *
trace_open(struct run *run, const char *folder)
{
	struct trace *trace = cli_need(calloc(1, sizeof(*trace)));

	trace->run = run;
	trace->folder = folder;
	trace->paths = cli_need(json_array());
	if (read_metadata(trace) < 0 || find_streams(trace) < 0) {
		trace_close(trace);
		return NULL;
	}
	trace->process = find_process(trace, first_time(trace));
	return trace;
}

/* In the order of their ids, as a recording has them. Calls come innermost first. */
static void
add_regions(const struct trace *trace)
{
	unsigned int epoch = trace->starts.count > 0 ? trace->starts.at[0]->epoch : 0;
	const struct trace_name *name;

	for (uint64_t id = 0; (name = trace_name(trace, POINT_REGION_NAME, epoch, id)) != NULL;
	     id++)
		run_region(trace->run, name->text);
}

/* An lcore that wrote nothing of the library's is still one, to be shown as not measured. */
static int
read_stream(struct trace *trace)
{
	if (trace->stream.lcore != NOT_AN_LCORE &&
	    run_lcore(trace->run, trace->process, trace->stream.lcore) == NULL)
		return -1;
	return trace_read_records(trace);
}

int
trace_read(struct trace *trace)
{
	struct run *run = trace->run;
	const json_t *path;
	size_t i;

	/* Only now is the recording's end known. A trace from after it is another process's. */
	if (trace->process->nb_recordings > 0 && trace->starts.count > 0 &&
	    trace->starts.at[0]->time >
		    trace->process->end + (trace->process->ended ? 0 : SAME_PROCESS_NS))
		trace->process = add_process(trace, trace->starts.at[0]->time);
	add_regions(trace);
	json_array_foreach(trace->paths, i, path) {
		FILE *f = input_open(run, json_string_value(path));
		int ret = f != NULL ? 0 : -1;

		if (f != NULL && stream_start(&trace->stream, &trace->metadata, f))
			ret = read_stream(trace);
		if (f != NULL)
			fclose(f);
		if (ret < 0)
			return f != NULL ? run_fail(run, "%s: %s", json_string_value(path),
						    run->error) :
					   -1;
		warn_of_problem(trace, json_string_value(path));
	}
	for (i = 0; i < trace->starts.count; i++)
		if (!trace->starts.at[i]->seen &&
		    filter_has_lcore(&run->filter, trace->starts.at[i]->lcore))
			RUN_WARN(run, "trace-wrapped",
				 "The trace buffer of {|each of }{lcores} wrapped or had no room, "
				 "so "
				 "records are missing, and its figures cover only those that are "
				 "left. "
				 "Use a larger --trace-bufsz.",
				 .lcore = &trace->starts.at[i]->lcore);
	if (trace->nb_records > 0 || trace->starts.count > 0 || trace->process->nb_recordings > 0)
		return 0;
	return run_fail(
		run,
		"%s: this trace has no PMU records. Run the application with "
		"--trace='lib.pmu.*' and RTE_PMU_EVENTS=cycles,instructions, and have it call "
		"rte_pmu_trace_read() or use regions. Or use \"dpdk-pmu record\", which needs no "
		"change to it.",
		trace->folder);
}

void
trace_close(struct trace *trace)
{
	if (trace == NULL)
		return;
	for (size_t i = 0; i < trace->names.count; i++)
		free(trace->names.at[i]->text);
	TABLE_CLEAR(trace->names);
	LIST_CLEAR(trace->starts);
	json_decref(trace->paths);
	free(trace);
}
