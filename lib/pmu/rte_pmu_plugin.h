/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef RTE_PMU_PLUGIN_H
#define RTE_PMU_PLUGIN_H

/**
 * @file
 * How a plugin finds a copy of the library that is already in the process.
 *
 * A second copy would register the same trace points, and rte_eal_init() would fail. A program
 * that has the library linked in statically exports no symbols for it, so each copy carries an
 * ELF note. The note's data is a 32-bit offset from itself to an rte_pmu_lookup_t.
 */

#include <rte_compat.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RTE_PMU_NOTE_NAME "dpdk-pmu" /**< The note's name. */
#define RTE_PMU_NOTE_TYPE 1 /**< The note's type. */

/** Any function. It must be cast to its real type to be called. */
typedef void (*rte_pmu_function_t)(void);

/**
 * Find one of the library's functions.
 *
 * @param name
 *   That of any function in the library's version map, as a program writes it. Version 1.0.0
 *   has only rte_pmu_init, rte_pmu_last_error, rte_pmu_record_add_source, rte_pmu_record_stop,
 *   and rte_pmu_region_register, _register_span, _begin, _end, _lap and _split.
 * @return
 *   The function, or NULL.
 */
typedef rte_pmu_function_t (*rte_pmu_lookup_t)(const char *name);

/** What this project's own plugins measure with. It is private to them and the library. */
struct rte_pmu_feed_ops;

/**
 * @warning
 * @b EXPERIMENTAL: this API may change without prior notice.
 *
 * Get the operations for a plugin.
 *
 * @param version
 *   That of the operations which the plugin was built with.
 * @return
 *   They last for good. NULL if this copy of the library has another version.
 */
__rte_experimental const struct rte_pmu_feed_ops *rte_pmu_feed_ops_get(unsigned int version);

/**
 * @warning
 * @b EXPERIMENTAL: this API may change without prior notice.
 *
 * As rte_pmu_record_add_source(), for this project's own plugins. Their text is long, and to check
 * it would cost more than to make it.
 *
 * @param cb
 *   Gives a whole line of the recording with no newline, which is taken on trust, or NULL.
 * @param arg
 *   For the callback.
 * @return
 *   0, or -ENOSPC.
 */
__rte_experimental int rte_pmu_feed_add_lines(char *(*cb)(void *arg), void *arg);

#ifdef __cplusplus
}
#endif

#endif /* RTE_PMU_PLUGIN_H */
