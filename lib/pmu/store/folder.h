/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_STORE_FOLDER_H
#define PMU_STORE_FOLDER_H

/* Keeping a folder within its limits, for all the processes that record into it. */

#include "store/store.h"

struct pmu_folder {
	char *path;
	struct pmu_limits limits;
	int64_t now; /* The latest time that has been recorded, by which ages are judged. */
	uint64_t used; /* By our files, as of the latest look. */
	uint64_t segment_size; /* At which to close a segment, as of then too. */
	uint64_t largest_segment; /* One interval may be more than that. */
	json_t *strangers; /* Its keys are files that have our kind of name and are not ours. */
};

/* Whether there is room for a new segment: 1 or 0. With tight, none is left for tidying. */
int pmu_folder_has_room(struct pmu_folder *folder, bool tight);

/* One step: 1, or 0 if there was nothing to do, or -EWOULDBLOCK if another process is at it. */
int pmu_folder_tidy(struct pmu_folder *folder);

#endif /* PMU_STORE_FOLDER_H */
