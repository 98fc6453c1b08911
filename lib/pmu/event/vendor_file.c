/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Finding and reading the files that a user has fetched from a vendor. */

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "event/vendor.h"

#define BOM "\xef\xbb\xbf"

static int
read_all(int fd, const char *path, char *text, size_t *len)
{
	size_t size = *len;
	ssize_t got = 1;

	for (*len = 0; *len < size && got > 0; *len += got)
		if ((got = read(fd, text + *len, size - *len)) < 0)
			return pmu_file_unreadable(path, errno);
	text[*len] = '\0';
	if (strlen(text) != *len)
		return pmu_fail(-EIO, "%s is damaged: it has a zero byte, so it is no UTF-8 text.",
				path);
	if (strncmp(text, BOM, strlen(BOM)) == 0) {
		*len -= strlen(BOM);
		memmove(text, text + strlen(BOM), *len + 1);
	}
	return 0;
}

int
pmu_vendor_file_read(const char *path, size_t *room, const char *limit, char **text, size_t *len)
{
	/* O_NONBLOCK, since opening a pipe would wait for a writer. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), ret;
	struct stat status;

	*text = NULL;
	if (fd < 0)
		return pmu_file_unreadable(path, errno);
	if (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode)) {
		ret = pmu_fail(-EIO, "%s is not a regular file.", path);
	} else if ((uint64_t)status.st_size > *room) {
		ret = pmu_fail(-EIO, "%s is too large: %s.", path, limit);
	} else {
		*len = status.st_size;
		*room -= *len;
		*text = malloc(*len + 1);
		ret = *text != NULL ? read_all(fd, path, *text, len) : pmu_fail_nomem();
	}
	close(fd);
	if (ret < 0) {
		free(*text);
		*text = NULL;
	}
	return ret;
}

int
pmu_vendor_file_find(glob_t *found, const char *folder, const char *pattern)
{
	char whole[3 * PATH_MAX], *at = whole;
	int ret;

	for (const char *c = folder; *c != '\0' && c < folder + PATH_MAX; *at++ = *c++)
		if (strchr("*?[]{},\\", *c) != NULL)
			*at++ = '\\';
	snprintf(at, PATH_MAX, "%s", pattern);
	ret = glob(whole, GLOB_BRACE | (found->gl_pathc > 0 ? GLOB_APPEND : 0), NULL, found);
	return ret == GLOB_NOSPACE ? pmu_fail_nomem() : 0;
}
