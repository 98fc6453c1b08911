/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* An input is a trace's metadata, by which real streams are then read. */

#include "run.h"

int
LLVMFuzzerInitialize(int *argc __rte_unused, char ***argv __rte_unused)
{
	folder_create();
	file_copy("channel0_0", KEPT "channel0_1");
	file_copy("channel0_1", KEPT "channel0_4");
	return 0;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	file_put("metadata", data, size);
	return folder_report(size);
}
