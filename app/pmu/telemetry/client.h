/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef TELEMETRY_CLIENT_H
#define TELEMETRY_CLIENT_H

/*
 * A client of DPDK's telemetry socket.
 *
 * An application takes ten clients. One whose question is stuck keeps its place after it has left.
 * In DPDK 22.11.0 to 23.11.0, one that leaves before it is greeted keeps its place for good. So a
 * client does not connect to a stopped application, and never leaves for want of an answer: it
 * keeps its connection, and asks nothing more until that answer has come.
 */

#include "telemetry/find.h"

/* Start with CLIENT_INIT, and fill in the application. */
struct client {
	struct application application;
	int fd; /* -1 when it is not connected. */
	bool greeted;
	bool owed; /* An answer is late. */
	bool failed; /* Questions get no answer until client_connect(). */
	bool timed_out; /* The failure is that the application is stopped or hung. */
	int64_t pid; /* In our namespace if it has one there, or else as it calls itself. */
	char version[32]; /* Such as "DPDK 22.11.11". These two are known once it has answered. */
	char error[1024]; /* The cause of the failure. */
};

#define CLIENT_INIT { .fd = -1 }

/* Begin a round of questions, connecting if need be. It reads no answer yet. */
void client_connect(struct client *client);

/* The answer, or NULL if the application has no such thing or the client has failed. */
json_t *client_ask(struct client *client, const char *fmt, ...) __rte_format_printf(2, 3);

/* Give up this round. The first cause stands. */
void client_fail(struct client *client, const char *fmt, ...) __rte_format_printf(2, 3);
void client_close(struct client *client);

/* A count in an answer. */
static inline uint64_t
answer_count(const json_t *answer, const char *key)
{
	return RTE_MAX(get_integer(answer, key), 0);
}

#endif /* TELEMETRY_CLIENT_H */
