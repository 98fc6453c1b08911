/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_LIVE_SOURCES_H
#define PMU_LIVE_SOURCES_H

#include <stddef.h>

/*
 * A page of the plugin's totals from a byte on, for the caller to free, and where the next page
 * starts or 0. Byte 0 takes them anew. The page is NULL if memory ran out. -ENOENT with no plugin,
 * or if the calling thread has no such page.
 */
int pmu_sources_page(size_t first, char **page, size_t *next);

#endif /* PMU_LIVE_SOURCES_H */
