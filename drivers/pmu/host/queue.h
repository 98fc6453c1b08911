/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef HOST_QUEUE_H
#define HOST_QUEUE_H

/* The one form of every source's queues, and of their part of the recording. */

#include "engine/engine.h"

#define HOST_NO_PORT (-1)

/* What tells a queue from others. The strings must last for good. */
struct host_queue_id {
	const char *source; /* As in HOST_SOURCE(). */
	const char *device; /* The same for an input and the outputs that feed it. */
	int port; /* Its ethdev port, or HOST_NO_PORT. */
	uint16_t number; /* Among its device's in its direction. */
	bool is_input;
};

/* It is never freed. */
struct host_queue {
	struct engine_queue engine;
	struct host_queue_id id;
	bool is_measured; /* Or else it is past a limit, which has been noted. */
	RTE_ATOMIC(uint32_t) size; /* How many packets it can hold, or 0 if that is not known. */
};

/* It starts as stopped. The format gives its region's name. NULL, after a note, with no memory. */
struct host_queue *host_queue_create(const struct host_queue_id *id, const char *fmt, ...)
	__rte_format_printf(2, 3);

/* What a door's find() gives for a queue, which may be NULL or not measured. */
static inline struct engine_queue *
host_queue_found(struct host_queue *queue)
{
	return queue != NULL && queue->is_measured ? &queue->engine : &engine_other_queue;
}

/*
 * A source's "queues" for an interval, or NULL if none had a call. The function may be NULL, or add
 * "in_flight" to an lcore's entry for a queue.
 */
json_t *host_queues_json(const char *source,
			 void (*amend)(const struct host_queue *queue, json_t *entry));

/* A source's interval(), where that is all that it has. */
json_t *host_queues_interval(const char *source,
			     void (*amend)(const struct host_queue *queue, json_t *entry));

/*
 * Where a port's driver is built on another source's library, as net_vhost is. The first is the
 * port that the calling thread is changing, or HOST_NO_PORT. The second, unless it is NULL, gives
 * an Rx queue's size, or 0 if that is not known, or -1 if its depth may not be read now.
 */
extern __thread int host_port_in_call;
extern int (*host_port_ring_size)(uint16_t port, uint16_t queue);

/* Unless it is NULL, it makes the application's own name for a queue's device, or gives NULL. */
extern json_t *(*host_alias_of)(const struct host_queue *queue);

/* One direction of one device, where its driver has an array of a key for each queue. */
struct host_queues {
	RTE_ATOMIC(uint16_t) count;
	struct host_queue *at[RTE_MAX_QUEUES_PER_PORT]; /* Any may be NULL. */
};

/* Say how many the device has now, once they have been made. */
void host_queues_publish(struct host_queues *queues, unsigned int count);

/* Each of these takes NULL for a device that has no queues. */

/* For a door's find(). */
struct engine_queue *host_queues_find(const struct host_queues *queues, void *const *keys,
				      const void *key);
void host_queues_set_running(const struct host_queues *queues, bool is_running);

/* How many calls they have had in all. */
uint64_t host_queues_calls(const struct host_queues *queues);

#endif /* HOST_QUEUE_H */
