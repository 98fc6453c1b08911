/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef LINES_H
#define LINES_H

/* What each line of a recording adds to the model. */

#include "read/line.h"

enum {
	LINE_DAMAGED = 1
};

/* 0, LINE_DAMAGED for a line that has been left out, or -1 past a limit. */
int line_take(struct line_reader *reader, const json_t *line);

#endif /* LINES_H */
