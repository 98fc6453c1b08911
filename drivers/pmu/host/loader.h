/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef HOST_LOADER_H
#define HOST_LOADER_H

/* What preload.c needs of the dynamic loader. */

#include "hooks.h"

/* The function that a caller would have reached without the plugin, in any scope, or NULL. */
void *loader_find(const char *name);

/* A function as the object that holds an address sees it, or NULL. */
void *loader_find_from(const void *address, const char *name);

/* Note the plugin's folder. From a constructor, since the application may change its own. */
void loader_init(void);

/* Load the rest of the plugin beside the process's DPDK. NULL, having said why, if it cannot. */
const struct host_hooks *loader_load_core(void);

#endif /* HOST_LOADER_H */
