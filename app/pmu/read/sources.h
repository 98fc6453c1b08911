/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef READ_SOURCES_H
#define READ_SOURCES_H

/* Readers of what sources put into a recording. A new one is a file, and a row in sources.c. */

#include "read/line.h"

/* Hand one interval's data to its source's reader. */
void source_take(struct line_reader *reader, const char *name, json_t *data);

/* These are called only for intervals that the filter lets through. */
void ethdev_take(struct line_reader *reader, const json_t *data);

#endif /* READ_SOURCES_H */
