/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef READ_SAMPLES_H
#define READ_SAMPLES_H

/* A recording's `samples` and `module` lines. Each returns as line_take() does. */

#include "read/line.h"

int samples_take(struct line_reader *reader, const json_t *line, struct lcore *lcore);
int samples_take_module(struct line_reader *reader, const json_t *line, struct lcore *lcore);

#endif /* READ_SAMPLES_H */
