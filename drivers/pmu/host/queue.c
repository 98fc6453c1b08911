/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "queue.h"

__thread int host_port_in_call = HOST_NO_PORT;
int (*host_port_ring_size)(uint16_t port, uint16_t queue);
json_t *(*host_alias_of)(const struct host_queue *queue);

struct host_queue *
host_queue_create(const struct host_queue_id *id, const char *fmt, ...)
{
	struct host_queue *queue = calloc(1, sizeof(*queue));
	char name[RTE_PMU_REGION_NAME_MAX + 1];
	json_t *text;
	va_list args;

	if (queue == NULL) {
		host_note("Some queues are not measured: there is no memory.");
		return NULL;
	}
	va_start(args, fmt);
	vsnprintf(name, sizeof(name), fmt, args);
	va_end(args);
	/* A device's name may be any bytes, and may be cut within a character. */
	text = pmu_json_text(name);
	queue->id = *id;
	queue->is_measured =
		text != NULL &&
		engine_queue_init(&queue->engine, json_string_value(text), id->is_input);
	queue->engine.source = host_source_named(id->source);
	json_decref(text);
	return queue;
}

struct listing {
	json_t *list;
	void (*amend)(const struct host_queue *queue, json_t *entry);
};

static void
add_counts(void *arg, const struct engine_queue *measured, unsigned int lcore,
	   const struct engine_counts *counts)
{
	const struct host_queue *queue = container_of(measured, const struct host_queue, engine);
	const struct host_queue_id *id = &queue->id;
	const struct listing *listing = arg;
	json_t *entry =
		json_pack("{so* so ss si si si sI sI sI}", "port",
			  id->port != HOST_NO_PORT ? json_integer(id->port) : NULL, "device",
			  pmu_json_text(id->device), "direction", id->is_input ? "rx" : "tx",
			  "queue", id->number, "lcore", lcore, "region", measured->region,
			  "packets", (json_int_t)counts->packets, "calls",
			  (json_int_t)counts->calls, "max_gap", (json_int_t)counts->max_gap);

	if (!id->is_input)
		json_object_set_new(entry, "refused", json_integer((json_int_t)counts->refused));
	if (counts->depth >= 0) {
		json_object_set_new(entry, "depth", json_integer(counts->depth));
		pmu_json_put(entry, "size",
			     rte_atomic_load_explicit(&queue->size, rte_memory_order_relaxed));
	}
	if (host_alias_of != NULL)
		json_object_set_new(entry, "alias", host_alias_of(queue));
	if (entry != NULL && listing->amend != NULL)
		listing->amend(queue, entry);
	json_array_append_new(listing->list, entry);
}

json_t *
host_queues_json(const char *source, void (*amend)(const struct host_queue *queue, json_t *entry))
{
	struct listing listing = { json_array(), amend };

	engine_take_counts(host_source_named(source), add_counts, &listing);
	if (json_array_size(listing.list) > 0)
		return listing.list;
	json_decref(listing.list);
	return NULL;
}

json_t *
host_queues_totals(const struct host_source *source)
{
	struct listing listing = { json_array() };

	engine_total_counts(source, add_counts, &listing);
	return listing.list;
}

json_t *
host_queues_interval(const char *source,
		     void (*amend)(const struct host_queue *queue, json_t *entry))
{
	json_t *list = host_queues_json(source, amend);

	return list != NULL ? json_pack("{so}", "queues", list) : NULL;
}

void
host_queues_publish(struct host_queues *queues, unsigned int count)
{
	/* Release: pairs with the acquire in count_of(), after which the queues may be read. */
	rte_atomic_store_explicit(&queues->count, RTE_MIN(count, RTE_DIM(queues->at)),
				  rte_memory_order_release);
}

static unsigned int
count_of(const struct host_queues *queues)
{
	/* Acquire: pairs with the release in host_queues_publish(). */
	return queues != NULL ? rte_atomic_load_explicit(&queues->count, rte_memory_order_acquire) :
				0;
}

static bool
is_measured(const struct host_queue *queue)
{
	return queue != NULL && queue->is_measured;
}

struct engine_queue *
host_queues_find(const struct host_queues *queues, void *const *keys, const void *key)
{
	for (unsigned int i = 0, count = count_of(queues); i < count; i++)
		if (keys[i] == key && is_measured(queues->at[i]))
			return &queues->at[i]->engine;
	return &engine_other_queue;
}

void
host_queues_set_running(const struct host_queues *queues, bool is_running)
{
	for (unsigned int i = 0, count = count_of(queues); i < count; i++)
		if (is_measured(queues->at[i]))
			engine_queue_set_running(&queues->at[i]->engine, is_running);
}

uint64_t
host_queues_calls(const struct host_queues *queues)
{
	uint64_t calls = 0;

	for (unsigned int i = 0, count = count_of(queues); i < count; i++)
		if (is_measured(queues->at[i]))
			calls += engine_queue_counts(&queues->at[i]->engine).calls;
	return calls;
}
