/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef READ_SOURCES_H
#define READ_SOURCES_H

/* Readers of what sources put into a recording. One that has more than queues is a file, and a row
 * in sources.c. */

#include "read/line.h"

/* Hand one interval's data to its source's reader. */
void source_take(struct line_reader *reader, const char *name, json_t *data);

/* These are called only for intervals that the filter lets through. */
void ethdev_take(struct line_reader *reader, const json_t *data);
void ring_take(struct line_reader *reader, const json_t *data);
void mempools_take(struct line_reader *reader, const json_t *data);

/* A line of the type "sockets". */
int sockets_take(struct line_reader *reader, const json_t *line, struct lcore *lcore);

/* A source's "queues". Those at an edge are where packets enter or leave the process. */
void queues_take(struct line_reader *reader, const char *source, const json_t *list, bool is_edge);

/* Its two steps, for a source whose queues have more. The first is false if the entry is bad. */
bool queue_read(struct line_reader *reader, const char *source, const json_t *from,
		struct queue *queue);
void queue_add(struct line_reader *reader, const struct queue *queue, bool is_edge);

#endif /* READ_SOURCES_H */
