/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Each event device's ports, and the wrappers of its entries in rte_event_fp_ops. */

#include <stdlib.h>

#include <rte_version.h>

#include "bursts.h"
#include "slot.h"

#define MAX_DEVICES 16

/* Until 24.11, a burst of one event has entries of its own. */
#if RTE_VERSION < RTE_VERSION_NUM(24, 11, 0, 0)
#define SINGLE_ENTRIES(X, id) X(id, dequeue, DEQUEUE_ONE, true) X(id, enqueue, ENQUEUE_ONE, false)
#else
#define SINGLE_ENTRIES(X, id)
#endif

#if RTE_VERSION >= RTE_VERSION_NUM(23, 11, 0, 0)
#define DMA_ENTRIES(X, id) X(id, dma_enqueue, ENQUEUE, false)
#else
#define DMA_ENTRIES(X, id)
#endif

/* Each entry's field, its shape, and whether it is an input. */
#define EACH_ENTRY(X, id) \
	X(id, dequeue_burst, DEQUEUE, true) \
	X(id, enqueue_burst, ENQUEUE, false) \
	X(id, enqueue_new_burst, ENQUEUE, false) \
	X(id, enqueue_forward_burst, ENQUEUE, false) \
	X(id, txa_enqueue, ENQUEUE, false) \
	X(id, txa_enqueue_same_dest, ENQUEUE, false) \
	X(id, ca_enqueue, ENQUEUE, false) \
	SINGLE_ENTRIES(X, id) \
	DMA_ENTRIES(X, id)

#define NUMBER(id, field, shape, is_input) ENTRY_##field,
enum {
	EACH_ENTRY(NUMBER, 0) ENTRIES
};

/* One entry of one device's table. */
struct entry {
	struct engine_door door;
	struct engine_door waiting_door; /* An input's, for a call that may wait. */
	struct host_slot slot;
	const struct event_device *device;
};

static struct entry entries[MAX_DEVICES * ENTRIES];

/* The drivers' own functions. On Arm, a field of the entry would take an instruction more to load.
 */
static volatile engine_call_t reals[RTE_DIM(entries)];

#define ENTRY(device, index) (&entries[(size_t)(device) * ENTRIES + (index)])
#define REAL(entry) reals[(entry) - entries]

/* A device's ports, as outputs and as inputs. They are never freed. */
static struct ports {
	struct host_queues queues[2];
	char name[sizeof("event255")];
	RTE_ATOMIC(bool) is_running;
	RTE_ATOMIC(bool) has_waited;
} *all_ports[MAX_DEVICES];

/* What the engine carries in place of the events, for a dequeue that may wait. */
struct arguments {
	const struct entry *entry;
	void **events;
	uint64_t timeout;
};

typedef engine_count_t (*dequeue_t)(void *port, void **events, engine_count_t room,
				    uint64_t timeout);
typedef engine_count_t (*dequeue_one_t)(void *port, void **events, uint64_t timeout);

#define CALL_DEQUEUE(entry, timeout) \
	((dequeue_t)(void (*)(void))REAL(entry))(port, events, room, timeout)
#define CALL_DEQUEUE_ONE(entry, timeout) \
	((dequeue_one_t)(void (*)(void))REAL(entry))(port, events, timeout)

static engine_count_t
call_waiting(void *port, void **carried, engine_count_t room)
{
	const struct arguments *args = (void *)carried;
	void **events = args->events;

	if (args->entry == ENTRY(args->entry->device->id, ENTRY_dequeue_burst))
		return CALL_DEQUEUE(args->entry, args->timeout);
	return CALL_DEQUEUE_ONE(args->entry, args->timeout);
}

static __rte_noinline engine_count_t
dequeue_waiting(void *port, void **events, engine_count_t room, uint64_t timeout,
		const struct entry *entry)
{
	return engine_poll_waiting(port, (void *)&(struct arguments){ entry, events, timeout },
				   room, &entry->waiting_door);
}

#define POLL(entry, CALL) \
	(unlikely(timeout != 0) ? \
		 dequeue_waiting(port, events, room, timeout, entry) : \
		 ENGINE_POLL( \
			 port, CALL(entry, timeout), \
			 engine_poll_slowly(port, events, room, &(entry)->door), \
			 engine_poll_looking(port, events, room, &(entry)->door, engine_hot_)))

/* Each input has three functions: its door's, its wrapper, and that for a device that waits. */
#define DEFINE_INPUT(name, entry, CALL, parameters, one) \
	static engine_count_t name##_now(void *port, void **events, \
					 engine_count_t room __rte_unused) \
	{ \
		return CALL(entry, 0); \
	} \
	static engine_count_t name parameters \
	{ \
		one; \
		return POLL(entry, CALL); \
	} \
	static engine_count_t name##_waiting parameters \
	{ \
		one; \
		return dequeue_waiting(port, events, room, timeout, entry); \
	}

#define DEFINE_DEQUEUE(name, entry) \
	DEFINE_INPUT(name, entry, CALL_DEQUEUE, \
		     (void *port, void **events, engine_count_t room, uint64_t timeout), )
#define DEFINE_DEQUEUE_ONE(name, entry) \
	DEFINE_INPUT(name, entry, CALL_DEQUEUE_ONE, (void *port, void **events, uint64_t timeout), \
		     const engine_count_t room = 1)

#define DEFINE_OUTPUT(name, entry, parameters, one) \
	static engine_count_t name##_now(void *port, void **events, engine_count_t count) \
	{ \
		return REAL(entry)(port, events, count); \
	} \
	static engine_count_t name parameters \
	{ \
		one; \
		return ENGINE_SEND(port, count, REAL(entry)(port, events, count), \
				   engine_send_slowly(port, events, count, &(entry)->door)); \
	}

#define DEFINE_ENQUEUE(name, entry) \
	DEFINE_OUTPUT(name, entry, (void *port, void **events, engine_count_t count), )
/* The driver's function does not look for the count that it is given. */
#define DEFINE_ENQUEUE_ONE(name, entry) \
	DEFINE_OUTPUT(name, entry, (void *port, void **events), const engine_count_t count = 1)

#define DEFINE(id, field, shape, is_input) DEFINE_##shape(field##_##id, ENTRY(id, ENTRY_##field))
#define DEFINE_DEVICE(id) EACH_ENTRY(DEFINE, id)

HOST_EACH_16(DEFINE_DEVICE, 0)

#define FUNCTIONS_true(name) { name##_now, HOST_AS_CALL(name), HOST_AS_CALL(name##_waiting) },
#define FUNCTIONS_false(name) { name##_now, HOST_AS_CALL(name) },
#define LIST(id, field, shape, is_input) FUNCTIONS_##is_input(field##_##id)
#define LIST_DEVICE(id) { EACH_ENTRY(LIST, id) },

static const struct functions {
	engine_call_t call_now, wrapper, waiting_wrapper; /* Only an input has the last. */
} functions[MAX_DEVICES][ENTRIES] = { HOST_EACH_16(LIST_DEVICE, 0) };

#define OFFSET(id, field, shape, is_input) offsetof(struct rte_event_fp_ops, field),

static const size_t offsets[ENTRIES] = { EACH_ENTRY(OFFSET, 0) };

static struct engine_queue *
find_port(const struct entry *entry, const void *port)
{
	/* A driver may drain its ports through the table as it stops. */
	if (!rte_atomic_load_explicit(&all_ports[entry->device->id]->is_running,
				      rte_memory_order_relaxed))
		return NULL;
	return host_queues_find(entry->slot.queues, entry->device->ops->data, port);
}

static struct engine_queue *
find(const struct engine_door *door, const void *port)
{
	return find_port(container_of(door, const struct entry, door), port);
}

static struct engine_queue *
find_waiting(const struct engine_door *door, const void *port)
{
	const struct entry *entry = container_of(door, const struct entry, waiting_door);
	struct ports *ports = all_ports[entry->device->id];

	/* A note takes a lock, and an lcore may come here at every call. */
	if (!rte_atomic_load_explicit(&ports->has_waited, rte_memory_order_relaxed)) {
		rte_atomic_store_explicit(&ports->has_waited, true, rte_memory_order_relaxed);
		host_note_for_good(
			"Dequeues from %s may wait for events, and waiting cannot be told from "
			"receiving. So all the time in those is idle, and in no event's cost.",
			ports->name);
	}
	return find_port(entry, port);
}

/* What the entry has, if that is the driver's own function. */
static engine_call_t
drivers_own(const struct entry *entry)
{
	void *function = *(void *volatile *)entry->slot.place;

	return pmu_eventdev_has(entry->device->driver, function) ? function : NULL;
}

static struct ports *
make_ports(const struct event_device *device)
{
	struct ports *ports = all_ports[device->id] ?: calloc(1, sizeof(*ports));

	if (ports == NULL)
		return NULL;
	if (all_ports[device->id] == NULL) {
		snprintf(ports->name, sizeof(ports->name), "event%u", device->id);
		all_ports[device->id] = ports;
	}
	for (unsigned int is_input = 0; is_input < 2; is_input++) {
		struct host_queues *queues = &ports->queues[is_input];

		for (unsigned int port = 0; port < RTE_MIN(device->nb_ports, RTE_DIM(queues->at));
		     port++)
			if (queues->at[port] == NULL)
				queues->at[port] = host_queue_create(
					&(struct host_queue_id){ "event", ports->name, HOST_NO_PORT,
								 port, is_input },
					"%s.port%u", ports->name, port);
		host_queues_publish(queues, device->nb_ports);
	}
	return ports;
}

/* What an lcore reads is written only the first time, before any wrapper is in the table. */
static void
prepare(struct entry *entry, const struct event_device *device, unsigned int index)
{
	const struct functions *own = &functions[device->id][index];
	bool is_input = own->waiting_wrapper != NULL;

	entry->device = device;
	entry->door = (struct engine_door){ own->call_now, find };
	entry->waiting_door = (struct engine_door){ call_waiting, find_waiting };
	entry->slot = (struct host_slot){
		.place = RTE_PTR_ADD(device->ops, offsets[index]),
		.door = &entry->door,
		.real = &REAL(entry),
		.queues = &all_ports[device->id]->queues[is_input],
		.table = "rte_event_fp_ops",
	};
	snprintf(entry->slot.what, sizeof(entry->slot.what), "event%u's %s", device->id,
		 is_input ? "dequeue" : "enqueue");
}

bool
event_bursts_started(const struct event_device *device)
{
	if (device->id >= MAX_DEVICES || make_ports(device) == NULL) {
		host_note("event%u is not measured: there is no room for it.", device->id);
		return false;
	}
	/* The lcore that starts a device may be the one to poll it. */
	engine_prepare();
	rte_atomic_store_explicit(&all_ports[device->id]->is_running, true,
				  rte_memory_order_relaxed);
	for (unsigned int index = 0; index < ENTRIES; index++) {
		const struct functions *own = &functions[device->id][index];
		struct entry *entry = ENTRY(device->id, index);

		if (entry->device == NULL)
			prepare(entry, device, index);
		entry->slot.wrapper =
			device->always_waits ? own->waiting_wrapper ?: own->wrapper : own->wrapper;
		/* A driver need not have the adapters' entries. */
		if (*(void *volatile *)entry->slot.place != NULL)
			host_slot_start(&entry->slot, drivers_own(entry));
	}
	return true;
}

bool
event_bursts_check(const struct event_device *device)
{
	for (struct entry *entry = ENTRY(device->id, 0); entry < ENTRY(device->id, ENTRIES);
	     entry++)
		if (!host_slot_check(&entry->slot, drivers_own(entry)))
			return false;
	return true;
}

void
event_bursts_stopping(const struct event_device *device, bool has_stopped)
{
	rte_atomic_store_explicit(&all_ports[device->id]->is_running, false,
				  rte_memory_order_relaxed);
	for (struct entry *entry = ENTRY(device->id, 0); entry < ENTRY(device->id, ENTRIES);
	     entry++)
		host_slot_stop(&entry->slot, drivers_own(entry), has_stopped);
}
