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

/* Of an event, a region or the CPU's model. */
struct trace_name {
	enum point point;
	unsigned int epoch;
	uint64_t index;
	char *text;
	char unit[33];
	double scale;
};

struct trace {
	struct run *run;
	struct process *process;
	const char *folder;
	json_t *paths; /* Of the lcores' streams. */
	TABLE(struct trace_name) names;
	LIST(struct start) starts;
	uint64_t nb_records; /* Of the library's, in the lcores' streams. */
	struct metadata metadata;
	struct stream stream;
};

static inline int
trace_name_compare(const void *a, const void *b)
{
	const struct trace_name *x = a, *y = b;

	if (x->point != y->point)
		return COMPARE(x->point, y->point);
	return COMPARE(x->epoch, y->epoch) ?: COMPARE(x->index, y->index);
}

/* NULL if the trace does not have it. */
static inline const struct trace_name *
trace_name(const struct trace *trace, enum point point, unsigned int epoch, uint64_t index)
{
	struct trace_name wanted = { point, epoch, index };

	return TABLE_FIND(trace->names, &wanted, trace_name_compare);
}

/* The time of a stamp by the metadata, which is wrong once the clock has passed 48 bits. */
int64_t trace_clock_time(const struct metadata *metadata, uint64_t stamp);

/* Read the stream that has been started. */
int trace_read_records(struct trace *trace);

#endif /* TRACE_H */
