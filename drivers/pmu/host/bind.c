/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Finding a copy of the library that has every function that the plugin needs. Each copy carries
 * a note. If the process has no such copy, one is loaded:
 *
 * - The shared library, where DPDK is shared and there is no copy at all. It has trace points, and
 *   a module of the application's that is loaded later shares it.
 * - Otherwise the plugin's private copy. It has no trace points, which would clash with an older
 *   copy's, and needs no librte_*, which would be a second DPDK beside a static one.
 *
 * A dormant plugin always takes the private copy, since each session begins and ends its use.
 */

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include <rte_pmu_plugin.h>

#include "base/elf_note.h"
#include "parts.h"
#include "region/feed.h"

struct host_functions host_pmu;
static struct host_functions other; /* Of the application's copy, if that is too old. */

#define LOOK_UP(name) \
	found.name = (__typeof__(found.name))lookup("rte_pmu_" #name); \
	whole &= found.name != NULL;

static int
try_object(struct dl_phdr_info *object, size_t info_size __rte_unused, void *only)
{
	size_t size;
	const int32_t *offset = pmu_elf_note(object, RTE_PMU_NOTE_NAME, RTE_PMU_NOTE_TYPE, &size);
	struct host_functions found;
	rte_pmu_lookup_t lookup;
	bool whole = true;

	if (offset == NULL || size != sizeof(*offset) ||
	    (only != NULL && strcmp(object->dlpi_name, only) != 0))
		return false;
	lookup = (rte_pmu_lookup_t)((uintptr_t)offset + *offset);
	HOST_FUNCTIONS(LOOK_UP)
	whole = whole && found.feed_ops_get(PMU_FEED_VERSION) != NULL;
	*(whole ? &host_pmu : &other) = found;
	return whole;
}

/* In the object with this path, or with NULL in any. */
static bool
find(char *only)
{
	return dl_iterate_phdr(try_object, only) != 0;
}

const char *
host_bind(bool needs_own)
{
	static char problem[512];
	char path[PATH_MAX];
	Dl_info core;

	if (!needs_own && find(NULL))
		return NULL;
	if (!needs_own && other.init == NULL &&
	    dlopen(PMU_EAL_SONAME, RTLD_LAZY | RTLD_NOLOAD) != NULL &&
	    dlopen(PMU_LIB_SONAME, RTLD_NOW) != NULL && find(NULL))
		return NULL;
	/* Not by $ORIGIN, which under a sanitizer is the folder of its dlopen(). */
	dladdr(problem, &core);
	snprintf(path, sizeof(path), "%.*s" PMU_PRIVATE_NAME,
		 (int)(basename(core.dli_fname) - core.dli_fname), core.dli_fname);
	if (dlopen(path, RTLD_NOW) == NULL) {
		snprintf(problem, sizeof(problem), "%s.", dlerror());
		return problem;
	}
	return find(needs_own ? path : NULL) ? NULL :
					       PMU_PRIVATE_NAME " is not of the plugin's release.";
}

/*
 * Its settings apply at its first use. It takes the samples, which the private copy leaves to it.
 */
void
host_other_copy_start(void)
{
	if (other.init != NULL)
		other.init();
}

void
host_other_copy_stop(void)
{
	if (other.record_stop != NULL)
		other.record_stop();
}
