/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <string.h>

#include <rte_common.h>

#include "base/elf_note.h"

const void *
pmu_elf_note(const struct dl_phdr_info *object, const char *name, unsigned int type, size_t *size)
{
	for (unsigned int i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
		const char *at = (const char *)(object->dlpi_addr + segment->p_vaddr);
		const char *end = at + segment->p_memsz;
		size_t align = segment->p_align == 8 ? 8 : 4;

		while (segment->p_type == PT_NOTE && at + sizeof(ElfW(Nhdr)) <= end) {
			const ElfW(Nhdr) *note = (const void *)at;
			const char *data =
				at + RTE_ALIGN_CEIL(sizeof(*note) + note->n_namesz, align);

			at = data + RTE_ALIGN_CEIL((size_t)note->n_descsz, align);
			*size = note->n_descsz;
			if (at <= end && note->n_type == type &&
			    note->n_namesz == strlen(name) + 1 &&
			    memcmp(note + 1, name, note->n_namesz) == 0)
				return data;
		}
	}
	return NULL;
}

void
pmu_elf_code(const struct dl_phdr_info *object, uint64_t *start, uint64_t *end)
{
	*start = UINT64_MAX;
	*end = 0;
	for (unsigned int i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
		uint64_t address = object->dlpi_addr + segment->p_vaddr;

		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
			continue;
		if (address < *start)
			*start = address;
		if (address + segment->p_memsz > *end)
			*end = address + segment->p_memsz;
	}
}
