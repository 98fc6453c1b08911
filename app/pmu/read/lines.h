/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef LINES_H
#define LINES_H

/* What each line of a recording adds to the model. */

#include "model/model.h"

struct line_reader {
	struct run *run;
	struct process *process;
	int events[RUN_VALUES]; /* The model's, for tsc and then each index, or else 0. */
	struct region *regions[RTE_PMU_REGION_MAX];
	/* The interval that the lines belong to. */
	int64_t start, end;
	bool wanted;
	int64_t lines_due;
	unsigned int nb_slow;
	struct call slow[DROP_CALLS];
	bool bad; /* The line has a value of the wrong kind. */
};

enum {
	LINE_DAMAGED = 1
};

/* 0, LINE_DAMAGED for a line that has been left out, or -1 past a limit. */
int line_take(struct line_reader *reader, const json_t *line);

#endif /* LINES_H */
