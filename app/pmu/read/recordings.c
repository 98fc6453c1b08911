/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * The files of a run's recordings: which of them count, and in what order. Only one is open at a
 * time, but for those that could not be had again: a pipe, and a summary, which may be replaced.
 */

#include <errno.h>
#include <string.h>

#include "read/input.h"

struct file {
	char *path;
	bool is_segment; /* By its name. Its facts are then from that, unless it had to be opened.
			  */
	struct pmu_segment_name name;
	struct recording_facts facts;
	struct recording *recording;
	struct process *process;
	size_t group; /* The same for the files of one recording. */
};

struct recordings {
	struct run *run;
	bool in_folder;
	LIST(struct file) files;
	size_t nb_summaries; /* They come first. */
	char refusal[sizeof(((struct run *)NULL)->error)]; /* The first stray file's fault. */
};

static const char *
name_of(const char *path)
{
	return strrchr(path, '/') != NULL ? strrchr(path, '/') + 1 : path;
}

static void
file_free(struct file *file)
{
	recording_close(file->recording);
	recording_facts_clear(&file->facts);
	free(file->path);
	free(file);
}

static bool
is_folded(const struct recordings *all, const struct pmu_segment_name *segment)
{
	for (size_t i = 0; i < all->nb_summaries; i++)
		if (pmu_segment_is_folded(segment, all->files.at[i]->facts.index))
			return true;
	return false;
}

/* A segment may have been packed since the folder was listed. */
static bool
find_packed(struct recordings *all, struct file *file)
{
	json_t *paths = input_recordings(all->run, all->run->folder), *path;
	struct pmu_segment_name name;
	size_t i;

	json_array_foreach(paths, i, path) {
		if (!pmu_segment_name_parse(name_of(json_string_value(path)), &name) ||
		    !name.is_packed || !pmu_segment_is_same(name, &file->name))
			continue;
		free(file->path);
		file->path = cli_format("%s", json_string_value(path));
		file->name = name;
	}
	json_decref(paths);
	return file->name.is_packed;
}

/* 1, 0 if it is left out, or -1. */
static int
file_open(struct recordings *all, struct file *file)
{
	const struct recording_facts *facts = &file->facts;
	struct run *run = all->run;

	do {
		recording_facts_clear(&file->facts);
		file->recording = recording_open(run, file->path, !all->in_folder, &file->facts);
	} while (facts->error == ENOENT && file->is_segment && !file->name.is_packed &&
		 find_packed(all, file));
	if (file->recording != NULL)
		return 1;
	if (!all->in_folder || !facts->is_stray)
		return -1;
	if (all->refusal[0] == '\0')
		memcpy(all->refusal, run->error, sizeof(all->refusal));
	if (file->is_segment && facts->error == ENOENT)
		RUN_WARN(run, "segments-missing",
			 "{names} went into the summary while the folder was being read, so "
			 "{its|their} figures are missing. Try again.",
			 .name = file->path);
	else if (S_ISREG(facts->status.st_mode) && facts->status.st_size == 0)
		RUN_WARN(run, "empty-recording", "{names} {is|are} empty.", .name = file->path);
	else
		RUN_WARN(run, "file-left-out", "{names} {is|are} left out: {detail}",
			 run->error + RTE_MIN(strlen(file->path) + 2, strlen(run->error)),
			 .name = file->path);
	return 0;
}

/* Segments come last, when every summary has been seen, and the others as they were listed. */
static int
by_name(const void *a, const void *b)
{
	const struct file *x = *(struct file *const *)a, *y = *(struct file *const *)b;

	if (x->is_segment && y->is_segment)
		return pmu_segment_name_compare(&x->name, &y->name);
	return COMPARE(x->is_segment, y->is_segment) ?: COMPARE(x->group, y->group);
}

/* Of copies the fullest comes first: the latest summary, or the longest plain file. */
static int
by_place(const void *a, const void *b)
{
	const struct file *x = *(struct file *const *)a, *y = *(struct file *const *)b;
	const int orders[] = {
		COMPARE(x->facts.index == NULL, y->facts.index == NULL),
		COMPARE(x->group, y->group),
		COMPARE(x->facts.segment.number, y->facts.segment.number),
		COMPARE(y->facts.end, x->facts.end),
		COMPARE(y->is_segment, x->is_segment),
		COMPARE(x->facts.is_packed, y->facts.is_packed),
		COMPARE(y->facts.status.st_size, x->facts.status.st_size),
	};

	for (size_t i = 0; i < RTE_DIM(orders); i++)
		if (orders[i] != 0)
			return orders[i];
	return strverscmp(x->path, y->path);
}

static void
sort(struct recordings *all, size_t count, int (*compare)(const void *a, const void *b))
{
	if (count > 1)
		qsort(all->files.at, count, sizeof(void *), compare);
}

/* 1 if it counts, 0 if not, or -1. The earlier one is the last that does. */
static int
look_at(struct recordings *all, struct file *file, const struct file *earlier, json_t *groups)
{
	int ret;

	if (earlier != NULL &&
	    (!earlier->is_segment || strcmp(earlier->name.recording, file->name.recording) != 0))
		earlier = NULL;
	if (file->is_segment &&
	    (is_folded(all, &file->name) ||
	     (earlier != NULL && pmu_segment_is_same(earlier->name, &file->name))))
		return 0;
	if (file->is_segment && earlier != NULL) {
		file->facts.segment = file->name;
		file->process = earlier->process;
		file->group = earlier->group;
		return 1;
	}
	ret = file_open(all, file);
	if (ret <= 0 || recording_join(file->recording, &file->process) < 0)
		return ret > 0 ? -1 : ret;
	if (json_object_get(groups, file->facts.whose) == NULL)
		json_object_set_new_nocheck(groups, file->facts.whose,
					    json_integer((json_int_t)file->group));
	file->group = get_integer(groups, file->facts.whose);
	if (all->in_folder && file->facts.index == NULL) {
		recording_close(file->recording);
		file->recording = NULL;
	}
	return 1;
}

struct recordings *
recordings_open(struct run *run, const json_t *paths, bool in_folder)
{
	struct recordings *all = cli_need(calloc(1, sizeof(*all)));
	json_t *groups = cli_need(json_object());
	size_t i, kept = 0;
	const json_t *path;
	int ret = 0;

	all->run = run;
	all->in_folder = in_folder;
	json_array_foreach(paths, i, path) {
		struct file *file = LIST_NEW(all->files);

		file->path = cli_format("%s", json_string_value(path));
		file->is_segment =
			in_folder && pmu_segment_name_parse(name_of(file->path), &file->name);
		file->group = i;
	}
	sort(all, all->files.count, by_name);
	for (i = 0; i < all->files.count; i++) {
		struct file **files = all->files.at, *file = files[i];

		ret = ret < 0 ? ret : look_at(all, file, kept > 0 ? files[kept - 1] : NULL, groups);
		if (ret <= 0) {
			file_free(file);
			continue;
		}
		files[kept++] = file;
		if (file->facts.index != NULL) {
			files[kept - 1] = files[all->nb_summaries];
			files[all->nb_summaries++] = file;
		}
	}
	all->files.count = kept;
	json_decref(groups);
	sort(all, kept, by_place);
	if (ret >= 0 && kept == 0 && run->trace == NULL)
		ret = run_fail(run, "%s", all->refusal);
	if (ret >= 0)
		return all;
	recordings_close(all);
	return NULL;
}

/* Whether its name or its first line shows that --from and --to leave all of it out. */
static bool
is_outside(const struct run *run, const struct file *file)
{
	if (file->facts.index != NULL)
		return file->facts.end <= run->from && run->from > 0;
	return file->is_segment && file->name.is_packed &&
	       ((file->name.last + 1) * NS_PER_SECOND <= run->from ||
		file->name.first * NS_PER_SECOND >= run->to);
}

static bool
is_copy(struct recordings *all, const struct file *file, const struct file *earlier)
{
	if (earlier == NULL || earlier->group != file->group ||
	    earlier->facts.segment.number != file->facts.segment.number)
		return false;
	/* A link is no mistake. */
	if (earlier->facts.status.st_ino != file->facts.status.st_ino ||
	    earlier->facts.status.st_dev != file->facts.status.st_dev)
		RUN_WARN(all->run, "file-left-out",
			 "{names} {is a copy|are copies} of {detail}, and {is|are} left out.",
			 earlier->path, .name = file->path);
	return true;
}

static bool
has_segment_of(const struct recordings *all, const char *recording)
{
	for (size_t i = all->nb_summaries; i < all->files.count; i++)
		if (strcmp(all->files.at[i]->facts.segment.recording, recording) == 0)
			return true;
	return false;
}

static void
warn_of_unfinished(struct recordings *all, const struct file *summary)
{
	const char *recording;
	json_t *value;

	json_object_foreach(json_object_get(summary->facts.index, "unfinished"), recording, value)
		if (!has_segment_of(all, recording))
			RUN_WARN(
				all->run, "segments-missing",
				"The end of {names} is missing: it has been moved, or could not be "
				"written, as on a full disk.",
				.name = recording);
}

static void
warn_of_gap(struct recordings *all, const struct file *file, const struct file *earlier)
{
	struct pmu_segment_name before = file->name;

	if (before.number-- > 0 && !is_folded(all, &before) &&
	    (earlier == NULL || earlier->group != file->group ||
	     earlier->facts.segment.number != before.number))
		RUN_WARN(all->run, "segments-missing",
			 "The {segment|segments} before {names} {is|are} missing, and so are "
			 "{its|their} "
			 "figures.",
			 .name = file->path);
}

static int
read_file(struct recordings *all, struct file *file, bool is_last)
{
	int ret = 1;

	if (file->recording == NULL) {
		ret = file_open(all, file);
		if (ret > 0 && recording_join(file->recording, &file->process) < 0)
			ret = -1;
	}
	if (ret > 0)
		ret = recording_read(file->recording, !is_last	     ? READ_EARLIER :
						      all->in_folder ? READ_LAST :
								       READ_ALONE);
	recording_close(file->recording);
	file->recording = NULL;
	return ret;
}

int
recordings_read(struct recordings *all)
{
	const struct file *earlier = NULL;
	struct file **files = all->files.at;
	struct run *run = all->run;
	struct stat status;
	int ret = 0;

	for (size_t i = 0; i < all->files.count; i++)
		if (!is_outside(run, files[i]))
			progress_expect(stat(files[i]->path, &status) == 0 ? status.st_size : 0);
	for (size_t i = 0; ret == 0 && i < all->files.count; i++) {
		struct file *file = files[i];
		int64_t end = file->facts.index != NULL ? file->facts.end :
							  file->name.last * NS_PER_SECOND;

		if (is_copy(all, file, earlier) || is_folded(all, &file->facts.segment))
			continue;
		warn_of_gap(all, file, earlier);
		earlier = file;
		if (!is_outside(run, file)) {
			if (all->in_folder)
				warn_of_unfinished(all, file);
			ret = read_file(all, file,
					i + 1 == all->files.count ||
						files[i + 1]->group != file->group);
			continue;
		}
		run->end = RTE_MAX(run->end, end);
		if (file->process != NULL)
			file->process->end = RTE_MAX(file->process->end, end);
	}
	return ret;
}

void
recordings_close(struct recordings *all)
{
	if (all == NULL)
		return;
	for (size_t i = 0; i < all->files.count; i++)
		file_free(all->files.at[i]);
	free(all->files.at);
	free(all);
}
