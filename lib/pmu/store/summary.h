/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_STORE_SUMMARY_H
#define PMU_STORE_SUMMARY_H

/*
 * A folder's summary. It is a row of gzip members: an index, and then parts, each of which is a
 * whole recording of folded intervals. A change unpacks only the parts that it touches.
 */

#include "store/io.h"
#include "store/names.h"

struct pmu_part;

struct pmu_summary {
	int fd; /* Of the file as it was, or negative if there is none. */
	json_t *index;
	struct pmu_part *parts; /* In the order in which they were begun. */
	size_t nb_parts;
};

/*
 * 0 also if the folder has none yet, or -EBADMSG if the file is not as it was written. It is to be
 * cleared in any case.
 */
int pmu_summary_load(struct pmu_summary *summary, int dir);
void pmu_summary_clear(struct pmu_summary *summary);

/* Fold in the rest of a segment, whose header has been read. */
int pmu_summary_take(struct pmu_summary *summary, struct pmu_reader *reader, const json_t *header,
		     const struct pmu_segment_name *name);

/* Whether it has more bytes than that, or more recordings than a report can show well. */
bool pmu_summary_is_too_large(const struct pmu_summary *summary, uint64_t size);

/* Give up the least that makes it smaller. -ENOSPC if there is nothing left to give up. */
int pmu_summary_shrink(struct pmu_summary *summary, uint64_t size);

/* The index has room for only so many recordings. Make this one the last that it forgets. */
int pmu_summary_remember(struct pmu_summary *summary, const char *recording);

int pmu_summary_write(struct pmu_summary *summary, int fd, uint64_t size);

#endif /* PMU_STORE_SUMMARY_H */
