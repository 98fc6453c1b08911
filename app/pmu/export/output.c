/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* What the formats share: the run, and the file that they print to. */

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>

#include "export/export.h"

struct run *export_run;

static const char *output;
static void (*begin_output)(void);

void
export_prepare(const char *path, void (*begin)(void))
{
	output = path;
	begin_output = begin;
}

static bool
same_file(const char *one, const char *other)
{
	struct stat a, b;

	return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

static bool
is_input(const char *path)
{
	char *copy = cli_need(strdup(path));
	const char *name = basename(copy);
	char *in_trace =
		export_run->trace != NULL ? cli_format("%s/%s", export_run->trace, name) : NULL;
	bool found = in_trace != NULL && same_file(path, in_trace) &&
		     (strcmp(name, "metadata") == 0 || strncmp(name, "channel0_", 9) == 0);

	for (size_t i = 0; i < export_run->processes.count; i++)
		for (unsigned int place = 0; place < export_run->processes.at[i]->nb_recordings;
		     place++)
			found |= same_file(path,
					   export_run->processes.at[i]->recordings[place].path);
	free(in_trace);
	free(copy);
	return found;
}

void
export_start(void)
{
	static bool started;

	if (started) {
		if (!ferror_unlocked(stdout))
			return;
		/* The errno of that failure may have gone, so fail once more. */
		putchar('\n');
		cli_fail("cannot write the result: %s.",
			 strerror(fflush(stdout) != 0 ? errno : EIO));
	}
	started = true;
	if (output != NULL && is_input(output))
		cli_fail("%s is part of the run. Give -o another name.", output);
	if (output != NULL && freopen(output, "w", stdout) == NULL)
		cli_fail("%s: %s.", output, strerror(errno));
	if (begin_output != NULL)
		begin_output();
}

json_t *
export_interval(const struct row *part, int64_t start, int64_t end)
{
	double ticks = (double)(end - start) / ticks_to_ns(part->lcore, 1);

	return summary_row(export_run, part, (uint64_t)fmin(ticks, 0x1p63), false);
}
