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

#define VERSION 1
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

/* Its figures would count twice. */
static const struct process *
original_of(const struct run *run, const json_t *header)
{
	for (size_t i = 0; i < run->processes.count; i++)
		if (json_equal(run->processes.at[i]->info, header))
			return run->processes.at[i];
	return NULL;
}

static int
take_header(struct recording *recording, struct run *run, const char *path)
{
	json_int_t version = 0, hz = 0, start = -1;
	const char *format = "";
	enum fetched fetched;
	json_t *header, *id;
	size_t i;

	do {
		fetched = fetch(recording, HEADER_MAX_BYTES);
		recording->line_number++;
	} while (fetched == WHOLE && is_blank(recording) && recording->line_number < 100);
	header = fetched > END ? parse(recording) : NULL;
	json_unpack(header, "{ss}", "format", &format);
	json_unpack(header, "{sI}", "version", &version);
	json_unpack(header, "{sI sI}", "tsc_hz", &hz, "time_ns", &start);
	if (strcmp(format, "dpdk-pmu") != 0)
		run_fail(run, "%s: this is neither a recording nor part of a DPDK trace: %s.", path,
			 what_it_is(recording));
	else if (version > VERSION)
		run_fail(run, "%s: this recording has version %lld, which needs a newer dpdk-pmu.",
			 path, version);
	else if (version < 1 || hz <= 0 || start < 0 || start >= TIME_MAX)
		run_fail(run,
			 "%s: the first line needs whole numbers for version, tsc_hz and time_ns.",
			 path);
	else if (original_of(run, header) != NULL)
		run_fail(run, "%s: this is a copy of %s. Move one of them away.", path,
			 original_of(run, header)->path);
	else
		recording->reader.process =
			run_process(run, path, json_incref(header), (double)hz, start);
	json_decref(header);
	if (recording->reader.process == NULL)
		return -1;

	recording->reader.process->recorded = true;
	json_array_foreach(json_object_get(header, "lcores"), i, id)
		if (run_lcore(run, recording->reader.process, json_integer_value(id)) == NULL)
			return run_fail(run, "%s: %s", path, run->error);
	return 0;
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

	if (cut || reader->lines_due > 0)
		run_warn(reader->run,
			 "%s is cut short after line %" PRIu64
			 ", so its last interval is not whole.",
			 reader->process->path, recording->line_number - cut);
	else if (!reader->process->ended)
		run_warn(reader->run,
			 "%s has no end: its process was killed, or is still running. "
			 "It is whole up to its last interval.",
			 reader->process->path);
}

int
recording_read(struct recording *recording, bool follow)
{
	struct line_reader *reader = &recording->reader;
	const char *path = reader->process->path;
	uint64_t damaged = 0, first_damaged = 0;
	enum fetched fetched;
	bool cut = false;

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
	if (damaged > 0)
		run_warn(reader->run,
			 "%s: damaged lines were left out: %" PRIu64 ", from line %" PRIu64 " on.",
			 path, damaged, first_damaged);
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
	free(recording->text);
	free(recording);
}
