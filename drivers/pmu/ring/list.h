/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef RING_LIST_H
#define RING_LIST_H

/* Following one of EAL's lists of named objects, without its lock. See copy.h. */

#include <stdbool.h>
#include <stdint.h>

#include <jansson.h>
#include <rte_tailq.h>

/* The start of what is kept of each object. The rest starts as zeros. */
struct ring_listed {
	const void *address; /* Only for ring_copy(). It may hold anything by now. */
	bool is_gone;
	unsigned int walk; /* The latest that found it. */
	struct ring_listed *next;
};

struct ring_list {
	const char *name; /* EAL's. */
	const char *key; /* In the recording. */
	size_t item_size;
	/* Look at each that is not gone, so many nanoseconds after the last look. */
	void (*look)(struct ring_list *list, uint64_t ns);
	/* Its entry for the time since it was last asked, or NULL. */
	json_t *(*take)(struct ring_listed *item);
	void (*gone)(struct ring_listed *item); /* Or NULL. */

	const struct rte_tailq_head *head;
	const void *last_entry;
	unsigned int walks, looks_until_walk, count;
	struct ring_listed *first, *last;
	void *by_address;
	uint64_t looked_at, due;
};

extern struct ring_list ring_rings, ring_mempools;

/* The mempools' entries as of this moment. The next interval's are left as they are. */
json_t *ring_mempools_now(void);

/* While EAL is sure to be running. */
void ring_list_start(struct ring_list *list);

/* Look, if it is time to. A long list is looked at less often. */
void ring_list_poll(struct ring_list *list);
void ring_list_look(struct ring_list *list);

/* For a look that finds something else at an object's address. */
void ring_list_drop(struct ring_list *list, struct ring_listed *item);

/* Drop them all, since what becomes of them will not be seen. The next look begins afresh. */
void ring_list_clear(struct ring_list *list);

/* The entries for an interval, or NULL. */
json_t *ring_list_take(struct ring_list *list);

#endif /* RING_LIST_H */
