/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <rte_common.h>
#include <rte_string_fns.h>

#include "stats/fields.h"
#include "stats/format.h"
#include "store/fold.h"
#include "store/parse.h"
#include "store/summary.h"

#define MAX_RECORDINGS 256
#define MAX_PARTS 4096
/* A part is in memory while it is made, so two are joined only if they have less text than this. */
#define MAX_JOINED_TEXT (8 << 20)
/* The index remembers a folded recording for each so many bytes that the summary may have. */
#define BYTES_PER_RECORDING 256
#define MAX_REMEMBERED 1024

struct pmu_part {
	char recording[sizeof(((struct pmu_segment_name *)NULL)->recording)];
	/* None of these is negative. */
	json_int_t setup; /* Parts of different recordings can be joined if they agree in this. */
	json_int_t start, end;
	json_int_t size, text_size;
	json_int_t level;
	off_t place; /* In the file as it was. */
	char *packed; /* Or else here, if it is new. */
};

#define FIELD(key, name) { key, offsetof(struct pmu_part, name) }

static const struct pmu_field_key part_fields[] = {
	FIELD("setup", setup),
	FIELD("start_ns", start),
	FIELD("end_ns", end),
	FIELD("size", size),
	FIELD("text_size", text_size),
	FIELD("level", level),
	{ NULL },
};

/* A part that is being made. */
struct draft {
	struct pmu_part part;
	json_t *header, *lasting;
	json_int_t runs;
	size_t place; /* Where it is to go. */
	int64_t day; /* Of its latest interval. */
	struct pmu_fold *fold; /* NULL until it has an interval. */
	struct pmu_parser parser;
};

/* The place must be no further than the end. */
static struct pmu_part *
part_insert(struct pmu_summary *summary, size_t place)
{
	struct pmu_part *parts =
		reallocarray(summary->parts, summary->nb_parts + 1, sizeof(*parts));

	if (parts == NULL)
		return NULL;
	summary->parts = parts;
	memmove(parts + place + 1, parts + place, (summary->nb_parts++ - place) * sizeof(*parts));
	return memset(parts + place, 0, sizeof(*parts));
}

static void
part_remove(struct pmu_summary *summary, size_t place)
{
	free(summary->parts[place].packed);
	memmove(summary->parts + place, summary->parts + place + 1,
		(--summary->nb_parts - place) * sizeof(*summary->parts));
}

static int
open_at(const struct pmu_summary *summary, off_t place, struct pmu_reader *reader)
{
	int fd = fcntl(summary->fd, F_DUPFD_CLOEXEC, summary->fd);

	*reader = (struct pmu_reader){ 0 };
	if (fd < 0)
		return -errno;
	lseek(fd, place, SEEK_SET);
	return pmu_reader_open(reader, fd);
}

/* The parts lie at the end of the file, so their sizes give their places. */
static int
take_parts(struct pmu_summary *summary)
{
	const json_t *entries = json_object_get(summary->index, "parts");
	off_t place = lseek(summary->fd, 0, SEEK_END);

	for (size_t i = json_array_size(entries); i-- > 0;) {
		struct pmu_part *part = part_insert(summary, 0);
		const json_t *entry = json_array_get(entries, i);
		const char *recording = json_string_value(json_object_get(entry, "recording"));
		char magic[2] = "";
		int error = 0;

		if (part == NULL)
			return -ENOMEM;
		pmu_fields_get(entry, part_fields, part, &error);
		if (error < 0 || recording == NULL || part->size == 0 || part->size >= place ||
		    part->end < part->start || part->text_size > INT32_MAX ||
		    part->level >= PMU_FOLD_LEVELS)
			return -EBADMSG;
		rte_strlcpy(part->recording, recording, sizeof(part->recording));
		part->place = place -= part->size;
		if (pread(summary->fd, magic, sizeof(magic), place) < 0)
			return -errno;
		if (memcmp(magic, "\x1f\x8b", sizeof(magic)) != 0)
			return -EBADMSG;
	}
	return json_is_array(entries) ? 0 : -EBADMSG;
}

static json_t *
next_line(struct pmu_reader *reader, int *error)
{
	json_t *line = NULL;

	if (*error == 0 && pmu_reader_next(reader, PMU_LINE_MAX) == PMU_WHOLE_LINE) {
		line = pmu_parse_one(reader->text, reader->len);
		*error = line == NULL && errno == ENOMEM ? -ENOMEM : 0;
	}
	if (*error == 0 && line == NULL)
		*error = reader->error ?: -EBADMSG;
	return line;
}

int
pmu_summary_load(struct pmu_summary *summary, int dir)
{
	struct pmu_reader reader;
	json_t *header;
	int ret;

	*summary = (struct pmu_summary){ pmu_open_far(dir, PMU_SUMMARY_NAME,
						      O_RDONLY | O_NOFOLLOW | O_NONBLOCK) };
	if (summary->fd == -ENOENT) {
		summary->index = json_pack("{ss s{}}", "type", "index", "folded");
		return summary->index != NULL ? 0 : -ENOMEM;
	}
	if (summary->fd < 0)
		return summary->fd;
	ret = open_at(summary, 0, &reader);
	header = next_line(&reader, &ret);
	summary->index = next_line(&reader, &ret);
	if (ret == 0 && (pmu_json_integer(header, "version") != PMU_SUMMARY_VERSION ||
			 !json_is_object(json_object_get(summary->index, "folded"))))
		ret = -EBADMSG;
	json_decref(header);
	pmu_reader_close(&reader);
	return ret < 0 ? ret : take_parts(summary);
}

void
pmu_summary_clear(struct pmu_summary *summary)
{
	while (summary->nb_parts > 0)
		part_remove(summary, summary->nb_parts - 1);
	free(summary->parts);
	json_decref(summary->index);
	if (summary->fd >= 0)
		close(summary->fd);
	*summary = (struct pmu_summary){ -1 };
}

static int
draft_begin_fold(struct draft *draft)
{
	if (draft->fold == NULL)
		draft->fold = pmu_fold_create(draft->part.level, draft->header);
	return draft->fold != NULL ? 0 : -ENOMEM;
}

/* With is_latest, its header and names take the place of those that the draft has. */
static int
draft_read(struct draft *draft, const struct pmu_summary *summary, const struct pmu_part *part,
	   bool is_latest)
{
	struct pmu_reader reader;
	int ret = open_at(summary, part->place, &reader);
	json_t *header = next_line(&reader, &ret);
	struct pmu_parser parser = { 0 };
	char type[PMU_TYPE_MAX] = "";

	draft->runs += RTE_MAX(pmu_json_integer(header, "runs"), (json_int_t)1) - 1;
	if (is_latest) {
		json_decref(draft->header);
		draft->header = json_incref(header);
	}
	json_decref(header);
	ret = ret ?: draft_begin_fold(draft);
	while (ret == 0 && strcmp(type, "end") != 0) {
		json_t *line;

		if (pmu_reader_next(&reader, PMU_LINE_MAX) != PMU_WHOLE_LINE) {
			ret = reader.error ?: -EBADMSG;
			break;
		}
		pmu_line_type(reader.text, reader.len, type);
		line = pmu_parse(&parser, reader.text, reader.len);
		if (line == NULL)
			ret = errno == ENOMEM ? -ENOMEM : -EBADMSG;
		else
			ret = RTE_MIN(pmu_lasting_add(draft->lasting, line, is_latest), 0);
		pmu_fold_add(draft->fold, line);
	}
	pmu_parser_clear(&parser);
	pmu_reader_close(&reader);
	return ret;
}

/* What a line's numbers mean: the program, its clock, and its events and regions. */
static json_int_t
setup_of(const struct draft *draft)
{
	static const char *const keys[] = { "program", "secondary", "arch",
					    "model",   "tsc_hz",    "stall_ns" };
	uint64_t hash = PMU_HASH_START;
	const char *key;
	json_t *line;

	for (size_t i = 0; i < RTE_DIM(keys); i++)
		hash = pmu_json_hash(json_object_get(draft->header, keys[i]), hash);
	json_object_foreach(draft->lasting, key, line)
		if (strcmp(pmu_kind_of(line)->type, "event") == 0 ||
		    strcmp(pmu_kind_of(line)->type, "region") == 0)
			hash = pmu_json_hash(line, hash);
	return (json_int_t)(hash >> 12);
}

static int
draft_write(struct draft *draft, FILE *f)
{
	int failed = json_object_update_new(
		draft->header, json_pack("{si sI sI}", "version", PMU_SUMMARY_VERSION, "time_ns",
					 draft->part.start, "runs", draft->runs + 1));

	json_object_del(draft->header, "segment");
	failed |= pmu_json_write_line(draft->header, f) | pmu_json_write_lines(draft->lasting, f);
	failed |= pmu_fold_write(draft->fold, f);
	return failed | (fputs("{\"type\":\"end\"}\n", f) < 0);
}

/* Make a part of its intervals so far, in the place of another or at the end. */
static int
draft_finish(struct draft *draft, struct pmu_summary *summary, size_t place)
{
	size_t len = 0, size = 0;
	struct pmu_part *part = &draft->part;
	char *text = NULL;
	FILE *f = open_memstream(&text, &len);
	int ret;

	part->start = pmu_fold_start(draft->fold);
	part->end = pmu_fold_end(draft->fold);
	part->setup = setup_of(draft);
	ret = f == NULL || (draft_write(draft, f) | fclose(f)) != 0 ? -ENOMEM : 0;
	pmu_fold_free(draft->fold);
	draft->fold = NULL;
	draft->runs = 0;
	if (ret == 0)
		ret = pmu_gzip(text, len, &part->packed, &size);
	free(text);
	part->size = (json_int_t)size;
	part->text_size = (json_int_t)len;
	if (ret == 0 && place == summary->nb_parts && part_insert(summary, place) == NULL)
		ret = -ENOMEM;
	if (ret == 0) {
		free(summary->parts[place].packed);
		summary->parts[place] = *part;
	} else {
		free(part->packed);
	}
	part->packed = NULL;
	return ret;
}

static void
draft_clear(struct draft *draft)
{
	pmu_fold_free(draft->fold);
	pmu_parser_clear(&draft->parser);
	json_decref(draft->header);
	json_decref(draft->lasting);
}

/* Carry on the recording's latest part, if it has one. */
static int
draft_resume(struct draft *draft, const struct pmu_summary *summary)
{
	size_t i = summary->nb_parts;

	while (i > 0 && strcmp(summary->parts[i - 1].recording, draft->part.recording) != 0)
		i--;
	draft->place = i > 0 ? i - 1 : summary->nb_parts;
	if (i == 0)
		return draft_begin_fold(draft);
	draft->part.level = summary->parts[i - 1].level;
	draft->day = (summary->parts[i - 1].end - 1) / PMU_DAY_NS;
	return draft_read(draft, summary, &summary->parts[i - 1], false);
}

/* Before an interval. */
static int
draft_turn_to(struct draft *draft, struct pmu_summary *summary, int64_t day)
{
	struct pmu_fold *next;
	int ret = 0;

	if (draft->fold == NULL) {
		draft->day = day;
		ret = draft_resume(draft, summary);
	}
	if (ret < 0 || draft->day == day)
		return ret;
	next = pmu_fold_create(0, draft->header);
	if (next == NULL)
		return -ENOMEM;
	pmu_fold_hand_over(draft->fold, next);
	ret = draft_finish(draft, summary, draft->place);
	draft->fold = next;
	draft->day = day;
	draft->place = summary->nb_parts;
	draft->part.level = 0;
	return ret;
}

/* Once this segment is in the index, those before it will pass for folded too. */
static int
note_gap(struct pmu_summary *summary, const struct pmu_segment_name *name)
{
	const json_t *last =
		json_object_get(json_object_get(summary->index, "folded"), name->recording);

	if ((json_int_t)name->number == (last != NULL ? json_integer_value(last) + 1 : 0))
		return 0;
	return json_object_set_new(summary->index, "has_gaps", json_true()) < 0 ? -ENOMEM : 0;
}

/* A reader must miss what was to follow a segment, also once that one has gone. */
static int
note_ending(struct pmu_summary *summary, const char *recording, bool is_unfinished)
{
	json_t *unfinished = json_object_get(summary->index, "unfinished");

	json_object_del(unfinished, recording);
	if (!is_unfinished)
		return 0;
	if (!json_is_object(unfinished) &&
	    json_object_set_new(summary->index, "unfinished", unfinished = json_object()) < 0)
		return -ENOMEM;
	return json_object_set_new(unfinished, recording, json_true()) < 0 ? -ENOMEM : 0;
}

static bool
promises_more(const json_t *line)
{
	const struct pmu_line_kind *kind = pmu_kind_of(line);

	return json_object_get(line, "continues") != NULL ||
	       (kind != NULL && strcmp(kind->type, "unwritten") == 0);
}

int
pmu_summary_take(struct pmu_summary *summary, struct pmu_reader *reader, const json_t *header,
		 const struct pmu_segment_name *name)
{
	struct draft draft = { .header = json_deep_copy(header), .lasting = json_object() };
	json_t *folded = json_object_get(summary->index, "folded");
	int ret = draft.header != NULL && draft.lasting != NULL ? note_gap(summary, name) : -ENOMEM;
	bool is_unfinished = false;

	rte_strlcpy(draft.part.recording, name->recording, sizeof(draft.part.recording));
	while (ret == 0 && pmu_reader_next(reader, PMU_LINE_MAX) > PMU_NO_LINE) {
		json_t *line;

		line = pmu_parse(&draft.parser, reader->text, reader->len);
		ret = line == NULL && errno == ENOMEM ?
			      -ENOMEM :
			      RTE_MIN(pmu_lasting_add(draft.lasting, line, true), 0);
		if (ret == 0 && json_object_get(line, "lines") != NULL)
			ret = draft_turn_to(&draft, summary,
					    pmu_json_integer(line, "start_ns") / PMU_DAY_NS);
		if (ret == 0 && draft.fold != NULL)
			pmu_fold_add(draft.fold, line);
		is_unfinished = promises_more(line);
	}
	/* The rest of a damaged segment will never be read, but that of any other may be next time.
	 */
	if (ret == 0 && reader->error != -EBADMSG)
		ret = reader->error;
	if (ret == 0 && draft.fold != NULL && (reader->error < 0 || reader->len > 0))
		pmu_fold_add(draft.fold, NULL);
	if (ret == 0 && draft.fold != NULL)
		ret = draft_finish(&draft, summary, draft.place);
	draft_clear(&draft);
	if (ret == 0 && json_object_set_new(folded, name->recording,
					    json_integer((json_int_t)name->number)) < 0)
		ret = -ENOMEM;
	return ret ?: note_ending(summary, name->recording, is_unfinished);
}

/* The place of the part before or after this one in its recording, or SIZE_MAX. */
static size_t
neighbour(const struct pmu_summary *summary, size_t place, int step)
{
	for (size_t i = place + step; i < summary->nb_parts; i += step)
		if (strcmp(summary->parts[i].recording, summary->parts[place].recording) == 0)
			return i;
	return SIZE_MAX;
}

static bool
has_too_many_recordings(const struct pmu_summary *summary)
{
	size_t count = 0;

	for (size_t i = 0; i < summary->nb_parts; i++)
		count += neighbour(summary, i, 1) == SIZE_MAX;
	return count > MAX_RECORDINGS;
}

static bool
has_too_many_bytes(const struct pmu_summary *summary, uint64_t most)
{
	uint64_t size = 0;

	for (size_t i = 0; i < summary->nb_parts; i++)
		size += summary->parts[i].size;
	return size > most || summary->nb_parts > MAX_PARTS;
}

bool
pmu_summary_is_too_large(const struct pmu_summary *summary, uint64_t size)
{
	return has_too_many_bytes(summary, size) || has_too_many_recordings(summary);
}

/* The first part of the next recording that is a restart of this one's, or SIZE_MAX. */
static size_t
restart_of(const struct pmu_summary *summary, size_t place)
{
	const struct pmu_part *part = &summary->parts[place];

	for (size_t i = place + 1; i < summary->nb_parts; i++)
		if (summary->parts[i].setup == part->setup &&
		    summary->parts[i].start >= part->end && neighbour(summary, i, -1) == SIZE_MAX)
			return i;
	return SIZE_MAX;
}

/* The two that would cover the least time as one, so that the summary coarsens evenly. */
static bool
choose_pair(const struct pmu_summary *summary, bool restarts, size_t *first, size_t *second)
{
	json_int_t least = INT64_MAX;

	for (size_t i = 0; i < summary->nb_parts; i++) {
		size_t next = neighbour(summary, i, 1);
		const struct pmu_part *a = &summary->parts[i], *b;

		if (restarts)
			next = next == SIZE_MAX ? restart_of(summary, i) : SIZE_MAX;
		if (next == SIZE_MAX)
			continue;
		b = &summary->parts[next];
		if (llabs(b->end - a->start) < least &&
		    a->text_size + b->text_size <= MAX_JOINED_TEXT) {
			least = llabs(b->end - a->start);
			*first = i;
			*second = next;
		}
	}
	return least < INT64_MAX;
}

/* Fold one part again, or two into the place of the second, whose recording it then is. */
static int
remake(struct pmu_summary *summary, size_t first, size_t second, json_int_t level)
{
	struct pmu_part *a = &summary->parts[first], *b = &summary->parts[second];
	struct draft draft = { .part = *b, .lasting = json_object() };
	int ret;

	draft.part.level = level;
	draft.runs = strcmp(a->recording, b->recording) != 0;
	ret = draft_read(&draft, summary, a, true);
	if (ret == 0 && a != b)
		ret = draft_read(&draft, summary, b, true);
	if (ret == 0)
		ret = draft_finish(&draft, summary, second);
	if (ret == 0 && first != second)
		part_remove(summary, first);
	draft_clear(&draft);
	return ret;
}

int
pmu_summary_shrink(struct pmu_summary *summary, uint64_t size)
{
	bool is_heavy = has_too_many_bytes(summary, size);
	const struct pmu_part *parts = summary->parts;
	size_t first = 0, second = 0, largest = SIZE_MAX;

	if ((is_heavy && choose_pair(summary, false, &first, &second)) ||
	    choose_pair(summary, true, &first, &second))
		return remake(summary, first, second,
			      RTE_MIN(parts[first].level, parts[second].level));
	if (!is_heavy || summary->nb_parts == 0)
		return -ENOSPC;
	for (size_t i = 0; i < summary->nb_parts; i++)
		if (parts[i].level + 1 < PMU_FOLD_LEVELS &&
		    (largest == SIZE_MAX || parts[i].size > parts[largest].size))
			largest = i;
	if (largest != SIZE_MAX)
		return remake(summary, largest, largest, parts[largest].level + 1);
	if (json_object_set_new(
		    summary->index, "forgotten_ns",
		    json_integer(RTE_MAX(pmu_json_integer(summary->index, "forgotten_ns"),
					 parts[0].end))) < 0)
		return -ENOMEM;
	part_remove(summary, 0);
	return 0;
}

static int
write_index(struct pmu_summary *summary, int fd, off_t *size)
{
	json_int_t start = INT64_MAX, end = 0;
	json_t *entries = json_array(), *header;
	char *text = NULL;
	int failed = 0;
	size_t len = 0;
	FILE *f;

	for (size_t i = 0; i < summary->nb_parts; i++) {
		const struct pmu_part *part = &summary->parts[i];
		json_t *entry = json_pack("{ss}", "recording", part->recording);

		failed |= pmu_fields_put(entry, part_fields, part);
		failed |= json_array_append_new(entries, entry);
		start = RTE_MIN(start, part->start);
		end = RTE_MAX(end, part->end);
	}
	failed |= json_object_set_new(summary->index, "parts", entries);
	header = json_pack("{ss si sb sI sI}", "format", "dpdk-pmu", "version", PMU_SUMMARY_VERSION,
			   "summary", true, "time_ns", RTE_MIN(start, end), "end_ns", end);
	f = open_memstream(&text, &len);
	failed |= f == NULL ||
		  (pmu_json_write_line(header, f) | pmu_json_write_line(summary->index, f)) != 0;
	failed |= f != NULL && fclose(f) != 0;
	json_decref(header);
	failed = failed != 0 ? -ENOMEM : pmu_gzip_write(fd, text, len, size);
	free(text);
	return failed;
}

static int
copy_part(const struct pmu_summary *summary, const struct pmu_part *part, int fd, off_t to)
{
	char block[16 << 10];
	int ret = 0;

	if (part->packed != NULL)
		return pmu_write_all(fd, part->packed, part->size, to);
	for (off_t done = 0; ret == 0 && done < part->size;) {
		ssize_t len = pread(summary->fd, block,
				    RTE_MIN(sizeof(block), (size_t)(part->size - done)),
				    part->place + done);

		ret = len > 0 ? pmu_write_all(fd, block, len, to + done) : len < 0 ? -errno : -EIO;
		done += len;
	}
	return ret;
}

int
pmu_summary_remember(struct pmu_summary *summary, const char *recording)
{
	json_t *folded = json_object_get(summary->index, "folded");
	json_t *last = json_incref(json_object_get(folded, recording));

	/* The keys keep their order, and the first are the first to be forgotten. */
	json_object_del(folded, recording);
	return last != NULL && json_object_set_new(folded, recording, last) < 0 ? -ENOMEM : 0;
}

int
pmu_summary_write(struct pmu_summary *summary, int fd, uint64_t size)
{
	json_t *folded = json_object_get(summary->index, "folded");
	off_t place = 0;
	int ret;

	while (json_object_size(folded) >
	       RTE_MIN(size / BYTES_PER_RECORDING, (uint64_t)MAX_REMEMBERED)) {
		const char *oldest = json_object_iter_key(json_object_iter(folded));

		json_object_del(json_object_get(summary->index, "unfinished"), oldest);
		json_object_del(folded, oldest);
	}
	ret = write_index(summary, fd, &place);
	for (size_t i = 0; ret == 0 && i < summary->nb_parts; place += summary->parts[i++].size)
		ret = copy_part(summary, &summary->parts[i], fd, place);
	return ret;
}
