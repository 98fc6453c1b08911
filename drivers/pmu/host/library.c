/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <dlfcn.h>
#include <stdio.h>

#include <rte_version.h>

#include "library.h"

/* A release's ABI is named for the year that follows its last November release. */
#define DPDK_ABI (RTE_VER_YEAR + (RTE_VER_MONTH >= 11))

void *
host_library_symbol(const char *library, const char *name, void *known)
{
	char soname[64];
	void *handle;

	if (known != NULL)
		return known;
	snprintf(soname, sizeof(soname), "librte_%s.so.%d", library, DPDK_ABI);
	/* The handle is kept, so that the library stays when EAL unloads its drivers. */
	handle = dlopen(soname, RTLD_LAZY | RTLD_NOLOAD);
	known = handle != NULL ? dlsym(handle, name) : NULL;
	/* The failure is not the application's to find. */
	dlerror();
	return known;
}
