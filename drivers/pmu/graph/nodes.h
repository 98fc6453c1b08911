/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef GRAPH_NODES_H
#define GRAPH_NODES_H

#include <rte_graph.h>
#include <rte_graph_worker.h>

/*
 * Put the wrapper in each of a graph's nodes, which may be running. It is for one thread at a time,
 * and only once for each graph: what a node has by a second time may lead back to the wrapper.
 */
void graph_nodes_wrap(struct rte_graph *graph);

/* Put back the nodes' own functions. An lcore may be walking it. */
void graph_nodes_unwrap(struct rte_graph *graph);

#endif /* GRAPH_NODES_H */
