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
#include "stats/code_hash.h"

#define BUILD_ID_MAX 64

struct listing {
	json_t *lines;
	unsigned long long known_loads;
	unsigned long long loads;
	unsigned int index;
	int failed;
};

/* The loader's count at the first listing, or at the last before any unloading. */
static unsigned long long settled_loads;

static void
find_build_id(const struct dl_phdr_info *info, char *hex)
{
	size_t size;
	const unsigned char *id = pmu_elf_note(info, "GNU", NT_GNU_BUILD_ID, &size);

	for (size_t i = 0; id != NULL && size <= BUILD_ID_MAX && i < size; i++)
		snprintf(hex + 2 * i, 3, "%02x", id[i]);
}

static const char *
hash_code(const struct dl_phdr_info *info, char hex[PMU_CODE_HASH_SIZE])
{
	uint64_t hash = PMU_CODE_HASH_START;

	for (const ElfW(Phdr) *segment = info->dlpi_phdr;
	     segment < info->dlpi_phdr + info->dlpi_phnum; segment++)
		if (pmu_code_hash_covers(segment->p_type, segment->p_flags))
			hash = pmu_code_hash_add(hash,
						 (const void *)(info->dlpi_addr + segment->p_vaddr),
						 segment->p_offset, segment->p_filesz);
	snprintf(hex, PMU_CODE_HASH_SIZE, PMU_CODE_HASH_FORMAT, hash);
	return hex;
}

/*
 * Intervals that are folded together keep only the latest object at an address. So one that may
 * have taken another's place says after how many unloads it was there. Objects are in order of
 * loading.
 */
static json_t *
unloads_before(const struct dl_phdr_info *info, unsigned int index)
{
	return info->dlpi_subs > 0 && index + info->dlpi_subs >= settled_loads ?
		       json_integer((json_int_t)info->dlpi_subs) :
		       NULL;
}

static int
list_module(struct dl_phdr_info *info, size_t size __rte_unused, void *arg)
{
	const char *name = info->dlpi_name[0] != '\0' ? info->dlpi_name : "/proc/self/exe";
	char path[PATH_MAX], build_id[2 * BUILD_ID_MAX + 1] = "";
	char code_hash[PMU_CODE_HASH_SIZE];
	uint64_t start, end;
	struct listing *listing = arg;
	unsigned int index = listing->index++;

	if (settled_loads == 0 || info->dlpi_subs == 0)
		settled_loads = info->dlpi_adds;
	listing->loads = info->dlpi_adds;
	if (listing->loads == listing->known_loads)
		return 1;
	pmu_elf_code(info, &start, &end);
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
		json_pack("{ss so ss ss* sI sI sI so*}", "type", "module", "path",
			  pmu_json_text(name), "build_id", build_id, "code_hash",
			  build_id[0] == '\0' ? hash_code(info, code_hash) : NULL, "start",
			  (json_int_t)start, "end", (json_int_t)end, "bias",
			  (json_int_t)info->dlpi_addr, "unloads", unloads_before(info, index)));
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
