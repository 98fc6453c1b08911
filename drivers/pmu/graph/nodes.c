/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The wrapper of every node's function. */

#include <stdlib.h>
#include <string.h>

#include "engine/node.h"
#include "nodes.h"
#include "slot.h"

/* As rte_node_process_t, with its counts as they lie in their registers. */
typedef engine_count_t (*process_t)(struct rte_graph *graph, struct rte_node *node, void **objects,
				    engine_count_t count);

/* One node of one graph. Its own context is all the node's, so this is kept apart. */
struct place {
	struct engine_node engine;
	process_t process;
} __rte_cache_aligned;

/* By graph id, and then by node id. A graph that gets an id again takes over its array. */
static struct place *graphs[RTE_GRAPH_ID_INVALID];
static rte_node_t lengths[RTE_GRAPH_ID_INVALID];

/* A node is one region in all graphs. These are never freed. */
static struct kind {
	struct engine_queue queue;
	bool is_measured;
	char name[RTE_NODE_NAMESIZE];
	struct kind *next;
} *kinds;

struct call {
	process_t process;
	struct rte_graph *graph;
	struct rte_node *node;
	void **objects;
	engine_count_t count;
};

static engine_count_t
make_call(void *arg)
{
	const struct call *call = arg;

	return call->process(call->graph, call->node, call->objects, call->count);
}

static __rte_noinline engine_count_t
time_call(struct rte_graph *graph, struct rte_node *node, void **objects, engine_count_t count,
	  struct place *place)
{
	struct call call = { place->process, graph, node, objects, count };

	return engine_node_time(&place->engine, make_call, &call);
}

static engine_count_t
wrapper(struct rte_graph *graph, struct rte_node *node, void **objects, engine_count_t count)
{
	struct place *place = &graphs[graph->id][node->id];
	uint64_t *sizes;

	/* Or else the compiler adds the index again for each field. */
	__asm__("" : "+r"(place));
	sizes = place->engine.sizes;
	if (unlikely(engine_node_is_due(&place->engine)))
		return time_call(graph, node, objects, count, place);
	return engine_node_counted(sizes, place->process(graph, node, objects, count));
}

static struct engine_queue *
queue_named(const char *name)
{
	struct kind *kind = kinds;

	while (kind != NULL && strncmp(kind->name, name, sizeof(kind->name) - 1) != 0)
		kind = kind->next;
	if (kind == NULL && (kind = calloc(1, sizeof(*kind))) != NULL) {
		snprintf(kind->name, sizeof(kind->name), "%s", name);
		kind->is_measured = engine_node_init(&kind->queue, kind->name);
		kind->next = kinds;
		kinds = kind;
	}
	return kind != NULL && kind->is_measured ? &kind->queue : NULL;
}

static struct place *
places_of(struct rte_graph *graph)
{
	rte_node_t count, length = 0;
	rte_graph_off_t offset;
	struct rte_node *node;

	rte_graph_foreach_node(count, offset, graph, node)
		length = RTE_MAX(length, node->id + 1);
	if (length > lengths[graph->id]) {
		free(graphs[graph->id]);
		graphs[graph->id] =
			aligned_alloc(RTE_CACHE_LINE_SIZE, length * sizeof(struct place));
		lengths[graph->id] = graphs[graph->id] != NULL ? length : 0;
		if (graphs[graph->id] != NULL)
			memset(graphs[graph->id], 0, length * sizeof(struct place));
	}
	return graphs[graph->id];
}

void
graph_nodes_wrap(struct rte_graph *graph)
{
	struct place *places = places_of(graph);
	rte_graph_off_t offset;
	struct rte_node *node;
	rte_node_t count;

	if (places == NULL) {
		host_note("A graph's nodes are not measured: there is no memory.");
		return;
	}
	rte_graph_foreach_node(count, offset, graph, node) {
		process_t own = (process_t)(void (*)(void))node->process;
		struct engine_queue *queue = own != wrapper ? queue_named(node->name) : NULL;

		if (queue == NULL)
			continue;
		/* Its counts stay where they are, since an lcore may still be in the wrapper from a
		 * session before. */
		places[node->id].engine.left = places[node->id].engine.period = 0;
		places[node->id].engine.calls = 0;
		places[node->id].engine.queue = queue;
		places[node->id].process = own;
		host_swap_function(&node->process, HOST_AS_CALL(own), HOST_AS_CALL(wrapper));
	}
}

void
graph_nodes_unwrap(struct rte_graph *graph)
{
	rte_graph_off_t offset;
	struct rte_node *node;
	rte_node_t count;

	rte_graph_foreach_node(count, offset, graph, node)
		if (HOST_AS_CALL(node->process) == HOST_AS_CALL(wrapper))
			host_swap_function(&node->process, HOST_AS_CALL(wrapper),
					   HOST_AS_CALL(graphs[graph->id][node->id].process));
}
