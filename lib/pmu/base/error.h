/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_ERROR_H
#define PMU_ERROR_H

/* The log, and the calling thread's latest failure. Each pmu_fail*() returns its -errno. */

#include <rte_common.h>
#include <rte_log.h>

#define PMU_ERROR_MAX 1536

extern int pmu_logtype;

#define PMU_LOG(level, fmt, ...) \
	rte_log(RTE_LOG_##level, pmu_logtype, "PMU: " fmt "\n", ##__VA_ARGS__)

/* The arguments may include rte_pmu_last_error(), to add to it. */
void pmu_error_set(const char *fmt, ...) __rte_format_printf(1, 2) __rte_cold;

/* For failures that an lcore can meet on every poll: formats only if somebody asks. */
void pmu_error_defer(const char *fmt, unsigned int arg);

/* A message that was formatted earlier. NULL stands for one that there was no memory to keep. */
void pmu_error_copy(const char *text);

#define pmu_fail(err, ...) (pmu_error_set(__VA_ARGS__), (err))
#define pmu_fail_deferred(err, fmt, arg) (pmu_error_defer(fmt, arg), (err))
#define pmu_fail_nomem() (pmu_error_copy(NULL), -ENOMEM)

#endif /* PMU_ERROR_H */
