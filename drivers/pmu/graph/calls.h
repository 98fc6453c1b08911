/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef GRAPH_CALLS_H
#define GRAPH_CALLS_H

/* The application's calls that the source stands round. See struct host_call. */

#include <stdint.h>

#include <rte_common.h>

/*
 * They give a graph's id, which passes through an int unchanged. So they are declared here, and not
 * by rte_graph.h. The source looks at all graphs after each.
 */
int rte_graph_create(const char *name, void *parameters);
int rte_graph_clone(uint16_t id, const char *name, void *parameters);
int rte_graph_destroy(uint16_t id);

#ifdef HOST_CALL
/* clang-format off */
HOST_CALL(graph, rte_graph_create, (const char *name, void *parameters), (name, parameters), 0, 0)
HOST_CALL(graph, rte_graph_clone, (uint16_t id, const char *name, void *parameters),
	  (id, name, parameters), 0, 0)
HOST_CALL(graph, rte_graph_destroy, (uint16_t id), (id), 0, 0)
/* clang-format on */
#endif

#endif /* GRAPH_CALLS_H */
