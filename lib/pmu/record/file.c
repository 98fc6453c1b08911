/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/atomic.h"
#include "base/descriptors.h"
#include "base/error.h"
#include "base/folders.h"
#include "record/record.h"

/* How much to hold back while the disk is full. */
#define PENDING_MAX (16 << 20)
#define HUNG_NS (3 * PMU_NS_PER_S)

static RTE_ATOMIC(uint64_t) writing_since; /* By CLOCK_MONOTONIC, or 0. */

/* It asks no server, so that it returns when the disk does not. */
static int
identify(int fd, uint64_t *device, uint64_t *inode)
{
	struct statx status;

	if (statx(fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_INO, &status) < 0)
		return -errno;
	*device = makedev(status.stx_dev_major, status.stx_dev_minor);
	*inode = status.stx_ino;
	return 0;
}

static bool
is_the_file(const struct pmu_line_file *file, int fd)
{
	uint64_t device = 0, inode = 0;

	return fd >= 0 && identify(fd, &device, &inode) == 0 && device == file->device &&
	       inode == file->inode;
}

/* Returns a descriptor or a negative errno. A recording is worth one even when they are short. */
static int
open_far(const char *path, int flags)
{
	int fd = open(path, flags | O_WRONLY | O_CLOEXEC, 0666);
	int copy = fd >= 0 ? pmu_descriptor_copy_far(fd, NULL) : -errno;

	if (fd < 0)
		return copy;
	if (copy < 0)
		return fd;
	close(fd);
	return copy;
}

/* The application may have closed the descriptor, and given its number to a file of its own. */
static int
reclaim(struct pmu_line_file *file)
{
	int fd;

	if (is_the_file(file, file->fd))
		return 0;
	file->fd = -1;
	fd = open_far(file->path, O_NOFOLLOW | O_NONBLOCK);
	if (fd < 0)
		return fd;
	if (!is_the_file(file, fd)) {
		close(fd);
		return -ESTALE;
	}
	file->fd = fd;
	return 0;
}

int
pmu_line_file_open(struct pmu_line_file *file, const char *dir)
{
	time_t now = time(NULL);
	int ret = pmu_make_folders(dir);
	char stamp[32];

	*file = (struct pmu_line_file){ .fd = -1 };
	strftime(stamp, sizeof(stamp), "%Y%m%dT%H%M%SZ", gmtime_r(&now, &(struct tm){ 0 }));
	for (unsigned int n = 0; ret == 0 && file->fd < 0; n++) {
		free(file->path);
		if (asprintf(&file->path, "%s/pmu-%s-%d-%u.jsonl", dir, stamp, getpid(), n) < 0)
			return pmu_fail_nomem();
		file->fd = open_far(file->path, O_CREAT | O_EXCL);
		ret = file->fd < 0 && file->fd != -EEXIST ? file->fd : 0;
	}
	if (ret == 0)
		ret = identify(file->fd, &file->device, &file->inode);
	if (ret == 0)
		return 0;
	pmu_line_file_close(file);
	return pmu_fail(ret, "cannot make a recording in %s: %s.", dir, strerror(-ret));
}

static int
append_text(const char *text, size_t len, void *arg)
{
	return fwrite_unlocked(text, 1, len, arg) == len ? 0 : -1;
}

/* A line that is a string is its own text. */
static int
enqueue(struct pmu_line_file *file, const json_t *lines)
{
	char *text = NULL, *all = NULL;
	size_t len = 0, i;
	FILE *f = open_memstream(&text, &len);
	bool failed = false;
	const json_t *line;

	if (f == NULL)
		return -ENOMEM;
	json_array_foreach(lines, i, line)
		failed |= (json_is_string(line) ?
				   fputs(json_string_value(line), f) :
				   json_dump_callback(line, append_text, f, JSON_COMPACT)) < 0 ||
			  fputc('\n', f) < 0;
	if (fclose(f) == 0 && !failed && text != NULL)
		all = realloc(file->pending, file->nb_pending + len + 1);
	if (all != NULL) {
		memcpy(all + file->nb_pending, text, len);
		file->pending = all;
		file->nb_pending += len;
	}
	free(text);
	return all != NULL ? 0 : -ENOMEM;
}

static int
write_pending(struct pmu_line_file *file)
{
	size_t done = 0;

	while (done < file->nb_pending) {
		ssize_t len = pwrite(file->fd, file->pending + done, file->nb_pending - done,
				     file->size + (off_t)done);
		int err = errno;

		if (len < 0 && err != EINTR)
			return ftruncate(file->fd, file->size) < 0 ? -errno : -err;
		done += len > 0 ? len : 0;
	}
	file->size += (off_t)done;
	free(file->pending);
	file->pending = NULL;
	file->nb_pending = 0;
	return 0;
}

/* Going past RLIMIT_FSIZE raises a signal that would end the application. */
static int
flush(struct pmu_line_file *file)
{
	sigset_t limit, before;
	int ret;

	sigemptyset(&limit);
	sigaddset(&limit, SIGXFSZ);
	pthread_sigmask(SIG_BLOCK, &limit, &before);
	rte_atomic_store_explicit(&writing_since, pmu_now_ns(CLOCK_MONOTONIC),
				  rte_memory_order_relaxed);
	ret = reclaim(file);
	if (ret == 0)
		ret = write_pending(file);
	rte_atomic_store_explicit(&writing_since, 0, rte_memory_order_relaxed);
	if (ret == -EFBIG)
		sigtimedwait(&limit, NULL, &(struct timespec){ 0 });
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return ret;
}

int
pmu_line_file_add(struct pmu_line_file *file, const json_t *lines)
{
	int ret = file->nb_pending < PENDING_MAX ? enqueue(file, lines) : file->error;
	int written = flush(file);

	if (written < 0 && file->error == 0 && file->size > 0)
		PMU_LOG(ERR, "cannot write %s: %s. The recording will catch up if that is mended.",
			file->path, strerror(-written));
	file->error = written;
	return ret;
}

bool
pmu_line_file_is_hung(void)
{
	uint64_t since = rte_atomic_load_explicit(&writing_since, rte_memory_order_relaxed);

	return since != 0 && pmu_now_ns(CLOCK_MONOTONIC) > since + HUNG_NS;
}

void
pmu_line_file_let_go(struct pmu_line_file *file)
{
	if (is_the_file(file, file->fd))
		close(file->fd);
	file->fd = -1;
}

void
pmu_line_file_close(struct pmu_line_file *file)
{
	pmu_line_file_let_go(file);
	free(file->pending);
	free(file->path);
	*file = (struct pmu_line_file){ .fd = -1 };
}
