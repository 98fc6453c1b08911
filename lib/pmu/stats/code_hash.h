/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_CODE_HASH_H
#define PMU_CODE_HASH_H

/*
 * What stands in for a build id that a program lacks: a 64-bit FNV-1a hash of its readable,
 * executable segments, in their order. It is the same in memory and in the file, stripped or not.
 */

#include <elf.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>

#define PMU_CODE_HASH_START UINT64_C(0xcbf29ce484222325)
#define PMU_CODE_HASH_FORMAT "%016" PRIx64
#define PMU_CODE_HASH_SIZE 17

static inline bool
pmu_code_hash_covers(uint32_t type, uint32_t flags)
{
	return type == PT_LOAD && (flags & (PF_R | PF_X)) == (PF_R | PF_X);
}

/* A segment may begin with the ELF header, which strip rewrites. */
static inline uint64_t
pmu_code_hash_add(uint64_t hash, const unsigned char *segment, uint64_t file_offset, size_t size)
{
	for (size_t i = file_offset == 0 ? sizeof(Elf64_Ehdr) : 0; i < size; i++)
		hash = (hash ^ segment[i]) * UINT64_C(0x100000001b3);
	return hash;
}

#endif /* PMU_CODE_HASH_H */
