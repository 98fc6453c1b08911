/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <rte_common.h>
#include <rte_eal.h>

#include "base/clock.h"
#include "base/descriptors.h"
#include "base/dormant.h"
#include "base/json.h"
#include "channel.h"

/* How often to make sure that the application has not closed the socket. */
#define CHECK_MS 10000
/* After a refusal or a failure, so that neither can keep this thread busy. */
#define REST_MS 10
#define USUAL_OVERFLOW_UID 65534

/* The application may close a descriptor of ours, and use its number again. */
static struct kept {
	int fd;
	dev_t device;
	ino_t inode;
} listener = { -1 }, socket_file = { -1 }, client = { -1 };

/* It takes the descriptor over, which may be -1 with errno set. */
static bool
keep(struct kept *kept, int fd)
{
	struct stat status = { 0 };

	if (fd < 0)
		return false;
	fstat(fd, &status);
	*kept = (struct kept){ pmu_descriptor_copy_far(fd, NULL), status.st_dev, status.st_ino };
	close(fd);
	errno = EMFILE;
	return kept->fd >= 0;
}

/* -1 if it is ours no longer. */
static int
fd_of(const struct kept *kept)
{
	struct stat status;

	return kept->fd >= 0 && fstat(kept->fd, &status) == 0 && status.st_dev == kept->device &&
			       status.st_ino == kept->inode ?
		       kept->fd :
		       -1;
}

static void
let_go(struct kept *kept)
{
	if (fd_of(kept) >= 0)
		close(kept->fd);
	kept->fd = -1;
}

/*
 * Anyone may write to the file, since the process may yet change its user. Only those who may look
 * into the process can reach it, as it is made in a folder of its own and is deleted at once.
 */
static int
listen_in(const char *parent)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	char folder[sizeof(address.sun_path) - sizeof(PMU_DORMANT_FILE)];
	const char *path = address.sun_path;
	int error = 0;

	let_go(&listener);
	let_go(&socket_file);
	if (snprintf(folder, sizeof(folder), "%s/pmu-XXXXXX", parent) >= (int)sizeof(folder))
		return ENAMETOOLONG;
	if (mkdtemp(folder) == NULL)
		return errno;
	snprintf(address.sun_path, sizeof(address.sun_path), "%s/" PMU_DORMANT_FILE, folder);
	if (!keep(&listener, socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) ||
	    bind(listener.fd, (struct sockaddr *)&address, sizeof(address)) < 0 ||
	    chmod(path, 0666) < 0 || listen(listener.fd, 16) < 0 ||
	    !keep(&socket_file, open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC)))
		error = errno;
	unlink(path);
	rmdir(folder);
	if (error != 0)
		let_go(&listener);
	return error;
}

const char *
host_channel_open(void)
{
	const char *const parents[] = { rte_eal_get_runtime_dir(), "/tmp", "/dev/shm" };
	static char problem[160];
	int error = ENOENT;

	for (size_t i = 0; error != 0 && i < RTE_DIM(parents); i++)
		error = parents[i][0] == '/' ? listen_in(parents[i]) : error;
	snprintf(problem, sizeof(problem),
		 "the dormant plugin can make no socket in EAL's folder, /tmp or /dev/shm: %s.",
		 strerror(error));
	return error != 0 ? problem : NULL;
}

/* The sum of the last column of a file of numbers, or the default if it cannot be read. */
static uint64_t
sum_of(const char *path, unsigned int nb_columns, uint64_t otherwise)
{
	FILE *f = fopen(path, "re");
	uint64_t sum = 0;
	char word[16];

	if (f == NULL)
		return otherwise;
	for (unsigned int i = 1; fscanf(f, "%15s", word) == 1; i++)
		sum += i % nb_columns == 0 ? strtoull(word, NULL, 10) : 0;
	fclose(f);
	return sum;
}

/* Every user whom this user namespace lacks is shown with one id, which may be the process's own.
 */
static bool
is_sure(uid_t uid)
{
	return uid != sum_of("/proc/sys/kernel/overflowuid", 1, USUAL_OVERFLOW_UID) ||
	       sum_of("/proc/self/uid_map", 3, 0) == UINT32_MAX;
}

/* A process that could take another id back is not its present user's to command. */
static bool
is_permitted(int fd)
{
	socklen_t size = sizeof(struct ucred);
	uid_t real, effective, saved;
	struct ucred peer;

	return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
	       getresuid(&real, &effective, &saved) == 0 && is_sure(peer.uid) &&
	       (peer.uid == 0 || (peer.uid == real && real == effective && real == saved));
}

static void
refuse(int fd, const char *why)
{
	json_t *line = json_pack("{so}", "refused", pmu_json_text(why));
	char text[1024];
	size_t size = json_dumpb(line, text, sizeof(text) - 2, JSON_COMPACT);

	if (size > 0 && size <= sizeof(text) - 2) {
		text[size] = text[size + 1] = '\n';
		send(fd, text, size + 2, MSG_DONTWAIT | MSG_NOSIGNAL);
	}
	json_decref(line);
}

/* Make the next caller the client, or tell it why not. */
static void
answer(void)
{
	int fd = accept4(fd_of(&listener), NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);

	if (fd >= 0 && !is_permitted(fd))
		refuse(fd, "only the process's own user or root may switch it on.");
	else if (fd >= 0 && client.fd >= 0)
		refuse(fd, "another \"record -p\" is using it.");
	else if (fd >= 0 && !keep(&client, fcntl(fd, F_DUPFD_CLOEXEC, 0)))
		refuse(fd, "the process has no descriptors to spare.");
	else if (fd >= 0) {
		close(fd);
		return;
	}
	if (fd >= 0)
		close(fd);
	poll(NULL, 0, REST_MS);
}

int
host_channel_accept(void)
{
	while (client.fd < 0) {
		if (fd_of(&listener) < 0 || fd_of(&socket_file) < 0)
			host_channel_open();
		if (poll(&(struct pollfd){ listener.fd, POLLIN }, 1, CHECK_MS) > 0)
			answer();
	}
	return client.fd;
}

int
host_channel_receive(char *text, size_t room, unsigned int ms)
{
	struct pollfd fds[] = { { fd_of(&client), POLLIN }, { fd_of(&listener), POLLIN } };
	ssize_t size;

	if (fds[0].fd >= 0)
		poll(fds, RTE_DIM(fds), (int)ms);
	/* With no room for them, any descriptors that came are closed. */
	size = recv(fd_of(&client), text, room, 0);
	if (size == 0 || (size < 0 && errno != EAGAIN))
		return -1;
	if (fds[1].revents != 0)
		answer();
	return (int)RTE_MAX(size, 0);
}

static int
send_all(const char *text, size_t size)
{
	uint64_t deadline = pmu_now_ns(CLOCK_MONOTONIC) + PMU_DORMANT_PATIENCE_S * PMU_NS_PER_S;

	while (size > 0) {
		ssize_t sent = send(fd_of(&client), text, size, MSG_NOSIGNAL);

		if (sent > 0) {
			text += sent;
			size -= sent;
		} else if (errno != EAGAIN || pmu_now_ns(CLOCK_MONOTONIC) >= deadline) {
			/* The host's thread then finds the end, and ends the session. */
			shutdown(fd_of(&client), SHUT_RDWR);
			return -EPIPE;
		} else {
			poll(&(struct pollfd){ client.fd, POLLOUT }, 1, REST_MS);
		}
	}
	return 0;
}

int
host_channel_send(const json_t *lines)
{
	char *text = NULL;
	size_t size = 0;
	FILE *f = open_memstream(&text, &size);
	int failed = f == NULL, ret;

	for (size_t i = 0; !failed && i < json_array_size(lines); i++)
		failed = pmu_json_write_line(json_array_get(lines, i), f);
	if (f != NULL) {
		failed |= fputc('\n', f) < 0;
		failed |= fclose(f);
	}
	ret = failed != 0 || text == NULL ? -ENOMEM : send_all(text, size);
	free(text);
	return ret;
}

void
host_channel_refuse(const char *why)
{
	refuse(fd_of(&client), why);
}

void
host_channel_hang_up(void)
{
	let_go(&client);
}

void
host_channel_forked(void)
{
	let_go(&client);
	let_go(&listener);
	let_go(&socket_file);
}
