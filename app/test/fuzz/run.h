/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef FUZZ_RUN_H
#define FUZZ_RUN_H

/* For the targets that put their input into a RUN, and report on it in every format. */

#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

#include "model/tracks.h"
#include "read/input.h"
#include "report/formats.h"

#define KEPT "app/test/data/v1/trace/"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char folder[] = "/tmp/dpdk-pmu-fuzz-XXXXXX";
static const char *const files[] = { "metadata", "channel0_0", "channel0_1", "channel0_2",
				     "a.jsonl" };

/* With no data, remove the file. */
static inline void
file_put(const char *name, const void *data, size_t size)
{
	char *path = cli_format("%s/%s", folder, name);
	FILE *f;

	unlink(path);
	if (data != NULL &&
	    ((f = fopen(path, "w")) == NULL || fwrite(data, 1, size, f) != size || fclose(f) != 0))
		abort();
	free(path);
}

static inline void
file_copy(const char *name, const char *from)
{
	static char data[1 << 16];
	FILE *f = fopen(from, "r");

	if (f == NULL)
		cli_fail("there is no %s. Run this from the top of the checkout.", from);
	file_put(name, data, fread(data, 1, sizeof(data), f));
	fclose(f);
}

static inline void
folder_remove(void)
{
	for (size_t i = 0; i < RTE_DIM(files); i++)
		file_put(files[i], NULL, 0);
	rmdir(folder);
}

static inline void
folder_create(void)
{
	setlocale(LC_CTYPE, "C.UTF-8");
	unsetenv("DEBUGINFOD_URLS");
	if (mkdtemp(folder) == NULL || freopen("/dev/null", "w", stdout) == NULL)
		abort();
	atexit(folder_remove);
}

/* Some inputs, by their size, go through a filter. */
static inline int
folder_report(size_t size)
{
	static const struct filter narrow = { .lcores = "1-9", .from = "1ms", .to = "150ms" };
	struct run *run = run_create(size % 8 == 7 ? &narrow : NULL);

	if (size % 8 == 3)
		tracks_start(run);
	if (run_load(run, folder) == 0) {
		json_t *summary = summary_create(run, size % 8 == 3);

		report_text(summary);
		if (size % 8 == 3)
			report_html(summary);
		/* The CSV's warnings would go to stderr, among libFuzzer's own lines. */
		json_array_clear(json_object_get(summary, "warnings"));
		report_csv(summary);
		json_decref(summary);
	} else if (run->error[0] == '\0') {
		abort();
	}
	run_free(run);
	return 0;
}

#endif /* FUZZ_RUN_H */
