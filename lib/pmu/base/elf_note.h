/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_ELF_NOTE_H
#define PMU_ELF_NOTE_H

#include <link.h>

/* The data of a loaded object's first note with this name and type, and its size, or NULL. */
const void *pmu_elf_note(const struct dl_phdr_info *object, const char *name, unsigned int type,
			 size_t *size);

#endif /* PMU_ELF_NOTE_H */
