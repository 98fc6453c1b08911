/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* An input is a recording. */

#include "run.h"

int
LLVMFuzzerInitialize(int *argc __rte_unused, char ***argv __rte_unused)
{
	folder_create();
	return 0;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	file_put("a.jsonl", data, size);
	return folder_report(size);
}
