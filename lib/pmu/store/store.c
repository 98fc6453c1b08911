/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/stat.h>
#include <unistd.h>

#include <rte_common.h>

#include "base/atomic.h"
#include "base/clock.h"
#include "base/folders.h"
#include "stats/format.h"
#include "store/folder.h"
#include "store/io.h"
#include "store/kinds.h"
#include "store/live.h"
#include "store/names.h"
#include "store/parse.h"

/* How much to hold back while the disk is full. */
#define WAITING_MAX (16 << 20)
#define HUNG_NS (3 * PMU_NS_PER_S)
/* For how long to tidy, or wait for a process that does, when there is no room for a segment. */
#define MAKE_ROOM_NS (PMU_NS_PER_S / 2)
#define RETRY_US 1000
/* A segment covers at most one part in so many of the age limit. */
#define AGE_SHARE 8
/* Errors of our own, which no write to a file gives. */
#define NO_ROOM (-ERANGE)
#define TOO_LARGE (-EMSGSIZE)

#define CONTINUES "{\"type\":\"end\",\"continues\":1}\n"
#define UNWRITTEN "{\"type\":\"unwritten\",\"why\":\"%s\"}\n"

/* The lines of one call of pmu_store_add(). */
struct batch {
	STAILQ_ENTRY(batch) link;
	int64_t start; /* Of its interval, or 0 if it has none. */
	char *text;
	size_t len;
	size_t names_len; /* Of the lines before its interval. */
};

struct pmu_store {
	struct pmu_folder folder;
	struct pmu_segment_name name; /* Of the latest file. */
	struct pmu_live live;
	json_t *header, *lasting;
	struct stat root; /* As it was at the start. */
	int64_t began_ns, late_ns;
	int64_t file_start;
	bool has_interval; /* The open file has. */
	bool is_untidy;
	bool has_waited; /* In vain, for a process that has the folder and may be stopped. */
	json_int_t stretch;
	STAILQ_HEAD(, batch) waiting;
	size_t nb_waiting; /* Bytes. */
	int error;
};

static RTE_ATOMIC(uint64_t) waiting_since; /* For the disk, by CLOCK_MONOTONIC, or 0. */

static bool
has_limits(const struct pmu_store *store)
{
	return store->folder.limits.max_size > 0 || store->folder.limits.max_age_ns > 0;
}

static void
note_progress(uint64_t now)
{
	rte_atomic_store_explicit(&waiting_since, now, rte_memory_order_relaxed);
}

/* Going past RLIMIT_FSIZE raises a signal that would end the application. */
static int
on_disk(struct pmu_store *store, int (*work)(struct pmu_store *store))
{
	sigset_t limit, before;
	int ret;

	sigemptyset(&limit);
	sigaddset(&limit, SIGXFSZ);
	pthread_sigmask(SIG_BLOCK, &limit, &before);
	note_progress(pmu_now_ns(CLOCK_MONOTONIC));
	ret = work(store);
	note_progress(0);
	if (!sigismember(&before, SIGXFSZ) || ret == -EFBIG)
		sigtimedwait(&limit, NULL, &(struct timespec){ 0 });
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return ret;
}

static int
tidy(struct pmu_store *store)
{
	int ret = pmu_folder_tidy(&store->folder);

	/* A fault that is likely to last is tried again only with the next segment. */
	store->is_untidy = ret > 0 || ret == -EWOULDBLOCK || ret == -ENOMEM || ret == -EMFILE;
	store->has_waited &= ret == -EWOULDBLOCK;
	return ret;
}

int
pmu_store_tidy(struct pmu_store *store)
{
	int ret = store->is_untidy ? on_disk(store, tidy) : 0;

	return ret == -EWOULDBLOCK ? 0 : ret;
}

/* Tidying has gone no further, with this result. Take the room that is kept for it, if need be. */
static int
make_do(struct pmu_folder *folder, int tidied)
{
	if (pmu_folder_has_room(folder, true) > 0)
		return 0;
	return tidied < 0 && tidied != -EWOULDBLOCK ? tidied : NO_ROOM;
}

/* Only something unusual makes work here, since tidying leaves room for the next segment. */
static int
make_room(struct pmu_store *store)
{
	uint64_t now = pmu_now_ns(CLOCK_MONOTONIC), deadline = now + MAKE_ROOM_NS, used;
	struct pmu_folder *folder = &store->folder;
	int ret = pmu_folder_has_room(folder, false);

	for (used = folder->used; ret == 0; ret = pmu_folder_has_room(folder, false)) {
		/* One that is far over a new limit, and is shrinking, holds nothing up. */
		if (now > deadline && used > folder->limits.max_size && folder->used < used)
			return 0;
		ret = tidy(store);
		store->has_waited |= ret == -EWOULDBLOCK && now > deadline;
		if (ret == -EWOULDBLOCK && !store->has_waited)
			usleep(RETRY_US);
		else if (ret <= 0 || now > deadline)
			return make_do(folder, ret);
		now = pmu_now_ns(CLOCK_MONOTONIC);
		note_progress(now);
	}
	return RTE_MIN(ret, 0);
}

/* Its N is the microsecond where there are limits, since an earlier file's name may have gone. */
static void
name_recording(struct pmu_store *store, unsigned int attempt)
{
	time_t seconds = (time_t)(store->began_ns / (int64_t)PMU_NS_PER_S);
	unsigned int micros = store->began_ns % (int64_t)PMU_NS_PER_S / 1000;
	char stamp[24];

	strftime(stamp, sizeof(stamp), "%Y%m%dT%H%M%SZ", gmtime_r(&seconds, &(struct tm){ 0 }));
	snprintf(store->name.recording, sizeof(store->name.recording), "pmu-%s-%u-%u", stamp,
		 (unsigned int)pmu_json_integer(store->header, "pid"),
		 attempt + (has_limits(store) ? micros : 0));
}

/* A recording with no limit keeps its name if it can, as logrotate expects of a log. */
static int
create_file(struct pmu_store *store)
{
	bool is_first = store->live.path == NULL;
	int ret = is_first || has_limits(store) ?
			  -EEXIST :
			  pmu_live_create(&store->live, store->live.path, true);

	for (unsigned int attempt = 0; ret == -EEXIST; attempt++) {
		char name[PMU_NAME_MAX], path[PATH_MAX + PMU_NAME_MAX];

		if (is_first || !has_limits(store))
			name_recording(store, attempt);
		else
			store->name.number += attempt > 0;
		if (has_limits(store))
			pmu_segment_name_format(&store->name, name);
		else
			snprintf(name, sizeof(name), "%s.jsonl", store->name.recording);
		snprintf(path, sizeof(path), "%s/%s", store->folder.path, name);
		ret = pmu_live_create(&store->live, path, false);
	}
	return ret;
}

/* The header and all that lasts, with which a file needs no other. */
static int
first_lines(struct pmu_store *store, char **text, size_t *len)
{
	FILE *f = open_memstream(text, len);
	int failed = f == NULL;

	if (has_limits(store) || store->name.number > 0)
		failed |= json_object_update_new(
			store->header,
			json_pack("{sI sI ss sI}", "time_ns", (json_int_t)store->file_start,
				  "began_ns", (json_int_t)store->began_ns, "recording",
				  store->name.recording, "segment",
				  (json_int_t)store->name.number));
	if (f != NULL)
		failed |= pmu_json_write_line(store->header, f) |
			  pmu_json_write_lines(store->lasting, f) | fclose(f);
	return failed != 0 ? -ENOMEM : 0;
}

static int
write_first_lines(struct pmu_store *store)
{
	char *text = NULL;
	size_t len = 0;
	int ret = first_lines(store, &text, &len) ?: pmu_live_append(&store->live, text, len);

	free(text);
	store->has_interval = false;
	return ret;
}

static int
begin_file(struct pmu_store *store, size_t batch_len)
{
	struct pmu_folder *folder = &store->folder;
	int ret = pmu_make_folders(folder->path);
	char *text = NULL;
	size_t len = 0;

	if (ret == 0 && has_limits(store)) {
		ret = first_lines(store, &text, &len);
		free(text);
		folder->largest_segment = len + batch_len;
		ret = ret ?: make_room(store);
		store->is_untidy = true;
	}
	ret = ret ?: create_file(store);
	if (ret < 0)
		return ret;
	ret = write_first_lines(store);
	if (ret < 0) {
		unlink(store->live.path);
		pmu_live_close(&store->live, NULL);
	}
	return ret;
}

static bool
is_full(const struct pmu_store *store, const struct batch *batch)
{
	int64_t age = store->folder.limits.max_age_ns;

	if (!has_limits(store) ||
	    (!store->has_interval && batch->len <= store->folder.segment_size))
		return false;
	return store->live.size + batch->len > store->folder.segment_size ||
	       (age > 0 && batch->start - store->file_start >= age / AGE_SHARE);
}

/* After chroot() its path leads elsewhere, though the file has not moved. */
static bool
has_changed_root(const struct pmu_store *store)
{
	struct stat root;

	return stat("/", &root) == 0 &&
	       (root.st_dev != store->root.st_dev || root.st_ino != store->root.st_ino);
}

static int
write_batch(struct pmu_store *store, const struct batch *batch)
{
	int ret = store->live.is_open ? pmu_live_check(&store->live) : 0;

	if (ret == -ENOENT && has_changed_root(store))
		ret = 0;
	if (ret < 0 && ret != -ENOENT && ret != -ESTALE && ret != -ENODATA)
		return ret;
	if (ret < 0 || (store->live.is_open && is_full(store, batch))) {
		store->name.number++;
		store->file_start = batch->start ?: store->folder.now;
		/* It may have no right to open the file again. */
		if (ret == -ENODATA && !has_limits(store))
			ret = write_first_lines(store);
		else
			ret = -ESTALE;
		if (ret < 0)
			pmu_live_close(&store->live, CONTINUES);
	}
	ret = store->live.is_open ? 0 : begin_file(store, batch->len);
	ret = ret ?: pmu_live_append(&store->live, batch->text, batch->len);
	store->has_interval |= ret == 0 && batch->start > 0;
	return ret;
}

static void
remove_batch(struct pmu_store *store)
{
	struct batch *batch = STAILQ_FIRST(&store->waiting);

	STAILQ_REMOVE_HEAD(&store->waiting, link);
	store->nb_waiting -= batch->len;
	free(batch->text);
	free(batch);
}

static int
write_waiting(struct pmu_store *store)
{
	bool is_news = store->error == 0;
	char line[160];
	int ret = 0;

	while (ret == 0 && !STAILQ_EMPTY(&store->waiting)) {
		ret = write_batch(store, STAILQ_FIRST(&store->waiting));
		note_progress(pmu_now_ns(CLOCK_MONOTONIC));
		is_news |= ret == 0;
		if (ret == 0)
			remove_batch(store);
	}
	/* On a full disk the file's last block nearly always has room for this much. */
	if ((ret == -ENOSPC || ret == -EDQUOT || ret == -EFBIG) && is_news && store->live.is_open)
		pmu_live_append(&store->live, line,
				snprintf(line, sizeof(line), UNWRITTEN,
					 ret == -ENOSPC ? "the disk was full" :
					 ret == -EDQUOT ? "the disk quota was used up" :
							  "the file could grow no larger"));
	return ret;
}

/* Learn what lasts of some lines, and end the stretch if a reader must not pass over them. */
static int
look_over(struct pmu_store *store, const char *text, const char *end, int64_t start)
{
	int64_t first = INT64_MAX, last = 0;
	const char *newline;
	int ret = 0;

	pmu_line_times(text, end - text, "\"time_ns\":", &first, &last);
	store->stretch += first < start - store->late_ns;
	for (; ret >= 0 && (newline = memchr(text, '\n', end - text)) != NULL; text = newline + 1) {
		json_t *line;

		if (!pmu_line_may_last(text, newline - text))
			continue;
		line = pmu_parse_one(text, newline - text);
		ret = line == NULL && errno == ENOMEM ? -ENOMEM :
							pmu_lasting_add(store->lasting, line, true);
		store->stretch += ret > 0;
		json_decref(line);
	}
	return RTE_MIN(ret, 0);
}

static int
write_interval_line(struct pmu_store *store, const json_t *line, struct batch *batch, FILE *f)
{
	json_t *marked = json_deep_copy(line);
	int64_t end = pmu_json_integer(line, "end_ns");
	bool is_set_back;
	int failed;

	batch->start = pmu_json_integer(line, "start_ns");
	is_set_back = end < batch->start || batch->start < store->folder.now;
	store->stretch += is_set_back;
	failed = json_object_set_new(marked, "stretch", json_integer(store->stretch)) |
		 pmu_json_write_line(marked, f);
	store->stretch += is_set_back;
	store->folder.now = end;
	json_decref(marked);
	return failed != 0 ? -ENOMEM : 0;
}

static int
fill_batch(struct pmu_store *store, const json_t *lines, struct batch *batch)
{
	FILE *f = open_memstream(&batch->text, &batch->len);
	int ret = f != NULL ? 0 : -ENOMEM;

	for (size_t i = 0; ret == 0 && i < json_array_size(lines); i++) {
		const json_t *line = json_array_get(lines, i);
		const char *type = json_string_value(json_object_get(line, "type"));

		if (type == NULL || strcmp(type, "interval") != 0) {
			ret = pmu_json_write_line(line, f) != 0 ? -ENOMEM : 0;
			continue;
		}
		ret = fflush(f) != 0 ? -ENOMEM :
				       look_over(store, batch->text, batch->text + batch->len, 0);
		batch->names_len = batch->len;
		ret = ret ?: write_interval_line(store, line, batch, f);
	}
	if ((f != NULL && fclose(f) != 0) || batch->text == NULL)
		return -ENOMEM;
	if (ret < 0)
		return ret;
	return look_over(store, batch->text + batch->names_len, batch->text + batch->len,
			 batch->start);
}

static int
enqueue(struct pmu_store *store, const json_t *lines)
{
	struct batch *batch = calloc(1, sizeof(*batch));
	uint64_t most = store->folder.limits.max_size;
	int ret = batch != NULL ? fill_batch(store, lines, batch) : -ENOMEM;

	/* The reason goes in its place, for whoever reads the folder and has not seen the log. */
	if (ret == 0 && most > 0 && batch->start != 0 && batch->len - batch->names_len > most / 4) {
		batch->len = batch->names_len +
			     snprintf(batch->text + batch->names_len, most / 4, UNWRITTEN,
				      "an interval took over a quarter of the size limit");
		batch->start = 0;
		ret = TOO_LARGE;
	}
	if (ret == 0 || ret == TOO_LARGE) {
		STAILQ_INSERT_TAIL(&store->waiting, batch, link);
		store->nb_waiting += batch->len;
	} else if (batch != NULL) {
		free(batch->text);
		free(batch);
	}
	return ret;
}

int
pmu_store_add(struct pmu_store *store, const json_t *lines)
{
	int ret = store->nb_waiting < WAITING_MAX ? enqueue(store, lines) : store->error;

	store->error = on_disk(store, write_waiting);
	return ret;
}

static int
begin_first_file(struct pmu_store *store)
{
	int ret = begin_file(store, 0);

	/* Another process may be making room, and the first interval can wait for it. */
	return ret == NO_ROOM ? 0 : ret;
}

int
pmu_store_open(struct pmu_store **out, const char *dir, const json_t *lines,
	       const struct pmu_limits *limits)
{
	struct pmu_store *store = calloc(1, sizeof(*store));
	const json_t *header = json_array_get(lines, 0);
	int ret;

	*out = NULL;
	if (store == NULL)
		return -ENOMEM;
	STAILQ_INIT(&store->waiting);
	store->folder.limits = *limits;
	store->live.is_segment = has_limits(store);
	store->began_ns = store->file_start = store->folder.now =
		pmu_json_integer(header, "time_ns");
	store->late_ns = PMU_LATE_NS(pmu_json_integer(header, "interval_ms") * 1000000);
	/* No other recording's is the same, should files be joined. */
	store->stretch = store->began_ns / 1000;
	store->header = json_deep_copy(header);
	store->lasting = json_object();
	store->folder.strangers = json_object();
	stat("/", &store->root);
	ret = store->header == NULL || store->lasting == NULL || store->folder.strangers == NULL ?
		      -ENOMEM :
		      pmu_make_folders(dir);
	for (size_t i = 1; ret == 0 && i < json_array_size(lines); i++)
		ret = RTE_MIN(pmu_lasting_add(store->lasting, json_array_get(lines, i), true), 0);
	/* The whole path, since the application may change its directory. */
	if (ret == 0 && (store->folder.path = realpath(dir, NULL)) == NULL)
		ret = -errno;
	if (ret == 0 && has_limits(store))
		ret = pmu_zlib_load();
	ret = ret ?: on_disk(store, begin_first_file);
	if (ret < 0)
		pmu_store_close(store);
	else
		*out = store;
	return ret;
}

int
pmu_store_flush(struct pmu_store *store)
{
	store->has_waited = false;
	return store->error = on_disk(store, write_waiting);
}

int
pmu_store_error(const struct pmu_store *store)
{
	return store->error;
}

const char *
pmu_store_strerror(int error)
{
	switch (error) {
	case NO_ROOM:
		return "the folder is at its size limit, and no room can be made in it";
	case TOO_LARGE:
		return "the size limit is too small, as one interval takes over a quarter of it";
	case -ELIBACC:
		return "a limit needs zlib, and libz.so.1 cannot be loaded";
	default:
		return strerror(-error);
	}
}

const char *
pmu_store_path(const struct pmu_store *store)
{
	return store->live.path ?: store->folder.path;
}

bool
pmu_store_is_hung(void)
{
	uint64_t since = rte_atomic_load_explicit(&waiting_since, rte_memory_order_relaxed);

	return since != 0 && pmu_now_ns(CLOCK_MONOTONIC) > since + HUNG_NS;
}

void
pmu_store_let_go(struct pmu_store *store)
{
	pmu_live_let_go(&store->live);
}

void
pmu_store_close(struct pmu_store *store)
{
	if (store == NULL)
		return;
	pmu_live_close(&store->live, NULL);
	while (!STAILQ_EMPTY(&store->waiting))
		remove_batch(store);
	json_decref(store->header);
	json_decref(store->lasting);
	json_decref(store->folder.strangers);
	free(store->folder.path);
	free(store->live.path);
	free(store);
}
