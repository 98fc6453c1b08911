/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <pthread.h>
#include <string.h>

#include <rte_eal_memconfig.h>
#include <rte_mempool.h>
#include <rte_string_fns.h>
#include <rte_tailq.h>

#include "base/json.h"
#include "host.h"
#include "mempools.h"

#define MAX_POOLS 128

struct pools {
	unsigned int count;
	struct pool {
		char name[RTE_MEMPOOL_NAMESIZE];
		unsigned int size, least_free;
	} at[MAX_POOLS];
};

/* Nothing but the allocator is called under it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct pools lowest;

/* One that is being filled would look empty. Counting another kind takes a lock or a device. */
static bool
can_be_counted(const struct rte_mempool *pool)
{
	const char *kind = rte_mempool_get_ops(pool->ops_index)->name;

	return (pool->flags & RTE_MEMPOOL_F_POOL_CREATED) && pool->populated_size == pool->size &&
	       (strncmp(kind, "ring_", 5) == 0 || strcmp(kind, "lf_stack") == 0);
}

/*
 * Not by rte_mempool_walk(), which in most releases does not take the lock that rte_mempool_free()
 * does, and so can follow a pool that is being freed. Returns whether there was room for all.
 */
static bool
count_all(struct pools *now)
{
	struct rte_tailq_head *list = rte_eal_tailq_lookup("RTE_MEMPOOL");
	const struct rte_tailq_entry *entry = NULL;

	now->count = 0;
	if (list == NULL)
		return true;
	rte_mcfg_tailq_read_lock();
	RTE_TAILQ_FOREACH(entry, &list->tailq_head, next)
	{
		const struct rte_mempool *pool = entry->data;

		if (now->count == MAX_POOLS)
			break;
		if (!can_be_counted(pool))
			continue;
		now->at[now->count] = (struct pool){ .size = pool->size,
						     .least_free = rte_mempool_avail_count(pool) };
		strlcpy(now->at[now->count++].name, pool->name, RTE_MEMPOOL_NAMESIZE);
	}
	rte_mcfg_tailq_read_unlock();
	return entry == NULL;
}

void
ethdev_mempools_look(void)
{
	struct pools now;

	if (!count_all(&now))
		host_note("Only the first %u mempools are watched.", MAX_POOLS);
	pthread_mutex_lock(&lock);
	for (const struct pool *pool = now.at; pool < now.at + now.count; pool++) {
		unsigned int i = 0;

		while (i < lowest.count && (lowest.at[i].size != pool->size ||
					    strcmp(lowest.at[i].name, pool->name) != 0))
			i++;
		if (i < lowest.count)
			lowest.at[i].least_free =
				RTE_MIN(lowest.at[i].least_free, pool->least_free);
		else if (i < MAX_POOLS)
			lowest.at[lowest.count++] = *pool;
	}
	pthread_mutex_unlock(&lock);
}

json_t *
ethdev_mempools_json(void)
{
	json_t *list;

	pthread_mutex_lock(&lock);
	list = lowest.count > 0 ? json_array() : NULL;
	for (const struct pool *pool = lowest.at; pool < lowest.at + lowest.count; pool++)
		json_array_append_new(list,
				      json_pack("{so sI sI}", "name", pmu_json_text(pool->name),
						"size", (json_int_t)pool->size, "least_free",
						(json_int_t)pool->least_free));
	lowest.count = 0;
	pthread_mutex_unlock(&lock);
	return list;
}
