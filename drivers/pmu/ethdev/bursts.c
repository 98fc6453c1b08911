/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Each port's queues, and the wrappers of its driver's burst functions. */

#include <stdlib.h>
#include <string.h>

#include <rte_string_fns.h>

#include "bursts.h"
#include "compat/ethdev.h"
#include "slot.h"

enum direction {
	RX,
	TX,
	DIRECTIONS
};

/* Devices and queues are never freed, since an lcore may be in a wrapper at any time. */
struct device {
	const struct ethdev_port *port;
	char name[RTE_ETH_NAME_MAX_LEN];
	struct device *earlier; /* With the same port id. */
	struct host_queues queues[DIRECTIONS];
};

static struct port {
	struct device *newest;
	RTE_ATOMIC(struct device *) present;
	const struct pmu_eth_functions *driver;
	bool is_inner, is_vhost;
	struct host_slot slots[DIRECTIONS];
} ports[RTE_MAX_ETHPORTS];

static struct engine_door doors[RTE_MAX_ETHPORTS][DIRECTIONS];

#if RTE_MAX_ETHPORTS <= 32
#define EACH_PORT(X) HOST_EACH_32(X, 0)
#else
#define EACH_PORT(X) HOST_EACH_64(X, 00) HOST_EACH_64(X, 01) HOST_EACH_64(X, 02) HOST_EACH_64(X, 03)
#endif

#define DEFINE_WRAPPERS(id) \
	static engine_count_t receive_##id(void *key, void **packets, engine_count_t room) \
	{ \
		return engine_poll(&doors[(id) % RTE_MAX_ETHPORTS][RX], key, packets, room); \
	} \
	static engine_count_t transmit_##id(void *key, void **packets, engine_count_t count) \
	{ \
		return engine_send(&doors[(id) % RTE_MAX_ETHPORTS][TX], key, packets, count); \
	}
#define LIST_WRAPPERS(id) { receive_##id, transmit_##id },

EACH_PORT(DEFINE_WRAPPERS)

static const engine_call_t wrappers[][DIRECTIONS] = { EACH_PORT(LIST_WRAPPERS) };

static uint16_t
port_of(const struct engine_door *door)
{
	return (uint16_t)(((uintptr_t)door - (uintptr_t)doors) / sizeof(doors[0]));
}

static struct engine_queue *
find(const struct engine_door *door, const void *key)
{
	uint16_t id = port_of(door);
	enum direction direction = (enum direction)(door - doors[id]);
	/* Acquire: pairs with the release in ethdev_bursts_started(). */
	struct device *device =
		rte_atomic_load_explicit(&ports[id].present, rte_memory_order_acquire);
	const struct rte_eth_fp_ops *ops = &rte_eth_fp_ops[id];

	if (device == NULL)
		return &engine_other_queue;
	if (ethdev_port_is_inner(device->port))
		return NULL;
	return host_queues_find(&device->queues[direction],
				direction == RX ? ops->rxq.data : ops->txq.data, key);
}

/* net_vhost does not give a queue's size, which is its guest's to choose. False if it has none. */
static bool
learn_size(const struct engine_door *door, void *key)
{
	struct engine_queue *found = find(door, key);
	struct host_queue *queue;
	int size;

	if (found == NULL || found == &engine_other_queue)
		return true;
	queue = container_of(found, struct host_queue, engine);
	size = host_port_ring_size(port_of(door), queue->id.number);
	if (size > 0)
		rte_atomic_store_explicit(&queue->size, size, rte_memory_order_relaxed);
	return size >= 0;
}

static int
depth(const struct engine_door *door, void *key)
{
	eth_rx_queue_count_t count = pmu_eth_rx_queue_count(port_of(door));

	if (ports[port_of(door)].is_vhost && !learn_size(door, key))
		return -1;
	return count != NULL ? (int)count(key) : -1;
}

/* One that comes back under its name goes on with its figures. */
static struct device *
device_of(const struct ethdev_port *port)
{
	struct device **newest = &ports[port->id].newest, *device = *newest;

	while (device != NULL && strcmp(device->name, port->name) != 0)
		device = device->earlier;
	if (device != NULL || (device = calloc(1, sizeof(*device))) == NULL)
		return device;
	device->port = port;
	strlcpy(device->name, port->name, sizeof(device->name));
	device->earlier = *newest;
	return *newest = device;
}

static void
make_queues(struct device *device, enum direction direction, uint16_t count)
{
	uint16_t port = device->port->id;
	bool is_later = device->earlier != NULL;

	for (uint16_t id = 0; id < count; id++) {
		struct host_queue **queue = &device->queues[direction].at[id];
		struct rte_eth_rxq_info info;

		if (*queue == NULL)
			*queue = host_queue_create(
				&(struct host_queue_id){ "ethdev", device->name, port, id,
							 direction == RX },
				"port%u.%s%u%s%s", port, direction == RX ? "rx" : "tx", id,
				is_later ? "@" : "", is_later ? device->name : "");
		/* DPDK logs an error for a queue that has not been set up. */
		if (*queue != NULL && direction == RX &&
		    rte_eth_fp_ops[port].rxq.data[id] != NULL &&
		    rte_eth_rx_queue_info_get(port, id, &info) == 0)
			rte_atomic_store_explicit(&(*queue)->size, info.nb_desc,
						  rte_memory_order_relaxed);
	}
	host_queues_publish(&device->queues[direction], count);
}

static engine_call_t
drivers_own(uint16_t id, enum direction direction)
{
	const struct pmu_eth_functions *driver = ports[id].driver;

	if (driver == NULL)
		return NULL;
	return direction == RX ? HOST_AS_CALL(driver->rx_pkt_burst) :
				 HOST_AS_CALL(driver->tx_pkt_burst);
}

static void
start_slot(uint16_t id, enum direction direction, const struct device *device)
{
	struct host_slot *slot = &ports[id].slots[direction];
	struct rte_eth_fp_ops *ops = &rte_eth_fp_ops[id];

	*slot = (struct host_slot){
		.place = direction == RX ? (void *)&ops->rx_pkt_burst : (void *)&ops->tx_pkt_burst,
		.wrapper = wrappers[id][direction],
		.door = &doors[id][direction],
		.queues = device != NULL ? &device->queues[direction] : NULL,
		.table = "rte_eth_fp_ops",
	};
	snprintf(slot->what, sizeof(slot->what), "Port %u's %s", id, direction == RX ? "Rx" : "Tx");
	if (slot->door->find == NULL) {
		slot->door->find = find;
		slot->door->depth = direction == RX ? depth : NULL;
	}
	host_slot_start(slot, drivers_own(id, direction));
}

void
ethdev_bursts_started(const struct ethdev_port *port)
{
	struct device *device;

	if (port->id >= RTE_DIM(wrappers)) {
		host_note("Ports from %zu up are not measured.", RTE_DIM(wrappers));
		return;
	}
	/* The lcore that starts a port may be the one to poll it. */
	engine_prepare();
	ports[port->id].driver = pmu_eth_functions(port->name);
	ports[port->id].is_vhost =
		host_port_ring_size != NULL && strcmp(port->driver, "net_vhost") == 0;
	device = device_of(port);
	if (device != NULL) {
		make_queues(device, RX, port->nb_rx);
		make_queues(device, TX, port->nb_tx);
	} else {
		host_note("Port %u is not measured: there is no memory.", port->id);
	}
	/* Release: pairs with the acquire in find(), which may then read the device. */
	rte_atomic_store_explicit(&ports[port->id].present, device, rte_memory_order_release);
	for (unsigned int direction = 0; direction < DIRECTIONS; direction++)
		start_slot(port->id, direction, device);
}

bool
ethdev_bursts_check(const struct ethdev_port *port)
{
	struct port *own = &ports[port->id];
	bool was_inner = own->is_inner;

	own->is_inner = ethdev_port_is_inner(port);
	for (unsigned int direction = 0; direction < DIRECTIONS; direction++) {
		struct host_slot *slot = &own->slots[direction];

		/* An lcore may have asked for a queue just before its port joined a bond. */
		if (own->is_inner || was_inner)
			host_queues_set_running(slot->queues, !own->is_inner);
		if (!host_slot_check(slot, drivers_own(port->id, direction))) {
			host_note(
				"Port %u was restarted, or its driver changed its functions, where "
				"the plugin could not see it. Some packets may have been missed.",
				port->id);
			return false;
		}
	}
	return true;
}

void
ethdev_bursts_stopping(const struct ethdev_port *port)
{
	const struct rte_eth_fp_ops *ops = &rte_eth_fp_ops[port->id];

	/* One that has stopped unseen has the same stand-ins for its Rx and its Tx queues. */
	for (unsigned int direction = 0; direction < DIRECTIONS; direction++)
		host_slot_stop(&ports[port->id].slots[direction], drivers_own(port->id, direction),
			       ops->rxq.data == ops->txq.data);
}
