/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * usage: dpdk-test-store FOLDER SIZE AGE [KILL_AT]
 *
 * The library's writer, with no EAL and no clock of its own. Its input is a header and then batches
 * of lines, each of which ends with an empty line. A limit of "-" is none. It prints "added" for
 * each batch, and at the end the most that the folder held and the number of steps on the disk. It
 * kills itself in the step whose number is KILL_AT, after half of it if that is a write. With
 * STRIDE in its environment, each step of tidying is tried with its first allocation failing, then
 * with the one so many later, and so on until it gets through. With ROBBED, every other segment is
 * deleted between its making and its locking, as another process may do after a long delay.
 */

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <rte_common.h>

#include "store/store.h"

static const char *folder;
static long steps, kill_at;
static long long peak;
static long until_fault; /* Allocations. */

static void
step(void)
{
	if (++steps == kill_at)
		raise(SIGKILL);
}

/* The folder is at its fullest just before something is renamed or deleted. */
static void
measure(void)
{
	DIR *dir = opendir(folder);
	const struct dirent *entry;
	struct stat status;
	long long size = 0;

	while (dir != NULL && (entry = readdir(dir)) != NULL)
		if (fstatat(dirfd(dir), entry->d_name, &status, 0) == 0 && S_ISREG(status.st_mode))
			size += status.st_size;
	if (dir != NULL)
		closedir(dir);
	peak = RTE_MAX(peak, size);
}

#define WRAP(type, name, ...) \
	type __real_##name(__VA_ARGS__); \
	type __wrap_##name(__VA_ARGS__); \
	type __wrap_##name(__VA_ARGS__)

WRAP(ssize_t, pwrite64, int fd, const void *data, size_t size, off_t at)
{
	if (steps + 1 == kill_at)
		__real_pwrite64(fd, data, size / 2, at);
	step();
	return __real_pwrite64(fd, data, size, at);
}

WRAP(int, openat64, int dir, const char *path, int flags, mode_t mode)
{
	if (flags & O_CREAT)
		step();
	return __real_openat64(dir, path, flags, mode);
}

WRAP(int, open64, const char *path, int flags, mode_t mode)
{
	static unsigned int segments;
	int fd = __wrap_openat64(AT_FDCWD, path, flags, mode);

	if ((flags & O_CREAT) && getenv("ROBBED") != NULL && segments++ % 2 == 1)
		unlink(path);
	return fd;
}

/* Only a power cut could tell, and thousands of real ones would take minutes. */
WRAP(int, fdatasync, int fd __rte_unused)
{
	return 0;
}

WRAP(int, renameat, int dir, const char *path, int new_dir, const char *new_path)
{
	measure();
	step();
	return __real_renameat(dir, path, new_dir, new_path);
}

WRAP(int, unlinkat, int dir, const char *path, int flags)
{
	if (faccessat(dir, path, F_OK, 0) == 0)
		step();
	return __real_unlinkat(dir, path, flags);
}

static bool
is_faulty(void)
{
	if (until_fault == 0 || --until_fault > 0)
		return false;
	errno = ENOMEM;
	return true;
}

WRAP(void *, malloc, size_t size)
{
	return is_faulty() ? NULL : __real_malloc(size);
}

WRAP(void *, calloc, size_t count, size_t size)
{
	return is_faulty() ? NULL : __real_calloc(count, size);
}

WRAP(void *, realloc, void *old, size_t size)
{
	return is_faulty() ? NULL : __real_realloc(old, size);
}

WRAP(void *, reallocarray, void *old, size_t count, size_t size)
{
	return is_faulty() ? NULL : __real_reallocarray(old, count, size);
}

static int
tidy(struct pmu_store *store)
{
	long stride = strtol(getenv("STRIDE") ?: "0", NULL, 10), nth = stride > 0;
	int ret;

	do {
		until_fault = nth;
		nth += stride;
		ret = pmu_store_tidy(store);
	} while (ret == -ENOMEM && stride > 0 && until_fault == 0);
	until_fault = 0;
	return ret;
}

static void
check(int ret)
{
	if (ret < 0)
		printf("error %s\n", pmu_store_strerror(ret));
}

int
main(int argc, char **argv)
{
	struct pmu_limits limits = { 0 };
	struct pmu_store *store = NULL;
	json_t *lines = json_array();
	char *text = NULL;
	size_t room = 0;
	ssize_t len;
	int ret;

	if (argc < 4 ||
	    (strcmp(argv[2], "-") != 0 && pmu_limits_set_size(&limits, argv[2]) != NULL) ||
	    (strcmp(argv[3], "-") != 0 && pmu_limits_set_age(&limits, argv[3]) != NULL))
		return 2;
	folder = argv[1];
	kill_at = argc > 4 ? strtol(argv[4], NULL, 10) : 0;
	setlinebuf(stdout);
	json_set_alloc_funcs(__wrap_malloc, free);
	while ((len = getline(&text, &room, stdin)) > 0) {
		if (len > 1) {
			bool is_object =
				store == NULL || strncmp(text, "{\"type\":\"interval\"", 18) == 0;

			json_array_append_new(lines, is_object ?
							     json_loads(text, 0, NULL) :
							     json_stringn_nocheck(text, len - 1));
			continue;
		}
		check(store == NULL ? pmu_store_open(&store, folder, lines, &limits) :
				      pmu_store_add(store, lines));
		if (store == NULL)
			break;
		check(pmu_store_error(store));
		json_array_clear(lines);
		puts("added");
		while ((ret = tidy(store)) > 0)
			continue;
		check(ret);
	}
	if (store != NULL)
		check(pmu_store_flush(store));
	measure();
	printf("peak %lld\nsteps %ld\n", peak, steps);
	pmu_store_close(store);
	json_decref(lines);
	free(text);
	return 0;
}
