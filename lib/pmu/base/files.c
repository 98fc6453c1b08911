/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "base/tuning.h"

int
pmu_file_unreadable(const char *path, int err)
{
	if (err == ENOMEM)
		return pmu_fail_nomem();
	if (err == EMFILE || err == ENFILE)
		return pmu_fail(-EMFILE,
				"cannot read %s: out of file descriptors (RLIMIT_NOFILE). "
				"Raise the limit with \"ulimit -n\".",
				path);
	return pmu_fail(err == EACCES ? -EACCES : -EIO, "cannot read %s: %s.", path, strerror(err));
}

static int
is_name(const struct dirent *entry)
{
	static const char *const attributes[] = { ".scale", ".unit", ".snapshot", ".per-pkg" };
	const char *dot = strrchr(entry->d_name, '.');

	for (size_t i = 0; dot != NULL && i < RTE_DIM(attributes); i++)
		if (strcmp(dot, attributes[i]) == 0)
			return 0;
	return entry->d_name[0] != '.';
}

void
pmu_dir_free(struct pmu_dir *dir)
{
	for (int i = 0; i < dir->count; i++)
		free(dir->entries[i]);
	free(dir->entries);
	*dir = (struct pmu_dir){ 0 };
}

int
pmu_dir_list(struct pmu_dir *dir, const char *path)
{
	int count = scandir(path, &dir->entries, is_name, versionsort);

	if (count < 0 && errno != ENOENT && errno != ENOTDIR)
		return pmu_file_unreadable(path, errno);
	dir->count = RTE_MAX(count, 0);
	dir->listed = true;
	return 0;
}

const char *
pmu_dir_find(const struct pmu_dir *dir, const char *name)
{
	const char *found = NULL;

	for (int i = 0; i < dir->count; i++) {
		const char *entry = dir->entries[i]->d_name;

		if (strcmp(entry, name) == 0 || (found == NULL && pmu_name_equal(entry, name)))
			found = entry;
	}
	return found;
}

int
pmu_file_damaged(const struct pmu_file *file, const char *expected)
{
	return pmu_fail(-EIO, "%s is damaged: expected %s, found \"%.60s\".", file->path, expected,
			file->text);
}

int
pmu_file_read(struct pmu_file *file)
{
	/* O_NONBLOCK, in case a copied tree has a pipe where a file should be. */
	int fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	ssize_t len = fd < 0 ? -1 : read(fd, file->text, sizeof(file->text));
	int err = errno;

	if (fd >= 0)
		close(fd);
	if (len < 0) {
		int ret = pmu_file_unreadable(file->path, err);

		return err == ENOENT || err == ENOTDIR ? -ENOENT : ret;
	}
	file->text[RTE_MIN((size_t)len, sizeof(file->text) - 1)] = '\0';
	if (strlen(file->text) != (size_t)len)
		return pmu_file_damaged(file, "a line of text");
	while (len > 0 && strchr(" \t\r\n", file->text[len - 1]) != NULL)
		file->text[--len] = '\0';
	return 0;
}

int
pmu_file_number(const struct pmu_file *file, uint64_t *value)
{
	const char *end = pmu_parse_number(file->text, value);

	return end != NULL && *end == '\0' ? 0 : pmu_file_damaged(file, "a number");
}

int
pmu_file_cpus(const struct pmu_file *file, cpu_set_t *cpus)
{
	if (!pmu_cpus_from_list(file->text, cpus))
		return pmu_file_damaged(file, "a list of CPUs such as 0-3,8");
	return 0;
}
