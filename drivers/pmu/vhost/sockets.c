/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * The source itself: following the sockets and their guests. A vid is used again by the next guest
 * to connect, on any socket, and only the application's callbacks are told. So the plugin registers
 * its own in their place, which call them.
 */

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include <rte_vhost.h>

#include "base/clock.h"
#include "base/tasks.h"
#include "bursts.h"
#include "library.h"

#define RING_PACKED RTE_BIT64(34) /* VIRTIO_F_RING_PACKED */
#define LOOK_MS 500

#define SYMBOLS(X) \
	X(rte_vhost_get_ifname) \
	X(rte_vhost_get_negotiated_features) \
	X(rte_vhost_get_vhost_vring) \
	X(rte_vhost_get_vring_num) \
	X(rte_vhost_rx_queue_count)

HOST_LIBRARY(vhost, SYMBOLS)

/* One that comes back under its path goes on with its figures. It is never freed. */
struct socket {
	struct socket *earlier;
	RTE_ATOMIC(const struct rte_vhost_device_ops *) callbacks; /* The application's. */
	struct rte_vhost_device_ops ours;
	RTE_ATOMIC(int) port; /* The ethdev port whose driver has it, or HOST_NO_PORT. */
	int number; /* As in vhost0, or -1 until the application has had it for itself. */
	RTE_ATOMIC(unsigned int) nb_ready; /* A server's socket takes any number of guests. */
	struct vhost_rings rings;
	char path[];
};

/* The library makes one vid's callbacks one at a time. */
static struct guest {
	struct socket *socket;
	bool is_ready;
} guests[VHOST_MAX_VIDS];

static __typeof__(rte_vhost_driver_callback_register) *real_register;

/* It guards the adding of sockets, and their numbers. Only the allocator is called under it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int numbers;
static RTE_ATOMIC(struct socket *) newest;
static RTE_ATOMIC(struct socket *) of_ports[RTE_MAX_ETHPORTS];

static struct socket *
socket_at(const char *path)
{
	/* Acquire: pairs with the release in socket_add(). */
	struct socket *socket = rte_atomic_load_explicit(&newest, rte_memory_order_acquire);

	while (socket != NULL && strcmp(socket->path, path) != 0)
		socket = socket->earlier;
	return socket;
}

/* Our callbacks are registered only for a socket that has been added. */
static struct socket *
socket_of(int vid)
{
	char path[PATH_MAX] = "";

	vhost.rte_vhost_get_ifname(vid, path, sizeof(path));
	return socket_at(path);
}

static const struct rte_vhost_device_ops *
callbacks_of(const struct socket *socket)
{
	static const struct rte_vhost_device_ops none;

	return socket != NULL ?
		       rte_atomic_load_explicit(&socket->callbacks, rte_memory_order_relaxed) :
		       &none;
}

static bool
is_a_ports(const struct socket *socket)
{
	return rte_atomic_load_explicit(&socket->port, rte_memory_order_relaxed) != HOST_NO_PORT;
}

static struct host_queue *
queue_at(const struct vhost_ring *ring)
{
	return rte_atomic_load_explicit(&ring->queue, rte_memory_order_relaxed);
}

/* Either way, each lcore forgets which vid led to it. */
static void
set_running(struct vhost_ring *ring, bool is_running)
{
	if (!is_running)
		rte_atomic_store_explicit(&ring->size, -1, rte_memory_order_relaxed);
	if (queue_at(ring) != NULL && queue_at(ring)->is_measured)
		engine_queue_set_running(&queue_at(ring)->engine, is_running);
}

static void
start_ring(struct socket *socket, int vid, uint16_t index)
{
	struct vhost_ring *ring = &socket->rings.at[index];
	bool is_input = VHOST_RING_IS_INPUT(index);
	struct rte_vhost_vring vring;
	uint64_t features = RING_PACKED;

	if (vhost.rte_vhost_get_vhost_vring(vid, index, &vring) != 0)
		return;
	/* Release: pairs with the acquire in bursts.c's find(). */
	if (queue_at(ring) == NULL && !is_a_ports(socket))
		rte_atomic_store_explicit(
			&ring->queue,
			host_queue_create(
				&(struct host_queue_id){ "vhost", socket->path, HOST_NO_PORT,
							 index / 2, is_input },
				"vhost%d.%s%u", socket->number, is_input ? "rx" : "tx", index / 2),
			rte_memory_order_release);
	if (queue_at(ring) != NULL)
		rte_atomic_store_explicit(&queue_at(ring)->size, vring.size,
					  rte_memory_order_relaxed);
	/* The library counts what waits in any ring as if it were a split one. */
	vhost.rte_vhost_get_negotiated_features(vid, &features);
	rte_atomic_store_explicit(&ring->size, features & RING_PACKED ? -1 : vring.size,
				  rte_memory_order_relaxed);
	set_running(ring, guests[vid].is_ready);
}

static void
stop_guest(int vid)
{
	struct guest *guest = &guests[vid];
	bool is_last;

	if (guest->socket == NULL)
		return;
	is_last = rte_atomic_fetch_sub_explicit(&guest->socket->nb_ready, guest->is_ready,
						rte_memory_order_relaxed) == guest->is_ready;
	guest->is_ready = false;
	for (unsigned int index = 0; index < VHOST_MAX_RINGS; index++)
		set_running(&guest->socket->rings.at[index], !is_last);
}

/* NULL if the vid is past the limit, or its socket is not known. */
static struct guest *
guest_of(int vid, struct socket *socket)
{
	if ((unsigned int)vid >= VHOST_MAX_VIDS || socket == NULL)
		return NULL;
	if (guests[vid].socket != socket)
		stop_guest(vid);
	guests[vid].socket = socket;
	vhost_bursts_assign(vid, is_a_ports(socket) ? NULL : &socket->rings);
	return &guests[vid];
}

/* The application may make its first call from within its callback. */
static int
new_device(int vid)
{
	struct socket *socket = socket_of(vid);
	struct guest *guest = guest_of(vid, socket);
	int ret = 0;

	if (guest != NULL) {
		unsigned int count = vhost.rte_vhost_get_vring_num(vid);

		rte_atomic_fetch_add_explicit(&socket->nb_ready, !guest->is_ready,
					      rte_memory_order_relaxed);
		guest->is_ready = true;
		for (unsigned int index = 0; index < count && index < VHOST_MAX_RINGS; index++)
			start_ring(socket, vid, index);
	}
	if (callbacks_of(socket)->new_device != NULL)
		ret = callbacks_of(socket)->new_device(vid);
	if (ret != 0 && guest != NULL)
		stop_guest(vid);
	return ret;
}

/* It may make its last from within this one. */
static void
destroy_device(int vid)
{
	struct socket *socket = socket_of(vid);

	if (callbacks_of(socket)->destroy_device != NULL)
		callbacks_of(socket)->destroy_device(vid);
	if (guest_of(vid, socket) != NULL)
		stop_guest(vid);
}

/* An application need not poll a ring that its guest has disabled, and is not hung for that. */
static int
vring_state_changed(int vid, uint16_t index, int enable)
{
	struct socket *socket = socket_of(vid);
	const struct guest *guest = index < VHOST_MAX_RINGS ? guest_of(vid, socket) : NULL;

	if (guest != NULL && enable)
		start_ring(socket, vid, index);
	else if (guest != NULL)
		set_running(&socket->rings.at[index], false);
	if (callbacks_of(socket)->vring_state_changed == NULL)
		return 0;
	return callbacks_of(socket)->vring_state_changed(vid, index, enable);
}

static struct socket *
socket_add(const char *path, int port)
{
	struct socket *socket;

	pthread_mutex_lock(&lock);
	socket = socket_at(path);
	if (socket == NULL && (socket = calloc(1, sizeof(*socket) + strlen(path) + 1)) != NULL) {
		memcpy(socket->path, path, strlen(path));
		socket->number = -1;
		socket->earlier = rte_atomic_load_explicit(&newest, rte_memory_order_relaxed);
		/* Release: pairs with the acquire in socket_at(). */
		rte_atomic_store_explicit(&newest, socket, rte_memory_order_release);
	}
	if (socket != NULL && socket->number < 0 && port == HOST_NO_PORT)
		socket->number = numbers++;
	pthread_mutex_unlock(&lock);
	return socket;
}

/* Guests are followed between sessions too, but their calls then go straight to the library. */
static void
wrap_if_due(void)
{
	pthread_mutex_lock(&lock);
	if (numbers > 0)
		vhost_bursts_wrap(host_is_on());
	pthread_mutex_unlock(&lock);
}

/*
 * net_vhost registers while its port is being configured. Its packets are counted at the port, and
 * its calls to the library are part of the port's.
 */
static int
register_callbacks(const char *path, const struct rte_vhost_device_ops *callbacks)
{
	int port = host_port_in_call;
	struct socket *socket = path != NULL && callbacks != NULL ? socket_add(path, port) : NULL;
	struct rte_vhost_device_ops ours;

	if (socket == NULL)
		return real_register(path, callbacks);
	ours = *callbacks;
	ours.new_device = new_device;
	ours.destroy_device = destroy_device;
	ours.vring_state_changed = vring_state_changed;
	socket->ours = ours;
	rte_atomic_store_explicit(&socket->callbacks, callbacks, rte_memory_order_relaxed);
	rte_atomic_store_explicit(&socket->port, port, rte_memory_order_relaxed);
	if (port != HOST_NO_PORT)
		/* Release: pairs with the acquire in size_of_port(). */
		rte_atomic_store_explicit(&of_ports[port], socket, rte_memory_order_release);
	else
		wrap_if_due();
	return real_register(path, &socket->ours);
}

static int
size_of_port(uint16_t port, uint16_t queue)
{
	/* Acquire: pairs with the release in register_callbacks(). */
	const struct socket *socket =
		rte_atomic_load_explicit(&of_ports[port], rte_memory_order_acquire);

	if (socket == NULL || queue >= VHOST_MAX_RINGS / 2 ||
	    rte_atomic_load_explicit(&socket->port, rte_memory_order_relaxed) != port)
		return 0;
	return rte_atomic_load_explicit(&socket->rings.at[2 * queue + 1].size,
					rte_memory_order_relaxed);
}

static bool
start(bool sees_calls)
{
	if (!vhost_find())
		return false;
	if (!host_sees_all_calls("vhost"))
		return true;
	real_register = host_jump_to("rte_vhost_driver_callback_register", NULL);
	if (real_register == NULL || !vhost_bursts_start(vhost.rte_vhost_rx_queue_count) ||
	    !engine_start(sees_calls))
		return false;
	host_port_ring_size = size_of_port;
	host_jump_to("rte_vhost_driver_callback_register", register_callbacks);
	return true;
}

/* The library starts this thread with its first socket. It has had two names. */
static void
look_at_thread(const struct pmu_task *task, void *found)
{
	*(bool *)found |= strcmp(task->name, "vhost-events") == 0 ||
			  strcmp(task->name, "dpdk-vhost-evt") == 0;
}

/* A static program has the library whether or not it uses it. */
static unsigned int
look_for_unseen(void)
{
	uint64_t now = pmu_now_ns(CLOCK_MONOTONIC);
	static uint64_t due;
	static bool found;

	if (found || now < due || host_sees_all_calls("vhost"))
		return LOOK_MS;
	due = now + LOOK_MS * (PMU_NS_PER_S / 1000) / 2;
	pmu_tasks_each(look_at_thread, &found);
	if (found)
		host_note_for_good(
			"This program has vhost-user sockets, and the plugin cannot see its calls "
			"to them. Unless they are net_vhost ports, their packets are not counted, "
			"and their time looks idle or like another queue's. Preload the plugin "
			"into "
			"a shared DPDK, or link it in with \"pkg-config --libs "
			"libdpdk-pmu-ethdev\".");
	return LOOK_MS;
}

static json_t *
interval(void)
{
	return host_queues_interval("vhost", NULL);
}

HOST_SOURCE(vhost, .start = start, .poll = look_for_unseen, .interval = interval,
	    .switched = wrap_if_due)
