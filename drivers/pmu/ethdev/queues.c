/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The queues that have callbacks, and their part of the recording. */

#include <stdlib.h>

#include <rte_errno.h>

#include "spans.h"

static RTE_ATOMIC(struct queue *) queues[MAX_QUEUES];
static RTE_ATOMIC(unsigned int) nb_queues;

/* Acquire: pairs with the release in attach(). A place stays empty while its queue is made. */
#define FOREACH_QUEUE(queue) \
	for (unsigned int i_ = 0; i_ < MAX_QUEUES && i_ < nb_queues; i_++) \
		for (struct queue *queue = \
			     rte_atomic_load_explicit(&queues[i_], rte_memory_order_acquire); \
		     queue != NULL; queue = NULL)

static struct queue *
queue_create(unsigned int index, const struct ethdev_port *port, bool is_tx, uint16_t id)
{
	struct queue *queue = aligned_alloc(RTE_CACHE_LINE_SIZE, sizeof(*queue));
	char name[32];

	snprintf(name, sizeof(name), "port%u.%s%u", port->id, is_tx ? "tx" : "rx", id);
	if (queue == NULL) {
		host_note("%s is not measured: there is no memory.", name);
		return NULL;
	}
	*queue = (struct queue){ .region = ethdev_region_create(name),
				 .index = index,
				 .port = port,
				 .id = id,
				 .is_tx = is_tx,
				 .in_doubt = true };
	if (queue->region < 0)
		host_note("%s has no costs: %s", name, host_pmu.last_error());
	/* First, to count what the driver gave before the application's callbacks drop any. */
	if (is_tx ? rte_eth_add_tx_callback(port->id, id, ethdev_on_transmit, queue) != NULL :
		    rte_eth_add_first_rx_callback(port->id, id, ethdev_on_receive, queue) != NULL)
		return queue;
	host_note("%s is not measured: DPDK refuses a callback (%s).", name,
		  rte_strerror(rte_errno));
	free(queue);
	return NULL;
}

/* Attach to a queue, if that has not been done, and forget when it was last polled. */
static void
attach(const struct ethdev_port *port, bool is_tx, uint16_t id)
{
	unsigned int index;

	FOREACH_QUEUE(queue)
	{
		if (queue->port == port && queue->is_tx == is_tx && queue->id == id) {
			rte_atomic_store_explicit(&queue->last, 0, rte_memory_order_relaxed);
			return;
		}
	}
	index = rte_atomic_fetch_add_explicit(&nb_queues, 1, rte_memory_order_relaxed);
	if (index < MAX_QUEUES)
		rte_atomic_store_explicit(&queues[index], queue_create(index, port, is_tx, id),
					  rte_memory_order_release);
	else
		host_note("Some of port %u's queues are not measured: the limit is %u queues.",
			  port->id, MAX_QUEUES);
}

static void
doubt(const struct ethdev_port *port)
{
	FOREACH_QUEUE(queue)
	if (queue->port == port)
		rte_atomic_store_explicit(&queue->in_doubt, true, rte_memory_order_release);
}

void
ethdev_bursts_started(const struct ethdev_port *port)
{
	for (uint16_t id = 0; id < port->nb_rx; id++)
		attach(port, false, id);
	for (uint16_t id = 0; id < port->nb_tx; id++)
		attach(port, true, id);
	doubt(port);
}

/* An lcore may have asked just before the port joined a bond. */
bool
ethdev_bursts_check(const struct ethdev_port *port)
{
	if (ethdev_port_is_inner(port))
		doubt(port);
	return true;
}

/* DPDK keeps the callbacks, for the port's next start and for the next device with its id. */
void
ethdev_bursts_stopping(const struct ethdev_port *port __rte_unused)
{
}

void
ethdev_bursts_gone(const struct ethdev_port *port __rte_unused)
{
}

static void
tell(json_t *list, unsigned int lcore, const struct queue *queue, struct use *use)
{
	uint64_t calls = rte_atomic_load_explicit(&use->calls, rte_memory_order_relaxed);
	uint64_t packets = rte_atomic_load_explicit(&use->packets, rte_memory_order_relaxed);

	if (calls == use->calls_told && packets == use->packets_told)
		return;
	if (json_array_append_new(
		    list, json_pack("{si ss si si sI sI sI}", "port", queue->port->id, "direction",
				    queue->is_tx ? "tx" : "rx", "queue", queue->id, "lcore", lcore,
				    "packets", (json_int_t)(packets - use->packets_told), "calls",
				    (json_int_t)(calls - use->calls_told), "max_gap",
				    (json_int_t)rte_atomic_exchange_explicit(
					    &use->max_gap, 0, rte_memory_order_relaxed))) < 0)
		return;
	use->calls_told = calls;
	use->packets_told = packets;
}

json_t *
ethdev_queues_json(void)
{
	json_t *list = json_array();

	if (rte_atomic_load_explicit(&ethdev_saw_other_thread, rte_memory_order_relaxed))
		host_note("A thread that is not an lcore used a queue, and was not measured. "
			  "It needs rte_thread_register().");
	for (unsigned int id = 0; id < RTE_MAX_LCORE; id++) {
		struct use *uses = ethdev_uses_at(id);

		if (uses != NULL)
			FOREACH_QUEUE(queue)
		tell(list, id, queue, &uses[queue->index]);
	}
	return list;
}
