/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef LINE_H
#define LINE_H

/* The state in which a recording's lines are read, and ways to get checked values from one. */

#include "model/model.h"

#define INTERVAL_SLOW 3

struct line_reader {
	struct run *run;
	struct process *process;
	const char *path;
	unsigned int
		place; /* Among its process's recordings, and so among each lcore's accounts. */
	bool ended;
	unsigned int columns[PMU_COLUMNS]; /* As in struct numbering. */
	struct named_region {
		struct region *region;
		bool has_spans;
		unsigned int spans[PMU_SPANS];
	} regions[RTE_PMU_REGION_MAX];
	/* The interval that the lines belong to. */
	int64_t start, end;
	bool wanted;
	int64_t lines_due;
	unsigned int nb_slow;
	struct call slow[INTERVAL_SLOW];
	bool bad; /* The line has a value of the wrong kind. Each function below may set it. */
};

static inline uint64_t
line_whole(struct line_reader *reader, const json_t *value)
{
	reader->bad |= value != NULL && (!json_is_integer(value) || json_integer_value(value) < 0);
	return json_integer_value(value);
}

/* A key that is left out is 0. */
static inline uint64_t
line_number(struct line_reader *reader, const json_t *object, const char *key)
{
	return line_whole(reader, json_object_get(object, key));
}

/* The key must be there. */
static inline uint64_t
line_below(struct line_reader *reader, const json_t *object, const char *key, uint64_t limit)
{
	uint64_t value = line_number(reader, object, key);

	reader->bad |= json_object_get(object, key) == NULL || value >= limit;
	return value < limit ? value : 0;
}

static inline const char *
line_text(struct line_reader *reader, const json_t *object, const char *key)
{
	const char *value = json_string_value(json_object_get(object, key));

	reader->bad |= value == NULL;
	return value != NULL ? value : "";
}

#endif /* LINE_H */
