/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef OBSERVED_H
#define OBSERVED_H

/* The causes in a recording: the library's, in its slow calls, and an observer's, in its lines. */

#include "read/line.h"

/* Give a slow call its verdict, if it has one. False if all of its stalls are other calls'. */
bool observed_take_verdict(struct line_reader *reader, const json_t *from, struct call *call);

/* Each returns 0, and may set reader->bad. */
int observed_take_stall(struct line_reader *reader, const json_t *line, struct lcore *lcore);
int observed_take_stalls(struct line_reader *reader, const json_t *line, struct lcore *lcore);
int observed_take_noise(struct line_reader *reader, const json_t *line, struct lcore *lcore);
int observed_take_note(struct line_reader *reader, const json_t *line, struct lcore *lcore);

#endif /* OBSERVED_H */
