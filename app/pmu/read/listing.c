/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Which of a folder's files may be recordings. */

#include <dirent.h>
#include <errno.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "read/input.h"

/* logrotate adds a number or a date. Those that cannot be unpacked are listed, to be warned of. */
#define RECORDING_NAME "\\.jsonl([.-][0-9][0-9_-]*)?(\\.(gz|zst|xz|bz2))?$"

static int
is_recording(const struct dirent *entry)
{
	static regex_t pattern;
	static bool is_compiled;

	if (!is_compiled)
		cli_need_ok(
			-regcomp(&pattern, RECORDING_NAME, REG_EXTENDED | REG_ICASE | REG_NOSUB));
	is_compiled = true;
	return entry->d_name[0] != '.' && regexec(&pattern, entry->d_name, 0, NULL, 0) == 0;
}

json_t *
input_recordings(struct run *run, const char *folder)
{
	struct dirent **entries;
	int count = scandir(folder, &entries, is_recording, versionsort);
	struct pmu_segment_name segment, earlier = { 0 };
	size_t nb_recordings = 0;
	json_t *paths;

	if (count < 0) {
		run_fail(run, "%s: %s.", folder, strerror(errno));
		return NULL;
	}
	paths = cli_need(json_array());
	for (int i = 0; i < count; i++) {
		char *path = cli_format("%s/%s", folder, entries[i]->d_name);

		nb_recordings += !pmu_segment_name_parse(entries[i]->d_name, &segment) ||
				 strcmp(segment.recording, earlier.recording) != 0;
		earlier = segment;
		json_array_append_new(paths, json_string_nocheck(path));
		free(path);
		free(entries[i]);
	}
	free(entries);
	if (nb_recordings <= INPUT_MAX_FILES)
		return paths;
	json_decref(paths);
	run_fail(run, "%s: it has more than the limit of %u recordings.", folder, INPUT_MAX_FILES);
	return NULL;
}
