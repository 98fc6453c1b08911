/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Use the copy of the library that the process has, and load one only if it has none. */

#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include <rte_pmu_plugin.h>

#include "plugin.h"

static struct pmu_functions functions;
static char problem[256] = "the application's copy of libdpdk_pmu is too old for the plugin.";

static rte_pmu_lookup_t
find_in_notes(const char *at, const char *end)
{
	while (at + sizeof(ElfW(Nhdr)) <= end) {
		const ElfW(Nhdr) *note = (const void *)at;
		const char *data =
			(const char *)(note + 1) + RTE_ALIGN_CEIL((size_t)note->n_namesz, 4);

		at = data + RTE_ALIGN_CEIL((size_t)note->n_descsz, 4);
		if (at <= end && note->n_type == RTE_PMU_NOTE_TYPE && note->n_descsz == 4 &&
		    note->n_namesz == sizeof(RTE_PMU_NOTE_NAME) &&
		    memcmp(note + 1, RTE_PMU_NOTE_NAME, note->n_namesz) == 0)
			return (rte_pmu_lookup_t)(uintptr_t)(data +
							     *(const int32_t *)(const void *)data);
	}
	return NULL;
}

static int
search(struct dl_phdr_info *info, size_t size __rte_unused, void *arg)
{
	rte_pmu_lookup_t *lookup = arg;

	for (unsigned int i = 0; *lookup == NULL && i < info->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
		const char *start = (const char *)(info->dlpi_addr + segment->p_vaddr);

		if (segment->p_type == PT_NOTE && segment->p_align <= 4)
			*lookup = find_in_notes(start, start + segment->p_memsz);
	}
	return *lookup != NULL;
}

#define LOOK_UP(name) \
	functions.name = (__typeof__(functions.name))lookup("rte_pmu_" #name); \
	whole &= functions.name != NULL;

/* As the plugin is loaded, so that the library's trace points come before EAL reads them. */
RTE_INIT(bind_library)
{
	rte_pmu_lookup_t lookup = NULL;
	bool whole = true;

	if (dl_iterate_phdr(search, &lookup) == 0 && dlopen(PMU_LIB_SONAME, RTLD_NOW) == NULL)
		snprintf(problem, sizeof(problem), "%s", dlerror());
	if (lookup == NULL && dl_iterate_phdr(search, &lookup) == 0)
		return;
	PMU_FUNCTIONS(LOOK_UP)
	if (whole)
		problem[0] = '\0';
}

const struct pmu_functions *
pmu_functions_find(void)
{
	if (problem[0] == '\0')
		return &functions;
	ETHDEV_LOG(ERR, "ports are not measured: %s", problem);
	return NULL;
}
