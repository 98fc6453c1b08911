/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Where each object is loaded, and its build id, so that samples can be named later. */

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include <rte_common.h>

#include "base/elf_note.h"
#include "record/record.h"

#define BUILD_ID_MAX 64

struct listing {
	json_t *lines;
	unsigned long long known_loads;
	unsigned long long loads;
	int failed;
};

static void
find_build_id(const struct dl_phdr_info *info, char *hex)
{
	size_t size;
	const unsigned char *id = pmu_elf_note(info, "GNU", NT_GNU_BUILD_ID, &size);

	for (size_t i = 0; id != NULL && size <= BUILD_ID_MAX && i < size; i++)
		snprintf(hex + 2 * i, 3, "%02x", id[i]);
}

static int
list_module(struct dl_phdr_info *info, size_t size __rte_unused, void *arg)
{
	const char *name = info->dlpi_name[0] != '\0' ? info->dlpi_name : "/proc/self/exe";
	char path[PATH_MAX], build_id[2 * BUILD_ID_MAX + 1] = "";
	uint64_t start = UINT64_MAX, end = 0;
	struct listing *listing = arg;

	listing->loads = info->dlpi_adds;
	if (listing->loads == listing->known_loads)
		return 1;
	for (unsigned int i = 0; i < info->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
		uint64_t address = info->dlpi_addr + segment->p_vaddr;

		if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X)) {
			start = RTE_MIN(start, address);
			end = RTE_MAX(end, address + segment->p_memsz);
		}
	}
	if (end == 0)
		return 0;
	find_build_id(info, build_id);
	/* The vDSO has a name, but no file. */
	if (realpath(name, path) != NULL)
		name = path;
	else if (errno == ENOMEM)
		listing->failed = -1;
	listing->failed |= json_array_append_new(
		listing->lines,
		json_pack("{ss so ss sI sI sI}", "type", "module", "path", pmu_json_text(name),
			  "build_id", build_id, "start", (json_int_t)start, "end", (json_int_t)end,
			  "bias", (json_int_t)info->dlpi_addr));
	return 0;
}

int
pmu_lines_modules(json_t *lines, unsigned long long *loads)
{
	struct listing listing = { .lines = lines, .known_loads = *loads };

	dl_iterate_phdr(list_module, &listing);
	*loads = listing.loads;
	return listing.failed;
}
