/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef REMOVE_TREE_H
#define REMOVE_TREE_H

#include <ftw.h>
#include <stdio.h>

#include <rte_common.h>

static inline int
remove_entry(const char *path, const struct stat *status __rte_unused, int kind __rte_unused,
	     struct FTW *place __rte_unused)
{
	return remove(path);
}

/* Delete a folder and all that is in it. Links are not followed. */
static inline void
remove_tree(const char *path)
{
	nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

#endif /* REMOVE_TREE_H */
