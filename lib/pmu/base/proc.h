/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_PROC_H
#define PMU_PROC_H

/* What /proc says of the machine. */

#include <jansson.h>

/* The first value of a key in a file of "key: value" lines, such as /proc/cpuinfo, or "". */
const char *pmu_proc_field(const char *path, const char *key, char *value, size_t size);

/*
 * Add "host", "arch", "kernel", "cpu" and "tuning" to a recording's first line, which has its
 * "pid". 0, or -1 without memory.
 */
int pmu_machine_put(json_t *line);

#endif /* PMU_PROC_H */
