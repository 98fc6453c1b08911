/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef TRACE_H
#define TRACE_H

/* Between trace.c, which opens a trace and reads its names, and records.c, which reads an lcore. */

#include "read/input.h"
#include "read/stream.h"

#define NOT_AN_LCORE UINT32_MAX

/* A thread's first record in one epoch: the library's life from an init to the last fini. */
struct start {
	uint32_t lcore;
	unsigned int epoch;
	uint64_t tsc;
	int64_t time;
	bool seen; /* In the lcore's own stream too. */
};

struct trace {
	struct run *run;
	struct process *process;
	const char *folder;
	json_t *paths; /* Of the lcores' streams. */
	json_t *names; /* [name, unit, scale], by point, epoch and index. */
	LIST(struct start) starts;
	uint64_t nb_records; /* Of the library's, in the lcores' streams. */
	struct metadata metadata;
	struct stream stream;
};

/* NULL if the trace does not have it. */
const json_t *trace_name(const struct trace *trace, enum point point, unsigned int epoch,
			 uint64_t index);

/* The time of a stamp by the metadata, which is wrong once the clock has passed 48 bits. */
int64_t trace_clock_time(const struct metadata *metadata, uint64_t stamp);

/* Read the stream that has been started. */
int trace_read_records(struct trace *trace);

#endif /* TRACE_H */
