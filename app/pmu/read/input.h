/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef INPUT_H
#define INPUT_H

/* Finding a run's files and reading them into the model. Failures are -1, with run->error. */

#include <stdio.h>

#include "model/model.h"

#define INPUT_MAX_FILES 4096 /* Recordings, and a trace's streams. */

/* input.c */

/* Read a RUN, as the user gave it. */
int run_load(struct run *run, const char *path);

/* The paths of the recordings in a folder, as a JSON array of strings. NULL on failure. */
json_t *input_recordings(struct run *run, const char *folder);

/* file.c: open a regular file. A pipe or device in its place is refused, and never waited on. */
FILE *input_open(struct run *run, const char *path);

/* progress.c: a line on stderr, if that is a terminal and the work is long. */
void progress_expect(uint64_t bytes);
void progress_add(uint64_t bytes);
void progress_end(void);

/* recording.c */

struct recording;

/*
 * Read the first line, and add the process, unless the run has it from its other recording. Takes
 * the stream over. NULL on failure.
 */
struct recording *recording_open(struct run *run, FILE *f, const char *path);

/* A new run with a recording's process, times and names so far, but no figures. Or NULL. */
struct run *recording_survey(const char *path);

/* Read to the end. With follow, stop before an interval that is not yet whole; else warn of it. */
int recording_read(struct recording *recording, bool follow);
void recording_close(struct recording *recording);

/* trace.c */

struct trace;

/* Read the metadata and the names. Adds a process, unless a recording's is the same one. */
struct trace *trace_open(struct run *run, const char *folder);
int trace_read(struct trace *trace);
void trace_close(struct trace *trace);

#endif /* INPUT_H */
