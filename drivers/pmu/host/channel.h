/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef HOST_CHANNEL_H
#define HOST_CHANNEL_H

/*
 * A dormant plugin's socket, and its one client. base/dormant.h has the protocol. These are for the
 * host's thread, but for the first and where one says otherwise.
 */

#include <stdbool.h>

#include <jansson.h>

/* Returns NULL, or why it cannot listen. */
const char *host_channel_open(void);

/* Wait for a client that may have a session, for as long as it takes. Returns its socket. */
int host_channel_accept(void);

/*
 * Wait so long for the client to send something, and refuse any other meanwhile. Returns how many
 * bytes came, or -1 if no more will.
 */
int host_channel_receive(char *text, size_t room, unsigned int ms);

/* Any one thread at a time. A client that does not take them is cut off. 0 or a negative errno. */
int host_channel_send(const json_t *lines);

void host_channel_refuse(const char *why);
void host_channel_hang_up(void);

/* In the child, which must not keep a client waiting for the end. */
void host_channel_forked(void);

#endif /* HOST_CHANNEL_H */
