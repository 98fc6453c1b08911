/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_ELF_NOTE_H
#define PMU_ELF_NOTE_H

#include <link.h>

/* The data of a loaded object's first note with this name and type, and its size, or NULL. */
const void *pmu_elf_note(const struct dl_phdr_info *object, const char *name, unsigned int type,
			 size_t *size);

/* Where its executable segments begin and end. The end is 0 if it has none. */
void pmu_elf_code(const struct dl_phdr_info *object, uint64_t *start, uint64_t *end);

#endif /* PMU_ELF_NOTE_H */
