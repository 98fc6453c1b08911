/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "tell.h"

/*
 * An abstract socket is still within reach of a daemon that has closed its descriptors, given up
 * its user or changed its root. Anyone can list its name, so the setting is NAME/KEY, and each
 * message starts with the key.
 */
static bool
send_to_command(char *text)
{
	char *name = secure_getenv("RTE_PMU_TELL"), *key = name != NULL ? strchr(name, '/') : NULL;
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	struct iovec parts[2];
	bool sent;
	int fd;

	if (key == NULL || (size_t)(key - name) >= sizeof(address.sun_path))
		return false;
	memcpy(address.sun_path + 1, name, key - name);
	parts[0] = (struct iovec){ key, strlen(key) };
	parts[1] = (struct iovec){ text, strlen(text) };
	fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd < 0)
		return false;
	sent = sendmsg(fd,
		       &(struct msghdr){ .msg_name = &address,
					 .msg_namelen = offsetof(struct sockaddr_un, sun_path) + 1 +
							(key - name),
					 .msg_iov = parts,
					 .msg_iovlen = 2 },
		       MSG_NOSIGNAL) >= 0 ||
	       errno == EAGAIN;
	close(fd);
	return sent;
}

void
host_tell(const char *fmt, ...)
{
	int saved = errno;
	char text[1024];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	if (!send_to_command(text))
		dprintf(STDERR_FILENO, "PMU: %s\n", text);
	errno = saved;
}
