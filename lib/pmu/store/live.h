/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_STORE_LIVE_H
#define PMU_STORE_LIVE_H

/* The file that is being written, which only ever gains whole batches of lines. */

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct pmu_live {
	int fd;
	uint64_t device, inode; /* By which to know that the descriptor is still the file's. */
	bool is_segment; /* Then it is locked, so that no process takes it for a closed one. */
	bool is_open;
	char *path;
	off_t size;
};

/* With reuses, it also takes an empty file that is there already, as logrotate leaves one. */
int pmu_live_create(struct pmu_live *live, const char *path, bool reuses);

/*
 * Whether it is as it was left. It is -ENOENT if its path leads to no file or another, -ENODATA if
 * it has been emptied, and -ESTALE if it has been cut or cannot be had again.
 */
int pmu_live_check(struct pmu_live *live);

/* All of the text, or none of it. */
int pmu_live_append(struct pmu_live *live, const char *text, size_t len);

/* Close it, after a last line if it is as it was left. Its path stays. */
void pmu_live_close(struct pmu_live *live, const char *last_line);
void pmu_live_let_go(struct pmu_live *live);

#endif /* PMU_STORE_LIVE_H */
