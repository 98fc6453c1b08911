/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Reaching a process's dormant plugin. base/dormant.h has the protocol. */

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/dormant.h"
#include "base/proc.h"
#include "record/record.h"

static bool
is_plugins(DIR *folder, const char *name)
{
	static const char end[] = "/" PMU_DORMANT_FILE " (deleted)";
	char target[PATH_MAX];
	ssize_t size = readlinkat(dirfd(folder), name, target, sizeof(target));

	return size >= (ssize_t)strlen(end) &&
	       memcmp(target + size - strlen(end), end, strlen(end)) == 0;
}

int
dormant_find(const struct application *application)
{
	char *path = cli_format("/proc/%d/task/%d/fd", application->pid, application->tid);
	DIR *folder = opendir(path);
	const struct dirent *entry;
	int fd = -1;

	free(path);
	if (folder == NULL)
		return -1;
	while (fd < 0 && (entry = readdir(folder)) != NULL)
		if (is_plugins(folder, entry->d_name))
			fd = openat(dirfd(folder), entry->d_name, O_PATH | O_CLOEXEC);
	closedir(folder);
	return fd;
}

/*
 * Another user namespace may have no name for root, and its plugin cannot then tell root from a
 * stranger. So root calls as that namespace's root, or if it has none as the process's user.
 */
static uid_t
uid_known_to(pid_t pid)
{
	struct stat ours, theirs;
	char path[64], text[256], *rest;
	uid_t uid;
	FILE *map;

	snprintf(path, sizeof(path), "/proc/%d/ns/user", pid);
	if (geteuid() != 0 || stat("/proc/self/ns/user", &ours) < 0 || stat(path, &theirs) < 0 ||
	    ours.st_ino == theirs.st_ino)
		return geteuid();
	snprintf(path, sizeof(path), "/proc/%d/status", pid);
	uid = (uid_t)strtoul(pmu_proc_field(path, "Uid", text, sizeof(text)), NULL, 10);
	snprintf(path, sizeof(path), "/proc/%d/uid_map", pid);
	map = fopen(path, "re");
	while (map != NULL && fgets(text, sizeof(text), map) != NULL)
		if (strtoul(text, &rest, 10) == 0)
			uid = (uid_t)strtoul(rest, NULL, 10);
	if (map != NULL)
		fclose(map);
	return uid;
}

static int
connect_as(int fd, int file, uid_t uid)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int dumpable = prctl(PR_GET_DUMPABLE), ret;
	uid_t own = geteuid();

	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d", file);
	if (seteuid(uid) < 0)
		return -errno;
	ret = connect(fd, (struct sockaddr *)&address, sizeof(address)) < 0 ? -errno : 0;
	if (seteuid(own) < 0)
		cli_fail("cannot become user %u again: %s.", own, strerror(errno));
	prctl(PR_SET_DUMPABLE, dumpable);
	return ret;
}

int
dormant_connect(pid_t pid, int file)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	int ret = fd < 0 ? -errno : connect_as(fd, file, uid_known_to(pid));
	struct ucred peer = { 0 };

	/* A process must not be able to lead us to a socket of somebody else's. */
	if (ret == 0 &&
	    (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) }) < 0 ||
	     peer.pid != pid))
		ret = -EPROTO;
	if (ret < 0 && fd >= 0)
		close(fd);
	return ret < 0 ? ret : fd;
}
