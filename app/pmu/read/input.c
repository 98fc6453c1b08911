/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "read/input.h"

/* DPDK makes a folder for each trace inside the one that it is given. */
#define SEARCH_DEPTH 2

struct newest {
	char *folder;
	int64_t time;
	unsigned int count;
	bool needs_streams; /* Beside recordings, a file named metadata may be anybody's. */
};

/* The name has a 12-hour clock, and so does not sort, but it outlasts a copy as no mtime does. */
static int64_t
trace_time(const char *folder, const struct stat *status)
{
	size_t len = strlen(folder), size = strlen("2026-01-31-PM-01-02-03");
	int64_t seconds = status->st_mtim.tv_sec;
	struct tm tm = { .tm_isdst = -1 };

	if (len >= size && strptime(folder + len - size, "%Y-%m-%d-%p-%I-%M-%S", &tm) != NULL)
		seconds = mktime(&tm);
	return seconds % (TIME_MAX / NS_PER_SECOND) * NS_PER_SECOND + status->st_mtim.tv_nsec;
}

/* A trace that has lost its metadata is found too, so that the message can say so. */
static bool
is_trace(const char *folder, bool needs_streams, struct stat *status)
{
	char *metadata = cli_format("%s/metadata", folder),
	     *first = cli_format("%s/channel0_0", folder);
	bool has_stream = stat(first, status) == 0;
	bool found = (stat(metadata, status) == 0 && !S_ISDIR(status->st_mode) && !needs_streams) ||
		     has_stream;

	free(metadata);
	free(first);
	return found;
}

static void
find_trace(const char *folder, unsigned int depth, struct newest *newest)
{
	const struct dirent *entry;
	struct stat status;
	char *path;
	DIR *dir;

	if (is_trace(folder, newest->needs_streams, &status)) {
		int64_t time = trace_time(folder, &status);

		newest->count++;
		if (newest->folder != NULL &&
		    (time < newest->time ||
		     (time == newest->time && strcmp(folder, newest->folder) < 0)))
			return;
		free(newest->folder);
		newest->folder = cli_need(strdup(folder));
		newest->time = time;
		return;
	}
	dir = depth > 0 ? opendir(folder) : NULL;
	while (dir != NULL && (entry = readdir(dir)) != NULL) {
		if (entry->d_name[0] == '.' || entry->d_type == DT_REG)
			continue;
		path = cli_format("%s/%s", folder, entry->d_name);
		find_trace(path, depth - 1, newest);
		free(path);
	}
	if (dir != NULL)
		closedir(dir);
}

static int
find_in_folder(struct run *run, json_t **paths)
{
	struct newest newest = { 0 };

	*paths = input_recordings(run, run->folder);
	if (*paths == NULL)
		return -1;
	newest.needs_streams = json_array_size(*paths) > 0;
	find_trace(run->folder, SEARCH_DEPTH, &newest);
	run->trace = newest.folder;
	if (newest.count > 1)
		cli_note("reading %s, the newest of %u traces.", run->trace, newest.count);
	if (run->trace == NULL && json_array_size(*paths) == 0)
		return run_fail(run, "%s: there is no recording (*.jsonl) and no DPDK trace in it.",
				run->folder);
	return 0;
}

static int
find_files(struct run *run, const char *given, json_t **paths, bool *in_folder)
{
	char *path = cli_need(strdup(given));
	size_t len = strlen(path);
	struct stat status = { 0 };
	const char *name;
	int ret = 0;

	while (len > 1 && path[len - 1] == '/')
		path[--len] = '\0';
	name = strrchr(path, '/') != NULL ? strrchr(path, '/') + 1 : path;
	if (strcmp(given, "-") != 0 && stat(path, &status) < 0) {
		ret = run_fail(run, "%s: %s.", given, strerror(errno));
	} else if (S_ISDIR(status.st_mode)) {
		run->folder = cli_need(strdup(path));
		*in_folder = true;
		ret = find_in_folder(run, paths);
	} else {
		bool of_trace = strcmp(name, "metadata") == 0 || strncmp(name, "channel0_", 9) == 0;

		*paths = cli_need(json_array());
		if (!of_trace)
			json_array_append_new(*paths, json_string_nocheck(path));
		run->folder = cli_need(strdup(dirname(path)));
		run->trace = of_trace ? cli_need(strdup(run->folder)) : NULL;
	}
	free(path);
	return ret;
}

int
run_load(struct run *run, const char *path)
{
	struct recordings *recordings = NULL;
	struct trace *trace = NULL;
	bool in_folder = false;
	json_t *paths = NULL;
	int ret = find_files(run, path, &paths, &in_folder);

	if (ret == 0 && (recordings = recordings_open(run, paths, in_folder)) == NULL)
		ret = -1;
	if (ret == 0 && run->trace != NULL && (trace = trace_open(run, run->trace)) == NULL)
		ret = -1;
	if (ret == 0 && !filter_apply(run))
		ret = run_fail(run, "--from must be earlier than --to.");
	if (ret == 0)
		ret = recordings_read(recordings);
	if (ret == 0 && trace != NULL)
		ret = trace_read(trace);
	if (ret == 0)
		filter_warn(run);
	recordings_close(recordings);
	trace_close(trace);
	progress_end();
	json_decref(paths);
	return ret;
}
