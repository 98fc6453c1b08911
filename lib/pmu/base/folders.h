/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_FOLDERS_H
#define PMU_FOLDERS_H

/* Make a folder and those above it, as far as they are missing. 0 or a negative errno. */
int pmu_make_folders(const char *dir);

#endif /* PMU_FOLDERS_H */
