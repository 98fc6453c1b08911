/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <stdlib.h>

#include <rte_graph.h>
#include <rte_graph_worker.h>
#include <rte_pmu_region.h>

#include "rte_pmu_graph.h"

struct measured_node {
	rte_node_process_t process;
	int region;
};

/* By graph id, then by node id. A node's own context is all the node's. */
static struct measured_node *graphs[RTE_GRAPH_ID_INVALID];

static uint16_t
process(struct rte_graph *graph, struct rte_node *node, void **objects, uint16_t count)
{
	const struct measured_node *measured = &graphs[graph->id][node->id];
	uint16_t items;

	rte_pmu_region_begin(measured->region);
	items = measured->process(graph, node, objects, count);
	rte_pmu_region_end(measured->region, items);
	return items;
}

int
rte_pmu_graph_attach(struct rte_graph *graph)
{
	struct measured_node *nodes;
	rte_node_t count, highest = 0;
	rte_graph_off_t offset;
	struct rte_node *node;

	if (graph == NULL || graph->id >= RTE_DIM(graphs))
		return -EINVAL;
	rte_graph_foreach_node(count, offset, graph, node)
		highest = RTE_MAX(highest, node->id);
	nodes = calloc((size_t)highest + 1, sizeof(*nodes));
	if (nodes == NULL)
		return -ENOMEM;
	rte_graph_foreach_node(count, offset, graph, node) {
		int region = rte_pmu_region_register(node->name);

		if (region < 0) {
			free(nodes);
			return region;
		}
		nodes[node->id].region = region;
		nodes[node->id].process = node->process == process ?
						  graphs[graph->id][node->id].process :
						  node->process;
	}
	free(graphs[graph->id]);
	graphs[graph->id] = nodes;
	rte_graph_foreach_node(count, offset, graph, node)
		node->process = process;
	return (int)count;
}
