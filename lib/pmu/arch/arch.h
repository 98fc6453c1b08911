/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_ARCH_H
#define PMU_ARCH_H

/* What the kernels of the architectures do differently. One file here defines pmu_arch. */

#include <stdbool.h>

#include "base/perf.h"

struct pmu_arch {
	/* Bits of config1 that ask for user access to a core event, in order of preference. */
	uint64_t access_bits[2];
	unsigned int nb_access_bits;
	/* If the PMU lacks this file, its kernel is too old for any but the last of them. */
	const char *access_format;
	/* A core event with one of these bits of config set has no register of its own. */
	uint64_t indirect_config;
	/* The kernel allows direct reads without saying so, and its offset fits a plain add. */
	bool silent_access;
	/* What to do when a core event's register cannot be read. */
	const char *access_hint;
	/*
	 * The NMI watchdog never takes a counter, or only with this on the kernel's command line.
	 */
	bool watchdog_is_free;
	const char *watchdog_option;
};

extern const struct pmu_arch pmu_arch;

/*
 * Whether the NMI watchdog, where it is on, holds a counter. kernel.nmi_watchdog does not tell: it
 * also governs the detectors that need none, in which the CPUs watch one another.
 */
bool pmu_watchdog_takes_counter(void);

#endif /* PMU_ARCH_H */
