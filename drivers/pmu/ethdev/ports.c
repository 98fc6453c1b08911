/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * The source itself: which ports are running, and what they have dropped.
 *
 * No lock is held across a call into a driver, which may be waiting for another thread. Instead,
 * whoever looks at a port holds it, and gives up if the application is in a call on it. A call of
 * the application's waits for the holder, but only for so long, so nothing can deadlock.
 */

#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include <rte_string_fns.h>

#include "base/clock.h"
#include "base/json.h"
#include "bursts.h"
#include "calls.h"

#define DROP_KINDS 4
#define HOLDER_TIMEOUT_NS PMU_NS_PER_S
#define HOLDER_LOOK_US 50

/* How often to look at the ports. Eagerly for a while after a change, if their calls are unseen. */
#define EAGER_MS 1
#define EAGER_POLLS 3000
#define PATIENT_MS 50

static const char *const drop_kinds[DROP_KINDS] = { "imissed", "rx_nombuf", "ierrors", "oerrors" };

static struct port {
	struct ethdev_port public;

	/* Each side sets its own and then reads the other's, both in sequential order. */
	RTE_ATOMIC(bool) is_held;
	RTE_ATOMIC(unsigned int) calls; /* The application's that are under way. */

	RTE_ATOMIC(unsigned int) releases; /* How often DPDK has taken its device away. */
	RTE_ATOMIC(bool)
	is_released; /* Its table may look as if it ran, but its memory is going. */
	RTE_ATOMIC(uintptr_t) rte_device;
	RTE_ATOMIC(const struct host_call *) remover;

	/* The holder's. */
	bool is_known; /* It has run as this device. */
	bool is_running;
	bool has_base;
	unsigned int releases_seen;
	uint64_t base[DROP_KINDS];

	/* Under the lock. */
	bool is_listed; /* It has run since the last interval. */
	uint64_t drops[DROP_KINDS];
} ports[RTE_MAX_ETHPORTS];

#define FOREACH_PORT(port) for (struct port *port = ports; port < ports + RTE_DIM(ports); port++)

/* It guards what the recording has yet to get. Nothing but the allocator is called under it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool sees_starts;
static RTE_ATOMIC(unsigned int) nb_devices;
static RTE_ATOMIC(unsigned int) eager_polls = EAGER_POLLS;
static __thread bool is_holder;

/* Wait until nobody holds the port. False if that takes too long. */
static bool
await_holder(struct port *port)
{
	uint64_t deadline = pmu_now_ns(CLOCK_MONOTONIC) + HOLDER_TIMEOUT_NS;

	while (rte_atomic_load_explicit(&port->is_held, rte_memory_order_seq_cst)) {
		if (pmu_now_ns(CLOCK_MONOTONIC) > deadline)
			return false;
		usleep(HOLDER_LOOK_US);
	}
	return true;
}

static void
let_go(struct port *port)
{
	is_holder = false;
	rte_atomic_store_explicit(&port->is_held, false, rte_memory_order_seq_cst);
}

/* From within a call on the port, it waits for another holder. Otherwise it never waits. */
static bool
hold(struct port *port, bool in_call)
{
	while (rte_atomic_exchange_explicit(&port->is_held, true, rte_memory_order_seq_cst))
		if (!in_call || !await_holder(port))
			return false;
	is_holder = true;
	if (rte_atomic_load_explicit(&port->calls, rte_memory_order_seq_cst) == in_call)
		return true;
	let_go(port);
	return false;
}

/* A stopped port has the same stand-ins for its Rx and its Tx queues. No driver is touched. */
static bool
looks_running(const struct port *port)
{
	const volatile struct rte_eth_fp_ops *ops = &rte_eth_fp_ops[port->public.id];

	return ops->rxq.data != ops->txq.data && ops->rxq.clbk != ops->txq.clbk &&
	       !rte_atomic_load_explicit(&port->is_released, rte_memory_order_relaxed) &&
	       rte_eth_dev_is_valid_port(port->public.id);
}

static bool
is_owned(uint16_t id)
{
	struct rte_eth_dev_owner owner = { 0 };

	rte_eth_dev_owner_get(id, &owner);
	return strcmp(owner.name, "Fail-safe") == 0 || strstr(owner.name, "netvsc") != NULL;
}

/* A secondary process would count the primary's drops again. */
static void
read_drops(struct port *port)
{
	struct rte_eth_stats stats;

	if (rte_eal_process_type() != RTE_PROC_PRIMARY || !port->is_running || !looks_running(port))
		return;
	if (rte_eth_stats_get(port->public.id, &stats) != 0) {
		host_note("Port %u gives no statistics, so its drops are not known.",
			  port->public.id);
		return;
	}
	pthread_mutex_lock(&lock);
	for (unsigned int kind = 0; kind < DROP_KINDS; kind++) {
		uint64_t now = (uint64_t[]){ stats.imissed, stats.rx_nombuf, stats.ierrors,
					     stats.oerrors }[kind];

		/* A count that has gone back has been reset. */
		if (port->has_base)
			port->drops[kind] += now >= port->base[kind] ? now - port->base[kind] : now;
		port->base[kind] = now;
	}
	port->has_base = port->is_listed = true;
	pthread_mutex_unlock(&lock);
}

static void
mark_started(struct port *port, bool is_late)
{
	struct ethdev_port *public = &port->public;
	char name[RTE_ETH_NAME_MAX_LEN];
	struct rte_eth_dev_info info;

	if (rte_eth_dev_info_get(public->id, &info) != 0 ||
	    rte_eth_dev_get_name_by_port(public->id, name) != 0)
		return;
	if (!port->is_known) {
		pthread_mutex_lock(&lock);
		public->device =
			rte_atomic_fetch_add_explicit(&nb_devices, 1, rte_memory_order_relaxed) + 1;
		strlcpy(public->name, name, sizeof(public->name));
		strlcpy(public->driver, info.driver_name != NULL ? info.driver_name : "",
			sizeof(public->driver));
		pthread_mutex_unlock(&lock);
	}
	public->nb_rx = info.nb_rx_queues;
	public->nb_tx = info.nb_tx_queues;
	public->is_late = is_late;
	rte_atomic_store_explicit(&public->is_owned, is_owned(public->id),
				  rte_memory_order_relaxed);
	rte_atomic_store_explicit(&public->flags, info.dev_flags, rte_memory_order_relaxed);
	rte_atomic_store_explicit(&port->rte_device, (uintptr_t)info.device,
				  rte_memory_order_relaxed);
	port->is_known = port->is_running = true;
	ethdev_bursts_started(public);
	if (is_late && !sees_starts)
		host_note("The plugin cannot see this program's calls into DPDK, so it finds ports "
			  "only after they have started, and may have missed their first packets.");
	read_drops(port);
}

static void
mark_stopped(struct port *port)
{
	if (!port->is_running)
		return;
	port->is_running = false;
	rte_atomic_store_explicit(&port->public.flags, NULL, rte_memory_order_relaxed);
	rte_atomic_store_explicit(&eager_polls, EAGER_POLLS, rte_memory_order_relaxed);
	ethdev_bursts_stopping(&port->public);
}

/* Bring what is known of a port that the caller holds up to date. */
static void
follow(struct port *port, bool in_call)
{
	unsigned int releases = rte_atomic_load_explicit(&port->releases, rte_memory_order_relaxed);
	bool is_gone = releases != port->releases_seen;

	if (port->is_running &&
	    (is_gone || !looks_running(port) || !ethdev_bursts_check(&port->public)))
		mark_stopped(port);
	if (is_gone && port->is_known) {
		ethdev_bursts_gone(&port->public);
		port->is_known = port->has_base = false;
	}
	port->releases_seen = releases;
	if (!port->is_running && looks_running(port))
		mark_started(port, !in_call);
}

static void
enter(struct port *port, bool stops)
{
	rte_atomic_fetch_add_explicit(&port->calls, 1, rte_memory_order_seq_cst);
	if (!hold(port, true))
		return;
	read_drops(port);
	if (stops)
		mark_stopped(port);
	let_go(port);
}

static void
leave(struct port *port)
{
	if (hold(port, true)) {
		follow(port, true);
		/* The call may have reset the counts. */
		read_drops(port);
		let_go(port);
	}
	rte_atomic_fetch_sub_explicit(&port->calls, 1, rte_memory_order_seq_cst);
}

static void
before(struct host_call *call)
{
	/* Otherwise it is a driver that the plugin has called. */
	call->kept = !is_holder;
	if (!call->kept)
		return;
	ethdev_bursts_break();
	if (call->kind != ETHDEV_REMOVES) {
		if (call->subject < RTE_DIM(ports))
			enter(&ports[call->subject], call->kind == ETHDEV_STOPS);
		return;
	}
	FOREACH_PORT(port)
	{
		const struct host_call *none = NULL;

		if (rte_atomic_load_explicit(&port->rte_device, rte_memory_order_relaxed) ==
			    call->subject &&
		    rte_atomic_compare_exchange_strong_explicit(&port->remover, &none, call,
								rte_memory_order_relaxed,
								rte_memory_order_relaxed))
			enter(port, true);
	}
}

static void
after(struct host_call *call)
{
	if (!call->kept)
		return;
	if (call->kind != ETHDEV_REMOVES && call->subject < RTE_DIM(ports))
		leave(&ports[call->subject]);
	FOREACH_PORT(port)
	{
		if (rte_atomic_load_explicit(&port->remover, rte_memory_order_relaxed) != call)
			continue;
		rte_atomic_store_explicit(&port->remover, NULL, rte_memory_order_relaxed);
		leave(port);
	}
	ethdev_bursts_break();
}

/* DPDK frees a port's memory after this, also in rte_eal_cleanup() and where no call is seen. */
static int
on_port_event(uint16_t id, enum rte_eth_event_type type, void *arg __rte_unused,
	      void *result __rte_unused)
{
	struct port *port = &ports[id];
	bool goes = type == RTE_ETH_EVENT_DESTROY;

	rte_atomic_fetch_add_explicit(&port->releases, goes, rte_memory_order_seq_cst);
	rte_atomic_store_explicit(&port->is_released, goes, rte_memory_order_seq_cst);
	rte_atomic_store_explicit(&eager_polls, EAGER_POLLS, rte_memory_order_relaxed);
	if (goes && !is_holder)
		await_holder(port);
	return 0;
}

static bool
start(bool sees_calls)
{
	sees_starts = sees_calls;
	FOREACH_PORT(port)
	port->public.id = (uint16_t)(port - ports);
	if (rte_eth_dev_callback_register(RTE_ETH_ALL, RTE_ETH_EVENT_NEW, on_port_event, NULL) ||
	    rte_eth_dev_callback_register(RTE_ETH_ALL, RTE_ETH_EVENT_DESTROY, on_port_event,
					  NULL)) {
		host_note("Ports are not measured: DPDK has no memory to tell the plugin of them.");
		return false;
	}
	if (!ethdev_bursts_start())
		return false;
	/* A secondary process finds its ports running. */
	FOREACH_PORT(port)
	{
		if (sees_calls && hold(port, false)) {
			follow(port, true);
			let_go(port);
		}
	}
	return true;
}

static unsigned int
poll_ports(void)
{
	FOREACH_PORT(port)
	{
		if (hold(port, false)) {
			follow(port, false);
			let_go(port);
		}
	}
	if (sees_starts || rte_atomic_load_explicit(&eager_polls, rte_memory_order_relaxed) == 0)
		return PATIENT_MS;
	rte_atomic_fetch_sub_explicit(&eager_polls, 1, rte_memory_order_relaxed);
	return EAGER_MS;
}

/* Each port stays in a call for good, so that nothing looks at it again. */
static void
finish(void)
{
	ethdev_bursts_break();
	FOREACH_PORT(port)
	enter(port, true);
}

static json_t *
ports_json(void)
{
	json_t *list = json_array();

	pthread_mutex_lock(&lock);
	FOREACH_PORT(port)
	{
		json_t *entry;

		if (!port->is_listed)
			continue;
		entry = json_pack("{si so}", "port", port->public.id, "name",
				  pmu_json_text(port->public.name));
		for (unsigned int kind = 0; kind < DROP_KINDS; kind++)
			if (port->drops[kind] != 0)
				json_object_set_new(entry, drop_kinds[kind],
						    json_integer((json_int_t)port->drops[kind]));
		if (json_array_append_new(list, entry) == 0) {
			memset(port->drops, 0, sizeof(port->drops));
			port->is_listed = false;
		}
	}
	pthread_mutex_unlock(&lock);
	return list;
}

/* The drops of a port that is in a call wait for the next interval. */
static json_t *
interval(void)
{
	FOREACH_PORT(port)
	{
		if (hold(port, false)) {
			read_drops(port);
			let_go(port);
		}
	}
	return json_pack("{so* so*}", "ports", ports_json(), "queues", ethdev_queues_json());
}

HOST_SOURCE(ethdev, .start = start, .poll = poll_ports, .interval = interval, .finish = finish,
	    .before = before, .after = after)
