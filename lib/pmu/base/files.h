/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_FILES_H
#define PMU_FILES_H

/* The small files and folders of sysfs, tracefs and /proc. Failures are a negative errno. */

#include <dirent.h>
#include <sched.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct pmu_dir {
	struct dirent **entries;
	int count;
	bool listed;
};

/* In order of name, without such files as NAME.scale. A folder that is not there is empty. */
int pmu_dir_list(struct pmu_dir *dir, const char *path);
void pmu_dir_free(struct pmu_dir *dir);

/* The real spelling of an entry, or NULL. */
const char *pmu_dir_find(const struct pmu_dir *dir, const char *name);

struct pmu_file {
	char path[1024];
	char text[4097];
};

/*
 * Read the file at its path, without trailing blanks.
 * An absent file gives -ENOENT, which is the caller's to report if it matters.
 */
int pmu_file_read(struct pmu_file *file);
int pmu_file_number(const struct pmu_file *file, uint64_t *value);
int pmu_file_cpus(const struct pmu_file *file, cpu_set_t *cpus);

/* Fail because of a positive errno, or with -EIO because the text is not what it should be. */
int pmu_file_unreadable(const char *path, int err);
int pmu_file_damaged(const struct pmu_file *file, const char *expected);

#endif /* PMU_FILES_H */
