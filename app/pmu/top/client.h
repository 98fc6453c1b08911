/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef CLIENT_H
#define CLIENT_H

/* A client of DPDK's telemetry socket. */

#include <stdbool.h>

#include <jansson.h>

#include <rte_common.h>

struct client {
	const char *prefix;
	int fd; /* -1 when it is not connected. */
	bool timed_out;
	char error[1024];
};

/* A failure closes the connection, and leaves its cause in client->error. */

/* Unless it is connected already. */
void client_connect(struct client *client);

/* The answer, or NULL if the application has no such thing or the connection is closed. */
json_t *client_ask(struct client *client, const char *fmt, ...) __rte_format_printf(2, 3);

void client_fail(struct client *client, const char *fmt, ...) __rte_format_printf(2, 3);
void client_close(struct client *client);

#endif /* CLIENT_H */
