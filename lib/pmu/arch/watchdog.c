/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <stdio.h>
#include <string.h>

#include "arch/arch.h"

bool
pmu_watchdog_takes_counter(void)
{
	char line[4096];
	bool found;
	FILE *f;

	if (pmu_arch.watchdog_option == NULL)
		return !pmu_arch.watchdog_is_free;
	f = fopen("/proc/cmdline", "re");
	if (f == NULL)
		return false;
	found = fgets(line, sizeof(line), f) != NULL &&
		strstr(line, pmu_arch.watchdog_option) != NULL;
	fclose(f);
	return found;
}
