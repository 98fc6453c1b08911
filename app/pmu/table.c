/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <search.h>
#include <string.h>

#include "table.h"

/* The room doubles whenever the count reaches a power of two, so it need not be stored. */
void *
list_grow(void *array, size_t count)
{
	return (count & (count - 1)) == 0 ?
		       cli_need(reallocarray(array, 2 * count + 1, sizeof(void *))) :
		       array;
}

void *
list_free(void *array, size_t count)
{
	while (count > 0)
		free(((void **)array)[--count]);
	free(array);
	return NULL;
}

void *
table_find(void *const *tree, const void *wanted, table_compare compare)
{
	void **node = tfind(wanted, tree, compare);

	return node != NULL ? *node : NULL;
}

void *
table_link(void **tree, void *element, const void *from, size_t size, table_compare compare)
{
	cli_need(tsearch(memcpy(element, from, size), tree, compare));
	return element;
}

static void
keep(void *element __rte_unused)
{
}

void
table_unlink_all(void **tree)
{
	tdestroy(*tree, keep);
	*tree = NULL;
}
