/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * A loop on one source's real queues, by turns through the plugin and straight to the driver. Its
 * arguments are the source, the number of inputs (of which one is busy), the size of a burst, the
 * nanoseconds to pad a round out to, and the number of pairs of turns. It prints the thread's CPU
 * time for a round, in each turn of each pair. vhost's socket goes in the working folder.
 */

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

#include "../../app/test/event_device.h"
#include "../../app/test/vhost_guest.h"
#include "compat/cryptodev.h"

#define ROUNDS 10000
#define WARM_UP_PAIRS 5
#define MAX_BURST 32

static uint16_t inputs, burst;
static uint64_t padding;

/* Each source's functions: first the driver's, and then those that an application calls. */
static struct functions {
	void *receive, *send;
} functions[2];

static __rte_always_inline void
pad(void)
{
	for (uint64_t turns = padding; turns > 0; turns--)
		__asm__ volatile("" : "+r"(turns));
}

static eth_rx_burst_t null_receive;

static uint16_t
receive_from_first(void *queue, struct rte_mbuf **packets, uint16_t room)
{
	return queue == rte_eth_fp_ops[0].rxq.data[0] ? null_receive(queue, packets, room) : 0;
}

static void
ethdev_set_up(void)
{
	struct pmu_eth_functions *driver;

	NEED(rte_eth_dev_stop(start_port("net_null0", "", inputs)) == 0);
	driver = (void *)rte_eth_dev_allocated("net_null0");
	null_receive = driver->rx_pkt_burst;
	driver->rx_pkt_burst = receive_from_first;
	NEED(rte_eth_dev_start(0) == 0);
	functions[0] = (struct functions){ driver->rx_pkt_burst, driver->tx_pkt_burst };
	functions[1] = (struct functions){ rte_eth_fp_ops[0].rx_pkt_burst,
					   rte_eth_fp_ops[0].tx_pkt_burst };
}

static void
ethdev_round(const struct functions *own)
{
	struct rte_mbuf *packets[MAX_BURST];

	for (uint16_t queue = 0; queue < inputs; queue++) {
		uint16_t count = ((eth_rx_burst_t)own->receive)(rte_eth_fp_ops[0].rxq.data[queue],
								packets, burst);

		NEED(count == (queue == 0 ? burst : 0));
		if (count == 0)
			continue;
		((eth_tx_burst_t)own->send)(rte_eth_fp_ops[0].txq.data[0], packets, count);
		pad();
	}
}

static int vid;

static void
vhost_set_up(void)
{
	Dl_info library;

	listen_at("turns.sock", 0);
	guest_connect("turns.sock", inputs, false);
	vid = await_vid(true);
	unlink("turns.sock");
	usleep(200000);
	for (uint16_t ring = 0; ring < 2 * inputs; ring++)
		NEED(rte_vhost_enable_guest_notification(vid, ring, 0) == 0);
	NEED(dladdr(rte_vhost_get_ifname, &library) != 0);
	for (unsigned int i = 0; i < 2; i++) {
		void *scope = i == 0 ? dlopen(library.dli_fname, RTLD_LAZY) : RTLD_DEFAULT;

		functions[i] = (struct functions){ dlsym(scope, "rte_vhost_dequeue_burst"),
						   dlsym(scope, "rte_vhost_enqueue_burst") };
	}
	guest_send(0, burst);
}

static void
vhost_round(const struct functions *own)
{
	struct rte_mbuf *packets[MAX_BURST];

	for (uint16_t queue = 0; queue < inputs; queue++) {
		uint16_t count = ((__typeof__(rte_vhost_dequeue_burst) *)own->receive)(
			vid, 2 * queue + 1, guest.pool, packets, burst);

		NEED(count == (queue == 0 ? burst : 0));
		if (count == 0)
			continue;
		((__typeof__(rte_vhost_enqueue_burst) *)own->send)(vid, 0, packets, count);
		rte_pktmbuf_free_bulk(packets, count);
		guest_receive(0);
		guest_send(0, burst);
		pad();
	}
}

static int service;

static void
event_set_up(void)
{
	const struct rte_event_fp_ops *ops = &rte_event_fp_ops[0];

	service = event_device_set_up((uint8_t)inputs);
	NEED(service >= 0 && rte_event_dev_start(0) == 0);
	functions[0] =
		(struct functions){ EVENT_DRIVERS(dequeue_burst), EVENT_DRIVERS(enqueue_burst) };
	functions[1] = (struct functions){ ops->dequeue_burst, ops->enqueue_burst };
	NEED(rte_event_enqueue_new_burst(0, 0, (struct rte_event[MAX_BURST]){ 0 }, burst) == burst);
	rte_service_run_iter_on_app_lcore(service, 0);
}

static void
event_round(const struct functions *own)
{
	struct rte_event events[MAX_BURST];

	for (uint16_t port = 0; port < inputs; port++) {
		void *key = rte_event_fp_ops[0].data[port];
		uint16_t count = ((event_dequeue_burst_t)own->receive)(key, events, burst, 0);

		NEED(count == (port == 0 ? burst : 0));
		if (count == 0)
			continue;
		for (uint16_t i = 0; i < count; i++)
			events[i].op = RTE_EVENT_OP_FORWARD;
		((event_enqueue_burst_t)own->send)(key, events, count);
		rte_service_run_iter_on_app_lcore(service, 0);
		pad();
	}
}

static struct rte_crypto_op *crypto_ops[MAX_BURST];

static void
crypto_set_up(void)
{
	struct rte_cryptodev_config device = { SOCKET_ID_ANY, .nb_queue_pairs = inputs };
	struct rte_cryptodev_qp_conf pair = { .nb_descriptors = 512 };
	struct rte_mempool *pool = rte_crypto_op_pool_create("ops", RTE_CRYPTO_OP_TYPE_SYMMETRIC,
							     MAX_BURST, 0, 0, SOCKET_ID_ANY);
	static uint64_t session[64]; /* The null driver does not look into it. */
	const struct pmu_crypto_functions *driver;

	NEED(pool != NULL && rte_eal_hotplug_add("vdev", "crypto_null0", "") == 0);
	NEED(rte_cryptodev_configure(0, &device) == 0);
	for (uint16_t id = 0; id < inputs; id++)
		NEED(rte_cryptodev_queue_pair_setup(0, id, &pair, SOCKET_ID_ANY) == 0);
	NEED(rte_cryptodev_start(0) == 0);
	driver = rte_cryptodev_pmd_get_dev(0);
	functions[0] = (struct functions){ driver->dequeue_burst, driver->enqueue_burst };
	functions[1] = (struct functions){ rte_crypto_fp_ops[0].dequeue_burst,
					   rte_crypto_fp_ops[0].enqueue_burst };
	NEED(rte_crypto_op_bulk_alloc(pool, RTE_CRYPTO_OP_TYPE_SYMMETRIC, crypto_ops, burst) > 0);
	for (uint16_t i = 0; i < burst; i++)
		rte_crypto_op_attach_sym_session(crypto_ops[i], (void *)session);
	NEED(rte_cryptodev_enqueue_burst(0, 0, crypto_ops, burst) == burst);
}

static void
crypto_round(const struct functions *own)
{
	for (uint16_t pair = 0; pair < inputs; pair++) {
		void *key = rte_crypto_fp_ops[0].qp.data[pair];
		uint16_t count = ((dequeue_pkt_burst_t)own->receive)(key, crypto_ops, burst);

		NEED(count == (pair == 0 ? burst : 0));
		if (count == 0)
			continue;
		((enqueue_pkt_burst_t)own->send)(key, crypto_ops, count);
		pad();
	}
}

static const struct source {
	const char *name;
	void (*set_up)(void);
	void (*round)(const struct functions *own);
} sources[] = {
	{ "ethdev", ethdev_set_up, ethdev_round },
	{ "vhost", vhost_set_up, vhost_round },
	{ "event", event_set_up, event_round },
	{ "crypto", crypto_set_up, crypto_round },
};

static __rte_noinline double
turn(const struct source *source, const struct functions *own)
{
	uint64_t start = pmu_now_ns(CLOCK_THREAD_CPUTIME_ID);

	for (unsigned int round = 0; round < ROUNDS; round++)
		source->round(own);
	return (double)(pmu_now_ns(CLOCK_THREAD_CPUTIME_ID) - start) / ROUNDS;
}

int
main(int argc, char **argv)
{
	int used = rte_eal_init(argc, argv);
	const struct source *source = sources;
	double missing;

	NEED(used >= 0 && argc == used + 6);
	argv += used;
	while (strcmp(source->name, argv[1]) != 0)
		NEED(++source < sources + RTE_DIM(sources));
	inputs = (uint16_t)strtoul(argv[2], NULL, 10);
	burst = (uint16_t)strtoul(argv[3], NULL, 10);
	NEED(inputs > 0 && burst > 1 && burst <= MAX_BURST);
	source->set_up();
	NEED(functions[0].receive != functions[1].receive &&
	     functions[0].send != functions[1].send);
	/* The clock is read more seldom among shorter bursts. A turn of padding is two
	 * instructions. */
	missing = strtod(argv[4], NULL) - turn(source, &functions[0]);
	if (missing < 0 && strtod(argv[4], NULL) > 0)
		rte_exit(1, "failed: a round of %s is %.0f ns too long\n", source->name, -missing);
	padding = missing > 0 ? (uint64_t)(missing / 2) : 0;
	for (long pair = -WARM_UP_PAIRS; pair < strtol(argv[5], NULL, 10); pair++) {
		double bare = turn(source, &functions[0]), wrapped = turn(source, &functions[1]);

		if (pair >= 0)
			printf("turns %.3f %.3f\n", bare, wrapped);
	}
	return 0;
}
