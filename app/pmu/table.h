/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef TABLE_H
#define TABLE_H

/* Containers. Each owns its elements, which never move. A zeroed one is empty. */

#include <stdlib.h>

#include "cli.h"

/* A growing array of pointers. */
#define LIST(type) \
	struct { \
		type **at; \
		size_t count; \
	}

/* Append a new, zeroed element. */
#define LIST_NEW(list) \
	((list).at = list_grow((list).at, (list).count), \
	 (list).at[(list).count++] = cli_need(calloc(1, sizeof(**(list).at))))

#define LIST_CLEAR(list) ((list).at = list_free((list).at, (list).count), (list).count = 0)

/* A list, in the order of adding, that can also be searched. Give it one comparison throughout. */
#define TABLE(type) \
	struct { \
		type **at; \
		size_t count; \
		void *tree; \
	}

/* The element that compares as equal, or NULL. */
#define TABLE_FIND(table, wanted, compare) table_find(&(table).tree, wanted, compare)

/* The same, but if there is none, a copy of *wanted is added. That is evaluated twice. */
#define TABLE_GET(table, wanted, compare) \
	(TABLE_FIND(table, wanted, compare) ?: \
		 table_link(&(table).tree, LIST_NEW(table), wanted, sizeof(**(table).at), \
			    compare))

#define TABLE_CLEAR(table) (table_unlink_all(&(table).tree), LIST_CLEAR(table))

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

typedef int (*table_compare)(const void *a, const void *b);

/* Free an element's own copy of a string, which is const for the sake of searches. */
static inline void
text_free(const char *text)
{
	free((void *)(uintptr_t)text);
}

/* For the macros. */
void *list_grow(void *array, size_t count);
void *list_free(void *array, size_t count);
void *table_find(void *const *tree, const void *wanted, table_compare compare);
void *table_link(void **tree, void *element, const void *from, size_t size, table_compare compare);
void table_unlink_all(void **tree);

#endif /* TABLE_H */
