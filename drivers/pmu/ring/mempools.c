/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The fewest objects that each mempool had free. */

#include <string.h>

#include <rte_memzone.h>
#include <rte_stack.h>

#include "base/json.h"
#include "copy.h"
#include "list.h"
#include "rings.h"

struct pool {
	struct ring_listed listed;
	char name[RTE_MEMPOOL_NAMESIZE];
	uint32_t size; /* 0 until it has been counted. */
	uint32_t least_free;
	int node; /* Negative if it is not known, or there is only one. */
	bool is_counted; /* Since the last interval. */
	bool has_cache[RTE_MAX_LCORE]; /* It has held something, perhaps for another process. */
};

/* Those outside the lcores' caches, or -1 if it is being freed or a device keeps them. */
static int64_t
count_shared(const struct rte_mempool *copy)
{
	const char *kind = rte_mempool_get_ops(copy->ops_index)->name;
	struct rte_stack stack;
	struct rte_ring ring;

	if (strncmp(kind, "ring_", 5) == 0) {
		ring_copy(&ring, copy->pool_data, sizeof(ring));
		return ring.capacity >= copy->size ? (int64_t)ring_depth(&ring) : -1;
	}
	if (strcmp(kind, "stack") != 0 && strcmp(kind, "lf_stack") != 0)
		return -1;
	ring_copy(&stack, copy->pool_data, sizeof(stack));
	if (stack.capacity < copy->size)
		return -1;
	return stack.flags & RTE_STACK_F_LF ? (int64_t)stack.stack_lf.used.len :
					      stack.stack_std.len;
}

/* Every lcore id's cache is read once in an interval, and then only those that are in use. */
static int64_t
count_cached(struct pool *pool, const struct rte_mempool *copy)
{
	uint32_t lengths[RTE_MAX_LCORE] = { 0 };
	struct ring_copies copies = { .count = 0 };
	int64_t count = 0;

	for (unsigned int id = 0; copy->cache_size > 0 && id < RTE_MAX_LCORE; id++)
		if (!pool->is_counted || pool->has_cache[id] || rte_eal_lcore_role(id) != ROLE_OFF)
			ring_copies_add(&copies, &lengths[id], &copy->local_cache[id].len,
					sizeof(lengths[id]));
	ring_copies_finish(&copies);
	for (unsigned int id = 0; id < RTE_MAX_LCORE; id++) {
		pool->has_cache[id] |= lengths[id] > 0;
		count += lengths[id];
	}
	return count;
}

/* One that is being filled or freed would look empty. */
static bool
is_whole(const struct rte_mempool *copy)
{
	return (copy->flags & RTE_MEMPOOL_F_POOL_CREATED) && copy->size > 0 &&
	       copy->populated_size == copy->size &&
	       (uint32_t)copy->ops_index < RTE_MEMPOOL_MAX_OPS_IDX &&
	       memchr(copy->name, '\0', sizeof(copy->name)) != NULL;
}

/* EAL knows the nodes of hugepages, and takes any other memory to be on the first. */
static int
node_of(const struct rte_mempool *copy)
{
	struct rte_memzone zone;

	if (rte_socket_count() < 2 || !rte_eal_has_hugepages())
		return -1;
	ring_copy(&zone, copy->mz, sizeof(zone));
	return zone.len > 0 ? zone.socket_id : -1;
}

/* False if something else is at its address by now. */
static bool
look_at(struct pool *pool)
{
	struct rte_mempool copy, after;
	int64_t count;

	ring_copy(&copy, pool->listed.address, sizeof(copy));
	if (pool->size > 0 &&
	    (copy.size != pool->size || strncmp(copy.name, pool->name, sizeof(copy.name)) != 0))
		return false;
	count = is_whole(&copy) ? count_shared(&copy) : -1;
	if (count < 0 || (pool->is_counted && count >= pool->least_free))
		return true;
	count = RTE_MIN(count + count_cached(pool, &copy), (int64_t)copy.size);
	ring_copy(&after, pool->listed.address, sizeof(after));
	if (!is_whole(&after) || (pool->is_counted && count >= pool->least_free))
		return true;
	memcpy(pool->name, copy.name, sizeof(pool->name));
	if (pool->size == 0)
		pool->node = node_of(&copy);
	pool->size = copy.size;
	pool->least_free = (uint32_t)count;
	pool->is_counted = true;
	return true;
}

static void
look(struct ring_list *list, uint64_t ns __rte_unused)
{
	for (struct ring_listed *item = list->first; item != NULL; item = item->next)
		if (!item->is_gone && !look_at(container_of(item, struct pool, listed)))
			ring_list_drop(list, item);
}

static json_t *
take(struct ring_listed *item)
{
	struct pool *pool = container_of(item, struct pool, listed);

	if (!pool->is_counted)
		return NULL;
	pool->is_counted = false;
	return json_pack("{so sI sI so*}", "name", pmu_json_text(pool->name), "size",
			 (json_int_t)pool->size, "least_free", (json_int_t)pool->least_free, "node",
			 pool->node >= 0 ? json_integer(pool->node) : NULL);
}

json_t *
ring_mempools_now(void)
{
	json_t *entries = json_array();

	for (struct ring_listed *item = ring_mempools.first; item != NULL; item = item->next) {
		struct pool scratch = *container_of(item, struct pool, listed);

		scratch.is_counted = false;
		if (!item->is_gone && look_at(&scratch))
			json_array_append_new(entries, take(&scratch.listed));
	}
	return entries;
}

struct ring_list ring_mempools = { "RTE_MEMPOOL", "mempools", sizeof(struct pool), look, take };
