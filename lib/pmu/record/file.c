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
#include "record/record.h"

/* How much to hold back while the disk is full. */
#define PENDING_MAX (16 << 20)

static int
make_folders(const char *dir)
{
	char path[PATH_MAX];

	if ((size_t)snprintf(path, sizeof(path), "%s/", dir) >= sizeof(path))
		return -ENAMETOOLONG;
	for (char *slash = strchr(path + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		if (mkdir(path, 0777) < 0 && errno != EEXIST)
			return -errno;
		*slash = '/';
	}
	return 0;
}

int
pmu_journal_open(struct pmu_journal *journal, const char *dir)
{
	time_t now = time(NULL);
	int ret = make_folders(dir);
	char stamp[32];

	*journal = (struct pmu_journal){ .fd = -1 };
	strftime(stamp, sizeof(stamp), "%Y%m%dT%H%M%SZ", gmtime_r(&now, &(struct tm){ 0 }));
	for (unsigned int n = 0; ret == 0 && journal->fd < 0; n++) {
		free(journal->path);
		if (asprintf(&journal->path, "%s/pmu-%s-%d-%u.jsonl", dir, stamp, getpid(), n) < 0)
			return pmu_fail_nomem();
		journal->fd = open(journal->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
		ret = journal->fd < 0 && errno != EEXIST ? -errno : 0;
	}
	if (ret == 0)
		return 0;
	pmu_journal_close(journal);
	return pmu_fail(ret, "cannot make a recording in %s: %s.", dir, strerror(-ret));
}

static int
append_text(const char *text, size_t len, void *arg)
{
	return fwrite(text, 1, len, arg) == len ? 0 : -1;
}

static int
enqueue(struct pmu_journal *journal, const json_t *lines)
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
		all = realloc(journal->pending, journal->nb_pending + len + 1);
	if (all != NULL) {
		memcpy(all + journal->nb_pending, text, len);
		journal->pending = all;
		journal->nb_pending += len;
	}
	free(text);
	return all != NULL ? 0 : -ENOMEM;
}

static int
write_pending(struct pmu_journal *journal)
{
	size_t done = 0;

	while (done < journal->nb_pending) {
		ssize_t len = pwrite(journal->fd, journal->pending + done,
				     journal->nb_pending - done, journal->size + (off_t)done);
		int err = errno;

		if (len < 0 && err != EINTR)
			return ftruncate(journal->fd, journal->size) < 0 ? -errno : -err;
		done += len > 0 ? len : 0;
	}
	journal->size += (off_t)done;
	free(journal->pending);
	journal->pending = NULL;
	journal->nb_pending = 0;
	return 0;
}

/* Going past RLIMIT_FSIZE raises a signal that would end the application. */
static int
flush(struct pmu_journal *journal)
{
	sigset_t limit, before;
	int ret;

	sigemptyset(&limit);
	sigaddset(&limit, SIGXFSZ);
	pthread_sigmask(SIG_BLOCK, &limit, &before);
	ret = write_pending(journal);
	if (ret == -EFBIG)
		sigtimedwait(&limit, NULL, &(struct timespec){ 0 });
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return ret;
}

int
pmu_journal_add(struct pmu_journal *journal, const json_t *lines)
{
	int ret = journal->nb_pending < PENDING_MAX ? enqueue(journal, lines) : journal->error;
	int written = flush(journal);

	if (written < 0 && journal->error == 0 && journal->size > 0)
		PMU_LOG(ERR, "cannot write %s: %s. The recording will catch up if that is mended.",
			journal->path, strerror(-written));
	journal->error = written;
	return ret;
}

void
pmu_journal_close(struct pmu_journal *journal)
{
	if (journal->fd >= 0)
		close(journal->fd);
	free(journal->pending);
	free(journal->path);
	*journal = (struct pmu_journal){ .fd = -1 };
}
