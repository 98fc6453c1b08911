/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_RECORD_H
#define PMU_RECORD_H

#include <sys/types.h>

#include "base/clock.h"
#include "base/json.h"
#include "library.h"

/* Stored recordings are read by their keys. A change of meaning needs a new version. */
#define PMU_RECORD_VERSION 1

/* record.c */
extern const struct pmu_stage pmu_record_stage;

/* Do what is due. Returns when there is next something to do, by CLOCK_MONOTONIC. */
uint64_t pmu_record_work(void);

/* file.c: an append-only file that only ever gains whole batches of lines. */

struct pmu_journal {
	int fd;
	int error; /* Of the last write. */
	char *path;
	off_t size;
	char *pending; /* What could not be written yet. */
	size_t nb_pending;
};

int pmu_journal_open(struct pmu_journal *journal, const char *dir);

/* Add an array of lines. What cannot be written is kept to try again, up to a limit. */
int pmu_journal_add(struct pmu_journal *journal, const json_t *lines);
void pmu_journal_close(struct pmu_journal *journal);

/* lines.c: each of these appends to an array of lines, and returns -1 if memory ran out. */

/* What has been named in a recording so far. */
struct pmu_named {
	unsigned int events;
	unsigned int regions;
	unsigned int spans;
};

int pmu_lines_header(json_t *lines, unsigned int interval_ms);
int pmu_lines_names(json_t *lines, struct pmu_named *named);

/* All that the lcores have measured since the last call. */
int pmu_lines_figures(json_t *lines, bool last);

#endif /* PMU_RECORD_H */
