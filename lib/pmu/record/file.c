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
#include <unistd.h>

#include "base/error.h"
#include "base/folders.h"
#include "record/record.h"

/* How much to hold back while the disk is full. */
#define PENDING_MAX (16 << 20)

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
		file->fd = open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
		ret = file->fd < 0 && errno != EEXIST ? -errno : 0;
	}
	if (ret == 0)
		return 0;
	pmu_line_file_close(file);
	return pmu_fail(ret, "cannot make a recording in %s: %s.", dir, strerror(-ret));
}

static int
append_text(const char *text, size_t len, void *arg)
{
	return fwrite(text, 1, len, arg) == len ? 0 : -1;
}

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
		failed |= json_dump_callback(line, append_text, f, JSON_COMPACT) < 0 ||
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
	ret = write_pending(file);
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

void
pmu_line_file_close(struct pmu_line_file *file)
{
	if (file->fd >= 0)
		close(file->fd);
	free(file->pending);
	free(file->path);
	*file = (struct pmu_line_file){ .fd = -1 };
}
