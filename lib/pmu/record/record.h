/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_RECORD_H
#define PMU_RECORD_H

#include <sys/types.h>

#include "base/clock.h"
#include "base/json.h"
#include "record/sampler.h"
#include "stats/format.h"

/* file.c: an append-only file that only ever gains whole batches of lines. */

struct pmu_line_file {
	int fd;
	uint64_t device, inode; /* By which to know that the descriptor is still the file's. */
	int error; /* Of the last write. */
	char *path;
	off_t size;
	char *pending; /* What could not be written yet. */
	size_t nb_pending;
};

int pmu_line_file_open(struct pmu_line_file *file, const char *dir);

/* Add an array of lines. What cannot be written is kept to try again, up to a limit. */
int pmu_line_file_add(struct pmu_line_file *file, const json_t *lines);
void pmu_line_file_close(struct pmu_line_file *file);

/* Close its descriptor alone, as the child of a fork does. */
void pmu_line_file_let_go(struct pmu_line_file *file);

/* Whether a write has been under way for so long that the disk may never answer. Any thread. */
bool pmu_line_file_is_hung(void);

/* lines.c: each of these appends to an array of lines, and returns -1 if memory ran out. */

/* What has been named in a recording so far. */
struct pmu_named {
	unsigned int events;
	uint8_t spans[PMU_REGION_IDS]; /* Each region's, the idle one included, or 0. */
};

int pmu_lines_header(json_t *lines, unsigned int interval_ms);
int pmu_lines_names(json_t *lines, struct pmu_named *named);

/* All that the lcores have measured since the last call. */
int pmu_lines_figures(json_t *lines, bool last);

int pmu_lines_samples(json_t *lines, const struct pmu_samples *list);

/* modules.c: a line for each loaded object, if the loader's count has moved on from *loads. */
int pmu_lines_modules(json_t *lines, unsigned long long *loads);

#endif /* PMU_RECORD_H */
