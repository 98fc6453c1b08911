/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "store/io.h"
#include "store/live.h"

/* With O_APPEND, a write that comes just after a truncation leaves no hole to hide that. */
#define FLAGS (O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK)

/* It asks no server, so that it returns when the disk does not. */
static int
look(int fd, const char *path, struct statx *status)
{
	return statx(fd, path, AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW | AT_STATX_DONT_SYNC,
		     STATX_INO | STATX_SIZE | STATX_TYPE | STATX_NLINK, status) < 0 ?
		       -errno :
		       0;
}

static bool
is_same(const struct pmu_live *live, const struct statx *status)
{
	return makedev(status->stx_dev_major, status->stx_dev_minor) == live->device &&
	       status->stx_ino == live->inode;
}

static bool
is_the_file(const struct pmu_live *live, int fd, struct statx *status)
{
	return fd >= 0 && look(fd, "", status) == 0 && is_same(live, status);
}

static int
lock(const struct pmu_live *live, int fd)
{
	return live->is_segment && flock(fd, LOCK_EX | LOCK_NB) < 0 ? -errno : 0;
}

int
pmu_live_create(struct pmu_live *live, const char *path, bool reuses)
{
	char *copy = strdup(path);
	int fd = copy != NULL ?
			 pmu_open_far(AT_FDCWD, path, FLAGS | O_CREAT | (reuses ? 0 : O_EXCL)) :
			 -ENOMEM;
	struct statx status = { 0 };
	int ret = fd < 0 ? fd : lock(live, fd) ?: look(fd, "", &status);

	/* After a long delay before the lock, a process that tidies may have taken it for waste. */
	if (ret == -EWOULDBLOCK || ret == -ELOOP || ret == -EISDIR || ret == -ENXIO ||
	    (reuses && ret == -EACCES) ||
	    (ret == 0 && (!S_ISREG(status.stx_mode) || status.stx_size > 0 ||
			  (live->is_segment && status.stx_nlink == 0))))
		ret = -EEXIST;
	if (ret < 0) {
		if (fd >= 0)
			close(fd);
		free(copy);
		return ret;
	}
	free(live->path);
	*live = (struct pmu_live){ .fd = fd,
				   .device = makedev(status.stx_dev_major, status.stx_dev_minor),
				   .inode = status.stx_ino,
				   .is_segment = live->is_segment,
				   .is_open = true,
				   .path = copy };
	return 0;
}

/* The application may have closed the descriptor, and given its number to a file of its own. */
static int
reclaim(struct pmu_live *live, struct statx *status)
{
	int fd;

	if (is_the_file(live, live->fd, status))
		return 0;
	live->fd = -1;
	fd = pmu_open_far(AT_FDCWD, live->path, FLAGS);
	if (fd < 0)
		return fd == -ENOENT ? -ESTALE : fd;
	if (!is_the_file(live, fd, status) || lock(live, fd) < 0) {
		close(fd);
		return -ESTALE;
	}
	live->fd = fd;
	return 0;
}

int
pmu_live_check(struct pmu_live *live)
{
	struct statx status = { 0 };
	int ret = reclaim(live, &status);
	bool is_cut = (off_t)status.stx_size < live->size;

	if (ret < 0 || (is_cut && status.stx_size > 0))
		return ret ?: -ESTALE;
	live->size = (off_t)status.stx_size;
	/* A process that has given up its user may be unable to look, and must still write. */
	ret = look(AT_FDCWD, live->path, &status);
	if (ret == -ENOENT || (ret == 0 && !is_same(live, &status)))
		return is_cut ? -ESTALE : -ENOENT;
	return is_cut ? -ENODATA : 0;
}

int
pmu_live_append(struct pmu_live *live, const char *text, size_t len)
{
	int ret = pmu_write_all(live->fd, text, len, live->size);

	if (ret == 0)
		live->size += (off_t)len;
	else if (ftruncate(live->fd, live->size) < 0)
		ret = -errno;
	return ret;
}

void
pmu_live_close(struct pmu_live *live, const char *last_line)
{
	struct statx status;

	if (live->is_open && is_the_file(live, live->fd, &status)) {
		if (last_line != NULL && live->size > 0 && (off_t)status.stx_size == live->size)
			pmu_live_append(live, last_line, strlen(last_line));
		/* A child that was forked without our handlers may still have the descriptor. */
		if (live->is_segment)
			flock(live->fd, LOCK_UN);
	}
	pmu_live_let_go(live);
}

void
pmu_live_let_go(struct pmu_live *live)
{
	struct statx status;

	if (live->is_open && is_the_file(live, live->fd, &status))
		close(live->fd);
	live->is_open = false;
}
