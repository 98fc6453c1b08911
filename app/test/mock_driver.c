/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rte_ethdev.h>

#include "mock_driver.h"

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

struct mock_driver mock = { .lock = PTHREAD_MUTEX_INITIALIZER };
static _Atomic unsigned int readers[RTE_MAX_ETHPORTS];

int
rte_eth_dev_info_get(uint16_t port, struct rte_eth_dev_info *info)
{
	int ret = REAL(rte_eth_dev_info_get)(port, info);

	if (getenv("MOCK_DRIVER") != NULL)
		info->driver_name = getenv("MOCK_DRIVER");
	return ret;
}

int
rte_eth_stats_get(uint16_t port, struct rte_eth_stats *stats)
{
	/* As a bond's call would, this one goes through the plugin. */
	if (mock.is_bond && port == 0)
		((__typeof__(rte_eth_stats_get) *)dlsym(RTLD_DEFAULT, __func__))(1, stats);
	mock.overlaps += readers[port]++ > 0;
	mock.reads++;
	if (port == 0) {
		pthread_mutex_lock(&mock.lock);
		pthread_mutex_unlock(&mock.lock);
	}
	usleep(1000);
	*stats = (struct rte_eth_stats){ .imissed = mock.drops };
	readers[port]--;
	return 0;
}

int
rte_eth_xstats_get_names(uint16_t port __rte_unused, struct rte_eth_xstat_name *names,
			 unsigned int room)
{
	const char *at = getenv("MOCK_XSTATS");
	unsigned int count = 0;
	char name[RTE_ETH_XSTATS_NAME_SIZE];

	for (int used; at != NULL && sscanf(at, "%63s%n", name, &used) == 1; at += used, count++)
		if (count < room)
			memcpy(names[count].name, name, sizeof(name));
	return (int)count;
}

int
rte_eth_xstats_get(uint16_t port, struct rte_eth_xstat *xstats, unsigned int room)
{
	for (unsigned int i = 0; i < room; i++)
		xstats[i] = (struct rte_eth_xstat){ i, (uint64_t)(i + 1) * mock.drops };
	return rte_eth_xstats_get_names(port, NULL, 0);
}

int
rte_eth_dev_stop(uint16_t port)
{
	if (mock.meeting != NULL)
		pthread_barrier_wait(mock.meeting);
	mock.overlaps += readers[port] > 0;
	return REAL(rte_eth_dev_stop)(port);
}
