/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Recordings that are being written. Each has a model of its own, as their intervals differ. */

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "read/input.h"
#include "top/top.h"

/* A recording is silent once three of its intervals and this much have passed with no line. */
#define GRACE_NS (2 * NS_PER_SECOND)

struct feed {
	struct run *run;
	struct recording *recording; /* NULL once there is no more to read. */
	struct stat status; /* Of its file, at the last look. */
	json_t *summary;
	bool has_interval;
	int64_t heard; /* When it was last written to, by the monotonic clock. */
};

struct follower {
	struct input input;
	const char *path;
	const struct filter *filter;
	bool detail, started;
	json_t *known; /* The paths that have been tried. */
	LIST(struct feed) feeds;
};

/* A later fault is shown in the view, so that one bad file does not take the screen down. */
static void
complain(const struct follower *follower, const char *path, const char *words)
{
	if (!follower->started)
		cli_fail("%s", words);
	json_object_set_new_nocheck(follower->known, path, cli_json_string(words));
}

/* Only the open segment is followed. Counters that began anew with each would give false rates. */
static void
mind_segments(const struct follower *follower, struct run *run, const char *path)
{
	struct pmu_segment_name name;

	if (!pmu_segment_name_parse(basename(path), &name))
		return;
	if (follower->detail)
		cli_fail("%s is part of a recording with a limit, which has no running totals for "
			 "Prometheus. Ask the process itself, with -p PID or \"dpdk-pmu serve\".",
			 path);
	if (name.number > 0)
		RUN_WARN(run, "latest-segment",
			 "These totals are of the recording's latest segment. \"dpdk-pmu report\" "
			 "has those of all of it.");
}

static void
open_feed(struct follower *follower, const char *path)
{
	struct run *run = run_create(follower->filter);
	struct recording_facts facts;
	struct recording *recording = recording_open(run, path, false, &facts);
	const struct stat *status = &facts.status;
	struct process *process = NULL;

	if (recording != NULL && recording_join(recording, &process) == 0 && process != NULL) {
		int64_t age = clock_ns(CLOCK_REALTIME) - status->st_mtim.tv_sec * NS_PER_SECOND -
			      status->st_mtim.tv_nsec;

		json_object_set_new_nocheck(follower->known, path, json_true());
		if (!follower->started)
			mind_segments(follower, run, path);
		*(LIST_NEW(follower->feeds)) = (struct feed){ .run = run,
							      .recording = recording,
							      .status = *status,
							      .heard = clock_ns(CLOCK_MONOTONIC) -
								       RTE_MAX(age, (int64_t)0) };
		recording_facts_clear(&facts);
		return;
	}
	if (facts.index != NULL)
		run_fail(run, "%s: this is a summary, which only report can show.", path);
	/* An empty file's first line is yet to come, and a segment may just have been packed. */
	if (facts.is_stray && strcmp(path, follower->path) != 0 && status->st_size > 0)
		json_object_set_new_nocheck(follower->known, path, cli_json_string(run->error));
	else if (!facts.is_stray || (strcmp(path, follower->path) == 0 &&
				     (!S_ISREG(status->st_mode) || status->st_size > 0)))
		complain(follower, path, run->error);
	recording_facts_clear(&facts);
	recording_close(recording);
	run_free(run);
}

static void
feed_clear(struct feed *feed)
{
	recording_close(feed->recording);
	json_decref(feed->summary);
	run_free(feed->run);
}

/* A file that has been cut, moved or packed is forgotten, and its writer has begun another. */
static void
forget_feeds(struct follower *follower)
{
	size_t kept = 0;

	for (size_t i = 0; i < follower->feeds.count; i++) {
		struct feed *feed = follower->feeds.at[i];
		const char *path = feed->run->processes.at[0]->path;
		struct stat status;

		if (stat(path, &status) == 0 && status.st_ino == feed->status.st_ino &&
		    status.st_size >= feed->status.st_size) {
			feed->status = status;
			follower->feeds.at[kept++] = feed;
			continue;
		}
		json_object_del(follower->known, path);
		feed_clear(feed);
		free(feed);
	}
	follower->feeds.count = kept;
}

/* A folder's files with other endings have been closed or rotated, and are no longer written. */
static bool
may_be_live(const struct follower *follower, const char *path)
{
	return strcmp(path, follower->path) == 0 || strcasecmp(strrchr(path, '.'), ".jsonl") == 0;
}

static void
find_feeds(struct follower *follower)
{
	struct run *scratch = run_create(NULL);
	json_t *paths, *path;
	struct stat status;
	size_t i;

	if (stat(follower->path, &status) == 0 && !S_ISDIR(status.st_mode))
		paths = json_pack("[o]", json_string_nocheck(follower->path));
	else if ((paths = input_recordings(scratch, follower->path)) == NULL)
		complain(follower, "", scratch->error);
	else
		json_object_del(follower->known, "");
	json_array_foreach(paths, i, path)
		if (may_be_live(follower, json_string_value(path)) &&
		    json_object_get(follower->known, json_string_value(path)) == NULL)
			open_feed(follower, json_string_value(path));
	json_decref(paths);
	run_free(scratch);
}

static void
read_feed(const struct follower *follower, struct feed *feed)
{
	struct run *run = feed->run;
	struct process *process = run->processes.at[0];
	int64_t read_to = run->end;
	int ret = recording_read(feed->recording, READ_FOLLOW);

	if (ret < 0)
		complain(follower, process->path, run->error);
	if (ret < 0 || process->ended) {
		recording_close(feed->recording);
		feed->recording = NULL;
	}
	if (feed->summary != NULL) {
		if (run->end == read_to && run->nb_slow == 0 && run->sections.count == 0)
			return;
		feed->has_interval = true;
		feed->heard = clock_ns(CLOCK_MONOTONIC);
	}
	/* top shows no functions, and naming them is slow. */
	for (size_t i = 0; i < process->lcores.count; i++)
		TABLE_CLEAR(process->lcores.at[i]->sampled);
	json_decref(feed->summary);
	feed->summary = summary_create(run, follower->detail);
	run_restart(run);
	run->start = run->end;
}

static const char *
state_of(const struct feed *feed)
{
	int64_t interval = feed->run->processes.at[0]->header.interval;

	if (feed->recording == NULL)
		return "ended";
	return clock_ns(CLOCK_MONOTONIC) - feed->heard - GRACE_NS > 3 * interval ? "silent" :
										   RUNNING;
}

/* The feeds that are shown for one pid. */
struct shown {
	int64_t pid;
	const struct feed *first,
		*second; /* The second is the process's other recording, or NULL. */
};

static int
by_pid(const void *a, const void *b)
{
	return COMPARE(((const struct shown *)a)->pid, ((const struct shown *)b)->pid);
}

static void
show_feed(struct follower *follower, json_t *view, const struct feed *feed, bool joins)
{
	view_add(view, feed->summary, state_of(feed), joins);
	follower->input.has_interval &= feed->has_interval || strcmp(state_of(feed), RUNNING) != 0;
}

/* A view tells processes apart by pid, so of two with the same one it has the later. */
static void
add_feeds(struct follower *follower, json_t *view, bool only_running)
{
	TABLE(struct shown) all = { 0 };

	for (size_t i = 0; i < follower->feeds.count; i++) {
		const struct feed *feed = follower->feeds.at[i];
		struct shown wanted = { feed->run->processes.at[0]->header.pid, feed }, *shown;

		if (only_running && strcmp(state_of(feed), RUNNING) != 0)
			continue;
		shown = TABLE_GET(all, &wanted, by_pid);
		if (shown->first == feed)
			continue;
		if (runs_are_of_one_process(shown->first->run, feed->run)) {
			shown->second = feed;
			continue;
		}
		warnings_put_one(view, "same-pid",
				 "Some recordings have the same pid, and only the latest is "
				 "shown. Name a file to see another.");
		*shown = wanted;
	}
	for (size_t i = 0; i < all.count; i++) {
		show_feed(follower, view, all.at[i]->first, false);
		if (all.at[i]->second != NULL)
			show_feed(follower, view, all.at[i]->second, true);
	}
	TABLE_CLEAR(all);
}

static json_t *
look(struct input *input)
{
	struct follower *follower = container_of(input, struct follower, input);
	json_t *view = view_create(), *fault;
	bool any_running = false;
	const char *path;

	forget_feeds(follower);
	find_feeds(follower);
	for (size_t i = 0; i < follower->feeds.count; i++) {
		if (follower->feeds.at[i]->recording != NULL)
			read_feed(follower, follower->feeds.at[i]);
		any_running |= strcmp(state_of(follower->feeds.at[i]), RUNNING) == 0;
	}
	input->has_interval = true;
	/* A folder that is used again still has the recordings of earlier runs. */
	add_feeds(follower, view, any_running);
	json_object_foreach(follower->known, path, fault)
		if (json_is_string(fault))
			warnings_put_one(view, "recording-unreadable", json_string_value(fault));
	follower->started = true;
	return view;
}

static void
close_input(struct input *input)
{
	struct follower *follower = container_of(input, struct follower, input);

	for (size_t i = 0; i < follower->feeds.count; i++)
		feed_clear(follower->feeds.at[i]);
	LIST_CLEAR(follower->feeds);
	json_decref(follower->known);
	free(follower);
}

struct input *
follow_input(const char *path, const struct filter *filter, bool detail)
{
	struct follower *follower = cli_need(malloc(sizeof(*follower)));

	*follower =
		(struct follower){ .input = { .look = look, .close = close_input, .paced = true },
				   .path = path,
				   .filter = filter,
				   .detail = detail,
				   .known = cli_need(json_object()) };
	return &follower->input;
}
