/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Finding graphs. Each is a memzone, and the list of those has a lock, which that of graphs lacks.
 * So this needs nothing of the graph library.
 */

#include <glob.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>

#include <rte_eal.h>
#include <rte_memzone.h>

#include "engine/engine.h"
#include "library.h"
#include "nodes.h"

#define LOOK_MS 50

#define SYMBOLS(X) X(rte_graph_max_count)

HOST_LIBRARY(graph, SYMBOLS)

/* It guards all below. Only a thread that makes or destroys a graph waits for it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The graph that was last wrapped under each id. One that is missed by a look has gone. */
static struct known {
	const struct rte_graph *graph;
	uint64_t look, calls;
} known[RTE_GRAPH_ID_INVALID];
static uint64_t looks;

/* The calls that are under way, each of which may leave a graph half made. */
static unsigned int changes;

static uint64_t
calls_of(struct rte_graph *found)
{
	rte_graph_off_t offset;
	struct rte_node *node;
	rte_node_t count;
	uint64_t calls = 0;

	rte_graph_foreach_node(count, offset, found, node)
		calls += *(volatile uint64_t *)&node->total_calls;
	return calls;
}

/* Every node must lie in the zone, since the graph may be half made. */
static struct rte_graph *
graph_in(const struct rte_memzone *zone)
{
	struct rte_graph *found = zone->addr;
	rte_graph_off_t offset;

	if (zone->len < sizeof(*found) + sizeof(struct rte_node) ||
	    found->fence != RTE_GRAPH_FENCE ||
	    strncmp(found->name, zone->name, sizeof(zone->name)) != 0 ||
	    found->id >= RTE_DIM(known))
		return NULL;
	offset = found->nodes_start;
	for (rte_node_t i = 0; i < found->nb_nodes; i++) {
		const struct rte_node *node = RTE_PTR_ADD(found, offset);

		if (offset > zone->len - sizeof(*node) || node->fence != RTE_GRAPH_FENCE)
			return NULL;
		offset = node->next;
	}
	return found;
}

/* One that has looked a graph up has put its own addresses in it, and may be what walks it. */
static bool
has_secondary(void)
{
	char pattern[PATH_MAX];
	glob_t found;
	bool has;

	snprintf(pattern, sizeof(pattern), "%s/mp_socket_*", rte_eal_get_runtime_dir());
	has = glob(pattern, GLOB_NOSORT, NULL, &found) == 0;
	globfree(&found);
	return has;
}

struct look {
	bool is_late; /* The graphs' making was not seen. */
	bool wraps;
	unsigned int nb_new;
};

static void
look_at(const struct rte_memzone *zone, void *arg)
{
	struct rte_graph *found = graph_in(zone);
	struct look *look = arg;
	struct known *was;
	uint64_t calls;

	if (found == NULL)
		return;
	was = &known[found->id];
	calls = calls_of(found);
	if (was->graph != found || was->look + 1 < looks || calls < was->calls) {
		/* Until it has been walked, its nodes may yet choose their functions. */
		if (look->is_late && !host_sees_all_calls("graph") && calls == 0 &&
		    rte_graph_has_stats_feature())
			return;
		look->nb_new++;
		if (!look->wraps)
			return;
		graph_nodes_wrap(found);
	}
	*was = (struct known){ found, looks, calls };
}

static void
look_at_all(bool is_late)
{
	struct look look = { is_late, .wraps = !is_late };

	looks++;
	rte_memzone_walk(look_at, &look);
	if (look.wraps || look.nb_new == 0)
		return;
	if (has_secondary()) {
		host_note("A graph's nodes were not measured while a secondary process ran, since "
			  "the "
			  "plugin could not see which process walks it. Link the plugin in.");
		return;
	}
	look.wraps = true;
	rte_memzone_walk(look_at, &look);
	if (!host_is_waking())
		host_note("The plugin could not see a graph being made, so its nodes' first calls "
			  "are "
			  "missing.");
}

static void
before(struct host_call *call __rte_unused)
{
	engine_break();
	pthread_mutex_lock(&lock);
	changes++;
	pthread_mutex_unlock(&lock);
}

static void
after(struct host_call *call __rte_unused)
{
	/* The lcore that makes a graph may be the one to walk it. */
	engine_prepare();
	pthread_mutex_lock(&lock);
	if (--changes == 0 && host_is_on())
		look_at_all(false);
	pthread_mutex_unlock(&lock);
}

static unsigned int
poll_graphs(void)
{
	if (!host_is_on() || (host_sees_all_calls("graph") && !host_is_dormant()))
		return UINT_MAX;
	pthread_mutex_lock(&lock);
	if (changes == 0)
		look_at_all(true);
	pthread_mutex_unlock(&lock);
	return LOOK_MS;
}

static void
unwrap(const struct rte_memzone *zone, void *arg __rte_unused)
{
	struct rte_graph *found = graph_in(zone);

	if (found != NULL)
		graph_nodes_unwrap(found);
}

/* With a look missed, the next takes each graph for a new one. */
static void
switched(void)
{
	pthread_mutex_lock(&lock);
	looks++;
	if (!host_is_on())
		rte_memzone_walk(unwrap, NULL);
	pthread_mutex_unlock(&lock);
}

/* A graph is shared memory, where a secondary's addresses would be called by the primary. */
static bool
start(bool sees_calls)
{
	return graph_find() && rte_eal_process_type() == RTE_PROC_PRIMARY &&
	       engine_start(sees_calls);
}

HOST_SOURCE(graph, .start = start, .poll = poll_graphs, .switched = switched, .before = before,
	    .after = after)
