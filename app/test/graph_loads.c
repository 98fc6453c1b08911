/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Loads on a graph of three nodes, the first and last of which may use a port. See known_port.h. */

#include <unistd.h>

#include <rte_graph.h>
#include <rte_graph_worker.h>

#include "known_port.h"

#define NODES 3
#define WORK_TURNS 3000
/* What the first node does beside spinning, as turns, from its code for arm64. */
#define FIRST_OWN_TURNS (has_port ? 40 : 22)
#define WALKS_A_TURN 5000
#define WARM_UP_ROUNDS 5

static bool has_port = true, is_idle;
static uint64_t made, calls, cold_calls;

/* No object is ever looked at, so none is copied. */
static void
pass_on(struct rte_graph *graph, struct rte_node *node, uint16_t count)
{
	rte_node_next_stream_get(graph, node, 0, count);
	rte_node_next_stream_put(graph, node, 0, count);
}

static uint16_t
run_first(struct rte_graph *graph, struct rte_node *node, void **objects __rte_unused,
	  uint16_t count __rte_unused)
{
	calls++;
	if (is_idle) {
		poll_empty(0);
		return 0;
	}
	if (has_port)
		receive(0, BURST, process_turns[0]);
	else
		spin(receive_turns[0] + process_turns[0]);
	made += BURST;
	pass_on(graph, node, BURST);
	return BURST;
}

static uint16_t
run_work(struct rte_graph *graph, struct rte_node *node, void **objects __rte_unused,
	 uint16_t count)
{
	calls++;
	spin(calls < cold_calls ? 10 * WORK_TURNS : WORK_TURNS);
	pass_on(graph, node, count);
	return count;
}

static uint16_t
run_last(struct rte_graph *graph __rte_unused, struct rte_node *node __rte_unused,
	 void **objects __rte_unused, uint16_t count)
{
	calls++;
	spin(process_turns[0]);
	return has_port ? rte_eth_tx_burst(0, 0, packets, count) :
			  driver_transmit(NULL, NULL, count);
}

static struct rte_node_register first = { .name = "known_first",
					  .flags = RTE_NODE_SOURCE_F,
					  .process = run_first,
					  .nb_edges = 1,
					  .next_nodes = { "known_work" } };
static struct rte_node_register work = {
	.name = "known_work", .process = run_work, .nb_edges = 1, .next_nodes = { "known_last" }
};
static struct rte_node_register last = { .name = "known_last", .process = run_last };

RTE_NODE_REGISTER(first)
RTE_NODE_REGISTER(work)
RTE_NODE_REGISTER(last)

static struct rte_graph *
create(void)
{
	const char *patterns[] = { "known_*" };
	struct rte_graph_param parameters = { SOCKET_ID_ANY, RTE_DIM(patterns), patterns };

	NEED(rte_graph_create("known", &parameters) != RTE_GRAPH_ID_INVALID);
	return rte_graph_lookup("known");
}

/* A first walk, and a pause after it, let a plugin that sees no calls find the graph. */
static void
walk(unsigned int idle_walks, unsigned int pause_us)
{
	struct rte_graph *graph = create();

	if (pause_us > 0) {
		is_idle = true;
		rte_graph_walk(graph);
		usleep(pause_us);
	}
	for (unsigned long round = 0; round < rounds; round++) {
		is_idle = true;
		for (unsigned int idle = 0; idle < idle_walks; idle++)
			rte_graph_walk(graph);
		is_idle = false;
		rte_graph_walk(graph);
	}
	NEED(rte_graph_destroy(graph->id) == 0);
}

static void
load_saturated(void)
{
	walk(0, 0);
}

static void
load_light(void)
{
	walk(20, 0);
}

static void
load_alone(void)
{
	has_port = false;
	walk(0, 0);
}

/* The first hundredth of the calls is slow, as on cold caches and untouched pages. */
static void
load_cold(void)
{
	cold_calls = NODES * rounds / 100;
	walk(0, 0);
}

/* The second graph has the first one's id, and its memory. */
static void
load_again(void)
{
	walk(0, 300000);
	walk(0, 300000);
}

#ifdef RTE_GRAPH_MODEL_MCORE_DISPATCH
static RTE_ATOMIC(bool) has_made_all;

static int
walk_dispatched(void *graph)
{
	while (!rte_atomic_load_explicit(&has_made_all, rte_memory_order_acquire))
		rte_graph_walk(graph);
	/* A walk takes only so many streams from its queue. */
	for (unsigned int walks = 0; walks < WALKS_A_TURN; walks++)
		rte_graph_walk(graph);
	return 0;
}

static struct rte_graph *
clone_for(rte_graph_t parent, unsigned int lcore)
{
	struct rte_graph_param parameters = { 0 };
	char name[16];
	rte_graph_t id;

	snprintf(name, sizeof(name), "%u", lcore);
	id = rte_graph_clone(parent, name, &parameters);
	NEED(id != RTE_GRAPH_ID_INVALID &&
	     rte_graph_model_mcore_dispatch_core_bind(id, (int)lcore) == 0);
	return rte_graph_lookup(rte_graph_id_to_name(id));
}

/* Lcore 1 gets the later nodes' work, but for what its queue has no room for. */
static void
load_dispatch(void)
{
	struct rte_graph *graphs[2];
	rte_graph_t parent;

	has_port = false;
	NEED(rte_graph_model_mcore_dispatch_node_lcore_affinity_set(first.name, 0) == 0 &&
	     rte_graph_model_mcore_dispatch_node_lcore_affinity_set(work.name, 1) == 0);
	parent = create()->id;
	NEED(rte_graph_worker_model_set(RTE_GRAPH_MODEL_MCORE_DISPATCH) == 0);
	for (unsigned int lcore = 0; lcore < RTE_DIM(graphs); lcore++)
		graphs[lcore] = clone_for(parent, lcore);
	NEED(rte_eal_remote_launch(walk_dispatched, graphs[1], 1) == 0);
	for (unsigned long round = 0; round < rounds; round++)
		rte_graph_walk(graphs[0]);
	rte_atomic_store_explicit(&has_made_all, true, rte_memory_order_release);
	NEED(rte_eal_wait_lcore(1) == 0);
}
#else
static void
load_dispatch(void)
{
	puts("This DPDK has no dispatch model.");
	exit(0);
}
#endif

/* The thread's CPU time for a node's call. With no wrapper, each node has its own function. */
static double
turn(struct rte_graph *graph, rte_node_process_t wrapper)
{
	const struct rte_node_register *nodes[NODES] = { &first, &work, &last };
	uint64_t start;

	for (size_t i = 0; i < RTE_DIM(nodes); i++)
		rte_graph_node_get_by_name("known", nodes[i]->name)->process =
			wrapper ?: nodes[i]->process;
	start = pmu_now_ns(CLOCK_THREAD_CPUTIME_ID);
	for (unsigned int walks = 0; walks < WALKS_A_TURN; walks++)
		rte_graph_walk(graph);
	return (double)(pmu_now_ns(CLOCK_THREAD_CPUTIME_ID) - start) / WALKS_A_TURN / NODES;
}

/* For the benchmark: each round is a turn without the plugin's wrapper, and one with it. */
static void
load_turns(void)
{
	struct rte_graph *graph = create();
	rte_node_process_t wrapper = rte_graph_node_get_by_name("known", work.name)->process;

	has_port = false;
	NEED(wrapper != work.process);
	for (long round = -WARM_UP_ROUNDS; round < (long)rounds; round++) {
		double bare = turn(graph, NULL), wrapped = turn(graph, wrapper);

		if (round >= 0)
			printf("turns %.3f %.3f\n", bare, wrapped);
	}
}

static const struct load loads[] = { LOAD(saturated), LOAD(light), LOAD(alone),	  LOAD(cold),
				     LOAD(again),     LOAD(turns), LOAD(dispatch) };

int
main(int argc, char **argv)
{
	run_load(argc, argv, loads, RTE_DIM(loads));
	printf("made %" PRIu64 "\ncalls %" PRIu64 "\n", made, calls);
	printf("truth known_first all %.3f\n",
	       2. * (double)(receive_turns[0] + process_turns[0] + FIRST_OWN_TURNS) / BURST);
	printf("truth known_work all %.3f\n", 2. * WORK_TURNS / BURST);
	printf("truth known_last all %.3f\n",
	       2. * (double)process_turns[0] / BURST + 2 * SEND_TURNS);
	return 0;
}
