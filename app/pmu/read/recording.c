/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* A recording as a file: its lines, its first line, and the ways in which it can be cut short. */

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "read/input.h"
#include "read/lines.h"

#define LINE_MAX_BYTES (16 << 20)
#define HEADER_MAX_BYTES (1 << 16)

struct recording {
	FILE *f;
	char *text;
	size_t room;
	size_t len;
	uint64_t line_number;
	struct line_reader reader;
};

enum fetched {
	TOO_LONG = -1,
	END,
	CUT,
	WHOLE
};

/* Not getline(), which would read an endless line into memory before it could be refused. */
static enum fetched
fetch(struct recording *recording, size_t limit)
{
	int c;

	recording->len = 0;
	while ((c = getc_unlocked(recording->f)) != EOF && c != '\n') {
		if (recording->len == limit)
			return TOO_LONG;
		if (recording->len == recording->room) {
			recording->room = 2 * recording->room + 4096;
			recording->text = cli_need(realloc(recording->text, recording->room));
		}
		recording->text[recording->len++] = (char)c;
	}
	return c == '\n' ? WHOLE : recording->len > 0 ? CUT : END;
}

static json_t *
parse(const struct recording *recording)
{
	size_t skip =
		recording->len >= 3 && memcmp(recording->text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;

	return recording->len > 0 ?
		       json_loadb(recording->text + skip, recording->len - skip, 0, NULL) :
		       NULL;
}

static bool
is_blank(const struct recording *recording)
{
	for (size_t i = 0; i < recording->len; i++)
		if (recording->text[i] == '\0' || strchr(" \t\r", recording->text[i]) == NULL)
			return false;
	return true;
}

static const char *
what_it_is(const struct recording *recording)
{
	if (recording->len == 0)
		return "it is empty";
	if (recording->len >= 2 && memcmp(recording->text, "\x1f\x8b", 2) == 0)
		return "it is compressed, so unpack it first";
	if (recording->len >= 2 && (memcmp(recording->text, "\xff\xfe", 2) == 0 ||
				    memcmp(recording->text, "\xfe\xff", 2) == 0))
		return "it has been saved as UTF-16, so save it as UTF-8";
	if (recording->text[0] == '[' ||
	    memchr(recording->text, '\r', recording->len - 1) != NULL ||
	    (recording->text[0] == '{' && recording->len <= 2))
		return "a recording has one whole JSON object on each line";
	return "its first line is not a recording's";
}

/* The path of a recording of which this is a copy, so that its figures would count twice. */
static const char *
original_of(const struct run *run, const struct header *header)
{
	for (size_t i = 0; i < run->processes.count; i++) {
		const struct process *process = run->processes.at[i];

		for (unsigned int place = 0; place < process->nb_recordings; place++)
			if (process->recordings[place].start == header->start &&
			    header_matches(&process->header, header))
				return process->recordings[place].path;
	}
	return NULL;
}

/* Only the latest that matches is tried, as a survey reads a whole file. NULL if there is none. */
static struct process *
process_of(const struct run *run, const struct header *header, const char *path)
{
	struct process *process = NULL;
	struct run *earlier, *own = NULL;
	bool same;

	for (size_t i = run->processes.count; process == NULL && i-- > 0;)
		if (header_matches(&run->processes.at[i]->header, header))
			process = run->processes.at[i];
	if (process == NULL || process->nb_recordings == PROCESS_MAX_RECORDINGS)
		return NULL;
	earlier = recording_survey(process->path);
	if (earlier != NULL && header->start < earlier->end)
		own = recording_survey(path);
	same = own != NULL && runs_are_of_one_process(earlier, own);
	run_free(earlier);
	run_free(own);
	return same ? process : NULL;
}

static int
join_process(struct line_reader *reader, const struct header *header, const char *path)
{
	struct run *run = reader->run;
	struct process *process;

	if (original_of(run, header) != NULL)
		return run_fail(run, "%s: this is a copy of %s. Move one of them away.", path,
				original_of(run, header));
	process = process_of(run, header, path) ?: run_process(run, path, header);
	process->start = RTE_MIN(process->start, header->start);
	run->start = RTE_MIN(run->start, header->start);
	reader->process = process;
	reader->place = process->nb_recordings++;
	reader->path = process->recordings[reader->place].path = cli_format("%s", path);
	process->recordings[reader->place].start = header->start;
	return 0;
}

/* Its strings are the line's. */
static struct header
header_from(const json_t *line, double tsc_hz, int64_t start)
{
	json_int_t ms = get_integer(line, "interval_ms");
	const json_t *pid = json_object_get(line, "pid");

	return (struct header){
		.program = json_string_value(json_object_get(line, "program")),
		.host = json_string_value(json_object_get(line, "host")),
		.arch = json_string_value(json_object_get(line, "arch")),
		.kernel = json_string_value(json_object_get(line, "kernel")),
		.cpu = json_string_value(json_object_get(line, "cpu")),
		.model = json_string_value(json_object_get(line, "model")),
		.dpdk = json_string_value(json_object_get(line, "dpdk")),
		.pid = json_is_integer(pid) ? json_integer_value(pid) : -1,
		.secondary = get_flag(line, "secondary"),
		.tsc_hz = tsc_hz,
		.start = start,
		.stall = RTE_MIN(RTE_MAX(get_integer(line, "stall_ns"), 0), NS_PER_SECOND),
		.interval =
			(ms > 0 && ms < PMU_INTERVAL_MAX_MS ? ms : PMU_INTERVAL_MAX_MS) * 1000000,
	};
}

static int
take_header(struct recording *recording, struct run *run, const char *path)
{
	json_int_t version = 0, hz = 0, start = -1;
	const char *format = "";
	enum fetched fetched;
	struct header typed;
	json_t *header, *id;
	int ret = -1;
	size_t i;

	do {
		fetched = fetch(recording, HEADER_MAX_BYTES);
		recording->line_number++;
	} while (fetched == WHOLE && is_blank(recording) && recording->line_number < 100);
	header = fetched > END ? parse(recording) : NULL;
	json_unpack(header, "{ss}", "format", &format);
	json_unpack(header, "{sI}", "version", &version);
	json_unpack(header, "{sI sI}", "tsc_hz", &hz, "time_ns", &start);
	typed = header_from(header, (double)hz, start);
	if (strcmp(format, "dpdk-pmu") != 0)
		run_fail(run, "%s: this is neither a recording nor part of a DPDK trace: %s.", path,
			 what_it_is(recording));
	else if (version > PMU_RECORDING_VERSION)
		run_fail(run, "%s: this recording has version %lld, which needs a newer dpdk-pmu.",
			 path, version);
	else if (version < 1 || hz <= 0 || start < 0 || start >= TIME_MAX)
		run_fail(run,
			 "%s: the first line needs whole numbers for version, tsc_hz and time_ns.",
			 path);
	else
		ret = join_process(&recording->reader, &typed, path);
	json_array_foreach(json_object_get(header, "lcores"), i, id)
		if (ret == 0 &&
		    run_lcore(run, recording->reader.process, json_integer_value(id)) == NULL)
			ret = run_fail(run, "%s: %s", path, run->error);
	json_decref(header);
	return ret;
}

struct recording *
recording_open(struct run *run, FILE *f, const char *path)
{
	struct recording *recording = cli_need(calloc(1, sizeof(*recording)));

	recording->f = f;
	recording->reader.run = run;
	if (take_header(recording, run, path) == 0)
		return recording;
	recording_close(recording);
	return NULL;
}

/* Whether so many more lines are there to be read. The place in the file is kept. */
static bool
lines_follow(struct recording *recording, json_int_t count)
{
	off_t place = ftello(recording->f);

	while (count > 0 && fetch(recording, LINE_MAX_BYTES) == WHOLE)
		count--;
	fseeko(recording->f, place, SEEK_SET);
	return count <= 0;
}

static void
warn_of_ending(const struct recording *recording, bool cut)
{
	const struct line_reader *reader = &recording->reader;
	char where[48];

	snprintf(where, sizeof(where), " after line %" PRIu64, recording->line_number - cut);
	if (cut || reader->lines_due > 0)
		RUN_WARN(reader->run, "recording-cut",
			 "{|Each of }{names} is cut short{where}, so its last interval is not "
			 "whole.",
			 .name = reader->path, .where = where);
	else if (!reader->ended)
		RUN_WARN(reader->run, "recording-unended",
			 "{|Each of }{names} has no end: its process was killed, or is still "
			 "running. "
			 "It is whole up to its last interval.",
			 .name = reader->path);
}

int
recording_read(struct recording *recording, bool follow)
{
	struct line_reader *reader = &recording->reader;
	const char *path = reader->path;
	uint64_t damaged = 0, first_damaged = 0;
	enum fetched fetched;
	bool cut = false;
	char where[48];

	for (;;) {
		off_t place = follow ? ftello(recording->f) : 0;
		json_t *line;
		int ret;

		fetched = fetch(recording, LINE_MAX_BYTES);
		if (fetched <= END)
			break;
		progress_add(recording->len + 1);
		line = parse(recording);
		if (follow &&
		    (fetched == CUT || !lines_follow(recording, get_integer(line, "lines")))) {
			json_decref(line);
			fseeko(recording->f, place, SEEK_SET);
			break;
		}
		recording->line_number++;
		cut = fetched == CUT && line == NULL && !is_blank(recording);
		if (json_object_get(line, "format") != NULL)
			ret = run_fail(
				reader->run,
				"a second recording starts here. Give each a file of its own.");
		else
			ret = line != NULL		 ? line_take(reader, line) :
			      cut || is_blank(recording) ? 0 :
							   LINE_DAMAGED;
		reader->lines_due -= line == NULL && ret == LINE_DAMAGED;
		json_decref(line);
		if (ret < 0)
			return run_fail(reader->run, "%s: line %" PRIu64 ": %s", path,
					recording->line_number, reader->run->error);
		if (ret == LINE_DAMAGED && damaged++ == 0)
			first_damaged = recording->line_number;
	}
	if (fetched == TOO_LONG)
		return run_fail(reader->run,
				"%s: line %" PRIu64 " is longer than the limit of %u MiB.", path,
				recording->line_number + 1, LINE_MAX_BYTES >> 20);
	if (ferror(recording->f))
		return run_fail(reader->run, "%s: %s.", path, strerror(errno));
	clearerr(recording->f);
	snprintf(where, sizeof(where), ", from line %" PRIu64 " on", first_damaged);
	if (damaged > 0)
		RUN_WARN(reader->run, "lines-damaged",
			 "{names}: damaged lines were left out: {count}{where}.", .name = path,
			 .where = where, .count = damaged);
	if (!follow)
		warn_of_ending(recording, cut);
	return 0;
}

void
recording_close(struct recording *recording)
{
	if (recording == NULL)
		return;
	fclose(recording->f);
	TABLE_CLEAR(recording->reader.regions);
	free(recording->text);
	free(recording);
}

struct run *
recording_survey(const char *path)
{
	struct run *run = run_create(NULL);
	FILE *f = input_open(run, path);
	struct recording *recording = f != NULL ? recording_open(run, f, path) : NULL;
	int ret;

	/* No interval is wanted. */
	run->to = 0;
	ret = recording != NULL ? recording_read(recording, true) : -1;
	recording_close(recording);
	if (ret == 0)
		return run;
	run_free(run);
	return NULL;
}
