/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef GAPS_H
#define GAPS_H

/*
 * The longest gaps between an lcore's outermost calls, which a trace has no record of.
 * A call is written at its end, after those inside it. So the time between two calls is a gap
 * only until a later call turns out to have been round them both.
 */

#include "model/model.h"

#define GAPS_ROOM 2048

struct gap {
	struct region *after;
	int64_t start, end;
};

struct gaps {
	struct gap open; /* Since the last call. */
	int64_t floor; /* Gaps up to this length are not kept. */
	int64_t ceiling; /* Nor are those from this length, unless it is 0. They are told as stalls.
			  */
	unsigned int count;
	struct gap kept[GAPS_ROOM]; /* In order of time. */
};

/* Every call must be told, whatever the filter says of it. */
void gaps_add_call(struct gaps *gaps, const struct run *run, struct region *region, int64_t start,
		   int64_t end);

/* Put them among the run's slow calls, and start afresh. */
void gaps_finish(struct gaps *gaps, struct run *run, struct lcore *lcore);

#endif /* GAPS_H */
