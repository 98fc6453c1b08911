/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef LINE_H
#define LINE_H

/* The state in which a recording's lines are read, and ways to get checked values from one. */

#include <string.h>

#include "model/drops.h"

#define INTERVAL_SLOW 3

/* A region as one recording numbers it. */
struct named_region {
	unsigned int id;
	struct region *region;
	bool has_spans;
	unsigned int spans[PMU_SPANS];
};

/*
 * An index of one object's members, by the first letters of their keys. A slow call or a stall is
 * asked for some twenty keys, of which it lacks half, and to hash each was a fifth of all the work.
 */
struct line_focus {
	const json_t *object;
	uint64_t taken, shared; /* The places that one key has, and those that several have. */
	struct {
		const char *key;
		size_t len;
		void *member;
	} at[64];
};

struct line_reader {
	struct run *run;
	struct process *process;
	const char *path;
	unsigned int
		place; /* Among its process's recordings, and so among each lcore's accounts. */
	bool ended;
	bool continues; /* Its end says that another file follows. */
	unsigned int columns[PMU_ROW_COLUMNS]; /* As in struct numbering. */
	TABLE(struct named_region) regions;
	uint64_t nb_unlisted; /* Devices that only a queue has named. */
	/* The interval that the lines belong to. */
	int64_t start, end;
	/* From outside: the start of the intervals in which the ports could not be read, or 0. */
	int64_t unread_since;
	bool owes_ports;
	uint64_t restarts; /* The run's, at this interval. */
	bool wanted;
	bool is_kept; /* It is one of a summary's worst, whose stalls are in the folded sums too. */
	bool is_folded; /* It has the sums of many. */
	char unwritten[64]; /* Why the next could not be written, or empty. */
	int64_t lines_due;
	unsigned int nb_slow;
	struct call slow[INTERVAL_SLOW];
	struct traffic traffic; /* So far. It has no process until a queue has been added. */
	struct line_focus focus;
	bool bad; /* The line has a value of the wrong kind. Each function below may set it. */
};

static inline unsigned int
line_place_of(const char *key)
{
	return key[0] == '\0' ? 0 :
				(key[0] * 5u + key[1] * 3u + (key[1] != '\0' ? key[2] : 0)) % 64;
}

/* Make line_get() quick for this part of the line. */
static inline void
line_focus_on(struct line_reader *reader, const json_t *object)
{
	json_t *members = (json_t *)(uintptr_t)object;
	uint64_t taken = 0, shared = 0;

	for (void *at = json_object_iter(members); at != NULL;
	     at = json_object_iter_next(members, at)) {
		const char *key = json_object_iter_key(at);
		unsigned int place = line_place_of(key);

		shared |= taken & UINT64_C(1) << place;
		taken |= UINT64_C(1) << place;
		reader->focus.at[place].key = key;
		reader->focus.at[place].len = strlen(key);
		reader->focus.at[place].member = at;
	}
	reader->focus.object = object;
	reader->focus.taken = taken;
	reader->focus.shared = shared;
}

/* What json_object_get() gives. */
static __rte_always_inline json_t *
line_get(const struct line_reader *reader, const json_t *object, const char *key)
{
	const struct line_focus *focus = &reader->focus;
	unsigned int place = line_place_of(key);

	if (object != focus->object || focus->shared >> place & 1)
		return json_object_get(object, key);
	return focus->taken >> place & 1 && focus->at[place].len == strlen(key) &&
			       memcmp(focus->at[place].key, key, strlen(key)) == 0 ?
		       json_object_iter_value(focus->at[place].member) :
		       NULL;
}

static inline uint64_t
line_whole(struct line_reader *reader, const json_t *value)
{
	json_int_t number = value != NULL ? json_integer_value(value) : 0;

	reader->bad |= value != NULL && (!json_is_integer(value) || number < 0);
	return number;
}

/* A key that is left out is 0. */
static __rte_always_inline uint64_t
line_number(struct line_reader *reader, const json_t *object, const char *key)
{
	return line_whole(reader, line_get(reader, object, key));
}

/* An object's "node", counted from 1 so that 0 can stand for one that is not known. */
static inline uint64_t
line_node(struct line_reader *reader, const json_t *object)
{
	return line_number(reader, object, "node") + (json_object_get(object, "node") != NULL);
}

/* The key must be there. */
static __rte_always_inline uint64_t
line_below(struct line_reader *reader, const json_t *object, const char *key, uint64_t limit)
{
	const json_t *found = line_get(reader, object, key);
	uint64_t value = line_whole(reader, found);

	reader->bad |= found == NULL || value >= limit;
	return value < limit ? value : 0;
}

static __rte_always_inline const char *
line_text(struct line_reader *reader, const json_t *object, const char *key)
{
	const char *value = json_string_value(line_get(reader, object, key));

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
