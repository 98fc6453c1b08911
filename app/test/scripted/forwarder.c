/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * A forwarder with the plugin linked in, over the scripted kernel. See known_port.h for its
 * arguments. RTE_PMU_SYSFS says which core it is on, DPDK_TEST_COUNTERS how many counters that has,
 * and DPDK_TEST_RATES what its events count for each packet, as "TYPE:CONFIG=COUNT ..." in hex.
 */

#include "group/lcore.h"
#include "kernel.h"
#include "known_port.h"

#define SKIP 77

static uint64_t
rate(const struct perf_event_attr *attr)
{
	const char *found;
	char key[64];

	snprintf(key, sizeof(key), " %x:%llx=", attr->type, attr->config);
	found = strstr(getenv("DPDK_TEST_RATES") ?: "", key);
	return found != NULL ? strtoull(found + strlen(key), NULL, 16) : 0;
}

/* Each set gets so many bursts, however slow the machine is. */
static void
load_turns(void)
{
	unsigned long bursts[1 + PMU_MAX_SETS] = { 0 };
	const struct pmu_rota *rota;
	uint32_t done = 0;

	do {
		next_turns = 1;
		next_count = BURST;
		rte_eth_rx_burst(0, 0, packets, BURST);
		kernel_work(BURST);
		rte_eth_tx_burst(0, 0, packets, BURST);
		poll_empty(0);
		rota = &pmu_lcore_self()->rota;
		if (++bursts[rota->turn.set] == rounds)
			done |= PMU_BIT(rota->turn.set);
	} while (rota->open & ~(done >> 1));
}

int
main(int argc, char **argv)
{
	static const struct load loads[] = { LOAD(turns) };

	if (!kernel_reset())
		return SKIP;
	kernel.rate = rate;
	kernel.true_tsc_rate = true;
	kernel.counters = (unsigned int)strtoul(getenv("DPDK_TEST_COUNTERS") ?: "8", NULL, 10);
	run_load(argc, argv, loads, RTE_DIM(loads));
	return rte_eal_cleanup();
}
