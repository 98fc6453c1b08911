/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_CPU_H
#define PMU_CPU_H

/* Which CPU a core PMU belongs to. Callers hold pmu_sysfs_lock(). */

#include "event/sysfs.h"

enum pmu_maker {
	PMU_MAKER_OTHER,
	PMU_MAKER_INTEL,
	PMU_MAKER_AMD,
	PMU_MAKER_ARM, /* Any core of Arm's architecture. */
};

/* What is known of a CPU beyond what its PMU says. Any of the strings but id may be NULL. */
struct pmu_known_cpu {
	const char *id; /* A pattern, as for pmu_cpu_matches(). */
	const char *files; /* What Intel and Linux call its event files. */
	const char *pfm; /* libpfm4's table for it. */
	const char *model; /* Its top-down formulas, where the PMU's events do not tell. */
	unsigned int width; /* In slots, for a PMU that does not report it. */
};

#define PMU_CPU_ID_MAX 64

struct pmu_cpu {
	/* As perf has it: "GenuineIntel-6-8F-8", or Arm's MIDR in hex. "" if it is not known. */
	char id[PMU_CPU_ID_MAX];
	enum pmu_maker maker;
	const struct pmu_known_cpu *known; /* Or NULL. */
};

/* The core is NULL on a machine with no core PMU. Fails if RTE_PMU_CPUID holds no id. */
int pmu_cpu_identify(const struct pmu_desc *core, struct pmu_cpu *cpu);

/*
 * Whether an id fits the first column of a mapfile.csv: an x86 id's regular expression, with or
 * without the stepping, or a MIDR of any revision. 1, 0, -EINVAL for neither of those, or -ENOMEM.
 */
int pmu_cpu_matches(const char *pattern, const char *id);

/* What is known of the CPU whose event files a file or folder of this name holds, or NULL. */
const struct pmu_known_cpu *pmu_cpu_of_files(const char *name);

#endif /* PMU_CPU_H */
