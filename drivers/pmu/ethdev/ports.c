/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The source itself: following the ports, and reading from them only when that is safe. */

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include <rte_string_fns.h>

#include "base/clock.h"
#include "base/json.h"
#include "bursts.h"
#include "calls.h"
#include "compat/eal.h"
#include "drops.h"
#include "gate.h"
#include "queue.h"

/* How often to look at the ports. Eagerly for a while after a change, if their calls are unseen. */
#define EAGER_MS 1
#define EAGER_POLLS 3000
#define PATIENT_MS 50

/* How long the plugin waits at a gate for what it could do later, and for what it must do now. */
#define SHORT_WAIT_NS (PMU_NS_PER_S / 100)
#define LONG_WAIT_NS PMU_NS_PER_S

static struct port {
	struct ethdev_port public;
	struct host_gate life; /* For the calls that change it. */
	struct host_gate statistics; /* For those that read it. Held only with the other. */

	RTE_ATOMIC(unsigned int) releases; /* How often DPDK has taken its device away. */
	RTE_ATOMIC(bool)
	is_released; /* Its table may look as if it ran, but its memory is going. */
	RTE_ATOMIC(uintptr_t) rte_device;
	RTE_ATOMIC(const struct host_call *) remover;

	/* The holder's. */
	bool is_known; /* It has run as this device. */
	unsigned int releases_seen;
	RTE_ATOMIC(bool) is_running; /* Others may peek. */

	/* Under the lock. */
	bool is_listed; /* It has run since the last interval. */
	bool has_gone; /* So has an earlier device with its id. */
	struct ethdev_drops drops;
} ports[RTE_MAX_ETHPORTS];

#define FOREACH_PORT(port) for (struct port *port = ports; port < ports + RTE_DIM(ports); port++)

/* It guards what the recording has yet to get. Nothing but the allocator is called under it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static json_t *entries; /* Those of the next interval that are finished. */

static bool sees_starts;
static RTE_ATOMIC(bool) reads_any_driver;
static RTE_ATOMIC(unsigned int) nb_devices;
static RTE_ATOMIC(unsigned int) eager_polls = EAGER_POLLS;

static __thread struct port *held; /* By this thread, for the plugin. */
static __thread struct port *being_read; /* In this thread's innermost call that reads. */

static bool
is_running(struct port *port)
{
	return rte_atomic_load_explicit(&port->is_running, rte_memory_order_relaxed);
}

static void
let_go(struct port *port)
{
	held = NULL;
	host_gate_release(&port->life);
}

/*
 * While a port is held, its memory stays: DPDK tells of its release first, also when it cleans up.
 * But some buses leave their ports as they are, so ask whether that has happened already.
 */
static bool
hold(struct port *port, bool in_call, uint64_t timeout_ns)
{
	if (!host_gate_hold(&port->life, timeout_ns, in_call, 0))
		return false;
	held = port;
	if (pmu_eal_is_running())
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
static bool
may_read(const struct port *port)
{
	return rte_eal_process_type() == RTE_PROC_PRIMARY &&
	       (rte_atomic_load_explicit(&reads_any_driver, rte_memory_order_relaxed) ||
		ethdev_driver_is_safe_to_read(port->public.driver));
}

/* Of a port that the caller holds. If that cannot be done now, they go with a later reading. */
static void
read_drops(struct port *port)
{
	struct ethdev_reading reading;
	bool has_any;

	if (!is_running(port) || !may_read(port) || !looks_running(port) ||
	    !host_gate_hold(&port->statistics, SHORT_WAIT_NS, 0, SHORT_WAIT_NS))
		return;
	being_read = port;
	has_any = ethdev_reading_take(port->public.id, port->public.driver, &reading);
	being_read = NULL;
	host_gate_release(&port->statistics);
	if (!has_any)
		host_note("Port %u gives no statistics, so its drops are not known.",
			  port->public.id);
	/* If it has been stopped unseen, its queues and their counts may have been freed. */
	if (!looks_running(port))
		return;
	pthread_mutex_lock(&lock);
	ethdev_drops_add(&port->drops, &reading);
	pthread_mutex_unlock(&lock);
}

/* It has no counts yet. Needs the lock. */
static json_t *
entry_of(const struct port *port)
{
	const struct ethdev_port *public = &port->public;

	return json_pack("{si so si so so*}", "port", public->id, "name",
			 pmu_json_text(public->name), "device", public->device, "driver",
			 pmu_json_text(public->driver), "node",
			 public->node >= 0 ? json_integer(public->node) : NULL);
}

/* Finish a port's entry for the next interval. Needs the lock. */
static void
add_entry(struct port *port)
{
	json_t *entry = entry_of(port);

	if (entries == NULL)
		entries = json_array();
	if (json_array_append_new(entries, entry) == 0)
		ethdev_drops_take(&port->drops, entry);
}

static void
mark_started(struct port *port, bool is_late)
{
	struct ethdev_port *public = &port->public;
	char name[RTE_ETH_NAME_MAX_LEN];
	struct rte_eth_dev_info info;
	int node = rte_socket_count() > 1 ? rte_eth_dev_socket_id(public->id) : -1;

	if (rte_eth_dev_info_get(public->id, &info) != 0 ||
	    rte_eth_dev_get_name_by_port(public->id, name) != 0)
		return;
	pthread_mutex_lock(&lock);
	if (!port->is_known) {
		public->device =
			rte_atomic_fetch_add_explicit(&nb_devices, 1, rte_memory_order_relaxed) + 1;
		public->node = node;
		strlcpy(public->name, name, sizeof(public->name));
		strlcpy(public->driver, info.driver_name != NULL ? info.driver_name : "",
			sizeof(public->driver));
	}
	port->is_known = port->is_listed = true;
	rte_atomic_store_explicit(&port->is_running, true, rte_memory_order_relaxed);
	pthread_mutex_unlock(&lock);
	public->nb_rx = info.nb_rx_queues;
	public->nb_tx = info.nb_tx_queues;
	rte_atomic_store_explicit(&public->is_owned, is_owned(public->id),
				  rte_memory_order_relaxed);
	rte_atomic_store_explicit(&public->flags, info.dev_flags, rte_memory_order_relaxed);
	rte_atomic_store_explicit(&port->rte_device, (uintptr_t)info.device,
				  rte_memory_order_relaxed);
	ethdev_bursts_started(public);
	if (is_late && !sees_starts && !host_is_waking())
		host_note("The plugin cannot see this program's calls into DPDK, so it finds ports "
			  "only after they have started, and may have missed their first packets.");
	if (!may_read(port) && rte_eal_process_type() == RTE_PROC_PRIMARY)
		host_note(
			"The drops of %s ports were not looked at: the plugin cannot see when this "
			"program reads their statistics, and two readers at once can spoil them. "
			"If it never does, give \"record\" --read-stats, or set "
			"RTE_PMU_READ_STATS=1.",
			public->driver);
	read_drops(port);
}

static void
mark_stopped(struct port *port)
{
	if (!rte_atomic_exchange_explicit(&port->is_running, false, rte_memory_order_relaxed))
		return;
	rte_atomic_store_explicit(&port->public.flags, NULL, rte_memory_order_relaxed);
	rte_atomic_store_explicit(&eager_polls, EAGER_POLLS, rte_memory_order_relaxed);
	ethdev_bursts_stopping(&port->public);
}

static void
mark_gone(struct port *port)
{
	pthread_mutex_lock(&lock);
	/* A port that comes and goes without end must not fill the memory with nothing. */
	if (port->is_listed && (!port->has_gone || ethdev_drops_any(&port->drops)))
		add_entry(port);
	port->has_gone |= port->is_listed;
	port->is_known = port->is_listed = false;
	memset(&port->drops, 0, sizeof(port->drops));
	pthread_mutex_unlock(&lock);
}

/* Bring what is known of a port that the caller holds up to date. */
static void
follow(struct port *port, bool in_call)
{
	unsigned int releases = rte_atomic_load_explicit(&port->releases, rte_memory_order_relaxed);
	bool is_gone = releases != port->releases_seen || !host_is_on();

	if (is_running(port) &&
	    (is_gone || !looks_running(port) || !ethdev_bursts_check(&port->public)))
		mark_stopped(port);
	if (is_gone && port->is_known)
		mark_gone(port);
	port->releases_seen = releases;
	if (!is_running(port) && host_is_on() && looks_running(port))
		mark_started(port, !in_call);
}

static void
enter(struct port *port, bool stops)
{
	host_gate_enter(&port->life);
	if (!hold(port, true, LONG_WAIT_NS))
		return;
	read_drops(port);
	if (stops)
		mark_stopped(port);
	let_go(port);
}

static void
leave(struct port *port)
{
	if (hold(port, true, LONG_WAIT_NS)) {
		follow(port, true);
		/* The call may have reset the counts. */
		read_drops(port);
		let_go(port);
	}
	host_gate_leave(&port->life);
}

/* What before_read() has done, in the low bits of the port that was being read until then. */
enum {
	READ_ENTERED = 1,
	READ_HELD = 2,
	READ_FLAGS = 3
};

/* One read may be inside another: of the same port, or of a bond's member. */
static void
before_read(struct host_call *call)
{
	struct port *port = &ports[call->subject];

	call->kept = (uintptr_t)being_read;
	if (port == being_read)
		return;
	being_read = port;
	if (held == NULL) {
		host_gate_enter(&port->statistics);
		call->kept |= READ_ENTERED;
	} else if (host_gate_hold(&port->statistics, LONG_WAIT_NS, 0, LONG_WAIT_NS)) {
		call->kept |= READ_HELD;
	}
}

static void
after_read(const struct host_call *call)
{
	if (call->kept & READ_ENTERED)
		host_gate_leave(&ports[call->subject].statistics);
	if (call->kept & READ_HELD)
		host_gate_release(&ports[call->subject].statistics);
	being_read = (struct port *)(call->kept & ~(uintptr_t)READ_FLAGS);
}

static void
before_change(struct host_call *call)
{
	engine_break();
	if (call->kind != ETHDEV_REMOVES) {
		enter(&ports[call->subject], call->kind == ETHDEV_STOPS);
		host_port_in_call = (int)call->subject;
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
after_change(const struct host_call *call)
{
	host_port_in_call = HOST_NO_PORT;
	if (call->kind != ETHDEV_REMOVES)
		leave(&ports[call->subject]);
	FOREACH_PORT(port)
	{
		if (rte_atomic_load_explicit(&port->remover, rte_memory_order_relaxed) != call)
			continue;
		rte_atomic_store_explicit(&port->remover, NULL, rte_memory_order_relaxed);
		leave(port);
	}
	engine_break();
}

static bool
has_subject(const struct host_call *call)
{
	return call->kind == ETHDEV_REMOVES ? call->subject != 0 : call->subject < RTE_DIM(ports);
}

/* A driver that is called with a port held, or being read, changes it on its caller's behalf. */
static bool
is_followed(const struct host_call *call)
{
	return has_subject(call) && held == NULL && being_read == NULL;
}

static void
before(struct host_call *call)
{
	if (call->kind == ETHDEV_READS && has_subject(call))
		before_read(call);
	else if (is_followed(call))
		before_change(call);
}

static void
after(struct host_call *call)
{
	if (call->kind == ETHDEV_READS && has_subject(call))
		after_read(call);
	else if (is_followed(call))
		after_change(call);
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
	if (goes && held != port)
		host_gate_await(&port->life);
	return 0;
}

static void
read_settings(void)
{
	rte_atomic_store_explicit(&reads_any_driver,
				  host_sees_all_calls("ethdev") ||
					  host_setting_is_on("RTE_PMU_READ_STATS"),
				  rte_memory_order_relaxed);
}

/* Between sessions each port counts as gone, so the next takes its drops from a new reading. */
static void
switched(void)
{
	read_settings();
	rte_atomic_store_explicit(&eager_polls, 0, rte_memory_order_relaxed);
	FOREACH_PORT(port)
	{
		/* A poll passes over those that are stopped. */
		if (!host_is_on() && hold(port, false, SHORT_WAIT_NS)) {
			follow(port, false);
			let_go(port);
		}
	}
	pthread_mutex_lock(&lock);
	json_array_clear(entries);
	pthread_mutex_unlock(&lock);
}

static bool
start(bool sees_calls)
{
	sees_starts = sees_calls;
	read_settings();
	FOREACH_PORT(port)
	port->public.id = (uint16_t)(port - ports);
	if (rte_eth_dev_callback_register(RTE_ETH_ALL, RTE_ETH_EVENT_NEW, on_port_event, NULL) ||
	    rte_eth_dev_callback_register(RTE_ETH_ALL, RTE_ETH_EVENT_DESTROY, on_port_event,
					  NULL)) {
		host_note("Ports are not measured: DPDK has no memory to tell the plugin of them.");
		return false;
	}
	if (!engine_start(sees_calls))
		return false;
	/* A secondary process finds its ports running. */
	FOREACH_PORT(port)
	{
		if (sees_calls && hold(port, false, 0)) {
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
		bool is_released =
			rte_atomic_load_explicit(&port->is_released, rte_memory_order_relaxed);

		if ((is_running(port) || is_released || looks_running(port)) &&
		    hold(port, false, 0)) {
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
	engine_break();
	FOREACH_PORT(port)
	enter(port, true);
}

static json_t *
ports_json(void)
{
	json_t *list;

	pthread_mutex_lock(&lock);
	FOREACH_PORT(port)
	{
		if (port->is_listed)
			add_entry(port);
		port->is_listed = is_running(port);
		port->has_gone = false;
	}
	list = entries != NULL ? entries : json_array();
	entries = NULL;
	pthread_mutex_unlock(&lock);
	return list;
}

static void
read_all_drops(void)
{
	FOREACH_PORT(port)
	{
		/* The host's thread may be holding it for a moment. */
		if (is_running(port) && hold(port, false, SHORT_WAIT_NS)) {
			read_drops(port);
			let_go(port);
		}
	}
}

static json_t *
totals(void)
{
	json_t *list = json_array();

	read_all_drops();
	pthread_mutex_lock(&lock);
	FOREACH_PORT(port)
	{
		json_t *entry = port->is_known ? entry_of(port) : NULL;

		if (json_array_append_new(list, entry) == 0)
			ethdev_drops_total(&port->drops, entry);
	}
	pthread_mutex_unlock(&lock);
	return json_pack("{so}", "ports", list);
}

static json_t *
interval(void)
{
	read_all_drops();
	return json_pack("{so* so*}", "ports", ports_json(), "queues",
			 host_queues_json("ethdev", NULL) ?: json_array());
}

HOST_SOURCE(ethdev, .start = start, .poll = poll_ports, .interval = interval, .totals = totals,
	    .switched = switched, .finish = finish, .before = before, .after = after)
