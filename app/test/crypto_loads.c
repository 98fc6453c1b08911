/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Loads that pass through a crypto device, whose driver only spins too. See known_port.h. */

#include <unistd.h>

#include <rte_cycles.h>

#include "compat/cryptodev.h"
#include "known_port.h"

#define ENQUEUE_TURNS 20 /* For each operation. */
#define DEQUEUE_TURNS 60
/* The least that a round's four inline calls of DPDK's take, as turns. */
#define OWN_TURNS 20

static struct rte_crypto_op *ops[BURST]; /* They are never looked at. */
static uint64_t enqueued, dequeued, refused, ready_at;
static uint16_t crypto_room = UINT16_MAX;

static uint16_t
driver_enqueue(void *pair __rte_unused, struct rte_crypto_op **from __rte_unused, uint16_t count)
{
	uint16_t taken = RTE_MIN(count, crypto_room);

	spin(1 + taken * ENQUEUE_TURNS);
	enqueued += taken;
	refused += count - taken;
	return taken;
}

static uint16_t
driver_dequeue(void *pair __rte_unused, struct rte_crypto_op **to __rte_unused, uint16_t most)
{
	uint16_t count = (uint16_t)RTE_MIN(enqueued - dequeued, most);

	if (ready_at != 0 && rte_get_tsc_cycles() < ready_at)
		count = 0;
	spin(1 + count * DEQUEUE_TURNS);
	dequeued += count;
	return count;
}

static void
start_crypto(void)
{
	struct rte_cryptodev_config device = { SOCKET_ID_ANY, .nb_queue_pairs = 1 };
	struct rte_cryptodev_qp_conf pair = { .nb_descriptors = RING_SIZE };
	struct pmu_crypto_functions *driver = (void *)(uintptr_t)rte_cryptodev_pmd_get_dev(0);

	NEED(rte_cryptodev_configure(0, &device) == 0);
	NEED(rte_cryptodev_queue_pair_setup(0, 0, &pair, SOCKET_ID_ANY) == 0);
	driver->enqueue_burst = driver_enqueue;
	driver->dequeue_burst = driver_dequeue;
	NEED(rte_cryptodev_start(0) == 0);
}

static void
pass_through(void)
{
	receive(0, BURST, process_turns[0]);
	rte_cryptodev_enqueue_burst(0, 0, ops, BURST);
	while (rte_cryptodev_dequeue_burst(0, 0, ops, BURST) == BURST)
		rte_eth_tx_burst(0, 0, packets, BURST);
}

static void
load_through(void)
{
	start_crypto();
	for (unsigned long round = 0; round < rounds; round++)
		pass_through();
}

/* It looks for finished operations at every turn, and first of all. */
static void
load_light(void)
{
	start_crypto();
	for (unsigned long round = 0; round < rounds; round++) {
		for (unsigned int poll = 0; poll < 200; poll++) {
			rte_cryptodev_dequeue_burst(0, 0, ops, BURST);
			poll_empty(0);
		}
		pass_through();
	}
}

/* The device takes 50 us, and the application spins for that long. */
static void
load_waiting(void)
{
	start_crypto();
	for (unsigned long round = 0; round < rounds; round++) {
		receive(0, BURST, process_turns[0]);
		rte_cryptodev_enqueue_burst(0, 0, ops, BURST);
		ready_at = rte_get_tsc_cycles() + rte_get_tsc_hz() / 20000;
		while (rte_cryptodev_dequeue_burst(0, 0, ops, BURST) == 0)
			;
		rte_eth_tx_burst(0, 0, packets, BURST);
	}
}

/* It goes on polling, and finds its operations done after some empty polls. */
static void
load_later(void)
{
	start_crypto();
	for (unsigned long round = 0; round < rounds; round++) {
		receive(0, BURST, process_turns[0]);
		rte_cryptodev_enqueue_burst(0, 0, ops, BURST);
		poll_empty(0);
		rte_eth_tx_burst(0, 0, packets, rte_cryptodev_dequeue_burst(0, 0, ops, BURST));
	}
}

static void
run_alone(void)
{
	for (unsigned long round = 0; round < rounds; round++) {
		spin(process_turns[0]);
		rte_cryptodev_enqueue_burst(0, 0, ops, BURST);
		rte_cryptodev_dequeue_burst(0, 0, ops, BURST);
	}
}

static void
load_alone(void)
{
	start_crypto();
	run_alone();
}

/* It ends with a full device, and with five operations in it. */
static void
load_restarted(void)
{
	for (unsigned int turn = 0; turn < 2; turn++) {
		rte_cryptodev_stop(0);
		start_crypto();
		usleep(200000);
		run_alone();
	}
	crypto_room = 5;
	rte_cryptodev_enqueue_burst(0, 0, ops, BURST);
}

static const struct load loads[] = {
	LOAD(through), LOAD(light), LOAD(waiting), LOAD(later), LOAD(alone), LOAD(restarted),
};

int
main(int argc, char **argv)
{
	run_load(argc, argv, loads, RTE_DIM(loads));
	truth[0].process += truth[0].packets / BURST * OWN_TURNS;
	print_truth();
	printf("enqueued %" PRIu64 "\ndequeued %" PRIu64 "\nrefused %" PRIu64 "\n", enqueued,
	       dequeued, refused);
	if (truth[0].packets > 0)
		printf("truth port0.rx0 crypto %d\n", 2 * (ENQUEUE_TURNS + DEQUEUE_TURNS));
	else
		printf("truth crypto0.qp0 process %d\n", 2 * (int)process_turns[0] / BURST);
	printf("truth crypto0.qp0 crypto %d\n", 2 * (ENQUEUE_TURNS + DEQUEUE_TURNS));
	return 0;
}
