/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* An input is up to three streams of a trace, each from its magic number to the next. */

#include <string.h>

#include "run.h"

int
LLVMFuzzerInitialize(int *argc __rte_unused, char ***argv __rte_unused)
{
	folder_create();
	file_copy("metadata", "app/test/fuzz/metadata.seeds/short");
	return 0;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint8_t *end = data + size;

	for (unsigned int i = 1; i <= 3; i++) {
		const uint8_t *next =
			data < end ? memmem(data + 1, end - data - 1, "\xc1\x1f\xfc\xc1", 4) : NULL;

		next = next != NULL ? next : end;
		file_put(files[i], data < end ? data : NULL, next - data);
		data = next;
	}
	return folder_report(size);
}
