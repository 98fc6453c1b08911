/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * A DPDK process is known by the name of EAL's interrupt thread, which any user may read. Its
 * socket is the one among its descriptors that listens under telemetry's name, so neither its
 * arguments nor its environment need be understood, and a stale file is never taken for it.
 */

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <rte_string_fns.h>

#include "telemetry/find.h"
#include "telemetry/socket.h"
#include "text.h"

#define SOCKET_NAME "dpdk_telemetry.v2"
#define MAX_LINKS 40
#define UNIX_LISTENS 0x10000 /* Among the flags of /proc/net/unix. */

const char *
runtime_folder(void)
{
	if (getenv("RUNTIME_DIRECTORY") != NULL)
		return getenv("RUNTIME_DIRECTORY");
	if (getuid() == 0)
		return "/var/run";
	return getenv("XDG_RUNTIME_DIR") != NULL ? getenv("XDG_RUNTIME_DIR") : "/tmp";
}

static FILE *
open_proc(pid_t id, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", id, name);
	return fopen(path, "re");
}

/* What follows the key in the first line that starts with it, or "". */
static const char *
proc_line(pid_t id, const char *name, const char *key, char line[static 128])
{
	FILE *f = open_proc(id, name);
	bool found = false;

	while (f != NULL && !found && fgets(line, 128, f) != NULL)
		found = strncmp(line, key, strlen(key)) == 0;
	if (f != NULL)
		fclose(f);
	if (!found)
		return "";
	line[strcspn(line, "\n")] = '\0';
	return line + strlen(key);
}

static DIR *
open_proc_folder(pid_t id, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", id, name);
	return opendir(path);
}

/* The next entry that is a number above 0, or 0 at the end. */
static pid_t
next_id(DIR *folder)
{
	const struct dirent *entry;
	pid_t id = 0;

	while (id <= 0 && folder != NULL && (entry = readdir(folder)) != NULL)
		id = (pid_t)strtol(entry->d_name, NULL, 10);
	return RTE_MAX(id, 0);
}

/* Its name changed in DPDK 23.11. 0 if there is none. */
static pid_t
interrupt_thread(pid_t pid)
{
	DIR *tasks = open_proc_folder(pid, "task");
	char line[128];
	pid_t tid;

	while ((tid = next_id(tasks)) != 0) {
		const char *name = tid != pid ? proc_line(tid, "comm", "", line) : "";

		if (strcmp(name, "eal-intr-thread") == 0 || strcmp(name, "dpdk-intr") == 0)
			break;
	}
	if (tasks != NULL)
		closedir(tasks);
	return tid;
}

/* Take the path, and what it tells, if it is like FOLDER/PREFIX/dpdk_telemetry.v2:N. */
static bool
take_path(struct application *application, const char *path)
{
	const char *name = strrchr(path, '/'), *rest, *prefix;

	if (name == NULL || strncmp(name + 1, SOCKET_NAME, strlen(SOCKET_NAME)) != 0)
		return false;
	rest = name + 1 + strlen(SOCKET_NAME);
	if (*rest != '\0' && *rest != ':')
		return false;
	prefix = memrchr(path, '/', name - path);
	prefix = prefix != NULL ? prefix + 1 : path;
	snprintf(application->prefix, sizeof(application->prefix), "%.*s", (int)(name - prefix),
		 prefix);
	text_mend(application->prefix);
	application->instance = *rest == ':' ? strtoul(rest + 1, NULL, 10) : 0;
	strlcpy(application->path, path, sizeof(application->path));
	return true;
}

static bool
holds_socket(DIR *descriptors, unsigned long inode)
{
	const struct dirent *entry;
	char wanted[48];

	snprintf(wanted, sizeof(wanted), "socket:[%lu]", inode);
	rewinddir(descriptors);
	while ((entry = readdir(descriptors)) != NULL) {
		char link[sizeof(wanted)] = "";

		if (readlinkat(dirfd(descriptors), entry->d_name, link, sizeof(link) - 1) > 0 &&
		    strcmp(link, wanted) == 0)
			return true;
	}
	return false;
}

/* The table is that of the process's own network namespace. */
static bool
find_listener(struct application *application, DIR *descriptors)
{
	FILE *table = open_proc(application->tid, "net/unix");
	struct application found = *application;
	bool has_found = false;
	char line[512];

	while (table != NULL && !has_found && fgets(line, sizeof(line), table) != NULL) {
		char *words[8], *rest = line;

		/* The address, two counts, the flags, the type, the state, the inode, the path. */
		line[strcspn(line, "\n")] = '\0';
		for (size_t i = 0; i + 1 < RTE_DIM(words); i++)
			words[i] = strtok_r(rest, " ", &rest) ?: rest;
		words[7] = rest;
		has_found = (strtoul(words[3], NULL, 16) & UNIX_LISTENS) &&
			    take_path(&found, words[7]) &&
			    holds_socket(descriptors, strtoul(words[6], NULL, 10));
	}
	if (table != NULL)
		fclose(table);
	if (has_found)
		*application = found;
	return has_found;
}

static int
open_path(const char *path)
{
	int fd = open(path, O_PATH | O_CLOEXEC);

	return fd >= 0 ? fd : -errno;
}

/* Where a thread's own paths of this kind start. */
static int
open_start(pid_t tid, const char *path)
{
	char start[64];

	snprintf(start, sizeof(start), "/proc/%d/%s", tid, path[0] == '/' ? "root" : "cwd");
	return open_path(start);
}

/*
 * In a container /var/run is a link to /run, which must not lead to the machine's own. openat2()
 * could see to that, but systemd denies it to a hardened service.
 */
static int
open_as_thread(pid_t tid, const char *whole)
{
	char *path = cli_format("%s", whole), *rest = path;
	int fd = open_start(tid, path), links = 0;

	while (fd >= 0 && *(rest += strspn(rest, "/")) != '\0') {
		char *name = strsep(&rest, "/"), *old = path, link[PATH_MAX] = "";
		int next;

		rest = rest ?: strchr(name, '\0');
		if (readlinkat(fd, name, link, sizeof(link) - 1) <= 0) {
			next = openat(fd, name, O_PATH | O_CLOEXEC | O_NOFOLLOW);
			next = next >= 0 ? next : -errno;
		} else if (++links > MAX_LINKS) {
			next = -ELOOP;
		} else {
			next = link[0] == '/' ? open_start(tid, link) : fd;
			rest = path = cli_format("%s/%s", link, rest);
			free(old);
		}
		if (next != fd)
			close(fd);
		fd = next;
	}
	free(path);
	return fd;
}

int
application_open(const struct application *application)
{
	if (application->pid == 0 || application->is_local)
		return open_path(application->path);
	return open_as_thread(application->tid, application->path);
}

static enum reach
look_at_socket(struct application *application)
{
	int fd = application_open(application), ret = fd;
	struct stat status;

	if (fd >= 0) {
		ret = fstat(fd, &status) < 0 ? -errno : socket_probe(fd);
		close(fd);
	}
	if (fd < 0 || ret < 0)
		return ret == -EACCES || ret == -EPERM ? REACH_DENIED : REACH_UNLINKED;
	application->device = status.st_dev;
	application->inode = status.st_ino;
	return REACH_OPEN;
}

static enum reach
look_at_process(struct application *application)
{
	char line[128], root[64];
	struct stat status;
	DIR *descriptors;
	bool listens;

	application->tid = interrupt_thread(application->pid);
	if (application->tid == 0)
		return REACH_NOT_DPDK;
	strlcpy(application->program, proc_line(application->pid, "comm", "", line),
		sizeof(application->program));
	text_mend(application->program);
	/* Root may list any process's descriptors, but needs CAP_SYS_PTRACE to follow them. */
	snprintf(root, sizeof(root), "/proc/%d/root", application->tid);
	descriptors = stat(root, &status) == 0 ? open_proc_folder(application->tid, "fd") : NULL;
	if (descriptors == NULL)
		return errno == EACCES || errno == EPERM ? REACH_DENIED : REACH_GONE;
	listens = find_listener(application, descriptors);
	closedir(descriptors);
	return listens ? look_at_socket(application) : REACH_NO_TELEMETRY;
}

static char
state_of(pid_t id)
{
	char line[128];

	return proc_line(id, "status", "State:\t", line)[0];
}

void
application_of(pid_t pid, struct application *application)
{
	char line[128];
	pid_t leader = (pid_t)strtol(proc_line(pid, "status", "Tgid:", line), NULL, 10);

	*application = (struct application){ .pid = leader > 0 ? leader : pid };
	application->reach = leader > 0 ? look_at_process(application) : REACH_GONE;
	if (application->reach == REACH_NOT_DPDK && state_of(leader) == 'Z')
		application->reach = REACH_GONE;
}

bool
application_is_stopped(const struct application *application)
{
	char state = application->tid != 0 ? state_of(application->tid) : '\0';

	return state == 'T' || state == 't';
}

/* Its process may be in another container, or hide its descriptors, as one with capabilities does.
 */
static void
add_local(struct applications *found, const char *path)
{
	struct application local = { .is_local = true };

	if (!take_path(&local, path) || look_at_socket(&local) != REACH_OPEN)
		return;
	for (size_t i = 0; i < found->all.count; i++) {
		struct application *known = found->all.at[i];

		if (known->device == local.device && known->inode == local.inode) {
			known->is_local = true;
			strlcpy(known->path, path, sizeof(known->path));
			return;
		}
	}
	*(LIST_NEW(found->all)) = local;
}

static void
add_all_local(struct applications *found)
{
	char *pattern = NULL;
	glob_t paths = { 0 };

	for (const char *c = runtime_folder(); *c != '\0'; c++)
		cli_extend(&pattern, "%s%c", strchr("*?[\\", *c) != NULL ? "\\" : "", *c);
	cli_extend(&pattern, "/dpdk/*/" SOCKET_NAME "*");
	glob(pattern, 0, NULL, &paths);
	for (size_t i = 0; i < paths.gl_pathc; i++)
		add_local(found, paths.gl_pathv[i]);
	globfree(&paths);
	free(pattern);
}

void
applications_find(struct applications *found)
{
	DIR *processes = opendir("/proc");

	for (pid_t pid; (pid = next_id(processes)) != 0;) {
		struct application application = { .pid = pid };

		application.reach = look_at_process(&application);
		if (application.reach != REACH_NOT_DPDK && application.reach != REACH_GONE)
			*(LIST_NEW(found->all)) = application;
	}
	if (processes != NULL)
		closedir(processes);
	add_all_local(found);
}

const char *
application_obstacle(const struct application *application)
{
	static const char *const words[] = {
		[REACH_OPEN] = "",
		[REACH_GONE] = "is not running",
		[REACH_NOT_DPDK] = "is not a DPDK process, or has not started EAL yet",
		[REACH_DENIED] = "is closed to this user. Run this as its own user, or as root",
		[REACH_NO_TELEMETRY] = "has no telemetry: it is a secondary process, has "
				       "--no-telemetry, or is still starting",
		[REACH_UNLINKED] = "cannot be reached: its telemetry socket has been deleted",
	};

	return words[application->reach];
}

char *
application_name(const struct application *application)
{
	if (application->pid == 0)
		return cli_format("the process at %s", application->path);
	if (application->program[0] == '\0')
		return cli_format("pid %d", application->pid);
	return cli_format("%s (pid %d%s%s)", application->program, application->pid,
			  application->prefix[0] != '\0' ? ", prefix " : "", application->prefix);
}
