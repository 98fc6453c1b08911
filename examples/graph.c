/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * A graph whose nodes are measured by one call. "source" makes bursts of 32 objects, "filter"
 * passes on one in four, and "sink" takes those.
 *
 *   dpdk-pmu record -- dpdk-pmu-graph --no-huge -m 64 --no-pci
 */

#include <stdlib.h>

#include <rte_eal.h>
#include <rte_errno.h>
#include <rte_graph.h>
#include <rte_graph_worker.h>
#include <rte_pmu_graph.h>

#define BURST 32
#define WALKS 10000

static uint16_t
source(struct rte_graph *graph, struct rte_node *node, void **objects __rte_unused,
       uint16_t count __rte_unused)
{
	static char things[BURST];

	for (unsigned int i = 0; i < BURST; i++)
		rte_node_enqueue_x1(graph, node, 0, &things[i]);
	return BURST;
}

static uint16_t
filter(struct rte_graph *graph, struct rte_node *node, void **objects, uint16_t count)
{
	for (uint16_t i = 0; i < count; i += 4)
		rte_node_enqueue_x1(graph, node, 0, objects[i]);
	return count;
}

static uint16_t
sink(struct rte_graph *graph __rte_unused, struct rte_node *node __rte_unused,
     void **objects __rte_unused, uint16_t count)
{
	return count;
}

static struct rte_node_register source_node = {
	.name = "source",
	.flags = RTE_NODE_SOURCE_F,
	.process = source,
	.nb_edges = 1,
	.next_nodes = { "filter" },
};
RTE_NODE_REGISTER(source_node)

static struct rte_node_register filter_node = {
	.name = "filter",
	.process = filter,
	.nb_edges = 1,
	.next_nodes = { "sink" },
};
RTE_NODE_REGISTER(filter_node)

static struct rte_node_register sink_node = { .name = "sink", .process = sink };
RTE_NODE_REGISTER(sink_node)

int
main(int argc, char **argv)
{
	const char *nodes[] = { "source", "filter", "sink" };
	struct rte_graph_param param = {
		.socket_id = SOCKET_ID_ANY,
		.nb_node_patterns = RTE_DIM(nodes),
		.node_patterns = nodes,
	};
	struct rte_graph *graph;
	rte_graph_t id;
	int ret;

	if (rte_eal_init(argc, argv) < 0)
		rte_exit(EXIT_FAILURE, "cannot start EAL: %s\n", rte_strerror(rte_errno));
	id = rte_graph_create("example", &param);
	if (id == RTE_GRAPH_ID_INVALID)
		rte_exit(EXIT_FAILURE, "cannot make the graph: %s\n", rte_strerror(rte_errno));
	graph = rte_graph_lookup("example");

	ret = rte_pmu_graph_attach(graph);
	if (ret < 0)
		fprintf(stderr, "the graph is not measured: %s\n", rte_strerror(-ret));

	for (unsigned int i = 0; i < WALKS; i++)
		rte_graph_walk(graph);
	rte_graph_destroy(id);
	return rte_eal_cleanup();
}
