/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Crypto devices: each queue pair is a stage of the engine's, wrapped in rte_crypto_fp_ops. */

#include <stdlib.h>

#include "compat/cryptodev.h"
#include "device.h"
#include "engine/stage.h"
#include "library.h"
#include "slot.h"

/* The table's last entry is left out, to show what a device that is not running has there. */
#define SPARE_ID (RTE_CRYPTO_MAX_DEVS - 1)

#define SYMBOLS(X) \
	X(rte_crypto_fp_ops) \
	X(rte_cryptodev_name_get) \
	X(rte_cryptodev_pmd_get_dev) \
	X(rte_cryptodev_queue_pair_count)

HOST_LIBRARY(cryptodev, SYMBOLS)

/* It is never freed. Its arrays of two are for the output and the input. */
struct device {
	char name[RTE_CRYPTODEV_NAME_MAX_LEN];
	struct host_queues queues[2];
	struct host_slot slots[2];
	/* Another device's driver calls it, as the scheduler's does, so its operations are that's.
	 */
	RTE_ATOMIC(bool) is_inner;
};

static struct engine_door doors[64][2];
static RTE_ATOMIC(struct device *) devices[RTE_DIM(doors)];
static void **stopped_keys;

#define DEFINE_WRAPPERS(id) \
	static engine_count_t enqueue_##id(void *key, void **ops, engine_count_t count) \
	{ \
		return engine_put(&doors[id][false], key, ops, count); \
	} \
	static engine_count_t dequeue_##id(void *key, void **ops, engine_count_t room) \
	{ \
		return engine_get(&doors[id][true], key, ops, room); \
	}
#define LIST_WRAPPERS(id) { enqueue_##id, dequeue_##id },

HOST_EACH_64(DEFINE_WRAPPERS, 0)

static const engine_call_t wrappers[RTE_DIM(doors)][2] = { HOST_EACH_64(LIST_WRAPPERS, 0) };

static struct rte_crypto_fp_ops *
table_of(unsigned int id)
{
	return &(*cryptodev.rte_crypto_fp_ops)[id];
}

static struct device *
device_at(unsigned int id)
{
	/* Acquire: pairs with the release in device_make(). */
	return rte_atomic_load_explicit(&devices[id], rte_memory_order_acquire);
}

static struct engine_queue *
find(const struct engine_door *door, const void *key)
{
	unsigned int id = (unsigned int)(((uintptr_t)door - (uintptr_t)doors) / sizeof(doors[0]));
	struct device *device = device_at(id);

	if (engine_sight()->is_inside)
		rte_atomic_store_explicit(&device->is_inner, true, rte_memory_order_relaxed);
	if (rte_atomic_load_explicit(&device->is_inner, rte_memory_order_relaxed))
		return NULL;
	return host_queues_find(&device->queues[door - doors[id]], table_of(id)->qp.data, key);
}

static engine_call_t
drivers_own(unsigned int id, bool is_input)
{
	const struct pmu_crypto_functions *own = cryptodev.rte_cryptodev_pmd_get_dev((uint8_t)id);

	return HOST_AS_CALL(is_input ? own->dequeue_burst : own->enqueue_burst);
}

static bool
has_table(unsigned int id)
{
	void **keys = ((volatile struct rte_crypto_fp_ops *)table_of(id))->qp.data;

	return keys != stopped_keys && keys != NULL;
}

/* One that takes another's id goes on with its figures. */
static struct device *
device_make(unsigned int id)
{
	const char *name = cryptodev.rte_cryptodev_name_get((uint8_t)id);
	struct device *device = device_at(id);

	if (device != NULL || name == NULL || (device = calloc(1, sizeof(*device))) == NULL)
		return device;
	snprintf(device->name, sizeof(device->name), "%s", name);
	for (unsigned int is_input = 0; is_input < 2; is_input++) {
		struct host_slot *slot = &device->slots[is_input];

		doors[id][is_input].find = find;
		*slot = (struct host_slot){
			.place = is_input ? &table_of(id)->dequeue_burst :
					    &table_of(id)->enqueue_burst,
			.wrapper = wrappers[id][is_input],
			.door = &doors[id][is_input],
			.queues = &device->queues[is_input],
			.table = "rte_crypto_fp_ops",
		};
		snprintf(slot->what, sizeof(slot->what), "crypto%u's %s", id,
			 is_input ? "dequeue" : "enqueue");
	}
	/* Release: pairs with the acquire in device_at(). */
	rte_atomic_store_explicit(&devices[id], device, rte_memory_order_release);
	return device;
}

static bool
start_device(unsigned int id)
{
	unsigned int count = cryptodev.rte_cryptodev_queue_pair_count((uint8_t)id);
	struct device *device = device_make(id);

	if (device == NULL)
		return false;
	/* The lcore that starts a device may be the one to poll it. */
	engine_prepare();
	rte_atomic_store_explicit(&device->is_inner, false, rte_memory_order_relaxed);
	for (unsigned int is_input = 0; is_input < 2; is_input++) {
		struct host_queues *queues = &device->queues[is_input];

		for (uint16_t pair = 0; pair < count && pair < RTE_DIM(queues->at); pair++) {
			struct host_queue_id named = { "crypto", device->name, HOST_NO_PORT, pair,
						       is_input };

			if (queues->at[pair] != NULL)
				continue;
			queues->at[pair] = host_queue_create(&named, "crypto%u.qp%u", id, pair);
			if (queues->at[pair] != NULL)
				queues->at[pair]->engine.is_stage = true;
		}
		host_queues_publish(queues, count);
	}
	for (unsigned int is_input = 0; is_input < 2; is_input++)
		host_slot_start(&device->slots[is_input], drivers_own(id, is_input));
	return true;
}

static bool
check_device(unsigned int id)
{
	return host_slot_check(&device_at(id)->slots[false], drivers_own(id, false)) &&
	       host_slot_check(&device_at(id)->slots[true], drivers_own(id, true));
}

static void
stop_device(unsigned int id, bool has_stopped)
{
	for (unsigned int is_input = 0; is_input < 2; is_input++)
		host_slot_stop(&device_at(id)->slots[is_input], drivers_own(id, is_input),
			       has_stopped);
}

static struct host_device states[RTE_DIM(doors)];
static const struct host_devices all = {
	.name = "crypto",
	.count = SPARE_ID < RTE_DIM(doors) ? SPARE_ID : RTE_DIM(doors),
	.at = states,
	.has_table = has_table,
	.start = start_device,
	.check = check_device,
	.stop = stop_device,
};

static bool
start(bool sees_calls)
{
	if (!cryptodev_find() || !engine_start(sees_calls))
		return false;
	stopped_keys = table_of(SPARE_ID)->qp.data;
	if (sees_calls)
		host_devices_start(&all);
	return true;
}

static unsigned int
poll_devices(void)
{
	return host_devices_poll(&all);
}

static void
before(struct host_call *call)
{
	host_devices_before(&all, call);
}

static void
after(struct host_call *call)
{
	host_devices_after(&all, call);
}

/* Those enqueued are read first, so a delay between the two can only make it too few. */
static void
add_in_flight(const struct host_queue *queue, json_t *entry)
{
	const struct device *device = container_of(queue->id.device, const struct device, name[0]);
	const struct host_queue *input = device->queues[true].at[queue->id.number];
	uint64_t enqueued, dequeued;

	if (queue->id.is_input || input == NULL || !input->is_measured)
		return;
	enqueued = engine_queue_counts(&queue->engine).packets;
	dequeued = engine_queue_counts(&input->engine).packets;
	json_object_set_new(entry, "in_flight",
			    json_integer((json_int_t)(enqueued - RTE_MIN(enqueued, dequeued))));
}

static json_t *
interval(void)
{
	return host_queues_interval("crypto", add_in_flight);
}

HOST_SOURCE(crypto, .start = start, .poll = poll_devices, .interval = interval, .before = before,
	    .after = after)
