/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include <rte_string_fns.h>

#include "drops.h"

/*
 * The xstats that count drops which are in none of the four basic counts. A # stands for a number.
 * Left out, as they would count a drop twice: i40e's and ice's rx_dropped_packets and ixgbe's
 * rx_priority#_dropped, which are in imissed, and virtio's rx_q#_errors, which are in ierrors.
 */
static const char *const mlx5_xstats[] = {
	"rx_phy_discard_packets",
	"rx_prio#_buf_discard_packets",
	"rx_prio#_cong_discard_packets",
	"tx_phy_discard_packets",
	"rx_wqe_errors",
	"hairpin_out_of_buffer",
	NULL,
};
static const char *const i40e_xstats[] = { "tx_dropped_packets", "tx_link_down_dropped", NULL };
static const char *const ixgbe_xstats[] = { "rx_q#_errors", NULL };
static const char *const ena_xstats[] = {
	"tx_drops",
	"bw_in_allowance_exceeded",
	"bw_out_allowance_exceeded",
	"pps_allowance_exceeded",
	"conntrack_allowance_exceeded",
	"linklocal_allowance_exceeded",
	NULL,
};

static const struct driver {
	const char *name;
	const char *const *xstats;
	/* It only adds up counts in memory. Others clear registers, or rewrite shared totals. */
	bool is_safe_to_read;
	bool lacks_imissed; /* The other end drops those packets, and does not say. */
} drivers[] = {
	{ "mlx5_auxiliary", mlx5_xstats },
	{ "mlx5_pci", mlx5_xstats },
	{ "net_ena", ena_xstats },
	{ "net_i40e", i40e_xstats },
	{ "net_ice", i40e_xstats },
	{ "net_ixgbe", ixgbe_xstats },
	{ "net_null", .is_safe_to_read = true },
	{ "net_ring", .is_safe_to_read = true },
	{ "net_tap", .is_safe_to_read = true },
	{ "net_vhost", .is_safe_to_read = true },
	{ "net_virtio", .is_safe_to_read = true, .lacks_imissed = true },
	{ "net_virtio_user", .is_safe_to_read = true, .lacks_imissed = true },
};

static const struct driver *
driver_named(const char *name)
{
	static const struct driver unknown;

	for (size_t i = 0; i < RTE_DIM(drivers); i++)
		if (strcmp(drivers[i].name, name) == 0)
			return &drivers[i];
	return &unknown;
}

bool
ethdev_driver_is_safe_to_read(const char *driver)
{
	return driver_named(driver)->is_safe_to_read;
}

static bool
matches(const char *pattern, const char *name)
{
	for (; *pattern != '\0'; pattern++) {
		if (*pattern == '#' && isdigit((unsigned char)*name))
			name += strspn(name, "0123456789");
		else if (*pattern != *name++)
			return false;
	}
	return *name == '\0';
}

/* A count's index, which is a new one if need be, or ETHDEV_MAX_COUNTS if there is no room. */
static unsigned int
put(struct ethdev_reading *reading, const char *name, bool is_xstat, uint64_t value)
{
	unsigned int i = 0;

	while (i < reading->nb_counts && strcmp(reading->counts[i].name, name) != 0)
		i++;
	if (i == reading->nb_counts && i < ETHDEV_MAX_COUNTS) {
		reading->counts[reading->nb_counts++] =
			(struct ethdev_count){ .is_xstat = is_xstat, .value = value };
		strlcpy(reading->counts[i].name, name, sizeof(reading->counts[i].name));
	}
	return i;
}

/* The names are asked for each time, since a driver's list can change while it runs. */
static void
read_xstats(uint16_t port, const char *const *patterns, struct ethdev_reading *reading)
{
	int count = rte_eth_xstats_get_names(port, NULL, 0);
	struct rte_eth_xstat_name *names = calloc(RTE_MAX(count, 1), sizeof(*names));
	struct rte_eth_xstat *xstats = calloc(RTE_MAX(count, 1), sizeof(*xstats));

	if (count < 0 || names == NULL || xstats == NULL ||
	    rte_eth_xstats_get_names(port, names, count) != count ||
	    rte_eth_xstats_get(port, xstats, count) != count)
		count = 0;
	for (int i = 0; i < count; i++)
		for (const char *const *pattern = patterns; *pattern != NULL; pattern++)
			if (xstats[i].id < (uint64_t)count &&
			    matches(*pattern, names[xstats[i].id].name))
				put(reading, names[xstats[i].id].name, true, xstats[i].value);
	free(xstats);
	free(names);
}

bool
ethdev_reading_take(uint16_t port, const char *driver_name, struct ethdev_reading *reading)
{
	const struct driver *driver = driver_named(driver_name);
	struct rte_eth_stats stats;

	reading->nb_counts = 0;
	if (rte_eth_stats_get(port, &stats) != 0)
		return false;
	if (!driver->lacks_imissed)
		put(reading, "imissed", false, stats.imissed);
	put(reading, "rx_nombuf", false, stats.rx_nombuf);
	put(reading, "ierrors", false, stats.ierrors);
	put(reading, "oerrors", false, stats.oerrors);
	if (driver->xstats != NULL)
		read_xstats(port, driver->xstats, reading);
	return true;
}

void
ethdev_drops_add(struct ethdev_drops *drops, const struct ethdev_reading *reading)
{
	for (const struct ethdev_count *now = reading->counts;
	     now < reading->counts + reading->nb_counts; now++) {
		unsigned int i = put(&drops->latest, now->name, now->is_xstat, now->value);
		uint64_t before, gain;

		if (i == ETHDEV_MAX_COUNTS)
			continue;
		before = drops->latest.counts[i].value;
		/* A count that has gone back has been reset. */
		gain = now->value >= before ? now->value - before : now->value;
		drops->added[i] += gain;
		drops->all[i] += gain;
		drops->latest.counts[i].value = now->value;
		drops->looked_at[i] = true;
	}
}

bool
ethdev_drops_any(const struct ethdev_drops *drops)
{
	for (unsigned int i = 0; i < drops->latest.nb_counts; i++)
		if (drops->added[i] != 0)
			return true;
	return false;
}

void
ethdev_drops_take(struct ethdev_drops *drops, json_t *entry)
{
	json_t *xstats = json_object(), *looked_at = json_array();

	for (unsigned int i = 0; i < drops->latest.nb_counts; i++) {
		const struct ethdev_count *count = &drops->latest.counts[i];

		if (drops->looked_at[i])
			json_array_append_new(looked_at, json_string(count->name));
		drops->looked_at[i] = false;
		if (drops->added[i] != 0 &&
		    json_object_set_new(count->is_xstat ? xstats : entry, count->name,
					json_integer((json_int_t)drops->added[i])) == 0)
			drops->added[i] = 0;
	}
	if (json_object_size(xstats) > 0)
		json_object_set(entry, "xstats", xstats);
	if (json_array_size(looked_at) > 0)
		json_object_set(entry, "looked_at", looked_at);
	json_decref(xstats);
	json_decref(looked_at);
}

void
ethdev_drops_total(const struct ethdev_drops *drops, json_t *entry)
{
	struct ethdev_drops copy = { .latest = drops->latest };

	memcpy(copy.added, drops->all, sizeof(copy.added));
	memset(copy.looked_at, true, sizeof(copy.looked_at));
	ethdev_drops_take(&copy, entry);
}
