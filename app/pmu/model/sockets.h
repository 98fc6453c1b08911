/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef MODEL_SOCKETS_H
#define MODEL_SOCKETS_H

/* What whole sockets counted. Processes that ran side by side saw the same, which is taken once. */

#include "model/model.h"

/* One event on one socket, in one interval of one recording. */
struct socket_part {
	const struct process *process;
	unsigned int place; /* The recording's, among its process's. */
	int64_t start, end;
	unsigned int socket;
	int cpu; /* -1 if it is not known. */
	const char *set, *name, *unit;
	double amount; /* In its unit, as it was seen. */
	double span_ns, enabled_ns, running_ns;
};

/* The strings are copied. False if there is no room for another kind. */
bool sockets_add(struct run *run, const struct socket_part *part);

/* Packets that entered or left a process, on any lcore. */
void sockets_add_packets(struct run *run, const struct process *process, bool is_sent,
			 uint64_t packets);

/* Add "sockets". */
void sockets_summarise(struct run *run, json_t *summary);

#endif /* MODEL_SOCKETS_H */
