/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Which package has a build's debug file, by the lists of files that dpkg keeps. */

#include <glob.h>
#include <string.h>

#include "symbols/object.h"

/* A package may list a file under /lib that is under /usr/lib. */
static const char *
without_usr(const char *path)
{
	return strncmp(path, "/usr/", strlen("/usr/")) == 0 ? path + strlen("/usr") : path;
}

static bool
lists(const char *list, const char *path)
{
	FILE *file = fopen(list, "re");
	bool found = false;
	char *line = NULL;
	size_t room;

	while (file != NULL && !found && getline(&line, &room, file) > 0) {
		line[strcspn(line, "\n")] = '\0';
		found = strcmp(without_usr(line), without_usr(path)) == 0;
	}
	free(line);
	if (file != NULL)
		fclose(file);
	return found;
}

char *
build_debug_package(const struct build *build)
{
	char *package = NULL;
	glob_t found;

	if (build->path[0] != '/' || glob("/var/lib/dpkg/info/*.list", 0, NULL, &found) != 0)
		return NULL;
	for (size_t i = 0; package == NULL && i < found.gl_pathc; i++) {
		char *name = basename(found.gl_pathv[i]);

		if (!lists(found.gl_pathv[i], build->path))
			continue;
		/* NAME.list or NAME:ARCH.list */
		*strrchr(name, '.') = '\0';
		*strchrnul(name, ':') = '\0';
		package = cli_format("%s-%s", name, strcmp(name, "libc6") == 0 ? "dbg" : "dbgsym");
	}
	globfree(&found);
	return package;
}
