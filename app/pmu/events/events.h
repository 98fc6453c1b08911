/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef EVENTS_H
#define EVENTS_H

#include <stdlib.h>

/* libpfm4 keeps the tables of other CPUs than this one closed, unless it is told before use. */
static inline void
events_allow_other_models(void)
{
	if (getenv("RTE_PMU_SYSFS") != NULL)
		setenv("LIBPFM_ENCODE_INACTIVE", "1", 0);
}

#endif /* EVENTS_H */
