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

#endif /* RTE_PMU_PLUGIN_H */
