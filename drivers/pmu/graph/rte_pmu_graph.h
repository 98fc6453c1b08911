/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef RTE_PMU_GRAPH_H
#define RTE_PMU_GRAPH_H

/**
 * @file
 * A region for each node of an rte_graph. Link with libdpdk-pmu-graph.
 */

#ifdef __cplusplus
extern "C" {
#endif

struct rte_graph;

/**
 * Make a region of every node of a graph. It has the node's name, and the node's return value as
 * its items. Call this while no lcore is walking the graph, and in the process that will.
 * A second call for the same graph does no harm.
 *
 * @param graph
 *   From rte_graph_lookup().
 * @return
 *   The number of nodes, -EINVAL for a null graph, -ENOMEM, or an error of
 *   rte_pmu_region_register(). After a failure the graph is as it was.
 */
int rte_pmu_graph_attach(struct rte_graph *graph);

#ifdef __cplusplus
}
#endif

#endif /* RTE_PMU_GRAPH_H */
