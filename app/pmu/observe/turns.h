/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef OBSERVE_TURNS_H
#define OBSERVE_TURNS_H

/* Which tasks have lately had a CPU. It takes CAP_PERFMON. */

#include <jansson.h>

#include "observe/tracepoints.h"

struct turns;

struct turn {
	uint64_t end; /* UINT64_MAX for the task that has it now. */
	const char *name; /* NULL if that is not known. */
	pid_t pid, tid; /* 0 for a task outside our PID namespace. */
	bool is_idle;
};

/* NULL if it is not allowed. */
struct turns *turns_open(const struct tracepoints *points, json_t *names, int cpu,
			 double ticks_per_ns);
void turns_close(struct turns *turns);

/* Unless they are needed now, a few records are left for later. */
void turns_drain(struct turns *turns, uint64_t now, bool is_needed);

/* Whose turn it was at that time. Without turns, or without a record, it has no name. */
struct turn turns_at(struct turns *turns, uint64_t tsc);

#endif /* OBSERVE_TURNS_H */
