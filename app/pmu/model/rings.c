/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <string.h>

#include "model/entries.h"
#include "model/rings.h"

/* Drivers allocate by the burst, so a pool fails them before it is empty. */
#define BURST 32

struct watched {
	const struct process *process;
	const char *name;
	bool is_pool;
	union {
		struct ring ring;
		struct mempool pool;
	};
};

struct rings {
	TABLE(struct watched) all;
};

static void
clear(void *state)
{
	struct rings *rings = state;

	for (size_t i = 0; i < rings->all.count; i++)
		text_free(rings->all.at[i]->name);
	TABLE_CLEAR(rings->all);
}

static int
by_name(const void *a, const void *b)
{
	const struct watched *x = a, *y = b;

	return COMPARE((uintptr_t)x->process, (uintptr_t)y->process) ?:
		       COMPARE(x->is_pool, y->is_pool)		     ?:
								       strcmp(x->name, y->name);
}

/* Find it, or add a copy. */
static struct watched *
watched_like(struct run *run, const struct watched *wanted)
{
	struct rings *rings = run_section(run, sizeof(*rings), clear);
	struct watched *found = TABLE_GET(rings->all, wanted, by_name);

	if (found->name == wanted->name)
		found->name = cli_format("%s", wanted->name);
	return found;
}

void
rings_add(struct run *run, const struct process *process, const char *name, const struct ring *part)
{
	struct ring *ring = &watched_like(run, &(struct watched){ process, name })->ring;

	ring->size = RTE_MAX(ring->size, part->size);
	ring->high_water = RTE_MAX(ring->high_water, part->high_water);
	ring->items += part->items;
	ring->watched_ns += part->watched_ns;
	ring->looks += part->looks;
	/* By time, since a long list is looked at less often. */
	if (part->looks > 0)
		ring->depths += part->depths / part->looks * part->watched_ns;
}

void
rings_add_mempool(struct run *run, const struct process *process, const char *name,
		  const struct mempool *part)
{
	struct mempool *pool =
		&watched_like(run, &(struct watched){ process, name, true, .pool = *part })->pool;

	if (part->least_free < pool->least_free) {
		pool->least_free = part->least_free;
		pool->size = part->size;
	}
	/* One that is smaller than a burst is not for packets, and may be meant to be used up. */
	if (part->size < BURST || part->least_free >= BURST || part->least_free > part->size / 8)
		return;
	pool->exhausted++;
	RUN_WARN(run, "mempool-exhausted",
		 "The {mempool|mempools} {names} ran out. A port that takes its mbufs from "
		 "{it|one} drops packets meanwhile.",
		 .name = name);
}

/* An lcore that takes from a ring reads its depth after a stall, which a look may miss. */
static void
add_lcores_depths(struct run *run, struct rings *rings, const json_t *queues)
{
	const json_t *queue;
	size_t i;

	json_array_foreach(queues, i, queue) {
		if (strcmp(doc_text(queue, "source"), "ring") != 0 ||
		    !(doc_number(queue, "depth") > 0))
			continue;
		for (size_t p = 0; p < run->processes.count; p++) {
			struct watched wanted = { run->processes.at[p], doc_text(queue, "device") };
			struct watched *found = TABLE_FIND(rings->all, &wanted, by_name);

			if (found != NULL &&
			    found->process->header.pid == doc_integer(queue, "pid"))
				found->ring.high_water =
					RTE_MAX(found->ring.high_water,
						(uint64_t)doc_integer(queue, "depth"));
		}
	}
}

static json_t *
ring_json(const struct ring *ring)
{
	double ns = fmax(ring->watched_ns, 1);

	return json_pack("{so so so so so so}", "size", summary_count(ring->size), "items",
			 summary_count((uint64_t)fmin(ring->items, 0x1p63)), "items_per_second",
			 summary_real(ring->items * 1e9 / ns), "mean_depth",
			 summary_real(ring->depths / ns), "high_water",
			 summary_count(ring->high_water), "looks",
			 summary_count((uint64_t)fmin(ring->looks, 0x1p63)));
}

static json_t *
pool_json(const struct mempool *pool)
{
	return json_pack("{so so so so}", "size", summary_count(pool->size), "least_free",
			 summary_count(pool->least_free), "exhausted_intervals",
			 summary_count(pool->exhausted), "node",
			 pool->node > 0 ? summary_count(pool->node - 1) : json_null());
}

void
rings_summarise(struct run *run, json_t *summary)
{
	struct rings *rings = run_section(run, sizeof(*rings), clear);

	add_lcores_depths(run, rings, doc_at(summary, "queues"));
	json_object_update_new(summary, cli_need(json_pack("{s[] s[]}", "mempools", "rings")));
	for (size_t i = 0; i < rings->all.count; i++) {
		const struct watched *each = rings->all.at[i];
		json_t *entry = cli_need(json_pack("{so* ss}", "pid",
						   summary_pid(each->process->header.pid), "name",
						   each->name));

		json_object_update_new(entry, cli_need(each->is_pool ? pool_json(&each->pool) :
								       ring_json(&each->ring)));
		json_array_append_new(doc_at(summary, each->is_pool ? "mempools" : "rings"), entry);
	}
}
