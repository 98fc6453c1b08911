/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_SYSFS_H
#define PMU_SYSFS_H

/*
 * The kernel's descriptions of PMUs. Directories are listed once and kept; files are read each
 * time. Callers hold pmu_sysfs_lock() for as long as they use a listing.
 */

#include <sched.h>

#include "base/files.h"

enum pmu_subdir {
	PMU_EVENTS,
	PMU_FORMAT
};

struct pmu_desc {
	const char *name;
	bool core;
	struct pmu_dir dirs[2];
};

/* The lock is recursive. */
void pmu_sysfs_lock(void);
void pmu_sysfs_unlock(void);

/* Drop the listings at the next outermost lock, so that a PMU loaded since can be found. */
void pmu_sysfs_expire(void);

const char *pmu_sysfs_root(void);

/* Whether RTE_PMU_SYSFS has put another machine's tree in place of ours. */
bool pmu_sysfs_is_foreign(void);

/* Every PMU, in order of name. Returns how many. */
int pmu_sysfs_pmus(struct pmu_desc **pmus);

/* The core PMU that covers a CPU, or the main one for RTE_PMU_CPU_ANY. NULL if there are none. */
int pmu_sysfs_core(int cpu, struct pmu_desc **core);
int pmu_sysfs_nb_cores(void);

/* A PMU's events or format fields. Files such as NAME.scale are left out. */
int pmu_sysfs_list(struct pmu_desc *pmu, enum pmu_subdir subdir, const struct pmu_dir **dir);

/* Find the real spelling of an event or a field. *found is NULL if there is none. */
int pmu_sysfs_find(struct pmu_desc *pmu, enum pmu_subdir subdir, const char *name,
		   const char **found);

/* Whether a PMU is known to have an event or a field. */
bool pmu_sysfs_has(struct pmu_desc *pmu, enum pmu_subdir subdir, const char *name);

/* One of a PMU's files, as pmu_file_read() gives it. */
int pmu_sysfs_read(struct pmu_file *file, const char *pmu, const char *fmt, ...)
	__attribute__((format(printf, 3, 4)));

int pmu_sysfs_number(const char *pmu, const char *name, uint64_t *value);
int pmu_sysfs_cpus(const char *pmu, const char *name, cpu_set_t *cpus);

/* A number from /sys/devices/system/cpu/cpuN/NAME. */
int pmu_sysfs_cpu_number(int cpu, const char *name, uint64_t *value);

#endif /* PMU_SYSFS_H */
