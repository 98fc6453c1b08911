/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * The Rx and Tx callbacks. Rx ones run after the driver and Tx ones before it, so the span between
 * two callbacks is known by its ends. Each queue is a region. One of its calls is a burst:
 * all the spans from the receive that brought it to the next poll.
 *
 * A span is charged to the queue whose packets the lcore is handling: the last that gave it any.
 * Packets are counted with the span that starts at their receive. Those that an lcore sends and
 * did not receive are counted at their transmit queue, which then takes the spans round them.
 */

#include <stdlib.h>

#include <rte_branch_prediction.h>

#include "spans.h"

/* An lcore that drops or passes on what it receives must not build up credit for ever. */
#define MAX_HELD 4096u

enum span {
	IDLE = RTE_PMU_SPAN_IDLE,
	RX,
	WORK,
	WORK_RX,
	TX_RX,
	TX_WORK,
	SPANS
};

static const char *const span_names[SPANS] = {
	[RX] = "receive",
	[WORK] = "process",
	[WORK_RX] = "process+receive",
	[TX_RX] = "transmit+receive",
	[TX_WORK] = "transmit+process",
};

/* The latest callback, as the span that it starts if the next one is an empty poll. */
enum point {
	EMPTY_POLL = IDLE,
	RECEIVE = WORK_RX,
	TRANSMIT = TX_RX
};

struct lcore {
	unsigned int id;
	enum point previous;
	int owner; /* The region that the open span is for, if it is busy. */
	unsigned int items; /* To be counted with the open span. */
	unsigned int held; /* Received, and not yet sent. */
	int receiver; /* The region that those came from. */
	/* The latest transmit. */
	struct {
		const struct queue *queue;
		struct rte_mbuf **mbufs;
		const struct rte_mbuf *first; /* NULL if the lcore received none of them. */
		unsigned int packets;
	} offer;
	struct use uses[MAX_QUEUES];
};

static int lap;
static RTE_ATOMIC(struct lcore *) lcores[RTE_MAX_LCORE];
static struct lcore no_lcore = { .id = RTE_MAX_LCORE };
static HOST_THREAD struct lcore *self = &no_lcore;
RTE_ATOMIC(bool) ethdev_saw_other_thread;

static struct lcore *
lcore_create(unsigned int id)
{
	struct lcore *lcore = id < RTE_MAX_LCORE ? calloc(1, sizeof(*lcore)) : NULL;

	if (lcore != NULL) {
		lcore->id = id;
		rte_atomic_store_explicit(&lcores[id], lcore, rte_memory_order_release);
	} else if (!rte_atomic_load_explicit(&ethdev_saw_other_thread, rte_memory_order_relaxed)) {
		rte_atomic_store_explicit(&ethdev_saw_other_thread, true, rte_memory_order_relaxed);
	}
	return lcore;
}

static __rte_always_inline bool
is_usual(const struct lcore *lcore, const struct queue *queue)
{
	return lcore != &no_lcore &&
	       !rte_atomic_load_explicit(&queue->in_doubt, rte_memory_order_relaxed);
}

/* The calling lcore, or NULL if its use of the queue is not to be measured. */
static struct lcore *
lcore_for(struct queue *queue)
{
	unsigned int id = rte_lcore_id();
	struct lcore *lcore;

	if (unlikely(rte_atomic_load_explicit(&queue->in_doubt, rte_memory_order_acquire))) {
		if (ethdev_port_is_inner(queue->port))
			return NULL;
		rte_atomic_store_explicit(&queue->in_doubt, false, rte_memory_order_relaxed);
	}
	if (likely(self->id == id))
		return self;
	lcore = id < RTE_MAX_LCORE && lcores[id] != NULL ? lcores[id] : lcore_create(id);
	self = lcore != NULL ? lcore : &no_lcore;
	if (lcore != NULL) {
		/* A thread's first lap charges nothing, and a first transmit has packets. */
		ethdev_bursts_break();
		lcore->held = 0;
	}
	return lcore;
}

static void
lcore_leaves(unsigned int id, void *arg __rte_unused)
{
	if (self->id == id)
		self = &no_lcore;
}

bool
ethdev_bursts_start(void)
{
	lap = host_pmu.lap_register("ethdev");
	if (lap < 0)
		host_note("Ports are not measured: %s", host_pmu.last_error());
	else
		rte_lcore_callback_register("pmu.ethdev", NULL, lcore_leaves, NULL);
	return lap >= 0;
}

static __rte_always_inline void
count(struct use *use, unsigned int packets)
{
	rte_atomic_store_explicit(&use->packets, use->packets + packets, rte_memory_order_relaxed);
	rte_atomic_store_explicit(&use->calls, use->calls + 1, rte_memory_order_relaxed);
}

static __rte_always_inline void
note_time(struct queue *queue, struct use *use, uint64_t now)
{
	uint64_t last = rte_atomic_load_explicit(&queue->last, rte_memory_order_relaxed);

	rte_atomic_store_explicit(&queue->last, now, rte_memory_order_relaxed);
	if (unlikely(now - last >
		     rte_atomic_load_explicit(&use->max_gap, rte_memory_order_relaxed)) &&
	    last != 0 && now > last)
		rte_atomic_store_explicit(&use->max_gap, now - last, rte_memory_order_relaxed);
}

static __rte_always_inline uint16_t
receive(struct lcore *lcore, struct queue *queue, uint16_t packets)
{
	struct use *use = &lcore->uses[queue->index];
	enum point previous = lcore->previous;
	unsigned int items = lcore->items;
	int owner = lcore->owner;
	uint64_t now;

	count(use, packets);
	lcore->items = packets;
	if (likely(packets > 0)) {
		lcore->previous = RECEIVE;
		lcore->owner = lcore->receiver = queue->region;
		lcore->held = RTE_MIN(lcore->held, MAX_HELD) + packets;
	} else {
		lcore->previous = EMPTY_POLL;
	}
	if (likely(previous != EMPTY_POLL))
		now = host_pmu.lap_end(lap, owner, previous, items);
	else if (packets > 0)
		now = host_pmu.lap_split(lap, queue->region, RX, 0);
	else
		now = host_pmu.lap_end(lap, queue->region, IDLE, 0);
	note_time(queue, use, now);
	return packets;
}

static __rte_noinline uint16_t
receive_anew(struct queue *queue, uint16_t packets)
{
	struct lcore *lcore = lcore_for(queue);

	return lcore != NULL ? receive(lcore, queue, packets) : packets;
}

uint16_t
ethdev_on_receive(uint16_t port __rte_unused, uint16_t id __rte_unused,
		  struct rte_mbuf **mbufs __rte_unused, uint16_t packets,
		  uint16_t room __rte_unused, void *arg)
{
	struct lcore *lcore = self;

	return likely(is_usual(lcore, arg)) ? receive(lcore, arg, packets) :
					      receive_anew(arg, packets);
}

/*
 * Whether an offer like the last has the same packets, which a bond may have put in another order.
 * New ones may be in mbufs that the driver has just freed, but a pool gives those back in reverse,
 * and with no port.
 */
static bool
is_same_again(const struct lcore *lcore, struct rte_mbuf **mbufs, uint16_t packets)
{
	for (int i = 0; lcore->offer.first != NULL && i < RTE_MAX(packets - 1, 1); i++)
		if (mbufs[i] == lcore->offer.first)
			return lcore->held == 0 || mbufs[i]->port != RTE_MBUF_PORT_INVALID;
	return false;
}

/* A callback is not told how many the driver took. But a retry offers the rest of its array. */
static bool
is_retry(const struct lcore *lcore, const struct queue *queue, struct rte_mbuf **mbufs,
	 uint16_t packets)
{
	return lcore->previous == TRANSMIT && lcore->offer.queue == queue &&
	       lcore->offer.mbufs + lcore->offer.packets == mbufs + packets &&
	       (packets < lcore->offer.packets ||
		(packets == lcore->offer.packets && is_same_again(lcore, mbufs, packets)));
}

static __rte_always_inline void
note_offer(struct lcore *lcore, const struct queue *queue, struct rte_mbuf **mbufs,
	   uint16_t packets, bool is_new)
{
	lcore->previous = TRANSMIT;
	lcore->offer.queue = queue;
	lcore->offer.mbufs = mbufs;
	lcore->offer.first = is_new ? NULL : mbufs[0];
	lcore->offer.packets = packets;
}

static __rte_noinline uint16_t
transmit_any(struct queue *queue, struct rte_mbuf **mbufs, uint16_t packets)
{
	struct lcore *lcore = packets > 0 ? lcore_for(queue) : NULL;
	unsigned int received, own, span;
	struct use *use;
	uint64_t now;
	int owner;

	if (lcore == NULL)
		return packets;
	use = &lcore->uses[queue->index];
	if (is_retry(lcore, queue, mbufs, packets)) {
		count(use, 0);
		note_time(queue, use, host_pmu.lap_split(lap, lcore->owner, TX_WORK, 0));
		note_offer(lcore, queue, mbufs, packets, false);
		return packets;
	}
	received = RTE_MIN(lcore->held, (unsigned int)packets);
	owner = received == packets ? lcore->receiver : queue->region;
	own = packets - received;
	span = lcore->previous == TRANSMIT ? TX_WORK : WORK;
	if (lcore->items > 0) {
		now = host_pmu.lap_split(lap, lcore->owner, span, lcore->items);
		lcore->items = 0;
		if (own > 0)
			now = host_pmu.lap_split(lap, owner, span, own);
	} else if (own > 0 && (lcore->previous == TRANSMIT || lcore->offer.queue == NULL)) {
		/* The span was spent on making these, and no poll may come to end their call. */
		now = host_pmu.lap_end(lap, owner, span, own);
	} else {
		now = host_pmu.lap_split(lap, owner, span, own);
	}
	count(use, packets);
	note_time(queue, use, now);
	note_offer(lcore, queue, mbufs, packets, received == 0);
	lcore->owner = owner;
	lcore->held -= received;
	return packets;
}

/* The usual transmit follows a receive, and has only packets that the lcore has received. */
uint16_t
ethdev_on_transmit(uint16_t port __rte_unused, uint16_t id __rte_unused, struct rte_mbuf **mbufs,
		   uint16_t packets, void *arg)
{
	struct queue *queue = arg;
	struct lcore *lcore = self;
	uint64_t now;

	if (unlikely(!is_usual(lcore, queue) || lcore->previous != RECEIVE ||
		     packets - 1u >= lcore->held))
		return transmit_any(queue, mbufs, packets);
	/* The clock's read waits for all that is before it. What follows overlaps the driver. */
	now = host_pmu.lap_split(lap, lcore->owner, WORK, lcore->items);
	count(&lcore->uses[queue->index], packets);
	note_time(queue, &lcore->uses[queue->index], now);
	note_offer(lcore, queue, mbufs, packets, false);
	lcore->held -= packets;
	lcore->items = 0;
	return packets;
}

void
ethdev_bursts_break(void)
{
	struct lcore *lcore = rte_lcore_id() < RTE_MAX_LCORE ? lcores[rte_lcore_id()] : NULL;

	if (lcore == NULL)
		return;
	/* The lcore may have left its loop long ago, as testpmd's main one has after its flush. */
	host_pmu.lap_end(lap, -1, IDLE, 0);
	if (lcore->items > 0)
		host_pmu.lap_end(lap, lcore->owner, WORK, lcore->items);
	lcore->items = 0;
	lcore->previous = EMPTY_POLL;
	lcore->offer.queue = NULL;
}

int
ethdev_region_create(const char *name)
{
	int region = host_pmu.region_register(name);

	for (int span = RX; region >= 0 && span < SPANS; span++)
		if (host_pmu.region_register_span(region, span_names[span]) != span)
			return -1;
	return region;
}

struct use *
ethdev_uses_at(unsigned int id)
{
	struct lcore *lcore = rte_atomic_load_explicit(&lcores[id], rte_memory_order_acquire);

	return lcore != NULL ? lcore->uses : NULL;
}
