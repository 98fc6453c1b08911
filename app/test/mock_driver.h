/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef MOCK_DRIVER_H
#define MOCK_DRIVER_H

/*
 * A driver beneath the plugin. It is a library that stands in front of librte_ethdev, over a real
 * net_null port. MOCK_DRIVER is its name, and MOCK_XSTATS has the names of its xstats.
 */

#include <pthread.h>
#include <stdbool.h>

struct mock_driver {
	_Atomic unsigned int drops; /* Its imissed. Its Nth xstat, from 1, is N times this. */
	_Atomic unsigned int reads; /* Of its statistics. */
	_Atomic unsigned int overlaps; /* Calls on a port that came during a read of it. */
	pthread_mutex_t lock; /* A read of port 0 takes it. */
	pthread_barrier_t *meeting; /* A stop waits here, if it is set. */
	bool is_bond; /* A read of port 0 reads port 1 too. */
};

extern struct mock_driver mock;

#endif /* MOCK_DRIVER_H */
