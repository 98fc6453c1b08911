/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef READ_OUTSIDE_H
#define READ_OUTSIDE_H

/* The lines that only `record -p` writes, for the table in lines.c. */

#include "read/line.h"

int outside_take_thread(struct line_reader *reader, const json_t *line, struct lcore *lcore);
int outside_take_traffic(struct line_reader *reader, const json_t *line, struct lcore *lcore);

#endif /* READ_OUTSIDE_H */
