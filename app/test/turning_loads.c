/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Loads whose rate swings while each packet costs the same. See known_port.h. A round is a heavy
 * phase and a light one, each as long as a set's turn is on average.
 */

#include <rte_cycles.h>

#include <rte_pmu_region.h>

#include "known_port.h"

#define PHASES_PER_S 100
#define PORT_TURNS 250 /* For each packet. */
#define STAGE_TURNS 2000

static int stage;

static void
swing(void (*work)(uint16_t count), void (*rest)(void))
{
	for (unsigned long phase = 0; phase < 2 * rounds; phase++) {
		uint64_t end = rte_get_tsc_cycles() + rte_get_tsc_hz() / PHASES_PER_S;

		while (rte_get_tsc_cycles() < end) {
			for (unsigned int i = 0; i < 8; i++)
				work(phase % 2 == 0 ? BURST : BURST / 2);
			if (phase % 2 != 0)
				rest();
		}
	}
}

static void
poll_a_while(void)
{
	for (unsigned int poll = 0; poll < 100; poll++) {
		poll_empty(0);
		spin(5000);
	}
}

static void
call_stage(uint16_t count)
{
	rte_pmu_region_begin(stage);
	spin((uint64_t)count * STAGE_TURNS);
	rte_pmu_region_end(stage, count);
}

static void
wait_a_while(void)
{
	spin(40000);
}

static void
forward_some(uint16_t count)
{
	next_turns = 1;
	next_count = count;
	rte_eth_rx_burst(0, 0, packets, BURST);
	spin((uint64_t)count * (PORT_TURNS - SEND_TURNS));
	rte_eth_tx_burst(0, 0, packets, count);
}

static void
forward_through_stage(uint16_t count)
{
	next_turns = 1;
	next_count = count;
	rte_eth_rx_burst(0, 0, packets, BURST);
	call_stage(count);
	spin((uint64_t)count * STAGE_TURNS);
	rte_eth_tx_burst(0, 0, packets, count);
}

static void
load_port(void)
{
	swing(forward_some, poll_a_while);
	printf("truth port0.rx0 %d\n", 2 * PORT_TURNS);
}

/* It is never idle, so its sets see only samples. */
static void
load_saturated(void)
{
	for (unsigned long i = 0; i < 1000 * rounds; i++)
		forward_some(BURST);
	printf("truth port0.rx0 %d\n", 2 * PORT_TURNS);
}

static void
load_stage(void)
{
	NEED(rte_pmu_init() == 0 && (stage = rte_pmu_region_register("stage")) >= 0);
	swing(call_stage, wait_a_while);
	printf("truth stage %d\n", 2 * STAGE_TURNS);
}

/* The application pins an event of its own, and has a region within each burst. */
static void
load_both(void)
{
	uint64_t before, counted;
	int pinned;

	NEED(rte_pmu_init() == 0 && (stage = rte_pmu_region_register("stage")) >= 0);
	NEED((pinned = rte_pmu_add_event("instructions")) >= 0);
	before = rte_pmu_read(pinned);
	swing(forward_through_stage, poll_a_while);
	NEED(rte_pmu_try_read(pinned, &counted) == 0 && counted > before);
	printf("truth stage %d\ntruth port0.rx0 %d\n", 2 * STAGE_TURNS,
	       2 * (2 * STAGE_TURNS + SEND_TURNS));
}

int
main(int argc, char **argv)
{
	static const struct load loads[] = { LOAD(port), LOAD(saturated), LOAD(stage), LOAD(both) };

	run_load(argc, argv, loads, RTE_DIM(loads));
	return 0;
}
