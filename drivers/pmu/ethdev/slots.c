/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The wrappers of the drivers' burst functions, and keeping them in rte_eth_fp_ops. */

#include "base/clock.h"
#include "compat/ethdev.h"
#include "queues.h"

/* How long another function may have a slot, with no call coming on, before the counts are lost. */
#define PATIENCE_NS (PMU_NS_PER_S / 5)

/* A burst function is not told its port, so each port has wrappers of its own. */
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define FIRST_32(X, n) EIGHT(X, n##0) EIGHT(X, n##1) EIGHT(X, n##2) EIGHT(X, n##3)
#define LAST_32(X, n) EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
#define SIXTY_FOUR(X, n) FIRST_32(X, n) LAST_32(X, n)

/* The ids are in octal. */
#if RTE_MAX_ETHPORTS <= 32
#define EACH_PORT(X) FIRST_32(X, 0)
#else
#define EACH_PORT(X) SIXTY_FOUR(X, 00) SIXTY_FOUR(X, 01) SIXTY_FOUR(X, 02) SIXTY_FOUR(X, 03)
#endif

#define DEFINE_WRAPPERS(id) \
	static engine_count_t receive_##id(void *key, void **packets, engine_count_t room) \
	{ \
		return engine_poll(&ethdev_doors[(id) % RTE_MAX_ETHPORTS][ETHDEV_RX], key, \
				   packets, room); \
	} \
	static engine_count_t transmit_##id(void *key, void **packets, engine_count_t count) \
	{ \
		return engine_send(&ethdev_doors[(id) % RTE_MAX_ETHPORTS][ETHDEV_TX], key, \
				   packets, count); \
	}
#define LIST_WRAPPERS(id) { receive_##id, transmit_##id },

EACH_PORT(DEFINE_WRAPPERS)

static const engine_call_t wrappers[][ETHDEV_DIRECTIONS] = { EACH_PORT(LIST_WRAPPERS) };

static struct port {
	const struct pmu_eth_functions *driver;
	bool is_inner;
	struct slot {
		enum {
			UNWRAPPED,
			WRAPPED,
			COVERED, /* Another function has taken it, and may or may not call ours. */
			CHAINED, /* It does. */
			LOST,
		} state;
		uint64_t covered_ns, calls; /* When that was found, and the calls until then. */
	} slots[ETHDEV_DIRECTIONS];
} ports[RTE_MAX_ETHPORTS];

static RTE_ATOMIC(engine_call_t) * slot_of(uint16_t id, enum ethdev_direction direction)
{
	struct rte_eth_fp_ops *ops = &rte_eth_fp_ops[id];

	return direction == ETHDEV_RX ? (void *)&ops->rx_pkt_burst : (void *)&ops->tx_pkt_burst;
}

static engine_call_t
in_slot(uint16_t id, enum ethdev_direction direction)
{
	return rte_atomic_load_explicit(slot_of(id, direction), rte_memory_order_relaxed);
}

static engine_call_t
drivers_own(uint16_t id, enum ethdev_direction direction)
{
	const struct pmu_eth_functions *driver = ports[id].driver;

	if (driver == NULL)
		return NULL;
	return (engine_call_t)(void (*)(void))(direction == ETHDEV_RX ? driver->rx_pkt_burst :
									driver->tx_pkt_burst);
}

/* Only the driver's own function is wrapped. Any other may lead back here, now or later. */
static bool
wrap(uint16_t id, enum ethdev_direction direction)
{
	engine_call_t own = drivers_own(id, direction), wrapper = wrappers[id][direction];

	if (own != NULL && in_slot(id, direction) == own) {
		ethdev_doors[id][direction].call = own;
		/*
		 * A caller reads the slot with no barrier, and may read the function above before
		 * it. No CPU runs ahead through a system call's time. And the driver may have
		 * parked the port since we looked.
		 */
		rte_atomic_thread_fence(rte_memory_order_seq_cst);
		pmu_now_ns(CLOCK_THREAD_CPUTIME_ID);
		rte_atomic_compare_exchange_strong_explicit(slot_of(id, direction), &own, wrapper,
							    rte_memory_order_seq_cst,
							    rte_memory_order_relaxed);
	}
	return in_slot(id, direction) == wrapper;
}

static void
lose(const struct ethdev_port *port, enum ethdev_direction direction)
{
	ports[port->id].slots[direction].state = LOST;
	ethdev_queues_set_running(port, direction, false);
	host_note(
		"Port %u's %s counts stop, or are missing: something else has put its own function "
		"in rte_eth_fp_ops, and calls do not reach the plugin.",
		port->id, direction == ETHDEV_RX ? "Rx" : "Tx");
}

/* Follow a slot that has neither our function nor the driver's. */
static void
follow_cover(const struct ethdev_port *port, enum ethdev_direction direction, bool is_last)
{
	struct slot *slot = &ports[port->id].slots[direction];
	uint64_t now = pmu_now_ns(CLOCK_MONOTONIC), calls;

	if (slot->state == CHAINED)
		return;
	calls = ethdev_queues_calls(port, direction);
	if (slot->state == WRAPPED) {
		*slot = (struct slot){ COVERED, now, calls };
		if (is_last && calls == 0)
			lose(port, direction);
	} else if (calls != slot->calls) {
		ethdev_queues_set_running(port, direction, true);
		slot->state = CHAINED;
	} else if (slot->state != LOST && (is_last || now - slot->covered_ns >= PATIENCE_NS)) {
		lose(port, direction);
	}
}

void
ethdev_bursts_started(const struct ethdev_port *port)
{
	if (port->id >= RTE_DIM(wrappers)) {
		host_note("Ports from %zu up are not measured.", RTE_DIM(wrappers));
		return;
	}
	/* The lcore that starts a port may be the one to poll it. */
	engine_prepare();
	ports[port->id].driver = pmu_eth_functions(port->name);
	ethdev_queues_make(port);
	for (unsigned int direction = 0; direction < ETHDEV_DIRECTIONS; direction++) {
		struct slot *slot = &ports[port->id].slots[direction];

		ethdev_queues_set_running(port, direction, true);
		if (wrap(port->id, direction))
			slot->state = WRAPPED;
		else
			*slot = (struct slot){ COVERED, pmu_now_ns(CLOCK_MONOTONIC),
					       ethdev_queues_calls(port, direction) };
	}
}

bool
ethdev_bursts_check(const struct ethdev_port *port)
{
	struct port *own = &ports[port->id];
	bool was_inner = own->is_inner;

	own->is_inner = ethdev_port_is_inner(port);
	for (unsigned int direction = 0; direction < ETHDEV_DIRECTIONS; direction++) {
		struct slot *slot = &own->slots[direction];
		engine_call_t call = in_slot(port->id, direction);

		if (slot->state == UNWRAPPED)
			continue;
		/* An lcore may have asked for a queue just before its port joined a bond. */
		if (own->is_inner || was_inner)
			ethdev_queues_set_running(port, direction, !own->is_inner);
		if (call == wrappers[port->id][direction]) {
			if (slot->state == LOST)
				ethdev_queues_set_running(port, direction, true);
			slot->state = WRAPPED;
		} else if (call == drivers_own(port->id, direction)) {
			host_note(
				"Port %u was restarted, or its driver changed its functions, where "
				"the plugin could not see it. Some packets may have been missed.",
				port->id);
			return false;
		} else {
			follow_cover(port, direction, false);
		}
	}
	return true;
}

/* The wrappers stay, for DPDK to overwrite. */
void
ethdev_bursts_stopping(const struct ethdev_port *port)
{
	for (unsigned int direction = 0; direction < ETHDEV_DIRECTIONS; direction++) {
		struct slot *slot = &ports[port->id].slots[direction];
		const struct rte_eth_fp_ops *ops = &rte_eth_fp_ops[port->id];
		engine_call_t call = in_slot(port->id, direction);

		/* One that has stopped unseen has DPDK's stand-ins. */
		if (slot->state != UNWRAPPED && ops->rxq.data != ops->txq.data &&
		    call != wrappers[port->id][direction] &&
		    call != drivers_own(port->id, direction))
			follow_cover(port, direction, true);
		slot->state = UNWRAPPED;
		ethdev_queues_set_running(port, direction, false);
	}
}
