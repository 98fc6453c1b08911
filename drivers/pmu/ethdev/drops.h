/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef ETHDEV_DROPS_H
#define ETHDEV_DROPS_H

/* A device's counts of drops: the four that every port has, and its driver's own. */

#include <stdbool.h>

#include <jansson.h>
#include <rte_ethdev.h>

#define ETHDEV_MAX_COUNTS 64

struct ethdev_count {
	char name[RTE_ETH_XSTATS_NAME_SIZE];
	bool is_xstat;
	uint64_t value;
};

/* What the driver says now. */
struct ethdev_reading {
	unsigned int nb_counts;
	struct ethdev_count counts[ETHDEV_MAX_COUNTS];
};

/* A zeroed one has had no reading. */
struct ethdev_drops {
	struct ethdev_reading latest;
	/* These two go by the same index, and cover the time since the last interval. */
	uint64_t added[ETHDEV_MAX_COUNTS];
	bool looked_at[ETHDEV_MAX_COUNTS];
	uint64_t all[ETHDEV_MAX_COUNTS]; /* By that index too, since the start. */
};

/* Whether reading a driver's statistics changes nothing, so that two threads may do it at once. */
bool ethdev_driver_is_safe_to_read(const char *driver);

/* It calls the driver. False if that gives no statistics. */
bool ethdev_reading_take(uint16_t port, const char *driver, struct ethdev_reading *reading);

void ethdev_drops_add(struct ethdev_drops *drops, const struct ethdev_reading *reading);
bool ethdev_drops_any(const struct ethdev_drops *drops);

/* Move what has been added into a port's entry in the recording. */
void ethdev_drops_take(struct ethdev_drops *drops, json_t *entry);

/* Put the counts since the start into such an entry. */
void ethdev_drops_total(const struct ethdev_drops *drops, json_t *entry);

#endif /* ETHDEV_DROPS_H */
