/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/tell.h"

/*
 * An abstract socket is still within reach of a daemon that has closed its descriptors, given up
 * its user or changed its root. Anyone can list its name, so the setting is NAME/KEY, and each
 * message starts with the key.
 */
static bool
send_to_command(const char *mark, const char *text)
{
	char *name = secure_getenv("RTE_PMU_TELL"), *key = name != NULL ? strchr(name, '/') : NULL;
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	struct iovec parts[3];
	bool sent;
	int fd;

	if (key == NULL || (size_t)(key - name) >= sizeof(address.sun_path))
		return false;
	memcpy(address.sun_path + 1, name, key - name);
	parts[0] = (struct iovec){ key, strlen(key) };
	parts[1] = (struct iovec){ (void *)(uintptr_t)mark, strlen(mark) };
	parts[2] = (struct iovec){ (void *)(uintptr_t)text, strlen(text) };
	fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd < 0)
		return false;
	sent = sendmsg(fd,
		       &(struct msghdr){ .msg_name = &address,
					 .msg_namelen = offsetof(struct sockaddr_un, sun_path) + 1 +
							(key - name),
					 .msg_iov = parts,
					 .msg_iovlen = 3 },
		       MSG_NOSIGNAL) >= 0 ||
	       errno == EAGAIN;
	close(fd);
	return sent;
}

bool
pmu_tell(const char *text)
{
	return send_to_command("", text);
}

void
pmu_tell_loss(const char *text)
{
	send_to_command(PMU_TELL_LOSS, text);
}
