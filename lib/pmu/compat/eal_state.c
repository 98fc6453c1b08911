/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Whether EAL is running. The plugin asks too, where it cannot see rte_eal_cleanup() called. */

#include <errno.h>
#include <stdio.h>
#include <stdio_ext.h>

#include <rte_cycles.h>
#include <rte_trace.h>

#include "base/atomic.h"
#include "compat/eal.h"

static FILE *refuses_writes;

RTE_INIT(eal_probe_init)
{
	static char nothing[1];

	refuses_writes = fmemopen(nothing, sizeof(nothing), "r");
	if (refuses_writes != NULL)
		__fsetlocking(refuses_writes, FSETLOCKING_BYCALLER);
}

/*
 * EAL offers no hook and no query for its clean-up, which frees the trace buffers and leaves
 * their pointers and points live. The same step frees the trace metadata, and a dump of that
 * then gives -EINVAL. A dump to a stream that refuses writes is cheap and gives another error.
 * The clock is tested first because the first dump writes its frequency into the metadata.
 */
bool
pmu_eal_is_running(void)
{
	int saved = errno;
	bool running = rte_get_tsc_hz() != 0 && refuses_writes != NULL &&
		       rte_trace_metadata_dump(refuses_writes) != -EINVAL;

	errno = saved;
	return running;
}
