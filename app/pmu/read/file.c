/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "read/input.h"

FILE *
input_open(struct run *run, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0) {
		run_fail(run, "%s: %s.", path, strerror(errno));
	} else if (!S_ISREG(status.st_mode)) {
		run_fail(run, "%s: this is not a regular file.", path);
	} else {
		return cli_need(fdopen(fd, "r"));
	}
	if (fd >= 0)
		close(fd);
	return NULL;
}
