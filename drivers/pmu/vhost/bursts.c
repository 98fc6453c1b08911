/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The wrappers of the vhost library's burst functions. */

#include "bursts.h"

/* The library's own, typed as in calls.h. On Arm, fields would take an instruction more to load. */
static engine_count_t (*real_dequeue)(int vid, unsigned int ring, void *pool, void **packets,
				      engine_count_t room);
static engine_count_t (*real_enqueue)(int vid, unsigned int ring, void **packets,
				      engine_count_t count);
static engine_count_t (*real_async_dequeue)(int vid, unsigned int ring, void *pool, void **packets,
					    engine_count_t room, int *in_flight, int dma,
					    unsigned int channel);
static engine_count_t (*real_async_enqueue)(int vid, unsigned int ring, void **packets,
					    engine_count_t count, int dma, unsigned int channel);
static uint32_t (*real_count_waiting)(int vid, uint16_t ring);

static RTE_ATOMIC(const struct vhost_rings *) owners[VHOST_MAX_VIDS];

/* What the engine carries in place of the packets, where a call has more arguments than its own. */
struct arguments {
	void **packets;
	void *pool;
};

struct async_arguments {
	struct arguments common;
	int *in_flight;
	int dma;
	unsigned int channel;
};

/* It takes one instruction, and sheds whatever lies above the ring's 16 bits. */
static __rte_always_inline void *
key_of(int vid, unsigned int ring)
{
	return (void *)(uintptr_t)((unsigned int)vid | ring << 16);
}

static int
vid_of(const void *key)
{
	return (uint16_t)(uintptr_t)key;
}

static uint16_t
ring_of(const void *key)
{
	return (uint16_t)((uintptr_t)key >> 16);
}

/* Any other call goes straight to the library, as it came. */
static __rte_always_inline bool
is_measured(int vid)
{
	return (unsigned int)vid < VHOST_MAX_VIDS &&
	       rte_atomic_load_explicit(&owners[vid], rte_memory_order_relaxed) != NULL;
}

static const struct vhost_ring *
ring_at(const void *key)
{
	/* Acquire: pairs with the release in vhost_bursts_assign(). */
	const struct vhost_rings *rings =
		rte_atomic_load_explicit(&owners[vid_of(key)], rte_memory_order_acquire);

	return rings != NULL && ring_of(key) < VHOST_MAX_RINGS ? &rings->at[ring_of(key)] : NULL;
}

/* The library refuses a call on a ring of the other direction. */
static struct engine_queue *
find(const void *key, bool is_input)
{
	const struct vhost_ring *ring = ring_at(key);

	if (ring == NULL || VHOST_RING_IS_INPUT(ring_of(key)) != is_input)
		return &engine_other_queue;
	/* Acquire: pairs with the release in sockets.c, which has filled the queue in. */
	return host_queue_found(rte_atomic_load_explicit(&ring->queue, rte_memory_order_acquire));
}

static struct engine_queue *
find_input(const struct engine_door *door __rte_unused, const void *key)
{
	return find(key, true);
}

static struct engine_queue *
find_output(const struct engine_door *door __rte_unused, const void *key)
{
	return find(key, false);
}

/* This is still within the application's call, so whatever keeps its device there holds. */
static int
depth(const struct engine_door *door __rte_unused, void *key)
{
	const struct vhost_ring *ring = ring_at(key);

	if (ring == NULL || rte_atomic_load_explicit(&ring->size, rte_memory_order_relaxed) < 0)
		return -1;
	return (int)real_count_waiting(vid_of(key), ring_of(key));
}

static engine_count_t
call_dequeue(void *key, void **carried, engine_count_t room)
{
	const struct arguments *args = (void *)carried;

	return real_dequeue(vid_of(key), ring_of(key), args->pool, args->packets, room);
}

static engine_count_t
call_enqueue(void *key, void **packets, engine_count_t count)
{
	return real_enqueue(vid_of(key), ring_of(key), packets, count);
}

static engine_count_t
call_async_dequeue(void *key, void **carried, engine_count_t room)
{
	const struct async_arguments *args = (void *)carried;

	return real_async_dequeue(vid_of(key), ring_of(key), args->common.pool,
				  args->common.packets, room, args->in_flight, args->dma,
				  args->channel);
}

static engine_count_t
call_async_enqueue(void *key, void **carried, engine_count_t count)
{
	const struct async_arguments *args = (void *)carried;

	return real_async_enqueue(vid_of(key), ring_of(key), args->common.packets, count, args->dma,
				  args->channel);
}

static const struct engine_door dequeue_door = { call_dequeue, find_input, depth };
static const struct engine_door enqueue_door = { call_enqueue, find_output };
static const struct engine_door async_dequeue_door = { call_async_dequeue, find_input, depth };
static const struct engine_door async_enqueue_door = { call_async_enqueue, find_output };

/* These three are out of line, so that the wrappers' usual paths have no arguments to keep. */

static __rte_noinline engine_count_t
dequeue_slowly(int vid, unsigned int ring, void *pool, void **packets, engine_count_t room)
{
	if (!is_measured(vid))
		return real_dequeue(vid, ring, pool, packets, room);
	return engine_poll_slowly(key_of(vid, ring), (void *)&(struct arguments){ packets, pool },
				  room, &dequeue_door);
}

static __rte_noinline engine_count_t
dequeue_looking(int vid, unsigned int ring, void *pool, void **packets, engine_count_t room,
		struct engine_hot *hot)
{
	return engine_poll_looking(key_of(vid, ring), (void *)&(struct arguments){ packets, pool },
				   room, &dequeue_door, hot);
}

static __rte_noinline engine_count_t
enqueue_slowly(int vid, unsigned int ring, void **packets, engine_count_t count)
{
	if (!is_measured(vid))
		return real_enqueue(vid, ring, packets, count);
	return engine_send_slowly(key_of(vid, ring), packets, count, &enqueue_door);
}

static engine_count_t
dequeue(int vid, unsigned int ring, void *pool, void **packets, engine_count_t room)
{
	return ENGINE_POLL(key_of(vid, ring), real_dequeue(vid, ring, pool, packets, room),
			   dequeue_slowly(vid, ring, pool, packets, room),
			   dequeue_looking(vid, ring, pool, packets, room, engine_hot_));
}

static engine_count_t
enqueue(int vid, unsigned int ring, void **packets, engine_count_t count)
{
	return ENGINE_SEND(key_of(vid, ring), count, real_enqueue(vid, ring, packets, count),
			   enqueue_slowly(vid, ring, packets, count));
}

static engine_count_t
async_dequeue(int vid, unsigned int ring, void *pool, void **packets, engine_count_t room,
	      int *in_flight, int dma, unsigned int channel)
{
	struct async_arguments args = { { packets, pool }, in_flight, dma, channel };

	if (!is_measured(vid))
		return real_async_dequeue(vid, ring, pool, packets, room, in_flight, dma, channel);
	return engine_poll(&async_dequeue_door, key_of(vid, ring), (void *)&args, room);
}

static engine_count_t
async_enqueue(int vid, unsigned int ring, void **packets, engine_count_t count, int dma,
	      unsigned int channel)
{
	struct async_arguments args = { { packets }, NULL, dma, channel };
	static RTE_ATOMIC(bool) is_told;

	if (!is_measured(vid))
		return real_async_enqueue(vid, ring, packets, count, dma, channel);
	if (unlikely(!rte_atomic_load_explicit(&is_told, rte_memory_order_relaxed))) {
		rte_atomic_store_explicit(&is_told, true, rte_memory_order_relaxed);
		host_note_for_good(
			"An asynchronous vhost enqueue's transmit is only its submitting. "
			"rte_vhost_poll_enqueue_completed() is part of the burst that it follows, "
			"or idle after an empty poll.");
	}
	return engine_send(&async_enqueue_door, key_of(vid, ring), (void *)&args, count);
}

#define EACH_CALL(X) \
	X(dequeue, rte_vhost_dequeue_burst) \
	X(enqueue, rte_vhost_enqueue_burst) \
	X(async_dequeue, rte_vhost_async_try_dequeue_burst) \
	X(async_enqueue, rte_vhost_submit_enqueue_burst)

#define FIND(wrapper, name) real_##wrapper = host_jump_to(#name, NULL);
#define WRAP(wrapper, name) host_jump_to(#name, is_wrapped ? wrapper : NULL);

bool
vhost_bursts_start(uint32_t (*count_waiting)(int vid, uint16_t ring))
{
	EACH_CALL(FIND)
	real_count_waiting = count_waiting;
	return real_dequeue != NULL && real_enqueue != NULL;
}

void
vhost_bursts_wrap(bool is_wrapped)
{
	EACH_CALL(WRAP)
}

void
vhost_bursts_assign(int vid, const struct vhost_rings *rings)
{
	/* Release: pairs with the acquire in ring_at(), which may then read the rings. */
	rte_atomic_store_explicit(&owners[vid], rings, rte_memory_order_release);
}
