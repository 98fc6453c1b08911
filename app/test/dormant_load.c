/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * A program that uses a port, a ring, a crypto device, an event device and a graph on its worker,
 * and keeps its own counts. It takes a command on each line of its input, and answers each in JSON.
 *
 * A fixed number of numbered packets go round a net_ring port, so one that is lost, doubled or
 * overtaken shows.
 */

#include <dlfcn.h>
#include <inttypes.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/filter.h>
#include <linux/seccomp.h>

#include <rte_cryptodev.h>
#include <rte_ethdev.h>
#include <rte_eventdev.h>
#include <rte_graph.h>
#include <rte_graph_worker.h>
#include <rte_ring.h>

#ifdef OWN_REGIONS
#include <rte_pmu.h>
#include <rte_pmu_region.h>
#endif

#define BURST 8
#define PACKETS 64

static struct rte_ring *ring;
static struct rte_graph *graph;
static struct rte_crypto_op *operation;
static struct rte_mempool *pool;

static _Atomic uint64_t turns_left, sleep_us;
static _Atomic bool ends;
static _Atomic uint64_t packets, mistakes, objects, operations, events, walks;
static uint64_t next_sent, next_received;
#ifdef OWN_REGIONS
static int region;
#endif

static uint16_t
walk(struct rte_graph *in __rte_unused, struct rte_node *node __rte_unused,
     void **objs __rte_unused, uint16_t count __rte_unused)
{
	walks++;
	return 1;
}

static struct rte_node_register source = { .name = "walked",
					   .flags = RTE_NODE_SOURCE_F,
					   .process = walk,
					   .nb_edges = 1,
					   .next_nodes = { "unreached" } };
RTE_NODE_REGISTER(source)

/* A source must have an edge. */
static struct rte_node_register sink = { .name = "unreached", .process = walk };
RTE_NODE_REGISTER(sink)

static void
send_numbered(struct rte_mbuf **burst, uint16_t count)
{
	for (uint16_t i = 0; i < count; i++)
		*rte_pktmbuf_mtod(burst[i], uint64_t *) = next_sent++;
	mistakes += count - rte_eth_tx_burst(0, 0, burst, count);
}

static void
turn(void)
{
	struct rte_event event = { .op = RTE_EVENT_OP_NEW, .sched_type = RTE_SCHED_TYPE_ATOMIC };
	struct rte_mbuf *burst[BURST];
	uint16_t count = rte_eth_rx_burst(0, 0, burst, BURST);
	struct rte_crypto_op *back;

	for (uint16_t i = 0; i < count; i++)
		mistakes += *rte_pktmbuf_mtod(burst[i], uint64_t *) != next_received++;
	mistakes += count != BURST;
	packets += count;
	if (sleep_us != 0)
		usleep((useconds_t)atomic_exchange(&sleep_us, 0));
	rte_ring_enqueue_burst(ring, (void **)burst, count, NULL);
	objects += count = (uint16_t)rte_ring_dequeue_burst(ring, (void **)burst, BURST, NULL);
	rte_cryptodev_enqueue_burst(0, 0, &operation, 1);
	operations += rte_cryptodev_dequeue_burst(0, 0, &back, 1);
	rte_event_enqueue_burst(0, 0, &event, 1);
	/* The device hands an event on only at its next calls. */
	for (unsigned int i = 0; i < 2; i++) {
		rte_event_maintain(0, 0, RTE_EVENT_DEV_MAINT_OP_FLUSH);
		events += rte_event_dequeue_burst(0, 0, &event, 1, 0);
	}
	rte_graph_walk(graph);
	send_numbered(burst, count);
}

static int
work(void *arg __rte_unused)
{
	struct rte_mbuf *none[BURST];

	while (!ends) {
		if (turns_left == 0) {
			mistakes += rte_eth_rx_burst(1, 0, none, BURST);
			continue;
		}
#ifdef OWN_REGIONS
		rte_pmu_region_begin(region);
		turn();
		rte_pmu_region_end(region, 1);
#else
		turn();
#endif
		for (uint64_t left = turns_left;
		     left > 0 && !atomic_compare_exchange_weak(&turns_left, &left, left - 1);)
			continue;
	}
	return 0;
}

static void
start_ports(void)
{
	struct rte_mbuf *all[PACKETS];

	pool = rte_pktmbuf_pool_create("packets", 255, 0, 0, RTE_MBUF_DEFAULT_BUF_SIZE, 0);
	for (uint16_t port = 0; port < 2; port++)
		RTE_VERIFY(rte_eth_dev_configure(port, 1, 1, &(struct rte_eth_conf){ 0 }) == 0 &&
			   rte_eth_rx_queue_setup(port, 0, 128, 0, NULL, pool) == 0 &&
			   rte_eth_tx_queue_setup(port, 0, 128, 0, NULL) == 0 &&
			   rte_eth_dev_start(port) == 0);
	RTE_VERIFY(rte_pktmbuf_alloc_bulk(pool, all, PACKETS) == 0);
	send_numbered(all, PACKETS);
}

static void
start_others(void)
{
	static struct rte_crypto_sym_xform cipher = { .type = RTE_CRYPTO_SYM_XFORM_CIPHER,
						      .cipher.algo = RTE_CRYPTO_CIPHER_NULL };
	struct rte_mempool *sessions =
		rte_cryptodev_sym_session_pool_create("sessions", 4, 256, 0, 0, 0);
	struct rte_event_dev_config config = { .nb_events_limit = 1024,
					       .nb_event_queues = 1,
					       .nb_event_ports = 1,
					       .nb_event_queue_flows = 16,
					       .nb_event_port_dequeue_depth = 16,
					       .nb_event_port_enqueue_depth = 16 };

	ring = rte_ring_create("stage", 64, 0, RING_F_SP_ENQ | RING_F_SC_DEQ);
	RTE_VERIFY(rte_cryptodev_configure(0, &(struct rte_cryptodev_config){ 0, 1 }) == 0 &&
		   rte_cryptodev_queue_pair_setup(
			   0, 0, &(struct rte_cryptodev_qp_conf){ 64, sessions }, 0) == 0 &&
		   rte_cryptodev_start(0) == 0);
	operation = rte_crypto_op_alloc(
		rte_crypto_op_pool_create("operations", RTE_CRYPTO_OP_TYPE_SYMMETRIC, 4, 0, 0, 0),
		RTE_CRYPTO_OP_TYPE_SYMMETRIC);
	rte_crypto_op_attach_sym_session(operation,
					 rte_cryptodev_sym_session_create(0, &cipher, sessions));
	RTE_VERIFY(rte_event_dev_configure(0, &config) == 0 &&
		   rte_event_queue_setup(0, 0, NULL) == 0 &&
		   rte_event_port_setup(0, 0, NULL) == 0 &&
		   rte_event_port_link(0, 0, NULL, NULL, 0) == 1 && rte_event_dev_start(0) == 0);
	rte_graph_create("graph", &(struct rte_graph_param){
					  .nb_node_patterns = 1,
					  .node_patterns = (const char *[]){ "walked" } });
	graph = rte_graph_lookup("graph");
	RTE_VERIFY(graph != NULL);
}

/* The functions in the fast path that are not those of the drivers, or this program's. */
static unsigned int
count_wrappers(void)
{
	void *const functions[] = {
		rte_eth_fp_ops[0].rx_pkt_burst,
		rte_eth_fp_ops[0].tx_pkt_burst,
		rte_eth_fp_ops[1].rx_pkt_burst,
		rte_eth_fp_ops[1].tx_pkt_burst,
		rte_crypto_fp_ops[0].enqueue_burst,
		rte_crypto_fp_ops[0].dequeue_burst,
		rte_event_fp_ops[0].enqueue_burst,
		rte_event_fp_ops[0].dequeue_burst,
		__rte_pmu_ring_hooks.enqueue,
		__rte_pmu_ring_hooks.dequeue,
		rte_graph_node_get_by_name("graph", "walked")->process,
	};
	unsigned int count = 0;
	Dl_info info;

	for (size_t i = 0; i < RTE_DIM(functions); i++)
		count += dladdr(functions[i], &info) != 0 &&
			 strstr(info.dli_fname, "libdpdk_pmu") != NULL;
	return count;
}

static void
print_own_use(void)
{
#ifdef OWN_REGIONS
	const struct rte_pmu_region_stats *stats;
	struct rte_pmu_snapshot *snapshot;

	RTE_VERIFY(rte_pmu_snapshot_take(&snapshot) >= 0);
	stats = rte_pmu_snapshot_get(snapshot, 0);
	printf(",\"own_calls\":%" PRIu64 ",\"own_events\":%d", stats != NULL ? stats->calls : 0,
	       rte_pmu_add_events("tsc"));
	rte_pmu_snapshot_free(snapshot);
#endif
}

/* As a daemon does that confines itself once it is set up. */
static void
confine(void)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	RTE_VERIFY(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
		   syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC,
			   &(struct sock_fprog){ RTE_DIM(filter), filter }) == 0);
}

static void
obey(const char *word, uint64_t number)
{
	if (strcmp(word, "run") == 0) {
		turns_left = UINT64_MAX;
	} else if (strcmp(word, "turns") == 0) {
		turns_left = number;
		while (turns_left != 0)
			usleep(1000);
	} else if (strcmp(word, "sleep") == 0) {
		sleep_us = number * 1000;
	} else if (strcmp(word, "restart") == 0) {
		RTE_VERIFY(rte_eth_dev_stop(0) == 0 && rte_eth_dev_start(0) == 0);
	} else if (strcmp(word, "confine") == 0) {
		confine();
	} else if (strcmp(word, "exit") == 0) {
		exit(0);
	}
}

int
main(int argc, char **argv)
{
	char line[64];

	RTE_VERIFY(rte_eal_init(argc, argv) >= 0);
#ifdef OWN_REGIONS
	region = rte_pmu_region_register("own");
#endif
	start_ports();
	start_others();
	rte_eal_mp_remote_launch(work, NULL, SKIP_MAIN);
	while (fgets(line, sizeof(line), stdin) != NULL) {
		const char *word = strtok(line, " \n"), *number = strtok(NULL, " \n");

		obey(word, number != NULL ? strtoull(number, NULL, 10) : 0);
		printf("{\"packets\":%" PRIu64 ",\"mistakes\":%" PRIu64 ",\"objects\":%" PRIu64
		       ",\"operations\":%" PRIu64 ",\"events\":%" PRIu64 ",\"walks\":%" PRIu64
		       ",\"wrappers\":%u,\"heap\":%zu",
		       packets, mistakes, objects, operations, events, walks, count_wrappers(),
		       mallinfo2().uordblks + mallinfo2().hblkhd);
		print_own_use();
		puts("}");
		fflush(stdout);
	}
	ends = true;
	rte_eal_mp_wait_lcore();
	rte_event_dev_stop(0);
	rte_cryptodev_stop(0);
	return rte_eal_cleanup();
}
