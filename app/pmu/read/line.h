/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef LINE_H
#define LINE_H

/* The state in which a recording's lines are read, and ways to get checked values from one. */

#include "model/drops.h"

#define INTERVAL_SLOW 3

/* A region as one recording numbers it. */
struct named_region {
	unsigned int id;
	struct region *region;
	bool has_spans;
	unsigned int spans[PMU_SPANS];
};

struct line_reader {
	struct run *run;
	struct process *process;
	const char *path;
	unsigned int
		place; /* Among its process's recordings, and so among each lcore's accounts. */
	bool ended;
	unsigned int columns[PMU_COLUMNS]; /* As in struct numbering. */
	TABLE(struct named_region) regions;
	uint64_t nb_unlisted; /* Devices that only a queue has named. */
	/* The interval that the lines belong to. */
	int64_t start, end;
	bool wanted;
	bool is_kept; /* It is one of a summary's worst, whose stalls are in the folded sums too. */
	bool is_folded; /* It has the sums of many. */
	char unwritten[64]; /* Why the next could not be written, or empty. */
	int64_t lines_due;
	unsigned int nb_slow;
	struct call slow[INTERVAL_SLOW];
	struct traffic traffic; /* So far. It has no process until a queue has been added. */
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

static inline int
named_region_compare(const void *a, const void *b)
{
	return COMPARE(((const struct named_region *)a)->id, ((const struct named_region *)b)->id);
}

/* Its region is NULL if no line has named it. */
static inline const struct named_region *
line_region_at(const struct line_reader *reader, unsigned int id)
{
	static const struct named_region unnamed;

	return TABLE_FIND(reader->regions, &(struct named_region){ id }, named_region_compare) ?:
		       &unnamed;
}

/* The same for the id under a key, which must be there. */
static inline const struct named_region *
line_region(struct line_reader *reader, const json_t *object, const char *key)
{
	return line_region_at(reader, line_below(reader, object, key, PMU_REGION_IDS));
}

#endif /* LINE_H */
