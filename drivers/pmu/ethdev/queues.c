/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Each port's queues, as the engine knows them, and their part of the recording. */

#include <stdlib.h>
#include <string.h>

#include <rte_string_fns.h>

#include "base/json.h"
#include "compat/ethdev.h"
#include "queues.h"

struct queue {
	struct engine_queue engine;
	const struct device *device;
	uint16_t id;
	bool is_measured;
	RTE_ATOMIC(uint16_t) size; /* In descriptors, or 0 if the driver does not say. */
};

/* Devices and queues are never freed, since an lcore may be in a wrapper at any time. */
struct device {
	const struct ethdev_port *port;
	char name[RTE_ETH_NAME_MAX_LEN];
	struct device *earlier; /* With the same port id. */
	RTE_ATOMIC(uint16_t) counts[ETHDEV_DIRECTIONS];
	struct queue *queues[ETHDEV_DIRECTIONS][RTE_MAX_QUEUES_PER_PORT];
};

struct engine_door ethdev_doors[RTE_MAX_ETHPORTS][ETHDEV_DIRECTIONS];

static struct device *newest[RTE_MAX_ETHPORTS];
static RTE_ATOMIC(struct device *) present[RTE_MAX_ETHPORTS];

static const char *const direction_names[ETHDEV_DIRECTIONS] = { "rx", "tx" };

static uint16_t
port_of(const struct engine_door *door)
{
	return (uint16_t)(((uintptr_t)door - (uintptr_t)ethdev_doors) / sizeof(ethdev_doors[0]));
}

static struct engine_queue *
find(const struct engine_door *door, const void *key)
{
	uint16_t id = port_of(door);
	enum ethdev_direction direction = (enum ethdev_direction)(door - ethdev_doors[id]);
	/* Acquire: these two pair with the releases in ethdev_queues_make(). */
	struct device *device = rte_atomic_load_explicit(&present[id], rte_memory_order_acquire);
	uint16_t count = device == NULL ? 0 :
					  rte_atomic_load_explicit(&device->counts[direction],
								   rte_memory_order_acquire);
	void **keys =
		direction == ETHDEV_RX ? rte_eth_fp_ops[id].rxq.data : rte_eth_fp_ops[id].txq.data;

	if (device != NULL && ethdev_port_is_inner(device->port))
		return NULL;
	for (uint16_t i = 0; i < count; i++) {
		struct queue *queue = device->queues[direction][i];

		if (keys[i] == key && queue != NULL && queue->is_measured)
			return &queue->engine;
	}
	return &engine_other_queue;
}

static int
depth(const struct engine_door *door, void *key)
{
	eth_rx_queue_count_t count = pmu_eth_rx_queue_count(port_of(door));

	return count != NULL ? (int)count(key) : -1;
}

/* One that comes back under its name goes on with its figures. */
static struct device *
device_of(const struct ethdev_port *port)
{
	struct device *device = newest[port->id];

	while (device != NULL && strcmp(device->name, port->name) != 0)
		device = device->earlier;
	if (device != NULL || (device = calloc(1, sizeof(*device))) == NULL)
		return device;
	device->port = port;
	strlcpy(device->name, port->name, sizeof(device->name));
	device->earlier = newest[port->id];
	return newest[port->id] = device;
}

static struct queue *
queue_create(const struct device *device, enum ethdev_direction direction, uint16_t id)
{
	struct queue *queue = calloc(1, sizeof(*queue));
	json_t *suffix = pmu_json_text(device->earlier != NULL ? device->name : "");
	char name[RTE_PMU_REGION_NAME_MAX + 1];

	if (queue != NULL && suffix != NULL) {
		snprintf(name, sizeof(name), "port%u.%s%u%s%s", device->port->id,
			 direction_names[direction], id, device->earlier != NULL ? "@" : "",
			 json_string_value(suffix));
		queue->device = device;
		queue->id = id;
		queue->is_measured =
			engine_queue_init(&queue->engine, name, direction == ETHDEV_RX);
	}
	json_decref(suffix);
	return queue;
}

void
ethdev_queues_make(const struct ethdev_port *port)
{
	const uint16_t counts[ETHDEV_DIRECTIONS] = { port->nb_rx, port->nb_tx };
	struct device *device = device_of(port);
	bool is_whole = device != NULL;

	for (unsigned int direction = 0; direction < ETHDEV_DIRECTIONS; direction++) {
		if (ethdev_doors[port->id][direction].find == NULL) {
			ethdev_doors[port->id][direction].find = find;
			ethdev_doors[port->id][direction].depth =
				direction == ETHDEV_RX ? depth : NULL;
		}
		for (uint16_t id = 0; device != NULL && id < counts[direction]; id++) {
			struct queue **queue = &device->queues[direction][id];
			struct rte_eth_rxq_info info;

			if (*queue == NULL)
				*queue = queue_create(device, direction, id);
			is_whole &= *queue != NULL;
			/* DPDK logs an error for a queue that has not been set up. */
			if (*queue != NULL && direction == ETHDEV_RX &&
			    rte_eth_fp_ops[port->id].rxq.data[id] != NULL &&
			    rte_eth_rx_queue_info_get(port->id, id, &info) == 0)
				rte_atomic_store_explicit(&(*queue)->size, info.nb_desc,
							  rte_memory_order_relaxed);
		}
		if (device != NULL)
			rte_atomic_store_explicit(&device->counts[direction], counts[direction],
						  rte_memory_order_release);
	}
	rte_atomic_store_explicit(&present[port->id], device, rte_memory_order_release);
	if (!is_whole)
		host_note("Some of port %u's queues are not measured: there is no memory.",
			  port->id);
}

/* The next measured queue of a port from an id, or NULL. */
static struct queue *
next_queue(const struct ethdev_port *port, enum ethdev_direction direction, unsigned int id)
{
	struct device *device =
		rte_atomic_load_explicit(&present[port->id], rte_memory_order_relaxed);

	for (; device != NULL && id < device->counts[direction]; id++)
		if (device->queues[direction][id] != NULL &&
		    device->queues[direction][id]->is_measured)
			return device->queues[direction][id];
	return NULL;
}

void
ethdev_queues_set_running(const struct ethdev_port *port, enum ethdev_direction direction,
			  bool is_running)
{
	for (struct queue *queue = next_queue(port, direction, 0); queue != NULL;
	     queue = next_queue(port, direction, queue->id + 1))
		engine_queue_set_running(&queue->engine, is_running);
}

uint64_t
ethdev_queues_calls(const struct ethdev_port *port, enum ethdev_direction direction)
{
	uint64_t calls = 0;

	for (struct queue *queue = next_queue(port, direction, 0); queue != NULL;
	     queue = next_queue(port, direction, queue->id + 1))
		calls += engine_queue_calls(&queue->engine);
	return calls;
}

static void
add_counts(void *list, const struct engine_queue *measured, unsigned int lcore,
	   const struct engine_counts *counts)
{
	const struct queue *queue = container_of(measured, const struct queue, engine);
	uint16_t size = rte_atomic_load_explicit(&queue->size, rte_memory_order_relaxed);
	json_t *entry = json_pack(
		"{si so ss si si si sI sI sI}", "port", queue->device->port->id, "device",
		pmu_json_text(queue->device->name), "direction",
		direction_names[measured->is_input ? ETHDEV_RX : ETHDEV_TX], "queue", queue->id,
		"lcore", lcore, "region", measured->region, "packets", (json_int_t)counts->packets,
		"calls", (json_int_t)counts->calls, "max_gap", (json_int_t)counts->max_gap);

	if (!measured->is_input)
		json_object_set_new(entry, "refused", json_integer((json_int_t)counts->refused));
	if (counts->depth >= 0) {
		json_object_set_new(entry, "depth", json_integer(counts->depth));
		pmu_json_put(entry, "size", size);
	}
	json_array_append_new(list, entry);
}

json_t *
ethdev_queues_json(void)
{
	json_t *list = json_array();

	engine_take_counts(NULL, add_counts, list);
	return list;
}
