/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef TELEMETRY_SOCKET_H
#define TELEMETRY_SOCKET_H

/* Connecting to a socket's file by its O_PATH descriptor, so that its path may be of any length. */

#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* A new socket, or a negative errno. -EAGAIN means that the backlog stayed full. */
static inline int
socket_connect(int file, int type, time_t timeout_s)
{
	const struct timeval timeout = { .tv_sec = timeout_s };
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, type | SOCK_CLOEXEC, 0), ret;

	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d", file);
	if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout)) == 0 &&
	    connect(fd, (struct sockaddr *)&address, sizeof(address)) == 0)
		return fd;
	ret = -errno;
	if (fd >= 0)
		close(fd);
	return ret;
}

/*
 * 0 if it is in use, or a negative errno. Telemetry's sockets are not for datagrams, and the kernel
 * says so only of one that is in use. Its owner sees nothing.
 */
static inline int
socket_probe(int file)
{
	int ret = socket_connect(file, SOCK_DGRAM, 1);

	if (ret < 0)
		return ret == -EPROTOTYPE ? 0 : ret;
	close(ret);
	return -EPROTOTYPE;
}

#endif /* TELEMETRY_SOCKET_H */
