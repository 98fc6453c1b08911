/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef ETHDEV_SPANS_H
#define ETHDEV_SPANS_H

/* What the callbacks share with queues.c, which attaches them and reads what they count. */

#include <rte_ethdev.h>

#include "bursts.h"

#define MAX_QUEUES RTE_PMU_REGION_MAX

/* Queues are never freed: DPDK keeps a callback when its queue goes, and calls it for the next. */
struct queue {
	RTE_ATOMIC(uint64_t) last; /* The tsc of its latest callback on any lcore, or 0. */
	int region;
	unsigned int index;
	const struct ethdev_port *port;
	uint16_t id;
	bool is_tx;
	RTE_ATOMIC(bool) in_doubt; /* Its port may be part of another. */
} __rte_cache_aligned;

/* One queue on one lcore. It has one writer, so no atomic addition is needed. */
struct use {
	RTE_ATOMIC(uint64_t) packets, calls, max_gap;
	uint64_t packets_told, calls_told; /* The recorder's. */
};

extern RTE_ATOMIC(bool) ethdev_saw_other_thread;

/* A region with every kind of span, or a negative number. */
int ethdev_region_create(const char *name);

/* The argument of each is a struct queue. */
uint16_t ethdev_on_receive(uint16_t port, uint16_t id, struct rte_mbuf **mbufs, uint16_t packets,
			   uint16_t room, void *arg);
uint16_t ethdev_on_transmit(uint16_t port, uint16_t id, struct rte_mbuf **mbufs, uint16_t packets,
			    void *arg);

/* An lcore's use of each queue, by its index. NULL if it has used none. */
struct use *ethdev_uses_at(unsigned int id);

#endif /* ETHDEV_SPANS_H */
