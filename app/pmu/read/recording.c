/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* A recording as a file: its lines, its first line, and the ways in which it can be cut short. */

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rte_string_fns.h>

#include "read/input.h"
#include "read/lines.h"
#include "store/kinds.h"
#include "store/parse.h"

#define HEADER_MAX_BYTES (1 << 16)

#define PROGRESS_LINES 256

struct recording {
	struct pmu_reader file;
	struct pmu_parser parser;
	char *path;
	json_t *header; /* The first line, until it has joined. */
	json_t *index; /* A summary's, to be taken once --from is known. */
	json_t *seen; /* Its keys are the headers so far, where files have been joined into one. */
	off_t size;
	off_t counted; /* So many of its bytes have been told as progress. */
	bool can_leap;
	int fd; /* The reader's, to see how far into a packed file that is. */
	off_t next_leap;
	bool has_leapt; /* Then the numbers of its lines are not known. */
	uint64_t line_number;
	struct line_reader reader;
};

/* The result is the parser's. */
static json_t *
parse(struct recording *recording)
{
	const struct pmu_reader *file = &recording->file;
	size_t skip = file->len >= 3 && memcmp(file->text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;

	return pmu_parse(&recording->parser, file->text + skip, file->len - skip);
}

static bool
is_blank(const struct pmu_reader *file)
{
	return strspn(file->text, " \t\r") >= file->len;
}

static const char *
what_it_is(const struct pmu_reader *file)
{
	static const char *const known[][2] = {
		{ "\x28\xb5\x2f\xfd", "it is compressed with zstd, so pipe it in through zstdcat" },
		{ "\xfd\x37zXZ", "it is compressed with xz, so pipe it in through xzcat" },
		{ "BZh", "it is compressed with bzip2, so pipe it in through bzcat" },
		{ "\xff\xfe", "it has been saved as UTF-16, so save it as UTF-8" },
		{ "\xfe\xff", "it has been saved as UTF-16, so save it as UTF-8" },
	};

	if (file->error == -EBADMSG)
		return "it is compressed, and is damaged or cut short";
	if (file->len == 0)
		return "it is empty";
	for (size_t i = 0; i < RTE_DIM(known); i++)
		if (strncmp(file->text, known[i][0], strlen(known[i][0])) == 0)
			return known[i][1];
	if (file->text[0] == '[' || memchr(file->text, '\r', file->len - 1) != NULL ||
	    (file->text[0] == '{' && file->len <= 2))
		return "a recording has one whole JSON object on each line";
	return "its first line is not a recording's";
}

struct header
recording_header(const json_t *line)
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
		.is_outside = get_flag(line, "outside"),
		.was_dormant = get_flag(line, "dormant"),
		.tsc_hz = (double)get_integer(line, "tsc_hz"),
		.start = get_integer(line, "time_ns"),
		.stall = RTE_MIN(RTE_MAX(get_integer(line, "stall_ns"), 0), NS_PER_SECOND),
		.interval =
			(ms > 0 && ms < PMU_INTERVAL_MAX_MS ? ms : PMU_INTERVAL_MAX_MS) * 1000000,
	};
}

static int64_t
began_of(const json_t *line)
{
	return get_integer(line,
			   json_object_get(line, "began_ns") != NULL ? "began_ns" : "time_ns");
}

static int
check_header(struct run *run, const json_t *line)
{
	json_int_t version = get_integer(line, "version"), start = get_integer(line, "time_ns");
	json_int_t end = get_integer(line, "end_ns");

	if (version > PMU_SUMMARY_VERSION)
		return run_fail(run,
				"this recording has version %lld, which needs a newer dpdk-pmu.",
				version);
	if (version < 1 || (get_integer(line, "tsc_hz") <= 0 && !get_flag(line, "summary")) ||
	    !json_is_integer(json_object_get(line, "time_ns")) || start < 0 || start >= TIME_MAX ||
	    end < 0 || end >= TIME_MAX)
		return run_fail(
			run, "the first line needs whole numbers for version, tsc_hz and time_ns.");
	return 0;
}

static char *
whose(const json_t *line)
{
	return cli_format("%s/%s/%s/%lld/%d/%lld/%lld", get_text(line, "host"),
			  get_text(line, "program"), get_text(line, "dpdk"),
			  get_integer(line, "pid"), get_flag(line, "secondary"),
			  get_integer(line, "tsc_hz"), (long long)began_of(line));
}

/* The process's other recording is this one's twin. Only the latest that matches is tried. */
static struct process *
process_of(const struct recording *recording, const struct header *header)
{
	const struct run *run = recording->reader.run;
	struct process *process = NULL;
	struct run *earlier, *own = NULL;
	bool same;

	for (size_t i = run->processes.count; process == NULL && i-- > 0;)
		if (header_matches(&run->processes.at[i]->header, header))
			process = run->processes.at[i];
	/* A survey reads a file again, and takes it to have one process. */
	if (process == NULL || process->nb_recordings == PROCESS_MAX_RECORDINGS ||
	    recording->header == NULL)
		return NULL;
	earlier = recording_survey(process->path);
	if (earlier != NULL && header->start < earlier->end)
		own = recording_survey(recording->path);
	same = own != NULL && runs_are_of_one_process(earlier, own);
	run_free(earlier);
	run_free(own);
	return same ? process : NULL;
}

/* Whether the run has this recording from another of its files. */
static bool
find_recording(struct line_reader *reader, const struct header *header, int64_t began)
{
	for (size_t i = reader->run->processes.count; i-- > 0;) {
		reader->process = reader->run->processes.at[i];
		for (reader->place = 0; reader->place < reader->process->nb_recordings;
		     reader->place++)
			if (reader->process->recordings[reader->place].began == began &&
			    header_matches(&reader->process->header, header))
				return true;
	}
	return false;
}

static int
join(struct recording *recording, const json_t *line)
{
	struct line_reader *reader = &recording->reader;
	struct header header = recording_header(line);
	struct run *run = reader->run;
	const json_t *id;
	size_t i;

	TABLE_CLEAR(reader->regions);
	*reader = (struct line_reader){ .run = run, .path = recording->path };
	run->start = RTE_MIN(run->start, header.start);
	if (get_flag(line, "summary")) {
		reader->ended = true;
		return 0;
	}
	if (!find_recording(reader, &header, began_of(line))) {
		reader->process = process_of(recording, &header) ?:
					  run_process(run, recording->path, &header);
		reader->place = reader->process->nb_recordings++;
		reader->process->recordings[reader->place].path = cli_format("%s", recording->path);
		reader->process->recordings[reader->place].began = began_of(line);
	}
	reader->process->start = RTE_MIN(reader->process->start, header.start);
	if (reader->process->tuning == NULL && json_is_object(json_object_get(line, "tuning")))
		reader->process->tuning = json_incref(json_object_get(line, "tuning"));
	if (get_integer(line, "runs") > 1)
		RUN_WARN(run, "restarts-joined",
			 "To save room, the summary has some runs of {names} as one process, with "
			 "the "
			 "pid of the last.",
			 .name = header.program ?: "a program");
	json_array_foreach(json_object_get(line, "lcores"), i, id)
		if (run_lcore(run, reader->process, json_integer_value(id)) == NULL)
			return -1;
	return 0;
}

/* False if it has come before. A summary's parts are told apart by their times. */
static bool
note_header(struct recording *recording, const json_t *line)
{
	char *key = whose(line);
	bool is_new;

	cli_extend(&key, "/%lld/%lld/%lld", get_integer(line, "version"),
		   get_integer(line, "segment"), get_integer(line, "time_ns"));
	is_new = json_object_get(recording->seen, key) == NULL;
	json_object_set_new_nocheck(recording->seen, key, json_true());
	free(key);
	return is_new;
}

int
recording_join(struct recording *recording, struct process **process)
{
	struct run *run = recording->reader.run;
	int ret = join(recording, recording->header);

	note_header(recording, recording->header);
	json_decref(recording->header);
	recording->header = NULL;
	*process = recording->reader.process;
	return ret < 0 ? run_fail(run, "%s: %s", recording->path, run->error) : 0;
}

static int
open_file(struct recording *recording, const char *path, bool may_be_pipe,
	  struct recording_facts *facts)
{
	bool is_stdin = may_be_pipe && strcmp(path, "-") == 0;
	/* With O_NONBLOCK, a pipe that nothing writes to is empty, and is never waited on. */
	int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) :
			    open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct run *run = recording->reader.run;
	mode_t mode;

	recording->path = cli_format("%s", is_stdin ? "standard input" : path);
	if (fd < 0 || fstat(fd, &facts->status) < 0) {
		facts->error = errno;
		return run_fail(run, "%s.", strerror(errno));
	}
	mode = facts->status.st_mode;
	if (is_stdin ? isatty(fd) : !S_ISREG(mode) && !(may_be_pipe && S_ISFIFO(mode))) {
		close(fd);
		return run_fail(run,
				is_stdin ? "it is a terminal." : "this is not a regular file.");
	}
	if (!is_stdin)
		fcntl(fd, F_SETFL, 0);
	recording->fd = fd;
	recording->size = S_ISREG(mode) ? facts->status.st_size : 0;
	recording->can_leap = S_ISREG(mode) && lseek(fd, 0, SEEK_CUR) == 0;
	if (pmu_reader_open(&recording->file, fd) < 0)
		cli_fail("cannot read %s: zlib cannot be loaded, or memory ran out.", path);
	facts->is_packed = pmu_reader_is_packed(&recording->file);
	recording->can_leap &= !facts->is_packed;
	return 0;
}

static void
take_index(struct recording *recording, const json_t *index)
{
	if (get_integer(index, "forgotten_ns") > recording->reader.run->from)
		RUN_WARN(recording->reader.run, "summary-overflowed",
			 "{names} had no room for its oldest totals, which are missing. Raise the "
			 "size "
			 "limit.",
			 .name = recording->path);
	if (get_flag(index, "has_gaps"))
		RUN_WARN(
			recording->reader.run, "segments-missing",
			"Some segments were emptied, moved or deleted before they could be folded "
			"into {names}, so the totals lack their figures. One that was moved can be "
			"reported alone.",
			.name = recording->path);
}

static int
read_header(struct recording *recording, struct recording_facts *facts)
{
	struct pmu_reader *file = &recording->file;
	struct run *run = recording->reader.run;
	enum pmu_fetched fetched;
	const json_t *line;

	do {
		fetched = pmu_reader_next(file, HEADER_MAX_BYTES);
		recording->line_number++;
	} while (fetched == PMU_WHOLE_LINE && is_blank(file) && recording->line_number < 100);
	line = recording->header = fetched > PMU_NO_LINE ? json_incref(parse(recording)) : NULL;
	if (file->error < 0 && file->error != -EBADMSG)
		return run_fail(run, "%s.", strerror(-file->error));
	if (strcmp(get_text(line, "format"), "dpdk-pmu") != 0)
		return run_fail(run, "this is neither a recording nor part of a DPDK trace: %s.",
				what_it_is(file));
	facts->is_stray = false;
	if (check_header(run, line) < 0)
		return -1;
	facts->whose = whose(line);
	facts->segment.number = get_integer(line, "segment");
	rte_strlcpy(facts->segment.recording, get_text(line, "recording"),
		    sizeof(facts->segment.recording));
	if (!get_flag(line, "summary"))
		return 0;
	recording->line_number++;
	facts->end = get_integer(line, "end_ns");
	if (pmu_reader_next(file, PMU_LINE_MAX) > PMU_NO_LINE)
		facts->index = json_incref(parse(recording));
	recording->index = json_incref(facts->index);
	return facts->index != NULL ? 0 : run_fail(run, "this summary's index is damaged.");
}

struct recording *
recording_open(struct run *run, const char *path, bool may_be_pipe, struct recording_facts *facts)
{
	struct recording *recording = cli_need(calloc(1, sizeof(*recording)));

	*facts = (struct recording_facts){ .is_stray = true };
	recording->reader.run = run;
	recording->seen = cli_need(json_object());
	if (open_file(recording, path, may_be_pipe, facts) == 0 &&
	    read_header(recording, facts) == 0)
		return recording;
	run_fail(run, "%s: %s", recording->path, run->error);
	recording_close(recording);
	return NULL;
}

void
recording_facts_clear(struct recording_facts *facts)
{
	free(facts->whose);
	json_decref(facts->index);
	*facts = (struct recording_facts){ 0 };
}

/* Whether so many more lines are there to be read. The place in the file is kept. */
static bool
lines_follow(struct pmu_reader *file, json_int_t count)
{
	off_t place = pmu_reader_tell(file);

	while (count > 0 && pmu_reader_next(file, PMU_LINE_MAX) == PMU_WHOLE_LINE)
		count--;
	pmu_reader_seek(file, place);
	return count <= 0;
}

static void
warn_of_ending(const struct recording *recording, bool cut, enum reading reading)
{
	const struct line_reader *reader = &recording->reader;
	char where[48] = "";

	if (!recording->has_leapt)
		snprintf(where, sizeof(where), " after line %" PRIu64,
			 recording->line_number - cut);
	if (cut || reader->lines_due > 0 || recording->file.error < 0)
		RUN_WARN(reader->run, "recording-cut",
			 "{|Each of }{names} is cut short{where}, so its last interval is not "
			 "whole.",
			 .name = reader->path, .where = where);
	else if (reading == READ_LAST && reader->continues)
		RUN_WARN(reader->run, "segments-missing",
			 "What follows {names} is missing: it has been moved, is only now being "
			 "written, "
			 "or could not be written, as on a full disk.",
			 .name = reader->path);
	else if (reading != READ_EARLIER && !reader->ended && reader->unwritten[0] != '\0')
		RUN_WARN(reader->run, "recording-unwritten",
			 "{|Each of }{names} stops early because {detail}. It is whole up to its "
			 "last "
			 "interval, and what came after that is missing.",
			 reader->unwritten, .name = reader->path);
	else if (reading != READ_EARLIER && !reader->ended)
		RUN_WARN(reader->run, "recording-unended",
			 "{|Each of }{names} has no end: its process is still running, was ended "
			 "abruptly, or could write no more. It is whole up to its last interval.",
			 .name = reader->path);
}

/* Whether a line of an interval that is not wanted can be passed over without parsing it. */
static bool
is_irrelevant(const struct recording *recording)
{
	const struct line_reader *reader = &recording->reader;
	const struct pmu_reader *file = &recording->file;
	int64_t first = TIME_MAX, last = 0;
	char type[PMU_TYPE_MAX];

	if (reader->wanted || reader->lines_due <= 0 || pmu_line_may_last(file->text, file->len) ||
	    !pmu_line_type(file->text, file->len, type) || strcmp(type, "interval") == 0)
		return false;
	/* A call is in the interval in which it ended, and is filtered by its start. */
	if (reader->end >= reader->run->from)
		pmu_line_times(file->text, file->len, "\"time_ns\":", &first, &last);
	return first >= reader->run->to || last < reader->run->from;
}

/* After the first line of an interval. */
static void
try_leap(struct recording *recording, json_int_t stretch)
{
	struct line_reader *reader = &recording->reader;
	const struct run *run = reader->run;
	bool is_early = reader->end < run->from;

	if (!recording->can_leap || pmu_reader_tell(&recording->file) < recording->next_leap ||
	    (!is_early && reader->start - PMU_LATE_NS(reader->process->header.interval) < run->to))
		return;
	if (leap(&recording->file, recording->size, stretch, is_early ? run->from : TIME_MAX,
		 &recording->next_leap)) {
		recording->has_leapt = true;
		reader->lines_due = 0;
	}
}

/* Files that have been joined, and the parts of a summary. */
static int
take_next_header(struct recording *recording, const json_t *line)
{
	struct run *run = recording->reader.run;

	if (!note_header(recording, line) && get_integer(line, "version") < PMU_SUMMARY_VERSION)
		return run_fail(
			run, "a second recording starts here, which is a copy of an earlier one.");
	if (check_header(run, line) < 0)
		return -1;
	/* Times have been counted from the start already. */
	if (get_integer(line, "time_ns") < run->start)
		return run_fail(run,
				"a second recording starts here, which is older than the first. "
				"Give them in order of time, or each in a file of its own.");
	warn_of_ending(recording, false, READ_EARLIER);
	return join(recording, line);
}

/* As line_take(), for any line. */
static int
take(struct recording *recording, const json_t *line, enum reading reading)
{
	struct line_reader *reader = &recording->reader;
	int64_t due = reader->lines_due;
	int ret;

	if (line == NULL) {
		reader->lines_due--;
		return LINE_DAMAGED;
	}
	if (json_object_get(line, "format") != NULL)
		return take_next_header(recording, line);
	if (reader->process == NULL) {
		take_index(recording, line);
		return json_object_get(line, "parts") != NULL ? 0 : LINE_DAMAGED;
	}
	ret = line_take(reader, line);
	if (ret == 0 && due <= 0 && !reader->wanted && reading != READ_FOLLOW &&
	    get_integer(line, "stretch") != 0)
		try_leap(recording, get_integer(line, "stretch"));
	return ret;
}

static void
count_progress(struct recording *recording, off_t place)
{
	/* A pipe has no size, so it is the text that is counted. */
	if (recording->size > 0)
		place = RTE_MIN(place, recording->size);
	progress_add(RTE_MAX(place - recording->counted, (off_t)0));
	recording->counted = RTE_MAX(recording->counted, place);
}

int
recording_read(struct recording *recording, enum reading reading)
{
	struct line_reader *reader = &recording->reader;
	struct pmu_reader *file = &recording->file;
	const char *path = recording->path;
	enum pmu_fetched fetched;
	uint64_t damaged = 0;
	char where[48] = "";
	bool cut = false;

	take_index(recording, recording->index);
	for (;;) {
		off_t place = pmu_reader_tell(file);
		const json_t *line;
		int ret;

		fetched = pmu_reader_next(file, PMU_LINE_MAX);
		if (fetched <= PMU_NO_LINE)
			break;
		if (recording->can_leap || recording->size == 0)
			count_progress(recording, place);
		else if (recording->line_number % PROGRESS_LINES == 0)
			count_progress(recording, lseek(recording->fd, 0, SEEK_CUR));
		recording->line_number++;
		if (fetched == PMU_WHOLE_LINE && is_irrelevant(recording)) {
			reader->lines_due--;
			continue;
		}
		line = parse(recording);
		if (line == NULL && fetched == PMU_WHOLE_LINE && is_blank(file))
			continue;
		if (reading == READ_FOLLOW && recording->can_leap &&
		    (fetched == PMU_CUT_LINE || !lines_follow(file, get_integer(line, "lines")))) {
			recording->line_number--;
			pmu_reader_seek(file, place);
			break;
		}
		if (line == NULL && fetched == PMU_CUT_LINE) {
			cut = !is_blank(file);
			break;
		}
		ret = take(recording, line, reading);
		if (ret < 0)
			return run_fail(reader->run, "%s: line %" PRIu64 ": %s", path,
					recording->line_number, reader->run->error);
		if (ret == LINE_DAMAGED && damaged++ == 0 && !recording->has_leapt)
			snprintf(where, sizeof(where), ", from line %" PRIu64 " on",
				 recording->line_number);
	}
	count_progress(recording, recording->size);
	if (fetched == PMU_TOO_LONG)
		return run_fail(reader->run,
				"%s: line %" PRIu64 " is longer than the limit of %u MiB.", path,
				recording->line_number + 1, PMU_LINE_MAX >> 20);
	if (file->error < 0 && file->error != -EBADMSG)
		return run_fail(reader->run, "%s: %s.", path, strerror(-file->error));
	if (damaged > 0)
		RUN_WARN(reader->run, "lines-damaged",
			 "{names}: damaged lines were left out: {count}{where}.", .name = path,
			 .where = where, .count = damaged);
	if (reading != READ_FOLLOW)
		warn_of_ending(recording, cut, reading);
	return 0;
}

void
recording_close(struct recording *recording)
{
	if (recording == NULL)
		return;
	pmu_reader_close(&recording->file);
	pmu_parser_clear(&recording->parser);
	TABLE_CLEAR(recording->reader.regions);
	json_decref(recording->header);
	json_decref(recording->index);
	json_decref(recording->seen);
	free(recording->path);
	free(recording);
}

struct run *
recording_survey(const char *path)
{
	struct run *run = run_create(NULL);
	struct recording_facts facts;
	struct recording *recording = recording_open(run, path, false, &facts);
	struct process *process = NULL;

	/* No interval is wanted, and no progress is to be told. */
	run->to = 0;
	if (recording != NULL)
		recording->counted = recording->size;
	if (recording == NULL || recording_join(recording, &process) < 0 || process == NULL ||
	    recording_read(recording, READ_EARLIER) < 0) {
		run_free(run);
		run = NULL;
	}
	recording_close(recording);
	recording_facts_clear(&facts);
	return run;
}
