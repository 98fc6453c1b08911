/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* In place of bind.c, where the plugin and the library are both linked into the program. */

#include "parts.h"

#define BIND(name) .name = rte_pmu_##name,

struct host_functions host_pmu = { HOST_FUNCTIONS(BIND) };

const char *
host_bind(bool needs_own)
{
	return needs_own ? "a plugin that is linked in cannot be dormant, since it shares the "
			   "program's copy of the library." :
			   NULL;
}

void
host_other_copy_start(void)
{
}

void
host_other_copy_stop(void)
{
}
