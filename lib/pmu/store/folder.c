/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Each step writes a new file under a hidden name, syncs it, renames it into place, and only then
 * deletes what it stands for. A process that is killed between the last two leaves the same figures
 * in two files, but the names and the summary's index show that, to readers and to the next step.
 */

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <rte_common.h>

#include "base/clock.h"
#include "store/folder.h"
#include "store/parse.h"
#include "store/summary.h"

#define NEW_NAME ".pmu-new.tmp"
#define HEADER_START "{\"format\":\"dpdk-pmu\""
#define BLOCK UINT64_C(4096)
/* A step reads a segment and copies the summary, so these bound its time. */
#define MAX_SEGMENT (UINT64_C(8) << 20)
#define MAX_SUMMARY (UINT64_C(8) << 20)
/* A narrow window unpacks a whole segment, so they are this small until the folder has very many.
 */
#define USUAL_SEGMENT (UINT64_C(2) << 20)
#define MANY_SEGMENTS 1024
#define SEGMENTS_SHARE 16 /* The open segments have one part in so many of the limit. */
#define SUMMARY_SHARE 4
/* A program that is restarted again and again must not make more than a report can open. */
#define MAX_RECORDINGS 512
#define PACK_CHUNK (256 << 10)
/* A writer has locked its new segment within so many seconds of making it. */
#define LOCKING_SECONDS 10

struct listing {
	int dir;
	struct pmu_segment_name *segments; /* In order. */
	size_t count, nb_plain, nb_recordings;
	uint64_t used; /* By our files. */
	uint64_t limit; /* What others' files leave for them. */
	uint64_t summary_size;
};

static int
by_name(const void *a, const void *b)
{
	return pmu_segment_name_compare(a, b);
}

static int
list_file(const struct pmu_folder *folder, struct listing *listing, const char *name,
	  uint64_t *others)
{
	struct pmu_segment_name segment, *segments;
	struct stat status;
	uint64_t size;

	if (fstatat(listing->dir, name, &status, AT_SYMLINK_NOFOLLOW) < 0 ||
	    !S_ISREG(status.st_mode))
		return 0;
	size = RTE_ALIGN_CEIL((uint64_t)status.st_size, BLOCK);
	if (strcmp(name, PMU_SUMMARY_NAME) == 0) {
		listing->summary_size = size;
	} else if (pmu_segment_name_parse(name, &segment) &&
		   json_object_get(folder->strangers, name) == NULL) {
		segments = listing->segments;
		if ((listing->count & (listing->count - 1)) == 0)
			segments = reallocarray(segments, 2 * listing->count + 1, sizeof(segment));
		if (segments == NULL)
			return -ENOMEM;
		listing->segments = segments;
		segments[listing->count++] = segment;
		listing->nb_plain += !segment.is_packed;
	} else {
		/* Room for the new file is always set aside. */
		*others += strcmp(name, NEW_NAME) != 0 ? size : 0;
		return 0;
	}
	listing->used += size;
	return 0;
}

static int
list(struct pmu_folder *folder, struct listing *listing)
{
	uint64_t others = 0, most = folder->limits.max_size ?: UINT64_MAX / 2;
	int fd = fcntl(listing->dir, F_DUPFD_CLOEXEC, listing->dir), ret = 0;
	DIR *dir = fd >= 0 ? fdopendir(fd) : NULL;
	const struct dirent *entry;

	if (dir == NULL) {
		ret = -errno;
		if (fd >= 0)
			close(fd);
		return ret;
	}
	while (ret == 0 && (entry = readdir(dir)) != NULL)
		ret = list_file(folder, listing, entry->d_name, &others);
	closedir(dir);
	if (listing->count > 0)
		qsort(listing->segments, listing->count, sizeof(*listing->segments), by_name);
	for (size_t i = 0; i < listing->count; i++)
		listing->nb_recordings += i == 0 || strcmp(listing->segments[i - 1].recording,
							   listing->segments[i].recording) != 0;
	folder->used = listing->used;
	/* A large file that somebody has put there is no reason to stop recording. */
	listing->limit = most - RTE_MIN(others, most / 2);
	folder->segment_size =
		RTE_MIN(listing->limit / SEGMENTS_SHARE / RTE_MAX(listing->nb_plain, (size_t)1),
			RTE_MIN(MAX_SEGMENT, USUAL_SEGMENT * (1 + listing->count / MANY_SEGMENTS)));
	return ret;
}

static int
listing_open(const struct pmu_folder *folder, struct listing *listing)
{
	*listing = (struct listing){ pmu_open_far(AT_FDCWD, folder->path, O_RDONLY | O_DIRECTORY) };
	return RTE_MIN(listing->dir, 0);
}

static void
listing_close(struct listing *listing)
{
	free(listing->segments);
	if (listing->dir < 0)
		return;
	/* The child of a fork may have the descriptor too. */
	flock(listing->dir, LOCK_UN);
	close(listing->dir);
}

/*
 * Whether so many more segments fit. Each open one may yet grow by a whole segment, and a step's
 * new file is at most the summary and a packed segment.
 */
static bool
fits(const struct pmu_folder *folder, const struct listing *listing, uint64_t segments, bool tight)
{
	uint64_t segment = RTE_MAX(folder->segment_size, folder->largest_segment) + BLOCK;

	return listing->used + segments * segment +
		       (tight ? 0 :
				listing->nb_plain * folder->segment_size + listing->summary_size +
					segment / 2) <=
	       listing->limit;
}

int
pmu_folder_has_room(struct pmu_folder *folder, bool tight)
{
	struct listing listing;
	int ret = listing_open(folder, &listing) ?: list(folder, &listing);

	ret = ret ?: fits(folder, &listing, 1, tight);
	listing_close(&listing);
	return ret;
}

static int
new_file(const struct listing *listing)
{
	unlinkat(listing->dir, NEW_NAME, 0);
	return pmu_open_far(listing->dir, NEW_NAME, O_WRONLY | O_CREAT | O_EXCL);
}

/* Give the new file its name, unless something has failed. Either way it is closed. */
static int
commit(const struct listing *listing, int fd, const char *name, int ret)
{
	/* Without the syncs, a power cut could leave an empty file in the place of a year's totals.
	 */
	if (ret == 0 &&
	    (fdatasync(fd) < 0 || renameat(listing->dir, NEW_NAME, listing->dir, name) < 0))
		ret = -errno;
	if (fd >= 0)
		close(fd);
	if (ret < 0)
		unlinkat(listing->dir, NEW_NAME, 0);
	else
		fsync(listing->dir);
	return ret;
}

/* 1, as for a step that has been done. */
static int delete(const struct listing *listing, const struct pmu_segment_name *segment)
{
	char name[PMU_NAME_MAX];

	pmu_segment_name_format(segment, name);
	return unlinkat(listing->dir, name, 0) == 0 || errno == ENOENT ? 1 : -errno;
}

static bool
is_just_made(const struct listing *listing, const struct pmu_segment_name *segment, int fd)
{
	bool is_latest = segment + 1 == listing->segments + listing->count ||
			 strcmp(segment[1].recording, segment->recording) != 0;
	struct stat status;

	return is_latest && fstat(fd, &status) == 0 && status.st_size == 0 &&
	       llabs(time(NULL) - status.st_mtime) <= LOCKING_SECONDS;
}

/*
 * Lock a segment and read its header. Returns 1 if it is ours, with no header if it is empty, 0 if
 * it is open or is not ours, or an error.
 */
static int
segment_open(struct pmu_folder *folder, const struct listing *listing,
	     const struct pmu_segment_name *segment, struct pmu_reader *reader, json_t **header)
{
	char name[PMU_NAME_MAX];
	enum pmu_fetched fetched;
	const char *recording;
	int fd, ret;

	*reader = (struct pmu_reader){ 0 };
	*header = NULL;
	pmu_segment_name_format(segment, name);
	fd = pmu_open_far(listing->dir, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
	if (fd == -EACCES)
		return json_object_set_new(folder->strangers, name, json_true()) < 0 ? -ENOMEM : 0;
	if (fd < 0)
		return fd == -ENOENT ? 0 : fd;
	if (is_just_made(listing, segment, fd))
		ret = -EWOULDBLOCK;
	else
		ret = flock(fd, LOCK_EX | LOCK_NB) < 0 ? -errno : 0;
	if (ret < 0) {
		close(fd);
		return ret == -EWOULDBLOCK ? 0 : ret;
	}
	ret = pmu_reader_open(reader, fd);
	fetched = ret == 0 ? pmu_reader_next(reader, PMU_LINE_MAX) : PMU_NO_LINE;
	if (ret < 0 || (reader->error < 0 && reader->error != -EBADMSG))
		return ret ?: reader->error;
	/* Its writer was killed before the end of the first line. */
	if (fetched != PMU_WHOLE_LINE && !pmu_reader_is_packed(reader) && !segment->is_packed &&
	    strncmp(reader->text, HEADER_START, RTE_MIN(reader->len, strlen(HEADER_START))) == 0)
		return 1;
	*header = pmu_parse_one(reader->text, reader->len);
	if (*header == NULL && errno == ENOMEM)
		return -ENOMEM;
	recording = json_string_value(json_object_get(*header, "recording"));
	if (recording != NULL && strcmp(recording, segment->recording) == 0 &&
	    pmu_json_integer(*header, "segment") == (json_int_t)segment->number)
		return 1;
	return json_object_set_new(folder->strangers, name, json_true()) < 0 ? -ENOMEM : 0;
}

/* From the reader's latest line on. It notes the times in the name. */
static int
pack_lines(struct pmu_reader *reader, int fd, struct pmu_segment_name *packed)
{
	int64_t first = INT64_MAX, last = 0;
	char *chunk = malloc(PACK_CHUNK);
	enum pmu_fetched fetched = PMU_WHOLE_LINE;
	int ret = chunk != NULL ? 0 : -ENOMEM;
	off_t size = 0;
	size_t len = 0;

	for (; ret == 0 && fetched > PMU_NO_LINE; fetched = pmu_reader_next(reader, PMU_LINE_MAX)) {
		const char *text = reader->text,
			   *end = text + reader->len + (fetched == PMU_WHOLE_LINE);

		/* A line that was cut short may end in the middle of a time. */
		if (fetched == PMU_WHOLE_LINE) {
			pmu_line_times(text, reader->len, "\"time_ns\":", &first, &last);
			pmu_line_times(text, RTE_MIN(reader->len, (size_t)128),
				       "\"start_ns\":", &first, &last);
			pmu_line_times(text, RTE_MIN(reader->len, (size_t)128),
				       "\"end_ns\":", &first, &last);
		}
		while (ret == 0 && text < end) {
			size_t more = RTE_MIN((size_t)(end - text), PACK_CHUNK - len);

			memcpy(chunk + len, text, more);
			text += more;
			len = (len + more) % PACK_CHUNK;
			if (len == 0)
				ret = pmu_gzip_write(fd, chunk, PACK_CHUNK, &size);
		}
	}
	ret = ret ?: reader->error ?: len > 0 ? pmu_gzip_write(fd, chunk, len, &size) : 0;
	free(chunk);
	packed->is_packed = true;
	packed->last = RTE_MIN(last, INT64_MAX / 4) / (int64_t)PMU_NS_PER_S;
	packed->first = RTE_MIN(first / (int64_t)PMU_NS_PER_S, packed->last);
	return ret;
}

static int
pack(struct pmu_folder *folder, const struct listing *listing, size_t place)
{
	const struct pmu_segment_name *segment = &listing->segments[place];
	struct pmu_segment_name packed = *segment;
	struct pmu_reader reader;
	char name[PMU_NAME_MAX];
	json_t *header;
	int ret = segment_open(folder, listing, segment, &reader, &header), fd;

	if (ret > 0 && header != NULL &&
	    !(place > 0 && pmu_segment_is_same(segment[-1], segment))) {
		fd = new_file(listing);
		ret = fd < 0 ? fd : pack_lines(&reader, fd, &packed);
		pmu_segment_name_format(&packed, name);
		ret = commit(listing, fd, name, ret) ?: 1;
	}
	ret = ret > 0 ? delete (listing, segment) : ret;
	json_decref(header);
	pmu_reader_close(&reader);
	return ret;
}

static uint64_t
summary_room(const struct listing *listing)
{
	return RTE_MIN(listing->limit / SUMMARY_SHARE, MAX_SUMMARY);
}

static int
replace_summary(const struct listing *listing, struct pmu_summary *summary)
{
	int ret = 0, fd;

	for (size_t i = 0; ret == 0 && i < listing->count; i++)
		ret = pmu_summary_remember(summary, listing->segments[i].recording);
	fd = ret ?: new_file(listing);
	ret = fd < 0 ? fd : pmu_summary_write(summary, fd, summary_room(listing));
	return commit(listing, fd, PMU_SUMMARY_NAME, ret) ?: 1;
}

/* It is not deleted, since a report may still read some of it. */
static int
set_summary_aside(const struct listing *listing)
{
	char name[PMU_NAME_MAX];

	snprintf(name, sizeof(name), "pmu-summary-damaged-%llu.jsonl.gz",
		 (unsigned long long)pmu_now_ns(CLOCK_REALTIME));
	return renameat(listing->dir, PMU_SUMMARY_NAME, listing->dir, name) == 0 ? 1 : -errno;
}

static int
fold(struct pmu_folder *folder, const struct listing *listing, struct pmu_summary *summary,
     const struct pmu_segment_name *segment)
{
	size_t strangers = json_object_size(folder->strangers);
	struct pmu_reader reader;
	json_t *header;
	int ret = segment_open(folder, listing, segment, &reader, &header);

	if (ret > 0 && !pmu_segment_is_folded(segment, summary->index))
		ret = pmu_summary_take(summary, &reader, header, segment) ?:
			      replace_summary(listing, summary);
	ret = ret > 0 ? delete (listing, segment) : ret;
	json_decref(header);
	pmu_reader_close(&reader);
	return ret ?: json_object_size(folder->strangers) > strangers;
}

/* A recording's segments go in order, since the index has only the number of the last. */
static const struct pmu_segment_name *
oldest(const struct listing *listing)
{
	const struct pmu_segment_name *all = listing->segments, *found = NULL;

	for (size_t i = 0; i < listing->count; i++)
		if (all[i].is_packed &&
		    (i == 0 || strcmp(all[i - 1].recording, all[i].recording) != 0) &&
		    (found == NULL || all[i].last < found->last))
			found = &all[i];
	return found;
}

static bool
must_go(const struct pmu_folder *folder, const struct listing *listing,
	const struct pmu_segment_name *segment)
{
	return !fits(folder, listing, RTE_MAX(listing->nb_plain, (size_t)1), false) ||
	       listing->nb_recordings > MAX_RECORDINGS ||
	       (folder->limits.max_age_ns > 0 && (segment->last + 1) * (int64_t)PMU_NS_PER_S <=
							 folder->now - folder->limits.max_age_ns);
}

static int
tidy_summary(struct pmu_folder *folder, const struct listing *listing, struct pmu_summary *summary)
{
	const struct pmu_segment_name *segment = oldest(listing);
	int ret = 0;

	for (size_t i = 0; ret == 0 && i < listing->count; i++)
		if (listing->segments[i].is_packed &&
		    pmu_segment_is_folded(&listing->segments[i], summary->index))
			ret = fold(folder, listing, summary, &listing->segments[i]);
	if (ret == 0 && pmu_summary_is_too_large(summary, summary_room(listing))) {
		ret = pmu_summary_shrink(summary, summary_room(listing));
		ret = ret == -ENOSPC ? 0 : ret ?: replace_summary(listing, summary);
	}
	if (ret == 0 && segment != NULL && must_go(folder, listing, segment))
		ret = fold(folder, listing, summary, segment);
	return ret;
}

int
pmu_folder_tidy(struct pmu_folder *folder)
{
	struct pmu_summary summary = { -1 };
	struct listing listing;
	int ret = listing_open(folder, &listing);

	if (ret == 0 && flock(listing.dir, LOCK_EX | LOCK_NB) < 0)
		ret = -errno;
	if (ret == 0) {
		unlinkat(listing.dir, NEW_NAME, 0);
		ret = list(folder, &listing);
	}
	for (size_t i = 0; ret == 0 && i < listing.count; i++)
		if (!listing.segments[i].is_packed)
			ret = pack(folder, &listing, i);
	/* On a full disk, folding a segment may be what makes room to pack the next. */
	if (ret == 0 || ret == -ENOSPC) {
		int packed = ret;

		ret = pmu_summary_load(&summary, listing.dir)	       ?:
			      tidy_summary(folder, &listing, &summary) ?:
									 packed;
		ret = ret == -EBADMSG ? set_summary_aside(&listing) : ret;
	}
	pmu_summary_clear(&summary);
	listing_close(&listing);
	return ret;
}
