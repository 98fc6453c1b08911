/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef CLIENT_H
#define CLIENT_H

/* A client of DPDK's telemetry socket. */

#include <stdbool.h>

#include <jansson.h>

struct client {
	const char *prefix;
	int fd; /* -1 when it is not connected. */
	bool timed_out;
	char error[1024];
};

/*
 * Everything that the library and the ports have counted so far, connecting first if need be:
 * {"info", "events": the replies of /pmu/info and /pmu/events,
 *  "rows": {"ID,LCORE": that of /pmu/figures, with "bins" in each of its events},
 *  "ports": {"PORT": that of /ethdev/stats},
 *  "began", "ended": by the monotonic clock, "time": by the wall clock}.
 * NULL on failure, with the cause in client->error.
 */
json_t *client_totals(struct client *client);
void client_close(struct client *client);

#endif /* CLIENT_H */
