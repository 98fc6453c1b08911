/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Each named ring's rate and depth, from looks at its two tails. */

#include <string.h>

#include "base/json.h"
#include "copy.h"
#include "list.h"
#include "rings.h"
#include "roles.h"

/* No ring moves so many objects in a nanosecond. */
#define FASTEST 4

struct ring {
	struct ring_listed listed;
	char name[RTE_RING_NAMESIZE];
	uint32_t capacity; /* 0 until it has been looked at. */
	uint32_t taken; /* Its consumers' tail. */
	bool is_used, is_told;
	/* Since the last interval. */
	uint64_t ns, items, depths;
	uint32_t looks, high_water;
};

static bool
is_ring(const struct rte_ring *copy)
{
	return copy->memzone != NULL && rte_is_power_of_2(copy->size) &&
	       copy->mask == copy->size - 1 && copy->capacity > 0 && copy->capacity <= copy->mask &&
	       memchr(copy->name, '\0', sizeof(copy->name)) != NULL;
}

uint32_t
ring_depth(const struct rte_ring *copy)
{
	/* The consumers' tail is copied second, and may have passed the other by then. */
	int32_t depth = (int32_t)(copy->prod.tail - copy->cons.tail);

	return RTE_MIN((uint32_t)RTE_MAX(depth, 0), copy->capacity);
}

static void
add_look(struct ring *ring, const struct rte_ring *copy, uint64_t ns)
{
	uint32_t taken = copy->cons.tail, items = taken - ring->taken, depth = ring_depth(copy);

	/* It has been reset, or freed and made again. */
	if (items > INT32_MAX || items > FASTEST * ns + ring->capacity)
		items = taken;
	ring->taken = taken;
	ring->is_used |= items > 0 || depth > 0;
	if (!ring->is_used)
		return;
	ring->ns += ns;
	ring->items += items;
	ring->depths += depth;
	ring->looks++;
	ring->high_water = RTE_MAX(ring->high_water, depth);
}

static void
look_at(struct ring_list *list, struct ring *ring, const struct rte_ring *copy, uint64_t ns)
{
	if (ring->capacity == 0 && is_ring(copy)) {
		memcpy(ring->name, copy->name, sizeof(ring->name));
		ring->capacity = copy->capacity;
		/* What it has carried before a session is no part of that. */
		ring->taken = host_is_waking() ? copy->cons.tail : 0;
	}
	if (is_ring(copy) && copy->capacity == ring->capacity &&
	    strcmp(copy->name, ring->name) == 0)
		add_look(ring, copy, ns);
	else
		ring_list_drop(list, &ring->listed);
}

/* A mempool's own is counted with its pool, so its cache lines are spared a second look. */
static bool
is_watched(const struct ring *ring)
{
	return !ring->listed.is_gone && !ring_is_mempools(ring->name);
}

static void
look(struct ring_list *list, uint64_t ns)
{
	static struct rte_ring copied[RING_COPIES];
	struct ring_listed *item = list->first;

	while (item != NULL) {
		struct ring_copies copies = { .count = 0 };
		struct ring *rings[RING_COPIES];
		unsigned int count = 0;

		for (; item != NULL && count < RING_COPIES; item = item->next) {
			rings[count] = container_of(item, struct ring, listed);
			if (is_watched(rings[count]))
				ring_copies_add(&copies, &copied[count++], item->address,
						sizeof(struct rte_ring));
		}
		ring_copies_finish(&copies);
		for (unsigned int i = 0; i < count; i++)
			look_at(list, rings[i], &copied[i], ns);
	}
}

/* One that has never held anything is given only once. */
static json_t *
take(struct ring_listed *item)
{
	struct ring *ring = container_of(item, struct ring, listed);
	json_t *entry;

	if (ring->capacity == 0 || ring_is_mempools(ring->name) ||
	    (ring->looks == 0 && ring->is_told))
		return NULL;
	entry = json_pack("{so sI}", "name", pmu_json_text(ring->name), "size",
			  (json_int_t)ring->capacity);
	pmu_json_put(entry, "items", ring->items);
	pmu_json_put(entry, "watched_us", ring->ns / 1000);
	pmu_json_put(entry, "looks", ring->looks);
	pmu_json_put(entry, "depths", ring->depths);
	pmu_json_put(entry, "high_water", ring->high_water);
	ring->ns = ring->items = ring->depths = ring->looks = ring->high_water = 0;
	ring->is_told = true;
	return entry;
}

static void
gone(struct ring_listed *item)
{
	const struct ring *ring = container_of(item, struct ring, listed);

	if (ring->capacity > 0)
		ring_role_gone(ring->name);
}

struct ring_list ring_rings = {
	RTE_TAILQ_RING_NAME, "rings", sizeof(struct ring), look, take, gone
};
