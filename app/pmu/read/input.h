/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef INPUT_H
#define INPUT_H

/* Finding a run's files and reading them into the model. Failures are -1, with run->error. */

#include <stdio.h>
#include <sys/stat.h>

#include "model/model.h"
#include "store/io.h"
#include "store/names.h"

#define INPUT_MAX_FILES 4096 /* Recordings, and a trace's streams. */

/* input.c */

/* Read a RUN, as the user gave it. */
int run_load(struct run *run, const char *path);

/* listing.c: the paths of a folder's recordings, as a JSON array of strings. NULL on failure. */
json_t *input_recordings(struct run *run, const char *folder);

/* recordings.c */

struct recordings;

/*
 * A first look at those paths, for their processes and the time at which the run began. In a
 * folder, a file that is no recording is left out with a warning. NULL on failure.
 */
struct recordings *recordings_open(struct run *run, const json_t *paths, bool in_folder);
int recordings_read(struct recordings *recordings);
void recordings_close(struct recordings *recordings);

/* file.c: open a regular file. A pipe or device in its place is refused, and never waited on. */
FILE *input_open(struct run *run, const char *path);

/* progress.c: a line on stderr, if that is a terminal and the work is long. */
void progress_expect(uint64_t bytes); /* 0 if that is not known. */
void progress_add(uint64_t bytes);
void progress_end(void);

/* recording.c */

struct recording;

/* What a file's first lines say of it. */
struct recording_facts {
	struct stat status;
	bool is_packed;
	bool is_stray; /* It failed to open, and is no recording at all. */
	int error; /* The errno of that, if it has one. */
	char *whose; /* The same for all the files of one recording, or for copies of one summary.
		      */
	struct pmu_segment_name segment; /* Of a recording that has only one file, it is zeroed. */
	/* Only a summary has these. */
	int64_t end;
	json_t *index;
};

/* Open a file, or "-", and read its first line. NULL on failure, and the facts then tell why. */
struct recording *recording_open(struct run *run, const char *path, bool may_be_pipe,
				 struct recording_facts *facts);
void recording_facts_clear(struct recording_facts *facts);

/* Add its process, unless the run has that from another file. It is returned in *process. */
int recording_join(struct recording *recording, struct process **process);

/* A new run with a recording's process, times and names so far, but no figures. Or NULL. */
struct run *recording_survey(const char *path);

enum reading {
	READ_ALONE, /* Warn if it has no end. */
	READ_LAST, /* The same, and if it has a next file, which its folder lacks. */
	READ_EARLIER, /* A later file carries on from it. */
	READ_FOLLOW, /* Stop before an interval that is not yet whole. */
};

/* Read to the end, once it has joined. */
int recording_read(struct recording *recording, enum reading reading);
void recording_close(struct recording *recording);

/* What a recording's first line says. Its strings are the line's. */
struct header recording_header(const json_t *line);

/*
 * leap.c: from the line after an interval's first, in a plain file, go to the first line of a later
 * interval of the same stretch that ends before a time, as far on as is worth finding. False if it
 * has stayed. It is no use to try again before *until.
 */
bool leap(struct pmu_reader *file, off_t size, json_int_t stretch, int64_t before, off_t *until);

/* trace.c */

struct trace;

/* Read the metadata and the names. Adds a process, unless a recording's is the same one. */
struct trace *trace_open(struct run *run, const char *folder);
int trace_read(struct trace *trace);
void trace_close(struct trace *trace);

#endif /* INPUT_H */
