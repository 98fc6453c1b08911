/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <numaif.h>
#include <string.h>
#include <sys/mman.h>

#include "base/error.h"
#include "base/memory.h"

void *
pmu_sparse_alloc(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED) {
		pmu_error_copy(NULL);
		return NULL;
	}
	return memory;
}

void *
pmu_local_alloc(size_t size)
{
	void *memory = pmu_sparse_alloc(size);

	if (memory == NULL)
		return NULL;
	/*
	 * The process may have a policy, such as interleaving, that would put it elsewhere.
	 * Containers refuse this call, which numa_setlocal_memory() would print to stderr.
	 */
	mbind(memory, size, MPOL_PREFERRED, NULL, 0, 0);
	return memset(memory, 0, size);
}

void
pmu_local_free(void *memory, size_t size)
{
	if (memory != NULL)
		munmap(memory, size);
}
