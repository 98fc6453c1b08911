/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The queues that have callbacks, and their part of the recording. */

#include <stdlib.h>

#include <rte_errno.h>

#include "spans.h"

static struct queue *queues[MAX_QUEUES];
static unsigned int nb_queues;

static struct queue *
queue_create(uint16_t port, bool is_tx, uint16_t id)
{
	struct queue *queue =
		nb_queues < MAX_QUEUES ? aligned_alloc(RTE_CACHE_LINE_SIZE, sizeof(*queue)) : NULL;
	char name[32];

	snprintf(name, sizeof(name), "port%u.%s%u", port, is_tx ? "tx" : "rx", id);
	if (queue == NULL) {
		ethdev_note("Some of port %u's queues are not measured: the limit is %u queues.",
			    port, MAX_QUEUES);
		return NULL;
	}
	*queue = (struct queue){ .region = ethdev_region_create(name),
				 .index = nb_queues,
				 .port = port,
				 .id = id,
				 .is_tx = is_tx,
				 .in_doubt = true };
	if (queue->region < 0)
		ethdev_note("%s has no costs: %s", name, ethdev_pmu.last_error());
	/* First, to count what the driver gave before the application's callbacks drop any. */
	if (is_tx ? rte_eth_add_tx_callback(port, id, ethdev_on_transmit, queue) != NULL :
		    rte_eth_add_first_rx_callback(port, id, ethdev_on_receive, queue) != NULL)
		return queue;
	ethdev_note("%s is not measured: DPDK refuses a callback (%s).", name,
		    rte_strerror(rte_errno));
	free(queue);
	return NULL;
}

void
ethdev_queue_attach(uint16_t port, bool is_tx, uint16_t id)
{
	struct queue *queue;

	for (unsigned int i = 0; i < nb_queues; i++) {
		if (queues[i]->port == port && queues[i]->is_tx == is_tx && queues[i]->id == id) {
			__atomic_store_n(&queues[i]->last, 0, __ATOMIC_RELAXED);
			return;
		}
	}
	queue = queue_create(port, is_tx, id);
	if (queue != NULL) {
		queues[nb_queues] = queue;
		__atomic_store_n(&nb_queues, nb_queues + 1, __ATOMIC_RELEASE);
	}
}

void
ethdev_port_recheck(uint16_t port)
{
	for (unsigned int i = 0; i < nb_queues; i++)
		if (queues[i]->port == port)
			__atomic_store_n(&queues[i]->in_doubt, true, __ATOMIC_RELEASE);
}

static void
tell(json_t *list, unsigned int lcore, const struct queue *queue, struct use *use)
{
	uint64_t calls = __atomic_load_n(&use->calls, __ATOMIC_RELAXED);
	uint64_t packets = __atomic_load_n(&use->packets, __ATOMIC_RELAXED);

	if (calls == use->calls_told && packets == use->packets_told)
		return;
	if (json_array_append_new(
		    list, json_pack("{si ss si si sI sI sI}", "port", queue->port, "direction",
				    queue->is_tx ? "tx" : "rx", "queue", queue->id, "lcore", lcore,
				    "packets", (json_int_t)(packets - use->packets_told), "calls",
				    (json_int_t)(calls - use->calls_told), "max_gap",
				    (json_int_t)__atomic_exchange_n(&use->max_gap, 0,
								    __ATOMIC_RELAXED))) < 0)
		return;
	use->calls_told = calls;
	use->packets_told = packets;
}

json_t *
ethdev_queues_json(void)
{
	unsigned int count = __atomic_load_n(&nb_queues, __ATOMIC_ACQUIRE);
	json_t *list = json_array();

	if (__atomic_load_n(&ethdev_saw_other_thread, __ATOMIC_RELAXED))
		ethdev_note("A thread that is not an lcore used a queue, and was not measured. "
			    "It needs rte_thread_register().");
	for (unsigned int id = 0; id < RTE_MAX_LCORE; id++) {
		struct use *uses = ethdev_uses_at(id);

		for (unsigned int i = 0; uses != NULL && i < count; i++)
			tell(list, id, queues[i], &uses[i]);
	}
	return list;
}
